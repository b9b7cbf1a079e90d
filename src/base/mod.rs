//! Small tools that know nothing of puzzles, threads or the user's files.

mod digest;
mod error;
pub(crate) mod machine;
mod name;
mod nearest;
mod parse_error;
mod rng;
mod text;

pub(crate) use digest::Digest;
pub use error::Error;
pub(crate) use name::{composed, folded, spelled};
pub(crate) use nearest::suggestion;
pub(crate) use parse_error::ParseError;
pub(crate) use rng::Rng;
pub(crate) use text::{decode, printable};
