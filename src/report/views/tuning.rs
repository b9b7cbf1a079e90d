//! A tuning, as its page plots it: each trial's score against each parameter.

use serde::Serialize;

use crate::base::Error;
use crate::report::contest::Contest;
use crate::results::{TuningOutcome, gains_over_medians, trend};
use crate::store::{Extent, Searched, Tuned};
use crate::tune::Role;

/// The most dots on one chart. A longer tuning is thinned evenly, but its trend uses all trials.
const MOST_DOTS: usize = 800;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TuningView<'a> {
    step: usize,
    parameters: Vec<Parameter<'a>>,
    runs: usize,
    trials: Vec<Dot>,
    tuned: Option<Tuned>,
    had_other_goal: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Parameter<'a> {
    #[serde(flatten)]
    searched: &'a Searched,
    /// The default's place on the axis. An expression has none.
    default_at: Option<f64>,
    /// The mean gain along the axis.
    trend: Vec<(f64, f64)>,
}

#[derive(Serialize)]
struct Dot {
    task: String,
    /// Each parameter's value. That of a choice is its index.
    setting: Vec<Option<f64>>,
    /// The gain over the task's median score; None for a failure.
    gain: Option<f64>,
}

pub(super) fn of(contest: &Contest, step: usize) -> Result<TuningView<'_>, Error> {
    let run = contest.steps[step].first();
    let no_tuning = || Error::failed(format_args!("{} is no tuning", run.label()));
    let start = run.start.tuning.as_ref().ok_or_else(no_tuning)?;
    let log = TuningOutcome::read(run, start, &contest.folder)?;
    // The final race's trials are left out, since they would all pile up at two settings.
    let searched: Vec<_> = log.trials.iter().filter(|trial| trial.role == Role::Search).collect();
    let scores: Vec<_> = searched.iter().map(|trial| (trial.task.as_str(), trial.score)).collect();
    let dots = searched.iter().zip(gains_over_medians(&scores, log.goal)).map(|(trial, gain)| {
        let value = |parameter: &Searched| parameter.number_of(trial.params.get(&parameter.name)?);
        Dot {
            task: trial.task.clone(),
            setting: start.parameters.iter().map(value).collect(),
            gain,
        }
    });
    let dots: Vec<_> = dots.collect();
    let parameters = start.parameters.iter().enumerate().map(|(place, searched)| {
        let points = dots.iter().filter_map(|dot| dot.setting[place].zip(dot.gain)).collect();
        let is_choice = matches!(searched.extent, Extent::Choice { .. });
        let is_log = matches!(searched.extent, Extent::Range { log: true, .. });
        let default_at = searched.number_of(&searched.default);
        Parameter { searched, default_at, trend: trend(points, is_choice, is_log) }
    });
    let (parameters, every) = (parameters.collect(), dots.len().div_ceil(MOST_DOTS).max(1));
    let trials = dots.into_iter().step_by(every).collect();
    let (runs, TuningOutcome { tuned, had_other_goal, .. }) = (log.trials.len(), log);
    Ok(TuningView { step, parameters, runs, trials, tuned, had_other_goal })
}
