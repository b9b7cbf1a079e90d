//! Reads a folder's tasks and recorded runs as the figures need them: under each task's present
//! name, goal and judge, and with its baseline.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::OnceLock;

use super::baselines::Baselines;
use super::judge_again::judge_again;
use super::side_result::{Attempt, SideResult};
use super::task::Task;
use super::totals::RunTotals;
use crate::base::{Digest, Error};
use crate::solve::{Formula, Measure, Score};
use crate::store::{History, Judge, Run, RunStart, Scoring, TrialRecord};
use crate::tasks::names::recorded_as;
use crate::tasks::{Folder, OpenTask, TaskFile};

/// Scores are ranked against the runs of this many of the latest commands. A sweep is one command.
const LATEST_COMMANDS: usize = 20;

/// A run's combined record for each task, by the task's name.
pub(crate) type Records = BTreeMap<String, TrialRecord>;

/// A folder's tasks and runs. Each part is read on first use, and then cached.
pub(crate) struct Scoreboard<'a> {
    pub(crate) folder: &'a Folder,
    /// The indices of tasks by the other names under which another system may have recorded them.
    aliases: OnceLock<HashMap<String, usize>>,
    /// The present version of each kind's judge, if that is a program.
    judges: OnceLock<HashMap<String, String>>,
    history: OnceLock<History>,
    baselines: OnceLock<Baselines>,
}

impl<'a> Scoreboard<'a> {
    pub(crate) fn new(folder: &'a Folder) -> Self {
        let (aliases, judges, history, baselines) = Default::default();
        Self { folder, aliases, judges, history, baselines }
    }

    pub(crate) fn history(&self) -> &History {
        self.history.get_or_init(|| self.folder.history())
    }

    /// The index in the folder of the task that a run recorded under this name.
    pub(crate) fn place_of(&self, name: &str) -> Option<usize> {
        let tasks = &self.folder.tasks;
        let aliases = || {
            let aliases = |(place, file)| recorded_as(file).map(|alias| (alias, place));
            let may_differ = |name: &str| !name.is_ascii() || name.contains('%');
            tasks.iter().enumerate().filter(|it| may_differ(&it.1.name)).flat_map(aliases).collect()
        };
        let own = tasks.binary_search_by(|file| file.name.as_str().cmp(name)).ok();
        own.or_else(|| self.aliases.get_or_init(aliases).get(name).copied())
    }

    fn file_of(&self, name: &str) -> Option<&'a TaskFile> {
        self.place_of(name).map(|place| &self.folder.tasks[place])
    }

    /// Whether scores from this version of a judge are still valid for a kind. Migrated records
    /// name no version, and are accepted.
    pub(crate) fn is_present_judge(&self, kind: &str, judge: Option<&str>) -> bool {
        let judges = self.judges.get_or_init(|| {
            let mut judges = HashMap::new();
            for file in &self.folder.tasks {
                let (kind, scoring) = (file.kind.name(), file.kind.scoring());
                if matches!(scoring, Scoring::Program(_)) && !judges.contains_key(kind) {
                    judges.extend(file.open().map(|task| (kind.to_owned(), task.version())));
                }
            }
            judges
        });
        judges.get(kind).zip(judge).is_none_or(|(present, judge)| present == judge)
    }

    /// What a run recorded, with its tasks named and its scores ranked as they are now.
    pub(crate) fn read(&self, run: &Run) -> Result<Records, Error> {
        run.trials().map(|trials| self.add_up(trials))
    }

    /// The same for some of its tasks, by the names under which it recorded them.
    pub(crate) fn read_some(&self, run: &Run, tasks: &[&str]) -> Result<Records, Error> {
        let trials: Vec<_> = tasks.iter().map(|it| run.trials_on(it)).collect::<Result<_, _>>()?;
        Ok(self.add_up(trials.concat()))
    }

    fn add_up(&self, trials: Vec<TrialRecord>) -> Records {
        let mut records = Records::new();
        for mut trial in trials.into_iter().map(|trial| self.update(trial)) {
            let Some(so_far) = records.get_mut(&trial.task) else {
                records.insert(trial.task.clone(), trial);
                continue;
            };
            // Seeds are judged again together, even if the judge changed between two of them.
            if trial.round.is_some() && trial.judge != so_far.judge {
                (trial.judge, so_far.judge) = (Some("several".into()), Some("several".into()));
            }
            so_far.followed_by(trial);
        }
        records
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
        let Some(file) = self.file_of(&record.task) else { return record };
        record.task.clone_from(&file.name);
        file.kind.name().clone_into(&mut record.kind);
        for score in [&mut record.start, &mut record.own, &mut record.kept].into_iter().flatten() {
            rank_by_goal(score, file);
        }
        record
    }

    /// Gives the present judge's scores to those of a run's `records` that another version of it
    /// scored. Fails, with the cause, if an answer is gone or the judge fails on it.
    pub(crate) fn with_present_judge(
        &self,
        run: &Run,
        mut records: Records,
    ) -> Result<Records, Error> {
        let is_stale = |it: &TrialRecord| !self.is_present_judge(&it.kind, it.judge.as_deref());
        if records.values().any(is_stale) {
            let judged = self.folder.map(|file| {
                let record = records.get(&file.name).filter(|record| is_stale(record))?;
                judge_again(run, file, record).transpose()
            });
            for record in judged.into_iter().flatten() {
                records.extend([record.map(|record| (record.task.clone(), record))?]);
            }
        }
        Ok(records)
    }

    /// The baselines with every recorded score, but without the runs that scores are ranked
    /// against.
    pub(crate) fn known_scores(&self) -> Baselines {
        let mut baselines = Baselines::new(self.folder);
        for range in self.folder.store.score_ranges() {
            let Some(file) = self.file_of(&range.task) else { continue };
            if self.is_present_judge(file.kind.name(), range.judge.as_deref()) {
                let baseline = baselines.entry(&file.name, &range.digest);
                for mut score in range.ends.into_iter().flatten() {
                    rank_by_goal(&mut score, file);
                    baseline.add_score(&score);
                }
            }
        }
        baselines
    }

    /// The full baselines. A run that cannot be read or judged again is left out of the ranking.
    pub(crate) fn baselines(&self) -> &Baselines {
        self.baselines.get_or_init(|| {
            let (mut baselines, mut commands) = (self.known_scores(), HashSet::new());
            if self.folder.tasks.iter().all(|file| file.kind.formula() != Formula::Rank) {
                return baselines;
            }
            for run in self.history().runs.iter().rev().filter(|run| run.start.counts_as_last()) {
                commands.insert(run.start.command());
                if commands.len() > LATEST_COMMANDS {
                    break;
                }
                let records =
                    self.read(run).and_then(|records| self.with_present_judge(run, records));
                records
                    .iter()
                    .for_each(|records| baselines.add_run(&run.start.id, records.values()));
            }
            baselines
        })
    }

    /// Does `work` for every task on all cores, and returns the results in the order of the tasks.
    pub(crate) fn map<T: Send>(&self, work: impl Fn(&TaskFile) -> T + Send + Sync) -> Vec<T> {
        // Reading the baselines may use all cores itself, so no worker must wait for them.
        self.baselines();
        self.folder.map(work)
    }

    /// Reads a task with the user's purchases, and the score of its kept answer. It is for the
    /// `work` of [`Scoreboard::map`].
    pub(crate) fn open(&self, file: &TaskFile) -> Result<(Task, OpenTask), Error> {
        let open = file.open()?;
        let answer = file.slot.read().ok().flatten().map(|bytes| Digest::of([&bytes[..]]));
        // If the judge fails now, the scores that the runs recorded are still shown.
        let kept =
            answer.and_then(|answer| match file.store.cached_verdict(&file.slot, &open, answer) {
                Some(verdict) => verdict.ok(),
                None => Some(file.load(&open).ok()?.valid()?.score),
            });
        Ok((self.task(file, &open, kept), open))
    }

    /// As [`Scoreboard::open`], for a caller that has read both.
    pub(crate) fn task(&self, file: &TaskFile, open: &OpenTask, kept: Option<Score>) -> Task {
        self.with_baseline(Task { kept, ..Task::of(file, open) })
    }

    /// A task that was read earlier, with the baseline of now.
    pub(crate) fn with_baseline(&self, task: Task) -> Task {
        let mut baseline = self.baselines().of(&task.name, &task.digest);
        task.kept.iter().for_each(|score| baseline.add_score(score));
        Task { baseline, ..task }
    }

    /// The folder's tasks in their order, with None for one that cannot be read.
    pub(crate) fn tasks(&self) -> Vec<Option<Task>> {
        self.map(|file| self.open(file).ok().map(|(task, _)| task))
    }

    /// The totals of a run's own results on those of `tasks` that have not changed since.
    pub(crate) fn totals(&self, tasks: &[Option<Task>], run: &Run, records: &Records) -> RunTotals {
        let result = |record: &TrialRecord| {
            let place = self.place_of(&record.task)?;
            let task = tasks[place].as_ref()?;
            Some((task, result_on(&self.folder.tasks[place], task, &run.start, record)))
        };
        let own = records.values().filter(|record| record.verdict.is_some());
        let results: Vec<_> = own.filter_map(result).collect();
        RunTotals::of(results.iter().map(|(task, result)| (*task, result)))
    }
}

/// What a run earned on a task, if the task is still the one that it solved.
pub(crate) fn result_on(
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

/// Makes a recorded score rank by the task's present goal.
fn rank_by_goal(score: &mut Score, file: &TaskFile) {
    match (file.kind.goal(), &mut *score) {
        (Some(goal), Score::Measure(measure)) => measure.goal = goal,
        (Some(goal), &mut Score::Cost(whole)) => {
            *score = Score::Measure(Measure { number: whole.into(), goal });
        }
        _ => {}
    }
}
