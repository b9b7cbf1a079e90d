//! Poses that a route should pass in order to wrap the whole mine.
//!
//! The squares that fewest poses can wrap choose first, so every nook gets a waypoint of its own,
//! and open floor gets them in lanes one swath apart.

use crate::puzzles::wrappers::optimise::model::{Cell, Cover, Pose, Step};
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

pub(super) struct Waypoint {
    pub(super) pose: Pose,
    /// That of the squares which it stands for.
    pub(super) load: u32,
}

/// Waypoints for the `gaps`. The cover ends as it was.
pub(super) fn choose(
    cover: &mut Cover,
    gaps: &[Cell],
    arms: u8,
    tools: &mut Tools,
) -> Option<Vec<Waypoint>> {
    let mut by_difficulty = vec![Vec::new(); 4 * (usize::from(arms) + 4) + 1];
    for &square in gaps {
        by_difficulty[wrappers(cover, square, arms).count()].push(square);
    }
    let (mut waypoints, mut laid) = (Vec::new(), Vec::new());
    // Squares come row by row, which lines the lanes up; the direction adds variety.
    if tools.rng.one_in(2) {
        by_difficulty.iter_mut().for_each(|squares| squares.reverse());
    }
    for square in by_difficulty.into_iter().flatten() {
        if !cover.is_gap(square) {
            continue;
        }
        let mut rank = |&pose: &Pose| {
            let gaps: u32 = stroke(cover, pose, arms).map(|pose| gaps_at(cover, pose, arms)).sum();
            (gaps, tools.rng.bits() as u8)
        };
        let best = wrappers(cover, square, arms).max_by_key(&mut rank)?;
        let first_new = laid.len();
        laid.extend(stroke(cover, best, arms).map(|pose| Step { pose, arms, ..Step::appear(0) }));
        let mut load = 0;
        for &step in &laid[first_new..] {
            let gaps = cover
                .reach
                .parts(step.pose, arms)
                .filter(|&(cell, wraps)| wraps && cover.is_gap(cell));
            load += gaps.map(|(cell, _)| cover.floor.rates.load(cell)).sum::<u32>();
            cover.lay(step);
        }
        waypoints.push(Waypoint { pose: best, load });
        tools.budget.spend(1 + u64::from(arms)).then_some(())?;
    }
    cover.exchange(&laid, &[], &mut Vec::new());
    Some(waypoints)
}

fn gaps_at(cover: &Cover, pose: Pose, arms: u8) -> u32 {
    cover.reach.parts(pose, arms).map(|(cell, wraps)| u32::from(wraps & cover.is_gap(cell))).sum()
}

fn wrappers(cover: &Cover, square: Cell, arms: u8) -> impl Iterator<Item = Pose> {
    let poses = (0..4).flat_map(move |facing| cover.reach.wrappers(square, facing, arms));
    poses.filter(|&(pose, wraps)| wraps & cover.floor.is_open(pose.cell())).map(|(pose, _)| pose)
}

/// The short straight run through `pose` that a waypoint there stands for.
fn stroke(cover: &Cover, pose: Pose, arms: u8) -> impl Iterator<Item = Pose> {
    let half = TUNING.tour.stroke + (i32::from(arms) + 2) / 5;
    let along = cover.floor.moves[(pose.facing() + cover.reach.shape.sweep_direction()) & 3];
    let ray = move |way: i32| {
        let poses = (1..=half).map(move |squares| pose.shifted(way * squares * along));
        poses.take_while(|pose| cover.floor.is_open(pose.cell()))
    };
    [pose].into_iter().chain(ray(1)).chain(ray(-1))
}
