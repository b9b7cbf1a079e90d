//! What is asked of a solver and what comes back, be it built in or the user's program.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::base::Digest;
use crate::process::Usage;
use crate::solve::{Cancel, MemoryPool};
use crate::store::{Ending, Entry, Judge, Refusal, Verdict};
use crate::tasks::{OpenTask, Parameters};

/// Of a thread that runs a search.
pub(crate) const STACK_BYTES: usize = 8 << 20;

/// Which of a built-in solver's passes to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passes {
    /// All but the last.
    Quick,
    Last,
    All,
}

pub(crate) struct Request {
    pub(crate) task: Arc<OpenTask>,
    pub(crate) passes: Passes,
    /// The answer to start from.
    pub(crate) start: Option<Entry>,
    pub(crate) seed: u64,
    pub(crate) parameters: Parameters,
    /// When the trial began, which is before the task was read.
    pub(crate) began: Instant,
    pub(crate) limit: Duration,
    /// Takes the place of `limit` for built-in solvers.
    pub(crate) work: Option<u64>,
    pub(crate) memory: MemoryPool,
    /// Bytes for an outside solver's whole tree.
    pub(crate) memory_limit: Option<u64>,
    pub(crate) cancel: Cancel,
}

#[derive(Default)]
pub(crate) struct Outcome {
    /// The best that the solver found itself.
    pub(crate) found: Option<Entry>,
    /// The answer that it proved optimal, which may be the one that it started from.
    pub(crate) proved: Option<Entry>,
    pub(crate) ending: Ending,
    pub(crate) failure: Option<String>,
    /// Whether the failure is that the solver could not start.
    pub(crate) is_away: bool,
    pub(crate) stderr: Vec<u8>,
    /// An outside solver's last answer, whatever became of it.
    pub(crate) written: Option<Vec<u8>>,
    /// Of an outside solver that has run.
    pub(crate) grade: Option<Verdict>,
    pub(crate) usage: Option<Usage>,
    /// An answer that got no score, and why. Unless the judge said so, it may well be good.
    pub(crate) refused: Option<(Vec<u8>, Refusal)>,
}

impl Outcome {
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
