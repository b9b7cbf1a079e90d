//! A kind's latest runs side by side, each paired with the last as `runner compare` pairs them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::past::Past;
use super::task_row::TaskRow;
use crate::program::Parameters;
use crate::results::{
    Basis, Comparison, Conclusion, Estimate, Grouping, NamedRuns, Pairing, Scoreboard, SideResult,
    Split, Task, TaskResults, Total, Totals,
};
use crate::solve::Formula;
use crate::store::Verdict;
use crate::tasks::Features;

const MOST_RUNS: usize = 20;
/// Of runs times tasks. Two runs are shown in any case.
const MOST_RESULTS: usize = 100_000;

/// The latest runs with results of their own on one kind, oldest first.
pub(super) struct LatestRuns<'a> {
    pub(super) kind: &'a str,
    /// Each with its step, and its result on each of `tasks`.
    pub(super) runs: Vec<(usize, NamedRuns, Vec<SideResult>)>,
    /// Those that some run tried: each one's place in the folder, the task, and its own features.
    pub(super) tasks: Vec<(usize, &'a Task, &'a Features)>,
}

#[derive(Serialize)]
pub(super) struct RunsSection<'a> {
    kind: &'a str,
    formula: Formula,
    /// Each with its features: its own, and the latest that the runs' solvers reported.
    tasks: Vec<(&'a str, Features)>,
    runs: Vec<RunColumn<'a>>,
}

#[derive(Serialize)]
struct RunColumn<'a> {
    step: usize,
    params: &'a Parameters,
    /// On all the tasks that it tried.
    total: TotalText,
    tasks: usize,
    verdicts: BTreeMap<Verdict, usize>,
    slowest: f64,
    /// For each of the section's tasks; None if it was not tried.
    results: Vec<Option<TaskScore>>,
    /// The last run against this one as its baseline.
    versus: Option<Versus>,
}

/// Totals go to a page as text, because a script would round a long number.
#[derive(Serialize)]
struct TotalText {
    total: String,
    sum: Option<String>,
    failed: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Versus {
    tasks: usize,
    wins: usize,
    ties: usize,
    losses: usize,
    mean: Option<Estimate>,
    totals: [TotalText; 2],
    verdict: Conclusion,
    basis: Basis,
    left_out: usize,
    warnings: Vec<String>,
    /// The last run's ratio on each of the section's tasks.
    ratios: Vec<Option<f64>>,
    /// The features that tell tasks apart, and first the one that best explains the ratios.
    features: Vec<FeatureGains>,
}

#[derive(Serialize)]
struct FeatureGains {
    name: String,
    /// As `compare --by` has them: the places of a group's tasks, and the gain on them.
    groups: Vec<(Vec<usize>, Option<f64>)>,
}

/// What a run earned on one task. Of several seeds: the mean score and share, and the worst of the rest.
#[derive(Serialize)]
pub(super) struct TaskScore {
    score: Option<String>,
    share: f64,
    verdict: Verdict,
    seconds: f64,
    memory: Option<f64>,
}

impl<'a> LatestRuns<'a> {
    /// `places` are those of the kind's tasks. None unless its last run has results of its own.
    pub(super) fn of(
        (kind, places): (&'a str, &[usize]),
        rows: &'a [TaskRow],
        scoreboard: &Scoreboard,
        past: &Past,
    ) -> Option<Self> {
        let steps = past.by_step(places.iter().map(|&place| rows[place].task.as_str()));
        let is_a_run = |(step, _): &(usize, _)| past.steps[*step].runs[0].start.counts_as_last();
        let steps = steps.into_iter().rev().filter(is_a_run);
        let mut steps = steps.map(|(step, it)| (step, it.iter().all(|it| it.is_own))).peekable();
        steps.peek().filter(|(_, is_own)| *is_own)?;

        let read = |&place: &usize| rows[place].read.as_ref().map(|it| (place, &it.0, &it.1));
        let tasks: Vec<_> = places.iter().filter_map(read).collect();
        let run = |(step, _): (usize, bool)| {
            let runs = NamedRuns::of(scoreboard, &past.steps[step].runs).ok()?;
            let result = |it: &(usize, &Task, _)| runs.result(&scoreboard.folder.tasks[it.0], it.1);
            let results: Vec<_> = tasks.iter().map(result).collect();
            results.iter().any(SideResult::is_tried).then_some((step, runs, results))
        };
        let most = (MOST_RESULTS / places.len()).clamp(2, MOST_RUNS);
        let mut runs: Vec<_> = steps.filter(|it| it.1).filter_map(run).take(most).collect();
        runs.reverse();
        let is_tried = |at: usize| runs.iter().any(|(.., results)| results[at].is_tried());
        let tried: Vec<_> = (0..tasks.len()).filter(|&at| is_tried(at)).collect();
        for (.., results) in &mut runs {
            *results = tried.iter().map(|&at| results[at].clone()).collect();
        }
        let tasks = tried.iter().map(|&at| tasks[at]).collect();
        (!runs.is_empty()).then_some(Self { kind, runs, tasks })
    }

    pub(super) fn last(&self) -> &(usize, NamedRuns, Vec<SideResult>) {
        self.runs.last().expect("there is a run")
    }

    pub(super) fn section(&self) -> RunsSection<'_> {
        let features = |&(_, task, own): &(usize, &'a Task, &Features)| {
            let records = self.runs.iter().filter_map(|(_, runs, _)| runs.record(&task.name));
            let reported = records.flat_map(|(_, record)| record.data.clone());
            (task.name.as_str(), reported.chain(own.clone()).collect::<Features>())
        };
        let tasks: Vec<_> = self.tasks.iter().map(features).collect();
        let listed: Vec<_> = tasks.iter().map(|(name, features)| (*name, features)).collect();
        let names: BTreeSet<_> = tasks.iter().flat_map(|(_, features)| features.keys()).collect();
        let splits: Vec<_> = names.into_iter().map(|it| Grouping::by(it).split(&listed)).collect();
        let runs = (0..self.runs.len()).map(|run| self.column(run, &splits)).collect();
        RunsSection { kind: self.kind, formula: self.tasks[0].1.formula, tasks, runs }
    }

    fn column(&self, run: usize, splits: &[Split]) -> RunColumn<'_> {
        let (step, runs, results) = &self.runs[run];
        let results = || self.tasks.iter().map(|(_, task, _)| *task).zip(results);
        let tried: Vec<_> = results().filter(|(_, result)| result.is_tried()).collect();
        let totals = Totals::of(self.kind, &tried);
        RunColumn {
            step: *step,
            params: &runs.latest().start.params,
            total: TotalText::of(&totals),
            tasks: totals.tasks,
            slowest: totals.slowest_seconds,
            verdicts: totals.verdicts,
            results: results().map(|(task, result)| TaskScore::of(task, result)).collect(),
            versus: (run + 1 < self.runs.len()).then(|| self.versus(run, splits)),
        }
    }

    fn versus(&self, run: usize, splits: &[Split]) -> Versus {
        let sides = [&self.runs[run], self.last()];
        let pair = |(at, (_, task, _)): (usize, &(_, &Task, _))| {
            TaskResults::new((*task).clone(), sides.map(|(.., results)| results[at].clone()).into())
        };
        let pairs: Vec<_> = self.tasks.iter().enumerate().map(pair).collect();
        let pairing = Pairing::new(&pairs, [0, 1]);
        let place = |name| self.tasks.partition_point(|(_, task, _)| task.name.as_str() < name);
        let gains = |split: &Split| {
            let groups = pairing.gains_by(split).into_iter();
            let groups = groups.map(|(names, gain)| (names.into_iter().map(place).collect(), gain));
            let gains = FeatureGains { name: split.feature.clone(), groups: groups.collect() };
            (gains.groups.len() > 1).then(|| (pairing.explained_by(split), gains))
        };
        let mut features: Vec<_> = splits.iter().filter_map(gains).collect();
        features.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        let unequal = pairing.inequalities().into_iter().map(|it| format!("They had {it}"));
        let warnings = sides.iter().flat_map(|(_, runs, _)| runs.warnings(runs.latest().label()));
        let Comparison { tasks, wins, ties, losses, mean, totals, verdict, basis, .. } =
            pairing.overall();
        Versus {
            tasks,
            wins,
            ties,
            losses,
            mean,
            totals: totals.each_ref().map(TotalText::of),
            verdict,
            basis,
            left_out: pairing.left_out,
            warnings: unequal.chain(warnings).collect(),
            ratios: pairs.iter().map(|pair| pair.ratio([0, 1])).collect(),
            features: features.into_iter().map(|(_, gains)| gains).collect(),
        }
    }
}

impl TotalText {
    fn of(total: &Total) -> Self {
        let sum = total.sum.map(|sum| sum.to_string());
        Self { total: total.total.to_string(), sum, failed: total.failed }
    }
}

impl TaskScore {
    pub(super) fn of(task: &Task, result: &SideResult) -> Option<Self> {
        Some(Self {
            verdict: result.verdict()?,
            score: result.score().map(|score| score.to_string()),
            share: task.share(result),
            seconds: result.seconds(),
            memory: result.memory_mb(),
        })
    }
}
