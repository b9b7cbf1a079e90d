//! `runner play`: plays the troll against another program's engine. Each turn reads one line of
//! JSON from standard input and writes one action.

use std::fmt::Display;
use std::io;

use crate::base::read_line;
use crate::base::{Error, decode};
use crate::cli::exit::Exit;
use crate::cli::render::output;
use crate::puzzles::troll::{Player, Reply};

/// A turn's line normally takes about 150 bytes.
const MAX_LINE_BYTES: u64 = 64 << 10;

pub(crate) fn run() -> Result<Exit, Error> {
    let mut player = Player::new();
    let mut input = io::stdin().lock();
    for number in 1_u64.. {
        let fault = |cause: &dyn Display| {
            Error::failed(format_args!("standard input, line {number}: {cause}"))
        };
        let line = read_line(&mut input, MAX_LINE_BYTES).map_err(|cause| fault(&cause))?;
        let Some(line) = line.as_deref().map(decode) else { break };
        if line.trim().is_empty() {
            continue;
        }
        match player.reply(line.trim_end()) {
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
