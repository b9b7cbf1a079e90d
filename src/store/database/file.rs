//! One `.runner/store.db`. It is opened on first use, and shared by a command's threads.
//!
//! A command that writes never stops at a damaged or deleted file: it starts a new one, and
//! copies in the rows that can still be read.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{fmt, io};

use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use super::connection::{self, BUSY_TIMEOUT, failure, is_busy, is_damage};
use super::copy;
use super::session::Session;
use crate::base::Error;
use crate::store::disk::{self, PRIVATE_FOLDER};

const FILE_NAME: &str = "store.db";
const RECONNECT_AFTER: Duration = Duration::from_secs(10);

pub(in crate::store) type OnWarning = Arc<dyn Fn(Error) + Send + Sync>;

/// Imports the files of an earlier format into a database.
#[derive(Clone, Copy)]
pub(in crate::store) struct Migration {
    /// Whether a `.runner` folder has such files.
    pub(in crate::store) is_needed: fn(&Path) -> bool,
    /// Returns a warning for each file that it could not import whole.
    pub(in crate::store) import: fn(&Session) -> rusqlite::Result<Vec<Error>>,
    /// Once the import is on disk, removes the files if it was whole, and else sets them aside.
    pub(in crate::store) clean_up: fn(&Path, is_whole: bool),
}

pub(in crate::store) struct Database {
    /// The `.runner` folder.
    folder: PathBuf,
    /// The folder that holds that one, as an absolute path.
    pub(in crate::store) answers: PathBuf,
    migration: Migration,
    /// False where a command reads too many databases to keep all of them open.
    stays_open: bool,
    /// Set for a command that writes.
    on_warning: OnceLock<OnWarning>,
    open: Mutex<Option<Open>>,
    /// The last failure to connect, which is not retried at once: a migration may take long.
    failed: Mutex<Option<(Instant, Error)>>,
    /// The warnings of a migration into a temporary database.
    not_imported: Mutex<Vec<Error>>,
}

struct Open {
    connection: Connection,
    /// The file's inode; None for a temporary database.
    inode: Option<u64>,
}

/// Whether runs keep answers in this folder.
pub(crate) fn has_store(answers: &Path) -> bool {
    answers.join(PRIVATE_FOLDER).is_dir()
}

impl Database {
    /// The database of the answer folder `answers`. Neither need exist.
    pub(in crate::store) fn new(answers: &Path, migration: Migration, stays_open: bool) -> Self {
        let (on_warning, open, failed, not_imported) = Default::default();
        let folder = answers.join(PRIVATE_FOLDER);
        let answers = std::path::absolute(answers).unwrap_or_else(|_| answers.into());
        Self { folder, answers, migration, stays_open, on_warning, open, failed, not_imported }
    }

    /// The `.runner` folder.
    pub(in crate::store) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(in crate::store) fn path(&self) -> PathBuf {
        self.folder.join(FILE_NAME)
    }

    /// Whether there is anything to read.
    pub(in crate::store) fn exists(&self) -> bool {
        self.path().exists() || self.needs_migration()
    }

    /// Whether the file has been made or replaced since a reader connected.
    pub(in crate::store) fn is_replaced(&self) -> bool {
        self.open.lock().as_ref().is_some_and(|open| open.inode != self.inode())
            && !self.needs_migration()
    }

    pub(in crate::store) fn needs_migration(&self) -> bool {
        (self.migration.is_needed)(&self.folder)
    }

    /// What the latest read left out of a store that has not been migrated yet.
    pub(in crate::store) fn not_imported(&self) -> Vec<Error> {
        self.not_imported.lock().clone()
    }

    /// From now on, the file is created, migrated or replaced when that is needed.
    pub(in crate::store) fn allow_writing(&self, on_warning: OnWarning) {
        if self.on_warning.set(on_warning).is_ok() {
            (*self.open.lock(), *self.failed.lock()) = (None, None);
        }
    }

    pub(in crate::store) fn may_write(&self) -> bool {
        self.on_warning.get().is_some()
    }

    pub(in crate::store) fn read<T>(
        &self,
        query: impl Fn(&Session) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        self.with_connection(false, |connection| query(&self.session(connection, true)))
    }

    /// Runs a transaction. Its changes survive a kill at once, and a power cut after
    /// [`Database::sync`].
    pub(in crate::store) fn write<T>(
        &self,
        change: impl Fn(&Session) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        assert!(self.may_write(), "only a command that writes changes a database");
        self.with_connection(true, |connection| {
            let changed = self.transact(connection, true, &change);
            // A suspended runner may hold the write lock for hours: wait for it only once.
            let is_held = changed.as_ref().is_err_and(is_busy);
            connection.busy_timeout(if is_held { Duration::ZERO } else { BUSY_TIMEOUT })?;
            changed
        })
    }

    /// Syncs the write-ahead log, without holding up the threads that read.
    pub(in crate::store) fn sync(&self) -> io::Result<()> {
        File::open(self.path().with_extension("db-wal"))?.sync_data()
    }

    /// Returns the space of deleted rows to the file system.
    pub(in crate::store) fn shrink(&self) -> Result<(), Error> {
        self.with_connection(true, |connection| {
            let mut vacuum = connection.prepare("PRAGMA incremental_vacuum")?;
            vacuum.query_map([], |_| Ok(()))?.try_for_each(|page| page)?;
            connection.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))
        })
    }

    fn session<'a>(&'a self, connection: &'a Connection, writes_files: bool) -> Session<'a> {
        Session { connection, folder: &self.folder, writes_files }
    }

    fn transact<T>(
        &self,
        connection: &mut Connection,
        writes_files: bool,
        change: impl Fn(&Session) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let value = change(&self.session(&transaction, writes_files))?;
        disk::step().map_err(failure)?;
        transaction.commit().map(|()| value)
    }

    fn with_connection<T>(
        &self,
        will_write: bool,
        work: impl Fn(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let (open, failed) = (&mut *self.open.lock(), &mut *self.failed.lock());
        if let Some((_, error)) = failed.as_ref().filter(|(at, _)| at.elapsed() < RECONNECT_AFTER) {
            return Err(error.clone());
        }
        if will_write && open.as_ref().is_some_and(|open| open.inode != self.inode()) {
            self.warn("it was removed or replaced during this command, and is written again");
            self.reopen(open);
        }
        let attempt = |open: &mut Option<Open>| match open {
            Some(open) => work(&mut open.connection),
            None => work(&mut open.insert(self.connect()?).connection),
        };
        let mut result = attempt(open);
        if result.as_ref().is_err_and(is_damage) && self.on_warning.get().is_some() {
            let damaged = self.set_aside();
            if open.is_none() {
                let connection =
                    Connection::open_with_flags(damaged, OpenFlags::SQLITE_OPEN_READ_ONLY);
                *open = connection.ok().map(|connection| Open { connection, inode: None });
            }
            self.reopen(open);
            result = attempt(open);
        }
        let result = result.map_err(|cause| match is_damage(&cause) {
            true => self.error("it is damaged").with("the next run on its folder sets it aside"),
            false => self.error(cause),
        });
        *failed =
            result.as_ref().err().filter(|_| open.is_none()).map(|it| (Instant::now(), it.clone()));
        open.take_if(|open| !self.stays_open && open.inode.is_some());
        result
    }

    fn connect(&self) -> rusqlite::Result<Open> {
        self.not_imported.lock().clear();
        if let Some(on_warning) = self.on_warning.get() {
            disk::create_private_folder(&self.folder).map_err(failure)?;
            let mut connection = connection::open_for_writing(&self.path())?;
            if self.needs_migration() {
                let warnings = self.transact(&mut connection, true, self.migration.import)?;
                self.sync().map_err(failure)?;
                (self.migration.clean_up)(&self.folder, warnings.is_empty());
                warnings.into_iter().for_each(|warning| on_warning(warning));
            }
            return Ok(Open { connection, inode: self.inode() });
        }
        match connection::open_for_reading(&self.path())? {
            Some(connection) if !self.needs_migration() => {
                Ok(Open { connection, inode: self.inode() })
            }
            // A reader changes nothing, so it migrates into a temporary database.
            stored => {
                let mut connection = connection::open_temporary()?;
                let transaction = connection.transaction()?;
                if let Some(stored) = &stored {
                    copy::salvage(stored, &transaction);
                }
                *self.not_imported.lock() =
                    (self.migration.import)(&self.session(&transaction, false))?;
                transaction.commit()?;
                Ok(Open { connection, inode: None })
            }
        }
    }

    /// Connects to the file that is at the path now, and copies in what the old connection has.
    fn reopen(&self, open: &mut Option<Open>) {
        let old = open.take();
        *open = self.connect().ok();
        if let Some((old, new)) = old.zip(open.as_mut()) {
            let _ = self.transact(&mut new.connection, true, |session| {
                copy::salvage(&old.connection, session.connection);
                Ok(())
            });
        }
    }

    /// Returns the file's new path.
    fn set_aside(&self) -> PathBuf {
        let name = format!("damaged-{}.db", Timestamp::now().as_millisecond());
        for suffix in ["-wal", "-shm", ""] {
            let [from, to] = [FILE_NAME, &name].map(|it| self.folder.join(format!("{it}{suffix}")));
            let _ = fs::rename(from, to);
        }
        self.warn(format_args!(
            "it is damaged, and is set aside as {name}; the answer files are not affected, but \
             history and archived answers that cannot be read from it are lost"
        ));
        self.folder.join(name)
    }

    fn inode(&self) -> Option<u64> {
        fs::metadata(self.path()).ok().map(|file| file.ino())
    }

    fn warn(&self, text: impl fmt::Display) {
        self.on_warning.get().inspect(|on_warning| on_warning(self.error(text)));
    }

    fn error(&self, cause: impl fmt::Display) -> Error {
        Error::in_file(&self.path(), cause)
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.path().fmt(out)
    }
}
