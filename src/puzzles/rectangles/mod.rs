//! Rectangles (Shikaku): cut a grid into rectangles that each hold one clue, equal to its area.

mod answer;
mod backtrack;
mod board;
mod count;
mod generate;
mod judge;
mod parse;
mod picture;
pub(crate) mod progtest;
mod solve;
#[cfg(test)]
mod tests;

pub(crate) use board::Board;

use crate::base::{ParseError, Rng};
use crate::scene::Scene;
use crate::solve::{Input, Puzzle, Rejection, Score, Strategy};

impl Puzzle for Board {
    const NAME: &'static str = "rectangles";
    const EXTENSION: &'static str = "rect";
    const AUTO: &'static [Strategy<Self>] = &[
        Strategy { name: "quick", anytime: false, run: solve::quick },
        // Not anytime: a second thread would only repeat the first one's work, and double the
        // memory.
        Strategy { name: "count", anytime: false, run: solve::exact },
    ];

    fn recognises(input: &Input) -> bool {
        parse::recognises(&input.text)
    }

    fn parse(input: &Input) -> Result<Self, ParseError> {
        parse::parse(&input.text)
    }

    fn revision(input: &Input) -> u32 {
        parse::revision(&input.text)
    }

    fn judge(&self, answer: &str) -> Result<Score, Rejection> {
        judge::inspect(self, answer).verdict
    }

    fn why_unconfirmed(&self, answer: &str) -> Option<&'static str> {
        judge::inspect(self, answer).why_unconfirmed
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
