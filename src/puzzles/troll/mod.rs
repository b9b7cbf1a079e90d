//! The treasure troll: stack blocks into a staircase to the gold, seeing five cells at a time.

mod brain;
mod game;
mod generate;
mod judge;
mod map;
mod parse;
mod picture;
mod protocol;
mod rules;
mod senses;
mod solve;
#[cfg(test)]
mod tests;

pub(crate) use map::Map;
pub(crate) use protocol::{Player, Reply};
pub(crate) use rules::SIDE;

use crate::base::{ParseError, Rng};
use crate::scene::Scene;
use crate::solve::{Input, Puzzle, Rejection, Score, Strategy};

impl Puzzle for Map {
    const NAME: &'static str = "troll";
    const EXTENSION: &'static str = "troll";
    const AUTO: &'static [Strategy<Self>] =
        &[Strategy { name: "blind", anytime: false, run: solve::play_blind }];

    fn recognises(input: &Input) -> bool {
        parse::recognises(&input.text)
    }

    fn parse(input: &Input) -> Result<Self, ParseError> {
        parse::parse(&input.text)
    }

    fn judge(&self, answer: &str) -> Result<Score, Rejection> {
        judge::judge(self, answer)
    }

    fn generate(rng: &mut Rng, size: Option<usize>) -> Result<String, String> {
        generate::task_text(rng, size)
    }

    fn scene(&self, answer: Option<&str>) -> Scene {
        picture::scene(self, answer)
    }

    fn size(&self) -> (usize, usize) {
        (SIDE, SIDE)
    }
}
