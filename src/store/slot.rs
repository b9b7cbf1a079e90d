//! The file that holds a task's best answer.
//!
//! This module reads that file and prepares drafts of it. Only `answers::save` replaces it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, iter};

use super::disk::{self, Draft, PRIVATE_FOLDER};
use super::judge::Entry;
use crate::base::{Digest, Error, folder_of, read_if_present, spelled};

/// The longest name that file systems take.
const NAME_BYTES: usize = 255;

/// What a slot holds.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Kept {
    Missing,
    Invalid(String),
    /// Its kind has no judge, and no solver is on record as having claimed a score for it.
    Unscored(Arc<[u8]>),
    Valid(Entry),
}

impl Kept {
    pub(crate) fn valid(self) -> Option<Entry> {
        if let Kept::Valid(entry) = self { Some(entry) } else { None }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    path: PathBuf,
}

impl Slot {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The file's name, which with the task's content is the key of the archive.
    pub(crate) fn name(&self) -> String {
        spelled(self.path.file_name().unwrap_or_default().as_encoded_bytes())
    }

    /// None if there is no file. One that cannot be read is an error.
    pub(crate) fn read(&self) -> Result<Option<Vec<u8>>, Error> {
        read_if_present(&self.path)
    }

    /// Makes the answer's folder, and fails now if an answer of this size could not be saved there.
    pub(crate) fn probe(&self, bytes: usize) -> io::Result<()> {
        disk::create_private_folder(&self.private_folder())?;
        self.draft(&Vec::from_iter(iter::repeat_n(b'.', bytes)))?;
        disk::remove_abandoned_drafts(&self.private_folder());
        tempfile::tempfile_in(folder_of(&self.path)).map(drop)
    }

    /// Writes a file for the user to look at after a failure, in place of the last such file.
    pub(crate) fn write_failure_file(&self, suffix: &str, text: &[u8]) -> Option<PathBuf> {
        let mut name = self.name();
        if name.len() + suffix.len() > NAME_BYTES {
            name = format!("{name:.40}-{}", Digest::of([name.as_bytes()]));
        }
        let folder = self.private_folder().join("logs");
        let path = folder.join(name + suffix);
        let write = || fs::create_dir_all(&folder).and_then(|()| fs::write(&path, text));
        (disk::has_room(&self.private_folder(), text.len()) && write().is_ok()).then_some(path)
    }

    pub(super) fn draft(&self, bytes: &[u8]) -> io::Result<Draft> {
        let folder = self.private_folder();
        disk::in_private_folder(&folder, || Draft::new(&folder, |file| file.write_all(bytes)))
    }

    /// Holds the folder's lock and its drafts, even where the database is in a folder above.
    pub(super) fn private_folder(&self) -> PathBuf {
        self.path.with_file_name(PRIVATE_FOLDER)
    }
}
