//! A comparison for people.

use super::findings::{Findings, status};
use crate::base::printable;
use crate::cli::render::output::{or_dash, table};
use crate::cli::render::own_result::{percent, sum};
use crate::cli::render::words::counted;
use crate::report::compare::{Basis, Difference, Estimate, Pairing, Standing, Tally};
use crate::report::side::Outcome;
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
        sections.extend(losses(pairing, side, labels));
    }
    sections.extend(gaps(findings));
    sections.join("\n\n")
}

/// A table without the columns that say nothing.
fn pruned_table(headings: &[&str], rows: Vec<Vec<String>>) -> String {
    let is_used = |&at: &usize| rows.iter().any(|row| !matches!(&*row[at], "" | "-"));
    let used: Vec<_> = (0..headings.len()).filter(is_used).collect();
    let cells = rows.iter().map(|row| used.iter().map(|&at| row[at].clone()).collect());
    table(&used.iter().map(|&at| headings[at]).collect::<Vec<_>>(), cells)
}

fn sides(findings: &Findings) -> String {
    let rows = findings.labels().map(|(side, label)| {
        let ([valid, missing, invalid, skipped], untried) =
            (findings.counts(side), findings.untried(side));
        let verdicts = findings.verdicts(side).into_iter();
        let verdicts = verdicts.map(|(verdict, count)| format!("{count} {}", verdict.words()));
        vec![
            label.into(),
            valid.to_string(),
            (missing - untried + invalid).to_string(),
            or_dash(Some(untried + skipped).filter(|&count| count > 0)),
            or_dash(findings.sum(side).map(sum)),
            or_dash(findings.comparison.points(side)),
            verdicts.collect::<Vec<_>>().join(", "),
        ]
    });
    let headings = ["side", ">valid", ">missing or invalid", ">not tried", ">sum", ">points", ""];
    pruned_table(&headings, rows.collect())
}

fn verdict(tally: &Tally, pairing: &Pairing, [baseline, side]: [String; 2]) -> Vec<String> {
    let headline = match tally.verdict {
        _ if tally.tasks == 0 => {
            return vec![format!("{side} and {baseline} have no task in common.")];
        }
        Difference::Better => format!("{side} is better than {baseline}."),
        Difference::Worse => format!("{side} is worse than {baseline}."),
        Difference::Unclear => format!("No clear difference between {side} and {baseline}."),
    };
    let formula = match tally.formula {
        Formula::Relative => "By the share of the best score",
        Formula::Sum => "By the sum",
        Formula::Rank => "By rank",
    };
    let [theirs, ours] = tally.totals.map(|it| standing(it, tally.formula));
    let tasks = counted(tally.tasks, "task");
    let totals = format!("{formula}, on {tasks}: {side} {ours}, {baseline} {theirs}.");
    let describe = |estimate: Estimate, basis: &str| match interval(estimate) {
        Some(interval) => format!("{} (95% interval {interval}{basis})", ratio(estimate)),
        None => format!("{} (too few differences for an interval)", ratio(estimate)),
    };
    let mean = tally.mean.map(|mean| {
        let mean = match tally.basis {
            Basis::Tasks => describe(mean, ""),
            Basis::Seeds => describe(mean, " from the seeds, for these tasks only"),
            Basis::Failures => {
                return "A failure would flatter this sum, so the side that fails less wins."
                    .into();
            }
        };
        format!("Mean ratio {mean}; above 1 favours {side}, and a failure is never a gain.")
    });
    let geometric = pairing
        .geometric()
        .map(|it| format!("Geometric mean where both answered: {}.", describe(it, "")));
    [Some(headline), Some(totals), mean, geometric].into_iter().flatten().collect()
}

fn total(standing: Standing, formula: Formula) -> String {
    if formula == Formula::Sum { sum(standing.total) } else { percent(standing.total) }
}

fn standing(standing: Standing, formula: Formula) -> String {
    let added =
        standing.sum.filter(|_| formula != Formula::Sum).map(|it| format!("sum {}", sum(it)));
    let failed = (standing.failed > 0).then(|| format!("{} failed", standing.failed));
    let remarks = added.into_iter().chain(failed).collect::<Vec<_>>().join(", ");
    let total = total(standing, formula);
    if remarks.is_empty() { total } else { format!("{total} ({remarks})") }
}

fn left_out(pairing: &Pairing) -> Option<String> {
    let tasks = counted(pairing.left_out, "task");
    (pairing.left_out > 0).then(|| format!("{tasks} left out, which only one of them tried."))
}

fn parameters(findings: &Findings, side: usize) -> Option<String> {
    let change = |(name, values): (&str, [Option<&str>; 2])| {
        let [old, new] = values.map(|value| value.unwrap_or("unset"));
        printable(&format!("{name} {old} -> {new}"))
    };
    let changes: Vec<_> = findings.differences(side).into_iter().map(change).collect();
    (!changes.is_empty()).then(|| format!("Parameters: {}", changes.join(", ")))
}

/// Three decimals, or as many as it takes to tell the ratio from 1, up to eight.
fn decimals(estimate: Estimate) -> usize {
    let figures = estimate.interval.into_iter().flatten().chain([estimate.ratio]);
    let reach = figures.map(|it| (it - 1.0).abs()).fold(0.0, f64::max);
    if reach == 0.0 { 3 } else { (1.0 - reach.log10().floor()).clamp(3.0, 8.0) as usize }
}

fn ratio(estimate: Estimate) -> String {
    format!("{:.*}", decimals(estimate), estimate.ratio)
}

fn interval(estimate: Estimate) -> Option<String> {
    let decimals = decimals(estimate);
    estimate.interval.map(|[low, high]| format!("{low:.decimals$} to {high:.decimals$}"))
}

fn groups(findings: &Findings, pairing: &Pairing, overall: Tally, labels: [&str; 2]) -> String {
    let row = |name: String, tally: Tally| {
        let Tally { tasks, wins, ties, losses, points, mean, formula, totals, .. } = tally;
        let mut row = vec![name];
        row.extend([tasks, wins, ties, losses].map(|count| count.to_string()));
        row.extend(totals.map(|standing| total(standing, formula)));
        row.push(or_dash(points.map(|points| format!("{points:+}"))));
        let mean = mean.filter(|_| tally.basis != Basis::Failures);
        row.push(or_dash(mean.map(ratio)));
        row.push(or_dash(mean.and_then(interval)));
        let by = if tally.basis == Basis::Failures { ", by failures" } else { "" };
        row.push(match tally.verdict {
            Difference::Better => format!("better{by}"),
            Difference::Worse => format!("worse{by}"),
            Difference::Unclear => String::new(),
        });
        row
    };
    let groups = pairing.groups(&findings.splits).into_iter();
    let groups = groups.map(|it| row(format!("{} {}", it.by, it.group), it.tally));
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
    pruned_table(&headings, [row("all".into(), overall)].into_iter().chain(groups).collect())
}

fn losses(pairing: &Pairing, side: usize, labels: [&str; 2]) -> Option<String> {
    let losses = pairing.losses();
    let rows = losses.iter().take(WORST_LOSSES).map(|(row, share)| {
        vec![
            row.task.clone(),
            or_dash(row.score(0)),
            or_dash(row.score(side)),
            ratio(Estimate { ratio: *share, interval: None }),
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
        let is_gap = |it: &Outcome| !matches!(it, Outcome::Scored(_) | Outcome::Untried(None));
        for (task, outcome) in findings.comparison.outcomes(side).filter(|it| is_gap(it.1)) {
            let is_invalid = matches!(outcome, Outcome::Invalid(_));
            missing += usize::from(!is_invalid);
            if is_invalid || missing <= MISSING_SHOWN {
                let (status, reason) = status(outcome);
                let status =
                    if matches!(outcome, Outcome::Untried(_)) { "left out" } else { status };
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
