//! Decides how wide a maze's rows are meant to be.
//!
//! A space can be floor, or something that an editor added or trimmed. An outer wall settles which
//! is meant, and so does floor that is written as dots. Without either, spaces are floor, and those
//! around the maze are left to [`Margin`].

use super::blank_lines::without_double_spacing;
use super::margin::Margin;
use super::rows::{self, Fault, Square, is_blank, is_rectangle, length_of, squares};

const MAX_SQUARES: usize = 50_000_000;

/// Rows that are at most `width` squares long. What is missing on the right is floor.
pub(super) struct Layout<'a> {
    pub(super) rows: Vec<&'a str>,
    pub(super) width: usize,
    pub(super) margin: Margin,
    /// Whether white space around the rows was dropped from a maze without an outer wall.
    pub(super) dropped_white_space: bool,
}

impl<'a> Layout<'a> {
    fn new(rows: Vec<&'a str>, width: usize) -> Self {
        Self { rows, width, margin: Margin::default(), dropped_white_space: false }
    }
}

pub(super) fn lay_out<'a>(written: &[&'a str]) -> Result<Layout<'a>, Fault<'a>> {
    let lines = without_double_spacing(written)?;
    let rows: Vec<&str> = lines.iter().copied().filter(|line| !is_blank(line)).collect();
    let unwalled = || {
        let mut layout = if rows::is_dotted(&rows) { dotted(&lines)? } else { literal(&lines) };
        layout.dropped_white_space |= lines.len() < written.len();
        Ok(layout)
    };
    // In lines of one length, a line of spaces above or below the wall may be a row of floor.
    let may_have_floor_outside = rows.len() < lines.len() && is_rectangle(&lines);
    let layout = if rows::has_outer_wall(&rows) && !may_have_floor_outside {
        walled(&rows)
            .or_else(|fault| if is_rectangle(written) { unwalled() } else { Err(fault) })?
    } else {
        unwalled()?
    };
    check_size(lines[0], layout.width, layout.rows.len())?;
    Ok(layout)
}

fn check_size(top: &str, width: usize, height: usize) -> Result<(), Fault<'_>> {
    if width * height > MAX_SQUARES {
        let cause = format!("the maze is {width} x {height}; the limit is {MAX_SQUARES} squares");
        return Err(Fault::new(top, cause));
    }
    Ok(())
}

fn wrong_length(row: &str, found: usize, width: usize) -> Fault<'_> {
    let end = row.char_indices().nth(width).map_or(row.len(), |(at, _)| at);
    let cause = format!("this row has {found} squares; expected {width}, like the others");
    Fault::new(&row[end..], cause)
}

fn median(lengths: &[usize]) -> usize {
    *lengths.to_vec().select_nth_unstable(lengths.len() / 2).1
}

/// Lays out a maze with an outer wall, whose rows mostly end in its right wall. A shorter row may
/// have lost a gap in that wall to trimming. Any other difference is an error, because it would
/// shift the row's squares.
fn walled<'a>(rows: &[&'a str]) -> Result<Layout<'a>, Fault<'a>> {
    let trimmed: Vec<&str> = rows.iter().map(|row| row.trim()).collect();
    let lengths: Vec<usize> = trimmed.iter().map(|row| length_of(row)).collect();
    let last = rows.len() - 1;
    let width = if lengths[0] == lengths[last] { lengths[0] } else { median(&lengths) };
    for (y, (&row, &length)) in trimmed.iter().zip(&lengths).enumerate() {
        if length == width {
            continue;
        }
        let untrimmed = rows[y].trim_start();
        let written = length_of(untrimmed);
        let ends_in_mark = squares(row).next_back().is_some_and(Square::is_mark);
        let is_gap = y != 0 && y != last && length + 1 < width;
        let was_trimmed = written == length && (ends_in_mark || is_gap);
        if length > width || (written < width && !was_trimmed) {
            let found = if length > width { length } else { written };
            return Err(wrong_length(untrimmed, found, width));
        }
    }
    Ok(Layout::new(trimmed, width))
}

/// Lays out a maze whose floor is written as dots, so that white space is never floor.
fn dotted<'a>(lines: &[&'a str]) -> Result<Layout<'a>, Fault<'a>> {
    let rows: Vec<&str> =
        lines.iter().map(|line| line.trim()).filter(|row| !row.is_empty()).collect();
    let lengths: Vec<usize> = rows.iter().map(|row| length_of(row)).collect();
    let width = median(&lengths);
    check_size(rows[0], lengths.iter().copied().max().unwrap_or(0), rows.len())?;
    match rows.iter().zip(lengths).find(|&(_, length)| length != width) {
        Some((row, length)) => Err(wrong_length(row, length, width)),
        None => Ok(Layout { dropped_white_space: rows != lines, ..Layout::new(rows, width) }),
    }
}

/// Lays out any other maze. Lines of one length keep their trailing spaces; otherwise the longest
/// row sets the width.
fn literal<'a>(lines: &[&'a str]) -> Layout<'a> {
    let rows: Vec<&str> = lines.iter().map(|line| line.trim_end()).collect();
    let measured = if is_rectangle(lines) { lines } else { &rows };
    let width = measured.iter().map(|row| length_of(row)).max().unwrap_or(0);
    Layout { margin: Margin::of(&rows, width), ..Layout::new(rows, width) }
}
