//! One attempt on one task: read it, solve it, and hand the result to the writer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;

use super::crew::Worker;
use super::event::Event;
use super::repeat::repeat_command;
use super::shares::Prospect;
use super::solver::{Outcome, Request, Solver, Stage, task_seed};
use super::writer::{Candidate, Message, Report};
use super::{OpenTask, Options, TaskFile, TaskKind};
use crate::base::{Digest, Error};
use crate::solve::{Cancel, Ranking};
use crate::store::{Attempt, Conclusion, Entry, Judge, Kept, Standing};

/// A task that has failed this often in a row is left alone for the rest of the night.
const MOST_FAILURES: u32 = 3;

#[derive(Debug, Clone, Copy)]
pub(super) struct Job {
    pub(super) index: usize,
    pub(super) stage: Stage,
    pub(super) round: u64,
    pub(super) limit: Duration,
}

/// What a run remembers of a task between attempts. The task itself is read afresh each time, so
/// memory grows with the cores and not with the folder.
#[derive(Debug, Default)]
pub(super) struct Progress {
    /// Nothing more is to be tried.
    pub(super) settled: bool,
    /// Whether it has an answer; None until it has been read.
    pub(super) is_solved: Option<bool>,
    pub(super) digest: Option<Digest>,
    pub(super) prospect: Prospect,
    /// Orders tasks by their latest main attempt; 0 for none.
    pub(super) last_reached: usize,
    pub(super) quick_time: Duration,
    /// Main attempts in this run, and how long the last one took.
    pub(super) attempts: u32,
    pub(super) last_time: Duration,
    /// The longest limit that ran out too soon to be of use.
    pub(super) too_short: Duration,
    failures: u32,
    /// This run's own best, which the writer may not have saved yet, or may never save.
    own: Option<Entry>,
}

/// What all workers share.
pub(super) struct Workshop<'a> {
    pub(super) options: &'a Options,
    pub(super) tasks: &'a [TaskFile],
    pub(super) solvers: &'a [Solver<'a>],
    pub(super) cancel: Cancel,
    pub(super) progress: Vec<Mutex<Progress>>,
    pub(super) writer: Sender<Message>,
}

impl Workshop<'_> {
    pub(super) fn progress(&self, task: usize) -> MutexGuard<'_, Progress> {
        self.progress[task].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn tell(&self, event: Event) {
        self.send(Message::Event(event));
    }

    fn send(&self, message: Message) {
        // The writer leaves only after the workers, unless it has panicked.
        if self.writer.send(message).is_err() {
            self.cancel.cancel();
        }
    }

    pub(super) fn attempt(&self, job: Job, worker: &Worker) {
        let (file, began) = (&self.tasks[job.index], Instant::now());
        let is_timed = self.options.effort.work.is_none() || self.is_program(job);
        let record = Attempt {
            task: file.name.clone(),
            kind: file.kind.name().into(),
            goal: if let TaskKind::Own(kind) = &file.kind { Some(kind.goal) } else { None },
            limit: is_timed.then(|| rounded(job.limit)),
            ..Attempt::default()
        };
        let mut report = Report { index: job.index, record, best: None, weight: None };
        let is_worth_a_record =
            self.work(job, began, worker, &mut report).unwrap_or_else(|error| {
                self.progress(job.index).settled = true;
                report.record.failure = Some(error.to_string());
                // A judge that is stopped with the run has not failed.
                !self.cancel.is_cancelled()
            });
        if let Some(error) = self.solvers[job.index].start_failure(&file.kind) {
            return self.send(Message::Fatal(error));
        }
        if is_worth_a_record {
            report.record.seconds = rounded(began.elapsed());
            report.record.repeat = Some(repeat_command(self.options, file, job));
            self.send(Message::Done(Box::new(report)));
        }
    }

    /// Returns false if there was nothing to do but to look at the task.
    fn work(
        &self,
        job: Job,
        began: Instant,
        worker: &Worker,
        report: &mut Report,
    ) -> Result<bool, Error> {
        let Options { effort, fresh, .. } = self.options;
        let (task, kept) = self.open(job, report)?;
        let own = self.progress(job.index).own.clone();
        let start = Entry::better(kept.filter(|_| !fresh), own);
        if start.as_ref().is_some_and(|start| start.standing == Standing::Proved) {
            self.progress(job.index).settled = true;
            report.record.ending = Conclusion::Skipped;
            return Ok(true);
        }
        let solver = self.solvers[job.index];
        if job.stage == Stage::Quick && (start.is_some() || !solver.has_quick_pass()) {
            return Ok(false);
        }
        let (index, stage, limit, cancel) = (job.index, job.stage, job.limit, self.cancel.clone());
        let (seed, work) = (task_seed(effort.seed.wrapping_add(job.round), &task), effort.work);
        let deadline = report.record.limit.map(|_| began + limit);
        let best = report.record.start.clone();
        self.tell(Event::Working { worker: worker.index, task: index, deadline, best });
        let request =
            Request { index, task: task.clone(), stage, start, seed, began, limit, work, cancel };
        let (writer, solved) = (self.writer.clone(), task.clone());
        let on_gain = move |entry| {
            let _ = writer.send(Message::Gain(index, Candidate { task: solved.clone(), entry }));
        };
        let mut outcome = solver.solve(request, worker, on_gain);
        self.tell(Event::Idle { worker: worker.index });
        self.conclude(job, began.elapsed(), &mut outcome, &report.record);
        report.record.seed = seed;
        self.describe(job, &outcome, &mut report.record);
        report.best = outcome.proved.or(outcome.found).map(|entry| Candidate { task, entry });
        Ok(true)
    }

    /// Reads the task, and its best answer if that can be trusted.
    fn open(&self, job: Job, report: &mut Report) -> Result<(Arc<OpenTask>, Option<Entry>), Error> {
        let file = &self.tasks[job.index];
        let mut task = file.open()?;
        task.cancel = self.cancel.clone();
        let task = Arc::new(task);
        report.weight = task.contest_weight();
        (report.record.digest, report.record.purchases) =
            (task.digest().to_string(), task.purchases.clone());
        let kept = self.kept(job, &task)?.filter(Entry::is_trusted);

        let mut progress = self.progress(job.index);
        if progress.digest.replace(task.digest()) != Some(task.digest()) {
            progress.own = None;
        }
        let best = Entry::better(kept.clone(), progress.own.clone());
        report.record.start = best.map(|best| best.score);
        progress.is_solved = Some(report.record.start.is_some());
        progress.prospect.area = task.area();
        Ok((task, kept))
    }

    /// The kept answer, or a better one from before the tasks were mirrored, which is copied in.
    fn kept(&self, job: Job, task: &Arc<OpenTask>) -> Result<Option<Entry>, Error> {
        let file = &self.tasks[job.index];
        let kept = file.slot.load(&**task)?.valid();
        let beside = file.old_slot().filter(|_| !self.options.fresh);
        let old = match beside.map_or(Ok(Kept::Missing), |slot| slot.load(&**task)) {
            Ok(Kept::Valid(old)) => old,
            Ok(Kept::Missing | Kept::Invalid(_)) => return Ok(kept),
            Err(error) => {
                self.tell(Event::Warning(error));
                return Ok(kept);
            }
        };
        if kept.as_ref().is_some_and(|kept| old.against(kept) != Ranking::Better) {
            return Ok(kept);
        }
        self.send(Message::Gain(job.index, Candidate { task: task.clone(), entry: old.clone() }));
        Ok(Some(old))
    }

    /// Settles how the attempt ended, and what that means for later ones.
    fn conclude(&self, job: Job, took: Duration, outcome: &mut Outcome, record: &Attempt) {
        let mut progress = self.progress(job.index);
        let ran_out = outcome.ending == Conclusion::Limit;
        let is_empty_handed = outcome.found.is_none();
        progress.is_solved = Some(record.start.is_some() || !is_empty_handed);
        progress.own = Entry::better(progress.own.take(), outcome.found.clone());
        progress.settled = outcome.ending == Conclusion::Proved;
        let has_no_time_left = record.limit.is_some() && took >= job.limit;
        progress.settled |= has_no_time_left && self.options.night.is_none();
        if job.stage == Stage::Quick && !progress.settled {
            (progress.quick_time, outcome.ending) = (took, Conclusion::Quick);
            return;
        }
        let night_is_over =
            self.options.night.is_some_and(|night| night.remaining() < job.limit / 20);
        if ran_out && is_empty_handed && night_is_over && self.is_program(job) {
            (outcome.ending, outcome.failure) = (Conclusion::Cancelled, None);
        }
        if progress.is_solved == Some(false) && outcome.ending != Conclusion::Cancelled {
            outcome.failure = outcome.failure.take().or(Some(outcome.lack_of_answer().into()));
        }
        (progress.attempts, progress.last_time) = (progress.attempts + 1, took);
        progress.failures = if outcome.failure.is_some() { progress.failures + 1 } else { 0 };
        let gave_up = outcome.ending == Conclusion::Finished && !self.is_program(job);
        progress.settled |= gave_up || progress.failures == MOST_FAILURES;
        if ran_out && (is_empty_handed || !self.solvers[job.index].is_open_ended()) {
            progress.too_short = job.limit;
        }
        let own = outcome.found.as_ref().map(|found| &found.score).or(record.start.as_ref());
        progress.prospect.learn(took.as_secs_f64(), record.start.as_ref(), own);
        if progress.settled || self.options.night.is_none() {
            progress.own = None;
        }
    }

    /// Fills in the record, and keeps what the user needs in order to look into a failure.
    fn describe(&self, job: Job, outcome: &Outcome, record: &mut Attempt) {
        let file = &self.tasks[job.index];
        record.own = outcome.found.as_ref().map(|found| found.score.clone());
        record.ending = outcome.ending;
        if !outcome.stderr.is_empty() {
            let suffix = if outcome.failure.is_some() { ".failed.log" } else { ".log" };
            let log = file.slot.keep_log(suffix, &outcome.stderr).ok();
            record.log = log.map(|log| log.to_string_lossy().into_owned());
        }
        let rejected =
            outcome.rejected.as_ref().and_then(|it| file.slot.keep_log(".invalid", it).ok());
        let unjudged = outcome.unjudged.as_ref().and_then(|it| file.slot.set_aside(it).ok());
        let copy =
            rejected.or(unjudged).map(|path| format!(" (the answer is in {})", path.display()));
        record.failure = outcome.failure.as_ref().map(|cause| {
            Error::in_file(&file.path, format_args!("{cause}{}", copy.unwrap_or_default()))
                .to_string()
        });
    }

    fn is_program(&self, job: Job) -> bool {
        matches!(self.solvers[job.index], Solver::Program(_))
    }
}

/// Seconds, to the microsecond, which keeps the journal short.
pub(super) fn rounded(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e6
}
