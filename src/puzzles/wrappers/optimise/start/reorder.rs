//! Anneals a tour with reconnections of two and three cuts between neighbouring points.

use super::distances::NEIGHBOURS;
use super::tour::{Errand, Tour};
use crate::base::Rng;
use crate::puzzles::wrappers::optimise::model::{End, Leg, MAX_CUTS, Paths, Reconnection};
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// For each end of a reconnection, the length of its link.
type Links = [u32; 2 * MAX_CUTS];

const TRIES_PER_POLL: u64 = 512;

impl Tour {
    /// Anneals for `allowance` units of work, or for less if more would be wasted.
    pub(super) fn anneal(&mut self, allowance: u64, tools: &mut Tools) {
        let timer = tools.timer(allowance.min(self.places.len() as u64 * TUNING.tour.work));
        while let Some(progress) = timer.progress(&tools.budget) {
            let heat = self.spacing * TUNING.tour.heat.at(progress);
            let longest = self.finishes.iter().copied().max().unwrap_or(0).max(1);
            self.prices.stiffness = longest as f32 * TUNING.tour.stiffness.at(progress);
            self.update_times();
            let mut moved = 0;
            for _ in 0..TRIES_PER_POLL {
                let allowance = -heat * tools.rng.unit().ln();
                moved += self.try_move(allowance, &mut tools.paths, &mut tools.rng).unwrap_or(0);
            }
            tools.work += TRIES_PER_POLL / 12 + moved as u64 / 256;
            if !tools.spend() {
                break;
            }
        }
    }

    /// Makes a random reconnection if it costs less than `allowance`, and returns how many stops
    /// it rewrote.
    #[inline]
    fn try_move(&mut self, allowance: f32, paths: &mut Paths, rng: &mut Rng) -> Option<usize> {
        let mut change = Reconnection::default();
        let mut links = Links::default();
        let (first, mut saved) =
            self.cut_beside(&mut change, rng.below(self.places.len()) as u32, rng)?;
        let mut loose = first.opposite();
        for _ in 0..1 + usize::from(!rng.one_in(3)) {
            let Some(from) = self.point_at(&change, loose) else { break };
            let (end, steps) = if rng.one_in(64) {
                let route =
                    Some(rng.below(self.routes.len())).filter(|&route| !self.is_closed[route])?;
                (change.cut_at(route, self.routes[route].len(), true), 0)
            } else {
                let (to, steps) = self.distances.neighbours[from as usize][rng.below(NEIGHBOURS)];
                let (end, removed) = self.cut_beside(&mut change, to, rng)?;
                saved += removed;
                (end, steps)
            };
            saved -= steps as i32;
            change.join(loose, end);
            (links[loose.index()], links[end.index()]) = (steps, steps);
            loose = end.opposite();
        }
        change.join(loose, first);
        let closing = self.point_at(&change, loose).zip(self.point_at(&change, first));
        let at_least = closing.map_or(0, |(one, other)| self.distances.at_least(one, other));
        (links[loose.index()], links[first.index()]) = (at_least, at_least);
        // Between errands steps have different prices, and a longer tour may be the cheaper.
        let errand_of = |end: End| {
            let (route, at) = change.place(end);
            self.routes[route][at - usize::from(end.is_right())].errand
        };
        let leeway = if errand_of(first) == errand_of(loose) { 0.0 } else { 2.0 * self.spacing };
        if (at_least as i32 - saved) as f32 > allowance + leeway
            || !change.trace(&self.routes, &mut self.legs)
        {
            return None;
        }
        let (cost, closing_price) = self.price(&change, &links, [loose, first])?;
        (cost < allowance).then_some(())?;
        if let Some((one, other)) = closing {
            let limit = at_least + ((allowance - cost) / closing_price) as u32;
            let steps = self.distances.within(one, other, limit, paths)?;
            (links[loose.index()], links[first.index()]) = (steps, steps);
        }
        Some(self.apply(&links))
    }

    /// Cuts on a random side of a point, and returns its end and the steps that the cut saves.
    #[inline]
    fn cut_beside(
        &self,
        change: &mut Reconnection,
        point: u32,
        rng: &mut Rng,
    ) -> Option<(End, i32)> {
        let (route, at) = self.places[point as usize];
        let (route, at, before) = (route as usize, at as usize, rng.one_in(2));
        let left = at.checked_sub(before.into())?;
        (!self.is_closed[route] || left + 1 < self.routes[route].len()).then_some(())?;
        Some((change.cut_at(route, at, before), self.steps_after(route, left) as i32))
    }

    #[inline]
    fn steps_after(&self, route: usize, at: usize) -> u32 {
        let stops = &self.routes[route];
        stops.get(at + 1).map_or(0, |next| next.distance - stops[at].distance)
    }

    #[inline]
    fn point_at(&self, change: &Reconnection, end: End) -> Option<u32> {
        let (route, at) = change.place(end);
        self.routes[route].get(at).map(|stop| stop.point)
    }

    /// The cost of the traced legs, and the price of a step on the `closing` link. `None` if they
    /// would reorder errands or give one to another worker.
    fn price(
        &mut self,
        change: &Reconnection,
        links: &Links,
        closing: [End; 2],
    ) -> Option<(f32, f32)> {
        let mut changes = std::mem::take(&mut self.changes);
        changes.clear();
        changes.resize(self.finishes.len(), 0.0);
        let mut cost = 0.0;
        let mut bill = |errand: u32, steps: f32, waypoints: f32| {
            let Errand { worker, step, surcharge, .. } = self.errands[errand as usize];
            let stage = usize::from(step.stage);
            let time = steps + waypoints * surcharge;
            changes[worker] += time;
            cost += time * self.prices.stages[worker][stage];
            self.prices.stages[worker][stage]
        };
        for cut in change.cuts() {
            bill(
                self.routes[cut.route][cut.left].errand,
                -(self.steps_after(cut.route, cut.left) as f32),
                0.0,
            );
        }
        let (mut errand, mut closing_price, mut is_legal) = (0, 1.0, true);
        for leg in self.legs.iter().filter(|leg| leg.len() > 0) {
            let stops = &self.routes[leg.route];
            let ends = [leg.from, leg.index(leg.len() - 1)];
            let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
            let Some(entry) = leg.entry else {
                errand = stops[high].errand;
                continue;
            };
            let price = bill(errand, links[entry.index()] as f32, 0.0);
            if closing.contains(&entry) {
                closing_price = price;
            }
            let old_errand = stops[low - 1].errand;
            if stops[high].errand != old_errand {
                is_legal &= !leg.is_reversed() && old_errand == errand;
                errand = stops[high].errand;
            } else if old_errand != errand {
                let (steps, count) =
                    ((stops[high].distance - stops[low].distance) as f32, leg.len() as f32);
                bill(old_errand, -steps, -count);
                bill(errand, steps, count);
            }
        }
        cost += self.prices.imbalance(&changes);
        self.changes = changes;
        is_legal.then_some((cost, closing_price))
    }

    /// Rewrites the routes as the traced legs say, and returns how many stops that took.
    fn apply(&mut self, links: &Links) -> usize {
        let mut visits = Vec::with_capacity(self.legs.iter().map(Leg::len).sum());
        for leg in &self.legs {
            let Some(entry) = leg.entry.filter(|_| leg.len() > 0) else { continue };
            let stops = &self.routes[leg.route];
            visits.push((leg.worker as u32, stops[leg.from].point, links[entry.index()]));
            visits.extend((1..leg.len()).map(|nth| {
                let (last, stop) = (stops[leg.index(nth - 1)], stops[leg.index(nth)]);
                (leg.worker as u32, stop.point, stop.distance.abs_diff(last.distance))
            }));
        }
        for leg in self.legs.iter().filter(|leg| leg.entry.is_none()) {
            self.routes[leg.worker].truncate(leg.len());
        }
        for &(worker, point, steps) in &visits {
            self.push(worker as usize, point, steps);
        }
        self.update_times();
        visits.len()
    }
}
