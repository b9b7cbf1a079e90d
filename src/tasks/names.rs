//! Resolves a name to a task. The name may be typed by the user, or come from somebody else's
//! folder, zip, table or history. Every command uses this, so a name means the same task
//! everywhere.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};
use unicode_normalization::UnicodeNormalization;

use super::task_file::TaskFile;
use crate::base::{Error, composed, folded, folder_of, spelled};

/// The advice in an error about a name or a filter that fits no task.
pub(super) const HOW_TO_LIST: &str = "`runner scores` lists the tasks";

/// The tasks by their names. Letter case is ignored, as it is in the store.
pub(crate) struct Names<'a> {
    /// Paths with their accents normalised.
    loose: SuffixTrie<'a>,
    /// Paths as they are written, for tasks whose names differ only in how accents are encoded.
    literal: SuffixTrie<'a>,
    /// By the number that ends a name before its extension, as 7 ends `prob-007.desc`.
    numbered: HashMap<u64, Vec<&'a str>>,
}

/// The tasks that best match a path, and how well they match.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fit<'n, 'a> {
    /// There are several if the path does not tell them apart.
    pub(crate) tasks: &'n [&'a str],
    /// How many parts agree, from the file name up.
    depth: usize,
    /// Whether those are all the parts that the tasks have.
    is_whole: bool,
}

impl Fit<'_, '_> {
    pub(crate) fn likeness(&self) -> (usize, bool) {
        (self.depth, self.is_whole)
    }
}

impl<'a> Names<'a> {
    /// Knows each task by the name of its answer, in the store and in a submission.
    pub(crate) fn of_answers(tasks: &'a [TaskFile]) -> Self {
        Self::of(tasks, |file, _, answer| {
            let submitted = file.submitted_name().map(|name| answer.with_file_name(name));
            submitted.into_iter().chain([answer]).collect()
        })
    }

    /// Knows each task by its own name, with or without its extension, by its answer's name, and by
    /// its number.
    pub(crate) fn of_tasks(tasks: &'a [TaskFile]) -> Self {
        let mut names =
            Self::of(tasks, |_, task, answer| vec![task.with_extension(""), task, answer]);
        for name in tasks.iter().map(|task| task.name.as_str()) {
            let digits = without_extension(name).rsplit(|it: char| !it.is_ascii_digit()).next();
            if let Some(number) = digits.and_then(|digits| digits.parse().ok()) {
                names.numbered.entry(number).or_default().push(name);
            }
        }
        names
    }

    fn of(
        tasks: &'a [TaskFile],
        aliases: impl Fn(&TaskFile, PathBuf, PathBuf) -> Vec<PathBuf>,
    ) -> Self {
        Self::new(tasks.iter().flat_map(|task| {
            let path = path_inside(task);
            let answer = path.with_file_name(task.slot.path().file_name().unwrap_or_default());
            let spellings = aliases(task, path, answer).into_iter().flat_map(|alias| {
                // Many programs, and runner 0.1.0, put U+FFFD for bytes that are not UTF-8.
                let lossy = alias.to_str().is_none().then(|| alias.to_string_lossy().into());
                lossy.into_iter().chain([text_of(&alias)])
            });
            spellings.map(|alias| (alias, task.name.as_str()))
        }))
    }

    fn new(aliases: impl Iterator<Item = (String, &'a str)>) -> Self {
        let (mut loose, mut literal) = (SuffixTrie::default(), SuffixTrie::default());
        for (alias, task) in aliases {
            loose.add(parts(&alias), task);
            if !alias.is_ascii() {
                literal.add(split(&alias).map(str::to_lowercase).collect(), task);
            }
        }
        Self { loose, literal, numbered: HashMap::new() }
    }

    /// The tasks with this file name whose folders best match the end of `path`, or else those with
    /// this number.
    pub(crate) fn meant_by(&self, path: &str) -> &[&'a str] {
        let by_number = || Some(&self.numbered.get(&path.parse().ok()?)?[..]);
        Some(self.fit(path).tasks)
            .filter(|it| !it.is_empty())
            .or_else(by_number)
            .unwrap_or_default()
    }

    /// Matches a path, in time proportional to its length, however many tasks share a file name.
    pub(crate) fn fit(&self, path: &str) -> Fit<'_, 'a> {
        let loose = self.loose.fit(parts(path));
        if loose.tasks.len() < 2 {
            return loose;
        }
        let literal = self.literal.fit(split(path).map(str::to_lowercase).collect());
        if literal.is_whole && literal.depth == loose.depth { literal } else { loose }
    }
}

/// A trie of paths, read backwards from the file name.
#[derive(Default)]
struct SuffixTrie<'a> {
    /// The edges: from a suffix, or from the root, by one more path part to a longer suffix.
    longer: HashMap<(Option<usize>, String), usize>,
    tails: Vec<Tail<'a>>,
}

#[derive(Default)]
struct Tail<'a> {
    /// The tasks whose paths end with this suffix.
    ending: Vec<&'a str>,
    /// Those among them whose paths have no more parts.
    whole: Vec<&'a str>,
}

impl<'a> SuffixTrie<'a> {
    /// All the paths of one task must be added in a row.
    fn add(&mut self, parts: Vec<String>, task: &'a str) {
        let list =
            |tasks: &mut Vec<&'a str>| tasks.extend(tasks.last().ne(&Some(&task)).then_some(task));
        let mut at = None;
        for (above, part) in parts.into_iter().enumerate().rev() {
            let index = *self.longer.entry((at, part)).or_insert_with(|| {
                self.tails.push(Tail::default());
                self.tails.len() - 1
            });
            list(&mut self.tails[index].ending);
            if above == 0 {
                list(&mut self.tails[index].whole);
            }
            at = Some(index);
        }
    }

    fn fit(&self, parts: Vec<String>) -> Fit<'_, 'a> {
        let (mut at, mut fit) = (None, Fit::default());
        for part in parts.into_iter().rev() {
            let Some(&index) = self.longer.get(&(at, part)) else { break };
            let Tail { ending, whole } = &self.tails[index];
            let is_whole = !whole.is_empty();
            fit = Fit {
                tasks: if is_whole { whole } else { ending },
                depth: fit.depth + 1,
                is_whole,
            };
            at = Some(index);
        }
        fit
    }
}

/// The names under which a run may have recorded a task, here or on another system.
pub(crate) fn recorded_as(task: &TaskFile) -> [String; 4] {
    let (name, lossy) = (&task.name, path_inside(task).to_string_lossy().into());
    [name.clone(), composed(name), name.nfd().collect(), lossy]
}

/// A task's path inside the task folder, byte for byte.
pub(crate) fn path_inside(task: &TaskFile) -> PathBuf {
    let above = task.path.iter().count().saturating_sub(task.name.split('/').count());
    task.path.iter().skip(above).collect()
}

pub(crate) fn text_of(path: &Path) -> String {
    spelled(path.as_os_str().as_encoded_bytes())
}

/// The [`folded`] parts of a path from any system.
pub(crate) fn parts(path: &str) -> Vec<String> {
    split(path).map(folded).collect()
}

/// `..` is dropped: nothing is ever written under such a name.
fn split(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."))
}

fn without_extension(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).map_or(name, |it| it.0)
}

/// The indices in the sorted `tasks` of those that the user may mean by a name. A folder in the
/// name must match: `big/a` does not mean `small/a`.
fn typed(tasks: &[TaskFile], names: &Names, name: &str) -> Vec<usize> {
    let place = |task: &&str| tasks.binary_search_by(|file| file.name.as_str().cmp(task)).ok();
    let folders = parts(name).split_last().map(|(_, folders)| folders.to_vec()).unwrap_or_default();
    let fits = |&place: &usize| {
        let paths = [&tasks[place].path, tasks[place].slot.path()];
        let lies_there = |path: &&Path| parts(&text_of(folder_of(path))).ends_with(&folders);
        paths.iter().any(lies_there) || Path::new(name).exists()
    };
    names.meant_by(name).iter().filter_map(place).filter(fits).collect()
}

/// The one task that the user means by a path, a name with or without its extension, or a number.
pub(super) fn find<'a>(tasks: &'a [TaskFile], name: &str) -> Result<Option<&'a TaskFile>, Error> {
    let meant = typed(tasks, &Names::of_tasks(tasks), name);
    if meant.len() > 1 {
        let tasks: Vec<_> = meant.iter().map(|&place| tasks[place].name.as_str()).collect();
        return Err(Error::cannot_start(format_args!("{name} could be {}", tasks.join(" or "))));
    }
    Ok(meant.first().map(|&place| &tasks[place]))
}

/// For each task, whether one of the patterns of `--only` takes it. A pattern that matches no
/// task's path is tried without the extensions, and then as a name that [`find`] would take.
/// Every pattern must take some task, so that a mistyped one cannot go unnoticed beside others.
pub(super) fn matching(tasks: &[TaskFile], patterns: &[String]) -> Result<Vec<bool>, Error> {
    let glob = |pattern: &String| Glob::new(&composed(pattern.trim_start_matches("./")));
    let globs = patterns.iter().map(glob).collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
    let globs = globs.map_err(|cause| Error::cannot_start(format_args!("--only: {cause}")))?;
    let (mut is_taken, mut is_unmatched) = (vec![false; tasks.len()], vec![true; patterns.len()]);
    for spelling in [|name| name, without_extension] {
        let was_unmatched = is_unmatched.clone();
        for (task, is_taken) in tasks.iter().zip(&mut is_taken) {
            let name = spelling(&task.name);
            for pattern in [name, &composed(name)].map(|it| globs.matches(it)).concat() {
                *is_taken |= was_unmatched[pattern];
                is_unmatched[pattern] = false;
            }
        }
    }
    let names = LazyCell::new(|| Names::of_tasks(tasks));
    for (pattern, _) in patterns.iter().zip(is_unmatched).filter(|(_, is_unmatched)| *is_unmatched)
    {
        let named = typed(tasks, &names, pattern);
        if named.is_empty() {
            let cause = format!("no task matches --only {}", shell_words::quote(pattern));
            return Err(Error::cannot_start(cause).with(HOW_TO_LIST));
        }
        named.into_iter().for_each(|index| is_taken[index] = true);
    }
    Ok(is_taken)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names<'a>(tasks: &[&'a str]) -> Names<'a> {
        Names::new(tasks.iter().map(|&task| (task.to_owned(), task)))
    }

    #[test]
    fn folders_tell_namesakes_apart() {
        let names = names(&["a.in", "x/a.in", "y/x/a.in", "x/b.in", "y/b.in"]);
        assert_eq!(names.meant_by("team/A.IN"), ["a.in"]);
        assert_eq!(names.meant_by("..\\team\\x\\a.in"), ["x/a.in"]);
        assert_eq!(names.meant_by("y/x/a.in"), ["y/x/a.in"]);
        assert_eq!(names.meant_by("b.in"), ["x/b.in", "y/b.in"]);
        assert!(names.meant_by("c.in").is_empty());
    }

    #[test]
    fn the_form_of_an_accent_counts_only_between_tasks_that_differ_in_nothing_else() {
        let names = names(&["\u{e9}", "e\u{301}", "\u{e8}/a", "o\u{300}/a"]);
        assert_eq!(names.meant_by("team/\u{c9}"), ["\u{e9}"]);
        assert_eq!(names.meant_by("team/e\u{301}"), ["e\u{301}"]);
        assert_eq!(names.meant_by("E\u{300}/a"), ["\u{e8}/a"]);
        assert_eq!(names.meant_by("\u{f2}/a"), ["o\u{300}/a"]);
    }
}
