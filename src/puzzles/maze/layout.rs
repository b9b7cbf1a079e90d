//! Decides which lines are a maze's rows, and how wide they are meant to be.
//!
//! A space is both floor and what editors add or trim. An outer wall settles which is meant, and so
//! does floor that is written as dots. Without either, the text is taken as it stands.

use super::rows::{Fault, Square, length_of, squares};

const MAX_SQUARES: usize = 50_000_000;

/// Rows that are at most `width` squares long. What is missing on the right is floor.
pub(super) struct Layout<'a> {
    pub(super) rows: Vec<&'a str>,
    pub(super) width: usize,
    /// Whether, with no outer wall to go by, white space around the rows was dropped.
    pub(super) is_tidied: bool,
}

pub(super) fn lay_out<'a>(lines: &[&'a str]) -> Result<Layout<'a>, Fault<'a>> {
    let layout = match inside_outer_wall(lines) {
        // Lines of one length are neither ragged nor double-spaced.
        Some(rows) if !is_rectangle(lines) || rows.len() == lines.len() => {
            check_one_walled_grid(lines)?;
            walled(&rows)
                .or_else(|fault| if is_rectangle(lines) { unwalled(lines) } else { Err(fault) })?
        }
        _ => unwalled(lines)?,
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

fn is_blank(line: &str) -> bool {
    line.trim_start().is_empty()
}

fn is_closed(line: &str) -> bool {
    squares(line.trim()).all(|square| !matches!(square, Square::Blank | Square::Dot))
}

/// The blank lines between each row and the next, as the index of the first and their number.
fn gaps(lines: &[&str]) -> Vec<(usize, usize)> {
    let filled: Vec<usize> = (0..lines.len()).filter(|&y| !is_blank(lines[y])).collect();
    filled.windows(2).map(|pair| (pair[0] + 1, pair[1] - pair[0] - 1)).collect()
}

/// The gaps that are wider than the spacing of the rows, and whether they part equal blocks.
fn breaks(lines: &[&str]) -> (Vec<(usize, usize)>, bool) {
    let gaps = gaps(lines);
    let spacing = gaps.iter().map(|&(_, count)| count).min().unwrap_or(0);
    let heights: Vec<usize> = gaps.split(|&(_, count)| count > spacing).map(<[_]>::len).collect();
    let are_levels = heights.iter().all(|&height| height == heights[0]);
    (gaps.into_iter().filter(|&(_, count)| count > spacing).collect(), are_levels)
}

fn second_grid(blank: &str) -> Fault<'_> {
    Fault::new(blank, "this blank line starts a second grid or level; a file holds one maze")
}

/// A stray blank line is harmless, unless it lies between two outer walls or two equal blocks.
fn check_one_walled_grid<'a>(lines: &[&'a str]) -> Result<(), Fault<'a>> {
    let (breaks, are_levels) = breaks(lines);
    let parts_walls = |at: usize, count| is_closed(lines[at - 1]) && is_closed(lines[at + count]);
    let parting = breaks.into_iter().find(|&(at, count)| are_levels || parts_walls(at, count));
    parting.map_or(Ok(()), |(at, _)| Err(second_grid(lines[at])))
}

/// The rows without indentation and blank lines, if the top, bottom and left sides are closed.
fn inside_outer_wall<'a>(lines: &[&'a str]) -> Option<Vec<&'a str>> {
    let filled = || lines.iter().filter(|line| !is_blank(line));
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let (top, bottom) = (filled().next()?, filled().next_back()?);
    let closed = [top, bottom].iter().all(|line| is_closed(line))
        && filled().all(|line| indentation(line) == indentation(top) && !line.starts_with('.'));
    (closed && filled().count() > 2).then(|| filled().map(|line| line.trim_start()).collect())
}

/// Most rows of a walled maze end in its right wall. A shorter one may have lost a gap in that
/// wall to trimming; any other difference is a slip that would shift the row's squares.
fn walled<'a>(rows: &[&'a str]) -> Result<Layout<'a>, Fault<'a>> {
    let trimmed: Vec<&str> = rows.iter().map(|row| row.trim_end()).collect();
    let lengths: Vec<usize> = trimmed.iter().map(|row| length_of(row)).collect();
    let last = rows.len() - 1;
    let width = if lengths[0] == lengths[last] {
        lengths[0]
    } else {
        *lengths.clone().select_nth_unstable(rows.len() / 2).1
    };
    for (y, (&row, &length)) in trimmed.iter().zip(&lengths).enumerate() {
        if length == width {
            continue;
        }
        let written = length_of(rows[y]);
        let ends_in_mark = squares(row).next_back().is_some_and(Square::is_mark);
        let is_gap = y != 0 && y != last && length + 1 < width;
        let was_trimmed = written == length && (ends_in_mark || is_gap);
        if length > width || (written < width && !was_trimmed) {
            let found = if length > width { length } else { written };
            return Err(wrong_length(rows[y], found, width));
        }
    }
    Ok(Layout { rows: trimmed, width, is_tidied: false })
}

fn is_rectangle(lines: &[&str]) -> bool {
    let width = length_of(lines[0]);
    lines.iter().all(|line| length_of(line) == width)
}

fn unwalled<'a>(lines: &[&'a str]) -> Result<Layout<'a>, Fault<'a>> {
    let is_dotted = lines.iter().any(|line| line.contains('.'))
        && !lines.iter().any(|line| line.trim().contains([' ', '\u{A0}']));
    if is_dotted { dotted(lines) } else { as_it_stands(lines) }
}

/// Where floor is written as dots, white space is never floor.
fn dotted<'a>(lines: &[&'a str]) -> Result<Layout<'a>, Fault<'a>> {
    if let Some(&(at, _)) = breaks(lines).0.first() {
        return Err(second_grid(lines[at]));
    }
    let rows: Vec<&str> =
        lines.iter().map(|line| line.trim()).filter(|row| !row.is_empty()).collect();
    let lengths: Vec<usize> = rows.iter().map(|row| length_of(row)).collect();
    let width = *lengths.clone().select_nth_unstable(rows.len() / 2).1;
    check_size(rows[0], lengths.iter().copied().max().unwrap_or(0), rows.len())?;
    match rows.iter().zip(lengths).find(|&(_, length)| length != width) {
        Some((row, length)) => Err(wrong_length(row, length, width)),
        None => Ok(Layout { is_tidied: rows != lines, rows, width }),
    }
}

/// Rows of one length keep their trailing spaces; otherwise the longest sets the width.
fn as_it_stands<'a>(lines: &[&'a str]) -> Result<Layout<'a>, Fault<'a>> {
    let mut lines = lines.to_vec();
    let is_tidied = !is_rectangle(&lines) && is_double_spaced(&lines)?;
    if is_tidied {
        lines.retain(|line| !is_blank(line));
    }
    let rows: Vec<&str> = lines.iter().map(|line| line.trim_end()).collect();
    let measured = if is_rectangle(&lines) { &lines } else { &rows };
    let width = measured.iter().map(|row| length_of(row)).max().unwrap_or(0);
    Ok(Layout { rows, width, is_tidied })
}

/// An empty line is a row of floor only where line ends were trimmed, and it looks like no spacing.
fn is_double_spaced<'a>(lines: &[&'a str]) -> Result<bool, Fault<'a>> {
    let (gaps, (breaks, are_levels)) = (gaps(lines), breaks(lines));
    let filled: Vec<&str> = lines.iter().copied().filter(|line| !is_blank(line)).collect();
    let is_untrimmed =
        is_rectangle(&filled) && filled.iter().any(|row| row.ends_with(char::is_whitespace));
    match (breaks.first(), gaps.first()) {
        (Some(&(at, _)), _) if are_levels || is_untrimmed => Err(second_grid(lines[at])),
        (None, Some((_, 1..))) if is_untrimmed => Ok(true),
        (None, Some(&(at, 1..))) if gaps.len() > 1 => {
            let cause = "cannot tell whether the blank lines are floor; remove them, or write floor as dots";
            Err(Fault::new(lines[at], cause))
        }
        _ => Ok(false),
    }
}
