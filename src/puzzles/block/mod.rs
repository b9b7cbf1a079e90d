//! Block puzzles (ICFP Contest 2019): draw a mine that meets the conditions of a `.cond` file.

mod conditions;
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

pub(crate) use conditions::Conditions;
use conditions::SOLVED;

use crate::base::{ParseError, Rng};
use crate::scene::Scene;
use crate::solve::{Input, Puzzle, Rejection, Score, Strategy};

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
