//! Refits the models as results arrive, and keeps a queue of settings to try.
//!
//! A fit is spread over several calls, so no call is long however many runs there are.

use crate::base::Rng;
use crate::solve::Formula;
use crate::tune::basis::Basis;
use crate::tune::design::Models;
use crate::tune::failure_model::FailureModel;
use crate::tune::fit::{Block, Fit, Sample};
use crate::tune::limit::{Limit, RunOutcome, limit};
use crate::tune::model::Model;
use crate::tune::policy::{Policy, Tasks};
use crate::tune::response::{Objective, Response};
use crate::tune::sampler::rates;
use crate::tune::shifts::Shifts;
use crate::tune::slopes::Evidence;
use crate::tune::space::{Point, Setting, Space};

/// The most runs that one call adds to a fit, and the most runs of a task in one block.
const RUNS_A_CALL: usize = 2000;
const BLOCK: usize = 200;
/// The most settings that are chosen at once.
pub(super) const MOST_QUEUED: usize = 48;
/// The fraction of the search that runs before there is a model, and the fraction of later runs
/// that explore without it.
const INITIAL_SHARE: f64 = 0.08;
const EXPLORING_SHARE: f64 = 0.04;
/// The runs grow by this share between two fits, so that fits cost the same for each run.
const GROWTH: f64 = 0.06;
/// The same once there are more runs than one call takes, and for the slopes, which cost more.
const LATE_GROWTH: f64 = 0.15;
const SLOPE_GROWTH: f64 = 0.3;
/// A run's drop is measured from the run that the model puts at this quantile.
const TOP_QUANTILE: f64 = 0.85;

pub(in crate::tune) struct Search {
    pub(in crate::tune) declared: Space,
    pub(in crate::tune) features: Tasks,
    pub(in crate::tune) defaults: Policy,
    pub(super) shifts: Shifts,
    pub(super) limit: Option<Limit>,
    /// The space of the average task, in which the models work.
    pub(super) space: Space,
    objective: Objective,
    /// Each run's point as the solver got it (`tried`), and less its task's shift (`points`).
    tried: Vec<Point>,
    points: Vec<Point>,
    /// By task: its runs, and their scores.
    pub(super) tasks: Vec<Vec<(usize, Option<f64>)>>,
    pub(super) response: Response,
    /// How often to run each task.
    pub(in crate::tune) rates: Vec<f64>,
    pub(super) model: Option<Model>,
    pub(super) failure_model: FailureModel,
    /// How much each dimension affects the merit, with a mean of 1.
    relevance: Vec<f64>,
    pub(super) best: Point,
    /// `best` as values for every task, if the runs show that the parameters matter.
    pub(in crate::tune) best_setting: Option<Policy>,
    /// The fit that is under way, and how many runs there were when the last one began.
    fit: Option<Fit>,
    fitted: usize,
    /// How many runs there were when the slopes were last fitted.
    slopes_fitted: usize,
    queue: Vec<Point>,
    pub(super) rng: Rng,
}

impl Search {
    pub(in crate::tune) fn new(
        mut space: Space,
        objective: Objective,
        features: Tasks,
        rng: Rng,
    ) -> Self {
        let defaults = features.policy(&space, &space.defaults, features.defaults.clone());
        space.defaults.clone_from(&defaults.setting);
        let tasks = features.count();
        Self {
            declared: space.clone(),
            shifts: Shifts::new(&features),
            limit: None,
            features,
            defaults,
            objective,
            tried: Vec::new(),
            points: Vec::new(),
            tasks: vec![Vec::new(); tasks],
            response: Response::new(objective, &vec![Vec::new(); tasks]),
            rates: vec![1.0; tasks],
            model: None,
            failure_model: FailureModel::default(),
            relevance: vec![1.0; space.dimensions.len()],
            best: space.default_point(),
            best_setting: None,
            fit: None,
            fitted: 0,
            slopes_fitted: 0,
            queue: Vec::new(),
            rng,
            space,
        }
    }

    pub(in crate::tune) fn runs(&self) -> usize {
        self.points.len()
    }

    pub(in crate::tune) fn tell(&mut self, setting: &[f64], task: usize, score: Option<f64>) {
        self.tasks[task].push((self.points.len(), score));
        let point = self.space.point(setting);
        self.points.push(self.shifts.subtract(&point, task));
        self.tried.push(point);
    }

    /// A point for the average task. `expected` is how many runs the search will have had by its end,
    /// and `outstanding` how many are not told yet.
    pub(in crate::tune) fn propose(&mut self, expected: usize, outstanding: usize) -> Point {
        let growth = if self.fitted > RUNS_A_CALL { LATE_GROWTH } else { GROWTH };
        // With many runs in flight, refitting after every few results would delay the next
        // proposals.
        let batch = ((self.fitted as f64 * growth) as usize + 2).max(outstanding / 4);
        let initial_runs = ((expected as f64 * INITIAL_SHARE) as usize).clamp(4, 300);
        if self.fit.is_some() {
            self.advance(RUNS_A_CALL);
        } else if self.runs() >= (self.fitted + batch).max(initial_runs) {
            self.refit();
        }
        if self.queue.is_empty() {
            self.refill_queue(batch.min(MOST_QUEUED), initial_runs);
        }
        self.queue.pop().expect("it was just refilled")
    }

    /// What to run on `task`, for a point that was proposed.
    pub(in crate::tune) fn setting_on(&mut self, point: Point, task: usize) -> Setting {
        self.declared.setting(&self.shifts.add(point, task, &mut self.rng))
    }

    fn refill_queue(&mut self, count: usize, initial_runs: usize) {
        let mut rng = Rng::new(self.rng.bits());
        let Some(models) = self.models() else {
            self.queue = self.exploring_points(initial_runs.min(MOST_QUEUED), &mut rng);
            return;
        };
        let mut queue = models.propose(&self.best, &self.starts(&mut rng), count, &mut rng);
        let others = self.exploring_points(count, &mut rng);
        // Where failures are many and still unexplained, the model would lead back to them.
        let exploring_share =
            if self.failure_model.has_unexplained_failures() { 0.5 } else { EXPLORING_SHARE };
        // Some points always ignore the model, in case it is wrong.
        for (point, other) in queue.iter_mut().zip(others) {
            if f64::from(rng.unit()) < exploring_share {
                *point = other;
            }
        }
        // The best point is tried too, to find out whether it fails.
        if count >= 8 {
            queue[1] = self.best.clone();
        }
        queue.reverse();
        self.queue = queue;
    }

    /// Points that do not depend on the model. Most are spread over the whole space, and some lie
    /// near the defaults, which may be in the only good region. While many runs fail, half lie near
    /// a run that did not.
    fn exploring_points(&self, count: usize, rng: &mut Rng) -> Vec<Point> {
        let mut points = self.space.spread(count, rng);
        let (default_point, successes) = (self.space.default_point(), self.successes());
        let is_scarce = !successes.is_empty() && self.failure_model.are_failures_common;
        for (at, point) in points.iter_mut().enumerate() {
            let anchor = match at % 4 {
                0 => &default_point,
                1 | 2 if is_scarce => successes[rng.below(successes.len())],
                _ => continue,
            };
            let share = 0.6 * f64::from(rng.unit());
            for (axis, dimension) in self.space.dimensions.iter().enumerate() {
                point[axis] = dimension.between(anchor[axis], point[axis], share, rng);
            }
        }
        points
    }

    /// Where local searches begin.
    pub(super) fn starts(&self, rng: &mut Rng) -> Vec<Point> {
        let mut starts = vec![self.best.clone(), self.space.default_point()];
        starts.extend((0..60).map(|_| self.points[rng.below(self.runs())].clone()));
        starts.extend(self.space.spread(30, rng));
        starts
    }

    pub(super) fn models(&self) -> Option<Models<'_>> {
        let cost_of_failure = self.response.cost_of_failure();
        Some(Models {
            space: &self.space,
            model: self.model.as_ref()?,
            failure_model: &self.failure_model,
            cost_of_failure,
        })
    }

    fn refit(&mut self) {
        self.read_scores();
        if self.model.is_none() {
            self.settle(3);
        } else {
            self.begin_fit();
            self.advance(RUNS_A_CALL);
        }
    }

    /// Runs several complete fits, each with the runs weighted by the one before.
    fn settle(&mut self, fits: usize) {
        let has_features = !self.shifts.regressors.is_empty();
        // Each fit takes the slopes one step further, and they need more steps than the weights.
        for fit in 0..if has_features { fits + 2 } else { fits } {
            if has_features && fit > 0 {
                self.slopes_fitted = 0;
                self.read_scores();
            }
            self.begin_fit();
            self.advance(usize::MAX);
        }
    }

    /// Updates everything that is cheap to compute: the scale, the tasks' rates, the shifts and the
    /// model of failures.
    fn read_scores(&mut self) {
        let scores =
            |runs: &Vec<(usize, Option<f64>)>| runs.iter().filter_map(|run| run.1).collect();
        let response =
            Response::new(self.objective, &self.tasks.iter().map(scores).collect::<Vec<_>>());
        if response.scale != self.response.scale {
            (self.model, self.best_setting) = (None, None);
        }
        let runs: Vec<_> = self.tasks.iter().map(Vec::len).collect();
        self.rates = rates(&response.task_weights, &runs);
        (self.response, self.fitted) = (response, self.runs());
        let is_grown = self.runs() as f64 >= self.slopes_fitted as f64 * (1.0 + SLOPE_GROWTH);
        if self.runs() <= RUNS_A_CALL || is_grown {
            self.fit_shifts(&runs);
        }
        let outcomes =
            self.informative_outcomes().map(|(_, run, outcome)| (&self.points[run], outcome));
        let mut rng = self.rng.clone();
        self.failure_model =
            FailureModel::fit(&self.space, &outcomes.collect::<Vec<_>>(), &mut rng);
        self.rng = rng;
    }

    /// Takes the slopes one step towards the likeliest, by the last model. `runs` are by task.
    fn fit_shifts(&mut self, runs: &[usize]) {
        self.shifts.centre(runs);
        let Self { space, shifts, points, best, .. } = &*self;
        let Some(model) = self.model.as_ref().filter(|_| !shifts.regressors.is_empty()) else {
            return;
        };
        let outcome =
            |(task, run, has_failed)| RunOutcome { point: &self.tried[run], task, has_failed };
        let outcomes: Vec<_> = self.informative_outcomes().map(outcome).collect();
        let limit = limit((space, shifts), (model, best), &outcomes);
        let evidence = Evidence { space, model, shifts, points, best };
        let mut slopes = evidence.slopes(&self.blocks(), limit.as_ref().map(|limit| limit.axis));
        slopes.extend(limit.iter().flat_map(|limit| &limit.slopes));
        (self.shifts.slopes, self.limit, self.slopes_fitted) = (slopes, limit, self.runs());
        self.space = self.shifts.relax(&self.declared);
        let positions = self.space.dimensions.iter().zip(&self.best);
        self.best = positions.map(|(it, &position)| it.snap(position)).collect();
        for (task, runs) in self.tasks.iter().enumerate() {
            for &(run, _) in runs {
                self.points[run] = self.shifts.subtract(&self.tried[run], task);
            }
        }
    }

    /// Each task, run and whether it failed, without the tasks that fail far more than luck
    /// explains: those would fail with any setting.
    fn informative_outcomes(&self) -> impl Iterator<Item = (usize, usize, bool)> {
        let outcomes =
            |task| self.outcomes(task).map(move |(run, has_failed)| (task, run, has_failed));
        let successes =
            (0..self.tasks.len()).flat_map(outcomes).filter(|outcome| !outcome.2).count();
        let is_informative = move |&task: &usize| {
            self.response.task_weights[task].is_some()
                || self.tasks[task].len() * successes < 3 * self.runs()
        };
        (0..self.tasks.len()).filter(is_informative).flat_map(outcomes)
    }

    /// Each run of a task, and whether it failed.
    fn outcomes(&self, task: usize) -> impl Iterator<Item = (usize, bool)> {
        let has_failed =
            move |score: Option<f64>| score.and_then(|it| self.response.merit(task, it)).is_none();
        self.tasks[task].iter().map(move |&(run, score)| (run, has_failed(score)))
    }

    fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        let task_weights: f64 = self.response.task_weights.iter().flatten().sum();
        for (task, runs) in self.tasks.iter().enumerate() {
            let sample = |&(run, score): &(usize, Option<f64>)| {
                Some(Sample { run, merit: self.response.merit(task, score?)? })
            };
            let samples: Vec<_> = runs.iter().filter_map(sample).collect();
            let size = samples.len().div_ceil(samples.len() / BLOCK + 1).max(1);
            // In a sum, small tasks may have had many runs before the large ones were met.
            let due =
                self.response.task_weights[task].unwrap_or(0.0) / task_weights * self.runs() as f64;
            let weight = match self.objective.formula {
                Formula::Sum => (2.0 * due / runs.len().max(1) as f64).clamp(1e-9, 1.0),
                Formula::Relative | Formula::Rank | Formula::Points => 1.0,
            };
            let parts = samples.chunks(size).filter(|part| part.len() > 1);
            blocks.extend(parts.map(|part| Block { task, samples: part.to_vec(), weight }));
        }
        blocks
    }

    fn begin_fit(&mut self) {
        let blocks = self.blocks();
        let scored: Vec<_> =
            blocks.iter().flat_map(|block| &block.samples).map(|it| &self.points[it.run]).collect();
        let sites: Vec<_> = scored.iter().copied().step_by(scored.len() / 500 + 1).collect();
        self.fit = (!sites.is_empty()).then(|| {
            Fit::new(Basis::new(&self.space, &sites, &self.relevance, &mut self.rng), blocks)
        });
    }

    fn advance(&mut self, runs: usize) {
        let last = self.model.as_ref();
        let Some(fit) = self.fit.take_if(|fit| fit.advance(runs, &self.points, last)) else {
            return;
        };
        (self.model, self.best_setting) = (fit.finish(last), None);
        let mut rng = Rng::new(self.rng.bits());
        let Some(models) = self.models() else { return };
        let starts = self.starts(&mut rng);
        let best = models.best(&starts, 2, |_| true, &mut rng);
        // Measure from a quantile of the real runs. The model's highest point may be an
        // extrapolation, far from any run.
        let successes = self.successes();
        let mut merits =
            models.model.merits(successes.iter().copied().step_by(successes.len() / 100 + 1));
        merits.as_mut_slice().sort_by(f64::total_cmp);
        let top =
            merits.get((merits.len() as f64 * TOP_QUANTILE) as usize).copied().unwrap_or(f64::MIN);
        self.relevance = relevance(&models, &starts[..40], &mut rng);
        self.best_setting =
            self.model.as_ref().filter(|it| it.evidence > 0.0).map(|_| self.policy(&best));
        self.best = best;
        self.model.as_mut().expect("there is a model").top = top;
        self.queue.clear();
    }

    /// Fits the model to the last runs, unless they are so small a part of all runs that the wait
    /// is not worth it.
    pub(in crate::tune) fn conclude(&mut self) {
        let few =
            if self.runs() <= RUNS_A_CALL { 0.0 } else { 2.0 * LATE_GROWTH * self.fitted as f64 };
        if self.model.is_none() || (self.runs() - self.fitted) as f64 > few {
            self.read_scores();
            self.settle(if self.model.is_none() { 6 } else { 2 });
        } else {
            self.advance(usize::MAX);
        }
    }

    /// The latest runs that scored.
    pub(super) fn successes(&self) -> Vec<&Point> {
        let outcomes = (0..self.tasks.len()).flat_map(|task| self.outcomes(task));
        let scored =
            outcomes.filter(|&(run, has_failed)| !has_failed && run + RUNS_A_CALL >= self.runs());
        scored.map(|(run, _)| &self.points[run]).collect()
    }
}

/// How much the merit at `sites` changes with each dimension. Every dimension keeps a small
/// positive value.
fn relevance(models: &Models, sites: &[Point], rng: &mut Rng) -> Vec<f64> {
    let before = models.model.merits(sites.iter());
    let change = |axis: usize| {
        let mut moved = sites.to_vec();
        for point in &mut moved {
            point[axis] = models.space.dimensions[axis].random(rng);
        }
        (models.model.merits(moved.iter()) - &before).norm_squared() + f64::MIN_POSITIVE
    };
    let changes: Vec<_> = (0..models.space.dimensions.len()).map(change).collect();
    let mean = changes.iter().sum::<f64>() / changes.len() as f64;
    changes.iter().map(|change| 0.03 + 0.97 * change / mean).collect()
}
