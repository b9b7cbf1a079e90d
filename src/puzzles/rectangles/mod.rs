//! Rectangles (Shikaku): cut a grid into rectangles that each hold one clue, equal to its area.

mod answer;
mod backtrack;
mod board;
mod judge;
mod parse;
pub(crate) mod progtest;

pub(crate) use board::{Board, Rectangle};
pub(crate) use judge::inspect;
