//! Saves the answers that are still in a spool: those of a lost job, and those that came after
//! home was killed. Their trials are not recorded.
//!
//! A task is found by its file's name and content, as its folder may have moved since.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use super::messages::{Line, TaskId};
use super::spool::{Spool, is_in_use};
use crate::base::{Digest, Error};
use crate::store::Judged;
use crate::tasks::{Folder, TaskFile};

/// Whether [`recover`] has anything to look at.
pub(crate) fn has_leftovers(folder: &Folder) -> bool {
    !Spool::abandoned(folder.store.private_folder()).is_empty()
}

/// Empties the spools that no command holds. Returns how many kept answers that has replaced.
pub(crate) fn recover(folder: &Folder) -> usize {
    let mut replaced = 0;
    for spool in Spool::abandoned(folder.store.private_folder()) {
        let mut namesakes = HashMap::<&OsStr, Vec<&TaskFile>>::new();
        for file in &folder.tasks {
            namesakes.entry(file.path.file_name().unwrap_or_default()).or_default().push(file);
        }
        // A job that is still stopping may add its last answer.
        let is_final = !is_in_use(spool.folder());
        for job in spool.inboxes() {
            let mut is_done = is_final;
            for (task, answer) in answers_in(&spool, &job) {
                let files = Path::new(&task.path).file_name().and_then(|it| namesakes.get(it));
                match offer(files.map_or(&[], |files| files), &task, &answer) {
                    Ok(Some(has_replaced)) => replaced += usize::from(has_replaced),
                    // A run on other tasks leaves it for later. A task that has changed has no use for it.
                    Ok(None) => is_done &= files.is_some_and(|files| is_among(files, &task)),
                    Err(error) => {
                        is_done = false;
                        folder.store.warn(error);
                    }
                }
            }
            if is_done {
                spool.forget(&job);
            }
        }
        if is_final && spool.inboxes().is_empty() {
            let _ = fs::remove_dir_all(spool.folder());
        }
    }
    replaced
}

fn is_among(files: &[&TaskFile], task: &TaskId) -> bool {
    let real = fs::canonicalize(&task.path).ok();
    real.is_none() || files.iter().any(|file| fs::canonicalize(&file.path).ok() == real)
}

/// Each trial's last answer that its host took for valid.
fn answers_in(spool: &Spool, job: &str) -> Vec<(TaskId, Judged)> {
    let (mut tasks, mut answers) = (HashMap::new(), HashMap::new());
    for line in spool.read_inbox(job, &mut 0) {
        match line {
            Line::Started { number, task } => drop(tasks.insert(number, task)),
            Line::Improved { number, answer } => _ = answers.entry(number).or_insert(answer),
            Line::Finished { number, outcome } => {
                answers.extend(outcome.result.found.map(|answer| (number, answer)));
            }
            _ => {}
        }
    }
    answers.into_iter().filter_map(|(number, it)| Some((tasks.remove(&number)?, it))).collect()
}

/// Whether it has replaced a kept answer. None if none of the files is its task.
fn offer(files: &[&TaskFile], id: &TaskId, answer: &Judged) -> Result<Option<bool>, Error> {
    let mut has_replaced = None;
    for file in files {
        let task = file.open_with(Some(&id.variant))?;
        if Digest::of([&*task.bytes]) == id.content {
            // Without the judge's version, it is judged here whatever its host has said.
            let version = if task.is_unchecked() { answer.version.clone() } else { String::new() };
            let answer = Judged { version, ..answer.clone() };
            let offered = file.store.offer(&file.slot_for(&task), &task, &answer)?;
            has_replaced = has_replaced.max(Some(offered.replaced));
        }
    }
    Ok(has_replaced)
}
