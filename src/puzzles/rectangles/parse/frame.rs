//! The frame format, for boards and for the drawings that answer them.
//!
//! Lines of corners (`+--+  +`) alternate with rows of cells (`| 2   |`).

use super::line::Line;
use crate::base::ParseError;
use crate::puzzles::rectangles::board::{Board, Cells, check_side};

/// A board with borders between its cells. Both lists are laid out like [`Board::cells`].
pub(crate) struct Drawing {
    pub(crate) board: Board,
    pub(crate) border_right: Vec<bool>,
    pub(crate) border_below: Vec<bool>,
}

/// The first line of the frame. A title may stand above it.
pub(super) fn find(lines: &[Line]) -> Option<usize> {
    lines.iter().position(|line| {
        let text = line.text.trim_start();
        text.starts_with("+-") || text.starts_with("+  +") || text.starts_with('|')
    })
}

/// Whether the lines look like a frame. Text tables have corners too, but not at every third
/// character. A maze may be drawn in the same way, but has letters and no clues.
pub(super) fn recognises(lines: &[Line]) -> bool {
    let rows = lines.iter().filter(|line| line.text.contains('|'));
    let contents =
        rows.flat_map(|row| row.text.chars()).filter(|&c| c != '|' && !c.is_whitespace());
    let is_maze = contents.clone().any(|symbol| symbol.is_alphabetic() || !symbol.is_ascii())
        && !contents.clone().any(|symbol| symbol.is_ascii_digit());
    !is_maze
        && lines.iter().enumerate().any(|(index, line)| {
            let text = line.text.trim_start();
            let is_corners = text.starts_with("+--+") || text.starts_with("+  +");
            let is_ruled = text.bytes().step_by(3).all(|byte| byte == b'+');
            let next = lines.get(index + 1);
            is_corners
                && is_ruled
                && next.is_none_or(|next| next.text.trim_start().starts_with('|'))
        })
}

pub(super) fn read_board(lines: &[Line]) -> Result<Board, ParseError> {
    Ok(Reader::read(lines, false)?.board)
}

/// Reads a frame with inner borders. There must be at least one line.
pub(crate) fn read_drawing(lines: &[Line]) -> Result<Drawing, ParseError> {
    Reader::read(lines, true)
}

struct Reader {
    inner_borders: bool,
    indent: usize,
    width: usize,
    cells: Cells,
    border_right: Vec<bool>,
    border_below: Vec<bool>,
}

impl Reader {
    fn read(lines: &[Line], inner_borders: bool) -> Result<Drawing, ParseError> {
        let top = lines[0];
        let indent = top.text.chars().take_while(|symbol| symbol.is_whitespace()).count();
        let width = ((top.text.chars().count() - indent + 1) / 3).max(1);
        let (cells, border_right, border_below) = Default::default();
        let mut reader = Self { inner_borders, indent, width, cells, border_right, border_below };
        let corners = reader.cursor(top)?;
        check_side(width, "columns").map_err(|cause| corners.error_at(cause))?;
        reader.read_corners(top, true)?;
        reader.border_below.clear();

        let mut rest = &lines[1..];
        for height in 1.. {
            let [row, corners, later @ ..] = rest else {
                let last = lines[lines.len() - 1];
                return Err(last.error_at_end("expected the frame to go on to its bottom border"));
            };
            check_side(height, "rows").map_err(|cause| row.error_at(0, cause))?;
            reader.read_row(*row)?;
            let is_solid = corners.text.trim_start().bytes().all(|byte| b"+-".contains(&byte));
            let goes_on = later.first().is_some_and(|next| next.text.trim_start().starts_with('|'));
            let is_bottom = is_solid && !goes_on || later.is_empty() && corners.text.contains('-');
            reader.read_corners(*corners, is_bottom)?;
            rest = later;
            if is_bottom {
                break;
            }
        }
        if let Some(extra) = rest.first() {
            return Err(extra.error_at(0, "expected nothing below the frame"));
        }
        let Self { cells, border_right, border_below, .. } = reader;
        Ok(Drawing { board: cells.into_board(width), border_right, border_below })
    }

    fn cursor<'a>(&self, line: Line<'a>) -> Result<Cursor<'a>, ParseError> {
        let mut cursor = Cursor { line, offset: 0 };
        for _ in 0..self.indent {
            cursor.expect(" ", "the same indentation as the top border")?;
        }
        Ok(cursor)
    }

    fn read_corners(&mut self, line: Line, is_outer: bool) -> Result<(), ParseError> {
        let mut cursor = self.cursor(line)?;
        cursor.expect("+", "a corner '+'")?;
        for _ in 0..self.width {
            let first = match (is_outer, self.inner_borders) {
                (true, _) => cursor.expect("-", "the frame's '-'")?,
                (false, true) => cursor.expect("- ", "a border '-' or a space")?,
                (false, false) => cursor.expect(" ", "a space between the corners")?,
            };
            let is_border = first == '-';
            let (symbol, name) = if is_border { ("-", "a second '-'") } else { (" ", "a space") };
            cursor.expect(symbol, name)?;
            cursor.expect("+", "a corner '+'")?;
            self.border_below.push(is_border);
        }
        cursor.expect_end()
    }

    fn read_row(&mut self, line: Line) -> Result<(), ParseError> {
        let mut cursor = self.cursor(line)?;
        cursor.expect("|", "the frame's '|'")?;
        for column in 1..=self.width {
            let cell = cursor.take_cell()?;
            match cell.trim() {
                "" => self.cells.add_blanks(1),
                digits => {
                    let added = self.cells.add_clue(digits, 10);
                    added.map_err(|cause| line.error_at(line.offset_of(digits), cause))?;
                }
            }
            let side = match (column == self.width, self.inner_borders) {
                (true, _) => cursor.expect("|", "the frame's '|'")?,
                (false, true) => cursor.expect("| ", "a border '|' or a space")?,
                (false, false) => cursor.expect(" ", "a space between the cells")?,
            };
            self.border_right.push(side == '|');
        }
        cursor.expect_end()
    }
}

struct Cursor<'a> {
    line: Line<'a>,
    offset: usize,
}

impl<'a> Cursor<'a> {
    fn error_at(&self, cause: String) -> ParseError {
        self.line.error_at(self.offset, cause)
    }

    fn peek(&self) -> Option<char> {
        self.line.text[self.offset..].chars().next()
    }

    fn unexpected(&self, expected: &str) -> ParseError {
        self.error_at(match self.peek() {
            Some(found) => format!("expected {expected}, found {found:?}"),
            None => format!("expected {expected}, found the end of the line"),
        })
    }

    /// Takes one of the `allowed` characters. A pasted no-break space counts as a space.
    fn expect(&mut self, allowed: &str, name: &str) -> Result<char, ParseError> {
        let plain = |symbol| if symbol == '\u{A0}' { ' ' } else { symbol };
        let found = self.peek().filter(|&symbol| allowed.contains(plain(symbol)));
        let symbol = found.ok_or_else(|| self.unexpected(name))?;
        self.offset += symbol.len_utf8();
        Ok(symbol)
    }

    fn take_cell(&mut self) -> Result<&'a str, ParseError> {
        let start = self.offset;
        for _ in 0..2 {
            let found = self.peek().filter(|&symbol| symbol != '|');
            let symbol = found.ok_or_else(|| self.unexpected("a cell two characters wide"))?;
            self.offset += symbol.len_utf8();
        }
        Ok(&self.line.text[start..self.offset])
    }

    fn expect_end(&self) -> Result<(), ParseError> {
        match self.peek() {
            Some(_) => Err(self.unexpected("the line to end with the top border")),
            None => Ok(()),
        }
    }
}
