//! Scores that the store already knows, for commands that only show figures. None of them decides
//! which answer is kept.

use std::sync::Arc;

use rusqlite::Row;

use crate::base::Digest;
use crate::solve::Score;
use crate::store::context::{PathPrefix, Store};
use crate::store::database::{Database, Judgement, TaskKey, score_from_column};
use crate::store::judge::Judge;
use crate::store::slot::Slot;

/// The least and the greatest score that trials have recorded on one version of a task, under one
/// version of its judge. The scores carry no goal.
pub(crate) struct ScoreRange {
    pub(crate) task: String,
    pub(crate) digest: String,
    /// None for migrated trials.
    pub(crate) judge: Option<String>,
    pub(crate) ends: [Option<Score>; 2],
}

impl Store {
    /// The range of every task. The cost does not grow with the history. An unreadable database is
    /// skipped.
    pub(crate) fn score_ranges(&self) -> Vec<ScoreRange> {
        let mut all = Vec::new();
        for (database, prefix) in &self.databases {
            let read = |row: &Row| {
                let (task, digest, judge): (String, _, String) =
                    (row.get(0)?, row.get(1)?, row.get(2)?);
                let ends = [row.get(3)?, row.get(4)?].map(|end| score_from_column(end, None));
                let judge = Some(judge).filter(|judge| !judge.is_empty());
                Ok(prefix.our_name(&task).map(|task| ScoreRange { task, digest, judge, ends }))
            };
            let sql = "SELECT task, digest, judge, lowest, highest FROM score_ranges";
            all.extend(database.read(|it| it.rows(sql, [], read)).into_iter().flatten().flatten());
        }
        all
    }

    /// For each recent or unfinished run that has come to a task: the number of its latest trial on
    /// it, and whether the run has ended. It parses no record.
    pub(crate) fn latest_trials_on(&self, task: &str) -> Vec<(i64, bool)> {
        let sql = "SELECT * FROM (
            SELECT (SELECT max(number) FROM trials WHERE run = id AND task = ?) AS latest,
                ending IS NOT NULL
            FROM runs WHERE ending IS NULL OR rowid > (SELECT max(rowid) FROM runs) - 20)
            WHERE latest IS NOT NULL";
        let read = |row: &Row| Ok((row.get(0)?, row.get(1)?));
        let of = |(database, prefix): &(Arc<Database>, PathPrefix)| {
            database.read(|it| it.rows(sql, [prefix.their_name(task)], read))
        };
        self.databases.iter().flat_map(of).flatten().collect()
    }

    /// What the present judge has said of an answer: its score, or why it has none.
    pub(crate) fn cached_verdict(
        &self,
        slot: &Slot,
        judge: &dyn Judge,
        answer: Digest,
    ) -> Option<Result<Score, String>> {
        let key = TaskKey { task: judge.digest().to_string(), name: slot.name() };
        let (version, goal) = (judge.version(), judge.scoring().goal());
        let found = self.query(slot, |session, _| session.judgements(&key, Some(&version), goal));
        let mut found = found.into_iter().flatten();
        Some(match found.find(|(digest, it)| *digest == answer && it.is_final())?.1 {
            Judgement::Scored(score, _) => Ok(score),
            Judgement::Rejected { reason, .. } => Err(reason),
        })
    }
}
