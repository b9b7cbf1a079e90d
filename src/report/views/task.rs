//! One task's page: its kept answer, and its result in every run.

use serde::Serialize;

use super::figures::{TaskScore, text};
use super::items::Items;
use super::tasks::TaskRow;
use crate::report::assets::{Addresses, Asset, AssetType};
use crate::report::contest::Contest;
use crate::results::{Cause, Status};
use crate::solve::Score;
use crate::tasks::Features;

#[derive(Serialize)]
pub(super) struct TaskView<'a> {
    kept: TaskRow<'a>,
    /// What is wrong with the task or its kept answer.
    reason: Option<&'a str>,
    best: Option<String>,
    features: &'a Features,
    /// The tasks before and after it.
    neighbours: [Option<&'a str>; 2],
    /// The addresses of its text, and of its kind's visualiser.
    input: Option<String>,
    visualiser: Option<String>,
    /// The attempts, oldest first, and how many earlier ones are left out.
    attempts: Vec<Attempt<'a>>,
    omitted: usize,
    /// The step that is shown unless the reader chooses.
    opening: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Attempt<'a> {
    step: usize,
    status: Status,
    /// None if it did not finish the task, or if the task has changed since.
    result: Option<TaskScore>,
    is_outdated: bool,
    /// The new best that it left. It is all that is known of a tuning or of a purchase.
    gained: Option<String>,
    /// The kept score after it.
    kept: Option<String>,
    is_new_best: bool,
    failure: Option<&'a str>,
    solver: Option<&'a str>,
    host: Option<&'a str>,
}

pub(super) fn of<'a>(
    contest: &'a Contest,
    place: usize,
    most: usize,
    addresses: &dyn Addresses,
) -> TaskView<'a> {
    let (files, state) = (&contest.folder.tasks, &contest.tasks[place]);
    let attempt = |step: usize| {
        let (_, visit) = contest.visit(step, place)?;
        let so_far = &state.changes[..state.changes.partition_point(|it| it.step <= step)];
        let own_gain = so_far.last().filter(|it| (it.step, it.cause) == (step, Cause::Run));
        Some(Attempt {
            step,
            status: visit.status,
            result: contest.result(step, place).and_then(|(task, it)| TaskScore::of(task, &it)),
            is_outdated: visit.digest.is_some() && visit.digest != state.kept.digest,
            gained: own_gain
                .map_or_else(|| text(&visit.gained), |gain| text(&gain.to))
                .filter(|_| visit.digest == state.kept.digest),
            kept: so_far.last().and_then(|change| text(&change.to)),
            is_new_best: own_gain.is_some(),
            failure: visit.failure().map(|(cause, ..)| cause.as_str()),
            solver: visit.details.as_ref().and_then(|it| it.solver.as_deref()),
            host: visit.details.as_ref().and_then(|it| it.host.as_deref()),
        })
    };
    let steps = (0..contest.steps.len()).filter(|&step| contest.visit(step, place).is_some());
    let (count, opening) = (steps.clone().count(), Items::opening(contest, place));
    let listed =
        steps.enumerate().filter(|&(at, step)| count - at <= most || Some(step) == opening);
    let attempts: Vec<_> = listed.filter_map(|(_, step)| attempt(step)).collect();
    TaskView {
        kept: TaskRow::of(contest, place, usize::MAX, addresses),
        reason: state.kept.reason.as_deref(),
        best: state.task.as_ref().and_then(|task| task.baseline.best()).map(Score::to_string),
        features: &state.kept.features,
        neighbours: [place.checked_sub(1), Some(place + 1)].map(|at| Some(&*files.get(at?)?.name)),
        input: addresses.of(Asset::new(AssetType::Task, (contest, place), None)),
        visualiser: addresses.visualiser(&files[place]),
        omitted: count - attempts.len(),
        attempts,
        opening,
    }
}
