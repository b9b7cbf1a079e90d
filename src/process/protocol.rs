//! The messages on a supervisor's socket.
//!
//! A launch is answered by `CannotStart`, or by `Started`, any number of `Echo` and one `Ended`. No
//! other request is answered. Messages are read without a buffer, so that `poll` sees every one.

use std::env;
use std::io::{self, BufWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::types::{Exit, Launch};

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Request {
    Launch(Box<Launch>),
    /// SIGTERM, and SIGKILL after the grace period.
    Stop,
    Kill,
    Pause,
    Resume,
    /// Starts or ends a hold. During one, the time limit is paused and the tree may outlive the
    /// program.
    Hold(bool),
}

impl Request {
    /// Makes the paths absolute, since the supervisor's working directory may be out of date.
    pub(super) fn launch(launch: &Launch) -> Self {
        let here = env::current_dir().ok();
        let absolute = |path: &PathBuf| here.as_ref().map_or(path.clone(), |it| it.join(path));
        Self::Launch(Box::new(Launch {
            folder: launch.folder.as_ref().map(absolute).or_else(|| here.clone()),
            input: launch.input.as_ref().map(absolute),
            ..launch.clone()
        }))
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Reply {
    /// A supervisor process's first message.
    Ready {
        version: String,
        adopts_orphans: bool,
    },
    /// The program's process id.
    Started(i32),
    /// The system's error number.
    CannotStart(i32),
    /// A piece of standard error, for `Launch::echo_errors`.
    Echo(Vec<u8>),
    Ended {
        exit: Exit,
        is_tree_gone: bool,
    },
}

/// Writes two lengths, the message in postcard's format, and `attachment`: bytes that may be too
/// many to encode and copy.
pub(super) fn send(
    socket: &UnixStream,
    message: &impl Serialize,
    attachment: &[u8],
) -> io::Result<()> {
    let message = postcard::to_stdvec(message).map_err(io::Error::other)?;
    let lengths = [message.len(), attachment.len()].map(usize::to_ne_bytes);
    // A short message goes in one write, which wakes its reader once.
    let mut writer = BufWriter::with_capacity(64 << 10, socket);
    [lengths.as_flattened(), &message, attachment]
        .iter()
        .try_for_each(|it| writer.write_all(it))?;
    writer.flush()
}

/// The next message and its attachment, or None after `wait`. Fails if the other side has gone.
pub(super) fn receive<T: DeserializeOwned>(
    mut socket: &UnixStream,
    wait: Duration,
) -> io::Result<Option<(T, Vec<u8>)>> {
    let began = Instant::now();
    // A blocking `read` would also be woken, for nothing, whenever the other side reads.
    while ready([Some((socket.as_fd(), PollFlags::IN))], wait.saturating_sub(began.elapsed()))
        == [false]
    {
        if began.elapsed() >= wait {
            return Ok(None);
        }
    }
    let mut lengths = [[0; size_of::<usize>()]; 2];
    socket.read_exact(lengths.as_flattened_mut())?;
    let [mut message, mut attachment] = lengths.map(|it| vec![0; usize::from_ne_bytes(it)]);
    socket.read_exact(&mut message)?;
    socket.read_exact(&mut attachment)?;
    Ok(Some((postcard::from_bytes(&message).map_err(io::Error::other)?, attachment)))
}

/// Which of `sources` are ready or closed, after at most `wait`. A signal ends the wait early.
pub(super) fn ready<const N: usize>(
    sources: [Option<(BorrowedFd, PollFlags)>; N],
    wait: Duration,
) -> [bool; N] {
    let asked = sources.iter().flatten().map(|&(fd, flags)| PollFd::from_borrowed_fd(fd, flags));
    let mut asked: Vec<_> = asked.collect();
    // Some systems count the wait in 32 bits of milliseconds.
    let wait = Timespec::try_from(wait.min(Duration::from_secs(86_400))).unwrap_or_default();
    let _ = poll(&mut asked, Some(&wait));
    let mut answers = asked.iter().map(|it| !it.revents().is_empty());
    sources.map(|source| source.is_some() && answers.next() == Some(true))
}
