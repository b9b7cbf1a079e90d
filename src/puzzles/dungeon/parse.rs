//! Reads the six arguments as people paste them: bare, labelled, or as a call in source code.

use super::lists::{CLOSERS, OPENERS, is_passage, list_starts, opens_grid, opens_list};
use super::map::{DIRECTIONS, Dungeon, MAX_SIDE, Room};
use super::separator::{self, Label, QUOTES, direction_named};
use crate::base::ParseError;

const START_IS_LAST: &str = "the start must come after all four grids";

/// Whether the text holds several grids, or opens with one.
pub(super) fn recognises(text: &str) -> bool {
    let is_grid = |&start: &usize| !text[start..].starts_with('(') && opens_grid(&text[start..]);
    let grids: Vec<usize> = list_starts(text).filter(is_grid).take(3).collect();
    let opens_text = |&start: &usize| {
        text[start..].starts_with('{') && !text[..start].trim_start().contains('\n')
    };
    grids.len() == 3 || grids.first().is_some_and(opens_text) || parse(text).is_ok()
}

/// The parser revision for this text. It is 2 if revision 1 could have misread it: that used only
/// the word just before an argument as its label, and took a digit in a name for a number.
pub(super) fn revision(text: &str) -> u32 {
    1 + u32::from(!parse(text).is_ok_and(|(_, is_plain)| is_plain))
}

/// Returns the dungeon, and whether revision 1 of the parser reads the text the same way.
pub(super) fn parse(text: &str) -> Result<(Dungeon, bool), ParseError> {
    let first = list_starts(text).next().ok_or_else(|| {
        ParseError::at(text, 0, "expected four lists of quoted rows, such as {\"0x4\",\"0x3\"}")
    })?;
    let mut reader = Reader {
        text,
        offset: first,
        width: None,
        levels: None,
        label: first_label(&text[..first]),
        is_plain: true,
    };
    let passages = reader.grids()?;
    let (levels, width) = (reader.levels.unwrap_or(0), reader.width.unwrap_or(0));
    let start = reader.start(levels, width)?;
    if let Some(next) = list_starts(reader.rest()).next() {
        reader.offset += next;
        return Err(reader.error("a second dungeon begins here; expected one in a file"));
    }
    Ok((Dungeon { levels, width, passages, start }, reader.is_plain))
}

/// The first grid's label: the text before it on its line, or the line above if that has no
/// letters.
fn first_label(above: &str) -> &str {
    let line_start = |text: &str| text.rfind('\n').map_or(0, |at| at + 1);
    let own = &above[line_start(above)..];
    if own.contains(char::is_alphabetic) { own } else { &above[line_start(above.trim_end())..] }
}

/// A grid as it stands in the text.
struct Grid<'a> {
    offset: usize,
    label: Label<'a>,
    /// Taken from the word just before the grid, or else from its position.
    direction: usize,
    rooms: Vec<u8>,
}

struct Coordinate<'a> {
    offset: usize,
    number: &'a str,
    label: Label<'a>,
}

struct Reader<'a> {
    text: &'a str,
    offset: usize,
    /// Set by the first row.
    width: Option<usize>,
    /// Set by the first grid.
    levels: Option<usize>,
    /// What stands before the next argument.
    label: &'a str,
    is_plain: bool,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn error(&self, cause: impl Into<String>) -> ParseError {
        ParseError::at(self.text, self.offset, cause)
    }

    fn expected(&self, what: &str) -> ParseError {
        self.error(match self.rest().chars().next() {
            Some(found) => format!("found {found:?}; expected {what}"),
            None => format!("the text ends; expected {what}"),
        })
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.len() - rest.trim_start_matches(wanted).len();
        self.offset += length;
        &rest[..length]
    }

    fn take_one_of(&mut self, letters: &[char]) -> bool {
        let after = self.rest().strip_prefix(letters);
        after.inspect(|after| self.offset = self.text.len() - after.len()).is_some()
    }

    /// Skips to the next argument, and returns the label of the one just read.
    fn skip_separator(&mut self) -> Label<'a> {
        let from = self.offset;
        while !opens_list(self.rest()) {
            let follows_name =
                self.text[..self.offset].ends_with(|it: char| it.is_alphanumeric() || it == ']');
            let Some(length) = separator::filler(self.rest(), follows_name) else { break };
            self.offset += length;
        }
        let (after, next) = separator::split(&self.text[from..self.offset]);
        Label { before: std::mem::replace(&mut self.label, next), after }
    }

    /// Reads the grids, and returns them in the order of [`DIRECTIONS`]. If all four labels name a
    /// direction anywhere in their text, those names decide the order.
    fn grids(&mut self) -> Result<[Vec<u8>; 4], ParseError> {
        let mut grids: Vec<Grid> = Vec::new();
        while let Some(unread) =
            (0..4).find(|&it| grids.len() < 4 && grids.iter().all(|grid| grid.direction != it))
        {
            // Above the first grid, a line that ends in a direction may be a title.
            let is_title = grids.is_empty() && self.label.contains('\n');
            let named = direction_named(Label { before: self.label, after: "" }.last_word());
            let (offset, direction) = (self.offset, named.filter(|_| !is_title).unwrap_or(unread));
            let rooms = self.grid(DIRECTIONS[direction].0)?;
            grids.push(Grid { offset, direction, rooms, label: self.skip_separator() });
        }
        let named: Vec<_> = grids.iter().map(|grid| grid.label.direction()).collect();
        let is_all_named = (0..4).all(|direction| named.contains(&Some(direction)));
        let mut passages: [Vec<u8>; 4] = Default::default();
        for (index, (grid, named)) in grids.into_iter().zip(named).enumerate() {
            let direction = named.filter(|_| is_all_named).unwrap_or(grid.direction);
            self.is_plain &= direction == grid.direction;
            let name = DIRECTIONS[direction].0;
            let cause = match named.filter(|&named| index > 0 && named != direction) {
                _ if !passages[direction].is_empty() => format!("a second {name} grid"),
                Some(named) => {
                    let named = DIRECTIONS[named].0;
                    format!(
                        "this grid is labelled {named}, but stands in the place of {name}; label all four"
                    )
                }
                None => {
                    passages[direction] = grid.rooms;
                    continue;
                }
            };
            return Err(ParseError::at(self.text, grid.offset, cause));
        }
        Ok(passages)
    }

    fn grid(&mut self, name: &str) -> Result<Vec<u8>, ParseError> {
        if !self.take_one_of(&OPENERS) {
            let what = format!("the {name} grid, as a list in braces");
            let is_start = self.rest().starts_with(char::is_numeric);
            return Err(self.expected(&if is_start {
                format!("{what}; {START_IS_LAST}")
            } else {
                what
            }));
        }
        let (mut grid, mut levels) = (Vec::new(), 0);
        loop {
            self.take_while(|letter| letter.is_whitespace() || letter == ',');
            if let Some(length) = separator::comment(self.rest()) {
                self.offset += length;
                continue;
            }
            if levels > 0 && self.rest().starts_with(CLOSERS) {
                break;
            }
            if levels == MAX_SIDE {
                return Err(self.error(format!("a dungeon may have at most {MAX_SIDE} levels")));
            }
            grid.extend(self.row()?.bytes().map(|byte| byte.to_ascii_lowercase()));
            levels += 1;
        }
        let expected = *self.levels.get_or_insert(levels);
        if levels != expected {
            let cause =
                format!("the {name} grid has {levels} rows; expected {expected}, like the first");
            return Err(self.error(cause));
        }
        self.take_one_of(&CLOSERS);
        Ok(grid)
    }

    fn row(&mut self) -> Result<&'a str, ParseError> {
        if !self.take_one_of(&QUOTES) {
            return Err(self.expected("a row in quotes, or the closing brace"));
        }
        let start = self.offset;
        let row = self.take_while(is_passage);
        if row.is_empty() || !self.take_one_of(&QUOTES) {
            return Err(self.expected("a digit or x for each room, then a closing quote"));
        }
        let (found, width) = (row.len(), *self.width.get_or_insert(row.len()));
        let cause = if found > MAX_SIDE {
            format!("this row has {found} rooms; the limit is {MAX_SIDE}")
        } else if found != width {
            format!("this row has {found} rooms; expected {width}, like the first")
        } else {
            return Ok(row);
        };
        Err(ParseError::at(self.text, start + found.min(width).min(MAX_SIDE), cause))
    }

    /// The level comes first, unless the labels say otherwise.
    fn start(&mut self, levels: usize, width: usize) -> Result<Room, ParseError> {
        let (first, second) = (self.coordinate(), self.coordinate());
        let column_first = first.label.is_column().or(second.label.is_column().map(|it| !it));
        let column_first = column_first.unwrap_or(false);
        let word = first.label.last_word().to_lowercase();
        self.is_plain &= column_first == (word.contains("east") || word.contains("col"))
            && [&first, &second].iter().all(|it| !it.label.before.contains(char::is_numeric));
        let mut wanted = [("level", levels), ("column", width)];
        if column_first {
            wanted.reverse();
        }
        let (first, second) = (self.value(&first, wanted[0])?, self.value(&second, wanted[1])?);
        let (level, column) = if column_first { (second, first) } else { (first, second) };
        Ok(Room { level, column })
    }

    fn coordinate(&mut self) -> Coordinate<'a> {
        let offset = self.offset;
        let number = self.take_while(|c| c.is_ascii_alphanumeric() || c == '-' || c == '.');
        Coordinate { offset, number, label: self.skip_separator() }
    }

    fn value(
        &self,
        written: &Coordinate,
        (name, count): (&str, usize),
    ) -> Result<usize, ParseError> {
        let what = format!("the start's {name}, from 0 to {}", count - 1);
        let (there, number) = (Self { offset: written.offset, ..*self }, written.number);
        if written.label.last_word().eq_ignore_ascii_case("returns") {
            return Err(there.error(format!("found the result; expected {what}")));
        }
        match number.trim_end_matches('.').parse() {
            Ok(value) if value < count => Ok(value),
            _ if number.is_empty() => Err(there.expected(&format!("{what}; {START_IS_LAST}"))),
            _ => Err(there.error(format!("found {number:.20}; expected {what}"))),
        }
    }
}
