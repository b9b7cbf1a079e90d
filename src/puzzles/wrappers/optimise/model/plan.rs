//! The routes of all workers.

use super::step::{Act, Step};

/// One worker's steps. The first is where it appears.
pub(crate) type Route = Vec<Step>;

/// A worker, and the index of a step on its route.
pub(crate) type Place = (usize, usize);

/// Every worker's route. Route 0 is the first worker's, and an [`Act::Spawn`] starts each other
/// one.
#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub(crate) routes: Vec<Route>,
}

impl Plan {
    pub(crate) fn steps(&self) -> impl Iterator<Item = Step> {
        self.routes.iter().flatten().copied()
    }

    pub(crate) fn step_count(&self) -> usize {
        self.routes.iter().map(Vec::len).sum()
    }

    /// The route and index of each step that does `act`.
    pub(crate) fn places_of(&self, act: Act) -> Vec<Place> {
        self.places_where(|done| done == act)
    }

    pub(crate) fn places_where(&self, suits: impl Fn(Act) -> bool + Copy) -> Vec<Place> {
        let places = self.routes.iter().enumerate().flat_map(|(worker, route)| {
            (0..route.len()).filter(move |&at| suits(route[at].act)).map(move |at| (worker, at))
        });
        places.collect()
    }
}
