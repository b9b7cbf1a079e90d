//! Reads a folder's tasks and recorded runs as the figures need them: under each task's present
//! name and goal, and with its baseline.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::baselines::Baselines;
use super::side_result::{Attempt, SideResult};
use super::task::{Task, goal_of};
use super::totals::RunTotals;
use crate::base::Error;
use crate::exchange::names::recorded_as;
use crate::solve::Score;
use crate::store::{History, Results, Run, RunStart, TrialRecord};
use crate::tasks::{Folder, OpenTask, TaskFile};

/// A place is among this many of the latest runs.
const LATEST_RUNS: usize = 20;

/// It reads nothing until it is asked, and then reads it once.
pub(crate) struct Scoreboard<'a> {
    pub(crate) folder: &'a Folder,
    /// Each task's place in the folder, by every name under which a run may have recorded it.
    places: OnceLock<HashMap<String, usize>>,
    history: OnceLock<History>,
    baselines: OnceLock<Baselines>,
}

impl<'a> Scoreboard<'a> {
    pub(crate) fn new(folder: &'a Folder) -> Self {
        let (places, history, baselines) = Default::default();
        Self { folder, places, history, baselines }
    }

    pub(crate) fn history(&self) -> &History {
        self.history.get_or_init(|| self.folder.history())
    }

    /// The place in the folder of the task that a run recorded under this name.
    pub(crate) fn place_of(&self, name: &str) -> Option<usize> {
        let tasks = &self.folder.tasks;
        let aliases = || {
            let aliases = |(place, file)| recorded_as(file).map(|alias| (alias, place));
            tasks.iter().enumerate().filter(|it| !is_plain(&it.1.name)).flat_map(aliases).collect()
        };
        let own = tasks.binary_search_by(|file| file.name.as_str().cmp(name)).ok();
        own.or_else(|| self.places.get_or_init(aliases).get(name).copied())
    }

    /// What a run did, with its tasks named and its scores ranked as they are now.
    pub(crate) fn read(&self, run: &Run) -> Result<Results, Error> {
        let mut results = run.results()?;
        let records = std::mem::take(&mut results.tasks).into_values().map(|it| self.update(it));
        results.tasks = records.map(|record| (record.task.clone(), record)).collect();
        Ok(results)
    }

    /// As [`Scoreboard::read`], for one task.
    pub(crate) fn read_task(
        &self,
        run: &Run,
        file: &TaskFile,
    ) -> Result<Option<TrialRecord>, Error> {
        let mut names = Vec::from(recorded_as(file));
        names.dedup();
        let found = names.iter().find_map(|name| run.result_for(name).transpose());
        Ok(found.transpose()?.map(|record| self.update(record)))
    }

    fn update(&self, mut record: TrialRecord) -> TrialRecord {
        let Some(file) = self.place_of(&record.task).map(|place| &self.folder.tasks[place]) else {
            return record;
        };
        record.task.clone_from(&file.name);
        record.kind = file.kind.name().into();
        let TrialRecord { start, own, kept, pooled, .. } = &mut record;
        let seeds = pooled.iter_mut().map(|sample| &mut sample.score);
        for score in [start, own, kept].into_iter().chain(seeds).flatten() {
            score.set_goal(goal_of(file));
        }
        record
    }

    /// Every recorded score counts towards a task's best. A run that cannot be read is left out.
    pub(crate) fn baselines(&self) -> &Baselines {
        self.baselines.get_or_init(|| {
            let mut baselines = Baselines::new(self.folder.formulas());
            let mut latest = 0;
            for run in self.history().runs.iter().rev() {
                let records = self.read(run).unwrap_or_default().tasks;
                latest += usize::from(run.start.tuning.is_none());
                match latest <= LATEST_RUNS {
                    true => baselines.add_run(&run.start.id, records.values()),
                    false => records.values().for_each(|record| baselines.add_scores(record)),
                }
            }
            baselines
        })
    }

    /// Reads a task with the user's purchases, and the score of its kept answer.
    pub(crate) fn open(&self, file: &TaskFile) -> Result<(Task, OpenTask), Error> {
        let open = file.open()?;
        // A judge that fails today takes nothing from what the runs recorded.
        let kept = file.load(&open).ok().and_then(|kept| kept.valid());
        Ok((self.task(file, &open, kept.map(|entry| entry.score)), open))
    }

    /// As [`Scoreboard::open`], for a caller that has read both.
    pub(crate) fn task(&self, file: &TaskFile, open: &OpenTask, kept: Option<Score>) -> Task {
        let task = Task::of(file, open);
        let mut baseline = self.baselines().of(&task.name, &task.digest);
        kept.iter().for_each(|score| baseline.add_score(score));
        Task { baseline, kept, ..task }
    }

    /// The folder's tasks in their order, with None for one that cannot be read.
    pub(crate) fn tasks(&self) -> Vec<Option<Task>> {
        self.folder.map(|file| self.open(file).ok().map(|(task, _)| task))
    }

    /// The totals of a run's own results on those of `tasks` that have not changed since.
    pub(crate) fn totals(&self, tasks: &[Option<Task>], run: &Run, results: &Results) -> RunTotals {
        let result = |record: &TrialRecord| {
            let place = self.place_of(&record.task)?;
            let task = tasks[place].as_ref()?;
            Some((task, result_on(&self.folder.tasks[place], task, &run.start, record)))
        };
        let own = results.tasks.values().filter(|record| record.verdict.is_some());
        let results: Vec<_> = own.filter_map(result).collect();
        RunTotals::of(results.iter().map(|(task, result)| (*task, result)))
    }
}

/// What a run earned on a task, if the task is still the one that it solved.
pub(super) fn result_on(
    file: &TaskFile,
    task: &Task,
    run: &RunStart,
    record: &TrialRecord,
) -> SideResult {
    let with_other_purchases = |open: OpenTask| {
        OpenTask::digest_of(&open.bytes, &record.purchases).to_string() == record.digest
    };
    let is_unchanged = match record.purchases == task.purchases {
        true => record.digest == task.digest,
        false => file.open().is_ok_and(with_other_purchases),
    };
    if is_unchanged {
        return SideResult::of_run(run, record);
    }
    let reason = "the task has changed since this run";
    SideResult::unscored(&run.id, Attempt::Untried(Some(reason.into())))
}

/// Whether every system records this name alike.
fn is_plain(name: &str) -> bool {
    name.is_ascii() && !name.contains('%')
}
