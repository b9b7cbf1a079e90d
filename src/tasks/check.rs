//! Judges one answer, for the `check` command and for the library.

use std::fmt;
use std::path::Path;

use super::kinds::Kinds;
use super::task::OpenTask;
use crate::base::{Error, decode, read_file};
use crate::process::shut_down_idle_supervisors;
use crate::solve::Score;
use crate::store::{Judge, Kept, Refusal, Slot, Store};

/// What the judge says of an answer. It displays as `ok SCORE` or `invalid: REASON`.
#[derive(Debug, Clone, PartialEq)]
pub struct Judgement {
    pub(crate) result: Result<Score, String>,
    why_unconfirmed: Option<&'static str>,
}

impl Judgement {
    pub(crate) fn new(result: Result<Score, String>) -> Self {
        Self { result, why_unconfirmed: None }
    }

    pub(crate) fn on(task: &OpenTask, answer: &Path) -> Result<Self, Error> {
        let bytes = read_file(answer)?;
        // Only the store knows the score of an answer to a kind without a judge.
        if task.is_unchecked()
            && let Ok(Kept::Valid(entry)) =
                Store::around(answer).load(&Slot::new(answer.into()), task)
        {
            let why_unconfirmed =
                Some("this kind has no judge, so the score is the solver's claim");
            return Ok(Self { result: Ok(entry.score), why_unconfirmed });
        }
        match task.check(&bytes) {
            Ok(score) => {
                let why_unconfirmed =
                    task.puzzle().and_then(|it| it.why_unconfirmed(&decode(&bytes)));
                Ok(Self { result: Ok(score), why_unconfirmed })
            }
            Err(Refusal::Invalid(reason) | Refusal::Unscored(reason)) => Ok(Self::new(Err(reason))),
            Err(Refusal::JudgeFailed(cause) | Refusal::JudgeUnavailable(cause)) => {
                Err(Error::in_file(answer, cause))
            }
        }
    }

    /// Whether the judge accepted the answer.
    pub fn is_valid(&self) -> bool {
        self.result.is_ok()
    }

    /// A valid answer's score, as text: it may be a count of any length, or `impossible`.
    pub fn score(&self) -> Option<String> {
        self.result.as_ref().ok().map(Score::to_string)
    }

    /// Why the score of a valid answer is only a claim, such as a count too large to verify.
    pub fn why_unconfirmed(&self) -> Option<&str> {
        self.why_unconfirmed
    }

    /// Why the answer is invalid.
    pub fn reason(&self) -> Option<&str> {
        self.result.as_ref().err().map(String::as_str)
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.result {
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
