//! Where `solve --output` puts its answer. A better valid answer that is there stays, and a kept
//! answer is replaced only as a run would replace it.

use std::fs;
use std::path::Path;

use crate::base::{Error, read_if_present};
use crate::cli::render::output;
use crate::solve::{Cancel, Score};
use crate::store::{Entry, Judged, Kept, Refusal, Slot, Store};
use crate::tasks::{Kinds, Layout, OpenTask, OutputFile};

pub(super) enum AnswerFile {
    /// The task's kept answer.
    Kept(Slot),
    Other(Slot, OutputFile),
}

impl AnswerFile {
    /// Fails now if no answer to `task` could be written to `path`.
    pub(super) fn claim(path: &Path, task: &OpenTask, kinds: &Kinds) -> Result<Self, Error> {
        let slot = Slot::new(path.into());
        if path.is_file() && OutputFile::is_kept_answer(path) {
            let is_for_this_task = match Layout::task_of(path) {
                Some(owner) => fs::read(owner).is_ok_and(|bytes| *bytes == *task.bytes),
                None => matches!(Store::around(path).load(&slot, task)?, Kept::Valid(_)),
            };
            if is_for_this_task && path.extension().is_some_and(|it| it == "sol") {
                return Ok(AnswerFile::Kept(slot));
            }
        }
        // A valid answer may be replaced even if it also looks like a task, as a block puzzle's
        // mine does.
        let is_answer = !OutputFile::is_kept_answer(path)
            && task.puzzle().is_some()
            && matches!(verdict_on(path, task), Some(Ok(_)));
        let file = match is_answer {
            true => OutputFile::unprotected(path),
            false => OutputFile::claim(path, kinds, &[&task.path]),
        };
        Ok(AnswerFile::Other(slot, file?))
    }

    pub(super) fn write(&self, task: &OpenTask, answer: &Entry) -> Result<(), Error> {
        let left_as_it_is = |slot: &Slot, old: &Score| {
            let cause = format!(
                "its answer scores {old} and this one {}, so it is left as it is",
                answer.score
            );
            Err(Error::in_file(slot.path(), cause).before_start())
        };
        match self {
            AnswerFile::Other(slot, file) => match verdict_on(slot.path(), task) {
                Some(Ok(old)) if old.beats(answer) => left_as_it_is(slot, &old.score),
                Some(Err(cause @ (Refusal::JudgeFailed(_) | Refusal::JudgeUnavailable(_)))) => {
                    Err(Error::in_file(slot.path(), cause).with("it is left as it is"))
                }
                _ => file.write(&answer.bytes),
            },
            AnswerFile::Kept(slot) => {
                let store = Store::around(slot.path());
                store.allow_writing(Cancel::default(), output::warn);
                let offered = store.offer(slot, task, &Judged::accepted(task, answer.clone()))?;
                match (&offered.conflict, offered.after()) {
                    (Some(conflict), _) => Err(conflict.clone()),
                    (None, Some(kept)) if *kept != answer.score => left_as_it_is(slot, kept),
                    (None, _) => Ok(()),
                }
            }
        }
    }
}

/// None if the file is missing, or is no regular file.
fn verdict_on(path: &Path, task: &OpenTask) -> Option<Result<Entry, Refusal>> {
    let bytes = path.is_file().then(|| read_if_present(path))?.ok()??;
    Some(Entry::checked(task, &bytes))
}
