//! Builds an answer by simulating the workers step by step, for `greedy` and the weighted `astar`.
//!
//! Each worker first collects the clones and arms that are worth the walk ([`pickups`]). After
//! that, the strategy plans its next few actions whenever it has none left. A worker that costs
//! more than it wraps is stopped ([`effort`]).

mod bfs;
mod effort;
mod grid;
mod log;
mod pickups;
mod planning;

use bfs::Bfs;
pub(super) use effort::QUICK_AREA;
use effort::{Credit, EffortLimit};
pub(super) use grid::{Cell, Grid, Pose};
use log::Log;
use pickups::Pickups;
pub(super) use planning::Planning;

use super::action::Action;
use super::judge::FIRST_ARMS;
use super::map::Mine;
use crate::solve::{Budget, Score, SearchThread};

/// Upper bounds on the memory per square of the bounding box, and in addition per open square: for
/// the search queue, the plans, the answer and its judging.
const BYTES_PER_SQUARE: usize = 4;
const BYTES_PER_OPEN_SQUARE: usize = 28;

struct Worker {
    /// The index of its log.
    number: usize,
    pose: Pose,
    /// The coming actions, last first.
    plan: Vec<Action>,
    /// Cleared once no booster is worth the walk.
    plans_pickups: bool,
    credit: Credit,
}

impl Worker {
    fn new(number: usize, cell: Cell) -> Self {
        let pose = Pose { cell, facing: 0, arms: FIRST_ARMS.len() };
        Self { number, pose, plan: Vec::new(), plans_pickups: true, credit: Credit::default() }
    }
}

pub(super) struct Crew {
    grid: Grid,
    bfs: Bfs,
    pickups: Pickups,
    effort: EffortLimit,
    /// The active workers, in order of appearance.
    workers: Vec<Worker>,
    logs: Vec<Log>,
}

impl Crew {
    /// Wraps the mine and offers the answer. Returns false, with no offer, if `planner` does, if
    /// the run is cancelled, or if there is no memory for it.
    pub(super) fn build_answer(
        mine: &Mine,
        thread: &mut SearchThread,
        planner: impl FnMut(Planning) -> bool,
    ) -> bool {
        let bytes = BYTES_PER_SQUARE * mine.open.len() + BYTES_PER_OPEN_SQUARE * mine.area();
        let Some(_lease) = thread.budget.wait_for_memory(bytes as u64) else { return false };
        let Some(logs) = Self::new(mine).wrap_all(&mut thread.budget, planner) else {
            return false;
        };
        let (routes, steps) = Log::in_order(&logs);
        thread.offer(Score::Cost(steps), || routes.join("#"));
        true
    }

    /// The steps of the answer that [`Crew::build_answer`] would offer.
    pub(super) fn steps(
        mine: &Mine,
        budget: &mut Budget,
        planner: impl FnMut(Planning) -> bool,
    ) -> Option<u64> {
        Self::new(mine).wrap_all(budget, planner).map(|logs| Log::in_order(&logs).1)
    }

    fn new(mine: &Mine) -> Self {
        let grid = Grid::new(mine);
        Self {
            bfs: Bfs::new(&grid),
            pickups: Pickups::new(mine, &grid),
            effort: EffortLimit::new(grid.unwrapped()),
            workers: vec![Worker::new(0, grid.cell(mine.start))],
            logs: vec![Log::default()],
            grid,
        }
    }

    fn wrap_all(
        mut self,
        budget: &mut Budget,
        mut planner: impl FnMut(Planning) -> bool,
    ) -> Option<Vec<Log>> {
        while self.grid.unwrapped() > 0 {
            // The count is fixed here, so a clone first acts in the next step.
            let mut place = 0;
            for _ in 0..self.workers.len() {
                budget.spend(1);
                let unwrapped = self.grid.unwrapped();
                let is_paid = self.plan(place, budget, &mut planner)?;
                // A new worker that wrapped its first squares must take an action, or the judge
                // does not count them.
                if is_paid || self.workers.len() == 1 || self.grid.unwrapped() < unwrapped {
                    self.act(place, unwrapped);
                    place += 1;
                } else {
                    self.workers.remove(place);
                }
            }
        }
        if self.effort.is_reserve_gone() || Log::are_mostly_idle(&self.logs) {
            Log::trim(&mut self.logs);
        }
        Some(self.logs)
    }

    /// Makes sure that a worker has a plan, and returns whether it is within its effort limit.
    /// `None` aborts the answer.
    fn plan(
        &mut self,
        place: usize,
        budget: &mut Budget,
        planner: impl FnOnce(Planning) -> bool,
    ) -> Option<bool> {
        let Self { grid, bfs, pickups, effort, workers, logs } = self;
        let Worker { number, pose, plan, plans_pickups, credit } = &mut workers[place];
        if budget.is_cancelled() {
            return None;
        }
        if logs[*number].is_empty() {
            grid.wrap(*pose);
        }
        if !plan.is_empty() || grid.unwrapped() == 0 {
            return Some(true);
        }
        if *plans_pickups && effort.allows_pickups(budget) {
            *plan = pickups.next(grid, bfs, *pose).unwrap_or_default();
            effort.record_pickup(plan.len(), bfs.take_visits());
            if !plan.is_empty() {
                return Some(true);
            }
        }
        *plans_pickups = false;
        planner(Planning { grid, bfs, pose: *pose, plan, budget }).then_some(())?;
        Some(effort.charge(credit, plan.len(), bfs.take_visits(), budget))
    }

    /// Takes a worker's next action. `unwrapped` is the number of unwrapped cells at the start of
    /// its turn.
    fn act(&mut self, place: usize, unwrapped: usize) {
        let Worker { number, pose, plan, credit, .. } = &mut self.workers[place];
        let action = plan.pop().unwrap_or(Action::Wait);
        *pose = self.grid.after(*pose, action);
        self.grid.wrap(*pose);
        credit.earn(unwrapped - self.grid.unwrapped());
        self.logs[*number].push(action, self.grid.unwrapped() < unwrapped);
        if action == Action::Clone {
            let clone = Worker::new(self.logs.len(), pose.cell);
            self.logs[*number].has_cloned(clone.number);
            self.logs.push(Log::default());
            self.workers.push(clone);
        }
    }
}
