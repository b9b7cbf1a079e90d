//! Reads what runs and teammates have left: comparisons, history and the contest's archive.
//! Only `merge` changes a store, and only by offering answers to it.

mod archive;
pub(crate) mod compare;
pub(crate) mod history;
pub(crate) mod merge;
mod names;
pub(crate) mod pages;
pub(crate) mod side;
mod source;
pub(crate) mod submission;
