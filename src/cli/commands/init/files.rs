//! Looks through the current folder, and unpacks a contest's zip. Paths are text, from that folder.
//!
//! Unpacking replaces no existing file.

use std::fs::{self, File};
use std::io;
use std::path::{self, Component, Path};

use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

use super::probe::Probe;
use crate::base::{decode, read_if_present};

/// What build tools and package managers fill.
const NOT_SEARCHED: [&str; 6] =
    ["target", "build", "node_modules", "venv", "__MACOSX", "ac-library"];
/// Bounds the search, should the folder be a home folder or the like.
const MOST_ENTRIES: usize = 200_000;

/// The files down to `depth`, the shallowest first.
pub(super) fn list(depth: usize) -> Vec<String> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_str().unwrap_or(".");
        entry.depth() == 0 || !(name.starts_with(['.', '-']) || NOT_SEARCHED.contains(&name))
    };
    let walk = WalkDir::new(".").max_depth(depth).follow_links(true).into_iter();
    let entries = walk.filter_entry(is_searched).flatten().take(MOST_ENTRIES);
    let mut files: Vec<_> =
        entries.filter(|it| it.file_type().is_file()).map(|it| text(it.path())).collect();
    files.sort_by_key(|path| (depth_of(path), path.clone()));
    files
}

/// Without `./`, and from the current folder if it lies inside. That folder itself is `.`.
pub(super) fn text(path: &Path) -> String {
    let here = path::absolute(".").unwrap_or_default();
    let parts = path.strip_prefix(here).unwrap_or(path).components();
    let path: path::PathBuf = parts.filter(|part| *part != Component::CurDir).collect();
    Some(path.to_string_lossy().into_owned()).filter(|it| !it.is_empty()).unwrap_or(".".into())
}

pub(super) fn join(folder: &str, name: &str) -> String {
    text(&Path::new(folder).join(name))
}

pub(super) fn parent(path: &str) -> String {
    text(Path::new(path).parent().unwrap_or(".".as_ref()))
}

pub(super) fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

pub(super) fn depth_of(path: &str) -> usize {
    path.matches('/').count()
}

/// A program's path as a command's first word.
pub(super) fn word(path: &str) -> String {
    let path = if path.contains('/') { path.into() } else { format!("./{path}") };
    shell_words::quote(&path).into()
}

/// Empty if it cannot be read.
pub(super) fn read(path: &str) -> String {
    decode(&read_if_present(path.as_ref()).ok().flatten().unwrap_or_default())
}

pub(super) fn open_zip(path: &str) -> Option<ZipArchive<File>> {
    ZipArchive::new(File::open(path).ok()?).ok()
}

fn names_in(zip: &mut ZipArchive<File>) -> Vec<String> {
    let name = |zip: &mut ZipArchive<File>, place| zip.by_index_raw(place).ok()?.enclosed_name();
    (0..zip.len()).filter_map(|place| Some(name(zip, place)?.to_str()?.to_owned())).collect()
}

/// Unpacks the first zip here that has a wanted file. Returns whether it did.
pub(super) fn unpack(is_wanted: impl Fn(&str) -> bool, probe: &mut Probe) -> bool {
    let zips = list(1).into_iter().filter(|path| path.to_lowercase().ends_with(".zip"));
    let mut zips = zips.filter_map(|path| Some((open_zip(&path)?, path)));
    let found = zips.find_map(|(mut zip, path)| {
        names_in(&mut zip).iter().any(|name| is_wanted(name)).then_some((zip, path))
    });
    let Some((zip, path)) = found else { return false };
    let unpacked = extract(zip);
    probe.remark(match &unpacked {
        Ok(folder) => format!("Unpacked {path} into {folder}."),
        Err(cause) => format!("{path} cannot be unpacked: {cause}."),
    });
    unpacked.is_ok()
}

/// The files appear together, in the zip's one folder or else in `tools`, and replace nothing.
fn extract(mut zip: ZipArchive<File>) -> io::Result<String> {
    let draft = tempfile::TempDir::with_prefix_in(".unpacking-", ".")?;
    let all = draft.path().join("tools");
    zip.extract(&all)?;
    let mut entries: Vec<_> = fs::read_dir(&all)?.flatten().map(|entry| entry.path()).collect();
    entries.retain(|path| !path.ends_with("__MACOSX"));
    let folder = match &entries[..] {
        [only] if only.is_dir() => only,
        _ => &all,
    };
    let name = text(folder.file_name().unwrap_or_default().as_ref());
    // Only an empty folder is replaced.
    let renamed = fs::rename(folder, &name);
    renamed.map_err(|cause| io::Error::other(format!("{name}: {cause}"))).map(|()| name)
}
