//! Tells which task is meant by a path in somebody else's folder, zip or table.

use std::collections::HashMap;
use std::path::Path;

use crate::batch::Folder;

/// The tasks by the last part of their names. Letter case is ignored, as it is in the store.
pub(super) struct Names<'a> {
    by_file_name: HashMap<String, Vec<&'a str>>,
}

impl<'a> Names<'a> {
    /// Knows each task by the name of its answer.
    pub(super) fn of_answers(folder: &'a Folder) -> Self {
        Self::new(folder.tasks.iter().map(|task| (task.answer_name(), task.name.as_str())))
    }

    /// Knows each task by its own name, with or without its extension, and by its answer's.
    pub(super) fn of_tasks(folder: &'a Folder) -> Self {
        Self::new(folder.tasks.iter().flat_map(|task| {
            let stem = Path::new(&task.name).with_extension("").to_string_lossy().into_owned();
            [task.name.clone(), stem, task.answer_name()].map(|alias| (alias, task.name.as_str()))
        }))
    }

    fn new(aliases: impl Iterator<Item = (String, &'a str)>) -> Self {
        let mut by_file_name: HashMap<_, Vec<_>> = HashMap::new();
        for (alias, task) in aliases {
            let tasks = by_file_name.entry(parts(&alias).pop().unwrap_or_default()).or_default();
            if tasks.last() != Some(&task) {
                tasks.push(task);
            }
        }
        Self { by_file_name }
    }

    /// The tasks of this file name whose folders end most like those of `path`. There are several
    /// if the path does not tell them apart.
    pub(super) fn meant_by(&self, path: &str) -> Vec<&'a str> {
        let mut folders = parts(path);
        let namesakes = folders.pop().and_then(|name| self.by_file_name.get(&name));
        let namesakes = namesakes.map_or(&[][..], Vec::as_slice);
        let likeness = |task: &str| {
            let own = parts(task);
            let own = own.iter().rev().skip(1);
            let shared = own.clone().zip(folders.iter().rev()).take_while(|(a, b)| a == b).count();
            (shared, shared == own.count())
        };
        let best = namesakes.iter().map(|task| likeness(task)).max();
        namesakes.iter().copied().filter(|task| Some(likeness(task)) == best).collect()
    }
}

/// The parts of a path from any system, in lower case. `..` is dropped: nothing is ever written
/// under such a name.
pub(super) fn parts(path: &str) -> Vec<String> {
    let parts = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."));
    parts.map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_tell_namesakes_apart() {
        let tasks = ["a.in", "x/a.in", "y/x/a.in", "x/b.in", "y/b.in"];
        let names = Names::new(tasks.into_iter().map(|task| (task.to_owned(), task)));
        assert_eq!(names.meant_by("team/A.IN"), ["a.in"]);
        assert_eq!(names.meant_by("..\\team\\x\\a.in"), ["x/a.in"]);
        assert_eq!(names.meant_by("y/x/a.in"), ["y/x/a.in"]);
        assert_eq!(names.meant_by("b.in"), ["x/b.in", "y/b.in"]);
        assert!(names.meant_by("c.in").is_empty());
    }
}
