//! The error that reaches the user.

use std::fmt::Display;
use std::path::Path;

/// Why a command or a task failed, in words that name the file, the place and the cause.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    before_start: bool,
    is_transient: bool,
    output: String,
}

impl Error {
    /// Nothing could start: wrong arguments, a missing folder, nowhere to write.
    pub(crate) fn cannot_start(message: impl Display) -> Self {
        Self::failed(message).before_start()
    }

    /// A task is malformed or has no answer, or an answer is invalid.
    pub(crate) fn failed(message: impl Display) -> Self {
        let (message, output) = (message.to_string(), String::new());
        Self { message, before_start: false, is_transient: false, output }
    }

    /// A failure that lies in the file at `path`.
    pub(crate) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::failed(format_args!("{}: {cause}", path.display()))
    }

    /// The same fault, as the reason why nothing could start.
    pub(crate) fn before_start(self) -> Self {
        Self { before_start: true, ..self }
    }

    /// The same fault, as one that may be over in a few seconds: a file or a disk that is unavailable.
    pub(crate) fn transient(self) -> Self {
        Self { is_transient: true, ..self }
    }

    pub(crate) fn is_transient(&self) -> bool {
        self.is_transient
    }

    /// The same fault, with a remark after its message.
    pub(crate) fn with(self, remark: impl Display) -> Self {
        Self { message: format!("{}; {remark}", self.message), ..self }
    }

    /// The same fault, as the end of a program that had printed this.
    pub(crate) fn after(self, output: String) -> Self {
        Self { output, ..self }
    }

    /// What a failed build printed. It is empty for any other error.
    pub fn output(&self) -> &str {
        &self.output
    }

    /// The code with which the `runner` command exits: 2 if nothing could start, otherwise 1.
    pub fn exit_code(&self) -> u8 {
        if self.before_start { 2 } else { 1 }
    }
}
