//! Block puzzles (ICFP Contest 2019): draw a mine that meets the conditions of a `.cond` file.

mod contradiction;
mod generate;
mod geometry;
mod judge;
mod mine;
mod parse;
mod picture;
mod scanner;
mod shape;
mod solve;
#[cfg(test)]
mod tests;

use geometry::{Area, Point};

use crate::base::{ParseError, Rng};
use crate::scene::Scene;
use crate::solve::{Input, Puzzle, Rejection, Score, Strategy};

/// The largest `size`, which is also the longest side of a wrappers task.
const MAX_SIZE: usize = 2048;
/// The score of every valid answer: one block solved. It is not 0, so that ratios are defined.
const SOLVED: Score = Score::Cost(1);
/// The boosters' letters and names, in the order in which a `.cond` file counts them.
const BOOSTERS: [(char, &str); 6] = [
    ('B', "arm"),
    ('F', "wheels"),
    ('L', "drill"),
    ('R', "teleport"),
    ('C', "clone"),
    ('X', "spawn point"),
];

/// What a mine must be like.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Conditions {
    /// The most that a side of the mine's bounding box may be.
    size: usize,
    min_vertices: usize,
    max_vertices: usize,
    /// How many there are of each of [`BOOSTERS`].
    boosters: [usize; 6],
    included: Vec<Point>,
    excluded: Vec<Point>,
}

impl Conditions {
    /// The least that the longer side of the mine's bounding box may be.
    fn min_extent(&self) -> usize {
        self.size - self.size / 10
    }

    /// The least area: a fifth of `size` squared.
    fn min_area(&self) -> usize {
        (self.size * self.size).div_ceil(5)
    }

    fn booster_count(&self) -> usize {
        self.boosters.iter().sum()
    }

    /// The box of `size` x `size` squares that holds every included square and is nearest to the
    /// origin. The rules limit a mine's size but not its position, so other boxes may do as well.
    fn lowest_window(&self) -> Area {
        let size = self.size as i32;
        let end = Area::around(&self.included).map_or(Point::new(0, 0), |area| area.end);
        Area::square(Point::new((end.x - size).max(0), (end.y - size).max(0)), size)
    }
}

impl Puzzle for Conditions {
    const NAME: &'static str = "block";
    const EXTENSION: &'static str = "cond";
    const AUTO: &'static [Strategy<Self>] =
        &[Strategy { name: "carve", anytime: false, run: solve::solve }];

    fn recognises(input: &Input) -> bool {
        parse::recognises(&input.text)
    }

    fn parse(input: &Input) -> Result<Self, ParseError> {
        parse::parse(&input.text)
    }

    fn judge(&self, answer: &str) -> Result<Score, Rejection> {
        match judge::inspect(self, answer).fault {
            Some(fault) => Err(Rejection(fault.cause)),
            None => Ok(SOLVED),
        }
    }

    /// The organisers' parser skips only the white space of ASCII.
    fn submitted(&self, mut answer: String) -> String {
        answer.retain(|letter| letter.is_ascii_graphic() || letter == '\n');
        answer
    }

    fn generate(rng: &mut Rng, size: Option<usize>) -> Result<String, String> {
        generate::generate(rng, size)
    }

    fn scene(&self, answer: Option<&str>) -> Scene {
        picture::scene(self, answer)
    }

    fn size(&self) -> (usize, usize) {
        (self.size, self.size)
    }
}
