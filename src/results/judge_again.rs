//! Judges a run's stored answers again, when another version of the judge scored them.
//!
//! The recorded trials are not changed. A score that cannot be judged again is an error, so the
//! scores of two judges are never mixed.

use crate::base::{Digest, Error};
use crate::solve::Score;
use crate::store::{Judge, Output, Refusal, Run, TrialRecord, Verdict};
use crate::tasks::{OpenTask, TaskFile};

/// A run's combined record for one task, with the present judge's scores and verdicts. None if
/// there is nothing to judge: the task has changed since, or the run has no score and no stored
/// answer.
pub(super) fn judge_again(
    run: &Run,
    file: &TaskFile,
    record: &TrialRecord,
) -> Result<Option<TrialRecord>, Error> {
    let task = file.open().ok().filter(|task| task.digest().to_string() == record.digest);
    let Some(task) = task.filter(|_| record.verdict.is_some()) else { return Ok(None) };
    let refuse = |cause: &str| {
        let (run, task) = (run.label(), &file.name);
        Error::cannot_start(format_args!(
            "{run} was scored by another version of the judge, and {task} cannot be judged again: {cause}"
        ))
    };
    let mut outputs = run.outputs(&record.task)?;
    // With several seeds, each has an output. Otherwise the first output is that of the trial that
    // counts.
    let count = record.samples().len();
    outputs.truncate(count);
    if outputs.len() < count {
        let gone = "its answer is no longer stored; make the run again";
        return record.own.as_ref().map_or(Ok(None), |_| Err(refuse(gone)));
    }
    let mut all: Option<TrialRecord> = None;
    for Output { mut trial, answer, .. } in outputs {
        let answer = trial.answer.or(answer);
        // The kept scores of that time are on the old judge's scale.
        (trial.start, trial.own, trial.kept) = (None, None, None);
        let was_judged =
            |verdict| matches!(verdict, Verdict::Accepted | Verdict::Invalid | Verdict::Unjudged);
        match answer.filter(|_| trial.verdict.is_some_and(was_judged)) {
            Some(answer) => {
                match verdict(run, file, &task, answer).map_err(|cause| refuse(&cause))? {
                    Ok(score) => {
                        (trial.verdict, trial.own, trial.failure) =
                            (Some(Verdict::Accepted), Some(score), None);
                    }
                    Err(reason) => {
                        let failure = format!("invalid by the present judge: {reason}");
                        (trial.verdict, trial.failure) = (Some(Verdict::Invalid), Some(failure));
                    }
                }
            }
            None if trial.verdict == Some(Verdict::Accepted) => {
                return Err(refuse("there was no room to store its answer"));
            }
            None => {}
        }
        match &mut all {
            Some(so_far) => so_far.followed_by(trial),
            None => all = Some(trial),
        }
    }
    Ok(all.map(|all| TrialRecord { task: record.task.clone(), limit: record.limit, ..all }))
}

/// The answer's score or why it is invalid. Fails with the cause if the judge can tell neither.
fn verdict(
    run: &Run,
    file: &TaskFile,
    task: &OpenTask,
    answer: Digest,
) -> Result<Result<Score, String>, String> {
    if let Some(verdict) = file.store.cached_verdict(&file.slot, task, answer) {
        return Ok(verdict);
    }
    let bytes = run.content(answer).map_err(|error| error.to_string())?;
    match task.check(&bytes.ok_or("its answer is no longer stored; make the run again")?) {
        Ok(score) => Ok(Ok(score)),
        Err(Refusal::Invalid(reason) | Refusal::Unscored(reason)) => Ok(Err(reason)),
        Err(Refusal::JudgeFailed(cause) | Refusal::JudgeUnavailable(cause)) => Err(cause),
    }
}
