//! Reads whole files up to a limit, and writes them so that a crash leaves no half.

use std::fs::{self, File};
use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::path::Path;

use crate::base::Error;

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

/// Reads a file that was found in a folder, or may not be there. One that is there but cannot be
/// read is an error, never an absence.
pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => File::open(path)
            .and_then(|file| read_all(file, metadata.len()))
            .map(Some)
            .map_err(|cause| Error::in_file(path, cause)),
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
        Err(cause) => Err(Error::in_file(path, cause)),
    }
}

/// Runs `create`, and once more after making the folder of `path` if that was missing.
pub(super) fn with_folder<T>(path: &Path, create: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match (create(), path.parent()) {
        (Err(cause), Some(folder)) if cause.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder)?;
            create()
        }
        (result, _) => result,
    }
}

/// Replaces `path` by way of `draft`. A crash at any point leaves the old file or the new one.
pub(super) fn replace(path: &Path, draft: &Path, bytes: &[u8]) -> io::Result<()> {
    let write = || {
        let mut file = File::create(draft)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        with_folder(path, || fs::rename(draft, path))
    };
    write().inspect_err(|_| drop(fs::remove_file(draft)))
}

/// Makes the renames in a folder outlast a power cut.
pub(crate) fn sync_folder(folder: &Path) {
    // Some network file systems cannot sync a folder, and the new files are in place either way.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// As [`replace`], for a file that no lock guards: the draft has a name of its own.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = folder_of(path).join(format!(".runner-draft-{}", std::process::id()));
    with_folder(path, || replace(path, &draft, bytes)).inspect(|()| sync_folder(folder_of(path)))
}

/// The folder that holds `path`, which is `.` for a bare name.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
