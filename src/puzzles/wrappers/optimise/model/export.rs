//! Turns a plan into the contest's actions.

use std::collections::HashSet;
use std::iter::repeat_n;

use super::{Act, Cell, Floor, Mode, Plan, Shape, Step};
use crate::puzzles::wrappers::action::Action;
use crate::puzzles::wrappers::judge::{DRILL_TIME, Stock, WHEELS_TIME};
use crate::puzzles::wrappers::map::Booster;

/// A worker's timers. A boost in a plan may be longer or shorter than the real one: dashes after
/// the wheels have stopped are walked, and wheels that would carry a move too far are waited out.
#[derive(Default)]
pub(super) struct Timers {
    wheels: u32,
    drill: u32,
}

/// What a step comes to in real actions.
pub(super) struct Timing {
    pub(super) waits: u32,
    pub(super) repeats: u32,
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

    /// Takes a step, unless it needs a drill that has run out.
    pub(super) fn take(&mut self, step: Step, floor: &Floor) -> Option<Timing> {
        let waits = match step.act {
            // Rock does not stop a running drill.
            Act::Move(_) if step.is_bump() => self.wheels.min(self.drill),
            Act::Move(_) | Act::Begin(Mode::Drill) => self.wheels,
            _ => 0,
        };
        self.pass(waits);
        let repeats = match step.act {
            Act::Dash(_) | Act::Snatch(..) if self.wheels == 0 => 2,
            Act::Move(_) if self.drill == 0 && !floor.is_open(step.cell()) => return None,
            act => act.takes_time().into(),
        };
        self.pass(repeats);
        match step.act {
            Act::Begin(Mode::Wheels) => self.wheels += WHEELS_TIME,
            Act::Begin(_) => self.drill += DRILL_TIME,
            _ => {}
        }
        Some(Timing { waits, repeats })
    }
}

/// A worker part of the way through its route.
struct Cursor<'a> {
    steps: &'a [Step],
    timers: Timers,
    born: usize,
    actions: Vec<Action>,
    /// What its latest step collects, which reaches the stock at its next turn.
    snatched: Option<Booster>,
}

/// What the workers have provided for each other so far.
struct Shared {
    /// Clones stay in it when they are used, since a spawn goes by their total.
    stock: Stock,
    beacons: HashSet<Cell>,
}

/// The routes in the order of their workers' appearance, and the time that they take. A worker
/// waits for a booster or beacon that is not there yet; `None` if it would wait for ever.
pub(crate) fn export(plan: &Plan, floor: &Floor, shape: &Shape) -> Option<(Vec<Vec<Action>>, u64)> {
    let cursor = |worker: usize, born| Cursor {
        steps: &plan.routes[worker],
        timers: Timers::default(),
        born,
        actions: Vec::new(),
        snatched: None,
    };
    let mut shared = Shared { stock: Stock::default(), beacons: HashSet::new() };
    floor.purchases.iter().for_each(|&booster| shared.stock[booster as usize] += 1);
    let mut workers = vec![cursor(0, 0)];
    let mut time = 0;
    while workers.iter().any(|cursor| !cursor.steps.is_empty()) {
        let mut stuck = true;
        for number in 0..workers.len() {
            let worker = &mut workers[number];
            let left = worker.left();
            let is_busy = worker.born + worker.actions.len() > time;
            if !is_busy && let Some(step) = worker.next_step(&mut shared) {
                if !shared.grants(step) {
                    worker.wait();
                } else {
                    worker.take(step, floor, shape)?;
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
    let time = workers.iter().map(|cursor| cursor.born + cursor.actions.len()).max()?;
    Some((workers.into_iter().map(|cursor| cursor.actions).collect(), time as u64))
}

impl Cursor<'_> {
    fn left(&self) -> (usize, Option<Booster>) {
        (self.steps.len(), self.snatched)
    }

    /// The next step that takes time, after those that take none.
    fn next_step(&mut self, shared: &mut Shared) -> Option<Step> {
        if let Some(booster) = self.snatched.take() {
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

    fn take(&mut self, step: Step, floor: &Floor, shape: &Shape) -> Option<()> {
        let timing = self.timers.take(step, floor)?;
        self.actions.extend(repeat_n(Action::Wait, timing.waits as usize));
        self.actions.extend(repeat_n(action(step, floor, shape), timing.repeats as usize));
        self.snatched = step.act.collected();
        self.steps = &self.steps[1..];
        Some(())
    }
}

impl Shared {
    /// Hands over what `step` needs, if it is there.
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

fn action(step: Step, floor: &Floor, shape: &Shape) -> Action {
    match step.act {
        Act::Move(way) | Act::Dash(way) | Act::Snatch(way, _) => Action::MOVES[usize::from(way)],
        Act::Turn(1) => Action::Anticlockwise,
        Act::Turn(_) => Action::Clockwise,
        Act::Attach => {
            Action::Attach(shape.0[usize::from(step.arms) - 1].turned(step.pose.facing()))
        }
        Act::Spawn(_) => Action::Clone,
        Act::Begin(Mode::Wheels) => Action::Wheels,
        Act::Begin(_) => Action::Drill,
        Act::Beacon => Action::Beacon,
        Act::Jump => Action::Teleport(floor.point(step.cell())),
        Act::Appear | Act::Collect(_) | Act::Lapse => Action::Wait,
    }
}
