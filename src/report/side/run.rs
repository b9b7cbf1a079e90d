//! A recorded run as a side. It is judged by what it found itself, since the kept best would hide
//! a regression.

use std::collections::BTreeMap;

use super::{Mark, Outcome, Terms};
use crate::base::Error;
use crate::exchange::names::recorded_as;
use crate::solve::Score;
use crate::store::{Ending, History, Run, RunStart, TrialRecord, Verdict};
use crate::tasks::{OpenTask, Parameters, Placeholder, TaskFile};

/// One run, or several that count as one, as shards and restarts do.
#[derive(Default)]
pub(crate) struct Recorded {
    /// Oldest first.
    pub(crate) runs: Vec<Run>,
    findings: BTreeMap<String, Finding>,
    /// Whether several of them tried one task.
    overlaps: bool,
}

/// A run's work on one task.
pub(crate) struct Finding {
    /// It has a verdict if the task was tried, even where the journal has none.
    pub(crate) total: TrialRecord,
    /// Its place among [`Recorded::runs`].
    pub(crate) run: usize,
}

impl Recorded {
    /// The runs that the user means by a name, an id or `last`.
    pub(crate) fn named(spec: &str, history: &History) -> Result<Self, Error> {
        Self::of(&runs_named(spec.strip_prefix("run:").unwrap_or(spec), history)?)
    }

    /// Where several tried a task the latest counts, for the best of them would flatter the name.
    pub(crate) fn of(runs: &[&Run]) -> Result<Self, Error> {
        let mut all = Self { runs: runs.iter().copied().cloned().collect(), ..Self::default() };
        for (place, run) in runs.iter().enumerate() {
            let results = run.results().map_err(Error::before_start)?;
            let ran_its_course = results.end.is_some_and(|end| !end.cancelled);
            for (task, total) in results.tasks {
                let new = Finding { total: graded(total, &run.start, ran_its_course), run: place };
                let had_finished = all.findings.get(&task).is_some_and(Finding::is_finished);
                all.overlaps |= had_finished && new.is_finished();
                if !had_finished || new.is_finished() {
                    all.findings.insert(task, new);
                }
            }
        }
        Ok(all)
    }

    /// What the user who named it `spec` is to be warned of.
    pub(crate) fn caveats(&self, spec: &str) -> Vec<String> {
        let overlap = || format!("several runs are named {spec}; for each task, the latest counts");
        let rebuilt = self.findings.values().filter(|it| it.total.program.is_some()).count();
        let mixed = || {
            let tasks = self.findings.len();
            format!(
                "{spec}: its solver changed, and {rebuilt} of its {tasks} tasks had the new one"
            )
        };
        self.overlaps.then(overlap).into_iter().chain((rebuilt > 0).then(mixed)).collect()
    }

    pub(crate) fn finding(&self, file: &TaskFile) -> Option<&Finding> {
        recorded_as(file).iter().find_map(|name| self.findings.get(name))
    }

    /// Those of the latest run.
    pub(crate) fn parameters(&self) -> Option<&Parameters> {
        self.runs.last().map(|run| &run.start.params)
    }

    pub(super) fn mark(&self, file: &TaskFile, task: &OpenTask) -> Mark {
        let Some(Finding { total, run }) = self.finding(file) else {
            return Outcome::Untried(None).into();
        };
        let TrialRecord { ending, failure, digest, purchases, .. } = total;
        let samples = total.samples();
        let untried = |reason: &str| Outcome::Untried(Some(reason.into())).into();
        if *ending == Ending::Skipped {
            return Outcome::Skipped.into();
        } else if *digest != OpenTask::digest_of(&task.bytes, purchases).to_string() {
            return untried("the task has changed since this run");
        } else if samples.is_empty() {
            return untried("the run was stopped before it had finished this task");
        }
        let outcome = match Score::mean(samples.iter().flat_map(|sample| &sample.score)) {
            Some(score) => Outcome::Scored(score),
            None => Outcome::Missing(failure.clone().or(Some(samples[0].verdict.words().into()))),
        };
        let start = &self.runs[*run].start;
        let terms = Terms {
            seconds: total.limit,
            work: start.work,
            cores: start.cores,
            head_start: total.start.clone().filter(|_| starts_warm(total, start, task)),
        };
        Mark { outcome, samples, purchases: Some(purchases.clone()), terms: Some(terms) }
    }
}

impl Finding {
    fn is_finished(&self) -> bool {
        self.total.is_whole() && self.total.ending != Ending::Skipped
    }
}

/// Gives a verdict to what was tried and has none: in a journal of runner 0.1.0, or from a search
/// that could go on from a kept answer.
fn graded(mut total: TrialRecord, run: &RunStart, ran_its_course: bool) -> TrialRecord {
    let has_failed = total.failure.is_some();
    let is_tried = total.is_whole() || has_failed || (ran_its_course && total.own.is_some());
    if total.ending == Ending::Proved {
        // A search that proves the kept answer has found its score, though it wrote nothing.
        total.own = total.kept.clone().or(total.own);
    } else if total.own.is_none() && !has_failed && !run.fresh && !is_outside(&total, run) {
        // It found nothing better than the answer that it went on from.
        total.own = total.start.clone();
    }
    if total.verdict.is_none() && is_tried && total.ending != Ending::Skipped {
        total.verdict = Some(match (&total.own, &total.failure) {
            (Some(_), _) => Verdict::Accepted,
            (None, Some(cause)) if cause.contains("invalid answer") => Verdict::Invalid,
            _ if total.ending == Ending::Limit => Verdict::OverTime,
            _ => Verdict::Crashed,
        });
    }
    total
}

/// Whether the user's own program was the solver.
pub(crate) fn is_outside(total: &TrialRecord, run: &RunStart) -> bool {
    run.solver.is_some() || total.goal.is_some()
}

/// Whether the solver was handed the kept answer.
fn starts_warm(total: &TrialRecord, run: &RunStart, task: &OpenTask) -> bool {
    // Where the journal does not say, the command does: for a kind's own solver, today's.
    let by_command = || match (&run.solver, task.kind.own()) {
        (Some(command), _) => command.contains("{best}"),
        (None, Some(kind)) => kind.solver.as_ref().is_some_and(|it| it.uses(Placeholder::Best)),
        (None, None) => true,
    };
    !run.fresh && total.takes_best.unwrap_or_else(by_command)
}

fn runs_named<'a>(name: &str, history: &'a History) -> Result<Vec<&'a Run>, Error> {
    let runs = &history.runs;
    let named: Vec<_> =
        runs.iter().filter(|it| it.label() == name || it.start.id == name).collect();
    let is_a_tuning = |run: &&Run| run.start.tuning.is_some();
    let (tunings, named): (Vec<_>, Vec<_>) = named.into_iter().partition(is_a_tuning);
    match runs.iter().rfind(|run| !is_a_tuning(run)) {
        _ if !named.is_empty() => Ok(named),
        _ if !tunings.is_empty() => Err(Error::cannot_start(format_args!(
            "{name} is a tuning, which has no one result for a task; make a run with its --set line"
        ))),
        Some(last) if name == "last" => Ok(vec![last]),
        _ => Err(Error::cannot_start(format_args!(
            "{name}: no such folder, file or run; `runner history` lists the runs"
        ))),
    }
}
