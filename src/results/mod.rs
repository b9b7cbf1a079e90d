//! Turns trial records into every figure that `runner` shows: shares, totals, statuses, gains,
//! verdicts and intervals. Commands and pages only format what this module returns.
//!
//! Invariant: a figure depends on the recorded scores and on the present tasks, goal and judge,
//! and never on the command that asks for it. `docs/results.md` has the definitions.
//!
//! Only `scoreboard`, `judge_again`, `named_runs` and `outcomes` read the store. The rest is pure: a `task` has a `baseline`
//! that says what a score is worth, a `side_result` is what one run or folder earned on it,
//! `totals` add those up, and a `comparison` pairs two sides.

mod amount;
mod baseline;
mod baselines;
mod brief;
mod comparison;
mod formula;
mod grouping;
mod interval;
mod judge_again;
mod named_runs;
mod outcomes;
mod pairing;
mod points;
mod race;
mod scoreboard;
mod sequence;
mod side_result;
mod solvers;
mod status;
mod task;
mod task_results;
#[cfg(test)]
mod tests;
mod timeline;
mod totals;
mod trend;
mod tuning;

pub(crate) use amount::Amount;
pub(crate) use baseline::order as order_of;
pub(crate) use baselines::Baselines;
pub(crate) use brief::BriefResult;
pub(crate) use comparison::{Basis, Comparison, Conclusion};
pub(crate) use grouping::{Grouping, Split};
pub(crate) use interval::{Estimate, geometric_mean};
pub(crate) use named_runs::{NamedRuns, mixed_solvers, runs_named};
pub(crate) use outcomes::{TuningOutcome, race_ending, race_had_other_goal};
pub(crate) use pairing::{Group, Pairing};
pub(crate) use points::{Gaps, Worth, gap, sum_of_points};
pub(crate) use race::{Competitors, Dropped, Race, Standing};
pub(crate) use scoreboard::{Records, Scoreboard, result_on};
pub(crate) use side_result::{Attempt, SideResult};
pub(crate) use solvers::{BySolver, Holders, SolverResult, points_per_hour, time_shares};
pub(crate) use status::{RunState, Status, StatusCounts};
pub(crate) use task::Task;
pub(crate) use task_results::TaskResults;
pub(crate) use timeline::{
    Cause, Change, Observation, Period, Point, best_of_both, changes, progress,
};
pub(crate) use totals::{ALL_KINDS, KeptTotal, RunTotals, Total, Totals, kinds_of, rank};
pub(crate) use trend::{Means, trend};
pub(crate) use tuning::{confirm, gains_over_medians};
