//! A temporary mirror of a folder, in which a few files are replaced by private versions.
//!
//! The entries around those files are links to the real ones, so that a program which looks
//! beside itself finds its libraries and data. Nothing is ever copied back.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::scratch::temporary_folder;
use crate::base::{Error, fault};

#[derive(Debug)]
pub(crate) struct Overlay(TempDir);

impl Overlay {
    /// Makes an empty place for each of the `private` files. It links the other entries of their
    /// folders, and of the folders above them up to `root`. All paths are real ones.
    pub(crate) fn new(private: &BTreeSet<PathBuf>, root: &Path) -> Result<Self, Error> {
        let overlay = Self(temporary_folder()?);
        let is_linked = |(depth, folder): &(usize, &Path)| *depth == 0 || folder.starts_with(root);
        let above =
            private.iter().flat_map(|it| it.ancestors().skip(1).enumerate().filter(is_linked));
        let folders: BTreeSet<_> = above.map(|(_, folder)| folder).collect();
        for place in folders.iter().map(|folder| overlay.place_of(folder)) {
            fs::create_dir_all(&place).map_err(|cause| fault(&place, cause))?;
        }
        for entry in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
            // Python's compiled files belong to one version of the sources.
            if entry.file_name() != "__pycache__" && !private.contains(&entry.path()) {
                // This fails harmlessly for the folders that were created above.
                let _ = symlink(entry.path(), overlay.place_of(&entry.path()));
            }
        }
        Ok(overlay)
    }

    pub(crate) fn place_of(&self, real: &Path) -> PathBuf {
        self.0.path().join(real.strip_prefix("/").unwrap_or(real))
    }
}
