//! The lock of an answer folder. It is held only to confirm that a file is unchanged, and to
//! rename.
//!
//! The system releases it however its holder ends. It is a separate file, never deleted, because a
//! rename replaces the answer's own file. A suspended holder keeps it, so every wait has a timeout.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::disk::in_private_folder;
use crate::base::{Error, folder_of};
use crate::solve::Cancel;

const WARN_AFTER: Duration = Duration::from_millis(500);
const GIVE_UP_AFTER: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// The locks that this process holds or has given up on.
#[derive(Default)]
pub(super) struct Locks {
    /// Locks whose wait timed out. Until one is acquired again, it is tried once without waiting.
    stuck: Mutex<HashSet<PathBuf>>,
    /// Those that this process holds, so that its threads need not poll for each other.
    held: Mutex<HashSet<PathBuf>>,
    released: Condvar,
}

pub(super) struct Lock<'a> {
    file: Option<File>,
    path: PathBuf,
    locks: &'a Locks,
}

impl Locks {
    pub(super) fn acquire(
        &self,
        path: PathBuf,
        give_up: &Cancel,
        warn: &dyn Fn(Error),
    ) -> io::Result<Lock<'_>> {
        let open = || File::options().create(true).append(true).open(&path);
        let file = in_private_folder(folder_of(&path), open)?;
        let began = Instant::now();
        let mut held = self.held.lock();
        loop {
            match if held.contains(&path) { None } else { Some(file.try_lock()) } {
                Some(Ok(())) => break,
                Some(Err(TryLockError::Error(cause))) if has_no_locks(&cause) => {
                    warn(without_locks(&path, &cause));
                    break;
                }
                Some(Err(TryLockError::Error(cause))) => return Err(cause),
                Some(Err(TryLockError::WouldBlock)) => {
                    self.check_wait(&path, began, give_up, warn)?
                }
                None => {}
            }
            let pause = (began.elapsed() / 4).clamp(Duration::from_micros(200), LONGEST_PAUSE);
            self.released.wait_for(&mut held, pause);
        }
        held.insert(path.clone());
        self.stuck.lock().remove(&path);
        Ok(Lock { file: Some(file), path, locks: self })
    }

    /// Fails once another process has held the lock for too long.
    fn check_wait(
        &self,
        path: &Path,
        began: Instant,
        give_up: &Cancel,
        warn: &dyn Fn(Error),
    ) -> io::Result<()> {
        let waited = began.elapsed();
        if waited > WARN_AFTER {
            warn(Error::in_file(path, "waiting for this lock; is another runner suspended?"));
        }
        let mut stuck = self.stuck.lock();
        if waited > GIVE_UP_AFTER
            || stuck.contains(path)
            || (give_up.is_cancelled() && waited > WARN_AFTER)
        {
            stuck.insert(path.to_owned());
            let cause = format!("another process holds the lock {}", path.display());
            return Err(io::Error::new(ErrorKind::WouldBlock, cause));
        }
        Ok(())
    }
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        // A child that is being started has a copy of the file, so closing it would not be enough.
        let _ = self.file.take().map(|file| file.unlock());
        self.locks.held.lock().remove(&self.path);
        self.locks.released.notify_all();
    }
}

/// As on Lustre mounted `noflock`, or NFS without its lock daemon.
fn has_no_locks(cause: &io::Error) -> bool {
    matches!(cause.raw_os_error(), Some(libc::ENOSYS | libc::EOPNOTSUPP | libc::ENOLCK))
}

fn without_locks(path: &Path, cause: &io::Error) -> Error {
    let advice = "answers are still saved whole, but run only one runner on this folder at a time";
    Error::in_file(path, format_args!("this file system has no locks ({cause}); {advice}"))
}
