//! Says in words how a program ended.

use crate::base::{MAX_FILE_BYTES, decode};
use crate::process::{Cause, Exit};

/// The words that follow "the solver" or "the judge" in a message.
pub(crate) fn ending_of(cause: Cause) -> String {
    match cause {
        Cause::Exited(code) => format!("exited with code {code}"),
        Cause::Signalled(signal) => match signal_hook::low_level::signal_name(signal) {
            Some(name) => format!("was killed by {name}"),
            None => format!("was killed by signal {signal}"),
        },
        Cause::OverTime => "reached the time limit".into(),
        Cause::OverMemory => "passed the memory limit".into(),
        Cause::TooMuchOutput => {
            format!("wrote more than the limit of {} MiB", MAX_FILE_BYTES >> 20)
        }
        Cause::Stopped => "was stopped with the run".into(),
    }
}

/// A colon and the last line of standard error, or nothing.
pub(crate) fn last_error(exit: &Exit) -> String {
    last_line(&exit.errors).unwrap_or_default()
}

/// The same, or else the last line of standard output.
pub(crate) fn last_message(exit: &Exit) -> String {
    last_line(&exit.errors).or_else(|| last_line(&exit.output)).unwrap_or_default()
}

/// A colon and the last line of `output`.
pub(crate) fn last_line(output: &[u8]) -> Option<String> {
    let text = decode(&output[output.len().saturating_sub(64 << 10)..]);
    // The last lines of a Rust program's panic are only a backtrace, or advice on getting one.
    let panic = text.rsplit_once(" panicked at ").and_then(|(_, rest)| rest.lines().nth(1));
    let panic = panic.filter(|line| !line.is_empty() && text.contains("RUST_BACKTRACE"));
    let last = || text.lines().map(str::trim).rfind(|line| !line.is_empty());
    panic.or_else(last).map(|line| format!(": {line:.200}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_told_by_its_message() {
        let panic = "\nthread 'main' (7) panicked at src/lib.rs:3:5:\nfailed to get the next token\n\
            note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace\n";
        assert_eq!(last_line(panic.as_bytes()).unwrap(), ": failed to get the next token");
        assert_eq!(last_line(b"first\n last \n\n").unwrap(), ": last");
    }
}
