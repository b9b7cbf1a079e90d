//! The rules of the puzzle. The judge replays an answer step by step, and reports to an
//! [`Observer`].

mod turn_queue;

use std::collections::{BTreeSet, HashMap, HashSet};

use self::turn_queue::TurnQueue;
use super::action::{Action, Route};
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
    /// `None` once its route has ended. Such turns are left out once they can change nothing.
    pub(crate) action: Option<Action>,
    pub(crate) worker: &'a Worker,
    pub(crate) stock: &'a Stock,
}

/// Receives the events of a replay. Each belongs to the next turn that is reported, or to the fault
/// that ends the replay. Clones and beacons appear on the acting worker's square.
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
    routes: &[impl Route],
    observer: &mut impl Observer,
) -> Result<u64, Fault> {
    let mut world = World::new(mine, observer);
    let (mut workers, mut turn_queue) = (Vec::new(), TurnQueue::default());
    let mut routes = routes.iter().map(Route::actions);
    let (mut newcomer, mut last_step) = (Some((0, mine.start)), 0);
    loop {
        if let Some((start_time, square)) = newcomer.take() {
            let actions = routes.next();
            last_step =
                last_step.max(start_time + actions.as_ref().map_or(0, |it| it.len() as u64));
            turn_queue.add((start_time + 1, workers.len()));
            workers.push(Replayed { worker: Worker::new(square), actions, state: State::Working });
        }
        let Some((step, number)) = turn_queue.next().filter(|&(step, _)| step <= last_step) else {
            break;
        };
        let Replayed { worker, actions, state } = &mut workers[number];
        let action = actions.as_mut().and_then(Iterator::next);
        let (square, taken) = (worker.position, action.unwrap_or(Action::Wait));
        let fault = |cause| Fault::Action { step, number, square, action: taken, cause };
        world.take_turn(worker, taken).map_err(fault)?;
        world.observer.turn_ended(&Turn { step, number, action, worker, stock: &world.stock });
        newcomer = (taken == Action::Clone).then_some((step, square));
        if action.is_some() || worker.wheels > 0 || worker.drill > 0 {
            turn_queue.push_next_step((step, number));
        } else if std::mem::replace(state, State::Idle) == State::Working {
            for &arm in &worker.arms {
                world.watch(SightLine { number, from: square, arm });
            }
        }
        while let Some(other) = world.woken.pop() {
            if std::mem::replace(&mut workers[other].state, State::Woken) == State::Idle {
                turn_queue.add((step + u64::from(other < number), other));
            }
        }
    }
    let mut unwrapped =
        (0..world.ground.len()).filter(|&index| world.ground[index] == Ground::Unwrapped);
    match unwrapped.next().map(|index| mine.square(index)) {
        Some(first) => {
            Err(Fault::Unwrapped { steps: last_step, count: 1 + unwrapped.count(), first })
        }
        None => Ok(last_step),
    }
}

/// A worker in a replay, with what is left of its route if the answer gives it one.
struct Replayed<A> {
    worker: Worker,
    actions: Option<A>,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Working,
    /// Its route has ended, and it has no turn coming.
    Idle,
    /// It was idle, and has one more turn because a drill removed a wall that blocked one of its
    /// arms.
    Woken,
}

/// The line of sight of one arm of an idle worker.
struct SightLine {
    number: usize,
    from: Point,
    arm: Point,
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

/// Plays one turn in a mine that has `changes` but nothing wrapped, and returns the new stock. The
/// exact search uses this, so that it follows the same rules as the judge.
pub(super) fn try_turn(
    mine: &Mine,
    changes: &Changes,
    worker: &mut Worker,
    action: Action,
    observer: &mut impl Observer,
) -> Result<Stock, Cause> {
    let mut world = World::new(mine, observer);
    for index in changes.drilled.iter().filter_map(|&square| mine.index(square)) {
        world.ground[index] = Ground::Wrapped;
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
enum Ground {
    Wall,
    Unwrapped,
    Wrapped,
}

/// The state that all workers share.
struct World<'a, O> {
    mine: &'a Mine,
    ground: Vec<Ground>,
    boosters: Vec<Option<Booster>>,
    spawn_points: HashSet<Point>,
    beacons: HashSet<Point>,
    stock: Stock,
    /// The idle workers' lines of sight to unwrapped squares, keyed by the first wall that blocks
    /// each.
    blocked: HashMap<Point, Vec<SightLine>>,
    /// The idle workers whose line of sight a drill has just cleared.
    woken: Vec<usize>,
    observer: &'a mut O,
}

impl<'a, O: Observer> World<'a, O> {
    fn new(mine: &'a Mine, observer: &'a mut O) -> Self {
        let ground =
            mine.open.iter().map(|&open| if open { Ground::Unwrapped } else { Ground::Wall });
        let mut boosters = vec![None; mine.open.len()];
        for &(booster, square) in &mine.boosters {
            boosters[mine.index(square).expect("boosters lie in the mine")] = Some(booster);
        }
        Self {
            mine,
            ground: ground.collect(),
            boosters,
            spawn_points: mine.spawn_points.iter().copied().collect(),
            beacons: HashSet::new(),
            stock: first_stock(mine),
            blocked: HashMap::new(),
            woken: Vec::new(),
            observer,
        }
    }

    /// Plays one turn. The worker also wraps before it acts, because another worker may have
    /// drilled a wall that blocked its arms.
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
        if self.ground[index] == Ground::Wall {
            if worker.drill == 0 {
                return Err(Cause::Wall(square));
            }
            self.ground[index] = Ground::Wrapped;
            self.observer.drilled(square);
            self.blocked.remove(&square).into_iter().flatten().for_each(|line| self.watch(line));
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
            if self.ground[index] == Ground::Unwrapped
                && self.obstacle(worker.position, offset).is_none()
            {
                self.ground[index] = Ground::Wrapped;
                self.observer.wrapped(square);
            }
        }
    }

    /// Wakes an idle worker if its arm can wrap a square. If a wall is in the way, registers the
    /// arm to be checked again when that wall is drilled.
    fn watch(&mut self, line: SightLine) {
        if self
            .mine
            .index(line.from + line.arm)
            .is_some_and(|at| self.ground[at] == Ground::Unwrapped)
        {
            match self.obstacle(line.from, line.arm) {
                Some(wall) => self.blocked.entry(wall).or_default().push(line),
                None => self.woken.push(line.number),
            }
        }
    }

    /// The first square that hides the arm at `offset`.
    fn obstacle(&self, from: Point, offset: Point) -> Option<Point> {
        offset.line_of_sight().map(|between| from + between).find(|&square| {
            self.mine.index(square).is_none_or(|index| self.ground[index] == Ground::Wall)
        })
    }
}

#[cfg(test)]
mod tests;
