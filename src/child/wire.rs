//! What passes over a keeper's socket.
//!
//! A launch is answered by a start and, if that went well, by an exit. No other order is answered.
//! A message is a length and a body, and is read without a buffer so that `poll` tells the truth.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::Pid;

use super::tree::Start;
use super::{Cause, Exit, Launch, Usage};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Order {
    Launch(Launch, Start),
    Stop,
    Kill,
    Pause,
    Resume,
}

/// Which of `sources` can be read or have closed, after at most `wait`. A signal cuts it short.
pub(super) fn readable<const N: usize>(
    sources: [Option<BorrowedFd>; N],
    wait: Duration,
) -> [bool; N] {
    let asked = sources.iter().flatten().map(|&it| PollFd::from_borrowed_fd(it, PollFlags::IN));
    let mut asked: Vec<_> = asked.collect();
    // Some systems count the wait in 32 bits of milliseconds.
    let wait = Timespec::try_from(wait.min(Duration::from_secs(86_400))).unwrap_or_default();
    let _ = poll(&mut asked, Some(&wait));
    let mut answers = asked.iter().map(|it| !it.revents().is_empty());
    sources.map(|source| source.is_some() && answers.next() == Some(true))
}

pub(super) fn send_order(socket: &UnixStream, order: &Order) -> io::Result<()> {
    let mut message = Draft::new();
    match order {
        Order::Stop => message.number(0),
        Order::Kill => message.number(1),
        Order::Pause => message.number(2),
        Order::Resume => message.number(3),
        Order::Launch(launch, start) => {
            message.number(if *start == Start::Exact { 4 } else { 5 });
            message.launch(launch);
        }
    }
    message.send(socket)
}

pub(super) fn receive_order(socket: &UnixStream) -> io::Result<Order> {
    let mut message = Received::from(socket)?;
    Ok(match message.number()? {
        0 => Order::Stop,
        1 => Order::Kill,
        2 => Order::Pause,
        3 => Order::Resume,
        4 => Order::Launch(message.launch()?, Start::Exact),
        _ => Order::Launch(message.launch()?, Start::Quick),
    })
}

/// Tells the program's process group, or why there is none.
pub(super) fn send_start(socket: &UnixStream, start: Result<Pid, &io::Error>) -> io::Result<()> {
    let mut message = Draft::new();
    message.number(start.map_or(0, |group| group.as_raw_pid() as u64));
    // Only a zero byte in a word fails without a number from the system.
    message.number(start.err().map_or(0, |it| it.raw_os_error().unwrap_or(libc::EINVAL)) as u64);
    message.send(socket)
}

/// The outer error is the socket's.
pub(super) fn receive_start(socket: &UnixStream) -> io::Result<io::Result<Pid>> {
    let mut message = Received::from(socket)?;
    let (group, error) = (message.number()? as i32, message.number()? as i32);
    Ok(Pid::from_raw(group).ok_or_else(|| io::Error::from_raw_os_error(error)))
}

pub(super) fn send_exit(mut socket: &UnixStream, exit: &Exit, is_gone: bool) -> io::Result<()> {
    let (cause, code) = match exit.cause {
        Cause::Exited(code) => (0, code),
        Cause::Signalled(signal) => (1, signal),
        Cause::OverTime => (2, 0),
        Cause::OverMemory => (3, 0),
        Cause::TooMuchOutput => (4, 0),
        Cause::Stopped => (5, 0),
    };
    let mut message = Draft::new();
    message.number(cause);
    message.number(code as u64);
    message.time(exit.usage.wall);
    message.time(exit.usage.cpu);
    message.number(exit.usage.peak_bytes);
    message.number(is_gone.into());
    message.bytes(&exit.errors);
    // The output follows the message, so that neither side holds it twice.
    message.number(exit.output.len() as u64);
    message.send(socket)?;
    socket.write_all(&exit.output)
}

/// The exit, and whether every member of the tree is gone.
pub(super) fn receive_exit(socket: &UnixStream) -> io::Result<(Exit, bool)> {
    let mut message = Received::from(socket)?;
    let cause = match (message.number()?, message.number()? as i32) {
        (0, code) => Cause::Exited(code),
        (1, signal) => Cause::Signalled(signal),
        (2, _) => Cause::OverTime,
        (3, _) => Cause::OverMemory,
        (4, _) => Cause::TooMuchOutput,
        _ => Cause::Stopped,
    };
    let usage =
        Usage { wall: message.time()?, cpu: message.time()?, peak_bytes: message.number()? };
    let (is_gone, errors) = (message.number()? != 0, message.bytes()?);
    let output = read_bytes(socket, message.number()?)?;
    Ok((Exit { cause, output, errors, usage }, is_gone))
}

/// A message that is being written. It starts with room for its length.
struct Draft(Vec<u8>);

impl Draft {
    fn new() -> Self {
        Self(vec![0; 8])
    }

    fn number(&mut self, number: u64) {
        self.0.extend(number.to_ne_bytes());
    }

    fn time(&mut self, time: Duration) {
        self.number(time.as_nanos().try_into().unwrap_or(u64::MAX));
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.0.extend(bytes);
    }

    fn text(&mut self, text: &impl AsRef<OsStr>) {
        self.bytes(text.as_ref().as_bytes());
    }

    fn list<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.number(items.len() as u64);
        items.iter().for_each(|item| write(self, item));
    }

    fn launch(&mut self, launch: &Launch) {
        self.text(&launch.program);
        self.list(&launch.arguments, Self::text);
        self.list(launch.folder.as_slice(), Self::text);
        self.list(&launch.environment, |message, (name, value)| {
            message.text(name);
            message.text(value);
        });
        self.list(launch.input.as_slice(), Self::text);
        self.list(launch.time_limit.as_slice(), |message, &limit| message.time(limit));
        self.list(launch.memory_limit.as_slice(), |message, &limit| message.number(limit));
    }

    fn send(mut self, mut socket: &UnixStream) -> io::Result<()> {
        let length = self.0.len() as u64 - 8;
        self.0[..8].copy_from_slice(&length.to_ne_bytes());
        socket.write_all(&self.0)
    }
}

struct Received(io::Cursor<Vec<u8>>);

impl Received {
    fn from(socket: &UnixStream) -> io::Result<Self> {
        Ok(Self(io::Cursor::new(read_bytes(socket, read_number(socket)?)?)))
    }

    fn number(&mut self) -> io::Result<u64> {
        read_number(&mut self.0)
    }

    fn time(&mut self) -> io::Result<Duration> {
        self.number().map(Duration::from_nanos)
    }

    fn bytes(&mut self) -> io::Result<Vec<u8>> {
        let length = self.number()?;
        read_bytes(&mut self.0, length)
    }

    fn text(&mut self) -> io::Result<OsString> {
        self.bytes().map(OsString::from_vec)
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> io::Result<T>) -> io::Result<Vec<T>> {
        (0..self.number()?).map(|_| read(self)).collect()
    }

    fn launch(&mut self) -> io::Result<Launch> {
        Ok(Launch {
            program: self.text()?,
            arguments: self.list(Self::text)?,
            folder: self.list(Self::text)?.pop().map(PathBuf::from),
            environment: self.list(|message| Ok((message.text()?, message.text()?)))?,
            input: self.list(Self::text)?.pop().map(PathBuf::from),
            time_limit: self.list(Self::time)?.pop(),
            memory_limit: self.list(Self::number)?.pop(),
        })
    }
}

fn read_number(mut source: impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    source.read_exact(&mut bytes).map(|()| u64::from_ne_bytes(bytes))
}

fn read_bytes(mut source: impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length as usize];
    source.read_exact(&mut bytes).map(|()| bytes)
}
