//! Runs the user's own solver once, and judges what it leaves.

use std::io;
use std::time::{Duration, Instant};

use super::command::{CommandLine, Placeholder, Scratch};
use super::process::{End, Finished};
use super::solver::{Outcome, Request};
use crate::store::{Conclusion, Judge, Refusal, read_if_present};

/// A solver that uses all of `{seconds}` still has to start up and to print.
const LEAST_SLACK: Duration = Duration::from_millis(100);

pub(super) fn solve(command: &CommandLine, request: &Request) -> Outcome {
    let (finished, answer) = match run(command, request) {
        Ok(ran) => ran,
        Err(cause) => {
            let failure = Some(format!("the solver cannot start: {cause}"));
            return Outcome { failure, ..Outcome::default() };
        }
    };
    let end = finished.end;
    let mut faults = Vec::new();
    if matches!(end, End::Exited(1..) | End::Signalled(_) | End::Flooded) {
        faults.push(format!("the solver {end}{}", finished.last_error()));
    }
    let ending = match end {
        End::OutOfTime => Conclusion::Limit,
        End::Cancelled => Conclusion::Cancelled,
        _ => Conclusion::Finished,
    };
    let mut outcome = Outcome { ending, stderr: finished.stderr, ..Outcome::default() };
    match answer {
        Ok(_) if end == End::Flooded && !command.uses(Placeholder::Answer) => {}
        Err(_) if end == End::Flooded => {}
        Err(cause) => faults.push(cause),
        Ok(answer) if answer.is_empty() && !faults.is_empty() => {}
        Ok(answer) => faults.extend(judge(answer, end, request, &mut outcome)),
    }
    if outcome.found.is_none() && request.cancel.is_cancelled() {
        // Whatever went wrong, being stopped may have caused it.
        outcome.ending = Conclusion::Cancelled;
    } else if !faults.is_empty() {
        outcome.failure = Some(faults.join("; "));
    }
    outcome
}

/// The program's end, and its answer.
fn run(
    command: &CommandLine,
    request: &Request,
) -> io::Result<(Finished, Result<Vec<u8>, String>)> {
    let Request { task, limit, cancel, .. } = request;
    let scratch = Scratch::new((&task.path, &task.bytes))?;
    if command.uses(Placeholder::Best) {
        scratch.write(Placeholder::Best, request.start.as_ref().map_or(&[], |best| &best.bytes))?;
    }
    let deadline = Instant::now() + *limit + LEAST_SLACK.max(*limit / 200);
    let mut finished =
        command.run(&scratch, (request.seed, *limit), deadline, (cancel, Duration::ZERO))?;
    let answer = if command.uses(Placeholder::Answer) {
        let file = read_if_present(&scratch.path(Placeholder::Answer));
        file.map(Option::unwrap_or_default).map_err(|cause| cause.to_string())
    } else {
        Ok(std::mem::take(&mut finished.stdout))
    };
    Ok((finished, answer))
}

/// Puts the answer where it belongs in `outcome`, and says what is wrong with it.
fn judge(answer: Vec<u8>, end: End, request: &Request, outcome: &mut Outcome) -> Option<String> {
    let no_answer = || match end {
        End::OutOfTime => "the solver reached the time limit without an answer".to_owned(),
        _ => "the solver gave no answer".to_owned(),
    };
    // A program that ends well may mean the empty answer; one that was cut off does not.
    if answer.is_empty() && end != End::Exited(0) {
        return Some(no_answer());
    }
    match request.task.check(&answer) {
        Ok(entry) => {
            outcome.found = Some(entry);
            None
        }
        Err(_) if answer.is_empty() => Some(no_answer()),
        Err(Refusal::Invalid(reason)) => {
            outcome.rejected = Some(answer);
            let when = if end == End::OutOfTime { " at the time limit" } else { "" };
            Some(format!("invalid answer{when}: {reason}"))
        }
        Err(Refusal::JudgeFailed(cause)) => {
            outcome.unjudged = Some(answer);
            Some(cause)
        }
    }
}
