//! Turns a draft, at any point of its cooling, into a valid answer.

use super::model::Draft;
use super::moves::{make_feasible, mend};
use super::threads::Team;
use super::tools::Tools;
use super::tuning::TUNING;

/// No path that a window can hold saves this much, so no gap opens.
const FORBIDDING_WEIGHT: f32 = 400.0;

/// Closes every gap and tidies up for so many sweeps. With none, it only adds detours.
/// False if the plan is past saving or the budget ends first.
pub(super) fn finish(draft: &mut Draft, sweeps: usize, team: &Team, tools: &mut Tools) -> bool {
    // A plan that has not settled does so in a hurry, which spares most of the detours.
    for weight in TUNING.gaps.hurried_weights.into_iter().filter(|_| sweeps > 0) {
        let has_many_gaps = draft.cover.gaps().len() > draft.plan.step_count() / 500 + 4;
        if weight > draft.cover.base && has_many_gaps {
            draft.cover.base = weight;
            team.sweep(draft, TUNING.reroute.sweep, tools);
        }
    }
    draft.cover.base = FORBIDDING_WEIGHT;
    if sweeps > 0 && !draft.cover.gaps().is_empty() {
        team.sweep(draft, TUNING.reroute.wide, tools);
    }
    for left in (0..sweeps).rev() {
        if !close_gaps(draft, tools) {
            return false;
        }
        // Threads side by side can open gaps, so one thread has the last word.
        if left > 0 {
            team.sweep(draft, TUNING.reroute.tidy, tools)
        } else {
            draft.sweep(&TUNING.reroute.tidy, tools)
        }
    }
    close_gaps(draft, tools)
}

/// Walking a drill's way round can open gaps, and a detour can make a booster late, so this
/// repeats until neither happens.
fn close_gaps(draft: &mut Draft, tools: &mut Tools) -> bool {
    while make_feasible(draft, tools) {
        let gaps = draft.cover.gaps();
        if gaps.is_empty() || !tools.spend() {
            return gaps.is_empty();
        }
        mend(draft, &gaps, tools);
    }
    false
}
