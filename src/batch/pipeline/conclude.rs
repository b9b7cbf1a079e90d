//! Turns an executor's result into the trial's record: how it ended, its verdict and its failure.
//!
//! A program's claim of a proof is ignored, with a warning, if the kept answer is better.

use std::time::Duration;

use super::context::RunContext;
use crate::base::Error;
use crate::batch::clock::rounded;
use crate::plan::{Observation, Purpose, SolverType, Trial, Unavailable};
use crate::solve::Ranking;
use crate::store::{Curve, Ending, Judge, Judged, Refusal, Standing, TrialRecord, Verdict};
use crate::tasks::{OpenTask, reported_in};
use crate::trial::TrialResult;

/// Fills in the trial's record from its result. `elapsed` is the time since the trial began.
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
    if is_program {
        accept_proof(context, (task, result), record);
    }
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
    record.curve = curve(result, record.solver_seconds.unwrap_or(elapsed.as_secs_f64()));
    describe_failure(context, trial, (task, result), seen);
    let has_others = context.job.profiles[trial.task].solvers.len() > 1;
    context.memo(trial, task.digest(), |memo| {
        memo.has_had_quick_pass |= result.found.is_some() && !is_program;
        memo.has_had_main_pass |= trial.purpose != Purpose::FirstAnswer;
        if let Some(found) = result.entry().filter(|_| trial.purpose.is_followed() || has_others)
            && memo
                .own_best
                .as_ref()
                .is_none_or(|own| found.score.against(&own.1) == Ranking::Better)
        {
            memo.own_best = Some((found.digest(), found.score.clone(), found.standing));
        }
    });
}

/// A program finishes a task by reaching the key `target`, or by claiming a proof that the kept
/// answer does not refute.
fn accept_proof(
    context: &RunContext,
    (task, result): (&OpenTask, &mut TrialResult),
    record: &TrialRecord,
) {
    let Some(Ok(found)) = result.found.as_mut().map(|found| &mut found.answer) else { return };
    match record.start.as_ref().filter(|kept| kept.against(&found.score) == Ranking::Better) {
        Some(kept) if result.claims_proof => {
            let text =
                format!("the solver says that {} is optimal, but {kept} is kept", found.score);
            context.job.folder.store.warn(Error::in_file(&task.path, text));
        }
        None if result.claims_proof => found.standing = Standing::Proved,
        _ => {}
    }
    if task.is_finished_by(found) && result.ending != Ending::Cancelled {
        result.ending = Ending::Proved;
    }
}

/// The trial's scores over time. A reported score that beats the judged answer is left out. The
/// judged answer's time is `seconds` at the latest.
fn curve(result: &TrialResult, seconds: f64) -> Curve {
    let Some((score, last)) = result.entry().and_then(|it| Some((&it.score, it.score.value()?)))
    else {
        return Curve::default();
    };
    let is_credible = |&(_, value): &(f64, f64)| {
        score.with_value(value).against(score) != Ranking::Better || value == last
    };
    let mut points = result.progress.iter().copied().filter(is_credible).peekable();
    points
        .peek()
        .copied()
        .map_or_else(Curve::default, |_| Curve::new(points.chain([(seconds, last)]), score.goal()))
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
    let solver = seen.record.solver.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
    let failure = solver + failure;
    let log = (!result.log.is_empty()).then(|| slot.write_failure_file(".failed.log", &result.log));
    seen.record.log = log.flatten().map(|path| path.to_string_lossy().into());
    let answer = result.refused.as_ref().map(Judged::bytes).filter(|bytes| !bytes.is_empty());
    let copy = answer.and_then(|answer| slot.write_failure_file(".invalid", answer));
    let copy = copy.map(|path| format!(" (the answer is in {})", path.display()));
    seen.record.failure =
        Some(format!("{}{}", Error::in_file(&file.path, failure), copy.unwrap_or_default()));
}
