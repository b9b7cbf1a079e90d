//! A whole command: checks that it can start, chooses its planner, and sums up each of its runs.
//!
//! What could stop every trial, such as a failed build or a read-only folder, is checked before the
//! first one starts.

use std::collections::HashSet;
use std::time::{Duration, Instant};
use std::{mem, thread};

use crossbeam_channel::unbounded;
use jiff::Timestamp;

use super::clock::rounded;
use super::effort::{DEFAULT_LIMIT, fresh_seed};
use super::options::Options;
use super::pipeline::{self, Job, Site};
use super::rerun::Rerun;
use super::result::TaskResult;
use super::solver_choice::{self, ChosenSolver, confirm_one_each};
use super::solvers::{BuildControl, Solvers};
use super::state::{Event, Monitor};
use super::status_writer::{Schedule, StatusWriter};
use super::summary::Summary;
use super::{hosts, parameters, planning};
use crate::base::machine::cpus;
use crate::base::{Digest, Error, folder_of};
use crate::exchange::on_best;
use crate::plan::{Planner, Profile, Retrying, SolverType};
use crate::process::shut_down_idle_supervisors;
use crate::program::Parameters;
use crate::remote::RemoteExecutor;
use crate::results::{Baselines, Gaps, Holders, Scoreboard};
use crate::solve::Cancel;
use crate::store::{Recording, RunEnd, RunRole, RunStart};
use crate::tasks::{Features, Folder};
use crate::trial::LocalExecutor;

/// Solves tasks and keeps the best answer to each, as the `runner` command does. It prints nothing.
///
/// ```
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let folder = tempfile::tempdir()?;
/// let maze = folder.path().join("hall.maze");
/// std::fs::write(&maze, "#####\nS   E\n#####\n")?;
///
/// let options = runner::Options::new(folder.path()).cores(1);
/// let summary = runner::run(&options, &runner::Cancel::default())?;
/// assert_eq!(summary.new_answers(), 1);
///
/// let verdict = runner::check(&maze, folder.path().join("hall.maze.sol"))?;
/// assert_eq!(verdict.to_string(), "ok 4");
/// # Ok(())
/// # }
/// ```
///
/// # Errors
/// Only if nothing could start. Tasks that fail are in the [`Summary`].
pub fn run(options: &Options, cancel: &Cancel) -> Result<Summary, Error> {
    let build = BuildControl { cancel: cancel.clone(), tell: None };
    let summaries =
        Prepared::new(Options { build, ..options.clone() }).and_then(|it| it.run(cancel));
    shut_down_idle_supervisors();
    summaries.map(|mut summaries| summaries.remove(0))
}

/// A command that is known to be able to start.
pub(crate) struct Prepared {
    pub(crate) options: Options,
    pub(crate) folder: Folder,
    /// One run, or one for each setting of a sweep.
    pub(crate) runs: Vec<RunStart>,
    /// How long the tasks that use all their time will take, if that can be known.
    pub(crate) expected: Option<Duration>,
    /// The run's state, for progress output. Reading it never delays the run.
    pub(crate) monitor: Monitor,
    pub(super) solvers: Solvers,
    pub(super) profiles: Vec<Profile>,
    /// Each task's features, if a parameter is an expression of them.
    pub(super) features: Vec<Features>,
    abandon: Cancel,
    /// The other machines, ready for trials.
    pub(super) remote: Option<RemoteExecutor>,
    pub(super) began: Instant,
}

impl Prepared {
    pub(crate) fn new(options: Options) -> Result<Self, Error> {
        Self::on(Folder::find(&options.selection)?, options)
    }

    /// Prepares a command on tasks that have been found already.
    pub(crate) fn on(mut folder: Folder, mut options: Options) -> Result<Self, Error> {
        let members = solver_choice::narrow(&mut folder, options.solver.as_deref())?;
        options
            .needing_one_solver()
            .map_or(Ok(()), |command| confirm_one_each(&members, command))?;
        let list_digest = Digest::of(folder.tasks.iter().map(|task| task.name.as_bytes()));
        let all = options.shard.map(|shard| {
            let part = shard.select(folder.tasks.clone());
            mem::replace(&mut folder.tasks, part)
        });
        if let Some(purse) = &mut options.purse {
            *purse = purse.for_run(all.as_ref().unwrap_or(&folder.tasks), &folder.tasks)?;
        }
        let run_count = options.run_count();
        let settings: Vec<_> = (0..run_count).map(|run| options.parameters(run)).collect();
        let features = parameters::features_for(&folder, &members, &settings)?;
        let mut solvers = Solvers::prepare(&members, &options.effort.strategy, &options.build)?;
        let (program, records) = (solvers.version(), solvers.records());
        options.rerun.iter().for_each(|rerun| solvers.add_rerun(rerun));
        let began = Instant::now();
        settings.iter().try_for_each(|setting| solvers.confirm_plain(setting, false))?;
        probe_destinations(&folder)?;

        let (monitor, abandon) = (Monitor::new(&folder.tasks, run_count), Cancel::default());
        let warnings = monitor.clone();
        folder.store.allow_writing(abandon.clone(), move |it| warnings.apply(Event::Warning(it)));
        warn_of_unused_tables(&folder, &members, &options);
        hosts::recover_answers(&folder);
        let remote = hosts::connect(&options, (&folder, &solvers), &monitor)?;
        options.effort.cores = remote.as_ref().map_or(options.effort.cores, |remote| remote.slots);
        let profiles = planning::profiles(&folder, &options, &solvers);
        let [sources, executables] =
            [&solvers.sources, &solvers.executables].map(Recording::list_name);
        let own =
            RunStart { program, sources, executables, solvers: records, ..RunStart::default() };
        let mut runs = Vec::<RunStart>::new();
        for run in 0..run_count {
            let solver = options.rerun_at(run).map_or(&own, |rerun| &rerun.start);
            let RunStart { program, sources, executables, solvers, .. } = solver.clone();
            let start = describe(&options, (&members, &profiles), list_digest, run);
            let command = (run_count > 1).then(|| runs.first().unwrap_or(&start).id.clone());
            runs.push(RunStart { program, sources, executables, solvers, command, ..start });
        }
        let expected = expected_time(&options, &profiles);
        Ok(Self {
            options,
            folder,
            runs,
            expected,
            monitor,
            solvers,
            profiles,
            features,
            abandon,
            remote,
            began,
        })
    }

    /// Gives a summary for each of [`Prepared::runs`].
    pub(crate) fn run(mut self, cancel: &Cancel) -> Result<Vec<Summary>, Error> {
        let solvers = || self.profiles.iter().flat_map(|profile| &profile.solvers);
        let trials =
            solvers().count() * self.runs.len() * self.options.repeats.unwrap_or(1) as usize;
        // A thread without a trial of its own can only join a search, which helps only if it has a
        // CPU. But a night runs the user's solver with as many seeds at once as there are threads.
        let has_seeds = self.options.night.is_some()
            && solvers().any(|it| it.solver_type == SolverType::Program);
        let threads = self.options.effort.cores.min(if has_seeds || self.remote.is_some() {
            usize::MAX
        } else {
            cpus().max(trials)
        });
        let mut planner = planning::planner(&self.options, &self.folder, &self.profiles, threads);
        let mut recording = self.start_recording()?;
        self.run_planner(&mut *planner, threads, &mut recording, cancel)
    }

    /// Runs the planner's trials in so many slots, here or on the other machines.
    pub(super) fn run_planner(
        &mut self,
        planner: &mut dyn Planner,
        slots: usize,
        recording: &mut Recording,
        cancel: &Cancel,
    ) -> Result<Vec<Summary>, Error> {
        if let Some(remote) = self.remote.take() {
            let summaries =
                self.run_with((planner, Site::Remote(&remote)), slots, recording, cancel);
            drop(remote);
            hosts::recover_answers(&self.folder);
            return summaries;
        }
        let executor = LocalExecutor {
            echoes_errors: self.options.role == RunRole::Try,
            ..self.solvers.local_executor(&self.options.effort, slots)
        };
        self.warn_if_short_of_memory(executor.memory.bytes(), slots);
        self.run_with((planner, Site::Here(&executor)), slots, recording, cancel)
    }

    pub(super) fn start_recording(&mut self) -> Result<Recording, Error> {
        let mut recording = Recording::start(&self.folder.store, &self.runs)?;
        recording.add_files(mem::take(&mut self.solvers.sources));
        recording.add_files(mem::take(&mut self.solvers.executables));
        recording.flush();
        Ok(recording)
    }

    pub(super) fn run_with(
        &self,
        (planner, site): (&mut dyn Planner, Site),
        slots: usize,
        recording: &mut Recording,
        cancel: &Cancel,
    ) -> Result<Vec<Summary>, Error> {
        let Self { options, folder, monitor, solvers, profiles, features, abandon, .. } = self;
        let (began, (saved, changed)) = (self.began, unbounded());
        let job = Job {
            options,
            folder,
            solvers,
            profiles,
            features,
            site,
            threads: site.threads(slots),
            began,
            monitor,
            abandon,
            saved,
        };
        let trials = planner.planned_trials();
        let schedule = Schedule {
            runs: self.runs.len(),
            night: options.night,
            trials,
            threads: slots,
            longest: self.expected,
        };
        let _status = StatusWriter::start(recording.live.clone(), monitor.clone(), schedule);
        let has_on_best =
            solvers.list.iter().any(|solver| solver.kind.settings().on_best.is_some());
        let given_up = thread::scope(|scope| {
            if has_on_best {
                scope.spawn(move || on_best::serve(folder, &changed, cancel));
            }
            // The job ends here, which tells `on_best` that no further answers will come.
            let job = job;
            pipeline::run(&job, &mut Retrying::new(planner), recording, cancel).err()
        });

        let (elapsed, cancelled) = (began.elapsed(), cancel.is_cancelled());
        recording.end(&RunEnd {
            seconds: rounded(elapsed),
            cancelled: cancelled || given_up.is_some(),
            ..RunEnd::default()
        });
        recording.flush();
        if !cancelled {
            folder.store.prune();
        }
        let mut results = vec![Vec::new(); self.runs.len()];
        monitor.results().into_iter().for_each(|result| results[result.run].push(result));
        if let Some(error) = &given_up
            && !results.iter().flatten().any(|result| result.total.own.is_some())
        {
            return Err(error.clone());
        }
        let records = |run: usize| results[run][..folder.tasks.len()].iter().map(|it| &it.total);
        let has_totals = results.iter().flatten().any(|result| result.total.verdict.is_some());
        let mut baselines = Baselines::default();
        if has_totals {
            baselines = Scoreboard::new(folder).baselines().clone();
        }
        // Add these runs from memory, since the store may have failed to record them.
        (0..).zip(&self.runs).for_each(|(run, start)| baselines.add_run(&start.id, records(run)));
        let totals = (0..).zip(&self.runs).map(|(run, it)| baselines.totals(&it.id, records(run)));
        let totals: Vec<_> = totals.collect();
        let (pending, team) = (
            on_best::pending(folder),
            Holders::of(folder).with_totals(folder, monitor.solver_totals()),
        );
        let gaps = |results: &[TaskResult]| {
            Gaps::of(results.iter().map(|it| it.total.kept.as_ref()).zip(&folder.tasks))
        };
        let summary = |((start, mut results), totals): ((&RunStart, Vec<TaskResult>), _)| Summary {
            id: start.id.clone(),
            totals,
            gaps: gaps(&results),
            solvers: team.clone(),
            pending: pending.clone(),
            bought: results.split_off(folder.tasks.len()),
            results,
            unreadable: folder.unreadable.clone(),
            passed_over: folder.passed_over,
            elapsed,
            cancelled,
            given_up: given_up.clone(),
        };
        Ok(self.runs.iter().zip(results).zip(totals).map(summary).collect())
    }

    /// A trial starts only when its memory limit fits the budget, which may leave cores idle.
    fn warn_if_short_of_memory(&self, budget: u64, threads: usize) {
        let programs = self.solvers.list.iter().filter(|solver| solver.program.is_some());
        let limits = programs.filter_map(|solver| self.options.effort.memory_limit(&solver.kind));
        if let Some(limit) = limits.max().filter(|limit| (budget / limit).max(1) < threads as u64) {
            self.folder.store.warn(Error::failed(format_args!(
                "with a memory limit of {} MB, only {} of {threads} trials fit --memory-budget {} \
                 at once; raise the budget, or lower the limit",
                limit >> 20,
                (budget / limit).max(1),
                budget >> 20
            )));
        }
    }
}

/// Warns of a task table whose pattern matches none of the folder's tasks, which is probably a
/// typo.
fn warn_of_unused_tables(folder: &Folder, members: &[ChosenSolver], options: &Options) {
    let is_a_part =
        options.selection.filter.is_set() || options.shard.is_some() || folder.tasks.len() < 2;
    for table in members.iter().flat_map(|it| &it.kind.settings().for_tasks).filter(|_| !is_a_part)
    {
        if !folder.tasks.iter().any(|task| table.applies_to(&task.path)) {
            folder.store.warn(Error::failed(format_args!(
                "{}: it matches none of the run's tasks",
                table.place
            )));
        }
    }
}

/// Finds out now, and not after ten minutes of solving, that an answer could not be saved.
fn probe_destinations(folder: &Folder) -> Result<(), Error> {
    let mut probed = HashSet::new();
    for slot in folder.tasks.iter().map(|task| &task.slot) {
        let place = folder_of(slot.path());
        if probed.insert(place) {
            slot.probe(1).map_err(|cause| {
                let cause = Error::in_file(place, cause);
                Error::cannot_start(format_args!(
                    "cannot write to {cause}; choose a folder with --solutions"
                ))
            })?;
        }
    }
    Ok(())
}

fn describe(
    options: &Options,
    (members, profiles): (&[ChosenSolver], &[Profile]),
    list_digest: Digest,
    run: usize,
) -> RunStart {
    let Options { effort, night, .. } = options;
    let started = Timestamp::now();
    let usual = effort.limit.or(night.is_none().then_some(DEFAULT_LIMIT));
    let limits = profiles.iter().flat_map(|profile| &profile.solvers).map(|it| it.limit.or(usual));
    let limit = limits.max().unwrap_or(usual);
    let start = RunStart {
        id: format!("{}-{:08x}", started.strftime("%Y%m%d-%H%M%S"), fresh_seed()),
        name: options.name_of(run),
        started,
        version: env!("CARGO_PKG_VERSION").into(),
        arguments: options.arguments.clone(),
        seed: effort.seed,
        cores: effort.cores,
        seconds: limit.filter(|_| effort.work.is_none()).map(rounded),
        work: effort.work,
        night_seconds: night.map(|night| (night.remaining().as_secs_f64() * 10.0).round() / 10.0),
        strategy: effort.strategy.clone(),
        solver: options.solver.clone(),
        fresh: options.fresh,
        shard: options.shard.map(|shard| shard.to_string()),
        list_digest: list_digest.to_string(),
        tasks: profiles.len(),
        params: parameters_of(members, options.parameters(run)),
        repeats: options.repeats,
        role: options.role,
        ..RunStart::default()
    };
    let Some(Rerun { start: earlier, .. }) = options.rerun_at(run) else { return start };
    RunStart {
        name: Some(format!("{} (again)", earlier.label())),
        solver: earlier.solver.clone(),
        role: RunRole::Rerun,
        rerun_of: Some(earlier.id.clone()),
        ..start
    }
}

/// The values that the solvers get. Where they differ in one, each is named as `SOLVER.NAME`, or as
/// `KIND.NAME` if its solver has no name.
fn parameters_of(members: &[ChosenSolver], set: &Parameters) -> Parameters {
    let label =
        |member: &ChosenSolver| member.name.clone().unwrap_or_else(|| member.kind.name().into());
    let kinds: Vec<_> = members.iter().map(|it| (label(it), it.parameters(None, set))).collect();
    let mut all = Parameters::new();
    for (kind, (name, value)) in
        kinds.iter().flat_map(|(kind, it)| it.iter().map(move |it| (kind, it)))
    {
        let is_common = kinds.iter().all(|(_, other)| other.get(name).is_none_or(|it| it == value));
        all.insert(if is_common { name.clone() } else { format!("{kind}.{name}") }, value.clone());
    }
    all
}

fn expected_time(options: &Options, profiles: &[Profile]) -> Option<Duration> {
    let timed = || {
        profiles
            .iter()
            .flat_map(|profile| &profile.solvers)
            .filter(|profile| profile.solver_type != SolverType::Exact)
    };
    let longest = timed().map(|profile| profile.limit.unwrap_or(DEFAULT_LIMIT)).max();
    let trials =
        timed().count() * options.sweep.len().max(1) * options.repeats.unwrap_or(1) as usize;
    let turns = u32::try_from(trials.div_ceil(options.effort.cores)).unwrap_or(u32::MAX);
    let in_turns =
        longest.filter(|_| options.effort.work.is_none()).map(|it| it.saturating_mul(turns));
    options.night.map(|night| night.remaining()).or(in_turns)
}
