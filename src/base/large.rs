//! Represents a file that is too large for memory by a stand-in: its first bytes, and a hash of all
//! of it. The stand-in changes whenever the file does, and gives the task its features and digest.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::LazyLock;

use parking_lot::Mutex;

use super::files::MAX_FILE_BYTES;

const HEAD_BYTES: usize = 64 << 10;

/// A file's identity, length and time of change. While these are unchanged, its hash is reused.
type Stamp = (u64, u64, u64, i64, i64);

pub(crate) fn is_too_large(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.len() > MAX_FILE_BYTES)
}

pub(crate) fn stand_in(path: &Path) -> io::Result<Vec<u8>> {
    static HASHES: LazyLock<Mutex<HashMap<Stamp, blake3::Hash>>> = LazyLock::new(Mutex::default);
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let stamp =
        file.metadata().map(|it| (it.dev(), it.ino(), it.len(), it.ctime(), it.ctime_nsec()))?;
    (&file).take(HEAD_BYTES as u64).read_to_end(&mut bytes)?;
    let known = HASHES.lock().get(&stamp).copied();
    let hash = match known {
        Some(hash) => hash,
        None => blake3::Hasher::new().update_reader(&file)?.finalize(),
    };
    HASHES.lock().insert(stamp, hash);
    bytes.extend(hash.as_bytes());
    Ok(bytes)
}

/// Whether `bytes`, which were read for the file at `path`, only stand in for it.
pub(crate) fn stands_in(bytes: &[u8], path: &Path) -> bool {
    bytes.len() == HEAD_BYTES + blake3::OUT_LEN && is_too_large(path)
}
