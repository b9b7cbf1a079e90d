//! The table of tasks: each one's kept answer, and how it came about.

use std::collections::BTreeSet;

use serde::Serialize;

use super::figures::{TaskScore, text};
use super::items::Items;
use crate::report::assets::{Addresses, AnswerLinks};
use crate::report::contest::{Contest, KeptAnswer, TaskState};
use crate::results::{ALL_KINDS, Attempt, Cause, Change, SideResult, Task, TaskResults, gap};
use crate::solve::Goal;
use crate::tasks::{KeptState, TaskFile};

/// A row lists its gains in this many of the latest steps, and always its last gain.
const STEPS_WITH_GAINS: usize = 20;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TasksView<'a> {
    /// From this step on, the rows list every gain.
    gains_from: usize,
    /// The steps whose results the rows have as `latest`.
    latest: BTreeSet<usize>,
    rows: Vec<TaskRow<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TaskRow<'a> {
    task: &'a str,
    kind: &'a str,
    highest_is_best: bool,
    size: Option<(usize, usize)>,
    state: &'static str,
    score: Option<String>,
    unchecked: bool,
    purchases: &'a str,
    /// The named solver that found the kept answer.
    solver: Option<&'a str>,
    points: Option<f64>,
    /// Its score in the table of the key `reference`.
    reference: Option<String>,
    gap: Option<f64>,
    /// Its score in the side of `--against`.
    rival: Option<String>,
    ratio: Option<f64>,
    /// Its result in the run that the pages open with.
    latest: Option<TaskScore>,
    /// Oldest first.
    gains: Vec<Gain>,
    #[serde(flatten)]
    links: AnswerLinks,
}

#[derive(Serialize)]
struct Gain {
    step: usize,
    /// Whether it came from no recorded run, as after a merge.
    arrived: bool,
    from: Option<String>,
    to: Option<String>,
    /// The change as a part of the score before.
    share: Option<f64>,
}

pub(super) fn of<'a>(contest: &'a Contest, addresses: &dyn Addresses) -> TasksView<'a> {
    let gains_from = contest.steps.len().saturating_sub(STEPS_WITH_GAINS);
    let row = |place| TaskRow::of(contest, place, gains_from, addresses);
    let mut rows: Vec<_> = (0..contest.tasks.len()).map(row).collect();
    let mut latest = BTreeSet::new();
    for kind in contest.kinds.iter().filter(|kind| kind.name != ALL_KINDS) {
        let items = Items::of(contest, kind);
        let Some(step) = items.headline().filter(|&step| items.is_own(step)) else { continue };
        latest.insert(step);
        for &place in &kind.places {
            let result = contest.result(step, place);
            rows[place].latest = result.and_then(|(task, result)| TaskScore::of(task, &result));
        }
    }
    TasksView { gains_from, latest, rows }
}

impl<'a> TaskRow<'a> {
    pub(super) fn of(
        contest: &'a Contest,
        place: usize,
        gains_from: usize,
        addresses: &dyn Addresses,
    ) -> Self {
        let (file, state) = (&contest.folder.tasks[place], &contest.tasks[place]);
        let kept = &*state.kept;
        let gains_from = state.gains().next_back().map_or(0, |last| last.step.min(gains_from));
        let gain = |change: &Change| Gain {
            step: change.step,
            arrived: change.cause == Cause::Arrival,
            from: text(&change.from),
            to: text(&change.to),
            share: change.part(),
        };
        Self {
            task: &file.name,
            kind: file.kind.name(),
            highest_is_best: file.kind.goal() == Some(Goal::Max),
            size: kept.size,
            state: match kept.state {
                KeptState::Valid => "valid",
                KeptState::Proved => "proved",
                KeptState::Unconfirmed => "unconfirmed",
                KeptState::Missing => "no answer",
                KeptState::Invalid => "invalid",
                KeptState::Error => "error",
            },
            score: text(&kept.score),
            unchecked: kept.score.is_some() && file.kind.scoring().is_claimed(),
            purchases: &kept.purchases,
            solver: kept.holder.0.as_deref(),
            points: points_of(state),
            reference: text(&file.reference),
            gap: kept
                .score
                .as_ref()
                .zip(file.reference.as_ref())
                .and_then(|(own, it)| gap(own, it)),
            rival: rival_in_words(kept),
            ratio: ratio_to_rival(file, kept),
            latest: None,
            gains: state.gains().filter(|it| it.step >= gains_from).map(gain).collect(),
            links: AnswerLinks::of((contest, place), None, addresses),
        }
    }
}

pub(super) fn points_of(state: &TaskState) -> Option<f64> {
    state.task.as_ref()?.points(state.kept.score.as_ref())
}

/// Above 1 where the kept answer beats that of `--against`, and 0 where there is none.
pub(super) fn ratio_to_rival(file: &TaskFile, kept: &KeptAnswer) -> Option<f64> {
    let rival = kept.rival.clone().filter(|rival| rival.score().is_some())?;
    let own = match kept.score.clone() {
        Some(score) => SideResult::scored("", score),
        None => SideResult::unscored("", Attempt::Missing(None)),
    };
    TaskResults::new(Task::listed(file), vec![rival, own]).ratio([0, 1])
}

/// The score of `--against` as text, with its purchases if they are known and differ from the kept
/// answer's.
fn rival_in_words(kept: &KeptAnswer) -> Option<String> {
    let rival = kept.rival.as_ref()?;
    if let Attempt::Invalid(_) = rival.attempt {
        return Some("invalid".into());
    }
    let score = rival.score()?;
    Some(match rival.purchases.as_deref().filter(|it| *it != kept.purchases) {
        None => score.to_string(),
        Some("") => format!("{score}, nothing bought"),
        Some(bought) => format!("{score}, bought {bought}"),
    })
}
