//! A comparison for people.

use super::findings::{Findings, status};
use crate::base::printable;
use crate::cli::output::{or_dash, table};
use crate::report::compare::{Estimate, Pairing, Tally, Verdict};
use crate::report::side::Outcome;

const WORST_LOSSES: usize = 10;
/// The missing answers that are named for each side. Invalid ones are all named.
const MISSING_SHOWN: usize = 20;

pub(super) fn render(findings: &Findings) -> String {
    let mut sections = vec![sides(findings)];
    for (side, (label, pairing)) in (1..).zip(findings.challengers()) {
        let labels = [findings.labels[0].as_str(), label];
        sections.push(verdict(pairing, labels));
        sections.push(groups(pairing));
        sections.extend(losses(pairing, side, labels));
    }
    sections.extend(gaps(findings));
    sections.join("\n\n")
}

fn sides(findings: &Findings) -> String {
    let rows = findings.labels.iter().enumerate().map(|(side, label)| {
        let mut row = vec![label.clone()];
        row.extend(findings.counts(side)[..3].iter().map(usize::to_string));
        row.push(or_dash(findings.comparison.points(side)));
        row
    });
    table(&["side", ">valid", ">missing", ">invalid", ">points"], rows)
}

fn verdict(pairing: &Pairing, labels: [&str; 2]) -> String {
    let [baseline, side] = labels.map(printable);
    let headline = match pairing.verdict() {
        Verdict::Better => format!("{side} is better than {baseline}."),
        Verdict::Worse => format!("{side} is worse than {baseline}."),
        Verdict::Unclear => format!("No clear difference between {side} and {baseline}."),
    };
    let describe = |estimate: Estimate| match interval(estimate) {
        Some(interval) => format!("{:.3} (95% interval {interval})", estimate.ratio),
        None => format!("{:.3} (too few differences for an interval)", estimate.ratio),
    };
    let mean = pairing.overall().mean.map(describe);
    let mean = mean
        .map(|it| format!("Mean ratio {it}; above 1 favours {side}, and no answer counts as 0."));
    let geometric = pairing
        .geometric()
        .map(|it| format!("Geometric mean where both answered: {}.", describe(it)));
    [Some(headline), mean, geometric].into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn interval(estimate: Estimate) -> Option<String> {
    estimate.interval.map(|[low, high]| format!("{low:.3} to {high:.3}"))
}

fn groups(pairing: &Pairing) -> String {
    let row = |name: String, Tally { tasks, wins, ties, losses, points, mean }: Tally| {
        let mut row = vec![name];
        row.extend([tasks, wins, ties, losses].map(|count| count.to_string()));
        row.push(or_dash(points.map(|points| format!("{points:+}"))));
        row.push(or_dash(mean.map(|mean| format!("{:.3}", mean.ratio))));
        row.push(or_dash(mean.and_then(interval)));
        row
    };
    let groups =
        pairing.groups().into_iter().map(|it| row(format!("{} {}", it.by, it.group), it.tally));
    let rows = [row("all".into(), pairing.overall())].into_iter().chain(groups);
    table(&["", ">tasks", ">wins", ">ties", ">losses", ">points", ">ratio", "95% interval"], rows)
}

fn losses(pairing: &Pairing, side: usize, labels: [&str; 2]) -> Option<String> {
    let losses = pairing.losses();
    let rows = losses.iter().take(WORST_LOSSES).map(|(row, share)| {
        vec![
            row.task.clone(),
            or_dash(row.score(0)),
            or_dash(row.score(side)),
            format!("{share:.3}"),
        ]
    });
    let [baseline, side] = labels.map(|label| format!(">{}", printable(label)));
    (!losses.is_empty()).then(|| table(&["worst losses", &baseline, &side, ">ratio"], rows))
}

/// The tasks for which a side has no valid answer.
fn gaps(findings: &Findings) -> Option<String> {
    let mut rows = Vec::new();
    for (side, label) in findings.labels.iter().enumerate() {
        let mut missing = 0;
        for (task, outcome) in
            findings.comparison.outcomes(side).filter(|it| it.1.score().is_none())
        {
            let is_invalid = matches!(outcome, Outcome::Invalid(_));
            missing += usize::from(!is_invalid);
            if is_invalid || missing <= MISSING_SHOWN {
                let (status, reason) = status(outcome);
                let why = reason.map_or(status.into(), |reason| format!("{status}: {reason}"));
                rows.push(vec![task.into(), label.clone(), why]);
            }
        }
        if missing > MISSING_SHOWN {
            let more = format!("and {} more", missing - MISSING_SHOWN);
            rows.push(vec![more, label.clone(), "--csv and --json list them all".into()]);
        }
    }
    (!rows.is_empty()).then(|| table(&["no valid answer", "side", ""], rows))
}
