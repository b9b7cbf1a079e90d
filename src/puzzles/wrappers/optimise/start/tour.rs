//! The order in which the workers visit the waypoints: a travelling-salesman problem with several
//! salesmen, fixed errands, boosters to pick up, tunnels to drill and beacons to jump to.
//!
//! It is far cheaper than the plan that it stands for, so a search can change its overall shape.

use std::ops::ControlFlow;

use super::distances::Distances;
use super::forecast::{Event, Forecast, Origin};
use super::order::{Link, Order, Points};
use super::waypoints::Waypoint;
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{
    Act, Cell, FAR, Floor, Paths, Pose, Rates, Route, Step, extend, tunnel,
};
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// One route of a tour before it has any waypoints: the whole of a worker's route, or a part of it.
pub(super) struct Itinerary {
    pub(super) origin: Origin,
    /// What it does and where, in order. What it collects may pass to other routes.
    pub(super) errands: Vec<(Cell, Act)>,
    /// Where it has to end, if anywhere.
    pub(super) end: Option<Pose>,
}

/// What the tour is for.
pub(super) struct Brief {
    /// Excursions come last.
    pub(super) itineraries: Vec<Itinerary>,
    /// Boosters for whichever route suits, and the drills that are in stock from the start.
    pub(super) pickups: Vec<(Cell, Event)>,
    pub(super) bought_drills: usize,
    pub(super) waypoints: Vec<Waypoint>,
    /// The arms for which the waypoints were chosen, and the number of squares they stand for.
    pub(super) arms: u8,
    pub(super) area: usize,
    /// The most arms that a worker may attach.
    pub(super) most_arms: usize,
    /// The time that each worker spends outside the tour.
    pub(super) other_time: Vec<f32>,
}

pub(super) struct Tour {
    pub(super) distances: Distances,
    pub(super) points: Points,
    pub(super) order: Order,
    pub(super) forecast: Forecast,
    pub(super) is_closed: Vec<bool>,
    pub(super) has_drills: bool,
    /// The mean distance between waypoints.
    pub(super) spacing: f32,
}

impl Itinerary {
    /// Its points in order, if it is the route with this number.
    fn points(&self, route: usize) -> Vec<(Pose, Event)> {
        let errands = self.errands.iter().map(|&(cell, act)| (Pose::new(cell, 0), act));
        let end = self.end.map(|pose| (pose, Act::Appear));
        let mut points: Vec<(Pose, Event)> = Vec::new();
        let mut previous = Act::Appear;
        for (pose, act) in
            [(self.origin.step.pose, Act::Appear)].into_iter().chain(errands).chain(end)
        {
            let errand = Event::Errand { act, route: route as u32, rank: points.len() as u32 };
            match (std::mem::replace(&mut previous, act), act) {
                (Act::Collect(Booster::Arm), Act::Attach) => {}
                (_, Act::Collect(booster)) => points.push((pose, Event::Pickup(booster))),
                _ => points.push((pose, errand)),
            }
        }
        points
    }
}

impl Tour {
    pub(super) fn new(floor: &Floor, brief: Brief, tools: &mut Tools) -> Option<Self> {
        let usual_rate = floor.rates.with(brief.arms.into());
        let spacing = brief.area as f32 / usual_rate / brief.waypoints.len().max(1) as f32;
        let is_alone = brief.other_time.len() == 1;
        let factor = if is_alone { TUNING.tour.lone_surcharge } else { TUNING.tour.surcharge };
        let surcharge =
            |arms| factor * (1.0 / floor.rates.with(arms) - 1.0 / usual_rate) / Rates::USUAL_LOAD;
        let itineraries = brief.itineraries.iter();
        let fixed: Vec<_> = itineraries.clone().zip(0..).map(|(it, at)| it.points(at)).collect();
        let pickups = brief.pickups.iter().map(|&(cell, event)| (Pose::new(cell, 0), event));
        let (mut poses, events): (Vec<_>, Vec<_>) =
            fixed.iter().flatten().copied().chain(pickups).unzip();
        let mut loads = vec![0; poses.len()];
        loads.extend(brief.waypoints.iter().map(|waypoint| waypoint.load));
        poses.extend(brief.waypoints.iter().map(|waypoint| waypoint.pose));
        let origins: Vec<Origin> = itineraries.clone().map(|it| it.origin).collect();
        let excursions = origins.iter().filter(|origin| origin.beacon.is_some()).count();
        let fixed_points = fixed.iter().map(Vec::len).sum::<usize>();
        let landings = fixed_points - excursions..fixed_points;
        let Tools { paths, budget, .. } = tools;
        let mut tour = Self {
            order: Order::new(fixed.len(), poses.len()),
            distances: Distances::new(floor, poses, events.len(), landings, paths, budget)?,
            forecast: Forecast::new(
                origins,
                brief.other_time,
                (0..=brief.most_arms).map(surcharge).collect(),
                brief.bought_drills,
                floor.bought(Booster::Clone),
            ),
            is_closed: itineraries.map(|it| it.end.is_some()).collect(),
            has_drills: brief.bought_drills > 0 || events.contains(&Event::Pickup(Booster::Drill)),
            points: Points { events, loads },
            spacing,
        };
        let lengths: Vec<usize> = fixed.iter().map(Vec::len).collect();
        let is_left = tour.run_errands(floor, &lengths, tools)?;
        tour.visit_greedily(is_left, tools)?;
        let Self { order, points, forecast, .. } = &mut tour;
        order.marks = (0..lengths.len()).map(|route| order.marks_of(route, points)).collect();
        order.outlook = forecast.of(|route| &order.marks[route])?;
        Some(tour)
    }

    /// The steps of each route. Each stop is reached by a shortest walk or by its tunnel.
    pub(super) fn walk(&self, floor: &Floor, tools: &mut Tools) -> Vec<Route> {
        let mut routes: Vec<Route> = Vec::new();
        for (stops, origin) in self.order.routes.iter().zip(&self.forecast.origins) {
            if origin.beacon.is_none() {
                routes.push(vec![origin.step]);
            }
            let steps = routes.last_mut().expect("the first route is no excursion");
            if origin.beacon.is_some() && stops.len() > 1 {
                let jump = steps[steps.len() - 1].then(Act::Jump, floor);
                steps
                    .push(Step { pose: Pose::new(origin.step.cell(), jump.pose.facing()), ..jump });
            }
            for stop in &stops[1..] {
                let acts = match self.points.events.get(stop.point as usize) {
                    Some(Event::Errand { act: Act::Appear, .. }) => vec![],
                    Some(&Event::Errand { act, .. }) => vec![act],
                    Some(Event::Pickup(Booster::Arm)) => {
                        vec![Act::Collect(Booster::Arm), Act::Attach]
                    }
                    Some(&Event::Pickup(booster)) => vec![Act::Collect(booster)],
                    Some(Event::Beacon(_)) => vec![Act::Collect(Booster::Teleport), Act::Beacon],
                    _ => vec![],
                };
                let mut pose = self.distances.poses[stop.point as usize];
                if !acts.is_empty() {
                    pose = Pose::new(pose.cell(), steps[steps.len() - 1].pose.facing());
                }
                if stop.is_drilled {
                    tunnel(steps, pose, floor, &mut tools.rng);
                } else {
                    tools.paths.walk(steps, pose, FAR, &mut tools.rng);
                }
                extend(steps, acts, floor);
            }
        }
        routes
    }

    pub(super) fn step_count(&self) -> usize {
        let ends = self.order.routes.iter().filter_map(|stops| stops.last());
        ends.map(|last| last.distance as usize).sum()
    }

    /// The mean of the workers' finishing times, as far as the tour can tell.
    pub(super) fn estimate(&self) -> f32 {
        self.order.outlook.total / self.forecast.workers() as f32
    }

    /// Runs each route's own points, of which it has so many, past the others on their way.
    /// Returns which points are left.
    fn run_errands(
        &mut self,
        floor: &Floor,
        lengths: &[usize],
        tools: &mut Tools,
    ) -> Option<Vec<bool>> {
        let routes = (0..).zip(lengths).flat_map(|(route, &length)| vec![route; length]);
        let mut is_left = vec![true; self.order.places.len()];
        is_left[..lengths.iter().sum()].fill(false);
        for (errand, route) in routes.enumerate() {
            if let Some(last) = self.order.routes[route].last() {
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
        Some(is_left)
    }

    /// Whoever is earliest takes the nearest point that is left.
    fn visit_greedily(&mut self, mut is_left: Vec<bool>, tools: &mut Tools) -> Option<()> {
        let routes = 0..self.order.routes.len();
        let marks: Vec<_> =
            routes.clone().map(|at| self.order.marks_of(at, &self.points)).collect();
        self.forecast.of(|route| &marks[route])?;
        let mut times: Vec<u32> =
            routes.clone().map(|at| self.forecast.finish(at) as u32).collect();
        let closed = self.order.routes.iter_mut().zip(&self.is_closed);
        let ends: Vec<_> = closed.map(|(stops, &is_closed)| stops.pop_if(|_| is_closed)).collect();
        for _ in 0..is_left.iter().filter(|&&is_left| is_left).count() {
            let walked = routes.clone().filter(|&at| self.forecast.origins[at].beacon.is_none());
            let route = walked.min_by_key(|&route| times[route])?;
            let last = *self.order.routes[route].last()?;
            let nearest = tools.paths.spread(
                &[self.distances.poses[last.point as usize].cell()],
                |cell, _| {
                    let found =
                        self.distances.points_on(cell).find(|&point| is_left[point as usize]);
                    found.map_or(ControlFlow::Continue(()), ControlFlow::Break)
                },
            )?;
            is_left[nearest as usize] = false;
            times[route] += self.append(route, nearest, &mut tools.paths)?;
            tools.spend().then_some(())?;
        }
        for (route, end) in routes.zip(ends).filter_map(|(route, end)| Some((route, end?))) {
            self.append(route, end.point, &mut tools.paths)?;
        }
        Some(())
    }

    /// Returns the steps that it adds.
    fn append(&mut self, route: usize, point: u32, paths: &mut Paths) -> Option<u32> {
        let last = self.order.routes[route].last();
        let steps =
            last.map_or(Some(0), |last| self.distances.within(last.point, point, FAR, paths))?;
        self.order.push(route, point, Link::walked(steps), &self.points);
        Some(steps)
    }
}
