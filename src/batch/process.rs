//! Runs a command as a supervised child, in one blocking call.

use std::cell::Cell;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fmt, fs, io};

use crate::base::decode;
use crate::child::{Cause, Child, Launch, time_suspended};
use crate::solve::Cancel;
use crate::store::MAX_FILE_BYTES;

/// How much of the end of an output is searched for its last line.
const STDERR_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Exited(i32),
    Signalled(i32),
    OutOfTime,
    Cancelled,
    Flooded,
}

/// Reads on from "the solver" or "the judge".
impl fmt::Display for End {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            End::Exited(code) => write!(out, "exited with code {code}"),
            End::Signalled(signal) => match signal_hook::low_level::signal_name(*signal) {
                Some(name) => write!(out, "was killed by {name}"),
                None => write!(out, "was killed by signal {signal}"),
            },
            End::OutOfTime => write!(out, "reached the time limit"),
            End::Cancelled => write!(out, "was stopped with the run"),
            End::Flooded => {
                write!(out, "wrote more than the limit of {} MiB", MAX_FILE_BYTES >> 20)
            }
        }
    }
}

pub(super) struct Finished {
    pub(super) end: End,
    pub(super) stdout: Vec<u8>,
    /// Only the end, where the cause of a crash is.
    pub(super) stderr: Vec<u8>,
}

impl Finished {
    /// A colon and the last line of standard error, or nothing.
    pub(super) fn last_error(&self) -> String {
        last_line(&self.stderr).unwrap_or_default()
    }

    /// The same, or else the last line of standard output.
    pub(super) fn last_words(&self) -> String {
        last_line(&self.stderr).or_else(|| last_line(&self.stdout)).unwrap_or_default()
    }
}

fn last_line(output: &[u8]) -> Option<String> {
    let text = decode(&output[output.len().saturating_sub(STDERR_BYTES)..]);
    text.lines().map(str::trim).rfind(|line| !line.is_empty()).map(|line| format!(": {line:.200}"))
}

/// Runs `command` until it exits, `deadline` passes, `cancel` has been set for its grace, or its
/// output or the `watched` file passes the size limit.
pub(super) fn run(
    command: Command,
    deadline: Instant,
    (cancel, grace): (&Cancel, Duration),
    watched: &Path,
) -> io::Result<Finished> {
    let spawn = if grace.is_zero() { Child::spawn } else { Child::spawn_quickly };
    let child = spawn(&Launch {
        program: command.get_program().into(),
        arguments: command.get_args().map(Into::into).collect(),
        folder: command.get_current_dir().map(Into::into),
        // A `Command` does not give its input back. The answer's path is the task's, plus `.sol`.
        input: Some(watched.with_extension("")),
        time_limit: Some(deadline.saturating_duration_since(Instant::now())),
        ..Launch::default()
    })?;
    let is_flooded = || fs::metadata(watched).is_ok_and(|file| file.len() > MAX_FILE_BYTES);
    let (cancelled, now) = (Cell::new(None), || Instant::now() - time_suspended());
    let exit = child.wait(|| {
        cancelled.set(cancelled.get().or_else(|| cancel.is_cancelled().then(now)));
        cancelled.get().is_some_and(|since| now() >= since + grace) || is_flooded()
    });
    let end = match exit.cause {
        Cause::Exited(code) => End::Exited(code),
        Cause::Signalled(signal) => End::Signalled(signal),
        Cause::OverTime => End::OutOfTime,
        Cause::Stopped if !is_flooded() => End::Cancelled,
        Cause::Stopped | Cause::TooMuchOutput | Cause::OverMemory => End::Flooded,
    };
    Ok(Finished { end, stdout: exit.output, stderr: exit.errors })
}
