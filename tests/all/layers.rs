//! Holds the source to its layers: a module imports only from those below it.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

use crate::common::in_repository;

/// Lowest first.
const LAYERS: &[&str] = &[
    "base",
    "scene",
    "solve",
    "search",
    "tune",
    "puzzles",
    "draw",
    "process",
    "store",
    "program",
    "config",
    "tasks",
    "results",
    "plan",
    "coins",
    "trial",
    "remote",
    "exchange",
    "batch",
    "report",
    "dashboard",
    "cli",
];

/// One file, without its comments and its unit tests.
struct Source {
    /// Its module path below the crate.
    module: Vec<String>,
    code: String,
}

impl Source {
    fn new(path: &str, text: &str) -> Self {
        let module = path.trim_end_matches(".rs").trim_end_matches("/mod").split('/');
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code: Vec<_> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        // A visibility names a module, but imports nothing.
        let code = code.join("\n").replace("pub(in crate::", "pub(in ");
        Self { module: module.map(String::from).collect(), code }
    }

    fn is_in(&self, layers: &[&str]) -> bool {
        layers.contains(&self.module[0].as_str())
    }

    /// Every `crate::` and `super::` path, from the crate's root, with one level of braces opened.
    fn paths(&self) -> Vec<Vec<String>> {
        static PATH: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u:\b)(crate::|(?:super::)+)((?:\w+::)*)(\w+|\{[^;]*)").unwrap()
        });
        let mut paths = Vec::new();
        for found in PATH.captures_iter(&self.code) {
            let climbed = found[1].matches("super").count();
            let root = &self.module[..if climbed == 0 { 0 } else { self.module.len() - climbed }];
            for leaf in found[3].split(',').map(|leaf| leaf.trim_matches(['{', '}', ' ', '\n'])) {
                let path = format!("{}{leaf}", &found[2]);
                paths
                    .push(root.iter().cloned().chain(path.split("::").map(String::from)).collect());
            }
        }
        paths
    }

    /// The paths that break a rule.
    fn trespasses(&self) -> Vec<String> {
        let rank = |name: &str| LAYERS.iter().position(|layer| *layer == name);
        let own =
            rank(&self.module[0]).unwrap_or_else(|| panic!("{:?} is in no layer", self.module));
        let kind = |path: &[String]| {
            let name = path.get(1).filter(|_| path[0] == "puzzles")?;
            in_repository("src/puzzles").join(name).is_dir().then(|| name.clone())
        };
        let is_judge = self.module.iter().any(|part| part == "judge");
        let solvers = ["solve", "greedy", "astar", "optimise", "crew", "count", "brain"];
        let mut paths = self.paths();
        paths.retain(|path| {
            rank(&path[0]).is_some_and(|rank| rank > own)
                || (self.is_in(&["store"]) && path[0] == "puzzles")
                || kind(&self.module).zip(kind(path)).is_some_and(|(own, other)| own != other)
                || (is_judge && path.get(2).is_some_and(|part| solvers.contains(&part.as_str())))
        });
        paths.iter().map(|path| path.join("::")).collect()
    }
}

fn sources() -> Vec<Source> {
    let root = in_repository("src");
    let files =
        WalkDir::new(&root).min_depth(2).into_iter().map(|entry| entry.unwrap().into_path());
    let files = files.filter(|path| {
        let name = path.to_string_lossy();
        let is_test = ["tests.rs", "simulation.rs"].iter().any(|ending| name.ends_with(ending))
            || path.starts_with(root.join("fuzzing"));
        path.extension().is_some_and(|it| it == "rs") && !is_test
    });
    let read = |path: std::path::PathBuf| {
        Source::new(
            path.strip_prefix(&root).unwrap().to_str().unwrap(),
            &fs::read_to_string(&path).unwrap(),
        )
    };
    files.map(read).collect()
}

#[test]
fn modules_import_only_from_below_and_puzzles_keep_to_themselves() {
    for source in sources() {
        assert_eq!(source.trespasses(), [""; 0], "{:?}", source.module);
    }
}

/// The modules of a layer that import each other, directly or not. A folder counts as one module
/// among its siblings.
fn circles(sources: &[Source], layer: &str) -> BTreeSet<Vec<String>> {
    let modules: BTreeSet<_> = sources.iter().map(|source| &source.module[..]).collect();
    let mut imports = BTreeSet::new();
    for source in sources.iter().filter(|source| source.is_in(&[layer])) {
        for path in source.paths().iter().filter(|path| path[0] == layer) {
            let shared = source.module.iter().zip(path).take_while(|(a, b)| a == b).count();
            let sibling = path.get(..=shared).filter(|it| modules.contains(it));
            // What is not in a sibling comes from the parent, which imports its children.
            let own = source.module.get(..=shared).unwrap_or(&source.module);
            imports.insert((own.to_vec(), sibling.unwrap_or(own).to_vec(), sibling.is_some()));
        }
    }
    imports.retain(|(from, _, is_sibling)| *is_sibling || modules.contains(&from[..]));
    loop {
        let importers: BTreeSet<_> = imports.iter().map(|(from, ..)| from.clone()).collect();
        let count = imports.len();
        imports.retain(|(_, to, _)| importers.contains(to));
        if imports.len() == count {
            return importers;
        }
    }
}

#[test]
fn no_modules_import_in_a_circle() {
    let sources = sources();
    for layer in LAYERS {
        assert_eq!(circles(&sources, layer), BTreeSet::new(), "{layer}");
    }
    let circle = [("cli/a.rs", "use super::b::B;"), ("cli/b.rs", "use super::a::A;")];
    assert_eq!(circles(&circle.map(|(file, code)| Source::new(file, code)), "cli").len(), 2);
    assert_eq!(circles(&[Source::new("cli/a.rs", "use super::Exit;")], "cli").len(), 1);
}

#[test]
fn files_printing_and_processes_stay_in_their_layers() {
    let rules: [(&str, &[&str]); 4] = [
        (
            r"\bfs::|\bFile::",
            &[
                "process",
                "store",
                "program",
                "config",
                "tasks",
                "trial",
                "remote",
                "exchange",
                "batch",
                "report",
                "dashboard",
                "cli",
            ],
        ),
        (r"\be?print(ln)?!|\bdbg!|io::stdout\b", &["cli"]),
        (r"io::stderr\b", &["process", "cli"]),
        (
            r"\bthread::|\brayon\b|process::Command",
            &[
                "process",
                "store",
                "tasks",
                "trial",
                "remote",
                "exchange",
                "batch",
                "dashboard",
                "cli",
            ],
        ),
    ];
    for (pattern, allowed) in rules {
        let pattern = Regex::new(pattern).unwrap();
        // Reading a file within a limit, and the machine's limits, serve every layer. A relay is a
        // process of its own, which hands its standard output on.
        let exempt =
            [["base", "files"], ["base", "large"], ["base", "machine"], ["process", "relay"]];
        let is_bound =
            |it: &&Source| !it.is_in(allowed) && !exempt.iter().any(|module| it.module == module);
        for source in sources().iter().filter(is_bound) {
            assert_eq!(pattern.find(&source.code), None, "{:?}", source.module);
        }
    }
}

#[test]
fn the_scan_finds_each_sort_of_trespass() {
    for (file, code, found) in [
        ("store/slot.rs", "use crate::{base::Error, batch::Folder};", "batch::Folder"),
        ("store/slot.rs", "crate::puzzles::KINDS.len()", "puzzles::KINDS"),
        ("puzzles/maze/mod.rs", "use super::troll::Map;", "puzzles::troll::Map"),
        ("puzzles/maze/judge.rs", "use super::{Maze, solve};", "puzzles::maze::solve"),
    ] {
        assert_eq!(Source::new(file, code).trespasses(), [found]);
    }
}
