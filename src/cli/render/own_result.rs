//! A run's own results in words: for a task, and in total.

use super::words::{counted, rounded};
use crate::base::printable;
use crate::results::{ALL_KINDS, Baselines, Total, Totals};
use crate::solve::{Formula, Score};
use crate::store::{Sample, TrialRecord, Verdict};

/// The task's latest seed, with its share of the best score.
pub(crate) fn latest(total: &TrialRecord, baselines: &Baselines) -> Option<(Sample, f64)> {
    let sample = total.pooled.last().cloned().or_else(|| total.samples().pop())?;
    let share = baselines.share(total, sample.score.as_ref());
    Some((sample, share))
}

pub(crate) fn of_a_task(total: &TrialRecord, baselines: &Baselines) -> Option<String> {
    let (Sample { verdict, score, seconds, memory_mb, .. }, share) = latest(total, baselines)?;
    let unchecked = if total.unchecked { " unchecked" } else { "" };
    let scored = |score: Score| format!("{score}{unchecked}, {} of the best", percent(share));
    let parts = [
        score.map(scored),
        (verdict != Verdict::Accepted).then(|| verdict.words().into()),
        Some(format!("{seconds:.3} s")),
        memory_mb.map(|megabytes| format!("{megabytes:.0} MB")),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

/// A run's total by the contest's formula, as text.
pub(crate) fn total(total: &Total) -> String {
    match total.formula {
        _ if total.void => "void".into(),
        Formula::Sum => total.total.to_string(),
        Formula::Points => rounded(total.total.value()),
        Formula::Relative | Formula::Rank => percent(total.total.value()),
    }
}

/// The `type` of the JSON line with this kind's total.
pub(crate) fn total_type(kind: &str) -> &'static str {
    if kind == ALL_KINDS { "grand_total" } else { "total" }
}

/// The counts that are not 0, after that of the accepted.
pub(crate) fn verdicts(totals: &Totals) -> String {
    let counts =
        counts(totals).into_iter().filter(|&(count, it)| count > 0 || it == Verdict::Accepted);
    listed(counts)
}

pub(crate) fn lines(totals: &Totals) -> Vec<String> {
    let (relative, sum) = (percent(totals.relative), totals.sum);
    let total = match totals.formula {
        _ if totals.void => {
            format!("void, as a task failed (sum {sum}, {relative} of the best on average)")
        }
        Formula::Relative => format!("{relative} of the best on average (sum {sum})"),
        Formula::Sum => format!("sum {sum} ({relative} of the best on average)"),
        Formula::Points => format!("{} points (sum {sum})", total(totals)),
        Formula::Rank => format!("{} by rank among the latest runs (sum {sum})", total(totals)),
    };
    let (kind, tasks) = (printable(&totals.kind), counted(totals.tasks, "task"));
    let unchecked = if totals.unchecked { ", unchecked: the kind has no judge" } else { "" };
    let counts =
        counts(totals).into_iter().filter(|&(count, it)| count > 0 || it != Verdict::Unjudged);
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

fn counts(totals: &Totals) -> [(usize, Verdict); 6] {
    use Verdict::{Accepted, Crashed, Invalid, OverMemory, OverTime, Unjudged};
    [Accepted, Invalid, OverTime, OverMemory, Crashed, Unjudged]
        .map(|it| (totals.verdicts[&it], it))
}

fn listed(counts: impl Iterator<Item = (usize, Verdict)>) -> String {
    counts
        .map(|(count, verdict)| format!("{count} {}", verdict.words()))
        .collect::<Vec<_>>()
        .join(", ")
}

/// A share as a percentage. Only the best itself is shown as 100.00%.
pub(crate) fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * if share < 1.0 { share.min(0.9999) } else { share })
}
