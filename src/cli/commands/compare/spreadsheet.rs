//! Prints a comparison as CSV. A spreadsheet that opens it never takes a user's text for a formula,
//! a number or a date.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::findings::{Findings, status};
use crate::results::Group;

const COLUMNS: [&str; 8] = ["task", "kind", "side", "status", "score", "ratio", "points", "reason"];
/// With `--by`, these follow, and then a column for each feature.
const GROUP_COLUMNS: [&str; 11] = [
    "by",
    "group",
    "tasks",
    "wins",
    "ties",
    "losses",
    "baseline_total",
    "total",
    "low",
    "high",
    "verdict",
];

/// Matches text that a spreadsheet would convert: the start of a formula or an error, a truth
/// value, or anything that looks like a number, a date or a time.
static CONVERTED: LazyLock<Regex> = LazyLock::new(|| {
    let months = "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|\
                  sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?";
    let part = format!(r"([\d\s.,:/()%$€£¥+-]|\d[et]|\d\s*[ap]m?|{months})");
    Regex::new(&format!(
        r"(?i)^[\t\r]|^\s*([=+@#-]|(true|false)\s*$|{part}*\d{part}*$|{part}*\d\s*[ap]m?$)"
    ))
    .expect("a valid pattern")
});

pub(super) fn csv(findings: &Findings) -> String {
    let Findings { tasks, splits, .. } = findings;
    let group_columns = if splits.is_empty() { &[][..] } else { &GROUP_COLUMNS };
    let features = splits.iter().map(|split| split.feature.as_str());
    let heading = COLUMNS.iter().chain(group_columns).copied().chain(features);
    let mut rows: Vec<Vec<String>> = vec![heading.map(text).collect()];
    for row in *tasks {
        rows.extend(findings.labels().map(|(side, label)| {
            let (status, reason) = status(&row.results[side]);
            let texts = [&row.task.name, &row.task.kind, label, status];
            let mut cells: Vec<_> = texts.map(text).into();
            cells.extend([
                plain(row.results[side].score()),
                plain(row.ratio([0, side])),
                plain(row.points(side)),
            ]);
            cells.push(text(reason.unwrap_or_default()));
            cells.extend(group_columns.iter().map(|_| String::new()));
            cells
                .extend(splits.iter().map(|it| text(it.value(&row.task.name).unwrap_or_default())));
            cells
        }));
    }
    for (_, label, pairing) in findings.challengers().filter(|_| !splits.is_empty()) {
        let groups = pairing.groups(splits).into_iter().filter(|group| group.feature);
        rows.extend(groups.map(|group| group_row(label, &group)));
    }
    let width = rows[0].len();
    rows.iter().map(|row| row.join(",") + &",".repeat(width - row.len()) + "\n").collect()
}

fn group_row(side: &str, Group { by, group, comparison, .. }: &Group) -> Vec<String> {
    let mut cells: Vec<_> = ["", "", side, "group", ""].map(text).into();
    cells.extend([
        plain(comparison.mean.map(|it| it.ratio())),
        plain(comparison.points),
        String::new(),
    ]);
    cells.extend([text(by), text(group)]);
    cells
        .extend([comparison.tasks, comparison.wins, comparison.ties, comparison.losses].map(plain));
    cells.extend(comparison.totals.map(|total| plain(total.total)));
    let interval = comparison.mean.and_then(|mean| mean.ratio_interval());
    cells.extend([0, 1].map(|end| plain(interval.map(|interval| interval[end]))));
    cells.push(plain(comparison.verdict));
    cells
}

/// A number or one of runner's own words, as JSON spells it.
fn plain(value: impl Serialize) -> String {
    let json = serde_json::to_string(&value).ok().filter(|json| json != "null");
    json.unwrap_or_default().trim_matches('"').into()
}

/// Puts an apostrophe before what a spreadsheet would convert, and quotes around what it might
/// split. The `csv` crate would quote for one separator only.
fn text(text: &str) -> String {
    let text = format!("{}{text}", if CONVERTED.is_match(text) { "'" } else { "" });
    match text.contains([',', ';', '\t', '"', '\r', '\n']) {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_a_spreadsheet_would_change_are_marked() {
        let formulas = ["=1+1.desc", " @SUM(A1)", "-2", "#N/A"];
        let numbers =
            ["0007", "1e5", "2026-01-02", "Dec-25", "3 March", "7pm", "TRUE", "$5", "(5)"];
        for name in formulas.into_iter().chain(numbers) {
            assert_eq!(text(name), format!("'{name}"));
        }
        for name in ["prob-001.desc", "0007.in", "../answers", ".", "may", "1 to 5", "true.txt"] {
            assert_eq!(text(name), name);
        }
    }

    #[test]
    fn any_separator_is_quoted() {
        assert_eq!(text("a;=1+1;.desc"), "\"a;=1+1;.desc\"");
        assert_eq!(text("=\"a\",b"), "\"'=\"\"a\"\",b\"");
    }
}
