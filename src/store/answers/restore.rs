//! Lists a task's archived answers, and puts back the one that the user chooses.
//!
//! Better answers are withdrawn, not deleted: no run puts them back, but the user can.

use jiff::Timestamp;

use super::candidates;
use super::review::Review;
use super::save::{Offered, Staged};
use crate::base::{Digest, Error};
use crate::solve::Score;
use crate::store::context::Store;
use crate::store::database::{Judgement, TaskKey};
use crate::store::judge::Judge;
use crate::store::slot::Slot;

/// The most files from other tasks' slots that are judged against this task.
const MOST_MISPLACED: i64 = 256;

/// An answer in the archive, other than the slot's file.
#[derive(Debug, Clone)]
pub(crate) struct Archived {
    pub(crate) digest: Digest,
    /// None if it is invalid, or if its kind has no judge and nobody claimed a score.
    pub(crate) score: Option<Score>,
    pub(crate) is_invalid: bool,
    pub(crate) changed: Timestamp,
}

impl Store {
    /// Newest first, each with the present judge's verdict. It changes nothing.
    pub(crate) fn archived(&self, slot: &Slot, judge: &dyn Judge) -> Result<Vec<Archived>, Error> {
        let mut review = self.review_all(slot, judge)?;
        let others = review.candidates.keys().filter(|digest| Some(**digest) != review.seen.file);
        let mut archived = Vec::new();
        for digest in Vec::from_iter(others.copied()) {
            review.rejudge(digest)?;
            let candidate = &mut review.candidates[&digest];
            archived.extend(candidate.bytes.take().map(|_| Archived {
                digest,
                score: candidate.judgement.as_ref().and_then(Judgement::score).cloned(),
                is_invalid: matches!(candidate.judgement, Some(Judgement::Rejected { .. })),
                changed: Timestamp::from_microsecond(candidate.changed).unwrap_or_default(),
            }));
        }
        archived.sort_by_key(|answer| std::cmp::Reverse(answer.changed));
        Ok(archived)
    }

    /// When each of the task's withdrawn answers was withdrawn, and its recorded score. It runs no
    /// judge, and changes nothing.
    pub(crate) fn withdrawn(&self, slot: &Slot, judge: &dyn Judge) -> Vec<(Timestamp, Score)> {
        let key = TaskKey { task: judge.digest().to_string(), name: slot.name() };
        let candidates = self.candidates(slot, judge, (&key, &judge.version())).into_values();
        let withdrawn = candidates.filter(|candidate| candidate.is_withdrawn);
        let withdrawn = withdrawn.map(|it| (Timestamp::from_microsecond(it.changed), it.judgement));
        withdrawn.filter_map(|(time, it)| Some((time.ok()?, it?.score()?.clone()))).collect()
    }

    /// Puts one of [`Store::archived`] in the slot, even if it scores worse. The answers that beat
    /// it are withdrawn: the user can restore them later, but no run puts them back.
    pub(crate) fn restore(
        &self,
        slot: &Slot,
        judge: &dyn Judge,
        chosen: Digest,
    ) -> Result<Offered, Error> {
        self.commit_one(|| {
            self.stage_restore(slot, judge, chosen).unwrap_or_else(|it| Staged::failed(slot, it))
        })
    }

    fn stage_restore(
        &self,
        slot: &Slot,
        judge: &dyn Judge,
        chosen: Digest,
    ) -> Result<Staged, Error> {
        let mut review = self.review_all(slot, judge)?;
        review.candidates.entry(chosen).or_default();
        review.rejudge(chosen)?;
        let candidate = &review.candidates[&chosen];
        if candidate.bytes.is_none()
            || matches!(candidate.judgement, Some(Judgement::Rejected { .. }))
        {
            return Err(Error::in_file(slot.path(), "that answer is not valid for this task"));
        }
        for rival in Vec::from_iter(review.active()) {
            // If the judge fails on a competing answer, the user must still be able to choose.
            let is_judged = review.rejudge(rival).is_ok();
            if rival != chosen && (!is_judged || review.beats(rival, chosen)) {
                review.set_withdrawn(rival, true);
            }
        }
        Ok(self.stage_choice(review, (slot, judge), chosen))
    }

    /// Also reads the files that were rejected in other slots, as happens when tasks are
    /// renumbered. They count as withdrawn, so only the user brings them back.
    fn review_all<'a>(&'a self, slot: &'a Slot, judge: &'a dyn Judge) -> Result<Review<'a>, Error> {
        self.score_cache.set(slot, None);
        let mut review = Review::open(self, slot, judge)?;
        if !judge.scoring().is_claimed() {
            let found = self.query(slot, |session, _| session.misplaced_answers(MOST_MISPLACED));
            for row in found.into_iter().flatten() {
                if !review.candidates.contains_key(&row.answer) {
                    candidates::add(&mut review.candidates, row);
                }
            }
        }
        Ok(review)
    }
}
