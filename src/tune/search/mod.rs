//! Keeps the models up with the runs, and a stock of settings to try.

mod choice;

use super::basis::Basis;
use super::design::Belief;
use super::fit::{Block, Fit, Sample};
use super::hazard::Hazard;
use super::limit::{Fate, Limit, limit};
use super::model::Model;
use super::policy::{Policy, Tasks};
use super::response::{Objective, Response};
use super::sampler::rates;
use super::shifts::Shifts;
use super::slopes::Evidence;
use super::space::{Point, Setting, Space};
use crate::base::Rng;
use crate::solve::Formula;

/// The most runs that one call takes into a fit, and the most that share a level.
const RUNS_A_CALL: usize = 2000;
const BLOCK: usize = 200;
/// The most settings that are chosen at once.
const STOCK: usize = 48;
/// The share of the search that comes before any model, and of later runs that ignore it.
const OPENING: f64 = 0.08;
const ASTRAY: f64 = 0.04;
/// The runs grow by this share between two fits, so that fits cost the same for each run.
const GROWTH: f64 = 0.06;
/// The same once there are more runs than one call takes, and for the slopes, which cost more.
const LATE_GROWTH: f64 = 0.15;
const SLOPE_GROWTH: f64 = 0.3;
/// A run's drop is measured from the run that the model puts at this quantile.
const TOP_QUANTILE: f64 = 0.85;

pub(super) struct Search {
    pub(super) declared: Space,
    pub(super) features: Tasks,
    pub(super) defaults: Policy,
    shifts: Shifts,
    limit: Option<Limit>,
    /// That of the average task, in which the models work.
    space: Space,
    objective: Objective,
    /// Of each run: as the solver had it, and less its task's shift.
    tried: Vec<Point>,
    points: Vec<Point>,
    /// By task: its runs, and their scores.
    tasks: Vec<Vec<(usize, Option<f64>)>>,
    response: Response,
    /// How often to run each task.
    pub(super) rates: Vec<f64>,
    model: Option<Model>,
    hazard: Hazard,
    /// How much each dimension does, with a mean of 1.
    relevance: Vec<f64>,
    best: Point,
    /// What `best` is on every task, if the runs tell of one.
    pub(super) favourite: Option<Policy>,
    /// The fit that is under way, and how many runs there were when the last one began.
    fit: Option<Fit>,
    fitted: usize,
    /// How many runs there were when the slopes were last fitted.
    slopes_fitted: usize,
    stock: Vec<Point>,
    rng: Rng,
}

impl Search {
    pub(super) fn new(mut space: Space, objective: Objective, features: Tasks, rng: Rng) -> Self {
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
            hazard: Hazard::default(),
            relevance: vec![1.0; space.dimensions.len()],
            best: space.home(),
            favourite: None,
            fit: None,
            fitted: 0,
            slopes_fitted: 0,
            stock: Vec::new(),
            rng,
            space,
        }
    }

    pub(super) fn runs(&self) -> usize {
        self.points.len()
    }

    pub(super) fn tell(&mut self, setting: &[f64], task: usize, score: Option<f64>) {
        self.tasks[task].push((self.points.len(), score));
        let point = self.space.point(setting);
        self.points.push(self.shifts.subtract(&point, task));
        self.tried.push(point);
    }

    /// A point for the average task. `expected` is how many runs the search will have had by its end,
    /// and `outstanding` how many are not told yet.
    pub(super) fn propose(&mut self, expected: usize, outstanding: usize) -> Point {
        let growth = if self.fitted > RUNS_A_CALL { LATE_GROWTH } else { GROWTH };
        // With many runs out, a fit for every few results would only hold up the others.
        let batch = ((self.fitted as f64 * growth) as usize + 2).max(outstanding / 4);
        let opening = ((expected as f64 * OPENING) as usize).clamp(4, 300);
        if self.fit.is_some() {
            self.advance(RUNS_A_CALL);
        } else if self.runs() >= (self.fitted + batch).max(opening) {
            self.refit();
        }
        if self.stock.is_empty() {
            self.restock(batch.min(STOCK), opening);
        }
        self.stock.pop().expect("it was just stocked")
    }

    /// What to run on `task`, for a point that was proposed.
    pub(super) fn setting_on(&mut self, point: Point, task: usize) -> Setting {
        self.declared.setting(&self.shifts.add(point, task, &mut self.rng))
    }

    fn restock(&mut self, count: usize, opening: usize) {
        let mut rng = Rng::new(self.rng.bits());
        let Some(belief) = self.belief() else {
            self.stock = self.opening(opening.min(STOCK), &mut rng);
            return;
        };
        let mut stock = belief.propose(&self.best, &self.starts(&mut rng), count, &mut rng);
        let others = self.opening(count, &mut rng);
        // Where failures are many and still unexplained, the model would lead back to them.
        let doubt = if self.hazard.is_baffled() { 0.5 } else { ASTRAY };
        // No model is trusted so far as to stop looking elsewhere.
        for (point, other) in stock.iter_mut().zip(others) {
            if f64::from(rng.unit()) < doubt {
                *point = other;
            }
        }
        // Its own favourite is tried too, in case it fails.
        if count >= 8 {
            stock[1] = self.best.clone();
        }
        stock.reverse();
        self.stock = stock;
    }

    /// Points from all over, and some near the defaults, which may lie in the only good corner.
    /// While most runs fail, most points are near one that did not.
    fn opening(&self, count: usize, rng: &mut Rng) -> Vec<Point> {
        let mut points = self.space.spread(count, rng);
        let (home, successes) = (self.space.home(), self.successes());
        let is_scarce = !successes.is_empty() && self.hazard.is_rife;
        for (at, point) in points.iter_mut().enumerate() {
            let anchor = match at % 4 {
                0 => &home,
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
    fn starts(&self, rng: &mut Rng) -> Vec<Point> {
        let mut starts = vec![self.best.clone(), self.space.home()];
        starts.extend((0..60).map(|_| self.points[rng.below(self.runs())].clone()));
        starts.extend(self.space.spread(30, rng));
        starts
    }

    fn belief(&self) -> Option<Belief<'_>> {
        let cost_of_failure = self.response.cost_of_failure();
        Some(Belief {
            space: &self.space,
            model: self.model.as_ref()?,
            hazard: &self.hazard,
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

    /// Whole fits, each weighted by the one before.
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

    /// Brings up to date all that is quick to: the scale, the tasks' rates, the shifts and the failures.
    fn read_scores(&mut self) {
        let scores =
            |runs: &Vec<(usize, Option<f64>)>| runs.iter().filter_map(|run| run.1).collect();
        let response =
            Response::new(self.objective, &self.tasks.iter().map(scores).collect::<Vec<_>>());
        if response.scale != self.response.scale {
            (self.model, self.favourite) = (None, None);
        }
        let runs: Vec<_> = self.tasks.iter().map(Vec::len).collect();
        self.rates = rates(&response.stakes, &runs);
        (self.response, self.fitted) = (response, self.runs());
        let is_grown = self.runs() as f64 >= self.slopes_fitted as f64 * (1.0 + SLOPE_GROWTH);
        if self.runs() <= RUNS_A_CALL || is_grown {
            self.fit_shifts(&runs);
        }
        let fates = self.telling_fates().map(|(_, run, fate)| (&self.points[run], fate));
        let mut rng = self.rng.clone();
        self.hazard = Hazard::fit(&self.space, &fates.collect::<Vec<_>>(), &mut rng);
        self.rng = rng;
    }

    /// Takes the slopes one step towards the likeliest, by the last model. `runs` are by task.
    fn fit_shifts(&mut self, runs: &[usize]) {
        self.shifts.centre(runs);
        let Self { space, shifts, points, best, .. } = &*self;
        let Some(model) = self.model.as_ref().filter(|_| !shifts.regressors.is_empty()) else {
            return;
        };
        let fate = |(task, run, has_failed)| Fate { point: &self.tried[run], task, has_failed };
        let fates: Vec<_> = self.telling_fates().map(fate).collect();
        let limit = limit((space, shifts), (model, best), &fates);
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
    fn telling_fates(&self) -> impl Iterator<Item = (usize, usize, bool)> {
        let fates = |task| self.fates(task).map(move |(run, has_failed)| (task, run, has_failed));
        let successes = (0..self.tasks.len()).flat_map(fates).filter(|fate| !fate.2).count();
        let is_telling = move |&task: &usize| {
            self.response.stakes[task].is_some()
                || self.tasks[task].len() * successes < 3 * self.runs()
        };
        (0..self.tasks.len()).filter(is_telling).flat_map(fates)
    }

    /// Each run of a task, and whether it failed.
    fn fates(&self, task: usize) -> impl Iterator<Item = (usize, bool)> {
        let has_failed =
            move |score: Option<f64>| score.and_then(|it| self.response.merit(task, it)).is_none();
        self.tasks[task].iter().map(move |&(run, score)| (run, has_failed(score)))
    }

    fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        let stakes: f64 = self.response.stakes.iter().flatten().sum();
        for (task, runs) in self.tasks.iter().enumerate() {
            let sample = |&(run, score): &(usize, Option<f64>)| {
                Some(Sample { run, merit: self.response.merit(task, score?)? })
            };
            let samples: Vec<_> = runs.iter().filter_map(sample).collect();
            let size = samples.len().div_ceil(samples.len() / BLOCK + 1).max(1);
            // In a sum, small tasks may have had many runs before the large ones were met.
            let due = self.response.stakes[task].unwrap_or(0.0) / stakes * self.runs() as f64;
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
        (self.model, self.favourite) = (fit.finish(last), None);
        let mut rng = Rng::new(self.rng.bits());
        let Some(belief) = self.belief() else { return };
        let starts = self.starts(&mut rng);
        let best = belief.best(&starts, 2, |_| true, &mut rng);
        // The highest point of all may be a fancy of the model's, far from any run.
        let successes = self.successes();
        let mut merits =
            belief.model.merits(successes.iter().copied().step_by(successes.len() / 100 + 1));
        merits.as_mut_slice().sort_by(f64::total_cmp);
        let top =
            merits.get((merits.len() as f64 * TOP_QUANTILE) as usize).copied().unwrap_or(f64::MIN);
        self.relevance = relevance(&belief, &starts[..40], &mut rng);
        self.favourite =
            self.model.as_ref().filter(|it| it.evidence > 0.0).map(|_| self.policy(&best));
        self.best = best;
        self.model.as_mut().expect("there is a belief").top = top;
        self.stock.clear();
    }

    /// Takes in the last runs, unless they are too few among too many to be worth the wait.
    pub(super) fn conclude(&mut self) {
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
    fn successes(&self) -> Vec<&Point> {
        let fates = (0..self.tasks.len()).flat_map(|task| self.fates(task));
        let scored =
            fates.filter(|&(run, has_failed)| !has_failed && run + RUNS_A_CALL >= self.runs());
        scored.map(|(run, _)| &self.points[run]).collect()
    }
}

/// How much the merit at `sites` changes with each dimension. None is ever written off.
fn relevance(belief: &Belief, sites: &[Point], rng: &mut Rng) -> Vec<f64> {
    let before = belief.model.merits(sites.iter());
    let change = |axis: usize| {
        let mut moved = sites.to_vec();
        for point in &mut moved {
            point[axis] = belief.space.dimensions[axis].random(rng);
        }
        (belief.model.merits(moved.iter()) - &before).norm_squared() + f64::MIN_POSITIVE
    };
    let changes: Vec<_> = (0..belief.space.dimensions.len()).map(change).collect();
    let mean = changes.iter().sum::<f64>() / changes.len() as f64;
    changes.iter().map(|change| 0.03 + 0.97 * change / mean).collect()
}
