//! Small tools that know nothing of puzzles, threads or files.

mod parse_error;
mod rng;
mod text;

pub(crate) use parse_error::ParseError;
pub(crate) use rng::Rng;
pub(crate) use text::decode;
