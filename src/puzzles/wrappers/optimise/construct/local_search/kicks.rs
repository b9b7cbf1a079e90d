//! The perturbations of the iterated local search. They are applied whatever they cost.
//!
//! The paths into and out of a dead end share its waypoints, so no single move makes either path
//! redundant. A kick that ends a route there is therefore tabu to undo until the descent has moved
//! those waypoints to the other path.

use super::descent::Search;
use super::tabu::Tabu;
use crate::puzzles::wrappers::optimise::construct::distances::NEIGHBOURS;
use crate::puzzles::wrappers::optimise::construct::order::{Link, Links};
use crate::puzzles::wrappers::optimise::model::{End, FAR, Reconnection};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// Most random choices of cuts give no legal tour.
const TRIES: usize = 20;

impl Search<'_, '_> {
    pub(super) fn kick(&mut self) {
        let (odds, roll) = (&TUNING.tour.kicks, self.context.rng.unit());
        let kick = if roll < odds.end * self.end_kick_scale {
            Self::end_a_route
        } else if roll > 1.0 - odds.walk && self.tour.order.evaluation.unserved > 0 {
            Self::give_up_a_tunnel
        } else {
            Self::double_bridge
        };
        (0..TRIES).find_map(|_| kick(self));
    }

    /// Cuts after four points that a random walk passes, and exchanges the stretches between.
    fn double_bridge(&mut self) -> Option<()> {
        let mut point = self.random_point();
        let (tour, rng) = (&*self.tour, &mut self.context.rng);
        let hops = 1 + rng.below(TUNING.tour.hops);
        let mut points = [(); 4].map(|()| {
            let here = point;
            for _ in 0..hops {
                point = tour.distances.neighbours[point as usize][rng.below(NEIGHBOURS)].0;
            }
            here
        });
        self.effort += 100 + 15 * hops as u64;
        points.sort_by_key(|&point| tour.order.places[point as usize]);
        points.windows(2).all(|pair| pair[0] != pair[1]).then_some(())?;
        let (mut change, mut ends) = (Reconnection::default(), [End::default(); 4]);
        for (end, point) in ends.iter_mut().zip(points) {
            *end = self.cut(&mut change, point, false)?.0;
        }
        self.force(change, &[0, 1, 2, 3].map(|nth| (ends[nth], ends[nth ^ 2].opposite())))
    }

    /// Ends a route at a random point, and appends the rest of it to the end of a route.
    fn end_a_route(&mut self) -> Option<()> {
        let (point, mut change) = (self.random_point(), Reconnection::default());
        let loose = self.cut_beside(&mut change, point)?;
        let route = self.context.rng.below(self.tour.order.routes.len());
        let end = self.cut_at_end(&mut change, route)?;
        self.force(change, &[(loose, end), (loose.opposite(), end.opposite())])?;
        self.tabu = Some(Tabu::End(point));
        Some(())
    }

    fn give_up_a_tunnel(&mut self) -> Option<()> {
        let stops = self.tour.order.routes.iter().flatten();
        let exits: Vec<u32> = stops.filter(|stop| stop.is_drilled).map(|stop| stop.point).collect();
        let (exit, mut change) =
            (exits[self.context.rng.below(exits.len())], Reconnection::default());
        let end = self.cut(&mut change, exit, true)?.0;
        self.tabu = Some(Tabu::Walking);
        self.force(change, &[(end, end.opposite())])
    }

    fn random_point(&mut self) -> u32 {
        self.context.rng.below(self.tour.order.places.len()) as u32
    }

    fn cut_beside(&mut self, change: &mut Reconnection, point: u32) -> Option<End> {
        let before = self.context.rng.one_in(2);
        Some(self.cut(change, point, before)?.0)
    }

    /// Joins pairs of ends and applies the change, if it is feasible.
    fn force(&mut self, mut change: Reconnection, pairs: &[(End, End)]) -> Option<()> {
        pairs.iter().for_each(|&(one, other)| change.join(one, other));
        change.trace(&self.tour.order.routes, &mut self.legs).then_some(())?;
        // Long links are expensive to measure, so the order of the events is checked first.
        let mut links = Links::default();
        self.evaluate(&links)?;
        for &(one, other) in pairs {
            let link = match self.point_at(&change, one).zip(self.point_at(&change, other)) {
                Some((from, to)) => self.shortest_link(from, to, FAR)?,
                None => Link::default(),
            };
            (links[one.index()], links[other.index()]) = (link, link);
        }
        let evaluation = self.evaluate(&links)?;
        self.apply(&links, evaluation);
        Some(())
    }
}
