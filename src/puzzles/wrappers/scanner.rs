//! A tokeniser for tasks, purchases and answers. White space between tokens is ignored.

use super::map::Point;
use crate::base::ParseError;

/// Larger numbers are refused, so that sums of coordinates cannot overflow.
const MAX_NUMBER: i32 = 100_000_000;

/// Whether the organisers' parser accepts the white space in a text that [`Scanner`] accepts. It
/// allows only ASCII white space, and none inside a number.
pub(super) fn is_strict(text: &str) -> bool {
    let words = || text.split([' ', '\t', '\n', '\r']).filter(|word| !word.is_empty());
    let splits_number = |(before, after): (&str, &str)| {
        before.ends_with(|it: char| it == '-' || it.is_ascii_digit())
            && after.starts_with(|it: char| it.is_ascii_digit())
    };
    words().all(|word| word.bytes().all(|byte| byte.is_ascii_graphic()))
        && !words().zip(words().skip(1)).any(splits_number)
}

pub(super) struct Scanner<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, offset: 0 }
    }

    /// The next character that is not white space.
    #[inline]
    pub(super) fn peek(&mut self) -> Option<char> {
        loop {
            let next = self.rest().chars().next()?;
            if !next.is_whitespace() {
                return Some(next);
            }
            self.offset += next.len_utf8();
        }
    }

    /// Where the next token starts.
    pub(super) fn place(&mut self) -> usize {
        self.peek();
        self.offset
    }

    /// Takes `symbol` if it comes next.
    #[inline]
    pub(super) fn accept(&mut self, symbol: char) -> bool {
        let found = self.peek() == Some(symbol);
        if found {
            self.offset += symbol.len_utf8();
        }
        found
    }

    /// Consumes the next character if `meaning` maps it to a value.
    #[inline]
    pub(super) fn letter<T>(&mut self, meaning: impl Fn(char) -> Option<T>) -> Option<T> {
        let letter = self.peek()?;
        meaning(letter).inspect(|_| self.offset += letter.len_utf8())
    }

    pub(super) fn expect(&mut self, symbol: char, wanted: &str) -> Result<(), ParseError> {
        if self.accept(symbol) { Ok(()) } else { Err(self.expected(wanted)) }
    }

    pub(super) fn point(&mut self) -> Result<Point, ParseError> {
        self.expect('(', "a point such as (3,4)")?;
        let x = self.number()?;
        self.expect(',', "',' between x and y")?;
        let y = self.number()?;
        self.expect(')', "')' after y")?;
        Ok(Point { x, y })
    }

    /// A line break may fall inside a number, as it does when an editor wraps the one long line.
    fn number(&mut self) -> Result<i32, ParseError> {
        let start = self.place();
        let sign = if self.accept('-') { -1 } else { 1 };
        if !self.peek().is_some_and(|next| next.is_ascii_digit()) {
            return Err(self.expected("a whole number"));
        }
        let mut value = 0;
        for byte in self.rest().bytes().take_while(|&byte| byte.is_ascii_digit() || byte == b'\n') {
            self.offset += 1;
            if byte != b'\n' {
                value = value * 10 + i32::from(byte - b'0');
            }
            if value > MAX_NUMBER {
                return Err(self.error_at(start, format!("this number is over {MAX_NUMBER}")));
            }
        }
        Ok(sign * value)
    }

    pub(super) fn expected(&mut self, wanted: &str) -> ParseError {
        match self.peek() {
            Some(found) => {
                self.error_at(self.offset, format!("expected {wanted}, found {found:?}"))
            }
            None => {
                let end = self.text.trim_end().len();
                self.error_at(end, format!("expected {wanted}, but the text ends"))
            }
        }
    }

    pub(super) fn error_at(&self, place: usize, cause: impl Into<String>) -> ParseError {
        ParseError::at(self.text, place, cause)
    }

    #[inline]
    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }
}
