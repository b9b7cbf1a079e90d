//! The key `build`: a shell command that makes the solver, before anything is run.

use std::path::{Path, PathBuf};

use super::command::ending_of;
use crate::base::{Error, decode};
use crate::process::{Cause, Child, Launch};
use crate::solve::Cancel;

/// Of a failed build's standard output. Its standard error is cut to a like size when it is read.
const MOST_OUTPUT_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub(crate) struct Build {
    /// It has no placeholders, so a shell may read it, and `&&` works.
    pub(crate) script: String,
    folder: PathBuf,
}

impl Build {
    pub(super) fn new(script: &str, folder: &Path) -> Result<Self, String> {
        match shell_words::split(script).map_err(|cause| cause.to_string())?.is_empty() {
            true => Err("the command is empty".into()),
            false => Ok(Self { script: script.trim().into(), folder: folder.into() }),
        }
    }

    /// It has no time limit. A failure carries the command's output.
    pub(crate) fn run(&self, cancel: &Cancel) -> Result<(), Error> {
        let launch = Launch {
            program: "sh".into(),
            arguments: ["-e", "-c", &self.script].map(Into::into).into(),
            folder: Some(self.folder.clone()),
            ..Launch::default()
        };
        let child = Child::spawn(&launch).map_err(|cause| {
            Error::cannot_start(format_args!("the build cannot start: {cause}"))
        })?;
        let exit = child.wait(|| cancel.is_cancelled());
        if exit.cause == Cause::Exited(0) {
            return Ok(());
        }
        let output = &exit.output[exit.output.len().saturating_sub(MOST_OUTPUT_BYTES)..];
        let texts = [output, &exit.errors].map(decode);
        let lines: Vec<_> = texts.iter().flat_map(|text| text.lines()).collect();
        let (ending, script) = (ending_of(exit.cause), &self.script);
        Err(Error::cannot_start(format_args!("the build {ending}: {script}"))
            .after(lines.join("\n")))
    }
}
