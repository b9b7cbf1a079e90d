//! Reads a board in any of the forms in which people keep one.

mod frame;
mod ids;
mod numbers;

pub(super) use frame::{Drawing, read_drawing};

use super::answer::opens_an_answer;
use super::board::Board;
use crate::base::ParseError;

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
    let numbered = (1..).zip(text.lines());
    let lines = numbered.map(|(number, text)| Line { number, text: text.trim_end() });
    lines.filter(|line| !line.text.is_empty()).take(MAX_LINES).collect()
}

/// Whether a text is meant as a board, even as a broken one.
pub(super) fn recognises(text: &str) -> bool {
    let lines = lines(text);
    let is_answer = lines.first().is_some_and(|line| opens_an_answer(line.text));
    !is_answer
        && (frame::recognises(&lines) || ids::recognises(&lines) || numbers::recognises(&lines))
}

pub(super) fn parse(text: &str) -> Result<Board, ParseError> {
    let lines = lines(text);
    if let Some(id) = ids::find(&lines) {
        ids::read(&lines[id..])
    } else if let Some(top) = frame::find(&lines) {
        frame::read_board(&lines[top..])
    } else if let Some(top) = numbers::find(&lines) {
        numbers::read(&lines[top..])
    } else {
        let cause = "expected a frame, a Tatham ID, a puzz.link URL or a grid of numbers";
        Err(ParseError::new(1, 1, cause))
    }
}
