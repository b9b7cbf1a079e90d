//! The order in which the workers visit the waypoints: a multiple travelling salesman problem with
//! fixed stops, booster pickups, tunnels and teleports.
//!
//! A tour is much cheaper to evaluate than a plan, so a search can change its large-scale
//! structure.

use std::ops::ControlFlow;

use super::distances::Distances;
use super::evaluator::{Evaluator, Event, Origin};
use super::order::{Link, Order, Points};
use super::waypoints::Waypoint;
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{
    Act, Cell, FAR, Grid, Paths, Pose, Rates, Route, Step, extend, tunnel,
};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// The constraints on one route of a tour, which is all or part of a worker's route.
pub(super) struct RouteSpec {
    pub(super) origin: Origin,
    /// Its acts and their squares, in order. Pickups may move to other routes.
    pub(super) fixed_stops: Vec<(Cell, Act)>,
    /// Where it has to end, if anywhere.
    pub(super) end: Option<Pose>,
}

/// The input from which a tour is built.
pub(super) struct TourProblem {
    /// Excursions come last.
    pub(super) route_specs: Vec<RouteSpec>,
    /// Boosters that any route may collect.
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
    pub(super) evaluator: Evaluator,
    pub(super) is_closed: Vec<bool>,
    pub(super) has_drills: bool,
    /// The mean distance between waypoints.
    pub(super) spacing: f32,
}

impl RouteSpec {
    /// Its points in order, if it is the route with this number.
    fn points(&self, route: usize) -> Vec<(Pose, Event)> {
        let fixed_stops = self.fixed_stops.iter().map(|&(cell, act)| (Pose::new(cell, 0), act));
        let end = self.end.map(|pose| (pose, Act::Appear));
        let mut points: Vec<(Pose, Event)> = Vec::new();
        let mut previous = Act::Appear;
        for (pose, act) in
            [(self.origin.step.pose, Act::Appear)].into_iter().chain(fixed_stops).chain(end)
        {
            let stop = Event::Fixed { act, route: route as u32, rank: points.len() as u32 };
            match (std::mem::replace(&mut previous, act), act) {
                (Act::Collect(Booster::Arm), Act::Attach) => {}
                (_, Act::Collect(booster)) => points.push((pose, Event::Pickup(booster))),
                _ => points.push((pose, stop)),
            }
        }
        points
    }
}

impl Tour {
    pub(super) fn new(grid: &Grid, problem: TourProblem, context: &mut Context) -> Option<Self> {
        let mean_rate = grid.rates.with(problem.arms.into());
        let spacing = problem.area as f32 / mean_rate / problem.waypoints.len().max(1) as f32;
        let is_alone = problem.other_time.len() == 1;
        let factor =
            if is_alone { TUNING.tour.single_worker_extra_time } else { TUNING.tour.extra_time };
        let extra_time =
            |arms| factor * (1.0 / grid.rates.with(arms) - 1.0 / mean_rate) / Rates::MEAN_LOAD;
        let route_specs = problem.route_specs.iter();
        let fixed: Vec<_> = route_specs.clone().zip(0..).map(|(it, at)| it.points(at)).collect();
        let pickups = problem.pickups.iter().map(|&(cell, event)| (Pose::new(cell, 0), event));
        let (mut poses, events): (Vec<_>, Vec<_>) =
            fixed.iter().flatten().copied().chain(pickups).unzip();
        let mut loads = vec![0; poses.len()];
        loads.extend(problem.waypoints.iter().map(|waypoint| waypoint.load));
        poses.extend(problem.waypoints.iter().map(|waypoint| waypoint.pose));
        let origins: Vec<Origin> = route_specs.clone().map(|it| it.origin).collect();
        let excursions = origins.iter().filter(|origin| origin.beacon.is_some()).count();
        let fixed_points = fixed.iter().map(Vec::len).sum::<usize>();
        let landings = fixed_points - excursions..fixed_points;
        let Context { paths, budget, .. } = context;
        let mut tour = Self {
            order: Order::new(fixed.len(), poses.len()),
            distances: Distances::new(grid, poses, events.len(), landings, paths, budget)?,
            evaluator: Evaluator::new(
                origins,
                problem.other_time,
                (0..=problem.most_arms).map(extra_time).collect(),
                problem.bought_drills,
                grid.bought(Booster::Clone),
            ),
            is_closed: route_specs.map(|it| it.end.is_some()).collect(),
            has_drills: problem.bought_drills > 0
                || events.contains(&Event::Pickup(Booster::Drill)),
            points: Points { events, loads },
            spacing,
        };
        let lengths: Vec<usize> = fixed.iter().map(Vec::len).collect();
        let is_left = tour.add_fixed_stops(grid, &lengths, context)?;
        tour.visit_greedily(is_left, context)?;
        let Self { order, points, evaluator, .. } = &mut tour;
        order.checkpoints =
            (0..lengths.len()).map(|route| order.checkpoints_of(route, points)).collect();
        order.evaluation = evaluator.of(|route| &order.checkpoints[route])?;
        Some(tour)
    }

    /// Converts the tour to routes of steps. Each stop is reached by a shortest path or a tunnel.
    pub(super) fn walk(&self, grid: &Grid, context: &mut Context) -> Vec<Route> {
        let mut routes: Vec<Route> = Vec::new();
        for (stops, origin) in self.order.routes.iter().zip(&self.evaluator.origins) {
            if origin.beacon.is_none() {
                routes.push(vec![origin.step]);
            }
            let steps = routes.last_mut().expect("the first route is no excursion");
            if origin.beacon.is_some() && stops.len() > 1 {
                let jump = steps[steps.len() - 1].then(Act::Jump, grid);
                steps
                    .push(Step { pose: Pose::new(origin.step.cell(), jump.pose.facing()), ..jump });
            }
            for stop in &stops[1..] {
                let acts = match self.points.events.get(stop.point as usize) {
                    Some(Event::Fixed { act: Act::Appear, .. }) => vec![],
                    Some(&Event::Fixed { act, .. }) => vec![act],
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
                    tunnel(steps, pose, grid, &mut context.rng);
                } else {
                    context.paths.walk(steps, pose, FAR, &mut context.rng);
                }
                extend(steps, acts, grid);
            }
        }
        routes
    }

    pub(super) fn step_count(&self) -> usize {
        let ends = self.order.routes.iter().filter_map(|stops| stops.last());
        ends.map(|last| last.distance as usize).sum()
    }

    /// The mean of the workers' estimated finishing times.
    pub(super) fn estimate(&self) -> f32 {
        self.order.evaluation.total / self.evaluator.workers() as f32
    }

    /// Gives each route its fixed stops, of which it has `lengths[route]`, and the free points that
    /// lie on the way between them. Returns which points are still unvisited.
    fn add_fixed_stops(
        &mut self,
        grid: &Grid,
        lengths: &[usize],
        context: &mut Context,
    ) -> Option<Vec<bool>> {
        let routes = (0..).zip(lengths).flat_map(|(route, &length)| vec![route; length]);
        let mut is_left = vec![true; self.order.places.len()];
        is_left[..lengths.iter().sum()].fill(false);
        for (stop, route) in routes.enumerate() {
            if let Some(last) = self.order.routes[route].last() {
                let mut walk = vec![Step::appear(self.distances.poses[last.point as usize].cell())];
                context.paths.walk(&mut walk, self.distances.poses[stop], FAR, &mut context.rng);
                for cell in
                    walk.iter().flat_map(|step| (0..4).map(|way| grid.next(step.cell(), way)))
                {
                    let found =
                        self.distances.points_on(cell).find(|&point| is_left[point as usize]);
                    if let Some(point) = found {
                        is_left[point as usize] = false;
                        self.append(route, point, &mut context.paths)?;
                    }
                }
            }
            self.append(route, stop as u32, &mut context.paths)?;
        }
        Some(is_left)
    }

    /// Nearest-neighbour construction: the route that ends earliest takes the nearest unvisited
    /// point.
    fn visit_greedily(&mut self, mut is_left: Vec<bool>, context: &mut Context) -> Option<()> {
        let routes = 0..self.order.routes.len();
        let checkpoints: Vec<_> =
            routes.clone().map(|at| self.order.checkpoints_of(at, &self.points)).collect();
        self.evaluator.of(|route| &checkpoints[route])?;
        let mut times: Vec<u32> =
            routes.clone().map(|at| self.evaluator.finish(at) as u32).collect();
        let closed = self.order.routes.iter_mut().zip(&self.is_closed);
        let ends: Vec<_> = closed.map(|(stops, &is_closed)| stops.pop_if(|_| is_closed)).collect();
        for _ in 0..is_left.iter().filter(|&&is_left| is_left).count() {
            let walked = routes.clone().filter(|&at| self.evaluator.origins[at].beacon.is_none());
            let route = walked.min_by_key(|&route| times[route])?;
            let last = *self.order.routes[route].last()?;
            let nearest = context.paths.breadth_first(
                &[self.distances.poses[last.point as usize].cell()],
                |cell, _| {
                    let found =
                        self.distances.points_on(cell).find(|&point| is_left[point as usize]);
                    found.map_or(ControlFlow::Continue(()), ControlFlow::Break)
                },
            )?;
            is_left[nearest as usize] = false;
            times[route] += self.append(route, nearest, &mut context.paths)?;
            context.spend().then_some(())?;
        }
        for (route, end) in routes.zip(ends).filter_map(|(route, end)| Some((route, end?))) {
            self.append(route, end.point, &mut context.paths)?;
        }
        Some(())
    }

    /// Appends a point to a route, and returns the length of the new link.
    fn append(&mut self, route: usize, point: u32, paths: &mut Paths) -> Option<u32> {
        let last = self.order.routes[route].last();
        let steps =
            last.map_or(Some(0), |last| self.distances.within(last.point, point, FAR, paths))?;
        self.order.push(route, point, Link::walked(steps), &self.points);
        Some(steps)
    }
}
