//! An answer: a mine without obstacles, and its text in the `.desc` format.

use std::fmt;

use super::conditions::BOOSTERS;
use super::geometry::{Point, list};
use super::scanner::Scanner;
use crate::base::ParseError;

pub(super) struct Mine {
    /// Never empty.
    pub(super) outline: Vec<Point>,
    pub(super) start: Point,
    /// Each booster as an index into [`BOOSTERS`], and its square.
    pub(super) boosters: Vec<(usize, Point)>,
}

impl Mine {
    /// Checks the syntax alone, which is that of the organisers' parser.
    pub(super) fn parse(text: &str) -> Result<Self, ParseError> {
        let mut scanner = Scanner::new(text);
        let mut outline = Vec::new();
        scanner.points(|vertex, _| outline.push(vertex))?;
        scanner.expect('#', "',' or the '#' after the outline")?;
        let start = scanner.point()?;
        scanner.expect('#', "'#' after the start")?;
        if scanner.peek() == Some('(') {
            return Err(scanner.error_at(scanner.offset(), "the mine must have no obstacles"));
        }
        scanner.expect('#', "the '#' before the boosters")?;
        let mut boosters = Vec::new();
        while scanner.peek().is_some() {
            if !boosters.is_empty() {
                scanner.expect(';', "';' or the end of the boosters")?;
            }
            let booster = BOOSTERS.iter().position(|&(letter, _)| scanner.accept(letter));
            let booster = booster.ok_or_else(|| scanner.unexpected("a booster (one of BFLRCX)"))?;
            boosters.push((booster, scanner.point()?));
        }
        Ok(Self { outline, start, boosters })
    }
}

impl fmt::Display for Mine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}#{}##", list(&self.outline), self.start)?;
        for (index, &(booster, square)) in self.boosters.iter().enumerate() {
            let separator = if index == 0 { "" } else { ";" };
            write!(out, "{separator}{}{square}", BOOSTERS[booster].0)?;
        }
        Ok(())
    }
}
