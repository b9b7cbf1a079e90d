//! Reads the archived answers that may be a task's best. It writes nothing, and runs no judge.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::base::Digest;
use crate::store::context::Store;
use crate::store::database::{AnswerRow, Judgement, SlotRow, TaskKey};
use crate::store::judge::{Judge, Scoring};
use crate::store::slot::Slot;

/// Limits on the search for a task's earlier names, in case thousands of tasks have the same
/// content.
const MOST_NAMES: usize = 32;
const MOST_COPIES: usize = 2;

#[derive(Debug, Default)]
pub(super) struct Candidate {
    /// The answer's content, which is loaded only when it is needed.
    pub(super) bytes: Option<Arc<[u8]>>,
    pub(super) is_withdrawn: bool,
    /// When it was archived, withdrawn or restored.
    pub(super) changed: i64,
    /// Whether it is archived under this very task and name.
    pub(super) is_own: bool,
    /// When it was last archived under another name of the task.
    pub(super) renamed: i64,
    /// What the present version of the judge said of it.
    pub(super) judgement: Option<Judgement>,
    /// Whether that comes from the judge itself, and not from a cache.
    pub(super) is_fresh: bool,
}

/// By their digests, oldest first.
pub(super) type Candidates = IndexMap<Digest, Candidate>;

impl Store {
    /// The answers to the task's content under its present name and under earlier ones, and the
    /// files that were found in its slot.
    pub(super) fn candidates(
        &self,
        slot: &Slot,
        judge: &dyn Judge,
        (key, version): (&TaskKey, &str),
    ) -> Candidates {
        let mut candidates = Candidates::new();
        let rows = |key: &TaskKey| self.query(slot, |session, _| session.answers(key)).into_iter();
        rows(key).flatten().for_each(|row| add(&mut candidates, row).is_own = true);
        let other_keys = self.other_keys(slot, judge, key);
        for key in &other_keys {
            // A row that this command archived under another name is for a copy of the task, not an
            // earlier name.
            for row in rows(key).flatten().filter(|row| row.changed < self.opened) {
                let changed = row.changed;
                let candidate = add(&mut candidates, row);
                candidate.renamed = candidate.renamed.max(changed);
            }
        }
        for row in rows(&TaskKey::any_version(&key.name)).flatten() {
            // Whether it is withdrawn from this task is recorded under this task.
            if !candidates.contains_key(&row.answer) {
                add(&mut candidates, row);
            }
        }
        candidates.sort_by_key(|_, candidate| candidate.changed);

        let scoring = judge.scoring();
        // The user's judge may depend on the name, so it is asked again after a renaming.
        let inherited = other_keys.iter().filter(|_| !matches!(scoring, Scoring::Program(_)));
        // If a kind no longer has a judge, the old judge's scores are used as claimed scores.
        let versions = [Some(version)].into_iter().chain(scoring.is_claimed().then_some(None));
        for version in versions {
            for key in [key].into_iter().chain(inherited.clone()) {
                let found = self.query(slot, |it, _| it.judgements(key, version, scoring.goal()));
                for (answer, judgement) in found.into_iter().flatten() {
                    candidates.entry(answer).and_modify(|candidate| {
                        candidate.judgement.get_or_insert(judgement);
                    });
                }
            }
        }
        candidates
    }

    /// What the slot held when a command that writes last looked at it.
    pub(super) fn last_seen(&self, slot: &Slot) -> Option<SlotRow> {
        let rows = self.query(slot, |session, path| session.slot(path));
        rows.into_iter().flatten().max_by_key(|row| row.changed)
    }

    /// An archived answer, by its digest.
    pub(crate) fn content(&self, slot: &Slot, digest: Digest) -> Option<Arc<[u8]>> {
        let found = self.query(slot, |session, _| session.content(digest));
        found.into_iter().flatten().next().map(Into::into)
    }

    /// The keys that the task's content had before it was renamed. A copy that is still in the same
    /// folder is a separate task, and is left out.
    fn other_keys(&self, slot: &Slot, judge: &dyn Judge, key: &TaskKey) -> Vec<TaskKey> {
        let (mut keys, mut name, mut copies) = (Vec::new(), String::new(), 0);
        while keys.len() < MOST_NAMES && copies < MOST_COPIES {
            let next = self.query(slot, |session, _| session.next_name(&key.task, &name));
            let Some(next) = next.into_iter().flatten().min() else { break };
            name = next;
            if name != key.name {
                let is_copy = judge.has_copy(&name);
                copies += usize::from(is_copy);
                if !is_copy {
                    keys.push(TaskKey { task: key.task.clone(), name: name.clone() });
                }
            }
        }
        keys
    }
}

/// Adds a row. If an answer has several, the latest decides whether it is withdrawn.
pub(super) fn add(candidates: &mut Candidates, row: AnswerRow) -> &mut Candidate {
    let candidate = candidates.entry(row.answer).or_default();
    if row.changed >= candidate.changed {
        (candidate.is_withdrawn, candidate.changed) = (row.is_withdrawn, row.changed);
    }
    candidate
}
