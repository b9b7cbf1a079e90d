//! Turns results into terminal text and JSON lines.
//!
//! A user's text is made printable first, and a closed pipe is never a panic.

mod bars;
pub(super) mod output;
pub(super) mod own_result;
pub(super) mod progress;
pub(super) mod race;
pub(super) mod summary;
pub(super) mod team;
pub(super) mod words;
