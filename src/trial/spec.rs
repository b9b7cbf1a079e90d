//! The input and the output of an executor: `TrialSpec` and `TrialResult`.
//!
//! Both are plain data that can be serialised, so a trial can run on another machine.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::Digest;
use crate::process::Usage;
use crate::program::Parameters;
use crate::store::{Ending, Entry, Judge, Judged, Verdict};
use crate::tasks::OpenTask;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TrialSpec {
    pub(crate) task: TaskSpec,
    pub(crate) solver: SolverSpec,
    /// The answer to start from.
    pub(crate) start: Option<Entry>,
    /// An answer that need not be judged again, if a program gives the very same.
    pub(crate) known: Option<Judged>,
    pub(crate) seed: u64,
    pub(crate) limit: Duration,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TaskSpec {
    /// The name of its kind.
    pub(crate) kind: String,
    /// Where it lies. It names the scratch copy, and is read only through `{task_path}`.
    pub(crate) path: OsString,
    #[serde(with = "crate::base::bytes")]
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) variant: String,
}

impl TaskSpec {
    pub(crate) fn of(task: &OpenTask) -> Self {
        let (bytes, variant) = (task.bytes.clone(), task.variant.clone());
        Self { kind: task.kind.name().into(), path: task.path.clone().into(), bytes, variant }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum SolverSpec {
    Strategy {
        name: String,
        passes: Passes,
        /// Takes the place of the time limit.
        work: Option<u64>,
    },
    Program {
        /// Its name among the executor's programs.
        name: String,
        parameters: Parameters,
        /// Bytes for its whole tree.
        memory_limit: Option<u64>,
    },
}

/// Which of a built-in solver's passes to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Passes {
    /// All but the last.
    Quick,
    Last,
    All,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct TrialResult {
    /// The best valid answer that the solver found itself.
    pub(crate) found: Option<Judged>,
    /// The answer that it proved optimal, which may be the one that it started from.
    pub(crate) proved: Option<Judged>,
    /// Its last answer, if that got no score. Unless the judge said "invalid", it may be good.
    pub(crate) refused: Option<Judged>,
    pub(crate) ending: Ending,
    /// Set only if the user's solver has run.
    pub(crate) verdict: Option<Verdict>,
    pub(crate) failure: Option<String>,
    /// Whether the failure is that the solver could not start.
    pub(crate) could_not_start: bool,
    /// Whether the failure is that the executor's memory budget is too small.
    pub(crate) has_passed_the_budget: bool,
    /// Set if no trial can work, since the solver or the judge has never started.
    pub(crate) fatal: Option<String>,
    /// A program's standard error, and its standard output if that is not the answer.
    #[serde(with = "crate::base::bytes")]
    pub(crate) log: Vec<u8>,
    /// A program's last answer, whatever became of it.
    #[serde(with = "crate::base::bytes")]
    pub(crate) written: Vec<u8>,
    pub(crate) usage: Option<Usage>,
    /// The seconds after which it had each score, as far as they are known, in any order.
    pub(crate) progress: Vec<(f64, f64)>,
    /// Whether a program has said that its answer is optimal.
    pub(crate) claims_proof: bool,
    /// The longest time that the judge took on one answer.
    pub(crate) judging: Option<Duration>,
}

impl TrialResult {
    pub(crate) fn entry(&self) -> Option<&Entry> {
        self.found.as_ref()?.entry()
    }

    /// Why there is no answer, where nothing else has failed.
    pub(crate) fn lack_of_answer(&self) -> &'static str {
        match self.ending {
            Ending::Limit => "no answer within the limit",
            Ending::Cancelled => "stopped before any answer",
            _ => "the solver found no answer",
        }
    }
}

/// Each task has a seed of its own, or one lucky seed would lift a whole run and fool `compare`.
/// The task's folder is left out, so that `--problem-file` repeats a trial of a wider run.
pub(crate) fn task_seed(run_seed: u64, task: &OpenTask) -> u64 {
    let name = task.path.file_name().unwrap_or_default().as_encoded_bytes();
    Digest::of([&run_seed.to_le_bytes()[..], name, task.digest().to_string().as_bytes()]).seed()
}
