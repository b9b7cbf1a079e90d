//! Reads a board in any of the forms in which people keep one.

mod frame;
mod ids;
mod margins;
mod numbers;
mod row;
mod saved;

pub(super) use frame::{Drawing, read_drawing};

use super::answer::opens_an_answer;
use super::board::Board;
use crate::base::ParseError;

const ONE_BOARD: &str = "expected one board in a file, and nothing below it";

/// A line with something on it, less its trailing spaces.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    number: usize,
    pub(super) text: &'a str,
}

impl Line<'_> {
    /// A fault that starts `offset` bytes into this line.
    pub(super) fn fault(&self, offset: usize, cause: impl Into<String>) -> ParseError {
        ParseError { line: self.number, ..ParseError::at(self.text, offset, cause) }
    }

    /// A fault at the end of this line.
    fn cut_short(&self, cause: impl Into<String>) -> ParseError {
        self.fault(self.text.len(), cause)
    }

    /// Where `piece`, a slice of this line, starts.
    pub(super) fn offset_of(&self, piece: &str) -> usize {
        piece.as_ptr().addr() - self.text.as_ptr().addr()
    }
}

/// Far more than any board and its title take, so that a huge file costs no memory.
const MAX_LINES: usize = 1000;

pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    filled_lines(text, str::trim_end)
}

/// As [`lines`], but with the tabs that part a spreadsheet's empty cells.
fn lines_with_tabs(text: &str) -> Vec<Line<'_>> {
    filled_lines(text, |line| line.trim_end_matches(|c: char| c.is_whitespace() && c != '\t'))
}

/// Stops one line past the limit.
fn filled_lines(text: &str, trim: fn(&str) -> &str) -> Vec<Line<'_>> {
    // DOS tools end a file with Ctrl-Z.
    let numbered = (1..).zip(text.trim_end_matches('\x1A').lines());
    let lines = numbered.map(|(number, text)| Line { number, text: trim(text) });
    lines.filter(|line| !line.text.is_empty()).take(MAX_LINES + 1).collect()
}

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
        return Err(line.fault(0, format!("expected at most {MAX_LINES} lines")));
    }
    let title = &with_tabs[..with_tabs.partition_point(|line| line.number < top.number)];
    if boards_in(title).any(|other| other != board) {
        return Err(top.fault(0, "expected one board in a file, but another stands above this one"));
    }
    Ok(board)
}

/// A title may give its board once more, in another form.
fn boards_in(title: &[Line]) -> impl Iterator<Item = Board> {
    let frame = frame::find(title).map(|top| frame::read_board(&title[top..]));
    let grid = numbers::find(title).map(|top| numbers::read(&title[top..]));
    let others = frame.into_iter().chain(grid).flatten();
    let others = others.filter(|board| board.cells.len() > 1 && board.adds_up());
    title.chunks(1).filter_map(|line| ids::read(&line[ids::find(line)?..]).ok()).chain(others)
}

/// 2 for the grids of numbers that the first reader could take for another board.
pub(super) fn revision(text: &str) -> u32 {
    let (lines, with_tabs) = (lines(text), lines_with_tabs(text));
    let is_grid = ids::find(&lines).is_none() && frame::find(&lines).is_none();
    let top = numbers::find(&with_tabs).filter(|_| is_grid);
    1 + u32::from(top.is_some_and(|top| !numbers::is_plain(&with_tabs[top..])))
}
