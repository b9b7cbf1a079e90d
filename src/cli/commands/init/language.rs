//! How a solver in one source file is built and run, and which other files belong to it.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;
use shell_words::quote;

use super::files::{self, join, parent};
use super::probe::Probe;
use crate::process::Cause;

/// A script beside a compiled solver is usually a tool, so scripts come last.
pub(super) const EXTENSIONS: [&str; 10] =
    ["cpp", "cc", "cxx", "rs", "c", "go", "java", "py", "rb", "js"];
/// The newest first. An older compiler gets the first that it knows.
const STANDARDS: [&str; 5] = ["gnu++23", "gnu++2b", "gnu++20", "gnu++2a", "gnu++17"];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Contest {
    /// AtCoder's heuristic contests
    Atcoder,
    /// Topcoder's marathon matches
    Topcoder,
}

impl Contest {
    pub(super) fn usual_seconds(self) -> f64 {
        if self == Self::Atcoder { 2.0 } else { 10.0 }
    }

    /// For C and C++, after the standard.
    fn compiler_flags(self) -> &'static str {
        if self == Self::Atcoder { "-O2 -DONLINE_JUDGE -DATCODER" } else { "-O3" }
    }
}

/// Its place in [`EXTENSIONS`].
pub(super) fn of(file: &str) -> Option<usize> {
    EXTENSIONS.iter().position(|it| Path::new(file).extension().is_some_and(|own| own == *it))
}

/// The build, the command and the sources. None for an unknown language.
pub(super) fn commands(
    file: &str,
    contest: Contest,
    probe: &Probe,
) -> Option<(Option<String>, String, Vec<String>)> {
    let (name, flags, own) = (quote(file), contest.compiler_flags(), vec![globset::escape(file)]);
    let compiled = |build: String, sources| (Some(build), "./a.out".into(), sources);
    Some(match EXTENSIONS[of(file)?] {
        "cpp" | "cc" | "cxx" => {
            compiled(format!("g++ {} -o a.out {name}", cpp_flags(contest, probe)), headers(file))
        }
        "c" => compiled(format!("gcc {flags} -o a.out {name} -lm"), headers(file)),
        "rs" => {
            compiled(format!("rustc --edition 2021 -C opt-level=3 -o a.out {name}"), modules(file))
        }
        "go" => compiled(format!("go build -o a.out {name}"), own),
        "java" => java(file, probe),
        "py" => (None, format!("python3 {name}"), python_sources(file)),
        "rb" => (None, format!("ruby {name}"), vec![neighbours(file, "rb")]),
        _ => (None, format!("node {name}"), vec![neighbours(file, "js")]),
    })
}

fn cpp_flags(contest: Contest, probe: &Probe) -> String {
    let is_known = |flag: &String| {
        let exit = probe.run(&["g++", flag, "-fsyntax-only", "-x", "c++", "/dev/null"], ".");
        exit.is_ok_and(|exit| exit.cause == Cause::Exited(0))
    };
    let is_atcoder = contest == Contest::Atcoder;
    let standards = &STANDARDS.map(|it| format!("-std={it}"))[if is_atcoder { 0 } else { 2 }..];
    let standard = standards.iter().find(|flag| is_known(flag)).unwrap_or(&standards[0]);
    let native = is_atcoder.then(|| "-march=native".to_owned()).filter(is_known);
    let mut folders = [".", "ac-library"].into_iter();
    let library = folders.find(|it| Path::new(it).join("atcoder/all").is_file());
    let flags = [standard.clone(), contest.compiler_flags().into()].into_iter().chain(native);
    flags.chain(library.map(|folder| format!("-I{folder}"))).collect::<Vec<_>>().join(" ")
}

/// The classes go into a jar, which a run's snapshot can hold as one file.
fn java(file: &str, probe: &Probe) -> (Option<String>, String, Vec<String>) {
    let (code, stem) = (files::read(file), files::stem(file));
    let classes = captures(r"\bclass\s+(\w+)", &code);
    let is_main = !classes.iter().any(|it| it == stem) && classes.iter().any(|it| it == "Main");
    let package = captures(r"(?m)^\s*package\s+([\w.]+)", &code).into_iter().next();
    let depth = package.as_ref().map_or(0, |name| name.split('.').count());
    let root = (0..depth).fold(parent(file), |folder, _| parent(&folder));
    let class =
        package.map_or(String::new(), |name| name + ".") + if is_main { "Main" } else { stem };
    // With a fixed date, the same sources give the same jar, and so the same version of the solver.
    let help = probe.run(&["jar", "--help"], ".").map(|exit| exit.output).unwrap_or_default();
    let pack = match String::from_utf8_lossy(&help).contains("--date") {
        true => "jar -c --date 2020-01-01T00:00:00Z -f main.jar -e",
        false => "jar cfe main.jar",
    };
    let build = format!(
        "javac -encoding UTF-8 -d classes -sourcepath {} {} && {pack} {} -C classes .",
        quote(&root),
        quote(file),
        quote(&class)
    );
    (Some(build), "java -Xss256m -jar main.jar".into(), vec![neighbours(file, "java")])
}

fn headers(file: &str) -> Vec<String> {
    with_references(file, r#"(?m)^\s*#\s*include\s*"([^"/][^"]*)""#, |from, name| {
        vec![join(&parent(from), name)]
    })
}

fn modules(file: &str) -> Vec<String> {
    with_references(file, r"\bmod\s+(\w+)\s*;", |from, name| {
        let folders = [parent(from), join(&parent(from), files::stem(from))];
        let forms = |it: &String| [".rs", "/mod.rs"].map(|end| join(it, &format!("{name}{end}")));
        folders.iter().flat_map(forms).collect()
    })
}

/// The scripts beside it, so that a later module is saved too, and the packages that it imports.
fn python_sources(file: &str) -> Vec<String> {
    let folder = parent(file);
    let imports = r"(?m)^\s*(?:from|import)\s+(\w+)";
    let scripts = with_files(file, imports, |_, name| vec![join(&folder, &format!("{name}.py"))]);
    let names = scripts.iter().flat_map(|script| captures(imports, &files::read(script)));
    let has_scripts = |package: &String| {
        let mut entries = walkdir::WalkDir::new(package).min_depth(1).into_iter().flatten();
        entries.any(|entry| entry.path().extension().is_some_and(|it| it == "py"))
    };
    let packages: BTreeSet<_> = names.map(|it| join(&folder, &it)).filter(has_scripts).collect();
    let packages = packages.iter().map(|package| globset::escape(package) + "/**/*.py");
    [neighbours(file, "py")].into_iter().chain(packages).collect()
}

/// A pattern for the files with this extension beside `file`.
fn neighbours(file: &str, extension: &str) -> String {
    join(&globset::escape(&parent(file)), &format!("*.{extension}"))
}

/// As [`with_files`], as patterns for the key `sources`.
fn with_references(
    file: &str,
    pattern: &str,
    paths: impl Fn(&str, &str) -> Vec<String>,
) -> Vec<String> {
    with_files(file, pattern, paths).iter().map(|path| globset::escape(path)).collect()
}

/// `file` and all that it refers to, directly or not. `paths` gives the files that a name may mean.
fn with_files(file: &str, pattern: &str, paths: impl Fn(&str, &str) -> Vec<String>) -> Vec<String> {
    let (mut found, mut next) = (vec![file.to_owned()], 0);
    let mut seen = BTreeSet::from_iter(Path::new(file).canonicalize());
    while let Some(from) = found.get(next).cloned() {
        let named = captures(pattern, &files::read(&from)).into_iter();
        let named = named.flat_map(|name| paths(&from, &name)).filter(|it| Path::new(it).is_file());
        found.extend(
            named.filter(|it| Path::new(it).canonicalize().is_ok_and(|it| seen.insert(it))),
        );
        next += 1;
    }
    found
}

fn captures(pattern: &str, code: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).expect("a valid pattern");
    pattern.captures_iter(code).map(|found| found[1].to_owned()).collect()
}
