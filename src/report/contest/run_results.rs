//! A compact summary of one run's work on each task. Only the tasks with new trials are read again.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::base::{Digest, Error};
use crate::results::{BriefResult, Observation, Records, Scoreboard, Status, Task, result_on};
use crate::solve::Score;
use crate::store::{Run, RunEnd, TrialRecord};

/// A number for each task's name, which stays the same while tasks come and go.
#[derive(Clone, Default)]
pub(super) struct TaskIds(HashMap<String, u32>);

impl TaskIds {
    pub(super) fn get(&self, name: &str) -> Option<u32> {
        self.0.get(name).copied()
    }

    pub(super) fn insert(&mut self, name: &str) -> u32 {
        let next = self.0.len() as u32;
        self.get(name).unwrap_or_else(|| *self.0.entry(name.into()).or_insert(next))
    }
}

#[derive(Clone, Default)]
pub(crate) struct RunResults {
    end: Option<RunEnd>,
    /// The number of the latest trial that is known to have been read.
    latest: i64,
    /// By the task's id. A task with other purchases than the user's has a name of its own.
    pub(super) visits: BTreeMap<u32, Visit>,
    /// How many of the visits used another version of the solver than the run began with.
    pub(super) rebuilt: usize,
    /// Why it has no results, if another version of the judge scored it.
    pub(crate) unscored: Option<Error>,
    pub(super) unreadable: Option<Error>,
}

/// One run's work on one task.
#[derive(Clone)]
pub(crate) struct Visit {
    /// None if it could not read the task.
    pub(crate) digest: Option<Digest>,
    /// The kept score when it started, and the better one that it left.
    pub(super) start: Option<Score>,
    pub(crate) gained: Option<Score>,
    pub(super) judge: Option<Digest>,
    pub(crate) status: Status,
    /// Whether its results were its own. Those of a search that goes on from the kept answer are not.
    pub(super) is_own: bool,
    is_rebuilt: bool,
    /// None unless the run tried the task's present version.
    pub(crate) result: Option<BriefResult>,
    pub(crate) details: Option<Box<Details>>,
}

/// The rarely set fields of a visit, which are boxed to keep visits small.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Details {
    /// The cause, the command that repeats it, and the log's file.
    pub(crate) failure: Option<(String, Option<String>, Option<String>)>,
    pub(crate) solver: Option<String>,
    pub(crate) host: Option<String>,
}

/// The tasks on which a run has recorded trials since it was last read, each with the number of its
/// latest trial.
#[derive(Default)]
pub(super) struct NewTrials(Vec<(String, i64)>);

impl NewTrials {
    pub(super) fn of(run: &Run, known: Option<&Arc<RunResults>>) -> Self {
        Self(match known {
            Some(known) if run.end.is_some() && run.end == known.end => Vec::new(),
            _ => run.tasks_after(known.map_or(0, |it| it.latest)).unwrap_or_default(),
        })
    }

    pub(super) fn tasks(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(task, _)| task.as_str())
    }
}

impl RunResults {
    /// `tasks` are the folder's.
    pub(super) fn read(
        (run, new_trials): (&Run, &NewTrials),
        known: Option<&Arc<Self>>,
        (scoreboard, tasks): (&Scoreboard, &[Option<Task>]),
        ids: &mut TaskIds,
    ) -> Arc<Self> {
        let known = known.filter(|it| it.end == run.end && it.unreadable.is_none());
        let (mut results, records) = match known {
            Some(known) if new_trials.0.is_empty() => return known.clone(),
            Some(known) => {
                (Self::clone(known), scoreboard.read_some(run, &Vec::from_iter(new_trials.tasks())))
            }
            None => (Self { end: run.end.clone(), ..Self::default() }, scoreboard.read(run)),
        };
        results.latest =
            new_trials.0.iter().map(|(_, number)| *number).fold(results.latest, i64::max);
        match records {
            Ok(records) => results.add(run, records, (scoreboard, tasks), ids),
            Err(error) => results.unreadable = Some(error),
        }
        results.into()
    }

    pub(super) fn on(&self, id: u32) -> Option<&Visit> {
        self.visits.get(&id)
    }

    fn add(
        &mut self,
        run: &Run,
        records: Records,
        (scoreboard, tasks): (&Scoreboard, &[Option<Task>]),
        ids: &mut TaskIds,
    ) {
        // The history of the kept answers is as it was recorded; results are by the present judge.
        let mut visits: Vec<_> =
            records.values().map(|it| (ids.insert(&it.task), Visit::of(run, it))).collect();
        match scoreboard.with_present_judge(run, records) {
            Ok(records) => {
                let mut neighbour = None;
                for (record, (_, visit)) in records.values().zip(&mut visits) {
                    visit.result = scoreboard.place_of(&record.task).and_then(|place| {
                        let (file, task) =
                            (&scoreboard.folder.tasks[place], tasks[place].as_ref()?);
                        BriefResult::of(result_on(file, task, &run.start, record), neighbour)
                    });
                    neighbour = visit.result.as_ref().or(neighbour);
                }
            }
            Err(error) => self.unscored = Some(error),
        }
        self.visits.append(&mut visits.into_iter().collect());
        self.rebuilt = self.visits.values().filter(|visit| visit.is_rebuilt).count();
    }
}

impl Visit {
    fn of(run: &Run, record: &TrialRecord) -> Self {
        let failure = |cause| (cause, record.repeat.clone(), record.log.clone());
        let details = Details {
            failure: record.failure.clone().map(failure),
            solver: record.solver.clone(),
            host: record.host.clone(),
        };
        Self {
            digest: record.digest.parse().ok(),
            start: record.start.clone(),
            gained: record.gained().cloned(),
            judge: Observation::judge_of(record),
            status: Status::of(record),
            is_own: run.start.fresh || run.start.solver.is_some() || record.goal.is_some(),
            is_rebuilt: record.program.is_some(),
            result: None,
            details: (details != Details::default()).then(|| details.into()),
        }
    }

    /// Whether the task has been edited since this visit; `now` is its present digest. A change of
    /// purchases also changes the digest, but the visit then still has a result.
    pub(crate) fn is_outdated(&self, now: Option<Digest>) -> bool {
        self.digest != now && self.result.is_none()
    }

    pub(crate) fn failure(&self) -> Option<&(String, Option<String>, Option<String>)> {
        self.details.as_ref()?.failure.as_ref()
    }
}
