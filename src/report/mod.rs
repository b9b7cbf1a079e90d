//! Reads recorded runs and other people's answers, for `compare` and the pages. It changes no
//! store, and takes every figure from `results`.
//!
//! The pages have one data model and one front end. A `contest` is a folder as it was at one
//! moment; `views` are its data as JSON, and `assets` its pictures and texts; `web/` shows them.
//! `pages` writes a fixed part of them to files, and the dashboard serves any of them on demand.

pub(crate) mod assets;
pub(crate) mod compare;
pub(crate) mod contest;
pub(crate) mod diff;
pub(crate) mod front_end;
pub(crate) mod pages;
mod picture;
pub(crate) mod side;
pub(crate) mod views;
