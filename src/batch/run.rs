//! A whole run: check that it can start, choose its planner, and sum it up.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::effort::{DEFAULT_LIMIT, cpus, fresh_seed};
use super::execute::{Job, execute, rounded};
use super::herald::{Herald, Schedule};
use super::options::Options;
use super::plan::{Manner, Patient, Planner, Profile};
use super::planning;
use super::solver::Solver;
use super::state::{Event, Monitor};
use super::summary::Summary;
use crate::base::{Digest, Error};
use crate::process::shut_down_idle_supervisors;
use crate::solve::{Cancel, Formula};
use crate::store::{Journal, RunEnd, RunStart, Sources, Turns, folder_of, save_sources};
use crate::tasks::{CommandLine, Folder, TaskFile, Workbench};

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
    let options = Options { workbench: Workbench::new(cancel, None), ..options.clone() };
    let summary = Prepared::new(options).and_then(|prepared| prepared.run(cancel));
    shut_down_idle_supervisors();
    summary
}

/// A run that is known to be able to start, and has its journal.
pub(crate) struct Prepared {
    pub(crate) options: Options,
    pub(crate) folder: Folder,
    pub(crate) start: RunStart,
    /// How long the tasks that use all their time will take, if that can be known.
    pub(crate) expected: Option<Duration>,
    /// Whoever watches the run looks here, and never holds it up.
    pub(crate) monitor: Monitor,
    program: Option<CommandLine>,
    profiles: Vec<Profile>,
    /// Those that the profiles have not taken.
    turns: Turns,
    journal: Journal,
    pub(super) began: Instant,
}

impl Prepared {
    pub(crate) fn new(options: Options) -> Result<Self, Error> {
        Self::with_journal(options, |_, folder, start| create_journal(folder, start))
    }

    /// `open` may turn the run into an earlier one, which is then carried on.
    pub(super) fn with_journal(
        mut options: Options,
        open: impl FnOnce(&mut Options, &Folder, &mut RunStart) -> Result<Journal, Error>,
    ) -> Result<Self, Error> {
        let mut folder = Folder::find(&options.selection)?;
        let list_digest = Digest::of(folder.tasks.iter().map(|task| task.name.as_bytes()));
        if let Some(purse) = &mut options.purse {
            purse.coins = planning::coins_to_spend(purse, &folder.tasks, options.shard)?;
        }
        if let Some(shard) = options.shard {
            folder.tasks = shard.deal(folder.tasks);
        }
        let program = options.solver.as_deref().map(|line| CommandLine::parse(line, None));
        let program = (program.transpose())
            .map_err(|cause| Error::cannot_start(format_args!("--solver: {cause}")))?;
        let kinds = folder.tasks.iter().map(|task| &task.kind);
        let sources = options.workbench.prepare(kinds, program.as_ref())?;
        let began = Instant::now();
        let solvers = solvers(&folder, &options, program.as_ref())?;
        probe_destinations(&folder)?;
        let mut turns = folder.turns();
        let profiles = planning::profiles(&folder, &options, &solvers, &mut turns);
        let expected = expected_time(&options, &profiles);
        let mut start = RunStart {
            program: program_version(&solvers),
            sources: saved(&sources, &folder)?,
            ..describe(&options, &folder, list_digest)
        };
        let journal = open(&mut options, &folder, &mut start)?;
        let monitor = Monitor::new(&folder.tasks);
        Ok(Self {
            options,
            folder,
            start,
            expected,
            monitor,
            program,
            profiles,
            turns,
            journal,
            began,
        })
    }

    pub(crate) fn run(mut self, cancel: &Cancel) -> Result<Summary, Error> {
        let (effort, profiles) = (&self.options.effort, self.profiles.clone());
        let repeats = self.options.repeats.unwrap_or(1);
        // A thread beyond the trials could only help with one, which takes a CPU of its own.
        let threads = effort.cores.min(cpus().max(profiles.len() * repeats as usize));
        let turns = std::mem::take(&mut self.turns);
        let mut planner =
            planning::planner(&self.options, &self.folder.tasks, profiles, turns, threads);
        self.run_with(&mut *planner, threads, cancel)
    }

    pub(super) fn run_with(
        mut self,
        planner: &mut dyn Planner,
        threads: usize,
        cancel: &Cancel,
    ) -> Result<Summary, Error> {
        let Self { ref options, ref folder, ref monitor, ref profiles, .. } = self;
        let solvers = &solvers(folder, options, self.program.as_ref())?;
        let job = Job { options, folder, solvers, profiles, threads, monitor };
        let trials = planner.planned_trials();
        let schedule = Schedule { night: options.night, trials, threads, longest: self.expected };
        let _herald = Herald::start(self.journal.path(), monitor.clone(), schedule);
        let given_up = execute(&job, &mut Patient::new(planner), &mut self.journal, cancel).err();

        let (elapsed, cancelled) = (self.began.elapsed(), cancel.is_cancelled());
        let end = RunEnd { seconds: rounded(elapsed), cancelled: cancelled || given_up.is_some() };
        self.journal.finish(end).unwrap_or_else(|error| monitor.apply(Event::Warning(error)));
        let mut results = monitor.results();
        let bought = results.split_off(folder.tasks.len());
        if let Some(error) = &given_up
            && !results.iter().any(|result| result.total.own.is_some())
        {
            return Err(error.clone());
        }
        let formulas = folder.formulas();
        let is_ranked = formulas.values().any(|&formula| formula == Formula::Rank);
        Ok(Summary {
            id: self.start.id.clone(),
            rivals: if is_ranked { folder.history().runs } else { Vec::new() },
            formulas,
            results,
            bought,
            unreadable: folder.unreadable.clone(),
            passed_over: folder.passed_over,
            journal: self.journal.path().to_owned(),
            elapsed,
            cancelled,
            given_up,
        })
    }
}

/// Each task's solver, once it is known that the user's programs exist.
fn solvers<'a>(
    folder: &'a Folder,
    options: &'a Options,
    program: Option<&'a CommandLine>,
) -> Result<Vec<Solver<'a>>, Error> {
    let mut confirmed = HashSet::new();
    let choose = |task: &'a TaskFile| {
        let solver = Solver::choose(&task.kind, &options.effort.strategy, program)?;
        if confirmed.insert(task.kind.name()) {
            solver.confirm_startable(&task.kind)?;
        }
        Ok(solver)
    };
    folder.tasks.iter().map(choose).collect()
}

/// One digest for all the user's solvers, if there are any.
fn program_version(solvers: &[Solver]) -> Option<String> {
    let pins = solvers.iter().filter_map(|solver| solver.command()?.pin());
    let versions: BTreeSet<_> = pins.map(|pin| pin.version.to_string()).collect();
    (!versions.is_empty()).then(|| Digest::of(versions.iter().map(String::as_bytes)).to_string())
}

fn saved(sources: &Sources, folder: &Folder) -> Result<Option<String>, Error> {
    let save = || save_sources(&folder.layout.journals(), sources).map_err(unwritable);
    (!sources.is_empty()).then(save).transpose()
}

/// Finds out now, and not after ten minutes of solving, that an answer could not be saved.
fn probe_destinations(folder: &Folder) -> Result<(), Error> {
    let mut probed = HashSet::new();
    for slot in folder.tasks.iter().map(|task| &task.slot) {
        let place = folder_of(slot.path());
        if probed.insert(place) {
            slot.probe(1).map_err(|cause| unwritable(Error::in_file(place, cause)))?;
        }
    }
    Ok(())
}

pub(super) fn create_journal(folder: &Folder, start: &RunStart) -> Result<Journal, Error> {
    Journal::create(&folder.layout.journals(), start.clone()).map_err(unwritable)
}

fn unwritable(cause: Error) -> Error {
    Error::cannot_start(format_args!("cannot write to {cause}; choose a folder with --solutions"))
}

fn describe(options: &Options, folder: &Folder, list_digest: Digest) -> RunStart {
    let Options { effort, night, .. } = options;
    let started = Timestamp::now();
    let kinds: BTreeMap<_, _> = folder.tasks.iter().map(|it| (it.kind.name(), &it.kind)).collect();
    let usual = effort.limit.or(night.is_none().then_some(DEFAULT_LIMIT));
    let limit =
        kinds.values().map(|kind| effort.stated_limit(kind).or(usual)).max().unwrap_or(usual);
    RunStart {
        id: format!("{}-{:08x}", started.strftime("%Y%m%d-%H%M%S"), fresh_seed()),
        name: options.name.clone(),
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
        tasks: folder.tasks.len(),
        params: kinds.values().flat_map(|kind| kind.parameters(&effort.parameters)).collect(),
        repeats: options.repeats,
        ..RunStart::default()
    }
}

fn expected_time(options: &Options, profiles: &[Profile]) -> Option<Duration> {
    let timed = || profiles.iter().filter(|profile| profile.manner != Manner::Exact);
    let longest = timed().map(|profile| profile.limit.unwrap_or(DEFAULT_LIMIT)).max();
    let trials = timed().count() * options.repeats.unwrap_or(1) as usize;
    let turns = u32::try_from(trials.div_ceil(options.effort.cores)).unwrap_or(u32::MAX);
    let in_turns =
        longest.filter(|_| options.effort.work.is_none()).map(|it| it.saturating_mul(turns));
    options.night.map(|night| night.remaining()).or(in_turns)
}
