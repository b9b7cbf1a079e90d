//! An earlier run's solvers and parameters, ready to run again as the baseline of a race.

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
        // The command of `--solver` runs in the current folder.
        let place = (start.solver.is_none().then_some(config_folder), config_folder);
        let mut programs = BTreeMap::new();
        for kind in folder.tasks.iter().map(|task| task.kind.name()) {
            if !programs.contains_key(kind) {
                let record = start.solvers.get(kind);
                let record =
                    record.ok_or_else(|| format!("it has no snapshot of a solver for {kind}"))?;
                let program = Program::restore(record, place, [&sources, &executables])?;
                programs.insert(kind.to_owned(), Arc::new(program));
            }
        }
        if start.params.keys().any(|name| name.contains('.')) {
            return Err("its kinds had different values for one parameter".into());
        }
        Ok(Self { parameters: start.params.clone(), start, programs })
    }
}
