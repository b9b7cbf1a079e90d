//! Mazes that are printed with spaces between their squares, as `# S . #`.

use super::rows::{Fault, Square, is_visible, squares};

const MAX_PITCH: usize = 4;
/// With fewer walls and no dots, the empty columns may well be floor.
const MIN_WALLS: usize = 6;
/// A row counts as evenly spaced if it has this many squares, each one space from the next.
const MIN_SPACED_SQUARES: usize = 4;

/// The squares stand in every `pitch`-th column from `indent` on.
#[derive(Clone, Copy)]
pub(super) struct Spacing {
    indent: usize,
    pitch: usize,
}

fn filled_columns(line: &str) -> impl Iterator<Item = usize> {
    squares(line.trim_end()).enumerate().filter(|&(_, it)| it != Square::Blank).map(|(x, _)| x)
}

fn is_evenly_spaced(line: &str) -> bool {
    let mut columns = filled_columns(line).zip(filled_columns(line).skip(1));
    columns.all(|(left, right)| right == left + 2)
        && filled_columns(line).count() >= MIN_SPACED_SQUARES
}

impl Spacing {
    /// `None` if every character is a square. One square out of line in a spaced maze is a fault.
    pub(super) fn of<'a>(lines: &[&'a str]) -> Result<Option<Self>, Fault<'a>> {
        let indent = lines.iter().filter_map(|line| filled_columns(line).next()).min().unwrap_or(0);
        let spacings = (2..=MAX_PITCH).map(|pitch| Self { indent, pitch });
        let mut fitting =
            spacings.filter(|it| lines.iter().all(|line| it.misaligned(line).is_none()));
        if let Some(spacing) = fitting.next() {
            let all = || lines.iter().flat_map(|line| squares(line));
            let has_evidence = all().any(|square| square == Square::Dot)
                || all().filter(|&square| square == Square::Wall).count() >= MIN_WALLS;
            let is_wide = lines.iter().any(|line| filled_columns(line).any(|x| x > indent));
            return Ok((has_evidence && is_wide).then_some(spacing));
        }
        let edges = [lines[0], lines[lines.len() - 1]];
        if !edges.into_iter().any(is_evenly_spaced) {
            return Ok(None);
        }
        let spacing = Self { indent, pitch: 2 };
        let misaligned: Vec<&str> =
            lines.iter().filter_map(|line| spacing.misaligned(line)).collect();
        let is_spaced = |line: &&&str| is_evenly_spaced(line);
        if edges.into_iter().all(is_evenly_spaced) && 2 * misaligned.len() < lines.len()
            || 2 * lines.iter().filter(is_spaced).count() > lines.len()
        {
            let cause =
                "this square is out of line; expected a space after each, as in the other rows";
            return Err(Fault::new(misaligned[0], cause));
        }
        Ok(None)
    }

    /// The line from its first square that stands between the columns.
    fn misaligned(self, line: &str) -> Option<&str> {
        let column =
            filled_columns(line).find(|x| !(x - self.indent).is_multiple_of(self.pitch))?;
        Some(from_column(line, column))
    }

    /// The line without its indentation and the spaces between its squares.
    pub(super) fn compact(self, line: &str) -> String {
        line.chars().filter(|&it| is_visible(it)).skip(self.indent).step_by(self.pitch).collect()
    }

    /// Moves a fault from the `compact` copies of `lines` to its place in `lines`.
    pub(super) fn locate<'a>(self, fault: Fault, compact: &[&str], lines: &[&'a str]) -> Fault<'a> {
        let at = fault.at.as_ptr().addr();
        let found = compact.iter().zip(lines).find_map(|(row, line)| {
            let before = row.get(..at.checked_sub(row.as_ptr().addr())?)?;
            Some(from_column(line, self.indent + before.chars().count() * self.pitch))
        });
        Fault::new(found.unwrap_or(lines[0]), fault.cause)
    }
}

/// The part of `line` from the square in `column` on.
fn from_column(line: &str, column: usize) -> &str {
    let mut letters = line.char_indices().filter(|&(_, letter)| is_visible(letter));
    &line[letters.nth(column).map_or(line.len(), |(offset, _)| offset)..]
}
