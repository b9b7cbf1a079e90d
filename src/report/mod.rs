//! Reads what runs and teammates have left: comparisons, history and pages. It changes no store.

pub(crate) mod compare;
pub(crate) mod history;
pub(crate) mod pages;
pub(crate) mod side;
pub(crate) mod totals;
