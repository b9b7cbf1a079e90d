//! Reads the files of format 1.
//!
//! A file that exists but cannot be read fails the import, so it is not removed.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Result;

use crate::base::{Digest, read_if_present};
use crate::store::database::{Session, failure};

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
