//! Estimates the finishing times of a tour from the few events on its routes.
//!
//! A waypoint takes longer with few arms, a step before a spawn delays the clone too, wheels need
//! enough steps left to be useful, and a tunnel or teleport needs a booster that was collected
//! earlier. All these effects are computed here, so the local search can evaluate any move.

use super::clones::Clones;
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{Act, Step};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Event {
    /// An act that must stay on its route, after those of lower rank.
    Fixed {
        act: Act,
        route: u32,
        rank: u32,
    },
    /// A booster that any worker may collect at any time. An arm is attached at once.
    Pickup(Booster),
    /// The teleport with this number is collected, and its beacon planted on the spot.
    Beacon(u8),
    /// The link to this stop is drilled.
    Tunnel,
    End,
}

/// An event, with the number of stops, the steps and the load from its route's start.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Checkpoint {
    pub(super) event: Event,
    pub(super) index: u32,
    pub(super) distance: u32,
    pub(super) load: u32,
}

/// The terms of a tour's cost.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Evaluation {
    /// The sum of the finishing times, and of their squared distances from the mean.
    pub(super) total: f32,
    pub(super) spread: f32,
    /// The tunnels for which no drill is there in time.
    pub(super) unserved: u32,
}

/// How a route begins.
#[derive(Debug, Clone, Copy)]
pub(super) struct Origin {
    pub(super) worker: usize,
    pub(super) step: Step,
    /// An *excursion* follows its worker's earlier routes, by a jump to the beacon with this
    /// number. It is left out if it has no stops.
    pub(super) beacon: Option<u8>,
}

#[derive(Default)]
pub(super) struct Evaluator {
    /// A clone's route comes after its parent's.
    pub(super) origins: Vec<Origin>,
    /// The time that each worker spends outside the tour.
    other_time: Vec<f32>,
    /// For each number of arms that a worker may have, the extra steps that a unit of load takes.
    extra_times: Vec<f32>,
    bought_drills: usize,
    times: Vec<f32>,
    clones: Clones,
    /// The times at which drills are collected that their own workers do not use, and the times at
    /// which tunnels need another worker's drill.
    offered: Vec<f32>,
    wanted: Vec<f32>,
    /// When wheels were collected.
    wheels: Vec<f32>,
    /// The arms at the end of the latest route, and a bit for each beacon that stands by then.
    arms: usize,
    planted: u8,
}

impl Evaluator {
    pub(super) fn new(
        origins: Vec<Origin>,
        other_time: Vec<f32>,
        extra_times: Vec<f32>,
        bought_drills: usize,
        bought_clones: usize,
    ) -> Self {
        let clones = Clones::new(bought_clones);
        Self { origins, other_time, extra_times, bought_drills, clones, ..Self::default() }
    }

    pub(super) fn workers(&self) -> usize {
        self.other_time.len()
    }

    /// When the worker of a route finished in the latest evaluation.
    pub(super) fn finish(&self, route: usize) -> f32 {
        self.times[self.origins[route].worker]
    }

    /// Evaluates a tour, given each route's checkpoints. `None` if a fixed stop, clone or beacon is
    /// out of order, or a worker has too many arms.
    pub(super) fn of<'m>(
        &mut self,
        checkpoints: impl Fn(usize) -> &'m [Checkpoint],
    ) -> Option<Evaluation> {
        self.times.clone_from(&self.other_time);
        self.offered.clear();
        self.wanted.clear();
        self.wheels.clear();
        self.clones.clear();
        self.planted = 0;
        for route in 0..self.origins.len() {
            let (Origin { worker, step, beacon }, checkpoints) =
                (self.origins[route], checkpoints(route));
            match beacon {
                None => self.arms = step.arms.into(),
                Some(_) if checkpoints.last()?.index == 0 => continue,
                Some(beacon) if self.planted >> beacon & 1 == 0 => return None,
                Some(_) => self.times[worker] += TUNING.tour.jump_cost,
            }
            self.follow(route, checkpoints)?;
        }
        self.clones.add_waits(&mut self.times)?;
        let total: f32 = self.times.iter().sum();
        let mean = total / self.times.len() as f32;
        let spread = self.times.iter().map(|time| (time - mean).powi(2)).sum();
        Some(Evaluation {
            total: total + self.wasted_wheels(mean),
            spread,
            unserved: self.unserved(),
        })
    }

    fn follow(&mut self, route: usize, checkpoints: &[Checkpoint]) -> Option<()> {
        let worker = self.origins[route].worker;
        let (mut time, mut arms) = (self.times[worker], self.arms);
        let (mut load, mut distance, mut last_rank) = (0, 0, 0);
        // The steps that the held wheels can still save, those saved so far, and those saved before
        // the latest milestone.
        let (mut wheels, mut saved, mut saved_early) = (0.0f32, 0.0, 0.0);
        let mut latest_clone = worker;
        let others_drills = self.offered.len();
        for checkpoint in checkpoints {
            let (steps, work) =
                ((checkpoint.distance - distance) as f32, (checkpoint.load - load) as f32);
            (load, distance) = (checkpoint.load, checkpoint.distance);
            time += TUNING.tour.shrinkage * (steps + work * self.extra_times.get(arms)?);
            let saving = wheels.min(steps * TUNING.assignment.wheels_share);
            (wheels, saved) = (wheels - saving, saved + saving);
            match checkpoint.event {
                Event::Fixed { act, route: own, rank } => {
                    (own as usize == route && rank > last_rank).then_some(())?;
                    last_rank = rank;
                    arms += usize::from(act == Act::Attach);
                    if let Act::Spawn(child) = act {
                        (saved_early, latest_clone) = (saved, child.into());
                        self.times[latest_clone] = time - saved_early;
                        self.clones.spawn(latest_clone, worker, time - saved_early);
                    }
                }
                Event::Pickup(Booster::Clone) => {
                    saved_early = saved;
                    self.clones.collect(latest_clone, worker, time - saved_early);
                }
                Event::Pickup(Booster::Arm) => arms += 1,
                Event::Pickup(Booster::Wheels) => {
                    wheels += TUNING.assignment.wheels_saving;
                    self.wheels.push(time);
                }
                Event::Beacon(beacon) => self.planted |= 1 << beacon,
                Event::Pickup(_) => self.offered.push(time),
                Event::Tunnel if self.offered.len() > others_drills => drop(self.offered.pop()),
                Event::Tunnel => self.wanted.push(time),
                Event::End => {}
            }
        }
        // Wheels used before a spawn are not available later, so only part of their saving counts.
        self.times[worker] = time - saved_early * TUNING.tour.own_wheels;
        self.arms = arms;
        Some(())
    }

    /// The steps lost on wheels that are collected too near the `end` to find a good place.
    fn wasted_wheels(&mut self, end: f32) -> f32 {
        self.wheels.sort_unstable_by(|one, other| other.total_cmp(one));
        let waste = |(later, time): (usize, &f32)| {
            let needed = TUNING.tour.wheels_room * (1.0 + later as f32 / self.times.len() as f32);
            (1.0 - (end - time) / needed).clamp(0.0, 1.0).powi(2)
        };
        TUNING.assignment.wheels_saving_later
            * self.wheels.iter().enumerate().map(waste).sum::<f32>()
    }

    /// The number of tunnels without a drill. Another worker's drill must be collected well in
    /// advance, because annealing will shift the times.
    fn unserved(&mut self) -> u32 {
        if self.wanted.len() <= self.bought_drills {
            return 0;
        }
        self.offered.sort_unstable_by(f32::total_cmp);
        self.wanted.sort_unstable_by(f32::total_cmp);
        let ready = |time: &f32| time * TUNING.tour.drill_lead + TUNING.boosters.handover as f32;
        let mut drills = self.offered.iter().map(ready).peekable();
        let tunnels = self.wanted[self.bought_drills..].iter();
        tunnels.filter(|&&time| drills.next_if(|&ready| ready <= time).is_none()).count() as u32
    }
}
