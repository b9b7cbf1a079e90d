//! Reads and writes the rows of the archive: answers, judgements and slots.
//!
//! A judgement without a score never replaces a solver's claimed score, which no judge could give
//! again.

use std::sync::Arc;

use rusqlite::types::Value;
use rusqlite::{Result, Row, params};

use super::session::Session;
use crate::base::Digest;
use crate::solve::{Goal, Score};
use crate::store::judge::{Refusal, Standing};
use crate::store::records::score_from_json;

/// How many times an answer is judged again after the judge failed on it, or rejected it having
/// scored it before.
pub(in crate::store) const RETRIES: u8 = 2;

/// What answers are archived under. A judge sees the task's file name, so two tasks with the same
/// content and different names may score an answer differently.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::store) struct TaskKey {
    /// The digest of the task with its variant; empty for any version of the task.
    pub(in crate::store) task: String,
    /// The file name of its answer.
    pub(in crate::store) name: String,
}

impl TaskKey {
    pub(in crate::store) fn any_version(name: &str) -> Self {
        Self { task: String::new(), name: name.into() }
    }
}

/// What one version of a judge said of one answer to one task.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::store) enum Judgement {
    Scored(Score, Standing),
    Rejected { reason: String, retries: u8 },
}

impl Judgement {
    /// None if the judge said nothing. `earlier` is what the same judge said last time.
    pub(in crate::store) fn of_refusal(refusal: &Refusal, earlier: Option<&Self>) -> Option<Self> {
        let retries = match (refusal, earlier) {
            (Refusal::JudgeUnavailable(_), _) => return None,
            (Refusal::Invalid(_), _) => 0,
            (_, Some(Judgement::Rejected { retries, .. })) => retries.saturating_sub(1),
            _ => RETRIES,
        };
        Some(Judgement::Rejected { reason: refusal.to_string(), retries })
    }

    pub(in crate::store) fn score(&self) -> Option<&Score> {
        if let Judgement::Scored(score, _) = self { Some(score) } else { None }
    }

    /// Whether the judge need not be asked again.
    pub(in crate::store) fn is_final(&self) -> bool {
        !matches!(self, Judgement::Rejected { retries: 1.., .. })
    }
}

pub(in crate::store) struct AnswerRow {
    pub(in crate::store) answer: Digest,
    pub(in crate::store) is_withdrawn: bool,
    pub(in crate::store) changed: i64,
}

pub(in crate::store) struct SlotRow {
    pub(in crate::store) task: String,
    pub(in crate::store) answer: Option<Digest>,
    pub(in crate::store) changed: i64,
}

/// One change to the archive.
#[derive(Debug, Clone)]
pub(in crate::store) enum Change {
    Content(Arc<[u8]>),
    Answer { key: TaskKey, answer: Digest, is_withdrawn: bool, changed: i64 },
    Judgement { key: TaskKey, answer: Digest, version: String, judgement: Judgement },
    Slot { path: String, task: String, answer: Option<Digest>, changed: i64 },
}

impl Session<'_> {
    pub(in crate::store) fn answers(&self, key: &TaskKey) -> Result<Vec<AnswerRow>> {
        let sql = "SELECT answer, withdrawn, changed FROM answers WHERE task = ? AND name = ?";
        self.rows(sql, [&key.task, &key.name], answer_row)
    }

    /// The latest files that were found in other slots, and that no judge has accepted there.
    pub(in crate::store) fn misplaced_answers(&self, count: i64) -> Result<Vec<AnswerRow>> {
        let sql = "SELECT answer, 1, changed FROM answers WHERE task = '' AND answer IN (
                SELECT answer FROM judgements GROUP BY answer HAVING count(score) = 0)
            ORDER BY changed DESC LIMIT ?";
        self.rows(sql, [count], answer_row)
    }

    /// The first name after `name` under which answers to this content are archived.
    pub(in crate::store) fn next_name(&self, task: &str, name: &str) -> Result<Option<String>> {
        let sql = "SELECT name FROM answers WHERE task = ? AND name > ? ORDER BY name LIMIT 1";
        self.row(sql, [task, name], |row| row.get(0))
    }

    /// The judgements by one version of the judge or, for None, the scores that any version gave.
    pub(in crate::store) fn judgements(
        &self,
        key: &TaskKey,
        version: Option<&str>,
        goal: Option<Goal>,
    ) -> Result<Vec<(Digest, Judgement)>> {
        let sql = "SELECT answer, score, standing, reason, retries FROM judgements
            WHERE task = ?1 AND name = ?2 AND iif(?3 IS NULL, score IS NOT NULL, judge = ?3)";
        self.rows(sql, params![key.task, key.name, version], |row| {
            let standing = [Standing::Judged, Standing::Solved, Standing::Proved]
                [row.get::<_, i64>(2)?.clamp(0, 2) as usize];
            let judgement = match score_from_column(row.get(1)?, goal) {
                Some(score) => Judgement::Scored(score, standing),
                None => Judgement::Rejected {
                    reason: row.get::<_, Option<String>>(3)?.unwrap_or_default(),
                    retries: row.get(4)?,
                },
            };
            Ok((row.get(0)?, judgement))
        })
    }

    pub(in crate::store) fn slot(&self, path: &str) -> Result<Option<SlotRow>> {
        self.row("SELECT task, answer, changed FROM slots WHERE path = ?", [path], |row| {
            Ok(SlotRow { task: row.get(0)?, answer: row.get(1)?, changed: row.get(2)? })
        })
    }

    /// Moves the judgements of `version` to a retired version, as the judge changed without its
    /// version changing.
    pub(in crate::store) fn retire_judge(&self, version: &str, time: i64) -> Result<()> {
        let sql = "UPDATE judgements SET judge = judge || ' until ' || ? WHERE judge = ?";
        self.execute(sql, params![time, version]).map(drop)
    }

    pub(in crate::store) fn apply(&self, change: &Change) -> Result<()> {
        match change {
            Change::Content(bytes) => self.put_content(bytes).map(|_| 0),
            Change::Answer { key, answer, is_withdrawn, changed } => self.execute(
                "INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?)",
                params![key.task, key.name, answer, is_withdrawn, changed],
            ),
            Change::Judgement { key, answer, version, judgement } => {
                let (score, standing, reason, retries) = match judgement {
                    Judgement::Scored(score, standing) => {
                        (score_column(score), *standing, None, 0)
                    }
                    Judgement::Rejected { reason, retries } => {
                        (Value::Null, Standing::Judged, Some(reason), *retries)
                    }
                };
                // When a row exists: a judge's failure does not erase a score, nothing erases a
                // claimed score, and a second verdict does not erase a proof.
                let sql = "INSERT INTO judgements VALUES (?, ?, ?, ?, ?, ?, ?, ?)
                    ON CONFLICT DO UPDATE SET score = excluded.score, reason = excluded.reason,
                        standing = max(excluded.standing, iif(score IS excluded.score, standing, 0)),
                        retries = excluded.retries
                    WHERE excluded.score IS NOT NULL OR score IS NULL
                        OR (excluded.retries = 0 AND judge <> 'claim')";
                let (task, name, standing) = (&key.task, &key.name, standing as u8);
                self.execute(sql, params![task, name, answer, version, score, standing, reason, retries])
            }
            Change::Slot { path, task, answer, changed } => self.execute(
                "INSERT OR REPLACE INTO slots VALUES (?, ?, ?, ?)",
                params![path, task, answer, changed],
            ),
        }
        .map(drop)
    }
}

fn answer_row(row: &Row) -> Result<AnswerRow> {
    Ok(AnswerRow { answer: row.get(0)?, is_withdrawn: row.get(1)?, changed: row.get(2)? })
}

/// A whole number beyond SQLite's range becomes text, so that it stays exact.
fn score_column(score: &Score) -> Value {
    match serde_json::json!(score) {
        serde_json::Value::Number(number) if number.is_f64() => number.as_f64().into(),
        serde_json::Value::Number(number) if number.is_i64() => number.as_i64().into(),
        _ => score.to_string().into(),
    }
}

pub(in crate::store) fn score_from_column(value: Value, goal: Option<Goal>) -> Option<Score> {
    match value {
        Value::Integer(whole) => score_from_json(whole.into(), goal),
        Value::Real(number) => score_from_json(number.into(), goal),
        Value::Text(text) => score_from_json(text.into(), goal),
        Value::Null | Value::Blob(_) => None,
    }
}
