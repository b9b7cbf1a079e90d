//! The key `sources`: the files that are saved with each run. The key `files` has the same patterns.
//!
//! A saved name never contains `..` or starts at the root, so writing the files back cannot leave
//! the folder.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use walkdir::{DirEntry, WalkDir};

use crate::base::{Error, ParseError, folder_of, read_file, spelled};
use crate::store::SourceFile;

const MOST_FILES: usize = 1000;
const MOST_BYTES: usize = 16 << 20;
/// Takes the place of `..` in a saved name, so that the file is written back inside its folder.
const ABOVE: &str = "_above";

/// Files as they were read, by their saved names, each with its path from the current folder.
pub(crate) type FileSet = BTreeMap<String, (PathBuf, SourceFile)>;

/// A file, a folder or a glob, from the configuration's folder.
#[derive(Debug)]
pub(crate) struct SourcePattern {
    text: String,
    /// Its parts before the first that has a wildcard.
    start: PathBuf,
    /// The remaining parts as a glob, and the depth of folders that they can match.
    rest: Option<(GlobMatcher, usize)>,
    config: PathBuf,
    place: ParseError,
}

impl SourcePattern {
    /// Parses a pattern. `place` is its position in the file `config`, with the key's name as its
    /// `cause`.
    pub(crate) fn new(text: &str, config: &Path, place: ParseError) -> Result<Self, String> {
        if text.is_empty() || text.starts_with('/') {
            return Err("expected a path from this folder, such as main.cpp or src/*.rs".into());
        }
        let parts: Vec<_> = text.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let plain = parts.iter().take_while(|part| !part.contains(['*', '?', '[', '{'])).count();
        let (start, rest) = parts.split_at(plain);
        let depth = if rest.contains(&"**") { usize::MAX } else { rest.len() };
        let glob = GlobBuilder::new(&rest.join("/")).literal_separator(true).build();
        let glob = glob.map_err(|cause| cause.kind().to_string())?.compile_matcher();
        let (start, rest) = (start.iter().collect(), (depth > 0).then_some((glob, depth)));
        Ok(Self { text: text.into(), start, rest, config: config.into(), place })
    }

    /// Each file's path from the configuration's folder, and from the current one.
    pub(crate) fn files(&self) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        let root = folder_of(&self.config).join(&self.start);
        let walk = WalkDir::new(&root).max_depth(self.rest.as_ref().map_or(usize::MAX, |it| it.1));
        let entries = walk
            .follow_links(true)
            .into_iter()
            .filter_entry(|it| it.depth() == 0 || !is_no_source(it));
        entries.flatten().map(DirEntry::into_path).filter_map(move |path| {
            let inside = path.strip_prefix(&root).ok()?;
            let fits = self.rest.as_ref().is_none_or(|(glob, _)| glob.is_match(inside));
            let name = self.start.components().chain(inside.components()).collect();
            (fits && path.is_file()).then_some((name, path))
        })
    }

    /// Each file's path from the configuration's folder. Fails if there is none.
    pub(crate) fn matches(&self) -> Result<Vec<PathBuf>, Error> {
        let names: Vec<_> = self.files().map(|(name, _)| name).collect();
        if names.is_empty() { Err(self.fault("matches no file")) } else { Ok(names) }
    }

    fn fault(&self, cause: &str) -> Error {
        let cause = format!("{}: {} {cause}", self.place.cause, self.text);
        Error::in_file(&self.config, ParseError { cause, ..self.place.clone() }).before_start()
    }
}

/// Hidden files, and folders that a build tool has tagged as its cache, as Cargo does `target`.
fn is_no_source(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
        || entry.file_name() == "__pycache__"
        || (entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists())
}

/// Reads the files as they are now. `must_match` is false before the build, which may create some.
pub(super) fn read(patterns: &[SourcePattern], must_match: bool) -> Result<FileSet, Error> {
    let (mut sources, mut total) = (BTreeMap::new(), 0);
    for pattern in patterns {
        let mut files = pattern.files().peekable();
        if must_match && files.peek().is_none() {
            return Err(pattern.fault("matches no file"));
        }
        for (name, path) in files {
            let bytes = read_file(&path).map_err(Error::before_start)?;
            let is_executable =
                path.metadata().is_ok_and(|it| it.permissions().mode() & 0o100 != 0);
            total += bytes.len();
            let twin =
                sources.insert(saved_name(&name), (path, SourceFile { bytes, is_executable }));
            total -= twin.map_or(0, |(_, twin)| twin.bytes.len());
            if sources.len() > MOST_FILES || total > MOST_BYTES {
                let limit = format!("{MOST_FILES} files and {} MiB", MOST_BYTES >> 20);
                return Err(pattern.fault(&format!("takes them past the limit of {limit}")));
            }
        }
    }
    Ok(sources)
}

pub(super) fn saved_name(path: &Path) -> String {
    let part = |part| match part {
        Component::ParentDir | Component::RootDir => ABOVE.into(),
        part => spelled(part.as_os_str().as_encoded_bytes()),
    };
    path.components()
        .filter(|part| *part != Component::CurDir)
        .map(part)
        .collect::<Vec<_>>()
        .join("/")
}

/// The path that [`saved_name`] was given, if that was a relative one.
pub(super) fn unsaved_name(name: &str) -> PathBuf {
    name.split('/').map(|part| if part == ABOVE { ".." } else { part }).collect()
}
