//! Chooses where wheels and drills are used.
//!
//! A boost is tried at the places that look best: it is marked on the route, rerouting adapts the
//! steps to it, and the gain is measured. The best trial is kept, and so on while stock lasts.

use std::ops::Range;

use crate::puzzles::wrappers::judge::{DRILL_TIME, WHEELS_TIME};
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{Act, Draft, Floor, Mode, Prices, Schedule, Step};
use crate::puzzles::wrappers::optimise::moves::{Advance, Stretch};
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

struct Site {
    worker: usize,
    /// The steps that a trial replaces.
    range: Range<usize>,
    /// The stages of its first and last steps.
    stages: [usize; 2],
    /// The steps that it might save.
    promise: f32,
    /// The steps that it saved, and the new ones.
    trial: Option<(f32, Vec<Step>)>,
}

/// Uses the spare boosters of `mode` wherever they save a step. Each gets `trials`
/// new trials, and all earlier ones compete too.
pub(crate) fn place_boosts(draft: &mut Draft, mode: Mode, trials: usize, tools: &mut Tools) {
    place(draft, mode, trials, |_, _| true, tools);
}

/// Uses spare wheels on the way to a spawn only, where they save the clones' time too.
pub(crate) fn hurry_to_spawns(draft: &mut Draft, trials: usize, tools: &mut Tools) {
    let is_before_spawn = |draft: &Draft, site: &Site| {
        let route = &draft.plan.routes[site.worker];
        let middle = (site.range.start + site.range.end) / 2;
        route[middle].stage < route[route.len() - 1].stage
    };
    if draft.plan.routes.len() > 1 {
        place(draft, Mode::Wheels, trials, is_before_spawn, tools);
    }
}

fn place(
    draft: &mut Draft,
    mode: Mode,
    trials: usize,
    suits: fn(&Draft, &Site) -> bool,
    tools: &mut Tools,
) {
    let Some(booster) = Act::Begin(mode).booster() else { return };
    let has_spare = |schedule: Schedule| schedule.spare_from(booster, 0, 0).is_some();
    if !Schedule::of(&draft.plan, draft.floor, TUNING.boosters.handover).is_ok_and(has_spare) {
        return;
    }
    // A late worker's trials would gain by leaving squares bare, so all are made at steady prices.
    let mut prices = draft.prices.clone();
    draft.prices.stages.clone_from(&prices.steady);
    prices.stiffness *= TUNING.boosters.stiffness;
    let mut sites = survey(draft, mode, tools);
    sites.retain(|site| suits(draft, site));
    spend_spares(draft, (booster, mode), sites, trials, &mut prices, tools);
    draft.prices.update(&draft.schedule);
}

/// `prices` follow each boost that is placed, so that the next goes to whoever is late by then.
fn spend_spares(
    draft: &mut Draft,
    (booster, mode): (Booster, Mode),
    mut sites: Vec<Site>,
    trials: usize,
    prices: &mut Prices,
    tools: &mut Tools,
) {
    let mut patience = TUNING.boosters.patience;
    while let Ok(schedule) = Schedule::of(&draft.plan, draft.floor, TUNING.boosters.handover) {
        prices.update(&schedule);
        let price = |site: &Site| {
            site.stages.iter().map(|&stage| prices.stages[site.worker][stage] / 2.0).sum::<f32>()
        };
        sites.retain(|site| {
            let time = schedule.births[site.worker] + site.range.start as i32;
            schedule
                .spare_from(booster, site.worker, TUNING.boosters.handover)
                .is_some_and(|from| from < time)
        });
        for _ in 0..trials {
            try_most_promising(draft, &mut sites, mode, price, tools);
        }
        let gains = sites
            .iter()
            .enumerate()
            .filter_map(|(at, site)| Some((at, site.trial.as_ref()?.0 * price(site))));
        let Some((best, gain)) =
            gains.max_by(|one, other| one.1.total_cmp(&other.1)).filter(|_| tools.spend())
        else {
            break;
        };
        // Wheels that fall far short of their promise were unlucky in their places so far.
        let promised = sites
            .iter()
            .filter(|site| site.trial.is_none())
            .map(|site| site.promise * price(site))
            .fold(0.0, f32::max);
        if mode == Mode::Wheels && gain < 0.6 * promised && patience > 0 {
            patience -= 1;
            continue;
        }
        if gain < 1.0 {
            break;
        }
        patience = TUNING.boosters.patience;
        let Site { worker, range, trial: Some((_, steps)), .. } = sites.remove(best) else { break };
        if !replace_smoothly(draft, worker, range.clone(), &steps, &schedule) {
            continue;
        }
        sites.retain(|site| {
            site.worker != worker || site.range.end <= range.start || site.range.start >= range.end
        });
        for site in
            sites.iter_mut().filter(|site| site.worker == worker && site.range.start >= range.end)
        {
            let start = site.range.start + steps.len() - range.len();
            site.range = start..start + site.range.len();
        }
    }
}

/// Puts `steps` in place of a range, unless somebody would then have to wait for a booster.
fn replace_smoothly(
    draft: &mut Draft,
    worker: usize,
    range: Range<usize>,
    steps: &[Step],
    before: &Schedule,
) -> bool {
    let new_range = range.start..range.start + steps.len();
    let old: Vec<Step> = draft.plan.routes[worker].splice(range, steps.iter().copied()).collect();
    let after = Schedule::of(&draft.plan, draft.floor, TUNING.boosters.handover);
    let is_smooth =
        after.is_ok_and(|after| after.waited <= before.waited + TUNING.boosters.handover / 2);
    if is_smooth {
        draft.cover.exchange(&old, steps, &mut Vec::new());
    } else {
        draft.plan.routes[worker].splice(new_range, old);
    }
    is_smooth
}

fn try_most_promising(
    draft: &mut Draft,
    sites: &mut [Site],
    mode: Mode,
    price: impl Fn(&Site) -> f32,
    tools: &mut Tools,
) {
    let untried = sites.iter_mut().filter(|site| site.trial.is_none());
    let worth = |site: &Site| site.promise * price(site);
    let Some(site) = untried.max_by(|one, other| worth(one).total_cmp(&worth(other))) else {
        return;
    };
    site.trial = Some(try_boost(draft, site, mode, tools));
    // Sites that nearly coincide tend to fare alike.
    let (worker, start) = (site.worker, site.range.start);
    let alike = sites
        .iter_mut()
        .filter(|site| site.worker == worker && site.range.start.abs_diff(start) < 24);
    alike.for_each(|site| site.promise *= 0.92);
}

/// Places spread along the routes, each with a guess at what a boost from there would save.
fn survey(draft: &Draft, mode: Mode, tools: &mut Tools) -> Vec<Site> {
    let mut sites = Vec::new();
    for (worker, stretch) in draft.stretches() {
        let route = &draft.plan.routes[worker];
        let reached = stretch.start..route.len().min(stretch.end + 3 * WHEELS_TIME as usize);
        let savings: Vec<f32> = reached.map(|at| saving(draft.floor, route, at, mode)).collect();
        tools.work += savings.len() as u64 / 32;
        let mut start = stretch.start;
        while start < stretch.end {
            let (mut end, mut promise) = (start, 0.0);
            let mut left = if mode == Mode::Wheels { WHEELS_TIME + 8 } else { DRILL_TIME } as f32;
            while left > 0.0
                && route
                    .get(end)
                    .is_some_and(|step| step.mode == Mode::Walk && step.act != Act::Jump)
            {
                promise += savings[end - stretch.start];
                left -= if mode == Mode::Wheels { 1.0 - savings[end - stretch.start] } else { 1.0 };
                end += 1;
            }
            if route[start - 1].mode == Mode::Walk && end > start + 4 {
                let stages = [start, end - 1].map(|at| route[at].stage.into());
                sites.push(Site { worker, range: start..end, stages, promise, trial: None });
            }
            // Right after a booster is collected is often the only place where it fits.
            let stride = tools.rng.between(4, 4 + (stretch.len() / 100).min(24));
            let is_collected = |&ahead: &usize| {
                matches!(
                    route.get(start + ahead - 1),
                    Some(Step { act: Act::Collect(_) | Act::Lapse, .. })
                )
            };
            start += (1..stride).find(is_collected).unwrap_or(stride);
        }
    }
    sites
}

/// The share of a step that a boost might save: wheels gain on a steady course, a drill on a
/// winding one.
fn saving(floor: &Floor, route: &[Step], at: usize, mode: Mode) -> f32 {
    let span = if mode == Mode::Wheels { 2 } else { 6 };
    let [from, to] = [at.saturating_sub(span), (at + span).min(route.len() - 1)]
        .map(|at| floor.point(route[at].cell()));
    let directness = from.distance(to).min(2 * span as u32) as f32 / (2 * span) as f32;
    match (mode, route[at].act) {
        (Mode::Wheels, Act::Move(_)) if from.x == to.x || from.y == to.y => 0.5 * directness,
        (Mode::Wheels, Act::Move(_)) => 0.44 * directness,
        (Mode::Wheels, _) => 0.0,
        _ => 1.0 - directness,
    }
}

/// The gain from a boost at `site`, and the steps that make it. The draft ends as it was.
fn try_boost(draft: &mut Draft, site: &Site, mode: Mode, tools: &mut Tools) -> (f32, Vec<Step>) {
    let route = &draft.plan.routes[site.worker];
    let ends_route = site.range.end == route.len();
    let (anchor, old) = (route[site.range.start - 1], route[site.range.clone()].to_vec());
    let price = draft.price(site.worker, anchor);
    // Wheels start empty and grow, since the old moves do not suit them.
    let inside = if mode == Mode::Wheels { 0 } else { old.len().min(DRILL_TIME as usize) };
    let mut steps = vec![anchor, anchor.then(Act::Begin(mode), draft.floor)];
    steps.extend(old[..inside].iter().map(|&step| Step { mode, ..step }));
    steps.push(steps[steps.len() - 1].then(Act::Lapse, draft.floor));
    steps.extend(&old[inside..]);
    let mut cost = price + draft.cover.exchange(&old, &steps[1..], &mut Vec::new());
    if mode == Mode::Wheels {
        cost += grow_wheels(draft, &mut steps, site.worker, ends_route, tools);
    }
    for _ in 0..2 {
        cost += draft.polish(&mut steps, site.worker, ends_route, &TUNING.reroute.wide, tools);
    }
    steps.remove(0);
    draft.cover.exchange(&steps, &old, &mut Vec::new());
    (-cost / price, steps)
}

/// Reroutes around the end of an empty boost of wheels again and again, which pushes that end
/// along until the wheels are used up. Returns the cost, with that of any steps left unused.
fn grow_wheels(
    draft: &mut Draft,
    steps: &mut Vec<Step>,
    worker: usize,
    ends_route: bool,
    tools: &mut Tools,
) -> f32 {
    let idle_price = draft.price(worker, steps[0]) * TUNING.reroute.wide.idle_wheels;
    let mut cost = idle_price * WHEELS_TIME as f32;
    for _ in 0..WHEELS_TIME {
        let lapse = steps.iter().position(|step| step.act == Act::Lapse).unwrap_or(0);
        let later = steps.split_off(lapse.saturating_sub(3).max(1));
        let stretch = Stretch {
            rest: &later,
            most: later.len(),
            ends_route: false,
            prices: &draft.prices.stages[worker],
        };
        let Advance { taken, change } = tools.reroute.advance(
            &mut draft.cover,
            steps,
            stretch,
            &TUNING.reroute.wide,
            &mut tools.rng,
        );
        steps.extend(&later[taken..]);
        cost += change;
        if change > -0.5 {
            break;
        }
    }
    if ends_route && steps[steps.len() - 1].act == Act::Lapse {
        let run = steps.iter().filter(|step| step.mode == Mode::Wheels && step.act.takes_time());
        cost -= idle_price * ((WHEELS_TIME + 1) as f32 - run.count() as f32).max(0.0);
    }
    cost
}
