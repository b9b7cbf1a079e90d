//! A whole tuning: checks that there is something to tune, finds an unfinished one to resume, and
//! records the outcome.
//!
//! A tuning is resumed only if its solver, judge, tasks, ranges and budget are unchanged.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::clock::NightEnd;
use super::effort::DEFAULT_LIMIT;
use super::options::Options;
use super::run::Prepared;
use super::solver_choice::{ChosenSolver, confirm_one_each};
use super::summary::Summary;
use super::tuning_features;
use crate::base::{Digest, Error};
use crate::config::{Domain, Parameter};
use crate::plan::{Tuning, TuningProgress, spell};
use crate::program::Parameters;
use crate::solve::{Cancel, Formula, Goal};
use crate::store::{
    Extent, Judge, RaceResult, Recording, Run, RunStart, Searched, Tuned, TuningLog, TuningStart,
};
use crate::tasks::{Folder, TaskKind};
use crate::tune::{Outcome, Policy};

/// The model has columns for each parameter and each value of a choice, and its time is cubic.
const MOST_PARAMETERS: usize = 50;
const MOST_VALUES: usize = 200;

/// What `runner tune` is asked, beyond a run's options.
#[derive(Debug, Clone)]
pub(crate) struct TuningOptions {
    /// Without it, the budget is the run's night.
    pub(crate) runs: Option<usize>,
    /// From `--hours`.
    pub(crate) length: Option<Duration>,
    /// Whether the user chose the seed.
    pub(crate) is_seeded: bool,
    /// What the parameters may depend on: features, or expressions of them.
    pub(crate) by: Vec<String>,
}

/// A tuning that is known to be able to start or to resume.
pub(crate) struct PreparedTuning {
    pub(crate) prepared: Prepared,
    pub(crate) start: TuningStart,
    /// Whether a stopped tuning of these parameters is left alone, as something else has changed.
    pub(crate) starts_afresh: bool,
    planner: Tuning,
    recording: Recording,
}

/// The result of a tuning. If the summary says that it was cut short, `tuned` is only the state so
/// far.
#[derive(Debug, Clone)]
pub(crate) struct TuningSummary {
    pub(crate) tuned: Tuned,
    pub(crate) summary: Summary,
}

impl PreparedTuning {
    pub(crate) fn new(options: Options, asked: TuningOptions) -> Result<Self, Error> {
        // Start from nothing: a solver that continued from the kept answer would be scored for
        // earlier settings' work.
        let mut prepared = Prepared::new(Options { fresh: true, ..options })?;
        let tuning = describe(&prepared, asked)?;
        tuning_features::add(&mut prepared, &tuning)?;
        warn_of_task_tables(&prepared.folder, &tuning.parameters);
        prepared.solvers.confirm_plain(&prepared.options.effort.parameters, true)?;
        let start = &mut prepared.runs[0];
        start.tuning = Some(tuning.clone());
        let mut unfinished = unfinished(&prepared.folder, start)?;
        let mut starts_afresh = !unfinished.is_empty();
        // Format 1 told a solver's versions apart in another way.
        let is_same_solver = |it: &RunStart| it.format == 1 || it.program == start.program;
        unfinished
            .retain(|(run, _)| run.start.tuning == start.tuning && is_same_solver(&run.start));
        let mut past = TuningLog::default();
        if let Some((run, log)) = unfinished.pop() {
            prepared.options.effort.seed = run.start.seed;
            (*start, past, starts_afresh) = (run.start, log, false);
        }
        prepared.count_earlier(Duration::try_from_secs_f64(past.seconds).unwrap_or_default());
        let recording = prepared.start_recording()?;

        let Prepared { options: Options { effort, .. }, folder, features, .. } = &prepared;
        let limit = prepared.profiles[0].first().limit.unwrap_or(DEFAULT_LIMIT);
        let tasks: Vec<_> =
            folder.tasks.iter().map(|task| task.name.as_str()).zip(features).collect();
        let planner = Tuning::new(&tuning, &tasks, (limit, effort.cores), effort.seed, &past);
        Ok(Self { prepared, start: tuning, starts_afresh, planner, recording })
    }

    pub(crate) fn progress(&self) -> Arc<Mutex<TuningProgress>> {
        self.planner.progress.clone()
    }

    pub(crate) fn run(self, cancel: &Cancel) -> Result<TuningSummary, Error> {
        let Self { mut prepared, start, mut planner, mut recording, .. } = self;
        if prepared.remote.is_some() {
            planner.pack_into_jobs();
        }
        let cores = prepared.options.effort.cores;
        let summaries = prepared.run_planner(&mut planner, cores, &mut recording, cancel);
        let effort = &prepared.options.effort;
        let mut summary = summaries?.remove(0);
        let tuned = tuned(&start.parameters, &effort.parameters, &planner.finish());
        if !summary.cancelled && summary.given_up.is_none() {
            if tuned.failed == tuned.runs {
                let cause = if tuned.runs == 0 { "no run ended in time" } else { "no run scored" };
                summary.given_up = Some(Error::failed(format_args!("nothing was tuned: {cause}")));
            }
            recording.end_tuning(tuned.clone());
        }
        Ok(TuningSummary { tuned, summary })
    }
}

impl Prepared {
    /// Takes the time that was used before a stop off the budget, since `--hours` is for the whole
    /// tuning.
    fn count_earlier(&mut self, used: Duration) {
        if let Some(NightEnd::After(end)) = &mut self.options.night {
            *end = end.checked_sub(used).unwrap_or(self.began);
        }
        self.began = self.began.checked_sub(used).unwrap_or(self.began);
        self.expected = self.options.night.map(NightEnd::remaining);
    }
}

fn describe(prepared: &Prepared, asked: TuningOptions) -> Result<TuningStart, Error> {
    let (Prepared { options, folder, .. }, start) = (prepared, &prepared.runs[0]);
    let (kind, goal) = only_kind(folder)?;
    let members: Vec<_> = prepared.solvers.list.iter().map(|it| ChosenSolver::clone(it)).collect();
    confirm_one_each(&members, "a tuning")?;
    let parameters = searched(&prepared.solvers.list[0], &options.effort.parameters)?;
    let tasks =
        folder.map(|file| file.open().ok().map(|task| (task.digest().to_string(), task.version())));
    let (tasks, judges): (Vec<_>, Vec<_>) = tasks.into_iter().map(Option::unzip).unzip();
    let solver = prepared.solvers.list[0].program.iter().map(|it| it.command.digest().to_string());
    let programs: Vec<_> = solver.chain(judges.into_iter().flatten().take(1)).collect();
    let programs = Digest::of(programs.iter().map(String::as_bytes)).to_string();
    let RunStart { name, seconds, params, list_digest, .. } = start;
    let terms = json!([
        [kind.name(), programs, list_digest, tasks],
        [name, seconds, params, options.effort.memory_limit(kind)],
        [asked.length.map(|length| length.as_secs_f64()), asked.is_seeded.then_some(start.seed)],
    ]);
    let digest = Digest::of([terms.to_string().as_bytes()]).to_string();
    // The search models scores, of which points may be any function.
    let formula = Some(kind.formula()).filter(|it| *it != Formula::Points).unwrap_or_default();
    Ok(TuningStart { digest, goal, formula, runs: asked.runs, parameters, by: asked.by })
}

fn only_kind(folder: &Folder) -> Result<(&TaskKind, Goal), Error> {
    let first = folder.tasks.first().ok_or_else(|| folder.no_tasks())?;
    let kinds: BTreeSet<_> = folder.tasks.iter().map(|task| task.kind.name()).collect();
    if kinds.len() > 1 {
        let kinds = Vec::from_iter(kinds).join(", ");
        let cause =
            format!("a tuning takes tasks of one kind, and here are {kinds}; choose with --only");
        return Err(Error::in_file(folder.layout.tasks(), cause).before_start());
    }
    first.kind.goal().map(|goal| (&first.kind, goal)).ok_or_else(|| {
        Error::cannot_start(format_args!(
            "the built-in kind {} has no parameters; declare your solver and its own in runner.toml",
            first.kind.name()
        ))
    })
}

/// The parameters that have more than one value, and that `--set` has not pinned.
fn searched(solver: &ChosenSolver, pinned: &Parameters) -> Result<Vec<Searched>, Error> {
    let searchable = |Parameter { name, default, domain, .. }: &Parameter| {
        let extent = match domain {
            &Domain::Range { min, max, is_log, is_whole } => {
                Extent::Range { min, max, log: is_log, whole: is_whole }
            }
            Domain::Choice(values) if values.len() > 1 => Extent::Choice { values: values.clone() },
            Domain::Choice(_) | Domain::Free => return None,
        };
        let solver = solver.declaring(name).map(String::from);
        Some(Searched { name: name.clone(), default: default.clone(), extent, solver })
    };
    let all: Vec<_> = solver.declared().into_iter().filter_map(searchable).collect();
    let free: Vec<_> = all.iter().filter(|it| !pinned.contains_key(&it.name)).cloned().collect();
    let values = free.iter().map(|it| match &it.extent {
        Extent::Choice { values } => values.len(),
        Extent::Range { .. } => 0,
    });
    let cause = if all.is_empty() {
        "no parameter has a range or values; declare one as T0 = { default = 0.5, min = 0.0, max = 1.0 }".into()
    } else if free.is_empty() {
        "--set has pinned every parameter that could be tuned".into()
    } else if free.len() > MOST_PARAMETERS {
        format!("over the limit of {MOST_PARAMETERS} parameters in a tuning; pin some with --set")
    } else if values.sum::<usize>() > MOST_VALUES {
        format!("the choices have over {MOST_VALUES} values in all; give numbers a min and a max")
    } else {
        return Ok(free);
    };
    Err(Error::cannot_start(format_args!("[kind.{}.params]: {cause}", solver.kind.name())))
}

/// A tuning gives its values to all its tasks, as `--set` does, but a new default does not reach a
/// task whose table has a value of its own.
fn warn_of_task_tables(folder: &Folder, tuned: &[Searched]) {
    for table in &folder.tasks[0].kind.settings().for_tasks {
        let names = tuned.iter().map(|it| it.name.as_str());
        let names: Vec<_> = names.filter(|name| table.parameters.contains_key(*name)).collect();
        if !names.is_empty() && folder.tasks.iter().any(|task| table.applies_to(&task.path)) {
            folder.store.warn(Error::failed(format_args!(
                "{}: the tuning and its race ignore this table's {}, which --apply does not change",
                table.place,
                names.join(", ")
            )));
        }
    }
}

/// The tunings of these parameters on these tasks that have no outcome, oldest first.
fn unfinished(folder: &Folder, start: &RunStart) -> Result<Vec<(Run, TuningLog)>, Error> {
    let searched = |start: &RunStart| start.tuning.as_ref().map(|it| it.parameters.clone());
    let mut found = Vec::new();
    for run in folder.history().runs.into_iter().filter(Run::is_on_this_folder) {
        if searched(&run.start) == searched(start) && run.start.list_digest == start.list_digest {
            let log = run.tuning().map_err(Error::before_start)?;
            if log.tuned.is_none() {
                found.push((run, log));
            }
        }
    }
    Ok(found)
}

fn tuned(parameters: &[Searched], pinned: &Parameters, outcome: &Outcome) -> Tuned {
    let names = || parameters.iter().map(|parameter| parameter.name.clone());
    let values = |policy: &Policy| {
        let texts = spell(parameters, policy);
        let value = |(axis, parameter): (usize, &Searched)| match &parameter.extent {
            &Extent::Range { whole, .. } if !policy.expressions.contains_key(&axis) => {
                let number = policy.setting[axis];
                if whole { Value::from(number as i64) } else { Value::from(number) }
            }
            _ => Value::from(texts[&parameter.name].clone()),
        };
        names().zip(parameters.iter().enumerate().map(value)).collect()
    };
    let mut set = spell(parameters, &outcome.choice);
    set.extend(pinned.clone());
    Tuned {
        params: values(&outcome.choice),
        challenger: values(&outcome.challenger),
        set: set_flags(&set),
        runs: outcome.runs,
        failed: outcome.failures,
        gain_shown: outcome.race.is_some_and(|race| race.shows_gain()),
        race: outcome.race.map(|race| RaceResult {
            pairs: race.pairs,
            gain: race.gain,
            interval: race.interval,
            confidence: race.confidence,
            unseen_tasks: race.is_on_unseen_tasks,
        }),
        importance: names().zip(outcome.importance.iter().copied()).collect(),
    }
}

/// The `--set` flags for these values, as a shell takes them.
pub(crate) fn set_flags(parameters: &Parameters) -> String {
    let flags =
        parameters.iter().map(|(name, it)| format!("--set {name}={}", shell_words::quote(it)));
    flags.collect::<Vec<_>>().join(" ")
}
