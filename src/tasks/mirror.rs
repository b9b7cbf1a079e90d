//! A private stand-in for the user's folders, in which a few files differ and all else is a link.
//!
//! A program that runs there finds its files by the relative paths that it knows. What it writes
//! through a link reaches the real file at once, and its new files are handed back at the end.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::scratch::temporary_folder;
use crate::base::Error;

/// How many folders above a private file's own can be reached with `..`.
const LEVELS_ABOVE: usize = 3;
/// One of those is left empty if it has more entries than this, as a temporary folder may.
const MOST_LINKS_ABOVE: usize = 200;
/// Python's compiled files belong to one version of the sources.
const NEVER_SHARED: &str = "__pycache__";

#[derive(Debug)]
pub(super) struct Mirror {
    root: TempDir,
    /// By their real paths.
    folders: BTreeMap<PathBuf, Listing>,
    private: HashSet<PathBuf>,
}

#[derive(Debug, Default)]
struct Listing {
    /// Whether it is only above the folders that are used.
    is_above: bool,
    /// The real folder's time when it was last read.
    read_at: Option<SystemTime>,
    links: HashSet<OsString>,
}

impl Mirror {
    /// It has a place for each of the `private` files, which is still empty. Their paths must be
    /// absolute and have no `..`. `used` is a folder that is needed as a whole, besides theirs.
    pub(super) fn new(private: &[PathBuf], used: Option<&Path>) -> Result<Self, Error> {
        let mut folders = BTreeMap::<PathBuf, Listing>::new();
        for own in private.iter().filter_map(|file| file.parent()).chain(used) {
            for (level, folder) in own.ancestors().enumerate().take(1 + LEVELS_ABOVE) {
                let above = || Listing { is_above: true, ..Listing::default() };
                folders.entry(folder.into()).or_insert_with(above).is_above &= level > 0;
            }
        }
        let private = private.iter().cloned().collect();
        let mut mirror = Self { root: temporary_folder()?, folders, private };
        for place in mirror.folders.keys().map(|folder| mirror.place_of(folder)) {
            fs::create_dir_all(&place).map_err(|cause| Error::in_file(&place, cause).passing())?;
        }
        mirror.refresh();
        Ok(mirror)
    }

    pub(super) fn place_of(&self, real: &Path) -> PathBuf {
        inside(self.root.path(), real)
    }

    /// Links what has come into the real folders since the last look.
    pub(super) fn refresh(&mut self) {
        for (folder, listing) in &mut self.folders {
            if listing.is_above && listing.read_at.is_some() {
                continue;
            }
            let changed = fs::metadata(folder).and_then(|it| it.modified()).ok();
            if std::mem::replace(&mut listing.read_at, changed) == changed {
                continue;
            }
            let most = if listing.is_above { MOST_LINKS_ABOVE + 1 } else { usize::MAX };
            let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(most);
            let names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
            if names.len() == most {
                continue;
            }
            for name in names.into_iter().filter(|name| name != NEVER_SHARED) {
                let real = folder.join(&name);
                // It fails for a name that the mirror has itself.
                let link = || symlink(&real, inside(self.root.path(), &real)).is_ok();
                if !listing.links.contains(&name) && !self.private.contains(&real) && link() {
                    listing.links.insert(name);
                }
            }
        }
    }

    /// A new file never takes the place of a real one, unless it took the place of its link.
    fn hand_back(&self, made: &Path) -> io::Result<()> {
        let real = Path::new("/").join(made.strip_prefix(self.root.path()).unwrap_or(made));
        let (Some(folder), Some(name)) = (real.parent(), real.file_name()) else { return Ok(()) };
        let was_a_link = self.folders.get(folder).is_some_and(|it| it.links.contains(name));
        if !self.private.contains(&real) && (was_a_link || fs::symlink_metadata(&real).is_err()) {
            fs::create_dir_all(folder)?;
            fs::copy(made, &real)?;
        }
        Ok(())
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        let walk = WalkDir::new(self.root.path()).into_iter();
        for entry in walk.filter_entry(|entry| entry.file_name() != NEVER_SHARED).flatten() {
            if entry.file_type().is_file() {
                let _ = self.hand_back(entry.path());
            }
        }
    }
}

fn inside(root: &Path, real: &Path) -> PathBuf {
    root.join(real.strip_prefix("/").unwrap_or(real))
}
