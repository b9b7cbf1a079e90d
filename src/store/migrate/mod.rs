//! Imports format 1, in which `.runner` held a file for each note, journal and earlier answer.
//! No other code knows that format.
//!
//! The import is one transaction, and can be repeated. It reads back what it has written, and the
//! old files are removed only after it is on disk. Whatever it cannot parse is reported, and then
//! all old files are kept.

mod answers;
mod files;
mod runs;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::Result;

use self::files::{Skipped, files_in};
use super::database::{Migration, Session};
use super::disk::PRIVATE_FOLDER;
use crate::base::Error;

pub(super) const MIGRATION: Migration = Migration { is_needed, import, clean_up };

/// What format 1 kept in `.runner`. `logs/` stays, as the records of failures point into it.
const OLD_FOLDERS: [&str; 7] = ["notes", "earlier", "claims", "aside", "runs", "packs", "sources"];

fn is_needed(private: &Path) -> bool {
    with_variants(private).iter().any(|it| OLD_FOLDERS.iter().any(|old| it.join(old).is_dir()))
}

fn import(session: &Session) -> Result<Vec<Error>> {
    let mut skipped = Skipped::default();
    for private in with_variants(session.folder) {
        answers::import(session, &private, &mut skipped)?;
    }
    runs::import(session, &mut skipped)?;
    Ok(skipped.into_warnings())
}

fn clean_up(private: &Path, is_whole: bool) {
    let journals = files_in(&private.join("runs"));
    let is_locked = |path: &PathBuf| {
        File::open(path)
            .is_ok_and(|it| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock)))
    };
    if journals.iter().any(is_locked) {
        // An earlier release is still writing here, so the next command imports again.
        return;
    }
    let backup = format!("not-imported/{}", Timestamp::now().as_millisecond());
    for folder in with_variants(private) {
        let backup = folder.join(&backup);
        for old in OLD_FOLDERS.iter().filter(|old| folder.join(old).is_dir()) {
            let _ = if is_whole {
                fs::remove_dir_all(folder.join(old))
            } else {
                fs::create_dir_all(&backup)
                    .and_then(|()| fs::rename(folder.join(old), backup.join(old)))
            };
        }
        let _ = fs::remove_dir_all(folder.join("status"));
        let _ = fs::remove_file(folder.join("turns.json"));
    }
}

/// A `.runner` folder, and those of the slots in `bought/*/` beside it.
fn with_variants(private: &Path) -> Vec<PathBuf> {
    let variants = files_in(&private.with_file_name("bought")).into_iter();
    [private.into()].into_iter().chain(variants.map(|it| it.join(PRIVATE_FOLDER))).collect()
}
