//! A range of list positions or seeds, as the user writes it: `0..100`, with the end excluded.

use std::fmt;
use std::str::FromStr;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Range {
    pub(crate) start: u64,
    /// None for an open end. It lies above `start`.
    pub(crate) end: Option<u64>,
}

impl Range {
    pub(crate) fn contains(self, place: usize) -> bool {
        place as u64 >= self.start && self.end.is_none_or(|end| (place as u64) < end)
    }
}

impl FromStr for Range {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let end = |text: &str| match text.trim() {
            "" => Some(None),
            digits => digits.parse().ok().map(Some),
        };
        let ends = text.split_once("..").and_then(|(first, last)| end(first).zip(end(last)));
        match ends.map(|(start, end)| Self { start: start.unwrap_or(0), end }) {
            None => Err("expected START..END with the end excluded, such as 0..100".into()),
            Some(range) if range.end.is_some_and(|end| end <= range.start) => {
                Err(format!("{range} is empty, as the end is excluded"))
            }
            Some(range) => Ok(range),
        }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}..{}", self.start, self.end.map(|end| end.to_string()).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_end_may_be_open_and_nothing_else_is_guessed() {
        for (text, expected) in
            [("3..7", "3..7"), ("..7", "0..7"), (" 3 .. ", "3.."), ("..", "0..")]
        {
            assert_eq!(text.parse::<Range>().unwrap().to_string(), expected);
        }
        for text in ["100", "0-100", "0..=9", "0...9", "5..5", "9..2", "-1..4", "a..b", "1.5..3"] {
            assert!(text.parse::<Range>().is_err(), "{text}");
        }
    }
}
