//! A task that has been read. It is the judge of its answers.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::features::Features;
use super::kinds::Kinds;
use super::picture::Picture;
use super::problem::{Instance, TaskInput, TaskKind};
use super::variant::{self, sorted_letters};
use crate::base::{Digest, Error, decode, fault, large, read_file, read_if_present};
use crate::process::Exit;
use crate::puzzles::Task;
use crate::solve::{Cancel, Goal, Score};
use crate::store::{Entry, Judge, Refusal, Scoring, Slot, Standing, write_whole};

pub(crate) struct OpenTask {
    pub(crate) path: PathBuf,
    pub(crate) kind: TaskKind,
    pub(crate) bytes: Arc<[u8]>,
    /// Sorted letters: see [`variant`].
    pub(crate) variant: String,
    /// Stops a user's judge.
    pub(crate) cancel: Cancel,
    instance: Arc<dyn Instance>,
    digest: Digest,
    /// The slot for the user's variant, if the task was found in a folder.
    own_slot: Option<Slot>,
    has_users_variant: bool,
    longest_judging: Mutex<Option<Duration>>,
}

impl OpenTask {
    /// Parses a task. `path` only names it.
    pub(crate) fn new(
        path: &Path,
        kind: TaskKind,
        bytes: impl Into<Arc<[u8]>>,
        variant: &str,
    ) -> Result<Self, Error> {
        let bytes = bytes.into();
        let instance = kind.clone().load(&bytes, variant).map_err(|it| Error::in_file(path, it))?;
        let variant = sorted_letters(variant);
        Ok(Self {
            path: path.to_owned(),
            kind,
            digest: Self::digest_of(&bytes, &variant),
            bytes,
            variant,
            cancel: Cancel::default(),
            instance,
            own_slot: None,
            has_users_variant: true,
            longest_judging: Mutex::default(),
        })
    }

    /// Reads a task that the user named. Its variant is in `buy`, or else beside `answer`, or
    /// else beside the task.
    pub(crate) fn named(
        kinds: &Kinds,
        path: &Path,
        answer: Option<&Path>,
        buy: Option<&Path>,
    ) -> Result<Self, Error> {
        let large = kinds.by_name(path).and_then(|kind| read_large(path, &kind));
        let bytes = large.unwrap_or_else(|| read_file(path))?;
        let variant = match buy {
            Some(buy) => decode(&read_file(buy)?),
            None => variant::of_task(path, answer)?,
        };
        Self::new(path, kinds.detect(path, &bytes)?, bytes, &variant)
    }

    /// Reads a task that was found in a folder, and whose answer is kept in `slot`.
    pub(super) fn found(path: &Path, kind: TaskKind, slot: &Slot) -> Result<Self, Error> {
        let variant = variant::of_task(path, Some(slot.path()))?;
        Ok(Self {
            own_slot: Some(slot.clone()),
            ..Self::new(path, kind.clone(), read_again(path, &kind)?, &variant)?
        })
    }

    /// The same task with another variant than the user's.
    pub(crate) fn with_variant(&self, variant: &str) -> Result<Self, Error> {
        let task = Self::new(&self.path, self.kind.clone(), self.bytes.clone(), variant)?;
        let (cancel, own_slot) = (self.cancel.clone(), self.own_slot.clone());
        Ok(Self { cancel, own_slot, has_users_variant: false, ..task })
    }

    pub(crate) fn has_users_variant(&self) -> bool {
        self.has_users_variant
    }

    /// What identifies a task's file together with a variant.
    pub(crate) fn digest_of(bytes: &[u8], variant: &str) -> Digest {
        Digest::of([bytes, variant.as_bytes()])
    }

    /// None for a user-defined kind.
    pub(crate) fn puzzle(&self) -> Option<&dyn Task> {
        self.instance.puzzle()
    }

    /// What the best entry earns on this task by the contest's formula, before rounding up.
    pub(crate) fn contest_weight(&self) -> Option<f64> {
        self.puzzle()?.weight()
    }

    /// Whether it is of a kind that has no judge, so that a score is only its solver's claim.
    pub(crate) fn is_unchecked(&self) -> bool {
        self.scoring().is_claimed()
    }

    /// Whether nothing can beat this answer: it is proved optimal, or reaches the key `target`.
    pub(crate) fn is_finished_by(&self, entry: &Entry) -> bool {
        let reaches = |(target, score): (f64, f64)| match entry.score.goal() {
            Goal::Max => score >= target,
            Goal::Min => score <= target,
        };
        // Removing the key `proved` takes back the proofs that it gave.
        let takes_proofs = self.kind.goal().is_none() || self.kind.settings().proved.is_some();
        (entry.standing == Standing::Proved && takes_proofs)
            || self.kind.target(&|| self.features()).zip(entry.score.value()).is_some_and(reaches)
    }

    /// The features that come from the task's own file.
    pub(crate) fn features(&self) -> Features {
        self.instance.features(self.input())
    }

    /// Runs the user's judge on an answer, valid or not, and returns what it drew. Threads may do
    /// so at once. Fails unless the task's kind has the key `picture`.
    pub(crate) fn picture(&self, answer: &[u8]) -> Result<Picture, Error> {
        self.instance.picture(self.input(), answer).map_err(|it| Error::in_file(&self.path, it))
    }

    /// The score that a solver or its tester claims in what it printed; None if the kind has a judge.
    pub(crate) fn claim_in(&self, errors: &[u8], output: &[u8]) -> Option<Result<Score, Refusal>> {
        self.instance.claim_in(self.input(), errors, output)
    }

    /// Why a tester's ending or its standard error rejects the answer.
    pub(crate) fn tester_refusal(&self, tester: &Exit) -> Option<Refusal> {
        self.instance.tester_refusal(tester)
    }

    /// Caches an answer's score, so that a built-in judge need not replay it.
    pub(crate) fn remember(&self, entry: &Entry) {
        self.instance.remember(entry.digest(), &entry.score);
    }

    /// The longest that a verdict has taken, if any was asked for.
    pub(crate) fn longest_judging(&self) -> Option<Duration> {
        *self.longest_judging.lock()
    }

    fn input(&self) -> TaskInput<'_> {
        TaskInput { path: &self.path, bytes: &self.bytes, cancel: &self.cancel }
    }
}

impl Judge for OpenTask {
    fn check(&self, answer: &[u8]) -> Result<Score, Refusal> {
        let began = Instant::now();
        let verdict = self.instance.judge(self.input(), answer);
        let mut longest = self.longest_judging.lock();
        *longest = (*longest).max(Some(began.elapsed()));
        verdict
    }

    fn scoring(&self) -> Scoring {
        self.kind.scoring()
    }

    fn version(&self) -> String {
        self.instance.judge_version()
    }

    fn digest(&self) -> Digest {
        self.digest
    }

    fn prepare_save(&self) -> Result<(), Error> {
        let Some(slot) = &self.own_slot else { return Ok(()) };
        let is_same_variant = !self.has_users_variant
            || sorted_letters(&variant::of_task(&self.path, Some(slot.path()))?) == self.variant;
        if *read_again(&self.path, &self.kind)? != *self.bytes || !is_same_variant {
            let cause = "changed while it was being solved, so its answer is only archived";
            return Err(Error::in_file(&self.path, cause));
        }
        // The `.buy` file is written first, so another variant's answer never exists without it.
        let file = variant::path_for(slot.path(), &self.variant).with_extension("buy");
        if !self.has_users_variant
            && read_if_present(&file)?.as_deref() != Some(self.variant.as_bytes())
        {
            write_whole(&file, self.variant.as_bytes()).map_err(|cause| fault(&file, cause))?;
        }
        Ok(())
    }

    fn has_copy(&self, answer_name: &str) -> bool {
        let stem = answer_name.strip_suffix(".sol").unwrap_or(answer_name);
        [stem.into(), format!("{stem}.desc")].iter().any(|name| {
            read_if_present(&self.path.with_file_name(name))
                .is_ok_and(|it| it.as_deref() == Some(&self.bytes))
        })
    }

    fn cleaned(&self, answer: Arc<[u8]>) -> Arc<[u8]> {
        self.instance.cleaned(answer)
    }
}

/// Reads a task again that was read earlier in this command.
fn read_again(path: &Path, kind: &TaskKind) -> Result<Vec<u8>, Error> {
    let gone = || Error::in_file(path, "it has gone").transient();
    read_large(path, kind).unwrap_or_else(|| read_if_present(path)?.ok_or_else(gone))
}

/// The stand-in for a task that is too large to read, if its kind takes such tasks.
fn read_large(path: &Path, kind: &TaskKind) -> Option<Result<Vec<u8>, Error>> {
    let is_large = kind.takes_large_tasks() && large::is_too_large(path);
    is_large.then(|| large::stand_in(path).map_err(|cause| fault(path, cause)))
}

/// The contest's formula, for a task of this [`OpenTask::contest_weight`].
pub(crate) fn contest_points(weight: f64, best: f64, time: f64) -> u64 {
    (if time > best { weight * best / time } else { weight }).ceil() as u64
}
