//! The store as one command sees it: its own database, and those of the folders around it.
//!
//! A command writes only to the database of the answer folder that it was pointed at. It also
//! reads those of the folders above and below, which runs on other parts of the tree have written.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::database::{self, CopySelection, Database, OnWarning, Session, now};
use super::lock::Locks;
use super::migrate::MIGRATION;
use super::score_cache::ScoreCache;
use super::slot::Slot;
use crate::base::{Digest, Error, Stamp, folder_of, spelled};
use crate::solve::Cancel;

/// Each open database takes three file descriptors.
const MOST_OPEN: usize = 8;

/// The path between this command's task folder and another run's, with a final `/`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum PathPrefix {
    Same,
    Below(String),
    Above(String),
}

impl PathPrefix {
    /// This command's name for a task of the other run; None if the task lies elsewhere.
    pub(super) fn our_name(&self, theirs: &str) -> Option<String> {
        match self {
            PathPrefix::Same => Some(theirs.into()),
            PathPrefix::Below(path) => Some(format!("{path}{theirs}")),
            PathPrefix::Above(path) => theirs.strip_prefix(path).map(String::from),
        }
    }

    /// The other run's name for a task of this command.
    pub(super) fn their_name(&self, ours: &str) -> Option<String> {
        match self {
            PathPrefix::Same => Some(ours.into()),
            PathPrefix::Below(path) => ours.strip_prefix(path).map(String::from),
            PathPrefix::Above(path) => Some(format!("{path}{ours}")),
        }
    }
}

pub(crate) struct Store {
    /// The databases, with the command's own first.
    pub(super) databases: Vec<(Arc<Database>, PathPrefix)>,
    /// When the command began.
    pub(super) opened: i64,
    pub(super) score_cache: ScoreCache,
    /// Whether a read-only command gets the best archived answer instead of the slot's file.
    prefers_archive: AtomicBool,
    /// Whether a read-only command uses recorded judgements, and runs the judge only on other
    /// answers.
    pub(super) trusts_judgements: AtomicBool,
    writing: OnceLock<WriteState>,
}

/// What only a command that writes has.
pub(super) struct WriteState {
    pub(super) locks: Locks,
    /// Ends any wait for a lock.
    pub(super) give_up: Cancel,
    on_warning: OnWarning,
}

impl Store {
    /// A store for reading. It opens and creates nothing yet.
    pub(crate) fn new(
        answers: &Path,
        related: impl IntoIterator<Item = (PathBuf, PathPrefix)>,
    ) -> Self {
        let mut databases =
            vec![(Database::new(answers, MIGRATION, true).into(), PathPrefix::Same)];
        for (folder, prefix) in related {
            let database = Database::new(&folder, MIGRATION, databases.len() < MOST_OPEN);
            if database::has_store(&folder) && database.exists() {
                databases.push((Arc::new(database), prefix));
            }
        }
        let (score_cache, prefers_archive, trusts_judgements, writing) = Default::default();
        Self { databases, opened: now(), score_cache, prefers_archive, trusts_judgements, writing }
    }

    /// For an answer file that the user named: the stores of all folders that it lies in.
    pub(crate) fn around(answer: &Path) -> Self {
        let answer = absolute(answer);
        let above = answer.ancestors().skip(2).map(|it| (it.into(), PathPrefix::Same));
        Self::new(folder_of(&answer), above)
    }

    /// Makes this the store of a command that writes, and migrates what earlier releases wrote.
    /// `on_warning` must not block, and is called once for each different text.
    pub(crate) fn allow_writing(
        &self,
        give_up: Cancel,
        on_warning: impl Fn(Error) + Send + Sync + 'static,
    ) {
        let warned = Mutex::new(HashSet::new());
        let on_warning: OnWarning = Arc::new(move |warning| {
            if warned.lock().insert(Digest::of([warning.to_string().as_bytes()])) {
                on_warning(warning);
            }
        });
        self.own().allow_writing(on_warning.clone());
        for (database, _) in self.databases.iter().skip(1).filter(|it| it.0.needs_migration()) {
            // If this fails, the folder is still read as it is.
            let migrated = Database::new(folder_of(database.folder()), MIGRATION, false);
            migrated.allow_writing(on_warning.clone());
            let _ = migrated.write(|_| Ok(()));
        }
        let _ = self.writing.set(WriteState { locks: Locks::default(), give_up, on_warning });
    }

    /// Makes [`Store::load`] give the best archived answer, even if its file holds a worse one.
    pub(crate) fn prefer_archive(&self) {
        self.prefers_archive.store(true, Ordering::Relaxed);
    }

    /// Makes [`Store::load`] use the present judge's recorded judgements instead of running it.
    /// This is for a read-only command that loads the same answers repeatedly.
    pub(crate) fn trust_judgements(&self) {
        self.trusts_judgements.store(true, Ordering::Relaxed);
    }

    /// Differs from an earlier value of the same `Store` if another process has written since.
    pub(crate) fn revision(&self) -> Vec<(Option<i64>, Option<Stamp>)> {
        let of = |(database, _): &(Arc<Database>, _)| {
            let version = database.read(|session| session.number("PRAGMA data_version", []));
            (version.ok(), Stamp::of(&database.path()))
        };
        self.databases.iter().map(of).collect()
    }

    /// Whether this `Store` reads a database that is no longer the one on disk. A reader that came
    /// before the first run had made its tables reads an empty one.
    pub(crate) fn is_replaced(&self) -> bool {
        self.databases.iter().any(|(database, _)| database.is_replaced())
    }

    /// Why each database or old file that cannot be read is left out.
    pub(crate) fn unreadable(&self) -> impl Iterator<Item = Error> {
        let read = |session: &Session| session.number("SELECT count(*) FROM pruned", []);
        self.databases.iter().flat_map(move |(database, _)| {
            database.read(read).err().into_iter().chain(database.not_imported())
        })
    }

    pub(crate) fn warn(&self, warning: Error) {
        self.writing.get().inspect(|writing| (writing.on_warning)(warning));
    }

    /// Removes old logs and beaten answers, if the store has grown enough to make that worthwhile.
    pub(crate) fn prune(&self) {
        self.own().prune_if_grown().unwrap_or_else(|error| self.warn_of_database(error));
    }

    /// Copies the rows of the store in the folder `from` to that in `to`, which is this command's
    /// answer folder or one below it. Returns the runs that are new or have grown.
    pub(crate) fn merge(
        &self,
        from: &Path,
        to: &Path,
        copying: CopySelection,
    ) -> Result<BTreeSet<String>, Error> {
        let [from, to] = [from, to].map(|folder| Database::new(folder, MIGRATION, true));
        let real = |database: &Database| database.folder().canonicalize().ok();
        if !from.exists() || real(&from) == real(&to) {
            return Ok(BTreeSet::new());
        }
        to.allow_writing(self.writing().on_warning.clone());
        self.score_cache.clear();
        // The source is opened inside the write, so that damage to it is not mistaken for damage to
        // the target.
        let merged = to.write(|to| {
            from.read(|from| database::merge(from, to, copying)).map_err(database::failure)
        });
        from.not_imported().into_iter().for_each(|warning| self.warn(warning));
        merged
    }

    /// The command's `.runner` folder.
    pub(crate) fn private_folder(&self) -> &Path {
        self.own().folder()
    }

    pub(super) fn own(&self) -> &Arc<Database> {
        &self.databases[0].0
    }

    pub(super) fn is_writing(&self) -> bool {
        self.writing.get().is_some()
    }

    pub(super) fn writing(&self) -> &WriteState {
        self.writing.get().expect("only a command that writes saves an answer")
    }

    pub(crate) fn prefers_archive(&self) -> bool {
        self.prefers_archive.load(Ordering::Relaxed)
    }

    /// Runs a query on each database that may know of this slot, the command's own first. The
    /// query also gets the slot's path as that database names it. A database that fails is left
    /// out: the answer files do not depend on it.
    pub(super) fn query<T>(
        &self,
        slot: &Slot,
        query: impl Fn(&Session, &str) -> rusqlite::Result<T>,
    ) -> Vec<T> {
        let path = absolute(slot.path());
        let ask = |(database, prefix): &(Arc<Database>, PathPrefix)| {
            if matches!(prefix, PathPrefix::Below(_)) && !path.starts_with(&database.answers) {
                return None;
            }
            let found = database.read(|session| query(session, &path_inside(&path, database)));
            found.map_err(|error| self.warn_of_database(error)).ok()
        };
        self.databases.iter().filter_map(ask).collect()
    }

    /// The slot's path as the command's own database names it.
    pub(super) fn slot_path(&self, slot: &Slot) -> String {
        path_inside(&absolute(slot.path()), self.own())
    }

    pub(super) fn warn_of_database(&self, error: Error) {
        self.warn(error.with("answer files are still saved, but history may be incomplete"));
    }
}

/// A slot's path relative to the database's answer folder, or absolute if the slot is outside it.
fn path_inside(slot: &Path, database: &Database) -> String {
    spelled(slot.strip_prefix(&database.answers).unwrap_or(slot).as_os_str().as_encoded_bytes())
}

fn absolute(path: &Path) -> PathBuf {
    path::absolute(path).unwrap_or_else(|_| path.into())
}

impl fmt::Debug for Store {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.own().fmt(out)
    }
}
