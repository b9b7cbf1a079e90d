//! How fast a worker wraps a mine, and what arms add to that.
//!
//! Arms stop paying once they span the mine's rooms, so all of it follows from the rooms' size.

use super::Cell;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

pub(crate) struct Rates {
    /// The mean length of a straight run of open squares, from rock to rock.
    chord: f32,
    /// For each cell, how much arms matter there: little in a corridor, and most in a hall.
    loads: Vec<u8>,
}

impl Rates {
    /// The mean of the squares' loads.
    pub(crate) const USUAL_LOAD: f32 = 8.0;

    pub(super) fn new(open: &[bool], squares: &[Cell], stride: usize) -> Self {
        let (mut runs, mut breadths) = (0, vec![u8::MAX; open.len()]);
        for step in [1, stride] {
            let firsts = squares.iter().map(|&cell| cell as usize).filter(|&at| !open[at - step]);
            for first in firsts {
                let run = (first..).step_by(step).take_while(|&at| open[at]);
                let length = u8::try_from(run.clone().count()).unwrap_or(u8::MAX);
                run.for_each(|at| breadths[at] = breadths[at].min(length));
                runs += 1;
            }
        }
        let (corridor, hall) = TUNING.arms.breadths;
        let room = |&cell: &Cell| {
            ((f32::from(breadths[cell as usize]) - corridor) / (hall - corridor)).clamp(0.0, 1.0)
        };
        let usual_room = (squares.iter().map(room).sum::<f32>() / squares.len() as f32).max(0.1);
        let mut loads = vec![0; open.len()];
        for cell in squares {
            let load = 1.0 + TUNING.arms.room_share * (room(cell) / usual_room - 1.0);
            loads[*cell as usize] = (load * Self::USUAL_LOAD).round() as u8;
        }
        Self { chord: 2.0 * squares.len() as f32 / runs as f32, loads }
    }

    /// Squares wrapped per step with so many extra arms. The first adds least in wide rooms: a
    /// worker that goes sideways with it is no wider than one that goes forwards without.
    pub(crate) fn with(&self, arms: usize) -> f32 {
        let fit = &TUNING.arms;
        let bare = 3.0 * self.chord / (self.chord + fit.turning);
        let idle = (fit.idle.0 + fit.idle.1 * self.chord).min(0.9);
        let (useful, enough) = ((arms as f32 - idle).max(0.0), fit.enough * self.chord);
        bare * (1.0 + fit.gain * enough * (1.0 - (-useful / enough).exp()))
    }

    /// The arms beyond which a lance gains more by growing backwards too.
    pub(crate) fn longest_lance(&self) -> usize {
        (self.chord * TUNING.arms.lance).round().max(3.0) as usize
    }

    pub(crate) fn load(&self, cell: Cell) -> u32 {
        self.loads[cell as usize].into()
    }
}

#[cfg(test)]
mod tests {
    use crate::puzzles::wrappers::map::Point;
    use crate::puzzles::wrappers::optimise::model::Floor;
    use crate::puzzles::wrappers::parse::parse;

    fn floor(outline: &str) -> Floor {
        Floor::new(&parse(&format!("{outline}#(0,0)##"), "").unwrap())
    }

    #[test]
    fn arms_go_on_paying_in_a_hall_but_not_in_a_corridor() {
        let [hall, corridor] =
            [40, 2].map(|height| floor(&format!("(0,0),(40,0),(40,{height}),(0,{height})")).rates);
        assert!(hall.with(12) > 1.3 * hall.with(6) && corridor.with(12) < 1.05 * corridor.with(6));
        assert!(hall.longest_lance() > 20 && corridor.longest_lance() < 6);
    }

    #[test]
    fn a_hall_is_more_of_a_load_than_the_corridor_to_it() {
        let floor = floor("(0,0),(40,0),(40,10),(30,10),(30,2),(0,2)");
        let load = |x, y| floor.rates.load(floor.cell(Point::new(x, y)));
        assert!(load(35, 5) > 4 * load(5, 0), "{} {}", load(35, 5), load(5, 0));
    }
}
