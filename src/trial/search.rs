//! Runs a task's built-in strategies, on one thread or on several.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::executor::{Control, SharedSearch, TrialEvent};
use super::spec::{Passes, TrialResult, TrialSpec};
use crate::solve::{self, Answer, Budget, Cancel, Incumbent, MemoryPool, SearchThread};
use crate::store::{Ending, Entry, Judged, Standing};
use crate::tasks::{OpenTask, contain_panic};

/// A thread that joined later than this before the deadline would only have time to set up.
const WORTH_JOINING: Duration = Duration::from_millis(100);

/// One pass of a strategy over one task, as all its threads see it.
struct PassRun {
    /// None under a work limit.
    deadline: Option<Instant>,
    task: Arc<OpenTask>,
    strategy: String,
    pass: usize,
    seed: u64,
    work: u64,
    incumbent: Arc<Incumbent>,
    /// Ends this pass's threads, and no others.
    stop: Cancel,
    proved: AtomicBool,
    ran_out: AtomicBool,
    panic: OnceLock<String>,
    /// The bytes for lack of which the first thread could not start.
    unmet_need: OnceLock<u64>,
    memory: MemoryPool,
    threads: Mutex<Threads>,
    thread_ended: Condvar,
}

/// Once any thread has ended, a new one would end too, so nobody joins.
struct Threads {
    begun: usize,
    ended: usize,
}

impl SharedSearch for PassRun {
    fn join(&self) -> Option<usize> {
        let has_time = self.deadline.is_none_or(|end| Instant::now() + WORTH_JOINING < end);
        let mut threads = self.threads.lock();
        (threads.ended == 0 && has_time && !self.stop.is_cancelled()).then(|| {
            threads.begun += 1;
            threads.begun - 1
        })
    }

    fn threads(&self) -> usize {
        self.threads.lock().begun
    }

    /// Never panics.
    fn run_thread(&self, number: usize) {
        let puzzle = self.task.puzzle().expect("only built-in kinds have strategies");
        let budget = match self.deadline {
            Some(deadline) => Budget::until(deadline, self.stop.clone()),
            None => Budget::of_work(self.work, self.stop.clone()),
        };
        let budget = budget.with_memory(self.memory.clone());
        let seed = self.seed + ((number as u64) << 32);
        let judge = |answer: &str| puzzle.judge(answer);
        let ending = contain_panic(|| {
            let pass = &puzzle.passes(&self.strategy)[self.pass];
            let mut thread = SearchThread::new(budget, seed, &self.incumbent, &judge);
            let ending = (pass.run)(&mut thread);
            thread.budget.unmet_need().filter(|_| number == 0).map(|it| self.unmet_need.set(it));
            ending
        });
        // Under a work limit there is no deadline to share, so the first thread sets the end.
        let ends_all = !matches!(ending, Ok(solve::Ending::Stopped | solve::Ending::GaveUp))
            || (number == 0 && self.deadline.is_none());
        match ending {
            Ok(solve::Ending::Proved) => self.proved.store(true, Ordering::Relaxed),
            Ok(solve::Ending::Stopped) => self.ran_out.store(true, Ordering::Relaxed),
            Ok(solve::Ending::GaveUp) => {}
            Err(panic) => drop(self.panic.set(panic)),
        }
        if ends_all {
            self.stop.cancel();
        }
        self.threads.lock().ended += 1;
        self.thread_ended.notify_all();
    }
}

impl PassRun {
    /// Runs the first thread, and waits for all that have joined.
    fn run_to_end(&self) {
        self.run_thread(0);
        self.thread_ended.wait_while(&mut self.threads.lock(), |it| it.ended < it.begun);
    }

    /// The memory that the search needed, if that is more than the whole budget. One that only
    /// waited too long for others to return memory has not failed.
    fn excess_need(&self) -> Option<u64> {
        self.unmet_need.get().copied().filter(|&bytes| bytes > self.memory.bytes())
    }

    fn fault(&self) -> Option<String> {
        self.panic.get().cloned().or(self.excess_need().map(|bytes| {
            let (needed, budget) = (bytes.div_ceil(1 << 20), self.memory.bytes() >> 20);
            format!("the search needs {needed} MB, and --memory-budget is {budget}")
        }))
    }

    fn ending(&self, stop: &Cancel) -> Ending {
        if self.proved.load(Ordering::Relaxed) {
            Ending::Proved
        } else if !self.ran_out.load(Ordering::Relaxed) {
            Ending::Finished
        } else if stop.is_cancelled() {
            Ending::Cancelled
        } else {
            Ending::Limit
        }
    }
}

pub(super) fn run(
    task: &Arc<OpenTask>,
    spec: &TrialSpec,
    (strategy, wanted, work): (&str, Passes, Option<u64>),
    memory: &MemoryPool,
    control: &Control,
) -> TrialResult {
    let deadline = work.is_none().then(|| Instant::now() + spec.limit);
    let (on_event, judge) = (control.on_event.clone(), task.clone());
    let (began, progress) = (Instant::now(), Arc::new(Mutex::new(Vec::new())));
    let gains = progress.clone();
    let on_gain = move |found: &Answer| {
        gains.lock().extend(found.score.value().map(|it| (began.elapsed().as_secs_f64(), it)));
        on_event(TrialEvent::Improved(as_judged(&judge, found.clone(), Standing::Solved)));
    };
    let incumbent = Arc::new(Incumbent::new(spec.start.as_ref().map(as_answer), on_gain));
    let passes = task.puzzle().expect("only built-in kinds have strategies").passes(strategy);
    let mut result = TrialResult::default();
    for (pass, is_anytime) in passes.iter().map(|pass| pass.anytime).enumerate() {
        let part = if pass + 1 == passes.len() { Passes::Last } else { Passes::Quick };
        if ![part, Passes::All].contains(&wanted) {
            continue;
        }
        let run = Arc::new(PassRun {
            deadline,
            task: task.clone(),
            strategy: strategy.into(),
            pass,
            seed: spec.seed,
            work: work.unwrap_or_default(),
            incumbent: incumbent.clone(),
            stop: control.stop.child(),
            proved: false.into(),
            ran_out: false.into(),
            panic: OnceLock::new(),
            unmet_need: OnceLock::new(),
            memory: memory.clone(),
            threads: Mutex::new(Threads { begun: 1, ended: 0 }),
            thread_ended: Condvar::new(),
        });
        if is_anytime {
            (control.on_event)(TrialEvent::Joinable(run.clone()));
        }
        run.run_to_end();
        result.has_passed_the_budget |= run.excess_need().is_some();
        (result.failure, result.ending) =
            (result.failure.or(run.fault()), run.ending(&control.stop));
        if matches!(result.ending, Ending::Proved | Ending::Cancelled) {
            break;
        }
    }
    let fault = incumbent.fault().map(|it| format!("a bug in runner: an invalid answer: {it}"));
    let proved = incumbent.best().filter(|_| result.ending == Ending::Proved);
    let progress = std::mem::take(&mut *progress.lock());
    TrialResult {
        progress,
        found: incumbent.found().map(|found| as_judged(task, found, Standing::Solved)),
        proved: proved.map(|best| as_judged(task, best, Standing::Proved)),
        failure: result.failure.or(fault),
        ..result
    }
}

fn as_answer(entry: &Entry) -> Answer {
    Answer { score: entry.score.clone(), text: String::from_utf8_lossy(&entry.bytes).into() }
}

fn as_judged(task: &OpenTask, answer: Answer, standing: Standing) -> Judged {
    Judged::accepted(task, Entry { score: answer.score, bytes: answer.text.into(), standing })
}
