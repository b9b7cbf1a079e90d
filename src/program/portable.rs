//! Finds the files that a command needs on another machine, and checks that it can run there.

use std::collections::BTreeSet;
use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use super::command::CommandLine;
use super::watch::{is_installed, mentioned_programs, modules_beside};
use crate::base::decode;

const ELF: &[u8] = b"\x7fELF";
/// The magic number of a 64-bit macOS executable for one processor.
const MACH_O: &[u8] = b"\xcf\xfa\xed\xfe";
const REBUILD: &str = "pass --remote-build, and have the key `build` make it";

impl CommandLine {
    /// The files that its words name, the programs that it mentions, and their modules. Each has
    /// the absolute path by which the command reaches it. Installed programs are left out.
    pub(crate) fn files(&self) -> BTreeSet<PathBuf> {
        let root = self.real_folder();
        let Ok(command) = Self::parse(&self.line, Some(&root)) else { return BTreeSet::new() };
        let named = command.file_words().map(|word| without_dots(&root.join(word)));
        let mut files: BTreeSet<_> = named.chain(mentioned_programs(&command)).collect();
        files.retain(|path| path.is_file() && !is_installed(path, &root));
        files.extend(files.iter().flat_map(|it| modules_beside(it)).collect::<Vec<_>>());
        files
    }

    /// Fails, with advice on what to change, if this machine could not load the program.
    pub(crate) fn confirm_runs_here(&self) -> Result<(), String> {
        self.confirm_startable()
            .map_err(|cause| format!("{cause}; install it there, or name it in the key `files`"))?;
        let named = self.file_words().map(|word| self.folder().join(word));
        let mut files = named.filter(|path| path.is_file()).chain(mentioned_programs(self));
        files.try_for_each(|path| {
            confirm_loadable(&path).map_err(|cause| format!("{}: {cause}", path.display()))
        })
    }
}

fn confirm_loadable(path: &Path) -> Result<(), String> {
    let (head, own) = (head_of(path), head_of(&env::current_exe().unwrap_or_default()));
    if let Some(line) = head.strip_prefix(b"#!").map(decode) {
        let mut words = line.lines().next().unwrap_or_default().split_whitespace();
        let first = words.next().unwrap_or_default();
        let through_env = words.find(|it| !it.starts_with('-')).filter(|_| first.ends_with("/env"));
        let interpreter = through_env.unwrap_or(first);
        // A script that is handed to another interpreter does not need its own.
        let is_run = rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok();
        return match is_run && which::which(interpreter).is_err() {
            true => Err(format!("it needs {interpreter}; install that there")),
            false => Ok(()),
        };
    } else if target_of(&head).is_some_and(|target| Some(target) != target_of(&own)) {
        return Err(format!("it is built for another system or processor; {REBUILD}"));
    } else if !head.starts_with(ELF) {
        return Ok(());
    }
    let Ok(listed) = Command::new("ldd").arg(path).stdin(Stdio::null()).output() else {
        return Ok(());
    };
    let text = decode(&[listed.stderr, listed.stdout].concat());
    match text.lines().find(|line| line.contains("not found")) {
        Some(line) => {
            Err(format!("{}; install that there, link statically, or {REBUILD}", line.trim()))
        }
        None => Ok(()),
    }
}

fn head_of(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut head));
    head
}

/// An executable's format and processor.
fn target_of(head: &[u8]) -> Option<(&[u8], &[u8])> {
    match head.get(..4)? {
        ELF => Some((ELF, head.get(18..20)?)),
        MACH_O => Some((MACH_O, head.get(4..8)?)),
        _ => None,
    }
}

/// The processor's instruction sets that a compiler may use, as far as the system tells.
pub(crate) fn cpu_features() -> Vec<String> {
    const FAMILIES: [&str; 9] =
        ["sse", "avx", "bmi", "fma", "popcnt", "gfni", "sve", "asimd", "atomics"];
    let text = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let line = text.lines().find(|it| it.starts_with("flags") || it.starts_with("Features"));
    let words = line.unwrap_or_default().split_whitespace();
    words
        .filter(|it| FAMILIES.iter().any(|family| it.starts_with(family)))
        .map(String::from)
        .collect()
}

/// Takes `.` and `..` out of an absolute path, without following links.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
        plain
    })
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn write_program(path: &Path, bytes: &[u8]) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    #[test]
    fn a_command_needs_its_words_the_programs_that_it_mentions_and_their_modules() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        write_program(&root.join("work/run.sh"), b"#!/bin/sh\npython3 lib/main.py");
        for name in ["work/lib/main.py", "work/lib/other.py", "table.txt", "work/secret.txt"] {
            write_program(&root.join(name), b"");
        }
        let command = CommandLine::parse("/bin/sh run.sh ../table.txt", Some(&root.join("work")));
        let names = ["table.txt", "work/lib/main.py", "work/lib/other.py", "work/run.sh"];
        assert_eq!(command.unwrap().files(), names.map(|name| root.join(name)).into());
    }

    #[test]
    fn a_program_that_the_system_cannot_load_is_found_out() {
        let folder = tempfile::tempdir().unwrap();
        let fault = |bytes: &[u8]| {
            write_program(&folder.path().join("solver"), bytes);
            CommandLine::parse("./solver", Some(folder.path())).unwrap().confirm_runs_here().err()
        };
        assert_eq!(fault(b"#!/usr/bin/env sh\n"), None);
        assert!(
            fault(b"#!/usr/bin/env no-such-shell -x\n").unwrap().contains("needs no-such-shell")
        );
        assert!(fault(&[ELF, &[0xee; 60]].concat()).unwrap().contains("another system"));
    }
}
