//! Finds the tasks in and under a folder, and the place of each one's answer.
//!
//! The tasks are sorted by name, and finding them creates nothing on disk.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, mem};

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::features::{Features, Quantity};
use super::kinds::Kinds;
use super::layout::{Layout, answer_name};
use super::names::HOW_TO_LIST;
use super::problem::TaskKind;
use super::selection::{Scope, Selection};
use super::task_file::TaskFile;
use super::{names, table};
use crate::base::{Error, MAX_FILE_BYTES, Stamp, folder_of, read_if_present, spelled};
use crate::config::Reference;
use crate::solve::Goal;
use crate::store::{History, Slot, Store};

/// Features that solvers reported are taken from this many of the latest runs.
const RUNS_WITH_DATA: usize = 20;

#[derive(Debug)]
pub(crate) struct Folder {
    pub(crate) layout: Layout,
    pub(crate) kinds: Kinds,
    pub(crate) store: Arc<Store>,
    /// Sorted by name.
    pub(crate) tasks: Vec<TaskFile>,
    /// Folders and files that could not be read, and may hold tasks. A command must fail for them.
    pub(crate) unreadable: Vec<Error>,
    /// How many files are neither tasks, answers nor purchases.
    pub(crate) passed_over: usize,
    /// Each folder that was searched, as it stood before that.
    pub(crate) searched: Vec<(PathBuf, Option<Stamp>)>,
}

impl Folder {
    /// Walks the folder. It creates nothing, and reads only the files whose kind is in doubt.
    pub(crate) fn find(selection: &Selection) -> Result<Self, Error> {
        let kinds = Kinds::load(selection.config.as_deref())?;
        let path = &selection.path.clone().unwrap_or_else(|| kinds.places.tasks());
        fs::symlink_metadata(path).map_err(|cause| {
            let advice = match selection.path {
                Some(_) => "check the path, or put the tasks there first",
                None => "put the tasks there, or change the key `directory`",
            };
            Error::in_file(path, cause).with(advice).before_start()
        })?;
        let root = if path.is_dir() { path } else { folder_of(path) };
        let solutions = selection.solutions.clone().or_else(|| kinds.places.solutions_for(root));
        let layout = Layout::new(root.to_owned(), solutions);
        let mut folder = Self::list(layout, path, &kinds)?;
        let inside = folder.tasks.iter().map(|task| task.name.as_ref());
        let inside: Vec<_> = inside.collect();
        if let Some(layout) = folder.layout.mirrored_from_above(&inside) {
            folder = Self::list(layout, path, &kinds)?;
        }
        let subfolders = (folder.tasks.iter().map(|task| task.name.as_str()))
            .flat_map(|name| name.match_indices('/').map(|(end, _)| &name[..end]));
        folder.store = folder.layout.store(&subfolders.collect()).into();
        folder.tasks.iter_mut().for_each(|task| task.store = folder.store.clone());
        if !selection.skips_references {
            folder.read_references(path.is_dir())?;
        }
        folder.narrow(selection, path.is_dir())?;
        Ok(folder)
    }

    /// Gives each task its score from its kind's `reference` table. Rows for unknown tasks are
    /// ignored, but a table with no row for any task of a folder is an error.
    fn read_references(&mut self, is_folder: bool) -> Result<(), Error> {
        for kind in self.kinds.all() {
            let Some(Reference { file, column, place }) = &kind.settings().reference else {
                continue;
            };
            let own: Vec<_> =
                self.tasks.iter().filter(|it| it.kind.name() == kind.name()).cloned().collect();
            let Some(first) = own.first() else { continue };
            let refuse = |cause: String| Error::cannot_start(format_args!("{place}: {cause}"));
            let read = table::read(file, column.as_deref(), (&own, Goal::Min), &mut Vec::new());
            let (mut scores, _) = read.map_err(|error| refuse(error.to_string()))?;
            if scores.is_empty() && is_folder {
                return Err(refuse(format!(
                    "{} has a score for no task, such as {}",
                    file.display(),
                    first.name
                )));
            }
            for task in self.tasks.iter_mut().filter(|task| task.reference.is_none()) {
                task.reference = scores.remove(&task.name);
            }
        }
        Ok(())
    }

    /// Keeps the tasks that pass the filters. A task that cannot be read fits any condition, so
    /// that it is reported.
    fn narrow(&mut self, selection: &Selection, is_folder: bool) -> Result<(), Error> {
        let Selection { filter, scope, .. } = selection;
        let has_key = is_folder && filter.only.is_empty() && *scope != Scope::All;
        let range = filter.range.or(self.kinds.range.filter(|_| has_key));
        let keeps_tried = filter.range.is_none() && *scope == Scope::RangeAndTried;
        let tried = (keeps_tried && range.is_some()).then(|| self.store.last_trials());
        let count = self.tasks.len();
        if let Some(range) = range.filter(|it| it.start >= count.max(1) as u64 && !keeps_tried) {
            let cause = format!("the range {range} starts after the last of its {count} tasks");
            return Err(Error::in_file(self.layout.tasks(), cause).before_start());
        }
        let is_named = match &filter.only[..] {
            [] => vec![true; count],
            patterns => names::matching(&self.tasks, patterns)?,
        };
        let mut places = 0..;
        self.tasks.retain(|task| {
            let place = places.next().unwrap_or_default();
            let is_tried =
                |it: &HashMap<_, _>| it.contains_key(&task.name) || task.slot.path().exists();
            let is_in_range = range.is_none_or(|range| range.contains(place));
            is_named[place] && (is_in_range || tried.as_ref().is_some_and(is_tried))
        });
        if !filter.conditions.is_empty() {
            let conditions = &filter.conditions;
            let wanted = |tasks: &[Option<Features>]| {
                conditions.iter().flat_map(|it| it.quantities(tasks)).collect()
            };
            let mut features = self.features_for(wanted, "--where")?.into_iter();
            let fits = |it: Features| conditions.iter().all(|one| one.holds_for(&it));
            self.tasks.retain(|_| features.next().flatten().is_none_or(fits));
        }
        if filter.is_set() && self.tasks.is_empty() {
            let cause = format!("no task matches --range, --only and --where; {HOW_TO_LIST}");
            return Err(Error::in_file(self.layout.tasks(), cause).before_start());
        }
        Ok(())
    }

    /// The one task that the user means by a path, a name with or without its extension, or a number.
    pub(crate) fn task_named(&self, name: &str) -> Result<&TaskFile, Error> {
        let unknown = || {
            Error::in_file(
                self.layout.tasks(),
                format_args!("no task is named {name}; {HOW_TO_LIST}"),
            )
        };
        names::find(&self.tasks, name)?.ok_or_else(|| unknown().before_start())
    }

    /// The file that the user means by a task on the command line: `named` itself if it exists, or
    /// else the task of that name in the usual folder, if there is one.
    pub(crate) fn path_of_task(named: &Path, config: Option<&Path>) -> Result<PathBuf, Error> {
        let selection = Selection {
            config: config.map(Into::into),
            skips_references: true,
            ..Selection::default()
        };
        let is_a_name = fs::symlink_metadata(named).is_err();
        // The current folder may be of any size, so it is not searched for a mistyped file.
        let has_folder = || Kinds::load(config).is_ok_and(|it| it.places.tasks() != Path::new("."));
        let folder = (is_a_name && has_folder()).then(|| Self::find(&selection).ok()).flatten();
        let tasks = folder.as_ref().map_or(&[][..], |folder| &folder.tasks);
        Ok(names::find(tasks, &names::text_of(named))?.map_or(named, |file| &file.path).into())
    }

    /// Each task's features, or None if it cannot be read. If the task files lack some of the
    /// `wanted` ones, those that solvers reported in the latest runs are added. An error about a
    /// feature starts with `place`.
    pub(crate) fn features(
        &self,
        wanted: &[&Quantity],
        place: &str,
    ) -> Result<Vec<Option<Features>>, Error> {
        self.features_for(|_| wanted.to_vec(), place)
    }

    fn features_for<'a>(
        &self,
        wanted: impl Fn(&[Option<Features>]) -> Vec<&'a Quantity>,
        place: &str,
    ) -> Result<Vec<Option<Features>>, Error> {
        let first_fault = |features: &[Option<Features>]| {
            let names = features.iter().flatten().flat_map(|features| features.keys());
            let known: BTreeSet<_> = names.map(String::as_str).collect();
            let fault = wanted(features).into_iter().find_map(|it| it.fault(&known));
            fault.filter(|_| !features.is_empty())
        };
        let mut features = self.map(|file| file.open().ok().map(|task| task.features()));
        if first_fault(&features).is_some() {
            let history = self.history();
            let latest = history.runs.iter().rev().take(RUNS_WITH_DATA);
            for mut results in latest.filter_map(|run| run.results().ok()) {
                for (file, features) in self.tasks.iter().zip(&mut features) {
                    if let (Some(total), Some(known)) = (results.remove(&file.name), features) {
                        *known = total.data.into_iter().chain(mem::take(known)).collect();
                    }
                }
            }
        }
        match first_fault(&features) {
            Some(cause) => Err(Error::cannot_start(format_args!("{place}: {cause}"))),
            None => Ok(features),
        }
    }

    /// Fails if there are no tasks.
    pub(crate) fn or_no_tasks(self) -> Result<Self, Error> {
        if self.tasks.is_empty() { Err(self.no_tasks()) } else { Ok(self) }
    }

    /// The error of a command that needs tasks, in a folder that has none.
    pub(crate) fn no_tasks(&self) -> Error {
        let cause = "no tasks found; check --directory and --only";
        Error::in_file(self.layout.tasks(), cause).before_start()
    }

    /// Works on every task on all cores, and returns the results in the order of the tasks.
    pub(crate) fn map<T: Send>(&self, work: impl Fn(&TaskFile) -> T + Send + Sync) -> Vec<T> {
        self.tasks.par_iter().map(work).collect()
    }

    /// The recorded runs on these tasks, whichever folder each was pointed at.
    pub(crate) fn history(&self) -> History {
        self.store.history()
    }

    fn list(layout: Layout, path: &Path, kinds: &Kinds) -> Result<Self, Error> {
        let store = Store::new(&layout.answers(), []).into();
        let mut folder = Self {
            layout,
            kinds: kinds.clone(),
            store,
            tasks: Vec::new(),
            unreadable: Vec::new(),
            passed_over: 0,
            searched: Vec::new(),
        };
        if path.is_dir() { folder.walk(kinds) } else { folder.take_one(path, kinds) }?;
        Ok(folder)
    }

    fn walk(&mut self, kinds: &Kinds) -> Result<(), Error> {
        let root = self.layout.tasks().to_owned();
        let is_hidden_folder =
            |entry: &DirEntry| entry.file_type().is_dir() && is_hidden(entry.path());
        let walk = WalkDir::new(&root).into_iter();
        let mut answers = HashMap::new();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden_folder(entry)) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() || entry.depth() == 0 => {
                    self.searched.push((entry.path().into(), Stamp::of(entry.path())));
                }
                Ok(entry) if entry.path_is_symlink() && entry.path().is_dir() => {
                    self.passed_over += 1
                }
                Ok(entry) if has_extension(entry.path(), &["sol", "buy"]) => {}
                Ok(entry) => match kind_of(entry.path(), kinds) {
                    Ok(Some(kind)) => self.add(entry.path(), kind, &mut answers),
                    Ok(None) => self.passed_over += 1,
                    Err(error) => self.unreadable.push(error),
                },
                Err(cause) => {
                    let reason = cause.io_error().map_or(cause.to_string(), ToString::to_string);
                    let error = Error::in_file(cause.path().unwrap_or(&root), reason);
                    if cause.depth() == 0 {
                        return Err(error.before_start());
                    }
                    self.unreadable.push(error);
                }
            }
        }
        self.tasks.sort_by(|a, b| a.name.cmp(&b.name));
        self.mark_clashes();
        Ok(())
    }

    /// Lists the one task that the user named, whatever its extension. Its answer's name can still
    /// clash with a neighbour's.
    fn take_one(&mut self, path: &Path, kinds: &Kinds) -> Result<(), Error> {
        let kind = match kinds.by_name(path) {
            Some(kind) => kind,
            None => kinds.detect(path, &read_if_present(path)?.unwrap_or_default())?,
        };
        let name = path.file_name().unwrap_or_default();
        let slot = Slot::new(inside(&self.layout.answers(), answer_name(name).as_ref()));
        let folded = |task: &Path| {
            spelled(answer_name(task.file_name().unwrap_or_default()).as_encoded_bytes())
                .to_lowercase()
        };
        let neighbours = fs::read_dir(self.layout.tasks()).into_iter().flatten().flatten();
        let clashes_with = neighbours.map(|entry| entry.path()).find(|other| {
            other.file_name() != Some(name)
                && folded(other) == folded(path)
                && kinds.by_name(other).is_some()
        });
        let name = spelled(name.as_encoded_bytes());
        let (path, store) = (path.to_owned(), self.store.clone());
        self.tasks.push(TaskFile {
            name,
            path,
            kind,
            slot,
            store,
            clashes_with,
            chosen: None,
            reference: None,
        });
        Ok(())
    }

    /// `answers` remembers the answer folder of each subfolder.
    fn add(&mut self, path: &Path, kind: TaskKind, answers: &mut HashMap<PathBuf, PathBuf>) {
        let relative = path.strip_prefix(self.layout.tasks()).expect("the walk stays in its root");
        let subfolder = relative.parent().unwrap_or(Path::new(""));
        let answers =
            answers.entry(subfolder.into()).or_insert_with(|| self.layout.answers_in(subfolder));
        let slot =
            Slot::new(inside(answers, answer_name(path.file_name().unwrap_or_default()).as_ref()));
        let name = spelled(relative.as_os_str().as_encoded_bytes());
        self.tasks.push(TaskFile {
            name,
            path: inside(self.layout.tasks(), relative),
            kind,
            slot,
            store: self.store.clone(),
            clashes_with: None,
            chosen: None,
            reference: None,
        });
    }

    /// Marks tasks whose answers would have the same name. Letter case is ignored, because a
    /// teammate's file system may ignore it.
    fn mark_clashes(&mut self) {
        let mut owners = HashMap::new();
        for index in 0..self.tasks.len() {
            let answer = spelled(self.tasks[index].slot.path().as_os_str().as_encoded_bytes())
                .to_lowercase();
            if let Some(other) = owners.insert(answer, index) {
                self.tasks[index].clashes_with = Some(self.tasks[other].path.clone());
                self.tasks[other].clashes_with = Some(self.tasks[index].path.clone());
            }
        }
    }
}

/// None for a file that is no task.
fn kind_of(path: &Path, kinds: &Kinds) -> Result<Option<TaskKind>, Error> {
    if is_hidden(path) || path.ends_with("runner.toml") {
        return Ok(None);
    }
    let named = kinds.by_name(path);
    // A text too large for any puzzle is a log or the like, not a broken task.
    let is_huge = || fs::metadata(path).is_ok_and(|file| file.len() > MAX_FILE_BYTES);
    if named.is_some() || !has_extension(path, &["txt", "html", "htm"]) || is_huge() {
        return Ok(named);
    }
    Ok(read_if_present(path)?.and_then(|bytes| kinds.by_content(&bytes)))
}

/// Joins two paths, without a leading `./`.
fn inside(folder: &Path, relative: &Path) -> PathBuf {
    folder.strip_prefix(".").unwrap_or(folder).join(relative)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|it| extensions.iter().any(|wanted| it.eq_ignore_ascii_case(wanted)))
}
