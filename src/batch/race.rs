//! A whole race: finds the baseline's results, checks that it can start, and records the verdict.
//!
//! No trial of a race starts from a kept answer, so each side is scored for its own work.

use std::sync::Arc;

use parking_lot::Mutex;

use super::effort::{DEFAULT_LIMIT, fresh_seed};
use super::options::Options;
use super::rerun::Rerun;
use super::run::Prepared;
use super::solver_choice;
use super::summary::Summary;
use crate::base::Error;
use crate::plan::{RaceTask, Racing, ResultSource};
use crate::results::{Competitors, NamedRuns, Scoreboard, SideResult, Standing, Task};
use crate::solve::Cancel;
use crate::store::{RaceRecord, RunEnd, RunRole, RunStart};
use crate::tasks::{Folder, TaskFile};

/// The most settings in a race. Memory grows with its square, since each pair of settings has its
/// own sums.
const MOST_SETTINGS: usize = 256;

/// What `runner race` is asked, beyond a run's options.
pub(crate) struct RaceOptions {
    /// The baseline's name, if the user gave one.
    pub(crate) against: Option<String>,
    pub(crate) margin: f64,
    /// Whether the baseline is run again even where it has results.
    pub(crate) reruns_all: bool,
    /// Whether the user chose the seed.
    pub(crate) is_seeded: bool,
}

/// A race that is known to be able to start.
pub(crate) struct PreparedRace {
    pub(crate) prepared: Prepared,
    /// None in a race among settings.
    pub(crate) baseline: Option<Baseline>,
    planner: Racing,
}

#[derive(Debug, Clone)]
pub(crate) struct Baseline {
    pub(crate) start: RunStart,
    /// The race's tasks, and those of them on which it has a result that can be used.
    pub(crate) tasks: usize,
    pub(crate) recorded: usize,
    pub(crate) warnings: Vec<String>,
}

/// The race's standing at its end, and the summary of each of its runs.
pub(crate) type RaceSummary = (Standing, Vec<Summary>);

impl PreparedRace {
    pub(crate) fn new(options: Options, asked: &RaceOptions) -> Result<Self, Error> {
        // Start from nothing: a solver that continued from the kept answer would be scored for the
        // other side's work.
        let mut options = Options { fresh: true, role: RunRole::Race, ..options };
        // The order is new each time, or a few unusual tasks would decide every race.
        let order = if asked.is_seeded { options.effort.seed } else { fresh_seed() };
        let mut folder = Folder::find(&options.selection)?.or_no_tasks()?;
        solver_choice::narrow(&mut folder, options.solver.as_deref())?;
        let scoreboard = Scoreboard::new(&folder);
        let tasks = scoreboard.tasks();
        let (mut baseline, mut recorded) = (None, vec![None; tasks.len()]);
        if options.sweep.is_empty() {
            let found = find_baseline(&scoreboard, &tasks, &mut options, asked)?;
            (baseline, recorded) = (Some(found.0), found.1);
        } else if asked.against.is_some() {
            return Err(Error::cannot_start(
                "race either against a run or among a list of values, not both",
            ));
        } else if options.sweep.len() > MOST_SETTINGS {
            let advice = "`runner tune` searches more";
            return Err(Error::cannot_start(format!(
                "--set: a race takes up to {MOST_SETTINGS} settings; {advice}"
            )));
        }
        let has_baseline_failed = recorded.iter().flatten().any(|result| result.failed() > 0);
        let competitors = match baseline {
            Some(_) => Competitors::Pair { has_baseline_failed },
            None => Competitors::Settings(options.sweep.len()),
        };
        let prepared = Prepared::on(folder, options)?;
        let entered = tasks.into_iter().zip(recorded).enumerate();
        let entered = entered.filter_map(|(place, (task, it))| enter(&prepared, place, task?, it));
        let cores = prepared.options.effort.cores;
        let planner = Racing::new(
            entered.collect(),
            (competitors, asked.margin),
            prepared.runs.clone(),
            (cores, order),
        );
        Ok(Self { prepared, baseline, planner })
    }

    pub(crate) fn standing(&self) -> Arc<Mutex<Standing>> {
        self.planner.standing.clone()
    }

    /// The run of each side. A baseline is its earlier run, even where it is run again.
    pub(crate) fn sides(&self) -> Vec<RunStart> {
        let own = self.prepared.runs.iter().filter(|run| run.role == RunRole::Race);
        own.chain(self.baseline.iter().map(|baseline| &baseline.start)).cloned().collect()
    }

    pub(crate) fn run(self, cancel: &Cancel) -> Result<RaceSummary, Error> {
        let sides = self.sides();
        let Self { mut prepared, mut planner, .. } = self;
        let (standing, runs) = (planner.standing.clone(), sides.clone());
        prepared.monitor.follow_race(move || race_record(&standing.lock(), &runs));
        let mut recording = prepared.start_recording()?;
        if prepared.remote.is_some() {
            planner.pack_into_jobs();
        }
        let cores = prepared.options.effort.cores;
        let summaries = prepared.run_planner(&mut planner, cores, &mut recording, cancel)?;
        let standing = planner.standing.lock().clone();
        let race = Some(race_record(&standing, &sides));
        let kinds = prepared.folder.tasks.iter().map(|task| &task.kind);
        let goals = kinds.filter_map(|kind| Some((kind.name().into(), kind.goal()?))).collect();
        recording.end(&RunEnd { race, goals, ..summaries[0].end() });
        Ok((standing, summaries))
    }
}

/// `sides` are those of [`PreparedRace::sides`].
pub(crate) fn race_record(standing: &Standing, sides: &[RunStart]) -> RaceRecord {
    let [run, against] = standing.sides.map(|side| sides[side].id.clone());
    let finite = |ratio: f64| ratio.is_finite().then_some(ratio);
    RaceRecord {
        verdict: standing.verdict,
        by_failure: standing.by_failure,
        run,
        against,
        pairs: standing.pairs,
        ratio: finite(standing.estimate.ratio()),
        interval: standing.estimate.ratio_interval().map(|ends| ends.map(finite)),
    }
}

/// The baseline with its usable result on each task. If it lacks some, `options` gets its solver.
fn find_baseline(
    scoreboard: &Scoreboard,
    tasks: &[Option<Task>],
    options: &mut Options,
    asked: &RaceOptions,
) -> Result<(Baseline, Vec<Option<SideResult>>), Error> {
    let (folder, history) = (scoreboard.folder, scoreboard.history());
    let pinned = history.runs.iter().filter(|run| run.pinned > 0 && run.start.tuning.is_none());
    let pinned = pinned.max_by_key(|run| run.pinned).map(|run| &*run.start.id);
    let name = asked.against.as_deref().or(pinned).unwrap_or("last");
    let runs = NamedRuns::with_reruns(scoreboard, name).map_err(|error| match asked.against {
        None if history.runs.is_empty() => {
            error.with("make one to race against, or list values with --set")
        }
        _ => error,
    })?;
    let run = runs.runs.iter().rfind(|run| run.start.role != RunRole::Rerun).expect("it was named");
    let (start, label) = (run.start.clone(), run.label());
    let usable = |(file, task): (&TaskFile, &Option<Task>)| {
        let limit = options
            .effort
            .limit
            .or(file.kind.settings().limit_for(&file.path, options.solver.as_deref()))
            .unwrap_or(DEFAULT_LIMIT);
        let result = runs.result(file, task.as_ref()?);
        (!asked.reruns_all && result.is_fair_against(limit, options.effort.work)).then_some(result)
    };
    let mut results: Vec<_> = folder.tasks.iter().zip(tasks).map(usable).collect();
    let (mut recorded, mut tasks) =
        (results.iter().flatten().count(), tasks.iter().flatten().count());
    // Machines differ in speed, so a pair must come from one. Limits of work are the same on all.
    let is_from_elsewhere = |result: &SideResult| {
        options.effort.work.is_none()
            && (options.remote.is_some() || result.trials.as_ref().is_some_and(|it| it.is_remote))
    };
    let from_elsewhere = results.iter().flatten().filter(|it| is_from_elsewhere(it)).count();
    let mut warnings = Vec::new();
    if recorded - from_elsewhere < tasks {
        match Rerun::of(run, folder) {
            Ok(rerun) => {
                results
                    .iter_mut()
                    .for_each(|result| drop(result.take_if(|it| is_from_elsewhere(it))));
                (options.rerun, recorded) = (Some(Arc::new(rerun)), recorded - from_elsewhere);
            }
            Err(cause) if from_elsewhere > 0 => {
                return Err(Error::cannot_start(format_args!(
                    "each pair of a race must run on one machine, and {label} cannot be run again: {cause}"
                )));
            }
            Err(cause) if recorded == 0 => {
                let lack = if asked.reruns_all {
                    ""
                } else {
                    ", and has no result under the same limits from a fresh start"
                };
                return Err(Error::cannot_start(format_args!(
                    "{label} cannot be run again{lack}: {cause}"
                )));
            }
            Err(cause) => {
                warnings.push(format!(
                    "the race has only the {recorded} of {tasks} tasks on which {label} has a \
                     result, as it cannot be run again: {cause}"
                ));
                tasks = recorded;
            }
        }
    }
    if recorded > 0 && start.cores != options.effort.cores {
        let (then, now) = (start.cores, options.effort.cores);
        warnings.push(format!(
            "{label} ran with --cores {then} and this race has {now}; --fresh runs both alike"
        ));
    }
    if !asked.is_seeded && !asked.reruns_all {
        // With the same seed on each task, the luck of the draw cancels out of a pair.
        options.effort.seed = start.seed;
    }
    Ok((Baseline { start, tasks, recorded, warnings }, results))
}

/// Describes where each side's result on a task comes from. None if the baseline has no result on
/// the task and cannot be run again.
fn enter(
    prepared: &Prepared,
    place: usize,
    task: Task,
    recorded: Option<SideResult>,
) -> Option<RaceTask> {
    let (Prepared { options, solvers, .. }, profile) = (prepared, prepared.profiles[place].first());
    let mut entries: Vec<_> =
        (0..options.sweep.len().max(1)).map(|_| ResultSource::Solver(profile.solver)).collect();
    if options.sweep.is_empty() {
        let rerun =
            || solvers.rerun_for(&prepared.folder.tasks[place].kind).map(ResultSource::Solver);
        entries.push(recorded.map(|result| ResultSource::Recorded(result.into())).or_else(rerun)?);
    }
    Some(RaceTask { place, task, limit: profile.limit.unwrap_or(DEFAULT_LIMIT), entries })
}
