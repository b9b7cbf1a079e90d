//! The dialect of the original judge, CTU Prague's Progtest: strict input and Czech output.

pub(crate) use super::answer::PROMPT;
use super::answer::{NONE, ONE, SEVERAL, draw};
use super::board::Board;
use super::parse::parse;
use crate::base::{ParseError, decode};

/// The second and last line, if the input is refused.
pub(crate) const REFUSAL: &str = "Nespravny vstup.";

/// The contest's limits.
const MAX_SIDE: usize = 32;
const MAX_CLUES: usize = 200;

/// Accepts only a frame within the contest's limits that is written exactly as it would be printed.
pub(crate) fn check_input(bytes: &[u8]) -> Result<(), ParseError> {
    let board = parse(&decode(bytes))?;
    let printed = draw(&board, &[]);
    if bytes == printed.as_bytes() || bytes == printed.trim_end().as_bytes() {
        return check_limits(&board);
    }
    let shared = printed.bytes().zip(bytes).take_while(|(expected, found)| expected == *found);
    let cause = "expected a bare frame, with clues aligned right and line feeds as line ends";
    Err(ParseError::at(&printed, shared.count(), cause))
}

fn check_limits(board: &Board) -> Result<(), ParseError> {
    let (x, y, limit) = if board.width > MAX_SIDE {
        (MAX_SIDE, 0, format!("1 to {MAX_SIDE} columns"))
    } else if board.height > MAX_SIDE {
        (0, MAX_SIDE, format!("1 to {MAX_SIDE} rows"))
    } else {
        let mut clues = board.whole().cells().filter(|&(x, y)| board.clue(x, y).is_some());
        let Some((x, y)) = clues.nth(MAX_CLUES) else { return Ok(()) };
        (x, y, format!("at most {MAX_CLUES} clues"))
    };
    Err(ParseError::new(2 * y + 2, 3 * x + 2, format!("expected {limit}, as in the contest")))
}

/// An answer in the original's words.
pub(crate) fn translate(answer: &str) -> String {
    answer
        .replace(ONE, "Jedno reseni:")
        .replace(SEVERAL, "Celkem reseni:")
        .replace(NONE, "Reseni neexistuje.")
}
