//! What a run of the user's own solver has earned: its verdict, and the answer that may be kept.

use super::request::{Outcome, Request};
use crate::process::{Cause, Exit};
use crate::store::{Ending, Entry, Judge, Refusal, Standing, Verdict};
use crate::tasks::{CommandLine, OpenTask, Placeholder, WhenLate, ending_of, last_error};

/// Whether an answer can be scored, and may be kept, while its solver still runs.
pub(super) fn counts_before_its_end(task: &OpenTask) -> bool {
    !task.is_unchecked() && !fails_if_late(task)
}

/// Some judges give 0 to what they cannot read, so an answer that was cut off must not score that.
pub(super) fn may_be_unfinished(task: &OpenTask, answer: &Entry) -> bool {
    task.kind.own().is_some_and(|kind| kind.may_mean_invalid(&answer.score))
}

fn fails_if_late(task: &OpenTask) -> bool {
    task.kind.own().is_some_and(|kind| kind.when_late == WhenLate::Fail)
}

/// `answer` is the solver's last, and `found` the best of those before it.
pub(super) fn conclude(
    command: &CommandLine,
    request: &Request,
    exit: Exit,
    answer: Result<Vec<u8>, String>,
    found: Option<Entry>,
) -> Outcome {
    let Exit { cause, usage, .. } = exit;
    // A solver that is told its limit is given slack to start up and to print.
    let has_slack = command.uses(Placeholder::Seconds) && !fails_if_late(&request.task);
    let is_late = cause == Cause::OverTime || (usage.wall > request.limit && !has_slack);
    let ending = match cause {
        Cause::OverTime => Ending::Limit,
        Cause::Stopped => Ending::Cancelled,
        _ => Ending::Finished,
    };
    let mut outcome = Outcome { found, ending, usage: Some(usage), ..Outcome::default() };
    let has_crashed = !matches!(cause, Cause::Exited(0) | Cause::OverTime | Cause::Stopped);
    let mut faults = Vec::from_iter(has_crashed.then(|| crash(&exit, request)));
    let is_answer_whole = cause != Cause::TooMuchOutput || command.uses(Placeholder::Answer);
    match &answer {
        _ if is_late && fails_if_late(&request.task) => {
            let (took, limit) = (usage.wall.as_secs_f64(), request.limit.as_secs_f64());
            faults.push(format!("over time: the solver ran for {took:.3} s, and has {limit} s"));
        }
        _ if has_crashed && (request.task.is_unchecked() || !is_answer_whole) => {}
        // A contest would not look at it.
        _ if cause == Cause::OverMemory && request.memory_limit.is_some() => {}
        Err(_) if cause == Cause::TooMuchOutput => {}
        Err(cause) => faults.push(cause.clone()),
        Ok(answer) if answer.is_empty() && has_crashed => {}
        // A file caught half written is no fault if an earlier one was whole.
        Ok(answer) => {
            let has_spare = ending != Ending::Finished && outcome.found.is_some();
            faults.extend(judge(answer, &exit, &request.task, &mut outcome).filter(|_| !has_spare));
        }
    }
    outcome.grade = Some(match (cause, &outcome.refused) {
        (Cause::OverMemory, _) => Verdict::OverMemory,
        _ if has_crashed => Verdict::Crashed,
        _ if is_late => Verdict::OverTime,
        (_, Some((_, Refusal::JudgeFailed(_) | Refusal::JudgeAway(_)))) => Verdict::Unjudged,
        _ if faults.is_empty() => Verdict::Accepted,
        _ => Verdict::Invalid,
    });
    if outcome.found.is_none() && request.cancel.is_cancelled() {
        // Whatever went wrong, being stopped may have caused it.
        outcome.ending = Ending::Cancelled;
    } else if !faults.is_empty() {
        outcome.failure = Some(faults.join("; "));
    }
    let written = answer.ok().filter(|answer| !answer.is_empty());
    Outcome { stderr: exit.errors, written, ..outcome }
}

fn crash(exit: &Exit, request: &Request) -> String {
    let budget = request.memory.bytes();
    match (exit.cause, request.memory_limit.filter(|&limit| limit <= budget)) {
        (Cause::OverMemory, Some(limit)) if exit.usage.peak_bytes >= limit => {
            format!("over memory: the solver passed its limit of {} MB", limit >> 20)
        }
        (Cause::OverMemory, _) => format!(
            "over memory: the solver passed its part of the run's {} MB (see --memory-budget)",
            budget >> 20
        ),
        (cause, _) => format!("the solver {}{}", ending_of(cause), last_error(exit)),
    }
}

/// Puts the answer where it belongs in `outcome`, and says what is wrong with it.
fn judge(answer: &[u8], exit: &Exit, task: &OpenTask, outcome: &mut Outcome) -> Option<String> {
    let no_answer = || match exit.cause {
        Cause::OverTime => "the solver reached the time limit without an answer".to_owned(),
        _ => "the solver gave no answer".to_owned(),
    };
    // A program that ends well may mean the empty answer; one that was cut off does not.
    let is_cut_off = exit.cause != Cause::Exited(0);
    if answer.is_empty() && is_cut_off {
        return Some(no_answer());
    }
    let verdict = match task.kind.own().filter(|_| task.is_unchecked()) {
        Some(kind) => kind.claim_in(exit).map(|score| Entry {
            score,
            bytes: answer.into(),
            standing: Standing::Judged,
        }),
        None => task.check(answer),
    };
    let refusal = match verdict {
        Ok(entry) if is_cut_off && may_be_unfinished(task, &entry) => {
            Refusal::Invalid("it was cut off, and scores 0 (see the key `invalid`)".into())
        }
        Ok(entry) => {
            outcome.found = Entry::better(Some(entry), outcome.found.take());
            return None;
        }
        Err(_) if answer.is_empty() && !task.is_unchecked() => return Some(no_answer()),
        Err(refusal) => refusal,
    };
    let fault = match &refusal {
        Refusal::Invalid(reason) | Refusal::Unscored(reason) => {
            let when = if exit.cause == Cause::OverTime { " at the time limit" } else { "" };
            format!("invalid answer{when}: {reason}")
        }
        Refusal::JudgeFailed(cause) | Refusal::JudgeAway(cause) => cause.clone(),
    };
    outcome.refused = Some((answer.to_vec(), refusal));
    Some(fault)
}
