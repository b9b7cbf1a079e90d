//! The only code that writes an answer.
//!
//! Judging and writing happen before the folder's lock is taken. Under the lock the file is read
//! once more, and if another process has changed it, all is done again. So no save waits for
//! another's judge. An answer that cannot be compared now waits on disk for the next command.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::{self, ErrorKind};
use std::mem;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::disk::{self, Draft};
use super::earlier::{Earlier, Reason};
use super::entry::{Entry, Judge};
use super::files::{fault, folder_of, read_if_present};
use super::lock::{Lock, Locks};
use super::note::Note;
use super::slot::{Kept, Reading, Slot};
use crate::base::{Digest, Error};
use crate::solve::{Cancel, Ranking, Score};

/// What came of an offer.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Offered {
    /// The score of the valid answer that was there, if any.
    pub(crate) before: Option<Score>,
    /// The score of the answer that is there now.
    pub(crate) after: Score,
    pub(crate) replaced: bool,
    /// Set when the two answers cannot both be true. The command must then fail.
    pub(crate) conflict: Option<Error>,
}

/// One command's hand on the store. Its threads share it.
pub(crate) struct Writer {
    locks: Locks,
    give_up: Cancel,
    on_warning: Box<dyn Fn(Error) + Send + Sync>,
    warned: Mutex<HashSet<Digest>>,
    /// The answer that this command last saved in each slot.
    saved: Mutex<HashMap<PathBuf, Digest>>,
    unsynced: Mutex<BTreeSet<PathBuf>>,
}

impl Writer {
    /// `give_up` ends any wait for a lock. `on_warning` must not wait, and hears each text once.
    pub(crate) fn new(give_up: Cancel, on_warning: impl Fn(Error) + Send + Sync + 'static) -> Self {
        Self {
            locks: Locks::default(),
            give_up,
            on_warning: Box::new(on_warning),
            warned: Mutex::default(),
            saved: Mutex::default(),
            unsynced: Mutex::default(),
        }
    }

    pub(crate) fn warn(&self, warning: Error) {
        if self.warned.lock().insert(Digest::of([warning.to_string().as_bytes()])) {
            (self.on_warning)(warning);
        }
    }

    /// Keeps `new` if it beats what is on disk at this moment.
    pub(crate) fn offer(
        &self,
        slot: &Slot,
        judge: &dyn Judge,
        new: &Entry,
    ) -> Result<Offered, Error> {
        loop {
            let reading = slot.believe(slot.read(judge)?)?;
            if let Some(offered) = self.settle(slot, judge, new, &reading)? {
                return Ok(offered);
            }
        }
    }

    /// Leaves an answer that could not be judged or saved for [`Writer::recover`], and adds its
    /// place to the `cause`. It takes no lock.
    pub(crate) fn put_off(&self, slot: &Slot, task: Digest, answer: &[u8], cause: Error) -> Error {
        let mut earlier = Earlier::of(slot);
        match earlier.file(Reason::Waiting, (task, answer), |path| disk::write_whole(path, answer))
        {
            Ok(path) => {
                earlier.prune(None);
                cause.with(format_args!("the answer waits for the next run in {}", path.display()))
            }
            Err(_) => cause,
        }
    }

    /// Makes the saves so far outlast a power cut. Until then one may bring back the old answer,
    /// whole. One sync for many answers halves the waits for the disk.
    pub(crate) fn sync(&self) {
        let folders = mem::take(&mut *self.unsynced.lock());
        folders.iter().for_each(|folder| disk::sync_folder(folder));
    }

    /// Decides between `new` and what was read. None if the file has changed since.
    pub(super) fn settle(
        &self,
        slot: &Slot,
        judge: &dyn Judge,
        new: &Entry,
        reading: &Reading,
    ) -> Result<Option<Offered>, Error> {
        let old = if let Kept::Valid(old) = &reading.kept { Some(old) } else { None };
        let ranking = old.map_or(Ranking::Better, |old| new.against(old));
        let is_plan = new.score.value().is_some();
        let replaced = ranking == Ranking::Better || (ranking == Ranking::Conflict && is_plan);
        let is_done = match old {
            Some(old) if !replaced => {
                judge.confirm_unchanged()?;
                // A proof holds for every answer with the proved score.
                let proof = if new.score == old.score { new.standing } else { old.standing };
                let noted = Entry { standing: proof.max(old.standing), ..old.clone() };
                self.note(slot, judge, &noted, reading)?
            }
            _ => self.replace(slot, judge, new, reading, None)?,
        };
        if !is_done {
            return Ok(None);
        }
        let loser = if replaced { reading.bytes.as_deref() } else { Some(&*new.bytes) };
        let mut conflict = None;
        match (old, loser) {
            (Some(old), Some(loser)) if ranking == Ranking::Conflict => {
                let aside = slot.set_aside(loser).map_err(|cause| cannot_save(slot, cause))?;
                let (new, old, aside) = (&new.score, &old.score, aside.display());
                let cause = format!("\"{new}\" conflicts with the kept \"{old}\"");
                let cause = format!("{cause}; the loser is in {aside}");
                conflict = Some(Error::in_file(slot.path(), cause));
            }
            (Some(old), _) if !replaced || old.is_trusted() || old.bytes == new.bytes => {}
            (old, Some(loser)) => self.show_the_replaced(slot, loser, old.is_some()),
            (_, None) => {}
        }
        let before = old.map(|old| old.score.clone());
        let after = before.clone().filter(|_| !replaced).unwrap_or_else(|| new.score.clone());
        Ok(Some(Offered { before, after, replaced, conflict }))
    }

    fn show_the_replaced(&self, slot: &Slot, bytes: &[u8], was_a_claim: bool) {
        let was = if was_a_claim { "an unconfirmed claim" } else { "invalid" };
        // It is among the earlier answers in any case.
        if let Ok(aside) = slot.set_aside(bytes) {
            let text = format!("the old answer was {was}; it is now in {}", aside.display());
            self.warn(Error::in_file(slot.path(), text));
        }
    }

    /// Puts `new` in the slot, and files the old answer, for `reason` if one is given. False if
    /// the file has changed since it was read.
    pub(super) fn replace(
        &self,
        slot: &Slot,
        judge: &dyn Judge,
        new: &Entry,
        reading: &Reading,
        reason: Option<Reason>,
    ) -> Result<bool, Error> {
        let failed = |cause| cannot_save(slot, cause);
        let draft = Draft::synced(&slot.private_folder(), &new.bytes).map_err(failed)?;
        let Some(_lock) = self.lock_unchanged(slot, reading)? else { return Ok(false) };
        judge.confirm_unchanged()?;
        let mut earlier = Earlier::of(slot);
        if let Some(old) = reading.bytes.as_deref().filter(|old| **old != *new.bytes) {
            let reason = reason.unwrap_or_else(|| self.reason(slot, judge, reading, &earlier));
            let keep = |to: &Path| disk::duplicate(slot.path(), old, to);
            earlier.file(reason, (judge.digest(), old), keep).map_err(failed)?;
        }
        let rename = || draft.rename_to(slot.path());
        slot.notes().replace(Note::on(new, judge), rename).map_err(failed)?;
        earlier.prune(Some(&new.bytes));
        self.saved.lock().insert(slot.path().to_owned(), saved_as(judge, &new.bytes));
        self.unsynced.lock().insert(folder_of(slot.path()).to_owned());
        Ok(true)
    }

    fn reason(&self, slot: &Slot, judge: &dyn Judge, old: &Reading, earlier: &Earlier) -> Reason {
        let digest = saved_as(judge, old.bytes.as_deref().unwrap_or_default());
        let is_own = self.saved.lock().get(slot.path()) == Some(&digest);
        match old.kept {
            _ if old.doubt.is_some() => Reason::Doubted,
            Kept::Valid(_) if is_own => Reason::Step,
            Kept::Valid(_) if earlier.last_replaced_under(judge.digest()) => Reason::Beaten,
            _ => Reason::Outdated,
        }
    }

    /// Notes what is known of the kept answer, unless that is noted. False if the file has
    /// changed since it was read.
    pub(super) fn note(
        &self,
        slot: &Slot,
        judge: &dyn Judge,
        kept: &Entry,
        reading: &Reading,
    ) -> Result<bool, Error> {
        let note = Note::on(kept, judge).filter(|_| kept.is_trusted());
        if note.is_none() || note == slot.notes().read(judge, kept.digest()) {
            return Ok(true);
        }
        let Some(_lock) = self.lock_unchanged(slot, reading)? else { return Ok(false) };
        slot.notes().replace(note, || Ok(())).map_err(|cause| cannot_save(slot, cause))?;
        Ok(true)
    }

    fn lock_unchanged(&self, slot: &Slot, reading: &Reading) -> Result<Option<Lock<'_>>, Error> {
        let path = slot.private_folder().join("lock");
        let lock = self.locks.acquire(path, &self.give_up, &|warning| self.warn(warning));
        let lock = lock.map_err(|cause| cannot_save(slot, cause))?;
        Ok((read_if_present(slot.path())? == reading.bytes).then_some(lock))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.sync();
    }
}

fn saved_as(judge: &dyn Judge, answer: &[u8]) -> Digest {
    Digest::of([judge.digest().to_string().as_bytes(), answer])
}

pub(super) fn cannot_save(slot: &Slot, cause: io::Error) -> Error {
    let text = format!("cannot save: {cause}");
    match cause.kind() {
        // The lock has had its wait.
        ErrorKind::WouldBlock => Error::in_file(slot.path(), text),
        kind => fault(slot.path(), io::Error::new(kind, text)),
    }
}
