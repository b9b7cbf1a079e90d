//! Reads a maze from Unicode text, code page 437 or a saved web page.

use std::borrow::Cow;

use super::layout::{Layout, lay_out};
use super::map::Maze;
use super::rows::{self, Fault, Square};
use super::spacing::Spacing;
use super::{page, symbols};
use crate::base::{ParseError, decode};
use crate::solve::Input;

/// The end-of-file mark of DOS editors.
const CONTROL_Z: char = '\u{1A}';

pub(super) fn recognises(input: &Input) -> bool {
    let source = source_text(input);
    let text = visible_text(&source);
    has_rows(&text)
        || symbols::drawn_in_lines(&text).is_some()
        || symbols::translations(&text).any(|translation| translation.looks_like_maze())
}

/// Whether the text holds rows with walls and a mark, or rows that can only be corridors.
fn has_rows(text: &str) -> bool {
    let (mut has_wall, mut has_start, mut has_goal, mut corridors) = (false, false, false, 0);
    for row in text.lines().filter(|line| rows::is_row(line)) {
        let has = |wanted| rows::squares(row).any(|square| square == wanted);
        let wall_runs = row.split([' ', '\u{A0}', '.']).filter(|part| !part.is_empty());
        corridors += usize::from(has(Square::Wall) && wall_runs.count() > 2);
        has_wall |= has(Square::Wall);
        has_start |= has(Square::Start);
        has_goal |= has(Square::Goal);
        if has_start && (has_wall || has_goal) {
            return true;
        }
    }
    // A troll's map has the same walls and a G, but is full of blocks written as o.
    let is_troll_row =
        |line: &str| line.starts_with('#') && !line.contains(' ') && line.contains(['o', '@']);
    ((has_wall && has_goal) || corridors > 2) && !text.lines().any(|line| is_troll_row(line.trim()))
}

pub(super) fn parse(input: &Input) -> Result<Maze, ParseError> {
    let source = source_text(input);
    let text = visible_text(&source);
    let maze = read(&text).or_else(|usual_error| {
        let translated = symbols::translations(&text).map(|translation| read(&translation.text));
        let drawn = symbols::drawn_in_lines(&text).map(|top| {
            let cause =
                "this maze is drawn in lines; expected walls of ■, █ or #, one for each square";
            Err(offset_and_cause(Fault::new(top, cause), &text))
        });
        // The first translation that makes a maze wins, or else the first one names the fault.
        drawn.or_else(|| translated.min_by_key(Result::is_err)).unwrap_or(Err(usual_error))
    });
    maze.map_err(|(mut offset, cause)| {
        if page::is_page(&source) {
            offset = page::source_offset(&source, offset);
        }
        ParseError::at(&source, offset, cause)
    })
}

/// 2 for mazes whose white space is not all floor. Revision 1 read it as floor, so its proofs for
/// those mazes do not hold.
pub(super) fn revision(input: &Input) -> u32 {
    let source = source_text(input);
    let text = visible_text(&source);
    let drops_white_space = rows::find(&text).and_then(|lines| {
        Ok(Spacing::of(&lines)?.is_some() || lay_out(&lines)?.dropped_white_space)
    });
    1 + u32::from(drops_white_space.unwrap_or(true))
}

/// Converts a fault in a slice of `text` to a byte offset in `text` and a cause.
fn offset_and_cause(fault: Fault, text: &str) -> (usize, String) {
    (fault.at.as_ptr().addr() - text.as_ptr().addr(), fault.cause)
}

fn read(text: &str) -> Result<Maze, (usize, String)> {
    let maze = rows::find(text).and_then(|lines| {
        let Some(spacing) = Spacing::of(&lines)? else { return build(&lay_out(&lines)?) };
        let compact: String = lines.iter().map(|line| spacing.compact(line) + "\n").collect();
        let compact: Vec<&str> = compact.lines().collect();
        let maze = lay_out(&compact).and_then(|layout| build(&layout));
        maze.map_err(|fault| spacing.locate(fault, &compact, &lines))
    });
    maze.map_err(|fault| offset_and_cause(fault, text))
}

/// The input as Unicode, from code page 437 if that is what its undecodable bytes suggest.
fn source_text<'a>(input: &'a Input) -> Cow<'a, str> {
    let is_wall = |byte: &u8| matches!(byte, 0xFE | 0xDB);
    if !input.text.contains(char::REPLACEMENT_CHARACTER) || !input.bytes.iter().any(is_wall) {
        return Cow::Borrowed(input.text.trim_end_matches(CONTROL_Z));
    }
    let letter = |byte: &u8| match byte {
        0xFE | 0xDB => '■',
        0xFF => ' ',
        0..0x80 => char::from(*byte),
        _ => char::REPLACEMENT_CHARACTER,
    };
    let text: String = input.bytes.iter().map(letter).collect();
    Cow::Owned(decode(text.trim_end_matches(CONTROL_Z).as_bytes()))
}

fn visible_text(source: &str) -> Cow<'_, str> {
    if page::is_page(source) { page::visible_text(source).into() } else { source.into() }
}

/// Builds the maze from its rows, and checks that it has one start and one goal.
fn build<'a>(layout: &Layout<'a>) -> Result<Maze, Fault<'a>> {
    let (width, height) = (layout.width, layout.rows.len());
    let mut open = vec![false; (width + 2) * (height + 2)];
    let (mut start, mut goal) = (None, None);
    for (y, row) in layout.rows.iter().enumerate() {
        let first = (y + 1) * (width + 2) + 1;
        open[first..first + width].fill(true);
        if fill_plain(row.as_bytes(), &mut open[first..first + width]) {
            continue;
        }
        let letters = row.char_indices().filter(|&(_, letter)| rows::is_visible(letter));
        for (square, (offset, letter)) in (first..).zip(letters) {
            let cause = match Square::of(letter) {
                Square::Start if start.replace(square).is_some() => {
                    "a second start; expected one ☺ or S".to_owned()
                }
                Square::Goal if goal.replace(square).is_some() => {
                    "a second goal; expected one ♥, E or G".to_owned()
                }
                Square::Unknown => {
                    format!("found {letter:?}; expected a wall (■, █, #), a space, ☺ or ♥")
                }
                kind => {
                    open[square] = kind != Square::Wall;
                    continue;
                }
            };
            return Err(Fault::new(&row[offset..], cause));
        }
    }
    let missing =
        |mark| Fault::new(layout.rows[0], format!("the maze that begins here has no {mark}"));
    let start = start.ok_or_else(|| missing("start; expected one ☺ or S"))?;
    let goal = goal.ok_or_else(|| missing("goal; expected one ♥, E or G"))?;
    layout.margin.remove(Maze { width, height, open, start, goal }, &layout.rows)
}

/// The fast path: fills in a row that has only ■, # and spaces, and returns false for any other.
///
/// It does not branch on a square, because walls are too irregular for the branch predictor.
fn fill_plain(row: &[u8], open: &mut [bool]) -> bool {
    const WALL: &[u8] = "■".as_bytes();
    let is_narrow = |byte| (byte == b' ') | (byte == b'#');
    // In UTF-8, a row is plain if each byte may follow the one before it.
    let follows = |before, byte| {
        is_narrow(byte)
            | (byte == WALL[0])
            | ((before == WALL[0]) & (byte == WALL[1]))
            | ((before == WALL[1]) & (byte == WALL[2]))
    };
    let Some((&first, rest)) = row.split_first() else { return true };
    let pairs = row.iter().zip(rest);
    if !pairs.fold(follows(b' ', first), |plain, (&before, &byte)| plain & follows(before, byte)) {
        return false;
    }
    let mut square = 0;
    for &byte in row {
        open[square] = byte == b' ';
        square += usize::from(byte.is_ascii() | (byte == WALL[2]));
    }
    true
}
