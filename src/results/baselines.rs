//! The baselines of many tasks, and the totals of a run whose records are at hand, as when it has
//! just ended.

use std::collections::{BTreeMap, HashMap};

use super::baseline::Baseline;
use super::side_result::SideResult;
use super::task::Task;
use super::totals::RunTotals;
use crate::config::OnFailure;
use crate::solve::{Formula, Goal, Score};
use crate::store::{RunStart, TrialRecord};
use crate::tasks::Folder;

/// By a task's name and digest, since scores of different versions of a task do not compare.
#[derive(Debug, Clone, Default)]
pub(crate) struct Baselines {
    tasks: HashMap<(String, String), Baseline>,
    /// By kind.
    rules: BTreeMap<String, (Formula, OnFailure)>,
}

impl Baselines {
    pub(super) fn new(folder: &Folder) -> Self {
        let kinds = folder.tasks.iter().map(|task| &task.kind);
        let rules = kinds.map(|it| (it.name().into(), (it.formula(), it.settings().on_failure)));
        Self { tasks: HashMap::new(), rules: rules.collect() }
    }

    pub(super) fn of(&self, name: &str, digest: &str) -> Baseline {
        self.tasks.get(&(name.into(), digest.into())).cloned().unwrap_or_default()
    }

    /// The share of one seed's score, while the run of `record` is still going.
    pub(crate) fn share(&self, record: &TrialRecord, score: Option<&Score>) -> f64 {
        let mut baseline = self.of(&record.task, &record.digest);
        scores_in(record).for_each(|score| baseline.add_score(score));
        baseline.share(score)
    }

    /// Takes in a run's scores, and makes it one of the runs that a place is among.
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

    /// The totals of a run that has been added. `records` hold its trials on each task as one.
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
        self.tasks.entry((name.into(), digest.into())).or_default()
    }
}

fn scores_in(record: &TrialRecord) -> impl Iterator<Item = &Score> {
    let seeds = record.pooled.iter().map(|sample| &sample.score);
    [&record.start, &record.own, &record.kept].into_iter().chain(seeds).flatten()
}
