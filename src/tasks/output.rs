//! The rule for `--output`: a command never writes over a task, a kept answer, the configuration
//! or a source file. Any other file that the user names is overwritten, whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::built_in::by_content;
use super::kinds::Kinds;
use super::layout::Layout;
use crate::base::{Error, folder_of, read_if_present};
use crate::store::{Draft, has_store};

/// A file that may be written.
pub(crate) struct OutputFile(PathBuf);

impl OutputFile {
    /// Fails now, before any work is done, if the file could not or must not be written. `inputs`
    /// are the tasks and other files that the command reads.
    pub(crate) fn claim(path: &Path, kinds: &Kinds, inputs: &[&Path]) -> Result<Self, Error> {
        let target = target_of(path).filter(|target| target.is_file());
        match target.and_then(|target| protected_as(&target, kinds, inputs)) {
            Some(what) => {
                let cause =
                    format!("it is {what}, so it is left as it is; choose another --output");
                Err(Error::in_file(path, cause).before_start())
            }
            None => Self::unprotected(path),
        }
    }

    /// The same for a file that the caller has found to be safe to replace.
    pub(crate) fn unprotected(path: &Path) -> Result<Self, Error> {
        let output = Self(path.to_owned());
        let probe = |target: PathBuf| match target.is_dir() {
            true => Err(io::ErrorKind::IsADirectory.into()),
            false => Draft::new(folder_of(&target), |_| Ok(())).map(drop),
        };
        target_of(path).map_or(Ok(()), probe).map_err(|it| output.error(it)).map(|()| output)
    }

    /// Whether runs keep this file as an answer, or as an answer's variant.
    pub(crate) fn is_kept_answer(path: &Path) -> bool {
        path.extension().is_some_and(|it| it == "sol" || it == "buy")
            && (has_store(folder_of(path))
                || Layout::task_of(&path.with_extension("sol")).is_some())
    }

    pub(crate) fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        self.write_with(|file| file.write_all(bytes))
    }

    /// Nothing is changed if `fill` fails. It gets a regular file, in which it may seek.
    pub(crate) fn write_with(
        &self,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<(), Error> {
        let write = || {
            let Some(target) = target_of(&self.0) else {
                let mut whole = tempfile::tempfile()?;
                fill(&mut whole).and_then(|()| io::Seek::rewind(&mut whole))?;
                return io::copy(&mut whole, &mut File::options().append(true).open(&self.0)?)
                    .map(drop);
            };
            let draft = Draft::new(folder_of(&target), |file| {
                // Where the mode cannot be set, the file is whole all the same.
                let _ =
                    fs::metadata(&target).and_then(|old| file.set_permissions(old.permissions()));
                fill(file)
            })?;
            if target.exists() {
                draft.sync()?;
            }
            draft.rename_to(&target)
        };
        write().map_err(|cause| cause.downcast::<Error>().unwrap_or_else(|cause| self.error(cause)))
    }

    fn error(&self, cause: io::Error) -> Error {
        Error::in_file(&self.0, cause).before_start()
    }
}

/// The file behind any links; None for a device or a pipe, which is simply written to.
fn target_of(path: &Path) -> Option<PathBuf> {
    let is_stream = fs::metadata(path).is_ok_and(|it| !it.is_file() && !it.is_dir());
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];
    let is_descriptor = descriptors.iter().any(|place| path.starts_with(place));
    (!is_stream && !is_descriptor).then(|| fs::canonicalize(path).unwrap_or_else(|_| path.into()))
}

/// Describes an existing file that must not be overwritten; None for any other.
fn protected_as(target: &Path, kinds: &Kinds, inputs: &[&Path]) -> Option<&'static str> {
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    let is_target = |path: &Path| identity(path) == identity(target);
    let mut sources = kinds.all().flat_map(|it| &it.settings().sources).flat_map(|it| it.files());
    if is_task(target, kinds, inputs) {
        Some("a task")
    } else if OutputFile::is_kept_answer(target) {
        Some("a kept answer")
    } else if folder_of(target).ends_with(".runner") {
        Some("part of the store")
    } else if is_target(&kinds.config) || target.ends_with("runner.toml") {
        Some("the configuration")
    } else if sources.any(|(_, path)| is_target(&path)) {
        Some("a source file")
    } else {
        inputs.iter().any(|input| is_target(input)).then_some("a file that this command reads")
    }
}

/// A pattern such as `*.txt` makes a file a task only where the tasks lie.
fn is_task(target: &Path, kinds: &Kinds, inputs: &[&Path]) -> bool {
    let is_among_tasks = || {
        let folders =
            inputs.iter().map(|input| folder_of(input)).collect::<std::collections::BTreeSet<_>>();
        let real = |folder: &Path| fs::canonicalize(folder).ok();
        kinds.places.directory.as_deref().and_then(real).is_some_and(|it| target.starts_with(it))
            || has_store(folder_of(target))
            || folders.into_iter().filter_map(real).any(|it| it == folder_of(target))
    };
    let is_puzzle = || {
        target.extension().is_some_and(|it| it == "txt")
            && read_if_present(target).is_ok_and(|it| it.and_then(|it| by_content(&it)).is_some())
    };
    match kinds.by_name(target) {
        Some(kind) => kind.goal().is_none() || is_among_tasks(),
        None => is_among_tasks() && is_puzzle(),
    }
}
