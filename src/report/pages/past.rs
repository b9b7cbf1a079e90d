//! The history as a report needs it, read once: the steps, and what each did to each task.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::Serialize;

use crate::base::Error;
use crate::results::{Change, Observation, RunState, Scoreboard, Status, changes};
use crate::solve::Score;
use crate::store::Run;

pub(super) struct Past<'a> {
    /// Oldest first.
    pub(super) steps: Vec<Step<'a>>,
    /// By task, oldest first. A task with other purchases than the user's has a name of its own.
    visits: HashMap<String, Vec<Visit>>,
    pub(super) unreadable: Vec<Error>,
}

/// A run, or the shards of one.
#[derive(Serialize)]
pub(super) struct Step<'a> {
    #[serde(skip)]
    pub(super) runs: Vec<&'a Run>,
    /// Its name, or else its id.
    pub(super) run: &'a str,
    named: bool,
    started: Timestamp,
    /// The least finished of its runs' states.
    #[serde(serialize_with = "as_words")]
    state: RunState,
}

/// One step's work on one task.
pub(super) struct Visit {
    digest: String,
    pub(super) seen: Observation,
    pub(super) status: Status,
    /// Whether its results were its own. Those of a search that goes on from the kept answer are not.
    pub(super) is_own: bool,
    /// The cause, the command that repeats it, and the log.
    pub(super) failure: Option<(String, Option<String>, Option<String>)>,
}

impl<'a> Past<'a> {
    pub(super) fn read(scoreboard: &'a Scoreboard) -> Self {
        let (mut steps, mut visits) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        let mut unreadable = Vec::new();
        for (step, runs) in with_shards_joined(&scoreboard.history().runs).into_iter().enumerate() {
            let mut state = RunState::Finished;
            for run in &runs {
                let records =
                    scoreboard.read(run).map_err(|it| unreadable.push(it)).unwrap_or_default();
                state = state.max(RunState::of(run));
                for (task, record) in records {
                    visits.entry(task).or_default().push(Visit {
                        seen: Observation::of(step, &record),
                        status: Status::of(&record),
                        is_own: run.start.fresh
                            || run.start.solver.is_some()
                            || record.goal.is_some(),
                        digest: record.digest,
                        failure: record.failure.map(|cause| (cause, record.repeat, record.log)),
                    });
                }
            }
            let start = &runs[0].start;
            let (run, named, started) = (start.label(), start.name.is_some(), start.started);
            steps.push(Step { runs, run, named, started, state });
        }
        Self { steps, visits, unreadable }
    }

    /// The visits to a task as it is now, with this digest.
    pub(super) fn visits(&self, task: &str, digest: &str) -> impl Iterator<Item = &Visit> {
        self.visits.get(task).into_iter().flatten().filter(move |visit| visit.digest == digest)
    }

    /// How a task's kept score came about, up to today's `kept`.
    pub(super) fn changes(&self, task: &str, digest: &str, kept: Option<Score>) -> Vec<Change> {
        let now = Observation { step: self.steps.len(), met: kept, gained: None };
        let seen = self.visits(task, digest).map(|visit| visit.seen.clone());
        changes(&seen.chain([now]).collect::<Vec<_>>())
    }

    /// The visits to these tasks in any version, by step.
    pub(super) fn by_step<'t>(
        &self,
        tasks: impl Iterator<Item = &'t str>,
    ) -> BTreeMap<usize, Vec<&Visit>> {
        let mut steps: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for visit in tasks.filter_map(|task| self.visits.get(task)).flatten() {
            steps.entry(visit.seen.step).or_default().push(visit);
        }
        steps
    }
}

fn as_words<S: serde::Serializer>(state: &RunState, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(state.words())
}

/// A shard joins the latest step that has the other shards of its run, and not yet itself.
fn with_shards_joined(runs: &[Run]) -> Vec<Vec<&Run>> {
    let whole = |run: &Run| {
        let (_, count) = run.start.shard.as_ref()?.split_once('/')?;
        Some((run.start.name.clone(), run.start.list_digest.clone(), count.to_owned()))
    };
    let (mut steps, mut latest) = (Vec::<Vec<&Run>>::new(), HashMap::new());
    for run in runs {
        let lacks_it = |&at: &usize| steps[at].iter().all(|it| it.start.shard != run.start.shard);
        match whole(run).and_then(|whole| latest.get(&whole).copied()).filter(lacks_it) {
            Some(step) => steps[step].push(run),
            None => {
                latest.extend(whole(run).map(|whole| (whole, steps.len())));
                steps.push(vec![run]);
            }
        }
    }
    steps
}
