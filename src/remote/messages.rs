//! What a job is given and what it prints: one JSON value to a line.
//!
//! `Line::read` marks every score from a host as only reported, so the store judges the answer
//! itself before it keeps it.

use std::ffi::OsString;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::Digest;
use crate::store::Judged;
use crate::trial::{TrialResult, TrialSpec};

/// A trial's serial number among those that one command sends.
pub(super) type TrialNumber = u64;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Job {
    /// Each group runs whole, or not at all.
    pub(super) groups: Vec<Vec<JobTrial>>,
    /// No group begins later than this after the first. The rest goes into other jobs.
    pub(super) begin_within: Duration,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct JobTrial {
    pub(super) number: TrialNumber,
    /// Its task's path is absolute, as it is at home.
    pub(super) spec: TrialSpec,
    /// The digest of the task's bytes. The spec holds the bytes only if they differ from the
    /// bundle's.
    pub(super) content: Digest,
    pub(super) is_bundled: bool,
    /// Whether it is a night's trial. Its limit is then cut to what the night has left, and it
    /// continues from its job's best answer.
    pub(super) is_night_round: bool,
}

/// Where a job runs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Site {
    pub(super) host: String,
    /// The jobs that share the host's memory.
    pub(super) slots: usize,
}

/// A line of a job's output.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Line {
    /// The first line.
    Began {
        host: String,
    },
    /// Comes every few seconds.
    Alive,
    Started {
        number: TrialNumber,
        task: TaskId,
    },
    Improved {
        number: TrialNumber,
        answer: Judged,
    },
    Finished {
        number: TrialNumber,
        outcome: Box<Outcome>,
    },
    /// The last line, with the cause if the job could not do its work.
    Ended {
        fault: Option<String>,
    },
    /// A host's shell waits for the program.
    Ready,
    /// That program has started, and waits for the bundle.
    Hello {
        version: String,
    },
    Checked(HostCheck),
}

/// What `recovery` needs in order to find an answer's slot.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct TaskId {
    pub(super) path: OsString,
    pub(super) variant: String,
    pub(super) content: Digest,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub(crate) result: TrialResult,
    /// The trial's time, including the judge's, and excluding any wait for a slot.
    pub(crate) elapsed: Duration,
    pub(crate) shortened_to: Option<Duration>,
    /// Whether its job was told to stop meanwhile, which may have caused any failure.
    pub(super) was_interrupted: bool,
}

/// What a host has found before any trial.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct HostCheck {
    pub(super) version: String,
    pub(super) cores: usize,
    pub(super) faults: Vec<String>,
}

/// Home and a host must have the same version, so that they use the same messages.
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

impl Line {
    /// Parses a line of a job's output, and marks its scores as only reported. None for any other
    /// text, such as what a login script prints.
    pub(super) fn read(text: &[u8]) -> Option<Self> {
        let mut line: Self = parse(text)?;
        let answers = match &mut line {
            Line::Improved { answer, .. } => vec![answer],
            Line::Finished { outcome, .. } => {
                let TrialResult { found, proved, refused, .. } = &mut outcome.result;
                found.iter_mut().chain(proved).chain(refused).collect()
            }
            _ => Vec::new(),
        };
        answers.into_iter().for_each(|answer| answer.is_reported = true);
        Some(line)
    }
}

pub(super) fn parse<T: DeserializeOwned>(text: &[u8]) -> Option<T> {
    serde_json::from_slice(text).ok()
}

pub(super) fn line_of(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).expect("a message is plain data");
    line.push(b'\n');
    line
}
