//! Takes the better answers from folders and zips, through the judge and the store.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::names::{path_inside, text_of};
use super::source::{Member, Source};
use crate::base::{Error, composed};
use crate::batch::{Folder, OpenTask, TaskFile};
use crate::solve::{Goal, Score};
use crate::store::{Entry, Kept, import_journals};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Change {
    New,
    Improved,
    Unchanged,
}

/// What came of all the answers to one task.
#[derive(Serialize)]
#[serde(tag = "type", rename = "task")]
pub(crate) struct Merged {
    pub(crate) task: String,
    pub(crate) status: Change,
    pub(crate) before: Option<Score>,
    pub(crate) after: Option<Score>,
    /// The source of the answer that was taken.
    pub(crate) from: Option<String>,
    /// Answers that were refused or could not be saved.
    pub(crate) faults: Vec<String>,
}

pub(crate) struct Merger<'a> {
    folder: &'a Folder,
    sources: Vec<Source>,
}

impl<'a> Merger<'a> {
    /// Fails, before anything is merged, if any source cannot be listed.
    pub(crate) fn new(folder: &'a Folder, paths: &[PathBuf]) -> Result<Self, Error> {
        let sources = paths.iter().map(|path| Source::open(path, folder));
        Ok(Self { folder, sources: sources.collect::<Result<_, _>>()? })
    }

    /// Each source's answers that belong to no task.
    pub(crate) fn strays(&self) -> impl Iterator<Item = (&Path, &[String])> {
        let strays = self.sources.iter().map(|source| (source.path(), &source.strays[..]));
        strays.filter(|(_, names)| !names.is_empty())
    }

    /// One result for each task to which some source has an answer.
    pub(crate) fn merge_answers(&self) -> Vec<Merged> {
        let merged = self.folder.map(|file| {
            self.sources.iter().find(|source| !source.answers_to(&file.name).is_empty())?;
            let (task, faults) = (file.name.clone(), Vec::new());
            let status = Change::Unchanged;
            let mut merged = Merged { task, status, before: None, after: None, from: None, faults };
            if let Err(error) = self.merge_task(file, &mut merged) {
                merged.faults.push(error.to_string());
            }
            Some(merged)
        });
        merged.into_iter().flatten().collect()
    }

    fn merge_task(&self, file: &TaskFile, merged: &mut Merged) -> Result<(), Error> {
        let task = file.open()?;
        let mut entries = Vec::new();
        for source in &self.sources {
            for member in source.answers_to(&file.name) {
                match admit(source, member, &task) {
                    Ok(entry) => entries.extend(entry.map(|entry| (entry, source))),
                    Err(error) => merged.faults.push(error.to_string()),
                }
            }
        }
        // Best first, and ties by content, so that the order of the sources cannot matter.
        entries.sort_by(|(a, _), (b, _)| loss(a).total_cmp(&loss(b)).then(a.bytes.cmp(&b.bytes)));
        for (number, (entry, source)) in entries.iter().enumerate() {
            let offered = file.slot.offer(&task, entry)?;
            if number == 0 {
                merged.before = offered.before;
            }
            if offered.replaced {
                merged.status =
                    if merged.before.is_some() { Change::Improved } else { Change::New };
                merged.from = Some(source.path().to_string_lossy().into());
            }
            merged.after = Some(offered.after);
            merged.faults.extend(offered.conflict.map(|conflict| conflict.to_string()));
        }
        Ok(())
    }

    /// Copies the journals of the source folders. For each that is new here, or has grown, the
    /// list has an `Ok`.
    pub(crate) fn merge_history(&self) -> Vec<Result<(), Error>> {
        let key = |folder: &Path| composed(&text_of(folder));
        let paths: Vec<_> = self.folder.tasks.iter().map(path_inside).collect();
        let task_folders: HashMap<_, _> =
            paths.iter().flat_map(|path| path.ancestors()).map(|it| (key(it), it)).collect();
        let mut copies = Vec::new();
        for source in &self.sources {
            for inside in &source.folders {
                // In `inbox/host/small`, the runs are on `small` if there is such a task folder.
                let depth = inside.iter().count();
                let tails = (0..depth).map(|skip| inside.iter().skip(skip).collect::<PathBuf>());
                let subfolder =
                    tails.into_iter().find_map(|tail| task_folders.get(&key(&tail)).copied());
                let answers = self.folder.layout.answers_in(subfolder.unwrap_or(Path::new("")));
                copies.extend(import_journals(&source.path().join(inside), &answers));
            }
        }
        copies
    }
}

/// The judged answer; `None` if it is invalid here but may be meant for a task of the same name.
fn admit(source: &Source, member: &Member, task: &OpenTask) -> Result<Option<Entry>, Error> {
    let (theirs, ours) = (source.purchases(member, task)?, &task.purchases);
    if theirs != *ours {
        let cause =
            format!("refused: its purchases are {theirs:?} but those kept here are {ours:?}");
        return Err(source.fault(member, cause));
    }
    match source.judge(member, task)? {
        Kept::Invalid(reason) if !member.is_ambiguous => {
            Err(source.fault(member, format_args!("invalid: {reason}")))
        }
        kept => Ok(kept.valid()),
    }
}

/// Lower for better answers. Claims come after all plans.
fn loss(entry: &Entry) -> f64 {
    let sign = if entry.score.goal() == Goal::Max { -1.0 } else { 1.0 };
    entry.score.value().map_or(f64::INFINITY, |value| sign * value)
}
