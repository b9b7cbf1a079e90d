//! A comparison for scripts and spreadsheets.

use serde_json::{Value, json};

use super::findings::{Findings, status};
use crate::report::compare::{Row, relative_scores};

pub(super) fn json(findings: &Findings) -> Vec<Value> {
    let Findings { labels, comparison, .. } = findings;
    let mut lines = Vec::new();
    for row in &comparison.rows {
        lines.extend(labels.iter().enumerate().map(|(side, label)| {
            let (status, reason) = status(&row.marks[side].outcome);
            json!({
                "type": "task", "task": row.task, "kind": row.kind, "side": label, "status": status,
                "score": row.score(side), "ratio": ratio(row, side), "points": row.points(side),
                "reason": reason,
            })
        }));
    }
    lines.extend(labels.iter().enumerate().map(|(side, label)| {
        let [valid, missing, invalid, skipped] = findings.counts(side);
        json!({
            "type": "side", "side": label, "valid": valid, "missing": missing, "invalid": invalid,
            "skipped": skipped, "points": comparison.points(side),
        })
    }));
    for (label, pairing) in findings.challengers() {
        let about = |kind: &str, mut line: Value| {
            (line["type"], line["side"]) = (json!(kind), json!(label));
            line["baseline"] = json!(labels[0]);
            line
        };
        lines.extend(pairing.groups().iter().map(|group| about("group", json!(group))));
        let mut pair = about("pair", json!(pairing.overall()));
        pair["geometric_mean"] = json!(pairing.geometric());
        pair["verdict"] = json!(pairing.verdict());
        pair["warnings"] = json!(pairing.inequalities());
        lines.push(pair);
    }
    lines
}

pub(super) fn csv(findings: &Findings) -> csv::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["task", "kind", "side", "status", "score", "ratio", "points", "reason"])?;
    for row in &findings.comparison.rows {
        for (side, label) in findings.labels.iter().enumerate() {
            let (status, reason) = status(&row.marks[side].outcome);
            table.serialize((
                as_text(&row.task),
                row.kind.as_deref().map(as_text),
                as_text(label),
                status,
                row.score(side),
                ratio(row, side),
                row.points(side),
                reason.map(as_text),
            ))?;
        }
    }
    Ok(table.into_inner().map_err(|cause| cause.into_error())?)
}

/// How many times as good as the baseline's a side's answer is; 0 if it has none.
fn ratio(row: &Row, side: usize) -> Option<f64> {
    let [baseline, own] = relative_scores(row.score(0), row.score(side));
    (baseline > 0.0).then(|| own / baseline)
}

/// Puts an apostrophe before text that a spreadsheet would take for a formula, number or date.
fn as_text(text: &str) -> String {
    let start = text.trim_start();
    let is_formula = start.starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    let is_numeric = start.starts_with(|first: char| first.is_ascii_digit() || first == '.')
        && start.contains(|any: char| any.is_ascii_digit())
        && !start.contains(|any: char| any.is_alphabetic() && !"eE".contains(any));
    format!("{}{text}", if is_formula || is_numeric { "'" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_a_spreadsheet_would_change_are_marked() {
        for name in ["=1+1.desc", " @SUM(A1)", "-2", "0007", "1e5", "2026-01-02"] {
            assert_eq!(as_text(name), format!("'{name}"));
        }
        for name in ["prob-001.desc", "0007.in", "../answers", "."] {
            assert_eq!(as_text(name), name);
        }
    }
}
