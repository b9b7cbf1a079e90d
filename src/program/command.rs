//! A user's command line with its placeholders.
//!
//! No shell runs the command, and a placeholder's value is never interpreted as shell code.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use rustix::fs::{Access, access};

use super::messages::{ending_of, last_error};
use super::scratch::Scratch;
use super::shell;
use crate::base::{Digest, read_if_present};
use crate::process::{Cause, Child, Exit, Launch};

/// A solver's settings by name. Each is a placeholder and an environment variable.
pub(crate) type Parameters = BTreeMap<String, String>;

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
    TaskPath,
    Best,
    Answer,
    Seed,
    Seconds,
    Name,
    Stem,
}

const PLACEHOLDERS: [(&str, Placeholder); 8] = [
    ("{task}", Placeholder::Task),
    ("{task_path}", Placeholder::TaskPath),
    ("{best}", Placeholder::Best),
    ("{answer}", Placeholder::Answer),
    ("{seed}", Placeholder::Seed),
    ("{seconds}", Placeholder::Seconds),
    ("{name}", Placeholder::Name),
    ("{stem}", Placeholder::Stem),
];

/// The placeholders that are environment variables too.
const VARIABLES: [(&str, Placeholder); 6] = [
    ("RUNNER_TASK", Placeholder::Task),
    ("RUNNER_TASK_PATH", Placeholder::TaskPath),
    ("RUNNER_SEED", Placeholder::Seed),
    ("RUNNER_SECONDS", Placeholder::Seconds),
    ("RUNNER_NAME", Placeholder::Name),
    ("RUNNER_STEM", Placeholder::Stem),
];

impl Values<'_> {
    fn of(&self, placeholder: Placeholder) -> OsString {
        let Self { scratch, seed, limit, .. } = self;
        match placeholder {
            Placeholder::Task => scratch.task().into(),
            Placeholder::TaskPath => scratch.real_path().into(),
            Placeholder::Best => scratch.best().into(),
            Placeholder::Answer => scratch.answer().into(),
            Placeholder::Seed => seed.to_string().into(),
            Placeholder::Seconds => ((limit.as_secs_f64() * 1e3).round() / 1e3).to_string().into(),
            Placeholder::Name => scratch.real_name().into(),
            Placeholder::Stem => scratch.real_name().file_stem().unwrap_or_default().into(),
        }
    }

    /// What replaces `name`, which has its braces. In a shell's script, `script` is the text before it.
    fn replacement(&self, name: &str, script: Option<&str>) -> Option<OsString> {
        let is_shell_variable = script.is_some_and(|before| before.ends_with('$'));
        if let Some(value) = self.parameters.get(&name[1..name.len() - 1]) {
            let is_left = is_shell_variable || (script.is_some() && !shell::is_plain(value));
            return (!is_left).then(|| value.into());
        }
        let &(_, placeholder) = PLACEHOLDERS.iter().find(|(it, _)| *it == name)?;
        let value = self.of(placeholder);
        let is_users_text =
            matches!(placeholder, Placeholder::Name | Placeholder::Stem | Placeholder::TaskPath);
        match script.filter(|_| is_users_text) {
            Some(_) if is_shell_variable => None,
            Some(before) if !value.to_str().is_some_and(shell::is_plain) => {
                let (variable, _) = VARIABLES.iter().find(|(_, it)| *it == placeholder)?;
                Some(shell::reference(variable, before).into())
            }
            _ => Some(value),
        }
    }
}

/// A command split into words as a shell would split it. No shell runs it.
#[derive(Debug)]
pub(crate) struct CommandLine {
    /// As the user wrote it.
    pub(crate) line: String,
    program: PathBuf,
    arguments: Vec<String>,
    /// Where it runs; None for the current folder.
    folder: Option<PathBuf>,
    /// Whether its first start succeeded. A later failure, as during a rebuild, may be temporary.
    first_start: OnceLock<Result<(), String>>,
}

impl CommandLine {
    pub(crate) fn parse(line: &str, folder: Option<&Path>) -> Result<Self, String> {
        let words = shell_words::split(line).map_err(|cause| cause.to_string())?;
        if let Some(operator) = shell::bare_operator(line, &words) {
            return Err(format!(
                "no shell runs the command, so a bare `{operator}` needs sh -c '...'"
            ));
        }
        let mut words = words.into_iter();
        let program = words.next().ok_or("the command is empty")?;
        let folder = folder.filter(|folder| *folder != Path::new("."));
        let program = match folder.filter(|_| program.contains('/')) {
            Some(folder) => path::absolute(folder.join(program)).map_err(|it| it.to_string())?,
            None => program.into(),
        };
        let (arguments, folder) = (words.collect(), folder.map(Path::to_owned));
        Ok(Self { line: line.into(), program, arguments, folder, first_start: OnceLock::new() })
    }

    /// Where it runs.
    pub(super) fn folder(&self) -> &Path {
        self.folder.as_deref().unwrap_or(Path::new("."))
    }

    /// The same, as an absolute path without links.
    pub(crate) fn real_folder(&self) -> PathBuf {
        self.folder().canonicalize().unwrap_or_default()
    }

    /// Adapts the command to a copy of the file system under `root`. Each word that is the absolute
    /// path of a copied file is pointed at the copy.
    pub(crate) fn under(mut self, root: &Path) -> Self {
        let copy_of =
            |word: &Path| Some(root.join(word.strip_prefix("/").ok()?)).filter(|it| it.is_file());
        self.program = copy_of(&self.program).unwrap_or(self.program);
        for word in &mut self.arguments {
            if let Some(copy) = copy_of(word.as_ref()) {
                *word = copy.to_string_lossy().into();
            }
        }
        self
    }

    /// Its arguments, and then its program.
    pub(super) fn words(&self) -> impl Iterator<Item = &Path> {
        self.arguments.iter().map(Path::new).chain([self.program.as_path()])
    }

    /// The words that may name a file: not a program on the PATH, nor the script of `sh -c`.
    pub(super) fn file_words(&self) -> impl Iterator<Item = &Path> {
        let script = shell::script_among(&self.program, &self.arguments);
        let arguments =
            self.arguments.iter().enumerate().filter(move |(at, _)| Some(*at) != script);
        let program = self.program.components().nth(1).map(|_| self.program.as_path());
        arguments.map(|(_, word)| Path::new(word)).chain(program)
    }

    pub(crate) fn uses(&self, wanted: Placeholder) -> bool {
        let is_used = |name| self.arguments.iter().any(|word| word.contains(name));
        PLACEHOLDERS.iter().any(|&(name, placeholder)| placeholder == wanted && is_used(name))
    }

    pub(crate) fn takes_parameter(&self, name: &str) -> bool {
        self.arguments.iter().any(|word| word.contains(&format!("{{{name}}}")))
    }

    /// Fails if this value would be put into the script of `sh -c` and has characters that are
    /// special to a shell.
    pub(crate) fn confirm_plain(&self, name: &str, value: &str) -> Result<(), String> {
        let script = shell::script_among(&self.program, &self.arguments);
        let script = script.and_then(|place| self.arguments.get(place));
        // `${NAME}` is a variable that the shell expands, so it is safe.
        let placeholder = format!("{{{name}}}");
        let is_inserted = script
            .is_some_and(|it| it.replace(&format!("${placeholder}"), "").contains(&placeholder));
        match is_inserted && !shell::is_plain(value) {
            true => Err(format!(
                "the value of {name}, {value:?}, has characters that a shell would read; in the \
                 script of `sh -c`, write \"${name}\" in place of {placeholder}"
            )),
            false => Ok(()),
        }
    }

    /// Fails unless the program exists and may be run.
    pub(crate) fn confirm_startable(&self) -> Result<(), String> {
        let found = match self.program.components().nth(1) {
            Some(_) if self.program.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            Some(_) => access(&self.program, Access::EXEC_OK).map_err(io::Error::from),
            None => (which::which(&self.program).map(drop))
                .map_err(|_| io::Error::other("no such program on the PATH")),
        };
        found.map_err(|cause| self.named(cause).to_string())
    }

    /// How to run it, with the task on standard input and as yet no limits.
    pub(crate) fn launch(&self, values: &Values) -> Launch {
        self.launch_with(values, None)
    }

    /// The same, with one more placeholder: its name, and a path that is safe in a shell.
    pub(crate) fn launch_with(&self, values: &Values, more: Option<(&str, &Path)>) -> Launch {
        let script = shell::script_among(&self.program, &self.arguments);
        let value = |is_script: bool, before: &str, name: &str| match more {
            Some((own, path)) if *own == name[1..name.len() - 1] => Some(path.into()),
            _ => values.replacement(name, is_script.then_some(before)),
        };
        let variables = VARIABLES.map(|(name, placeholder)| (name.into(), values.of(placeholder)));
        let parameters = values.parameters.iter().map(|(name, it)| (name.into(), it.into()));
        let argument = |(place, word): (usize, &String)| {
            substitute(word, |before, name| value(script == Some(place), before, name))
        };
        Launch {
            program: self.program.clone().into(),
            arguments: self.arguments.iter().enumerate().map(argument).collect(),
            folder: self.folder.clone(),
            environment: variables.into_iter().chain(parameters).collect(),
            // A file, unlike a pipe, never blocks on a program that does not read it.
            input: Some(values.scratch.task()),
            ..Launch::default()
        }
    }

    /// Starts it. If the first start fails in a way that a retry would not fix, that is recorded.
    pub(crate) fn spawn(&self, launch: &Launch) -> io::Result<Child> {
        Child::spawn(launch).map_err(|cause| {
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

    /// A digest of its words and of the files that they name, such as a script.
    pub(crate) fn digest(&self) -> Digest {
        let with_content = |word: &Path| {
            let path = self.folder().join(word);
            let content = read_if_present(&path).ok().flatten().unwrap_or_default();
            [word.file_name().unwrap_or_default().as_encoded_bytes().to_vec(), content]
        };
        let parts: Vec<_> = self.words().flat_map(with_content).collect();
        Digest::of(parts.iter().map(Vec::as_slice))
    }

    /// Why its first start failed, if it is known to have failed.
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

#[cfg(test)]
mod tests {
    use super::*;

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
