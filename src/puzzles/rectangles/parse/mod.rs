//! Detects the format of a board, and parses it.

mod frame;
mod ids;
mod line;
mod margins;
mod numbers;
mod row;
mod saved;

pub(super) use frame::{Drawing, read_drawing};
pub(super) use line::{Line, lines};
use line::{MAX_LINES, lines_with_tabs};

use super::answer::opens_an_answer;
use super::board::Board;
use crate::base::ParseError;

/// Whether a text is meant as a board, even as a broken one.
pub(super) fn recognises(text: &str) -> bool {
    let lines = lines(text);
    let is_answer = lines.first().is_some_and(|line| opens_an_answer(line.text));
    !is_answer
        && (saved::recognises(&lines)
            || frame::recognises(&lines)
            || ids::recognises(&lines)
            || numbers::recognises(&lines_with_tabs(text)))
}

pub(super) fn parse(text: &str) -> Result<Board, ParseError> {
    let (lines, with_tabs) = (lines(text), lines_with_tabs(text));
    let (top, board) = if saved::recognises(&lines) {
        return saved::read(&lines);
    } else if let Some(id) = ids::find(&lines) {
        (lines[id], ids::read(&lines[id..])?)
    } else if let Some(top) = frame::find(&lines) {
        (lines[top], frame::read_board(&lines[top..])?)
    } else if let Some(top) = numbers::find(&with_tabs) {
        (with_tabs[top], numbers::read(&with_tabs[top..])?)
    } else {
        let cause = "expected a frame, a Tatham ID, a puzz.link URL or a grid of numbers";
        return Err(ParseError::new(1, 1, cause));
    };
    if let Some(line) = with_tabs.get(MAX_LINES) {
        return Err(line.error_at(0, format!("expected at most {MAX_LINES} lines")));
    }
    let title = &with_tabs[..with_tabs.partition_point(|line| line.number < top.number)];
    if boards_in(title).any(|other| other != board) {
        return Err(
            top.error_at(0, "expected one board in a file, but another stands above this one")
        );
    }
    Ok(board)
}

/// The boards in the lines above a board. A title may repeat the same board in another format.
fn boards_in(title: &[Line]) -> impl Iterator<Item = Board> {
    let frame = frame::find(title).map(|top| frame::read_board(&title[top..]));
    let grid = numbers::find(title).map(|top| numbers::read(&title[top..]));
    let others = frame.into_iter().chain(grid).flatten();
    let others = others.filter(|board| board.cells.len() > 1 && board.adds_up());
    title.chunks(1).filter_map(|line| ids::read(&line[ids::find(line)?..]).ok()).chain(others)
}

/// The parser revision for this text. It is 2 for grids of numbers that revision 1 could misread.
pub(super) fn revision(text: &str) -> u32 {
    let (lines, with_tabs) = (lines(text), lines_with_tabs(text));
    let is_grid = ids::find(&lines).is_none() && frame::find(&lines).is_none();
    let top = numbers::find(&with_tabs).filter(|_| is_grid);
    1 + u32::from(top.is_some_and(|top| !numbers::is_plain(&with_tabs[top..])))
}
