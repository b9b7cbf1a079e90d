//! Reads whole files and lines. Every read has a size limit, so no input can exhaust memory.
//!
//! A file that exists but cannot be read is an error, and is never taken for a missing one.

use std::fs::{self, File};
use std::io::{self, BufRead, ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::error::Error;

/// The largest task or answer.
pub(crate) const MAX_FILE_BYTES: u64 = 64 << 20;

/// Reads a stream to its end, or refuses it once it passes the limit.
pub(crate) fn read_all(stream: impl Read, expected_bytes: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        let limit = MAX_FILE_BYTES >> 20;
        io::Error::new(ErrorKind::FileTooLarge, format!("larger than the limit of {limit} MiB"))
    };
    if expected_bytes > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected_bytes as usize);
    stream.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// The next line with its end, or None at the end of the stream.
pub(crate) fn read_line(stream: impl BufRead, max_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    stream.take(max_bytes + 1).read_until(b'\n', &mut line)?;
    if line.len() as u64 > max_bytes {
        let limit = max_bytes >> 10;
        return Err(io::Error::other(format!("a line is longer than the limit of {limit} KiB")));
    }
    Ok((!line.is_empty()).then_some(line))
}

/// Reads a file that the user named. It may be a pipe, as in `check task <(solver)`.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    let read = || {
        let file = File::open(path)?;
        read_all(&file, file.metadata()?.len())
    };
    read().map_err(|cause| match cause.kind() {
        ErrorKind::FileTooLarge => Error::in_file(path, cause),
        _ => Error::in_file(path, cause).before_start(),
    })
}

/// Reads a file, or returns None if it does not exist. A file that exists but cannot be read is an
/// error, so that it is never mistaken for a missing one.
pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => File::open(path)
            .and_then(|file| read_all(file, metadata.len()))
            .map(Some)
            .map_err(|cause| fault(path, cause)),
        // Opening a named pipe would wait for ever.
        Ok(_) => Err(Error::in_file(path, "not a regular file")),
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            match fs::read_link(path) {
                Ok(target) => {
                    Err(Error::in_file(path, format_args!("dead link to {}", target.display())))
                }
                Err(_) => Ok(None),
            }
        }
        Err(cause) => Err(fault(path, cause)),
    }
}

/// The error for a failed read or write. It is marked as transient unless a retry is sure to fail.
pub(crate) fn fault(path: &Path, cause: io::Error) -> Error {
    use ErrorKind::{FileTooLarge, InvalidFilename, IsADirectory, PermissionDenied};
    let error = Error::in_file(path, &cause);
    match cause.kind() {
        FileTooLarge | InvalidFilename | IsADirectory | PermissionDenied => error,
        _ => error.transient(),
    }
}

/// The folder that holds `path`, which is `.` for a bare name.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The real path of the file's folder, joined with the file's own name, so that a link keeps its
/// name. None if the folder does not exist.
pub(crate) fn real_path(path: &Path) -> Option<PathBuf> {
    Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?))
}

/// Metadata that shows whether a file or a folder has changed, without reading it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp([i64; 4]);

impl Stamp {
    /// None if there is no such file.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self([file.ino() as i64, file.len() as i64, file.ctime(), file.ctime_nsec()]))
    }
}
