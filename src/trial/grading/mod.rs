//! Grades one execution of the user's solver: gives its verdict, and the answer that may be kept.
//!
//! The two are decided separately. A valid answer may be kept although its trial crashed or was
//! late, and an answer without a score is never returned as found.

#[cfg(test)]
mod tests;

use std::time::Duration;

use super::spec::TrialResult;
use crate::base::decode;
use crate::config::OverTime;
use crate::process::{Cause, Exit, TesterExit};
use crate::program::{CommandLine, Placeholder, ending_of, last_error};
use crate::solve::{Cancel, Goal, Measure, Score};
use crate::store::{Ending, Entry, Judge, Judged, Refusal, Refused, Standing, Verdict};
use crate::tasks::OpenTask;

/// What one execution of a solver produced. The exit's `output` is its standard output, unless that
/// is the answer.
pub(super) struct Outcome {
    pub(super) exit: Exit,
    pub(super) tester: Option<TesterExit>,
    /// Its last answer, or why that could not be read.
    pub(super) answer: Result<Vec<u8>, String>,
    /// The scores of its answer file while it ran, as pairs of seconds and score.
    pub(super) scores: Vec<(f64, f64)>,
}

/// The task, the command and the limits by which a solver is graded.
pub(super) struct Rules<'a> {
    pub(super) task: &'a OpenTask,
    pub(super) command: &'a CommandLine,
    pub(super) known: Option<&'a Judged>,
    pub(super) limit: Duration,
    pub(super) memory_limit: Option<u64>,
    /// The run's memory, which is the limit of a solver that has none.
    pub(super) budget: u64,
    pub(super) stop: &'a Cancel,
}

impl Rules<'_> {
    /// Whether an answer can be scored, and may be kept, while its solver still runs.
    pub(super) fn counts_before_its_end(&self) -> bool {
        let has_tester = self.task.kind.settings().tester.is_some();
        !self.task.is_unchecked() && !self.fails_if_late() && !has_tester
    }

    /// Whether the answer is written to `{answer}`. Otherwise it is the solver's standard output,
    /// or else its tester's.
    pub(super) fn has_answer_file(&self) -> bool {
        let tester = self.task.kind.settings().tester.iter().map(|tester| &tester.command);
        tester.chain([self.command]).any(|command| command.uses(Placeholder::Answer))
    }

    fn fails_if_late(&self) -> bool {
        self.task.kind.settings().over_time == Some(OverTime::Fail)
    }

    /// An anytime solver is meant to be ended at its limit, and earns the score of what it wrote.
    fn is_anytime(&self) -> bool {
        let settings = self.task.kind.settings();
        let is_meant_to = self.command.uses(Placeholder::Answer) || settings.grace.is_some();
        settings.over_time.map_or(is_meant_to, |it| it == OverTime::Judge)
    }

    /// Whether the key `proved` matches anything that the solver printed.
    fn claims_proof(&self, Outcome { exit, answer, .. }: &Outcome) -> bool {
        let Some(proved) = &self.task.kind.settings().proved else { return false };
        let mut texts = [&exit.errors, &exit.output].into_iter().chain(answer);
        texts.any(|text| proved.is_match(&decode(text)))
    }

    fn is_late(&self, exit: &Exit) -> bool {
        // A solver that is told its limit is given slack to start up and to print.
        let has_slack = self.command.uses(Placeholder::Seconds) && !self.fails_if_late();
        exit.cause == Cause::OverTime || (exit.usage.wall > self.limit && !has_slack)
    }

    /// The answer, unless a contest would not look at it, or why there is none.
    fn answer_to_judge<'a>(
        &self,
        exit: &Exit,
        answer: &'a Result<Vec<u8>, String>,
    ) -> Result<Option<&'a [u8]>, String> {
        let is_cut_off = exit.cause != Cause::Exited(0);
        match (exit.cause, answer) {
            _ if self.fails_if_late() && self.is_late(exit) => {
                let (took, limit) = (exit.usage.wall.as_secs_f64(), self.limit.as_secs_f64());
                Err(format!("over time: the solver ran for {took:.3} s, and has {limit} s"))
            }
            (Cause::OverMemory, _) if self.memory_limit.is_some() => Ok(None),
            (Cause::TooMuchOutput, Err(_)) => Ok(None),
            (Cause::TooMuchOutput, _) if !self.command.uses(Placeholder::Answer) => Ok(None),
            (_, Err(cause)) => Err(cause.clone()),
            // After a normal exit, an empty answer may be meant. After a crash or a stop it is not,
            // and neither does a claimed score hold for what was written by then.
            (cause, Ok(answer))
                if is_cut_off && (answer.is_empty() || self.task.is_unchecked()) =>
            {
                if has_crashed(cause) { Ok(None) } else { Err(no_answer(cause, answer)) }
            }
            (_, Ok(answer)) => Ok(Some(answer)),
        }
    }

    /// The verdict that the solver or its tester has given, unless it is left to the judge.
    fn claim(&self, outcome: &Outcome) -> Option<Result<Score, Refusal>> {
        let tester = outcome.tester.as_ref().map(|tester| &tester.exit);
        let speaker = tester.unwrap_or(&outcome.exit);
        let printed = outcome.answer.as_ref().ok().filter(|_| !self.has_answer_file());
        let objection = tester.and_then(|tester| self.task.tester_refusal(tester)).map(Err);
        objection
            .or_else(|| self.task.claim_in(&speaker.errors, printed.unwrap_or(&speaker.output)))
    }

    fn judge(&self, claim: Option<Result<Score, Refusal>>, answer: &[u8]) -> Judged {
        let Some(claim) = claim else {
            let known = self
                .known
                .filter(|it| **it.bytes() == *answer && it.version == self.task.version());
            return known.cloned().unwrap_or_else(|| Judged::by(self.task, answer));
        };
        let answer = match claim {
            Ok(score) => Ok(Entry { score, bytes: answer.into(), standing: Standing::Judged }),
            Err(refusal) => Err(Refused { bytes: answer.into(), refusal }),
        };
        Judged { version: self.task.version(), answer, is_reported: false }
    }

    fn crash(&self, exit: &Exit) -> String {
        match (exit.cause, self.memory_limit) {
            (Cause::OverMemory, Some(limit)) => {
                format!("over memory: the solver passed its limit of {} MB", limit >> 20)
            }
            (Cause::OverMemory, None) => format!(
                "over memory: the solver passed the run's {} MB (see --memory-budget)",
                self.budget >> 20
            ),
            (cause, _) => format!("the solver {}{}", ending_of(cause), last_error(exit)),
        }
    }
}

/// Turns a solver's outcome into the trial's result. `found` is the best of its answers before the
/// last.
pub(super) fn grade(rules: &Rules, outcome: Outcome, mut found: Option<Judged>) -> TrialResult {
    let claim = rules.claim(&outcome);
    let claims_proof = rules.claims_proof(&outcome);
    let Outcome { mut exit, tester, answer, scores: mut progress } = outcome;
    progress.extend(exit.progress.iter().filter_map(|(age, text)| {
        Some((age.as_secs_f64(), Measure::parse_printed(text, Goal::Min)?.value()))
    }));
    // A tester that leaves at a wrong answer closes the pipes, and most solvers then fail.
    if tester.as_ref().is_some_and(|tester| tester.has_ended_first)
        && matches!(claim, Some(Err(_)))
        && matches!(exit.cause, Cause::Exited(_) | Cause::Signalled(_))
    {
        exit.cause = Cause::Exited(0);
    }
    let mut ending = match exit.cause {
        Cause::OverTime => Ending::Limit,
        Cause::Stopped => Ending::Cancelled,
        _ => Ending::Finished,
    };
    let last = rules.answer_to_judge(&exit, &answer).map(|it| it.map(|it| rules.judge(claim, it)));
    // A file that was caught half written is no fault if an earlier one was whole.
    let is_excused = ending != Ending::Finished && found.is_some();
    let fault = match &last {
        Ok(last) => last.as_ref().and_then(|last| fault_of(last, exit.cause, rules)),
        Err(cause) => Some(cause.clone()),
    };
    let crash = has_crashed(exit.cause).then(|| rules.crash(&exit));
    let faults: Vec<_> = crash.into_iter().chain(fault.filter(|_| !is_excused)).collect();
    // A proof is for the last answer, so an earlier one that is better refutes it.
    let last_entry = last.as_ref().ok().and_then(Option::as_ref).and_then(Judged::entry);
    let is_refuted = found
        .as_ref()
        .and_then(Judged::entry)
        .zip(last_entry)
        .is_some_and(|(earlier, last)| earlier.beats(last));
    let refused =
        last.ok().flatten().filter(|it| !keep_if_better(&mut found, it) && it.entry().is_none());
    let has_judge_failed = refused.as_ref().and_then(Judged::refusal).is_some_and(|refusal| {
        matches!(refusal, Refusal::JudgeFailed(_) | Refusal::JudgeUnavailable(_))
    });
    let verdict = match exit.cause {
        Cause::OverMemory => Verdict::OverMemory,
        cause if has_crashed(cause) => Verdict::Crashed,
        _ if rules.is_late(&exit) && !rules.is_anytime() => Verdict::OverTime,
        _ if faults.is_empty() => Verdict::Accepted,
        _ if has_judge_failed => Verdict::Unjudged,
        Cause::OverTime => Verdict::OverTime,
        _ => Verdict::Invalid,
    };
    let mut failure = (!faults.is_empty()).then(|| faults.join("; "));
    if found.is_none() && rules.stop.is_cancelled() {
        // Whatever went wrong, being stopped may have caused it.
        (ending, failure) = (Ending::Cancelled, None);
    }
    let mut log = [exit.output, exit.errors].concat();
    log.extend(tester.into_iter().flat_map(|it| [it.exit.output, it.exit.errors]).flatten());
    TrialResult {
        found,
        refused,
        ending,
        progress,
        claims_proof: claims_proof && !is_refuted && failure.is_none(),
        verdict: Some(verdict),
        has_passed_the_budget: verdict == Verdict::OverMemory && rules.memory_limit.is_none(),
        failure,
        usage: Some(exit.usage),
        log,
        written: answer.unwrap_or_default(),
        ..TrialResult::default()
    }
}

/// Returns whether `new` is valid and beats `best`, which it then replaces.
pub(super) fn keep_if_better(best: &mut Option<Judged>, new: &Judged) -> bool {
    let old = best.as_ref().and_then(Judged::entry);
    let is_better = new.entry().is_some_and(|new| old.is_none_or(|old| new.beats(old)));
    if is_better {
        *best = Some(new.clone());
    }
    is_better
}

fn has_crashed(cause: Cause) -> bool {
    !matches!(cause, Cause::Exited(0) | Cause::OverTime | Cause::Stopped)
}

fn no_answer(cause: Cause, answer: &[u8]) -> String {
    match cause {
        Cause::OverTime if answer.is_empty() => {
            "the solver reached the time limit without an answer"
        }
        Cause::OverTime => {
            "the solver reached the time limit, and there is no judge to check what it wrote"
        }
        _ => "the solver gave no answer",
    }
    .into()
}

/// What is wrong with a judged answer.
fn fault_of(judged: &Judged, cause: Cause, rules: &Rules) -> Option<String> {
    Some(match judged.refusal()? {
        Refusal::JudgeFailed(cause) | Refusal::JudgeUnavailable(cause) => cause.clone(),
        _ if judged.bytes().is_empty() && !rules.task.is_unchecked() => no_answer(cause, &[]),
        Refusal::Invalid(reason) | Refusal::Unscored(reason) => {
            let when = if cause == Cause::OverTime { " at the time limit" } else { "" };
            format!("invalid answer{when}: {reason}")
        }
    })
}
