//! The tasks on which a run did worst.

use std::collections::BTreeMap;

use crate::report::contest::{Contest, Kind};
use crate::results::TaskResults;

const MOST_TASKS: usize = 6;

/// The worst tasks' indices in the folder, ordered by share of the best score and then by score.
pub(crate) fn worst_places(contest: &Contest, kind: &Kind, step: usize) -> Vec<usize> {
    let results = |&place: &usize| {
        let (task, result) = contest.result(step, place)?;
        Some((place, TaskResults::new(task.clone(), vec![result])))
    };
    let mut ranked: Vec<_> = kind.places.iter().filter_map(results).collect();
    ranked.sort_by(|(_, one), (_, other)| one.order_by_share(other, 0));
    let (mut failed, scored): (Vec<_>, Vec<_>) =
        ranked.into_iter().partition(|(_, it)| it.results[0].score().is_none());
    // Failures tend to be alike. Each verdict gets a place before any gets a second, and they must
    // not crowd out the tasks that merely lose.
    let mut seen = BTreeMap::<_, usize>::new();
    let mut turn = |it: &TaskResults| {
        *seen.entry(it.results[0].verdict()).and_modify(|it| *it += 1).or_default()
    };
    failed.sort_by_cached_key(|(_, it)| turn(it));
    let losses = scored.iter().filter(|(_, it)| it.task.share(&it.results[0]) < 1.0).count();
    failed.truncate((MOST_TASKS - losses.min(MOST_TASKS / 2)).max(seen.len()));
    failed.into_iter().chain(scored).take(MOST_TASKS).map(|(place, _)| place).collect()
}
