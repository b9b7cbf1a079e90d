//! Builds an answer step by step, for `greedy` and the weighted `astar`.
//!
//! The workers move in step. Each first runs the [`errands`] for clones and arms that are worth
//! the walk. From then on, the strategy plans its next few actions whenever it has none left.
//! A worker that costs more than it wraps is dismissed: see [`thrift`].

mod errands;
mod floor;
mod log;
mod planning;
mod thrift;
mod wave;

use errands::Errands;
pub(super) use floor::{Cell, Floor, Pose};
use log::Log;
pub(super) use planning::Planning;
use thrift::{Credit, Thrift};
use wave::Wave;

use super::Mine;
use super::action::Action;
use super::judge::FIRST_ARMS;
use crate::solve::{Budget, Score, SearchThread};

/// Greedy moves wrap this many cells in under a tenth of a second, which may overrun a budget.
pub(super) const QUICK_AREA: usize = 100_000;

/// The most memory for a square of the bounding box, and more for an open one: for the wave's
/// queue, the plans, the answer and its judging.
const BYTES_PER_SQUARE: usize = 4;
const BYTES_PER_OPEN_SQUARE: usize = 28;

struct Worker {
    /// Its place among the crew's logs.
    number: usize,
    pose: Pose,
    /// The coming actions, last first.
    plan: Vec<Action>,
    /// Cleared once no booster is worth the walk.
    runs_errands: bool,
    credit: Credit,
}

impl Worker {
    fn new(number: usize, cell: Cell) -> Self {
        let pose = Pose { cell, facing: 0, arms: FIRST_ARMS.len() };
        Self { number, pose, plan: Vec::new(), runs_errands: true, credit: Credit::default() }
    }
}

pub(super) struct Crew {
    floor: Floor,
    wave: Wave,
    errands: Errands,
    thrift: Thrift,
    /// Those that have not been dismissed, in order of appearance.
    workers: Vec<Worker>,
    logs: Vec<Log>,
}

impl Crew {
    /// Wraps the mine and offers the answer. Returns false, with no offer, if `planner` does, if
    /// the run is cancelled, or if there is no memory for it.
    pub(super) fn work(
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

    fn new(mine: &Mine) -> Self {
        let floor = Floor::new(mine);
        Self {
            wave: Wave::new(&floor),
            errands: Errands::new(mine, &floor),
            thrift: Thrift::new(floor.bare()),
            workers: vec![Worker::new(0, floor.cell(mine.start))],
            logs: vec![Log::default()],
            floor,
        }
    }

    fn wrap_all(
        mut self,
        budget: &mut Budget,
        mut planner: impl FnMut(Planning) -> bool,
    ) -> Option<Vec<Log>> {
        while self.floor.bare() > 0 {
            // The count is fixed here, so a clone first acts in the next step.
            let mut place = 0;
            for _ in 0..self.workers.len() {
                budget.spend(1);
                let bare = self.floor.bare();
                let is_paid = self.plan(place, budget, &mut planner)?;
                // One that has wrapped as it appeared must act, for that to count.
                if is_paid || self.workers.len() == 1 || self.floor.bare() < bare {
                    self.act(place, bare);
                    place += 1;
                } else {
                    self.workers.remove(place);
                }
            }
        }
        if self.thrift.is_reserve_gone() || Log::are_mostly_idle(&self.logs) {
            Log::trim(&mut self.logs);
        }
        Some(self.logs)
    }

    /// Sees that a worker has a plan, and says whether it can pay for that. `None` ends the work.
    fn plan(
        &mut self,
        place: usize,
        budget: &mut Budget,
        planner: impl FnOnce(Planning) -> bool,
    ) -> Option<bool> {
        let Self { floor, wave, errands, thrift, workers, logs } = self;
        let Worker { number, pose, plan, runs_errands, credit } = &mut workers[place];
        if budget.is_cancelled() {
            return None;
        }
        if logs[*number].is_empty() {
            floor.wrap(*pose);
        }
        if !plan.is_empty() || floor.bare() == 0 {
            return Some(true);
        }
        if *runs_errands && thrift.allows_errands(budget) {
            *plan = errands.next(floor, wave, *pose).unwrap_or_default();
            thrift.note_errand(plan.len(), wave.take_visits());
            if !plan.is_empty() {
                return Some(true);
            }
        }
        *runs_errands = false;
        planner(Planning { floor, wave, pose: *pose, plan, budget }).then_some(())?;
        Some(thrift.charge(credit, plan.len(), wave.take_visits(), budget))
    }

    /// Takes a worker's next action. So many cells were `bare` as its turn began.
    fn act(&mut self, place: usize, bare: usize) {
        let Worker { number, pose, plan, credit, .. } = &mut self.workers[place];
        let action = plan.pop().unwrap_or(Action::Wait);
        *pose = self.floor.after(*pose, action);
        self.floor.wrap(*pose);
        credit.earn(bare - self.floor.bare());
        self.logs[*number].push(action, self.floor.bare() < bare);
        if action == Action::Clone {
            let clone = Worker::new(self.logs.len(), pose.cell);
            self.logs[*number].has_cloned(clone.number);
            self.logs.push(Log::default());
            self.workers.push(clone);
        }
    }
}
