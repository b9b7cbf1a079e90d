//! Where `solve --output` puts its answer. A kept answer is replaced only as a run would replace it.

use std::ffi::OsStr;
use std::path::Path;

use crate::base::Error;
use crate::cli::render::output;
use crate::solve::{Cancel, Ranking};
use crate::store::{Entry, Judge, Kept, Layout, Slot, Writer, folder_of};
use crate::tasks::{OpenTask, Output, Product};

const ANSWER: &str = "an answer that `runner solve` wrote, nor a worse answer to this task";

/// Fails now if no answer to `task` could be written to `path`.
pub(crate) fn claim(path: &Path, task: &OpenTask) -> Result<(), Error> {
    match holds_a_kept_answer(path, task)? {
        true => Ok(()),
        false => guarded(path, task, None, |_| Ok(())),
    }
}

pub(crate) fn write(path: &Path, task: &OpenTask, answer: &Entry) -> Result<(), Error> {
    if !holds_a_kept_answer(path, task)? {
        return guarded(path, task, Some(answer), |output| output.write(&answer.bytes));
    }
    let writer = Writer::new(Cancel::default(), output::warn);
    let offered = writer.offer(&Slot::new(path.into()), task, answer)?;
    if offered.after != answer.score {
        let (kept, new) = (offered.after, &answer.score);
        let cause =
            format!("the kept answer scores {kept} and this one {new}, so it is left as it is");
        return Err(Error::in_file(path, cause).before_start());
    }
    offered.conflict.map_or(Ok(()), Err)
}

/// Whether it is the valid kept answer to this task. Fails for that to any other.
fn holds_a_kept_answer(path: &Path, task: &OpenTask) -> Result<bool, Error> {
    let is_kept = path.extension() == Some(OsStr::new("sol")) && path.is_file();
    let owner = is_kept.then(|| Layout::task_of(path)).flatten();
    let is_own = |owner: &Path| std::fs::read(owner).is_ok_and(|bytes| bytes == task.bytes);
    if let Some(other) = owner.as_ref().filter(|owner| !is_own(owner)) {
        let cause = format!("it is the kept answer to {}, so it is left as it is", other.display());
        return Err(Error::in_file(path, cause).before_start());
    }
    let is_in_a_store = owner.is_some() || is_kept && Layout::is_a_store(folder_of(path));
    Ok(is_in_a_store && matches!(Slot::new(path.into()).load(task)?, Kept::Valid(_)))
}

/// Without the `new` answer, any valid one may yet turn out to be worse.
fn guarded(
    path: &Path,
    task: &OpenTask,
    new: Option<&Entry>,
    then: impl FnOnce(Output) -> Result<(), Error>,
) -> Result<(), Error> {
    let is_no_better = |old: Entry| new.is_none_or(|new| old.against(new) != Ranking::Better);
    let is_expendable = &|bytes: &[u8]| task.check(bytes).is_ok_and(is_no_better);
    then(Output::claim(path, Product { name: ANSWER, is_expendable }, &[&task.path])?)
}
