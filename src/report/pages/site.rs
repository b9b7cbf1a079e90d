//! Writes a report's files into its folder, and removes those of earlier reports.
//!
//! It removes only files whose names match `OWN_NAME`, and refuses a folder of tasks or answers.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use parking_lot::Mutex;
use regex::Regex;

use crate::base::{Digest, Error};
use crate::tasks::{Folder, OutputFile};

/// Where each task's files go.
const TASK_FOLDER: &str = "tasks";

/// Matches the names that [`file_stem`] gives. Their hash keeps a user's files from matching.
static OWN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[A-Za-z0-9-]*-[0-9a-f]{12}\.(png|svg|html|js)$").expect("a valid pattern")
});

pub(crate) struct Site {
    root: PathBuf,
    front_page: OutputFile,
    /// The addresses of the tasks' files that this report has written.
    addresses: Mutex<HashSet<String>>,
}

impl Site {
    /// Fails, having written nothing, if the report would land among the tasks.
    pub(crate) fn claim(root: &Path, folder: &Folder) -> Result<Self, Error> {
        let refuse = |cause: &dyn std::fmt::Display| Error::in_file(root, cause).before_start();
        let pictures = root.join(TASK_FOLDER);
        let places = [root, &pictures].map(|place| fs::canonicalize(place).ok());
        let homes: HashSet<_> = folder
            .tasks
            .iter()
            .flat_map(|it| [it.path.parent(), it.slot.path().parent()])
            .collect();
        let homes = homes
            .into_iter()
            .flatten()
            .filter_map(|it| fs::canonicalize(Path::new(".").join(it)).ok());
        let is_shared = |home: PathBuf| {
            places[0].as_ref() == Some(&home)
                || places[1].as_ref().is_some_and(|it| home.starts_with(it))
        };
        if homes.into_iter().any(is_shared) {
            return Err(refuse(&"it holds tasks or answers; give the report a folder of its own"));
        }
        fs::create_dir_all(root).map_err(|cause| refuse(&cause))?;
        let front_page = OutputFile::claim(&root.join("index.html"), &folder.kinds, &[])?;
        fs::create_dir_all(pictures).map_err(|cause| refuse(&cause))?;
        Ok(Self { root: root.to_owned(), front_page, addresses: Mutex::default() })
    }

    /// Writes one of a task's files, and returns its address.
    pub(super) fn add(&self, task: &str, extension: &str, bytes: &[u8]) -> Result<String, Error> {
        let address = format!("{TASK_FOLDER}/{}.{extension}", file_stem(task));
        let path = self.root.join(&address);
        // Removed first, so that a link of this name is not followed.
        let _ = fs::remove_file(&path);
        fs::write(&path, bytes).map_err(|cause| Error::in_file(&path, cause).before_start())?;
        self.addresses.lock().insert(address.clone());
        Ok(address)
    }

    /// Writes the front page, removes the tasks' files of earlier reports, and returns its path.
    pub(super) fn finish(self, page: &str) -> Result<PathBuf, Error> {
        let addresses = self.addresses.into_inner();
        self.front_page.write(page.as_bytes())?;
        for entry in fs::read_dir(self.root.join(TASK_FOLDER)).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if OWN_NAME.is_match(&name) && !addresses.contains(&*format!("{TASK_FOLDER}/{name}")) {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(self.root.join("index.html"))
    }
}

/// A name that is safe in any file system and address, and the same in every report.
fn file_stem(task: &str) -> String {
    let plain =
        task.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '-' });
    let digest = Digest::of([task.as_bytes()]).to_string();
    format!("{}-{digest:.12}", plain.take(60).collect::<String>().trim_matches('-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_names_are_plain_and_distinct() {
        let [one, other] = ["../a b#.desc", "../a_b?.desc"].map(file_stem);
        assert!(one.starts_with("a-b--desc-") && other.starts_with("a-b--desc-") && one != other);
    }
}
