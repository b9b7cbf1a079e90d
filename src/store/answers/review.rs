//! Finds a task's best answer among its slot's file, the archive and a new answer.
//!
//! A review changes nothing. It collects the rows that it would write, and `save` writes them.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::candidates::{Candidate, Candidates};
use crate::base::{Digest, Error};
use crate::solve::{Ranking, Score};
use crate::store::context::Store;
use crate::store::database::{Change, Judgement, RETRIES, TaskKey, now};
use crate::store::judge::{Entry, Judge, Judged, Refusal, Scoring, Standing, rank};
use crate::store::score_cache::SlotVersion;
use crate::store::slot::{Kept, Slot};

pub(super) struct Review<'a> {
    store: &'a Store,
    slot: &'a Slot,
    judge: &'a dyn Judge,
    pub(super) key: TaskKey,
    /// The task, the judge's version and the slot's file, as they were read.
    pub(super) seen: SlotVersion,
    pub(super) candidates: Candidates,
    pub(super) changes: Vec<Change>,
}

impl<'a> Review<'a> {
    /// Reads the slot's file and the archive, and runs no judge.
    pub(super) fn open(
        store: &'a Store,
        slot: &'a Slot,
        judge: &'a dyn Judge,
    ) -> Result<Self, Error> {
        let file: Option<Arc<[u8]>> = slot.read()?.map(Into::into);
        let digest = file.as_deref().map(|bytes| Digest::of([bytes]));
        let seen = SlotVersion { task: judge.digest(), version: judge.version(), file: digest };
        let key = TaskKey { task: seen.task.to_string(), name: slot.name() };
        let (candidates, changes) = Default::default();
        let mut review = Self { store, slot, judge, key, seen, candidates, changes };
        match store.score_cache.get(slot, &review.seen) {
            Some(judgement) => review.candidates.extend(digest.map(|digest| {
                (digest, Candidate { bytes: file, judgement, ..Candidate::default() })
            })),
            None => review.read_archive(file),
        }
        Ok(review)
    }

    fn read_archive(&mut self, file: Option<Arc<[u8]>>) {
        let Self { store, slot, judge, .. } = *self;
        self.candidates = store.candidates(slot, judge, (&self.key, &self.seen.version));
        let last_row = store.last_seen(slot);
        let has_moved = last_row.as_ref().is_some_and(|row| {
            let answer = row.answer.and_then(|digest| self.candidates.get(&digest));
            answer.is_some_and(|answer| answer.renamed > row.changed)
        });
        let last_seen = last_row.map(|row| (row.task == self.key.task, row.answer));
        if last_seen.unwrap_or((true, None)) != (true, self.seen.file) {
            let (path, task) = (store.slot_path(slot), self.key.task.clone());
            self.changes.push(Change::Slot { path, task, answer: self.seen.file, changed: now() });
        }
        match self.seen.file.zip(file) {
            Some((digest, bytes)) => {
                let was_for_another_task = last_seen == Some((false, Some(digest)));
                self.add_file(digest, bytes, was_for_another_task);
            }
            // A file that was renamed with its task, or vanished during this command, is put back.
            None if has_moved || store.score_cache.had_file(slot) => {}
            // Deleting the file withdraws what earlier commands found.
            None if matches!(last_seen, Some((true, Some(_)))) => {
                let earlier = self.active().filter(|it| self.candidates[it].changed < store.opened);
                Vec::from_iter(earlier).into_iter().for_each(|it| self.set_withdrawn(it, true));
            }
            None => {}
        }
    }

    /// Archives the slot's file, and decides whether its cached score can be used.
    fn add_file(&mut self, digest: Digest, bytes: Arc<[u8]>, was_for_another_task: bool) {
        let is_unknown = !self.candidates.contains_key(&digest) && !was_for_another_task;
        let file = self.candidates.entry(digest).or_default();
        file.bytes = Some(bytes.clone());
        if !file.is_own || file.is_withdrawn {
            self.changes.push(Change::Content(bytes));
            self.set_withdrawn(digest, false);
        }
        if is_unknown {
            let key = TaskKey::any_version(&self.key.name);
            self.changes.push(Change::Answer {
                key,
                answer: digest,
                is_withdrawn: false,
                changed: now(),
            });
        }
        let is_unscored = self.candidates[&digest].judgement.is_none();
        if is_unscored && was_for_another_task && self.judge.scoring().is_claimed() {
            let reason = "it answers another version of the task".into();
            self.record(digest, Judgement::Rejected { reason, retries: 0 });
        }
    }

    /// Adds a new answer. If another version of the judge scored it, it is judged again.
    pub(super) fn add_new(&mut self, new: &Judged) -> Result<Digest, Error> {
        let digest = Digest::of([&**new.bytes()]);
        let candidate = self.candidates.entry(digest).or_default();
        candidate.bytes = Some(new.bytes().clone());
        let old = candidate.judgement.as_ref().and_then(Judgement::score).cloned();
        if candidate.is_withdrawn {
            self.set_withdrawn(digest, false);
        }
        match &new.answer {
            _ if new.version != self.seen.version => {}
            // A solver may claim several scores for the same bytes, and the best claim counts.
            Ok(entry) if self.judge.scoring().is_claimed() => {
                let better = old.filter(|old| old.against(&entry.score) == Ranking::Better);
                let score = better.unwrap_or_else(|| entry.score.clone());
                self.record(digest, Judgement::Scored(score, entry.standing));
            }
            Err(_) if self.judge.scoring().is_claimed() && old.is_some() => {}
            // Like a cached score, it is judged again before it can replace the file.
            Ok(entry) if new.is_reported => {
                if self.candidates[&digest].judgement.is_none() && self.seen.file != Some(digest) {
                    self.record(digest, Judgement::Scored(entry.score.clone(), entry.standing));
                }
            }
            Err(_) if new.is_reported && !self.judge.scoring().is_claimed() => {}
            Ok(entry) => self.take_verdict(digest, Ok((entry.score.clone(), entry.standing)))?,
            Err(refused) => self.take_verdict(digest, Err(refused.refusal.clone()))?,
        }
        Ok(digest)
    }

    /// The bytes of an answer that goes into the slot. It may have come from another name or
    /// another folder's database, so it is archived here too.
    pub(super) fn keep_under_own_key(&mut self, digest: Digest) -> Arc<[u8]> {
        let Candidate { bytes, judgement, .. } = &self.candidates[&digest];
        let (bytes, judgement) = (bytes.clone().unwrap_or_default(), judgement.clone());
        self.changes.push(Change::Content(bytes.clone()));
        self.set_withdrawn(digest, false);
        judgement.into_iter().for_each(|judgement| self.record(digest, judgement));
        bytes
    }

    /// Judges the slot's file, unless a cached score is good enough for display.
    pub(super) fn judge_file(&mut self) -> Result<(), Error> {
        let Some(digest) = self.seen.file else { return Ok(()) };
        let file = &self.candidates[&digest];
        let is_settled = self.store.score_cache.get(self.slot, &self.seen).is_some();
        let may_trust = || {
            matches!(self.judge.scoring(), Scoring::Program(_))
                && file.judgement.as_ref().is_some_and(Judgement::is_final)
                && self.store.is_writing()
                && !self.store.score_cache.wants_check()
        };
        let is_on_record = self.store.trusts_judgements.load(Relaxed)
            && !self.store.is_writing()
            && file.judgement.as_ref().is_some_and(Judgement::is_final);
        if is_settled || is_on_record || may_trust() { Ok(()) } else { self.rejudge(digest) }
    }

    /// The answer that belongs in the slot. If that is not its file, the judge has just scored both.
    pub(super) fn best(&mut self) -> Result<Option<Digest>, Error> {
        if self.judge.scoring().is_claimed() && matches!(self.kept(), Kept::Unscored(_)) {
            return Ok(self.seen.file);
        }
        self.check_rejections()?;
        loop {
            let unjudged =
                Vec::from_iter(self.active().filter(|digest| self.needs_judging(*digest)));
            if !unjudged.is_empty() {
                unjudged.into_iter().try_for_each(|digest| self.rejudge(digest))?;
                continue;
            }
            let best = self.leader().or(self.seen.file);
            let cached =
                self.seen.file.into_iter().chain(best).find(|it| !self.candidates[it].is_fresh);
            match cached.filter(|_| best != self.seen.file) {
                Some(digest) => self.rejudge(digest)?,
                None => return Ok(best),
            }
        }
    }

    /// A rejection may have been the judge's own fault, so a sample of them is judged again.
    fn check_rejections(&mut self) -> Result<(), Error> {
        let is_due = |digest: &Digest| {
            let Candidate { judgement, is_fresh, .. } = &self.candidates[digest];
            matches!(self.judge.scoring(), Scoring::Program(_))
                && matches!(judgement, Some(Judgement::Rejected { retries: 0, .. }))
                && !is_fresh
                && self.seen.file != Some(*digest)
                && self.store.score_cache.wants_rejection_checked()
        };
        Vec::from_iter(self.active().filter(is_due)).into_iter().try_for_each(|it| self.rejudge(it))
    }

    /// Whether a candidate must be judged. For the slot's file, [`Review::judge_file`] has already
    /// decided that.
    fn needs_judging(&self, digest: Digest) -> bool {
        let Candidate { judgement, is_fresh, .. } = &self.candidates[&digest];
        let is_settled = |it: &Judgement| it.is_final() || self.seen.file == Some(digest);
        !is_fresh && !judgement.as_ref().is_some_and(is_settled)
    }

    /// The best candidate by the judgements known so far. A tie keeps the file, or else the older
    /// answer.
    fn leader(&self) -> Option<Digest> {
        let scored = self.seen.file.into_iter().chain(self.active());
        let scored = scored.filter(|digest| self.scored(*digest).is_some());
        scored.reduce(|old, new| if self.beats(new, old) { new } else { old })
    }

    /// Where two answers contradict each other, a plan that can be replayed wins.
    pub(super) fn beats(&self, new: Digest, old: Digest) -> bool {
        match self.ranking(new, old) {
            Some(Ranking::Conflict) => self.scored(new).is_some_and(|it| it.0.value().is_some()),
            ranking => ranking == Some(Ranking::Better),
        }
    }

    /// None unless both have scores.
    pub(super) fn ranking(&self, new: Digest, old: Digest) -> Option<Ranking> {
        Some(rank(self.scored(new)?, self.scored(old)?))
    }

    pub(super) fn scored(&self, digest: Digest) -> Option<(&Score, Standing)> {
        match self.candidates[&digest].judgement.as_ref()? {
            Judgement::Scored(score, standing) => Some((score, *standing)),
            Judgement::Rejected { .. } => None,
        }
    }

    /// Whether putting this archived answer in the slot is a recovery that the user should hear of.
    /// It is not if an empty slot takes a file that was found in another, as for new purchases.
    pub(super) fn is_returning(&self, digest: Digest) -> bool {
        let candidate = &self.candidates[&digest];
        self.seen.file.is_some() || candidate.is_own || candidate.renamed > 0
    }

    pub(super) fn active(&self) -> impl Iterator<Item = Digest> {
        self.candidates.iter().filter(|(_, it)| !it.is_withdrawn).map(|(digest, _)| *digest)
    }

    /// Describes the slot's file.
    pub(super) fn kept(&self) -> Kept {
        self.seen.file.map_or(Kept::Missing, |digest| self.describe(digest))
    }

    /// Describes the slot's file, or an answer that has just been judged.
    pub(super) fn describe(&self, digest: Digest) -> Kept {
        let Candidate { bytes, judgement, .. } = &self.candidates[&digest];
        let bytes = bytes.clone().unwrap_or_default();
        match judgement {
            None => Kept::Unscored(bytes),
            Some(Judgement::Rejected { reason, .. }) => Kept::Invalid(reason.clone()),
            Some(Judgement::Scored(score, own)) => {
                // A proof holds for every answer with the proved score.
                let equals =
                    self.active().filter_map(|it| self.scored(it)).filter(|it| it.0 == score);
                let standing = equals.map(|(_, standing)| standing).fold(*own, Standing::max);
                Kept::Valid(Entry {
                    score: score.clone(),
                    bytes: self.judge.cleaned(bytes),
                    standing,
                })
            }
        }
    }

    /// Asks the judge about a candidate, unless this review has done so.
    pub(super) fn rejudge(&mut self, digest: Digest) -> Result<(), Error> {
        let candidate = &mut self.candidates[&digest];
        if std::mem::replace(&mut candidate.is_fresh, true) {
            return Ok(());
        }
        let is_claimed = self.judge.scoring().is_claimed();
        if candidate.bytes.is_none() {
            candidate.bytes = self.store.content(self.slot, digest);
        }
        match candidate.bytes.clone() {
            None => candidate.judgement = None,
            Some(_) if is_claimed => {}
            Some(bytes) => {
                let verdict = self.judge.check(&bytes).map(|score| (score, Standing::Judged));
                self.take_verdict(digest, verdict)?;
            }
        }
        Ok(())
    }

    /// Records the judge's verdict. Fails if the judge failed on the slot's file and so left it
    /// without a score, since the file could then be replaced by a worse answer.
    fn take_verdict(
        &mut self,
        digest: Digest,
        verdict: Result<(Score, Standing), Refusal>,
    ) -> Result<(), Error> {
        let (is_file, path) = (self.seen.file == Some(digest), self.slot.path());
        let candidate = &mut self.candidates[&digest];
        candidate.is_fresh = true;
        let old = candidate.judgement.take();
        let mut new = match (verdict, &old) {
            (Ok((score, standing)), Some(Judgement::Scored(old, known)))
                if is_same(&score, old) =>
            {
                Judgement::Scored(score, standing.max(*known))
            }
            (Ok((score, standing)), _) => Judgement::Scored(score, standing),
            (Err(Refusal::JudgeFailed(cause)), _) if is_file => {
                return Err(Error::in_file(path, cause));
            }
            // A judge that crashes with an exit code looks like one that says "invalid".
            (Err(Refusal::Unscored(why)), Some(Judgement::Scored(score, _))) if is_file => {
                let cause =
                    format!("the judge once scored this answer {score} and now rejects it ({why})");
                return Err(Error::in_file(path, cause).with("fix the judge, or remove the answer"));
            }
            (Err(refusal), old) => Judgement::of_refusal(&refusal, old.as_ref())
                .ok_or_else(|| Error::in_file(path, refusal).transient())?,
        };
        let contradicts = |old: &Judgement| match (old.score(), new.score()) {
            (Some(old), Some(new)) => !is_same(old, new),
            (None, None) => false,
            _ => old.is_final() && new.is_final(),
        };
        if old.as_ref().is_some_and(contradicts) {
            self.drop_cached_judgements();
            if let Judgement::Rejected { retries, .. } = &mut new {
                *retries = RETRIES;
            }
        }
        match old.as_ref() == Some(&new) {
            true => self.candidates[&digest].judgement = old,
            false => self.record(digest, new),
        }
        Ok(())
    }

    /// Discards the cached judgements, as the judge has changed in a way that its version does not
    /// show.
    fn drop_cached_judgements(&mut self) {
        let Self { store, slot, judge, .. } = *self;
        if store.score_cache.distrust() && store.is_writing() {
            let retired = store.own().write(|it| it.retire_judge(&self.seen.version, now()));
            retired.unwrap_or_else(|error| store.warn_of_database(error));
        }
        for (digest, archived) in store.candidates(slot, judge, (&self.key, &self.seen.version)) {
            self.candidates.entry(digest).or_insert(archived);
        }
        let cached = self.candidates.values_mut().filter(|candidate| !candidate.is_fresh);
        cached.for_each(|candidate| candidate.judgement = None);
    }

    fn record(&mut self, answer: Digest, judgement: Judgement) {
        self.candidates[&answer].judgement = Some(judgement.clone());
        let (key, version) = (self.key.clone(), self.seen.version.clone());
        self.changes.push(Change::Judgement { key, answer, version, judgement });
    }

    pub(super) fn set_withdrawn(&mut self, answer: Digest, is_withdrawn: bool) {
        let candidate = &mut self.candidates[&answer];
        // The order of changes holds even if the clock is set back.
        let changed = now().max(candidate.changed + 1);
        (candidate.is_withdrawn, candidate.changed) = (is_withdrawn, changed);
        self.changes.push(Change::Answer { key: self.key.clone(), answer, is_withdrawn, changed });
    }
}

/// Compares scores as text, because a migrated score does not tell a count from a cost.
fn is_same(one: &Score, other: &Score) -> bool {
    one.to_string() == other.to_string()
}
