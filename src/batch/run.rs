//! A whole run: check that it can start, set the workers going, and save what they find.

use std::collections::HashSet;
use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::attempt::{Workshop, rounded};
use super::command::CommandLine;
use super::crew::Crew;
use super::event::{Event, Watcher};
use super::schedule::work_through;
use super::solver::{Solver, fresh_seed};
use super::writer::Writer;
use super::{Folder, Options, Summary, TaskFile};
use crate::base::{Digest, Error};
use crate::solve::Cancel;
use crate::store::{Journal, RunEnd, RunStart, folder_of};

/// Messages that may wait for the writer. It bounds memory, and the work left after Ctrl-C.
const BACKLOG: usize = 256;
/// How many earlier runs are consulted: enough to resume, or enough to see what time is worth.
const RUNS_TO_RESUME: usize = 20;
const RUNS_TO_PLAN: usize = 100;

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
    run_watched(options, cancel, &mut ())
}

pub(crate) fn run_watched(
    options: &Options,
    cancel: &Cancel,
    watcher: &mut dyn Watcher,
) -> Result<Summary, Error> {
    let began = Instant::now();
    let mut folder = Folder::find(&options.selection)?;
    let list_digest = Digest::of(folder.tasks.iter().map(|task| task.name.as_bytes()));
    if let Some(shard) = options.shard {
        folder.tasks = shard.deal(folder.tasks);
    }
    let program = options.solver.as_deref().map(|line| CommandLine::parse(line, None)).transpose();
    let program =
        program.map_err(|cause| Error::cannot_start(format_args!("--solver: {cause}")))?;
    let solvers = solvers(&folder, options, program.as_ref())?;
    probe_destinations(&folder)?;
    let crew = Crew::new(options.effort.cores)?;
    let start = describe(options, folder.tasks.len(), list_digest);
    let mut journal =
        Journal::create(&folder.layout.journals(), start.clone()).map_err(unwritable)?;
    watcher.started(&folder, &start, expected_time(options, &solvers));

    let stop = cancel.child();
    let (sender, inbox) = crossbeam_channel::bounded(BACKLOG);
    let progress = folder.tasks.iter().map(|_| Default::default()).collect();
    let (tasks, solvers) = (&folder.tasks[..], &solvers[..]);
    let shop = Workshop { options, tasks, solvers, cancel: stop.clone(), progress, writer: sender };
    let runs = if options.night.is_some() { RUNS_TO_PLAN } else { RUNS_TO_RESUME };
    let mut writer = Writer::new(tasks, &mut journal, watcher, &stop);
    let history = || {
        let mut history = folder.latest_history(runs);
        history.runs.retain(|run| run.start.id != start.id);
        history
    };
    thread::scope(|scope| {
        scope.spawn(move || work_through(&shop, &crew, history));
        writer.serve(inbox, options.night);
    });
    let Writer { results, fatal, .. } = writer;

    let (elapsed, cancelled) = (began.elapsed(), cancel.is_cancelled());
    let end = RunEnd { seconds: rounded(elapsed), cancelled: cancelled || fatal.is_some() };
    let journal_path = journal.path().to_owned();
    journal.finish(end).unwrap_or_else(|error| watcher.event(Event::Warning(error)));
    if let Some(error) = &fatal
        && !results.iter().any(|result| result.total.own.is_some())
    {
        return Err(error.clone());
    }
    let (unreadable, passed_over) = (folder.unreadable.clone(), folder.passed_over);
    Ok(Summary {
        results,
        unreadable,
        passed_over,
        journal: journal_path,
        elapsed,
        cancelled,
        given_up: fatal,
    })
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

fn unwritable(cause: Error) -> Error {
    Error::cannot_start(format_args!("cannot write to {cause}; choose a folder with --solutions"))
}

fn describe(options: &Options, tasks: usize, list_digest: Digest) -> RunStart {
    let Options { effort, night, .. } = options;
    let started = Timestamp::now();
    let limit = if night.is_some() { effort.limit } else { Some(effort.limit()) };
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
        tasks,
        ..RunStart::default()
    }
}

fn expected_time(options: &Options, solvers: &[Solver]) -> Option<Duration> {
    let effort = &options.effort;
    let turns =
        solvers.iter().filter(|solver| solver.is_open_ended()).count().div_ceil(effort.cores);
    let in_turns =
        (effort.work.is_none() && turns > 0).then(|| effort.limit().saturating_mul(turns as u32));
    options.night.map(|night| night.remaining()).or(in_turns)
}
