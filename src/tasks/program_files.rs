//! Which of the files that a solver's command names are its program, as against its data.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

/// A script may load others of its language from beside itself.
const SCRIPTS: [&str; 12] =
    ["py", "sh", "bash", "rb", "js", "mjs", "cjs", "ts", "pl", "lua", "jl", "php"];
const COMPILED: [&str; 7] = ["jar", "class", "dll", "exe", "wasm", "pyz", "java"];
/// Of ELF, and of Mach-O.
const MAGIC: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
/// Bounds on the search for a script's modules.
const MOST_DEPTH: usize = 4;
const MOST_ENTRIES: usize = 20_000;
const MOST_MODULES: usize = 1000;
/// Of a shell script that is searched for the programs that it starts.
const MOST_SCRIPT_BYTES: u64 = 64 << 10;

/// The right to run is not enough, as some file systems give it to every file.
pub(super) fn is_program(path: &Path) -> bool {
    let Some(file) = fs::metadata(path).ok().filter(fs::Metadata::is_file) else { return false };
    let has_magic = || start_of(path, 2) == b"#!" || is_machine_code(path);
    has_extension(path, &SCRIPTS)
        || has_extension(path, &COMPILED)
        || (file.permissions().mode() & 0o111 != 0 && has_magic())
}

pub(super) fn is_machine_code(path: &Path) -> bool {
    path.is_file() && MAGIC.contains(&start_of(path, 4).as_slice())
}

/// An interpreter or the like, which finds its libraries from where it lies. It is never copied.
pub(super) fn is_installed(path: &Path, home: &Path) -> bool {
    let Some(bin) = path.parent().filter(|folder| folder.ends_with("bin")) else { return false };
    !path.starts_with(home) || bin.with_file_name("pyvenv.cfg").exists()
}

/// The scripts of the same language beside and below this one. A shell has no modules.
pub(super) fn modules_of(script: &Path) -> Vec<PathBuf> {
    let Some(folder) = script.parent().filter(|_| has_extension(script, &SCRIPTS)) else {
        return Vec::new();
    };
    let is_foreign = |entry: &DirEntry| {
        let has = |name: &&str| entry.path().join(name).exists();
        entry.file_name().as_encoded_bytes().starts_with(b".")
            || entry.file_name() == "node_modules"
            || (entry.file_type().is_dir() && ["pyvenv.cfg", "CACHEDIR.TAG"].iter().any(has))
    };
    let depth = if is_for_a_shell(script) { 0 } else { MOST_DEPTH };
    let modules_at = |depth| {
        let walk = WalkDir::new(folder).max_depth(depth).into_iter();
        let entries = walk.filter_entry(|it| it.depth() == 0 || !is_foreign(it)).flatten();
        let entries = entries.take(MOST_ENTRIES).filter(move |entry| entry.depth() == depth);
        entries.filter(|it| it.file_type().is_file() && it.path().extension() == script.extension())
    };
    (1..=depth).flat_map(modules_at).map(DirEntry::into_path).take(MOST_MODULES).collect()
}

/// The text of the file, if it is a shell script.
pub(super) fn shell_script(path: &Path) -> Option<String> {
    is_for_a_shell(path).then(|| String::from_utf8_lossy(&start_of(path, MOST_SCRIPT_BYTES)).into())
}

/// The programs in `folder` that the words of `text` may mean: also by `java Main` or `python -m solve`.
pub(super) fn mentioned_in(text: &str, folder: &Path) -> BTreeSet<PathBuf> {
    let is_in_a_name = |letter: char| letter.is_alphanumeric() || "._-+/".contains(letter);
    let words: BTreeSet<_> = text.split(|letter| !is_in_a_name(letter)).collect();
    let spellings = |word: &str| {
        // It may follow `$(dirname $0)`.
        let inside = word.trim_start_matches('/');
        [word.into(), inside.into(), format!("{inside}.py"), format!("{inside}.class")]
    };
    let paths = words.into_iter().flat_map(spellings).map(|name: String| folder.join(name));
    paths.filter(|path| is_program(path)).map(|path| path.components().collect()).collect()
}

fn is_for_a_shell(path: &Path) -> bool {
    let start = start_of(path, 64);
    let line = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let names_a_shell = line.split(|&byte| byte == b' ').any(|word| word.ends_with(b"sh"));
    has_extension(path, &["sh", "bash"]) || (line.starts_with(b"#!") && names_a_shell)
}

fn start_of(path: &Path, length: u64) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(length).read_to_end(&mut start));
    start
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|it| extensions.iter().any(|wanted| it == *wanted))
}
