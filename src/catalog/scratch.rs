//! A private folder for one run of a command, so that it never sees the user's own files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use tempfile::TempDir;

use crate::base::Error;
use crate::store::fault;

/// Leaves room for a suffix within the 255 bytes that file systems allow.
const NAME_BYTES: usize = 240;

/// Its paths are safe in a shell, whatever the task's name.
pub(crate) struct Scratch {
    folder: TempDir,
    /// The copy keeps the task's name as far as it can, as some programs tell tasks apart by it.
    name: String,
}

impl Scratch {
    /// With a copy of the task at `path`, which holds `bytes`.
    pub(crate) fn new(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let folder = temporary_folder()?;
        let scratch = Self { folder, name: plain_name(path.file_name().unwrap_or_default()) };
        scratch.write(&scratch.task(), bytes).map(|()| scratch)
    }

    pub(crate) fn task(&self) -> PathBuf {
        self.folder.path().join(&self.name)
    }

    pub(crate) fn best(&self) -> PathBuf {
        self.folder.path().join(format!("{}.best", self.name))
    }

    pub(crate) fn answer(&self) -> PathBuf {
        self.folder.path().join(format!("{}.sol", self.name))
    }

    pub(crate) fn write(&self, file: &Path, bytes: &[u8]) -> Result<(), Error> {
        let root = self.folder.path().parent().unwrap_or(file);
        fs::write(file, bytes).map_err(|cause| unusable(root, cause))
    }
}

/// Its path is safe in a shell.
pub(super) fn temporary_folder() -> Result<TempDir, Error> {
    let usual = env::temp_dir();
    let is_plain = usual.to_string_lossy().chars().all(|it| it == '/' || is_plain(it));
    let root = if is_plain && usual.is_absolute() { usual } else { "/tmp".into() };
    TempDir::with_prefix_in("runner-", &root).map_err(|it| unusable(&root, it))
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
