//! Answers, logs and source files, each stored once under its digest.
//!
//! A small content is a row, compressed if that pays. A large one is a plain file in `objects/`.
//! Whatever is read is checked against its digest.

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use rusqlite::{Result, params};

use super::session::Session;
use crate::base::Digest;
use crate::store::disk;

/// Less than a page of the database gains little from compression.
const COMPRESSED_FROM: usize = 4096;
const LARGEST_ROW: usize = 256 << 10;

/// The file of a large content, given the `.runner` folder.
pub(in crate::store) fn object_path(folder: &Path, digest: Digest) -> PathBuf {
    folder.join("objects").join(digest.to_string())
}

impl Session<'_> {
    /// Stores `bytes`, unless they are large and the disk is short: see [`Session::has_content`].
    pub(in crate::store) fn put_content(&self, bytes: &[u8]) -> Result<Digest> {
        let digest = Digest::of([bytes]);
        if self.has_content(digest)? {
            return Ok(digest);
        }
        let is_file = bytes.len() > LARGEST_ROW && self.writes_files;
        if is_file && disk::has_room(self.folder, bytes.len()) {
            let _ = disk::write_whole(&object_path(self.folder, digest), bytes);
        }
        let compressed = (!is_file).then(|| compress(bytes)).flatten();
        let data = (!is_file).then(|| compressed.as_deref().unwrap_or(bytes));
        let sql = "INSERT OR REPLACE INTO contents VALUES (?, ?, ?)";
        self.execute(sql, params![digest, bytes.len() as i64, data]).map(|_| digest)
    }

    pub(in crate::store) fn has_content(&self, digest: Digest) -> Result<bool> {
        let sql = "SELECT data IS NOT NULL FROM contents WHERE digest = ?";
        let is_in_row: Option<bool> = self.row(sql, [digest], |row| row.get(0))?;
        Ok(is_in_row.is_some_and(|it| it || object_path(self.folder, digest).is_file()))
    }

    /// None if it is missing or damaged.
    pub(in crate::store) fn content(&self, digest: Digest) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT size, data FROM contents WHERE digest = ? AND data IS NOT NULL";
        let stored: Option<(i64, Vec<u8>)> =
            self.row(sql, [digest], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let bytes = match stored {
            Some((size, data)) if data.len() as i64 == size => Some(data),
            Some((size, data)) => decompress(&data, size as u64),
            None => fs::read(object_path(self.folder, digest)).ok(),
        };
        Ok(bytes.filter(|bytes| Digest::of([&bytes[..]]) == digest))
    }
}

/// None unless it saves a tenth.
fn compress(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut encoder = (bytes.len() >= COMPRESSED_FROM)
        .then(|| ZlibEncoder::new(Vec::new(), Compression::fast()))?;
    encoder.write_all(bytes).ok()?;
    encoder.finish().ok().filter(|compressed| compressed.len() < bytes.len() / 10 * 9)
}

fn decompress(data: &[u8], size: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    ZlibDecoder::new(data).take(size).read_to_end(&mut bytes).ok().map(|_| bytes)
}
