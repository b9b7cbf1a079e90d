//! Iterated local search over a tour, after Martin, Otto and Felten: a kick, then chains of two and
//! three cuts until none gains, and back if it ends up much worse.

mod kicks;

use self::kicks::Pin;
use super::distances::NEIGHBOURS;
use super::forecast::{Mark, Outlook};
use super::order::{Link, Links, Order};
use super::tour::Tour;
use crate::puzzles::wrappers::judge::DRILL_TIME;
use crate::puzzles::wrappers::optimise::model::{End, Leg, Reconnection};
use crate::puzzles::wrappers::optimise::tools::Tools;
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
    /// The steps cut less the steps linked.
    saved: i32,
}

/// The points that are worth a look, since a link of theirs has changed.
struct Queue {
    points: Vec<u32>,
    holds: Vec<bool>,
}

impl Queue {
    fn add(&mut self, point: u32) {
        if !std::mem::replace(&mut self.holds[point as usize], true) {
            self.points.push(point);
        }
    }

    fn take(&mut self) -> Option<u32> {
        self.points.pop().inspect(|&point| self.holds[point as usize] = false)
    }

    fn is_empty(&self) -> bool {
        self.points.is_empty()
    }
}

struct Search<'t, 'a> {
    tour: &'t mut Tour,
    tools: &'t mut Tools<'a>,
    queue: Queue,
    /// The latest reconnection's legs, and the marks of the routes that it changes.
    legs: Vec<Leg>,
    marks: Vec<Vec<Mark>>,
    /// The lead over the mean at which a worker's steps cost double.
    stiffness: f32,
    /// What a tunnel without a drill costs. It starts low, so that tunnels compete for the drills.
    fine: f32,
    /// Work done and not yet charged.
    effort: u64,
    pin: Option<Pin>,
    /// The share of the dear kicks that the allowance pays for.
    boldness: f32,
}

impl Tour {
    /// Searches for `allowance` units of work, or for less if more would be wasted.
    pub(super) fn improve(&mut self, allowance: u64, tools: &mut Tools) {
        let points = self.order.places.len();
        let timer = tools.timer(allowance.min(points as u64 * TUNING.tour.work));
        let boldness = (allowance as f32 / points as f32 / TUNING.tour.kicks.bold_work).min(1.0);
        let mut search = Search {
            queue: Queue { points: (0..points as u32).collect(), holds: vec![true; points] },
            legs: Vec::new(),
            marks: self.order.marks.clone(),
            stiffness: 1.0,
            fine: 0.0,
            effort: 0,
            pin: None,
            boldness,
            tour: self,
            tools,
        };
        let mut before = Order::default();
        while let Some(progress) = timer.progress(&search.tools.budget) {
            search.stiffness = search.tour.estimate().max(1.0) * TUNING.tour.stiffness.at(progress);
            search.fine = TUNING.tour.fine.at(progress);
            if search.queue.is_empty() {
                search.iterate(search.tour.spacing * TUNING.tour.heat.at(progress), &mut before);
            } else {
                search.look_at_next();
            }
            if !search.spend() {
                break;
            }
        }
    }
}

impl Search<'_, '_> {
    fn spend(&mut self) -> bool {
        self.tools.work += self.effort / EFFORT_PER_WORK;
        self.effort %= EFFORT_PER_WORK;
        self.tools.spend()
    }

    fn cost(&self, outlook: Outlook) -> f32 {
        (outlook.total + outlook.spread / (2.0 * self.stiffness)) / TUNING.tour.shrinkage
            + outlook.unserved as f32 * self.fine
    }

    /// One kick and the descent from it. `before` is a buffer.
    fn iterate(&mut self, heat: f32, before: &mut Order) {
        before.copy(&self.tour.order);
        self.effort += 100 + before.places.len() as u64 / 2;
        self.kick();
        self.descend();
        match self.pin.take() {
            Some(Pin::End(point)) => self.queue.add(point),
            Some(Pin::Link(one, other)) => {
                [one, other].into_iter().for_each(|at| self.queue.add(at))
            }
            Some(Pin::Walking) | None => {}
        }
        self.descend();
        let limit = self.cost(before.outlook) - heat * self.tools.rng.unit().ln();
        if self.cost(self.tour.order.outlook) > limit {
            std::mem::swap(&mut self.tour.order, before);
        }
    }

    fn descend(&mut self) {
        while !self.queue.is_empty() && self.spend() {
            self.look_at_next();
        }
    }

    /// Makes the first change that pays among those that cut beside the next point of the queue.
    fn look_at_next(&mut self) {
        let Some(point) = self.queue.take() else { return };
        self.effort += 50;
        let side = self.tools.rng.one_in(2);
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

    /// Links the loose end, at `from`, to each neighbour that leaves a saving, or to a route's end.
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
        let (route, mut next) = (self.tools.rng.below(2 * self.tour.order.routes.len()), *chain);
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

    /// Adds the closing link, and makes the change if it pays.
    #[inline]
    fn close(&mut self, chain: &mut Chain) -> Option<()> {
        let Chain { ref mut change, ref mut links, first, loose, saved } = *chain;
        let points = self.point_at(change, loose).zip(self.point_at(change, first));
        let direct = points.map_or(0, |(one, other)| self.tour.distances.at_least(one, other));
        let zone = |end: End| {
            let (route, at) = change.place(end);
            self.tour.order.routes[route][at - usize::from(end.is_right())].zone
        };
        // Where steps have different prices, a longer tour may be the cheaper.
        let leeway =
            if zone(first) == zone(loose) { -1.0 } else { TUNING.tour.leeway * self.tour.spacing };
        let limit = u32::try_from(saved + leeway as i32).ok().filter(|&limit| limit >= direct)?;
        change.join(loose, first);
        self.effort += 60;
        change.trace(&self.tour.order.routes, &mut self.legs).then_some(())?;
        (!self.is_lopsided(saved - direct as i32)).then_some(())?;
        let link = match points {
            Some((one, other)) => self.shortest_link(one, other, limit)?,
            None => Link::default(),
        };
        (links[loose.index()], links[first.index()]) = (link, link);
        let outlook = self.foresee(links)?;
        // The margin keeps rounding from leading the descent round in circles.
        let cost = self.cost(self.tour.order.outlook);
        (self.cost(outlook) < cost * (1.0 - 1e-6) - 0.05).then(|| self.apply(links, outlook))
    }

    /// Whether the traced legs move so much work between workers that saving so many steps cannot
    /// pay for it. Most changes between routes do, and this spares them a forecast.
    fn is_lopsided(&self, saved: i32) -> bool {
        let Tour { order, forecast, spacing, .. } = &*self.tour;
        let owner = |route: usize| forecast.origins[route].worker;
        let worker = owner(self.legs[0].worker);
        let mut gained = 0;
        for leg in self.legs.iter().filter(|leg| leg.route != leg.worker && leg.len() > 0) {
            let [first, last] =
                [0, leg.len() - 1].map(|nth| order.routes[leg.route][leg.index(nth)]);
            let sign =
                i32::from(owner(leg.worker) == worker) - i32::from(owner(leg.route) == worker);
            gained += sign * first.distance.abs_diff(last.distance) as i32;
        }
        // Only one worker's shift counts, which leaves a margin for what other arms make up.
        let shift = TUNING.tour.shrinkage * gained.abs() as f32;
        shift * (shift - 2.0 * order.outlook.spread.sqrt()) / (2.0 * self.stiffness)
            > saved.max(0) as f32 + spacing
    }

    fn shortest_link(&mut self, one: u32, other: u32, limit: u32) -> Option<Link> {
        let (distances, paths) = (&mut self.tour.distances, &mut self.tools.paths);
        let direct = distances.at_least(one, other);
        let tunnel = Link { steps: direct + TUNING.tour.toll, is_drilled: true };
        let may_drill = self.tour.has_drills && self.pin != Some(Pin::Walking);
        if may_drill && direct <= LONGEST_TUNNEL && tunnel.steps <= limit {
            return Some(
                distances.within(one, other, tunnel.steps, paths).map_or(tunnel, Link::walked),
            );
        }
        distances.within(one, other, limit, paths).map(Link::walked)
    }

    /// What the traced legs would come to, if they are legal.
    fn foresee(&mut self, links: &Links) -> Option<Outlook> {
        let Self { tour, legs, marks, .. } = self;
        for legs in legs.chunk_by(|one, other| one.worker == other.worker) {
            tour.order.foresee(legs, links, &mut marks[legs[0].worker]);
        }
        self.effort += 80 + 8 * tour.points.events.len() as u64;
        tour.forecast.of(|route| {
            let is_changed = legs.iter().any(|leg| leg.worker == route);
            if is_changed { &marks[route] } else { &tour.order.marks[route] }
        })
    }

    /// Makes the change that was last foreseen, and queues the points at its links.
    fn apply(&mut self, links: &Links, outlook: Outlook) {
        let Tour { order, points, .. } = &mut *self.tour;
        for leg in self.legs.iter().filter(|leg| leg.len() > 0) {
            let ends = [leg.entry.map(|_| leg.from), (!leg.is_last).then_some(leg.to)];
            ends.into_iter()
                .flatten()
                .for_each(|at| self.queue.add(order.routes[leg.route][at].point));
        }
        self.effort += 4 * order.reconnect(&self.legs, links, points) as u64;
        for route in self.legs.iter().filter(|leg| leg.entry.is_none()).map(|leg| leg.worker) {
            std::mem::swap(&mut order.marks[route], &mut self.marks[route]);
            debug_assert_eq!(order.marks[route], order.marks_of(route, points));
        }
        order.outlook = outlook;
    }

    /// Cuts on one side of a point, and returns its end and the most that the cut can save.
    #[inline]
    fn cut(&self, change: &mut Reconnection, point: u32, before: bool) -> Option<(End, i32)> {
        let order = &self.tour.order;
        let (route, at) = order.places[point as usize];
        let (route, at) = (route as usize, at as usize);
        let left = at.checked_sub(before.into())?;
        (!self.tour.is_closed[route] || left + 1 < order.routes[route].len()).then_some(())?;
        (!self.is_pinned(route, left)).then_some(())?;
        let link = order.link_after(route, left);
        let fine = if link.is_drilled && order.outlook.unserved > 0 { self.fine } else { 0.0 };
        Some((change.cut_at(route, at, before), link.steps as i32 + fine as i32))
    }

    /// Cuts after the last stop of a route, if there is such a route and it may end elsewhere.
    fn cut_at_end(&self, change: &mut Reconnection, route: usize) -> Option<End> {
        let stops = self.tour.order.routes.get(route)?.len();
        let is_free = !self.tour.is_closed[route] && !self.is_pinned(route, stops - 1);
        is_free.then(|| change.cut_at(route, stops, true))
    }

    /// Whether the link after a stop must stay.
    #[inline]
    fn is_pinned(&self, route: usize, at: usize) -> bool {
        let stops = &self.tour.order.routes[route];
        self.pin.is_some_and(|pin| pin.holds(stops[at].point, stops.get(at + 1).map(|it| it.point)))
    }

    #[inline]
    fn point_at(&self, change: &Reconnection, end: End) -> Option<u32> {
        let (route, at) = change.place(end);
        self.tour.order.routes[route].get(at).map(|stop| stop.point)
    }
}

impl Chain {
    /// Links the loose end to `end`, whose cut has `saved` so much.
    #[inline]
    fn link(&mut self, end: End, steps: u32, saved: i32) -> &mut Self {
        self.change.join(self.loose, end);
        let link = Link::walked(steps);
        (self.links[self.loose.index()], self.links[end.index()]) = (link, link);
        (self.loose, self.saved) = (end.opposite(), self.saved + saved - steps as i32);
        self
    }
}
