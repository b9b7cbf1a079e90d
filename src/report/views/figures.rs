//! The figures that several views have, in the form in which they go to a page.

use serde::Serialize;

use crate::results::{Basis, Comparison, Conclusion, Estimate, Pairing, SideResult, Task, Total};
use crate::solve::{Formula, Score};
use crate::store::Verdict;

pub(super) fn text(score: &Option<Score>) -> Option<String> {
    score.as_ref().map(Score::to_string)
}

#[derive(Serialize)]
pub(super) struct TotalText {
    total: String,
    formula: Formula,
    sum: Option<String>,
    failed: usize,
    void: bool,
}

impl TotalText {
    pub(super) fn of(total: &Total) -> Self {
        let (&Total { formula, failed, void, .. }, sum) =
            (total, total.sum.map(|it| it.to_string()));
        Self { total: total.total.to_string(), formula, sum, failed, void }
    }
}

/// A run against a baseline, as the `pair` line of `runner compare --json` has it.
#[derive(Serialize)]
pub(super) struct Versus {
    /// The baseline's step.
    against: usize,
    tasks: usize,
    wins: usize,
    ties: usize,
    losses: usize,
    mean: Option<Estimate>,
    totals: [TotalText; 2],
    verdict: Conclusion,
    basis: Basis,
    /// The conditions in which the two differed.
    warnings: Vec<String>,
}

impl Versus {
    pub(super) fn of(against: usize, pairing: &Pairing) -> Self {
        let Comparison { tasks, wins, ties, losses, mean, totals, verdict, basis, .. } =
            pairing.overall();
        let totals = totals.each_ref().map(TotalText::of);
        let warnings = pairing.inequalities();
        Self { against, tasks, wins, ties, losses, mean, totals, verdict, basis, warnings }
    }
}

/// What a run earned on one task. With several seeds, the score and the share are means, and the
/// other fields are the worst.
#[derive(Serialize)]
pub(super) struct TaskScore {
    score: Option<String>,
    share: f64,
    verdict: Verdict,
    seconds: f64,
    seeds: usize,
}

impl TaskScore {
    /// None unless a run tried the task.
    pub(super) fn of(task: &Task, result: &SideResult) -> Option<Self> {
        Some(Self {
            verdict: result.verdict()?,
            score: text(&result.score()),
            share: task.share(result),
            seconds: result.seconds(),
            seeds: result.seeds.len(),
        })
    }
}
