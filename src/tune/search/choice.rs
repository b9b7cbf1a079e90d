//! What the search concludes: its choice, how sure it is of that, and which parameters matter.

use super::state::{MOST_QUEUED, Search};
use crate::base::Rng;
use crate::tune::policy::Policy;
use crate::tune::response::median;
use crate::tune::space::{Dimension, Point};

impl Search {
    /// The best setting other than the defaults.
    pub(in crate::tune) fn challenger(&mut self) -> Policy {
        let mut rng = Rng::new(self.rng.bits());
        let is_new = |point: &Point| {
            let has_expressions =
                !self.defaults.expressions.is_empty() || !self.shifts.slopes.is_empty();
            has_expressions || self.space.setting(point) != self.space.defaults
        };
        let point = match self.models() {
            Some(models) => {
                let best = models.best(&self.starts(&mut rng), 8, is_new, &mut rng);
                let safe_choice = models.safe_choice(best.clone(), &self.successes(), &mut rng);
                if is_new(&safe_choice) { safe_choice } else { best }
            }
            None => {
                let tried = self.successes().into_iter().cloned();
                let points = tried.chain(self.space.spread(MOST_QUEUED, &mut rng)).filter(is_new);
                let risk = |point: &Point| self.failure_model.risk(point, None);
                points
                    .min_by(|one, other| risk(one).total_cmp(&risk(other)))
                    .unwrap_or(self.best.clone())
            }
        };
        self.policy(&point)
    }

    /// The values on every task, if the average task has `point`. Where that is at the end of a
    /// range, its optimum may lie beyond, so that more than half the tasks should get that end.
    pub(super) fn policy(&self, point: &Point) -> Policy {
        let mut point = point.clone();
        for axis in (0..point.len()).filter(|&axis| self.shifts.moves(axis)) {
            if let Some(models) = self.models().filter(|_| point[axis] <= 0.0 || point[axis] >= 1.0)
            {
                let outwards = (point[axis] - 0.5).signum();
                let shifts = (0..self.tasks.len()).map(|task| self.shifts.of(axis, task));
                let reach = shifts.map(|shift| -outwards * shift).fold(0.0, f64::max);
                point = models.best_along(&point, axis, 1.05 * outwards * reach);
            }
        }
        self.limit.iter().for_each(|limit| limit.move_inside(&mut point));
        self.shifts.policy(&self.declared, &self.features, &point)
    }

    /// The points in the model's space that a policy gives on a sample of the tasks.
    fn points_of(&self, policy: &Policy) -> Vec<Point> {
        let point = |task| {
            let setting = self.features.setting_on(&self.declared, policy, task);
            self.shifts.subtract(&self.space.point(&setting), task)
        };
        (0..self.tasks.len()).step_by(self.tasks.len() / 100 + 1).map(point).collect()
    }

    /// The median of [`Search::points_of`].
    fn point_of(&self, policy: &Policy) -> Point {
        let points = self.points_of(policy);
        let middle = |axis| median(&mut points.iter().map(|point| point[axis]).collect::<Vec<_>>());
        (0..self.space.dimensions.len()).filter_map(middle).collect()
    }

    /// How much more `point` is worth than the mean of `others`, and the standard deviation of
    /// that. Scores count only if the model has `evidence`, since a model of pure noise also has a
    /// highest point.
    fn lead(&self, point: &Point, others: &[Point], evidence: f64) -> (f64, f64) {
        let risk = |point: &Point| self.failure_model.risk(point, None);
        let saved = others.iter().map(risk).sum::<f64>() / others.len() as f64 - risk(point);
        let model = self.model.as_ref().filter(|model| model.evidence > evidence);
        let (lead, doubt) = model.map_or((0.0, 0.0), |model| model.lead(point, others));
        (lead + saved * self.response.cost_of_failure(), doubt)
    }

    /// By how many standard deviations the search puts `policy` ahead of the defaults. Defaults that
    /// are expressions may suit the tasks in ways that the model cannot see, so it claims no lead.
    pub(in crate::tune) fn estimated_lead(&self, policy: &Policy) -> f64 {
        if !self.defaults.expressions.is_empty() {
            return 0.0;
        }
        let (lead, doubt) = self.lead(&self.point_of(policy), &self.points_of(&self.defaults), 0.0);
        lead / doubt.max(f64::MIN_POSITIVE)
    }

    /// Each dimension's share of what is lost by giving one of them a random value, while the others
    /// stay at `policy`. A loss that may be chance counts as none.
    pub(in crate::tune) fn importance(&self, policy: &Policy) -> Vec<f64> {
        const STEPS: usize = 64;
        let point = self.point_of(policy);
        let loss = |(axis, dimension): (usize, &Dimension)| {
            let moved = |step: usize| {
                let mut moved = point.clone();
                moved[axis] = dimension.at_share((step as f64 + 0.5) / STEPS as f64);
                moved
            };
            let others: Vec<_> = (0..STEPS).map(moved).collect();
            let (loss, doubt) = self.lead(&point, &others, 2.0);
            (loss > 2.5 * doubt).then_some(loss)
        };
        let losses: Vec<_> = self.space.dimensions.iter().enumerate().map(loss).collect();
        let total: f64 = losses.iter().flatten().sum();
        losses.iter().map(|loss| loss.map_or(0.0, |loss| loss / total)).collect()
    }
}
