//! When the workers of a tour are expected to finish, from the few events on their routes.
//!
//! A waypoint visited with few arms takes extra time, a step before a spawn delays the clone too,
//! wheels need room to run, and a tunnel or a jump needs what was collected earlier. All of that is
//! settled here, so the search may move any stop anywhere and ask what it would cost.

use super::clones::Clones;
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{Act, Step};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Event {
    /// An act that stays on its route, after those of lower rank.
    Errand {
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

/// An event, with the stops, the steps and the load from its route's start.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Mark {
    pub(super) event: Event,
    pub(super) index: u32,
    pub(super) distance: u32,
    pub(super) load: u32,
}

/// What a tour comes to.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Outlook {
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
pub(super) struct Forecast {
    /// A clone's route comes after its parent's.
    pub(super) origins: Vec<Origin>,
    /// The time that each worker spends outside the tour.
    other_time: Vec<f32>,
    /// For each number of arms that a worker may have, the extra steps that a unit of load takes.
    surcharges: Vec<f32>,
    bought_drills: usize,
    times: Vec<f32>,
    clones: Clones,
    /// When drills were collected that their workers do not use, and when others are wanted.
    offered: Vec<f32>,
    wanted: Vec<f32>,
    /// When wheels were collected.
    wheels: Vec<f32>,
    /// The arms at the end of the latest route, and a bit for each beacon that stands by then.
    arms: usize,
    planted: u8,
}

impl Forecast {
    pub(super) fn new(
        origins: Vec<Origin>,
        other_time: Vec<f32>,
        surcharges: Vec<f32>,
        bought_drills: usize,
        bought_clones: usize,
    ) -> Self {
        let clones = Clones::new(bought_clones);
        Self { origins, other_time, surcharges, bought_drills, clones, ..Self::default() }
    }

    pub(super) fn workers(&self) -> usize {
        self.other_time.len()
    }

    /// When the worker of a route finished in the latest forecast.
    pub(super) fn finish(&self, route: usize) -> f32 {
        self.times[self.origins[route].worker]
    }

    /// `None` if an errand, a clone or a beacon is out of place, or a worker has too many arms.
    pub(super) fn of<'m>(&mut self, marks: impl Fn(usize) -> &'m [Mark]) -> Option<Outlook> {
        self.times.clone_from(&self.other_time);
        self.offered.clear();
        self.wanted.clear();
        self.wheels.clear();
        self.clones.clear();
        self.planted = 0;
        for route in 0..self.origins.len() {
            let (Origin { worker, step, beacon }, marks) = (self.origins[route], marks(route));
            match beacon {
                None => self.arms = step.arms.into(),
                Some(_) if marks.last()?.index == 0 => continue,
                Some(beacon) if self.planted >> beacon & 1 == 0 => return None,
                Some(_) => self.times[worker] += TUNING.tour.jump_toll,
            }
            self.follow(route, marks)?;
        }
        self.clones.add_waits(&mut self.times)?;
        let total: f32 = self.times.iter().sum();
        let mean = total / self.times.len() as f32;
        let spread = self.times.iter().map(|time| (time - mean).powi(2)).sum();
        Some(Outlook { total: total + self.wasted_wheels(mean), spread, unserved: self.unserved() })
    }

    fn follow(&mut self, route: usize, marks: &[Mark]) -> Option<()> {
        let worker = self.origins[route].worker;
        let (mut time, mut arms) = (self.times[worker], self.arms);
        let (mut load, mut distance, mut last_rank) = (0, 0, 0);
        // The steps that wheels in hand could save, those that they have, and those before a milestone.
        let (mut wheels, mut saved, mut hurried) = (0.0f32, 0.0, 0.0);
        let mut latest_clone = worker;
        let others_drills = self.offered.len();
        for mark in marks {
            let (steps, work) = ((mark.distance - distance) as f32, (mark.load - load) as f32);
            (load, distance) = (mark.load, mark.distance);
            time += TUNING.tour.shrinkage * (steps + work * self.surcharges.get(arms)?);
            let saving = wheels.min(steps * TUNING.opening.wheels_share);
            (wheels, saved) = (wheels - saving, saved + saving);
            match mark.event {
                Event::Errand { act, route: own, rank } => {
                    (own as usize == route && rank > last_rank).then_some(())?;
                    last_rank = rank;
                    arms += usize::from(act == Act::Attach);
                    if let Act::Spawn(child) = act {
                        (hurried, latest_clone) = (saved, child.into());
                        self.times[latest_clone] = time - hurried;
                        self.clones.spawn(latest_clone, worker, time - hurried);
                    }
                }
                Event::Pickup(Booster::Clone) => {
                    hurried = saved;
                    self.clones.collect(latest_clone, worker, time - hurried);
                }
                Event::Pickup(Booster::Arm) => arms += 1,
                Event::Pickup(Booster::Wheels) => {
                    wheels += TUNING.opening.wheels_saving;
                    self.wheels.push(time);
                }
                Event::Beacon(beacon) => self.planted |= 1 << beacon,
                Event::Pickup(_) => self.offered.push(time),
                Event::Tunnel if self.offered.len() > others_drills => drop(self.offered.pop()),
                Event::Tunnel => self.wanted.push(time),
                Event::End => {}
            }
        }
        // Wheels that are used early are not there for later, when any worker might have had them.
        self.times[worker] = time - hurried * TUNING.tour.own_wheels;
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
        TUNING.opening.wheels_saving_later * self.wheels.iter().enumerate().map(waste).sum::<f32>()
    }

    /// Another worker's drill has to be collected well ahead, since the times will shift.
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
