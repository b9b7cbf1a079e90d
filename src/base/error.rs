//! The error that reaches the user. Its message names the file, the place and the cause.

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

    /// Marks the error as the reason why nothing could start, which gives exit code 2.
    pub(crate) fn before_start(self) -> Self {
        Self { before_start: true, ..self }
    }

    /// Marks the error as worth retrying in a few seconds, as when a file or a disk is unavailable.
    pub(crate) fn transient(self) -> Self {
        Self { is_transient: true, ..self }
    }

    pub(crate) fn is_transient(&self) -> bool {
        self.is_transient
    }

    /// Appends a remark to the message.
    pub(crate) fn with(self, remark: impl Display) -> Self {
        Self { message: format!("{}; {remark}", self.message), ..self }
    }

    /// Attaches the output of the program that failed, which is shown with the message.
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
