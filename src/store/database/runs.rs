//! Writes the rows that record a run.

use std::cmp::Ordering::Equal;

use rusqlite::types::Value;
use rusqlite::{Result, params};

use super::session::{Json, Session};
use crate::base::Digest;
use crate::store::records::{
    Ending, RunEnd, RunStart, SolverHistory, Sources, TrialRecord, Tuned, TuningTrial,
};

/// Why a trial's log and answer are kept. A run keeps one trial's for each task and role.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::store) enum OutputRole {
    Seed(u64),
    Best,
    Failure,
}

impl OutputRole {
    pub(in crate::store) fn of(trial: &TrialRecord) -> Self {
        match trial.round.filter(|_| trial.params.is_empty()) {
            Some(round) => OutputRole::Seed(round),
            None if trial.own.is_some() => OutputRole::Best,
            None => OutputRole::Failure,
        }
    }

    /// SQLite sorts these with the seeds first, then the best trial, then the failure.
    fn column(self) -> Value {
        match self {
            OutputRole::Seed(round) => (round as i64).into(),
            OutputRole::Best => String::from("best").into(),
            OutputRole::Failure => String::from("failure").into(),
        }
    }
}

impl Session<'_> {
    pub(in crate::store) fn insert_run(&self, start: &RunStart) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO runs (id, started, settings) VALUES (?, ?, ?)";
        self.execute(sql, params![start.id, start.started.as_microsecond(), Json(start)]).map(drop)
    }

    /// Records how a run ended. None clears that, for a run that is resumed.
    pub(in crate::store) fn end_run(&self, run: &str, end: Option<&RunEnd>) -> Result<()> {
        let sql = "UPDATE runs SET ending = ? WHERE id = ?";
        self.execute(sql, params![end.map(Json), run]).map(drop)
    }

    pub(in crate::store) fn end_tuning(&self, run: &str, tuned: &Tuned) -> Result<()> {
        self.execute("UPDATE runs SET tuned = ? WHERE id = ?", params![Json(tuned), run]).map(drop)
    }

    /// `number` orders a run's trials, and `time` those of all runs.
    pub(in crate::store) fn insert_trial(
        &self,
        (run, number): (&str, i64),
        trial: &TrialRecord,
        time: i64,
    ) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO trials (run, task, number, record) VALUES (?, ?, ?, ?)";
        if self.execute(sql, params![run, trial.task, number, Json(trial)])? > 0 {
            self.credit_solver(trial)?;
        }
        self.widen_score_range(trial)?;
        if matches!(trial.ending, Ending::Quick | Ending::Cancelled) {
            return Ok(());
        }
        let sql = "INSERT INTO last_trials VALUES (?, ?, ?) ON CONFLICT DO UPDATE
            SET digest = iif(excluded.digest = '', digest, excluded.digest), reached = excluded.reached
            WHERE excluded.reached > reached";
        self.execute(sql, params![trial.task, trial.digest, time]).map(drop)
    }

    fn credit_solver(&self, trial: &TrialRecord) -> Result<()> {
        let Some(solver) = &trial.solver else { return Ok(()) };
        if let Some(answer) = trial.answer.filter(|_| trial.gained().is_some()) {
            self.execute(
                "INSERT OR IGNORE INTO finders VALUES (?, ?, ?)",
                params![trial.digest, answer, solver],
            )?;
        }
        if trial.trials == 0 {
            return Ok(());
        }
        let sql = "SELECT history FROM solvers WHERE task = ? AND digest = ? AND solver = ?";
        let known =
            self.row(sql, [&trial.task, &trial.digest, solver], |row| Ok(row.get(0).ok()))?;
        let mut history: SolverHistory = known.flatten().map(|Json(it)| it).unwrap_or_default();
        history.add(trial);
        let sql = "INSERT OR REPLACE INTO solvers VALUES (?, ?, ?, ?)";
        self.execute(sql, params![trial.task, trial.digest, solver, Json(&history)]).map(drop)
    }

    fn widen_score_range(&self, trial: &TrialRecord) -> Result<()> {
        let scores = || [&trial.start, &trial.own, &trial.kept].into_iter().flatten();
        let numbers = || scores().filter_map(|score| Some((score.value()?, score.whole())));
        let order = |one: &_, other: &_| PartialOrd::partial_cmp(one, other).unwrap_or(Equal);
        let Some(ends) = numbers().min_by(order).zip(numbers().max_by(order)) else {
            return Ok(());
        };
        let [lowest, highest] = [ends.0, ends.1].map(|(value, whole)| {
            whole
                .and_then(|whole| i64::try_from(whole).ok())
                .map_or(Value::Real(value), Value::Integer)
        });
        let sql = "INSERT INTO score_ranges VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET lowest = min(excluded.lowest, lowest), highest = max(excluded.highest, highest)
            WHERE excluded.lowest < lowest OR excluded.highest > highest";
        let judge = trial.judge.as_deref().unwrap_or_default();
        self.execute(sql, params![trial.task, trial.digest, judge, lowest, highest]).map(drop)
    }

    pub(in crate::store) fn delete_trial(&self, run: &str, task: &str, number: i64) -> Result<()> {
        let sql = "DELETE FROM trials WHERE run = ? AND task = ? AND number = ?";
        self.execute(sql, params![run, task, number]).map(drop)
    }

    pub(in crate::store) fn insert_tuning_trial(
        &self,
        (run, number): (&str, i64),
        trial: &TuningTrial,
    ) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO tuning_trials VALUES (?, ?, ?)";
        self.execute(sql, params![run, number, Json(trial)]).map(drop)
    }

    /// Takes the place of the run's earlier output with the same task and role.
    pub(in crate::store) fn insert_output(
        &self,
        (run, number): (&str, i64),
        trial: &TrialRecord,
        log: &[u8],
        answer: Option<&[u8]>,
    ) -> Result<()> {
        let (role, log) = (OutputRole::of(trial).column(), self.put_content(log)?);
        let answer = answer.map(|answer| self.put_content(answer)).transpose()?;
        let sql = "INSERT OR REPLACE INTO outputs VALUES (?, ?, ?, ?, ?, ?, ?)";
        self.execute(sql, params![run, trial.task, role, number, Json(trial), log, answer])
            .map(drop)
    }

    pub(in crate::store) fn insert_files(&self, list: &str, files: &Sources) -> Result<()> {
        files.iter().try_for_each(|(path, file)| {
            let content: Digest = self.put_content(&file.bytes)?;
            let sql = "INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?)";
            self.execute(sql, params![list, path, content, file.is_executable]).map(drop)
        })
    }
}
