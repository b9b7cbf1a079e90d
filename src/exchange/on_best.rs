//! The key `on_best`: runs the user's command for each task's latest best answer.
//!
//! Nothing is queued on disk. A task is **pending** while its kept answer is not the one for which
//! the command last succeeded. So a kill loses no submission, and a superseded best is skipped.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use serde::Serialize;

use crate::base::{Digest, Error, Stamp};
use crate::process::{Cause, Launch};
use crate::program::{CommandLine, Parameters, Scratch, Values, ending_of, last_message};
use crate::solve::Cancel;
use crate::store::{Entry, Submission};
use crate::tasks::{Folder, OpenTask, TaskFile};

const TIME_LIMIT: Duration = Duration::from_secs(120);
const TICK: Duration = Duration::from_millis(50);
/// The first pause between retries, which then doubles. Pauses are shorter once the run is over.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_LAST_PAUSE: Duration = Duration::from_secs(1);
/// How often every task is checked for answers that other commands have saved.
const SWEEP_EVERY: Duration = Duration::from_secs(30);
/// After the run, it gives up once this many tries in a row have failed over at least this long.
const GIVE_UP_AFTER: (u32, Duration) = (5, Duration::from_secs(4));

/// A task whose best answer `on_best` has not yet submitted.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Pending {
    pub(crate) task: String,
    /// Why the last try failed, if there has been one.
    pub(crate) failure: Option<String>,
}

/// Lists the pending tasks. It runs no judge and no command.
pub(crate) fn pending(folder: &Folder) -> Vec<Pending> {
    let of = |file: &TaskFile| {
        let (command, answer) = (file.kind.settings().on_best.as_ref()?, file.slot.read().ok()??);
        let Submission { done, failure } = file.store.submission(&file.slot);
        let is_invalid = || {
            let task = file.open().ok();
            let verdict = task.and_then(|it| {
                file.store.cached_verdict(&file.slot, &it, Digest::of([&answer[..]]))
            });
            matches!(verdict, Some(Err(_)))
        };
        (done != Some(key(command, &answer)) && !is_invalid())
            .then(|| Pending { task: file.name.clone(), failure })
    };
    folder.map(of).into_iter().flatten().collect()
}

/// Identifies a submission. It covers the command, so a changed command is run again for every
/// task.
fn key(command: &CommandLine, answer: &[u8]) -> Digest {
    Digest::of([command.line.as_bytes(), answer])
}

/// Submits answers, one at a time. `changed` delivers the indices of tasks whose answers may have
/// changed. Once it closes, the pending tasks get their last retries.
pub(crate) fn serve(folder: &Folder, changed: &Receiver<usize>, cancel: &Cancel) {
    let (due, done, stamps) = Default::default();
    let mut submitter = Submitter { folder, cancel, due, done, stamps };
    let (mut next_sweep, mut wait) = (Instant::now(), Duration::ZERO);
    while !cancel.is_cancelled() {
        match changed.recv_timeout(wait) {
            Ok(place) => changed.try_iter().chain([place]).for_each(|it| submitter.add(it)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return submitter.finish(),
        }
        if Instant::now() >= next_sweep {
            submitter.add_changed();
            next_sweep = Instant::now() + SWEEP_EVERY;
        }
        wait = submitter.try_next(LONGEST_PAUSE).map_or(TICK, |_| Duration::ZERO);
    }
}

struct Submitter<'a> {
    folder: &'a Folder,
    cancel: &'a Cancel,
    /// The tasks to look at: since when each has waited, and its failures in a row.
    due: BTreeMap<usize, (Instant, u32)>,
    /// What this command has submitted, in case the store cannot record it.
    done: HashMap<usize, Digest>,
    /// Each answer file as `add_changed` last saw it; None for a missing one.
    stamps: HashMap<usize, Option<Stamp>>,
}

impl Submitter<'_> {
    /// Goes on until nothing is pending, or nothing has succeeded for a while.
    fn finish(mut self) {
        self.add_changed();
        let (mut failures, mut since) = (0, Instant::now());
        while !self.due.is_empty()
            && !self.cancel.is_cancelled()
            && (failures < GIVE_UP_AFTER.0 || since.elapsed() < GIVE_UP_AFTER.1)
        {
            match self.try_next(LONGEST_LAST_PAUSE) {
                Some(true) => (failures, since) = (0, Instant::now()),
                Some(false) => failures += 1,
                None => std::thread::sleep(TICK),
            }
        }
    }

    /// Adds the tasks whose answer files are not as they were at the last call.
    fn add_changed(&mut self) {
        for (place, file) in self.folder.tasks.iter().enumerate() {
            let stamp = Stamp::of(file.slot.path());
            if self.stamps.insert(place, stamp) != Some(stamp) {
                self.add(place);
            }
        }
    }

    fn add(&mut self, place: usize) {
        if self.folder.tasks[place].kind.settings().on_best.is_some() {
            self.due.entry(place).or_insert_with(|| (Instant::now(), 0));
        }
    }

    /// Submits the task that has been due longest, and returns whether that succeeded. None if no
    /// task is due.
    fn try_next(&mut self, longest_pause: Duration) -> Option<bool> {
        let pause = |failures: u32| (FIRST_PAUSE * (1 << failures.min(10) >> 1)).min(longest_pause);
        let times = self
            .due
            .iter()
            .map(|(&place, &(since, failures))| (since + pause(failures), place, failures));
        let (_, place, failures) = times.min().filter(|(due, ..)| *due <= Instant::now())?;
        self.due.remove(&place);
        let file = &self.folder.tasks[place];
        let Err(cause) = self.submit(place, file) else { return Some(true) };
        if !self.cancel.is_cancelled() {
            file.store.warn(Error::in_file(&file.path, &cause).with("trying again"));
            let submission =
                Submission { failure: Some(cause), ..file.store.submission(&file.slot) };
            file.store.record_submission(&file.slot, &submission);
            self.due.insert(place, (Instant::now(), failures + 1));
        }
        Some(false)
    }

    fn submit(&mut self, place: usize, file: &TaskFile) -> Result<(), String> {
        let Some(command) = &file.kind.settings().on_best else { return Ok(()) };
        let Some(answer) = file.slot.read().map_err(|error| error.to_string())? else {
            return Ok(());
        };
        let done = Some(key(command, &answer));
        if file.store.submission(&file.slot).done.or(self.done.get(&place).copied()) == done {
            return Ok(());
        }
        let mut task = file.open().map_err(|error| error.to_string())?;
        task.cancel = self.cancel.clone();
        // A file that has been put back, as by `git checkout`, is not submitted if a better answer
        // is archived.
        let kept = file.settle(&task).map_err(|error| error.to_string())?;
        let has_changed = || file.slot.read().is_ok_and(|now| now.as_ref() != Some(&answer));
        if let Some(entry) = kept.valid().filter(|_| !has_changed()) {
            self.run(command, &task, &entry)?;
            file.store.record_submission(&file.slot, &Submission { done, failure: None });
            self.done.extend(done.map(|done| (place, done)));
        }
        if has_changed() {
            self.add(place);
        }
        Ok(())
    }

    fn run(&self, command: &CommandLine, task: &OpenTask, entry: &Entry) -> Result<(), String> {
        let cannot_start =
            |cause: &dyn ToString| format!("on_best cannot start: {}", cause.to_string());
        let scratch =
            &Scratch::new(&task.path, &task.bytes, None).map_err(|it| cannot_start(&it))?;
        scratch.write(&scratch.answer(), &entry.bytes).map_err(|it| cannot_start(&it))?;
        let parameters =
            &Parameters::from([("score".into(), entry.score.to_string().replace(' ', "-"))]);
        let launch = command.launch(&Values { scratch, seed: 0, limit: TIME_LIMIT, parameters });
        let launch =
            Launch { time_limit: Some(TIME_LIMIT), input: Some(scratch.answer()), ..launch };
        let exit = command
            .spawn(&launch)
            .map_err(|it| cannot_start(&it))?
            .wait(|| self.cancel.is_cancelled());
        match exit.cause {
            Cause::Exited(0) => Ok(()),
            cause => Err(format!("on_best {}{}", ending_of(cause), last_message(&exit))),
        }
    }
}
