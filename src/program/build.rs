//! The key `build`: a shell command that makes the solver, before anything is run.
//!
//! The command has no placeholders, so no task's name or parameter ever reaches its shell.

use std::path::{Path, PathBuf};

use super::messages::ending_of;
use super::sources::{self, FileSet, SourcePattern};
use crate::base::{Error, decode};
use crate::process::{Cause, Child, Launch};
use crate::solve::Cancel;

/// The most standard output kept from a failed build. Standard error is cut to a similar size.
const MOST_OUTPUT_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub(crate) struct Build {
    /// The shell script. It has no placeholders, so it is safe to give to a shell, and `&&` works.
    script: String,
    folder: PathBuf,
}

impl Build {
    pub(crate) fn new(script: &str, folder: &Path) -> Result<Self, String> {
        match shell_words::split(script).map_err(|cause| cause.to_string())?.is_empty() {
            true => Err("the command is empty".into()),
            false => Ok(Self { script: script.trim().into(), folder: folder.into() }),
        }
    }

    /// Whether it compiles for this particular processor, so that the result may not run elsewhere.
    pub(crate) fn is_for_this_processor(&self) -> bool {
        self.script.contains("=native")
    }

    /// It has no time limit. A failure carries the command's output.
    fn run(&self, cancel: &Cancel) -> Result<(), Error> {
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

/// Runs the build, if there is one, and reads the sources that it was made from. `tell` is called
/// with what is being built.
///
/// If a source changes during the build, nobody knows which version the compiler read. So it is
/// built once more.
pub(crate) fn build(
    build: Option<&Build>,
    patterns: &[SourcePattern],
    cancel: &Cancel,
    tell: &dyn Fn(&str),
) -> Result<FileSet, Error> {
    let Some(build) = build else { return sources::read(patterns, true) };
    tell(&format!("Building: {}", build.script));
    let before = sources::read(patterns, false)?;
    build.run(cancel)?;
    let after = sources::read(patterns, true)?;
    let Some((name, _)) = before.iter().find(|(name, old)| after.get(*name) != Some(old)) else {
        return Ok(after);
    };
    tell(&format!("Building again, as {name} has changed meanwhile"));
    build.run(cancel)?;
    sources::read(patterns, true)
}
