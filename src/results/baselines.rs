//! The baselines of many tasks, and the totals of runs whose records are at hand: the run that has
//! just ended, or the settings of a sweep.

use std::collections::{BTreeMap, HashMap};

use super::baseline::Baseline;
use super::side_result::SideResult;
use super::task::Task;
use super::totals::{RunTotals, Totals};
use crate::solve::{Formula, Goal, Score};
use crate::store::{RunStart, TrialRecord};

/// By a task's name and digest, since scores of different versions of a task do not compare.
#[derive(Debug, Clone, Default)]
pub(crate) struct Baselines {
    tasks: HashMap<(String, String), Baseline>,
    /// By kind.
    formulas: BTreeMap<String, Formula>,
}

impl Baselines {
    pub(crate) fn new(formulas: BTreeMap<String, Formula>) -> Self {
        Self { tasks: HashMap::new(), formulas }
    }

    pub(super) fn of(&self, name: &str, digest: &str) -> Baseline {
        self.tasks.get(&(name.into(), digest.into())).cloned().unwrap_or_default()
    }

    /// Takes in the scores that a run recorded on a task.
    pub(super) fn add_scores(&mut self, record: &TrialRecord) {
        let baseline = self.entry(record);
        scores_in(record).for_each(|score| baseline.add_score(score));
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
            self.add_scores(record);
            let seeds: Vec<_> = record.samples().into_iter().map(|sample| sample.score).collect();
            if !seeds.is_empty() && self.formulas.get(&record.kind) == Some(&Formula::Rank) {
                self.entry(record).add_rival(id, &seeds);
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

    /// Ranks the settings of a sweep, each given as its run's id and its records. There is a
    /// ranking for each kind, and one for the grand total if there is one. Each has the best setting
    /// first, as its place in `settings` with its totals.
    pub(crate) fn rank(
        mut self,
        settings: &[(&str, Vec<&TrialRecord>)],
    ) -> Vec<Vec<(usize, Totals)>> {
        settings.iter().for_each(|(id, records)| self.add_run(id, records.iter().copied()));
        let mut rankings: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (setting, (id, records)) in settings.iter().enumerate() {
            let RunTotals { totals, grand_total } = self.totals(id, records.iter().copied());
            for (is_grand, totals) in [(false, totals), (true, Vec::from_iter(grand_total))] {
                for it in totals {
                    rankings.entry((is_grand, it.kind.clone())).or_default().push((setting, it));
                }
            }
        }
        let mut rankings: Vec<_> = rankings.into_values().collect();
        for ranking in &mut rankings {
            ranking.sort_by(|(_, one), (_, other)| other.order(one));
        }
        rankings
    }

    fn task(&self, record: &TrialRecord) -> Task {
        Task {
            kind: record.kind.clone(),
            formula: self.formulas.get(&record.kind).copied().unwrap_or_default(),
            baseline: self.of(&record.task, &record.digest),
            ..Task::named(&record.task, record.goal.unwrap_or(Goal::Min))
        }
    }

    fn entry(&mut self, record: &TrialRecord) -> &mut Baseline {
        self.tasks.entry((record.task.clone(), record.digest.clone())).or_default()
    }
}

fn scores_in(record: &TrialRecord) -> impl Iterator<Item = &Score> {
    let seeds = record.pooled.iter().map(|sample| &sample.score);
    [&record.own, &record.kept].into_iter().chain(seeds).flatten()
}
