//! Reads the files of format 1.
//!
//! A file that exists but cannot be read fails the import, so it is not removed.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Result;

use crate::base::{Digest, Error, read_if_present};
use crate::store::database::{Session, failure};

/// The files of which some part could not be parsed, each with its first fault.
#[derive(Default)]
pub(super) struct Skipped(BTreeMap<PathBuf, String>);

impl Skipped {
    pub(super) fn add(&mut self, file: &Path, cause: impl Display) {
        self.0.entry(file.into()).or_insert_with(|| cause.to_string());
    }

    pub(super) fn into_warnings(self) -> Vec<Error> {
        let remark = "what cannot be read is left out, and the upgrade of this store keeps its old \
                      files in .runner/not-imported/";
        self.0.iter().map(|(file, cause)| Error::in_file(file, cause).with(remark)).collect()
    }
}

/// Sorted; empty for a missing folder.
pub(super) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}

/// A file that is there but cannot be read fails the import, so that it is not removed.
pub(super) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    if path.is_file() { read_if_present(path).map_err(failure) } else { Ok(None) }
}

/// Fails unless these bytes can be read back from the database.
pub(super) fn verify(session: &Session, bytes: &[u8]) -> Result<Digest> {
    let digest = Digest::of([bytes]);
    match session.content(digest)? {
        Some(_) => Ok(digest),
        None => Err(failure("there is no room to import the files of an earlier release")),
    }
}
