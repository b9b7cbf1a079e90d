//! A team's solvers, its pending submissions and the gap to a reference, in words.

use super::output::table;
use super::words::{counted, rounded, span_of};
use crate::base::printable;
use crate::exchange::on_best::Pending;
use crate::results::{Gaps, SolverResult};

const MOST_PENDING: usize = 10;

/// A table, and a line for each solver that keeps failing. Empty without named solvers.
pub(crate) fn solvers(solvers: &[SolverResult]) -> Vec<String> {
    let has_kinds = solvers.iter().any(|it| it.kind != solvers[0].kind);
    let name = |it: &SolverResult| {
        if has_kinds { format!("{}.{}", it.kind, it.solver) } else { it.solver.clone() }
    };
    let row = |it: &SolverResult| {
        let counts = [it.bests as u64, it.totals.trials, it.totals.failed, it.totals.gains];
        let rest =
            [span_of(it.totals.seconds), rounded(it.totals.points), rounded(it.points_per_hour)];
        [name(it)].into_iter().chain(counts.map(|count| count.to_string())).chain(rest).collect()
    };
    let headings =
        ["solver", ">bests", ">trials", ">failed", ">gains", ">time", ">points", ">an hour"];
    let failing = solvers.iter().filter(|it| it.failing).map(|it| {
        let trials = counted(it.totals.trials as usize, "trial");
        printable(&format!(
            "The solver {} keeps failing: {} of its {trials}",
            name(it),
            it.totals.failed
        ))
    });
    let table = (!solvers.is_empty()).then(|| table(&headings, solvers.iter().map(row)));
    table.into_iter().chain(failing).collect()
}

/// A gap as a percentage. It always has its sign, since a gap below 0 beats the reference.
pub(crate) fn gap(gap: f64) -> String {
    // A gap that is not 0 never reads as 0.
    format!("{:+.2}%", if gap == 0.0 { 0.0 } else { (100.0 * gap).abs().max(0.01).copysign(gap) })
}

pub(crate) fn gaps(Gaps { tasks, matched, mean }: Gaps) -> String {
    let mean = mean.map(|mean| format!("{} on average, ", gap(mean))).unwrap_or_default();
    format!("{mean}matched or beaten on {matched} of {}", counted(tasks, "task"))
}

/// Empty if nothing is pending.
pub(crate) fn pending(pending: &[Pending]) -> Vec<String> {
    let heading =
        format!("Pending for on_best, in this run or the next: {}", counted(pending.len(), "task"));
    let line = |it: &Pending| {
        printable(&format!(
            "  {}{}",
            it.task,
            it.failure.as_ref().map(|it| format!(": {it}")).unwrap_or_default()
        ))
    };
    let rest = pending
        .get(MOST_PENDING..)
        .filter(|rest| !rest.is_empty())
        .map(|it| format!("  and {} more", it.len()));
    let heading = (!pending.is_empty()).then_some(heading);
    heading.into_iter().chain(pending.iter().take(MOST_PENDING).map(line)).chain(rest).collect()
}
