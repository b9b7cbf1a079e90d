//! The stops of each route in order, with prefix sums for evaluating a reconnection quickly.

use super::evaluator::{Checkpoint, Evaluation, Event};
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{Leg, MAX_CUTS};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Link {
    /// Its length, plus the tunnel's fixed cost if it is drilled.
    pub(super) steps: u32,
    pub(super) is_drilled: bool,
}

/// The link at each end of a reconnection.
pub(super) type Links = [Link; 2 * MAX_CUTS];

/// What each point of a tour stands for.
pub(super) struct Points {
    /// What happens at each of the first points. The others are waypoints.
    pub(super) events: Vec<Event>,
    pub(super) loads: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub(super) point: u32,
    /// The steps from the route's start, and the loads of the stops up to this one.
    pub(super) distance: u32,
    load: u32,
    /// The latest point on the route that changed the price of a step, perhaps this one.
    pub(super) zone: u32,
    /// Whether the link to this stop is a tunnel.
    pub(super) is_drilled: bool,
}

#[derive(Default)]
pub(super) struct Order {
    pub(super) routes: Vec<Vec<Stop>>,
    /// Each point's route and index.
    pub(super) places: Vec<(u32, u32)>,
    /// Each route's events after its start.
    pub(super) checkpoints: Vec<Vec<Checkpoint>>,
    pub(super) evaluation: Evaluation,
}

impl Link {
    pub(super) fn walked(steps: u32) -> Self {
        Self { steps, is_drilled: false }
    }
}

impl Order {
    pub(super) fn new(routes: usize, points: usize) -> Self {
        let (routes, checkpoints) = (vec![Vec::new(); routes], vec![Vec::new(); routes]);
        Self {
            routes,
            places: vec![(0, 0); points],
            checkpoints,
            evaluation: Evaluation::default(),
        }
    }

    pub(super) fn copy(&mut self, other: &Self) {
        self.routes.clone_from(&other.routes);
        self.places.clone_from(&other.places);
        self.checkpoints.clone_from(&other.checkpoints);
        self.evaluation = other.evaluation;
    }

    /// The link from stop `at` to the next. At the end of a route its length is 0.
    #[inline]
    pub(super) fn link_after(&self, route: usize, at: usize) -> Link {
        let stops = &self.routes[route];
        stops.get(at + 1).map_or(Link::default(), |next| Link {
            steps: next.distance - stops[at].distance,
            is_drilled: next.is_drilled,
        })
    }

    #[inline]
    pub(super) fn push(&mut self, route: usize, point: u32, link: Link, points: &Points) {
        let stops = &mut self.routes[route];
        let (distance, load, zone) =
            stops.last().map_or((0, 0, point), |last| (last.distance, last.load, last.zone));
        let load = load + points.loads[point as usize];
        let zone = match points.events.get(point as usize) {
            Some(Event::Fixed { .. } | Event::Pickup(Booster::Arm | Booster::Clone)) => point,
            _ => zone,
        };
        self.places[point as usize] = (route as u32, stops.len() as u32);
        let Link { steps, is_drilled } = link;
        stops.push(Stop { point, distance: distance + steps, load, zone, is_drilled });
    }

    /// A route's checkpoints, computed from scratch.
    pub(super) fn checkpoints_of(&self, route: usize, points: &Points) -> Vec<Checkpoint> {
        let stops = &self.routes[route];
        let checkpoint = |index: usize, event| Checkpoint {
            event,
            index: index as u32,
            distance: stops[index].distance,
            load: stops[index].load,
        };
        let at = |index: usize| {
            let tunnel = stops[index].is_drilled.then_some(Event::Tunnel);
            let own = points.events.get(stops[index].point as usize).copied();
            tunnel.into_iter().chain(own).map(move |event| checkpoint(index, event))
        };
        (1..stops.len()).flat_map(at).chain([checkpoint(stops.len() - 1, Event::End)]).collect()
    }

    /// Computes the checkpoints of the new route that consists of `legs`, from those of the old
    /// routes.
    pub(super) fn evaluate(&self, legs: &[Leg], links: &Links, checkpoints: &mut Vec<Checkpoint>) {
        checkpoints.clear();
        let mut end = Checkpoint { event: Event::End, index: 0, distance: 0, load: 0 };
        for leg in legs.iter().filter(|leg| leg.len() > 0) {
            let stops = &self.routes[leg.route];
            let (first, last) = (leg.from as u32, leg.index(leg.len() - 1) as u32);
            let link = leg.entry.map(|entry| links[entry.index()]);
            let moved = |event, at: u32| {
                let (low, high) = (first.min(at) as usize, first.max(at) as usize);
                let earlier_load = low.checked_sub(1).map_or(0, |before| stops[before].load);
                let steps = stops[high].distance - stops[low].distance;
                Checkpoint {
                    event,
                    index: end.index + u32::from(link.is_some()) + at.abs_diff(first),
                    distance: end.distance + link.map_or(0, |link| link.steps) + steps,
                    load: end.load + stops[high].load - earlier_load,
                }
            };
            if link.is_some_and(|link| link.is_drilled) {
                checkpoints.push(moved(Event::Tunnel, first));
            }
            let (low, high) = (first.min(last), first.max(last));
            let old = self.checkpoints[leg.route].iter().filter_map(|checkpoint| match checkpoint
                .event
            {
                Event::End => None,
                _ if checkpoint.index < low || checkpoint.index > high => None,
                Event::Tunnel if checkpoint.index == low => None,
                Event::Tunnel => {
                    Some(moved(Event::Tunnel, checkpoint.index - u32::from(first > last)))
                }
                event => Some(moved(event, checkpoint.index)),
            });
            if leg.is_reversed() {
                checkpoints.extend(old.rev())
            } else {
                checkpoints.extend(old)
            }
            end = moved(Event::End, last);
        }
        checkpoints.push(end);
    }

    /// Rewrites the routes as the traced legs describe, and returns the number of stops written.
    pub(super) fn reconnect(&mut self, legs: &[Leg], links: &Links, points: &Points) -> usize {
        let mut visits = Vec::with_capacity(legs.iter().map(Leg::len).sum());
        for leg in legs {
            let Some(entry) = leg.entry.filter(|_| leg.len() > 0) else { continue };
            let stops = &self.routes[leg.route];
            visits.push((leg.worker as u32, stops[leg.from].point, links[entry.index()]));
            visits.extend((1..leg.len()).map(|nth| {
                let (last, at) = (leg.index(nth - 1), leg.index(nth));
                (leg.worker as u32, stops[at].point, self.link_after(leg.route, last.min(at)))
            }));
        }
        for leg in legs.iter().filter(|leg| leg.entry.is_none()) {
            self.routes[leg.worker].truncate(leg.len());
        }
        for &(route, point, link) in &visits {
            self.push(route as usize, point, link, points);
        }
        visits.len()
    }
}
