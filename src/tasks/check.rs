//! Judges one answer, for the `check` command and for the library.

use std::fmt;
use std::path::Path;

use super::kinds::Kinds;
use super::task::OpenTask;
use crate::base::{Error, read_file};
use crate::process::shut_down_idle_supervisors;
use crate::solve::Score;
use crate::store::{Judge, Kept, Refusal, Slot, Store};

/// What the judge says of an answer. It displays as `ok SCORE` or `invalid: REASON`.
#[derive(Debug, Clone, PartialEq)]
pub struct Judgement(pub(crate) Result<Score, String>);

impl Judgement {
    pub(crate) fn on(task: &OpenTask, answer: &Path) -> Result<Self, Error> {
        let bytes = read_file(answer)?;
        // Only the store knows the score of an answer to a kind without a judge.
        if task.is_unchecked()
            && let Ok(Kept::Valid(entry)) =
                Store::around(answer).load(&Slot::new(answer.into()), task)
        {
            return Ok(Self(Ok(entry.score)));
        }
        match task.check(&bytes) {
            Ok(score) => Ok(Self(Ok(score))),
            Err(Refusal::Invalid(reason) | Refusal::Unscored(reason)) => Ok(Self(Err(reason))),
            Err(Refusal::JudgeFailed(cause) | Refusal::JudgeUnavailable(cause)) => {
                Err(Error::in_file(answer, cause))
            }
        }
    }

    /// Whether the judge accepted the answer.
    pub fn is_valid(&self) -> bool {
        self.0.is_ok()
    }

    /// A valid answer's score, as text: it may be a count of any length, or `impossible`.
    pub fn score(&self) -> Option<String> {
        self.0.as_ref().ok().map(Score::to_string)
    }

    /// Why the answer is invalid.
    pub fn reason(&self) -> Option<&str> {
        self.0.as_ref().err().map(String::as_str)
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Ok(score) => write!(out, "ok {score}"),
            Err(reason) => write!(out, "invalid: {reason}"),
        }
    }
}

/// Judges the file `answer` against the file `task`, as `runner check` does. It writes nothing.
///
/// # Errors
/// If a file cannot be read, the task is malformed or a user-defined judge fails. An invalid
/// answer is a [`Verdict`](crate::Verdict), not an error.
pub fn check(task: impl AsRef<Path>, answer: impl AsRef<Path>) -> Result<Judgement, Error> {
    let task = OpenTask::named(&Kinds::load(None)?, task.as_ref(), Some(answer.as_ref()), None)?;
    let verdict = Judgement::on(&task, answer.as_ref());
    shut_down_idle_supervisors();
    verdict
}
