//! The kept answers and the record of runs. It is handed a judge, and names no puzzle.
//!
//! The `.sol` files are the truth. Everything else lives in `.runner/` beside them, and losing
//! that costs history, proofs and set-aside files, never a kept answer.

mod entry;
mod files;
mod import;
mod journal;
mod layout;
mod note;
mod record;
mod slot;

pub(crate) use entry::{Entry, Judge, Refusal, Standing};
pub(crate) use files::{
    MAX_FILE_BYTES, folder_of, read_all, read_file, read_if_present, read_line, sync_folder,
    write_whole,
};
pub(crate) use import::import_journals;
pub(crate) use journal::{History, Journal, Run};
pub(crate) use layout::{Layout, answer_name};
pub(crate) use record::{Attempt, Conclusion, RunEnd, RunStart};
pub(crate) use slot::{Kept, Slot};

/// The hidden folder that holds all but the answers.
const PRIVATE_FOLDER: &str = ".runner";
