//! The two halves of a trial that runs on another machine: sending it, and receiving its result.
//!
//! A worker thread does each half and is free in between, so a few threads keep thousands of slots
//! busy. A host's score is judged again here whenever it claims to be the best.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Instant;

use super::save::{Report, TrialId};
use super::worker::{Start, Worker};
use crate::base::Error;
use crate::batch::clock::rounded;
use crate::batch::state::Event;
use crate::plan::{Purpose, Trial};
use crate::remote::{Group, RemoteEvent, RemoteExecutor, Returned, Submission};
use crate::solve::{Ranking, Score};
use crate::store::{Ending, Judged, Refusal, Verdict};
use crate::tasks::OpenTask;
use crate::trial::{TrialEvent, TrialResult, TrialSpec};

/// What home keeps of a trial that is away.
pub(super) struct Away {
    report: Box<Report>,
    task: Arc<OpenTask>,
    start: Start,
}

impl Worker<'_> {
    /// `ahead` is how many more trials the planner can give before it needs results.
    pub(super) fn send_away(
        &self,
        remote: &RemoteExecutor,
        trials: Vec<(TrialId, Trial)>,
        ahead: Option<usize>,
    ) {
        let mut submissions = Vec::new();
        for (id, trial) in trials {
            let (mut report, began) = (self.blank_report(id, trial), Instant::now());
            match self.begin(&mut report, began) {
                Ok(Some((task, spec))) => submissions.push(self.submission(report, task, spec)),
                ended => self.hand_in(report, ended.map(|_| Vec::new()), began.elapsed()),
            }
        }
        if !submissions.is_empty() {
            remote.submit(Group { trials: submissions, ahead, stop: self.context.stop.clone() });
        }
    }

    fn submission(
        &self,
        report: Box<Report>,
        task: Arc<OpenTask>,
        mut spec: TrialSpec,
    ) -> Submission {
        let (job, trial) = (self.context.job, &report.trial);
        // The first trial of a kind notes its judge's version, which is the one in the bundle.
        self.context.first_judge_version(&task);
        let control = self.control(report.id, (trial, &report.seen.record), &task);
        let (monitor, queue) = (job.monitor.clone(), self.queue.shared.clone());
        let (row, limit) = (monitor.row_of(trial), report.seen.record.limit.map(|_| spec.limit));
        let is_night_round = trial.purpose == Purpose::NightRound;
        // A host judges every answer, and most programs have no use for the kept one.
        spec.known = None;
        spec.start.take_if(|_| job.solvers.list[trial.solver].takes_best() == Some(false));
        let start = Start {
            entry: spec.start.clone().filter(|_| trial.purpose == Purpose::Sample),
            known: None,
        };
        let (away, place) = (Cell::new(Some(Away { report, task, start })), Cell::new(None));
        let on_event = move |event| match event {
            RemoteEvent::Started { host } => {
                place.set(Some(monitor.occupy(row, limit.map(|it| Instant::now() + it), host)));
            }
            RemoteEvent::Paused => {
                place.take().into_iter().for_each(|worker| monitor.apply(Event::Idle { worker }))
            }
            RemoteEvent::Improved(answer) => (control.on_event)(TrialEvent::Improved(answer)),
            RemoteEvent::Ended(returned) => {
                away.take().into_iter().zip([returned]).for_each(|it| queue.has_returned(it))
            }
        };
        Submission { spec, is_night_round, on_event: Box::new(on_event) }
    }

    pub(super) fn receive(&self, away: Away, returned: Returned) {
        let (Away { mut report, task, start }, Returned { outcome, host, receipt }) =
            (away, returned);
        let (mut result, elapsed) = (outcome.result, outcome.elapsed);
        report.receipt = receipt;
        if host.is_none() && result.ending == Ending::Cancelled {
            (report.seen.record.ending, report.is_worth_a_record) = (Ending::Cancelled, false);
            return self.hand_in(report, Ok(Vec::new()), elapsed);
        }
        if let Some(limit) = outcome.shortened_to {
            (report.trial.limit, report.trial.ends_the_night) = (limit, true);
            report.seen.record.limit = Some(rounded(limit));
        }
        if let Some(host) = &host {
            self.check_scores(&task, report.seen.record.start.as_ref(), host, &mut result);
            result.failure = result.failure.map(|failure| format!("{failure} (on {host})"));
        }
        report.seen.record.host = host;
        let saves = self.finish(&mut report, (&task, start), result, elapsed);
        self.hand_in(report, saves, elapsed);
    }

    /// Judges the answers that claim to beat `kept` or to be optimal, and all those of a host that
    /// has been wrong before. So the trial's record is right; the store checks for itself.
    fn check_scores(
        &self,
        task: &OpenTask,
        kept: Option<&Score>,
        host: &str,
        result: &mut TrialResult,
    ) {
        let version = self.context.first_judge_version(task);
        let TrialResult { found, proved, refused, .. } = result;
        found
            .iter_mut()
            .chain(proved)
            .chain(refused)
            .for_each(|it| it.version.clone_from(&version));
        if task.is_unchecked() {
            return;
        }
        let is_due = result.claims_proof || result.proved.is_some() || self.context.distrusts(host);
        let matters = |answer: &Judged| {
            let beats =
                |score: &Score| kept.is_none_or(|it| score.against(it) != Ranking::NotBetter);
            answer.entry().is_some_and(|entry| is_due || beats(&entry.score))
        };
        let mut fault = None;
        for answer in [&mut result.found, &mut result.proved].into_iter().flatten() {
            if matters(answer) {
                fault = judge_again(task, answer).err().or(fault);
            }
        }
        let Some(fault) = fault else { return };
        if self.context.distrust(host) {
            let text = format!("{host} {fault}; all its answers are now judged again here");
            self.context.job.folder.store.warn(Error::in_file(&task.path, text));
        }
        (result.proved, result.claims_proof, result.progress) = (None, false, Vec::new());
        if result.ending == Ending::Proved {
            result.ending = Ending::Finished;
        }
        if let Some(refused) = result.found.take_if(|found| found.entry().is_none()) {
            let has_failed = matches!(refused.refusal(), Some(Refusal::JudgeFailed(_)));
            result.verdict = Some(if has_failed { Verdict::Unjudged } else { Verdict::Invalid });
            (result.refused, result.failure) = (Some(refused), Some(format!("the host {fault}")));
        }
    }
}

/// Puts the verdict of the judge here in place of the host's. Fails if they differ. If the judge
/// cannot be asked, the answer stays a report.
fn judge_again(task: &OpenTask, answer: &mut Judged) -> Result<(), String> {
    let (own, Some(reported)) = (Judged::by(task, answer.bytes()), answer.entry()) else {
        return Ok(());
    };
    let verdict = match &own.answer {
        Ok(entry) if entry.score.to_string() == reported.score.to_string() => {
            (answer.version, answer.is_reported) = (own.version, false);
            return Ok(());
        }
        Err(refused) if matches!(refused.refusal, Refusal::JudgeUnavailable(_)) => return Ok(()),
        Ok(entry) => entry.score.to_string(),
        Err(refused) => refused.refusal.to_string(),
    };
    let fault =
        format!("has reported the score {}, but the judge here says: {verdict}", reported.score);
    *answer = own;
    Err(fault)
}
