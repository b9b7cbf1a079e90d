//! A folder or zip of answers from elsewhere, sorted out by task.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::archive::Archive;
use super::names::{Names, parts};
use crate::base::{Error, decode};
use crate::batch::{Folder, OpenTask, purchases_for, sorted_letters};
use crate::store::{Judge, Kept, Refusal, Slot, read_if_present};

/// A file in a source.
#[derive(Clone)]
pub(super) struct Member {
    /// Its path inside the source.
    pub(super) name: String,
    /// Whether the name would do for another task as well.
    pub(super) is_ambiguous: bool,
    location: Location,
}

#[derive(Clone)]
enum Location {
    File(PathBuf),
    InZip(u64),
}

pub(super) struct Source {
    path: PathBuf,
    archive: Option<Archive>,
    /// By task name.
    answers: HashMap<String, Vec<Member>>,
    /// The `.buy` files, by the [`parts`] of their names without the extension.
    purchases: HashMap<Vec<String>, Vec<Member>>,
    /// The answers that belong to none of the tasks.
    pub(super) strays: Vec<String>,
    /// Every folder in it, as a path inside it; none for a zip.
    pub(super) folders: Vec<PathBuf>,
}

impl Source {
    /// Lists the source. Answers are read only when they are judged.
    pub(super) fn open(path: &Path, folder: &Folder) -> Result<Self, Error> {
        let (answers, purchases) = (HashMap::new(), HashMap::new());
        let (strays, folders) = (Vec::new(), Vec::new());
        let mut source =
            Self { path: path.into(), archive: None, answers, purchases, strays, folders };
        let files = if path.is_dir() { source.walk() } else { source.list_zip() };
        let names = Names::of_answers(folder);
        for (name, location) in files.map_err(Error::before_start)? {
            source.add(name, location, &names);
        }
        Ok(source)
    }

    fn walk(&mut self) -> Result<Vec<(String, Location)>, Error> {
        let is_shown =
            |it: &DirEntry| it.depth() == 0 || !is_hidden(&it.file_name().to_string_lossy());
        let mut files = Vec::new();
        for entry in WalkDir::new(&self.path).sort_by_file_name().into_iter().filter_entry(is_shown)
        {
            let entry = entry.map_err(Error::failed)?;
            let inside = entry.path().strip_prefix(&self.path).expect("a walk stays in its root");
            if entry.file_type().is_dir() || entry.depth() == 0 {
                self.folders.push(inside.into());
            } else {
                files.push((inside.to_string_lossy().into(), Location::File(entry.path().into())));
            }
        }
        Ok(files)
    }

    fn list_zip(&mut self) -> Result<Vec<(String, Location)>, Error> {
        let (archive, mut members) = Archive::open(&self.path)?;
        self.archive = Some(archive);
        members.retain(|(name, _)| {
            !name.ends_with('/') && !parts(name).iter().any(|it| is_hidden(it))
        });
        Ok(members.into_iter().map(|(name, key)| (name, Location::InZip(key))).collect())
    }

    fn add(&mut self, name: String, location: Location, names: &Names) {
        let member = Member { name, is_ambiguous: false, location };
        if let Some(stem) = stem(&member.name, ".buy") {
            self.purchases.entry(stem).or_default().push(member);
        } else if stem(&member.name, ".sol").is_some() {
            let tasks = names.meant_by(&member.name);
            for &task in &tasks {
                let member = Member { is_ambiguous: tasks.len() > 1, ..member.clone() };
                self.answers.entry(task.into()).or_default().push(member);
            }
            if tasks.is_empty() {
                self.strays.push(member.name);
            }
        }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn answers_to(&self, task: &str) -> &[Member] {
        self.answers.get(task).map_or(&[], Vec::as_slice)
    }

    /// A message that names the member.
    pub(super) fn fault(&self, member: &Member, cause: impl std::fmt::Display) -> Error {
        match &member.location {
            Location::File(path) => Error::in_file(path, cause),
            Location::InZip(_) => {
                Error::in_file(&self.path, format_args!("{}: {cause}", member.name))
            }
        }
    }

    /// What was bought for an answer: the `.buy` beside it, or else the one beside the task.
    pub(super) fn purchases(&self, answer: &Member, task: &OpenTask) -> Result<String, Error> {
        let files = stem(&answer.name, ".sol").and_then(|stem| self.purchases.get(&stem));
        let read = |file| Ok(sorted_letters(&decode(&self.read(file)?)));
        let mut found = files.into_iter().flatten().map(read).collect::<Result<Vec<_>, Error>>()?;
        found.dedup();
        match (found.pop(), found.is_empty()) {
            (Some(letters), true) => Ok(letters),
            (Some(_), false) => Err(self.fault(answer, "it has two .buy files that differ")),
            (None, _) => Ok(sorted_letters(&purchases_for(&task.path, None)?)),
        }
    }

    /// Judges an answer. In a folder, the notes beside it count as they do in any store.
    pub(super) fn judge(&self, answer: &Member, task: &OpenTask) -> Result<Kept, Error> {
        if let Location::File(path) = &answer.location {
            return Slot::new(path.clone()).load(task);
        }
        match task.check(&self.read(answer)?) {
            Ok(entry) => Ok(Kept::Valid(entry)),
            Err(Refusal::Invalid(reason)) => Ok(Kept::Invalid(reason)),
            Err(Refusal::JudgeFailed(cause)) => Err(self.fault(answer, cause)),
        }
    }

    fn read(&self, member: &Member) -> Result<Vec<u8>, Error> {
        match &member.location {
            Location::File(path) => Ok(read_if_present(path)?.unwrap_or_default()),
            Location::InZip(key) => {
                let archive = self.archive.as_ref().expect("only a zip has such members");
                archive.read(*key).map_err(|cause| self.fault(member, cause))
            }
        }
    }
}

/// Such as `.runner/`, and the `._a.sol` that macOS puts in zips.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.')
}

fn stem(name: &str, extension: &str) -> Option<Vec<String>> {
    name.to_lowercase().strip_suffix(extension).map(parts)
}
