//! The kept answers of one kind: their total now, and after each command, merge and loss.

use serde::Serialize;

use super::items::{ItemType, Items};
use super::tasks::{points_of, ratio_to_rival};
use crate::report::contest::{Contest, Kind, Step};
use crate::results::{self, Cause, Gaps, KeptTotal, StatusCounts, geometric_mean, sum_of_points};
use crate::solve::Goal;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct KeptAnswers<'a> {
    kind: &'a str,
    tasks: usize,
    answered: usize,
    /// None where scores do not add up.
    total: Option<String>,
    highest_is_best: bool,
    unchecked: bool,
    /// The total by the key `points`.
    points: Option<f64>,
    /// The gaps to the scores of the key `reference`.
    gaps: Option<Gaps>,
    rival: Option<Rival>,
    history: Vec<Point>,
}

/// The kept answers against those of `--against`.
#[derive(Serialize)]
struct Rival {
    /// The geometric mean ratio, and the tasks that it covers.
    ratio: Option<f64>,
    tasks: usize,
    /// The tasks whose ratio is 0.
    lacking: usize,
}

#[derive(Serialize)]
struct Point {
    cause: Cause,
    /// The command's first step, how many it has, and what it is.
    step: usize,
    runs: usize,
    r#type: Option<ItemType>,
    total: String,
    points: Option<f64>,
    answered: usize,
    /// For a run, the counts that `history` gives. For several runs, each task counts once. For any
    /// other cause, `new` counts the answers that were added or removed, and `improved` those that
    /// were replaced.
    #[serde(flatten)]
    counts: StatusCounts,
    /// By how much the replaced answers moved the total, and that as a part of the total before.
    change: String,
    part: Option<f64>,
}

impl<'a> KeptAnswers<'a> {
    pub(super) fn of(contest: &Contest, kind: &'a Kind) -> Self {
        let states = || kind.places.iter().map(|&place| &contest.tasks[place]);
        let files = || kind.places.iter().map(|&place| &contest.folder.tasks[place]);
        let scores = || states().map(|state| state.kept.score.as_ref());
        let KeptTotal { tasks, answered, sum } = KeptTotal::of(scores());
        let (items, firsts) = (Items::of(contest, kind), first_steps(&contest.steps));
        let steps_at = |point: &results::Point| {
            let steps = point.step..firsts.partition_point(|&first| first <= point.step);
            Some(steps).filter(|_| point.cause == Cause::Run)
        };
        let point = |point: results::Point| Point {
            cause: point.cause,
            step: point.step,
            runs: steps_at(&point).map_or(0, |steps| steps.len()),
            r#type: steps_at(&point).and_then(|_| Some(items.item_of(point.step)?.r#type)),
            total: point.kept.sum.unwrap_or_default().to_string(),
            points: point.points,
            answered: point.kept.answered,
            counts: match steps_at(&point).and_then(|steps| items.counts(&Vec::from_iter(steps))) {
                Some(counts) => counts,
                None => StatusCounts {
                    new: point.added_or_removed,
                    improved: point.replaced,
                    failed: 0,
                },
            },
            change: point.difference.to_string(),
            part: point.part,
        };
        let changes: Vec<_> = states().map(|it| (it.task.as_ref(), &it.changes[..])).collect();
        let first_of = |step: usize| firsts.get(step).copied().unwrap_or(step);
        let history = results::progress(&changes, kind.activity.keys().copied(), first_of);
        let ratios = files().zip(states()).filter_map(|(file, it)| ratio_to_rival(file, &it.kept));
        let ratios: Vec<_> = ratios.collect();
        let lacking = ratios.iter().filter(|&&ratio| ratio == 0.0).count();
        Self {
            kind: &kind.name,
            tasks,
            answered,
            total: sum.map(|sum| sum.to_string()),
            highest_is_best: kind.goal == Goal::Max,
            unchecked: answered > 0 && files().any(|file| file.kind.scoring().is_claimed()),
            points: sum_of_points(states().map(points_of)),
            gaps: Gaps::of(scores().zip(files())),
            rival: (!ratios.is_empty()).then(|| Rival {
                tasks: ratios.len() - lacking,
                ratio: geometric_mean(ratios).map(|mean| mean.ratio()),
                lacking,
            }),
            history: history.into_iter().map(point).collect(),
        }
    }
}

/// For each step, the index at which its command's unbroken sequence of steps begins.
fn first_steps(steps: &[Step]) -> Vec<usize> {
    let mut firsts = Vec::new();
    for together in steps.chunk_by(|one, other| one.command() == other.command()) {
        firsts.resize(firsts.len() + together.len(), firsts.len());
    }
    firsts
}
