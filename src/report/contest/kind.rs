//! Groups the tasks that share a total, and counts what each step did on them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::run_results::Visit;
use super::steps::Step;
use crate::base::Digest;
use crate::results::{Status, StatusCounts, Task, Totals, kinds_of};
use crate::solve::Goal;
use crate::tasks::Folder;

/// One kind of task, or all kinds if they have a grand total.
pub(crate) struct Kind {
    pub(crate) name: String,
    pub(crate) goal: Goal,
    /// The indices of its tasks in the folder, in ascending order.
    pub(crate) places: Vec<usize>,
    /// How many of them a run takes unless it is told otherwise.
    pub(crate) usual_tasks: usize,
    /// By step index, for the steps that worked on any of its tasks.
    pub(crate) activity: BTreeMap<usize, Activity>,
}

pub(crate) struct Activity {
    /// How many tasks the step has reached, not counting those that were edited since.
    pub(crate) tasks: usize,
    pub(crate) counts: StatusCounts,
    /// Whether its results were its own, and not those of the kept answers that it went on from.
    pub(crate) is_own: bool,
    /// The step's totals, computed on first use.
    pub(crate) totals: OnceLock<Option<Totals>>,
}

impl Kind {
    /// `versions` has the id and the digest of each of the folder's tasks.
    pub(super) fn all(
        folder: &Folder,
        versions: &[(u32, Option<Digest>)],
        steps: &[Step],
    ) -> Vec<Self> {
        let tasks: Vec<_> = folder.tasks.iter().map(Task::listed).collect();
        let kind = |(name, places): (&str, Vec<usize>)| {
            let mut members =
                vec![None; versions.iter().map(|(id, _)| *id as usize + 1).max().unwrap_or(0)];
            for (id, digest) in places.iter().map(|&place| versions[place]) {
                members[id as usize] = Some(digest);
            }
            let activity = |(at, step): (usize, &Step)| {
                let visits = step.runs.iter().flat_map(|(_, results)| &results.visits);
                let with_digest = |(&id, visit)| Some((visit, (*members.get(id as usize)?)?));
                let visits: Vec<(&Visit, _)> = visits.filter_map(with_digest).collect();
                let is_own = visits.iter().all(|(visit, _)| visit.is_own);
                // A built-in search may have run a task with other purchases, which is recorded
                // under another name. So its tasks count even if their own record says
                // `NotReached`.
                let is_reached = |visit: &Visit| !is_own || visit.status != Status::NotReached;
                let counted =
                    visits.iter().filter(|(it, now)| is_reached(it) && !it.is_outdated(*now));
                let activity = Activity {
                    tasks: counted.count(),
                    counts: StatusCounts::of(visits.iter().map(|(visit, _)| visit.status)),
                    is_own,
                    totals: OnceLock::new(),
                };
                (!visits.is_empty()).then_some((at, activity))
            };
            let range = folder.kinds.range.and_then(|range| Some(range.end? - range.start));
            Self {
                name: name.into(),
                goal: tasks[places[0]].goal,
                usual_tasks: places.len().min(range.map_or(usize::MAX, |size| size as usize)),
                activity: steps.iter().enumerate().filter_map(activity).collect(),
                places,
            }
        };
        let mut kinds: Vec<_> = kinds_of(&Vec::from_iter(&tasks)).into_iter().map(kind).collect();
        kinds.sort_by_key(|kind| Reverse(kind.places.len()));
        kinds
    }
}
