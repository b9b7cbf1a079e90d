//! A task's kept score at any moment, and the total of many tasks after each run.
//!
//! Each run records the kept score that it found at its start and the one that it left. Any change
//! between two runs came from outside: a merge, a deletion, an edit or another judge.

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::amount::Amount;
use super::baseline::order;
use super::points::sum_of_points;
use super::task::Task;
use super::totals::KeptTotal;
use crate::base::Digest;
use crate::solve::Score;
use crate::store::{Run, TrialRecord};

/// What one run recorded of a task's kept answer. The answer's present state is also given as an
/// observation, without a gain.
#[derive(Debug, Clone)]
pub(crate) struct Observation<'a> {
    /// The run's index in the history.
    pub(crate) step: usize,
    /// The run's command. The runs of a sweep or a race share one, and work on a task in any order.
    pub(crate) command: &'a str,
    /// The kept score at its start, and the better one that it left.
    pub(crate) start: Option<Score>,
    pub(crate) gained: Option<Score>,
    /// A digest of the version of the judge that gave those scores, if that is known.
    pub(crate) judge: Option<Digest>,
    pub(crate) period: Period,
}

/// When a run worked on this folder's answer files. An end is None where that is not known.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Period {
    pub(super) began: Option<Timestamp>,
    pub(super) ended: Option<Timestamp>,
}

impl Period {
    /// The period is unknown for a merged run, which worked on other files, for a migrated one,
    /// which may have, and for a tuning, which may have been paused.
    pub(crate) fn of(Run { start, end, .. }: &Run) -> Self {
        let is_known = !start.merged && start.format > 1 && start.tuning.is_none();
        let began = is_known.then_some(start.started);
        let length =
            end.as_ref().and_then(|end| SignedDuration::try_from_secs_f64(end.seconds).ok());
        Self { began, ended: began.zip(length).and_then(|(began, it)| began.checked_add(it).ok()) }
    }

    /// The time between the end of this one and the start of a later one, if there is any.
    fn pause_until(self, later: Self) -> Option<Range<Timestamp>> {
        Some(self.ended?..later.began?).filter(|pause| !pause.is_empty())
    }
}

impl<'a> Observation<'a> {
    pub(crate) fn of(step: usize, run: &'a Run, record: &TrialRecord) -> Self {
        let (start, gained) = (record.start.clone(), record.gained().cloned());
        let (command, judge) = (run.start.command(), Self::judge_of(record));
        Self { step, command, start, gained, judge, period: Period::of(run) }
    }

    pub(crate) fn judge_of(record: &TrialRecord) -> Option<Digest> {
        record.judge.as_deref().map(Self::judge_named)
    }

    pub(crate) fn judge_named(version: &str) -> Digest {
        Digest::of([version.as_bytes()])
    }

    /// The observation of the present state, after a history of `steps` steps.
    pub(crate) fn now(steps: usize, kept: Option<Score>, judge: Option<Digest>) -> Self {
        let period = Period { began: Some(Timestamp::MAX), ended: None };
        Self { step: steps, command: "", start: kept, gained: None, judge, period }
    }
}

/// Why a kept score changed, in the order in which that happens within a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cause {
    /// The answer was there before any recorded run.
    Start,
    /// Another version of the judge gives the kept answer another score.
    Judge,
    /// The answer was deleted, corrupted or replaced by a worse one.
    Loss,
    /// The user chose a worse answer and withdrew the better one, as `runner restore` does.
    Withdrawal,
    /// A better answer came from no recorded run, as by a merge.
    Arrival,
    Run,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Change {
    /// The step that made it, or else the one before which it happened.
    pub(crate) step: usize,
    pub(crate) cause: Cause,
    pub(crate) from: Option<Score>,
    pub(crate) to: Option<Score>,
}

impl Change {
    /// The new score less the old one; None unless both are numbers.
    fn difference(&self) -> Option<Amount> {
        Some(Amount::of(self.to.as_ref()?)? - Amount::of(self.from.as_ref()?)?)
    }

    /// The difference as a part of the old score.
    pub(crate) fn part(&self) -> Option<f64> {
        let part = self.difference()?.value() / self.from.as_ref()?.value()?.abs();
        part.is_finite().then_some(part)
    }
}

/// How the kept score of one version of a task changed. `observations` are oldest first, and
/// `withdrawn` has the time and the score of each answer to it that the store has withdrawn.
///
/// A run that started from a worse score than the best so far may have run at the same time as the
/// one that found the best, or on another machine. So the best counts as lost only if it is never
/// seen again, or if it was found anew in this folder after a run that had it had ended. Likewise, a
/// better score did not come from outside if a later run made exactly that gain.
pub(crate) fn changes(
    observations: &[Observation],
    withdrawn: &[(Timestamp, Score)],
) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    for (at, Observation { step, command, gained, judge, period, .. }) in
        observations.iter().enumerate()
    {
        // A command started from the worst score that any of its runs started from.
        let together = observations[at..].iter().take_while(|it| it.command == *command);
        let start = together
            .clone()
            .map(|it| &it.start)
            .min_by(|one, other| order(one.as_ref(), other.as_ref()));
        let start = start.expect("it is one of them");
        let mut kept = changes.last().and_then(|change| change.to.clone());
        let made_it = |later: &Observation| later.start == kept && later.gained == *start;
        let earlier_judge = observations[..at].iter().rev().find_map(|it| it.judge);
        let has_new_judge = earlier_judge.zip(*judge).is_some_and(|(old, new)| old != new);
        let is_found_anew =
            |it: &Observation| it.start != kept && order(it.gained.as_ref(), kept.as_ref()).is_ge();
        // Look for the best score only until a run finds it again. After that, a run that starts
        // from it does not show that the original answer survived.
        let is_met_again = || {
            observations[at..].iter().take_while(|it| !is_found_anew(it)).any(|it| it.start == kept)
        };
        let was_here_before = || {
            let since = changes.last().map_or(0, |change| change.step);
            let earlier = observations[..at].iter().rev().take_while(|it| it.step >= since);
            let mut holders = earlier.filter(|it| it.gained == kept || it.start == kept);
            holders.any(|it| it.period.pause_until(*period).is_some())
        };
        let setback = || {
            let was_kept = |(_, score): &(_, Score)| order(Some(score), kept.as_ref()).is_eq();
            if start.is_some() && withdrawn.iter().any(was_kept) {
                Cause::Withdrawal
            } else {
                Cause::Loss
            }
        };
        let outside = match order(start.as_ref(), kept.as_ref()) {
            _ if at > 0 && observations[at - 1].command == *command => None,
            order if order.is_ne() && has_new_judge && start.is_some() && kept.is_some() => {
                Some(Cause::Judge)
            }
            order if order.is_gt() && kept.is_some() && observations[at..].iter().any(made_it) => {
                None
            }
            order if order.is_gt() => Some(if at == 0 { Cause::Start } else { Cause::Arrival }),
            order if order.is_eq() => None,
            _ if together.clone().any(is_found_anew) && was_here_before() => Some(setback()),
            _ if order(gained.as_ref(), kept.as_ref()).is_ge() => None,
            _ if is_met_again() => None,
            _ => Some(setback()),
        };
        // If an answer is deleted and a better one is merged before the next run, no run sees the
        // loss. It shows only as a withdrawal, which the merge records between the two runs.
        let was_withdrawn = || {
            let pause = observations[at - 1].period.pause_until(*period);
            pause.is_some_and(|pause| withdrawn.iter().any(|(time, _)| pause.contains(time)))
        };
        if outside == Some(Cause::Arrival) && kept.is_some() && was_withdrawn() {
            changes.push(Change { step: *step, cause: Cause::Loss, from: kept.take(), to: None });
        }
        if let Some(cause) = outside {
            let from = std::mem::replace(&mut kept, start.clone());
            changes.push(Change { step: *step, cause, from, to: start.clone() });
        }
        if order(gained.as_ref(), kept.as_ref()).is_gt() {
            changes.push(Change { step: *step, cause: Cause::Run, from: kept, to: gained.clone() });
        }
    }
    changes
}

/// The changes of the better of two kept scores, such as a task's with and without a purchase.
pub(crate) fn best_of_both(both: [Vec<Change>; 2]) -> Vec<Change> {
    let tagged = (0..2).flat_map(|which| both[which].iter().map(move |change| (which, change)));
    let mut tagged: Vec<_> = tagged.collect();
    tagged.sort_by_key(|(_, change)| (change.step, change.cause));
    let (mut kept, mut changes) = ([None, None], Vec::<Change>::new());
    for (which, change) in tagged {
        kept[which] = change.to.as_ref();
        let to = std::cmp::max_by(kept[0], kept[1], |one, other| order(*one, *other)).cloned();
        let from = changes.last().and_then(|last| last.to.clone());
        // An answer that was first seen after the other one is not known to have been there before.
        let is_late =
            changes.first().is_some_and(|it| (it.step, it.cause) != (change.step, Cause::Start));
        let cause =
            if is_late && change.cause == Cause::Start { Cause::Arrival } else { change.cause };
        if from != to {
            changes.push(Change { step: change.step, cause, from, to });
        }
    }
    changes
}

/// The kept answers of some tasks after one command, or after what happened before it.
#[derive(Debug, Clone)]
pub(crate) struct Point {
    /// The command's first step.
    pub(crate) step: usize,
    pub(crate) cause: Cause,
    pub(crate) kept: KeptTotal,
    /// The worth of the kept answers of that time by the key `points`, using today's best scores.
    pub(crate) points: Option<f64>,
    /// How many tasks had an answer both before and after this change, and how many only before or
    /// after.
    pub(crate) replaced: usize,
    pub(crate) added_or_removed: usize,
    /// By how much the replaced answers moved the sum, and that as a part of the sum before.
    pub(crate) difference: Amount,
    pub(crate) part: Option<f64>,
}

/// The total of `tasks`, given by their changes, after each change and after each of `steps`.
/// Every total is one that the kept answers really had. A task that cannot be read is None.
///
/// The runs of a command work at the same time, so they have one point together. `first_of` gives
/// the first step of a step's command, and never a lesser one for a later step.
pub(crate) fn progress(
    tasks: &[(Option<&Task>, &[Change])],
    steps: impl Iterator<Item = usize>,
    first_of: impl Fn(usize) -> usize,
) -> Vec<Point> {
    let mut moments: BTreeMap<_, Vec<(usize, Change)>> =
        steps.map(|it| ((first_of(it), Cause::Run), Vec::new())).collect();
    for (task, (_, changes)) in tasks.iter().enumerate() {
        let mut moment = (0, Cause::Start);
        for change in changes.iter() {
            let step = if change.cause == Cause::Start { 0 } else { first_of(change.step) };
            moment = moment.max((step, change.cause));
            let together = moments.entry(moment).or_default();
            match together.last_mut().filter(|(other, _)| *other == task) {
                Some((_, so_far)) => so_far.to.clone_from(&change.to),
                None => together.push((task, change.clone())),
            }
        }
    }
    let (mut scores, mut points) = (vec![None; tasks.len()], Vec::<Point>::new());
    let mut worths = vec![None; tasks.len()];
    for (&(step, cause), changes) in &moments {
        for &(task, ref change) in changes {
            scores[task] = change.to.as_ref();
            worths[task] = tasks[task].0.and_then(|it| it.points(scores[task]));
        }
        let replaced =
            changes.iter().filter(|(_, it)| it.from.is_some() && it.to.is_some()).count();
        let difference: Amount = changes.iter().filter_map(|(_, it)| it.difference()).sum();
        let before = points.last().and_then(|point| point.kept.sum);
        let part = before.map(|sum| difference.value() / sum.value().abs());
        points.push(Point {
            step,
            cause,
            kept: KeptTotal::of(scores.iter().copied()),
            points: sum_of_points(worths.iter().copied()),
            replaced,
            added_or_removed: changes.len() - replaced,
            difference,
            part: part.filter(|part| part.is_finite()),
        });
    }
    points.into_iter().skip_while(|point| point.kept.answered == 0).collect()
}
