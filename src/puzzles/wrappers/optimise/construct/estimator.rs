//! The search space and the objective of the booster assignment.
//!
//! A worker wraps at a rate that grows with its arms, and at a fraction of that rate on the way to
//! a booster. The estimated makespan is the time at which the workers together have wrapped the
//! area.

use std::ops::ControlFlow;

use crate::base::Rng;
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{Act, Cell, Grid, MAX_ARMS};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// Only the nearest this many spawn points, and boosters of each kind, are considered.
pub(super) const MAX_SITES: usize = 32;

/// A booster, and the decisions about it.
#[derive(Clone, Copy)]
struct Job {
    booster: Booster,
    /// None for a purchase.
    site: Option<usize>,
    /// The worker that collects it, identified by the job that spawns that worker. Any other value
    /// means the first worker.
    doer: usize,
    /// The worker that spawns this clone, identified in the same way, if it is not the collector.
    user: Option<usize>,
    spawn_point: usize,
    is_skipped: bool,
}

#[derive(Clone)]
pub(super) struct Choices {
    jobs: Vec<Job>,
    /// The jobs in order of execution. A clone's job appears twice: to collect it, and to spawn it.
    order: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Worker {
    site: usize,
    time: f32,
    arms: usize,
    wheels: f32,
}

pub(super) struct Estimator {
    /// The start, the spawn points, then the boosters.
    sites: Vec<Cell>,
    spawn_points: usize,
    distances: Vec<Vec<f32>>,
    rates: Vec<f32>,
    area: f32,
    /// The fraction of its normal rate at which a worker wraps on the way to a booster.
    pickup_rate: f32,
}

/// Lists the jobs and measures the distances between their sites.
pub(super) fn initial_choices(
    grid: &Grid,
    variety: f32,
    context: &mut Context,
) -> Option<(Estimator, Choices)> {
    let Context { paths, budget, rng, .. } = context;
    paths.breadth_first(&[grid.start], |_, _| ControlFlow::<()>::Continue(()));
    let nearest = |mut cells: Vec<Cell>| {
        cells.sort_by_key(|&cell| paths.distance(cell));
        cells.truncate(MAX_SITES);
        cells
    };
    let mut sites = vec![grid.start];
    sites.extend(nearest(grid.spawn_points.clone()));
    let spawn_points = sites.len() - 1;
    let mut choices = Choices { jobs: Vec::new(), order: Vec::new() };
    for booster in [Booster::Clone, Booster::Arm, Booster::Wheels] {
        if booster == Booster::Clone && spawn_points == 0 {
            continue;
        }
        let bought = std::iter::repeat_n(None, grid.bought(booster).min(MAX_SITES));
        for cell in bought.chain(nearest(grid.sites(booster).collect()).into_iter().map(Some)) {
            let site = cell.map(|_| sites.len());
            sites.extend(cell);
            let mentions = if booster == Booster::Clone { 2 } else { 1 };
            choices.order.extend(std::iter::repeat_n(choices.jobs.len(), mentions));
            let is_skipped = booster == Booster::Wheels;
            choices.jobs.push(Job {
                booster,
                site,
                doer: choices.jobs.len(),
                user: None,
                spawn_point: 1,
                is_skipped,
            });
        }
    }
    let mut distances = Vec::new();
    for &site in &sites {
        paths.breadth_first(&[site], |_, _| ControlFlow::<()>::Continue(()));
        let mut blur =
            |to: &Cell| paths.distance(*to) as f32 * (1.0 + variety * (2.0 * rng.unit() - 1.0));
        distances.push(sites.iter().map(&mut blur).collect());
        budget.spend(paths.take_work()).then_some(())?;
    }
    let rates = (0..=MAX_ARMS).map(|arms| grid.rates.with(arms)).collect();
    let pickup_rate = (TUNING.assignment.pickup_rate + variety * (2.0 * rng.unit() - 1.0)).min(0.9);
    let area = grid.squares.len() as f32;
    Some((Estimator { sites, spawn_points, distances, rates, area, pickup_rate }, choices))
}

impl Choices {
    pub(super) fn size(&self) -> usize {
        self.order.len()
    }

    /// Sets `self` to a random neighbour of `other`.
    pub(super) fn vary(&mut self, other: &Self, estimator: &Estimator, rng: &mut Rng) {
        self.jobs.clone_from(&other.jobs);
        self.order.clone_from(&other.order);
        let (from, to) = (rng.below(self.order.len()), rng.below(self.order.len()));
        let (job, other) = (self.order[from], self.order[to]);
        let kind = rng.below(8);
        match kind {
            0 => self.order[from.min(to)..=from.max(to)].reverse(),
            1 => self.jobs[job].is_skipped ^= true,
            2 => {
                self.order.swap(from, to);
                (self.jobs[job].doer, self.jobs[other].doer) =
                    (self.jobs[other].doer, self.jobs[job].doer);
            }
            _ => {
                if kind != 3 {
                    self.order.remove(from);
                    self.order.insert(to, job);
                }
                let clones =
                    self.jobs.iter().take_while(|job| job.booster == Booster::Clone).count();
                let job = &mut self.jobs[job];
                job.is_skipped = false;
                if rng.one_in(2) {
                    job.doer = rng.below(clones + 1);
                }
                if job.booster == Booster::Clone && rng.one_in(2) {
                    job.user = rng.one_in(2).then(|| rng.below(clones + 1));
                }
                if rng.one_in(2) {
                    job.spawn_point = 1 + rng.below(estimator.spawn_points);
                }
            }
        }
    }
}

impl Estimator {
    /// Returns the estimated makespan, and calls `record` with each act's worker, square and time.
    #[inline]
    pub(super) fn run(
        &self,
        choices: &Choices,
        mut record: impl FnMut(usize, Cell, Act, f32),
    ) -> f32 {
        const CLONES: usize = 2 * MAX_SITES;
        let mut workers = [Worker::default(); CLONES + 1];
        let mut size = 1;
        // For each clone's job, who fetched it and when, and then the worker that it became.
        let (mut fetches, mut spawned) = ([None::<(u8, f32)>; CLONES], [0u8; CLONES]);
        let mut left = self.area;
        for &number in &choices.order {
            let job = choices.jobs[number];
            if job.is_skipped {
                continue;
            }
            let fetch = fetches.get(number).copied().flatten();
            let named = |job: usize| spawned.get(job).copied().unwrap_or(0);
            let doer = usize::from(match fetch {
                Some((fetcher, _)) => job.user.map_or(fetcher, named),
                None => named(job.doer),
            });
            let worker = &mut workers[doer];
            if job.booster == Booster::Arm && worker.arms == MAX_ARMS {
                continue;
            }
            let site =
                if fetch.is_some() { job.spawn_point } else { job.site.unwrap_or(worker.site) };
            let distance = self.distances[worker.site][site];
            let saved = worker.wheels.min(distance * TUNING.assignment.wheels_share);
            (worker.site, worker.wheels) = (site, worker.wheels - saved);
            worker.time += distance - saved;
            let wait = fetch.map_or(0.0, |(_, time)| (time - worker.time).max(0.0));
            worker.time += wait + 1.0;
            left -= (distance * self.pickup_rate + wait * TUNING.assignment.waiting_rate)
                * self.rates[worker.arms];
            let (cell, time) = (self.sites[site], worker.time);
            if fetch.is_none() && job.site.is_some() {
                record(doer, cell, Act::Collect(job.booster), time);
            }
            match job.booster {
                Booster::Arm => {
                    worker.arms += 1;
                    record(doer, cell, Act::Attach, time);
                }
                Booster::Clone if fetch.is_none() => fetches[number] = Some((doer as u8, time)),
                Booster::Clone => {
                    record(doer, cell, Act::Spawn(size as u8), time);
                    workers[size] = Worker { site, time, ..Worker::default() };
                    spawned[number] = size as u8;
                    size += 1;
                }
                _ => {
                    worker.wheels += TUNING.assignment.wheels_saving;
                    left += TUNING.assignment.wheels_saving_later * self.rates[worker.arms];
                }
            }
        }
        let workers = &workers[..size];
        let rate: f32 = workers.iter().map(|worker| self.rates[worker.arms]).sum();
        let late: f32 = workers.iter().map(|worker| self.rates[worker.arms] * worker.time).sum();
        let last = workers.iter().map(|worker| worker.time).fold(0.0, f32::max);
        ((left + late) / rate).max(last)
    }
}
