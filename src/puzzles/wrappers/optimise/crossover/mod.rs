//! Partition crossover (Whitley), also known as iterative partial transcription (Möbius): combines
//! the better parts of two plans.
//!
//! Annealing a region again usually shortens some parts of it and lengthens others. Taking only the
//! shorter parts gains where the region as a whole does not. The result covers every square.
//!
//! `differences` aligns the plans, `constraints` says which differences depend on each other, and
//! `selection` chooses among them.

mod constraints;
mod differences;
mod selection;
#[cfg(test)]
mod tests;

use self::differences::NEW;
use super::context::Context;
use super::model::{Plan, Schedule, Solution};

/// Puts back the steps of `old` wherever `solution` is slower. `schedule` is that of `old`.
///
/// Both plans must be repaired, and descend from one initial plan. The result needs a repair too,
/// since a booster may now be used before it is collected.
pub(super) fn recombine(
    solution: &mut Solution,
    old: &Plan,
    schedule: &Schedule,
    context: &mut Context,
) {
    let differences = differences::between(old, &solution.plan, solution.grid);
    let mut uncovered = Vec::new();
    for &step in differences.iter().flat_map(|difference| &difference.versions[NEW]) {
        solution.coverage.remove(step, &mut uncovered);
    }
    let clauses = constraints::clauses(&differences, &solution.coverage);
    let chosen = selection::select(&differences, &clauses, schedule, &mut context.rng);
    context.work += (old.step_count() / 16 + uncovered.len()) as u64;
    for (difference, version) in differences.into_iter().zip(chosen).rev() {
        let steps = &difference.versions[version];
        steps.iter().for_each(|&step| solution.coverage.add(step));
        solution.plan.routes[difference.worker].splice(difference.range, steps.iter().copied());
    }
    solution.coverage.record_uncovered(&uncovered);
}
