//! A temporary folder for one run of a command, with copies of the task and the answer.
//!
//! The command works on the copies, so it cannot damage the user's files through them.

use std::ffi::OsStr;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use tempfile::TempDir;

use crate::base::{Error, fault, large, read_if_present};

/// Leaves room for a suffix within the 255 bytes that file systems allow.
const NAME_BYTES: usize = 240;

/// Preferred, as creating and removing a folder on a disk takes longer than a quick solver runs.
const IN_MEMORY: &str = "/dev/shm";
const MOST_BYTES_IN_MEMORY: usize = 256 << 10;
/// Room for many such folders at once.
const LEAST_FREE_BYTES: u64 = 48 << 20;

/// The folder. Its paths are safe in a shell, whatever the task's name.
pub(crate) struct Scratch {
    folder: TempDir,
    /// The copy keeps the task's name as far as it can, as some programs tell tasks apart by it.
    name: String,
    /// The task's real path. It may hold any characters, so it must never reach a shell as code.
    real_path: PathBuf,
}

impl Scratch {
    /// Creates it with a copy of the task at `path`, which holds `bytes`, or with a link to a large
    /// task. `more` is how many further bytes will be written, if that is known.
    pub(crate) fn new(path: &Path, bytes: &[u8], more: Option<usize>) -> Result<Self, Error> {
        let is_small = more.is_some_and(|more| bytes.len() + more <= MOST_BYTES_IN_MEMORY);
        let folder = is_small.then(folder_in_memory).flatten().map_or_else(temporary_folder, Ok)?;
        let name = path.file_name().unwrap_or_default();
        let scratch = Self {
            folder,
            name: plain_name(name),
            real_path: std::path::absolute(path).unwrap_or_else(|_| path.into()),
        };
        match large::stands_in(bytes, path) {
            true => symlink(&scratch.real_path, scratch.task())
                .map_err(|it| unusable(scratch.folder.path(), it)),
            false => scratch.write(&scratch.task(), bytes),
        }
        .map(|()| scratch)
    }

    pub(crate) fn task(&self) -> PathBuf {
        self.folder.path().join(&self.name)
    }

    pub(super) fn real_name(&self) -> &Path {
        self.real_path.file_name().unwrap_or_default().as_ref()
    }

    pub(super) fn real_path(&self) -> &Path {
        &self.real_path
    }

    pub(crate) fn best(&self) -> PathBuf {
        self.folder.path().join(format!("{}.best", self.name))
    }

    pub(crate) fn answer(&self) -> PathBuf {
        self.folder.path().join(format!("{}.sol", self.name))
    }

    /// What a solver has left at [`Scratch::answer`]. One that takes a folder for its output makes
    /// that a folder, and the answer is then the only file in it.
    pub(crate) fn read_answer(&self) -> Result<Vec<u8>, String> {
        let mut path = self.answer();
        if let Ok(entries) = fs::read_dir(&path) {
            let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
            if files.len() > 1 {
                let count = files.len();
                return Err(format!("{{answer}} is a folder with {count} files; it may have one"));
            }
            let Some(only) = files.pop() else { return Ok(Vec::new()) };
            path = only;
        }
        read_if_present(&path).map(Option::unwrap_or_default).map_err(|cause| cause.to_string())
    }

    pub(crate) fn write(&self, file: &Path, bytes: &[u8]) -> Result<(), Error> {
        let root = self.folder.path().parent().unwrap_or(file);
        fs::write(file, bytes).map_err(|cause| unusable(root, cause))
    }
}

/// A new temporary folder whose path is safe in a shell.
pub(super) fn temporary_folder() -> Result<TempDir, Error> {
    let usual = env::temp_dir();
    let is_plain = usual.to_string_lossy().chars().all(|it| it == '/' || is_plain(it));
    let root = if is_plain && usual.is_absolute() { usual } else { "/tmp".into() };
    TempDir::with_prefix_in("runner-", &root).map_err(|it| unusable(&root, it))
}

/// A folder in `/dev/shm`. None if the user has chosen a temporary folder, or there is little room.
fn folder_in_memory() -> Option<TempDir> {
    let room = env::var_os("TMPDIR").is_none().then(|| rustix::fs::statvfs(IN_MEMORY))?.ok()?;
    let has_room = room.f_bavail.saturating_mul(room.f_frsize) >= LEAST_FREE_BYTES;
    has_room.then(|| TempDir::with_prefix_in("runner-", IN_MEMORY))?.ok()
}

fn unusable(root: &Path, cause: io::Error) -> Error {
    fault(root, io::Error::new(cause.kind(), format!("cannot write a scratch file: {cause}")))
}

fn is_plain(letter: char) -> bool {
    letter.is_alphanumeric() || "._-+".contains(letter)
}

/// A long name loses its start, since the extension and the number are at the end.
fn plain_name(name: &OsStr) -> String {
    let plain = |letter| if is_plain(letter) { letter } else { '_' };
    let name: String = name.to_string_lossy().chars().map(plain).collect();
    let name = &name[name.ceil_char_boundary(name.len().saturating_sub(NAME_BYTES))..];
    if name.trim_matches('.').is_empty() { "task".into() } else { name.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_its_letters_and_loses_all_that_a_shell_reads() {
        let long = format!("{}-7.desc", "é".repeat(124));
        for (name, plain) in [
            ("prob-001.desc", "prob-001.desc"),
            ("café 1;$(x)'\"`*\n.in", "café_1___x______.in"),
            (&long, &long[16..]),
            ("", "task"),
        ] {
            assert_eq!(plain_name(name.as_ref()), plain);
        }
    }
}
