//! Brings earlier answers back: by itself where one has become the best, or at the user's word.

use jiff::{SignedDuration, Timestamp};

use super::disk;
use super::earlier::{Earlier, Reason, Record};
use super::entry::{Entry, Judge, Refusal};
use super::files::read_if_present;
use super::slot::{Doubt, Kept, Reading, Slot};
use super::writer::Writer;
use crate::base::Error;
use crate::solve::Ranking;

/// For this long, each run asks the judge again about an answer to which it gave no score.
const BENEFIT_OF_THE_DOUBT: SignedDuration = SignedDuration::from_hours(7 * 24);

/// An earlier answer that is valid for the task as it is now.
#[derive(Debug, Clone)]
pub(crate) struct Former {
    pub(crate) entry: Entry,
    pub(crate) replaced: Timestamp,
    pub(crate) path: std::path::PathBuf,
}

impl Slot {
    /// The earlier answers that the judge accepts now, newest first. It changes nothing.
    pub(crate) fn former(&self, judge: &dyn Judge) -> Result<Vec<Former>, Error> {
        let mut found: Vec<Former> = Vec::new();
        for record in Earlier::of(self).records.into_iter().rev() {
            let Some(bytes) = read_if_present(&record.path)? else { continue };
            match judge.check(&bytes) {
                Ok(entry) if found.iter().any(|it| it.entry.bytes == entry.bytes) => {}
                Ok(entry) => {
                    found.push(Former { entry, replaced: record.filed, path: record.path })
                }
                Err(Refusal::JudgeAway(cause)) => return Err(Error::in_file(&record.path, cause)),
                Err(_) => {}
            }
        }
        Ok(found)
    }
}

/// What the judge made of the earlier answers that might be the best now.
#[derive(Default)]
struct Review {
    best: Option<Entry>,
    /// Those that were waiting, and are of no use once the slot holds the best.
    settled: Vec<Record>,
    /// Whether any that was filed under another version of the task was tried.
    tried_outdated: bool,
    /// Whether the judge gave a verdict on each.
    is_partial: bool,
}

impl Writer {
    /// Makes the slot hold the best valid answer that the store has for it, and returns that.
    pub(crate) fn recover(&self, slot: &Slot, judge: &dyn Judge) -> Result<Kept, Error> {
        loop {
            let reading = slot.read(judge)?;
            let review = review(slot, judge, &reading)?;
            let Some(kept) = self.take_back(slot, judge, review.best, reading)? else { continue };
            review.settled.iter().for_each(|record| drop(disk::remove(&record.path)));
            if review.tried_outdated && !review.is_partial {
                // Without the mark they are merely tried again.
                let _ = Earlier::of(slot).set_tried_on(judge.digest());
            }
            return Ok(kept);
        }
    }

    /// Puts an earlier answer in the slot even if it scores worse. The one that was there can be
    /// restored in its turn, but never returns by itself.
    pub(crate) fn restore(
        &self,
        slot: &Slot,
        judge: &dyn Judge,
        entry: &Entry,
    ) -> Result<(), Error> {
        loop {
            let bytes = read_if_present(slot.path())?;
            let reading = Reading { bytes, kept: Kept::Missing, doubt: None };
            if self.replace(slot, judge, entry, &reading, Some(Reason::Withdrawn))? {
                return Ok(());
            }
        }
    }

    /// What the slot holds once `best` has had its chance. None if the file changed meanwhile.
    fn take_back(
        &self,
        slot: &Slot,
        judge: &dyn Judge,
        best: Option<Entry>,
        reading: Reading,
    ) -> Result<Option<Kept>, Error> {
        let best = best.filter(|best| match &reading.kept {
            Kept::Valid(kept) => best.against(kept) == Ranking::Better,
            Kept::Missing | Kept::Invalid(_) => true,
        });
        let Some(best) = best else {
            let reading = slot.believe(reading)?;
            if let Kept::Valid(kept) = &reading.kept {
                // The note is what later tells a judge's crash from a verdict.
                let _ = self.note(slot, judge, kept, &reading).map_err(|error| self.warn(error));
            }
            return Ok(Some(reading.kept));
        };
        if self.settle(slot, judge, &best, &reading)?.is_none() {
            return Ok(None);
        }
        let text = format!("an earlier answer that scores {} is the best, and is back", best.score);
        self.warn(Error::in_file(slot.path(), text));
        Ok(Some(Kept::Valid(best)))
    }
}

fn review(slot: &Slot, judge: &dyn Judge, reading: &Reading) -> Result<Review, Error> {
    let mut review = Review::default();
    if matches!(reading.doubt, Some(Doubt::OnceScored { is_suspect: false, .. })) {
        return Ok(review);
    }
    let (earlier, task) = (Earlier::of(slot), judge.digest());
    for record in &earlier.records {
        let is_outdated = !record.was_filed_under(task) && !earlier.were_tried_on(task);
        let is_due = match (record.reason, &reading.kept) {
            (Reason::Withdrawn, _) => false,
            (Reason::Waiting, _) if record.was_filed_under(task) => true,
            // Whoever removes an answer means to start afresh.
            (_, Kept::Missing) => false,
            (_, Kept::Invalid(_)) => true,
            (Reason::Doubted, _) if record.was_filed_under(task) => {
                Timestamp::now().duration_since(record.filed) < BENEFIT_OF_THE_DOUBT
            }
            (_, Kept::Valid(_)) => is_outdated,
        };
        let Some(bytes) = is_due.then(|| read_if_present(&record.path)).transpose()?.flatten()
        else {
            continue;
        };
        review.tried_outdated |= is_outdated;
        let verdict = judge.check(&bytes);
        let is_waiting = record.reason == Reason::Waiting && record.was_filed_under(task);
        match verdict {
            Ok(entry) if entry.is_trusted() => {
                review.best = Entry::better(review.best.take(), Some(entry));
            }
            Err(Refusal::JudgeAway(cause)) => {
                return Err(Error::in_file(&record.path, cause).passing());
            }
            Err(Refusal::JudgeFailed(_) | Refusal::Unscored(_)) if is_waiting => {
                let Ok(_) = slot.set_aside(&bytes) else { continue };
            }
            Err(Refusal::JudgeFailed(_)) => review.is_partial = true,
            _ => {}
        }
        review.settled.extend(is_waiting.then(|| record.clone()));
    }
    Ok(review)
}
