//! Rebuilds an earlier run's solver from its record and its stored snapshot.
//!
//! The result is the solver that ran then. If that cannot be ensured, it is an error.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::command::CommandLine;
use super::snapshot::Program;
use super::sources::{FileSet, unsaved_name};
use super::watch::WatchedFile;
use crate::store::{SolverRecord, Sources};

impl Program {
    /// What [`Program::restore`] needs besides the snapshot's files.
    pub(crate) fn record(&self) -> SolverRecord {
        let root = self.command.real_folder();
        let name = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_string_lossy().into();
        let in_place = self.in_place().into_iter().map(|(path, digest)| (name(&path), digest));
        SolverRecord { command: self.command.line.clone(), in_place: in_place.collect() }
    }

    /// The command runs in `folder`, and the files' names are from `config_folder`. Fails, with the
    /// cause, if it would not be the solver that ran then.
    pub(crate) fn restore(
        record: &SolverRecord,
        (folder, config_folder): (Option<&Path>, &Path),
        [sources, executables]: [&Sources; 2],
    ) -> Result<Self, String> {
        let command = Arc::new(CommandLine::parse(&record.command, folder)?);
        for (name, digest) in &record.in_place {
            if WatchedFile::new(command.folder().join(name)).content != *digest {
                return Err(format!(
                    "{name} has changed since, and is not in its snapshot; a snapshot has the \
                     executables and the `sources` that are words of the solver's command"
                ));
            }
        }
        let placed = |files: &Sources, folder: &Path| -> FileSet {
            let path = |name: &str| -> PathBuf { folder.join(unsaved_name(name)) };
            files.iter().map(|(name, file)| (name.clone(), (path(name), file.clone()))).collect()
        };
        let (sources, executables) =
            (placed(sources, config_folder), placed(executables, command.folder()));
        let program = Self::of_files(command, &sources, &executables);
        // A file that was in the snapshot then, but runs in place now, would be today's version.
        let is_stored = |path: &PathBuf| {
            let mut files = sources.values().chain(executables.values());
            files.find(|(it, _)| it.canonicalize().ok() == path.canonicalize().ok()).map(|it| &it.1)
        };
        let differs = |(path, _): &(PathBuf, _)| {
            is_stored(path).is_some_and(|file| std::fs::read(path).is_ok_and(|it| it != file.bytes))
        };
        match program.in_place().into_iter().find(differs) {
            Some((path, _)) => Err(format!("its copy of {} cannot be run", path.display())),
            None => Ok(program),
        }
    }
}
