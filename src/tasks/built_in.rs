//! The built-in puzzles as [`Problem`]s.
//!
//! A panic in a puzzle's parser or judge becomes an error, so it fails one task and not the run.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::features::Features;
use super::problem::{Instance, Problem, TaskInput, TaskKind};
use crate::base::{Digest, decode};
use crate::config::Settings;
use crate::puzzles::{KINDS, Kind, Task};
use crate::solve::{Input, Item, Score};
use crate::store::{Refusal, Scoring};

/// How many scores are cached: the kept answer's, the new one's, and a few between them.
const REMEMBERED_SCORES: usize = 8;

#[derive(Debug)]
struct BuiltIn {
    kind: &'static Kind,
    settings: Settings,
    /// The tasks that are in use, so that preparing a trial and executing it parse only once.
    loaded: Mutex<HashMap<Digest, Weak<ParsedTask>>>,
}

struct ParsedTask {
    puzzle: Arc<dyn Task>,
    revision: u32,
    /// The latest scores by the answer's digest. A built-in judge is a pure function.
    scores: Mutex<VecDeque<(Digest, Score)>>,
}

#[cfg(test)]
pub(crate) fn built_in(kind: &'static Kind) -> TaskKind {
    configured(kind, Settings::default())
}

pub(super) fn configured(kind: &'static Kind, settings: Settings) -> TaskKind {
    Arc::new(BuiltIn { kind, settings, loaded: Mutex::default() })
}

/// The index in [`KINDS`] of the kind that a text appears to be, even if it is malformed.
pub(super) fn by_content(bytes: &[u8]) -> Option<usize> {
    let input = Input::new(bytes, "");
    KINDS.iter().position(|kind| (kind.recognises)(&input))
}

/// What `--strategy` can name: `auto`, and the strategies of every built-in kind.
pub(crate) fn strategy_names() -> Vec<&'static str> {
    let names = KINDS.iter().flat_map(|kind| (kind.strategies)());
    let names: indexmap::IndexSet<_> = ["auto"].into_iter().chain(names).collect();
    names.into_iter().collect()
}

/// The built-in kind with this name.
pub(crate) fn built_in_kind(name: &str) -> Result<&'static Kind, String> {
    KINDS.iter().find(|kind| kind.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<_> = KINDS.iter().map(|kind| kind.name).collect();
        format!("the kinds are {}", names.join(", "))
    })
}

impl Problem for BuiltIn {
    fn name(&self) -> &str {
        self.kind.name
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn scoring(&self) -> Scoring {
        Scoring::BuiltIn
    }

    fn takes(&self, path: &Path) -> bool {
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case(self.kind.extension))
    }

    fn task_pattern(&self) -> String {
        format!("*.{}", self.kind.extension)
    }

    fn load(self: Arc<Self>, bytes: &[u8], variant: &str) -> Result<Arc<dyn Instance>, String> {
        let digest = Digest::of([bytes, variant.as_bytes()]);
        if let Some(task) = self.loaded.lock().get(&digest).and_then(Weak::upgrade) {
            return Ok(task);
        }
        let (kind, input) = (self.kind, Input::new(bytes, variant));
        let parse = || (kind.parse)(&input).map(|puzzle| (puzzle, (kind.revision)(&input)));
        let (puzzle, revision) = contain_panic(parse)?.map_err(|cause| cause.to_string())?;
        let task = Arc::new(ParsedTask { puzzle, revision, scores: Mutex::default() });
        let loaded = &mut *self.loaded.lock();
        loaded.retain(|_, task| task.strong_count() > 0);
        loaded.insert(digest, Arc::downgrade(&task));
        Ok(task)
    }

    fn passes(&self, strategy: &str) -> Vec<bool> {
        (self.kind.anytime)(strategy)
    }

    fn items(&self) -> &'static [Item] {
        self.kind.items
    }

    fn variant_enough_for(&self, answer: &[u8]) -> String {
        (self.kind.purchases_enough_for)(&decode(answer))
    }
}

impl Instance for ParsedTask {
    fn judge(&self, _: TaskInput, answer: &[u8]) -> Result<Score, Refusal> {
        let digest = Digest::of([answer]);
        if let Some((_, score)) = self.scores.lock().iter().find(|(known, _)| *known == digest) {
            return Ok(score.clone());
        }
        let verdict = contain_panic(|| self.puzzle.judge(&decode(answer)));
        let score = verdict.map_err(Refusal::JudgeFailed)?.map_err(|it| Refusal::Invalid(it.0))?;
        self.remember(digest, &score);
        Ok(score)
    }

    fn judge_version(&self) -> String {
        Scoring::built_in_version(self.revision)
    }

    fn features(&self, _: TaskInput) -> Features {
        let (width, height) = self.puzzle.size();
        let counts = [("width", width), ("height", height)].into_iter().chain(self.puzzle.counts());
        counts.map(|(name, count)| (name.into(), count.to_string())).collect()
    }

    fn cleaned(&self, answer: Arc<[u8]>) -> Arc<[u8]> {
        self.puzzle.submitted(decode(&answer)).into_bytes().into()
    }

    fn remember(&self, answer: Digest, score: &Score) {
        let scores = &mut *self.scores.lock();
        scores.push_front((answer, score.clone()));
        scores.truncate(REMEMBERED_SCORES);
    }

    fn puzzle(&self) -> Option<&dyn Task> {
        Some(&*self.puzzle)
    }
}

/// Runs a puzzle's code, and turns a panic into an error, so that a bug fails one task and not the
/// run.
pub(crate) fn contain_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        format!("a bug in runner: {text}")
    })
}
