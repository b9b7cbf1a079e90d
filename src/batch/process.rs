//! Runs a program that may hang, flood its output or leave children behind.
//!
//! It gets a process group of its own, and the whole group is ended however the program ends.

use std::io::{self, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, fs, mem, thread};

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use crate::base::decode;
use crate::solve::Cancel;
use crate::store::MAX_FILE_BYTES;

/// How much of the end of standard error is kept.
const STDERR_BYTES: usize = 64 << 10;
/// Between looks at the cancel flag and at the size of the output.
const POLL: Duration = Duration::from_millis(20);
/// Between SIGTERM and SIGKILL: time enough to print an answer.
const LAST_WORDS: Duration = Duration::from_millis(100);
/// How long to wait for a pipe held open by a child that has left the group.
const PIPE_GRACE: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Exited(i32),
    Signalled(i32),
    OutOfTime,
    Cancelled,
    Flooded,
}

/// Reads on from "the solver" or "the judge".
impl fmt::Display for End {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            End::Exited(code) => write!(out, "exited with code {code}"),
            End::Signalled(signal) => match signal_hook::low_level::signal_name(*signal) {
                Some(name) => write!(out, "was killed by {name}"),
                None => write!(out, "was killed by signal {signal}"),
            },
            End::OutOfTime => write!(out, "reached the time limit"),
            End::Cancelled => write!(out, "was stopped with the run"),
            End::Flooded => {
                write!(out, "wrote more than the limit of {} MiB", MAX_FILE_BYTES >> 20)
            }
        }
    }
}

pub(super) struct Finished {
    pub(super) end: End,
    pub(super) stdout: Vec<u8>,
    /// Only the end, where the cause of a crash is.
    pub(super) stderr: Vec<u8>,
}

impl Finished {
    /// A colon and the last line of standard error, or nothing.
    pub(super) fn last_error(&self) -> String {
        last_line(&self.stderr).unwrap_or_default()
    }

    /// The same, or else the last line of standard output.
    pub(super) fn last_words(&self) -> String {
        last_line(&self.stderr).or_else(|| last_line(&self.stdout)).unwrap_or_default()
    }
}

fn last_line(output: &[u8]) -> Option<String> {
    let text = decode(&output[output.len().saturating_sub(STDERR_BYTES)..]);
    text.lines().map(str::trim).rfind(|line| !line.is_empty()).map(|line| format!(": {line:.200}"))
}

/// Runs `command` until it exits, `deadline` passes, `cancel` has been set for its grace, or its
/// output or the `watched` file passes the size limit.
pub(super) fn run(
    mut command: Command,
    mut deadline: Instant,
    (cancel, grace): (&Cancel, Duration),
    watched: &Path,
) -> io::Result<Finished> {
    command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
    die_with_this_thread(&mut command);
    let mut group = Group(command.spawn()?);
    let stdout = Drain::start(group.0.stdout.take().expect("piped above"), keep_head)?;
    let stderr = Drain::start(group.0.stderr.take().expect("piped above"), keep_tail)?;
    let exited = group.watch()?;
    let is_flooded = || {
        let written = fs::metadata(watched).map_or(0, |file| file.len());
        written.max(stdout.length() as u64) > MAX_FILE_BYTES
    };
    let mut overdue = End::OutOfTime;
    let stopped = loop {
        let now = Instant::now();
        if cancel.is_cancelled() && deadline > now + grace {
            (deadline, overdue) = (now + grace, End::Cancelled);
        }
        let wake = deadline.min(now + POLL);
        if exited.recv_deadline(wake) == Err(RecvTimeoutError::Disconnected) {
            break None;
        } else if is_flooded() {
            break Some(End::Flooded);
        } else if wake == deadline {
            group.signal(Signal::TERM);
            let _ = exited.recv_timeout(LAST_WORDS);
            break Some(overdue);
        }
    };
    let end = group.end()?;
    let pipes_closed = Instant::now() + PIPE_GRACE;
    let (stdout, mut stderr) = (stdout.finish(pipes_closed), stderr.finish(pipes_closed));
    stderr.drain(..stderr.len().saturating_sub(STDERR_BYTES));
    let end =
        if stdout.len() as u64 > MAX_FILE_BYTES { End::Flooded } else { stopped.unwrap_or(end) };
    Ok(Finished { end, stdout, stderr })
}

/// After `kill -9` of the runner nobody is left to hold the deadline.
#[cfg(target_os = "linux")]
fn die_with_this_thread(command: &mut Command) {
    let request = || Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?);
    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(request) };
}

#[cfg(not(target_os = "linux"))]
fn die_with_this_thread(_: &mut Command) {}

/// A process group, named by its leader. The leader is reaped last, so the id cannot be reused
/// while signals may still be sent to it.
struct Group(Child);

impl Group {
    /// A channel that disconnects when the leader has exited.
    fn watch(&self) -> io::Result<Receiver<()>> {
        let leader = Pid::from_child(&self.0);
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        in_background(move || while let Err(Errno::INTR) = waitid(WaitId::Pid(leader), options) {})
    }

    fn signal(&self, signal: Signal) {
        // It fails only if the group is empty already.
        let _ = kill_process_group(Pid::from_child(&self.0), signal);
    }

    fn end(mut self) -> io::Result<End> {
        self.signal(Signal::KILL);
        // The leader may have moved to another group.
        self.0.kill()?;
        let status = self.0.wait()?;
        Ok(status.code().map_or(End::Signalled(status.signal().unwrap_or(0)), End::Exited))
    }
}

/// Reads a pipe on a thread of its own, so that the program never blocks on it.
struct Drain {
    bytes: Arc<Mutex<Vec<u8>>>,
    closed: Receiver<()>,
}

impl Drain {
    fn start(
        mut pipe: impl Read + Send + 'static,
        keep: fn(&mut Vec<u8>, &[u8]),
    ) -> io::Result<Self> {
        let bytes = Arc::new(Mutex::default());
        let shared = Arc::downgrade(&bytes);
        let closed = in_background(move || {
            let mut block = [0; 16 << 10];
            while let (Ok(length @ 1..), Some(bytes)) = (pipe.read(&mut block), shared.upgrade()) {
                keep(&mut bytes.lock().unwrap_or_else(PoisonError::into_inner), &block[..length]);
            }
        })?;
        Ok(Self { bytes, closed })
    }

    fn length(&self) -> usize {
        self.bytes.lock().unwrap_or_else(PoisonError::into_inner).len()
    }

    fn finish(self, deadline: Instant) -> Vec<u8> {
        let _ = self.closed.recv_deadline(deadline);
        mem::take(&mut self.bytes.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Keeps one byte past the limit, which shows that it was passed.
fn keep_head(kept: &mut Vec<u8>, more: &[u8]) {
    let room = MAX_FILE_BYTES as usize + 1 - kept.len();
    kept.extend(&more[..more.len().min(room)]);
}

fn keep_tail(kept: &mut Vec<u8>, more: &[u8]) {
    if kept.len() > 2 * STDERR_BYTES {
        kept.drain(..kept.len() - STDERR_BYTES);
    }
    kept.extend(more);
}

/// Starts a thread, and returns a channel that disconnects when it ends.
fn in_background(work: impl FnOnce() + Send + 'static) -> io::Result<Receiver<()>> {
    let (running, ended) = bounded(0);
    thread::Builder::new().stack_size(128 << 10).spawn(move || {
        work();
        drop(running);
    })?;
    Ok(ended)
}
