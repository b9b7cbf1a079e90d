//! The conditions on a choice of versions: every square stays covered, and each booster that is
//! used is collected once. Either plan by itself meets them all.

use super::differences::{Difference, NEW, OLD, Version};
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{Act, Cell, Coverage, Grid, Step};

/// A list of differences for each version. One of them at least must have that version.
pub(super) type Clause = [Vec<usize>; 2];

/// `shared` is the coverage of the steps that are in no difference.
pub(super) fn clauses(differences: &[Difference], shared: &Coverage) -> Vec<Clause> {
    let mut clauses = covering(differences, shared);
    for booster in Booster::ALL {
        // The differences that change how a kind of booster is collected or used all take the same
        // version.
        let changes = |&number: &usize| {
            let versions = differences[number].versions.each_ref();
            let [old, new] = versions.map(|steps| events(steps, booster, shared.grid));
            !old.eq(new)
        };
        let changed: Vec<usize> = (0..differences.len()).filter(changes).collect();
        for &[one, other] in changed.array_windows() {
            clauses.extend([[vec![one], vec![other]], [vec![other], vec![one]]]);
        }
    }
    clauses.sort_unstable();
    clauses.dedup();
    clauses
}

/// A clause for each square that some choice of versions would leave uncovered.
fn covering(differences: &[Difference], shared: &Coverage) -> Vec<Clause> {
    let mut covers: Vec<(Cell, usize, Version)> = Vec::new();
    for (number, difference) in differences.iter().enumerate() {
        for version in [OLD, NEW] {
            for step in &difference.versions[version] {
                let poses = step.poses(shared.grid);
                let parts = poses.flat_map(|pose| shared.reach.parts(pose, step.arms));
                let needed = parts.filter(|&(cell, wraps)| wraps && shared.is_uncovered(cell));
                covers.extend(needed.map(|(cell, _)| (cell, number, version)));
            }
        }
    }
    covers.sort_unstable();
    covers.dedup();
    let by_square = covers.chunk_by(|one, other| one.0 == other.0);
    // Most squares are covered by both versions of one difference.
    let at_risk = by_square.filter(|covers| covers.array_windows().all(|[a, b]| a.1 != b.1));
    let with = |covers: &[(Cell, usize, Version)], version| {
        covers.iter().filter(|cover| cover.2 == version).map(|cover| cover.1).collect()
    };
    at_risk.map(|covers| [with(covers, OLD), with(covers, NEW)]).collect()
}

/// The steps that collect or use `booster`, each with its square if that matters to other steps.
fn events(
    steps: &[Step],
    booster: Booster,
    grid: &Grid,
) -> impl Iterator<Item = (Act, Option<Cell>)> {
    steps.iter().filter_map(move |step| match step.act {
        act if act.collected() == Some(booster) => {
            Some((Act::Collect(booster), Some(step.site(grid))))
        }
        Act::Beacon | Act::Jump if booster == Booster::Teleport => {
            Some((step.act, Some(step.cell())))
        }
        act => (act.booster() == Some(booster)).then_some((act, None)),
    })
}
