//! Reads what runs and teammates have left, for `compare` and the pages. It changes no store, and
//! takes every figure from `results`.

pub(crate) mod compare;
pub(crate) mod diff;
pub(crate) mod pages;
pub(crate) mod side;
