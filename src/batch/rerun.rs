//! An earlier run's solvers and parameters, ready to run again as the baseline of a race.
//!
//! If the solvers cannot be restored exactly as they ran, it is an error.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::folder_of;
use crate::program::{Parameters, Program};
use crate::store::{Run, RunStart};
use crate::tasks::Folder;

#[derive(Debug)]
pub(crate) struct Rerun {
    pub(super) start: RunStart,
    /// By the name of each kind among the tasks.
    pub(super) programs: BTreeMap<String, Arc<Program>>,
    pub(super) parameters: Parameters,
}

impl Rerun {
    /// Fails with the cause, unless the solvers are exactly those that ran then.
    pub(super) fn of(run: &Run, folder: &Folder) -> Result<Self, String> {
        let start = run.start.clone();
        let gone =
            |_| "its snapshot is no longer stored; `runner pin` keeps one for good".to_owned();
        let sources = run.sources().map_err(gone)?.unwrap_or_default();
        let executables = run.executables().map_err(gone)?.unwrap_or_default();
        let config_folder = folder_of(&folder.kinds.config);
        let mut programs = BTreeMap::new();
        for kind in folder.tasks.iter().map(|task| &task.kind) {
            if programs.contains_key(kind.name()) {
                continue;
            } else if kind.settings().for_tasks.iter().any(|it| !it.parameters.is_empty()) {
                return Err("the values that its `task` tables gave are not on record".into());
            }
            let is_of_kind = |key: &str| {
                key.strip_prefix(kind.name()).is_some_and(|it| it.is_empty() || it.starts_with('.'))
            };
            let records: Vec<_> = start.solvers.iter().filter(|(key, _)| is_of_kind(key)).collect();
            let [(_, record)] = records[..] else {
                return Err(format!("it has no snapshot of a single solver for {}", kind.name()));
            };
            // A command that was given to `--solver` runs in the current folder.
            let place = (start.solver.as_ref() != Some(&record.command)).then_some(config_folder);
            let program =
                Program::restore(record, (place, config_folder), [&sources, &executables])?;
            programs.insert(kind.name().to_owned(), Arc::new(program));
        }
        if start.params.keys().any(|name| name.contains('.')) {
            return Err("its kinds had different values for one parameter".into());
        }
        Ok(Self { parameters: start.params.clone(), start, programs })
    }
}
