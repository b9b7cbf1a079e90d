//! Detects changes to the store, the configuration, the judges and the task folders since a contest
//! was read. `kept_answer` does the same for each task's own files.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::base::{Stamp, folder_of};
use crate::store::Judge;
use crate::tasks::{Folder, OpenTask};

pub(super) struct Sources {
    store: Vec<(Option<i64>, Option<Stamp>)>,
    /// The configuration and the references, on which every result depends.
    rules: Vec<(PathBuf, Option<Stamp>)>,
    /// One task of each kind, through which its judge is checked, and that judge's state.
    judges: Vec<(OpenTask, JudgeState)>,
    /// Only the folders that hold tasks, since there may be very many others.
    folders: Vec<(PathBuf, Option<Stamp>)>,
}

#[derive(PartialEq)]
struct JudgeState {
    version: String,
    /// Why the judge cannot start. This is checked separately, since its version stays the same
    /// when a build removes its files.
    fault: Option<String>,
}

impl Sources {
    pub(super) fn of(folder: &Folder) -> Self {
        let mut kinds = HashSet::new();
        let samples = folder.tasks.iter().filter_map(|file| {
            let task = (!kinds.contains(file.kind.name())).then(|| file.open().ok())??;
            kinds.insert(file.kind.name());
            Some((JudgeState::of(&task), task))
        });
        let judges: Vec<_> = samples.map(|(state, task)| (task, state)).collect();
        let references = judges.iter().filter_map(|(it, _)| it.kind.settings().reference.as_ref());
        let rules = references.map(|it| it.file.clone()).chain([folder.kinds.config.clone()]);
        let folders = folder.tasks.iter().map(|file| folder_of(&file.path));
        let folders: HashSet<_> = folders.chain([folder.layout.tasks()]).collect();
        let stamped = |path: PathBuf| (path.clone(), Stamp::of(&path));
        Self {
            store: folder.store.revision(),
            rules: rules.map(stamped).collect(),
            folders: folders.into_iter().map(|path| stamped(path.into())).collect(),
            judges,
        }
    }

    /// Whether anything has changed. `folder` must be the one that was given to `of`.
    pub(super) fn have_changed(&self, folder: &Folder) -> bool {
        self.store != folder.store.revision()
            || folder.store.is_replaced()
            || any_differs(&self.rules)
            || any_differs(&self.folders)
            || self.judges.iter().any(|(task, state)| JudgeState::of(task) != *state)
    }

    pub(super) fn has_the_rules_of(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|it| it.judges.iter().map(|(_, state)| state));
        self.rules == other.rules && own.eq(theirs)
    }

    /// The kinds whose judge cannot start, each with the cause.
    pub(super) fn missing_judges(&self) -> impl Iterator<Item = (&str, &str)> {
        self.judges.iter().filter_map(|(task, it)| Some((task.kind.name(), it.fault.as_deref()?)))
    }
}

impl JudgeState {
    fn of(task: &OpenTask) -> Self {
        let fault = task.kind.judge_command().and_then(|judge| judge.confirm_present().err());
        Self { version: task.version(), fault }
    }
}

pub(super) fn any_differs(stamps: &[(PathBuf, Option<Stamp>)]) -> bool {
    stamps.iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
}
