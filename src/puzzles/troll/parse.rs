//! Reads a map's text. Titles, notes, blank lines and indentation around the rows are ignored.

use super::map::{Board, Map, Square};
use super::rules::SIDE;
use super::senses::Tile;
use crate::base::ParseError;

const MARKS: &str = "#.oG@";

/// A line that is not blank, trimmed.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    indent: usize,
    text: &'a str,
}

impl Line<'_> {
    /// Tolerant of a few wrong marks, so that a broken row is reported and not taken for a title.
    fn is_row(&self) -> bool {
        let marks = self.text.chars().filter(|&mark| MARKS.contains(mark)).count();
        marks >= 4 && self.text.contains('#') && 4 * marks >= 3 * self.text.chars().count()
    }

    fn is_header(&self) -> bool {
        let mut words = self.text.split_whitespace();
        words.next().is_some_and(|word| word.eq_ignore_ascii_case("troll")) && words.count() <= 1
    }

    fn fault(&self, x: usize, cause: impl Into<String>) -> ParseError {
        ParseError::new(self.number, self.indent + x + 1, cause)
    }
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    // DOS tools end a file with Ctrl-Z.
    let numbered = text.trim_end_matches('\x1A').lines().zip(1..);
    numbered.filter(|(line, _)| !line.trim().is_empty()).map(|(line, number)| {
        let indent = line.chars().take_while(|mark| mark.is_whitespace()).count();
        Line { number, indent, text: line.trim() }
    })
}

/// The number of the first row that follows a `troll <id>` line.
fn row_under_header(text: &str) -> Option<usize> {
    let mut pairs = lines(text).zip(lines(text).skip(1));
    pairs.find(|(header, row)| header.is_header() && row.is_row()).map(|(_, row)| row.number)
}

/// Whether the text has rows under a header, or many rows with blocks and the troll or the gold.
pub(super) fn recognises(text: &str) -> bool {
    let rows = || lines(text).filter(Line::is_row).take(2 * SIDE);
    let rows_with = |marks: &[char]| rows().filter(|row| row.text.contains(marks)).count();
    row_under_header(text).is_some()
        || (rows().count() >= SIDE / 2 && rows_with(&['o']) >= 3 && rows_with(&['@', 'G']) > 0)
}

pub(super) fn parse(text: &str) -> Result<Map, ParseError> {
    let first = row_under_header(text)
        .or_else(|| lines(text).find(Line::is_row).map(|row| row.number))
        .ok_or_else(|| ParseError::new(1, 1, format!("expected {SIDE} rows of # . o G @")))?;
    let mut rest = lines(text).skip_while(|line| line.number < first);
    let rows: Vec<Line> = rest.by_ref().take(SIDE).collect();
    let mut draft = Draft { board: Board::empty(), start: None, gold: None };
    for (y, row) in rows.iter().enumerate() {
        draft.read_row(row, y)?;
    }
    let after_last = rows.last().map_or(first, |row| row.number + 1);
    if rows.len() < SIDE {
        let cause = format!("expected {SIDE} rows, found {}", rows.len());
        return Err(ParseError::new(after_last, 1, cause));
    }
    if let Some(extra) = rest.find(Line::is_row) {
        let cause = format!("expected the end after {SIDE} rows; give each map a file of its own");
        return Err(extra.fault(0, cause));
    }
    let missing = |what| rows[0].fault(0, format!("expected {what} in this map, found none"));
    Ok(Map {
        start: draft.start.ok_or_else(|| missing("a start '@'"))?,
        gold: draft.gold.ok_or_else(|| missing("the gold 'G'"))?,
        board: draft.board,
    })
}

struct Draft {
    board: Board,
    start: Option<Square>,
    gold: Option<Square>,
}

impl Draft {
    fn read_row(&mut self, row: &Line, y: usize) -> Result<(), ParseError> {
        if let Some((x, mark)) = row.text.chars().enumerate().find(|&(_, c)| !MARKS.contains(c)) {
            return Err(row.fault(x, format!("expected one of # . o G @, found {mark:?}")));
        }
        let length = row.text.len();
        if length != SIDE {
            let cause = format!("expected a row of {SIDE} cells, found {length}");
            return Err(row.fault(length.min(SIDE), cause));
        }
        for (x, mark) in row.text.chars().enumerate() {
            self.place(mark, Square { x, y }).map_err(|cause| row.fault(x, cause))?;
        }
        Ok(())
    }

    fn place(&mut self, mark: char, square: Square) -> Result<(), String> {
        self.board[square] = match mark {
            '#' => Tile::Wall,
            _ if square.is_on_border() => {
                return Err(format!("expected the outer wall '#', found {mark:?}"));
            }
            'o' => Tile::BLOCK,
            'G' => Tile::Gold,
            _ => Tile::GROUND,
        };
        let earlier = match mark {
            '@' => self.start.replace(square),
            'G' => self.gold.replace(square),
            _ => None,
        };
        earlier.map_or(Ok(()), |_| Err(format!("expected one {mark:?}, found a second")))
    }
}
