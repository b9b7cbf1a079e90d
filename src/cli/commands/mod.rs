//! One module for each command, with its `Arguments` and a `run` that says how the process exits.

mod answer_file;
pub(super) mod check;
pub(super) mod compare;
pub(super) mod completions;
pub(super) mod diff;
pub(super) mod export;
mod export_best;
pub(super) mod generate;
pub(super) mod history;
pub(super) mod init;
pub(super) mod log;
pub(super) mod merge;
pub(super) mod pin;
pub(super) mod play;
pub(super) mod race;
pub(super) mod report;
pub(super) mod restore;
pub(super) mod run;
pub(super) mod scores;
pub(super) mod show;
pub(super) mod solve;
pub(super) mod source;
pub(super) mod status;
mod sweep;
pub(super) mod try_task;
pub(super) mod tune;
pub(super) mod zip;
