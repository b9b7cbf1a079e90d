//! Greedy placement of wheels and drills.
//!
//! A boost is tried at the positions with the best estimated gain: it is inserted, rerouting adapts
//! the steps to it, and the real gain is measured. The best trial is applied, until the stock is
//! empty.

use std::ops::Range;

use crate::puzzles::wrappers::judge::{DRILL_TIME, WHEELS_TIME};
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{
    Act, Grid, Mode, Prices, Schedule, Solution, Step,
};
use crate::puzzles::wrappers::optimise::reroute::{Replacement, Stretch};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// A candidate position for a boost.
struct Site {
    worker: usize,
    /// The steps that a trial replaces.
    range: Range<usize>,
    /// The stages of its first and last steps.
    stages: [usize; 2],
    /// The estimated steps saved.
    estimate: f32,
    /// The steps saved in its trial, and the new steps.
    trial: Option<(f32, Vec<Step>)>,
}

/// Places spare boosters of `mode` wherever they save a step. Each booster adds `trials` new trials
/// to those made so far.
pub(crate) fn place_boosts(
    solution: &mut Solution,
    mode: Mode,
    trials: usize,
    context: &mut Context,
) {
    place(solution, mode, trials, |_, _| true, context);
}

/// Places spare wheels, but only before a spawn, where they also make the clones start sooner.
pub(crate) fn place_wheels_before_spawns(
    solution: &mut Solution,
    trials: usize,
    context: &mut Context,
) {
    let is_before_spawn = |solution: &Solution, site: &Site| {
        let route = &solution.plan.routes[site.worker];
        let middle = (site.range.start + site.range.end) / 2;
        route[middle].stage < route[route.len() - 1].stage
    };
    if solution.plan.routes.len() > 1 {
        place(solution, Mode::Wheels, trials, is_before_spawn, context);
    }
}

fn place(
    solution: &mut Solution,
    mode: Mode,
    trials: usize,
    suits: fn(&Solution, &Site) -> bool,
    context: &mut Context,
) {
    let Some(booster) = Act::BeginBoost(mode).booster() else { return };
    let has_spare = |schedule: Schedule| schedule.spare_from(booster, 0, 0).is_some();
    if !Schedule::of(&solution.plan, solution.grid, TUNING.boosters.handover).is_ok_and(has_spare) {
        return;
    }
    // Trials use the damped prices. At full prices a late worker's trials would seem to gain merely
    // by leaving squares uncovered.
    let mut prices = solution.prices.clone();
    solution.prices.stages.clone_from(&prices.damped);
    prices.stiffness *= TUNING.boosters.stiffness;
    let mut sites = candidate_sites(solution, mode, context);
    sites.retain(|site| suits(solution, site));
    spend_spares(solution, (booster, mode), sites, trials, &mut prices, context);
    solution.prices.update(&solution.schedule);
}

/// Applies the best trial until none gains. `prices` are updated after each, so that the next boost
/// goes to the worker that is then the latest.
fn spend_spares(
    solution: &mut Solution,
    (booster, mode): (Booster, Mode),
    mut sites: Vec<Site>,
    trials: usize,
    prices: &mut Prices,
    context: &mut Context,
) {
    let mut retries = TUNING.boosters.retries;
    while let Ok(schedule) = Schedule::of(&solution.plan, solution.grid, TUNING.boosters.handover) {
        prices.update(&schedule);
        let price = |site: &Site| {
            site.stages.iter().map(|&stage| prices.stages[site.worker][stage] / 2.0).sum::<f32>()
        };
        sites.retain(|site| {
            let time = schedule.start_times[site.worker] + site.range.start as i32;
            schedule
                .spare_from(booster, site.worker, TUNING.boosters.handover)
                .is_some_and(|from| from < time)
        });
        for _ in 0..trials {
            try_most_promising(solution, &mut sites, mode, price, context);
        }
        let gains = sites
            .iter()
            .enumerate()
            .filter_map(|(at, site)| Some((at, site.trial.as_ref()?.0 * price(site))));
        let Some((best, gain)) =
            gains.max_by(|one, other| one.1.total_cmp(&other.1)).filter(|_| context.spend())
        else {
            break;
        };
        // If the best gain is far below an untried site's estimate, more sites are tried first.
        let best_estimate = sites
            .iter()
            .filter(|site| site.trial.is_none())
            .map(|site| site.estimate * price(site))
            .fold(0.0, f32::max);
        if mode == Mode::Wheels && gain < 0.6 * best_estimate && retries > 0 {
            retries -= 1;
            continue;
        }
        if gain < 1.0 {
            break;
        }
        retries = TUNING.boosters.retries;
        let Site { worker, range, trial: Some((_, steps)), .. } = sites.remove(best) else { break };
        if !replace_without_waits(solution, worker, range.clone(), &steps, &schedule) {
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

/// Replaces a range by `steps`, unless a worker would then have to wait for a booster.
fn replace_without_waits(
    solution: &mut Solution,
    worker: usize,
    range: Range<usize>,
    steps: &[Step],
    before: &Schedule,
) -> bool {
    let new_range = range.start..range.start + steps.len();
    let old: Vec<Step> =
        solution.plan.routes[worker].splice(range, steps.iter().copied()).collect();
    let after = Schedule::of(&solution.plan, solution.grid, TUNING.boosters.handover);
    let has_no_waits =
        after.is_ok_and(|after| after.waited <= before.waited + TUNING.boosters.handover / 2);
    if has_no_waits {
        solution.coverage.replace(&old, steps, &mut Vec::new());
    } else {
        solution.plan.routes[worker].splice(new_range, old);
    }
    has_no_waits
}

fn try_most_promising(
    solution: &mut Solution,
    sites: &mut [Site],
    mode: Mode,
    price: impl Fn(&Site) -> f32,
    context: &mut Context,
) {
    let untried = sites.iter_mut().filter(|site| site.trial.is_none());
    let priority = |site: &Site| site.estimate * price(site);
    let Some(site) = untried.max_by(|one, other| priority(one).total_cmp(&priority(other))) else {
        return;
    };
    site.trial = Some(try_boost(solution, site, mode, context));
    // Overlapping sites give similar results, so those near this one get a lower priority.
    let (worker, start) = (site.worker, site.range.start);
    let alike = sites
        .iter_mut()
        .filter(|site| site.worker == worker && site.range.start.abs_diff(start) < 24);
    alike.for_each(|site| site.estimate *= 0.92);
}

/// Candidate positions along the routes, each with an estimate of what a boost there would save.
fn candidate_sites(solution: &Solution, mode: Mode, context: &mut Context) -> Vec<Site> {
    let mut sites = Vec::new();
    for (worker, stretch) in solution.stretches() {
        let route = &solution.plan.routes[worker];
        let reached = stretch.start..route.len().min(stretch.end + 3 * WHEELS_TIME as usize);
        let savings: Vec<f32> = reached.map(|at| saving(solution.grid, route, at, mode)).collect();
        context.work += savings.len() as u64 / 32;
        let mut start = stretch.start;
        while start < stretch.end {
            let (mut end, mut estimate) = (start, 0.0);
            let mut left = if mode == Mode::Wheels { WHEELS_TIME + 8 } else { DRILL_TIME } as f32;
            while left > 0.0
                && route
                    .get(end)
                    .is_some_and(|step| step.mode == Mode::Walk && step.act != Act::Jump)
            {
                estimate += savings[end - stretch.start];
                left -= if mode == Mode::Wheels { 1.0 - savings[end - stretch.start] } else { 1.0 };
                end += 1;
            }
            if route[start - 1].mode == Mode::Walk && end > start + 4 {
                let stages = [start, end - 1].map(|at| route[at].stage.into());
                sites.push(Site { worker, range: start..end, stages, estimate, trial: None });
            }
            // Right after a booster is collected is often the only place where it fits.
            let stride = context.rng.between(4, 4 + (stretch.len() / 100).min(24));
            let is_collected = |&ahead: &usize| {
                matches!(
                    route.get(start + ahead - 1),
                    Some(Step { act: Act::Collect(_) | Act::EndBoost, .. })
                )
            };
            start += (1..stride).find(is_collected).unwrap_or(stride);
        }
    }
    sites
}

/// The estimated fraction of a step that a boost saves here: wheels gain on a straight path, and a
/// drill on a winding one.
fn saving(grid: &Grid, route: &[Step], at: usize, mode: Mode) -> f32 {
    let span = if mode == Mode::Wheels { 2 } else { 6 };
    let [from, to] = [at.saturating_sub(span), (at + span).min(route.len() - 1)]
        .map(|at| grid.point(route[at].cell()));
    let directness = from.distance(to).min(2 * span as u32) as f32 / (2 * span) as f32;
    match (mode, route[at].act) {
        (Mode::Wheels, Act::Move(_)) if from.x == to.x || from.y == to.y => 0.5 * directness,
        (Mode::Wheels, Act::Move(_)) => 0.44 * directness,
        (Mode::Wheels, _) => 0.0,
        _ => 1.0 - directness,
    }
}

/// The gain from a boost at `site`, and the steps that achieve it. The solution is left unchanged.
fn try_boost(
    solution: &mut Solution,
    site: &Site,
    mode: Mode,
    context: &mut Context,
) -> (f32, Vec<Step>) {
    let route = &solution.plan.routes[site.worker];
    let ends_route = site.range.end == route.len();
    let (anchor, old) = (route[site.range.start - 1], route[site.range.clone()].to_vec());
    let price = solution.price(site.worker, anchor);
    // A wheels boost starts with no steps and is grown, because the old moves are not valid dashes.
    let inside = if mode == Mode::Wheels { 0 } else { old.len().min(DRILL_TIME as usize) };
    let mut steps = vec![anchor, anchor.then(Act::BeginBoost(mode), solution.grid)];
    steps.extend(old[..inside].iter().map(|&step| Step { mode, ..step }));
    steps.push(steps[steps.len() - 1].then(Act::EndBoost, solution.grid));
    steps.extend(&old[inside..]);
    let mut cost = price + solution.coverage.replace(&old, &steps[1..], &mut Vec::new());
    if mode == Mode::Wheels {
        cost += grow_wheels(solution, &mut steps, site.worker, ends_route, context);
    }
    for _ in 0..2 {
        cost += solution.reroute_steps(
            &mut steps,
            site.worker,
            ends_route,
            &TUNING.reroute.wide,
            context,
        );
    }
    steps.remove(0);
    solution.coverage.replace(&steps, &old, &mut Vec::new());
    (-cost / price, steps)
}

/// Grows an empty wheels boost by repeatedly rerouting around its end, until the wheels are used
/// up. Returns the change in cost, including the cost of unused wheel time.
fn grow_wheels(
    solution: &mut Solution,
    steps: &mut Vec<Step>,
    worker: usize,
    ends_route: bool,
    context: &mut Context,
) -> f32 {
    let idle_price = solution.price(worker, steps[0]) * TUNING.reroute.wide.idle_wheels;
    let mut cost = idle_price * WHEELS_TIME as f32;
    for _ in 0..WHEELS_TIME {
        let boost_end = steps.iter().position(|step| step.act == Act::EndBoost).unwrap_or(0);
        let later = steps.split_off(boost_end.saturating_sub(3).max(1));
        let stretch = Stretch {
            rest: &later,
            most: later.len(),
            ends_route: false,
            prices: &solution.prices.stages[worker],
        };
        let Replacement { taken, change } = context.reroute.improve_window(
            &mut solution.coverage,
            steps,
            stretch,
            &TUNING.reroute.wide,
            &mut context.rng,
        );
        steps.extend(&later[taken..]);
        cost += change;
        if change > -0.5 {
            break;
        }
    }
    if ends_route && steps[steps.len() - 1].act == Act::EndBoost {
        let run = steps.iter().filter(|step| step.mode == Mode::Wheels && step.act.takes_time());
        cost -= idle_price * ((WHEELS_TIME + 1) as f32 - run.count() as f32).max(0.0);
    }
    cost
}
