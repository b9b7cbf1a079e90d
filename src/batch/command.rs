//! A user's command line with its placeholders, and the scratch files that they stand for.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{env, io};

use rustix::fs::{Access, access};
use tempfile::TempDir;

use super::process::{self, End, Finished};
use crate::solve::Cancel;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Placeholder {
    Task,
    Best,
    Answer,
    Seed,
    Seconds,
}

const PLACEHOLDERS: [(&str, Placeholder); 5] = [
    ("{task}", Placeholder::Task),
    ("{best}", Placeholder::Best),
    ("{answer}", Placeholder::Answer),
    ("{seed}", Placeholder::Seed),
    ("{seconds}", Placeholder::Seconds),
];

/// A command split into words as a shell would split it. No shell runs it.
#[derive(Debug)]
pub(super) struct CommandLine {
    program: PathBuf,
    arguments: Vec<String>,
    /// Where it runs; None for the current folder.
    folder: Option<PathBuf>,
    /// Whether its first run got going. A later fault, as during a rebuild, costs only a task.
    first_start: OnceLock<Result<(), String>>,
}

impl CommandLine {
    pub(super) fn parse(line: &str, folder: Option<&Path>) -> Result<Self, String> {
        let mut words = shell_words::split(line).map_err(|cause| cause.to_string())?.into_iter();
        let program = words.next().ok_or("the command is empty")?;
        let folder = folder.filter(|folder| *folder != Path::new("."));
        let program = match folder.filter(|_| program.contains('/')) {
            Some(folder) => path::absolute(folder.join(program)).map_err(|it| it.to_string())?,
            None => program.into(),
        };
        let (arguments, folder) = (words.collect(), folder.map(Path::to_owned));
        Ok(Self { program, arguments, folder, first_start: OnceLock::new() })
    }

    pub(super) fn uses(&self, wanted: Placeholder) -> bool {
        let is_used = |name| self.arguments.iter().any(|word| word.contains(name));
        PLACEHOLDERS.iter().any(|&(name, placeholder)| placeholder == wanted && is_used(name))
    }

    /// Fails unless the program exists and may be run.
    pub(super) fn confirm_startable(&self) -> io::Result<()> {
        let runnable = |path: &Path| match access(path, Access::EXEC_OK) {
            Ok(()) if path.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            result => result.map_err(io::Error::from),
        };
        let result = if self.program.components().count() > 1 {
            runnable(&self.program)
        } else {
            let folders = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
            let found =
                env::split_paths(&folders).any(|it| runnable(&it.join(&self.program)).is_ok());
            found.then_some(()).ok_or_else(|| io::Error::other("no such program on the PATH"))
        };
        result.map_err(|cause| self.named(cause))
    }

    /// Runs with the task on standard input, until `deadline` or until the grace after a cancel.
    pub(super) fn run(
        &self,
        scratch: &Scratch,
        (seed, limit): (u64, Duration),
        deadline: Instant,
        cancel: (&Cancel, Duration),
    ) -> io::Result<Finished> {
        let value = |placeholder| match placeholder {
            Placeholder::Seed => seed.to_string().into(),
            Placeholder::Seconds => ((limit.as_secs_f64() * 1e3).round() / 1e3).to_string().into(),
            file => scratch.path(file).into(),
        };
        let mut command = Command::new(&self.program);
        command.args(self.arguments.iter().map(|word| substitute(word, value)));
        // A file, unlike a pipe, never blocks on a program that does not read it.
        command.stdin(File::open(scratch.path(Placeholder::Task))?);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        let watched = scratch.path(Placeholder::Answer);
        let ran = process::run(command, deadline, cancel, &watched).map_err(|it| self.named(it));
        self.first_start.get_or_init(|| match &ran {
            Err(cause) => Err(cause.to_string()),
            // By these codes `env` and shells say that the real program could not be run.
            Ok(ran @ Finished { end: End::Exited(126 | 127), .. }) if ran.stdout.is_empty() => {
                Err(format!("{} {}{}", self.program.display(), ran.end, ran.last_error()))
            }
            Ok(_) => Ok(()),
        });
        ran
    }

    /// Why its first run did not get going, if that is known to be so.
    pub(super) fn start_failure(&self) -> Option<String> {
        self.first_start.get()?.clone().err()
    }

    fn named(&self, cause: io::Error) -> io::Error {
        io::Error::new(cause.kind(), format!("{}: {cause}", self.program.display()))
    }
}

/// One pass, so that braces in a file's name are never taken for a placeholder.
fn substitute(word: &str, value: impl Fn(Placeholder) -> OsString) -> OsString {
    let (mut done, mut rest) = (OsString::new(), word);
    while let Some(next) = rest.chars().next() {
        let found = PLACEHOLDERS.iter().find(|(name, _)| rest.starts_with(name));
        let (taken, after) = rest.split_at(found.map_or(next.len_utf8(), |(name, _)| name.len()));
        done.push(found.map_or_else(|| taken.into(), |&(_, placeholder)| value(placeholder)));
        rest = after;
    }
    done
}

/// A private folder for one run of a command, so that it never sees the user's own files.
pub(super) struct Scratch {
    folder: TempDir,
    /// The copy keeps the task's name, by which some programs tell tasks apart.
    task: PathBuf,
}

impl Scratch {
    pub(super) fn new((path, bytes): (&Path, &[u8])) -> io::Result<Self> {
        let folder = TempDir::with_prefix("runner-")?;
        let task = folder.path().join(path.file_name().unwrap_or("task".as_ref()));
        fs::write(&task, bytes)?;
        Ok(Self { folder, task })
    }

    pub(super) fn path(&self, file: Placeholder) -> PathBuf {
        let mut name = self.task.file_name().unwrap_or_default().to_owned();
        name.push(match file {
            Placeholder::Best => ".best",
            Placeholder::Answer => ".sol",
            _ => "",
        });
        self.folder.path().join(name)
    }

    pub(super) fn write(&self, file: Placeholder, bytes: &[u8]) -> io::Result<()> {
        fs::write(self.path(file), bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_replaced_once_inside_a_word() {
        let value = |placeholder| match placeholder {
            Placeholder::Task => "{seed} é.in".into(),
            _ => "7".into(),
        };
        assert_eq!(substitute("é={task},{seed}{other}", value), "é={seed} é.in,7{other}");
    }
}
