//! The error that a judge returns.

/// Why an answer is invalid, with the place of its fault.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Rejection(pub(crate) String);
