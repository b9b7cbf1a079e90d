//! A task that has been read, of a built-in kind or the user's own: one path for all of them.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::config::OwnKind;
use super::{Kinds, TaskKind};
use crate::base::{Digest, Error, decode};
use crate::puzzles::Task;
use crate::solve::{Cancel, Input, Score};
use crate::store::{Entry, Judge, Refusal, Standing, answer_name, read_file, read_if_present};

enum Rules {
    BuiltIn(Arc<dyn Task>),
    /// With the verdicts so far, by the answer's digest: a commit judges the kept file again, and
    /// need not start a program to learn what it knows.
    Own(Arc<OwnKind>, Mutex<HashMap<Digest, Score>>),
}

pub(crate) struct OpenTask {
    pub(crate) path: PathBuf,
    pub(crate) kind: TaskKind,
    pub(crate) bytes: Vec<u8>,
    /// The letters of its `.buy` file, sorted, so that equal purchases are equal strings.
    pub(crate) purchases: String,
    /// Stops a user's judge early.
    pub(super) cancel: Cancel,
    rules: Rules,
    digest: Digest,
    /// The answer by which purchases were looked for.
    answer: Option<PathBuf>,
}

impl OpenTask {
    /// Parses a task. `path` only names it.
    pub(crate) fn new(
        path: &Path,
        kind: TaskKind,
        bytes: Vec<u8>,
        purchases: &str,
    ) -> Result<Self, Error> {
        let rules = match &kind {
            TaskKind::BuiltIn(kind) => {
                let parsed = contain_panic(|| (kind.parse)(&Input::new(&bytes, purchases)));
                let parsed = parsed.and_then(|parsed| parsed.map_err(|cause| cause.to_string()));
                Rules::BuiltIn(parsed.map_err(|cause| Error::in_file(path, cause))?)
            }
            TaskKind::Own(kind) => Rules::Own(kind.clone(), Mutex::default()),
        };
        let purchases = sorted_letters(purchases);
        let digest = Self::digest_of(&bytes, &purchases);
        let (path, cancel) = (path.to_owned(), Cancel::default());
        Ok(Self { path, kind, bytes, purchases, cancel, rules, digest, answer: None })
    }

    /// Reads a task that the user named. Its purchases are in `buy`, or else beside `answer`, or
    /// else beside the task.
    pub(crate) fn named(
        kinds: &Kinds,
        path: &Path,
        answer: Option<&Path>,
        buy: Option<&Path>,
    ) -> Result<Self, Error> {
        let bytes = read_file(path)?;
        let purchases = match buy {
            Some(buy) => decode(&read_file(buy)?),
            None => purchases_for(path, answer)?,
        };
        Self::new(path, kinds.detect(path, &bytes)?, bytes, &purchases)
    }

    /// Reads a task that was found in a folder, and whose answer is kept at `answer`.
    pub(super) fn found(path: &Path, kind: TaskKind, answer: &Path) -> Result<Self, Error> {
        let bytes = read_if_present(path)?.ok_or_else(|| Error::in_file(path, "it has gone"))?;
        let task = Self::new(path, kind, bytes, &purchases_for(path, Some(answer))?)?;
        Ok(Self { answer: Some(answer.to_owned()), ..task })
    }

    /// What identifies a task's file together with these sorted purchases.
    pub(crate) fn digest_of(bytes: &[u8], purchases: &str) -> Digest {
        Digest::of([bytes, purchases.as_bytes()])
    }

    /// None for a user-defined kind.
    pub(crate) fn puzzle(&self) -> Option<&dyn Task> {
        match &self.rules {
            Rules::BuiltIn(puzzle) => Some(&**puzzle),
            Rules::Own(..) => None,
        }
    }

    /// The area of its bounding box; None for a user-defined kind.
    pub(super) fn area(&self) -> Option<f64> {
        self.puzzle().map(Task::size).map(|(width, height)| (width * height) as f64)
    }

    /// What the best entry earns on this task by the contest's formula, before rounding up.
    pub(crate) fn contest_weight(&self) -> Option<f64> {
        self.puzzle()?.weight()
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Judge for OpenTask {
    fn check(&self, answer: &[u8]) -> Result<Entry, Refusal> {
        let (score, bytes) = match &self.rules {
            Rules::BuiltIn(puzzle) => {
                let text = decode(answer);
                let verdict =
                    contain_panic(|| puzzle.judge(&text)).map_err(Refusal::JudgeFailed)?;
                let score = verdict.map_err(|reason| Refusal::Invalid(reason.0))?;
                (score, puzzle.submitted(text).into_bytes().into())
            }
            Rules::Own(kind, verdicts) => {
                let verdicts = || verdicts.lock().unwrap_or_else(PoisonError::into_inner);
                let digest = Digest::of([answer]);
                let known = verdicts().get(&digest).cloned();
                let judge = || kind.judge((&self.path, &self.bytes), answer, &self.cancel);
                let score = known.map_or_else(judge, Ok)?;
                verdicts().insert(digest, score.clone());
                (score, answer.into())
            }
        };
        Ok(Entry { score, bytes, standing: Standing::Judged })
    }

    fn digest(&self) -> Digest {
        self.digest
    }

    fn revision(&self) -> Option<u32> {
        match self.kind {
            TaskKind::BuiltIn(kind) => Some(kind.revision),
            TaskKind::Own(_) => None,
        }
    }

    fn confirm_unchanged(&self) -> Result<(), Error> {
        let purchases = sorted_letters(&purchases_for(&self.path, self.answer.as_deref())?);
        if read_if_present(&self.path)?.as_ref() == Some(&self.bytes) && purchases == self.purchases
        {
            return Ok(());
        }
        Err(Error::in_file(&self.path, "changed while it was being solved, so nothing was saved"))
    }
}

/// The contest's formula, for a task of this [`OpenTask::contest_weight`].
pub(crate) fn contest_points(weight: f64, best: f64, time: f64) -> u64 {
    (if time > best { weight * best / time } else { weight }).ceil() as u64
}

/// The text of the `.buy` file beside the answer, or else beside the task.
pub(crate) fn purchases_for(task: &Path, answer: Option<&Path>) -> Result<String, Error> {
    let name = answer_name(task.file_name().unwrap_or_default());
    let by_task = task.with_file_name(name).with_extension("buy");
    let by_answer = answer.map_or(by_task.clone(), |answer| answer.with_extension("buy"));
    let read = |path| Ok(read_if_present(path)?.map(|bytes| decode(&bytes)));
    match (read(&by_answer)?, read(&by_task)?) {
        (Some(one), Some(other)) if sorted_letters(&one) != sorted_letters(&other) => {
            let cause = format!("differs from {}; remove one of them", by_task.display());
            Err(Error::in_file(&by_answer, cause))
        }
        (one, other) => Ok(one.or(other).unwrap_or_default()),
    }
}

/// Purchases in a form in which equal ones are equal strings.
pub(crate) fn sorted_letters(purchases: &str) -> String {
    let mut letters: Vec<_> = purchases.chars().filter(|it| !it.is_whitespace()).collect();
    letters.sort_unstable();
    letters.into_iter().collect()
}

/// Runs a puzzle's code so that a bug in it costs one task, not the night.
pub(super) fn contain_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        format!("a bug in runner: {text}")
    })
}
