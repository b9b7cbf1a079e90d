//! The kept answers and the record of runs. It is handed a judge, and names no puzzle.

mod files;

pub(crate) use files::{MAX_FILE_BYTES, read_all, read_file, read_if_present};
