//! A side's results on many tasks, added up by the contest's formula.
//!
//! Scores of different kinds are added only if all use `sum` with the same goal, or all have
//! `points`.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::Deref;

use serde::Serialize;

use super::amount::{Amount, mean};
use super::baseline::order;
use super::side_result::SideResult;
use super::task::Task;
use crate::config::OnFailure;
use crate::solve::{Formula, Goal, Score};
use crate::store::Verdict;

/// Stands for the kind in a grand total.
pub(crate) const ALL_KINDS: &str = "all kinds";

/// A task that a side tried, with its result.
pub(super) type Tried<'a> = (&'a Task, &'a SideResult);

/// Whether the tasks are of several kinds, which all use `sum` with one goal, or all have `points`.
fn have_grand_total<'a>(tasks: impl IntoIterator<Item = &'a Task>) -> bool {
    let tasks: Vec<_> = tasks.into_iter().collect();
    tasks.iter().any(|task| task.kind != tasks[0].kind)
        && (tasks.iter().all(|task| task.formula == Formula::Sum && task.goal == tasks[0].goal)
            || tasks.iter().all(|task| task.formula == Formula::Points))
}

/// Whether the tasks' scores can be added: they are of one kind, or have a grand total.
fn add_up<'a>(tasks: impl Iterator<Item = &'a Task> + Clone) -> bool {
    let first = tasks.clone().next().map(|task| &task.kind);
    tasks.clone().all(|task| Some(&task.kind) == first) || have_grand_total(tasks)
}

/// The formula that decides between two sides. Kinds without a grand total have only `relative`
/// in common.
pub(super) fn formula_of<'a>(tasks: impl Iterator<Item = &'a Task> + Clone) -> Formula {
    tasks.clone().next().filter(|_| add_up(tasks)).map_or(Formula::Relative, |task| task.formula)
}

/// The sets of tasks that have a total, each with its name and its indices in `tasks`: each kind in
/// alphabetical order, and then [`ALL_KINDS`] if there is a grand total.
pub(crate) fn kinds_of<'a>(tasks: &[&'a Task]) -> Vec<(&'a str, Vec<usize>)> {
    let mut kinds: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    tasks.iter().enumerate().for_each(|(at, task)| kinds.entry(&task.kind).or_default().push(at));
    let all = have_grand_total(tasks.iter().copied()).then(|| (0..tasks.len()).collect());
    kinds.into_iter().chain(all.map(|all| (ALL_KINDS, all))).collect()
}

/// One side's total on some tasks. A task counts by the mean of its seeds, and a failed seed as 0.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Total {
    /// The total by the formula: the sum, or the mean share or rank from 0 to 1. It is 0 if void.
    pub(crate) total: Amount,
    /// None if the scores do not add up: they are no numbers, or of kinds without a grand total.
    pub(crate) sum: Option<Amount>,
    /// The seeds that earned nothing.
    pub(crate) failed: usize,
    /// Whether a failure has voided it, under `on_failure = "run"`.
    pub(crate) void: bool,
    /// What the total would be if no failure voided it.
    #[serde(skip)]
    earned: Amount,
    #[serde(skip)]
    pub(crate) formula: Formula,
    /// The number of failed tasks, in which a failed seed counts as a fraction of its task.
    #[serde(skip)]
    pub(super) failed_tasks: f64,
    /// Whether failures count before the total: where one voids the run, or its 0 could make a
    /// sum look better.
    #[serde(skip)]
    pub(super) failures_decide: bool,
    #[serde(skip)]
    goal: Goal,
}

impl Total {
    pub(crate) fn of(tried: &[Tried]) -> Self {
        let tasks = || tried.iter().map(|(task, _)| *task);
        let results = || tried.iter().map(|(_, result)| *result);
        let (adds_up, formula, first) = (add_up(tasks()), formula_of(tasks()), tasks().next());
        let scores = || results().flat_map(|result| &result.seeds).flatten();
        let are_numbers = scores().next().is_none() || scores().any(|it| it.value().is_some());
        let sum = results().map(SideResult::addend).sum();
        let worth = |(task, result): &Tried| Amount::mean(task.worths(result, formula, 0.0));
        let failed_part = |result: &SideResult| result.failed() as f64 / result.seeds.len() as f64;
        let earned = match formula {
            Formula::Sum => sum,
            Formula::Points => tried.iter().map(worth).sum(),
            Formula::Relative | Formula::Rank => Amount::mean(tried.iter().map(worth)),
        };
        let can_void = |task: &Task| task.on_failure == OnFailure::Run;
        let void = tried.iter().any(|(task, result)| can_void(task) && result.failed() > 0);
        let flatters =
            |task: &Task| formula == Formula::Sum && task.baseline.failure_could_improve_sum();
        Self {
            total: if void { Amount::default() } else { earned },
            void,
            earned,
            sum: (adds_up && are_numbers).then_some(sum),
            failed: results().map(SideResult::failed).sum(),
            formula,
            failed_tasks: results().map(failed_part).sum(),
            failures_decide: tasks().any(|task| can_void(task) || flatters(task)),
            goal: first.filter(|_| formula == Formula::Sum).map_or(Goal::Max, |task| task.goal),
        }
    }

    /// Orders two sides on the same tasks, with the better one greater. A failure ranks below
    /// every score, so fewer failures come first where they decide, and elsewhere break a tie.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        let by_failures = self.order_by_failures(other);
        let lead = (self.earned - other.earned).merit(self.goal).value();
        let by_total = lead.partial_cmp(&0.0).unwrap_or(Ordering::Equal);
        if self.failures_decide { by_failures.then(by_total) } else { by_total.then(by_failures) }
    }

    /// The side that failed less is greater.
    pub(super) fn order_by_failures(&self, other: &Self) -> Ordering {
        // Sums of fractions of tasks have rounding errors.
        let lead = other.failed_tasks - self.failed_tasks;
        if lead.abs() < 1e-9 { Ordering::Equal } else { lead.total_cmp(&0.0) }
    }
}

/// A run's own results on the tasks of one kind, or of [`ALL_KINDS`].
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Totals {
    pub(crate) kind: String,
    pub(crate) formula: Formula,
    pub(crate) total: Amount,
    pub(crate) sum: Amount,
    /// The mean share of the best score, from 0 to 1.
    pub(crate) relative: f64,
    pub(crate) tasks: usize,
    /// How many seeds got each verdict. Every verdict has an entry.
    #[serde(flatten)]
    pub(crate) verdicts: BTreeMap<Verdict, usize>,
    /// The seeds that earned nothing.
    pub(crate) scoreless: usize,
    pub(crate) void: bool,
    /// How the seeds did against the answers that were kept before the run, where there were any.
    pub(crate) better: usize,
    pub(crate) equal: usize,
    pub(crate) worse: usize,
    pub(crate) slowest_task: String,
    pub(crate) slowest_seconds: f64,
    pub(crate) most_memory_mb: Option<f64>,
    /// Whether the scores are the solver's own claims, because the kind has no judge.
    pub(crate) unchecked: bool,
    #[serde(skip)]
    overall: Total,
}

impl Deref for Totals {
    type Target = Total;

    fn deref(&self) -> &Total {
        &self.overall
    }
}

impl Totals {
    pub(crate) fn of(kind: &str, tried: &[Tried]) -> Self {
        use Verdict::{Accepted, Crashed, Invalid, OverMemory, OverTime, Unjudged};
        let results = || tried.iter().map(|(_, result)| *result);
        let trials = || results().flat_map(|result| &result.trials);
        let all = [Accepted, OverTime, Invalid, OverMemory, Crashed, Unjudged];
        let mut verdicts = BTreeMap::from(all.map(|verdict| (verdict, 0)));
        let mut against_kept = BTreeMap::new();
        for (sample, start) in trials().flat_map(|it| it.samples.iter().map(|at| (at, &it.start))) {
            *verdicts.entry(sample.verdict).or_default() += 1;
            if start.is_some() {
                *against_kept.entry(order(sample.score.as_ref(), start.as_ref())).or_default() += 1;
            }
        }
        let count = |order| against_kept.get(&order).copied().unwrap_or(0);
        let slowest =
            tried.iter().max_by(|one, other| one.1.seconds().total_cmp(&other.1.seconds()));
        let overall = Total::of(tried);
        Self {
            kind: kind.into(),
            formula: overall.formula,
            total: overall.total,
            sum: overall.sum.unwrap_or_default(),
            relative: mean(tried.iter().map(|(task, result)| task.share(result))),
            tasks: tried.len(),
            verdicts,
            scoreless: overall.failed,
            void: overall.void,
            better: count(Ordering::Greater),
            equal: count(Ordering::Equal),
            worse: count(Ordering::Less),
            slowest_task: slowest.map(|(task, _)| task.name.clone()).unwrap_or_default(),
            slowest_seconds: slowest.map_or(0.0, |(_, result)| result.seconds()),
            most_memory_mb: results().filter_map(SideResult::memory_mb).reduce(f64::max),
            unchecked: trials().any(|trials| trials.unchecked),
            overall,
        }
    }
}

/// All that a run's own results add up to.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct RunTotals {
    /// One for each kind, in the order of their names.
    pub(crate) totals: Vec<Totals>,
    pub(crate) grand_total: Option<Totals>,
}

impl RunTotals {
    /// Results that are not tried are left out.
    pub(crate) fn of<'a>(results: impl IntoIterator<Item = Tried<'a>>) -> Self {
        let tried: Vec<_> = results.into_iter().filter(|(_, result)| result.is_tried()).collect();
        let kinds = kinds_of(&tried.iter().map(|(task, _)| *task).collect::<Vec<_>>());
        let of_kind = |(kind, places): (&str, Vec<usize>)| {
            Totals::of(kind, &places.into_iter().map(|at| tried[at]).collect::<Vec<_>>())
        };
        let mut totals: Vec<_> = kinds.into_iter().map(of_kind).collect();
        let grand_total = totals.pop_if(|last| last.kind == ALL_KINDS);
        Self { totals, grand_total }
    }

    /// Each kind's totals, and then the grand total.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Totals> {
        self.totals.iter().chain(&self.grand_total)
    }
}

/// Ranks runs on the same tasks, such as the settings of a sweep. There is a ranking for each kind,
/// and then one for the grand total if there is one. Each lists the best run first, as its index in
/// `runs` with its totals.
pub(crate) fn rank<'a>(runs: &[&'a RunTotals]) -> Vec<Vec<(usize, &'a Totals)>> {
    let mut rankings: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (place, totals) in
        runs.iter().enumerate().flat_map(|(at, run)| run.all().map(move |it| (at, it)))
    {
        rankings.entry((totals.kind == ALL_KINDS, &totals.kind)).or_default().push((place, totals));
    }
    let mut rankings: Vec<_> = rankings.into_values().collect();
    rankings.iter_mut().for_each(|it| it.sort_by(|(_, one), (_, other)| other.order(one)));
    rankings
}

/// What the kept answers of one kind, or of [`ALL_KINDS`], add up to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub(crate) struct KeptTotal {
    pub(crate) tasks: usize,
    pub(crate) answered: usize,
    /// None if no score is a number.
    pub(crate) sum: Option<Amount>,
}

impl KeptTotal {
    pub(crate) fn of<'a>(scores: impl IntoIterator<Item = Option<&'a Score>>) -> Self {
        let add = |total: Self, score: Option<&Score>| Self {
            tasks: total.tasks + 1,
            answered: total.answered + usize::from(score.is_some()),
            sum: total.sum.into_iter().chain(score.and_then(Amount::of)).reduce(|a, b| a + b),
        };
        scores.into_iter().fold(Self::default(), add)
    }
}
