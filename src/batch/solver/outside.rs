//! Runs the user's own solver once, and judges its answer file while it runs.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use super::grading;
use super::request::{Outcome, Request};
use crate::process::{Cause, Child, Exit, Launch};
use crate::solve::Ranking;
use crate::store::{Entry, Judge, MAX_FILE_BYTES, read_if_present};
use crate::tasks::{CommandLine, Placeholder, Scratch, Values};

/// A solver that uses all of `{seconds}` still has to start up and to print.
const LEAST_SLACK: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_millis(20);
/// Between two verdicts on a solver that still runs: at least so long, and so many times as long
/// as the last one took, as the judge takes its time from the same core.
const JUDGE_RESTS: (Duration, u32) = (Duration::from_millis(250), 5);
/// The same, between two looks at the memory that it holds.
const WEIGHING_RESTS: (Duration, u32) = (Duration::from_millis(100), 100);

pub(super) fn solve(command: &CommandLine, request: &Request, on_gain: &dyn Fn(Entry)) -> Outcome {
    let mut found = None;
    match run(command, request, &mut found, on_gain) {
        Ok((exit, answer)) => grading::conclude(command, request, exit, answer, found),
        Err(cause) => {
            let failure = Some(format!("the solver cannot start: {cause}"));
            Outcome { found, failure, is_away: true, ..Outcome::default() }
        }
    }
}

/// The program's end and its last answer. `found` gets the best of its answers before that.
fn run(
    command: &CommandLine,
    request: &Request,
    found: &mut Option<Entry>,
    on_gain: &dyn Fn(Entry),
) -> Result<(Exit, Result<Vec<u8>, String>), String> {
    let Request { task, limit, seed, parameters, memory, memory_limit, .. } = request;
    let best = request.start.as_ref().filter(|_| command.uses(Placeholder::Best));
    let best = best.map_or(&[][..], |best| &best.bytes);
    let more = (!command.uses(Placeholder::Answer)).then_some(best.len());
    let scratch =
        &Scratch::new(&task.path, &task.bytes, more).map_err(|cause| cause.to_string())?;
    if command.uses(Placeholder::Best) {
        scratch.write(&scratch.best(), best).map_err(|cause| cause.to_string())?;
    }
    let launch = Launch {
        time_limit: Some(*limit + LEAST_SLACK.max(*limit / 200)),
        memory_limit: Some(memory_limit.unwrap_or(u64::MAX).min(memory.bytes())),
        stack_limit: *memory_limit,
        measure_memory: true,
        ..command.launch(&Values { scratch, seed: *seed, limit: *limit, parameters })
    };
    let child = command.started(Child::spawn(&launch)).map_err(|cause| cause.to_string())?;
    let file = command.uses(Placeholder::Answer).then(|| AnswerFile::new(scratch.answer()));
    let mut exit = supervise(child, file, request, |entry| {
        if found.as_ref().is_none_or(|found| entry.against(found) == Ranking::Better) {
            on_gain(found.insert(entry).clone());
        }
    });
    let started = command.confirm_started(&exit);
    let answer = if command.uses(Placeholder::Answer) {
        let file = read_if_present(&scratch.answer());
        file.map(Option::unwrap_or_default).map_err(|cause| cause.to_string())
    } else {
        Ok(std::mem::take(&mut exit.output))
    };
    if answer.as_ref().is_ok_and(Vec::is_empty) {
        started?;
    }
    Ok((exit, answer))
}

/// Waits for the program's end, and meanwhile judges its file and holds it to the run's memory.
fn supervise(
    mut child: Child,
    mut file: Option<AnswerFile>,
    request: &Request,
    mut on_answer: impl FnMut(Entry),
) -> Exit {
    let (mut lease, mut next_weighing) = (None, Instant::now() + WEIGHING_RESTS.0);
    loop {
        if let Some(exit) = child.poll(POLL) {
            return exit;
        } else if request.cancel.is_cancelled() {
            return child.stop();
        } else if file.as_ref().is_some_and(AnswerFile::is_too_large) {
            return Exit { cause: Cause::TooMuchOutput, ..child.stop() };
        }
        let now = Instant::now();
        if let Some(bytes) = (now >= next_weighing).then(|| child.resident_bytes()).flatten() {
            next_weighing = now + WEIGHING_RESTS.0.max(now.elapsed() * WEIGHING_RESTS.1);
            drop(lease.take());
            lease = request.memory.lease(bytes);
            if lease.is_none() {
                return Exit { cause: Cause::OverMemory, ..child.stop() };
            }
        }
        file.as_mut().and_then(|file| file.judge_if_new(request)).map(&mut on_answer);
    }
}

/// The file `{answer}` of a solver that is still running.
struct AnswerFile {
    path: PathBuf,
    /// Its time and length when it was last judged.
    judged: Option<(SystemTime, u64)>,
    due: Instant,
}

impl AnswerFile {
    fn new(path: PathBuf) -> Self {
        Self { path, judged: None, due: Instant::now() + JUDGE_RESTS.0 }
    }

    fn is_too_large(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|file| file.len() > MAX_FILE_BYTES)
    }

    /// The file may be half written, so a refusal means nothing.
    fn judge_if_new(&mut self, request: &Request) -> Option<Entry> {
        let began = Instant::now();
        let is_due = began >= self.due && grading::counts_before_its_end(&request.task);
        let file = is_due.then(|| fs::metadata(&self.path))?.ok()?;
        let version = Some((file.modified().ok()?, file.len()));
        if file.len() == 0 || std::mem::replace(&mut self.judged, version) == version {
            return None;
        }
        let verdict = request.task.check(&read_if_present(&self.path).ok()??);
        self.due = Instant::now() + JUDGE_RESTS.0.max(began.elapsed() * JUDGE_RESTS.1);
        verdict.ok().filter(|entry| !grading::may_be_unfinished(&request.task, entry))
    }
}
