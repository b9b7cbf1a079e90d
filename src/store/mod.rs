//! The kept answers and the record of runs. It is handed a judge, and names no puzzle.
//!
//! The `.sol` files are the truth. Everything else lives in `.runner/` beside them, and losing
//! that costs history, proofs and earlier answers, never a kept answer.
//!
//! A `slot` is the place of one answer, and anyone may read it. Only a `writer` changes one, and
//! it files what it replaces under `earlier`. Each run writes a `journal`; `history` reads them.

mod claim;
mod disk;
mod earlier;
mod entry;
mod files;
mod history;
mod import;
mod journal;
mod layout;
mod lock;
mod note;
mod pack;
mod record;
mod recover;
mod sample;
mod shelf;
mod slot;
mod sources;
mod status;
mod tuning;
mod tuning_log;
mod turns;
mod writer;

pub(crate) use disk::Draft;
pub(crate) use entry::{Entry, Judge, Refusal, Standing};
pub(crate) use files::{
    MAX_FILE_BYTES, fault, folder_of, read_all, read_file, read_if_present, read_line,
};
pub(crate) use history::{History, Results, Run};
pub(crate) use import::import_journals;
pub(crate) use journal::Journal;
pub(crate) use layout::{Layout, answer_name};
pub(crate) use pack::{Pack, PackWriter, Packed, RUNS_WITH_PACKS};
pub(crate) use record::{Ending, RunEnd, RunStart, TrialRecord};
pub(crate) use recover::Former;
pub(crate) use sample::{Sample, Verdict};
pub(crate) use shelf::is_on_a_shelf;
pub(crate) use slot::{Kept, Slot};
pub(crate) use sources::{SourceFile, Sources, save_sources, sources_of};
pub(crate) use status::{Failure, Gain, RunStatus, StatusFile, Working};
pub(crate) use tuning::{Extent, RaceResult, Searched, Tuned, TuningStart, TuningTrial};
pub(crate) use tuning_log::TuningLog;
pub(crate) use turns::{Turn, Turns};
pub(crate) use writer::{Offered, Writer};

#[cfg(test)]
pub(crate) use disk::cut_off;
