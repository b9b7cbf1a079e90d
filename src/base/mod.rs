//! Small tools for files, names, text, hashes, random numbers and errors.
//!
//! Nothing here imports another part of the crate, or knows of puzzles, threads or the store.

pub(crate) mod bytes;
mod digest;
mod error;
mod expression;
mod files;
pub(crate) mod large;
pub(crate) mod machine;
mod name;
mod nearest;
mod parse_error;
mod range;
mod rng;
mod text;

pub(crate) use digest::Digest;
pub use error::Error;
pub(crate) use expression::{Expression, split_list};
pub(crate) use files::{
    MAX_FILE_BYTES, Stamp, fault, folder_of, read_all, read_file, read_if_present, read_line,
    real_path,
};
pub(crate) use name::{composed, folded, spelled};
pub(crate) use nearest::{is_near, suggestion};
pub(crate) use parse_error::ParseError;
pub(crate) use range::Range;
pub(crate) use rng::Rng;
pub(crate) use text::{decode, printable};
