//! The flags and arguments that several commands share.

pub(super) mod effort;
pub(super) mod filter;
pub(super) mod pages;
pub(super) mod place;
pub(super) mod purse;
pub(super) mod recorded;
pub(super) mod remote;
