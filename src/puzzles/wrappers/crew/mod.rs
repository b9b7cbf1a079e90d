//! Builds an answer step by step, for `greedy` and the weighted `astar`.
//!
//! The workers move in step. Each first runs the [`errands`] for clones and arms that are worth
//! the walk. From then on, the strategy plans its next few actions whenever it has none left.

mod errands;
mod floor;
mod planning;
mod wave;

use errands::Errands;
pub(super) use floor::{Cell, Floor, Pose};
pub(super) use planning::Planning;
use wave::Wave;

use super::Mine;
use super::action::{Action, write_routes};
use super::judge::FIRST_ARMS;
use crate::solve::{Budget, Lane, Score};

/// Greedy moves wrap this many cells in under a tenth of a second, which may overrun a budget.
pub(super) const QUICK_AREA: usize = 100_000;

struct Worker {
    pose: Pose,
    route: Vec<Action>,
    /// The coming actions, last first.
    plan: Vec<Action>,
    /// Cleared once no booster is worth the walk.
    runs_errands: bool,
}

impl Worker {
    fn new(cell: Cell) -> Self {
        let pose = Pose { cell, facing: 0, arms: FIRST_ARMS.len() };
        Self { pose, route: Vec::new(), plan: Vec::new(), runs_errands: true }
    }
}

pub(super) struct Crew {
    floor: Floor,
    wave: Wave,
    errands: Errands,
    workers: Vec<Worker>,
}

impl Crew {
    pub(super) fn new(mine: &Mine) -> Self {
        let floor = Floor::new(mine);
        let workers = vec![Worker::new(floor.cell(mine.start))];
        Self { wave: Wave::new(&floor), errands: Errands::new(mine, &floor), workers, floor }
    }

    /// Wraps the mine and offers the answer. Returns false, with no offer, if `planner` does or
    /// if the run is cancelled.
    pub(super) fn work(
        mut self,
        lane: &mut Lane,
        mut planner: impl FnMut(Planning) -> bool,
    ) -> bool {
        let mut steps = 0;
        while self.floor.bare() > 0 {
            steps += 1;
            for number in 0..self.workers.len() {
                lane.budget.spend(1);
                if lane.budget.is_cancelled() || !self.plan(number, &mut lane.budget, &mut planner)
                {
                    return false;
                }
                self.act(number);
            }
        }
        let routes: Vec<_> = self.workers.into_iter().map(|worker| worker.route).collect();
        lane.offer(Score::Cost(steps), || write_routes(&routes));
        true
    }

    fn plan(
        &mut self,
        number: usize,
        budget: &mut Budget,
        planner: impl FnOnce(Planning) -> bool,
    ) -> bool {
        let Self { floor, wave, errands, workers } = self;
        let Worker { pose, route, plan, runs_errands } = &mut workers[number];
        if route.is_empty() {
            floor.wrap(*pose);
        }
        if !plan.is_empty() || floor.bare() == 0 {
            return true;
        }
        if *runs_errands && let Some(errand) = errands.next(floor, wave, *pose) {
            *plan = errand;
            return true;
        }
        *runs_errands = false;
        planner(Planning { floor, wave, pose: *pose, plan, budget })
    }

    fn act(&mut self, number: usize) {
        let Worker { pose, route, plan, .. } = &mut self.workers[number];
        let action = plan.pop().unwrap_or(Action::Wait);
        route.push(action);
        *pose = self.floor.after(*pose, action);
        self.floor.wrap(*pose);
        if action == Action::Clone {
            let clone = Worker::new(pose.cell);
            self.workers.push(clone);
        }
    }
}
