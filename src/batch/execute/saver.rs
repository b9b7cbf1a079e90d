//! Takes answers to the store, with patience for a disk or a task that is away.

use std::sync::atomic::Ordering;
use std::thread;
use std::time::{Duration, Instant};

use super::message::{Candidate, Message, Report};
use super::workshop::Workshop;
use crate::base::Error;
use crate::store::{Judge, Offered};
use crate::tasks::TaskFile;

/// The pauses between tries double from this one, and last about 16 seconds in all.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const RETRIES: u32 = 6;
/// Saves in a row that may find the disk unwritable before the run gives up.
const MOST_DISK_FAULTS: u32 = 8;

/// One try at a gain. The trial's record will carry the error if it lasts.
pub(super) fn save_gain(shop: &Workshop, task: usize, gain: Candidate) -> Option<Candidate> {
    let kept = shop.job.folder.tasks[task].keep(&shop.writer, &gain.task, &gain.entry);
    kept.is_err_and(|error| error.may_pass()).then_some(gain)
}

/// Saves a trial's answer, and completes its record with what the store says.
pub(super) fn save_result(shop: &Workshop, report: &mut Report) {
    let record = &mut report.seen.record;
    record.kept = record.start.clone();
    let Some(best) = report.best.take() else { return };
    let file = &shop.job.folder.tasks[report.trial.task];
    let memory = shop.memories.of((report.trial.task, report.trial.variant.purchases.clone()));
    let saved = keep_patiently(shop, file, &best);
    let memory = &mut *memory.lock();
    let is_current = memory.digest == Some(best.task.digest());
    let fault = match saved {
        Ok(Offered { after, conflict, replaced, .. }) => {
            shop.disk_faults.store(0, Ordering::Relaxed);
            if is_current {
                memory.is_unsaved = false;
                let now = (best.entry.digest(), best.entry.score.clone());
                let is_there =
                    replaced || after == best.entry.score && record.start != Some(after.clone());
                memory.kept = if is_there { Some(now) } else { memory.kept.take() };
            }
            record.kept = Some(after);
            conflict
        }
        Err(error) => {
            if is_current {
                shop.memories.hold(memory, &best.entry);
                (memory.is_unsaved, memory.is_recovered) = (true, false);
            }
            count_fault(shop, file, &best, &error);
            Some(file.put_off(&shop.writer, &best.task, &best.entry.bytes, error))
        }
    };
    record.failure = fault.map(|error| error.to_string()).or(record.failure.take());
}

/// A last try at the answers that the disk refused earlier in the run.
pub(super) fn save_leftovers(shop: &Workshop) {
    for ((index, purchases), memory) in shop.memories.unsaved() {
        let (file, memory) = (&shop.job.folder.tasks[index], memory.lock());
        if let (Ok(mut task), Some(entry)) =
            (file.open_with(purchases.as_deref()), shop.memories.own_best(&memory))
            && memory.digest == Some(task.digest())
        {
            task.cancel = shop.abandon.clone();
            if file.keep(&shop.writer, &task, &entry).is_ok_and(|offered| offered.replaced) {
                let text = format!("the answer that scores {} is saved after all", entry.score);
                shop.writer.warn(Error::in_file(file.slot_for(&task).path(), text));
            }
        }
    }
}

fn keep_patiently(shop: &Workshop, file: &TaskFile, best: &Candidate) -> Result<Offered, Error> {
    // Once patience with the disk has run out, each save gets one try until one succeeds.
    let has_patience =
        || !shop.stop.is_cancelled() && shop.disk_faults.load(Ordering::Relaxed) == 0;
    let mut retries = 0;
    loop {
        match file.keep(&shop.writer, &best.task, &best.entry) {
            Err(error) if error.may_pass() && retries < RETRIES && has_patience() => {
                shop.writer.warn(error.with("trying again"));
            }
            kept => return kept,
        }
        let due = Instant::now() + FIRST_PAUSE * (1 << retries);
        while Instant::now() < due && has_patience() {
            thread::sleep(FIRST_PAUSE / 10);
        }
        retries += 1;
    }
}

/// A night goes on through a fault that may pass, as it still holds its answers.
fn count_fault(shop: &Workshop, file: &TaskFile, best: &Candidate, error: &Error) {
    if file.slot.probe(best.entry.bytes.len()).is_ok() {
        return;
    }
    let faults = shop.disk_faults.fetch_add(1, Ordering::Relaxed) + 1;
    if faults >= MOST_DISK_FAULTS && !(error.may_pass() && shop.job.options.night.is_some()) {
        shop.send(Message::Fatal(Error::failed(format_args!("saving keeps failing: {error}"))));
    }
}
