//! The key `generator`: the contest's program that makes a task from a seed.
//!
//! One with `{seeds}` writes files under names of its own choice, which may be those of existing
//! tasks. So it runs in an overlay of the configuration's folder, where the task folders are empty.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{self, Component, Path, PathBuf};
use std::time::Duration;

use walkdir::WalkDir;

use super::command::{CommandLine, Parameters, Placeholder, Values};
use super::messages::{ending_of, last_message};
use super::overlay::Overlay;
use super::scratch::Scratch;
use crate::base::{Error, fault, read_file};
use crate::process::{Cause, Exit, Launch};
use crate::solve::Cancel;

const SEEDS: &str = "seeds";
/// Where AtCoder's generators write.
const USUAL_FOLDER: &str = "in";
/// The most seeds for one run of a generator with `{seeds}`, whose tasks are all held in memory.
const SEEDS_AT_ONCE: usize = 100;

#[derive(Debug)]
pub(crate) struct Generator(pub(crate) CommandLine);

impl Generator {
    pub(crate) fn new(line: &str, folder: &Path) -> Result<Self, String> {
        let command = CommandLine::parse(line, Some(folder))?;
        match command.uses(Placeholder::Seed) != command.takes_parameter(SEEDS) {
            true => Ok(Self(command)),
            false => Err("the generator's command needs either {seed} or {seeds}".into()),
        }
    }

    /// The most seeds that [`Self::tasks`] takes.
    pub(crate) fn seeds_at_once(&self) -> usize {
        if self.0.uses(Placeholder::Seed) { 1 } else { SEEDS_AT_ONCE }
    }

    /// A task for each of the rising `seeds`. The generator sees nothing of the `hidden` folders.
    pub(crate) fn tasks(
        &self,
        seeds: &[u64],
        hidden: &[&Path],
        cancel: &Cancel,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let list: String = seeds.iter().map(|seed| format!("{seed}\n")).collect();
        let scratch = &Scratch::new("seeds.txt".as_ref(), list.as_bytes(), Some(0))?;
        let (seed, parameters) = (seeds[0], &Parameters::new());
        let values = Values { scratch, seed, limit: Duration::ZERO, parameters };
        let mut launch = self.0.launch_with(&values, Some((SEEDS, &scratch.task())));
        let failure = |what: String, exit: &Exit| {
            let which = match seeds {
                [_, .., last] => format!("seeds {seed} to {last}"),
                _ => format!("seed {seed}"),
            };
            Error::cannot_start(format_args!(
                "the generator {what} for {which}{}",
                last_message(exit)
            ))
        };
        let run = |launch: &Launch| {
            let child = self.0.spawn(launch).map_err(|cause| {
                Error::cannot_start(format_args!("the generator cannot start: {cause}"))
            })?;
            match child.wait(|| cancel.is_cancelled()) {
                exit if exit.cause == Cause::Exited(0) => Ok(exit),
                exit => Err(failure(ending_of(exit.cause), &exit)),
            }
        };
        if self.0.uses(Placeholder::Seed) {
            let exit = run(&launch)?;
            return match exit.output.is_empty() {
                true => Err(failure("printed no task".into(), &exit)),
                false => Ok(vec![exit.output]),
            };
        }
        let overlay = self.isolate(&mut launch, hidden)?;
        let exit = run(&launch)?;
        let files = numbered_files(&overlay.place_of("/".as_ref()), seeds.len());
        let files = files.ok_or_else(|| failure("wrote no numbered file each".into(), &exit))?;
        files.iter().map(|file| read_file(file)).collect()
    }

    /// Points `launch` at a new overlay.
    fn isolate(&self, launch: &mut Launch, hidden: &[&Path]) -> Result<Overlay, Error> {
        // Links are not resolved, because the generator uses the paths as they are written.
        let whole = |path: &Path| {
            let goes_up = path.components().any(|part| part == Component::ParentDir);
            let real = goes_up.then(|| fs::canonicalize(path).ok()).flatten();
            real.map_or_else(|| path::absolute(path), Ok).map_err(|cause| fault(path, cause))
        };
        let root = whole(self.0.folder())?;
        let mut folders = hidden.iter().map(|it| whole(it)).collect::<Result<Vec<_>, _>>()?;
        folders.push(root.join(USUAL_FOLDER));
        // Where the tasks lie beside the configuration, only the numbered files can be hidden.
        let beside = fs::read_dir(&root).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_named = |path: &Path| self.0.file_words().any(|word| root.join(word) == path);
        let beside = beside.filter(|path| path.is_file() && is_numbered(path) && !is_named(path));
        folders.retain(|folder| !root.starts_with(folder));
        let private: BTreeSet<_> = folders.iter().cloned().chain(beside).collect();
        let overlay = Overlay::new(&private, &root)?;
        for place in folders.iter().filter(|it| it.is_dir()).map(|it| overlay.place_of(it)) {
            fs::create_dir_all(&place).map_err(|cause| fault(&place, cause))?;
        }
        launch.folder = Some(overlay.place_of(&root));
        // The overlay has nothing above the configuration's folder.
        for word in [&mut launch.program].into_iter().chain(&mut launch.arguments) {
            if Path::new(word).starts_with("..") && root.join(&word).is_file() {
                *word = root.join(&word).into();
            }
        }
        Ok(overlay)
    }
}

/// The first `count` files under `folder` that differ only in their numbers, by those numbers.
fn numbered_files(folder: &Path, count: usize) -> Option<Vec<PathBuf>> {
    let files = WalkDir::new(folder).into_iter().flatten().filter(|it| it.file_type().is_file());
    let mut series: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for path in files.map(|file| file.into_path()).filter(|path| is_numbered(path)) {
        let pattern = path.to_string_lossy().replace(|it: char| it.is_ascii_digit(), "");
        series.entry(pattern).or_default().push(path);
    }
    let is_compiled = |files: &[PathBuf]| files[0].extension().is_some_and(|it| it == "pyc");
    let mut files = series.into_values().find(|it| it.len() == count && !is_compiled(it))?;
    files.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
    Some(files)
}

fn is_numbered(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem.as_encoded_bytes().iter().any(u8::is_ascii_digit))
}
