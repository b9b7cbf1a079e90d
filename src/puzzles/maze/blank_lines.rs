//! Decides what the blank lines between a maze's rows mean.
//!
//! A blank line is dropped only as part of regular double spacing, and is floor only if it is
//! written out as a full row of spaces. Any other may separate two grids, so it is an error.

use super::rows::{self, Fault, is_blank, length_of};

const SECOND_GRID: &str = "this blank line starts a second grid or level, and a file holds one \
                           maze; remove it if it is stray, or write it as dots if it is floor";
const AMBIGUOUS: &str =
    "cannot tell whether the blank lines are floor; remove them, or write floor as dots";

/// The blank lines between two rows, of which there may be none.
struct Gap {
    /// The index of the line after the upper row.
    start: usize,
    length: usize,
}

/// The lines without their double spacing, if they have any.
pub(super) fn without_double_spacing<'a>(lines: &[&'a str]) -> Result<Vec<&'a str>, Fault<'a>> {
    let filled: Vec<usize> = (0..lines.len()).filter(|&y| !is_blank(lines[y])).collect();
    let gap = |pair: &[usize]| Gap { start: pair[0] + 1, length: pair[1] - pair[0] - 1 };
    let gaps: Vec<Gap> = filled.windows(2).map(gap).collect();
    if gaps.iter().all(|gap| gap.length == 0) {
        return Ok(lines.to_vec());
    }
    let rows: Vec<&str> = filled.iter().map(|&y| lines[y]).collect();
    let (is_walled, is_dotted) = (rows::has_outer_wall(&rows), rows::is_dotted(&rows));
    let are_full_rows = rows::is_rectangle(lines) && !is_dotted;
    // A line between two unbroken walls separates grids, however many spaces it holds.
    let width = rows.iter().map(|row| length_of(row.trim())).max().unwrap_or(0);
    let is_solid = |y: usize| rows::is_closed(lines[y]) && length_of(lines[y].trim()) == width;
    let is_floor = |gap: &Gap| {
        let is_between_walls = is_solid(gap.start - 1) && is_solid(gap.start + gap.length);
        are_full_rows && !is_walled && !is_between_walls
    };
    // A single gap shows no regular spacing: the two rows may be two grids.
    let narrowest = gaps.iter().map(|gap| gap.length).min().unwrap_or(0);
    let spacing = if gaps.len() > 1 { narrowest } else { 0 };
    if let Some(gap) = gaps.iter().find(|gap| gap.length > spacing && !is_floor(gap)) {
        return Err(Fault::new(lines[gap.start], SECOND_GRID));
    }
    if spacing == 0 || gaps.iter().all(is_floor) {
        return Ok(lines.to_vec());
    }
    // Where rows keep their trailing spaces, a row of floor would have kept its spaces too.
    let keeps_spaces =
        rows::is_rectangle(&rows) && rows.iter().any(|row| row.ends_with(char::is_whitespace));
    if !are_full_rows && (is_walled || is_dotted || keeps_spaces) {
        Ok(rows)
    } else {
        Err(Fault::new(lines[gaps[0].start], AMBIGUOUS))
    }
}
