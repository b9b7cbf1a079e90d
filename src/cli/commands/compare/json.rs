//! Prints a comparison as JSON lines, with the fields that `docs/json.md` lists.

use std::collections::BTreeMap;

use serde::Serialize;

use super::findings::{Findings, status};
use crate::base::Error;
use crate::cli::render::output;
use crate::report::diff::Changes;
use crate::results::{Comparison, Estimate, Group, TaskResults};
use crate::solve::Score;
use crate::store::Verdict;

#[derive(Serialize)]
#[serde(tag = "type", rename = "task")]
struct TaskLine<'a> {
    task: &'a str,
    kind: Option<&'a str>,
    side: &'a str,
    status: &'static str,
    score: Option<Score>,
    ratio: Option<f64>,
    points: Option<u64>,
    reason: Option<&'a str>,
    tried: bool,
    seeds: usize,
    verdict: Option<Verdict>,
    /// Those of `--by`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    features: BTreeMap<&'a str, Option<&'a str>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "group")]
struct GroupLine<'a> {
    baseline: &'a str,
    side: &'a str,
    #[serde(flatten)]
    group: Group,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "pair")]
struct PairLine<'a> {
    baseline: &'a str,
    side: &'a str,
    #[serde(flatten)]
    comparison: Comparison,
    geometric_mean: Option<Estimate>,
    geometric_left_out: usize,
    left_out: usize,
    params: Changes,
    data: BTreeMap<&'a str, [Option<f64>; 2]>,
    warnings: Vec<String>,
}

pub(super) fn print(findings: &Findings) -> Result<(), Error> {
    let sides = || 0..findings.sides.len();
    let tasks = findings.tasks.iter().flat_map(|task| sides().map(move |side| (task, side)));
    output::json_lines(tasks.map(|(task, side)| task_line(findings, task, side)))?;
    sides().try_for_each(|side| output::json(&findings.side(side)))?;
    let baseline = findings.baseline();
    for (place, side, pairing) in findings.challengers() {
        let mut groups = pairing.groups(&findings.splits).into_iter();
        groups.try_for_each(|group| output::json(&GroupLine { baseline, side, group }))?;
        output::json(&PairLine {
            baseline,
            side,
            comparison: pairing.overall(),
            geometric_mean: pairing.geometric(),
            geometric_left_out: pairing.without_ratio(),
            left_out: pairing.left_out,
            params: findings.differences(place),
            data: pairing.data_means(),
            warnings: pairing.inequalities(),
        })?;
    }
    Ok(())
}

fn task_line<'a>(findings: &'a Findings, results: &'a TaskResults, side: usize) -> TaskLine<'a> {
    let (task, result) = (&results.task, &results.results[side]);
    let (status, reason) = status(result);
    TaskLine {
        task: &task.name,
        kind: Some(task.kind.as_str()).filter(|kind| !kind.is_empty()),
        side: &findings.sides[side].label,
        status,
        score: result.score(),
        ratio: results.ratio([0, side]),
        points: results.points(side),
        reason,
        tried: result.is_tried(),
        seeds: result.samples().len(),
        verdict: result.verdict(),
        features: findings.splits.iter().map(|it| (&*it.feature, it.value(&task.name))).collect(),
    }
}
