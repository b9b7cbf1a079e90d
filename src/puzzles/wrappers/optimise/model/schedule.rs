//! When each worker appears and finishes, given the boosters that they share.

use super::export::Timers;
use super::{Act, Cell, Floor, Mode, Place, Plan, Route, Step};
use crate::puzzles::wrappers::map::Booster;

/// The times of a plan, with the waits for boosters that others collect.
#[derive(Debug, Clone, Default)]
pub(crate) struct Schedule {
    pub(crate) births: Vec<i32>,
    pub(crate) finishes: Vec<i32>,
    /// The spawn of each worker but the first.
    pub(crate) spawns: Vec<Spawn>,
    /// Steps spent waiting for other workers, over all routes, except at spawns.
    pub(crate) waited: i32,
    /// The longest wait for something that the plan could do without, and where it is.
    pub(crate) longest_wait: (i32, Place),
    /// What is still there at the end.
    stock: Vec<Holding>,
    /// Who collected each clone, in order, and on which stage; nobody for a purchase.
    suppliers: Vec<Option<Stage>>,
}

/// A worker, and the number of milestones that it has passed.
pub(crate) type Stage = (usize, usize);

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Spawn {
    /// The stage that ends with it.
    pub(crate) parent: Stage,
    /// The stage that ends with its clone, if another worker collects that.
    pub(crate) supplier: Option<Stage>,
    /// By how many steps the clone comes later than the parent.
    pub(crate) lateness: i32,
}

/// What a worker may have to wait for.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Asset {
    Booster(Booster),
    /// The clone that makes the worker with this number.
    Clone(usize),
    Beacon(Cell),
}

#[derive(Debug, Clone)]
struct Holding {
    asset: Asset,
    since: i32,
    /// The worker that provided it; none for a purchase.
    owner: Option<usize>,
}

/// A step that concerns other workers.
#[derive(Clone, Copy)]
struct Event {
    step: Step,
    index: usize,
    /// The time before it on its worker's own clock.
    time: i32,
}

/// A route reduced to its events.
struct Timeline {
    events: Vec<Event>,
    length: i32,
}

impl Schedule {
    /// Fails with the place of a step that cannot be taken. What one worker provides reaches the
    /// others only `delay` steps later, which leaves room for the routes to change.
    pub(crate) fn of(plan: &Plan, floor: &Floor, delay: i32) -> Result<Self, Place> {
        let timelines = plan
            .routes
            .iter()
            .enumerate()
            .map(|(worker, route)| timeline(route, floor).map_err(|index| (worker, index)));
        let timelines: Vec<_> = timelines.collect::<Result<_, _>>()?;
        let mut pending: Vec<_> = timelines.iter().map(|line| line.events.as_slice()).collect();
        let mut schedule = Self {
            births: vec![0; pending.len()],
            spawns: vec![Spawn::default(); pending.len() - 1],
            ..Self::default()
        };
        usable_purchases(floor, &timelines).for_each(|booster| schedule.supply(booster, 0, None));
        // How far each worker's own clock is behind the common one, once it exists.
        let mut lags = vec![None; pending.len()];
        lags[0] = Some(0);
        loop {
            let next = || {
                (0..pending.len())
                    .filter_map(|worker| Some((worker, pending[worker].first()?, lags[worker]?)))
            };
            let ready = next().filter_map(|(worker, event, lag)| {
                let (time, holding) =
                    schedule.soonest(event.step, worker, event.time + lag, delay)?;
                Some((time, worker, holding, lag))
            });
            let Some((time, worker, holding, lag)) = ready.min() else {
                let stuck = next().max_by_key(|(_, event, _)| event.step.is_optional());
                stuck.map_or(Ok(()), |(worker, event, _)| Err((worker, event.index)))?;
                break;
            };
            let event = pending[worker][0];
            pending[worker] = &pending[worker][1..];
            lags[worker] = Some(time - event.time);
            schedule.happen(event, worker, time, time - event.time - lag, holding)?;
            if let Act::Spawn(child) = event.step.act {
                schedule.births[usize::from(child)] = time + 1;
                lags[usize::from(child)] = Some(time + 1);
            }
        }
        schedule.finishes =
            timelines.iter().zip(lags).map(|(line, lag)| line.length + lag.unwrap_or(0)).collect();
        Ok(schedule)
    }

    /// When `worker` can take `step`, from `time` on, and the holding that it needs for that.
    fn soonest(
        &self,
        step: Step,
        worker: usize,
        time: i32,
        delay: i32,
    ) -> Option<(i32, Option<usize>)> {
        let Some(asset) = needed(step) else { return Some((time, None)) };
        let choices = self.stock.iter().enumerate().filter(|(_, holding)| holding.asset == asset);
        // Taking the newest leaves the older ones free for earlier uses.
        let ranked = choices.map(|(at, holding)| {
            let ready = time.max(holding.reaches(worker, delay));
            (ready, holding.owner != Some(worker), -holding.since, at)
        });
        ranked.min().map(|(ready, .., at)| (ready, Some(at)))
    }

    fn happen(
        &mut self,
        event: Event,
        worker: usize,
        time: i32,
        wait: i32,
        holding: Option<usize>,
    ) -> Result<(), Place> {
        let Event { step, index, .. } = event;
        if wait > 0 && step.mode == Mode::Drill && step.act != Act::Begin(Mode::Drill) {
            return Err((worker, index));
        }
        let stage = (worker, usize::from(step.stage) - usize::from(step.act.is_milestone()));
        if let (Act::Spawn(child), Some(holding)) = (step.act, holding) {
            let clone = usize::from(child) - 1;
            self.spawns[clone] = Spawn {
                parent: stage,
                supplier: self.suppliers[clone].filter(|supplier| supplier.0 != worker),
                lateness: self.stock[holding].since - (time - wait),
            };
        } else {
            self.waited += wait;
        }
        if step.is_optional() {
            self.longest_wait = self.longest_wait.max((wait, (worker, index)));
        }
        if let Some(holding) = holding.filter(|_| step.act != Act::Jump) {
            self.stock.swap_remove(holding);
        }
        if let Some(booster) = step.act.collected() {
            self.supply(booster, time, Some(stage));
        } else if step.act == Act::Beacon {
            let asset = Asset::Beacon(step.cell());
            self.stock.push(Holding { asset, since: time, owner: Some(worker) });
        }
        Ok(())
    }

    fn supply(&mut self, booster: Booster, since: i32, supplier: Option<Stage>) {
        let asset = if booster == Booster::Clone {
            self.suppliers.push(supplier);
            Asset::Clone(self.suppliers.len())
        } else {
            Asset::Booster(booster)
        };
        self.stock.push(Holding { asset, since, owner: supplier.map(|(worker, _)| worker) });
    }

    /// The time from which `worker` could have a `booster` that nobody else needs.
    pub(crate) fn spare_from(&self, booster: Booster, worker: usize, delay: i32) -> Option<i32> {
        let spares = self.stock.iter().filter(|spare| spare.asset == Asset::Booster(booster));
        spares.map(|spare| spare.reaches(worker, delay)).min()
    }

    pub(crate) fn beacons(&self) -> impl Iterator<Item = Cell> {
        self.stock.iter().filter_map(|holding| match holding.asset {
            Asset::Beacon(cell) => Some(cell),
            Asset::Booster(_) | Asset::Clone(_) => None,
        })
    }

    pub(crate) fn time(&self) -> i32 {
        self.finishes.iter().copied().max().unwrap_or(0)
    }
}

/// The purchases, less those that could only lengthen every look through the stock.
fn usable_purchases(floor: &Floor, timelines: &[Timeline]) -> impl Iterator<Item = Booster> {
    const SPARES: usize = 8;
    let mut wanted = [SPARES; Booster::ALL.len()];
    let events = timelines.iter().flat_map(|line| &line.events);
    events.filter_map(|event| event.step.act.booster()).for_each(|used| wanted[used as usize] += 1);
    floor.purchases.iter().copied().filter(move |&booster| {
        wanted[booster as usize]
            .checked_sub(1)
            .map(|left| wanted[booster as usize] = left)
            .is_some()
    })
}

fn needed(step: Step) -> Option<Asset> {
    match step.act {
        Act::Jump => Some(Asset::Beacon(step.cell())),
        Act::Spawn(child) => Some(Asset::Clone(child.into())),
        act => act.booster().map(Asset::Booster),
    }
}

impl Holding {
    fn reaches(&self, worker: usize, delay: i32) -> i32 {
        // Prices keep a clone in time, so it needs no room.
        let delay = if matches!(self.asset, Asset::Clone(_)) { 1 } else { delay };
        self.since + if self.owner.is_some_and(|owner| owner != worker) { delay } else { 0 }
    }
}

/// Fails with the index of a step for which the drill does not last.
fn timeline(route: &Route, floor: &Floor) -> Result<Timeline, usize> {
    let mut line = Timeline { events: Vec::new(), length: 0 };
    let mut timers = Timers::default();
    for (index, &step) in route.iter().enumerate() {
        if step.is_plain() && timers.are_idle() {
            line.length += 1;
            continue;
        }
        let timing = timers.take(step, floor).ok_or(index)?;
        line.length += timing.waits as i32;
        let begun = line.length;
        line.length += timing.repeats as i32;
        if step.act.collected().is_some() {
            line.events.push(Event { step, index, time: line.length });
        } else if needed(step).is_some() {
            line.events.push(Event { step, index, time: begun });
        }
    }
    Ok(line)
}
