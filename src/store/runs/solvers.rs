//! Reads what the store knows of a team's solvers, and records which answers `on_best` has
//! submitted.

use rusqlite::{Row, params};

use crate::base::Digest;
use crate::store::context::Store;
use crate::store::database::Json;
use crate::store::records::SolverHistory;
use crate::store::slot::Slot;

/// One solver on one version of a task.
pub(crate) struct SolverOnTask {
    pub(crate) task: String,
    pub(crate) digest: String,
    pub(crate) solver: String,
    pub(crate) history: SolverHistory,
}

/// The state of `on_best` for a slot.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Submission {
    /// The digest of the command and the answer for which it last succeeded.
    pub(crate) done: Option<Digest>,
    /// Why it has failed since.
    pub(crate) failure: Option<String>,
}

impl Store {
    /// Every solver's history on every task. The cost does not grow with the number of runs. An
    /// unreadable database is skipped.
    pub(crate) fn solver_histories(&self) -> Vec<SolverOnTask> {
        let mut all = Vec::new();
        for (database, prefix) in self.databases.iter().rev() {
            let read = |row: &Row| {
                let (task, digest, solver): (String, _, _) =
                    (row.get(0)?, row.get(1)?, row.get(2)?);
                let history = row.get(3).map(|Json(history)| history).unwrap_or_default();
                Ok(prefix.our_name(&task).map(|task| SolverOnTask {
                    task,
                    digest,
                    solver,
                    history,
                }))
            };
            let sql = "SELECT task, digest, solver, history FROM solvers";
            all.extend(database.read(|it| it.rows(sql, [], read)).into_iter().flatten().flatten());
        }
        all
    }

    /// The named solver whose trial made this answer the best for the task with this digest.
    pub(crate) fn finder_of(&self, slot: &Slot, task: Digest, answer: Digest) -> Option<String> {
        let sql = "SELECT solver FROM finders WHERE task = ? AND answer = ?";
        let found =
            self.query(slot, |session, _| session.row(sql, [task, answer], |row| row.get(0)));
        found.into_iter().flatten().next()
    }

    pub(crate) fn submission(&self, slot: &Slot) -> Submission {
        let sql = "SELECT done, failure FROM submissions WHERE path = ?";
        let read = |row: &Row| Ok(Submission { done: row.get(0)?, failure: row.get(1)? });
        let found = self.query(slot, |session, path| session.row(sql, [path], read));
        found.into_iter().flatten().next().unwrap_or_default()
    }

    pub(crate) fn record_submission(&self, slot: &Slot, Submission { done, failure }: &Submission) {
        let (sql, path) =
            ("INSERT OR REPLACE INTO submissions VALUES (?, ?, ?)", self.slot_path(slot));
        let written =
            self.own().write(|session| session.execute(sql, params![path, done, failure]));
        written.map(drop).unwrap_or_else(|error| self.warn_of_database(error));
    }
}
