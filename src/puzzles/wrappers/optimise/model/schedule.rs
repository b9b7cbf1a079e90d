//! Simulates a plan's timing: when each worker starts and finishes, and how long it waits for
//! boosters that other workers collect.

use super::export::Timers;
use super::grid::Grid;
use super::plan::{Place, Plan, Route};
use super::pose::Cell;
use super::step::{Act, Mode, Step};
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// The steps after which a collected clone reaches another worker. It needs no slack, because the
/// prices already penalise a late one.
const CLONE_HANDOVER: i32 = 1;

/// The times of a plan, with the waits for boosters that others collect.
#[derive(Debug, Clone, Default)]
pub(crate) struct Schedule {
    pub(crate) start_times: Vec<i32>,
    pub(crate) finishes: Vec<i32>,
    /// The spawn of each worker but the first.
    pub(crate) spawns: Vec<Spawn>,
    /// Steps spent waiting for other workers, over all routes, except at spawns.
    pub(crate) waited: i32,
    /// The longest wait at a boost or teleport, which walking could replace, and its position.
    pub(crate) longest_wait: (i32, Place),
    /// The resources that are unused at the end.
    stock: Vec<StockEntry>,
    /// The worker and stage that collected each clone, in order. `None` for a bought clone.
    suppliers: Vec<Option<Stage>>,
}

/// A worker, and the number of milestones that it has passed.
pub(crate) type Stage = (usize, usize);

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Spawn {
    /// The stage that ends with the spawn.
    pub(crate) parent: Stage,
    /// The stage that ends with collecting the clone, if another worker does that.
    pub(crate) supplier: Option<Stage>,
    /// By how many steps the clone is collected after the parent reaches the spawn point.
    pub(crate) lateness: i32,
}

/// What a worker may have to wait for.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Resource {
    Booster(Booster),
    /// The clone that makes the worker with this number.
    Clone(usize),
    Beacon(Cell),
}

#[derive(Debug, Clone)]
struct StockEntry {
    resource: Resource,
    since: i32,
    /// The worker that provided it; none for a purchase.
    owner: Option<usize>,
}

/// A step that provides or needs a resource.
#[derive(Clone, Copy)]
struct Event {
    step: Step,
    index: usize,
    /// Its time from the start of the route, not counting waits for other workers.
    time: i32,
}

/// A route reduced to its events.
struct Timeline {
    events: Vec<Event>,
    length: i32,
}

impl Schedule {
    /// Simulates `plan`, or fails with the position of a step that cannot be taken. A resource
    /// reaches other workers only after `delay` steps, which leaves slack for later changes to the
    /// routes.
    pub(crate) fn of(plan: &Plan, grid: &Grid, delay: i32) -> Result<Self, Place> {
        let timelines = plan
            .routes
            .iter()
            .enumerate()
            .map(|(worker, route)| timeline(route, grid).map_err(|index| (worker, index)));
        let timelines: Vec<_> = timelines.collect::<Result<_, _>>()?;
        let mut pending: Vec<_> = timelines.iter().map(|line| line.events.as_slice()).collect();
        let mut schedule = Self {
            start_times: vec![0; pending.len()],
            spawns: vec![Spawn::default(); pending.len() - 1],
            ..Self::default()
        };
        usable_purchases(grid, &timelines).for_each(|booster| schedule.supply(booster, 0, None));
        // Each worker's start time plus its waits so far. `None` until it is spawned.
        let mut lags = vec![None; pending.len()];
        lags[0] = Some(0);
        loop {
            let next = || {
                (0..pending.len())
                    .filter_map(|worker| Some((worker, pending[worker].first()?, lags[worker]?)))
            };
            let ready = next().filter_map(|(worker, event, lag)| {
                let (time, entry) =
                    schedule.earliest(event.step, worker, event.time + lag, delay)?;
                Some((time, worker, entry, lag))
            });
            let Some((time, worker, entry, lag)) = ready.min() else {
                let stuck = next().max_by_key(|(_, event, _)| event.step.is_optional());
                stuck.map_or(Ok(()), |(worker, event, _)| Err((worker, event.index)))?;
                break;
            };
            let event = pending[worker][0];
            pending[worker] = &pending[worker][1..];
            lags[worker] = Some(time - event.time);
            schedule.apply(event, worker, time, time - event.time - lag, entry)?;
            if let Act::Spawn(child) = event.step.act {
                schedule.start_times[usize::from(child)] = time + 1;
                lags[usize::from(child)] = Some(time + 1);
            }
        }
        schedule.finishes =
            timelines.iter().zip(lags).map(|(line, lag)| line.length + lag.unwrap_or(0)).collect();
        Ok(schedule)
    }

    /// The earliest time from `time` at which `worker` can take `step`, and the stock entry that it
    /// uses.
    fn earliest(
        &self,
        step: Step,
        worker: usize,
        time: i32,
        delay: i32,
    ) -> Option<(i32, Option<usize>)> {
        let Some(resource) = needed(step) else { return Some((time, None)) };
        let choices = self.stock.iter().enumerate().filter(|(_, entry)| entry.resource == resource);
        // Taking the newest leaves the older ones free for earlier uses.
        let ranked = choices.map(|(at, entry)| {
            let ready = time.max(entry.available_at(worker, delay));
            (ready, entry.owner != Some(worker), -entry.since, at)
        });
        ranked.min().map(|(ready, .., at)| (ready, Some(at)))
    }

    fn apply(
        &mut self,
        event: Event,
        worker: usize,
        time: i32,
        wait: i32,
        entry: Option<usize>,
    ) -> Result<(), Place> {
        let Event { step, index, .. } = event;
        if wait > 0 && step.mode == Mode::Drill && step.act != Act::BeginBoost(Mode::Drill) {
            return Err((worker, index));
        }
        let stage = (worker, usize::from(step.stage) - usize::from(step.act.is_milestone()));
        if let (Act::Spawn(child), Some(entry)) = (step.act, entry) {
            let clone = usize::from(child) - 1;
            self.spawns[clone] = Spawn {
                parent: stage,
                supplier: self.suppliers[clone].filter(|supplier| supplier.0 != worker),
                lateness: self.stock[entry].since - (time - wait),
            };
        } else {
            self.waited += wait;
        }
        if step.is_optional() {
            self.longest_wait = self.longest_wait.max((wait, (worker, index)));
        }
        if let Some(entry) = entry.filter(|_| step.act != Act::Jump) {
            self.stock.swap_remove(entry);
        }
        if let Some(booster) = step.act.collected() {
            self.supply(booster, time, Some(stage));
        } else if step.act == Act::Beacon {
            let resource = Resource::Beacon(step.cell());
            self.stock.push(StockEntry { resource, since: time, owner: Some(worker) });
        }
        Ok(())
    }

    fn supply(&mut self, booster: Booster, since: i32, supplier: Option<Stage>) {
        let resource = if booster == Booster::Clone {
            self.suppliers.push(supplier);
            Resource::Clone(self.suppliers.len())
        } else {
            Resource::Booster(booster)
        };
        self.stock.push(StockEntry { resource, since, owner: supplier.map(|(worker, _)| worker) });
    }

    /// The time from which `worker` could have a `booster` that nobody else needs.
    pub(crate) fn spare_from(&self, booster: Booster, worker: usize, delay: i32) -> Option<i32> {
        let spares = self.stock.iter().filter(|spare| spare.resource == Resource::Booster(booster));
        spares.map(|spare| spare.available_at(worker, delay)).min()
    }

    pub(crate) fn beacons(&self) -> impl Iterator<Item = Cell> {
        self.stock.iter().filter_map(|entry| match entry.resource {
            Resource::Beacon(cell) => Some(cell),
            Resource::Booster(_) | Resource::Clone(_) => None,
        })
    }

    /// Computes how much later each worker would finish, if each stage in `growth` took that many
    /// more steps. A spawn waits for the later of its parent and its clone, so a waiting parent's
    /// steps are free only until they have used up the wait.
    pub(crate) fn delays(&self, growth: &[(Stage, f32)], delays: &mut Vec<f32>) {
        let growth_until = |(worker, stage): Stage| -> f32 {
            let earlier = growth.iter().filter(|(grown, _)| grown.0 == worker && grown.1 <= stage);
            earlier.map(|(_, steps)| steps).sum()
        };
        delays.clear();
        delays.resize(self.finishes.len(), 0.0);
        for (child, spawn) in (1..).zip(&self.spawns) {
            let delay_at_end_of = |stage: Stage| delays[stage.0] + growth_until(stage);
            let parent = delay_at_end_of(spawn.parent);
            let lateness = (spawn.lateness + CLONE_HANDOVER) as f32;
            let delay = spawn.supplier.map_or(parent, |supplier| {
                parent.max(lateness + delay_at_end_of(supplier)) - lateness.max(0.0)
            });
            delays[spawn.parent.0] += delay - parent;
            delays[child] = delay;
        }
        growth.iter().for_each(|&((worker, _), steps)| delays[worker] += steps);
    }

    pub(crate) fn time(&self) -> i32 {
        self.finishes.iter().copied().max().unwrap_or(0)
    }
}

/// The log-sum-exp of the finishing times. Unlike the makespan, it also falls a little when a
/// worker other than the last finishes sooner.
pub(crate) fn soft_makespan(finishes: &[i32]) -> f64 {
    let last = f64::from(finishes.iter().copied().max().unwrap_or(0));
    let softness = (last * f64::from(TUNING.makespan_softness)).max(1.0);
    let weights = finishes.iter().map(|&finish| ((f64::from(finish) - last) / softness).exp());
    last + softness * weights.sum::<f64>().ln()
}

/// The purchases, limited to a few more of each kind than the plan uses, to keep the stock short.
fn usable_purchases(grid: &Grid, timelines: &[Timeline]) -> impl Iterator<Item = Booster> {
    const SPARES: usize = 8;
    let mut wanted = [SPARES; Booster::ALL.len()];
    let events = timelines.iter().flat_map(|line| &line.events);
    events.filter_map(|event| event.step.act.booster()).for_each(|used| wanted[used as usize] += 1);
    grid.purchases.iter().copied().filter(move |&booster| {
        wanted[booster as usize]
            .checked_sub(1)
            .map(|left| wanted[booster as usize] = left)
            .is_some()
    })
}

fn needed(step: Step) -> Option<Resource> {
    match step.act {
        Act::Jump => Some(Resource::Beacon(step.cell())),
        Act::Spawn(child) => Some(Resource::Clone(child.into())),
        act => act.booster().map(Resource::Booster),
    }
}

impl StockEntry {
    fn available_at(&self, worker: usize, delay: i32) -> i32 {
        let delay =
            if matches!(self.resource, Resource::Clone(_)) { CLONE_HANDOVER } else { delay };
        self.since + if self.owner.is_some_and(|owner| owner != worker) { delay } else { 0 }
    }
}

/// Fails with the index of a step that enters rock after the drill has run out.
fn timeline(route: &Route, grid: &Grid) -> Result<Timeline, usize> {
    let mut line = Timeline { events: Vec::new(), length: 0 };
    let mut timers = Timers::default();
    for (index, &step) in route.iter().enumerate() {
        if step.is_plain() && timers.are_idle() {
            line.length += 1;
            continue;
        }
        let timing = timers.take(step, grid).ok_or(index)?;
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
