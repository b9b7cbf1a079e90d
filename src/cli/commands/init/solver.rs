//! Chooses the solver among the programs in the current folder.

use std::path::Path;

use super::files;
use super::language::{self, Contest};
use super::package::{self, Binary};
use super::probe::{Probe, Solver};
use crate::base::Error;

/// The likeliest first.
const NAMES: [&str; 6] = ["main", "solver", "solve", "solution", "sol", "a"];
/// Java's packages lie deep.
const DEEPEST: usize = 9;
const ASSUMED: &str = "main.cpp";
const BUILT: &str = "a.out";

/// `named` is that of `--source`. Nothing in `tools` is a solver, and `problem` is a likely name for one.
pub(super) fn find(
    contest: Contest,
    named: Option<&Path>,
    (tools, problem): (&str, Option<&str>),
    probe: &mut Probe,
) -> Result<Solver, Error> {
    let is_tool = |file: &str| match tools {
        "." => file.starts_with("src/") && Path::new("src/bin/gen.rs").exists(),
        _ => Path::new(file).starts_with(tools),
    };
    let mut all = files::list(DEEPEST);
    all.retain(|file| !is_tool(file));
    let manifests = all.iter().filter(|it| it.ends_with("Cargo.toml") && files::depth_of(it) <= 2);
    let mut binaries: Vec<_> = manifests.flat_map(|it| package::binaries(it, probe)).collect();
    binaries.retain(|binary| !is_tool(&binary.file));

    let ranked = if named.is_some() { Vec::new() } else { ranked(&all, &binaries, problem) };
    if named.is_none() && ranked.is_empty() && Path::new(BUILT).is_file() {
        probe.remark(format!("The solver is {BUILT}."));
        let command = files::word(BUILT);
        return Ok(Solver { build: None, command, sources: Vec::new(), is_found: true });
    }
    let file = named.map(files::text).or(ranked.first().cloned()).unwrap_or(ASSUMED.into());
    let (build, command, sources) = match binaries.into_iter().find(|it| it.file == file) {
        Some(Binary { build, command, sources, .. }) => (Some(build), command, sources),
        None if file.starts_with('/') => {
            return Err(refusal(&file, "expected a path from this folder"));
        }
        None => language::commands(&file, contest, probe).ok_or_else(|| {
            refusal(
                &file,
                &format!("expected a source file: .{}", language::EXTENSIONS.join(", .")),
            )
        })?,
    };
    let is_found = Path::new(&file).is_file();
    probe.remark(match ranked.get(1) {
        _ if !is_found => format!("There is no solver yet, so it expects {file}."),
        Some(next) => format!("The solver is {file}. For another, such as {next}, pass --source."),
        None => format!("The solver is {file}."),
    });
    Ok(Solver { build, command, sources, is_found })
}

fn refusal(file: &str, cause: &str) -> Error {
    Error::in_file(file.as_ref(), cause).before_start()
}

/// The main files, the likeliest first: by having a usual name, then by depth, name and language.
fn ranked(all: &[String], binaries: &[Binary], problem: Option<&str>) -> Vec<String> {
    let name_of = |file: &str| {
        let mut names = problem.into_iter().chain(NAMES);
        names.position(|name| name.eq_ignore_ascii_case(files::stem(file)))
    };
    let packaged = binaries.iter().map(|Binary { file, folder, is_default, .. }| {
        let name = if *is_default { Some(0) } else { name_of(file).map(|place| place + 1) };
        let depth = if folder == "." { 0 } else { 1 + files::depth_of(folder) };
        ((name.is_none(), depth, None, name, None), file)
    });
    let is_packaged = |file: &str| {
        let has_manifest =
            |it: &Path| it.ends_with("src") && it.with_file_name("Cargo.toml").exists();
        file.ends_with(".rs") && Path::new(file).ancestors().any(has_manifest)
    };
    let single = all.iter().filter(|file| !is_packaged(file)).filter_map(|file| {
        let (name, language) = (name_of(file), language::of(file)?);
        let depth = files::depth_of(file.strip_prefix("src/").unwrap_or(file));
        let is_near = depth == 0 || (name.is_some() && (depth <= 2 || file.ends_with(".java")));
        is_near.then_some(((name.is_none(), depth, Some(name), None, Some(language)), file))
    });
    let mut ranked: Vec<_> = packaged.chain(single).collect();
    ranked.sort();
    ranked.dedup_by_key(|(_, file)| *file);
    ranked.into_iter().map(|(_, file)| file.clone()).collect()
}
