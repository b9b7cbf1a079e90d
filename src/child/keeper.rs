//! A keeper's work: it runs one program at a time, and watches over it until its tree is gone.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, getppid, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;

use super::capture::Capture;
use super::memory::Gauge;
use super::suspend::is_ignored;
use super::tree::{Reach, Start, Tree};
use super::wire::{self, Order};
use super::{Cause, Exit, Launch, Usage};

/// Between SIGTERM and SIGKILL: time enough to print an answer.
const LAST_WORDS: Duration = Duration::from_millis(100);
/// How long to wait for members that SIGKILL does not end: another user's, or one stuck on a disk.
const LAST_RITES: Duration = Duration::from_secs(2);
/// Between two looks for a member whose end sends the keeper no signal.
const RECHECK: Duration = Duration::from_millis(10);
/// A program that sends one of these to its parent means the runner.
const PASSED_ON: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

pub(super) struct Service {
    socket: UnixStream,
    reach: Reach,
    signals: SignalDelivery<UnixStream, SignalOnly>,
    runner: Option<Pid>,
}

impl Service {
    pub(super) fn new(socket: UnixStream, reach: Reach) -> io::Result<Self> {
        let mut caught = vec![SIGCHLD];
        if reach == Reach::Descendants {
            // A keeper must outlive its tree. Programs inherit what is ignored, not what is caught.
            caught.extend(PASSED_ON.into_iter().chain([SIGPIPE]).filter(|&it| !is_ignored(it)));
        }
        let (read, write) = UnixStream::pair()?;
        let signals = SignalDelivery::with_pipe(read, write, SignalOnly, caught)?;
        Ok(Self { socket, reach, signals, runner: getppid() })
    }

    /// Runs programs until the socket closes.
    pub(super) fn serve(mut self) -> io::Result<()> {
        loop {
            // Any other order was meant for a program that has ended since.
            if let Order::Launch(launch, start) = wire::receive_order(&self.socket)? {
                let written = self.run(&launch, start)?;
                if written > 16 << 10 {
                    return_free_memory();
                }
            }
        }
    }

    /// Returns how many bytes of output it handled.
    fn run(&mut self, launch: &Launch, start: Start) -> io::Result<usize> {
        let watch = Watch::start(launch, start, self.reach);
        // If the runner is dead, the watch finds that out too, and ends the tree.
        let _ = wire::send_start(&self.socket, watch.as_ref().map(|watch| watch.tree.root));
        let Ok(mut watch) = watch else { return Ok(0) };
        let is_gone = self.follow(&mut watch) || self.kill(&mut watch);
        let exit = watch.into_exit();
        wire::send_exit(&self.socket, &exit, is_gone)?;
        Ok(exit.output.len() + exit.errors.len())
    }

    /// Until the program ends or must be killed. Returns whether the whole tree is gone.
    fn follow(&mut self, watch: &mut Watch) -> bool {
        loop {
            let (orders, signals) = (self.socket.as_fd(), self.signals.get_read().as_fd());
            let sources =
                [Some(orders), Some(signals), watch.output.source(), watch.errors.source()];
            let [has_order, has_signal, has_output, has_errors] =
                wire::readable(sources, watch.time_to_next_duty());
            if has_signal {
                self.pass_signals_on();
            }
            let is_gone = watch.reap();
            // After SIGTERM a wrapper dies at once, while the solver below it may still be printing.
            if is_gone || watch.tree.end.is_some() && watch.kill_at.is_none() {
                return is_gone;
            }
            if has_output {
                watch.output.read();
            }
            if has_errors {
                watch.errors.read();
                watch.errors.trim();
            }
            if has_order {
                watch.obey(wire::receive_order(&self.socket).unwrap_or(Order::Kill));
            }
            if watch.must_die() {
                return false;
            }
        }
    }

    /// Returns whether the whole tree is gone. Each round reaches what was forked during the last.
    fn kill(&mut self, watch: &mut Watch) -> bool {
        let began = Instant::now();
        loop {
            watch.tree.signal(Signal::KILL);
            // The rest of a mere group are not ours to reap, and may stay as zombies for long.
            if watch.reap() || self.reach == Reach::Group && watch.tree.end.is_some() {
                return true;
            } else if began.elapsed() > LAST_RITES {
                return false;
            }
            wire::readable([Some(self.signals.get_read().as_fd())], RECHECK);
            self.pass_signals_on();
        }
    }

    fn pass_signals_on(&mut self) {
        let signals = self.signals.pending().filter(|signal| PASSED_ON.contains(signal));
        for signal in signals.filter_map(Signal::from_named_raw) {
            if let Some(runner) = self.runner.filter(|&runner| getppid() == Some(runner)) {
                let _ = kill_process(runner, signal);
            }
        }
    }
}

/// The next program's peak memory starts from what the keeper holds.
fn return_free_memory() {
    // SAFETY: it touches only memory that has been freed.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0)
    };
}

/// One program's run. Its times are ages: running time since the start.
struct Watch<'a> {
    launch: &'a Launch,
    tree: Tree,
    output: Capture,
    errors: Capture,
    /// None where the tree cannot be found.
    gauge: Option<Gauge>,
    /// Moved forward by each pause.
    started: Instant,
    paused: Option<Instant>,
    /// Why the keeper is ending it.
    verdict: Option<Cause>,
    kill_at: Option<Duration>,
    ended_at: Option<Duration>,
}

impl<'a> Watch<'a> {
    fn start(launch: &'a Launch, start: Start, reach: Reach) -> io::Result<Self> {
        let ((output, output_end), (errors, errors_end)) = (Capture::new()?, Capture::new()?);
        let started = Instant::now();
        let tree = Tree::start(launch, start, reach, [output_end, errors_end])?;
        let gauge = (reach == Reach::Descendants).then(Gauge::new);
        let (paused, verdict, kill_at, ended_at) = (None, None, None, None);
        Ok(Self {
            launch,
            tree,
            output,
            errors,
            gauge,
            started,
            paused,
            verdict,
            kill_at,
            ended_at,
        })
    }

    fn age(&self) -> Duration {
        self.paused.unwrap_or_else(Instant::now) - self.started
    }

    fn time_to_next_duty(&self) -> Duration {
        if self.paused.is_some() {
            return Duration::MAX;
        }
        let look = self.gauge.as_ref().map_or(self.age() + 2 * RECHECK, |gauge| gauge.due);
        let deadline = self.kill_at.or(self.launch.time_limit).unwrap_or(Duration::MAX);
        look.min(deadline).saturating_sub(self.age())
    }

    /// Returns whether the whole tree is gone.
    fn reap(&mut self) -> bool {
        let is_gone = self.tree.reap();
        if self.tree.end.is_some() && self.ended_at.is_none() {
            self.ended_at = Some(self.age());
        }
        is_gone
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Stop => self.warn(Cause::Stopped),
            Order::Kill | Order::Launch(..) => {
                self.verdict.get_or_insert(Cause::Stopped);
                self.kill_at = Some(Duration::ZERO);
            }
            Order::Pause => {
                self.tree.freeze();
                self.paused.get_or_insert_with(Instant::now);
            }
            Order::Resume => {
                self.started += self.paused.take().map_or(Duration::ZERO, |since| since.elapsed());
                self.tree.signal(Signal::CONT);
            }
        }
    }

    /// Sends SIGTERM, once.
    fn warn(&mut self, cause: Cause) {
        if self.verdict.is_none() {
            self.tree.signal(Signal::TERM);
            (self.verdict, self.kill_at) = (Some(cause), Some(self.age() + LAST_WORDS));
        }
    }

    /// Holds the tree to its limits.
    fn must_die(&mut self) -> bool {
        let age = self.age();
        if self.launch.time_limit.is_some_and(|limit| age >= limit) {
            self.warn(Cause::OverTime);
        }
        if let Some(gauge) = self.gauge.as_mut().filter(|gauge| age >= gauge.due) {
            gauge.look(age);
        }
        self.excess().is_some() || self.kill_at.is_some_and(|time| age >= time)
    }

    fn peak_bytes(&self) -> u64 {
        self.tree.largest_bytes.max(self.gauge.as_ref().map_or(0, |gauge| gauge.peak))
    }

    fn excess(&self) -> Option<Cause> {
        // Without a gauge the peak may be the runner's own, handed down through `fork`.
        let limit = self.launch.memory_limit.filter(|_| self.gauge.is_some());
        if self.output.is_flooded() {
            Some(Cause::TooMuchOutput)
        } else {
            limit.filter(|&limit| self.peak_bytes() > limit).map(|_| Cause::OverMemory)
        }
    }

    fn into_exit(mut self) -> Exit {
        self.output.drain();
        self.errors.drain();
        let cause = self.excess().or(self.verdict).or(self.tree.end).unwrap_or(Cause::Stopped);
        let wall = self.ended_at.unwrap_or_else(|| self.age());
        let usage = Usage { wall, cpu: self.tree.cpu, peak_bytes: self.peak_bytes() };
        Exit { cause, output: self.output.into_start(), errors: self.errors.into_ends(), usage }
    }
}
