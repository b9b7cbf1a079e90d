//! A task that has been read, of a built-in kind or the user's own: one path for all of them.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::kinds::{Kinds, TaskKind};
use super::own_kind::OwnKind;
use super::picture::Picture;
use super::purchases::{purchases_for, sorted_letters};
use crate::base::{Digest, Error, decode};
use crate::puzzles::Task;
use crate::solve::{Cancel, Input, Measure, Score};
use crate::store::{Entry, Judge, Refusal, Slot, Standing, read_file, read_if_present};

/// The kept answer, the new one, and a few between them.
const MOST_VERDICTS: usize = 8;

enum Rules {
    BuiltIn(Arc<dyn Task>),
    Own(Arc<OwnKind>),
}

pub(crate) struct OpenTask {
    pub(crate) path: PathBuf,
    pub(crate) kind: TaskKind,
    pub(crate) bytes: Vec<u8>,
    /// The letters of its `.buy` file, sorted, so that equal purchases are equal strings.
    pub(crate) purchases: String,
    /// Stops a user's judge.
    pub(crate) cancel: Cancel,
    rules: Rules,
    revision: Option<u32>,
    digest: Digest,
    /// The answer beside which the user's purchases were looked for; None if they are not those.
    answer: Option<PathBuf>,
    /// Where the scores of a kind without a judge are on record.
    claims: Option<Slot>,
    /// The latest scores by the answer's digest: a save looks at the kept file again, and need
    /// not judge it to learn what is known.
    verdicts: Mutex<VecDeque<(Digest, Score)>>,
    longest_judging: Mutex<Option<Duration>>,
}

impl OpenTask {
    /// Parses a task. `path` only names it.
    pub(crate) fn new(
        path: &Path,
        kind: TaskKind,
        bytes: Vec<u8>,
        purchases: &str,
    ) -> Result<Self, Error> {
        let (rules, revision) = match &kind {
            TaskKind::BuiltIn(kind) => {
                let input = Input::new(&bytes, purchases);
                let parsed = contain_panic(|| {
                    (kind.parse)(&input).map(|task| (task, (kind.revision)(&input)))
                });
                let parsed = parsed.and_then(|parsed| parsed.map_err(|cause| cause.to_string()));
                let (task, revision) = parsed.map_err(|cause| Error::in_file(path, cause))?;
                (Rules::BuiltIn(task), Some(revision))
            }
            TaskKind::Own(kind) => (Rules::Own(kind.clone()), None),
        };
        let purchases = sorted_letters(purchases);
        let digest = Self::digest_of(&bytes, &purchases);
        Ok(Self {
            path: path.to_owned(),
            kind,
            bytes,
            purchases,
            cancel: Cancel::default(),
            rules,
            revision,
            digest,
            answer: None,
            claims: None,
            verdicts: Mutex::default(),
            longest_judging: Mutex::default(),
        })
    }

    /// The same task with other purchases than the user's.
    pub(crate) fn with_purchases(&self, purchases: &str) -> Result<Self, Error> {
        let task = Self::new(&self.path, self.kind.clone(), self.bytes.clone(), purchases)?;
        Ok(Self { cancel: self.cancel.clone(), ..task })
    }

    /// Whether its purchases are those of the user's `.buy` file, or none for lack of one.
    pub(crate) fn has_users_purchases(&self) -> bool {
        self.answer.is_some()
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
        let task = Self::new(path, kinds.detect(path, &bytes)?, bytes, &purchases)?;
        Ok(Self { claims: answer.map(|answer| Slot::new(answer.into())), ..task })
    }

    /// Reads a task that was found in a folder, and whose answer is kept at `answer`.
    pub(super) fn found(path: &Path, kind: TaskKind, answer: &Path) -> Result<Self, Error> {
        let task = Self::new(path, kind, read_again(path)?, &purchases_for(path, Some(answer))?)?;
        Ok(Self { answer: Some(answer.into()), claims: Some(Slot::new(answer.into())), ..task })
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
    pub(crate) fn area(&self) -> Option<f64> {
        self.puzzle().map(Task::size).map(|(width, height)| (width * height) as f64)
    }

    /// What the best entry earns on this task by the contest's formula, before rounding up.
    pub(crate) fn contest_weight(&self) -> Option<f64> {
        self.puzzle()?.weight()
    }

    /// Whether it is of a kind that has no judge, so that a score is only its solver's word.
    pub(crate) fn is_unchecked(&self) -> bool {
        self.kind.own().is_some_and(|kind| kind.judge.is_none())
    }

    /// Runs the user's judge on an answer, valid or not, and returns what it drew. Threads may do
    /// so at once. Fails unless the task's kind has the key `picture`.
    pub(crate) fn picture(&self, answer: &[u8]) -> Result<Picture, Error> {
        let drawn = match &self.rules {
            Rules::Own(kind) => kind.draw((&self.path, &self.bytes), answer, &self.cancel),
            Rules::BuiltIn(_) => Err("runner draws the built-in kinds itself".into()),
        };
        drawn.map_err(|cause| Error::in_file(&self.path, cause))
    }

    /// The digest of the answer in `slot`, and the score that the user's judge once gave it. None
    /// for a script or the like, which may have changed in a module that no command names.
    pub(crate) fn noted_score(&self, slot: &Slot) -> Option<(Digest, Score)> {
        let kind =
            self.kind.own().filter(|it| it.judge.as_ref().is_some_and(|it| it.is_whole()))?;
        let (answer, text) = slot.noted(self)?;
        Some((answer, Score::Measure(Measure::parse(&text, kind.goal)?)))
    }

    /// Takes it as known that the answer with this digest has this score.
    pub(crate) fn remember(&self, answer: Digest, score: Score) {
        let mut verdicts = self.verdicts.lock();
        verdicts.retain(|(known, _)| *known != answer);
        verdicts.push_front((answer, score));
        verdicts.truncate(MOST_VERDICTS);
    }

    /// The longest that a verdict has taken, if any was asked for.
    pub(crate) fn longest_judging(&self) -> Option<Duration> {
        *self.longest_judging.lock()
    }

    fn judge(&self, answer: &[u8]) -> Result<(Score, Arc<[u8]>), Refusal> {
        match &self.rules {
            Rules::BuiltIn(puzzle) => {
                let text = decode(answer);
                let verdict =
                    contain_panic(|| puzzle.judge(&text)).map_err(Refusal::JudgeFailed)?;
                let score = verdict.map_err(|reason| Refusal::Invalid(reason.0))?;
                Ok((score, puzzle.submitted(text).into_bytes().into()))
            }
            Rules::Own(kind) => {
                let score = match &kind.judge {
                    Some(judge) => {
                        kind.verdict(judge, (&self.path, &self.bytes), answer, &self.cancel)
                    }
                    None => self.claimed(kind, answer),
                };
                Ok((score?, answer.into()))
            }
        }
    }

    fn claimed(&self, kind: &OwnKind, answer: &[u8]) -> Result<Score, Refusal> {
        let text = self.claims.as_ref().and_then(|slot| slot.claimed(self, Digest::of([answer])));
        let score = text.and_then(|text| Measure::parse(&text, kind.goal)).map(Score::Measure);
        let cause = "its kind has no judge, and no run has saved it here with a score";
        score.ok_or_else(|| Refusal::Unscored(cause.into()))
    }
}

impl Judge for OpenTask {
    fn check(&self, answer: &[u8]) -> Result<Entry, Refusal> {
        let digest = Digest::of([answer]);
        let known = self.verdicts.lock().iter().find(|(known, _)| *known == digest).cloned();
        // Without a judge, the same bytes may come with another score.
        let (score, bytes) = match known.filter(|_| !self.is_unchecked()) {
            Some((_, score)) => (score, answer.into()),
            None => {
                let began = Instant::now();
                let verdict = self.judge(answer);
                let mut longest = self.longest_judging.lock();
                *longest = (*longest).max(Some(began.elapsed()));
                verdict?
            }
        };
        let entry = Entry { score, bytes, standing: Standing::Judged };
        self.remember(entry.digest(), entry.score.clone());
        Ok(entry)
    }

    fn version(&self) -> Option<Digest> {
        match &self.rules {
            Rules::BuiltIn(_) => None,
            Rules::Own(kind) => Some(kind.version()),
        }
    }

    fn digest(&self) -> Digest {
        self.digest
    }

    fn revision(&self) -> Option<u32> {
        self.revision
    }

    fn confirm_unchanged(&self) -> Result<(), Error> {
        let bytes = read_again(&self.path)?;
        let now = self.answer.as_ref().map(|answer| purchases_for(&self.path, Some(answer)));
        let has_purchases = now.transpose()?.is_none_or(|it| sorted_letters(&it) == self.purchases);
        if bytes == self.bytes && has_purchases {
            return Ok(());
        }
        Err(Error::in_file(&self.path, "changed while it was being solved, so nothing was saved"))
    }
}

/// Reads a task that was there a while ago.
fn read_again(path: &Path) -> Result<Vec<u8>, Error> {
    read_if_present(path)?.ok_or_else(|| Error::in_file(path, "it has gone").passing())
}

/// The contest's formula, for a task of this [`OpenTask::contest_weight`].
pub(crate) fn contest_points(weight: f64, best: f64, time: f64) -> u64 {
    (if time > best { weight * best / time } else { weight }).ceil() as u64
}

/// Runs a puzzle's code so that a bug in it costs one task, not the night.
pub(crate) fn contain_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        format!("a bug in runner: {text}")
    })
}
