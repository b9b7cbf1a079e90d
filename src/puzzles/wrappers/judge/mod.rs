//! The rules. An answer is replayed step by step, and an [`Observer`] may watch.

use std::collections::{BTreeSet, HashSet};

use super::action::Action;
use super::map::{Booster, Mine, Point};

/// The number of later actions for which wheels run.
pub(crate) const WHEELS_TIME: u32 = 50;
/// The number of later actions for which a drill runs.
pub(crate) const DRILL_TIME: u32 = 30;
/// A new worker's arms, as it faces +x.
pub(crate) const FIRST_ARMS: [Point; 3] = [Point::new(1, 0), Point::new(1, 1), Point::new(1, -1)];

/// How many of each booster the workers hold, indexed by `booster as usize`.
pub(crate) type Stock = [u32; Booster::ALL.len()];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Worker {
    pub(crate) position: Point,
    /// Offsets in map directions, in the order of attachment. The first is the facing.
    pub(crate) arms: Vec<Point>,
    /// The number of coming actions that have wheels.
    pub(crate) wheels: u32,
    /// The number of coming actions that have a drill.
    pub(crate) drill: u32,
}

/// One worker's finished turn.
pub(crate) struct Turn<'a> {
    /// Counted from 1.
    pub(crate) step: u64,
    /// The worker's route, counted from 0.
    pub(crate) number: usize,
    /// `None` once its route has ended.
    pub(crate) action: Option<Action>,
    pub(crate) worker: &'a Worker,
    pub(crate) stock: &'a Stock,
}

/// Hears what happens in a replay. Each event belongs to the next turn that is reported, or to
/// the fault that ends the replay. Clones and beacons appear where the acting worker stands.
pub(crate) trait Observer {
    /// An open square was wrapped for the first time.
    fn wrapped(&mut self, _square: Point) {}
    /// A wall became an open, wrapped square.
    fn drilled(&mut self, _square: Point) {}
    fn collected(&mut self, _booster: Booster, _square: Point) {}
    fn turn_ended(&mut self, _turn: &Turn) {}
}

impl Observer for () {}

/// Why an answer is invalid. Messages count workers from 1.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("step {step}, worker {} at {square}: {action} {cause}", number + 1)]
    Action { step: u64, number: usize, square: Point, action: Action, cause: Cause },
    #[error(
        "after step {steps}, {count} {} unwrapped, the first at {first}",
        if *count == 1 { "square is" } else { "squares are" }
    )]
    Unwrapped { steps: u64, count: usize, first: Point },
}

/// Why an action is invalid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Cause {
    #[error("runs into the wall at {0}")]
    Wall(Point),
    #[error("leaves the mine at {0}")]
    Outside(Point),
    #[error("needs a booster {} in stock", .0.letter())]
    NotInStock(Booster),
    #[error("attaches an arm where the worker already has its body or an arm")]
    ArmTaken,
    #[error("attaches an arm that shares no edge with the body or another arm")]
    ArmDetached,
    #[error("plants a beacon on a beacon or an X")]
    BeaconBlocked,
    #[error("jumps to a square with no beacon")]
    NoBeacon,
    #[error("clones on a square that is not an X")]
    NoSpawnPoint,
}

/// The number of time steps that `routes` take, if they are valid and wrap the whole mine.
pub(crate) fn replay(
    mine: &Mine,
    routes: &[Vec<Action>],
    observer: &mut impl Observer,
) -> Result<u64, Fault> {
    let mut world = World::new(mine, observer);
    let route = |number: usize| routes.get(number).map_or(&[][..], Vec::as_slice);
    let mut crew = vec![(Worker::new(mine.start), route(0).iter())];
    let mut step = 0;
    let mut last_step = route(0).len() as u64;
    while step < last_step {
        step += 1;
        // The range is fixed here, so a clone first acts in the next step.
        for number in 0..crew.len() {
            let (worker, actions) = &mut crew[number];
            let action = actions.next().copied();
            let square = worker.position;
            let taken = action.unwrap_or(Action::Wait);
            world.take_turn(worker, taken).map_err(|cause| Fault::Action {
                step,
                number,
                square,
                action: taken,
                cause,
            })?;
            let turn = Turn { step, number, action, worker, stock: &world.stock };
            world.observer.turn_ended(&turn);
            if action == Some(Action::Clone) {
                let actions = route(crew.len());
                last_step = last_step.max(step + actions.len() as u64);
                crew.push((Worker::new(square), actions.iter()));
            }
        }
    }
    let mut bare = (0..world.floor.len()).filter(|&index| world.floor[index] == Floor::Bare);
    match bare.next().map(|index| mine.square(index)) {
        Some(first) => Err(Fault::Unwrapped { steps: step, count: 1 + bare.count(), first }),
        None => Ok(step),
    }
}

/// What the workers have changed, apart from wrapping.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Changes {
    pub(super) drilled: BTreeSet<Point>,
    /// The squares whose boosters are gone.
    pub(super) collected: BTreeSet<Point>,
    pub(super) beacons: BTreeSet<Point>,
    pub(super) stock: Stock,
}

/// Plays one turn in a mine that has `changes` but nothing wrapped, and returns the new stock.
/// It lets a search try actions under these very rules.
pub(super) fn try_turn(
    mine: &Mine,
    changes: &Changes,
    worker: &mut Worker,
    action: Action,
    observer: &mut impl Observer,
) -> Result<Stock, Cause> {
    let mut world = World::new(mine, observer);
    for index in changes.drilled.iter().filter_map(|&square| mine.index(square)) {
        world.floor[index] = Floor::Wrapped;
    }
    for index in changes.collected.iter().filter_map(|&square| mine.index(square)) {
        world.boosters[index] = None;
    }
    world.beacons.extend(&changes.beacons);
    world.stock = changes.stock;
    world.take_turn(worker, action).map(|()| world.stock)
}

/// The stock before the first step.
pub(super) fn first_stock(mine: &Mine) -> Stock {
    Booster::ALL.map(|kind| mine.purchases.iter().filter(|&&bought| bought == kind).count() as u32)
}

impl Worker {
    pub(crate) fn new(position: Point) -> Self {
        Self { position, arms: FIRST_ARMS.to_vec(), wheels: 0, drill: 0 }
    }

    fn attach(&mut self, offset: Point) -> Result<(), Cause> {
        let parts = self.arms.iter().chain(&[Point { x: 0, y: 0 }]);
        match parts.map(|part| part.distance(offset)).min() {
            Some(0) => return Err(Cause::ArmTaken),
            Some(1) => self.arms.push(offset),
            _ => return Err(Cause::ArmDetached),
        }
        Ok(())
    }

    fn turn(&mut self, quarters: usize) {
        self.arms.iter_mut().for_each(|arm| *arm = arm.turned(quarters));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Floor {
    Wall,
    Bare,
    Wrapped,
}

/// All that the workers share.
struct World<'a, O> {
    mine: &'a Mine,
    floor: Vec<Floor>,
    boosters: Vec<Option<Booster>>,
    spawn_points: HashSet<Point>,
    beacons: HashSet<Point>,
    stock: Stock,
    observer: &'a mut O,
}

impl<'a, O: Observer> World<'a, O> {
    fn new(mine: &'a Mine, observer: &'a mut O) -> Self {
        let floor = mine.open.iter().map(|&open| if open { Floor::Bare } else { Floor::Wall });
        let mut boosters = vec![None; mine.open.len()];
        for &(booster, square) in &mine.boosters {
            boosters[mine.index(square).expect("boosters lie in the mine")] = Some(booster);
        }
        let stock = first_stock(mine);
        let spawn_points = mine.spawn_points.iter().copied().collect();
        let beacons = HashSet::new();
        Self { mine, floor: floor.collect(), boosters, spawn_points, beacons, stock, observer }
    }

    /// Wrapping comes first as well as last, since another worker may have drilled a view open.
    fn take_turn(&mut self, worker: &mut Worker, action: Action) -> Result<(), Cause> {
        self.wrap(worker);
        self.collect(worker.position);
        self.act(worker, action)?;
        let added = |booster, time| if action == booster { time } else { 0 };
        worker.wheels = worker.wheels.saturating_sub(1) + added(Action::Wheels, WHEELS_TIME);
        worker.drill = worker.drill.saturating_sub(1) + added(Action::Drill, DRILL_TIME);
        self.wrap(worker);
        Ok(())
    }

    fn act(&mut self, worker: &mut Worker, action: Action) -> Result<(), Cause> {
        if let Some(booster) = action.booster() {
            let held = &mut self.stock[booster as usize];
            *held = held.checked_sub(1).ok_or(Cause::NotInStock(booster))?;
        }
        let here = worker.position;
        match action {
            Action::Right => self.travel(worker, Point::new(1, 0))?,
            Action::Up => self.travel(worker, Point::new(0, 1))?,
            Action::Left => self.travel(worker, Point::new(-1, 0))?,
            Action::Down => self.travel(worker, Point::new(0, -1))?,
            Action::Anticlockwise => worker.turn(1),
            Action::Clockwise => worker.turn(3),
            Action::Attach(offset) => worker.attach(offset)?,
            Action::Beacon => {
                if self.spawn_points.contains(&here) || !self.beacons.insert(here) {
                    return Err(Cause::BeaconBlocked);
                }
            }
            Action::Teleport(to) => {
                worker.position = *self.beacons.get(&to).ok_or(Cause::NoBeacon)?;
            }
            Action::Clone if !self.spawn_points.contains(&here) => return Err(Cause::NoSpawnPoint),
            Action::Clone | Action::Wait | Action::Wheels | Action::Drill => {}
        }
        Ok(())
    }

    fn travel(&mut self, worker: &mut Worker, step: Point) -> Result<(), Cause> {
        self.enter(worker, worker.position + step)?;
        if worker.wheels > 0 {
            self.wrap(worker);
            self.collect(worker.position);
            // A blocked second square only shortens the move.
            self.enter(worker, worker.position + step).ok();
        }
        Ok(())
    }

    fn enter(&mut self, worker: &mut Worker, square: Point) -> Result<(), Cause> {
        let index = self.mine.index(square).ok_or(Cause::Outside(square))?;
        if self.floor[index] == Floor::Wall {
            if worker.drill == 0 {
                return Err(Cause::Wall(square));
            }
            self.floor[index] = Floor::Wrapped;
            self.observer.drilled(square);
        }
        worker.position = square;
        Ok(())
    }

    fn collect(&mut self, square: Point) {
        if let Some(booster) = self.mine.index(square).and_then(|at| self.boosters[at].take()) {
            self.stock[booster as usize] += 1;
            self.observer.collected(booster, square);
        }
    }

    fn wrap(&mut self, worker: &Worker) {
        for &offset in [Point::new(0, 0)].iter().chain(&worker.arms) {
            let square = worker.position + offset;
            let Some(index) = self.mine.index(square) else { continue };
            if self.floor[index] == Floor::Bare && self.can_see(worker.position, offset) {
                self.floor[index] = Floor::Wrapped;
                self.observer.wrapped(square);
            }
        }
    }

    fn can_see(&self, from: Point, offset: Point) -> bool {
        offset.line_of_sight().all(|between| {
            self.mine.index(from + between).is_some_and(|index| self.floor[index] != Floor::Wall)
        })
    }
}

#[cfg(test)]
mod tests;
