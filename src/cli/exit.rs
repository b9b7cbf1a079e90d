//! The ways in which a command can end. `cli_main` gives each its exit code.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Done,
    /// A task was malformed or left without an answer, or an answer was invalid.
    Failed,
    CannotStart,
    /// A race has ended with another verdict than `better`.
    NotBetter,
    /// Stopped by this signal, after saving.
    Signalled(u8),
}

impl Exit {
    pub(super) fn failed_if(failed: bool) -> Self {
        if failed { Exit::Failed } else { Exit::Done }
    }
}
