//! The state of a run, updated by its events. Progress bars, lines and JSON are all drawn from it.
//!
//! The run only writes the state, and the thread that prints reads it when it has time. So output
//! that nobody reads delays nothing, and what waits to be shown is no larger than the state itself.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexSet;
use parking_lot::Mutex;
use serde_json::json;

use super::result::TaskResult;
use crate::base::Error;
use crate::plan::Trial;
use crate::results::{BySolver, Status, Worth};
use crate::solve::{Ranking, Score};
use crate::store::{
    Ending, Failure, Gain, HostStatus, OwnScore, RaceRecord, SolverTotals, TrialRecord,
};
use crate::tasks::TaskFile;

/// The most warnings that wait to be printed. Further ones are only counted.
const MOST_WARNINGS: usize = 1000;

/// How many of the latest gains, failures and results `runner status` lists.
const MOST_RECENT: usize = 5;

/// A row is one run's work on one task: see [`Monitor::row_of`] and [`Monitor::row_for`].
pub(super) enum Event {
    /// `deadline` is None under a work limit.
    Working {
        worker: usize,
        row: usize,
        deadline: Option<Instant>,
        host: Option<String>,
    },
    Idle {
        worker: usize,
    },
    /// The task has an answer with this score: kept before, or just found.
    Found {
        row: usize,
        score: Score,
    },
    /// A trial is over, and its answer is saved.
    Tried {
        row: usize,
        record: Box<TrialRecord>,
        worth: Option<Worth>,
    },
    /// A tuning's trial is over, and has changed nothing of its task's result.
    Probed(Box<TrialRecord>),
    /// The task's trials so far are recorded, and its result should be printed.
    Recorded {
        row: usize,
    },
    Warning(Error),
    Hosts(Vec<HostStatus>),
}

/// What a worker is doing.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Activity {
    pub(crate) task: String,
    pub(crate) since: Instant,
    pub(crate) deadline: Option<Instant>,
    pub(crate) best: Option<Score>,
    pub(crate) host: Option<String>,
}

/// How many tasks there are, and how many are reached, new, improved and failed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub(crate) tasks: usize,
    pub(crate) reached: usize,
    pub(crate) new: usize,
    pub(crate) improved: usize,
    pub(crate) failed: usize,
}

/// What has happened since the printing thread last asked, and the present counts.
pub(crate) struct Update {
    /// Each covers all of its task's trials so far.
    pub(crate) results: Vec<TaskResult>,
    pub(crate) warnings: Vec<Error>,
    /// By worker; None for an idle one.
    pub(crate) activities: Vec<Option<Activity>>,
    pub(crate) tally: Tally,
}

/// The present state of the run, for `runner status`.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Snapshot {
    pub(super) tally: Tally,
    pub(super) activities: Vec<Activity>,
    /// The main trials that have ended, and what they took together.
    pub(super) trials: usize,
    pub(super) trial_seconds: f64,
    pub(super) gains: Vec<Gain>,
    pub(super) failures: Vec<Failure>,
    pub(super) hosts: Vec<HostStatus>,
    pub(super) results: Vec<OwnScore>,
    pub(super) solvers: BySolver<SolverTotals>,
    pub(super) race: Option<RaceRecord>,
}

/// What a busy worker is doing: its row, its start, its deadline and its host.
type Busy = (usize, Instant, Option<Instant>, Option<String>);

#[derive(Default)]
struct State {
    /// Its tally and activities are filled in on demand.
    snapshot: Snapshot,
    /// Each run's tasks, and after them each task with another variant that has been tried.
    results: Vec<TaskResult>,
    variants: HashMap<(usize, String), usize>,
    best: Vec<Option<Score>>,
    workers: Vec<Option<Busy>>,
    tally: Tally,
    unreported: IndexSet<usize>,
    warnings: Vec<Error>,
    dropped_warnings: usize,
    solvers: BySolver<SolverTotals>,
    race: Option<Arc<dyn Fn() -> RaceRecord + Send + Sync>>,
}

/// A handle on the state. Clones share it.
#[derive(Clone)]
pub(crate) struct Monitor {
    state: Arc<Mutex<State>>,
    tasks: usize,
}

impl Monitor {
    pub(super) fn new(tasks: &[TaskFile], runs: usize) -> Self {
        let rows = (0..runs).flat_map(|run| tasks.iter().map(move |task| (run, task))).enumerate();
        let results: Vec<_> =
            rows.map(|(row, (run, it))| TaskResult::untouched(row, run, it)).collect();
        let (best, tally) =
            (vec![None; results.len()], Tally { tasks: results.len(), ..Tally::default() });
        let state = State { results, best, tally, ..State::default() };
        Self { state: Arc::new(Mutex::new(state)), tasks: tasks.len() }
    }

    pub(super) fn apply(&self, event: Event) {
        self.state.lock().apply(event);
    }

    /// The row of a trial's task, whatever its variant.
    pub(super) fn row_of(&self, trial: &Trial) -> usize {
        self.row_at(trial.run, trial.task)
    }

    pub(super) fn row_at(&self, run: usize, task: usize) -> usize {
        run * self.tasks + task
    }

    /// Shows a trial on another machine as the activity of the first idle worker, and returns that
    /// worker's number.
    pub(super) fn occupy(&self, row: usize, deadline: Option<Instant>, host: String) -> usize {
        let state = &mut *self.state.lock();
        let worker = state.workers.iter().position(Option::is_none).unwrap_or(state.workers.len());
        state.apply(Event::Working { worker, row, deadline, host: Some(host) });
        worker
    }

    /// The row in which a trial's `record` is added up. Each variant has its own.
    pub(super) fn row_for(&self, trial: &Trial, record: &TrialRecord) -> usize {
        let (State { results, variants, .. }, row) = (&mut *self.state.lock(), self.row_of(trial));
        if results[row].total.task == record.task {
            return row;
        }
        *variants.entry((trial.run, record.task.clone())).or_insert_with(|| {
            results.push(results[row].with_variant(results.len()));
            results.len() - 1
        })
    }

    pub(super) fn run_of(&self, row: usize) -> usize {
        self.state.lock().results[row].run
    }

    pub(super) fn results(&self) -> Vec<TaskResult> {
        self.state.lock().results.clone()
    }

    pub(super) fn solver_totals(&self) -> BySolver<SolverTotals> {
        self.state.lock().solvers.clone()
    }

    /// Sets the function from which each snapshot gets the race's standing.
    pub(super) fn follow_race(&self, race: impl Fn() -> RaceRecord + Send + Sync + 'static) {
        self.state.lock().race = Some(Arc::new(race));
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let race = self.state.lock().race.clone();
        let (race, state) = (race.map(|ask| ask()), self.state.lock());
        let solvers = state.solvers.clone();
        let activities = state.activities().into_iter().flatten().collect();
        Snapshot { tally: state.tally, activities, solvers, race, ..state.snapshot.clone() }
    }

    /// Takes the results and warnings that have not been taken yet. Only one thread may call it.
    pub(crate) fn take_update(&self) -> Update {
        let state = &mut *self.state.lock();
        let results = state.unreported.drain(..).map(|task| state.results[task].clone()).collect();
        let mut warnings = mem::take(&mut state.warnings);
        let dropped = Some(mem::take(&mut state.dropped_warnings)).filter(|&count| count > 0);
        warnings.extend(dropped.map(|count| Error::failed(format_args!("and {count} more"))));
        Update { results, warnings, activities: state.activities(), tally: state.tally }
    }
}

impl State {
    fn apply(&mut self, event: Event) {
        match event {
            Event::Working { worker, row, deadline, host } => {
                self.workers.resize(self.workers.len().max(worker + 1), None);
                self.workers[worker] = Some((row, Instant::now(), deadline, host));
            }
            Event::Idle { worker } => drop(self.workers.get_mut(worker).map(Option::take)),
            Event::Found { row, score } => {
                let best = &mut self.best[row];
                if best.as_ref().is_none_or(|best| score.against(best) == Ranking::Better) {
                    *best = Some(score);
                }
            }
            Event::Tried { row, record, worth } => {
                self.snapshot.add(&record);
                if let Some(solver) = record.solver.clone().filter(|_| record.trials > 0) {
                    self.solvers
                        .entry((record.kind.clone(), solver))
                        .or_default()
                        .add(SolverTotals::of(&record));
                }
                let own = self.results[row].variant_of.unwrap_or(row);
                self.tally.count(&self.results[own], |count| *count -= 1);
                self.results[row].add(*record, worth);
                // A task counts as reached after a main trial with any purchases.
                if self.results[row].reached && !mem::replace(&mut self.results[own].reached, true)
                {
                    self.unreported.insert(own);
                }
                self.tally.count(&self.results[own], |count| *count += 1);
            }
            Event::Hosts(hosts) => self.snapshot.hosts = hosts,
            Event::Probed(record) => self.snapshot.add(&record),
            Event::Recorded { row } => drop(self.unreported.insert(row)),
            Event::Warning(_) if self.warnings.len() == MOST_WARNINGS => self.dropped_warnings += 1,
            Event::Warning(warning) => self.warnings.push(warning),
        }
    }

    fn activities(&self) -> Vec<Option<Activity>> {
        let activity = |(row, since, deadline, host): Busy| Activity {
            task: self.results[row].total.task.clone(),
            since,
            deadline,
            best: self.best[row].clone(),
            host,
        };
        self.workers.iter().map(|worker| worker.clone().map(activity)).collect()
    }
}

impl Snapshot {
    fn add(&mut self, trial: &TrialRecord) {
        if trial.ending != Ending::Quick {
            self.trials += 1;
            self.trial_seconds += trial.seconds;
        }
        let task = || trial.task.clone();
        let gain = |after| Gain { task: task(), before: json!(trial.start), after: json!(after) };
        self.gains.extend(trial.gained().map(gain));
        self.failures
            .extend(trial.failure.clone().map(|failure| Failure { task: task(), failure }));
        let own = trial.own.as_ref().filter(|_| trial.failure.is_none());
        self.results.extend(own.map(|own| OwnScore { task: task(), own: json!(own) }));
        self.results.drain(..self.results.len().saturating_sub(MOST_RECENT));
        self.gains.drain(..self.gains.len().saturating_sub(MOST_RECENT));
        self.failures.drain(..self.failures.len().saturating_sub(MOST_RECENT));
    }
}

impl Tally {
    /// Changes each count that `result` is part of.
    fn count(&mut self, result: &TaskResult, change: fn(&mut usize)) {
        result.reached.then_some(&mut self.reached).map(change);
        match result.status() {
            Status::New => change(&mut self.new),
            Status::Improved => change(&mut self.improved),
            Status::Failed => change(&mut self.failed),
            _ => {}
        }
    }
}
