//! Reads recorded runs. A run's trials stay in the database until they are asked for.

use std::collections::{BTreeMap, HashMap};
use std::path::{Component, Path};
use std::sync::Arc;

use rusqlite::{Row, params};

use super::live;
use crate::base::{Digest, Error};
use crate::store::context::{PathPrefix, Store};
use crate::store::database::{Database, Json, Session, now};
use crate::store::records::{
    LastTrial, RunEnd, RunStart, RunStatus, SourceFile, Sources, TrialRecord, Tuned, TuningTrial,
};

/// The runs that touched a task folder.
#[derive(Debug, Default)]
pub(crate) struct History {
    /// Oldest first.
    pub(crate) runs: Vec<Run>,
    /// Databases and old files that could not be read, to be shown as warnings.
    pub(crate) unreadable: Vec<Error>,
}

/// One recorded run. Its tasks are named as the command that reads it names them.
#[derive(Debug, Clone)]
pub(crate) struct Run {
    pub(crate) start: RunStart,
    /// None if it was killed, or is still going.
    pub(crate) end: Option<RunEnd>,
    /// Orders the runs by when they were pinned; 0 if it is not.
    pub(crate) pinned: i64,
    database: Arc<Database>,
    prefix: PathPrefix,
}

/// A tuning's trials and its outcome. Tasks are named as the tuning named them.
#[derive(Debug, Default)]
pub(crate) struct TuningLog {
    pub(crate) trials: Vec<TuningTrial>,
    pub(crate) tuned: Option<Tuned>,
    /// The time that it has used, up to its last trial.
    pub(crate) seconds: f64,
}

/// What a trial wrote. [`Run::content`] gives the bytes.
#[derive(Debug, Clone)]
pub(crate) struct Output {
    pub(crate) trial: TrialRecord,
    pub(crate) log: Digest,
    /// Valid or not; None if it wrote none.
    pub(crate) answer: Option<Digest>,
}

impl Store {
    pub(crate) fn history(&self) -> History {
        self.runs(false)
    }

    /// The first run of each command that is in progress, oldest first. A command's runs share a
    /// status.
    pub(crate) fn live_runs(&self) -> Vec<Run> {
        let is_first = |run: &Run| run.start.command() == run.start.id;
        self.runs(true).runs.into_iter().filter(|run| is_first(run) && run.is_live()).collect()
    }

    fn runs(&self, only_without_end: bool) -> History {
        let mut history = History::default();
        for (database, prefix) in &self.databases {
            // A run on a folder above may have had nothing to do with this one.
            let inside = if let PathPrefix::Above(path) = prefix { Some(path) } else { None };
            let sql = "SELECT settings, ending, pinned FROM runs
                WHERE (ending IS NULL OR NOT ?2) AND (?1 IS NULL OR EXISTS (
                SELECT 1 FROM trials WHERE run = id AND task >= ?1 AND task < ?1 || x'ff'))";
            let values = params![inside, only_without_end];
            let run = |row: &Row| -> rusqlite::Result<Run> {
                let (Json(start), end) = (row.get(0)?, row.get::<_, Option<Json<_>>>(1)?);
                let (database, prefix) = (database.clone(), prefix.clone());
                Ok(Run { start, end: end.map(|it| it.0), pinned: row.get(2)?, database, prefix })
            };
            match database.read(|session| session.rows(sql, values, |row| Ok(run(row)))) {
                Ok(runs) => history.runs.extend(runs.into_iter().flat_map(rusqlite::Result::ok)),
                Err(error) => history.unreadable.push(error),
            }
            history.unreadable.extend(database.not_imported());
        }
        history
            .runs
            .sort_by(|a, b| (a.start.started, &a.start.id).cmp(&(b.start.started, &b.start.id)));
        history
    }

    /// Each task's last trial, by the task's name. The cost does not grow with the history.
    pub(crate) fn last_trials(&self) -> HashMap<String, LastTrial> {
        let mut all = HashMap::<String, LastTrial>::new();
        for (database, prefix) in &self.databases {
            let read = |row: &Row| {
                let last =
                    LastTrial { digest: row.get(1)?, reached: row.get::<_, i64>(2)?.max(0) as u64 };
                Ok((row.get::<_, String>(0)?, last))
            };
            let sql = "SELECT task, digest, reached FROM last_trials";
            for (task, last) in database.read(|it| it.rows(sql, [], read)).unwrap_or_default() {
                let known = prefix.our_name(&task).map(|task| all.entry(task).or_default());
                known
                    .filter(|known| known.reached < last.reached)
                    .into_iter()
                    .for_each(|it| *it = last.clone());
            }
        }
        all
    }
}

impl Run {
    pub(crate) fn label(&self) -> &str {
        self.start.label()
    }

    /// Whether its process is still running on this machine.
    pub(crate) fn is_live(&self) -> bool {
        self.end.is_none() && live::is_live(self.database.folder(), self.start.command())
    }

    /// The state of a live run's command; None if it has not written one yet.
    pub(crate) fn status(&self) -> Option<RunStatus> {
        live::status(self.database.folder(), self.start.command())
    }

    /// Whether it is in the database that this command writes, so that it can be resumed.
    pub(crate) fn is_on_this_folder(&self) -> bool {
        self.prefix == PathPrefix::Same
    }

    /// A combined record for each task, by the task's name. See [`TrialRecord::followed_by`].
    pub(crate) fn results(&self) -> Result<BTreeMap<String, TrialRecord>, Error> {
        self.trials().map(|trials| add_up(trials.into_iter()))
    }

    /// The same as an entry of [`Run::results`], without reading the other tasks.
    pub(crate) fn result_for(&self, task: &str) -> Result<Option<TrialRecord>, Error> {
        Ok(add_up(self.trials_on(task)?.into_iter()).remove(task))
    }

    /// The trials on one task, in the order in which they were recorded.
    pub(crate) fn trials_on(&self, task: &str) -> Result<Vec<TrialRecord>, Error> {
        let sql = "SELECT record FROM trials WHERE run = ? AND task = ? ORDER BY number";
        let values = params![self.start.id, self.prefix.their_name(task)];
        let trials = self.database.read(|it| it.rows(sql, values, |row| Ok(self.trial(row))))?;
        Ok(trials.into_iter().flatten().collect())
    }

    /// Every trial, in the order in which they were recorded.
    pub(crate) fn trials(&self) -> Result<Vec<TrialRecord>, Error> {
        let sql = "SELECT record, number FROM trials WHERE run = ?";
        let numbered = |row: &Row| Ok((row.get::<_, i64>(1)?, self.trial(row)));
        let mut trials = self.database.read(|it| it.rows(sql, [&self.start.id], numbered))?;
        // SQLite's own sort would copy every record through a temporary file.
        trials.sort_by_cached_key(|(number, _)| *number);
        Ok(trials.into_iter().filter_map(|(_, trial)| trial).collect())
    }

    /// The tasks of the trials that were recorded after the one with this number, each with the
    /// number of its latest. It parses no record.
    pub(crate) fn tasks_after(&self, number: i64) -> Result<Vec<(String, i64)>, Error> {
        let sql = "SELECT task, max(number) FROM trials WHERE run = ? AND number > ? GROUP BY task";
        let read = |row: &Row| Ok((row.get::<_, String>(0)?, row.get(1)?));
        let tasks = self.database.read(|it| it.rows(sql, params![self.start.id, number], read))?;
        let ours = |(task, number): (String, _)| Some((self.prefix.our_name(&task)?, number));
        Ok(tasks.into_iter().filter_map(ours).collect())
    }

    pub(crate) fn tuning(&self) -> Result<TuningLog, Error> {
        let sql = "SELECT record FROM tuning_trials WHERE run = ? ORDER BY number";
        self.database.read(|session| {
            let trials = session.rows(sql, [&self.start.id], |row| Ok(row.get(0).ok()))?;
            let trials: Vec<TuningTrial> =
                trials.into_iter().flatten().map(|Json(it)| it).collect();
            let seconds = trials.iter().map(|trial| trial.at).fold(0.0, f64::max);
            Ok(TuningLog { trials, tuned: self.tuned(session)?, seconds })
        })
    }

    /// A task's stored outputs: its seeds in order, then its best trial, then its first failure. So
    /// the first is the one to show by default. Empty once they have been pruned.
    pub(crate) fn outputs(&self, task: &str) -> Result<Vec<Output>, Error> {
        let sql =
            "SELECT record, log, answer FROM outputs WHERE run = ? AND task = ? ORDER BY role";
        let output = |row: &Row| {
            let (log, answer) = (row.get(1)?, row.get(2)?);
            Ok(self.trial(row).map(|trial| Output { trial, log, answer }))
        };
        let values = params![self.start.id, self.prefix.their_name(task)];
        Ok(self.database.read(|it| it.rows(sql, values, output))?.into_iter().flatten().collect())
    }

    /// A log or an answer by its digest; None if it is not stored.
    pub(crate) fn content(&self, digest: Digest) -> Result<Option<Vec<u8>>, Error> {
        self.database.read(|session| session.content(digest))
    }

    /// None if the run saved none. Every path is a plain relative one.
    pub(crate) fn sources(&self) -> Result<Option<Sources>, Error> {
        self.files(self.start.sources.as_deref())
    }

    /// The same for the executables of its snapshot, which are pruned with its outputs.
    pub(crate) fn executables(&self) -> Result<Option<Sources>, Error> {
        self.files(self.start.executables.as_deref())
    }

    /// Whether any of its logs and answers are stored.
    pub(crate) fn has_outputs(&self) -> Result<bool, Error> {
        let sql = "SELECT EXISTS (SELECT 1 FROM outputs WHERE run = ?)";
        Ok(self.database.read(|session| session.number(sql, [&self.start.id]))? != 0)
    }

    /// Pins it or undoes that, and sets its note. The store must allow writing.
    pub(crate) fn pin(&self, is_pinned: bool, note: Option<&str>) -> Result<(), Error> {
        if !self.database.may_write() {
            let cause = "this run was made on another folder; name that one with --directory";
            return Err(Error::in_file(self.database.folder(), cause).before_start());
        }
        let sql =
            "UPDATE runs SET pinned = ?, settings = json_patch(settings, json_object('note', ?))
            WHERE id = ?";
        let values = params![if is_pinned { now() } else { 0 }, note, self.start.id];
        self.database.write(|session| session.execute(sql, values))?;
        self.database.sync().map_err(|cause| Error::in_file(&self.database.path(), cause))
    }

    fn files(&self, list: Option<&str>) -> Result<Option<Sources>, Error> {
        let Some(list) = list else { return Ok(None) };
        let sql = "SELECT path, content, executable FROM files WHERE list = ?";
        let listed = |row: &Row| Ok((row.get::<_, String>(0)?, row.get(1)?, row.get(2)?));
        let files = self.database.read(|session| session.rows(sql, [list], listed))?;
        let missing = || Error::in_file(&self.database.path(), "this run's sources are not here");
        let read = |(path, content, is_executable): (String, Digest, bool)| {
            let is_plain =
                Path::new(&path).components().all(|it| matches!(it, Component::Normal(_)));
            let bytes = self.content(content)?.filter(|_| is_plain && !path.is_empty());
            Ok((path, SourceFile { bytes: bytes.ok_or_else(missing)?, is_executable }))
        };
        let sources = files.into_iter().map(read).collect::<Result<Sources, Error>>()?;
        if sources.is_empty() { Err(missing()) } else { Ok(Some(sources)) }
    }

    /// The record in a row's first column. None if it cannot be read, or its task lies elsewhere.
    fn trial(&self, row: &Row) -> Option<TrialRecord> {
        let Json::<TrialRecord>(mut trial) = row.get(0).ok()?;
        if self.prefix != PathPrefix::Same {
            trial.task = self.prefix.our_name(&trial.task)?;
        }
        trial.apply_goal();
        Some(trial)
    }

    fn tuned(&self, session: &Session) -> rusqlite::Result<Option<Tuned>> {
        let sql = "SELECT tuned FROM runs WHERE id = ?";
        let tuned = session.row(sql, [&self.start.id], |row| Ok(row.get(0).ok()))?;
        Ok(tuned.flatten().map(|Json(tuned)| tuned))
    }
}

fn add_up(trials: impl Iterator<Item = TrialRecord>) -> BTreeMap<String, TrialRecord> {
    let mut tasks = BTreeMap::<String, TrialRecord>::new();
    for trial in trials {
        match tasks.get_mut(&trial.task) {
            Some(so_far) => so_far.followed_by(trial),
            None => drop(tasks.insert(trial.task.clone(), trial)),
        }
    }
    tasks
}
