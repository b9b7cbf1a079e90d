//! Writes the record of a command's runs. Rows are collected, and written together by `flush`.
//!
//! Recording never fails a run. Trials that cannot be written wait for the next flush, and logs
//! are dropped.

use std::collections::HashMap;
use std::sync::Arc;

use super::live::LiveCommand;
use crate::base::{Digest, Error};
use crate::solve::Score;
use crate::store::context::Store;
use crate::store::database::{FORMAT, OutputRole, Session, now};
use crate::store::disk;
use crate::store::records::{RunEnd, RunStart, Sources, TrialRecord, Tuned, TuningTrial};

/// The most rows that are buffered while the database cannot be written.
const MOST_WAITING: usize = 20_000;

enum Row {
    Start(Box<RunStart>),
    Trial(Box<TrialRecord>),
    /// Removes the task's trial with this number.
    Superseded(String, i64),
    TuningTrial(Box<TuningTrial>),
    Output {
        trial: Box<TrialRecord>,
        log: Vec<u8>,
        answer: Option<Arc<[u8]>>,
    },
    Files {
        list: String,
        files: Sources,
    },
    End(RunEnd),
    Tuned(Box<Tuned>),
}

pub(crate) struct Recording {
    store: Arc<Store>,
    /// The ids of the command's runs. Methods name a run by its index here.
    runs: Vec<String>,
    /// Each with its run and its number.
    waiting: Vec<(usize, i64, Row)>,
    /// The latest row's number, which is also a timestamp. So it orders the rows of a resumed
    /// tuning, and the trials of different commands.
    clock: i64,
    /// The task's digest and the score of the output that is kept for each run, task and role.
    outputs: HashMap<(usize, String, OutputRole), (String, Option<Score>)>,
    /// The number of each run's interim record of a task.
    interim: HashMap<(usize, String), i64>,
    pub(crate) live: Arc<LiveCommand>,
}

impl Recording {
    /// Records the start of these runs, or resumes one that is already recorded.
    pub(crate) fn start(store: &Arc<Store>, runs: &[RunStart]) -> Result<Self, Error> {
        let latest = store.own().read(|it| it.number("SELECT max(reached) FROM last_trials", []));
        let mut recording = Self {
            store: store.clone(),
            runs: runs.iter().map(|start| start.id.clone()).collect(),
            waiting: Vec::new(),
            clock: latest.unwrap_or(0),
            outputs: HashMap::new(),
            interim: HashMap::new(),
            live: LiveCommand::start(store.own().folder(), runs[0].command())?.into(),
        };
        for (run, start) in runs.iter().enumerate() {
            recording.push(run, Row::Start(Box::new(RunStart { format: FORMAT, ..start.clone() })));
        }
        Ok(recording)
    }

    /// The name by which a [`RunStart`] refers to these files; None if there are none.
    pub(crate) fn list_name(files: &Sources) -> Option<String> {
        let parts = files.iter().flat_map(|(path, file)| {
            [path.as_bytes(), &file.bytes, if file.is_executable { b"x" } else { b"" }]
        });
        (!files.is_empty()).then(|| Digest::of(parts).to_string())
    }

    pub(crate) fn add_files(&mut self, files: Sources) {
        if let Some(list) = Self::list_name(&files) {
            self.push(0, Row::Files { list, files });
        }
    }

    pub(crate) fn add_trial(&mut self, run: usize, trial: TrialRecord) {
        self.push(run, Row::Trial(trial.into()));
    }

    /// Records a trial that has saved an answer and is still running, so that the answer is
    /// credited to its run even after a kill. The record lasts until [`Recording::remove_interim`].
    pub(crate) fn add_interim(&mut self, run: usize, trial: TrialRecord) {
        let task = trial.task.clone();
        self.remove_interim(run, &task);
        self.add_trial(run, trial);
        self.interim.insert((run, task), self.clock);
    }

    pub(crate) fn remove_interim(&mut self, run: usize, task: &str) {
        if let Some(((_, task), number)) = self.interim.remove_entry(&(run, task.into())) {
            self.push(run, Row::Superseded(task, number));
        }
    }

    pub(crate) fn add_tuning_trial(&mut self, run: usize, trial: TuningTrial) {
        self.push(run, Row::TuningTrial(trial.into()));
    }

    /// Keeps what a trial wrote, for `runner log`: for each task the best trial, the first that
    /// failed, and each seed of `--repeat`.
    pub(crate) fn add_output(
        &mut self,
        run: usize,
        trial: &TrialRecord,
        log: Vec<u8>,
        answer: Option<Arc<[u8]>>,
    ) {
        let key = (run, trial.task.clone(), OutputRole::of(trial));
        let is_wanted = self.outputs.get(&key).is_none_or(|(digest, score)| {
            *digest != trial.digest || trial.is_better_than(score.as_ref())
        });
        if is_wanted {
            self.outputs.insert(key, (trial.digest.clone(), trial.own.clone()));
            self.push(run, Row::Output { trial: trial.clone().into(), log, answer });
        }
    }

    pub(crate) fn end(&mut self, end: &RunEnd) {
        (0..self.runs.len()).for_each(|run| self.push(run, Row::End(end.clone())));
    }

    pub(crate) fn end_tuning(&mut self, tuned: Tuned) {
        self.push(0, Row::Tuned(tuned.into()));
    }

    pub(crate) fn flush(&mut self) {
        let (database, is_output) =
            (self.store.own(), |row: &Row| matches!(row, Row::Output { .. }));
        if self.waiting.iter().any(|(.., row)| is_output(row))
            && !disk::has_room(database.folder(), 0)
        {
            self.waiting.retain(|(.., row)| !is_output(row));
            let text = "the disk is almost full, so logs are not kept for `runner log`";
            self.store.warn(Error::in_file(database.folder(), text));
        }
        if self.waiting.is_empty() {
            return;
        }
        match database
            .write(|session| self.waiting.iter().try_for_each(|it| self.write(session, it)))
        {
            Ok(()) => self.waiting.clear(),
            Err(error) => {
                self.store.warn_of_database(error);
                self.waiting.retain(|(.., row)| !is_output(row));
                self.waiting.truncate(MOST_WAITING);
            }
        }
    }

    fn push(&mut self, run: usize, row: Row) {
        self.clock = now().max(self.clock.saturating_add(1));
        self.waiting.push((run, self.clock, row));
    }

    fn write(
        &self,
        session: &Session,
        (run, number, row): &(usize, i64, Row),
    ) -> rusqlite::Result<()> {
        let place @ (run, time) = (self.runs[*run].as_str(), *number);
        match row {
            Row::Start(start) => {
                session.insert_run(start).and_then(|()| session.end_run(run, None))
            }
            Row::Trial(trial) => session.insert_trial(place, trial, time),
            Row::Superseded(task, number) => session.delete_trial(run, task, *number),
            Row::TuningTrial(trial) => session.insert_tuning_trial(place, trial),
            Row::Output { trial, log, answer } => {
                session.insert_output(place, trial, log, answer.as_deref())
            }
            Row::Files { list, files } => session.insert_files(list, files),
            Row::End(end) => session.end_run(run, Some(end)),
            Row::Tuned(tuned) => session.end_tuning(run, tuned),
        }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.flush();
        let _ = self.store.own().sync();
    }
}
