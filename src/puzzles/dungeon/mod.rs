//! The flooding dungeon (TopCoder's DungeonEscape): reach the surface ahead of the rising water.

mod gap;
mod generate;
mod judge;
mod lists;
mod parse;
mod picture;
mod solve;
#[cfg(test)]
mod tests;

use crate::base::{ParseError, Rng};
use crate::scene::Scene;
use crate::solve::{Input, Puzzle, Rejection, Score, Strategy};

const MAX_SIDE: usize = 3000;
/// The answer to a dungeon with no way out.
const NO_ESCAPE: &str = "-1";
/// The directions in the order of a task's grids, by name and by their letter in a route.
const DIRECTIONS: [(&str, char); 4] = [("up", 'U'), ("down", 'D'), ("east", 'E'), ("west", 'W')];
const UP: usize = 0;
const DOWN: usize = 1;
const EAST: usize = 2;
const WEST: usize = 3;

/// Level 0 is the top.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Room {
    level: usize,
    column: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Dungeon {
    levels: usize,
    width: usize,
    /// For each of [`DIRECTIONS`], level by level: a room's digit or `x`, as in the task.
    passages: [Vec<u8>; 4],
    start: Room,
}

impl Dungeon {
    /// The time that it takes to leave `room` in `direction`, if there is a passage.
    fn passage(&self, room: Room, direction: usize) -> Option<u32> {
        char::from(self.passages[direction][room.level * self.width + room.column]).to_digit(10)
    }

    /// The time from which `level` is full. Arriving just then is already fatal.
    fn full_at(&self, level: usize) -> u32 {
        ((self.levels - level) * self.width) as u32
    }
}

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
        judge::judge(self, answer, |_, _| {})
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
