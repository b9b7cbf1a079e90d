//! Prints a tuning's progress: an opening line, its first failures, and a line for each twentieth
//! of the budget.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};
use parking_lot::Mutex;
use serde::Serialize;

use crate::base::{Error, printable};
use crate::batch::{Monitor, PreparedTuning, TuningProgress, set_flags};
use crate::cli::render::output::{self, Style};
use crate::cli::render::progress::StartLine;
use crate::cli::render::words::{counted, span};
use crate::program::Parameters;

const TICK: Duration = Duration::from_millis(50);
const LINES: f64 = 20.0;

#[derive(Serialize)]
struct TuningStartLine {
    #[serde(flatten)]
    start: StartLine,
    /// The names that it varies.
    tuning: Vec<String>,
    earlier_runs: usize,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "tuning")]
struct ProgressLine<'a> {
    runs: usize,
    failed: usize,
    used: f64,
    racing: bool,
    favourite: Option<&'a Parameters>,
}

pub(super) struct Progress {
    style: Style,
    /// What is said at the start: as errors, as JSON, and in words.
    opening: (Vec<Error>, TuningStartLine, Vec<String>),
    monitor: Monitor,
    progress: Arc<Mutex<TuningProgress>>,
    /// The number of the last line that was printed, and whether the final race had begun by then.
    last_line: (usize, bool),
    failures_told: usize,
}

impl Progress {
    /// Prints nothing yet.
    pub(super) fn new(style: Style, tuning: &PreparedTuning) -> Self {
        let (prepared, progress) = (&tuning.prepared, tuning.progress());
        let (start, cores, past) =
            (&prepared.runs[0], prepared.options.effort.cores, progress.lock().runs);
        let names: Vec<_> = tuning.start.parameters.iter().map(|it| it.name.clone()).collect();
        let json = TuningStartLine {
            start: StartLine::of(start, prepared),
            tuning: names.clone(),
            earlier_runs: past,
        };
        let budget = match tuning.start.runs {
            Some(runs) => counted(runs, "run"),
            None => span(prepared.expected.unwrap_or_default()),
        };
        let (tasks, cores) = (counted(start.tasks, "task"), counted(cores, "core"));
        let by = match &tuning.start.by[..] {
            [] => String::new(),
            features => format!(" by {}", features.join(", ")),
        };
        let mut words = vec![format!(
            "Tuning {}{by} on {tasks} and {cores}, for {budget}, seed {}",
            names.join(", "),
            start.seed
        )];
        if past > 0 {
            words.push(format!("Carrying on {} after {}", start.label(), counted(past, "run")));
        } else if tuning.starts_afresh {
            words.push(
                "Starting afresh: the stopped tuning had another solver, budget or options".into(),
            );
        }
        Self {
            style,
            opening: (prepared.folder.unreadable.clone(), json, words),
            monitor: prepared.monitor.clone(),
            progress,
            last_line: (0, false),
            failures_told: 0,
        }
    }

    /// Prints until the tuning's result comes. None if it never will.
    pub(super) fn follow<T>(mut self, end: &Receiver<T>) -> Option<T> {
        let (unreadable, json, words) = &self.opening;
        unreadable.iter().for_each(output::error);
        self.say(json, &words.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n"));
        loop {
            let result = end.recv_timeout(TICK);
            self.show();
            match result {
                Ok(result) => return Some(result),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
    }

    fn say(&self, json: &impl Serialize, words: &str) {
        if self.style.json {
            // If standard output keeps failing, that is reported with the outcome.
            let _ = output::json(json);
        }
        if !self.style.quiet {
            output::note(words);
        }
    }

    fn show(&mut self) {
        let (warnings, progress) =
            (self.monitor.take_update().warnings, self.progress.lock().clone());
        if !self.style.quiet {
            warnings.iter().for_each(output::warn);
            for (failure, repeat) in &progress.failures[self.failures_told..] {
                output::warn(failure);
                repeat
                    .iter()
                    .for_each(|it| output::note(format_args!("  repeat: {}", printable(it))));
            }
            self.failures_told = progress.failures.len();
        }
        let line = ((progress.used * LINES) as usize, progress.is_racing);
        if line <= self.last_line || progress.used >= 1.0 {
            return;
        }
        self.last_line = line;
        let TuningProgress { runs, failed, used, is_racing, best_setting, .. } = progress;
        let json = ProgressLine {
            runs,
            failed,
            used,
            racing: is_racing,
            favourite: best_setting.as_ref(),
        };
        let doing = match best_setting.as_ref().map(set_flags) {
            Some(flags) if is_racing => format!("racing the defaults with {flags}"),
            Some(flags) => format!("best so far: {flags}"),
            None => "exploring".into(),
        };
        let failed = if failed > 0 { format!(", {failed} failed") } else { String::new() };
        let runs = counted(runs, "run");
        self.say(&json, &format!("[{:2.0}%] {runs}{failed}; {}", used * 100.0, printable(&doing)));
    }
}
