//! The baselines of many tasks, and the totals of a run whose records are in memory, as when it has
//! just ended.
//!
//! Scores on different versions of a task never go into the same baseline.

use std::collections::{BTreeMap, HashMap};

use super::baseline::Baseline;
use super::formula::Points;
use super::side_result::SideResult;
use super::task::Task;
use super::totals::RunTotals;
use crate::config::OnFailure;
use crate::solve::{Formula, Goal, Score};
use crate::store::{RunStart, TrialRecord};
use crate::tasks::{Folder, TaskFile};

/// Keyed by a task's name and digest, since scores on different versions of a task are not
/// comparable.
#[derive(Debug, Clone, Default)]
pub(crate) struct Baselines {
    tasks: HashMap<(String, String), Baseline>,
    /// By a task's name: what is known before any run, if its kind has `reference` or `points`.
    stated: HashMap<String, Baseline>,
    /// Each kind's formula and rule for failures.
    rules: BTreeMap<String, (Formula, OnFailure)>,
}

impl Baselines {
    pub(super) fn new(folder: &Folder) -> Self {
        let kinds = folder.tasks.iter().map(|task| &task.kind);
        let rules = kinds.map(|it| (it.name().into(), (it.formula(), it.settings().on_failure)));
        let state = |file: &TaskFile| {
            let mut baseline = Baseline::of(&file.reference);
            let task = file.kind.settings().points.as_ref().and_then(|_| file.open().ok());
            baseline.points = task.as_ref().and_then(Points::of);
            (file.reference.is_some() || baseline.points.is_some())
                .then(|| (file.name.clone(), baseline))
        };
        let stated = folder.tasks.iter().filter_map(state).collect();
        Self { tasks: HashMap::new(), stated, rules: rules.collect() }
    }

    pub(crate) fn of(&self, name: &str, digest: &str) -> Baseline {
        self.tasks
            .get(&(name.into(), digest.into()))
            .or(self.stated.get(name))
            .cloned()
            .unwrap_or_default()
    }

    /// The share of one seed's score, while the run of `record` is still going.
    pub(crate) fn share(&self, record: &TrialRecord, score: Option<&Score>) -> f64 {
        let mut baseline = self.of(&record.task, &record.digest);
        scores_in(record).for_each(|score| baseline.add_score(score));
        baseline.share(score)
    }

    /// Adds a run's scores, and makes it one of the runs that scores are ranked against.
    pub(crate) fn add_run<'a>(&mut self, id: &str, records: impl Iterator<Item = &'a TrialRecord>) {
        for record in records {
            let is_ranked = matches!(self.rules.get(&record.kind), Some((Formula::Rank, _)));
            let baseline = self.entry(&record.task, &record.digest);
            scores_in(record).for_each(|score| baseline.add_score(score));
            if is_ranked && record.verdict.is_some() {
                baseline.add_rival(id, &record.samples().into_iter().map(|it| it.score).collect());
            }
        }
    }

    /// The totals of a run that has been added. `records` has one combined record for each task.
    pub(crate) fn totals<'a>(
        &self,
        id: &str,
        records: impl Iterator<Item = &'a TrialRecord>,
    ) -> RunTotals {
        let run = RunStart { id: id.into(), fresh: true, ..RunStart::default() };
        let result = |record| (self.task(record), SideResult::of_run(&run, record));
        let results: Vec<_> = records.filter(|it| it.verdict.is_some()).map(result).collect();
        RunTotals::of(results.iter().map(|(task, result)| (task, result)))
    }

    fn task(&self, record: &TrialRecord) -> Task {
        let (formula, on_failure) = self.rules.get(&record.kind).copied().unwrap_or_default();
        Task {
            kind: record.kind.clone(),
            formula,
            on_failure,
            baseline: self.of(&record.task, &record.digest),
            ..Task::named(&record.task, record.goal.unwrap_or(Goal::Min))
        }
    }

    pub(super) fn entry(&mut self, name: &str, digest: &str) -> &mut Baseline {
        let stated = || self.stated.get(name).cloned().unwrap_or_default();
        self.tasks.entry((name.into(), digest.into())).or_insert_with(stated)
    }
}

fn scores_in(record: &TrialRecord) -> impl Iterator<Item = &Score> {
    let seeds = record.pooled.iter().map(|sample| &sample.score);
    [&record.start, &record.own, &record.kept].into_iter().chain(seeds).flatten()
}
