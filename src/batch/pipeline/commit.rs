//! The thread that commits: it saves answers and records trials, in batches.
//!
//! A batch is committed when a worker waits for it, or once its first trial has waited 25 ms. One
//! transaction for many trials is what keeps a run of instant trials as fast as its solver. This
//! thread runs no judge: an answer that must be staged again gets a thread of its own.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded};

use super::context::RunContext;
use super::messages::{Message, Report, Save, TrialId};
use super::queue::Queue;
use super::recorder::Recorder;
use crate::base::Error;
use crate::batch::state::Event;
use crate::results::Worth;
use crate::store::{Entry, Offered, Staged, TrialRecord};

const BATCH_DELAY: Duration = Duration::from_millis(25);
/// How often the answers of running trials are saved. A kill loses at most this much of their work.
const SAVE_EVERY: Duration = Duration::from_millis(500);
const PRUNE_EVERY: Duration = Duration::from_secs(30);
/// The pauses between tries at saving double from this one, and last about 16 seconds in all.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const RETRIES: u32 = 6;
/// Saves in a row that may find the disk unwritable before the run gives up.
const MOST_DISK_FAULTS: u32 = 8;

pub(super) struct Committer<'scope, 'a> {
    context: &'a RunContext<'a>,
    queue: &'a Queue<'a>,
    scope: &'scope Scope<'scope, 'a>,
    outbox: Sender<Message>,
    recorder: Recorder<'scope>,
    /// The staged saves of the current batch.
    staged: Vec<(Save, Staged)>,
    finished: Vec<Report>,
    /// Each running trial's latest answer that is not staged yet, and the trials that have reported
    /// an answer.
    improvements: BTreeMap<TrialId, Save>,
    has_improved: HashSet<TrialId>,
    /// The points gained by the saved answers of each trial that is not yet recorded.
    points: HashMap<TrialId, f64>,
    /// Saves that are tried again at these times.
    delayed: Vec<(Instant, Save)>,
    /// Each task's best answer that could not be saved. It gets a last try at the run's end.
    unsaved: BTreeMap<(usize, String), Save>,
    /// Saves that are being staged on a thread of their own.
    staging: Vec<thread::ScopedJoinHandle<'scope, ()>>,
    disk_faults: u32,
    is_draining: bool,
}

impl<'scope, 'a> Committer<'scope, 'a> {
    pub(super) fn new(
        (context, queue): (&'a RunContext<'a>, &'a Queue<'a>),
        scope: &'scope Scope<'scope, 'a>,
        outbox: Sender<Message>,
        recorder: Recorder<'scope>,
    ) -> Self {
        let (staged, finished, improvements, has_improved, points, delayed, unsaved, staging) =
            Default::default();
        Self {
            context,
            queue,
            scope,
            outbox,
            recorder,
            staged,
            finished,
            improvements,
            has_improved,
            points,
            delayed,
            unsaved,
            staging,
            disk_faults: 0,
            is_draining: false,
        }
    }

    /// Returns once the workers have ended and everything is committed.
    pub(super) fn serve(mut self, inbox: &Receiver<Message>) -> Recorder<'scope> {
        let (mut next_save, mut next_prune) =
            (Instant::now() + SAVE_EVERY, Instant::now() + PRUNE_EVERY);
        let mut is_closed = false;
        while !is_closed {
            is_closed = self.collect(inbox, next_save);
            self.commit();
            let now = Instant::now();
            if now >= next_save {
                mem::take(&mut self.improvements).into_values().for_each(|it| self.stage_again(it));
                next_save = now + SAVE_EVERY;
            }
            if now >= next_prune {
                self.context.job.folder.store.prune();
                next_prune = Instant::now() + PRUNE_EVERY;
            }
            let is_stopped = self.context.stop.is_cancelled();
            let due: Vec<_> =
                self.delayed.extract_if(.., |(at, _)| *at <= now || is_stopped).collect();
            due.into_iter().for_each(|(_, save)| self.stage_again(save));
        }
        self.drain(inbox);
        mem::take(&mut self.unsaved).into_values().for_each(|save| self.stage_again(save));
        self.drain(inbox);
        self.recorder
    }

    /// Receives one batch, or waits until `latest`. Returns whether the workers have ended.
    fn collect(&mut self, inbox: &Receiver<Message>, latest: Instant) -> bool {
        let mut deadline = self.delayed.iter().map(|(at, _)| *at).fold(latest, Instant::min);
        // Messages that are waiting are taken even after the deadline.
        while let Ok(message) = inbox.recv_deadline(deadline) {
            match message {
                Message::Close => return true,
                Message::Flush => deadline = Instant::now(),
                message => self.take(message),
            }
            if !self.staged.is_empty() || !self.finished.is_empty() {
                deadline = deadline.min(Instant::now() + BATCH_DELAY);
            } else if Instant::now() >= deadline {
                break;
            }
        }
        false
    }

    fn take(&mut self, message: Message) {
        match message {
            Message::Improved(id, save) => {
                self.has_improved.insert(id);
                self.improvements.insert(id, save);
            }
            Message::Staged(staged) => {
                staged
                    .0
                    .report
                    .iter()
                    .for_each(|report| drop(self.improvements.remove(&report.id)));
                self.staged.push(*staged);
            }
            Message::Finished(report) => self.finished.push(*report),
            Message::Flush | Message::Close => {}
        }
    }

    /// Commits until no save is pending. Delayed saves are tried at once, without their pause.
    fn drain(&mut self, inbox: &Receiver<Message>) {
        self.is_draining = true;
        loop {
            let delayed = mem::take(&mut self.delayed).into_iter().map(|(_, save)| save);
            let waiting: Vec<_> =
                delayed.chain(mem::take(&mut self.improvements).into_values()).collect();
            waiting.into_iter().for_each(|save| self.stage_again(save));
            self.staging.drain(..).for_each(|thread| drop(thread.join()));
            inbox.try_iter().for_each(|message| self.take(message));
            if self.staged.is_empty() && self.finished.is_empty() {
                return;
            }
            self.commit();
        }
    }

    fn commit(&mut self) {
        let (saves, staged): (Vec<_>, Vec<_>) = self.staged.drain(..).unzip();
        for (save, result) in saves.into_iter().zip(self.context.job.folder.store.commit(staged)) {
            match result.transpose() {
                None => self.stage_again(save),
                Some(Ok(offered)) => self.saved(save, offered),
                Some(Err(error)) => self.failed(save, error),
            }
        }
        let mut reports = mem::take(&mut self.finished);
        for report in &mut reports {
            self.has_improved.remove(&report.id);
            report.seen.record.points = self.points.remove(&report.id).unwrap_or_default();
            self.recorder.record(report);
        }
        self.recorder.flush();
        self.queue.observe(&reports);
    }

    fn saved(&mut self, save: Save, offered: Offered) {
        let store = &self.context.job.folder.store;
        self.disk_faults = if offered.replaced { 0 } else { self.disk_faults };
        if offered.replaced {
            self.credit(&save, &offered);
            self.context.job.tell_on_best(save.place);
        }
        if let Some((id, run, record)) = save.running.as_deref()
            && offered.replaced
            && self.has_improved.contains(id)
        {
            let (own, kept) =
                (save.answer.entry().map(|it| it.score.clone()), offered.after().cloned());
            let answer = save.answer.entry().map(Entry::digest);
            // A host's score is shown and recorded only as the judge here has given it.
            let own = if save.answer.is_reported { kept.clone() } else { own };
            let monitor = self.context.job.monitor;
            let row = monitor.row_at(*run, save.place);
            own.iter().cloned().for_each(|score| monitor.apply(Event::Found { row, score }));
            self.recorder.record_interim(*run, TrialRecord { own, kept, answer, ..record.clone() });
        }
        let Some(mut report) = save.report else {
            if let Some(score) =
                offered.after().filter(|_| save.retries > RETRIES && offered.replaced)
            {
                let text = format!("the answer that scores {score} is saved after all");
                store.warn(Error::in_file(&save.task.path, text));
            }
            return;
        };
        let record = &mut report.seen.record;
        // Another trial may have saved an answer meanwhile, which is not this one's gain.
        let is_own_claim = save.task.is_unchecked() && offered.before == record.own;
        if !self.has_improved.contains(&report.id) && !is_own_claim {
            record.start =
                offered.before.clone().filter(|it| it.value().is_some()).or(record.start.take());
        }
        record.kept = offered.after().cloned();
        record.failure = offered.conflict.map(|error| error.to_string()).or(record.failure.take());
        self.finished.push(*report);
    }

    /// Credits a saved answer's gain to its trial. Doing so at the save means that trials which run
    /// at once never claim the same gain.
    fn credit(&mut self, save: &Save, offered: &Offered) {
        let running =
            save.running.as_deref().map(|(id, ..)| *id).filter(|id| self.has_improved.contains(id));
        let own =
            save.answer.entry().map(|entry| &entry.score).filter(|it| offered.after() == Some(it));
        if let Some((id, new)) = save.report.as_ref().map(|report| report.id).or(running).zip(own) {
            let file = &self.context.job.folder.tasks[save.place];
            let gain = Worth::of(file, &save.task).gain(offered.before.as_ref(), new);
            if gain < 0.0 && offered.before.is_some() {
                let text =
                    "the key `points` gives a better score fewer points; check it and `goal`";
                file.store.warn(Error::failed(format_args!("{}: {text}", file.kind.name())));
            }
            *self.points.entry(id).or_default() += gain.max(0.0);
        }
    }

    fn failed(&mut self, mut save: Save, error: Error) {
        let file = &self.context.job.folder.tasks[save.place];
        let Some(entry) = save.answer.entry() else {
            // An answer without a score has been archived, which is all that it was sent for.
            return self.finished.extend(save.report.map(|report| *report));
        };
        // After too many disk faults, each save gets only one try, until one succeeds.
        let may_retry =
            self.disk_faults == 0 && !self.context.stop.is_cancelled() && !self.is_draining;
        if error.is_transient() && save.retries < RETRIES && may_retry {
            file.store.warn(error.with("trying again"));
            save.retries += 1;
            return self
                .delayed
                .push((Instant::now() + FIRST_PAUSE * (1 << (save.retries - 1)), save));
        }
        let Some(mut report) = save.report.take() else { return };
        report.seen.record.failure = Some(error.to_string());
        self.finished.push(*report);
        if file.slot.probe(entry.bytes.len()).is_ok() {
            return;
        }
        self.disk_faults += 1;
        // A night goes on through a transient fault, as it still holds its answers.
        let is_night = self.context.job.options.night.is_some();
        if self.disk_faults >= MOST_DISK_FAULTS && !(error.is_transient() && is_night) {
            self.queue.shared.give_up(Error::failed(format_args!("saving keeps failing: {error}")));
        }
        let key = (save.place, save.task.variant.clone());
        if self
            .unsaved
            .get(&key)
            .and_then(|old| old.answer.entry())
            .is_none_or(|old| entry.beats(old))
        {
            self.unsaved.insert(key, Save { retries: RETRIES + 1, ..save });
        }
    }

    /// Stages a save again on a new thread, or on this one if no thread can be started.
    fn stage_again(&mut self, save: Save) {
        let (context, outbox, (hand_over, handed)) =
            (self.context, self.outbox.clone(), bounded(1));
        let _ = hand_over.send(save);
        let stage =
            move || handed.try_iter().for_each(|save: Save| drop(outbox.send(save.stage(context))));
        self.staging.retain(|thread| !thread.is_finished());
        match thread::Builder::new().spawn_scoped(self.scope, stage.clone()) {
            Ok(thread) => self.staging.push(thread),
            Err(_) => stage(),
        }
    }
}
