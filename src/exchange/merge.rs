//! Takes the better answers from folders and zips, through the judge and the store.
//!
//! The result does not depend on the order of the sources, and a second merge changes nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::source::{Member, Source};
use crate::base::{Error, composed};
use crate::coins;
use crate::solve::{Goal, Score};
use crate::store::{CopySelection, Entry, Kept, has_store};
use crate::tasks::names::{path_inside, text_of};
use crate::tasks::{Folder, OpenTask, TaskFile};

/// The source that is reported for an answer that came from a store's archive.
const ARCHIVE: &str = "an archived answer";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Change {
    New,
    Improved,
    Unchanged,
}

/// The result of merging all the answers to one task with one set of purchases.
#[derive(Serialize)]
#[serde(tag = "type", rename = "task")]
pub(crate) struct Merged {
    pub(crate) task: String,
    /// Set if they are not the user's own, so that the answers are in a slot of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) purchases: Option<String>,
    pub(crate) status: Change,
    pub(crate) before: Option<Score>,
    pub(crate) after: Option<Score>,
    /// The source of the answer that was taken.
    pub(crate) from: Option<String>,
    /// Answers that were refused or could not be saved.
    pub(crate) faults: Vec<String>,
}

impl Merged {
    fn of(file: &TaskFile) -> Self {
        let (task, status, faults) = (file.name.clone(), Change::Unchanged, Vec::new());
        Self { task, purchases: None, status, before: None, after: None, from: None, faults }
    }

    fn changed_by(&mut self, source: &str) {
        self.status = if self.before.is_some() { Change::Improved } else { Change::New };
        self.from = Some(source.into());
    }

    fn take_best(
        &mut self,
        file: &TaskFile,
        task: &OpenTask,
        offers: &[(&Source, &Member)],
    ) -> Result<(), Error> {
        let mut entries = Vec::new();
        for &(source, member) in offers {
            match admit(source, member, task) {
                Ok(entry) => entries.extend(entry.map(|entry| (entry, source))),
                Err(error) => self.faults.push(error.to_string()),
            }
        }
        if entries.is_empty() {
            return Ok(());
        }
        self.before = file.load(task)?.valid().map(|kept| kept.score);
        let settled = coins::settle(file, task)?.valid().map(|kept| kept.score);
        if settled != self.before {
            self.changed_by(ARCHIVE);
        }
        self.after = settled;
        // Best first, and ties by content, so that the order of the sources cannot matter.
        entries.sort_by(|(a, _), (b, _)| loss(a).total_cmp(&loss(b)).then(a.bytes.cmp(&b.bytes)));
        for (entry, source) in entries {
            let offered = file.offer(task, entry)?;
            if offered.replaced || offered.after() != self.after.as_ref() {
                self.changed_by(&source.path().to_string_lossy());
            }
            self.after = offered.after().cloned();
            self.faults.extend(offered.conflict.map(|conflict| conflict.to_string()));
        }
        Ok(())
    }
}

/// Takes the task's best archived answer, which may beat every file in the sources. `results` are
/// those of this task.
fn take_from_archive(file: &TaskFile, results: &mut Vec<Merged>) {
    let Ok(task) = file.open() else { return };
    let score = |kept: Result<Kept, Error>| kept.ok()?.valid().map(|entry| entry.score);
    let (before, after) = (score(file.load(&task)), score(file.settle(&task)));
    if after.is_none() || after == before {
        return;
    }
    let own = results.iter().rposition(|it| it.purchases.is_none()).unwrap_or_else(|| {
        results.push(Merged::of(file));
        results.len() - 1
    });
    let merged = &mut results[own];
    if merged.status == Change::Unchanged {
        merged.before = before;
    }
    merged.changed_by(ARCHIVE);
    merged.after = after;
}

pub(crate) struct MergeReport {
    /// One for each task and variant to which some source has an answer.
    pub(crate) tasks: Vec<Merged>,
    /// How many runs are new here, or have grown.
    pub(crate) runs: usize,
    /// Why a source's store could not be copied.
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

    /// Offers the sources' answer files, and then copies their stores. A merge that `is_filtered`
    /// copies the archived answers of its own tasks only.
    pub(crate) fn merge(&self, history: bool, is_filtered: bool) -> MergeReport {
        let mut tasks = self.folder.map(|file| self.merge_task(file));
        let names: HashSet<_> = self.folder.tasks.iter().map(|task| task.slot.name()).collect();
        let (mut runs, mut faults) = (BTreeSet::new(), Vec::new());
        let stores = self.store_folders();
        let has_copied = !stores.is_empty();
        for (from, to) in stores {
            let copying = CopySelection { history, names: is_filtered.then_some(&names) };
            match self.folder.store.merge(&from, &to, copying) {
                Ok(copied) => runs.extend(copied),
                Err(error) => faults.push(error.to_string()),
            }
        }
        if has_copied {
            let results = self.folder.tasks.par_iter().zip(&mut tasks);
            results.for_each(|(file, results)| take_from_archive(file, results));
        }
        MergeReport { tasks: tasks.into_iter().flatten().collect(), runs: runs.len(), faults }
    }

    fn merge_task(&self, file: &TaskFile) -> Vec<Merged> {
        let offers = self.sources.iter().flat_map(|source| {
            source.answers_to(&file.name).iter().map(move |member| (source, member))
        });
        let offers: Vec<_> = offers.collect();
        let failed = |error: Error| Merged { faults: vec![error.to_string()], ..Merged::of(file) };
        let task = match (!offers.is_empty()).then(|| file.open()) {
            Some(Ok(task)) => task,
            unopened => return unopened.and_then(Result::err).map(failed).into_iter().collect(),
        };
        // The user's own purchases come last, since an answer with fewer purchases is valid for
        // them too.
        let (mut by_purchases, mut results) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (source, member) in offers {
            match source.purchases(member, &task) {
                Ok(it) => {
                    by_purchases.entry((it == task.variant, it)).or_default().push((source, member))
                }
                Err(error) => results.push(failed(error)),
            }
        }
        for ((is_users, purchases), offers) in by_purchases {
            let mut merged = Merged::of(file);
            let done = match is_users {
                true => merged.take_best(file, &task, &offers),
                false => (task.with_variant(&purchases))
                    .map_err(|cause| offers[0].0.fault(offers[0].1, cause))
                    .and_then(|task| merged.take_best(file, &task, &offers)),
            };
            merged.purchases = (!is_users).then_some(purchases);
            merged.faults.extend(done.err().map(|error| error.to_string()));
            results.push(merged);
        }
        results
    }

    /// Each source folder that has a store, with the answer folder that takes its rows.
    fn store_folders(&self) -> Vec<(PathBuf, PathBuf)> {
        let key = |folder: &Path| composed(&text_of(folder));
        let paths: Vec<_> = self.folder.tasks.iter().map(path_inside).collect();
        let task_folders: HashMap<_, _> =
            paths.iter().flat_map(|path| path.ancestors()).map(|it| (key(it), it)).collect();
        let mut copies = Vec::new();
        for source in &self.sources {
            for inside in source.folders.iter().filter(|it| has_store(&source.path().join(it))) {
                // A store in `inbox/host/small` belongs to the task folder `small`, if there is
                // one.
                let depth = inside.iter().count();
                let tails = (0..depth).map(|skip| inside.iter().skip(skip).collect::<PathBuf>());
                let subfolder =
                    tails.into_iter().find_map(|tail| task_folders.get(&key(&tail)).copied());
                let answers = self.folder.layout.answers_in(subfolder.unwrap_or(Path::new("")));
                copies.push((source.path().join(inside), answers));
            }
        }
        copies
    }
}

/// Judges a member. `None` if it is invalid here, but may be meant for another task of the same
/// name.
fn admit(source: &Source, member: &Member, task: &OpenTask) -> Result<Option<Entry>, Error> {
    match source.judge(member, task)? {
        Kept::Invalid(reason) if !member.is_ambiguous => {
            Err(source.fault(member, format_args!("invalid: {reason}")))
        }
        Kept::Unscored(_) if !member.is_ambiguous => {
            Err(source.fault(member, "its kind has no judge, and its score is not on record"))
        }
        kept => Ok(kept.valid()),
    }
}

/// A sort key that is lower for better answers. Counts and "impossible" come after all numeric
/// scores.
fn loss(entry: &Entry) -> f64 {
    let sign = if entry.score.goal() == Goal::Max { -1.0 } else { 1.0 };
    entry.score.value().map_or(f64::INFINITY, |value| sign * value)
}
