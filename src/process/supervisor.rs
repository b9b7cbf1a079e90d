//! A supervisor's event loop. It runs one program at a time, until that program's tree is gone.
//!
//! While a program runs, the loop blocks only in `poll`, so a slow caller cannot delay a limit.

use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};
use std::{io, mem, process, ptr};

use rustix::event::PollFlags;
use rustix::process::{Pid, Signal, getppid, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;

use super::capture::{BLOCK, DRAIN};
use super::platform;
use super::protocol::{self, Reply, Request};
use super::spawn::{Method, Mode};
use super::types::{Exit, Launch};
use super::watch::Watch;

/// The name in `ps`. It lacks the word "runner", so that `pkill -9 runner` leaves it to clean up.
pub(super) const NAME: &str = "supervisor";
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// How long to wait for processes that SIGKILL does not end: another user's, or one stuck on a disk.
const KILL_TIMEOUT: Duration = Duration::from_secs(2);
/// How often to look for killed processes whose end sends the supervisor no SIGCHLD.
const KILL_INTERVAL: Duration = Duration::from_millis(5);
/// The most standard error in one `Echo`. A socket that polls as writable has room for this much.
const ECHO_BYTES: u64 = 1 << 10;
/// How long a quickly started program runs before its pipes are first read, to save wake-ups.
const HEAD_START: Duration = Duration::from_millis(2);
const PIPE_BYTES: usize = 64 << 10;
/// For programs this quick, `fork` is a large part of the cost, and memory matters little.
const INSTANT: Duration = Duration::from_millis(4);
/// After this many such programs in a row, the next is expected to be one too.
const INSTANT_STREAK: u64 = 4;
/// Signals that are passed on to the runner, since a program that signals its parent means the
/// runner.
const FORWARDED: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

/// The `main` of a supervisor process, whose standard input is its socket.
pub(super) fn run_as_process(adopts_orphans: bool) -> ! {
    let run = || {
        let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        platform::prepare_supervisor(NAME);
        let mode = if adopts_orphans { Mode::Subreaper } else { Mode::Process };
        let service = Service::new(socket, mode)?;
        service.send(&Reply::Ready { version: VERSION.into(), adopts_orphans })?;
        service.serve()
    };
    process::exit(run().is_err().into())
}

/// Whether `signal` is ignored. `nohup` works by ignoring a signal, which a handler would undo.
pub(crate) fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

pub(super) struct Service {
    socket: UnixStream,
    mode: Mode,
    signals: SignalDelivery<UnixStream, SignalOnly>,
    runner: Option<Pid>,
    /// How many measured programs in a row have used less CPU time than [`INSTANT`].
    instant_streak: u64,
    /// Whether any program has written more than a pipe holds, so that a head start would block it.
    has_filled_pipe: bool,
}

impl Service {
    pub(super) fn new(socket: UnixStream, mode: Mode) -> io::Result<Self> {
        // A supervisor must outlive its tree. Programs inherit an ignored signal, but no handler.
        let forwarded = FORWARDED.into_iter().filter(|&it| mode != Mode::Thread && !is_ignored(it));
        let (read, write) = UnixStream::pair()?;
        let signals =
            SignalDelivery::with_pipe(read, write, SignalOnly, forwarded.chain([SIGCHLD]))?;
        Ok(Self {
            socket,
            mode,
            signals,
            runner: getppid(),
            instant_streak: 0,
            has_filled_pipe: false,
        })
    }

    /// Runs programs until the socket closes.
    pub(super) fn serve(mut self) -> io::Result<()> {
        while let Ok(Some((request, _))) = protocol::receive(&self.socket, Duration::MAX) {
            // Any other request was meant for a program that has ended since.
            if let Request::Launch(launch) = request {
                self.run(&launch)?;
            }
        }
        Ok(())
    }

    fn send(&self, reply: &Reply) -> io::Result<()> {
        protocol::send(&self.socket, reply, &[])
    }

    fn run(&mut self, launch: &Launch) -> io::Result<()> {
        let needs_fork = launch.measure_memory && self.instant_streak < INSTANT_STREAK;
        let is_quick = self.mode == Mode::Subreaper && !needs_fork;
        let method = if is_quick { Method::PosixSpawn } else { Method::Fork };
        let mut watch = match Watch::start(launch, self.mode, method) {
            Ok(watch) => watch,
            // Only a zero byte in an argument fails without an error number.
            Err(it) => {
                return self.send(&Reply::CannotStart(it.raw_os_error().unwrap_or(libc::EINVAL)));
            }
        };
        // If the runner has died, `follow` finds that too, and the tree is ended.
        let _ = self.send(&Reply::Started(watch.tree.root.as_raw_pid()));
        if is_quick && !self.has_filled_pipe {
            // An instant program's output waits in the pipes, and wakes the supervisor only once.
            self.wait_for_signal(HEAD_START);
        }
        // Only a subreaper knows that nothing is left. A search can miss a process as it is forked.
        let is_tree_gone =
            (self.follow(&mut watch) && self.mode == Mode::Subreaper) || self.kill(&mut watch);
        watch.read_output(DRAIN);
        self.echo(launch, watch.read_errors(DRAIN));
        self.report(launch, watch.into_exit(), is_tree_gone)
    }

    /// Sends the exit, and prepares for the next program.
    fn report(&mut self, launch: &Launch, mut exit: Exit, is_tree_gone: bool) -> io::Result<()> {
        if launch.measure_memory {
            self.instant_streak =
                if exit.usage.cpu < INSTANT { self.instant_streak + 1 } else { 0 };
        }
        let is_large = exit.output.len() + exit.errors.len() > PIPE_BYTES;
        self.has_filled_pipe |= is_large;
        let output = mem::take(&mut exit.output);
        protocol::send(&self.socket, &Reply::Ended { exit, is_tree_gone }, &output)?;
        // The next program's peak memory starts from what the supervisor holds.
        drop(output);
        if is_large && self.mode != Mode::Thread {
            platform::trim_heap();
        }
        Ok(())
    }

    /// Runs until the program ends or must be killed. Returns whether the whole tree is gone.
    fn follow(&mut self, watch: &mut Watch) -> bool {
        let launch = watch.launch;
        loop {
            let (socket, readable) = (self.socket.as_fd(), |fd| (fd, PollFlags::IN));
            // While the caller takes no echo, standard error waits in its pipe.
            let room = Some((socket, PollFlags::OUT));
            let is_blocked =
                launch.echo_errors && protocol::ready([room], Duration::ZERO) == [false];
            let sources = [
                Some(readable(socket)),
                Some(readable(self.signals.get_read().as_fd())),
                watch.output.pipe().map(readable),
                if is_blocked { room } else { watch.errors.pipe().map(readable) },
            ];
            let [has_request, has_signal, has_output, has_errors] =
                protocol::ready(sources, watch.time_to_next_check());
            if has_signal {
                self.forward_signals();
            }
            let is_gone = watch.reap();
            // After SIGTERM a wrapper dies at once, while the solver below it may still be printing.
            if is_gone || watch.tree.end.is_some() && !watch.may_outlive_program() {
                return is_gone;
            }
            if has_output {
                watch.read_output(BLOCK);
            }
            if has_errors {
                let most = if launch.echo_errors { ECHO_BYTES } else { BLOCK };
                self.echo(launch, watch.read_errors(most));
                watch.errors.drop_middle();
            }
            if has_request {
                let request = protocol::receive(&self.socket, Duration::MAX).ok().flatten();
                watch.handle(request.map_or(Request::Kill, |(request, _)| request));
            }
            if watch.enforce_limits().is_break() {
                return false;
            }
        }
    }

    fn echo(&self, launch: &Launch, errors: &[u8]) {
        if launch.echo_errors && !errors.is_empty() {
            let _ = self.send(&Reply::Echo(errors.to_vec()));
        }
    }

    /// Returns whether the whole tree is gone. Each round reaches what was forked during the last.
    fn kill(&mut self, watch: &mut Watch) -> bool {
        let began = Instant::now();
        while began.elapsed() < KILL_TIMEOUT {
            watch.tree.signal(Signal::KILL);
            if watch.reap() {
                return true;
            }
            self.wait_for_signal(KILL_INTERVAL);
            self.forward_signals();
        }
        watch.reap()
    }

    fn wait_for_signal(&self, wait: Duration) {
        protocol::ready([Some((self.signals.get_read().as_fd(), PollFlags::IN))], wait);
    }

    fn forward_signals(&mut self) {
        let signals = self.signals.pending().filter(|signal| FORWARDED.contains(signal));
        for signal in signals.filter_map(Signal::from_named_raw) {
            let runner = self.runner.filter(|&runner| getppid() == Some(runner));
            runner.map(|runner| kill_process(runner, signal));
        }
    }
}
