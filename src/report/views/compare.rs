//! One run beside another, paired as `runner compare` pairs them; or one run alone.

use std::collections::BTreeMap;

use serde::Serialize;

use super::figures::{TaskScore, Versus};
use super::items::Items;
use super::runs::RunRow;
use super::where_by_feature::{self, Feature};
use super::worst::worst_places;
use crate::base::Error;
use crate::report::diff::RunDiff;
use crate::results::{NamedRuns, Pairing, Scoreboard, SideResult, TaskResults};
use crate::solve::Score;
use crate::store::RaceRecord;
use crate::tasks::Features;

/// The baseline's place among the sides, and the run's.
const SIDES: [usize; 2] = [1, 0];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CompareView<'a> {
    /// The steps that can be chosen, the latest first.
    choices: Vec<usize>,
    /// The run, and then its baseline if it has one. Every list of sides has this order.
    runs: Vec<RunRow<'a>>,
    versus: Option<Versus>,
    /// The race between the two, if there was one.
    race: Option<RaceRecord>,
    left_out: usize,
    warnings: Vec<String>,
    /// What changed from the baseline to the run.
    changes: Option<RunDiff>,
    /// The means of the `[DATA]` numbers: the baseline's, and the run's.
    data: BTreeMap<String, [Option<f64>; 2]>,
    /// The tasks that either side tried.
    tasks: Vec<TaskPair>,
    features: Vec<Feature>,
    /// The run's worst tasks, as indices into `tasks`.
    worst: Vec<usize>,
}

#[derive(Serialize)]
struct TaskPair {
    task: String,
    /// The task's own features, and those that the solvers reported.
    features: Features,
    best: Option<String>,
    results: Vec<Option<TaskScore>>,
    ratio: Option<f64>,
    /// 1 for a win, 0 for a tie and -1 for a loss.
    order: Option<i8>,
}

pub(super) fn of<'a>(
    items: &Items<'a>,
    (run, against): (usize, Option<usize>),
) -> Result<CompareView<'a>, Error> {
    let (contest, steps) = (items.contest, Vec::from_iter([run].into_iter().chain(against)));
    let scoreboard = Scoreboard::new(&contest.folder);
    let side = |&step: &usize| {
        let runs: Vec<_> = contest.steps[step].runs.iter().map(|(run, _)| run).collect();
        NamedRuns::of(&scoreboard, &runs)
    };
    let sides: Vec<_> = steps.iter().map(side).collect::<Result<_, _>>()?;
    let (mut places, mut tasks, mut features) = (Vec::new(), Vec::new(), Vec::<Features>::new());
    for &place in &items.kind.places {
        let (file, state) = (&contest.folder.tasks[place], &contest.tasks[place]);
        let Some(task) = &state.task else { continue };
        let results: Vec<_> = sides.iter().map(|side| side.result(file, task)).collect();
        if results.iter().any(SideResult::is_tried) {
            let records = sides.iter().rev().filter_map(|side| side.record(&task.name));
            let reported = records.flat_map(|(_, record)| record.data.clone());
            features.push(reported.chain(state.kept.features.clone()).collect());
            tasks.push(TaskResults::new(task.clone(), results));
            places.push(place);
        }
    }

    let pairing = against.map(|_| Pairing::new(&tasks, SIDES));
    let mut warnings = Vec::new();
    let changes =
        against.map(|against| RunDiff::of([against, run].map(|it| contest.steps[it].first())));
    let changes = changes.and_then(|it| it.map_err(|error| warnings.push(error.to_string())).ok());
    let race = items.item_of(run).and_then(|item| items.race(item));
    let by_feature = where_by_feature::features(&tasks, &features, pairing.as_ref());
    let worst = worst_places(contest, items.kind, run).into_iter();
    Ok(CompareView {
        choices: items.runs(),
        runs: steps.iter().map(|&step| RunRow::of(items, step)).collect(),
        versus: against.zip(pairing.as_ref()).map(|(step, it)| Versus::of(step, it)),
        race: race.filter(|race| items.sides_of(race).is_some_and(|sides| sides[..] == steps)),
        left_out: pairing.as_ref().map_or(0, |pairing| pairing.left_out),
        warnings,
        changes,
        data: (pairing.iter().flat_map(Pairing::data_means))
            .map(|(name, means)| (name.into(), means))
            .collect(),
        features: by_feature,
        worst: worst.filter_map(|place| places.binary_search(&place).ok()).collect(),
        tasks: tasks.iter().zip(features).map(TaskPair::of).collect(),
    })
}

impl TaskPair {
    fn of((pair @ TaskResults { task, results }, features): (&TaskResults, Features)) -> Self {
        let is_paired = results.len() > 1 && results.iter().all(SideResult::is_tried);
        Self {
            task: task.name.clone(),
            features,
            best: task.baseline.best().map(Score::to_string),
            results: results.iter().map(|result| TaskScore::of(task, result)).collect(),
            ratio: is_paired.then(|| pair.ratio(SIDES)).flatten(),
            order: is_paired.then(|| pair.order(SIDES) as i8),
        }
    }
}
