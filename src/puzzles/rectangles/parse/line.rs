//! Numbered lines of text, for error messages that give a line and a column.

use crate::base::ParseError;

pub(super) const ONE_BOARD: &str = "expected one board in a file, and nothing below it";

/// A non-empty line without its trailing spaces.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub(super) number: usize,
    pub(crate) text: &'a str,
}

impl Line<'_> {
    /// A fault that starts `offset` bytes into this line.
    pub(crate) fn error_at(&self, offset: usize, cause: impl Into<String>) -> ParseError {
        ParseError { line: self.number, ..ParseError::at(self.text, offset, cause) }
    }

    /// A fault at the end of this line.
    pub(super) fn error_at_end(&self, cause: impl Into<String>) -> ParseError {
        self.error_at(self.text.len(), cause)
    }

    /// Where `piece`, a slice of this line, starts.
    pub(crate) fn offset_of(&self, piece: &str) -> usize {
        piece.as_ptr().addr() - self.text.as_ptr().addr()
    }
}

/// The most lines that are read. It is far more than a board and its title need, and bounds the
/// memory.
pub(super) const MAX_LINES: usize = 1000;

pub(crate) fn lines(text: &str) -> Vec<Line<'_>> {
    filled_lines(text, str::trim_end)
}

/// Like [`lines`], but keeps trailing tabs, which separate a spreadsheet's empty cells.
pub(super) fn lines_with_tabs(text: &str) -> Vec<Line<'_>> {
    filled_lines(text, |line| line.trim_end_matches(|c: char| c.is_whitespace() && c != '\t'))
}

/// The non-empty lines, up to one more than [`MAX_LINES`].
fn filled_lines(text: &str, trim: fn(&str) -> &str) -> Vec<Line<'_>> {
    // DOS tools end a file with Ctrl-Z.
    let numbered = (1..).zip(text.trim_end_matches('\x1A').lines());
    let lines = numbered.map(|(number, text)| Line { number, text: trim(text) });
    lines.filter(|line| !line.text.is_empty()).take(MAX_LINES + 1).collect()
}
