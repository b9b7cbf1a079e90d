//! The flooding dungeon (TopCoder's DungeonEscape): reach the surface ahead of the rising water.

mod generate;
mod judge;
mod lists;
mod map;
mod parse;
mod picture;
mod separator;
mod solve;
#[cfg(test)]
mod tests;

pub(crate) use map::Dungeon;

use crate::base::{ParseError, Rng};
use crate::scene::Scene;
use crate::solve::{Input, Puzzle, Rejection, Score, Strategy};

impl Puzzle for Dungeon {
    const NAME: &'static str = "dungeon";
    const EXTENSION: &'static str = "dungeon";
    const AUTO: &'static [Strategy<Self>] =
        &[Strategy { name: "dijkstra", anytime: false, run: solve::dijkstra }];

    fn recognises(input: &Input) -> bool {
        parse::recognises(&input.text)
    }

    fn parse(input: &Input) -> Result<Self, ParseError> {
        parse::parse(&input.text).map(|(dungeon, _)| dungeon)
    }

    fn revision(input: &Input) -> u32 {
        parse::revision(&input.text)
    }

    fn judge(&self, answer: &str) -> Result<Score, Rejection> {
        judge::judge(self, answer, |_| {})
    }

    fn generate(rng: &mut Rng, size: Option<usize>) -> Result<String, String> {
        generate::generate(rng, size)
    }

    fn scene(&self, answer: Option<&str>) -> Scene {
        picture::scene(self, answer)
    }

    fn size(&self) -> (usize, usize) {
        (self.width, self.levels)
    }
}
