//! The folder through which one command and its jobs exchange files: `.runner/remote/ID/`.
//!
//! | Entry | Holds |
//! |---|---|
//! | `jobs/NAME` | A job. Removing the file stops it. |
//! | `inbox/NAME` | Its output, until all of that is committed |
//! | `latest/NAME` | The running trial's latest answer. The inbox has only a mark for each. |
//! | `logs/NAME` | What the engine or the job printed on standard error |
//! | `heartbeat` | See `heartbeat`. Home holds a lock on it. |
//! | `in-use` | Each running job holds a shared lock on it |
//!
//! Under Slurm the nodes use it over a network. So each write closes its file and each read opens
//! it again, which is when NFS promises fresh content.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{self, Path, PathBuf};

use rustix::system::uname;

use super::messages::{Job, Line, line_of, parse};
use crate::base::{Digest, Error, fault};
use crate::program::last_line;

const LATEST_MARK: &[u8] = b"latest\n";

#[derive(Debug, Clone)]
pub(super) struct Spool {
    folder: PathBuf,
}

impl Spool {
    /// Makes a new one for the store whose private folder this is, and returns home's lock on it.
    pub(super) fn create(private_folder: &Path) -> Result<(Self, File), Error> {
        let all = private_folder.join("remote");
        let create = || {
            fs::create_dir_all(&all)?;
            let folder = tempfile::Builder::new().prefix("").rand_bytes(12).tempdir_in(&all)?;
            let spool = Self { folder: path::absolute(folder.keep())? };
            let lock = File::create(spool.heartbeat())?;
            // Without locks, jobs notice home's end by its silence.
            if lock.lock().is_ok() {
                spool.note_that_locks_work();
            }
            for name in ["jobs", "logs", "latest", "inbox"] {
                DirBuilder::new().mode(0o700).create(spool.path(name))?;
            }
            Ok((spool, lock))
        };
        create().map_err(|cause: io::Error| fault(&all, cause).before_start())
    }

    pub(super) fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The spools of commands that have ended without removing theirs.
    pub(super) fn abandoned(private_folder: &Path) -> Vec<Self> {
        let entries = fs::read_dir(private_folder.join("remote")).into_iter().flatten().flatten();
        let spools = entries.map(|entry| Self::at(entry.path()));
        // The inbox is made after the lock is taken.
        spools.filter(|it| it.path("inbox").exists() && !is_locked(&it.heartbeat())).collect()
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Differs from command to command, and is safe in any shell.
    pub(super) fn id(&self) -> String {
        self.folder.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub(super) fn path(&self, entry: &str) -> PathBuf {
        self.folder.join(entry)
    }

    pub(super) fn heartbeat(&self) -> PathBuf {
        self.path("heartbeat")
    }

    pub(super) fn job(&self, name: &str) -> PathBuf {
        self.path("jobs").join(name)
    }

    pub(super) fn inbox(&self, name: &str) -> PathBuf {
        self.path("inbox").join(name)
    }

    fn latest(&self, name: &str) -> PathBuf {
        self.path("latest").join(name)
    }

    /// The jobs that have an inbox.
    pub(super) fn inboxes(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("inbox")).into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into()).collect()
    }

    /// Whether home's lock is free. That proves its end only on a machine that has seen it held.
    pub(super) fn has_home_ended(&self) -> bool {
        let (is_held, was_held) = (is_locked(&self.heartbeat()), self.lock_mark().exists());
        if is_held && !was_held {
            self.note_that_locks_work();
        }
        was_held && !is_held
    }

    fn note_that_locks_work(&self) {
        let _ = File::create(self.lock_mark());
    }

    fn lock_mark(&self) -> PathBuf {
        self.path(&format!("locks-work-{}", Digest::of([uname().nodename().to_bytes()])))
    }

    pub(super) fn log(&self, name: &str) -> PathBuf {
        self.path("logs").join(name)
    }

    /// Also makes its empty inbox, since NFS remembers for a while that a file was missing.
    pub(super) fn write_job(&self, name: &str, job: &Job) -> Result<(), Error> {
        let written = fs::write(self.inbox(name), "")
            .and_then(|()| fs::write(self.latest(name), ""))
            .and_then(|()| fs::write(self.job(name), line_of(job)));
        written.map_err(|cause| fault(&self.job(name), cause))
    }

    /// None if it has been withdrawn.
    pub(super) fn read_job(&self, name: &str) -> Option<Job> {
        parse(&fs::read(self.job(name)).ok()?)
    }

    /// Stops the job, or keeps it from starting.
    pub(super) fn withdraw(&self, name: &str) {
        let _ = fs::remove_file(self.job(name));
    }

    /// Removes all the files of a job.
    pub(super) fn forget(&self, name: &str) {
        for file in [self.job(name), self.inbox(name), self.latest(name), self.log(name)] {
            let _ = fs::remove_file(file);
        }
    }

    pub(super) fn append(&self, name: &str, mut line: &[u8]) -> io::Result<()> {
        if line.starts_with(br#"{"Improved""#) {
            fs::write(self.latest(name), line)?;
            line = LATEST_MARK;
        }
        OpenOptions::new().append(true).open(self.inbox(name))?.write_all(line)
    }

    /// The whole lines of a job's inbox from `offset` on, which is moved past them.
    pub(super) fn read_inbox(&self, name: &str, offset: &mut u64) -> Vec<Line> {
        let (mut lines, mut text, mut mark) = (Vec::new(), Vec::new(), None);
        let Ok(mut file) = File::open(self.inbox(name)) else { return lines };
        let has_grown = file.metadata().is_ok_and(|it| it.len() > *offset);
        if has_grown && file.seek(SeekFrom::Start(*offset)).is_ok() {
            let mut file = BufReader::new(file);
            while file.read_until(b'\n', &mut text).is_ok() && text.ends_with(b"\n") {
                *offset += text.len() as u64;
                mark = (text == LATEST_MARK).then_some(lines.len()).or(mark);
                lines.extend(Line::read(&text));
                text.clear();
            }
        }
        // If the next answer is just being written, its own mark follows.
        if let Some(place) = mark {
            let latest = fs::read(self.latest(name)).ok().and_then(|text| Line::read(&text));
            lines.splice(place..place, latest);
        }
        lines
    }

    /// A colon and the last line of the job's log, or nothing.
    pub(super) fn last_message(&self, name: &str) -> String {
        fs::read(self.log(name)).ok().and_then(|log| last_line(&log)).unwrap_or_default()
    }
}

/// Keeps the folder from being removed, for as long as the file is open.
pub(super) fn mark_in_use(folder: &Path) -> Option<File> {
    in_use(folder).filter(|file| file.lock_shared().is_ok())
}

pub(super) fn is_in_use(folder: &Path) -> bool {
    in_use(folder).is_some_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}

fn in_use(folder: &Path) -> Option<File> {
    OpenOptions::new().read(true).append(true).create(true).open(folder.join("in-use")).ok()
}

fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|it| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
