//! A folder for the readers that take real files.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::base::folder_of;
use crate::tasks::{Folder, Selection};

pub(super) struct Scratch(TempDir);

impl Scratch {
    pub(super) fn new() -> Self {
        Self(TempDir::with_prefix("runner-fuzz-").expect("a scratch folder"))
    }

    pub(super) fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub(super) fn write(&self, file: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(file);
        let write = fs::create_dir_all(folder_of(&path)).and_then(|()| fs::write(&path, bytes));
        write.expect("a scratch file");
        path
    }

    /// The tasks that it holds now, by its own `runner.toml` if it has one.
    pub(super) fn tasks(&self) -> Folder {
        let config = Some(self.path("runner.toml")).filter(|it| it.exists());
        let selection =
            Selection { path: Some(self.0.path().into()), config, ..Selection::default() };
        Folder::find(&selection).expect("a scratch folder")
    }
}
