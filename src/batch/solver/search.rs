//! Runs a task's built-in strategies, on one lane or on several.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::request::{Outcome, Passes, Request};
use crate::solve::{
    Answer, Budget, Cancel, Ending as SearchEnding, Incumbent, MemoryPool, SearchThread,
};
use crate::store::{Ending, Entry, Standing};
use crate::tasks::{OpenTask, contain_panic};

/// Hears of a search that other threads may join.
pub(crate) type Recruit<'a> = &'a dyn Fn(&Arc<Search>);

/// A lane that joined later than this before the deadline would only have time to set up.
const WORTH_JOINING: Duration = Duration::from_millis(100);

/// One pass over one task, as all its lanes see it.
pub(crate) struct Search {
    /// None under a work limit.
    deadline: Option<Instant>,
    task: Arc<OpenTask>,
    strategy: String,
    pass: usize,
    seed: u64,
    work: u64,
    incumbent: Arc<Incumbent>,
    /// Ends this search's lanes, and no others.
    stop: Cancel,
    proved: AtomicBool,
    ran_out: AtomicBool,
    panic: OnceLock<String>,
    /// The bytes for lack of which the first lane could not start.
    unmet_need: OnceLock<u64>,
    memory: MemoryPool,
    lanes: Mutex<Lanes>,
    lane_ended: Condvar,
}

/// Once any lane has ended, a new one would end too, so nobody joins.
struct Lanes {
    begun: usize,
    ended: usize,
}

impl Search {
    /// The number of a further lane, which the caller must then run; None if one would not help.
    pub(crate) fn join(&self) -> Option<usize> {
        let has_time = self.deadline.is_none_or(|end| Instant::now() + WORTH_JOINING < end);
        let mut lanes = self.lanes.lock();
        (lanes.ended == 0 && has_time && !self.stop.is_cancelled()).then(|| {
            lanes.begun += 1;
            lanes.begun - 1
        })
    }

    pub(crate) fn lanes(&self) -> usize {
        self.lanes.lock().begun
    }

    /// Never panics.
    pub(crate) fn run_lane(&self, lane: usize) {
        let puzzle = self.task.puzzle().expect("only built-in kinds have strategies");
        let budget = match self.deadline {
            Some(deadline) => Budget::until(deadline, self.stop.clone()),
            None => Budget::of_work(self.work, self.stop.clone()),
        };
        let budget = budget.with_memory(self.memory.clone());
        let seed = self.seed + ((lane as u64) << 32);
        let judge = |answer: &str| puzzle.judge(answer);
        let ending = contain_panic(|| {
            let pass = &puzzle.passes(&self.strategy)[self.pass];
            let mut running = SearchThread::new(budget, seed, &self.incumbent, &judge);
            let ending = (pass.run)(&mut running);
            running.budget.unmet_need().filter(|_| lane == 0).map(|it| self.unmet_need.set(it));
            ending
        });
        // Under a work limit there is no deadline to share, so the first lane sets the end.
        let ends_all = !matches!(ending, Ok(SearchEnding::Stopped | SearchEnding::GaveUp))
            || (lane == 0 && self.deadline.is_none());
        match ending {
            Ok(SearchEnding::Proved) => self.proved.store(true, Ordering::Relaxed),
            Ok(SearchEnding::Stopped) => self.ran_out.store(true, Ordering::Relaxed),
            Ok(SearchEnding::GaveUp) => {}
            Err(panic) => drop(self.panic.set(panic)),
        }
        if ends_all {
            self.stop.cancel();
        }
        self.lanes.lock().ended += 1;
        self.lane_ended.notify_all();
    }

    /// Runs the first lane, and waits for all that have joined.
    fn lead(&self) {
        self.run_lane(0);
        self.lane_ended.wait_while(&mut self.lanes.lock(), |lanes| lanes.ended < lanes.begun);
    }

    fn fault(&self) -> Option<String> {
        // A search that merely waited too long for others to return memory has not failed.
        let too_large = self.unmet_need.get().filter(|&&bytes| bytes > self.memory.bytes());
        self.panic.get().cloned().or(too_large.map(|bytes| {
            let (needed, budget) = (bytes.div_ceil(1 << 20), self.memory.bytes() >> 20);
            format!("the search needs {needed} MB, and --memory-budget is {budget}")
        }))
    }

    fn conclusion(&self, cancel: &Cancel) -> Ending {
        if self.proved.load(Ordering::Relaxed) {
            Ending::Proved
        } else if !self.ran_out.load(Ordering::Relaxed) {
            Ending::Finished
        } else if cancel.is_cancelled() {
            Ending::Cancelled
        } else {
            Ending::Limit
        }
    }
}

pub(super) fn solve(
    strategy: &str,
    request: Request,
    recruit: Recruit,
    on_gain: impl Fn(Entry) + Send + Sync + 'static,
) -> Outcome {
    let start = request.start.as_ref().map(as_answer);
    let incumbent = Arc::new(Incumbent::new(start, move |found| on_gain(as_entry(found.clone()))));
    let passes =
        request.task.puzzle().expect("only built-in kinds have strategies").passes(strategy);
    let mut outcome = Outcome::default();
    for (pass, anytime) in passes.iter().map(|pass| pass.anytime).enumerate() {
        let part = if pass + 1 == passes.len() { Passes::Last } else { Passes::Quick };
        if ![part, Passes::All].contains(&request.passes) {
            continue;
        }
        let search = Arc::new(Search {
            deadline: request.work.is_none().then(|| request.began + request.limit),
            task: request.task.clone(),
            strategy: strategy.into(),
            pass,
            seed: request.seed,
            work: request.work.unwrap_or_default(),
            incumbent: incumbent.clone(),
            stop: request.cancel.child(),
            proved: false.into(),
            ran_out: false.into(),
            panic: OnceLock::new(),
            unmet_need: OnceLock::new(),
            memory: request.memory.clone(),
            lanes: Mutex::new(Lanes { begun: 1, ended: 0 }),
            lane_ended: Condvar::new(),
        });
        if anytime {
            recruit(&search);
        }
        search.lead();
        outcome.failure = outcome.failure.or(search.fault());
        outcome.ending = search.conclusion(&request.cancel);
        if matches!(outcome.ending, Ending::Proved | Ending::Cancelled) {
            break;
        }
    }
    let fault = incumbent.fault().map(|it| format!("a bug in runner: an invalid answer: {it}"));
    let proved = incumbent.best().filter(|_| outcome.ending == Ending::Proved);
    Outcome {
        found: incumbent.found().map(as_entry),
        proved: proved.map(|best| Entry { standing: Standing::Proved, ..as_entry(best) }),
        failure: outcome.failure.or(fault),
        ..outcome
    }
}

fn as_answer(entry: &Entry) -> Answer {
    Answer { score: entry.score.clone(), text: String::from_utf8_lossy(&entry.bytes).into() }
}

fn as_entry(answer: Answer) -> Entry {
    Entry { score: answer.score, bytes: answer.text.into(), standing: Standing::Solved }
}
