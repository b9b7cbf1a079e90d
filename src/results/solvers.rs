//! Which of a team's solvers holds each best, and what each has gained for its time.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::base::Digest;
use crate::store::{Judge, SolverTotals};
use crate::tasks::{Folder, TaskFile};

/// A solver is not reported as failing with fewer failures than this.
const FEWEST_FAILURES: u64 = 3;

/// By the name of a kind and of its solver.
pub(crate) type BySolver<T> = BTreeMap<(String, String), T>;

/// One named solver of a kind.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct SolverResult {
    pub(crate) kind: String,
    pub(crate) solver: String,
    /// The kept answers that it found.
    pub(crate) bests: usize,
    #[serde(flatten)]
    pub(crate) totals: SolverTotals,
    pub(crate) points_per_hour: f64,
    /// Whether most of its trials have failed.
    pub(crate) failing: bool,
}

/// The named solver that found each task's kept answer, in the order of the tasks.
pub(crate) struct Holders {
    pub(crate) solvers: Vec<Option<String>>,
    /// The digest of each task whose kind has named solvers.
    digests: Vec<Option<Digest>>,
}

impl Holders {
    pub(crate) fn of(folder: &Folder) -> Self {
        Self::from_each(folder.map(Self::read))
    }

    /// One task's solver and digest, for [`Holders::from_each`].
    pub(crate) fn read(file: &TaskFile) -> (Option<String>, Option<Digest>) {
        let has_names = !file.kind.settings().solvers.is_empty();
        let Some(Ok(task)) = has_names.then(|| file.open()) else { return (None, None) };
        let answer =
            file.slot.read().ok().flatten().map(|it| Digest::of([&*task.cleaned(it.into())]));
        (
            answer.and_then(|it| file.store.finder_of(&file.slot, task.digest(), it)),
            Some(task.digest()),
        )
    }

    pub(crate) fn from_each(tasks: Vec<(Option<String>, Option<Digest>)>) -> Self {
        let (solvers, digests) = tasks.into_iter().unzip();
        Self { solvers, digests }
    }

    /// Each solver with its totals over all runs on the tasks as they are now.
    pub(crate) fn over_all_runs(&self, folder: &Folder) -> Vec<SolverResult> {
        let tasks = folder.tasks.iter().zip(&self.digests);
        let tasks = tasks
            .filter_map(|(file, digest)| Some(((file.name.clone(), (*digest)?.to_string()), file)));
        let (tasks, mut totals): (HashMap<_, _>, BySolver<SolverTotals>) =
            (tasks.collect(), BySolver::new());
        for row in Some(folder)
            .filter(|_| !tasks.is_empty())
            .into_iter()
            .flat_map(|it| it.store.solver_histories())
        {
            if let Some(file) = tasks.get(&(row.task, row.digest)) {
                totals
                    .entry((file.kind.name().into(), row.solver))
                    .or_default()
                    .add(row.history.totals);
            }
        }
        self.with_totals(folder, totals)
    }

    /// Each solver that has one of these `totals` or holds a best.
    pub(crate) fn with_totals(
        &self,
        folder: &Folder,
        totals: BySolver<SolverTotals>,
    ) -> Vec<SolverResult> {
        let mut all: BySolver<_> =
            totals.into_iter().map(|(key, totals)| (key, (0, totals))).collect();
        for (file, solver) in folder.tasks.iter().zip(&self.solvers) {
            solver.iter().for_each(|it| {
                all.entry((file.kind.name().into(), it.clone())).or_default().0 += 1
            });
        }
        let result = |((kind, solver), (bests, totals)): (_, (usize, SolverTotals))| SolverResult {
            kind,
            solver,
            bests,
            points_per_hour: points_per_hour(&totals),
            failing: totals.failed >= FEWEST_FAILURES.min(totals.trials.max(1))
                && 2 * totals.failed > totals.trials,
            totals,
        };
        all.into_iter().map(result).collect()
    }
}

pub(crate) fn points_per_hour(totals: &SolverTotals) -> f64 {
    if totals.seconds > 0.0 { totals.points / totals.seconds * 3600.0 } else { 0.0 }
}

/// Each solver's part of the time that all of them have had.
pub(crate) fn time_shares(solvers: &[SolverTotals]) -> Vec<f64> {
    let all: f64 = solvers.iter().map(|solver| solver.seconds).sum();
    solvers.iter().map(|solver| if all > 0.0 { solver.seconds / all } else { 0.0 }).collect()
}
