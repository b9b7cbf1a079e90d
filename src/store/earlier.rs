//! The answers that a slot has held or may yet hold: a folder of files whose names say why.
//!
//! Each reason has a cap of its own, so that a run which improves an answer twice a second cannot
//! push out the best of the night before.

use std::path::PathBuf;
use std::{fs, io};

use jiff::Timestamp;

use super::disk;
use super::slot::Slot;
use crate::base::Digest;

/// Why an answer is here.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reason {
    /// The command that saved it went on to a better one.
    Step,
    /// A later command beat it.
    Beaten,
    /// It may be the best answer to the task as that was before an edit.
    Outdated,
    /// The judge gave it no score, which may have been the judge's fault.
    Doubted,
    /// It could not be judged or compared when it was found.
    Waiting,
    /// The user put another in its place, so it never returns by itself.
    Withdrawn,
}

/// Each reason's word in a file's name, and how many files are kept for it.
const REASONS: [(Reason, &str, usize); 6] = [
    (Reason::Step, "step", 2),
    (Reason::Beaten, "beaten", 5),
    (Reason::Outdated, "outdated", 8),
    (Reason::Doubted, "doubted", 2),
    (Reason::Waiting, "waiting", 5),
    (Reason::Withdrawn, "withdrawn", 3),
];

/// An empty file of this name and a task's mark says that all here were tried on that task.
const TRIED: &str = "tried-on-";

/// One file, named `MILLISECONDS-REASON-TASK-ANSWER`.
#[derive(Debug, Clone)]
pub(super) struct Record {
    pub(super) path: PathBuf,
    pub(super) filed: Timestamp,
    pub(super) reason: Reason,
    /// The marks of the task under which it was filed, and of its own bytes.
    task: String,
    answer: String,
}

impl Record {
    fn parse(path: PathBuf) -> Option<Self> {
        let name = path.file_name()?.to_str()?.to_owned();
        let [time, word, task, answer] = name.split('-').collect::<Vec<_>>().try_into().ok()?;
        let filed = Timestamp::from_millisecond(time.parse().ok()?).ok()?;
        let &(reason, ..) = REASONS.iter().find(|(_, known, _)| *known == word)?;
        Some(Self { path, filed, reason, task: task.into(), answer: answer.into() })
    }

    pub(super) fn was_filed_under(&self, task: Digest) -> bool {
        self.task == mark(task)
    }
}

pub(super) struct Earlier {
    folder: PathBuf,
    /// Oldest first.
    pub(super) records: Vec<Record>,
    tried_on: Option<String>,
}

impl Earlier {
    pub(super) fn of(slot: &Slot) -> Self {
        let folder = slot.private("earlier", "");
        let (mut records, mut tried_on) = (Vec::new(), None);
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            match entry.file_name().to_string_lossy().strip_prefix(TRIED) {
                Some(task) => tried_on = Some(task.to_owned()),
                None => records.extend(Record::parse(entry.path())),
            }
        }
        records.sort_by_key(|record| record.filed);
        Self { folder, records, tried_on }
    }

    /// Whether the last answer to be replaced was replaced under this very task.
    pub(super) fn last_replaced_under(&self, task: Digest) -> bool {
        let last = self.records.iter().rfind(|record| record.reason != Reason::Waiting);
        last.is_some_and(|record| record.was_filed_under(task))
    }

    pub(super) fn were_tried_on(&self, task: Digest) -> bool {
        self.tried_on == Some(mark(task))
    }

    pub(super) fn set_tried_on(&mut self, task: Digest) -> io::Result<()> {
        self.forget_trial()?;
        disk::write(&self.folder.join(format!("{TRIED}{}", mark(task))), b"")
    }

    fn forget_trial(&mut self) -> io::Result<()> {
        let Some(task) = self.tried_on.take() else { return Ok(()) };
        disk::remove(&self.folder.join(format!("{TRIED}{task}")))
    }

    /// Adds an answer by way of `write`, which gets the path to create.
    pub(super) fn file(
        &mut self,
        reason: Reason,
        (task, bytes): (Digest, &[u8]),
        write: impl FnOnce(&std::path::Path) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
        if !self.were_tried_on(task) {
            self.forget_trial()?;
        }
        // The order holds even if the clock is set back.
        let after_last = self.records.last().map_or(0, |last| last.filed.as_millisecond() + 1);
        let time = Timestamp::now().as_millisecond().max(after_last);
        let (_, word, _) = REASONS.iter().find(|(known, ..)| *known == reason).expect("listed");
        let (task, answer) = (mark(task), mark(Digest::of([bytes])));
        let path = self.folder.join(format!("{time}-{word}-{task}-{answer}"));
        write(&path)?;
        self.records.extend(Record::parse(path.clone()));
        Ok(path)
    }

    /// Removes what is past its cap or is here twice, and what the slot itself now holds.
    pub(super) fn prune(&self, in_the_slot: Option<&[u8]>) {
        let in_the_slot = in_the_slot.map(|bytes| mark(Digest::of([bytes])));
        let mut staying: Vec<&Record> = Vec::new();
        for record in self.records.iter().rev() {
            let (.., cap) = REASONS.iter().find(|it| it.0 == record.reason).expect("listed");
            let alike = || staying.iter().filter(|newer| newer.reason == record.reason);
            let is_withdrawn = staying
                .iter()
                .any(|newer| newer.reason == Reason::Withdrawn && newer.answer == record.answer);
            if alike().count() == *cap
                || alike().any(|newer| newer.answer == record.answer)
                || is_withdrawn
                || in_the_slot.as_ref() == Some(&record.answer)
            {
                let _ = disk::remove(&record.path);
            } else {
                staying.push(record);
            }
        }
    }
}

fn mark(digest: Digest) -> String {
    format!("{:.16}", digest.to_string())
}
