//! The symbols of a maze's squares, and the search for its rows among titles and remarks.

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
    /// A character that is no square.
    Unknown,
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
            _ => Self::Unknown,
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
pub(super) fn length_of(line: &str) -> usize {
    let may_hold_selector = line.as_bytes().contains(&"\u{FE0F}".as_bytes()[0]);
    if may_hold_selector { squares(line).count() } else { line.chars().count() }
}

pub(super) fn is_blank(line: &str) -> bool {
    line.trim_start().is_empty()
}

/// Whether a row has no floor, apart from white space at its ends.
pub(super) fn is_closed(row: &str) -> bool {
    squares(row.trim()).all(|square| !matches!(square, Square::Blank | Square::Dot))
}

/// Whether all lines have the same length.
pub(super) fn is_rectangle(lines: &[&str]) -> bool {
    let width = length_of(lines[0]);
    lines.iter().all(|line| length_of(line) == width)
}

/// Whether the floor is written as dots alone.
pub(super) fn is_dotted(rows: &[&str]) -> bool {
    rows.iter().any(|row| row.contains('.'))
        && !rows.iter().any(|row| row.trim().contains([' ', '\u{A0}']))
}

/// Whether the top, bottom and left sides of `rows`, of which none is blank, are closed.
pub(super) fn has_outer_wall(rows: &[&str]) -> bool {
    let [top, _, .., bottom] = rows else { return false };
    let indentation = |row: &str| row.len() - row.trim_start().len();
    is_closed(top)
        && is_closed(bottom)
        && rows.iter().all(|row| indentation(row) == indentation(top) && !row.starts_with('.'))
}

/// A parse error. Its place is the start of `at`, which is a slice of the text being read.
pub(super) struct Fault<'a> {
    pub(super) at: &'a str,
    pub(super) cause: String,
}

impl<'a> Fault<'a> {
    pub(super) fn new(at: &'a str, cause: impl Into<String>) -> Self {
        Self { at, cause: cause.into() }
    }
}

/// Whether a line is a row, perhaps with a typing error in it, as opposed to a title or a remark.
pub(super) fn is_row(line: &str) -> bool {
    let (mut known, mut unknown) = (0, 0);
    for square in squares(line.trim()) {
        match square {
            Square::Blank => {}
            Square::Unknown => unknown += 1,
            _ => known += 1,
        }
    }
    known > 0 && 3 * unknown <= known
}

/// The lines from the first row to the last.
pub(super) fn find(text: &str) -> Result<Vec<&str>, Fault<'_>> {
    if let Some(line) = text.lines().nth(MAX_ROWS) {
        return Err(Fault::new(line, format!("a maze may have at most {MAX_ROWS} lines")));
    }
    let lines: Vec<&str> = text.lines().collect();
    // A line of dots may be prose, so the search starts from the rows with other squares.
    let is_certain = |line: &&str| is_row(line) && line.trim().chars().any(|letter| letter != '.');
    let (Some(mut first), Some(mut last)) =
        (lines.iter().position(is_certain), lines.iter().rposition(is_certain))
    else {
        return Err(Fault::new(text, "expected a maze: rows of ■, █ or #, with a ☺ and a ♥"));
    };
    let (top, bottom) = (lines[first], lines[last]);
    let (width, filled_width) = (length_of(top), length_of(top.trim()));
    let is_floor = |line: &str| is_row(line) || (is_blank(line) && length_of(line) == width);
    // A whole row of dots belongs to the maze even beyond a blank line.
    let is_dotted = lines[first..=last].iter().any(|line| line.contains('.'));
    let is_dots = |line: &&str| is_dotted && is_row(line) && length_of(line.trim()) == filled_width;
    // How many of the lines `beyond` the row `edge` belong to the maze too.
    let extra_rows = |beyond: &mut dyn Iterator<Item = &str>, edge: &str| {
        let beyond: Vec<&str> = beyond.collect();
        let near = beyond.iter().take_while(|line| is_floor(line) || is_mistyped_row(line, edge));
        let far = beyond.iter().take_while(|line| is_blank(line) || is_dots(line)).count();
        near.count().max(beyond[..far].iter().rposition(is_dots).map_or(0, |at| at + 1))
    };
    first -= extra_rows(&mut lines[..first].iter().copied().rev(), top);
    last += extra_rows(&mut lines[last + 1..].iter().copied(), bottom);
    Ok(lines[first..=last].to_vec())
}

/// Whether a line beside `row` is a mistyped row and not a title: it is as long, and has no word.
fn is_mistyped_row(line: &str, row: &str) -> bool {
    let line = line.trim();
    let pairs = || line.chars().zip(line.chars().skip(1));
    let has_word = pairs().any(|(a, b)| a != b && a.is_lowercase() && b.is_lowercase());
    let has_square = squares(line).any(|square| matches!(square, Square::Wall | Square::Dot));
    let is_one_letter = line.starts_with(char::is_alphanumeric) && pairs().all(|(a, b)| a == b);
    let has_mark = squares(line).any(Square::is_mark) && !line.contains(' ');
    line.len() > 1
        && length_of(line) == length_of(row.trim())
        && !has_word
        && (has_square || has_mark || is_one_letter)
}
