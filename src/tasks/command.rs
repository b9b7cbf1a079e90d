//! A user's command line with its placeholders.

use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{env, io};

use rustix::fs::{Access, access};

use super::parameters::Parameters;
use super::pin::Pin;
use super::program_files::is_machine_code;
use super::scratch::Scratch;
use super::shell;
use crate::base::{Digest, decode};
use crate::process::{Cause, Child, Exit, Launch};
use crate::store::{MAX_FILE_BYTES, read_if_present};

/// What the placeholders stand for in one run of a command.
pub(crate) struct Values<'a> {
    pub(crate) scratch: &'a Scratch,
    pub(crate) seed: u64,
    pub(crate) limit: Duration,
    pub(crate) parameters: &'a Parameters,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placeholder {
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
pub(crate) struct CommandLine {
    program: PathBuf,
    arguments: Vec<String>,
    /// Where it runs; None for the current folder.
    folder: Option<PathBuf>,
    /// Whether its first run got going. A later fault, as during a rebuild, may pass.
    first_start: OnceLock<Result<(), String>>,
    pin: OnceLock<Arc<Pin>>,
    is_whole: OnceLock<bool>,
}

impl CommandLine {
    pub(crate) fn parse(line: &str, folder: Option<&Path>) -> Result<Self, String> {
        if let Some(operator) = shell::bare_operator(line) {
            return Err(format!(
                "no shell runs the command, so a bare `{operator}` needs sh -c '...'"
            ));
        }
        let mut words = shell_words::split(line).map_err(|cause| cause.to_string())?.into_iter();
        let program = words.next().ok_or("the command is empty")?;
        let folder = folder.filter(|folder| *folder != Path::new("."));
        let program = match folder.filter(|_| program.contains('/')) {
            Some(folder) => path::absolute(folder.join(program)).map_err(|it| it.to_string())?,
            None => program.into(),
        };
        let (arguments, folder) = (words.collect(), folder.map(Path::to_owned));
        Ok(Self {
            program,
            arguments,
            folder,
            first_start: OnceLock::new(),
            pin: OnceLock::new(),
            is_whole: OnceLock::new(),
        })
    }

    pub(crate) fn uses(&self, wanted: Placeholder) -> bool {
        let is_used = |name| self.arguments.iter().any(|word| word.contains(name));
        PLACEHOLDERS.iter().any(|&(name, placeholder)| placeholder == wanted && is_used(name))
    }

    pub(crate) fn takes_parameter(&self, name: &str) -> bool {
        self.arguments.iter().any(|word| word.contains(&format!("{{{name}}}")))
    }

    /// Copies the programs that it names, as they are now. `sources` are those of its kind.
    pub(super) fn new_pin(&self, sources: impl Iterator<Item = PathBuf>) -> Pin {
        let words = [self.program.as_os_str()].into_iter();
        let words: Vec<_> = words.chain(self.arguments.iter().map(OsStr::new)).collect();
        Pin::new(&words, self.find().ok(), self.folder.as_deref().unwrap_or(".".as_ref()), sources)
    }

    /// From now on it runs those copies.
    pub(super) fn hold_to(&self, pin: &Arc<Pin>) {
        self.pin.get_or_init(|| pin.clone());
    }

    pub(crate) fn pin(&self) -> Option<&Pin> {
        self.pin.get().map(Arc::as_ref)
    }

    fn copy_of(&self, word: impl AsRef<OsStr>) -> Option<&Path> {
        self.pin()?.copy_of(word.as_ref())
    }

    fn program_to_run(&self) -> &Path {
        let is_a_path = self.program.components().count() > 1;
        self.copy_of(&self.program).filter(|_| is_a_path).unwrap_or(&self.program)
    }

    /// Fails unless the program exists and may be run.
    pub(crate) fn confirm_startable(&self) -> io::Result<()> {
        self.find().map(drop)
    }

    fn find(&self) -> io::Result<PathBuf> {
        let runnable = |path: &Path| match access(path, Access::EXEC_OK) {
            Ok(()) if path.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            result => result.map_err(io::Error::from),
        };
        let result = if self.program.components().count() > 1 {
            runnable(self.program_to_run()).map(|()| self.program.clone())
        } else {
            let folders = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
            let found = env::split_paths(&folders)
                .map(|it| it.join(&self.program))
                .find(|it| runnable(it).is_ok());
            found.ok_or_else(|| io::Error::other("no such program on the PATH"))
        };
        result.map_err(|cause| self.named(cause))
    }

    /// How to run it, with the task on standard input and as yet no limits.
    pub(crate) fn launch(&self, values: &Values) -> Launch {
        let Values { scratch, seed, limit, parameters } = *values;
        let script = shell::script_among(&self.program, &self.arguments);
        let value = |is_script: bool, before: &str, name: &str| {
            let Some(&(_, placeholder)) = PLACEHOLDERS.iter().find(|(it, _)| *it == name) else {
                let value = parameters.get(&name[1..name.len() - 1])?;
                return match is_script {
                    // `${NAME}` is the shell's own way to the same value.
                    true if before.ends_with('$') => None,
                    true => Some(shell::quoted_after(before, value).into()),
                    false => Some(value.into()),
                };
            };
            Some(match placeholder {
                Placeholder::Task => scratch.task().into(),
                Placeholder::Best => scratch.best().into(),
                Placeholder::Answer => scratch.answer().into(),
                Placeholder::Seed => seed.to_string().into(),
                Placeholder::Seconds => {
                    ((limit.as_secs_f64() * 1e3).round() / 1e3).to_string().into()
                }
            })
        };
        let argument = |(place, word): (usize, &String)| {
            let is_script = script == Some(place);
            match self.copy_of(word) {
                Some(copy) if is_script => {
                    shell_words::quote(&copy.to_string_lossy()).as_ref().into()
                }
                Some(copy) => copy.into(),
                None => substitute(word, |before, name| value(is_script, before, name)),
            }
        };
        Launch {
            program: self.program_to_run().into(),
            arguments: self.arguments.iter().enumerate().map(argument).collect(),
            folder: self.folder.clone(),
            environment: parameters.iter().map(|(name, it)| (name.into(), it.into())).collect(),
            // A file, unlike a pipe, never blocks on a program that does not read it.
            input: Some(scratch.task()),
            ..Launch::default()
        }
    }

    /// Takes note of what came of starting it.
    pub(crate) fn started(&self, child: io::Result<Child>) -> io::Result<Child> {
        child.map_err(|cause| {
            let is_short_of_something = matches!(
                cause.raw_os_error(),
                Some(libc::EAGAIN | libc::ENOMEM | libc::EMFILE | libc::ENFILE | libc::ETXTBSY)
            );
            let cause = self.named(cause);
            if !is_short_of_something {
                self.first_start.get_or_init(|| Err(cause.to_string()));
            }
            cause
        })
    }

    /// Fails if `env` or a shell has said by its exit code that the real program could not be run.
    pub(crate) fn confirm_started(&self, exit: &Exit) -> Result<(), String> {
        let started = match exit.cause {
            Cause::Exited(126 | 127) if exit.output.is_empty() => {
                let program = self.program.display();
                Err(format!("{program} {}{}", ending_of(exit.cause), last_error(exit)))
            }
            _ => Ok(()),
        };
        self.first_start.get_or_init(|| started.clone());
        started
    }

    /// Covers its words and the files that they name, such as a script.
    pub(super) fn version(&self) -> Digest {
        let words = self.arguments.iter().map(Path::new).chain([self.program.as_path()]);
        let with_content = |word: &Path| {
            let path = self.folder.as_deref().map_or(word.to_owned(), |folder| folder.join(word));
            let content = read_if_present(&path).ok().flatten().unwrap_or_default();
            [word.file_name().unwrap_or_default().as_encoded_bytes().to_vec(), content]
        };
        let parts: Vec<_> = words.flat_map(with_content).collect();
        Digest::of(parts.iter().map(Vec::as_slice))
    }

    /// Whether it is a compiled program of the user's own, so that its version covers all its code.
    pub(super) fn is_whole(&self) -> bool {
        *self.is_whole.get_or_init(|| {
            let is_own = self.program.parent().is_some_and(|it| it != "" && !it.ends_with("bin"));
            is_own && is_machine_code(&self.program)
        })
    }

    /// Why its first run did not get going, if that is known to be so.
    pub(crate) fn start_failure(&self) -> Option<String> {
        self.first_start.get()?.clone().err()
    }

    fn named(&self, cause: io::Error) -> io::Error {
        io::Error::new(cause.kind(), format!("{}: {cause}", self.program.display()))
    }
}

/// One pass, so that braces in a value are never taken for a placeholder. `value` gets the
/// text before a name, and the name with its braces.
fn substitute(word: &str, value: impl Fn(&str, &str) -> Option<OsString>) -> OsString {
    let (mut done, mut rest) = (OsString::new(), word);
    while let Some(next) = rest.chars().next() {
        let end = (next == '{').then(|| rest.find('}')).flatten();
        let before = &word[..word.len() - rest.len()];
        let found = end.and_then(|end| Some((end + 1, value(before, &rest[..=end])?)));
        let (length, text) = found.unwrap_or_else(|| (next.len_utf8(), next.to_string().into()));
        done.push(text);
        rest = &rest[length..];
    }
    done
}

/// Reads on from "the solver" or "the judge".
pub(crate) fn ending_of(cause: Cause) -> String {
    match cause {
        Cause::Exited(code) => format!("exited with code {code}"),
        Cause::Signalled(signal) => match signal_hook::low_level::signal_name(signal) {
            Some(name) => format!("was killed by {name}"),
            None => format!("was killed by signal {signal}"),
        },
        Cause::OverTime => "reached the time limit".into(),
        Cause::OverMemory => "passed the memory limit".into(),
        Cause::TooMuchOutput => {
            format!("wrote more than the limit of {} MiB", MAX_FILE_BYTES >> 20)
        }
        Cause::Stopped => "was stopped with the run".into(),
    }
}

/// A colon and the last line of standard error, or nothing.
pub(crate) fn last_error(exit: &Exit) -> String {
    last_line(&exit.errors).unwrap_or_default()
}

/// The same, or else the last line of standard output.
pub(super) fn last_words(exit: &Exit) -> String {
    last_line(&exit.errors).or_else(|| last_line(&exit.output)).unwrap_or_default()
}

fn last_line(output: &[u8]) -> Option<String> {
    let text = decode(&output[output.len().saturating_sub(64 << 10)..]);
    // The last lines of a Rust program's panic are only a backtrace, or advice on getting one.
    let panic = text.rsplit_once(" panicked at ").and_then(|(_, rest)| rest.lines().nth(1));
    let panic = panic.filter(|line| !line.is_empty() && text.contains("RUST_BACKTRACE"));
    let last = || text.lines().map(str::trim).rfind(|line| !line.is_empty());
    panic.or_else(last).map(|line| format!(": {line:.200}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_told_by_its_message() {
        let panic = "\nthread 'main' (7) panicked at src/lib.rs:3:5:\nfailed to get the next token\n\
            note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace\n";
        assert_eq!(last_line(panic.as_bytes()).unwrap(), ": failed to get the next token");
        assert_eq!(last_line(b"first\n last \n\n").unwrap(), ": last");
    }

    #[test]
    fn placeholders_are_replaced_once_inside_a_word() {
        let value = |_: &str, name: &str| match name {
            "{task}" => Some("{seed} é.in".into()),
            "{seed}" => Some("7".into()),
            _ => None,
        };
        assert_eq!(substitute("é={task},{{seed}}{other}", value), "é={seed} é.in,{7}{other}");
    }
}
