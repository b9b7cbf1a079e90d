//! The sources that runs were built from. Each content is one file, named by its digest, so a
//! thousand runs of one program cost one copy. A run's journal names the list of its files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::disk::{self, Draft};
use super::files::{folder_of, read_if_present};
use super::history::Run;
use crate::base::{Digest, Error};

/// Past this, the contents that have gone unused for longest are removed.
const MOST_BYTES: u64 = 256 << 20;

/// By their paths from the configuration's folder.
pub(crate) type Sources = BTreeMap<String, SourceFile>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SourceFile {
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_executable: bool,
}

#[derive(Serialize, Deserialize)]
struct Listed {
    path: String,
    digest: String,
    executable: bool,
}

/// Saves them beside the folder of `journals`, and gives the name of their list.
pub(crate) fn save_sources(journals: &Path, sources: &Sources) -> Result<String, Error> {
    let folder = beside(journals);
    let save = || {
        let listed = |(path, file): (&String, &SourceFile)| {
            let digest = keep(&folder, &file.bytes)?;
            Ok(Listed { path: path.clone(), digest, executable: file.is_executable })
        };
        let list = sources.iter().map(listed).collect::<io::Result<Vec<_>>>()?;
        keep(&folder, &serde_json::to_vec(&list)?)
    };
    let name = save().map_err(|cause| Error::in_file(&folder, cause))?;
    disk::sync_folder(&folder);
    prune(&folder, MOST_BYTES);
    Ok(name)
}

/// None if the run saved none. Every path is a plain relative one.
pub(crate) fn sources_of(run: &Run) -> Result<Option<Sources>, Error> {
    let Some(name) = &run.start.sources else { return Ok(None) };
    let folder = beside(folder_of(&run.file.path));
    let damaged = || Error::in_file(&folder.join(name), "it is damaged");
    let list: Vec<Listed> =
        serde_json::from_slice(&fetch(&folder, name)?).map_err(|_| damaged())?;
    let read = |Listed { path, digest, executable }| {
        let is_plain = |part| matches!(part, Component::Normal(_));
        if path.is_empty() || !Path::new(&path).components().all(is_plain) {
            return Err(damaged());
        }
        Ok((path, SourceFile { bytes: fetch(&folder, &digest)?, is_executable: executable }))
    };
    list.into_iter().map(read).collect::<Result<_, _>>().map(Some)
}

fn beside(journals: &Path) -> PathBuf {
    journals.with_file_name("sources")
}

fn keep(folder: &Path, bytes: &[u8]) -> io::Result<String> {
    let name = Digest::of([bytes]).to_string();
    let path = folder.join(&name);
    if fs::read(&path).is_ok_and(|kept| kept == bytes) {
        // Its time only decides when it is removed.
        let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
    } else {
        Draft::synced(folder, bytes)?.rename_to(&path)?;
    }
    Ok(name)
}

fn fetch(folder: &Path, name: &str) -> Result<Vec<u8>, Error> {
    let path = folder.join(name);
    match read_if_present(&path)? {
        Some(bytes) if Digest::of([&*bytes]).to_string() == name => Ok(bytes),
        Some(_) => Err(Error::in_file(&path, "it is damaged")),
        None => Err(Error::in_file(&path, "this source is not here").with(format_args!(
            "a store keeps the last {} MiB of them, from its own runs",
            MOST_BYTES >> 20
        ))),
    }
}

fn prune(folder: &Path, room: u64) {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let file = entry.metadata().ok()?;
        Some((file.modified().ok()?, file.len(), entry.path()))
    });
    let mut files: Vec<_> = files.collect();
    files.sort();
    let mut bytes = 0;
    for (_, length, path) in files.iter().rev() {
        bytes += length;
        if bytes > room {
            let _ = disk::remove(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_content_that_was_used_longest_ago_goes_first() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let names = [(b"library", 1), (b"earlier", 2), (b"current", 3)].map(|(bytes, day)| {
            let name = keep(folder, bytes).unwrap();
            let then = SystemTime::UNIX_EPOCH + Duration::from_secs(day * 86_400);
            File::open(folder.join(&name)).unwrap().set_modified(then).unwrap();
            name
        });
        keep(folder, b"library").unwrap();
        prune(folder, 14);
        assert_eq!(names.map(|name| fetch(folder, &name).is_ok()), [true, false, true]);
    }
}
