//! What is kept for a task, as every command that only reads shows it.
//!
//! It changes no answer file. A task that cannot be read gives a state, and does not fail the
//! command.

use std::sync::Arc;

use serde::Serialize;

use super::task::OpenTask;
use super::task_file::TaskFile;
use crate::store::{Entry, Kept};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum KeptState {
    Valid,
    Proved,
    /// A count or "impossible" that no solver is on record as having found, or an answer to a
    /// kind without a judge whose score is not on record.
    Unconfirmed,
    Missing,
    Invalid,
    /// The task or its answer cannot be read, or the judge failed.
    Error,
}

pub(crate) struct StoredAnswer {
    pub(crate) state: KeptState,
    /// None for an error.
    pub(crate) task: Option<OpenTask>,
    pub(crate) entry: Option<Entry>,
    /// The answer, if only its score is unknown.
    pub(crate) unscored: Option<Arc<[u8]>>,
    /// Why it is invalid, or the error.
    pub(crate) reason: Option<String>,
}

impl StoredAnswer {
    /// Replays the answer for the user's variant, or for the variant that was chosen.
    pub(crate) fn of(file: &TaskFile) -> Self {
        let slot = file.chosen.as_ref().map_or(&file.slot, |chosen| &chosen.slot);
        let task = file.open_with(file.chosen.as_ref().map(|chosen| chosen.purchases.as_str()));
        let loaded = task.and_then(|task| {
            let kept = file.store.load(slot, &task)?;
            let named = file
                .slot_by_answer_name()
                .filter(|_| file.store.prefers_archive() && file.chosen.is_none());
            let better = named.and_then(|named| file.better_in(&task, &named, &kept));
            Ok((better.map_or(kept, Kept::Valid), task))
        });
        let (kept, task) = match loaded {
            Ok((kept, task)) => (kept, Some(task)),
            Err(error) => {
                let reason = Some(error.to_string());
                return Self {
                    state: KeptState::Error,
                    task: None,
                    entry: None,
                    unscored: None,
                    reason,
                };
            }
        };
        let unscored = if let Kept::Unscored(bytes) = &kept { Some(bytes.clone()) } else { None };
        let (state, entry, reason) = match kept {
            Kept::Unscored(_) => (KeptState::Unconfirmed, None, None),
            Kept::Missing => (KeptState::Missing, None, None),
            Kept::Invalid(reason) => (KeptState::Invalid, None, Some(reason)),
            Kept::Valid(it) if task.as_ref().is_some_and(|task| task.is_finished_by(&it)) => {
                (KeptState::Proved, Some(it), None)
            }
            Kept::Valid(it) if it.is_trusted() => (KeptState::Valid, Some(it), None),
            Kept::Valid(it) => (KeptState::Unconfirmed, Some(it), None),
        };
        Self { state, task, entry, unscored, reason }
    }
}
