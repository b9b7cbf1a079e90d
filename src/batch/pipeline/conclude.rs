//! Turns an executor's result into the trial's record: how it ended, its verdict and its failure.

use std::time::Duration;

use super::context::RunContext;
use crate::base::Error;
use crate::batch::clock::rounded;
use crate::plan::{Observation, Purpose, SolverType, Trial, Unavailable};
use crate::solve::Ranking;
use crate::store::{Ending, Judge, Judged, Refusal, TrialRecord, Verdict};
use crate::tasks::{OpenTask, reported_in};
use crate::trial::TrialResult;

/// `elapsed` is the time since the trial began.
pub(super) fn conclude(
    context: &RunContext,
    (trial, elapsed): (&Trial, Duration),
    (task, result): (&OpenTask, &mut TrialResult),
    seen: &mut Observation,
) {
    let is_program = context.job.solvers.list[trial.solver].solver_type == SolverType::Program;
    seen.has_run = !result.could_not_start;
    seen.unavailable = result.could_not_start.then_some(Unavailable::Shared);
    seen.judging = seen.judging.max(result.judging);
    let record = &mut seen.record;
    let has_time_left =
        record.limit.is_none() || elapsed < trial.limit || context.job.options.night.is_some();
    let is_followed =
        trial.purpose == Purpose::Probe || (trial.purpose == Purpose::FirstAnswer && has_time_left);
    if is_followed && result.ending != Ending::Proved {
        result.ending = Ending::Quick;
    } else if is_program
        && trial.ends_the_night
        && result.ending == Ending::Limit
        && result.found.is_none()
    {
        (result.ending, result.failure) = (Ending::Cancelled, None);
    } else if record.start.is_none() && result.found.is_none() && result.ending != Ending::Cancelled
    {
        result.failure = result.failure.take().or(Some(result.lack_of_answer().into()));
    }
    // A built-in search has a result of its own only if it started from nothing.
    let of_a_search = (!is_program && context.job.options.fresh).then(|| search_verdict(result));
    let is_whole = !matches!(result.ending, Ending::Quick | Ending::Cancelled);
    record.verdict = result.verdict.or(of_a_search).filter(|_| is_whole);
    fill_in(record, task, result);
    describe_failure(context, trial, (task, result), seen);
    context.memo(trial, task.digest(), |memo| {
        memo.has_had_quick_pass |= result.found.is_some();
        memo.has_had_main_pass |= trial.purpose != Purpose::FirstAnswer;
        if let Some(found) = result.entry().filter(|_| trial.purpose.is_followed())
            && memo
                .own_best
                .as_ref()
                .is_none_or(|own| found.score.against(&own.1) == Ranking::Better)
        {
            memo.own_best = Some((found.digest(), found.score.clone(), found.standing));
        }
    });
}

fn search_verdict(result: &TrialResult) -> Verdict {
    match result.ending {
        _ if result.found.is_some() || result.failure.is_none() => Verdict::Accepted,
        Ending::Limit => Verdict::OverTime,
        _ => Verdict::Crashed,
    }
}

fn fill_in(record: &mut TrialRecord, task: &OpenTask, result: &TrialResult) {
    record.ending = result.ending;
    record.own = result.entry().map(|found| found.score.clone());
    record.answer = result.entry().map(|found| found.digest());
    record.judge = result.found.as_ref().map(|found| found.version.clone()).or(record.judge.take());
    record.unchecked = task.is_unchecked();
    record.solver_seconds = result.usage.map(|usage| rounded(usage.wall));
    let peak = result.usage.map(|usage| usage.peak_bytes).filter(|&bytes| bytes > 0);
    record.memory_mb = peak.map(|bytes| ((bytes * 10) >> 20) as f64 / 10.0);
    record.data = reported_in(&result.log);
}

/// Also writes the files that the user needs in order to look into a failure.
fn describe_failure(
    context: &RunContext,
    trial: &Trial,
    (task, result): (&OpenTask, &TrialResult),
    seen: &mut Observation,
) {
    let file = &context.job.folder.tasks[trial.task];
    let (slot, refusal) = (file.slot_for(task), result.refused.as_ref().and_then(Judged::refusal));
    if let Some(Refusal::JudgeUnavailable(cause)) = refusal {
        let error =
            Error::in_file(&file.path, cause).with("the answer is archived for the next run");
        match context.stop.is_cancelled() {
            true => file.store.warn(error),
            false => {
                (seen.record.failure, seen.unavailable) =
                    (Some(error.to_string()), Some(Unavailable::Shared))
            }
        }
        return;
    }
    let Some(failure) = &result.failure else { return };
    let log = (!result.log.is_empty()).then(|| slot.write_failure_file(".failed.log", &result.log));
    seen.record.log = log.flatten().map(|path| path.to_string_lossy().into());
    let answer = result.refused.as_ref().map(Judged::bytes).filter(|bytes| !bytes.is_empty());
    let copy = answer.and_then(|answer| slot.write_failure_file(".invalid", answer));
    let copy = copy.map(|path| format!(" (the answer is in {})", path.display()));
    seen.record.failure =
        Some(format!("{}{}", Error::in_file(&file.path, failure), copy.unwrap_or_default()));
}
