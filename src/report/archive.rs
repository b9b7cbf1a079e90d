//! Reads the members of a zip, one at a time and up to a limit. Nothing is extracted.

use std::fs::File;
use std::io::{BufReader, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use zip::ZipArchive;
use zip::read::{ZipFile, read_zipfile_from_stream};
use zip::result::{ZipError, ZipResult};

use crate::base::Error;
use crate::store::read_all;

enum Reader {
    /// A member's key is its place in the directory.
    Indexed(ZipArchive<BufReader<File>>),
    /// A member's key is its offset. The directory shows only the last of two members with one
    /// name, so such a zip is read from the front.
    Streamed(BufReader<File>),
}

pub(super) struct Archive(Mutex<Reader>);

impl Archive {
    /// The archive, and each member's name and key.
    pub(super) fn open(path: &Path) -> Result<(Self, Vec<(String, u64)>), Error> {
        let file = File::open(path).map_err(|cause| Error::in_file(path, cause))?;
        let damaged = |cause| Error::in_file(path, format_args!("not a zip, or damaged: {cause}"));
        let zip = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        if !zip.has_duplicate_names() {
            let names = zip.file_names_raw().map(|name| String::from_utf8_lossy(name).into_owned());
            let members = names.zip(0..).collect();
            return Ok((Self(Mutex::new(Reader::Indexed(zip))), members));
        }
        let (start, mut stream) = (zip.offset(), zip.into_inner());
        let members = list_from_front(&mut stream, start).map_err(|cause| {
            Error::in_file(path, format_args!("its duplicate names cannot be told apart: {cause}"))
        })?;
        Ok((Self(Mutex::new(Reader::Streamed(stream))), members))
    }

    /// A member whose checksum is right, and whose real size is within the limit.
    pub(super) fn read(&self, key: u64) -> ZipResult<Vec<u8>> {
        let content = |member: ZipFile<_>| {
            let size = member.size();
            Ok(read_all(member, size)?)
        };
        match &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            Reader::Indexed(zip) => content(zip.by_index(key as usize)?),
            Reader::Streamed(stream) => {
                stream.seek(SeekFrom::Start(key))?;
                content(read_zipfile_from_stream(stream)?.ok_or(ZipError::FileNotFound)?)
            }
        }
    }
}

fn list_from_front(stream: &mut BufReader<File>, start: u64) -> ZipResult<Vec<(String, u64)>> {
    let mut members = Vec::new();
    stream.seek(SeekFrom::Start(start))?;
    loop {
        let offset = stream.stream_position()?;
        match read_zipfile_from_stream(stream)? {
            Some(member) => {
                members.push((String::from_utf8_lossy(member.name_raw()).into(), offset))
            }
            None => return Ok(members),
        }
    }
}
