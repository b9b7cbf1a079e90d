//! One cooling of a draft, round by round: reprice the gaps, reroute, relink.
//!
//! This is guided local search (Voudouris and Tsang) under the falling heat of simulated annealing.
//! A gap grows dearer for as long as it stays, until some route takes it on, and wrapped squares
//! grow cheaper, until some route drops them. These moving weights carry work from one pass to
//! its neighbour, which no single move does.

use serde::{Deserialize, Serialize};

use super::model::{Draft, Mode, Place};
use super::moves::{
    Passage, Relink, RelinkTerms, Terms, fetch_boosters, hurry_to_spawns, make_feasible, mend,
    place_boosts, shed_unused,
};
use super::pacing::Ramp;
use super::tools::Tools;
use super::tuning::TUNING;
use crate::puzzles::wrappers::map::Booster;

/// The schedule of a cooling. Marks are shares of its length.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Cooling {
    /// The temperatures of rerouting and of relinking, in steps.
    pub(super) noise: Ramp,
    pub(super) heat: Ramp,
    /// The least weight of a gap, in the steps that wrapping a square takes on average.
    pub(super) base: Ramp,
    /// What a gap's weight gains each round in a cooling of 1000 rounds; more in a shorter one.
    pub(super) rise: f32,
    /// The share that every weight loses, for each step that a gap's gains.
    pub(super) decay: f32,
    /// The work on relinking for each unit on rerouting.
    pub(super) relinking: Ramp,
    /// The lead, as a share of the finishing time, that makes a worker's steps e times dearer.
    pub(super) stiffness: Ramp,
    /// What a drilled link must save, from `fetch_at` to `drill_at`.
    pub(super) toll: Ramp,
    /// When the routes take in the boosters that they pass, and when they use those left over.
    pub(super) fetch_at: f32,
    pub(super) wheels_at: f32,
    pub(super) drill_at: f32,
    /// From here on, gaps grow dear enough to close.
    pub(super) settle_at: f32,
    /// The places tried for each boost.
    pub(super) trials: usize,
    /// Whether relinking may drill and jump. Cores side by side must not spend the same booster.
    pub(super) uses_passages: bool,
}

/// How far a cooling has got, and had got a round earlier.
#[derive(Debug, Clone, Copy)]
pub(super) struct Moment {
    pub(super) progress: f32,
    pub(super) previous: f32,
}

impl Moment {
    fn pace(self) -> f32 {
        self.progress - self.previous
    }

    fn passes(self, mark: f32) -> bool {
        (self.previous..self.progress).contains(&mark)
    }
}

impl Cooling {
    fn terms(&self, progress: f32) -> Terms {
        Terms { noise: self.noise.at(progress), ..TUNING.reroute.sweep }
    }

    /// The part of a round that concerns the whole plan. False if the plan is past saving.
    pub(super) fn prepare(&self, draft: &mut Draft, moment: Moment, tools: &mut Tools) -> bool {
        let (progress, pace) = (moment.progress, moment.pace());
        if !make_feasible(draft, tools) {
            return false;
        }
        draft.prices.stiffness =
            (draft.schedule.time() as f32 * self.stiffness.at(progress)).max(2.0);
        draft.prices.drift(&draft.schedule.finishes, (pace * TUNING.balance.drift).min(0.1));
        draft.prices.update(&draft.schedule);
        self.reweigh(draft, moment, tools);
        if moment.passes(self.fetch_at) {
            for booster in [Booster::Wheels, Booster::Drill, Booster::Teleport] {
                fetch_boosters(draft, booster, tools);
            }
        }
        // Any later, and relinking would hand these wheels to a worker whose steps are cheaper.
        if moment.passes(0.0) && draft.focus.is_none() {
            hurry_to_spawns(draft, self.trials, tools);
        }
        if moment.passes(self.wheels_at) || moment.passes(self.drill_at) {
            place_boosts(draft, Mode::Wheels, self.trials, tools);
        }
        if moment.passes(self.drill_at) {
            place_boosts(draft, Mode::Drill, 2 * self.trials, tools);
        }
        if moment.passes(self.settle_at) {
            shed_unused(draft, tools);
        }
        make_feasible(draft, tools)
    }

    fn reweigh(&self, draft: &mut Draft, moment: Moment, tools: &mut Tools) {
        let (progress, pace) = (moment.progress, moment.pace());
        let settled = ((progress - self.settle_at) / (1.0 - self.settle_at)).clamp(0.0, 1.0);
        let usual = (draft.plan.step_count() as f32 / draft.floor.squares.len() as f32).max(0.2);
        let rise = (self.rise * (pace * 1000.0).sqrt()).min(2.0);
        let decay = 1.0 - rise * self.decay * (1.0 - settled);
        let cover = &mut draft.cover;
        cover.base = self.base.at(progress) * usual * TUNING.gaps.settling.powf(settled);
        match &draft.focus {
            Some(region) => {
                region.cells.iter().for_each(|&cell| cover.weights[cell as usize] *= decay)
            }
            None => cover.weights.iter_mut().for_each(|weight| *weight *= decay),
        }
        let mut gaps = cover.gaps();
        for &gap in &gaps {
            cover.weights[gap as usize] =
                cover.weight(gap) + rise * TUNING.gaps.settling.powf(settled);
        }
        gaps.retain(|&gap| cover.weight(gap) > TUNING.gaps.heaviest);
        mend(draft, &gaps, tools);
    }

    /// Reroutes every movable stretch, then relinks them for as long as `goes_on` says, which is
    /// told whether they have had their usual share.
    pub(super) fn search(
        &self,
        draft: &mut Draft,
        progress: f32,
        tools: &mut Tools,
        goes_on: impl Fn(bool) -> bool,
    ) {
        let before = tools.budget.spent();
        draft.sweep(&self.terms(progress), tools);
        let swept = tools.budget.spent();
        let until = swept + ((swept - before) as f32 * self.relinking.at(progress)) as u64;
        self.relink(draft, progress, tools, |spent| goes_on(spent >= until));
    }

    /// Relinks until `goes_on`, which is told the work spent, says to stop.
    pub(super) fn relink(
        &self,
        draft: &mut Draft,
        progress: f32,
        tools: &mut Tools,
        goes_on: impl Fn(u64) -> bool,
    ) {
        let stretches = draft.stretches();
        for (worker, range) in &stretches {
            tools.visits.record(&draft.plan, *worker, range.clone(), tools.rng.one_in(2));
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
        while tools.spend() && goes_on(tools.budget.spent()) {
            let terms = self.relink_terms(draft, progress, tools);
            for _ in 0..16 {
                let Some(origin) = origin(tools.rng.below(steps)) else { return };
                if relink.attempt(draft, origin, &terms, tools).is_some()
                    && terms.passage != Passage::Walk
                {
                    break;
                }
            }
            tools.work += 3;
        }
    }

    fn relink_terms(&self, draft: &Draft, progress: f32, tools: &mut Tools) -> RelinkTerms {
        let has_spare = |booster| draft.schedule.spare_from(booster, 0, 0).is_some();
        let passage = match tools.rng.below(8) {
            _ if !self.uses_passages => Passage::Walk,
            0 if has_spare(Booster::Drill) => Passage::Drill,
            1 if has_spare(Booster::Teleport) || draft.schedule.beacons().next().is_some() => {
                Passage::Jump
            }
            _ => Passage::Walk,
        };
        // Scarce boosters wait for the best use: what they must save falls as time runs out.
        let toll = self.toll.at((progress - self.fetch_at) / (self.drill_at - self.fetch_at));
        let toll = match passage {
            Passage::Walk => 0.0,
            Passage::Drill => toll,
            Passage::Jump => toll - self.toll.1 + TUNING.relink.jump_toll,
        };
        let reroute = TUNING.reroute.link;
        RelinkTerms { passage, toll, heat: self.heat.at(progress), reroute }
    }
}
