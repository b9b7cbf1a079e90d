//! Lists a folder or zip of answers from elsewhere, and matches each answer to its task.
//!
//! A source is only read. An answer that could belong to several tasks is offered to each.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use walkdir::{DirEntry, WalkDir};

use super::archive::Archive;
use crate::base::{Error, decode, read_if_present};
use crate::store::{Entry, Kept, PathPrefix, Refusal, Slot, Store};
use crate::tasks::names::{Fit, Names, parts, text_of};
use crate::tasks::variant::{self, sorted_letters};
use crate::tasks::{Folder, OpenTask};

/// An answer that fits several tasks of the same name is judged against each. For one name, that
/// may take this many judgements, or [`MAX_GUESSES_EACH`] for each of its tasks and answers if that
/// is more.
const MAX_GUESSES: usize = 4096;
const MAX_GUESSES_EACH: usize = 4;

/// A file in a source.
#[derive(Clone)]
pub(crate) struct Member {
    /// Its path inside the source.
    pub(crate) name: String,
    /// Whether the name would do for another task as well.
    pub(crate) is_ambiguous: bool,
    /// The [`parts`] of its stored name without the extension, which it shares with its `.buy`.
    stem: Vec<String>,
    location: Location,
}

/// A listed file: its path, a second decoding of the path if there is one, and where to read it.
type Listed = ((String, Option<String>), Location);

impl Member {
    /// Whether it lies where a store keeps answers for other purchases than the user's.
    pub(crate) fn is_for_another_variant(&self) -> bool {
        variant::is_variant_slot(self.name.as_ref())
    }
}

#[derive(Clone)]
enum Location {
    File(PathBuf),
    InZip(usize),
}

pub(crate) struct Source {
    path: PathBuf,
    archive: Option<Archive>,
    /// The stores in and around a folder.
    store: Store,
    /// By task name.
    answers: HashMap<String, Vec<Member>>,
    /// The `.buy` files, by [`Member::stem`].
    purchases: HashMap<Vec<String>, Vec<Member>>,
    /// The answers that belong to none of the tasks.
    pub(crate) strays: Vec<String>,
    /// Every folder in it, as a path inside it; none for a zip.
    pub(crate) folders: Vec<PathBuf>,
}

impl Source {
    /// Lists the source. Answers are read only when they are judged.
    pub(crate) fn open(path: &Path, folder: &Folder) -> Result<Self, Error> {
        let (answers, purchases) = (HashMap::new(), HashMap::new());
        let (strays, folders) = (Vec::new(), Vec::new());
        let mut source = Self {
            path: path.into(),
            archive: None,
            store: Store::new(path, []),
            answers,
            purchases,
            strays,
            folders,
        };
        let files = if path.is_dir() { source.walk() } else { source.list_zip() };
        source
            .match_to_tasks(files.map_err(Error::before_start)?, &Names::of_answers(&folder.tasks));
        let inside = source
            .folders
            .iter()
            .skip(1)
            .map(|it| (path.join(it), PathPrefix::Below(String::new())));
        let real = path.canonicalize().unwrap_or_default();
        let around = real.ancestors().skip(1).map(|it| (it.into(), PathPrefix::Same));
        source.store = Store::new(path, inside.chain(around));
        Ok(source)
    }

    fn walk(&mut self) -> Result<Vec<Listed>, Error> {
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
                files.push(((text_of(inside), None), Location::File(entry.path().into())));
            }
        }
        Ok(files)
    }

    fn list_zip(&mut self) -> Result<Vec<Listed>, Error> {
        let archive = self.archive.insert(Archive::open(&self.path)?);
        let is_shown = |((name, _), _): &Listed| !parts(name).iter().any(|it| is_hidden(it));
        Ok(archive.names().zip((0..).map(Location::InZip)).filter(is_shown).collect())
    }

    fn match_to_tasks(&mut self, files: Vec<Listed>, names: &Names) {
        // Groups answers by the set of same-named tasks that they fit. A set's key is its first
        // task and its size.
        let mut sets = IndexMap::new();
        for ((name, decoded), location) in files {
            if let Some(stem) = stem(&name, ".buy") {
                let name = decoded.unwrap_or(name);
                let member = Member { name, is_ambiguous: false, stem: stem.clone(), location };
                self.purchases.entry(stem).or_default().push(member);
            } else {
                let usual = stem(&name, ".sol");
                let (is_an_answer, stem) = (usual.is_some(), usual.unwrap_or_else(|| parts(&name)));
                let readings = [name].into_iter().chain(decoded).map(|it| (names.fit(&it), it));
                let best = readings.max_by_key(|(fit, _)| fit.likeness());
                let (Fit { tasks, .. }, name) = best.expect("a name has a reading");
                // Any other file is an answer only by the key `answer_name`.
                if tasks.is_empty() && !is_an_answer {
                    continue;
                }
                let member = Member { name, is_ambiguous: tasks.len() > 1, stem, location };
                let set = sets.entry((tasks.first(), tasks.len()));
                set.or_insert((tasks, Vec::new())).1.push(member);
            }
        }
        sets.into_values().for_each(|(tasks, members)| self.assign(tasks, members));
    }

    /// Offers all of `members` to each of `tasks`, unless that would need too many judgements.
    fn assign(&mut self, tasks: &[&str], members: Vec<Member>) {
        let count = tasks.len();
        let limit = MAX_GUESSES.max(MAX_GUESSES_EACH * (count + members.len()));
        if count == 0 {
            self.strays.extend(members.into_iter().map(|member| member.name));
        } else if count * members.len() > limit {
            let remark = format!("(its folders do not say which of {count} namesakes it is for)");
            self.strays.extend(members.iter().map(|member| format!("{} {remark}", member.name)));
        } else {
            for &task in tasks {
                self.answers.entry(task.into()).or_default().extend_from_slice(&members);
            }
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn answers_to(&self, task: &str) -> &[Member] {
        self.answers.get(task).map_or(&[], Vec::as_slice)
    }

    /// A message that names the member.
    pub(crate) fn fault(&self, member: &Member, cause: impl std::fmt::Display) -> Error {
        match &member.location {
            Location::File(path) => Error::in_file(path, cause),
            Location::InZip(_) => {
                Error::in_file(&self.path, format_args!("{}: {cause}", member.name))
            }
        }
    }

    /// What was bought for an answer: the `.buy` beside it, or else the one beside the task.
    pub(crate) fn purchases(&self, answer: &Member, task: &OpenTask) -> Result<String, Error> {
        let files = self.purchases.get(&answer.stem);
        let read = |file| Ok(sorted_letters(&decode(&self.read(file)?)));
        let mut found = files.into_iter().flatten().map(read).collect::<Result<Vec<_>, Error>>()?;
        found.dedup();
        match (found.pop(), found.is_empty()) {
            (Some(letters), true) => Ok(letters),
            (Some(_), false) => Err(self.fault(answer, "it has two .buy files that differ")),
            (None, _) => Ok(sorted_letters(&variant::of_task(&task.path, None)?)),
        }
    }

    /// Judges an answer. In a folder, its store's proofs and claims count as they do in any store.
    pub(crate) fn judge(&self, answer: &Member, task: &OpenTask) -> Result<Kept, Error> {
        if let Location::File(path) = &answer.location {
            return self.store.load(&Slot::new(path.clone()), task);
        }
        match Entry::checked(task, &self.read(answer)?) {
            Ok(entry) => Ok(Kept::Valid(entry)),
            Err(Refusal::Invalid(reason) | Refusal::Unscored(reason)) => Ok(Kept::Invalid(reason)),
            Err(Refusal::JudgeFailed(cause) | Refusal::JudgeUnavailable(cause)) => {
                Err(self.fault(answer, cause))
            }
        }
    }

    fn read(&self, member: &Member) -> Result<Vec<u8>, Error> {
        match &member.location {
            Location::File(path) => Ok(read_if_present(path)?.unwrap_or_default()),
            Location::InZip(index) => {
                let archive = self.archive.as_ref().expect("only a zip has such members");
                archive.read(*index).map_err(|cause| self.fault(member, cause))
            }
        }
    }
}

/// Such as `.runner/`, and the `._a.sol` that macOS puts in zips.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.')
}

fn stem(name: &str, extension: &str) -> Option<Vec<String>> {
    name.to_ascii_lowercase().strip_suffix(extension).map(parts)
}
