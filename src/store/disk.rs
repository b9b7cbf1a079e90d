//! The file operations of a save. Tests cut a save off at each of them in turn.
//!
//! A file is written under a temporary name and then renamed, so a crash leaves the old file or the
//! new one.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::folder_of;

/// The hidden folder that holds everything but the answers.
pub(super) const PRIVATE_FOLDER: &str = ".runner";
const DRAFT_PREFIX: &str = ".runner-draft-";
/// A draft exists only briefly, so one of this age was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
/// Logs and copies are written only while this much of the disk stays free for best answers.
const RESERVED_BYTES: u64 = 16 << 20;

/// A file that is written whole under a temporary name, and then renamed into place. A crash at
/// any point leaves the old file or the new one. Dropping it removes it.
pub(crate) struct Draft(Option<PathBuf>);

impl Draft {
    /// Creates it in `folder`, which must exist, and fills it with `write`.
    pub(crate) fn new(
        folder: &Path,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<Self> {
        step()?;
        let path = folder.join(format!("{DRAFT_PREFIX}{:016x}", RandomState::new().hash_one(0)));
        let mut file = File::create_new(&path)?;
        let draft = Self(Some(path));
        step()?;
        write(&mut file).map(|()| draft)
    }

    /// Makes its bytes outlast a power cut.
    pub(crate) fn sync(&self) -> io::Result<()> {
        step()?;
        File::open(self.path())?.sync_all()
    }

    pub(crate) fn rename_to(mut self, path: &Path) -> io::Result<()> {
        step()?;
        fs::rename(self.path(), path)?;
        self.0 = None;
        Ok(())
    }

    fn path(&self) -> &Path {
        self.0.as_deref().expect("a draft has its path until it is renamed")
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(path) = &self.0 {
            let _ = step().and_then(|()| fs::remove_file(path));
        }
    }
}

/// Removes the drafts that killed processes have left in a folder.
pub(super) fn remove_abandoned_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        let is_draft = entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes());
        if is_draft && age().is_some_and(|age| age > ABANDONED_AFTER) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Replaces a file whole or not at all, and creates its folder if need be.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    let draft = Draft::new(folder_of(path), |file| file.write_all(bytes))?;
    draft.sync()?;
    draft.rename_to(path)?;
    sync_folder(folder_of(path));
    Ok(())
}

/// Hard-links the file at `from` to `to`, which needs no disk space, or else writes `bytes` there.
pub(super) fn link_or_copy(from: &Path, bytes: &[u8], to: &Path) -> io::Result<()> {
    step()?;
    let link = || fs::create_dir_all(folder_of(to)).and_then(|()| fs::hard_link(from, to));
    if from.is_symlink() || link().is_err() { write_whole(to, bytes) } else { Ok(()) }
}

/// Makes the renames in a folder outlast a power cut.
pub(super) fn sync_folder(folder: &Path) {
    // Some network file systems cannot sync a folder, and the new files are in place either way.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// Creates a `.runner` folder, with the file that keeps it out of Git.
pub(super) fn create_private_folder(folder: &Path) -> io::Result<()> {
    step()?;
    fs::create_dir_all(folder)?;
    let ignore = folder.join(".gitignore");
    if fs::metadata(&ignore).is_ok_and(|file| file.len() > 0) {
        return Ok(());
    }
    fs::write(ignore, "*\n")
}

/// Runs `create`, and once more after making the `.runner` folder if that was missing.
pub(super) fn in_private_folder<T>(
    folder: &Path,
    create: impl Fn() -> io::Result<T>,
) -> io::Result<T> {
    match create() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            create_private_folder(folder).and_then(|()| create())
        }
        result => result,
    }
}

/// Whether `bytes` of logs or copies leave room for best answers, which may be as large.
pub(super) fn has_room(folder: &Path, bytes: usize) -> bool {
    let Ok(disk) = rustix::fs::statvfs(folder) else { return true };
    // Some network file systems report no size.
    disk.f_blocks == 0
        || disk.f_bavail.saturating_mul(disk.f_frsize) >= RESERVED_BYTES + 4 * bytes as u64
}

/// One operation that changes the disk.
#[cfg(not(test))]
pub(super) fn step() -> io::Result<()> {
    Ok(())
}

#[cfg(test)]
pub(super) use tests::{cut_off, step};

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::io;

    thread_local! {
        static STEPS_LEFT: Cell<i64> = const { Cell::new(i64::MAX) };
    }

    pub(crate) fn step() -> io::Result<()> {
        STEPS_LEFT.set(STEPS_LEFT.get() - 1);
        if STEPS_LEFT.get() < 0 { Err(io::Error::other("cut off")) } else { Ok(()) }
    }

    /// Runs `work` as if the process died after `steps` operations: no later one has any effect.
    /// Returns whether it was cut off.
    pub(crate) fn cut_off(steps: usize, work: impl FnOnce()) -> bool {
        STEPS_LEFT.set(steps as i64);
        work();
        STEPS_LEFT.replace(i64::MAX) < 0
    }
}
