//! Finds the programs that a command runs in place, and notices when one of them changes.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::command::CommandLine;
use crate::base::{Digest, Stamp, real_path};

/// Extensions of scripts, which may load other files of their language from the same folder.
const SCRIPTS: [&str; 12] =
    ["py", "sh", "bash", "rb", "js", "mjs", "cjs", "ts", "pl", "lua", "jl", "php"];
/// Extensions of compiled programs that another program runs.
const COMPILED: [&str; 6] = ["jar", "class", "dll", "wasm", "pyz", "java"];
const DATA: [&str; 12] =
    ["txt", "log", "csv", "tsv", "json", "toml", "yaml", "yml", "ini", "dat", "npy", "pkl"];
/// What an interpreter adds to a word, as in `python3 -m solver` or `java Main`.
const MODULE_ENDINGS: [&str; 4] = ["", ".py", "/__main__.py", ".class"];
/// A larger file is not searched for the programs that it starts.
const LARGEST_WRAPPER: u64 = 64 << 10;

pub(super) fn is_script(path: &Path) -> bool {
    has_extension(path, &SCRIPTS)
}

pub(super) fn is_data(path: &Path) -> bool {
    has_extension(path, &DATA)
}

/// Some file systems mark every file as executable, so one with a data file's extension is not.
pub(super) fn is_executable(path: &Path) -> bool {
    !is_data(path)
        && fs::metadata(path).is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
}

impl CommandLine {
    /// Fails if the program cannot start, or is an interpreter whose script is missing.
    pub(crate) fn confirm_present(&self) -> Result<(), String> {
        self.confirm_startable()?;
        let is_on_the_path = self.words().last().is_some_and(|it| it.components().nth(1).is_none());
        let first = self.file_words().next().filter(|_| is_on_the_path);
        let script = first.filter(|it| is_script(it) && !it.to_string_lossy().contains('{'));
        match script.filter(|script| !self.folder().join(script).exists()) {
            Some(script) => Err(format!("{}: no such file", script.display())),
            None => Ok(()),
        }
    }
}

/// The scripts and executables that the command's words mention, also inside `sh -c`, and those
/// that the shell scripts among them mention.
pub(super) fn mentioned_programs(command: &CommandLine) -> BTreeSet<PathBuf> {
    let words: Vec<_> = command.words().map(Path::to_string_lossy).collect();
    let whole_words = command.file_words().flat_map(|word| {
        MODULE_ENDINGS.map(|ending| {
            let mut path = command.folder().join(word).into_os_string();
            path.push(ending);
            PathBuf::from(path)
        })
    });
    let mut programs: BTreeSet<_> = whole_words.filter_map(|it| as_program(&it)).collect();
    programs.extend(mentioned_in(&words.join(" "), command.folder()));
    for script in programs.clone() {
        let is_small = fs::metadata(&script).is_ok_and(|file| file.len() <= LARGEST_WRAPPER);
        let is_shell = has_extension(&script, &["sh", "bash"]) || script.extension().is_none();
        if let Some(Ok(text)) = (is_small && is_shell).then(|| fs::read_to_string(&script)) {
            let folders = [command.folder()].into_iter().chain(script.parent());
            programs.extend(folders.flat_map(|folder| mentioned_in(&text, folder)));
        }
    }
    programs
}

/// Whether it is an installed program, such as an interpreter, which finds its libraries by its own
/// path.
pub(super) fn is_installed(path: &Path, root: &Path) -> bool {
    let is_in_bin = path.parent().is_some_and(|folder| folder.ends_with("bin"));
    is_in_bin && !fs::canonicalize(path).is_ok_and(|real| real.starts_with(root))
}

/// The files with the extension of a script, or of a Java class, in its folder.
pub(super) fn modules_beside(script: &Path) -> impl Iterator<Item = PathBuf> {
    let has_modules = is_script(script) || has_extension(script, &["class"]);
    let entries = script.parent().filter(|_| has_modules).map(fs::read_dir);
    let paths = entries.into_iter().flatten().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension() == script.extension() && path.is_file())
}

fn mentioned_in(text: &str, folder: &Path) -> Vec<PathBuf> {
    let is_in_a_name = |letter: char| letter.is_alphanumeric() || "._-+/".contains(letter);
    let words: BTreeSet<_> = text.split(|letter| !is_in_a_name(letter)).collect();
    // A word may follow `$(dirname $0)`.
    let paths = words.iter().map(|word| folder.join(word.trim_start_matches('/')));
    paths.filter_map(|path| as_program(&path)).collect()
}

fn as_program(path: &Path) -> Option<PathBuf> {
    let is_program = is_executable(path)
        || (path.is_file() && (is_script(path) || has_extension(path, &COMPILED)));
    is_program.then(|| real_path(path)).flatten()
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|it| extensions.iter().any(|wanted| it == *wanted))
}

#[derive(Debug)]
pub(super) struct WatchedFile {
    pub(super) path: PathBuf,
    pub(super) content: Digest,
    /// While this stays the same, the file is not read again.
    stamp: Option<Stamp>,
}

impl WatchedFile {
    pub(super) fn new(path: PathBuf) -> Self {
        let mut file = Self { path, content: Digest::of([]), stamp: None };
        file.update();
        file
    }

    /// Returns whether it was read again. A file that is missing during a build has not changed.
    pub(super) fn update(&mut self) -> bool {
        let stamp = Stamp::of(&self.path);
        let is_new = stamp != self.stamp && self.path.is_file();
        if is_new {
            let mut hasher = blake3::Hasher::new();
            let _ = File::open(&self.path).and_then(|file| hasher.update_reader(file).map(drop));
            (self.stamp, self.content) = (stamp, Digest::of([&hasher.finalize().as_bytes()[..]]));
        }
        is_new
    }
}

/// The version of a command that runs in place, such as a judge: its words, the files that they
/// name, and the programs that it mentions.
#[derive(Debug, Default)]
pub(crate) struct CommandVersion(Mutex<Option<(Vec<WatchedFile>, Digest)>>);

impl CommandVersion {
    /// The present version. Only the files' modification times are read, unless they have changed.
    pub(crate) fn of(&self, command: &CommandLine) -> Digest {
        let known = &mut *self.0.lock();
        if let Some((files, version)) = known
            && !files.iter_mut().any(WatchedFile::update)
        {
            return *version;
        }
        let named: BTreeSet<_> = command.file_words().map(|it| command.folder().join(it)).collect();
        let mut others = mentioned_programs(command);
        let real: BTreeSet<_> = named.iter().filter_map(|it| real_path(it)).collect();
        others.retain(|path| !real.contains(path));
        let mut files: Vec<_> = others.into_iter().map(WatchedFile::new).collect();
        let contents: Vec<_> = files.iter().map(|file| file.content).collect();
        files.extend(named.into_iter().map(WatchedFile::new));
        let with = |version: Digest, content: &Digest| {
            Digest::of([format!("{version}{content}").as_bytes()])
        };
        known.insert((files, contents.iter().fold(command.digest(), with))).1
    }
}
