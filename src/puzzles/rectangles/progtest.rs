//! The dialect of the original judge, CTU Prague's Progtest: strict input and Czech output.

use super::answer::{NONE, ONE, SEVERAL, draw};
use super::parse::parse;
use crate::base::{ParseError, decode};

/// The first line of every output.
pub(crate) const PROMPT: &str = "Zadejte puzzle:";
/// The second and last line, if the input is refused.
pub(crate) const REFUSAL: &str = "Nespravny vstup.";

/// Accepts only a frame that is written exactly as it would be printed.
pub(crate) fn check_input(bytes: &[u8]) -> Result<(), ParseError> {
    let printed = draw(&parse(&decode(bytes))?, &[]);
    if bytes == printed.as_bytes() || bytes == printed.trim_end().as_bytes() {
        return Ok(());
    }
    let shared = printed.bytes().zip(bytes).take_while(|(expected, found)| expected == *found);
    let cause = "expected a bare frame, with clues aligned right and line feeds as line ends";
    Err(ParseError::at(&printed, shared.count(), cause))
}

/// An answer in the original's words.
pub(crate) fn translate(answer: &str) -> String {
    answer
        .replace(ONE, "Jedno reseni:")
        .replace(SEVERAL, "Celkem reseni:")
        .replace(NONE, "Reseni neexistuje.")
}
