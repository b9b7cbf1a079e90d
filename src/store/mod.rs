//! Keeps the answers and the record of runs. It is given a judge, and knows no puzzle.
//!
//! The invariants, which `answers/tests.rs` checks against a model:
//!
//! 1. A task's `.sol` file is its plain, whole, best answer. The database only adds to it.
//! 2. An answer is archived before it becomes the best, and so is any file found in a slot.
//! 3. A cached judgement never replaces an answer: the present judge scores both first.
//! 4. The best answer is derived from the archive, under the present judge and goal.
//! 5. Pruning keeps the three best answers under every judge, in both directions.
//! 6. Without a judge, an answer whose score is unknown is never replaced.
//! 7. Merging copies rows, in any order and any number of times.
//!
//! `database` is the SQLite file, `answers` holds invariants 1 to 6, `runs` records trials, and
//! `migrate` is the only code that knows the formats of earlier releases.

mod answers;
mod context;
mod database;
mod disk;
mod judge;
mod lock;
mod migrate;
mod records;
mod runs;
mod score_cache;
mod slot;

pub(crate) use answers::{Archived, Offered, Staged};
pub(crate) use context::{PathPrefix, Store};
pub(crate) use database::{COMMANDS_WITH_OUTPUTS, CopySelection, has_store};
pub(crate) use disk::{Draft, write_whole};
pub(crate) use judge::{Entry, Judge, Judged, Refusal, Refused, Scoring, Standing};
pub(crate) use records::*;
pub(crate) use runs::{History, LiveCommand, Output, Recording, Run, Submission, TuningLog};
pub(crate) use slot::{Kept, Slot};
