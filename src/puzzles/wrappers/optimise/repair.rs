//! Repairs a solution, at any point of annealing, so that it is a valid answer.

use super::context::Context;
use super::model::Solution;
use super::moves::{cover_by_detours, make_feasible};
use super::threads::Team;
use super::tuning::TUNING;

/// A penalty above what any reroute can save, so that no square becomes uncovered.
const PROHIBITIVE_PENALTY: f32 = 400.0;

/// Covers every square, with `sweeps` rerouting sweeps to shorten the detours that this adds.
/// Returns false if the plan cannot be made feasible or the budget ends first.
pub(super) fn repair(
    solution: &mut Solution,
    sweeps: usize,
    team: &Team,
    context: &mut Context,
) -> bool {
    // If many squares are uncovered, rerouting at higher penalties covers them more cheaply than
    // detours would.
    for penalty in TUNING.penalties.quick_repair.into_iter().filter(|_| sweeps > 0) {
        let has_many_uncovered =
            solution.coverage.uncovered().len() > solution.plan.step_count() / 500 + 4;
        if penalty > solution.coverage.min_penalty && has_many_uncovered {
            solution.coverage.min_penalty = penalty;
            team.sweep(solution, TUNING.reroute.sweep, context);
        }
    }
    solution.coverage.min_penalty = PROHIBITIVE_PENALTY;
    if sweeps > 0 && !solution.coverage.uncovered().is_empty() {
        team.sweep(solution, TUNING.reroute.wide, context);
    }
    for left in (0..sweeps).rev() {
        if !cover_all(solution, context) {
            return false;
        }
        // Parallel sweeps can uncover squares, so the last sweep runs on one thread.
        if left > 0 {
            team.sweep(solution, TUNING.reroute.tidy, context)
        } else {
            solution.sweep(&TUNING.reroute.tidy, context)
        }
    }
    cover_all(solution, context)
}

/// Alternates between restoring feasibility and adding detours until neither changes the plan.
/// Replacing a tunnel by a walk can uncover squares, and a detour can delay a booster.
fn cover_all(solution: &mut Solution, context: &mut Context) -> bool {
    while make_feasible(solution, context) {
        let uncovered = solution.coverage.uncovered();
        if uncovered.is_empty() || !context.spend() {
            return uncovered.is_empty();
        }
        cover_by_detours(solution, &uncovered, context);
    }
    false
}
