//! Turns a planner's trial into an executor's spec: reads the task, puts the best archived answer
//! in its slot, and chooses what the solver starts from.

use std::sync::Arc;
use std::time::Instant;

use super::context::{RunContext, TaskMemo};
use crate::base::{Error, Stamp};
use crate::batch::clock::rounded;
use crate::batch::parameters;
use crate::batch::state::Event;
use crate::coins::{self, leaves_a_purchase_unused};
use crate::plan::{Purpose, SolverType, Trial};
use crate::store::{Ending, Entry, Judge, Judged, Kept, TrialRecord};
use crate::tasks::{OpenTask, TaskFile};
use crate::trial::{Passes, TaskSpec, TrialSpec, task_seed};

/// While the kept answer leaves a purchase unused, one trial in this many starts from nothing.
const COLD_STARTS: u64 = 4;

/// The record of a trial that has not begun.
pub(super) fn blank_record(context: &RunContext, trial: &Trial) -> TrialRecord {
    let (file, solver) =
        (&context.job.folder.tasks[trial.task], &context.job.solvers.list[trial.solver]);
    let is_timed = context.job.options.effort.work.is_none() || solver.program.is_some();
    TrialRecord {
        task: file.name_with(trial.variant.as_deref()),
        kind: file.kind.name().into(),
        goal: file.kind.goal(),
        params: trial.parameters.clone(),
        round: (trial.purpose == Purpose::Sample).then_some(trial.round),
        takes_best: solver.takes_best(),
        solver: solver.name.clone(),
        limit: is_timed.then(|| rounded(trial.limit)),
        ..TrialRecord::default()
    }
}

pub(super) fn open_task(
    context: &RunContext,
    trial: &Trial,
    record: &mut TrialRecord,
) -> Result<Arc<OpenTask>, Error> {
    let mut task = context.job.folder.tasks[trial.task].open_with(trial.variant.as_deref())?;
    task.cancel = context.job.abandon.clone();
    (record.digest, record.purchases) = (task.digest().to_string(), task.variant.clone());
    Ok(Arc::new(task))
}

/// Makes the trial's spec. None if there is nothing to run; the record's ending then says why.
pub(super) fn prepare(
    context: &RunContext,
    (trial, began): (&Trial, Instant),
    task: &OpenTask,
    record: &mut TrialRecord,
) -> Result<Option<TrialSpec>, Error> {
    let job = context.job;
    let (file, solver) = (&job.folder.tasks[trial.task], &job.solvers.list[trial.solver]);
    let memo = context.memo(trial, task.digest(), |_| {});
    let kept = kept_answer(file, task, &memo, job.options.fresh)?;
    let kept = with_named_file(context, (trial, task), kept)?.valid().filter(Entry::is_trusted);
    job.tell_on_best(trial.task);
    context.memo(trial, task.digest(), |memo| memo.has_adopted = true);
    record.start = kept.as_ref().map(|kept| kept.score.clone());
    if let Some(score) = record.start.clone() {
        job.monitor.apply(Event::Found { row: job.monitor.row_of(trial), score });
    }
    // Only the first trial may skip judging an answer that equals the kept one. The store has just
    // checked a sample of its cached scores, and later they may be stale.
    let known = kept.clone().filter(|_| !memo.has_adopted).map(|kept| Judged::accepted(task, kept));
    let start = if job.options.fresh { own_best(file, task, &memo) } else { kept };
    // A slot for new purchases starts with the answer for fewer purchases. That does not count as a
    // first answer, since a quick pass will beat it.
    let is_an_answer = |it: &Entry| trial.variant.is_none() || !leaves_a_purchase_unused(task, it);
    if start.as_ref().is_some_and(|start| task.is_finished_by(start)) {
        record.ending = Ending::Skipped;
        return Ok(None);
    } else if let Some(name) =
        solver.name.as_ref().filter(|_| solver.needs_best() && start.is_none())
    {
        file.store.warn(Error::failed(format_args!(
            "the solver {name} is not run on tasks without an answer"
        )));
        record.ending = Ending::Quick;
        return Ok(None);
    } else if trial.purpose == Purpose::FirstAnswer
        && (!solver.has_quick_pass || start.as_ref().is_some_and(is_an_answer))
    {
        record.ending = Ending::Quick;
        return Ok(None);
    }
    let effort = &job.options.effort;
    record.seed = task_seed(effort.seed.wrapping_add(trial.round), task);
    let passes = match trial.purpose {
        Purpose::FirstAnswer => Passes::Quick,
        Purpose::Probe => Passes::All,
        _ if memo.has_had_quick_pass => Passes::Last,
        _ => Passes::All,
    };
    // A search that continues from an answer may never use boosters that were bought after that
    // answer was made, so it sometimes starts from nothing.
    let is_first =
        !memo.has_had_main_pass && job.profiles[trial.task].last_trial.digest != record.digest;
    let starts_cold = |start: &Entry| {
        trial.purpose == Purpose::Probe
            || (solver.solver_type == SolverType::Anytime
                && (is_first || record.seed.is_multiple_of(COLD_STARTS))
                && !job.options.fresh
                && leaves_a_purchase_unused(task, start))
    };
    let mut parameters = job.options.parameters(trial.run).clone();
    parameters.extend(trial.parameters.clone());
    let parameters = parameters::for_task(solver, task, &parameters, &job.features[trial.task])?;
    Ok(Some(TrialSpec {
        task: TaskSpec::of(task),
        solver: solver.spec(effort, (passes, trial.work.or(effort.work)), parameters),
        start: start.filter(|start| !starts_cold(start)),
        known,
        seed: record.seed,
        // A built-in solver's limit covers reading the task; a program's is the contest's.
        limit: match solver.program {
            Some(_) => trial.limit,
            None => trial.limit.saturating_sub(began.elapsed()),
        },
    }))
}

/// Puts the task's best answer in its slot, and returns it. A run's first trial on the task also
/// considers other slots: those for fewer purchases and, unless the run is `fresh`, a file beside
/// the task.
fn kept_answer(
    file: &TaskFile,
    task: &OpenTask,
    memo: &TaskMemo,
    fresh: bool,
) -> Result<Kept, Error> {
    if memo.has_adopted {
        return file.settle(task);
    }
    let kept = coins::settle(file, task)?;
    match file.slot_beside_task().filter(|_| !fresh) {
        Some(beside) => file.adopt(task, &beside, kept),
        None => Ok(kept),
    }
}

/// Offers the slot the file that has the contest's name for the answer (the key `answer_name`),
/// whenever that file has changed.
fn with_named_file(
    context: &RunContext,
    (trial, task): (&Trial, &OpenTask),
    kept: Kept,
) -> Result<Kept, Error> {
    let file = &context.job.folder.tasks[trial.task];
    let Some(named) = file.slot_by_answer_name().filter(|_| trial.variant.is_none()) else {
        return Ok(kept);
    };
    let (stamp, mut seen) = (Stamp::of(named.path()), None);
    context
        .memo(trial, task.digest(), |memo| seen = std::mem::replace(&mut memo.named_file, stamp));
    if seen == stamp { Ok(kept) } else { file.adopt(task, &named, kept) }
}

fn own_best(file: &TaskFile, task: &OpenTask, memo: &TaskMemo) -> Option<Entry> {
    let (digest, score, standing) = memo.own_best.clone()?;
    Some(Entry { score, bytes: file.store.content(&file.slot_for(task), digest)?, standing })
}
