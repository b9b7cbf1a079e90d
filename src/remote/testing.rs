//! An engine that runs nothing: it writes each job's lines into the inbox when they would come.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::connect;
use super::dispatcher::Setup;
use super::engine::{Engine, OpenJob};
use super::executor::RemoteExecutor;
use super::messages::{Job, Line, Outcome, TaskId, line_of};
use super::spool::Spool;
use crate::tasks::Folder;
use crate::trial::{TrialResult, TrialSpec};

/// What a simulated host does with a trial.
pub(crate) enum Act {
    Finish(Box<TrialResult>),
    /// It sends the result twice.
    Repeat(Box<TrialResult>),
    /// Its job is lost.
    Die,
}

pub(crate) struct Simulation<F> {
    pub(crate) slots: usize,
    pub(crate) start_up: Duration,
    pub(crate) trial_time: Duration,
    /// Gets the host's name too. Each job has a host of its own.
    pub(crate) solve: F,
}

struct FakeEngine<F> {
    simulation: Simulation<F>,
    spool: Spool,
    jobs: usize,
    /// By when they are due, and in their order.
    lines: BTreeMap<(Instant, usize), (String, Line)>,
    count: usize,
}

impl<F: Fn(&TrialSpec, &str) -> Act + Send + 'static> Simulation<F> {
    /// `left` tells how long the night has left.
    pub(crate) fn executor(
        self,
        folder: &Folder,
        left: impl Fn() -> Option<Duration> + Send + Sync + 'static,
    ) -> RemoteExecutor {
        let (spool, lock) = Spool::create(folder.store.private_folder()).unwrap();
        let lines = BTreeMap::new();
        let setup = Setup {
            engine: Box::new(FakeEngine {
                simulation: self,
                spool: spool.clone(),
                jobs: 0,
                lines,
                count: 0,
            }),
            spool,
            bundled: HashMap::new(),
            most_slots: usize::MAX,
            longest_grace: Duration::ZERO,
            night: Arc::new(left),
            tell: Arc::new(|_| {}),
        };
        connect::run(setup, lock).unwrap()
    }
}

impl<F: Fn(&TrialSpec, &str) -> Act + Send> FakeEngine<F> {
    fn play(&mut self, name: &str, job: &Job) {
        let Simulation { start_up, trial_time, ref solve, .. } = self.simulation;
        let (mut time, host) = (Instant::now() + start_up, format!("host-{name}"));
        let mut lines = vec![(time, Line::Began { host: host.clone() })];
        let mut fault = None;
        for trial in job.groups.iter().flatten() {
            let (number, TrialSpec { task, limit, .. }) = (trial.number, &trial.spec);
            let task = TaskId {
                path: task.path.clone(),
                variant: task.variant.clone(),
                content: trial.content,
            };
            lines.push((time, Line::Started { number, task }));
            let elapsed = trial_time.min(*limit);
            time += elapsed;
            let (result, copies) = match solve(&trial.spec, &host) {
                Act::Finish(result) => (*result, 1),
                Act::Repeat(result) => (*result, 2),
                Act::Die => {
                    fault = Some("the host has died".into());
                    break;
                }
            };
            let outcome = Box::new(Outcome { result, elapsed, ..Outcome::default() });
            lines.extend(vec![(time, Line::Finished { number, outcome }); copies]);
        }
        for (time, line) in lines.into_iter().chain([(time, Line::Ended { fault })]) {
            self.count += 1;
            self.lines.insert((time, self.count), (name.into(), line));
        }
    }
}

impl<F: Fn(&TrialSpec, &str) -> Act + Send> Engine for FakeEngine<F> {
    fn slots(&self) -> Result<usize, String> {
        Ok(self.simulation.slots)
    }

    fn start_up(&self) -> Duration {
        self.simulation.start_up
    }

    fn submit(&mut self, jobs: &[Job]) -> Vec<String> {
        let submit = |job| {
            self.jobs += 1;
            let name = self.jobs.to_string();
            self.spool.write_job(&name, job).unwrap();
            self.play(&name, job);
            name
        };
        jobs.iter().map(submit).collect()
    }

    /// It comes too late: every job that was waiting has just run.
    fn cancel_waiting(&mut self) {
        for (name, line) in std::mem::take(&mut self.lines).into_values() {
            let _ = self.spool.append(&name, &line_of(&line));
        }
    }

    /// A job that has been withdrawn ends at once.
    fn poll(&mut self, open: &[OpenJob]) -> Vec<(String, String)> {
        let later = self.lines.split_off(&(Instant::now(), 0));
        for (name, line) in std::mem::replace(&mut self.lines, later).into_values() {
            let _ = self.spool.append(&name, &line_of(&line));
        }
        let is_stopped = open.first().is_some_and(|job| !self.spool.job(job.name).exists());
        open.iter().filter(|_| is_stopped).map(|job| (job.name.into(), "stopped".into())).collect()
    }
}
