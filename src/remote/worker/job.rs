//! Runs a job's trials one after the other, and reports each as it goes.
//!
//! A bundled task is checked against its digest before each trial, so a changed copy is never
//! solved.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, process, thread};

use super::home::Home;
use super::memory::HostMemory;
use crate::base::{Digest, Error};
use crate::program::{CommandLine, Program};
use crate::remote::bundle::Unpacked;
use crate::remote::messages::{Job, JobTrial, Line, Outcome, Site, TaskId};
use crate::solve::{Cancel, MemoryPool};
use crate::store::{Entry, Verdict};
use crate::tasks::{Kinds, longest_grace};
use crate::trial::{
    Control, Executor, LocalExecutor, STACK_BYTES, SolverSpec, TrialEvent, TrialResult, TrialSpec,
};

const TICK: Duration = Duration::from_millis(100);
/// How long the judge may go on once the solver is stopped, besides `grace_seconds`.
const JUDGE_GRACE: Duration = Duration::from_secs(5);
/// With less of the night left, no trial starts.
const SHORTEST_TRIAL: Duration = Duration::from_millis(500);
/// Slurm signals a solver and its job at once, and the solver may be the first to act on it.
const SIGNAL_DELAY: Duration = Duration::from_millis(50);

pub(super) fn run_job(
    bundle: &Unpacked,
    (site, memory): (&Site, &HostMemory),
    job: Job,
    home: &Arc<Home>,
) {
    home.send(&Line::Began { host: site.host.clone() });
    let run = || {
        let (executor, began) = (executor_for(bundle)?, Instant::now());
        let (abandon, bests) = Default::default();
        let mut worker = Worker { bundle, executor, memory, home, abandon, bests };
        worker.abandon_after_a_stop();
        for (place, group) in job.groups.into_iter().enumerate() {
            if place > 0 && began.elapsed() > job.begin_within {
                break;
            }
            group.into_iter().try_for_each(|trial| worker.run(trial))?;
        }
        Ok(())
    };
    let ran = thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run);
        thread.map_err(Error::failed)?.join().unwrap_or(Err(Error::failed("a bug in runner")))
    });
    home.send(&Line::Ended { fault: ran.err().map(|it| bundle.with_home_paths(&it.to_string())) });
}

/// An executor for the bundle's programs. Its memory pool is replaced for each trial.
pub(super) fn executor_for(bundle: &Unpacked) -> Result<LocalExecutor, Error> {
    let (manifest, all) = (&bundle.manifest, kinds_in(bundle, 0)?);
    let kinds = manifest.kinds.iter().map(|name| Ok((name.clone(), all.named(name)?)));
    let mut programs = HashMap::new();
    for (name, program) in &manifest.programs {
        let folder = bundle.place(program.tree, program.folder.as_ref());
        let command = CommandLine::parse(&program.command, Some(&folder)).map_err(Error::failed)?;
        let program = Program::without_snapshot(command.under(&bundle.tree(program.tree)));
        programs.insert(name.clone(), Arc::new(program));
    }
    let (kinds, memory) = (kinds.collect::<Result<_, Error>>()?, MemoryPool::new(0, 1));
    Ok(LocalExecutor { kinds, programs, memory, echoes_errors: false })
}

pub(super) fn kinds_in(bundle: &Unpacked, tree: usize) -> Result<Kinds, Error> {
    Kinds::load_under(&bundle.place(tree, bundle.manifest.config.as_ref()), &bundle.tree(tree))
}

struct Worker<'a> {
    bundle: &'a Unpacked,
    executor: LocalExecutor,
    memory: &'a HostMemory,
    home: &'a Arc<Home>,
    abandon: Cancel,
    /// The best answer that this job has found for each task of a night.
    bests: HashMap<TaskId, Entry>,
}

impl Worker<'_> {
    fn abandon_after_a_stop(&self) {
        let grace = longest_grace(self.executor.kinds.values()) + JUDGE_GRACE;
        let (stop, abandon) = (self.home.stop.clone(), self.abandon.clone());
        thread::spawn(move || {
            while !stop.is_cancelled() {
                thread::sleep(TICK);
            }
            thread::sleep(grace);
            abandon.cancel();
            // Only output that nobody reads can hold the job up any longer.
            thread::sleep(JUDGE_GRACE);
            process::exit(1);
        });
    }

    /// Fails once the job is stopped.
    fn run(&mut self, trial: JobTrial) -> Result<(), Error> {
        let JobTrial { number, mut spec, content, is_bundled, is_night_round } = trial;
        let (home, stop) = (self.home.clone(), &self.home.stop);
        let go_on =
            || if stop.is_cancelled() { Err(Error::failed("it was stopped")) } else { Ok(()) };
        go_on()?;
        let task =
            TaskId { path: spec.task.path.clone(), variant: spec.task.variant.clone(), content };
        let path = self.bundle.place(0, task.path.as_ref());
        if is_bundled {
            let bytes = fs::read(&path).ok().filter(|bytes| Digest::of([&bytes[..]]) == content);
            spec.task.bytes =
                bytes.ok_or_else(|| Error::in_file(&path, "its copy has changed"))?.into();
        }
        spec.task.path = path.into();
        let usable = home.night_left().filter(|_| is_night_round).map(|left| left.mul_f64(0.95));
        if usable.is_some_and(|usable| usable < spec.limit.min(SHORTEST_TRIAL)) {
            while !stop.is_cancelled() {
                thread::sleep(TICK);
            }
            return go_on();
        }
        let shortened_to = usable.filter(|usable| *usable < spec.limit);
        spec.limit = shortened_to.unwrap_or(spec.limit);
        let own_best = self.bests.get(&task).filter(|_| is_night_round);
        if let Some((own, start)) =
            own_best.zip(spec.start.as_mut()).filter(|(own, it)| own.beats(it))
        {
            start.clone_from(own);
        }
        home.send(&Line::Started { number, task: task.clone() });
        let on_event = Arc::new(move |event| {
            if let TrialEvent::Improved(answer) = event {
                home.send_soon(Line::Improved { number, answer });
            }
        });
        let control = Control { stop: stop.clone(), abandon: self.abandon.clone(), on_event };
        let (mut result, elapsed) = self.execute(&spec, &control);
        if result.verdict.is_some_and(|verdict| verdict != Verdict::Accepted) {
            thread::sleep(SIGNAL_DELAY);
        }
        let is_better = |new: &&Entry| self.bests.get(&task).is_none_or(|old| new.beats(old));
        if let Some(found) = result.entry().filter(|_| is_night_round).filter(is_better) {
            self.bests.insert(task, found.clone());
        }
        result.failure = result.failure.map(|text| self.bundle.with_home_paths(&text));
        result.written = if result.found.is_some() { Vec::new() } else { result.written };
        let outcome =
            Outcome { result, elapsed, shortened_to, was_interrupted: stop.is_cancelled() };
        self.home.send(&Line::Finished { number, outcome: Box::new(outcome) });
        go_on()
    }

    /// Runs a trial. If it needs more than its part of the host's memory, it runs again with twice
    /// as much.
    fn execute(&self, spec: &TrialSpec, control: &Control) -> (TrialResult, Duration) {
        let mut wanted = match spec.solver {
            SolverSpec::Program { memory_limit, .. } => memory_limit.unwrap_or(0),
            SolverSpec::Strategy { .. } => 0,
        };
        loop {
            let part = self.memory.reserve(wanted, &control.stop);
            let (kinds, programs) = (self.executor.kinds.clone(), self.executor.programs.clone());
            let memory = MemoryPool::new(part.bytes, 1);
            let executor = LocalExecutor { kinds, programs, memory, echoes_errors: false };
            let began = Instant::now();
            let result = executor.execute(spec, control);
            if !result.has_passed_the_budget || part.is_all || control.stop.is_cancelled() {
                return (result, began.elapsed());
            }
            wanted = 2 * part.bytes;
        }
    }
}
