//! `runner play`: the troll's brain for another program's engine, a line a turn.

use std::fmt::Display;
use std::io::{self, BufRead};

use super::{Exit, output};
use crate::base::{Error, decode};
use crate::puzzles::troll::{Player, Reply};

/// A cell takes about 150 bytes.
const MAX_LINE_BYTES: u64 = 64 << 10;

pub(super) fn run() -> Result<Exit, Error> {
    let mut player = Player::new();
    let mut input = io::stdin().lock();
    for number in 1_u64.. {
        let fault = |cause: &dyn Display| {
            Error::failed(format_args!("standard input, line {number}: {cause}"))
        };
        let Some(line) = read_line(&mut input).map_err(|cause| fault(&cause))? else { break };
        if line.trim().is_empty() {
            continue;
        }
        match player.reply(&line) {
            Ok(Reply::Action(word)) => output::line(word)?,
            Ok(Reply::GameOver) => break,
            // As for any task, a proof that there is no solution is a success.
            Err(refusal) if refusal.proves_unwinnable() => {
                output::note(refusal);
                break;
            }
            Err(refusal) => return Err(fault(&refusal)),
        }
    }
    Ok(Exit::Done)
}

/// The next line without its end; `None` at the end of the input.
fn read_line(input: impl BufRead) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    input.take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut bytes)?;
    if bytes.len() as u64 > MAX_LINE_BYTES {
        let limit = MAX_LINE_BYTES >> 10;
        return Err(io::Error::other(format!("longer than the limit of {limit} KiB")));
    }
    Ok((!bytes.is_empty()).then(|| decode(&bytes).trim_end().to_owned()))
}
