//! A run's own results in words: for a task, and in total.

use super::words::counted;
use crate::base::printable;
use crate::report::compare::relative_scores;
use crate::report::totals::Totals;
use crate::solve::{Formula, Score};
use crate::store::{Attempt, Grade, Sample};

/// The task's latest seed, with its share of the kept score.
pub(super) fn latest(total: &Attempt) -> Option<(Sample, f64)> {
    let sample = total.pooled.last().cloned().or_else(|| total.samples().pop())?;
    let share = relative_scores(sample.score.as_ref(), total.kept.as_ref())[0];
    Some((sample, share))
}

pub(super) fn of_a_task(total: &Attempt) -> Option<String> {
    let (Sample { grade, score, seconds, memory_mb }, share) = latest(total)?;
    let unchecked = if total.unchecked { " unchecked" } else { "" };
    let scored = |score: Score| format!("{score}{unchecked}, {} of the best", percent(share));
    let parts = [
        score.map(scored),
        (grade != Grade::Accepted).then(|| grade.words().into()),
        Some(format!("{seconds:.3} s")),
        memory_mb.map(|megabytes| format!("{megabytes:.0} MB")),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

/// By the contest's formula.
pub(super) fn total(totals: &Totals) -> String {
    match totals.formula {
        Formula::Sum => sum(totals.sum),
        Formula::Relative | Formula::Rank => percent(totals.total),
    }
}

/// The counts that are not 0, after that of the accepted.
pub(super) fn verdicts(totals: &Totals) -> String {
    let counts =
        counts(totals).into_iter().filter(|&(count, it)| count > 0 || it == Grade::Accepted);
    listed(counts)
}

pub(super) fn lines(totals: &Totals) -> Vec<String> {
    let (relative, sum) = (percent(totals.relative), sum(totals.sum));
    let total = match totals.formula {
        Formula::Relative => format!("{relative} of the best on average (sum {sum})"),
        Formula::Sum => format!("sum {sum} ({relative} of the best on average)"),
        Formula::Rank => format!("{} by rank among the latest runs (sum {sum})", total(totals)),
    };
    let (kind, tasks) = (printable(&totals.kind), counted(totals.tasks, "task"));
    let unchecked = if totals.unchecked { ", unchecked: the kind has no judge" } else { "" };
    let counts =
        counts(totals).into_iter().filter(|&(count, it)| count > 0 || it != Grade::Unjudged);
    let Totals { better, equal, worse, slowest_task, slowest_seconds, .. } = totals;
    let memory = totals.most_memory_mb.map(|most| format!("; most memory: {most:.0} MB"));
    let mut lines = vec![
        format!("This run on {tasks} of {kind}: {total}{unchecked}"),
        format!("  {}", listed(counts)),
        format!(
            "  Slowest: {}, {slowest_seconds:.3} s{}",
            printable(slowest_task),
            memory.unwrap_or_default()
        ),
    ];
    if better + equal + worse > 0 {
        lines.insert(
            2,
            format!(
                "  Against the answers kept before: {better} better, {equal} equal, {worse} worse"
            ),
        );
    }
    lines
}

fn counts(totals: &Totals) -> [(usize, Grade); 6] {
    [
        (totals.accepted, Grade::Accepted),
        (totals.invalid, Grade::Invalid),
        (totals.over_time, Grade::OverTime),
        (totals.over_memory, Grade::OverMemory),
        (totals.crashed, Grade::Crashed),
        (totals.unjudged, Grade::Unjudged),
    ]
}

fn listed(counts: impl Iterator<Item = (usize, Grade)>) -> String {
    counts.map(|(count, grade)| format!("{count} {}", grade.words())).collect::<Vec<_>>().join(", ")
}

/// Only the best itself reads 100.00%.
pub(super) fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * if share < 1.0 { share.min(0.9999) } else { share })
}

/// Rounding to 12 digits hides the noise of adding decimals.
pub(super) fn sum(sum: f64) -> String {
    let digits = if sum.fract() == 0.0 { sum.to_string() } else { format!("{sum:.11e}") };
    // Adding 0 turns a negative zero into a plain one.
    (digits.parse().unwrap_or(sum) + 0.0).to_string()
}
