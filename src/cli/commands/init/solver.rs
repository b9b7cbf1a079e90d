//! Guesses how the solver in the current folder is built and run.

use std::fs;
use std::path::{Path, PathBuf};

use shell_words::quote;

/// By the source's extension: the build and the command. `{}` is the source.
const LANGUAGES: [(&str, Option<&str>, &str); 9] = [
    ("cpp", Some("g++ -std=c++20 -O2 -o a.out {}"), "./a.out"),
    ("cc", Some("g++ -std=c++20 -O2 -o a.out {}"), "./a.out"),
    ("rs", Some("rustc --edition 2021 -O -o a.out {}"), "./a.out"),
    ("c", Some("gcc -O2 -o a.out {} -lm"), "./a.out"),
    ("go", Some("go build -o a.out {}"), "./a.out"),
    (
        "java",
        Some("javac -d classes {} && jar cfe main.jar Main -C classes ."),
        "java -jar main.jar",
    ),
    ("py", None, "python3 {}"),
    ("rb", None, "ruby {}"),
    ("js", None, "node {}"),
];
/// The likeliest first.
const NAMES: [&str; 6] = ["main", "solver", "solve", "solution", "sol", "a"];

pub(super) struct Solver {
    pub(super) build: Option<String>,
    pub(super) command: String,
    pub(super) sources: Vec<String>,
    /// False if there is none yet, and C++ is assumed.
    pub(super) is_found: bool,
}

pub(super) fn guess() -> Solver {
    let assumed = || of_source("main.cpp").map(|it| Solver { is_found: false, ..it });
    let built = || {
        let command = "./a.out".into();
        let solver = Solver { build: None, command, sources: Vec::new(), is_found: true };
        Path::new("a.out").is_file().then_some(solver)
    };
    let found = of_package().or_else(|| of_source(&likeliest(&[".", "src"])?)).or_else(built);
    found.or_else(assumed).expect("C++ is a known language")
}

fn of_source(file: &str) -> Option<Solver> {
    let (_, build, command) = LANGUAGES[language(Path::new(file))?];
    let fill = |line: &str| line.replace("{}", &quote(file));
    let sources = vec![globset::escape(file)];
    Some(Solver { build: build.map(fill), command: fill(command), sources, is_found: true })
}

fn of_package() -> Option<Solver> {
    let manifest: toml::Table = toml::from_str(&fs::read_to_string("Cargo.toml").ok()?).ok()?;
    let name_in = |table: &toml::Value| Some(table.get("name")?.as_str()?.to_owned());
    let declared = manifest.get("bin").and_then(|bins| name_in(bins.get(0)?));
    let main = || name_in(manifest.get("package")?).filter(|_| Path::new("src/main.rs").exists());
    let other = || Some(Path::new(&likeliest(&["src/bin"])?).file_stem()?.to_str()?.to_owned());
    let name = declared.or_else(main).or_else(other)?;
    Some(Solver {
        build: Some(format!("cargo build --release --target-dir target --bin {}", quote(&name))),
        command: quote(&format!("target/release/{name}")).into(),
        sources: vec!["Cargo.toml".into(), "src".into()],
        is_found: true,
    })
}

/// By its name, then by its language, since a script beside a compiled solver is usually a tool.
fn likeliest(folders: &[&str]) -> Option<String> {
    let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    let files = entries.map(|entry| entry.path()).filter(|path| path.is_file());
    let ranked = files.filter_map(|path: PathBuf| {
        let stem = path.file_stem()?.to_ascii_lowercase();
        let name = NAMES.iter().position(|name| stem == *name).unwrap_or(NAMES.len());
        let text = path.strip_prefix(".").unwrap_or(&path).to_str()?.to_owned();
        (!text.starts_with(['.', '-'])).then_some((name, language(&path)?, text))
    });
    ranked.min().map(|(_, _, path)| path)
}

fn language(path: &Path) -> Option<usize> {
    LANGUAGES.iter().position(|(extension, ..)| path.extension().is_some_and(|it| it == *extension))
}
