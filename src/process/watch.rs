//! One program's clock and limits: when it must be ended, and with which cause.
//!
//! Every time here is an age: the time since the program started, less the time paused.

use std::io;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rustix::process::Signal;

use super::capture::Capture;
use super::progress::Progress;
use super::protocol::Request;
use super::sampler::Sampler;
use super::spawn::{Method, Mode, spawn};
use super::tree::Tree;
use super::types::{Cause, Exit, Launch, Usage};

/// Enough time between SIGTERM and SIGKILL to print an answer.
const DEFAULT_GRACE: Duration = Duration::from_millis(100);

pub(super) struct Watch<'a> {
    pub(super) launch: &'a Launch,
    pub(super) tree: Tree,
    pub(super) output: Capture,
    pub(super) errors: Capture,
    sampler: Sampler,
    progress: Progress,
    /// Moved forward by each pause.
    started: Instant,
    paused: Option<Instant>,
    /// Why the supervisor is ending the program, and the age at which it sends SIGKILL.
    stop: Option<(Cause, Duration)>,
    ended_at: Option<Duration>,
    /// The age at which the current hold began, and the length of the earlier ones.
    held: (Option<Duration>, Duration),
}

impl<'a> Watch<'a> {
    pub(super) fn start(launch: &'a Launch, mode: Mode, method: Method) -> io::Result<Self> {
        let ((output, output_end), (errors, errors_end)) = (Capture::new()?, Capture::new()?);
        let started = Instant::now();
        let tree = Tree::new(spawn(launch, mode, method, output_end, errors_end)?, mode, method);
        let (sampler, paused, stop, ended_at) = (Sampler::new(), None, None, None);
        let held = (None, Duration::ZERO);
        let progress = Progress::new(launch.progress.as_deref());
        Ok(Self {
            progress,
            launch,
            tree,
            output,
            errors,
            sampler,
            started,
            paused,
            stop,
            ended_at,
            held,
        })
    }

    fn age(&self) -> Duration {
        self.paused.unwrap_or_else(Instant::now) - self.started
    }

    /// The age at which the time limit is reached. None during a hold.
    fn deadline(&self) -> Option<Duration> {
        let (since, earlier) = self.held;
        self.launch.time_limit.filter(|_| since.is_none()).map(|it| it.saturating_add(earlier))
    }

    /// Reads up to `most` of the bytes that are waiting on standard output.
    pub(super) fn read_output(&mut self, most: u64) {
        let age = self.age();
        self.progress.read(0, self.output.read(most), age);
    }

    /// The same for standard error, which it returns.
    pub(super) fn read_errors(&mut self, most: u64) -> &[u8] {
        let age = self.age();
        let bytes = self.errors.read(most);
        self.progress.read(1, bytes, age);
        bytes
    }

    pub(super) fn time_to_next_check(&self) -> Duration {
        if self.paused.is_some() {
            return Duration::MAX;
        }
        let deadline = self.stop.map(|(_, kill_at)| kill_at).or(self.deadline());
        self.sampler.due.min(deadline.unwrap_or(Duration::MAX)).saturating_sub(self.age())
    }

    pub(super) fn may_outlive_program(&self) -> bool {
        self.stop.is_some() || self.held.0.is_some()
    }

    /// Returns whether the whole tree is gone.
    pub(super) fn reap(&mut self) -> bool {
        self.tree.reap();
        if self.tree.end.is_some() && self.ended_at.is_none() {
            self.ended_at = Some(self.age());
        }
        self.tree.is_gone()
    }

    pub(super) fn handle(&mut self, request: Request) {
        match request {
            Request::Stop => self.terminate(Cause::Stopped),
            Request::Kill | Request::Launch(_) => {
                self.stop.get_or_insert((Cause::Stopped, Duration::ZERO)).1 = Duration::ZERO;
            }
            Request::Hold(true) => self.held.0 = self.held.0.or(Some(self.age())),
            Request::Hold(false) => {
                let length = self.held.0.map_or(Duration::ZERO, |since| self.age() - since);
                self.held = (None, self.held.1 + length);
            }
            Request::Pause => {
                self.tree.pause();
                self.paused.get_or_insert_with(Instant::now);
            }
            Request::Resume => {
                self.started += self.paused.take().map_or(Duration::ZERO, |since| since.elapsed());
                self.tree.signal(Signal::CONT);
            }
        }
    }

    /// Sends SIGTERM, once, and starts the grace period.
    fn terminate(&mut self, cause: Cause) {
        if self.stop.is_none() {
            self.tree.signal(Signal::TERM);
            let grace = self.launch.grace.unwrap_or(DEFAULT_GRACE);
            self.stop = Some((cause, self.age().saturating_add(grace)));
        }
    }

    /// Breaks when the tree must be killed.
    pub(super) fn enforce_limits(&mut self) -> ControlFlow<()> {
        let age = self.age();
        if self.deadline().is_some_and(|limit| age >= limit) {
            self.terminate(Cause::OverTime);
        }
        if age >= self.sampler.due {
            self.sampler.sample(&mut self.tree.tracker, age);
        }
        if self.excess().is_some() || self.stop.is_some_and(|(_, kill_at)| age >= kill_at) {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    fn peak_bytes(&self) -> u64 {
        self.tree.largest_bytes.max(self.sampler.peak)
    }

    fn excess(&self) -> Option<Cause> {
        let is_over = self.launch.memory_limit.is_some_and(|limit| self.peak_bytes() > limit);
        self.output
            .is_full()
            .then_some(Cause::TooMuchOutput)
            .or(is_over.then_some(Cause::OverMemory))
    }

    pub(super) fn into_exit(self) -> Exit {
        let stop = self.stop.map(|(cause, _)| cause);
        let cause = self.excess().or(stop).or(self.tree.end).unwrap_or(Cause::Stopped);
        let wall = self.ended_at.unwrap_or_else(|| self.age());
        // The estimate is only reported, and is never held against the memory limit.
        let peak_bytes =
            Some(self.peak_bytes()).filter(|&it| it > 0).unwrap_or(self.tree.touched_bytes);
        let usage = Usage { wall, cpu: self.tree.cpu, peak_bytes };
        Exit {
            cause,
            output: self.output.into_start(),
            errors: self.errors.into_ends(),
            usage,
            progress: self.progress.reports,
        }
    }
}
