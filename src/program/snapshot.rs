//! Takes a snapshot of a solver, so that the user can edit and rebuild it during a run.
//!
//! Its snapshot is taken once: the executables that are words of its command, and the files in
//! `sources`. A word that names one of them is pointed at a private copy. Any other script or
//! executable that the command mentions runs in place, and is watched for changes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::fs::{Access, access};

use super::command::{CommandLine, Values};
use super::overlay::Overlay;
use super::portable::without_dots;
use super::sources::{FileSet, saved_name};
use super::watch::{
    WatchedFile, is_data, is_executable, is_installed, is_script, mentioned_programs,
    modules_beside,
};
use crate::base::{Digest, real_path};
use crate::process::Launch;
use crate::store::SourceFile;

/// A larger executable runs in place.
const LARGEST_EXECUTABLE: u64 = 256 << 20;

#[derive(Debug)]
pub(crate) struct Program {
    pub(crate) command: Arc<CommandLine>,
    /// A digest of the command's words, the snapshot and the watched files, as they were at the
    /// start.
    pub(crate) version: Digest,
    /// The copy that takes the place of each word.
    copies: HashMap<OsString, PathBuf>,
    /// The folder of copies, and the real paths of the files that it holds.
    overlay: Option<(Overlay, Vec<PathBuf>)>,
    /// The files that run in place, each with the digest that it had at the start.
    watched: Mutex<Vec<(Digest, WatchedFile)>>,
}

/// A solver that is no longer the one that its run started with.
pub(crate) struct Change {
    pub(crate) file: PathBuf,
    pub(crate) version: Digest,
}

impl Program {
    /// Takes the snapshot, and returns the executables in it too.
    pub(crate) fn snapshot(command: Arc<CommandLine>, sources: &FileSet) -> (Self, FileSet) {
        let root = command.real_folder();
        let words = real_words(&command, &root);
        let executables = words.iter().filter_map(|(_, path)| read_executable(path, &root));
        let executables: FileSet = executables.collect();
        (Self::of_files(command.clone(), sources, &executables), executables)
    }

    /// Makes a solver from the files of a snapshot.
    pub(super) fn of_files(
        command: Arc<CommandLine>,
        sources: &FileSet,
        executables: &FileSet,
    ) -> Self {
        let root = command.real_folder();
        let words = real_words(&command, &root);
        let files = sources.values().chain(executables.values());
        let files: HashMap<_, _> =
            files.filter_map(|(it, file)| Some((real_path(it)?, file))).collect();

        // Where no word names a file of the snapshot, as in `cargo run`, all run in place.
        let is_named = words.iter().any(|(_, path)| files.contains_key(path));
        let overlay = is_named.then(|| write_copies(&files, &root)).and_then(Result::ok);
        let mut copies = HashMap::new();
        let mut in_place = mentioned_programs(&command);
        match &overlay {
            Some(overlay) => {
                for (word, path) in words.iter().filter(|(_, path)| files.contains_key(path)) {
                    copies.insert(word.into(), overlay.place_of(path));
                }
            }
            None if is_named || in_place.is_empty() => in_place.extend(files.keys().cloned()),
            None => {}
        }
        let is_copied = |path: &PathBuf| {
            words.iter().any(|it| it.1 == *path && copies.contains_key(it.0.as_os_str()))
        };
        // A copied script finds the copies of its neighbours, and the real ones of the rest.
        for script in in_place.clone() {
            let is_real = |path: &PathBuf| !is_copied(&script) || !files.contains_key(path);
            in_place.extend(modules_beside(&script).filter(is_real));
        }
        // A script opens its data files from the current folder, where the real ones lie.
        if files.keys().any(|path| is_copied(path) && is_script(path)) {
            in_place.extend(files.keys().filter(|path| is_data(path)).cloned());
        }
        in_place.retain(|path| !is_copied(path) && !is_installed(path, &root));
        let watched = in_place.into_iter().map(WatchedFile::new).map(|it| (it.content, it));
        let watched: Vec<_> = watched.collect();

        let names =
            command.words().map(|it| it.file_name().unwrap_or(it.as_os_str()).as_encoded_bytes());
        let contents: Vec<_> = watched.iter().map(|(content, _)| content.to_string()).collect();
        let snapshot = sources.values().chain(executables.values()).map(|(_, it)| &it.bytes[..]);
        let version =
            Digest::of(names.chain(snapshot).chain(contents.iter().map(String::as_bytes)));
        let watched = Mutex::new(watched);
        let overlay = overlay.map(|overlay| (overlay, files.into_keys().collect()));
        Self { command, version, copies, overlay, watched }
    }

    /// A solver that runs in place, for a command whose files nobody else changes.
    pub(crate) fn without_snapshot(command: CommandLine) -> Self {
        let (version, (copies, overlay, watched)) = (Digest::of([]), Default::default());
        Self { command: Arc::new(command), version, copies, overlay, watched }
    }

    /// The files that it needs on another machine. Maps each absolute path to where its content is
    /// read.
    pub(crate) fn files(&self) -> BTreeMap<PathBuf, PathBuf> {
        let root = self.command.real_folder();
        let words = self.command.file_words().map(|word| without_dots(&root.join(word)));
        let mut files: BTreeMap<_, _> =
            self.command.files().into_iter().map(|it| (it.clone(), it)).collect();
        if let Some((overlay, copied)) = &self.overlay {
            for path in words.chain(copied.iter().cloned()) {
                let real = real_path(&path).filter(|real| copied.contains(real));
                files.extend(real.map(|real| (path, overlay.place_of(&real))));
            }
        }
        files
    }

    /// The files that run in place, each with its first content.
    pub(super) fn in_place(&self) -> Vec<(PathBuf, Digest)> {
        self.watched.lock().iter().map(|(first, file)| (file.path.clone(), *first)).collect()
    }

    /// As [`CommandLine::launch`], with the copies.
    pub(crate) fn launch(&self, values: &Values) -> Launch {
        let mut launch = self.command.launch(values);
        let is_on_the_path = !launch.program.as_encoded_bytes().contains(&b'/');
        let program = [&mut launch.program].into_iter().filter(|_| !is_on_the_path);
        for word in program.chain(&mut launch.arguments) {
            if let Some(copy) = self.copies.get(word) {
                *word = copy.into();
            }
        }
        launch
    }

    /// Checks the modification times of the files that run in place, and describes any change.
    pub(crate) fn change(&self) -> Option<Change> {
        let watched = &mut *self.watched.lock();
        for (_, file) in watched.iter_mut() {
            file.update();
        }
        let (_, changed) = watched.iter().find(|(first, file)| file.content != *first)?;
        let parts = watched.iter().map(|(_, file)| file.content).chain([self.version]);
        let parts: Vec<_> = parts.map(|digest| digest.to_string()).collect();
        let version = Digest::of(parts.iter().map(String::as_bytes));
        Some(Change { file: changed.path.clone(), version })
    }
}

/// The words that may name a file, each with that file's real path.
fn real_words<'a>(command: &'a CommandLine, root: &Path) -> Vec<(&'a Path, PathBuf)> {
    command.file_words().filter_map(|word| Some((word, real_path(&root.join(word))?))).collect()
}

/// None for a file that runs in place. A script does, unless it is among the `sources`.
fn read_executable(path: &Path, root: &Path) -> Option<(String, (PathBuf, SourceFile))> {
    let is_small = fs::metadata(path).is_ok_and(|file| file.len() <= LARGEST_EXECUTABLE);
    let is_jar = path.extension().is_some_and(|it| it == "jar");
    let is_compiled = is_jar || (is_executable(path) && !is_script(path));
    let is_wanted = is_small && is_compiled && !is_installed(path, root);
    let file = SourceFile { bytes: is_wanted.then(|| fs::read(path))?.ok()?, is_executable: true };
    Some((saved_name(path.strip_prefix(root).unwrap_or(path)), (path.into(), file)))
}

/// Fails if there is no room, or no right to run a program from the temporary folder.
fn write_copies(files: &HashMap<PathBuf, &SourceFile>, root: &Path) -> io::Result<Overlay> {
    let private: BTreeSet<_> = files.keys().cloned().collect();
    let overlay = Overlay::new(&private, root).map_err(io::Error::other)?;
    for (path, file) in files {
        let copy = overlay.place_of(path);
        fs::write(&copy, &file.bytes)?;
        if file.is_executable {
            fs::set_permissions(&copy, Permissions::from_mode(0o755))?;
            access(&copy, Access::EXEC_OK)?;
        }
    }
    Ok(overlay)
}
