//! The files in `.runner/live/`, in which a running command holds a lock and writes its status. The
//! system releases the lock however the command ends, so a killed command never appears live.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::base::{Error, read_if_present};
use crate::store::records::RunStatus;

/// Held by a running command. Dropping it removes its files.
pub(crate) struct LiveCommand {
    lock: PathBuf,
    _file: Option<File>,
}

impl LiveCommand {
    /// Marks a command as live, and removes the files of killed commands. Fails if this command is
    /// already running, which can happen when a tuning is resumed.
    pub(super) fn start(private_folder: &Path, command: &str) -> Result<Self, Error> {
        let lock = lock_path(private_folder, command);
        for entry in fs::read_dir(private_folder.join("live")).into_iter().flatten().flatten() {
            let age = entry.metadata().and_then(|it| it.modified()).map(|it| it.elapsed());
            // A command that is just starting has created its file but may not hold it yet.
            let is_old = matches!(age, Ok(Ok(age)) if age.as_secs() >= 1);
            if is_old && !is_locked(&entry.path().with_extension("lock")) {
                let _ = fs::remove_file(entry.path());
            }
        }
        let _ = fs::create_dir_all(private_folder.join("live"));
        // Without a file or without locks, a live command looks like a killed one.
        let file = File::create(&lock).ok();
        if let Some(Err(TryLockError::WouldBlock)) = file.as_ref().map(File::try_lock) {
            return Err(Error::cannot_start(format_args!("{command} is already running")));
        }
        Ok(Self { lock, _file: file })
    }

    /// Replaces the status atomically. It is not synced, since it is useless once the run has
    /// ended.
    pub(crate) fn write_status(&self, status: &RunStatus) -> io::Result<()> {
        let next = self.lock.with_extension("next");
        fs::write(&next, serde_json::to_vec(status)?)?;
        fs::rename(&next, self.lock.with_extension("json"))
    }
}

impl Drop for LiveCommand {
    fn drop(&mut self) {
        for extension in ["json", "next", "lock"] {
            let _ = fs::remove_file(self.lock.with_extension(extension));
        }
    }
}

pub(super) fn is_live(private_folder: &Path, command: &str) -> bool {
    is_locked(&lock_path(private_folder, command))
}

/// A command's latest status; None if it has not written one yet.
pub(super) fn status(private_folder: &Path, command: &str) -> Option<RunStatus> {
    let path = lock_path(private_folder, command).with_extension("json");
    serde_json::from_slice(&read_if_present(&path).ok()??).ok()
}

/// The id may come from a merged store, so it is made a plain name.
fn lock_path(private_folder: &Path, command: &str) -> PathBuf {
    let name = command.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    private_folder.join("live").join(name + ".lock")
}

fn is_locked(path: &Path) -> bool {
    let file = File::open(path);
    file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
