//! The guard on `--output`: a command writes only over what a command of its sort has made.
//!
//! What it writes is stamped: the last digits of the file's time are taken from its content. So an
//! edit voids the stamp, and no file is left beside it. A copy has lost its stamp, and is known by
//! its content where that is possible.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::base::{Digest, Error};
use crate::store::{Draft, folder_of};

/// The stamp takes the place of the time's nanoseconds up to this many.
const STAMPS: u32 = 1_000_000;

/// A sort of file that a command makes.
#[derive(Clone, Copy)]
pub(crate) struct Product<'a> {
    /// Reads on from "it exists and is not".
    pub(crate) name: &'static str,
    /// Whether a file without the stamp may be written over.
    pub(crate) is_expendable: &'a (dyn Fn(&[u8]) -> bool + Sync),
}

/// A place that was found fit to be written to.
pub(crate) struct Output<'a> {
    path: PathBuf,
    product: Product<'a>,
}

impl<'a> Output<'a> {
    /// Fails now, before any work is done, if the file could not or must not be written. It is
    /// never one of the command's `inputs`.
    pub(crate) fn claim(
        path: &Path,
        product: Product<'a>,
        inputs: &[&Path],
    ) -> Result<Self, Error> {
        let output = Self { path: path.to_owned(), product };
        let claim = || {
            let Some(target) = output.target() else { return Ok(()) };
            if inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|it| it == target)) {
                return Err(io::Error::other("this command reads it, so it is left as it is"));
            }
            output.confirm_expendable(&target)?;
            Draft::new(folder_of(&target)).map(drop)
        };
        claim().map_err(|cause| output.error(cause)).map(|()| output)
    }

    /// Writes the file whole or not at all.
    pub(crate) fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        let write = || {
            let Some(target) = self.target() else {
                return File::options().append(true).open(&self.path)?.write_all(bytes);
            };
            let mut draft = Draft::new(folder_of(&target))?;
            draft.write(bytes)?;
            self.confirm_expendable(&target)?;
            // Where these two cannot be set, the file is whole all the same.
            let _ =
                fs::metadata(&target).and_then(|it| draft.file().set_permissions(it.permissions()));
            let _ = draft.file().set_modified(stamped(SystemTime::now(), self.stamp(bytes)));
            draft.rename_to(&target)
        };
        write().map_err(|cause| self.error(cause))
    }

    /// The file behind any links; None for a device or a pipe, which is simply written to.
    fn target(&self) -> Option<PathBuf> {
        let is_stream = fs::metadata(&self.path).is_ok_and(|it| !it.is_file() && !it.is_dir());
        let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
            .iter()
            .any(|place| self.path.starts_with(place));
        (!is_stream && !is_descriptor)
            .then(|| fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone()))
    }

    fn confirm_expendable(&self, target: &Path) -> io::Result<()> {
        let (bytes, written) = match fs::metadata(target) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
            file => (fs::read(target)?, file?.modified()?),
        };
        let is_stamped = written == stamped(written, self.stamp(&bytes));
        if bytes.is_empty() || is_stamped || (self.product.is_expendable)(&bytes) {
            return Ok(());
        }
        let name = self.product.name;
        Err(io::Error::other(format!("it exists and is not {name}, so it is left as it is")))
    }

    fn stamp(&self, bytes: &[u8]) -> u32 {
        // Never 0, which is what a coarse clock gives to every file.
        1 + (Digest::of([self.product.name.as_bytes(), bytes]).seed() as u32) % (STAMPS - 1)
    }

    fn error(&self, cause: io::Error) -> Error {
        Error::in_file(&self.path, cause).before_start()
    }
}

fn stamped(time: SystemTime, stamp: u32) -> SystemTime {
    let nanos = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().subsec_nanos();
    time - Duration::from_nanos((nanos % STAMPS).into()) + Duration::from_nanos(stamp.into())
}
