//! Holds a run to the solver that it started with, so that the user can go on editing and building.
//!
//! The programs that the command names are copied into a mirror of their folders, and run from
//! there. The current folder stays the user's own. A program that is reached in another way, as by
//! a shell script, cannot be held. It is watched, so that its versions can be told apart.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rustix::fs::{Access, access};

use super::mirror::Mirror;
use super::program_files::{is_installed, is_program, mentioned_in, modules_of, shell_script};
use crate::base::Digest;

/// Of all the copies. A larger program is watched.
const MOST_BYTES: u64 = 1 << 30;

#[derive(Debug)]
pub(crate) struct Pin {
    /// Of the command's words and of all these files, as they were at the start.
    pub(crate) version: Digest,
    /// By the word that names the original.
    copies: HashMap<OsString, PathBuf>,
    mirror: Option<Mutex<Mirror>>,
    watched: Mutex<Vec<Watched>>,
}

/// A solver that is no longer the one that its run started with.
pub(crate) struct Change {
    pub(crate) file: PathBuf,
    pub(crate) version: Digest,
}

#[derive(Debug)]
struct Watched {
    path: PathBuf,
    first: Digest,
    latest: Digest,
    /// While this stays the same, the file need not be read.
    stamp: Option<[i64; 4]>,
}

impl Pin {
    /// `words` are the command's, whose program is at `program`, and which runs in `folder`.
    /// `sources` stand for the program where no word names it, as in `cargo run`.
    pub(super) fn new(
        words: &[&OsStr],
        program: Option<PathBuf>,
        folder: &Path,
        sources: impl Iterator<Item = PathBuf>,
    ) -> Self {
        let home = fs::canonicalize(folder).unwrap_or_else(|_| folder.into());
        // A bare first word is found on the PATH.
        let named = words.iter().enumerate().filter_map(|(place, &word)| {
            let path =
                (place > 0 || word.as_encoded_bytes().contains(&b'/')).then(|| home.join(word))?;
            let path = fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?);
            (is_program(&path) && !is_installed(&path, &home)).then_some((word, path))
        });
        let named: BTreeMap<_, _> = named.collect();
        let real: BTreeSet<_> = named.values().flat_map(fs::canonicalize).collect();
        let files: BTreeSet<_> =
            real.iter().flat_map(|it| modules_of(it)).chain(real.clone()).collect();
        let mirror = copy(&files, named.values());

        let others = words.iter().filter(|word| !named.contains_key(*word));
        let others = others.map(|word| word.to_string_lossy().into());
        let texts: Vec<String> =
            others.chain(real.iter().filter_map(|it| shell_script(it))).collect();
        let text = texts.join("\n");
        let folders = real.iter().filter_map(|file| file.parent()).chain([&*home]);
        let mut loose: BTreeSet<_> = folders.flat_map(|it| mentioned_in(&text, it)).collect();
        loose.retain(|path| !is_installed(path, &home));
        loose.extend(program.filter(|path| !named.contains_key(words[0]) && !is_the_systems(path)));
        if (named.is_empty() && loose.is_empty()) || words.contains(&"run".as_ref()) {
            loose.extend(sources);
        }
        loose.extend(files.iter().filter(|_| mirror.is_none()).cloned());
        let watched: Vec<_> = loose.into_iter().map(Watched::new).collect();

        let place = |file: &Path| mirror.as_ref().map_or(file.into(), |it| it.place_of(file));
        let contents = files.iter().map(|file| content(&place(file)));
        let contents = contents.chain(watched.iter().map(|it| it.first)).map(|it| it.to_string());
        let names = words.iter().map(|word| Path::new(word).file_name().unwrap_or(word));
        let parts: Vec<OsString> = names.map(Into::into).chain(contents.map(Into::into)).collect();
        Self {
            version: Digest::of(parts.iter().map(|part| part.as_encoded_bytes())),
            copies: named.iter().map(|(word, path)| (word.into(), place(path))).collect(),
            mirror: mirror.map(Mutex::new),
            watched: Mutex::new(watched),
        }
    }

    /// What takes the place of this word of the command.
    pub(super) fn copy_of(&self, word: &OsStr) -> Option<&Path> {
        self.copies.get(word).map(PathBuf::as_path)
    }

    /// Called before each trial. It costs a look at the times of a few files and folders.
    pub(crate) fn check(&self) -> Option<Change> {
        self.mirror.iter().for_each(|mirror| mirror.lock().refresh());
        let watched = &mut *self.watched.lock();
        watched.iter_mut().for_each(Watched::update);
        let file = watched.iter().find(|it| it.latest != it.first)?.path.clone();
        let parts = watched.iter().map(|it| it.latest).chain([self.version]);
        let parts: Vec<_> = parts.map(|digest| digest.to_string()).collect();
        Some(Change { file, version: Digest::of(parts.iter().map(String::as_bytes)) })
    }
}

impl Watched {
    fn new(path: PathBuf) -> Self {
        let (stamp, first) = (stamp(&path), content(&path));
        Self { path, first, latest: first, stamp }
    }

    /// A file that is away in the middle of a build is no version.
    fn update(&mut self) {
        let now = stamp(&self.path);
        if now.is_some() && now != self.stamp {
            (self.stamp, self.latest) = (now, content(&self.path));
        }
    }
}

/// None if there is nothing to copy, no room, or no right to run a program from there. `named` are
/// the paths by which the command knows the `files`, and may be links to them.
fn copy<'a>(files: &BTreeSet<PathBuf>, named: impl Iterator<Item = &'a PathBuf>) -> Option<Mirror> {
    let bytes: u64 = files.iter().flat_map(fs::metadata).map(|file| file.len()).sum();
    if files.is_empty() || bytes > MOST_BYTES {
        return None;
    }
    let links: BTreeSet<_> = named.filter(|path| !files.contains(*path)).collect();
    let private: Vec<_> = files.iter().chain(links.clone()).cloned().collect();
    let mirror = Mirror::new(&private, None).ok()?;
    let fill = || {
        for file in files {
            fs::copy(file, mirror.place_of(file))?;
            if access(file, Access::EXEC_OK).is_ok() {
                access(mirror.place_of(file), Access::EXEC_OK)?;
            }
        }
        let link = |it| symlink(mirror.place_of(&fs::canonicalize(it)?), mirror.place_of(it));
        links.iter().try_for_each(|it| link(it.as_path()))
    };
    io::Result::ok(fill()).map(|()| mirror)
}

/// Nobody rebuilds these in a contest, and some are large.
fn is_the_systems(program: &Path) -> bool {
    let real = fs::canonicalize(program).unwrap_or_default();
    let is_in = |folder| real.starts_with(folder);
    (["/usr", "/bin", "/nix", "/snap"].into_iter().any(is_in) && !is_in("/usr/local"))
        || real.ends_with("rustup")
}

fn stamp(path: &Path) -> Option<[i64; 4]> {
    let file = fs::metadata(path).ok()?;
    Some([file.ino() as i64, file.len() as i64, file.ctime(), file.ctime_nsec()])
}

fn content(path: &Path) -> Digest {
    let mut hasher = blake3::Hasher::new();
    let _ = File::open(path).and_then(|file| hasher.update_reader(file).map(drop));
    Digest::of([&hasher.finalize().as_bytes()[..]])
}
