//! First-improvement descent over a tour, by 2-opt and 3-opt moves built from neighbour lists.

use super::tabu::Tabu;
use crate::puzzles::wrappers::judge::DRILL_TIME;
use crate::puzzles::wrappers::optimise::construct::distances::NEIGHBOURS;
use crate::puzzles::wrappers::optimise::construct::evaluator::{Checkpoint, Evaluation};
use crate::puzzles::wrappers::optimise::construct::order::{Link, Links};
use crate::puzzles::wrappers::optimise::construct::tour::Tour;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{End, Leg, Reconnection};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// The neighbours tried for a chain's first link, and for its second.
const BREADTHS: [usize; 2] = [NEIGHBOURS, 5];
/// A drill must also last for the turns at the end of its tunnel.
const LONGEST_TUNNEL: u32 = DRILL_TIME - 2;
const EFFORT_PER_WORK: u64 = 800;

/// A reconnection that lacks only its closing link, from `loose` to `first`.
#[derive(Clone, Copy)]
struct Chain {
    change: Reconnection,
    links: Links,
    first: End,
    loose: End,
    /// The gain so far: the length of the removed links less that of the added ones.
    saved: i32,
}

/// The points whose links have changed since they were last examined (don't-look bits).
pub(super) struct Queue {
    points: Vec<u32>,
    is_queued: Vec<bool>,
}

impl Queue {
    pub(super) fn add(&mut self, point: u32) {
        if !std::mem::replace(&mut self.is_queued[point as usize], true) {
            self.points.push(point);
        }
    }

    fn take(&mut self) -> Option<u32> {
        self.points.pop().inspect(|&point| self.is_queued[point as usize] = false)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.points.is_empty()
    }
}

pub(super) struct Search<'t, 'a> {
    pub(super) tour: &'t mut Tour,
    pub(super) context: &'t mut Context<'a>,
    pub(super) queue: Queue,
    /// The legs of the latest reconnection, and the checkpoints of the routes that it changes.
    pub(super) legs: Vec<Leg>,
    checkpoints: Vec<Vec<Checkpoint>>,
    /// The lead over the mean at which a worker's steps cost double.
    pub(super) stiffness: f32,
    /// The penalty for a tunnel without a drill. It starts low, so that tunnels compete for the
    /// drills.
    pub(super) drill_penalty: f32,
    /// Work done and not yet charged.
    pub(super) effort: u64,
    pub(super) tabu: Option<Tabu>,
    /// A factor on the probability of the kick that ends a route. It is below 1 if the allowance is
    /// short.
    pub(super) end_kick_scale: f32,
}

impl<'t, 'a> Search<'t, 'a> {
    /// A search with every point in its queue.
    pub(super) fn new(
        tour: &'t mut Tour,
        end_kick_scale: f32,
        context: &'t mut Context<'a>,
    ) -> Self {
        let points = tour.order.places.len();
        Self {
            queue: Queue { points: (0..points as u32).collect(), is_queued: vec![true; points] },
            legs: Vec::new(),
            checkpoints: tour.order.checkpoints.clone(),
            stiffness: 1.0,
            drill_penalty: 0.0,
            effort: 0,
            tabu: None,
            end_kick_scale,
            tour,
            context,
        }
    }

    pub(super) fn spend(&mut self) -> bool {
        self.context.work += self.effort / EFFORT_PER_WORK;
        self.effort %= EFFORT_PER_WORK;
        self.context.spend()
    }

    pub(super) fn cost(&self, evaluation: Evaluation) -> f32 {
        (evaluation.total + evaluation.spread / (2.0 * self.stiffness)) / TUNING.tour.shrinkage
            + evaluation.unserved as f32 * self.drill_penalty
    }

    pub(super) fn descend(&mut self) {
        while !self.queue.is_empty() && self.spend() {
            self.improve_at_next_point();
        }
    }

    /// Applies the first improving move that cuts next to the next point of the queue.
    pub(super) fn improve_at_next_point(&mut self) {
        let Some(point) = self.queue.take() else { return };
        self.effort += 50;
        let side = self.context.rng.one_in(2);
        for before in [side, !side] {
            let mut change = Reconnection::default();
            let Some((loose, saved)) = self.cut(&mut change, point, before) else { continue };
            let chain =
                Chain { change, links: Links::default(), first: loose.opposite(), loose, saved };
            if self.extend(&chain, point) {
                return;
            }
        }
    }

    /// Tries to link the loose end, at `from`, to each neighbour that keeps the gain positive, and
    /// to a route's end. Returns whether a move was applied.
    fn extend(&mut self, chain: &Chain, from: u32) -> bool {
        let depth = chain.change.cuts().len();
        let neighbours = self.tour.distances.neighbours[from as usize];
        let near = neighbours.into_iter().take(BREADTHS[depth - 1]);
        for (to, steps) in near.take_while(|&(_, steps)| (steps as i32) < chain.saved) {
            for before in [false, true] {
                self.effort += 20;
                let mut next = *chain;
                let Some((end, saved)) = self.cut(&mut next.change, to, before) else { continue };
                if !next.change.repeats_a_cut()
                    && self.close_or_extend(next.link(end, steps, saved))
                {
                    return true;
                }
            }
        }
        let (route, mut next) = (self.context.rng.below(2 * self.tour.order.routes.len()), *chain);
        depth == 1
            && self
                .cut_at_end(&mut next.change, route)
                .is_some_and(|end| self.close_or_extend(next.link(end, 0, 0)))
    }

    #[inline]
    fn close_or_extend(&mut self, chain: &mut Chain) -> bool {
        if self.close(chain).is_some() {
            return true;
        }
        let from = self.point_at(&chain.change, chain.loose);
        chain.change.cuts().len() <= BREADTHS.len()
            && from.is_some_and(|from| self.extend(chain, from))
    }

    /// Adds the closing link, and applies the move if it lowers the cost.
    #[inline]
    fn close(&mut self, chain: &mut Chain) -> Option<()> {
        let Chain { ref mut change, ref mut links, first, loose, saved } = *chain;
        let points = self.point_at(change, loose).zip(self.point_at(change, first));
        let direct = points.map_or(0, |(one, other)| self.tour.distances.direct(one, other));
        let zone = |end: End| {
            let (route, at) = change.place(end);
            self.tour.order.routes[route][at - usize::from(end.is_right())].zone
        };
        // Where steps have different prices, a longer tour may be the cheaper.
        let tolerance = if zone(first) == zone(loose) {
            -1.0
        } else {
            TUNING.tour.tolerance * self.tour.spacing
        };
        let limit =
            u32::try_from(saved + tolerance as i32).ok().filter(|&limit| limit >= direct)?;
        let may_fit = |(one, other)| {
            self.tunnel(direct, limit).is_some()
                || self.tour.distances.lower_bound(one, other) <= limit
        };
        points.is_none_or(may_fit).then_some(())?;
        change.join(loose, first);
        self.effort += 60;
        change.trace(&self.tour.order.routes, &mut self.legs).then_some(())?;
        (!self.is_too_unbalanced(saved - direct as i32)).then_some(())?;
        let link = match points {
            Some((one, other)) => self.shortest_link(one, other, limit)?,
            None => Link::default(),
        };
        (links[loose.index()], links[first.index()]) = (link, link);
        let evaluation = self.evaluate(links)?;
        // The margin keeps rounding errors from making the descent cycle.
        let cost = self.cost(self.tour.order.evaluation);
        (self.cost(evaluation) < cost * (1.0 - 1e-6) - 0.05).then(|| self.apply(links, evaluation))
    }

    /// Whether the traced legs unbalance the workers by more than `saved` steps can make up for.
    /// That is true of most moves between routes, and this test is much cheaper than evaluating
    /// them.
    fn is_too_unbalanced(&self, saved: i32) -> bool {
        let Tour { order, evaluator, spacing, .. } = &*self.tour;
        let owner = |route: usize| evaluator.origins[route].worker;
        let worker = owner(self.legs[0].worker);
        let mut gained = 0;
        for leg in self.legs.iter().filter(|leg| leg.route != leg.worker && leg.len() > 0) {
            let [first, last] =
                [0, leg.len() - 1].map(|nth| order.routes[leg.route][leg.index(nth)]);
            let sign =
                i32::from(owner(leg.worker) == worker) - i32::from(owner(leg.route) == worker);
            gained += sign * first.distance.abs_diff(last.distance) as i32;
        }
        // Only one worker's change is counted, which leaves a margin for differences in arms.
        let shift = TUNING.tour.shrinkage * gained.abs() as f32;
        shift * (shift - 2.0 * order.evaluation.spread.sqrt()) / (2.0 * self.stiffness)
            > saved.max(0) as f32 + spacing
    }

    /// The cheaper of a walk and a tunnel between two points, if it costs at most `limit`.
    pub(super) fn shortest_link(&mut self, one: u32, other: u32, limit: u32) -> Option<Link> {
        let tunnel = self.tunnel(self.tour.distances.direct(one, other), limit);
        let limit = tunnel.map_or(limit, |tunnel| tunnel.steps);
        let walk = self.tour.distances.within(one, other, limit, &mut self.context.paths);
        walk.map(Link::walked).or(tunnel)
    }

    /// A tunnel of `length` steps, if one may be dug and costs at most `limit`.
    fn tunnel(&self, length: u32, limit: u32) -> Option<Link> {
        let steps = length + TUNING.tour.tunnel_cost;
        let may_drill = self.tour.has_drills && self.tabu != Some(Tabu::Walking);
        (may_drill && length <= LONGEST_TUNNEL && steps <= limit)
            .then_some(Link { steps, is_drilled: true })
    }

    /// Evaluates the traced legs. `None` if they are infeasible.
    pub(super) fn evaluate(&mut self, links: &Links) -> Option<Evaluation> {
        let Self { tour, legs, checkpoints, .. } = self;
        for legs in legs.chunk_by(|one, other| one.worker == other.worker) {
            tour.order.evaluate(legs, links, &mut checkpoints[legs[0].worker]);
        }
        self.effort += 80 + 8 * tour.points.events.len() as u64;
        tour.evaluator.of(|route| {
            let is_changed = legs.iter().any(|leg| leg.worker == route);
            if is_changed { &checkpoints[route] } else { &tour.order.checkpoints[route] }
        })
    }

    /// Applies the move that was last evaluated, and queues the points at its links.
    pub(super) fn apply(&mut self, links: &Links, evaluation: Evaluation) {
        let Tour { order, points, .. } = &mut *self.tour;
        for leg in self.legs.iter().filter(|leg| leg.len() > 0) {
            let ends = [leg.entry.map(|_| leg.from), (!leg.is_last).then_some(leg.to)];
            ends.into_iter()
                .flatten()
                .for_each(|at| self.queue.add(order.routes[leg.route][at].point));
        }
        self.effort += 4 * order.reconnect(&self.legs, links, points) as u64;
        for route in self.legs.iter().filter(|leg| leg.entry.is_none()).map(|leg| leg.worker) {
            std::mem::swap(&mut order.checkpoints[route], &mut self.checkpoints[route]);
            debug_assert_eq!(order.checkpoints[route], order.checkpoints_of(route, points));
        }
        order.evaluation = evaluation;
    }

    /// Cuts on one side of a point, and returns its end and the most that the cut can save.
    #[inline]
    pub(super) fn cut(
        &self,
        change: &mut Reconnection,
        point: u32,
        before: bool,
    ) -> Option<(End, i32)> {
        let order = &self.tour.order;
        let (route, at) = order.places[point as usize];
        let (route, at) = (route as usize, at as usize);
        let left = at.checked_sub(before.into())?;
        (!self.tour.is_closed[route] || left + 1 < order.routes[route].len()).then_some(())?;
        (!self.is_tabu(route, left)).then_some(())?;
        let link = order.link_after(route, left);
        let drill_penalty =
            if link.is_drilled && order.evaluation.unserved > 0 { self.drill_penalty } else { 0.0 };
        Some((change.cut_at(route, at, before), link.steps as i32 + drill_penalty as i32))
    }

    /// Cuts after the last stop of a route, if there is such a route and it may end elsewhere.
    pub(super) fn cut_at_end(&self, change: &mut Reconnection, route: usize) -> Option<End> {
        let stops = self.tour.order.routes.get(route)?.len();
        let is_free = !self.tour.is_closed[route] && !self.is_tabu(route, stops - 1);
        is_free.then(|| change.cut_at(route, stops, true))
    }

    /// Whether the link after a stop must stay.
    #[inline]
    fn is_tabu(&self, route: usize, at: usize) -> bool {
        let stops = &self.tour.order.routes[route];
        at + 1 == stops.len() && self.tabu == Some(Tabu::End(stops[at].point))
    }

    #[inline]
    pub(super) fn point_at(&self, change: &Reconnection, end: End) -> Option<u32> {
        let (route, at) = change.place(end);
        self.tour.order.routes[route].get(at).map(|stop| stop.point)
    }
}

impl Chain {
    /// Links the loose end to `end`, whose cut removed a link of length `saved`.
    #[inline]
    fn link(&mut self, end: End, steps: u32, saved: i32) -> &mut Self {
        self.change.join(self.loose, end);
        let link = Link::walked(steps);
        (self.links[self.loose.index()], self.links[end.index()]) = (link, link);
        (self.loose, self.saved) = (end.opposite(), self.saved + saved - steps as i32);
        self
    }
}
