//! Chooses waypoints by greedy set cover: poses that a route should pass in order to cover the
//! mine.
//!
//! The squares that the fewest poses can cover are handled first. Every recess thus gets its own
//! waypoint, and open areas get parallel rows of them, one arm span apart.

use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{Cell, Coverage, Pose, Step};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

pub(super) struct Waypoint {
    pub(super) pose: Pose,
    /// The total load of the squares that it covers.
    pub(super) load: u32,
}

/// Waypoints that cover `uncovered`. The coverage is left unchanged.
pub(super) fn choose(
    coverage: &mut Coverage,
    uncovered: &[Cell],
    arms: u8,
    context: &mut Context,
) -> Option<Vec<Waypoint>> {
    let mut by_difficulty = vec![Vec::new(); 4 * (usize::from(arms) + 4) + 1];
    for &square in uncovered {
        by_difficulty[poses_covering(coverage, square, arms).count()].push(square);
    }
    let (mut waypoints, mut added) = (Vec::new(), Vec::new());
    // Taking the squares row by row aligns the waypoints. The direction is random, for diversity.
    if context.rng.one_in(2) {
        by_difficulty.iter_mut().for_each(|squares| squares.reverse());
    }
    for square in by_difficulty.into_iter().flatten() {
        if !coverage.is_uncovered(square) {
            continue;
        }
        let mut rank = |&pose: &Pose| {
            let uncovered: u32 = straight_run(coverage, pose, arms)
                .map(|pose| uncovered_at(coverage, pose, arms))
                .sum();
            (uncovered, context.rng.bits() as u8)
        };
        let best = poses_covering(coverage, square, arms).max_by_key(&mut rank)?;
        let first_new = added.len();
        added.extend(straight_run(coverage, best, arms).map(|pose| Step {
            pose,
            arms,
            ..Step::appear(0)
        }));
        let mut load = 0;
        for &step in &added[first_new..] {
            let uncovered = coverage
                .reach
                .parts(step.pose, arms)
                .filter(|&(cell, wraps)| wraps && coverage.is_uncovered(cell));
            load += uncovered.map(|(cell, _)| coverage.grid.rates.load(cell)).sum::<u32>();
            coverage.add(step);
        }
        waypoints.push(Waypoint { pose: best, load });
        context.budget.spend(1 + u64::from(arms)).then_some(())?;
    }
    coverage.replace(&added, &[], &mut Vec::new());
    Some(waypoints)
}

fn uncovered_at(coverage: &Coverage, pose: Pose, arms: u8) -> u32 {
    coverage
        .reach
        .parts(pose, arms)
        .map(|(cell, wraps)| u32::from(wraps & coverage.is_uncovered(cell)))
        .sum()
}

fn poses_covering(coverage: &Coverage, square: Cell, arms: u8) -> impl Iterator<Item = Pose> {
    let poses = (0..4).flat_map(move |facing| coverage.reach.poses_covering(square, facing, arms));
    poses.filter(|&(pose, wraps)| wraps & coverage.grid.is_open(pose.cell())).map(|(pose, _)| pose)
}

/// The short straight run through `pose` that a waypoint there stands for.
fn straight_run(coverage: &Coverage, pose: Pose, arms: u8) -> impl Iterator<Item = Pose> {
    let half = TUNING.tour.half_run + (i32::from(arms) + 2) / 5;
    let along = coverage.grid.moves[(pose.facing() + coverage.reach.shape.sweep_direction()) & 3];
    let ray = move |way: i32| {
        let poses = (1..=half).map(move |squares| pose.shifted(way * squares * along));
        poses.take_while(|pose| coverage.grid.is_open(pose.cell()))
    };
    [pose].into_iter().chain(ray(1)).chain(ray(-1))
}
