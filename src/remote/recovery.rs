//! Saves the answers that are still in a spool: those of a lost job, and those that came after
//! home was killed. Their trials are not recorded.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::bundle::absolute;
use super::messages::{Line, TaskId};
use super::spool::{Spool, is_in_use};
use crate::base::{Digest, Error};
use crate::store::{Judged, Offered};
use crate::tasks::{Folder, TaskFile};

/// Empties the spools that no command holds. Returns how many kept answers that has replaced.
pub(crate) fn recover(folder: &Folder) -> usize {
    let spools = Spool::abandoned(folder.store.private_folder());
    if spools.is_empty() {
        return 0;
    }
    let tasks: HashMap<_, _> = folder.tasks.iter().map(|it| (absolute(&it.path), it)).collect();
    let mut replaced = 0;
    for spool in spools {
        // A job that is still stopping may add its last answer.
        let mut is_emptied = !is_in_use(spool.folder());
        for entry in fs::read_dir(spool.path("inbox")).into_iter().flatten().flatten() {
            for (task, answer) in answers_in(&spool, &entry.file_name().to_string_lossy()) {
                let path = Path::new(&task.path);
                match tasks.get(path).map(|file| offer(file, &task, &answer)) {
                    Some(Ok(offered)) => {
                        replaced += usize::from(offered.is_some_and(|it| it.replaced))
                    }
                    Some(Err(error)) => {
                        is_emptied = false;
                        folder.store.warn(error);
                    }
                    // A run on other tasks leaves it for later.
                    None => is_emptied &= !path.exists(),
                }
            }
        }
        if is_emptied {
            let _ = fs::remove_dir_all(spool.folder());
        }
    }
    replaced
}

/// Each trial's last answer that its host took for valid.
fn answers_in(spool: &Spool, job: &str) -> Vec<(TaskId, Judged)> {
    let (mut tasks, mut answers) = (HashMap::new(), HashMap::new());
    for line in spool.read_inbox(job, &mut 0) {
        match line {
            Line::Started { number, task } => drop(tasks.insert(number, task)),
            Line::Improved { number, answer } => drop(answers.insert(number, answer)),
            Line::Finished { number, outcome } => {
                answers.extend(outcome.result.found.map(|answer| (number, answer)));
            }
            _ => {}
        }
    }
    answers.into_iter().filter_map(|(number, it)| Some((tasks.remove(&number)?, it))).collect()
}

/// None if the task has changed since.
fn offer(file: &TaskFile, id: &TaskId, answer: &Judged) -> Result<Option<Offered>, Error> {
    let task = file.open_with(Some(&id.variant))?;
    let is_same = Digest::of([&*task.bytes]) == id.content;
    is_same.then(|| file.store.offer(&file.slot_for(&task), &task, answer)).transpose()
}
