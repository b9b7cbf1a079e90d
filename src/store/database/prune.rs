//! Removes old logs, and the answers that can no longer be a best.
//!
//! Pruning runs no judge and knows no goal. It keeps the three highest and the three lowest
//! scores under every judge that has scored a task, so neither goal can miss its best.

use std::fs;

use rusqlite::Result;

use super::contents::object_path;
use super::file::Database;
use super::session::Session;
use crate::base::{Digest, Error};

/// How many of the latest commands keep their logs, answers and executables. A sweep is one
/// command. Uses of `runner try` are counted separately, so they never push out a run's.
pub(crate) const COMMANDS_WITH_OUTPUTS: i64 = 20;
/// How many of a task's latest answers without a score are kept.
const UNSCORED_KEPT: i64 = 8;
/// The same for the files that were found in one slot.
const FOUND_KEPT: i64 = 32;

const KEPT_RUNS: &str = "WITH kept AS (
    SELECT id, settings FROM runs WHERE pinned OR command IN (
        SELECT command FROM (
            SELECT command, row_number() OVER (
                PARTITION BY settings ->> 'role' IS 'try' ORDER BY max(started) DESC) AS age
            FROM runs GROUP BY command)
        WHERE age <= ?1))";

/// Deletes beaten answers. Withdrawn answers are ranked separately, and the older of two equal ones
/// wins.
const DELETE_ANSWERS: &str = "
    WITH ranked AS (
        SELECT task, name, answer, score,
            row_number() OVER (rivals ORDER BY score, changed) AS from_lowest,
            row_number() OVER (rivals ORDER BY score DESC, changed) AS from_highest
        FROM answers JOIN judgements USING (task, name, answer) WHERE score IS NOT NULL
        WINDOW rivals AS (PARTITION BY task, name, judge, withdrawn)),
    unscored AS (
        SELECT task, name, answer,
            row_number() OVER (PARTITION BY task, name ORDER BY changed DESC) AS age
        FROM answers WHERE NOT EXISTS (
            SELECT 1 FROM judgements AS given WHERE given.score IS NOT NULL AND
                (given.task, given.name, given.answer) = (answers.task, answers.name, answers.answer))),
    beaten AS (
        SELECT task, name, answer FROM ranked GROUP BY task, name, answer
        HAVING min(min(from_lowest, from_highest)) > 3 AND max(typeof(score) = 'text') = 0
        UNION ALL
        SELECT task, name, answer FROM unscored WHERE age > iif(task = '', ?2, ?1))
    DELETE FROM answers WHERE (task, name, answer) IN (SELECT * FROM beaten)
        AND answer NOT IN (SELECT answer FROM outputs WHERE answer IS NOT NULL
            UNION ALL SELECT answer FROM slots WHERE answer IS NOT NULL)
        AND (task = '' OR (name, answer) NOT IN (SELECT name, answer FROM answers WHERE task = ''))";

impl Database {
    /// Expires the outputs of old commands. The rest of the work is done only once the store has
    /// grown by a quarter, so that its cost stays in proportion to what was added.
    pub(in crate::store) fn prune_if_grown(&self) -> Result<(), Error> {
        let has_grown = self.write(|session| {
            expire_outputs(session, COMMANDS_WITH_OUTPUTS)?;
            let (answers, bytes) = size(session)?;
            let sql = "SELECT ? > answers * 1.25 + 32 OR ? > bytes * 1.25 + 262144 FROM pruned";
            Ok(session.number(sql, [answers, bytes])? != 0)
        })?;
        if has_grown { self.prune(COMMANDS_WITH_OUTPUTS) } else { Ok(()) }
    }

    /// Keeps the outputs of the latest so many `commands`, and of pinned runs.
    pub(in crate::store) fn prune(&self, commands: i64) -> Result<(), Error> {
        let deleted_files = self.write(|session| {
            expire_outputs(session, commands)?;
            session.execute(DELETE_ANSWERS, [UNSCORED_KEPT, FOUND_KEPT])?;
            delete_unused(session, commands)
        })?;
        for digest in deleted_files {
            let _ = fs::remove_file(object_path(self.folder(), digest));
        }
        self.shrink()?;
        let sql = "UPDATE pruned SET answers = ?, bytes = ?";
        self.write(|session| session.execute(sql, size(session)?).map(drop))
    }
}

fn expire_outputs(session: &Session, commands: i64) -> Result<usize> {
    let old_runs = "SELECT id FROM runs EXCEPT SELECT id FROM kept";
    session
        .execute(&format!("{KEPT_RUNS} DELETE FROM outputs WHERE run IN ({old_runs})"), [commands])
}

/// Deletes the rows that nothing refers to. Returns the contents among them that are files.
fn delete_unused(session: &Session, commands: i64) -> Result<Vec<Digest>> {
    session
        .execute("DELETE FROM judgements WHERE answer NOT IN (SELECT answer FROM answers)", [])?;
    session.execute("DELETE FROM finders WHERE answer NOT IN (SELECT answer FROM answers)", [])?;
    let used_lists = "SELECT coalesce(settings ->> 'sources', '') FROM runs
        UNION SELECT coalesce(settings ->> 'executables', '') FROM kept";
    let sql = format!("{KEPT_RUNS} DELETE FROM files WHERE list NOT IN ({used_lists})");
    session.execute(&sql, [commands])?;
    let sql = "DELETE FROM contents WHERE digest NOT IN (
            SELECT answer FROM answers UNION SELECT content FROM files UNION SELECT log FROM outputs
            UNION SELECT answer FROM outputs WHERE answer IS NOT NULL)
        RETURNING iif(data IS NULL, digest, NULL)";
    let files: Vec<Option<Digest>> = session.rows(sql, [], |row| row.get(0))?;
    Ok(files.into_iter().flatten().collect())
}

/// The number of archived answers, and the bytes of the database and its files.
fn size(session: &Session) -> Result<(i64, i64)> {
    let sql = "SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    let files = fs::read_dir(session.folder.join("objects")).into_iter().flatten().flatten();
    let in_files: u64 = files.flat_map(|file| file.metadata()).map(|file| file.len()).sum();
    let answers = session.number("SELECT count(*) FROM answers", [])?;
    Ok((answers, session.number(sql, [])? + in_files as i64))
}
