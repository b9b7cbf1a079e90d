//! Splits a line into the fields of a number grid, and classifies it as a row, a size or a title.

use super::line::Line;
use crate::puzzles::rectangles::board::MAX_SIDE;

/// Room for a spreadsheet's empty columns around the widest board.
const MAX_FIELDS: usize = 4 * MAX_SIDE;
pub(super) const PLAIN_BLANKS: [&str; 4] = ["", "-", ".", "0"];
const OTHER_BLANKS: [&str; 10] = ["_", "__", "--", "..", "00", "*", "·", "–", "—", "−"];
/// What programs print for a missing value.
const MISSING: [&str; 8] = ["NaN", "NA", "N/A", "None", "null", "nil", "empty", "blank"];

#[derive(Clone)]
pub(super) struct Row<'a> {
    pub(super) line: Line<'a>,
    /// Between separators, an empty field is a blank.
    pub(super) fields: Vec<&'a str>,
    /// `None` for spaces.
    pub(super) separator: Option<char>,
}

pub(super) fn is_blank(field: &str) -> bool {
    PLAIN_BLANKS.contains(&field) || OTHER_BLANKS.contains(&field)
}

pub(super) fn is_cell(field: &str) -> bool {
    is_blank(field) || field.bytes().all(|byte| byte.is_ascii_digit())
}

impl<'a> Row<'a> {
    pub(super) fn of(line: Line<'a>) -> Self {
        let text = line.text;
        let unquoted = |field: &'a str| field.trim().trim_matches('"');
        let is_tabbed = text.split('\t').all(|field| !field.trim().contains(char::is_whitespace));
        let separators = if is_tabbed { ",;\t" } else { ",;" };
        let separator = separators.chars().find(|&separator| text.contains(separator));
        let fields = match separator {
            Some(separator) => text.split(separator).map(unquoted).take(MAX_FIELDS).collect(),
            None => text.split_whitespace().take(MAX_FIELDS).collect(),
        };
        Self { line, fields, separator }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.filled().next().is_none()
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.fields.iter().copied().filter(|field| !field.is_empty())
    }

    /// The numbers on a line that holds nothing else, such as `3`, `3 2` or `3 x 2`.
    pub(super) fn numbers(&self) -> Option<Vec<usize>> {
        let last = self.fields.iter().rposition(|field| !field.is_empty())?;
        let words = self.fields[..=last].iter().filter(|field| !["x", "X", "×"].contains(field));
        let parts = words.flat_map(|field| field.split(['x', 'X', '×']));
        parts.map(|part| part.trim().parse().ok()).collect()
    }

    /// Whether this is a title such as `Puzzle 7`, which has as many fields as a size.
    fn is_numbered_title(&self) -> bool {
        let [name, _] = self.fields[..] else { return false };
        name.chars().filter(|letter| letter.is_alphabetic()).count() > 1
            && !MISSING.iter().any(|word| word.eq_ignore_ascii_case(name))
    }

    /// Whether this is a row and not a title, given the `next` line. It may have a typo or an
    /// unknown symbol for a blank.
    pub(super) fn is_row_above(&self, next: Option<&Row>) -> bool {
        let others: Vec<_> = self.filled().filter(|field| !is_cell(field)).collect();
        let Some(next) = next.filter(|_| !others.is_empty()) else { return others.is_empty() };
        // A tab-separated row with a space inside a cell was split at spaces, so its tabs are
        // checked too.
        let tabbed: Vec<_> = self.line.text.split('\t').map(str::trim).collect();
        let is_aligned = next.separator == Some('\t') && next.fields.len() == tabbed.len();
        let has_cell = tabbed.iter().any(|field| !field.is_empty() && is_cell(field));
        if self.separator.is_none() && is_aligned && tabbed.len() > 2 && has_cell {
            return true;
        }
        let letters = self.line.text.chars().map(char::is_alphabetic);
        let has_word = letters.clone().zip(letters.skip(1)).any(|(first, second)| first && second);
        let shows_a_cell = self.filled().any(is_cell);
        let repeats = others.len() > 1 && others.iter().all(|field| *field == others[0]);
        if next.fields.len() == self.fields.len() {
            let has_digit = self.line.text.contains(|symbol: char| symbol.is_ascii_digit());
            shows_a_cell && 2 * others.len() <= self.fields.len() && !self.is_numbered_title()
                || (repeats || !has_word && has_digit)
                    && (next.is_empty() || next.filled().any(is_cell))
        } else {
            !has_word && shows_a_cell && (repeats || self.filled().next().is_some_and(is_cell))
        }
    }
}
