//! Prints a comparison as sentences and tables.

use super::findings::{Findings, SideLine, status};
use crate::base::printable;
use crate::cli::render::output::{or_dash, table, table_without_empty};
use crate::cli::render::own_result::total;
use crate::cli::render::words::{counted, rounded};
use crate::results::{Attempt, Basis, Comparison, Conclusion, Estimate, Pairing, Total};
use crate::solve::Formula;

const WORST_LOSSES: usize = 10;
/// The missing answers that are named for each side. Invalid ones are all named.
const MISSING_SHOWN: usize = 20;

pub(super) fn render(findings: &Findings) -> String {
    let mut sections = vec![sides(findings)];
    for (side, label, pairing) in findings.challengers() {
        let (labels, overall) = ([findings.baseline(), label], pairing.overall());
        let mut lines = verdict(&overall, pairing, labels.map(printable));
        lines.extend(left_out(pairing).into_iter().chain(parameters(findings, side)));
        sections.push(lines.join("\n"));
        sections.extend((overall.tasks > 0).then(|| groups(findings, pairing, overall, labels)));
        sections.extend(data(pairing, labels));
        sections.extend(losses(pairing, side, labels));
    }
    sections.extend(gaps(findings));
    sections.join("\n\n")
}

fn sides(findings: &Findings) -> String {
    let rows = findings.labels().map(|(side, label)| {
        let SideLine { valid, missing, invalid, skipped, untried, sum, points, verdicts, .. } =
            findings.side(side);
        let verdicts = verdicts.iter().map(|(it, count)| format!("{count} {}", it.words()));
        vec![
            label.into(),
            valid.to_string(),
            (missing - untried + invalid).to_string(),
            or_dash(Some(untried + skipped).filter(|&count| count > 0)),
            or_dash(sum),
            or_dash(points),
            verdicts.collect::<Vec<_>>().join(", "),
        ]
    });
    let headings = ["side", ">valid", ">missing or invalid", ">not tried", ">sum", ">points", ""];
    table_without_empty(&headings, 0, rows.collect())
}

fn verdict(
    comparison: &Comparison,
    pairing: &Pairing,
    [baseline, side]: [String; 2],
) -> Vec<String> {
    let headline = match comparison.verdict {
        _ if comparison.tasks == 0 => {
            return vec![format!("{side} and {baseline} have no task in common.")];
        }
        Conclusion::Better => format!("{side} is better than {baseline}."),
        Conclusion::Worse => format!("{side} is worse than {baseline}."),
        Conclusion::Unclear => format!("No clear difference between {side} and {baseline}."),
    };
    let formula = match comparison.formula {
        Formula::Relative => "By the share of the best score",
        Formula::Sum => "By the sum",
        Formula::Rank => "By rank",
        Formula::Points => "By the points",
    };
    let [theirs, ours] = comparison.totals.map(total_in_full);
    let tasks = counted(comparison.tasks, "task");
    let totals = format!("{formula}, on {tasks}: {side} {ours}, {baseline} {theirs}.");
    let describe = |estimate: Estimate, basis: &str| match interval(estimate) {
        Some(interval) => format!("{} (95% interval {interval}{basis})", ratio(estimate)),
        None => format!("{} (too few differences for an interval)", ratio(estimate)),
    };
    let mean = comparison.mean.map(|mean| {
        let mean = match comparison.basis {
            Basis::Tasks => describe(mean, ""),
            Basis::Seeds => describe(mean, " from the seeds, for these tasks only"),
            Basis::Failures => {
                return match comparison.totals.iter().any(|total| total.void) {
                    true => "A failure voids a run, so the failures decide.",
                    false => "A failure would flatter this sum, so the failures decide.",
                }
                .into();
            }
        };
        format!("Mean ratio {mean}; above 1 favours {side}, and a failure is never a gain.")
    });
    let except = match pairing.without_ratio() {
        0 => String::new(),
        count => format!(", without {} on which a share is 0", counted(count, "task")),
    };
    let geometric = pairing
        .geometric()
        .map(|it| format!("Geometric mean where both answered{except}: {}.", describe(it, "")));
    [Some(headline), Some(totals), mean, geometric].into_iter().flatten().collect()
}

/// A total by its formula, with the sum and the failures behind it.
fn total_in_full(it: Total) -> String {
    let sum = it.sum.filter(|_| it.formula != Formula::Sum).map(|sum| format!("sum {sum}"));
    let failed = (it.failed > 0).then(|| format!("{} failed", it.failed));
    let remarks = sum.into_iter().chain(failed).collect::<Vec<_>>().join(", ");
    if remarks.is_empty() { total(&it) } else { format!("{} ({remarks})", total(&it)) }
}

fn left_out(pairing: &Pairing) -> Option<String> {
    let tasks = counted(pairing.left_out, "task");
    (pairing.left_out > 0).then(|| format!("{tasks} left out, which only one of them tried."))
}

fn parameters(findings: &Findings, side: usize) -> Option<String> {
    let change = |(name, values): (String, [Option<String>; 2])| {
        let [old, new] = values.map(|value| value.unwrap_or("unset".into()));
        printable(&format!("{name} {old} -> {new}"))
    };
    let changes: Vec<_> = findings.differences(side).into_iter().map(change).collect();
    (!changes.is_empty()).then(|| format!("Parameters: {}", changes.join(", ")))
}

/// Three decimals, or as many as it takes to tell the ratio from 1, up to eight.
fn decimals(estimate: Estimate) -> usize {
    let figures = estimate.interval.into_iter().flatten().chain([estimate.gain]);
    let reach = figures.map(f64::abs).fold(0.0, f64::max);
    if reach == 0.0 { 3 } else { (1.0 - reach.log10().floor()).clamp(3.0, 8.0) as usize }
}

fn ratio(estimate: Estimate) -> String {
    format!("{:.*}", decimals(estimate), estimate.ratio())
}

fn interval(estimate: Estimate) -> Option<String> {
    let decimals = decimals(estimate);
    estimate.ratio_interval().map(|[low, high]| format!("{low:.decimals$} to {high:.decimals$}"))
}

fn groups(
    findings: &Findings,
    pairing: &Pairing,
    overall: Comparison,
    labels: [&str; 2],
) -> String {
    let row = |name: String, comparison: Comparison| {
        let Comparison { tasks, wins, ties, losses, points, mean, totals, .. } = comparison;
        let mut row = vec![name];
        row.extend([tasks, wins, ties, losses].map(|count| count.to_string()));
        row.extend(totals.iter().map(total));
        row.push(or_dash(points.map(|points| format!("{points:+}"))));
        let mean = mean.filter(|_| comparison.basis != Basis::Failures);
        row.push(or_dash(mean.map(ratio)));
        row.push(or_dash(mean.and_then(interval)));
        let by = if comparison.basis == Basis::Failures { ", by failures" } else { "" };
        row.push(match comparison.verdict {
            Conclusion::Better => format!("better{by}"),
            Conclusion::Worse => format!("worse{by}"),
            Conclusion::Unclear => String::new(),
        });
        row
    };
    let groups = pairing.groups(&findings.splits).into_iter();
    let groups = groups.map(|it| row(format!("{} {}", it.by, it.group), it.comparison));
    let [baseline, side] = labels.map(|label| format!(">{}", printable(label)));
    let headings = [
        "",
        ">tasks",
        ">wins",
        ">ties",
        ">losses",
        &baseline,
        &side,
        ">points",
        ">ratio",
        "95% interval",
        "",
    ];
    table_without_empty(
        &headings,
        0,
        [row("all".into(), overall)].into_iter().chain(groups).collect(),
    )
}

/// The means of the numbers that the solvers reported.
fn data(pairing: &Pairing, labels: [&str; 2]) -> Option<String> {
    let means = pairing.data_means();
    let row = |(name, means): (&&str, &[Option<f64>; 2])| {
        [name.to_string()].into_iter().chain(means.map(|mean| or_dash(mean.map(rounded)))).collect()
    };
    let [baseline, side] = labels.map(|label| format!(">{}", printable(label)));
    (!means.is_empty()).then(|| table(&["mean of [DATA]", &baseline, &side], means.iter().map(row)))
}

fn losses(pairing: &Pairing, side: usize, labels: [&str; 2]) -> Option<String> {
    let losses = pairing.losses();
    let rows = losses.iter().take(WORST_LOSSES).map(|(row, loss)| {
        vec![
            row.task.name.clone(),
            or_dash(row.results[0].score()),
            or_dash(row.results[side].score()),
            ratio(Estimate { gain: loss - 1.0, interval: None }),
        ]
    });
    let [baseline, side] = labels.map(|label| format!(">{}", printable(label)));
    (!losses.is_empty()).then(|| table(&["worst losses", &baseline, &side, ">ratio"], rows))
}

/// The tasks for which a side has no valid answer.
fn gaps(findings: &Findings) -> Option<String> {
    let mut rows = Vec::new();
    for (side, label) in findings.labels() {
        let mut missing = 0;
        for (task, result) in findings.tasks.iter().map(|it| (&it.task.name, &it.results[side])) {
            if matches!(result.attempt, Attempt::Scored | Attempt::Untried(None)) {
                continue;
            }
            let is_invalid = matches!(result.attempt, Attempt::Invalid(_));
            missing += usize::from(!is_invalid);
            if is_invalid || missing <= MISSING_SHOWN {
                let (status, reason) = status(result);
                let status =
                    if matches!(result.attempt, Attempt::Untried(_)) { "left out" } else { status };
                let why = reason.map_or(status.into(), |reason| format!("{status}: {reason}"));
                rows.push(vec![task.into(), label.into(), why]);
            }
        }
        if missing > MISSING_SHOWN {
            let more = format!("and {} more", missing - MISSING_SHOWN);
            rows.push(vec![more, label.into(), "--csv and --json list them all".into()]);
        }
    }
    (!rows.is_empty()).then(|| table(&["no valid answer", "side", ""], rows))
}
