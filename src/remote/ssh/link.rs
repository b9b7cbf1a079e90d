//! One login to a host, whose input and output never block the caller.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process_group};
use serde::{Deserialize, Serialize};

use crate::program::last_line;
use crate::remote::engine::detached;
use crate::remote::heartbeat::LONGEST_SILENCE;

/// How to run a command on a host.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Login {
    /// A shell command, to which the host and the command are added. None for this machine.
    pub(super) ssh: Option<String>,
    pub(super) host: String,
    /// Where that command starts.
    pub(super) folder: OsString,
}

pub(super) struct Link {
    process: Child,
    input: Option<Sender<Box<dyn Read + Send>>>,
    lines: Receiver<Vec<u8>>,
    errors: Option<JoinHandle<Vec<u8>>>,
    /// When bytes last came, or a part of something large last went.
    active: Arc<Mutex<Instant>>,
}

pub(super) enum Received {
    Line(Vec<u8>),
    Nothing,
    /// With the cause. The link is then closed.
    Ended(String),
}

impl Link {
    /// `command` must mean the same in every login shell.
    pub(super) fn open(login: &Login, command: &str) -> io::Result<Self> {
        let mut shell = detached("sh");
        match &login.ssh {
            Some(ssh) => shell.args(["-c", &format!("{ssh} \"$@\""), "ssh", &login.host, command]),
            None => shell.args(["-c", command]),
        };
        shell.current_dir(&login.folder).stdin(Stdio::piped());
        let mut process = shell.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take()).zip(process.stderr.take());
        let ((stdin, stdout), mut stderr) = pipes.expect("they were asked for");
        let ((input, unsent), (received, lines)) =
            (unbounded::<Box<dyn Read + Send>>(), unbounded());
        let active = Arc::new(Mutex::new(Instant::now()));
        let (mut stdin, stdout) = (Watched(stdin, active.clone()), Watched(stdout, active.clone()));
        thread::spawn(move || {
            unsent.iter().try_for_each(|mut it| io::copy(&mut it, &mut stdin).map(drop))
        });
        thread::spawn(move || {
            BufReader::new(stdout)
                .split(b'\n')
                .map_while(Result::ok)
                .try_for_each(|it| received.send(it))
        });
        let errors = thread::spawn(move || {
            let mut errors = Vec::new();
            let _ = stderr.read_to_end(&mut errors);
            errors
        });
        Ok(Self { process, input: Some(input), lines, errors: Some(errors), active })
    }

    pub(super) fn send(&self, bytes: Vec<u8>) {
        self.send_from(io::Cursor::new(bytes));
    }

    pub(super) fn send_from(&self, source: impl Read + Send + 'static) {
        // If the other side has gone, `receive` finds out.
        let _ = self.input.as_ref().map(|input| input.send(Box::new(source)));
    }

    /// The other side reads to the end of what has been sent.
    pub(super) fn close_input(&mut self) {
        self.input = None;
    }

    pub(super) fn receive(&mut self, wait: Duration) -> Received {
        let lack = match self.lines.recv_timeout(wait) {
            Ok(line) => return Received::Line(line),
            Err(RecvTimeoutError::Timeout) if self.active.lock().elapsed() < LONGEST_SILENCE => {
                return Received::Nothing;
            }
            Err(RecvTimeoutError::Timeout) => {
                format!("no reply for {} s", LONGEST_SILENCE.as_secs())
            }
            Err(RecvTimeoutError::Disconnected) => "the connection has closed".into(),
        };
        // ssh prints its reason before it exits. A master connection may keep the pipe open.
        let (errors, deadline) = (self.errors.take(), Instant::now() + Duration::from_millis(500));
        while errors.as_ref().is_some_and(|it| !it.is_finished()) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(5));
        }
        let errors = errors.filter(JoinHandle::is_finished).and_then(|it| it.join().ok());
        Received::Ended(lack + &errors.and_then(|it| last_line(&it)).unwrap_or_default())
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::TERM);
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// A pipe that notes when it makes progress.
struct Watched<T>(T, Arc<Mutex<Instant>>);

/// Smaller writes, such as heartbeats, go into a buffer even when the link is cut.
const LARGE_WRITE: usize = 4096;

impl<T: Read> Read for Watched<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|_| *self.1.lock() = Instant::now())
    }
}

impl<T: Write> Write for Watched<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(&bytes[..bytes.len().min(16 * LARGE_WRITE)])?;
        if written >= LARGE_WRITE {
            *self.1.lock() = Instant::now();
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
