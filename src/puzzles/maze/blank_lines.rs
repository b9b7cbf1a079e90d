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

impl Gap {
    /// Whether the rows above it end in an unbroken wall, and those below begin with one. That
    /// separates two grids, however many spaces the gap holds. One wall may be narrower than `width`,
    /// but a lone square is no wall.
    fn is_between_walls(&self, lines: &[&str], width: usize) -> bool {
        let above = wall_length(lines[..self.start].iter().copied().rev());
        let below = wall_length(lines[self.start + self.length..].iter().copied());
        above.zip(below).is_some_and(|(above, below)| {
            above.max(below) == width && above.min(below) >= width.min(2)
        })
    }
}

/// The length of the first line, if it is closed and as wide as any before the next blank one.
fn wall_length<'a>(mut lines: impl Iterator<Item = &'a str>) -> Option<usize> {
    let length = length_of(lines.next().filter(|wall| rows::is_closed(wall))?.trim());
    lines
        .take_while(|line| !is_blank(line))
        .all(|row| length_of(row.trim()) <= length)
        .then_some(length)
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
    let width = rows.iter().map(|row| length_of(row.trim())).max().unwrap_or(0);
    let is_floor = |gap: &Gap| are_full_rows && !is_walled && !gap.is_between_walls(lines, width);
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
