//! Writes frames and answers.

use num_bigint::BigUint;

use super::board::{Board, Rectangle};
use crate::solve::Count;

pub(super) const ONE: &str = "One Answer:";
pub(super) const NONE: &str = "No Answer.";
pub(super) const SEVERAL: &str = "Answers:";
pub(super) const AT_LEAST: &str = "at least";
/// The first line of every output in the original judge's dialect.
pub(crate) const PROMPT: &str = "Zadejte puzzle:";

/// Whether a text that starts with this line is an answer, though it may hold a frame.
pub(super) fn opens_an_answer(line: &str) -> bool {
    line == ONE || line == PROMPT
}

/// The answer that draws the only tiling.
pub(super) fn write_tiling(board: &Board, tiling: &[Rectangle]) -> String {
    format!("{ONE}\n{}", draw(board, tiling))
}

/// The answer for any count but exactly one.
pub(super) fn write_count(count: &Count) -> String {
    match count {
        Count::Exact(count) if *count == BigUint::ZERO => format!("{NONE}\n"),
        Count::Exact(count) => format!("{SEVERAL} {count}\n"),
        Count::AtLeast(count) => format!("{SEVERAL} {AT_LEAST} {count}\n"),
    }
}

/// The board in its frame, with a border around each of the `rectangles`.
pub(super) fn draw(board: &Board, rectangles: &[Rectangle]) -> String {
    let mut owners = vec![0; board.cells.len()];
    for (owner, rectangle) in (1..).zip(rectangles) {
        rectangle.cells().for_each(|(x, y)| owners[y * board.width + x] = owner);
    }
    // Outside the board there is no owner, which puts the frame around it.
    let owner = |x, y| (x < board.width && y < board.height).then(|| owners[y * board.width + x]);

    let mut text = "+--".repeat(board.width) + "+\n";
    for y in 0..board.height {
        text.push('|');
        for x in 0..board.width {
            text += &board.clue(x, y).map_or("  ".into(), |area| format!("{area:2}"));
            text.push(if owner(x, y) == owner(x + 1, y) { ' ' } else { '|' });
        }
        text.push('\n');
        for x in 0..board.width {
            text += if owner(x, y) == owner(x, y + 1) { "+  " } else { "+--" };
        }
        text += "+\n";
    }
    text
}
