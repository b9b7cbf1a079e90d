//! Runs a task's built-in strategies, on one lane or on several.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::OpenTask;
use super::crew::Worker;
use super::solver::{Outcome, Request, Stage};
use super::task::contain_panic;
use crate::solve::{Answer, Budget, Cancel, Ending, Incumbent, Lane};
use crate::store::{Conclusion, Entry, Standing};

/// A lane that joined later than this before the deadline would only have time to set up.
const WORTH_JOINING: Duration = Duration::from_millis(100);

/// One pass over one task, as all its lanes see it.
pub(super) struct Search {
    pub(super) index: usize,
    /// None under a work limit.
    pub(super) deadline: Option<Instant>,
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
}

impl Search {
    pub(super) fn wants_help(&self) -> bool {
        let has_time = |deadline| Instant::now() + WORTH_JOINING < deadline;
        !self.stop.is_cancelled() && self.deadline.is_none_or(has_time)
    }

    /// Never panics.
    pub(super) fn run_lane(&self, lane: usize) {
        let puzzle = self.task.puzzle().expect("only built-in kinds have strategies");
        let budget = match self.deadline {
            Some(deadline) => Budget::until(deadline, self.stop.clone()),
            None => Budget::of_work(self.work, self.stop.clone()),
        };
        let seed = self.seed + ((lane as u64) << 32);
        let judge = |answer: &str| puzzle.judge(answer);
        let ending = contain_panic(|| {
            let pass = &puzzle.passes(&self.strategy)[self.pass];
            (pass.run)(&mut Lane::new(budget, seed, &self.incumbent, &judge))
        });
        // Under a work limit there is no deadline to share, so the first lane sets the end.
        let ends_all = !matches!(ending, Ok(Ending::Stopped | Ending::GaveUp))
            || (lane == 0 && self.deadline.is_none());
        match ending {
            Ok(Ending::Proved) => self.proved.store(true, Ordering::Relaxed),
            Ok(Ending::Stopped) => self.ran_out.store(true, Ordering::Relaxed),
            Ok(Ending::GaveUp) => {}
            Err(panic) => drop(self.panic.set(panic)),
        }
        if ends_all {
            self.stop.cancel();
        }
    }

    fn conclusion(&self, cancel: &Cancel) -> Conclusion {
        if self.proved.load(Ordering::Relaxed) {
            Conclusion::Proved
        } else if !self.ran_out.load(Ordering::Relaxed) {
            Conclusion::Finished
        } else if cancel.is_cancelled() {
            Conclusion::Cancelled
        } else {
            Conclusion::Limit
        }
    }
}

pub(super) fn solve(
    strategy: &str,
    request: Request,
    worker: &Worker,
    on_gain: impl Fn(Entry) + Send + Sync + 'static,
) -> Outcome {
    let start = request.start.as_ref().map(as_answer);
    let incumbent = Arc::new(Incumbent::new(start, move |found| on_gain(as_entry(found.clone()))));
    let passes =
        request.task.puzzle().expect("only built-in kinds have strategies").passes(strategy);
    let mut outcome = Outcome::default();
    for (pass, anytime) in passes.iter().map(|pass| pass.anytime).enumerate() {
        let stage = if pass + 1 == passes.len() { Stage::Main } else { Stage::Quick };
        if ![stage, Stage::Both].contains(&request.stage) {
            continue;
        }
        let search = Arc::new(Search {
            index: request.index,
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
        });
        if anytime {
            worker.lead(&search)
        } else {
            search.run_lane(0)
        }
        outcome.failure = outcome.failure.or(search.panic.get().cloned());
        outcome.ending = search.conclusion(&request.cancel);
        if matches!(outcome.ending, Conclusion::Proved | Conclusion::Cancelled) {
            break;
        }
    }
    let fault = incumbent.fault().map(|it| format!("a bug in runner: an invalid answer: {it}"));
    let proved = incumbent.best().filter(|_| outcome.ending == Conclusion::Proved);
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
