//! One round of simulated annealing: update the penalties, reroute, relink.
//!
//! A plan may leave squares uncovered, at a penalty. As in guided local search (Voudouris and
//! Tsang), a square's penalty rises while it stays uncovered, until some route covers it. All
//! penalties decay, until some route drops the square. The changing penalties shift work between
//! neighbouring passes, which no single move can do.

use super::context::Context;
use super::model::{Mode, Place, Solution};
use super::moves::{
    LinkKind, Relink, RelinkParams, cover_by_detours, fetch_boosters, make_feasible, open_waits,
    place_boosts, place_wheels_before_spawns, remove_unused,
};
use super::tuning::{Annealing, RerouteParams, TUNING};
use crate::base::Rng;
use crate::puzzles::wrappers::map::Booster;

/// The progress of an annealing run, from 0 to 1, at this round and at the one before.
#[derive(Debug, Clone, Copy)]
pub(super) struct Round {
    pub(super) progress: f32,
    pub(super) previous: f32,
}

impl Round {
    fn length(self) -> f32 {
        self.progress - self.previous
    }

    fn passes(self, mark: f32) -> bool {
        (self.previous..self.progress).contains(&mark)
    }
}

impl Annealing {
    fn sweep_params(&self, progress: f32) -> RerouteParams {
        RerouteParams { noise: self.noise.at(progress), ..TUNING.reroute.sweep }
    }

    /// Does the work of a round that involves the whole plan: prices, penalties and booster
    /// placement. Returns false if the plan cannot be made feasible.
    pub(super) fn prepare(
        &self,
        solution: &mut Solution,
        round: Round,
        context: &mut Context,
    ) -> bool {
        if !make_feasible(solution, context) {
            return false;
        }
        solution.prices.stiffness =
            (solution.schedule.time() as f32 * self.stiffness.at(round.progress)).max(2.0);
        solution.prices.update(&solution.schedule);
        self.update_penalties(solution, round, context);
        if round.passes(self.fetch_at) {
            for booster in [Booster::Wheels, Booster::Drill, Booster::Teleport] {
                fetch_boosters(solution, booster, context);
            }
        }
        // These wheels are placed first, before relinking can move their pickups to another worker.
        if round.passes(0.0) && solution.region.is_none() {
            place_wheels_before_spawns(solution, self.trials, context);
        }
        if round.passes(self.wheels_at) || round.passes(self.drill_at) {
            place_boosts(solution, Mode::Wheels, self.trials, context);
        }
        if round.passes(self.drill_at) {
            place_boosts(solution, Mode::Drill, 2 * self.trials, context);
        }
        if round.passes(self.settle_at) {
            remove_unused(solution, context);
        }
        make_feasible(solution, context)
    }

    /// Decays all penalties and raises those of uncovered squares. A square whose penalty passes
    /// the maximum is covered by a detour.
    fn update_penalties(&self, solution: &mut Solution, round: Round, context: &mut Context) {
        let (progress, length) = (round.progress, round.length());
        let settled = ((progress - self.settle_at) / (1.0 - self.settle_at)).clamp(0.0, 1.0);
        let steps_per_square =
            (solution.plan.step_count() as f32 / solution.grid.squares.len() as f32).max(0.2);
        let rise = (self.rise * (length * 1000.0).sqrt()).min(2.0);
        let decay = 1.0 - rise * self.decay * (1.0 - settled);
        let coverage = &mut solution.coverage;
        coverage.min_penalty = self.min_penalty.at(progress)
            * steps_per_square
            * TUNING.penalties.settling.powf(settled);
        match &solution.region {
            Some(region) => {
                region.cells.iter().for_each(|&cell| coverage.penalties[cell as usize] *= decay)
            }
            None => coverage.penalties.iter_mut().for_each(|penalty| *penalty *= decay),
        }
        let mut uncovered = coverage.uncovered();
        for &square in &uncovered {
            coverage.penalties[square as usize] =
                coverage.penalty(square) + rise * TUNING.penalties.settling.powf(settled);
        }
        uncovered.retain(|&square| coverage.penalty(square) > TUNING.penalties.max);
        cover_by_detours(solution, &uncovered, context);
    }

    /// Reroutes every movable stretch once, then tries relink moves while `goes_on` returns true.
    /// Its argument says whether relinking has had its scheduled share of the work.
    pub(super) fn search(
        &self,
        solution: &mut Solution,
        progress: f32,
        context: &mut Context,
        goes_on: impl Fn(bool) -> bool,
    ) {
        let before = context.budget.spent();
        solution.sweep(&self.sweep_params(progress), context);
        open_waits(solution);
        let swept = context.budget.spent();
        let until = swept + ((swept - before) as f32 * self.relinking.at(progress)) as u64;
        self.relink(solution, progress, context, |spent| goes_on(spent >= until));
    }

    /// Tries relink moves at random positions while `goes_on`, given the work spent, returns true.
    pub(super) fn relink(
        &self,
        solution: &mut Solution,
        progress: f32,
        context: &mut Context,
        goes_on: impl Fn(u64) -> bool,
    ) {
        let stretches = solution.stretches();
        for (worker, range) in &stretches {
            context.visits.record(&solution.plan, *worker, range.clone(), context.rng.one_in(2));
        }
        let steps: usize = stretches.iter().map(|(_, range)| range.len() + 1).sum();
        let origin = |mut nth: usize| -> Option<Place> {
            stretches.iter().find_map(|(worker, range)| match nth.checked_sub(range.len() + 1) {
                Some(beyond) => {
                    nth = beyond;
                    None
                }
                None => Some((*worker, range.start - 1 + nth)),
            })
        };
        let mut relink = Relink::default();
        while context.spend() && goes_on(context.budget.spent()) {
            let params = self.relink_params(solution, progress, context);
            let price = |nth| {
                let (worker, at) = origin(nth)?;
                Some(solution.price(worker, *solution.plan.routes[worker].get(at)?))
            };
            let first = costly_step(steps, |nth| price(nth).unwrap_or(0.0), &mut context.rng);
            // Attempts at consecutive steps read the same memory, which is then in the cache.
            for nth in first..first + 16 {
                let Some(origin) = origin(nth % steps) else { return };
                if relink.attempt(solution, origin, &params, context).is_some()
                    && params.link_kind != LinkKind::Walk
                {
                    break;
                }
            }
            context.work += 3;
        }
    }

    fn relink_params(
        &self,
        solution: &Solution,
        progress: f32,
        context: &mut Context,
    ) -> RelinkParams {
        let has_spare = |booster| solution.schedule.spare_from(booster, 0, 0).is_some();
        let link_kind = match context.rng.below(8) {
            _ if !self.links_use_boosters => LinkKind::Walk,
            0 if has_spare(Booster::Drill) => LinkKind::Drill,
            1 if has_spare(Booster::Teleport) || solution.schedule.beacons().next().is_some() => {
                LinkKind::Jump
            }
            _ => LinkKind::Walk,
        };
        // The required gain starts high and falls, so that scarce boosters go to their best use.
        let min_gain =
            self.min_gain.at((progress - self.fetch_at) / (self.drill_at - self.fetch_at));
        let min_gain = match link_kind {
            LinkKind::Walk => 0.0,
            LinkKind::Drill => min_gain,
            LinkKind::Jump => min_gain - self.min_gain.1 + TUNING.relink.jump_min_gain,
        };
        let reroute = TUNING.reroute.link;
        RelinkParams { link_kind, min_gain, temperature: self.temperature.at(progress), reroute }
    }
}

/// A random one of `steps`, by a tournament that favours a much higher price. The steps that delay a
/// spawn are few, but a gain there is worth the most.
fn costly_step(steps: usize, price: impl Fn(usize) -> f32, rng: &mut Rng) -> usize {
    let draws = (0..TUNING.relink.tournament).map(|_| rng.below(steps));
    let beats = |other, best| price(other) > TUNING.relink.price_lead * price(best);
    draws.reduce(|best, other| if beats(other, best) { other } else { best }).unwrap_or(0)
}
