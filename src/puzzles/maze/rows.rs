//! Finds a maze's rows in a text, and decides how wide they are meant to be.
//!
//! A space is both floor and what editors add or trim. An outer wall settles which is meant:
//! whatever lies outside it is dropped. Without one, the text is taken as it stands.

const MAX_SQUARES: usize = 50_000_000;
const MAX_ROWS: usize = 100_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Square {
    Wall,
    /// Floor that is written as white space.
    Blank,
    /// Floor that is written as a dot.
    Dot,
    Start,
    Goal,
    Foreign,
}

impl Square {
    #[inline]
    pub(super) fn of(letter: char) -> Self {
        match letter {
            ' ' | '\u{A0}' => Self::Blank,
            '■' | '█' | '#' => Self::Wall,
            '.' => Self::Dot,
            '☺' | 'S' | '\u{1}' => Self::Start,
            '♥' | 'E' | 'G' | '\u{3}' => Self::Goal,
            _ => Self::Foreign,
        }
    }

    pub(super) fn is_mark(self) -> bool {
        matches!(self, Self::Start | Self::Goal)
    }
}

/// Whether a character takes a square. Chat programs put an emoji selector after ☺ and ♥.
pub(super) fn is_visible(letter: char) -> bool {
    !matches!(letter, '\u{FE0E}' | '\u{FE0F}')
}

pub(super) fn squares(line: &str) -> impl DoubleEndedIterator<Item = Square> {
    line.chars().filter(|&letter| is_visible(letter)).map(Square::of)
}

/// The number of squares in a line. Counting characters alone is many times faster.
fn length_of(line: &str) -> usize {
    let may_hold_selector = line.as_bytes().contains(&"\u{FE0F}".as_bytes()[0]);
    if may_hold_selector { squares(line).count() } else { line.chars().count() }
}

/// A fault, at the start of a slice of the text.
pub(super) struct Fault<'a> {
    pub(super) at: &'a str,
    pub(super) cause: String,
}

impl<'a> Fault<'a> {
    pub(super) fn new(at: &'a str, cause: impl Into<String>) -> Self {
        Self { at, cause: cause.into() }
    }
}

/// Whether a line is a row, perhaps with a slip in it, as opposed to a title or a remark.
pub(super) fn is_row(line: &str) -> bool {
    let (mut known, mut foreign) = (0, 0);
    for square in squares(line.trim()) {
        match square {
            Square::Blank => {}
            Square::Foreign => foreign += 1,
            _ => known += 1,
        }
    }
    known > 0 && 3 * foreign <= known
}

/// The lines from the first row to the last.
pub(super) fn find(text: &str) -> Result<Vec<&str>, Fault<'_>> {
    if let Some(line) = text.lines().nth(MAX_ROWS) {
        return Err(Fault::new(line, format!("a maze may have at most {MAX_ROWS} lines")));
    }
    let lines: Vec<&str> = text.lines().collect();
    // A stray dot or letter in the prose around a maze must not stretch it.
    let is_core = |line: &&str| is_row(line) && line.trim().chars().any(|letter| letter != '.');
    let (Some(mut first), Some(mut last)) =
        (lines.iter().position(is_core), lines.iter().rposition(is_core))
    else {
        return Err(Fault::new(text, "expected a maze: rows of ■, █ or #, with a ☺ and a ♥"));
    };
    let width = length_of(lines[first]);
    let is_floor =
        |line: &str| is_row(line) || (line.trim().is_empty() && length_of(line) == width);
    first -= lines[..first].iter().rev().take_while(|line| is_floor(line)).count();
    last += lines[last + 1..].iter().take_while(|line| is_floor(line)).count();
    Ok(lines[first..=last].to_vec())
}

/// Rows that are at most `width` squares long. What is missing on the right is floor.
pub(super) struct Layout<'a> {
    pub(super) rows: Vec<&'a str>,
    pub(super) width: usize,
}

pub(super) fn lay_out<'a>(lines: &[&'a str]) -> Result<Layout<'a>, Fault<'a>> {
    let layout = match inside_outer_wall(lines).map(|rows| walled(&rows)) {
        Some(Ok(layout)) if layout.rows.len() == lines.len() => layout,
        // Lines of one length are neither ragged nor double-spaced.
        Some(layout) if !is_rectangle(lines) => layout?,
        _ => unwalled(lines),
    };
    let (width, height) = (layout.width, layout.rows.len());
    if width * height > MAX_SQUARES {
        let cause = format!("the maze is {width} x {height}; the limit is {MAX_SQUARES} squares");
        return Err(Fault::new(lines[0], cause));
    }
    Ok(layout)
}

/// The rows without indentation and blank lines, if the top, bottom and left sides are closed.
fn inside_outer_wall<'a>(lines: &[&'a str]) -> Option<Vec<&'a str>> {
    let filled = || lines.iter().filter(|line| !line.trim_start().is_empty());
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let is_closed = |square| !matches!(square, Square::Blank | Square::Dot);
    let (top, bottom) = (filled().next()?, filled().next_back()?);
    let closed = [top, bottom].iter().all(|line| squares(line.trim()).all(is_closed))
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
            let end = rows[y].char_indices().nth(width).map_or(rows[y].len(), |(at, _)| at);
            let cause = format!("this row has {found} squares; expected {width}, like the others");
            return Err(Fault::new(&rows[y][end..], cause));
        }
    }
    Ok(Layout { rows: trimmed, width })
}

fn is_rectangle(lines: &[&str]) -> bool {
    let width = length_of(lines[0]);
    lines.iter().all(|line| length_of(line) == width)
}

/// Rows of one length keep their trailing spaces; otherwise the longest sets the width.
fn unwalled<'a>(lines: &[&'a str]) -> Layout<'a> {
    let rows: Vec<&str> = lines.iter().map(|line| line.trim_end()).collect();
    let measured = if is_rectangle(lines) { lines } else { &rows };
    let width = measured.iter().map(|row| length_of(row)).max().unwrap_or(0);
    Layout { rows, width }
}
