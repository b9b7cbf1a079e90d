//! A folder's tasks, kept answers and runs at one moment, as the pages need them.
//!
//! Invariant: reading a contest incrementally from an earlier one gives the same result as reading
//! it from scratch. Only unchanged parts are reused, so the cost depends on what has changed and
//! not on the length of the history.

mod kept_answer;
mod kind;
mod run_results;
mod sources;
mod steps;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub(crate) use self::kept_answer::KeptAnswer;
pub(crate) use self::kind::Kind;
use self::run_results::{NewTrials, TaskIds};
pub(crate) use self::run_results::{RunResults, Visit};
use self::sources::{Sources, any_differs};
pub(crate) use self::steps::Step;
use super::side::Side;
use crate::base::{Digest, Error};
use crate::coins::{Choice, Purse};
use crate::results::{
    Cause, Change, Observation, Period, RunState, Scoreboard, SideResult, Task, best_of_both,
    changes,
};
use crate::solve::Score;
use crate::store::Run;
use crate::tasks::{Folder, TaskFile};

/// What the user has asked the pages to be about, besides the folder.
#[derive(Default)]
pub(crate) struct Request {
    pub(crate) against: Option<Side>,
    pub(crate) purse: Option<Purse>,
    /// The flags that chose the folder. The commands that the pages suggest repeat them.
    pub(crate) flags: Vec<String>,
    /// The command's arguments. The pages show the filters among them.
    pub(crate) arguments: Vec<String>,
}

pub(crate) struct Contest {
    pub(crate) request: Arc<Request>,
    /// With a purse, its tasks point at the answers that `choice` takes.
    pub(crate) folder: Folder,
    pub(crate) choice: Option<Choice>,
    /// In the order of the folder's tasks.
    pub(crate) tasks: Vec<TaskState>,
    /// Oldest first.
    pub(crate) steps: Vec<Step>,
    /// The kind with the most tasks comes first.
    pub(crate) kinds: Vec<Kind>,
    /// Why a database or a run is left out.
    unreadable: Vec<Error>,
    ids: TaskIds,
    sources: Sources,
}

pub(crate) struct TaskState {
    id: u32,
    pub(crate) kept: Arc<KeptAnswer>,
    /// The task with the user's purchases and its present baseline; None if it is malformed.
    pub(crate) task: Option<Task>,
    /// How its kept score came about.
    pub(crate) changes: Arc<[Change]>,
}

impl Contest {
    pub(crate) fn read(
        request: Arc<Request>,
        mut folder: Folder,
        earlier: Option<&Self>,
    ) -> Result<Self, Error> {
        let sources = Sources::of(&folder);
        let choice = request.purse.as_ref().map(|purse| purse.spend(&mut folder)).transpose()?;
        let earlier = earlier.filter(|it| it.sources.has_the_rules_of(&sources));
        let scoreboard = Scoreboard::new(&folder);
        let (history, mut ids) =
            (scoreboard.history(), earlier.map(|it| it.ids.clone()).unwrap_or_default());
        let mut unreadable = history.unreadable.clone();

        // Read each run's state before its trials, so that a run seen as finished has all its
        // trials.
        let states: Vec<_> = history.runs.iter().map(RunState::of).collect();
        let known: HashMap<_, _> = (earlier.iter().flat_map(|it| &it.steps))
            .flat_map(|step| &step.runs)
            .map(|(run, results)| (&run.start.id, results))
            .collect();
        let known = |run: &Run| known.get(&run.start.id).copied();
        let new_trials = |run: &Run| match (earlier, &run.end) {
            (None, Some(_)) => NewTrials::default(),
            _ => NewTrials::of(run, known(run)),
        };
        let new_trials: Vec<_> = history.runs.iter().map(new_trials).collect();
        let touched: HashSet<_> = new_trials.iter().flat_map(NewTrials::tasks).collect();

        let state_before = |file: &TaskFile| Some(&earlier?.tasks[earlier?.place_of(&file.name)?]);
        let kept = scoreboard.map(|file| match state_before(file) {
            Some(it) if !touched.contains(&*file.name) && it.kept.is_current(file) => {
                it.kept.clone()
            }
            _ => KeptAnswer::read(file, &scoreboard, request.against.as_ref()).into(),
        });
        let task_ids: Vec<_> = folder.tasks.iter().map(|file| ids.insert(&file.name)).collect();
        let is_edited = |&at: &usize| {
            state_before(&folder.tasks[at]).is_none_or(|it| it.kept.digest != kept[at].digest)
        };
        let edited: Vec<_> = (0..kept.len()).filter(is_edited).map(|at| task_ids[at]).collect();
        let tasks: Vec<_> = (kept.iter())
            .map(|it| it.task.clone().map(|task| scoreboard.with_baseline(task)))
            .collect();

        let mut runs = Vec::new();
        for ((run, state), new_trials) in history.runs.iter().zip(states).zip(&new_trials) {
            let known = known(run).filter(|it| edited.iter().all(|&id| it.on(id).is_none()));
            let results =
                RunResults::read((run, new_trials), known, (&scoreboard, &tasks), &mut ids);
            unreadable.extend(results.unreadable.clone());
            runs.push((run.clone(), results, state));
        }
        let steps = steps::join(runs);
        let known_steps = earlier.map_or(&[][..], |it| &it.steps);
        let has_only_grown =
            known_steps.iter().map(Step::id).eq(steps.iter().map(Step::id).take(known_steps.len()));
        // A change after the last step has the number of steps as its index, so it must be computed
        // again when a step is added.
        let still_holds = |changes: &[Change]| {
            steps.len() == known_steps.len()
                || changes.last().is_none_or(|it| it.step < known_steps.len())
        };
        let state = |(at, (kept, task)): (usize, (Arc<KeptAnswer>, Option<Task>))| {
            let before = state_before(&folder.tasks[at]).filter(|_| has_only_grown);
            let before =
                before.filter(|it| Arc::ptr_eq(&it.kept, &kept) && still_holds(&it.changes));
            let changes = match before {
                Some(before) => before.changes.clone(),
                None => {
                    let kind = folder.tasks[at].kind.name();
                    let has_judge = sources.missing_judges().all(|(other, _)| other != kind);
                    changes_of((&kept, has_judge), task_ids[at], &steps, &ids).into()
                }
            };
            TaskState { id: task_ids[at], kept, task, changes }
        };
        let tasks: Vec<_> = kept.into_iter().zip(tasks).enumerate().map(state).collect();
        let versions: Vec<_> = tasks.iter().map(|it| (it.id, it.kept.digest)).collect();
        let kinds = Kind::all(&folder, &versions, &steps);
        drop(scoreboard);
        Ok(Self { request, folder, choice, tasks, steps, kinds, unreadable, ids, sources })
    }

    /// Whether a run, the configuration, a judge or the list of tasks has changed since. It is quick.
    pub(crate) fn has_changed(&self) -> bool {
        let was_killed =
            |step: &Step| step.state == RunState::Live && step.state_now() != step.state;
        self.sources.have_changed(&self.folder) || self.steps.iter().any(was_killed)
    }

    /// Whether a task or a kept answer has been edited since, or a folder that had no task. It looks
    /// at every file.
    pub(crate) fn has_edits(&self) -> bool {
        self.folder.tasks.iter().zip(&self.tasks).any(|(file, it)| !it.kept.is_current(file))
            || any_differs(&self.folder.searched)
    }

    /// Why a database or a run is left out, and why the judge of a kind with answers cannot start.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let has_answers = |kind: &str| {
            let mut tasks = self.folder.tasks.iter().zip(&self.tasks);
            tasks.any(|(file, state)| file.kind.name() == kind && state.kept.answer.is_some())
        };
        let missing = self.sources.missing_judges().filter(|(kind, _)| has_answers(kind));
        let missing = missing.map(|(kind, cause)| {
            format!("the judge of {kind} cannot start, so its answers have no scores: {cause}")
        });
        self.unreadable.iter().map(Error::to_string).chain(missing).collect()
    }

    pub(crate) fn place_of(&self, task: &str) -> Option<usize> {
        self.folder.tasks.binary_search_by(|file| file.name.as_str().cmp(task)).ok()
    }

    /// The step that has the run with this id.
    pub(crate) fn step_of(&self, id: &str) -> Option<usize> {
        self.steps.iter().position(|step| step.runs.iter().any(|(run, _)| run.start.id == id))
    }

    /// Like `step_of`, but an unknown id is an error, since it came from a page.
    pub(crate) fn step_named(&self, id: &str) -> Result<usize, Error> {
        self.step_of(id).ok_or_else(|| Error::failed(format_args!("no run has the id {id}")))
    }

    /// A step's work on the task at `place`, in any version of the task.
    pub(crate) fn visit(&self, step: usize, place: usize) -> Option<(&Run, &Visit)> {
        self.steps[step].visit(self.tasks[place].id)
    }

    /// What a step earned on the task as it is now, in the form that totals need.
    pub(crate) fn result(&self, step: usize, place: usize) -> Option<(&Task, SideResult)> {
        let (run, visit) = self.visit(step, place)?;
        Some((self.tasks[place].task.as_ref()?, visit.result.as_ref()?.expand(&run.start.id)))
    }
}

impl TaskState {
    /// The changes that made its kept answer better, oldest first.
    pub(crate) fn gains(&self) -> impl DoubleEndedIterator<Item = &Change> {
        self.changes.iter().filter(|it| matches!(it.cause, Cause::Run | Cause::Arrival))
    }
}

/// The history of a task's kept score. If a purse has bought something, the better of the answers
/// with and without the purchase counts. If the judge cannot start, the present answer is left out,
/// so that it is not reported as lost.
fn changes_of(
    (kept, has_judge): (&KeptAnswer, bool),
    id: u32,
    steps: &[Step],
    ids: &TaskIds,
) -> Vec<Change> {
    let of = |id: Option<u32>, digest: Digest, now: Option<Score>| {
        let seen = steps.iter().enumerate().filter_map(|(at, step)| {
            let (run, visit) = step.visit(id?).filter(|(_, it)| it.digest == Some(digest))?;
            Some(Observation {
                step: at,
                command: run.start.command(),
                start: visit.start.clone(),
                gained: visit.gained.clone(),
                judge: visit.judge,
                period: Period::of(run),
            })
        });
        let now = Observation::now(steps.len(), now, kept.judge);
        changes(&seen.chain(has_judge.then_some(now)).collect::<Vec<_>>(), &kept.withdrawn)
    };
    let Some((task, digest)) = kept.task.as_ref().zip(kept.digest) else { return Vec::new() };
    let own = of(Some(id), digest, task.kept.clone());
    match &kept.bought {
        Some((name, digest)) => best_of_both([own, of(ids.get(name), *digest, kept.score.clone())]),
        None => own,
    }
}
