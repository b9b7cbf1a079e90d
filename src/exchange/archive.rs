//! Reads the members of a zip, one at a time and up to a limit. Nothing is extracted.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use parking_lot::Mutex;
use zip::ZipReadOptions;
use zip::read::{Config, OwnedZipFileEntry};
use zip::result::ZipResult;
use zip::unstable::read::ZipIterable;

use crate::base::{Error, read_all, spelled};

pub(super) struct Archive {
    file: Mutex<BufReader<File>>,
    /// The zip's whole directory. An index by name would hide members with duplicate names.
    members: Vec<OwnedZipFileEntry>,
}

impl Archive {
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let mut file = BufReader::new(File::open(path).map_err(|it| Error::in_file(path, it))?);
        let members = ZipIterable::try_new(&mut file, Config::default())
            .and_then(|mut zip| zip.files()?.map(|member| member.map(Into::into)).collect())
            .map_err(|it| Error::in_file(path, format_args!("not a zip, or damaged: {it}")))?;
        Ok(Self { file: Mutex::new(file), members })
    }

    /// Each member's name, and a second decoding of it if it is not UTF-8. The format says that
    /// such a name is CP437, but Unix tools store a file name's bytes unchanged.
    pub(super) fn names(&self) -> impl Iterator<Item = (String, Option<String>)> {
        self.members.iter().map(|member| {
            let bytes = spelled(member.name_raw());
            let decoded = member.name().ok().filter(|name| *name != bytes).map(String::from);
            (bytes, decoded)
        })
    }

    /// Reads a member. Fails if its checksum is wrong, or its real size is over the limit.
    pub(super) fn read(&self, index: usize) -> ZipResult<Vec<u8>> {
        let mut file = self.file.lock();
        let member = &self.members[index];
        let content = member.as_ref().with_reader(&mut *file, ZipReadOptions::new())?;
        Ok(read_all(content, member.size())?)
    }
}
