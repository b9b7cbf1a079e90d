//! Reads the tokens of `.cond` and `.desc` texts. White space between tokens is skipped.

use super::geometry::Point;
use crate::base::ParseError;

/// Larger numbers are refused, so that sums of coordinates cannot overflow.
pub(super) const MAX_NUMBER: i32 = 100_000_000;

pub(super) struct Scanner<'a> {
    text: &'a str,
    /// The text from the next token on.
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text: text.trim_end(), rest: text.trim() }
    }

    /// The byte offset of the next token.
    pub(super) fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    /// Consumes `symbol` if it comes next.
    pub(super) fn accept(&mut self, symbol: char) -> bool {
        let after = self.rest.strip_prefix(symbol);
        self.rest = after.map_or(self.rest, str::trim_start);
        after.is_some()
    }

    /// Consumes `symbol`, or fails with "expected `description`".
    pub(super) fn expect(&mut self, symbol: char, description: &str) -> Result<(), ParseError> {
        self.accept(symbol).then_some(()).ok_or_else(|| self.unexpected(description))
    }

    /// A whole number, perhaps negative. `description` names it in an error.
    pub(super) fn number(&mut self, description: &str) -> Result<i32, ParseError> {
        let unsigned = self.rest.strip_prefix('-').unwrap_or(self.rest);
        let after = unsigned.trim_start_matches(|letter: char| letter.is_ascii_digit());
        if after.len() == unsigned.len() {
            return Err(self.unexpected(description));
        }
        let number = self.rest[..self.rest.len() - after.len()].parse().ok();
        let Some(number) = number.filter(|number| (-MAX_NUMBER..=MAX_NUMBER).contains(number))
        else {
            let cause = format!("this number is past the limit of {MAX_NUMBER}");
            return Err(self.error_at(self.offset(), cause));
        };
        self.rest = after.trim_start();
        Ok(number)
    }

    pub(super) fn point(&mut self) -> Result<Point, ParseError> {
        self.expect('(', "a point such as (3,4)")?;
        let x = self.number("a whole number for x")?;
        self.expect(',', "',' after x")?;
        let y = self.number("a whole number for y")?;
        self.expect(')', "')' after y")?;
        Ok(Point::new(x, y))
    }

    /// One or more points with commas between them. `visit` gets each point with its offset.
    pub(super) fn points(&mut self, mut visit: impl FnMut(Point, usize)) -> Result<(), ParseError> {
        loop {
            let offset = self.offset();
            visit(self.point()?, offset);
            if !self.accept(',') {
                return Ok(());
            }
        }
    }

    /// The error for a next token that is not what `description` says.
    pub(super) fn unexpected(&self, description: &str) -> ParseError {
        let found = self.peek().map_or("the end of the text".into(), |next| format!("{next:?}"));
        self.error_at(self.offset(), format!("expected {description}, found {found}"))
    }

    pub(super) fn error_at(&self, offset: usize, cause: impl Into<String>) -> ParseError {
        ParseError::at(self.text, offset, cause)
    }
}
