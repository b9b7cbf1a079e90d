//! Runs the user's own solver once, and judges its answer file while it runs.

use std::fmt::Display;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use super::executor::{Control, TrialEvent};
use super::grading::{self, Outcome, Rules};
use super::memory::Reservation;
use super::running::Running;
use super::spec::{TrialResult, TrialSpec};
use crate::base::{MAX_FILE_BYTES, read_if_present};
use crate::process::{Cause, Exit, Launch, TesterExit, abridge};
use crate::program::{Parameters, Placeholder, Program, Scratch, Values, last_message};
use crate::solve::MemoryPool;
use crate::store::{Ending, Judged};
use crate::tasks::OpenTask;

/// The least time that a solver gets beyond its limit. One that uses all of `{seconds}` still has
/// to start up and to print.
const LEAST_SLACK: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_millis(20);
/// The pause between judging the answer file of a running solver and judging it again: at least
/// this long, and at least this many times as long as the judge took, since the judge uses the
/// solver's core.
const JUDGING_PAUSE: (Duration, u32) = (Duration::from_millis(250), 5);
/// The stack of a solver that has no memory limit of its own.
const LARGEST_DEFAULT_STACK: u64 = 1 << 30;

pub(super) struct ProgramTrial<'a> {
    pub(super) program: &'a Program,
    pub(super) task: &'a OpenTask,
    pub(super) spec: &'a TrialSpec,
    pub(super) parameters: &'a Parameters,
    pub(super) memory: &'a MemoryPool,
    pub(super) memory_limit: Option<u64>,
    pub(super) echoes_errors: bool,
    pub(super) control: &'a Control,
}

/// Why an attempt to run the solver ended without an exit to grade.
enum Interruption {
    /// Says which program, and why.
    CannotStart(String),
    /// The other trials left it too little memory. It needs about this many bytes.
    ShortOfMemory(u64),
}

impl ProgramTrial<'_> {
    pub(super) fn run(&self) -> TrialResult {
        let (mut found, mut needed) = (None, self.memory_limit.unwrap_or(0));
        while let Some(memory) = Reservation::wait_for(self.memory, needed, &self.control.stop) {
            match self.try_once(memory, &mut found) {
                Ok(outcome) => return grading::grade(&self.rules(), outcome, found),
                Err(Interruption::ShortOfMemory(bytes)) => needed = bytes,
                Err(Interruption::CannotStart(cause)) => {
                    let failure = Some(cause);
                    return TrialResult {
                        found,
                        failure,
                        could_not_start: true,
                        ..TrialResult::default()
                    };
                }
            }
        }
        TrialResult { found, ending: Ending::Cancelled, ..TrialResult::default() }
    }

    fn rules(&self) -> Rules<'_> {
        let Self { task, memory_limit, .. } = *self;
        let (command, stop) = (&*self.program.command, &self.control.stop);
        Rules {
            task,
            command,
            known: self.spec.known.as_ref(),
            limit: self.spec.limit,
            memory_limit,
            budget: self.memory.bytes(),
            stop,
        }
    }

    /// The program's end and its last answer. `found` gets the best of its answers before that.
    fn try_once(
        &self,
        memory: Reservation,
        found: &mut Option<Judged>,
    ) -> Result<Outcome, Interruption> {
        let (command, TrialSpec { limit, seed, start, .. }) = (&self.program.command, self.spec);
        let tester = self.task.kind.settings().tester.as_ref();
        let writes_a_file = self.rules().has_answer_file();
        let best = start.as_ref().filter(|_| command.uses(Placeholder::Best));
        let best = best.map_or(&[][..], |best| &best.bytes);
        let scratch =
            Scratch::new(&self.task.path, &self.task.bytes, (!writes_a_file).then_some(best.len()));
        let scratch = &scratch.map_err(cannot_start)?;
        if command.uses(Placeholder::Best) {
            scratch.write(&scratch.best(), best).map_err(cannot_start)?;
        }
        let settings = self.task.kind.settings();
        // A margin leaves at least a tenth of the limit, as the last trial of a night may be short.
        let told = limit.saturating_sub(settings.margin).max(*limit / 10);
        let values = Values { scratch, seed: *seed, limit: told, parameters: self.parameters };
        let budget = self.memory.bytes();
        let launch = Launch {
            time_limit: Some(*limit + LEAST_SLACK.max(*limit / 200)),
            memory_limit: Some(self.memory_limit.unwrap_or(budget)),
            // Contests let the stack use the whole memory limit.
            stack_limit: Some(self.memory_limit.unwrap_or(budget.min(LARGEST_DEFAULT_STACK))),
            echo_errors: self.echoes_errors,
            grace: settings.grace,
            progress: settings.progress.as_ref().map(|pattern| pattern.as_str().into()),
            measure_memory: true,
            ..self.program.launch(&values)
        };
        let spawn = |launch: &Launch| command.spawn(launch);
        let running = match tester {
            Some(tester) => {
                let tested = tester.spawn(&values, launch, &spawn).map_err(tester_cannot_start)?;
                Running::Tested(Box::new(tested))
            }
            None => Running::Alone(Box::new(spawn(&launch).map_err(cannot_start)?), None),
        };
        let mut file = writes_a_file.then(|| AnswerFile::new(scratch.answer()));
        let (mut exit, mut tested) = self.supervise(running, memory, file.as_mut(), found)?;
        if matches!(exit.cause, Cause::Exited(code) if settings.exit_codes.contains(&code)) {
            exit.cause = Cause::Exited(0);
        }
        if let Some((tester, tested)) = tester.zip(tested.as_ref()) {
            tester.command.confirm_started(&tested.exit).or_else(|cause| {
                if tested.has_started_solver { Ok(()) } else { Err(tester_cannot_start(cause)) }
            })?;
        }
        let has_run = tested.as_ref().is_none_or(|it| it.has_started_solver);
        let started = if has_run { command.confirm_started(&exit) } else { Ok(()) };
        let speaker = tested.as_mut().map_or(&mut exit, |tested| &mut tested.exit);
        let answer = if !has_run && speaker.cause != Cause::Stopped {
            Err(format!("the tester did not start the solver{}", last_message(speaker)))
        } else if writes_a_file {
            speaker.output = abridge(&speaker.output);
            scratch.read_answer()
        } else {
            Ok(std::mem::take(&mut speaker.output))
        };
        if answer.as_ref().is_ok_and(Vec::is_empty) {
            started.map_err(cannot_start)?;
        }
        let scores = file.map(|file| file.scores).unwrap_or_default();
        Ok(Outcome { exit, tester: tested, answer, scores })
    }

    /// Waits for the program's end, and meanwhile judges its file and holds it to the budget.
    fn supervise(
        &self,
        mut running: Running,
        mut memory: Reservation,
        mut file: Option<&mut AnswerFile>,
        found: &mut Option<Judged>,
    ) -> Result<(Exit, Option<TesterExit>), Interruption> {
        let is_judged_early = self.rules().counts_before_its_end();
        loop {
            if running.has_ended(POLL).map_err(cannot_start)? || self.control.stop.is_cancelled() {
                return Ok(running.finish());
            } else if file.as_ref().is_some_and(|file| file.is_too_large()) {
                let (exit, tester) = running.finish();
                return Ok((Exit { cause: Cause::TooMuchOutput, ..exit }, tester));
            } else if self.memory_limit.is_none() {
                memory.cover(|| running.resident_bytes()).map_err(Interruption::ShortOfMemory)?;
            }
            let file = file.as_mut().filter(|_| is_judged_early);
            if let Some(new) = file.and_then(|file| file.judge_if_new(self.task))
                && grading::keep_if_better(found, &new)
            {
                (self.control.on_event)(TrialEvent::Improved(new));
            }
        }
    }
}

fn cannot_start(cause: impl Display) -> Interruption {
    Interruption::CannotStart(format!("the solver cannot start: {cause}"))
}

fn tester_cannot_start(cause: impl Display) -> Interruption {
    Interruption::CannotStart(format!("the tester cannot start: {cause}"))
}

/// The file `{answer}` of a solver that is still running.
struct AnswerFile {
    path: PathBuf,
    /// Its time and length when it was last judged.
    judged: Option<(SystemTime, u64)>,
    due: Instant,
    /// The score of each valid version, with the seconds from `began` until it was seen.
    scores: Vec<(f64, f64)>,
    began: Instant,
}

impl AnswerFile {
    fn new(path: PathBuf) -> Self {
        let began = Instant::now();
        Self { path, judged: None, due: began + JUDGING_PAUSE.0, scores: Vec::new(), began }
    }

    fn is_too_large(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|file| file.len() > MAX_FILE_BYTES)
    }

    /// Judges the file if it has changed and a pause has passed. It may be half written, so an
    /// invalid answer is no failure.
    fn judge_if_new(&mut self, task: &OpenTask) -> Option<Judged> {
        let began = Instant::now();
        let file = (began >= self.due).then(|| fs::metadata(&self.path))?.ok()?;
        let version = Some((file.modified().ok()?, file.len()));
        if file.len() == 0 || std::mem::replace(&mut self.judged, version) == version {
            return None;
        }
        let judged = Judged::by(task, &read_if_present(&self.path).ok()??);
        self.due = Instant::now() + JUDGING_PAUSE.0.max(began.elapsed() * JUDGING_PAUSE.1);
        let score = judged.entry().and_then(|entry| entry.score.value());
        self.scores.extend(score.map(|score| ((began - self.began).as_secs_f64(), score)));
        Some(judged)
    }
}
