//! Every operation by which a save changes the disk. Tests cut a save off at each in turn.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::files::folder_of;

const DRAFT_PREFIX: &str = ".runner-draft-";
/// A draft lives for moments, so one of this age was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// A file that is written whole under a name of its own, and then renamed into place. A crash at
/// any point leaves the old file or the new one.
pub(crate) struct Draft {
    file: File,
    /// None once it is in place.
    path: Option<PathBuf>,
}

impl Draft {
    /// An empty draft in `folder`, which must exist.
    pub(crate) fn new(folder: &Path) -> io::Result<Self> {
        step()?;
        let path = folder.join(format!("{DRAFT_PREFIX}{:016x}", RandomState::new().hash_one(0)));
        Ok(Self { file: File::create_new(&path)?, path: Some(path) })
    }

    /// A draft whose bytes would outlast a power cut. It makes `folder` if need be.
    pub(super) fn synced(folder: &Path, bytes: &[u8]) -> io::Result<Self> {
        let mut draft = with_folder(&folder.join("-"), || Self::new(folder))?;
        draft.write(bytes)?;
        Ok(draft)
    }

    /// Writes and syncs.
    pub(crate) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        step()?;
        self.file.write_all(bytes)?;
        step()?;
        self.file.sync_all()
    }

    pub(crate) fn file(&self) -> &File {
        &self.file
    }

    pub(crate) fn rename_to(mut self, path: &Path) -> io::Result<()> {
        rename(self.path.as_deref().expect("a draft is placed once"), path)?;
        self.path = None;
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(path) = &self.path {
            let _ = remove(path);
        }
    }
}

/// Removes the drafts that killed processes have left in a folder.
pub(super) fn sweep_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        let is_draft = entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes());
        if is_draft && age().is_some_and(|age| age > ABANDONED_AFTER) {
            let _ = remove(&entry.path());
        }
    }
}

/// Replaces a file whole or not at all.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Draft::synced(folder_of(path), bytes)?.rename_to(path)?;
    sync_folder(folder_of(path));
    Ok(())
}

/// Writes in place and without a sync: for files that are ignored if they are torn.
pub(super) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    step()?;
    let mut file = with_folder(path, || File::create(path))?;
    step()?;
    file.write_all(bytes)
}

/// The same, but the old blocks are used again. A file that is emptied and then written is sent to
/// the disk at once by some file systems.
pub(super) fn write_over(path: &Path, bytes: &[u8]) -> io::Result<()> {
    step()?;
    let open = || File::options().write(true).create(true).truncate(false).open(path);
    let mut file = with_folder(path, open)?;
    step()?;
    file.write_all(bytes)?;
    match file.metadata()?.len() > bytes.len() as u64 {
        true => file.set_len(bytes.len() as u64),
        false => Ok(()),
    }
}

pub(super) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    step()?;
    with_folder(to, || fs::rename(from, to))
}

/// Gives the file at `from`, which holds `bytes`, a second name. That needs no room and no sync.
pub(super) fn duplicate(from: &Path, bytes: &[u8], to: &Path) -> io::Result<()> {
    step()?;
    if from.is_symlink() || with_folder(to, || fs::hard_link(from, to)).is_err() {
        return write_whole(to, bytes);
    }
    Ok(())
}

pub(super) fn remove(path: &Path) -> io::Result<()> {
    step()?;
    fs::remove_file(path)
}

/// Makes the renames in a folder outlast a power cut.
pub(super) fn sync_folder(folder: &Path) {
    // Some network file systems cannot sync a folder, and the new files are in place either way.
    let _ = step().and_then(|()| File::open(folder)?.sync_all());
}

/// Runs `create`, and once more after making the folder of `path` if that was missing.
pub(super) fn with_folder<T>(path: &Path, create: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match (create(), path.parent()) {
        (Err(cause), Some(folder)) if cause.kind() == ErrorKind::NotFound => {
            step()?;
            fs::create_dir_all(folder)?;
            create()
        }
        (result, _) => result,
    }
}

#[cfg(not(test))]
fn step() -> io::Result<()> {
    Ok(())
}

#[cfg(test)]
pub(crate) use tests::cut_off;
#[cfg(test)]
use tests::step;

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::io;

    thread_local! {
        static STEPS_LEFT: Cell<i64> = const { Cell::new(i64::MAX) };
    }

    pub(super) fn step() -> io::Result<()> {
        STEPS_LEFT.set(STEPS_LEFT.get() - 1);
        if STEPS_LEFT.get() < 0 { Err(io::Error::other("cut off")) } else { Ok(()) }
    }

    /// Runs `work` as if the process died after `steps` operations: no later one has any effect.
    /// Returns whether it got that far.
    pub(crate) fn cut_off(steps: usize, work: impl FnOnce()) -> bool {
        STEPS_LEFT.set(steps as i64);
        work();
        STEPS_LEFT.replace(i64::MAX) < 0
    }
}
