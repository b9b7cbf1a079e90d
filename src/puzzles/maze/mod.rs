//! Text mazes: the shortest walk from ☺ to ♥.

mod blank_lines;
mod generate;
mod judge;
mod layout;
mod margin;
mod page;
mod parse;
mod picture;
mod rows;
mod solve;
mod spacing;
mod symbols;
#[cfg(test)]
mod tests;

use crate::base::{ParseError, Rng};
use crate::scene::Scene;
use crate::solve::{Input, Puzzle, Rejection, Score, Strategy};

/// The answer to a maze whose goal cannot be reached.
const NO_ROUTE: &str = "no route";

/// A maze inside an added ring of wall, so that no step needs a test for the edge.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Maze {
    width: usize,
    height: usize,
    /// Row by row from the top, the ring included. A square is an index into this.
    open: Vec<bool>,
    start: usize,
    goal: usize,
}

impl Maze {
    fn stride(&self) -> usize {
        self.width + 2
    }

    /// A square's column and row, from 0 at the maze's own top left.
    fn place(&self, square: usize) -> (isize, isize) {
        ((square % self.stride()) as isize - 1, (square / self.stride()) as isize - 1)
    }
}

impl Puzzle for Maze {
    const NAME: &'static str = "maze";
    const EXTENSION: &'static str = "maze";
    const AUTO: &'static [Strategy<Self>] =
        &[Strategy { name: "astar", anytime: false, run: solve::astar }];

    fn recognises(input: &Input) -> bool {
        parse::recognises(input)
    }

    fn parse(input: &Input) -> Result<Self, ParseError> {
        parse::parse(input)
    }

    fn revision(input: &Input) -> u32 {
        parse::revision(input)
    }

    fn judge(&self, answer: &str) -> Result<Score, Rejection> {
        judge::judge(self, answer, |_, _| {})
    }

    fn generate(rng: &mut Rng, size: Option<usize>) -> Result<String, String> {
        generate::generate(rng, size)
    }

    fn scene(&self, answer: Option<&str>) -> Scene {
        picture::scene(self, answer)
    }

    fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }
}
