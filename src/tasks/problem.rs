//! What the rest of the program knows of a kind of task, be it built in or user-defined.

use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use super::features::{Features, number_in};
use super::picture::Picture;
use crate::base::Digest;
use crate::config::Settings;
use crate::process::Exit;
use crate::program::{CommandLine, Placeholder};
use crate::puzzles::Task;
use crate::solve::{Cancel, Formula, Goal, Item, Score};
use crate::store::{Refusal, Scoring};

pub(crate) type TaskKind = Arc<dyn Problem>;

/// A kind of task.
pub(crate) trait Problem: Debug + Send + Sync {
    fn name(&self) -> &str;

    fn settings(&self) -> &Settings;

    fn scoring(&self) -> Scoring;

    /// Whether a file with this path is one of its tasks.
    fn takes(&self, path: &Path) -> bool;

    /// A glob that such names match.
    fn task_pattern(&self) -> String;

    /// Parses a task, or gives the place and the cause of its fault.
    fn load(self: Arc<Self>, bytes: &[u8], variant: &str) -> Result<Arc<dyn Instance>, String>;

    /// For each pass of `--strategy NAME`, whether it is anytime. Empty without strategies.
    fn passes(&self, _strategy: &str) -> Vec<bool> {
        Vec::new()
    }

    /// The user's judge, if it has one.
    fn judge_command(&self) -> Option<&CommandLine> {
        None
    }

    /// The items that can be bought for its tasks.
    fn items(&self) -> &'static [Item] {
        &[]
    }

    /// A variant with which `answer` is valid, if there is any.
    fn variant_enough_for(&self, _answer: &[u8]) -> String {
        String::new()
    }

    /// The goal. None for a built-in kind, whose scores carry their own.
    fn goal(&self) -> Option<Goal> {
        self.scoring().goal()
    }

    fn formula(&self) -> Formula {
        self.settings().formula
    }

    /// Whether its commands read a task's real file instead of a copy, so that it may be of any
    /// size.
    fn takes_large_tasks(&self) -> bool {
        let mut commands = self.settings().commands().chain(self.judge_command());
        self.goal().is_some() && commands.any(|command| command.uses(Placeholder::TaskPath))
    }

    /// The key `target` on a task with these features.
    fn target(&self, features: &dyn Fn() -> Features) -> Option<f64> {
        let target = self.settings().target.as_ref()?;
        let features = target.names().next().map(|_| features()).unwrap_or_default();
        target.value(|name| number_in(features.get(name)?))
    }

    fn has_variants(&self) -> bool {
        !self.items().is_empty()
    }
}

/// A task's file, as a judge gets it.
#[derive(Clone, Copy)]
pub(crate) struct TaskInput<'a> {
    pub(crate) path: &'a Path,
    pub(crate) bytes: &'a [u8],
    /// Stops a user's judge.
    pub(crate) cancel: &'a Cancel,
}

/// One loaded task of a [`Problem`].
pub(crate) trait Instance: Send + Sync {
    fn judge(&self, task: TaskInput, answer: &[u8]) -> Result<Score, Refusal>;

    /// Changes when the judge does, or the way to read it.
    fn judge_version(&self) -> String;

    fn features(&self, task: TaskInput) -> Features;

    /// A valid answer as it is saved and submitted.
    fn cleaned(&self, answer: Arc<[u8]>) -> Arc<[u8]> {
        answer
    }

    /// Caches a score that the judge gave during a search, so that a built-in judge need not run
    /// again.
    fn remember(&self, _answer: Digest, _score: &Score) {}

    /// For a kind without a judge, the score that a solver or its tester claims. None for any other.
    fn claim_in(
        &self,
        _task: TaskInput,
        _errors: &[u8],
        _output: &[u8],
    ) -> Option<Result<Score, Refusal>> {
        None
    }

    /// Why a tester's ending or its standard error rejects the answer, whatever a judge would say.
    fn tester_refusal(&self, _tester: &Exit) -> Option<Refusal> {
        None
    }

    /// The parsed puzzle of a built-in kind.
    fn puzzle(&self) -> Option<&dyn Task> {
        None
    }

    /// Runs the user's judge for its picture, or says why there is none.
    fn picture(&self, _task: TaskInput, _answer: &[u8]) -> Result<Picture, String> {
        Err("runner draws the built-in kinds itself".into())
    }
}
