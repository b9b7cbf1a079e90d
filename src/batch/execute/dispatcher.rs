//! Asks the planner for trials, hands them to free workers, and sees their answers saved.
//!
//! Nothing below the workers uses rayon. A rayon thread that waits steals other jobs, which could
//! bury one task's deadline under another task's ten minutes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use rayon::ThreadPoolBuilder;

use super::message::{Candidate, Message, Order, Report, TrialId};
use super::recorder::Recorder;
use super::workshop::{Job, Workshop};
use super::{saver, worker};
use crate::base::Error;
use crate::batch::effort::cpus;
use crate::batch::plan::{Manner, Moment, Next, Planner, Stage, Trial};
use crate::batch::solver::{STACK_BYTES, Search};
use crate::batch::state::Event;
use crate::solve::Cancel;
use crate::store::Journal;

/// Between two looks at the stop flag and at the night's end.
const TICK: Duration = Duration::from_millis(50);
/// The most that a kill loses of answers already found.
const SAVE_EVERY: Duration = Duration::from_millis(500);
/// After the night's end, solvers have this long to finish before they are stopped.
const NIGHT_GRACE: Duration = Duration::from_millis(300);
/// How long judges may go on once the solvers are stopped: by the user, or by the night's end.
const JUDGE_GRACE: Duration = Duration::from_secs(1);
const LAST_JUDGE_GRACE: Duration = Duration::from_secs(5);
/// Trials that may be waiting for their save, beyond one for each worker. It bounds memory.
const BACKLOG: usize = 8;
/// A worker that joins a search is gone until that ends, so it would rather wait this long.
const WORTH_WAITING: Duration = Duration::from_secs(5);

/// Runs trials until the planner is done or the run is stopped. Fails if it had to be given up.
pub(crate) fn execute(
    job: &Job,
    planner: &mut dyn Planner,
    journal: &mut Journal,
    cancel: &Cancel,
) -> Result<(), Error> {
    let (sender, inbox) = unbounded();
    let (shop, threads) = (&Workshop::new(job, journal.path(), cancel, sender), job.threads);
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    let pool = pool.map_err(|cause| {
        Error::cannot_start(format_args!("cannot start {threads} threads: {cause}"))
    })?;
    let (workers, orders): (Vec<_>, Vec<_>) = (0..threads).map(|_| bounded(1)).unzip();
    pool.in_place_scope(|pool| {
        let orders = &orders;
        pool.spawn_broadcast(move |_, thread| {
            shop.watch(|| worker::work(shop, thread.index(), &orders[thread.index()]));
        });
        thread::scope(|scope| {
            let dispatcher = Dispatcher {
                shop,
                scope,
                planner,
                cancel,
                recorder: Recorder::new(journal, job.monitor),
                free: (0..threads).rev().collect(),
                workers,
                cpus: cpus(),
                running: BTreeMap::new(),
                saving: 0,
                next_id: 0,
                began: Instant::now(),
                is_planned_out: false,
                is_syncing: false,
                stopped: None,
                abandon_at: None,
                fatal: None,
            };
            dispatcher.serve(&inbox)
        })
    })
}

/// A trial that a worker is at.
struct Running {
    task: usize,
    deadline: Option<Instant>,
    /// Whether it will soon have a search that others can join.
    will_recruit: bool,
    search: Option<Arc<Search>>,
    /// Its latest gain that is not saved yet, and whether an earlier one is being saved.
    gain: Option<Candidate>,
    is_saving_a_gain: bool,
}

struct Dispatcher<'scope, 'run> {
    shop: &'run Workshop<'run>,
    scope: &'scope Scope<'scope, 'run>,
    planner: &'scope mut dyn Planner,
    cancel: &'run Cancel,
    recorder: Recorder<'scope>,
    workers: Vec<Sender<Order>>,
    free: Vec<usize>,
    cpus: usize,
    running: BTreeMap<TrialId, Running>,
    /// Trials that are solved but not yet saved.
    saving: usize,
    next_id: TrialId,
    began: Instant,
    is_planned_out: bool,
    is_syncing: bool,
    stopped: Option<Instant>,
    abandon_at: Option<Instant>,
    fatal: Option<Error>,
}

impl<'scope, 'run> Dispatcher<'scope, 'run> {
    fn serve(mut self, inbox: &Receiver<Message>) -> Result<(), Error> {
        let mut next_save = Instant::now() + SAVE_EVERY;
        loop {
            self.mind_the_clock();
            let pause = self.give_orders();
            if self.is_planned_out && self.running.is_empty() && self.saving == 0 {
                break;
            }
            let first = inbox.recv_timeout(pause.map_or(TICK, |pause| pause.min(TICK))).ok();
            first.into_iter().chain(inbox.try_iter()).for_each(|message| self.handle(message));
            if Instant::now() >= next_save {
                self.save_gains();
                next_save = Instant::now() + SAVE_EVERY;
            }
        }
        self.save_leftovers();
        self.recorder.finish(self.cancel.is_cancelled() || self.fatal.is_some());
        self.fatal.map_or(Ok(()), Err)
    }

    fn now(&self) -> Moment {
        let left = self.shop.job.options.night.map(|night| night.remaining());
        Moment { elapsed: self.began.elapsed(), left }
    }

    /// Deadlines are on the steady clock, which stands still while the machine sleeps. So the
    /// night's end is enforced here too.
    fn mind_the_clock(&mut self) {
        let (shop, now) = (self.shop, Instant::now());
        if shop.job.options.night.is_some_and(|night| night.remaining_with(NIGHT_GRACE).is_zero()) {
            shop.stop.cancel();
        }
        if shop.stop.is_cancelled() {
            let is_urgent = self.cancel.is_cancelled() || self.fatal.is_some();
            let last = *self.stopped.get_or_insert(now) + LAST_JUDGE_GRACE;
            let at = if is_urgent { last.min(now + JUDGE_GRACE) } else { last };
            self.abandon_at = Some(self.abandon_at.map_or(at, |earlier| earlier.min(at)));
            self.is_planned_out = true;
        }
        if self.abandon_at.is_some_and(|at| now >= at) {
            shop.abandon.cancel();
        }
    }

    /// Returns how soon the planner wants to be asked again.
    fn give_orders(&mut self) -> Option<Duration> {
        let mut pause = None;
        while !self.is_planned_out && !self.free.is_empty() {
            if self.saving >= self.workers.len() + BACKLOG {
                return None;
            }
            match self.planner.next(self.now()) {
                Next::Run(trial) => self.start(trial),
                Next::Done => self.is_planned_out = true,
                Next::GiveUp(cause) => self.give_up(Error::failed(cause).with("the run gives up")),
                Next::Wait(wanted) => {
                    pause = wanted;
                    break;
                }
            }
        }
        // A trial that is about to be observed may bring work, and one about to recruit wants its part.
        let is_settled = self.saving == 0 && !self.running.values().any(|it| it.will_recruit);
        if is_settled && pause.is_none_or(|pause| pause > WORTH_WAITING) {
            self.send_help();
        }
        pause
    }

    fn start(&mut self, trial: Trial) {
        let (job, id, task) = (self.shop.job, self.next_id, trial.task);
        let manner = job.solvers[task].manner();
        let is_timed = job.options.effort.work.is_none() || manner == Manner::Program;
        let deadline = is_timed.then(|| Instant::now() + trial.limit);
        let will_recruit =
            manner == Manner::Anytime && trial.stage == Stage::Main && !trial.is_a_probe;
        let running = Running {
            task,
            deadline,
            will_recruit,
            search: None,
            gain: None,
            is_saving_a_gain: false,
        };
        self.running.insert(id, running);
        self.next_id += 1;
        self.order(Order::Try(id, trial), task, deadline);
    }

    /// Free workers join the searches with the fewest lanes, for as long as a CPU is free too.
    fn send_help(&mut self) {
        while !self.free.is_empty() && self.workers.len() - self.free.len() < self.cpus {
            let searching = self.running.values_mut().filter(|it| it.search.is_some());
            let Some(running) = searching.min_by_key(|it| it.search.as_ref().map(|it| it.lanes()))
            else {
                return;
            };
            let joined = running.search.take().and_then(|search| Some((search.join()?, search)));
            if let Some((lane, search)) = joined {
                running.search = Some(search.clone());
                let (task, deadline) = (running.task, running.deadline);
                self.order(Order::Help(search, lane), task, deadline);
            }
        }
    }

    fn order(&mut self, order: Order, task: usize, deadline: Option<Instant>) {
        let worker = self.free.pop().expect("orders are given only while a worker is free");
        self.shop.job.monitor.apply(Event::Working { worker, task, deadline });
        self.workers[worker].send(order).expect("the orders outlive the dispatcher");
    }

    fn handle(&mut self, message: Message) {
        let shop = self.shop;
        match message {
            Message::Free(worker) => {
                shop.job.monitor.apply(Event::Idle { worker });
                self.free.push(worker);
            }
            Message::Recruiting(id, search) => {
                if let Some(running) = self.running.get_mut(&id) {
                    (running.search, running.will_recruit) = (Some(search), false);
                }
            }
            Message::Gain(id, gain) => {
                if let Some(running) = self.running.get_mut(&id) {
                    let (task, score) = (running.task, gain.entry.score.clone());
                    shop.job.monitor.apply(Event::Found { task, score });
                    running.gain = Some(Candidate::better(running.gain.take(), gain));
                }
            }
            Message::GainSaved(id, unsaved) => {
                if let Some(running) = self.running.get_mut(&id) {
                    running.is_saving_a_gain = false;
                    running.gain = running.gain.take().or(unsaved);
                }
            }
            Message::Solved(report) => self.save(report),
            Message::Saved(report) => {
                self.saving -= 1;
                self.recorder.record(&report);
                self.planner.observe(&report.trial, &report.seen, self.now());
            }
            Message::Synced => self.is_syncing = false,
            Message::Fatal(error) => self.give_up(error),
            Message::Panicked => {
                shop.stop.cancel();
                panic!("a thread of the run has panicked");
            }
        }
    }

    fn save(&mut self, mut report: Box<Report>) {
        self.running.remove(&report.id);
        self.saving += 1;
        let (shop, has_answer) = (self.shop, report.best.is_some());
        let save = move || {
            saver::save_result(shop, &mut report);
            Message::Saved(report)
        };
        if has_answer { self.in_background(save) } else { self.handle(save()) }
    }

    fn save_gains(&mut self) {
        let shop = self.shop;
        let due = self.running.iter_mut().filter(|(_, running)| !running.is_saving_a_gain);
        let due = due.filter_map(|(&id, running)| {
            let gain = running.gain.take()?;
            running.is_saving_a_gain = true;
            Some((id, running.task, gain))
        });
        for (id, task, gain) in due.collect::<Vec<_>>() {
            self.in_background(move || Message::GainSaved(id, saver::save_gain(shop, task, gain)));
        }
        if !std::mem::replace(&mut self.is_syncing, true) {
            self.in_background(move || {
                shop.writer.sync();
                Message::Synced
            });
        }
    }

    /// They may have to wait for a judge, so the clock is still minded.
    fn save_leftovers(&mut self) {
        let (shop, (working, done)) = (self.shop, bounded::<()>(0));
        self.in_background(move || {
            saver::save_leftovers(shop);
            drop(working);
            Message::Synced
        });
        while done.recv_timeout(TICK).is_err_and(|cause| cause.is_timeout()) {
            self.mind_the_clock();
        }
    }

    /// If the system has no thread to spare, the work is done here.
    fn in_background(&self, work: impl FnOnce() -> Message + Send + 'scope) {
        let (shop, (hand_over, handed)) = (self.shop, bounded(1));
        let _ = hand_over.send(work);
        let run = move || {
            shop.watch(|| handed.try_iter().for_each(|work| shop.send(work())));
        };
        if thread::Builder::new().spawn_scoped(self.scope, run.clone()).is_err() {
            run();
        }
    }

    fn give_up(&mut self, error: Error) {
        self.fatal.get_or_insert(error);
        self.shop.stop.cancel();
        self.is_planned_out = true;
    }
}
