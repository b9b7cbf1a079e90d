//! The registry of puzzle kinds. Everything above it deals in text and scores.

pub(crate) mod block;
pub(crate) mod dungeon;
pub(crate) mod maze;
pub(crate) mod rectangles;
mod task;
#[cfg(test)]
mod tests;
pub(crate) mod troll;
pub(crate) mod wrappers;

pub(crate) use task::{Kind, Task};

/// Every built-in kind, in the order in which they are asked to recognise a `.txt` file.
pub(crate) const KINDS: &[Kind] = &[
    Kind::of::<wrappers::Mine>(),
    Kind::of::<block::Conditions>(),
    Kind::of::<troll::Map>(),
    Kind::of::<rectangles::Board>(),
    Kind::of::<dungeon::Dungeon>(),
    Kind::of::<maze::Maze>(),
];
