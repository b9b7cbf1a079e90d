//! Imports format 1, in which `.runner` held a file for each note, journal and earlier answer.
//! No other code knows that format.
//!
//! The import is one transaction, and can be repeated. It reads back what it has written, and the
//! old files are removed only after it is on disk. A file that it cannot read is kept.

mod answers;
mod files;
mod runs;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use rusqlite::Result;

use self::files::files_in;
use super::database::{Migration, Session};
use super::disk::PRIVATE_FOLDER;

pub(super) const MIGRATION: Migration = Migration { is_needed, import, clean_up };

/// What format 1 kept in `.runner`. `logs/` stays, as the records of failures point into it.
const OLD_FOLDERS: [&str; 7] = ["notes", "earlier", "claims", "aside", "runs", "packs", "sources"];

fn is_needed(private: &Path) -> bool {
    with_variants(private).iter().any(|it| OLD_FOLDERS.iter().any(|old| it.join(old).is_dir()))
}

fn import(session: &Session) -> Result<()> {
    with_variants(session.folder).iter().try_for_each(|it| answers::import(session, it))?;
    runs::import(session)
}

fn clean_up(private: &Path) {
    let journals = files_in(&private.join("runs"));
    let is_locked = |path: &PathBuf| {
        File::open(path)
            .is_ok_and(|it| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock)))
    };
    if journals.iter().any(is_locked) {
        // An earlier release is still writing here, so the next command imports again.
        return;
    }
    for journal in journals.iter().filter(|journal| !runs::is_readable(journal)) {
        let kept = private.join("not-imported").join(journal.file_name().unwrap_or_default());
        if fs::create_dir_all(private.join("not-imported"))
            .and_then(|()| fs::rename(journal, kept))
            .is_err()
        {
            return;
        }
    }
    for folder in with_variants(private) {
        OLD_FOLDERS
            .iter()
            .chain(&["status"])
            .for_each(|old| drop(fs::remove_dir_all(folder.join(old))));
        let _ = fs::remove_file(folder.join("turns.json"));
    }
}

/// A `.runner` folder, and those of the slots in `bought/*/` beside it.
fn with_variants(private: &Path) -> Vec<PathBuf> {
    let variants = files_in(&private.with_file_name("bought")).into_iter();
    [private.into()].into_iter().chain(variants.map(|it| it.join(PRIVATE_FOLDER))).collect()
}
