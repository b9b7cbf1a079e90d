//! Where the answers to a folder of tasks are kept.
//!
//! An answer's file name depends only on its task's file name, never on the other tasks.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use crate::store::{PathPrefix, Store, has_store};

/// `a.desc` gives `a.sol`, as the contest requires. Any other task keeps its extension, so a name
/// never depends on the task's neighbours.
pub(crate) fn answer_name(task: &OsStr) -> OsString {
    let path = Path::new(task);
    let is_desc = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("desc"));
    let mut name = path.file_stem().filter(|_| is_desc).unwrap_or(task).to_owned();
    name.push(".sol");
    name
}

#[derive(Debug, Clone)]
pub(crate) struct Layout {
    tasks: PathBuf,
    solutions: Option<PathBuf>,
}

impl Layout {
    pub(crate) fn new(tasks: PathBuf, solutions: Option<PathBuf>) -> Self {
        Self { tasks, solutions }
    }

    /// The task whose answer would by default be kept at `answer`, if there is one.
    pub(crate) fn task_of(answer: &Path) -> Option<PathBuf> {
        let answer = absolute(answer);
        let mirrors = answer.ancestors().skip(1).filter(|above| above.ends_with("solutions"));
        let mirrored = mirrors.filter_map(|above| {
            Some(above.with_file_name("tasks").join(answer.strip_prefix(above).ok()?))
        });
        let places: Vec<_> = [answer.clone()].into_iter().chain(mirrored).collect();
        let tasks =
            places.iter().flat_map(|it| ["desc", "DESC", ""].map(|end| it.with_extension(end)));
        tasks.into_iter().find(|task| task.is_file()).map(shortened)
    }

    /// The task folder, as the user wrote it.
    pub(crate) fn tasks(&self) -> &Path {
        &self.tasks
    }

    /// The folder of the answers to the task folder's own files. It need not exist.
    pub(crate) fn answers(&self) -> PathBuf {
        self.answers_in(Path::new(""))
    }

    /// The folder of the answers to the tasks in a subfolder.
    pub(crate) fn answers_in(&self, subfolder: &Path) -> PathBuf {
        let join =
            |root: &Path| -> PathBuf { root.components().chain(subfolder.components()).collect() };
        match &self.solutions {
            Some(solutions) => join(solutions),
            None => default_answers(&join(&self.tasks)),
        }
    }

    /// Detects that `--solutions` mirrors a folder above this one, which has a task of the same
    /// name as one of `tasks`. Their answers would overwrite each other. Returns that folder's
    /// layout.
    pub(crate) fn mirrored_from_above(&self, tasks: &[&OsStr]) -> Option<Self> {
        let solutions = self.solutions.as_ref()?;
        let folder = absolute(&self.tasks);
        folder.ancestors().skip(1).find_map(|above| {
            let mirror = solutions.join(folder.strip_prefix(above).ok()?);
            let is_mirrored = has_store(&mirror) && has_store(solutions);
            (is_mirrored && tasks.iter().any(|task| above.join(task).is_file()))
                .then(|| Self::new(self.tasks.clone(), Some(mirror)))
        })
    }

    /// The store of this task folder. It also reads those of its `subfolders`, and of the folders
    /// above it.
    pub(crate) fn store(&self, subfolders: &BTreeSet<&str>) -> Store {
        let below = subfolders.iter().map(|subfolder| {
            (self.answers_in(Path::new(subfolder)), PathPrefix::Below(format!("{subfolder}/")))
        });
        let tasks = absolute(&self.tasks);
        let above = tasks.ancestors().skip(1).filter_map(|above| {
            let down = tasks.strip_prefix(above).expect("an ancestor is a prefix");
            let answers = match &self.solutions {
                None => default_answers(above),
                Some(solutions) => without_suffix(&absolute(solutions), down)?,
            };
            Some((answers, PathPrefix::Above(format!("{}/", down.display()))))
        });
        // Earlier runs may have kept their answers beside the tasks, before a folder `solutions`
        // was made.
        let is_mirrored = fs::canonicalize(self.answers()).ok() != fs::canonicalize(&tasks).ok();
        let beside =
            (self.solutions.is_none() && is_mirrored).then(|| (tasks.clone(), PathPrefix::Same));
        Store::new(&self.answers(), beside.into_iter().chain(below).chain(above))
    }
}

/// Tasks under a `tasks` with a sibling `solutions` are mirrored there; others stay where they are.
fn default_answers(tasks: &Path) -> PathBuf {
    let mirror = |path: &Path| {
        path.ancestors().filter(|above| above.ends_with("tasks")).find_map(|above| {
            let solutions = above.with_file_name("solutions");
            let down = path.strip_prefix(above).ok()?;
            solutions.is_dir().then(|| solutions.components().chain(down.components()).collect())
        })
    };
    // The path as written comes first, as `tasks` may itself be a link.
    let mirrored: Option<PathBuf> =
        mirror(&absolute(tasks)).or_else(|| mirror(&fs::canonicalize(tasks).ok()?));
    mirrored.map_or_else(|| tasks.to_owned(), shortened)
}

/// An absolute path without `..`, following links only if it must.
fn absolute(path: &Path) -> PathBuf {
    let climbs = path.components().any(|part| part == Component::ParentDir);
    let resolved = if climbs { fs::canonicalize(path) } else { std::path::absolute(path) };
    resolved.unwrap_or_else(|_| path.to_owned())
}

/// Relative to the current folder if it lies inside, for shorter messages.
fn shortened(path: PathBuf) -> PathBuf {
    let inside =
        env::current_dir().ok().and_then(|here| Some(path.strip_prefix(here).ok()?.to_owned()));
    inside.filter(|inside| !inside.as_os_str().is_empty()).unwrap_or(path)
}

fn without_suffix(path: &Path, suffix: &Path) -> Option<PathBuf> {
    let above = path.ancestors().nth(suffix.components().count())?;
    path.ends_with(suffix).then(|| above.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_desc_files_lose_their_extension() {
        for (task, answer) in
            [("a.desc", "a.sol"), ("a.b.DESC", "a.b.sol"), ("a.maze", "a.maze.sol")]
        {
            assert_eq!(answer_name(task.as_ref()), answer);
        }
    }
}
