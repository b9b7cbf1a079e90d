//! A task that has been found but not yet read, and the slots of its answers.
//!
//! Its own slot holds the best answer for the user's purchases. When those change, what the slot
//! held goes to the shelf for the purchases that it needs, and comes back when they do.

use std::path::{Path, PathBuf};

use super::kinds::TaskKind;
use super::purchases::{fewest, is_among, sorted_letters};
use super::task::OpenTask;
use crate::base::{Error, decode};
use crate::solve::Ranking;
use crate::store::{Entry, Judge, Kept, Offered, Slot, Writer, folder_of, read_if_present};

/// A kept answer, with the purchases that it really needs.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Offer {
    pub(crate) purchases: String,
    pub(crate) price: u64,
    pub(crate) time: f64,
    pub(crate) slot: Slot,
}

#[derive(Debug, Clone)]
pub(crate) struct TaskFile {
    /// Its path inside the task folder.
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    pub(crate) kind: TaskKind,
    /// The place of its answer.
    pub(crate) slot: Slot,
    /// Another task whose answer would have the same name.
    pub(super) rival: Option<PathBuf>,
    /// The answer that a purse takes for it, which commands that only read then show.
    pub(crate) chosen: Option<Offer>,
}

impl TaskFile {
    /// Reads and parses the task with the user's purchases. The result is the judge of its answers.
    pub(crate) fn open(&self) -> Result<OpenTask, Error> {
        if let Some(rival) = &self.rival {
            return Err(self.clash(rival).with("rename one"));
        }
        OpenTask::found(&self.path, self.kind.clone(), self.slot.path())
    }

    /// The same with these sorted purchases, or with the user's for None.
    pub(crate) fn open_with(&self, purchases: Option<&str>) -> Result<OpenTask, Error> {
        let task = self.open()?;
        match purchases.filter(|purchases| *purchases != task.purchases) {
            Some(purchases) => task.with_purchases(purchases),
            None => Ok(task),
        }
    }

    /// The path of its answer inside a folder or zip that mirrors the task folder.
    pub(crate) fn answer_name(&self) -> String {
        let file = self.slot.path().file_name().unwrap_or_default();
        Path::new(&self.name).with_file_name(file).to_string_lossy().into_owned()
    }

    /// Its name in a run's records when it is solved with other purchases than the user's. It
    /// mirrors the place of that answer, and keeps those records apart from its own.
    pub(crate) fn name_with(&self, purchases: Option<&str>) -> String {
        let Some(purchases) = purchases else { return self.name.clone() };
        let name = Slot::new(self.name.clone().into()).shelf(purchases);
        name.path().to_string_lossy().into_owned()
    }

    /// Its answer's file name in the contest's archive, if the key `answer_name` gives one.
    pub(crate) fn submitted_name(&self) -> Option<String> {
        Some(self.kind.own()?.answer_name.as_ref()?.of(&self.path))
    }

    /// The slot for the purchases of `task`.
    pub(crate) fn slot_for(&self, task: &OpenTask) -> Slot {
        if task.has_users_purchases() {
            self.slot.clone()
        } else {
            self.slot.shelf(&task.purchases)
        }
    }

    /// Offers an answer to the slot for the purchases of `task`.
    pub(crate) fn keep(
        &self,
        writer: &Writer,
        task: &OpenTask,
        entry: &Entry,
    ) -> Result<Offered, Error> {
        task.remember(entry.digest(), entry.score.clone());
        if !task.has_users_purchases() {
            return writer.shelve(&self.slot, &task.purchases, task, entry);
        }
        let offered = writer.offer(&self.slot, task, entry)?;
        if offered.replaced && task.is_unchecked() {
            self.slot.claim(task, entry);
        }
        if let (Some(kind), Some(before), true) =
            (self.kind.own(), &offered.before, offered.replaced)
            && kind.may_mean_invalid(&entry.score)
        {
            let text = format!(
                "a score of 0 has replaced {before}; if the judge gives 0 to a wrong answer, set \
                 the key `invalid` in runner.toml, and the next run brings {before} back"
            );
            writer.warn(Error::in_file(self.slot.path(), text));
        }
        Ok(offered)
    }

    /// Leaves an answer that could not be judged or saved for the next [`TaskFile::recover`], and
    /// adds its place to the `cause`.
    pub(crate) fn put_off(
        &self,
        writer: &Writer,
        task: &OpenTask,
        answer: &[u8],
        cause: Error,
    ) -> Error {
        // Its purchases may be the user's own by then.
        if !task.has_users_purchases() {
            writer.put_off(&self.slot_for(task), task.digest(), answer, cause.clone());
        }
        writer.put_off(&self.slot, task.digest(), answer, cause)
    }

    /// Makes the slot for the purchases of `task` hold the best answer that the store has for
    /// them, and returns that. A command calls this before it offers an answer.
    pub(crate) fn recover(&self, writer: &Writer, task: &OpenTask) -> Result<Option<Entry>, Error> {
        if task.has_users_purchases() {
            self.make_way(writer, task)?;
        }
        let slot = self.slot_for(task);
        let mut kept = writer.recover(&slot, task)?.valid();
        if !self.kind.takes_purchases() {
            return Ok(kept);
        }
        for (purchases, shelf) in self.slot.shelves()? {
            let purchases = sorted_letters(&purchases);
            if shelf != slot && is_among(&purchases, &task.purchases) {
                writer.recover(&shelf, &task.with_purchases(&purchases)?)?;
                kept = self.adopt(writer, task, &shelf, kept)?;
            }
        }
        Ok(kept)
    }

    /// Copies in the answer from before the tasks were mirrored, if it beats `kept`.
    pub(crate) fn adopt_old_answer(
        &self,
        writer: &Writer,
        task: &OpenTask,
        kept: Option<Entry>,
    ) -> Result<Option<Entry>, Error> {
        let beside = self.path.with_file_name(self.slot.path().file_name().unwrap_or_default());
        if beside == self.slot.path() {
            return Ok(kept);
        }
        self.adopt(writer, task, &Slot::new(beside), kept)
    }

    /// Whether the answer gets by with less than the purchases of `task`.
    pub(crate) fn leaves_a_purchase_unused(task: &OpenTask, answer: &Entry) -> bool {
        needed(task, &task.purchases, &answer.bytes) != task.purchases
    }

    /// Returns the better of `kept` and the answer in `other`, which is only read.
    fn adopt(
        &self,
        writer: &Writer,
        task: &OpenTask,
        other: &Slot,
        kept: Option<Entry>,
    ) -> Result<Option<Entry>, Error> {
        let loaded = other.load(task).map_err(|error| writer.warn(error));
        let is_better =
            |new: &Entry| kept.as_ref().is_none_or(|kept| new.against(kept) == Ranking::Better);
        match loaded.ok().and_then(Kept::valid).filter(is_better) {
            Some(better) => self.keep(writer, task, &better).map(|_| Some(better)),
            None => Ok(kept),
        }
    }

    /// Sees to it that replacing what the task's own slot holds would cost nobody a best answer.
    fn make_way(&self, writer: &Writer, task: &OpenTask) -> Result<(), Error> {
        let namesakes = self.namesakes_above();
        if !self.kind.takes_purchases() && namesakes.is_empty() {
            return Ok(());
        }
        let Some(answer) = read_if_present(self.slot.path())? else { return Ok(()) };
        let enough = match (task.check(&answer), &self.kind) {
            (Ok(_), _) => task.purchases.clone(),
            (Err(_), kind) => {
                self.confirm_not_for(&namesakes, &answer)?;
                let TaskKind::BuiltIn(kind) = kind else { return Ok(()) };
                sorted_letters(&(kind.purchases_enough_for)(&decode(&answer)))
            }
        };
        let needed = needed(task, &enough, &answer);
        if needed != task.purchases
            && let Ok(bought) = task.with_purchases(&needed)
            && let Ok(entry) = bought.check(&answer)
        {
            // With the notes that it had as the user's own, a proof moves too.
            let entry = self.slot.load(&bought).ok().and_then(Kept::valid).unwrap_or(entry);
            if self.keep(writer, &bought, &entry)?.replaced {
                let shelf = self.slot.shelf(&needed);
                let text =
                    format!("the answer for other purchases is kept in {}", shelf.path().display());
                writer.warn(Error::in_file(self.slot.path(), text));
            }
        }
        Ok(())
    }

    /// Files of the same name in the folders above, if the answers are kept away from the tasks
    /// and not in a folder named as theirs is. `--solutions` may have been meant for one of those.
    fn namesakes_above(&self) -> Vec<PathBuf> {
        let (own, answers) = (folder_of(&self.path), folder_of(self.slot.path()));
        if own.file_name() == answers.file_name() || !self.slot.path().exists() {
            return Vec::new();
        }
        let name = self.path.file_name().unwrap_or_default();
        own.ancestors().skip(1).map(|above| above.join(name)).filter(|it| it.is_file()).collect()
    }

    fn confirm_not_for(&self, namesakes: &[PathBuf], answer: &[u8]) -> Result<(), Error> {
        let is_for = |path: &&PathBuf| {
            let other = OpenTask::found(path, self.kind.clone(), self.slot.path());
            other.is_ok_and(|other| other.check(answer).is_ok())
        };
        let advice = "give this folder a --solutions of its own";
        namesakes.iter().find(is_for).map_or(Ok(()), |other| Err(self.clash(other).with(advice)))
    }

    fn clash(&self, rival: &Path) -> Error {
        let (answer, rival) = (self.slot.path().display(), rival.display());
        Error::in_file(
            &self.path,
            format_args!("its answer {answer} would clash with that of {rival}"),
        )
    }
}

/// The fewest of the purchases `enough` with which the answer is valid.
pub(super) fn needed(task: &OpenTask, enough: &str, answer: &[u8]) -> String {
    fewest(enough, |letters| task.with_purchases(letters).is_ok_and(|it| it.check(answer).is_ok()))
}
