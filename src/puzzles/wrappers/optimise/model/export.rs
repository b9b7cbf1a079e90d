//! Turns a plan into the contest's actions.

use std::collections::HashSet;
use std::iter::repeat_n;

use super::grid::Grid;
use super::plan::Plan;
use super::pose::Cell;
use super::reach::Shape;
use super::step::{Act, Mode, Step};
use crate::puzzles::wrappers::action::Action;
use crate::puzzles::wrappers::judge::{DRILL_TIME, Stock, WHEELS_TIME};
use crate::puzzles::wrappers::map::Booster;

/// A worker's remaining wheels and drill time. A boost in a plan may be longer or shorter than the
/// real one: a dash after the wheels have run out becomes two moves, and a single move waits until
/// the wheels have run out.
#[derive(Default, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Timers {
    wheels: u32,
    drill: u32,
}

/// The real actions for one step: a number of waits, then its action a number of times.
pub(crate) struct Timing {
    pub(crate) waits: u32,
    pub(crate) repeats: u32,
}

impl Timers {
    #[inline]
    pub(super) fn are_idle(&self) -> bool {
        self.wheels == 0 && self.drill == 0
    }

    pub(super) fn pass(&mut self, time: u32) {
        self.wheels = self.wheels.saturating_sub(time);
        self.drill = self.drill.saturating_sub(time);
    }

    /// Advances the timers over a step. `None` if the step needs a drill that has run out.
    pub(crate) fn take(&mut self, step: Step, grid: &Grid) -> Option<Timing> {
        let waits = match step.act {
            // Rock does not stop a running drill.
            Act::Move(_) if step.is_blocked_dash() => self.wheels.min(self.drill),
            Act::Move(_) | Act::BeginBoost(Mode::Drill) => self.wheels,
            _ => 0,
        };
        self.pass(waits);
        let repeats = match step.act {
            Act::Dash(_) | Act::DashCollect(..) if self.wheels == 0 => 2,
            Act::Move(_) if self.drill == 0 && !grid.is_open(step.cell()) => return None,
            act => act.takes_time().into(),
        };
        self.pass(repeats);
        match step.act {
            Act::BeginBoost(Mode::Wheels) => self.wheels += WHEELS_TIME,
            Act::BeginBoost(_) => self.drill += DRILL_TIME,
            _ => {}
        }
        Some(Timing { waits, repeats })
    }
}

/// A worker part of the way through its route.
struct Cursor<'a> {
    steps: &'a [Step],
    timers: Timers,
    start_time: usize,
    actions: Vec<Action>,
    /// The booster that its last step collected in mid-dash. It joins the stock at the worker's
    /// next turn.
    collected_in_dash: Option<Booster>,
}

/// The boosters and beacons that are available to all workers.
struct Shared {
    /// Used clones are not subtracted, because spawn number n waits for a total of n clones.
    stock: Stock,
    beacons: HashSet<Cell>,
}

/// The routes in the order of their workers' appearance, and the time that they take. A worker
/// waits for a booster or beacon that is not there yet; `None` if it would wait for ever.
pub(crate) fn export(plan: &Plan, grid: &Grid, shape: &Shape) -> Option<(Vec<Vec<Action>>, u64)> {
    let cursor = |worker: usize, start_time| Cursor {
        steps: &plan.routes[worker],
        timers: Timers::default(),
        start_time,
        actions: Vec::new(),
        collected_in_dash: None,
    };
    let mut shared = Shared { stock: Stock::default(), beacons: HashSet::new() };
    grid.purchases.iter().for_each(|&booster| shared.stock[booster as usize] += 1);
    let mut workers = vec![cursor(0, 0)];
    let mut time = 0;
    while workers.iter().any(|cursor| !cursor.steps.is_empty()) {
        let mut stuck = true;
        for number in 0..workers.len() {
            let worker = &mut workers[number];
            let left = worker.left();
            let is_busy = worker.start_time + worker.actions.len() > time;
            if !is_busy && let Some(step) = worker.next_step(&mut shared) {
                if !shared.grants(step) {
                    worker.wait();
                } else {
                    worker.take(step, grid, shape)?;
                    if let Act::Spawn(child) = step.act {
                        workers.push(cursor(child.into(), time + 1));
                    }
                }
            }
            stuck &= !is_busy && workers[number].left() == left;
        }
        if stuck {
            return None;
        }
        time += 1;
    }
    // A worker wraps nothing until its first turn.
    workers
        .iter_mut()
        .filter(|cursor| cursor.actions.is_empty())
        .for_each(|idle| idle.actions.push(Action::Wait));
    let time = workers.iter().map(|cursor| cursor.start_time + cursor.actions.len()).max()?;
    Some((workers.into_iter().map(|cursor| cursor.actions).collect(), time as u64))
}

impl Cursor<'_> {
    fn left(&self) -> (usize, Option<Booster>) {
        (self.steps.len(), self.collected_in_dash)
    }

    /// The next step that takes time, after those that take none.
    fn next_step(&mut self, shared: &mut Shared) -> Option<Step> {
        if let Some(booster) = self.collected_in_dash.take() {
            shared.stock[booster as usize] += 1;
        }
        while let Some(&step) = self.steps.first() {
            if step.act.takes_time() {
                return Some(step);
            }
            if let Act::Collect(booster) = step.act {
                shared.stock[booster as usize] += 1;
            }
            self.steps = &self.steps[1..];
        }
        None
    }

    fn wait(&mut self) {
        self.timers.pass(1);
        self.actions.push(Action::Wait);
    }

    fn take(&mut self, step: Step, grid: &Grid, shape: &Shape) -> Option<()> {
        let timing = self.timers.take(step, grid)?;
        self.actions.extend(repeat_n(Action::Wait, timing.waits as usize));
        self.actions.extend(repeat_n(action(step, grid, shape), timing.repeats as usize));
        self.collected_in_dash = step.act.collected();
        self.steps = &self.steps[1..];
        Some(())
    }
}

impl Shared {
    /// Takes what `step` needs from the stock. Returns false if it is not there yet.
    fn grants(&mut self, step: Step) -> bool {
        if let Act::Spawn(child) = step.act {
            return self.stock[Booster::Clone as usize] >= child.into();
        }
        if let Some(booster) = step.act.booster() {
            let Some(left) = self.stock[booster as usize].checked_sub(1) else { return false };
            self.stock[booster as usize] = left;
        }
        if step.act == Act::Beacon {
            self.beacons.insert(step.cell());
        }
        step.act != Act::Jump || self.beacons.contains(&step.cell())
    }
}

fn action(step: Step, grid: &Grid, shape: &Shape) -> Action {
    match step.act {
        Act::Move(way) | Act::Dash(way) | Act::DashCollect(way, _) => {
            Action::MOVES[usize::from(way)]
        }
        Act::Turn(1) => Action::Anticlockwise,
        Act::Turn(_) => Action::Clockwise,
        Act::Attach => {
            Action::Attach(shape.0[usize::from(step.arms) - 1].turned(step.pose.facing()))
        }
        Act::Spawn(_) => Action::Clone,
        Act::BeginBoost(Mode::Wheels) => Action::Wheels,
        Act::BeginBoost(_) => Action::Drill,
        Act::Beacon => Action::Beacon,
        Act::Jump => Action::Teleport(grid.point(step.cell())),
        Act::Appear | Act::Collect(_) | Act::EndBoost => Action::Wait,
    }
}
