//! The only code that writes an answer file.
//!
//! A save has two steps. [`Store::stage`] judges, decides and writes a draft, on the caller's
//! thread and without a lock. [`Store::commit`] takes any number of staged saves: it archives
//! them in one transaction, and only then renames each draft into place under the folder's lock.
//! If another process has changed the file meanwhile, the answer is staged again.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};

use super::review::Review;
use crate::base::{Digest, Error, fault, folder_of};
use crate::solve::{Ranking, Score};
use crate::store::context::Store;
use crate::store::database::{Change, Judgement, TaskKey, now, object_path};
use crate::store::disk::{self, Draft};
use crate::store::judge::{Judge, Judged};
use crate::store::score_cache::SlotVersion;
use crate::store::slot::{Kept, Slot};

/// A batch with more new answers than this syncs only the archive, not each file. If a power cut
/// then leaves a file empty, the next run restores it from the archive.
const MOST_SYNCED_FILES: usize = 2;

/// The result of a save.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Offered {
    /// The score of the valid answer that was in the slot, if any.
    pub(crate) before: Option<Score>,
    /// What the slot holds now.
    pub(crate) kept: Kept,
    pub(crate) replaced: bool,
    /// Set if the new answer and the old could not be ranked. The command must then fail.
    pub(crate) conflict: Option<Error>,
}

impl Offered {
    pub(crate) fn after(&self) -> Option<&Score> {
        if let Kept::Valid(entry) = &self.kept { Some(&entry.score) } else { None }
    }
}

/// A save that is decided, and has changed nothing yet.
pub(crate) struct Staged {
    slot: Slot,
    /// The rows for the archive. They are written even if the decision failed, so the new answer is
    /// not lost.
    changes: Vec<Change>,
    decision: Result<Decision, Error>,
}

struct Decision {
    offered: Offered,
    /// The slot as it was read.
    seen: SlotVersion,
    replacement: Option<Replacement>,
}

struct Replacement {
    draft: Draft,
    digest: Digest,
    /// What the user is told once it is in place.
    warning: Option<String>,
}

impl Store {
    /// What the slot holds, judged now. It changes nothing.
    pub(crate) fn load(&self, slot: &Slot, judge: &dyn Judge) -> Result<Kept, Error> {
        let mut review = Review::open(self, slot, judge)?;
        review.judge_file()?;
        let best = if self.prefers_archive() { review.best()? } else { review.seen.file };
        Ok(best.map_or(Kept::Missing, |best| review.describe(best)))
    }

    /// Puts the best archived answer in the slot, and returns it.
    pub(crate) fn settle(&self, slot: &Slot, judge: &dyn Judge) -> Result<Kept, Error> {
        self.commit_one(|| self.stage(slot, judge, None)).map(|offered| offered.kept)
    }

    /// Archives `new`, and puts it in the slot if it is the best.
    pub(crate) fn offer(
        &self,
        slot: &Slot,
        judge: &dyn Judge,
        new: &Judged,
    ) -> Result<Offered, Error> {
        self.commit_one(|| self.stage(slot, judge, Some(new)))
    }

    pub(crate) fn stage(&self, slot: &Slot, judge: &dyn Judge, new: Option<&Judged>) -> Staged {
        let mut changes = Vec::from_iter(new.into_iter().flat_map(|it| archiving(slot, judge, it)));
        let decision = Review::open(self, slot, judge).and_then(|mut review| {
            let decision = self.decide(&mut review, slot, judge, new);
            changes.append(&mut review.changes);
            decision
        });
        Staged { slot: slot.clone(), changes, decision }
    }

    /// A result for each save, in order. None means that it must be staged again.
    pub(crate) fn commit(&self, saves: Vec<Staged>) -> Vec<Result<Option<Offered>, Error>> {
        let replacing = saves.iter().filter(|save| save.replacement().is_some());
        let folders: BTreeSet<_> =
            replacing.clone().map(|it| it.slot.path().with_file_name("-")).collect();
        let is_archived = self.write_changes(saves.iter().flat_map(|save| &save.changes))
            && (folders.is_empty() || self.own().sync().is_ok());
        let syncs_files = !is_archived || replacing.count() <= MOST_SYNCED_FILES;
        let mut placed = Vec::new();
        let finish = |Staged { slot, decision, .. }| {
            let finished = decision.and_then(|decision| {
                self.finish(&slot, decision, (is_archived, syncs_files), &mut placed)
            });
            if finished.is_err() {
                // The archive may now hold a better answer than the file.
                self.score_cache.set(&slot, None);
            }
            finished
        };
        let results = saves.into_iter().map(finish).collect();
        if syncs_files {
            folders.iter().for_each(|file| disk::sync_folder(folder_of(file)));
        }
        // Slots are recorded after the renames. Otherwise a kill in between would look like a
        // deleted file.
        self.write_changes(placed.iter());
        results
    }

    pub(super) fn commit_one(&self, stage: impl Fn() -> Staged) -> Result<Offered, Error> {
        loop {
            if let Some(offered) = self.commit(vec![stage()]).remove(0)? {
                return Ok(offered);
            }
        }
    }

    fn decide(
        &self,
        review: &mut Review,
        slot: &Slot,
        judge: &dyn Judge,
        new: Option<&Judged>,
    ) -> Result<Decision, Error> {
        let new = new.map(|new| review.add_new(new)).transpose()?;
        review.judge_file()?;
        let best = review.best()?;
        let returning = best.filter(|&digest| best != new && review.is_returning(digest));
        let mut decision = self.decision(review, slot, judge, best)?;
        decision.offered.conflict = new.and_then(|new| conflict(review, slot, new));
        if let Some(replacement) = &mut decision.replacement {
            replacement.warning = warning(review, returning);
        }
        Ok(decision)
    }

    /// Stages putting `best` in the slot, whatever it scores.
    pub(super) fn stage_choice(
        &self,
        mut review: Review,
        (slot, judge): (&Slot, &dyn Judge),
        best: Digest,
    ) -> Staged {
        let decision = self.decision(&mut review, slot, judge, Some(best));
        Staged { slot: slot.clone(), changes: review.changes, decision }
    }

    fn decision(
        &self,
        review: &mut Review,
        slot: &Slot,
        judge: &dyn Judge,
        best: Option<Digest>,
    ) -> Result<Decision, Error> {
        let before = review.kept().valid().map(|entry| entry.score);
        let kept = best.map_or(Kept::Missing, |best| review.describe(best));
        let replacement = match best.filter(|_| best != review.seen.file) {
            Some(digest) => {
                judge.prepare_save()?;
                let bytes = review.keep_under_own_key(digest);
                Some(Replacement { draft: self.draft(slot, &bytes)?, digest, warning: None })
            }
            None => None,
        };
        let offered = Offered { before, kept, replaced: replacement.is_some(), conflict: None };
        Ok(Decision { offered, seen: review.seen.clone(), replacement })
    }

    /// Writes the draft. On a full disk, logs are deleted to make room for it.
    fn draft(&self, slot: &Slot, bytes: &[u8]) -> Result<Draft, Error> {
        let is_full = |cause: &io::Error| {
            matches!(cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
        };
        let draft = slot.draft(bytes).or_else(|cause| {
            match is_full(&cause) && self.own().prune(0).is_ok() {
                true => slot.draft(bytes).inspect(|_| {
                    let text =
                        "the disk is full, so the logs of all runs were removed to make room";
                    self.warn(Error::in_file(self.own().folder(), text));
                }),
                false => Err(cause),
            }
        });
        draft.map_err(|cause| cannot_save(slot, cause))
    }

    /// Returns whether they were written.
    fn write_changes<'a>(&self, changes: impl Iterator<Item = &'a Change> + Clone) -> bool {
        if changes.clone().next().is_none() {
            return true;
        }
        let written =
            self.own().write(|it| changes.clone().try_for_each(|change| it.apply(change)));
        written.map_err(|error| self.warn_of_database(error)).is_ok()
    }

    fn finish(
        &self,
        slot: &Slot,
        Decision { offered, mut seen, replacement }: Decision,
        (is_archived, syncs_file): (bool, bool),
        placed: &mut Vec<Change>,
    ) -> Result<Option<Offered>, Error> {
        if let Some(Replacement { draft, digest, warning }) = replacement {
            if syncs_file || !self.has_content(digest) {
                draft.sync().map_err(|cause| cannot_save(slot, cause))?;
            }
            if !self.replace(slot, draft, seen.file, is_archived)? {
                return Ok(None);
            }
            warning.into_iter().for_each(|text| self.warn(Error::in_file(slot.path(), text)));
            let (path, task) = (self.slot_path(slot), seen.task.to_string());
            placed.push(Change::Slot { path, task, answer: Some(digest), changed: now() });
            seen.file = Some(digest);
        }
        let judgement = match &offered.kept {
            Kept::Valid(entry) => Some(Judgement::Scored(entry.score.clone(), entry.standing)),
            Kept::Invalid(reason) => {
                Some(Judgement::Rejected { reason: reason.clone(), retries: 1 })
            }
            Kept::Missing | Kept::Unscored(_) => None,
        };
        self.score_cache.set(slot, Some((seen, judgement)));
        Ok(Some(offered))
    }

    /// Renames the draft into place. False if the file is no longer the `expected` one.
    fn replace(
        &self,
        slot: &Slot,
        draft: Draft,
        expected: Option<Digest>,
        is_archived: bool,
    ) -> Result<bool, Error> {
        let (writing, failed) = (self.writing(), |cause| cannot_save(slot, cause));
        let lock = slot.private_folder().join("lock");
        let _lock =
            writing.locks.acquire(lock, &writing.give_up, &|it| self.warn(it)).map_err(failed)?;
        let old = slot.read()?.map(|bytes| (Digest::of([&bytes[..]]), bytes));
        if old.as_ref().map(|(digest, _)| *digest) != expected {
            return Ok(false);
        }
        // Where the archive had no room for the old file, the file itself moves there.
        if let Some((digest, bytes)) = old.filter(|old| !is_archived || !self.has_content(old.0)) {
            let object = object_path(self.own().folder(), digest);
            disk::link_or_copy(slot.path(), &bytes, &object).map_err(failed)?;
            if !is_archived {
                let text = format!("the answer that it held is in {}", object.display());
                self.warn(Error::in_file(slot.path(), text));
            }
        }
        draft.rename_to(slot.path()).map(|()| true).map_err(failed)
    }

    fn has_content(&self, digest: Digest) -> bool {
        self.own().read(|session| session.has_content(digest)).unwrap_or(false)
    }
}

impl Staged {
    pub(super) fn failed(slot: &Slot, error: Error) -> Self {
        Self { slot: slot.clone(), changes: Vec::new(), decision: Err(error) }
    }

    fn replacement(&self) -> Option<&Replacement> {
        self.decision.as_ref().ok()?.replacement.as_ref()
    }
}

/// The rows that archive a new answer.
fn archiving(slot: &Slot, judge: &dyn Judge, new: &Judged) -> Vec<Change> {
    let key = TaskKey { task: judge.digest().to_string(), name: slot.name() };
    let answer = Digest::of([&**new.bytes()]);
    let judgement = match &new.answer {
        Ok(entry) => Some(Judgement::Scored(entry.score.clone(), entry.standing)),
        Err(refused) => Judgement::of_refusal(&refused.refusal, None),
    };
    let mut changes = vec![
        Change::Content(new.bytes().clone()),
        Change::Answer { key: key.clone(), answer, is_withdrawn: false, changed: now() },
    ];
    let version = new.version.clone();
    changes.extend(judgement.map(|judgement| Change::Judgement {
        key,
        answer,
        version,
        judgement,
    }));
    changes
}

/// Why a new answer and the slot's file cannot be ranked, if that is so.
fn conflict(review: &Review, slot: &Slot, new: Digest) -> Option<Error> {
    let ((score, _), file) = (review.scored(new)?, review.seen.file?);
    let cause = match review.kept() {
        Kept::Unscored(_) => format!(
            "its kind has no judge and its score is not on record, so it stays; the new answer \
             ({score}) is archived, and `runner restore TASK --score {score}` puts it in its place"
        ),
        Kept::Valid(old) if review.ranking(new, file) == Some(Ranking::Conflict) => format!(
            "\"{score}\" conflicts with the kept \"{}\"; `runner restore TASK` lists both",
            old.score
        ),
        _ => return None,
    };
    Some(Error::in_file(slot.path(), cause))
}

/// The warning for a replacement, if any. `returning` is the new file, if it comes from the
/// archive.
fn warning(review: &Review, returning: Option<Digest>) -> Option<String> {
    let is_back = returning.and_then(|digest| review.scored(digest)).map(|(score, _)| {
        format!("an earlier answer that scores {score} is the best, and is back")
    });
    let was = match review.kept() {
        Kept::Invalid(_) => "invalid",
        Kept::Valid(old) if !old.is_trusted() => "an unconfirmed claim",
        _ => return is_back,
    };
    let id = format!("{:.12}", review.seen.file?.to_string());
    let is_back = is_back.map(|text| text + "; ").unwrap_or_default();
    Some(format!(
        "{is_back}the old answer was {was}; \
         `runner restore TASK --answer {id} --output FILE` gives it back"
    ))
}

fn cannot_save(slot: &Slot, cause: io::Error) -> Error {
    let text = format!("cannot save: {cause}");
    match cause.kind() {
        // The lock has already been waited for, so this is not marked for a retry.
        ErrorKind::WouldBlock => Error::in_file(slot.path(), text),
        kind => fault(slot.path(), io::Error::new(kind, text)),
    }
}
