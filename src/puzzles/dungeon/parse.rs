//! Reads the six arguments as people paste them: bare, labelled, or as a call in source code.

use super::{DIRECTIONS, Dungeon, MAX_SIDE, Room};
use crate::base::ParseError;

const OPENERS: [char; 2] = ['{', '['];
const CLOSERS: [char; 2] = ['}', ']'];
const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];

/// Whether the text holds several grids, or opens with one.
pub(super) fn recognises(text: &str) -> bool {
    let is_grid = |&start: &usize| {
        let row = text[start + 1..].trim_start().trim_start_matches(QUOTES);
        let after = row.trim_start_matches(is_passage);
        let end = after.trim_start_matches(QUOTES).trim_start();
        after.len() < row.len() && after.starts_with(QUOTES) && end.starts_with([',', '}', ']'])
    };
    let grids: Vec<usize> = list_starts(text).filter(is_grid).take(3).collect();
    let opens_text = |&start: &usize| {
        text[start..].starts_with('{') && !text[..start].trim_start().contains('\n')
    };
    grids.len() == 3 || grids.first().is_some_and(opens_text)
}

fn is_passage(letter: char) -> bool {
    matches!(letter, '0'..='9' | 'x' | 'X')
}

/// The offset of each bracket that is followed by a quote.
fn list_starts(text: &str) -> impl Iterator<Item = usize> {
    let brackets = text.match_indices(OPENERS).map(|(offset, _)| offset);
    brackets.filter(|&offset| text[offset + 1..].trim_start().starts_with(QUOTES))
}

pub(super) fn parse(text: &str) -> Result<Dungeon, ParseError> {
    let first = list_starts(text).next().ok_or_else(|| {
        ParseError::at(text, 0, "expected four lists of quoted rows, such as {\"0x4\",\"0x3\"}")
    })?;
    let mut reader = Reader { text, offset: first, width: None, levels: None };
    let mut label = last_word(text[..first].rsplit('\n').next().unwrap_or_default());
    let mut grids: [Option<Vec<u8>>; 4] = Default::default();
    while let Some(unread) = grids.iter().position(Option::is_none) {
        let named = DIRECTIONS.iter().position(|(name, _)| label.eq_ignore_ascii_case(name));
        let direction = named.unwrap_or(unread);
        let name = DIRECTIONS[direction].0;
        if grids[direction].is_some() {
            return Err(reader.error(format!("a second {name} grid")));
        }
        grids[direction] = Some(reader.grid(name)?);
        label = reader.skip_to_argument();
    }
    let (levels, width) = (reader.levels.unwrap_or(0), reader.width.unwrap_or(0));
    let start = reader.start(label, levels, width)?;
    if let Some(next) = list_starts(reader.rest()).next() {
        reader.offset += next;
        return Err(reader.error("a second dungeon begins here; expected one in a file"));
    }
    Ok(Dungeon { levels, width, passages: grids.map(Option::unwrap_or_default), start })
}

fn last_word(text: &str) -> &str {
    text.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default()
}

struct Reader<'a> {
    text: &'a str,
    offset: usize,
    /// Set by the first row.
    width: Option<usize>,
    /// Set by the first grid.
    levels: Option<usize>,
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

    /// Passes labels and punctuation, and returns the last word among them.
    fn skip_to_argument(&mut self) -> &'a str {
        let from = self.offset;
        loop {
            self.take_while(|c| c.is_alphabetic() || c.is_whitespace() || ",;:=_()".contains(c));
            match self.rest().strip_prefix("[]") {
                Some(_) => self.offset += 2,
                None => return last_word(&self.text[from..self.offset]),
            }
        }
    }

    fn grid(&mut self, name: &str) -> Result<Vec<u8>, ParseError> {
        if !self.take_one_of(&OPENERS) {
            return Err(self.expected(&format!("the {name} grid, as a list in braces")));
        }
        let (mut grid, mut levels) = (Vec::new(), 0);
        loop {
            self.take_while(|letter| letter.is_whitespace() || letter == ',');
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

    /// The level comes first, unless its `label` says otherwise.
    fn start(&mut self, label: &str, levels: usize, width: usize) -> Result<Room, ParseError> {
        let mut wanted = [("level", levels), ("column", width)];
        let column_first = ["east", "col"].iter().any(|hint| label.to_lowercase().contains(hint));
        if column_first {
            wanted.reverse();
        }
        let first = self.coordinate(label, wanted[0])?;
        let label = self.skip_to_argument();
        let second = self.coordinate(label, wanted[1])?;
        let (level, column) = if column_first { (second, first) } else { (first, second) };
        Ok(Room { level, column })
    }

    fn coordinate(
        &mut self,
        label: &str,
        (name, count): (&str, usize),
    ) -> Result<usize, ParseError> {
        let what = format!("the start's {name}, from 0 to {}", count - 1);
        if label.eq_ignore_ascii_case("returns") {
            return Err(self.error(format!("found the result; expected {what}")));
        }
        let start = self.offset;
        let number = self.take_while(|c| c.is_ascii_alphanumeric() || c == '-' || c == '.');
        match number.trim_end_matches('.').parse() {
            Ok(value) if value < count => Ok(value),
            _ if number.is_empty() => Err(self.expected(&what)),
            _ => Err(ParseError::at(
                self.text,
                start,
                format!("found {number:.20}; expected {what}"),
            )),
        }
    }
}
