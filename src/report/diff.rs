//! What differs between two runs: their solvers' commands, parameters and sources.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::Serialize;
use similar::TextDiff;

use crate::base::Error;
use crate::program::Parameters;
use crate::store::{Run, RunStart, SourceFile};

/// After this long on one file, its patch is still right but may not be the shortest.
const PATCH_TIMEOUT: Duration = Duration::from_secs(1);

/// By name: the first run's value, and the second's.
pub(crate) type Changes = BTreeMap<String, [Option<String>; 2]>;

#[derive(Debug, Serialize)]
pub(crate) struct RunDiff {
    /// `solver`, `seconds` and the like.
    pub(crate) settings: Changes,
    pub(crate) params: Changes,
    pub(crate) files: Vec<FileDiff>,
    /// Whether each run saved its sources. Unless both did, `files` is empty.
    pub(crate) has_sources: [bool; 2],
    /// Whether the programs that ran differ. That also covers files outside `sources`.
    pub(crate) programs_differ: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct FileDiff {
    pub(crate) path: String,
    /// `added`, `removed` or `changed`.
    pub(crate) change: &'static str,
    /// In the unified format; None unless both versions are text.
    pub(crate) patch: Option<String>,
}

impl RunDiff {
    pub(crate) fn of(runs: [&Run; 2]) -> Result<Self, Error> {
        let [old, new] = runs.map(|run| &run.start);
        let sources = [runs[0].sources()?, runs[1].sources()?];
        let mut files = Vec::new();
        if let [Some(old), Some(new)] = &sources {
            let paths: BTreeSet<_> = old.keys().chain(new.keys()).collect();
            files.extend(
                paths.into_iter().filter_map(|it| FileDiff::of(it, old.get(it), new.get(it))),
            );
        }
        let mut settings = [old, new].map(settings);
        // A merged run, or one of format 1, has not recorded its solver's command.
        if [old, new]
            .iter()
            .zip(&settings)
            .any(|(run, it)| run.program.is_some() && !it.contains_key("solver"))
        {
            settings.iter_mut().for_each(|it| drop(it.remove("solver")));
        }
        Ok(Self {
            settings: changes(settings.each_ref()),
            params: changes([&old.params, &new.params]),
            files,
            has_sources: sources.each_ref().map(Option::is_some),
            programs_differ: old.program != new.program,
        })
    }
}

impl FileDiff {
    fn of(path: &str, old: Option<&SourceFile>, new: Option<&SourceFile>) -> Option<Self> {
        let change = match (old, new) {
            (None, _) => "added",
            (_, None) => "removed",
            (Some(old), Some(new)) if old.bytes != new.bytes => "changed",
            _ => return None,
        };
        let [old_name, new_name] = [("a", old), ("b", new)]
            .map(|(side, file)| file.map_or("/dev/null".into(), |_| format!("{side}/{path}")));
        // A comment in another encoding does not make a source file binary.
        let [old, new] =
            [old, new].map(|file| String::from_utf8_lossy(file.map_or(&[], |it| &it.bytes)));
        let patch = (!old.contains('\0') && !new.contains('\0')).then(|| {
            let diff = TextDiff::configure().timeout(PATCH_TIMEOUT).diff_lines(&*old, &*new);
            diff.unified_diff().header(&old_name, &new_name).to_string()
        });
        Some(Self { path: path.into(), change, patch: patch.filter(|patch| !patch.is_empty()) })
    }
}

/// The parameters whose values differ, each with both values.
pub(crate) fn changes(sides: [&Parameters; 2]) -> Changes {
    let names = sides.into_iter().flat_map(|side| side.keys());
    let values = |name: &String| (name.clone(), sides.map(|side| side.get(name).cloned()));
    names.map(values).filter(|(_, [old, new])| old != new).collect()
}

/// What a solver was run with, besides its parameters.
fn settings(run: &RunStart) -> Parameters {
    let commands: Vec<_> = run.solvers.values().map(|solver| solver.command.as_str()).collect();
    let all = [
        ("solver", (!commands.is_empty()).then(|| commands.join("; ")).or(run.solver.clone())),
        ("strategy", Some(run.strategy.clone()).filter(|_| run.program.is_none())),
        ("seconds", run.seconds.map(|seconds| seconds.to_string())),
        ("work", run.work.map(|units| units.to_string())),
    ];
    all.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect()
}
