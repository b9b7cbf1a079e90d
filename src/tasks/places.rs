//! The task and answer folders of a command, where `runner.toml` names them.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::base::folder_of;
use crate::store::has_store;

/// The keys `directory` and `solutions`, as paths from the current folder.
#[derive(Debug, Clone, Default)]
pub(crate) struct Places {
    pub(crate) directory: Option<PathBuf>,
    pub(super) solutions: Option<PathBuf>,
}

impl Places {
    /// The tasks of a command that names none.
    pub(crate) fn tasks(&self) -> PathBuf {
        let usual = || if Path::new("tasks").is_dir() { "tasks".into() } else { ".".into() };
        self.directory.clone().unwrap_or_else(usual)
    }

    /// Where the answers to the tasks in `folder` go. Another set of tasks that has the same
    /// names, as `in2/` has beside `in/`, gets a subfolder.
    pub(super) fn solutions_for(&self, folder: &Path) -> Option<PathBuf> {
        let solutions = self.solutions.as_ref()?;
        let real = |path: &Path| fs::canonicalize(path).ok();
        let (Some(folder), Some(usual)) = (real(folder), self.directory.as_deref().and_then(real))
        else {
            return Some(solutions.clone());
        };
        if let Ok(inside) = folder.strip_prefix(&usual) {
            return Some(solutions.components().chain(inside.components()).collect());
        }
        let shared = folder_of(&usual).ancestors().find(|above| folder.starts_with(above))?;
        let apart = solutions.join(folder.strip_prefix(shared).ok()?);
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        let walk = WalkDir::new(&folder).min_depth(1).into_iter();
        let mut files = walk.filter_entry(|entry| !is_hidden(entry.file_name())).flatten();
        let is_apart = has_store(&apart)
            || files
                .any(|it| it.path().strip_prefix(&folder).is_ok_and(|it| usual.join(it).is_file()));
        Some(if is_apart { apart } else { solutions.clone() })
    }
}
