//! The `Judge` trait, through which the store scores answers without knowing any puzzle, and the
//! judged answers that it is given.
//!
//! A verdict carries the version of the judge that gave it. One from another machine never puts an
//! answer in a slot.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::{Digest, Error};
use crate::solve::{Goal, Ranking, Score};

/// One task with its judge.
pub(crate) trait Judge {
    /// The present judge's verdict.
    fn check(&self, answer: &[u8]) -> Result<Score, Refusal>;

    fn scoring(&self) -> Scoring;

    /// Changes when the judge does, also during a command.
    fn version(&self) -> String;

    /// A digest of the task's content and its variant, as they were read.
    fn digest(&self) -> Digest;

    /// Called before an answer goes into the slot. Fails if the task on disk has changed.
    fn prepare_save(&self) -> Result<(), Error>;

    /// Whether a copy of the task lies beside it, whose answer has this file name.
    fn has_copy(&self, answer_name: &str) -> bool;

    /// A valid answer as it is saved and submitted.
    fn cleaned(&self, answer: Arc<[u8]>) -> Arc<[u8]> {
        answer
    }
}

/// Where a task's scores come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scoring {
    BuiltIn,
    /// The user's judge, which is slow to run and may depend on files that nobody has named.
    Program(Goal),
    /// There is no judge. A score is the solver's claim, and only the store remembers it.
    Claimed(Goal),
}

impl Scoring {
    /// The version under which claims are recorded.
    pub(crate) const CLAIM: &str = "claim";

    /// The version of a built-in judge, given the revision of its solver and reader.
    pub(crate) fn built_in_version(revision: u32) -> String {
        format!("built-in {revision}")
    }

    pub(crate) fn goal(self) -> Option<Goal> {
        match self {
            Scoring::BuiltIn => None,
            Scoring::Program(goal) | Scoring::Claimed(goal) => Some(goal),
        }
    }

    pub(crate) fn is_claimed(self) -> bool {
        matches!(self, Scoring::Claimed(_))
    }
}

/// Why an answer got no score.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub(crate) enum Refusal {
    #[error("{0}")]
    Invalid(String),
    /// The judge ended with an error code or without a score. That means invalid, but a judge
    /// that runs out of memory looks the same.
    #[error("{0}")]
    Unscored(String),
    /// The judge crashed or hung, which says nothing about the answer.
    #[error("{0}")]
    JudgeFailed(String),
    /// The judge could not start, or was stopped with the run. It may work another time.
    #[error("{0}")]
    JudgeUnavailable(String),
}

/// What is known of an answer beyond its score.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Standing {
    /// Only its score is known: it may have come from anywhere.
    #[default]
    Judged,
    /// A built-in strategy of this revision found it, so its count can be believed.
    Solved,
    /// No answer can beat it.
    Proved,
}

/// An answer that the judge has accepted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    #[serde(with = "score_with_goal")]
    pub(crate) score: Score,
    /// Clean UTF-8 for a built-in kind; untouched for a user-defined one.
    #[serde(with = "crate::base::bytes")]
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) standing: Standing,
}

impl Entry {
    /// Runs the judge.
    pub(crate) fn checked(judge: &dyn Judge, answer: &[u8]) -> Result<Self, Refusal> {
        let score = judge.check(answer)?;
        Ok(Self { score, bytes: judge.cleaned(answer.into()), standing: Standing::Judged })
    }

    pub(crate) fn is_trusted(&self) -> bool {
        is_trusted(&self.score, self.standing)
    }

    pub(crate) fn beats(&self, old: &Entry) -> bool {
        rank((&self.score, self.standing), (&old.score, old.standing)) == Ranking::Better
    }

    pub(crate) fn digest(&self) -> Digest {
        Digest::of([&*self.bytes])
    }
}

/// Whether a score can be believed. A plan can be replayed, but a count or "impossible" is trusted
/// only if a solver is on record as having found it.
pub(super) fn is_trusted(score: &Score, standing: Standing) -> bool {
    score.value().is_some() || standing > Standing::Judged
}

/// As [`Score::against`], except that a claim of unknown origin ranks last.
pub(super) fn rank(new: (&Score, Standing), old: (&Score, Standing)) -> Ranking {
    match (is_trusted(new.0, new.1), is_trusted(old.0, old.1)) {
        (true, false) => Ranking::Better,
        (false, true) => Ranking::NotBetter,
        _ => new.0.against(old.0),
    }
}

/// An answer on its way to the store, with what a judge has just said of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Judged {
    /// The judge's version, read before it was run.
    pub(crate) version: String,
    pub(crate) answer: Result<Entry, Refused>,
    /// Whether that judge ran on another machine. Such a verdict never puts an answer in a slot.
    #[serde(skip)]
    pub(crate) is_reported: bool,
}

/// An answer that got no score.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Refused {
    #[serde(with = "crate::base::bytes")]
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) refusal: Refusal,
}

impl Judged {
    /// Runs the judge.
    pub(crate) fn by(judge: &dyn Judge, answer: &[u8]) -> Self {
        let version = judge.version();
        let answer = Entry::checked(judge, answer)
            .map_err(|refusal| Refused { bytes: answer.into(), refusal });
        Self { version, answer, is_reported: false }
    }

    /// For an answer that `judge` has just accepted.
    pub(crate) fn accepted(judge: &dyn Judge, entry: Entry) -> Self {
        Self { version: judge.version(), answer: Ok(entry), is_reported: false }
    }

    pub(crate) fn entry(&self) -> Option<&Entry> {
        self.answer.as_ref().ok()
    }

    pub(crate) fn refusal(&self) -> Option<&Refusal> {
        self.answer.as_ref().err().map(|refused| &refused.refusal)
    }

    pub(crate) fn bytes(&self) -> &Arc<[u8]> {
        match &self.answer {
            Ok(Entry { bytes, .. }) | Err(Refused { bytes, .. }) => bytes,
        }
    }
}

/// A score alone serialises as a bare number, which does not tell its goal.
mod score_with_goal {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::solve::Score;
    use crate::store::records::score_from_json;

    pub(super) fn serialize<S: Serializer>(score: &Score, out: S) -> Result<S::Ok, S::Error> {
        (score, matches!(score, Score::Measure(_)).then(|| score.goal())).serialize(out)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Score, D::Error> {
        let (score, goal) = Deserialize::deserialize(input)?;
        score_from_json(score, goal).ok_or_else(|| D::Error::custom("expected a score"))
    }
}
