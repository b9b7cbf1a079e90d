//! The order in which the workers visit the waypoints: a travelling-salesman problem with several
//! salesmen and fixed errands.
//!
//! It is far cheaper than the plan that it stands for, and can be heated enough to change its
//! overall shape. A waypoint visited with few arms takes extra time, and every step before a spawn
//! delays the clone too, so the errands pick up only what lies on their way.

use std::ops::ControlFlow;

use super::distances::Distances;
use super::errands::wrapping_rate;
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{
    Act, FAR, Floor, Leg, Paths, Pose, Prices, Route, Step,
};
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub(super) point: u32,
    /// The steps from the route's start.
    pub(super) distance: u32,
    /// The latest errand on the route, perhaps this stop itself.
    pub(super) errand: u32,
}

/// What is fixed about one route of a tour: the whole of a worker's route, or a part of it.
pub(super) struct Itinerary {
    pub(super) worker: usize,
    /// The steps that it must take, in order. Only the first needs its facing.
    pub(super) errands: Vec<Step>,
    /// Whether it ends with the last of them.
    pub(super) is_closed: bool,
}

/// What the tour is for.
pub(super) struct Brief {
    pub(super) itineraries: Vec<Itinerary>,
    pub(super) waypoints: Vec<Pose>,
    /// The arms for which the waypoints were chosen, and the number of squares they stand for.
    pub(super) arms: u8,
    pub(super) area: usize,
    pub(super) prices: Prices,
    /// The time that each worker spends outside the tour.
    pub(super) other_time: Vec<f32>,
}

/// An errand, and what holds from it to the next.
pub(super) struct Errand {
    pub(super) step: Step,
    pub(super) route: usize,
    pub(super) worker: usize,
    /// The extra steps that a waypoint takes for lack of arms; negative with arms to spare.
    pub(super) surcharge: f32,
}

pub(super) struct Tour {
    pub(super) distances: Distances,
    /// These are also the first points.
    pub(super) errands: Vec<Errand>,
    pub(super) routes: Vec<Vec<Stop>>,
    pub(super) is_closed: Vec<bool>,
    /// Each point's route and index.
    pub(super) places: Vec<(u32, u32)>,
    pub(super) prices: Prices,
    pub(super) other_time: Vec<f32>,
    pub(super) finishes: Vec<i32>,
    /// The mean distance between waypoints.
    pub(super) spacing: f32,
    pub(super) legs: Vec<Leg>,
    pub(super) changes: Vec<f32>,
}

impl Tour {
    pub(super) fn new(floor: &Floor, brief: Brief, tools: &mut Tools) -> Option<Self> {
        let usual_rate = wrapping_rate(brief.arms.into());
        let spacing = brief.area as f32 / usual_rate / brief.waypoints.len().max(1) as f32;
        let mut errands = Vec::new();
        for (route, &Itinerary { worker, errands: ref steps, .. }) in
            brief.itineraries.iter().enumerate()
        {
            errands.extend(steps.iter().map(|&step| {
                let surcharge = spacing * (usual_rate / wrapping_rate(step.arms.into()) - 1.0);
                Errand { step, route, worker, surcharge }
            }));
        }
        let poses: Vec<Pose> =
            errands.iter().map(|errand| errand.step.pose).chain(brief.waypoints).collect();
        let mut tour = Self {
            places: vec![(0, 0); poses.len()],
            distances: Distances::new(
                floor,
                poses,
                errands.len(),
                &mut tools.paths,
                &mut tools.budget,
            )?,
            errands,
            routes: vec![Vec::new(); brief.itineraries.len()],
            is_closed: brief.itineraries.iter().map(|itinerary| itinerary.is_closed).collect(),
            prices: brief.prices,
            finishes: vec![0; brief.other_time.len()],
            other_time: brief.other_time,
            spacing,
            legs: Vec::new(),
            changes: Vec::new(),
        };
        tour.visit_greedily(floor, tools)?;
        Some(tour)
    }

    /// The steps of each route. Each stop is reached by a shortest walk.
    pub(super) fn walk(&self, floor: &Floor, tools: &mut Tools) -> Vec<Route> {
        let walk = |(stops, &is_closed): (&Vec<Stop>, &bool)| {
            let mut steps = vec![self.errands[stops[0].point as usize].step];
            for (at, stop) in stops.iter().enumerate().skip(1) {
                let mut pose = self.distances.poses[stop.point as usize];
                let is_end = is_closed && at + 1 == stops.len();
                let errand = self.errands.get(stop.point as usize).filter(|_| !is_end);
                if errand.is_some() {
                    pose = Pose::new(pose.cell(), steps[steps.len() - 1].pose.facing());
                }
                tools.paths.walk(&mut steps, pose, FAR, &mut tools.rng);
                steps.extend(
                    errand.map(|errand| steps[steps.len() - 1].then(errand.step.act, floor)),
                );
            }
            steps
        };
        self.routes.iter().zip(&self.is_closed).map(walk).collect()
    }

    pub(super) fn step_count(&self) -> usize {
        self.routes.iter().filter_map(|stops| stops.last()).map(|last| last.distance as usize).sum()
    }

    /// The mean of the workers' finishing times, as far as the tour can tell.
    pub(super) fn estimate(&self) -> f32 {
        self.finishes.iter().sum::<i32>() as f32 / self.finishes.len() as f32
    }

    /// Runs the errands past the waypoints on their way. Then whoever is earliest takes the
    /// nearest waypoint that is left.
    fn visit_greedily(&mut self, floor: &Floor, tools: &mut Tools) -> Option<()> {
        let mut is_left: Vec<bool> =
            (0..self.places.len()).map(|point| point >= self.errands.len()).collect();
        for errand in 0..self.errands.len() {
            let route = self.errands[errand].route;
            if let Some(last) = self.routes[route].last() {
                let mut walk = vec![Step::appear(self.distances.poses[last.point as usize].cell())];
                tools.paths.walk(&mut walk, self.distances.poses[errand], FAR, &mut tools.rng);
                for cell in
                    walk.iter().flat_map(|step| (0..4).map(|way| floor.next(step.cell(), way)))
                {
                    let found =
                        self.distances.points_on(cell).find(|&point| is_left[point as usize]);
                    if let Some(point) = found {
                        is_left[point as usize] = false;
                        self.append(route, point, &mut tools.paths)?;
                    }
                }
            }
            self.append(route, errand as u32, &mut tools.paths)?;
        }
        self.update_times();
        let mut times: Vec<i32> = self
            .routes
            .iter()
            .map(|stops| self.finishes[self.errands[stops[0].point as usize].worker])
            .collect();
        let ends: Vec<_> = self
            .routes
            .iter_mut()
            .zip(&self.is_closed)
            .map(|(stops, &is_closed)| stops.pop_if(|_| is_closed))
            .collect();
        for _ in 0..is_left.iter().filter(|&&is_left| is_left).count() {
            let route = (0..self.routes.len()).min_by_key(|&route| times[route])?;
            let last = *self.routes[route].last()?;
            let nearest = tools.paths.spread(
                &[self.distances.poses[last.point as usize].cell()],
                |cell, _| {
                    let found =
                        self.distances.points_on(cell).find(|&point| is_left[point as usize]);
                    found.map_or(ControlFlow::Continue(()), ControlFlow::Break)
                },
            )?;
            is_left[nearest as usize] = false;
            times[route] += self.append(route, nearest, &mut tools.paths)? as i32;
            tools.spend().then_some(())?;
        }
        for (route, end) in
            ends.into_iter().enumerate().filter_map(|(route, end)| Some((route, end?)))
        {
            self.append(route, end.point, &mut tools.paths)?;
        }
        Some(())
    }

    /// Returns the steps that it adds.
    fn append(&mut self, route: usize, point: u32, paths: &mut Paths) -> Option<u32> {
        let last = self.routes[route].last();
        let steps =
            last.map_or(Some(0), |last| self.distances.within(last.point, point, FAR, paths))?;
        self.push(route, point, steps);
        Some(steps)
    }

    #[inline]
    pub(super) fn push(&mut self, route: usize, point: u32, steps: u32) {
        let stops = &mut self.routes[route];
        let (distance, errand) =
            stops.last().map_or((0, point), |last| (last.distance, last.errand));
        let errand = if (point as usize) < self.errands.len() { point } else { errand };
        self.places[point as usize] = (route as u32, stops.len() as u32);
        stops.push(Stop { point, distance: distance + steps, errand });
    }

    pub(super) fn update_times(&mut self) {
        let times = &mut self.changes;
        times.clone_from(&self.other_time);
        for (number, errand) in self.errands.iter().enumerate() {
            let stops = &self.routes[errand.route];
            let first = self.places[number].1 as usize;
            let next = self.errands.get(number + 1).filter(|next| next.route == errand.route);
            let last = next.map_or(stops.len() - 1, |_| self.places[number + 1].1 as usize);
            // An itinerary's first step was taken before the tour.
            match errand.step.act {
                _ if first == 0 => {}
                Act::Spawn(child) => times[usize::from(child)] = times[errand.worker],
                Act::Collect(Booster::Wheels) => {
                    times[errand.worker] -= TUNING.opening.wheels_saving
                }
                _ => {}
            }
            let steps = stops[last].distance - stops[first].distance;
            times[errand.worker] +=
                TUNING.tour.shrinkage * (steps as f32 + (last - first) as f32 * errand.surcharge);
        }
        self.finishes.iter_mut().zip(times).for_each(|(finish, time)| *finish = *time as i32);
        if self.finishes.len() > 1 {
            self.prices.update(&self.finishes);
        }
    }
}
