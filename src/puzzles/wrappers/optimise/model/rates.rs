//! Estimates how fast a worker wraps a mine with a given number of arms.
//!
//! More arms stop helping once they span the mine's rooms, so the estimate depends on the room
//! size.

use super::pose::Cell;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

pub(crate) struct Rates {
    /// The mean length of a straight run of open squares, from rock to rock.
    mean_run: f32,
    /// For each cell, a weight for how much arms matter there: low in a corridor, high in a wide
    /// room.
    loads: Vec<u8>,
}

impl Rates {
    /// The mean of the squares' loads.
    pub(crate) const MEAN_LOAD: f32 = 8.0;

    pub(super) fn new(open: &[bool], squares: &[Cell], stride: usize) -> Self {
        let (mut runs, mut room_widths) = (0, vec![u8::MAX; open.len()]);
        for step in [1, stride] {
            let firsts = squares.iter().map(|&cell| cell as usize).filter(|&at| !open[at - step]);
            for first in firsts {
                let run = (first..).step_by(step).take_while(|&at| open[at]);
                let length = u8::try_from(run.clone().count()).unwrap_or(u8::MAX);
                run.for_each(|at| room_widths[at] = room_widths[at].min(length));
                runs += 1;
            }
        }
        let (corridor, hall) = TUNING.arms.room_widths;
        let room = |&cell: &Cell| {
            ((f32::from(room_widths[cell as usize]) - corridor) / (hall - corridor)).clamp(0.0, 1.0)
        };
        let mean_room = (squares.iter().map(room).sum::<f32>() / squares.len() as f32).max(0.1);
        let mut loads = vec![0; open.len()];
        for cell in squares {
            let load = 1.0 + TUNING.arms.room_share * (room(cell) / mean_room - 1.0);
            loads[*cell as usize] = (load * Self::MEAN_LOAD).round() as u8;
        }
        Self { mean_run: 2.0 * squares.len() as f32 / runs as f32, loads }
    }

    /// The squares wrapped per step with this many extra arms. In wide rooms the first arm adds
    /// little: moving sideways with it covers no wider a strip than moving forwards without it.
    pub(crate) fn with(&self, arms: usize) -> f32 {
        let fit = &TUNING.arms;
        let base_rate = 3.0 * self.mean_run / (self.mean_run + fit.turning);
        let idle = (fit.idle.0 + fit.idle.1 * self.mean_run).min(0.9);
        let (useful, enough) = ((arms as f32 - idle).max(0.0), fit.enough * self.mean_run);
        base_rate * (1.0 + fit.gain * enough * (1.0 - (-useful / enough).exp()))
    }

    /// The number of arms from which a line of arms should also grow backwards.
    pub(crate) fn max_arms_ahead(&self) -> usize {
        (self.mean_run * TUNING.arms.line).round().max(3.0) as usize
    }

    pub(crate) fn load(&self, cell: Cell) -> u32 {
        self.loads[cell as usize].into()
    }
}

#[cfg(test)]
mod tests {
    use crate::puzzles::wrappers::map::Point;
    use crate::puzzles::wrappers::optimise::model::Grid;
    use crate::puzzles::wrappers::parse::parse;

    fn grid(outline: &str) -> Grid {
        Grid::new(&parse(&format!("{outline}#(0,0)##"), "").unwrap())
    }

    #[test]
    fn arms_go_on_paying_in_a_hall_but_not_in_a_corridor() {
        let [hall, corridor] =
            [40, 2].map(|height| grid(&format!("(0,0),(40,0),(40,{height}),(0,{height})")).rates);
        assert!(hall.with(12) > 1.3 * hall.with(6) && corridor.with(12) < 1.05 * corridor.with(6));
        assert!(hall.max_arms_ahead() > 20 && corridor.max_arms_ahead() < 6);
    }

    #[test]
    fn a_hall_is_more_of_a_load_than_the_corridor_to_it() {
        let grid = grid("(0,0),(40,0),(40,10),(30,10),(30,2),(0,2)");
        let load = |x, y| grid.rates.load(grid.cell(Point::new(x, y)));
        assert!(load(35, 5) > 4 * load(5, 0), "{} {}", load(35, 5), load(5, 0));
    }
}
