//! A comparison for scripts.

use serde_json::{Value, json};

use super::findings::{Findings, status};
use crate::report::compare::Row;

pub(super) fn json(findings: &Findings) -> Vec<Value> {
    let mut lines = Vec::new();
    for row in &findings.comparison.rows {
        lines.extend(findings.labels().map(|(side, label)| task(findings, row, side, label)));
    }
    lines.extend(findings.labels().map(|(side, label)| {
        let [valid, missing, invalid, skipped] = findings.counts(side);
        json!({
            "type": "side", "side": label, "valid": valid, "missing": missing, "invalid": invalid,
            "skipped": skipped, "untried": findings.untried(side), "sum": findings.sum(side),
            "points": findings.comparison.points(side), "verdicts": findings.verdicts(side),
            "params": findings.parameters(side),
        })
    }));
    for (side, label, pairing) in findings.challengers() {
        let about = |kind: &str, mut line: Value| {
            (line["type"], line["side"]) = (json!(kind), json!(label));
            line["baseline"] = json!(findings.baseline());
            line
        };
        let groups = pairing.groups(&findings.splits);
        lines.extend(groups.iter().map(|group| about("group", json!(group))));
        let mut pair = about("pair", json!(pairing.overall()));
        pair["geometric_mean"] = json!(pairing.geometric());
        pair["left_out"] = json!(pairing.left_out);
        pair["params"] = json!(findings.differences(side));
        pair["warnings"] = json!(pairing.inequalities());
        lines.push(pair);
    }
    lines
}

fn task(findings: &Findings, row: &Row, side: usize, label: &str) -> Value {
    let mark = &row.marks[side];
    let (status, reason) = status(&mark.outcome);
    let mut line = json!({
        "type": "task", "task": row.task, "kind": row.kind, "side": label, "status": status,
        "score": row.score(side), "ratio": ratio(row, side), "points": row.points(side),
        "reason": reason, "tried": mark.is_tried(), "seeds": mark.samples.len(),
        "verdict": mark.samples.iter().map(|sample| sample.verdict).max(),
    });
    for split in &findings.splits {
        line["features"][&split.feature] = json!(split.value(&row.task));
    }
    line
}

/// How many times as good as the baseline's a side's answer is: 0 if it failed, and None if it did
/// not try.
pub(super) fn ratio(row: &Row, side: usize) -> Option<f64> {
    let [baseline, own] = row.head_to_head([0, side]);
    (baseline > 0.0 && row.marks[side].is_tried()).then(|| own / baseline)
}
