//! A task that has been found but not yet read, and the slots of its answers.
//!
//! A task whose answer would have the same path as another task's cannot be opened.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::problem::TaskKind;
use super::task::OpenTask;
use super::variant::{self, Offer};
use crate::base::{Error, folder_of};
use crate::solve::Score;
use crate::store::{Entry, Judge, Judged, Kept, Offered, Slot, Store};

#[derive(Debug, Clone)]
pub(crate) struct TaskFile {
    /// Its path inside the task folder.
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    pub(crate) kind: TaskKind,
    /// The place of its answer for the user's variant.
    pub(crate) slot: Slot,
    pub(crate) store: Arc<Store>,
    /// Another task whose answer would have the same name.
    pub(super) clashes_with: Option<PathBuf>,
    /// The variant that read-only commands show instead of the user's, as `--coins` chose it.
    pub(crate) chosen: Option<Offer>,
    /// Its score in the table that the key `reference` names.
    pub(crate) reference: Option<Score>,
}

impl TaskFile {
    /// Reads and parses the task with the user's variant.
    pub(crate) fn open(&self) -> Result<OpenTask, Error> {
        if let Some(other) = &self.clashes_with {
            return Err(self.clash(other).with("rename one"));
        }
        OpenTask::found(&self.path, self.kind.clone(), &self.slot)
    }

    /// The same with this variant, or with the user's for None.
    pub(crate) fn open_with(&self, variant: Option<&str>) -> Result<OpenTask, Error> {
        let task = self.open()?;
        match variant.filter(|variant| *variant != task.variant) {
            Some(variant) => task.with_variant(variant),
            None => Ok(task),
        }
    }

    /// The path of its answer inside a folder or zip that mirrors the task folder.
    pub(crate) fn answer_name(&self) -> String {
        let file = self.slot.path().file_name().unwrap_or_default();
        Path::new(&self.name).with_file_name(file).to_string_lossy().into_owned()
    }

    /// Its name in a run's records when it is solved with another variant than the user's. It
    /// mirrors the place of that answer, and keeps those records apart from its own.
    pub(crate) fn name_with(&self, variant: Option<&str>) -> String {
        let Some(variant) = variant else { return self.name.clone() };
        variant::path_for(self.name.as_ref(), variant).to_string_lossy().into_owned()
    }

    /// Its answer's file name in the contest's archive, if the key `answer_name` gives one.
    pub(crate) fn submitted_name(&self) -> Option<String> {
        Some(self.kind.settings().answer_name.as_ref()?.of(&self.path))
    }

    /// The slot for the variant of `task`.
    pub(crate) fn slot_for(&self, task: &OpenTask) -> Slot {
        match task.has_users_variant() {
            true => self.slot.clone(),
            false => Slot::new(variant::path_for(self.slot.path(), &task.variant)),
        }
    }

    /// What the slot for the variant of `task` holds. It changes nothing.
    pub(crate) fn load(&self, task: &OpenTask) -> Result<Kept, Error> {
        self.store.load(&self.slot_for(task), task)
    }

    /// Puts the best archived answer in that slot, and returns it.
    pub(crate) fn settle(&self, task: &OpenTask) -> Result<Kept, Error> {
        self.store.settle(&self.slot_for(task), task)
    }

    /// Offers that slot an answer that `task` has just accepted.
    pub(crate) fn offer(&self, task: &OpenTask, entry: Entry) -> Result<Offered, Error> {
        self.store.offer(&self.slot_for(task), task, &Judged::accepted(task, entry))
    }

    /// Saves the answer in `other` if it beats `kept`, and returns the better one. `other` is only
    /// read.
    pub(crate) fn adopt(&self, task: &OpenTask, other: &Slot, kept: Kept) -> Result<Kept, Error> {
        match self.better_in(task, other, &kept) {
            Some(better) => self.offer(task, better).map(|offered| offered.kept),
            None => Ok(kept),
        }
    }

    /// The answer in `other`, if it is valid and beats `kept`.
    pub(super) fn better_in(&self, task: &OpenTask, other: &Slot, kept: &Kept) -> Option<Entry> {
        let loaded = self.store.load(other, task).map_err(|error| self.store.warn(error));
        let is_better = |new: &Entry| !matches!(kept, Kept::Valid(kept) if !new.beats(kept));
        loaded.ok().and_then(Kept::valid).filter(is_better)
    }

    /// The slot that the task had before its answers were kept in another folder, if it has a file.
    pub(crate) fn slot_beside_task(&self) -> Option<Slot> {
        let beside = self.path.with_file_name(self.slot.path().file_name()?);
        (beside != self.slot.path() && beside.exists()).then(|| Slot::new(beside))
    }

    /// The file in the answer folder that has the contest's name for its answer, if there is one.
    pub(crate) fn slot_by_answer_name(&self) -> Option<Slot> {
        let path = self.slot.path().with_file_name(self.submitted_name()?);
        (path != self.slot.path() && path != self.path && path.is_file()).then(|| Slot::new(path))
    }

    /// Fails if the slot holds the answer to a task of the same name in a folder above. The user
    /// then probably meant `--solutions` for that folder.
    pub(crate) fn confirm_slot_is_its_own(&self, task: &OpenTask) -> Result<(), Error> {
        let (own, answers) = (folder_of(&self.path), folder_of(self.slot.path()));
        let name = self.path.file_name().unwrap_or_default();
        let above = own.ancestors().skip(1).filter(|_| own.file_name() != answers.file_name());
        for namesake in above.map(|above| above.join(name)).filter(|it| it.is_file()) {
            let Some(answer) = self.slot.read()?.filter(|it| task.check(it).is_err()) else {
                break;
            };
            let other = OpenTask::found(&namesake, self.kind.clone(), &self.slot);
            if other.is_ok_and(|other| other.check(&answer).is_ok()) {
                return Err(self
                    .clash(&namesake)
                    .with("give this folder a --solutions of its own"));
            }
        }
        Ok(())
    }

    fn clash(&self, other: &Path) -> Error {
        let (answer, other) = (self.slot.path().display(), other.display());
        Error::in_file(
            &self.path,
            format_args!("its answer {answer} would clash with that of {other}"),
        )
    }
}
