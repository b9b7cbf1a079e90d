//! Hands the planner's trials to the workers, and the workers' results back to the planner.
//!
//! A worker for which there is no trial joins a running search, or else waits.
//!
//! The planner is only called under the queue's lock, and is told of each trial once.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::context::{RunContext, Site};
use super::messages::{RemoteTrial, Report, TrialId};
use crate::base::Error;
use crate::base::machine::cpus;
use crate::batch::state::Event;
use crate::plan::{Moment, Next, Planner, Purpose, SolverType, Trial};
use crate::remote::{RemoteExecutor, Returned};
use crate::solve::Cancel;
use crate::trial::SharedSearch;

/// How often a waiting worker checks the stop flag.
const TICK: Duration = Duration::from_millis(50);
/// How often it checks whether other machines have room for more trials.
const ROOM_TICK: Duration = Duration::from_millis(15);
/// Bounds on the trials that wait for their commit, and on the bytes that they hold.
const MOST_UNCOMMITTED: (usize, usize) = (256, 32 << 20);
/// A worker that joins a search is busy until the search ends. So if the planner expects a trial
/// within this time, the worker waits for that instead.
const WORTH_WAITING: Duration = Duration::from_secs(5);

pub(super) enum Work {
    Trial(TrialId, Trial),
    /// Run the thread with this number in another worker's search.
    Join(Arc<dyn SharedSearch>, usize),
    /// Trials for one other machine, and how many more the planner has ready.
    Send(Vec<(TrialId, Trial)>, Option<usize>),
    Receive(Arrival),
}

type Arrival = (RemoteTrial, Box<Returned>);

pub(super) struct Queue<'a> {
    context: &'a RunContext<'a>,
    began: Instant,
    cpus: usize,
    planner: Mutex<&'a mut dyn Planner>,
    pub(super) shared: Arc<QueueState>,
}

/// The part of the queue that a running trial can reach.
pub(super) struct QueueState {
    state: Mutex<State>,
    changed: Condvar,
    stop: Cancel,
}

#[derive(Default)]
struct State {
    running: BTreeMap<TrialId, Running>,
    /// The bytes of each trial that has run and is not committed yet.
    uncommitted: BTreeMap<TrialId, usize>,
    /// The trials on other machines that have not yet been sent to the committer, and the results
    /// that have come back.
    remote_trials: BTreeSet<TrialId>,
    arrivals: VecDeque<Arrival>,
    busy_workers: usize,
    next_id: TrialId,
    is_planned_out: bool,
    /// Why the run was given up.
    fatal: Option<Error>,
}

struct Running {
    row: usize,
    deadline: Option<Instant>,
    /// Whether it will soon have a search that others can join.
    will_be_joinable: bool,
    search: Option<Arc<dyn SharedSearch>>,
}

impl<'a> Queue<'a> {
    pub(super) fn new(context: &'a RunContext<'a>, planner: &'a mut dyn Planner) -> Self {
        let state = State { busy_workers: context.job.threads, ..State::default() };
        let shared = QueueState {
            state: Mutex::new(state),
            changed: Condvar::new(),
            stop: context.stop.clone(),
        };
        let (began, planner) = (Instant::now(), Mutex::new(planner));
        Self { context, began, cpus: cpus(), planner, shared: Arc::new(shared) }
    }

    /// The worker's next work, or None once there will be none. `flush` asks for a commit.
    pub(super) fn next(&self, worker: usize, flush: impl Fn()) -> Option<Work> {
        match self.context.job.site {
            Site::Here(_) => self.next_here(worker, flush),
            Site::Remote(remote) => self.next_for_hosts(remote, flush),
        }
    }

    fn next_here(&self, worker: usize, flush: impl Fn()) -> Option<Work> {
        let monitor = self.context.job.monitor;
        let mut state = self.shared.state.lock();
        state.busy_workers -= 1;
        monitor.apply(Event::Idle { worker });
        while !self.context.stop.is_cancelled() {
            let pause = match self.plan(&mut state) {
                Ok(trial) => return Some(self.start(&mut state, worker, trial)),
                Err(pause) => pause,
            };
            // Do not join a search yet if a commit may lead to a new trial, or if another search is
            // about to begin.
            let is_settled = state.uncommitted.is_empty()
                && !state.running.values().any(|it| it.will_be_joinable);
            if is_settled
                && pause.is_none_or(|pause| pause > WORTH_WAITING)
                && state.busy_workers < self.cpus
                && let Some((work, row, deadline)) = state.join_search()
            {
                state.busy_workers += 1;
                monitor.apply(Event::Working { worker, row, deadline, host: None });
                return Some(work);
            } else if state.is_planned_out
                && state.running.is_empty()
                && state.uncommitted.is_empty()
            {
                break;
            } else if !state.uncommitted.is_empty() {
                flush();
            }
            self.shared.changed.wait_for(&mut state, pause.map_or(TICK, |pause| pause.min(TICK)));
        }
        self.shared.changed.notify_all();
        None
    }

    /// The worker's next work in a run on other machines. Results come before new trials, so that
    /// they do not pile up. After a stop, the workers stay until every trial has come back.
    fn next_for_hosts(&self, remote: &RemoteExecutor, flush: impl Fn()) -> Option<Work> {
        let mut state = self.shared.state.lock();
        loop {
            let (is_stopped, mut pause) = (self.context.stop.is_cancelled(), None);
            if remote.has_failed() {
                state.fatal.get_or_insert(Error::failed("a bug in runner has ended its jobs"));
                self.context.stop.cancel();
                state.remote_trials.clear();
            }
            if (is_stopped || !state.is_backed_up())
                && let Some(arrival) = state.arrivals.pop_front()
            {
                return Some(Work::Receive(arrival));
            } else if !is_stopped && remote.has_room() {
                match self.plan_group(&mut state) {
                    Ok(group) => {
                        return Some(Work::Send(group, self.planner.lock().trials_ahead()));
                    }
                    Err(wanted) => pause = wanted,
                }
            }
            let is_done = is_stopped || (state.is_planned_out && state.uncommitted.is_empty());
            if is_done && state.remote_trials.is_empty() {
                self.shared.changed.notify_all();
                return None;
            } else if !state.uncommitted.is_empty() && (remote.has_room() || state.is_backed_up()) {
                flush();
            }
            self.shared
                .changed
                .wait_for(&mut state, pause.map_or(ROOM_TICK, |it| it.min(ROOM_TICK)));
        }
    }

    /// The next trial with those that are compared with it.
    fn plan_group(&self, state: &mut State) -> Result<Vec<(TrialId, Trial)>, Option<Duration>> {
        let mut trials = vec![self.plan(state)?];
        while self.planner.lock().is_next_paired() {
            let Ok(trial) = self.plan(state) else { break };
            trials.push(trial);
        }
        let ids = state.next_id..state.next_id + trials.len() as TrialId;
        state.next_id = ids.end;
        state.remote_trials.extend(ids.clone());
        Ok(ids.zip(trials).collect())
    }

    /// Notes that a trial has run, and that it holds this many bytes until it is committed.
    pub(super) fn has_run(&self, id: TrialId, bytes: usize) {
        let state = &mut *self.shared.state.lock();
        state.running.remove(&id);
        state.remote_trials.remove(&id);
        state.uncommitted.insert(id, bytes);
    }

    /// Tells the planner of trials that are committed.
    pub(super) fn observe(&self, reports: &[Report]) {
        let state = &mut *self.shared.state.lock();
        for report in reports {
            state.uncommitted.remove(&report.id);
            self.planner.lock().observe(&report.trial, &report.seen, self.now());
        }
        if self.planner.lock().is_over() {
            self.context.stop.cancel();
        }
        self.shared.changed.notify_all();
    }

    /// The next trial, or how soon the planner wants to be asked again.
    fn plan(&self, state: &mut State) -> Result<Trial, Option<Duration>> {
        if state.is_planned_out || state.is_backed_up() {
            return Err(None);
        }
        match self.planner.lock().next(self.now()) {
            Next::Run(trial) => return Ok(trial),
            Next::Wait(pause) => return Err(pause),
            Next::Done => {}
            Next::GiveUp(cause) => {
                state.fatal.get_or_insert(Error::failed(cause).with("the run gives up"));
                self.context.stop.cancel();
            }
        }
        state.is_planned_out = true;
        Err(None)
    }

    fn start(&self, state: &mut State, worker: usize, trial: Trial) -> Work {
        let (job, id) = (self.context.job, state.next_id);
        let solver_type = job.solvers.list[trial.solver].solver_type;
        let is_timed = job.options.effort.work.is_none() || solver_type == SolverType::Program;
        let (row, deadline) =
            (job.monitor.row_of(&trial), is_timed.then(|| Instant::now() + trial.limit));
        // No worker may join a probe, since the extra thread would make it look better than the
        // other probes.
        let will_be_joinable = solver_type == SolverType::Anytime
            && !matches!(trial.purpose, Purpose::FirstAnswer | Purpose::Probe);
        state.running.insert(id, Running { row, deadline, will_be_joinable, search: None });
        (state.next_id, state.busy_workers) = (id + 1, state.busy_workers + 1);
        job.monitor.apply(Event::Working { worker, row, deadline, host: None });
        Work::Trial(id, trial)
    }

    fn now(&self) -> Moment {
        let left = self.context.job.options.night.map(|night| night.remaining());
        Moment { elapsed: self.began.elapsed(), left }
    }
}

impl QueueState {
    pub(super) fn offer_search(&self, id: TrialId, search: Arc<dyn SharedSearch>) {
        if let Some(running) =
            self.state.lock().running.get_mut(&id).filter(|it| it.will_be_joinable)
        {
            (running.search, running.will_be_joinable) = (Some(search), false);
        }
        self.changed.notify_all();
    }

    pub(super) fn has_returned(&self, arrival: Arrival) {
        self.state.lock().arrivals.push_back(arrival);
        self.changed.notify_one();
    }

    /// Whether any trial has yet to come back from another machine.
    pub(super) fn has_remote_trials(&self) -> bool {
        let state = self.state.lock();
        state.remote_trials.len() > state.arrivals.len()
    }

    /// Stops the run with this error, because no further trial could succeed.
    pub(super) fn give_up(&self, error: Error) {
        self.state.lock().fatal.get_or_insert(error);
        self.stop.cancel();
    }

    pub(super) fn fatal(&self) -> Option<Error> {
        self.state.lock().fatal.clone()
    }
}

impl State {
    fn is_backed_up(&self) -> bool {
        self.uncommitted.len() >= MOST_UNCOMMITTED.0
            || self.uncommitted.values().sum::<usize>() >= MOST_UNCOMMITTED.1
    }

    /// Joins the search with the fewest threads that still takes one.
    fn join_search(&mut self) -> Option<(Work, usize, Option<Instant>)> {
        loop {
            let searching = self.running.values_mut().filter(|it| it.search.is_some());
            let running = searching.min_by_key(|it| it.search.as_ref().map(|it| it.threads()))?;
            let search = running.search.take()?;
            if let Some(number) = search.join() {
                running.search = Some(search.clone());
                return Some((Work::Join(search, number), running.row, running.deadline));
            }
        }
    }
}
