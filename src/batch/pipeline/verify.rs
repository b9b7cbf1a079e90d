//! Checks the scores that other machines report, by judging their answers again on this one, so
//! that each trial's record is right. The store checks for itself before it replaces an answer.
//!
//! An answer is always judged if it claims to be the best, if its host has been wrong or is new, or
//! if the judge has changed since it was sent. Any other is judged while a CPU is spare.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use crate::base::Error;
use crate::base::machine::cpus;
use crate::solve::{Ranking, Score};
use crate::store::{Ending, Judge, Judged, Refusal, Verdict};
use crate::tasks::OpenTask;
use crate::trial::TrialResult;

/// A host is trusted once so many of its verdicts have been right, and none wrong.
const VERDICTS_FOR_TRUST: usize = 3;

pub(super) struct Verifier {
    /// By host, how many of its verdicts were right; None after a wrong one.
    hosts: Mutex<HashMap<String, Option<usize>>>,
    /// How many threads are judging an answer.
    judging: AtomicUsize,
    /// A CPU counts as spare while fewer threads than this are judging.
    spare_below: usize,
}

impl Default for Verifier {
    fn default() -> Self {
        let (hosts, judging) = Default::default();
        Self { hosts, judging, spare_below: cpus().div_ceil(2) }
    }
}

impl Verifier {
    /// `sent` is the version of the host's judge, and `kept` the score that the trial had to beat.
    /// Returns a warning when a host is wrong for the first time.
    pub(super) fn verify(
        &self,
        (task, sent, kept): (&OpenTask, &str, Option<&Score>),
        host: &str,
        result: &mut TrialResult,
    ) -> Option<Error> {
        let TrialResult { found, proved, refused, .. } = result;
        found.iter_mut().chain(proved).chain(refused).for_each(|it| it.version = sent.into());
        // A tester's objection holds whatever a judge says.
        if let Some(refused) = &mut result.refused {
            refused.is_reported = task.kind.settings().tester.is_none();
        }
        let is_same_judge = task.version() == sent;
        let is_trusted =
            self.hosts.lock().get(host).is_some_and(|it| *it >= Some(VERDICTS_FOR_TRUST));
        let beats = |score: &Score| kept.is_none_or(|it| score.against(it) != Ranking::NotBetter);
        let claims_much = result.claims_proof
            || result.proved.is_some()
            || result.entry().is_none_or(|entry| beats(&entry.score));
        let is_cpu_spare = self.judging.load(Ordering::Relaxed) < self.spare_below;
        let must_be_judged = claims_much || !is_trusted || !is_same_judge;
        if task.is_unchecked() || !(must_be_judged || is_cpu_spare) {
            return None;
        }
        self.judging.fetch_add(1, Ordering::Relaxed);
        let outcome = judge_all_again(task, result);
        self.judging.fetch_sub(1, Ordering::Relaxed);
        let hosts = &mut *self.hosts.lock();
        let right = hosts.entry(host.into()).or_insert(Some(0));
        match outcome {
            Ok(count) => *right = right.map(|right| right + count),
            Err(_) if !is_same_judge => {}
            Err(fault) => {
                right.take()?;
                return Some(Error::in_file(&task.path, format_args!("{host} {fault}")).with(
                    "all its answers are now judged again here; does the judge read a file that the \
                     key `files` lacks?",
                ));
            }
        }
        None
    }
}

/// Returns how many verdicts were right. If one was wrong, the result follows the judge here.
fn judge_all_again(task: &OpenTask, result: &mut TrialResult) -> Result<usize, String> {
    let (mut count, mut fault) = (0, None);
    let answers = [&mut result.found, &mut result.proved, &mut result.refused];
    for answer in answers.into_iter().flatten().filter(|answer| answer.is_reported) {
        fault = judge_again(task, answer).err().or(fault);
        count += usize::from(!answer.is_reported);
    }
    let Some(fault) = fault else { return Ok(count) };
    (result.proved, result.claims_proof, result.progress) = (None, false, Vec::new());
    if result.ending == Ending::Proved {
        result.ending = Ending::Finished;
    }
    let was_rejected = matches!(result.verdict, Some(Verdict::Invalid | Verdict::Unjudged));
    let answers = result.found.take().into_iter().chain(result.refused.take());
    let (valid, mut invalid): (Vec<_>, Vec<_>) = answers.partition(|it| it.entry().is_some());
    let better = |one: Judged, other: Judged| {
        if other.entry().zip(one.entry()).is_some_and(|(new, old)| new.beats(old)) {
            other
        } else {
            one
        }
    };
    (result.found, result.refused) = (valid.into_iter().reduce(better), invalid.pop());
    match result.refused.as_ref().and_then(Judged::refusal) {
        None if was_rejected => (result.verdict, result.failure) = (Some(Verdict::Accepted), None),
        Some(refusal) if result.found.is_none() => {
            let has_failed = matches!(refusal, Refusal::JudgeFailed(_));
            result.verdict = Some(if has_failed { Verdict::Unjudged } else { Verdict::Invalid });
            result.failure = Some(format!("invalid answer: {refusal}"));
        }
        _ => {}
    }
    Err(fault)
}

/// Replaces the host's verdict by that of the local judge. Fails if they differ. If the local judge
/// cannot be run, the answer stays marked as only reported.
fn judge_again(task: &OpenTask, answer: &mut Judged) -> Result<(), String> {
    let own = Judged::by(task, answer.bytes());
    if matches!(own.refusal(), Some(Refusal::JudgeUnavailable(_))) {
        return Ok(());
    }
    let [reported, right] =
        [&*answer, &own].map(|it| it.entry().map(|entry| entry.score.to_string()));
    if reported == right {
        (answer.version, answer.is_reported) = (own.version, false);
        return Ok(());
    }
    let reported = reported.map_or("no score".into(), |score| format!("the score {score}"));
    let right = right.or(own.refusal().map(Refusal::to_string)).unwrap_or_default();
    *answer = own;
    Err(format!("has reported {reported}, but the judge here says: {right}"))
}
