//! Text mazes: the shortest walk from ☺ to ♥.

mod blank_lines;
mod generate;
mod judge;
mod layout;
mod map;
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

pub(crate) use map::Maze;

use crate::base::{ParseError, Rng};
use crate::scene::Scene;
use crate::solve::{Input, Puzzle, Rejection, Score, Strategy};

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
