//! Generates mines like the contest's: rooms and corridors, rough walls, pillars and boosters.

use std::collections::BTreeMap;

use super::map::{Booster, MAX_SIDE, Mine, Point};
use crate::base::Rng;

const MIN_SIDE: usize = 4;
const DEFAULT_SIDE: usize = 50;
/// Digging stops once this share of the bounding box is open.
const OPEN_PERCENT: usize = 58;

/// The text of a mine whose bounding box is `size` squares wide and high.
pub(super) fn generate(rng: &mut Rng, size: Option<usize>) -> Result<String, String> {
    let side = size.unwrap_or(DEFAULT_SIDE);
    if !(MIN_SIDE..=MAX_SIDE as usize).contains(&side) {
        return Err(format!("a mine's size must be from {MIN_SIDE} to {MAX_SIDE}, not {side}"));
    }
    let mut digger = Digger::new(side, rng);
    digger.dig_rooms();
    digger.roughen();
    Ok(describe(&digger.place_boosters()))
}

struct Digger<'a> {
    mine: Mine,
    side: usize,
    area: usize,
    rng: &'a mut Rng,
}

impl<'a> Digger<'a> {
    fn new(side: usize, rng: &'a mut Rng) -> Self {
        let mine = Mine {
            width: side as i32,
            height: side as i32,
            open: vec![false; side * side],
            start: Point::new(0, 0),
            boosters: Vec::new(),
            spawn_points: Vec::new(),
            purchases: Vec::new(),
        };
        Self { mine, side, area: 0, rng }
    }

    /// Digs rooms, and joins each to the nearest earlier one by a corridor, so the mine stays
    /// connected.
    fn dig_rooms(&mut self) {
        let last = self.side as i32 - 1;
        let largest = (self.side.isqrt() * 2).min(60);
        let mut rooms = vec![self.any_square()];
        // One room on each side of the box gives the mine its full size.
        let [a, b, c, d] = [(); 4].map(|()| self.any_square().x);
        let mut on_sides = vec![(0, a), (last, b), (c, 0), (d, last)];
        while !on_sides.is_empty() || self.area * 100 < self.side * self.side * OPEN_PERCENT {
            let centre = on_sides.pop().map_or_else(|| self.any_square(), |(x, y)| Point { x, y });
            let nearest = rooms.iter().copied().min_by_key(|room| room.distance(centre));
            let nearest = nearest.expect("there is a first room");
            let bend = Point::new(centre.x, nearest.y);
            let corridor = self.extent(largest / 5);
            self.fill(centre, bend, corridor, true);
            self.fill(bend, nearest, corridor, true);
            let room = self.extent(largest);
            self.fill(centre, centre, room, true);
            rooms.push(centre);
        }
    }

    /// Cuts niches into the walls and leaves pillars on the floor.
    fn roughen(&mut self) {
        for _ in 0..self.side * self.side / 12 {
            let square = self.any_square();
            let by_wall = Point::STEPS.iter().any(|&step| !self.mine.is_open(square + step));
            if self.mine.is_open(square) && by_wall {
                let niche = self.extent(5);
                self.fill(square, square, niche, true);
            }
        }
        for _ in 0..self.side * self.side / 250 + 1 {
            let (square, pillar) = (self.any_square(), self.extent(6));
            // A pillar that is surrounded by open squares cannot disconnect the mine.
            let mut ring = block(square, square, pillar + Point::new(2, 2));
            if ring.all(|square| self.mine.is_open(square)) {
                self.fill(square, square, pillar, false);
            }
        }
    }

    /// Places the start and boosters, in numbers that grow with the mine as the contest's do.
    fn place_boosters(mut self) -> Mine {
        let mut squares: Vec<_> = (0..self.mine.open.len() as u32).collect();
        squares.retain(|&index| self.mine.open[index as usize]);
        self.rng.shuffle(&mut squares);
        let mut free = squares.iter().map(|&index| Point {
            x: (index as usize % self.side) as i32,
            y: (index as usize / self.side) as i32,
        });
        self.mine.start = free.next().expect("a mine has open squares");
        let scale = self.side.min(600);
        let clones = if scale >= 30 { self.rng.between(0, 1 + scale / 100) } else { 0 };
        for (booster, count) in [
            (Booster::Arm, (scale + 22) / 30),
            (Booster::Wheels, (scale + 15) / 25),
            (Booster::Drill, (scale + 30) / 50),
            (Booster::Teleport, self.rng.between(0, scale.min(100) / 50)),
            (Booster::Clone, clones),
        ] {
            self.mine.boosters.extend(free.by_ref().take(count).map(|square| (booster, square)));
        }
        self.mine.spawn_points.extend(free.take(clones));
        self.mine
    }

    fn any_square(&mut self) -> Point {
        self.mine.square(self.rng.below(self.mine.open.len()))
    }

    fn extent(&mut self, largest: usize) -> Point {
        let mut side = || self.rng.between(1, largest.max(1)) as i32;
        Point::new(side(), side())
    }

    fn fill(&mut self, from: Point, to: Point, brush: Point, open: bool) {
        for square in block(from, to, brush) {
            if let Some(index) = self.mine.index(square) {
                self.area = self.area + usize::from(open) - usize::from(self.mine.open[index]);
                self.mine.open[index] = open;
            }
        }
    }
}

/// The squares covered by a rectangular brush as its centre sweeps the box of `from` and `to`.
fn block(from: Point, to: Point, brush: Point) -> impl Iterator<Item = Point> {
    let span = |a: i32, b: i32, width: i32| a.min(b) - width / 2..=a.max(b) + (width - 1) / 2;
    span(from.y, to.y, brush.y)
        .flat_map(move |y| span(from.x, to.x, brush.x).map(move |x| Point { x, y }))
}

fn describe(mine: &Mine) -> String {
    let list = |corners: &Vec<Point>| -> String {
        corners.iter().map(Point::to_string).collect::<Vec<_>>().join(",")
    };
    let mut polygons = trace(mine);
    // Obstacles are traced clockwise, but the contest lists every polygon anticlockwise.
    polygons[1..].iter_mut().for_each(|obstacle| obstacle.reverse());
    let obstacles: Vec<_> = polygons[1..].iter().map(list).collect();
    let boosters = mine.boosters.iter().map(|&(booster, square)| (booster.letter(), square));
    let marks = boosters.chain(mine.spawn_points.iter().map(|&square| ('X', square)));
    let marks: Vec<_> = marks.map(|(letter, square)| format!("{letter}{square}")).collect();
    format!("{}#{}#{}#{}\n", list(&polygons[0]), mine.start, obstacles.join(";"), marks.join(";"))
}

/// The borders of the floor, each walked with the floor on its left. The outline comes first,
/// since it holds the least corner.
fn trace(mine: &Mine) -> Vec<Vec<Point>> {
    const CORNERS: [Point; 4] =
        [Point::new(0, 0), Point::new(1, 0), Point::new(1, 1), Point::new(0, 1)];
    let mut edges: BTreeMap<(Point, usize), Point> = BTreeMap::new();
    for square in (0..mine.open.len()).filter(|&at| mine.open[at]).map(|at| mine.square(at)) {
        for heading in (0..4).filter(|side| !mine.is_open(square + Point::STEPS[(side + 3) % 4])) {
            let from = square + CORNERS[heading];
            edges.insert((from, heading), from + Point::STEPS[heading]);
        }
    }
    let mut polygons = Vec::new();
    while let Some(((first, mut heading), mut corner)) = edges.pop_first() {
        let mut corners = vec![first];
        while corner != first {
            // Turning right first keeps apart two walls that touch only at a corner.
            let mut headings = [3, 0, 1].into_iter().map(|turn| (heading + turn) % 4);
            let next = headings.find_map(|next| Some((next, edges.remove(&(corner, next))?)));
            let (next, end) = next.expect("a border is closed");
            if next != heading {
                corners.push(corner);
            }
            (heading, corner) = (next, end);
        }
        polygons.push(corners);
    }
    polygons
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::puzzles::wrappers::parse::parse;

    #[test]
    fn the_text_describes_the_mine_that_was_dug() {
        for seed in 0..200 {
            let side = MIN_SIDE + seed as usize % 70;
            let mut rng = Rng::new(seed);
            let mut digger = Digger::new(side, &mut rng);
            digger.dig_rooms();
            digger.roughen();
            let dug = digger.place_boosters();
            let text = describe(&dug);
            let read = parse(&text, "").unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert_eq!((read.width, read.height), (side as i32, side as i32), "seed {seed}");
            assert_eq!((read.open, read.boosters), (dug.open, dug.boosters), "seed {seed}");
        }
    }

    #[test]
    fn sizes_out_of_range_are_refused() {
        for size in [0, MIN_SIDE - 1, MAX_SIDE as usize + 1, usize::MAX] {
            assert!(generate(&mut Rng::new(1), Some(size)).is_err());
        }
    }
}
