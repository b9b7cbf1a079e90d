//! The relay: what a contest's tester starts in place of the solver.
//!
//! It is this executable under another name. It hands its standard input and output to a
//! supervisor, which starts the real solver on them, so no byte passes through the relay. It then
//! exits as the solver did. It keeps the pipes open until then, so a tester learns of a crash only
//! after the runner has.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::symlink;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::{env, process};

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use rustix::process::getppid;
use tempfile::TempDir;

use super::types::Cause;

/// Under this name, the executable is a relay.
const NAME: &str = "runner-solver-relay";
const SOCKET: &str = "socket";
/// Leaves room within the hundred bytes that a socket's path may have.
const LONGEST_ROOT: usize = 64;

/// A private folder with the relay, and the socket on which it asks for a solver.
pub(crate) struct RelayFolder {
    folder: TempDir,
    listener: UnixListener,
}

impl RelayFolder {
    pub(super) fn new(executable: &Path) -> io::Result<Self> {
        // Testers split their command at spaces, or give it to a shell.
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-".contains(byte);
        let usual = env::temp_dir();
        let bytes = usual.as_os_str().as_encoded_bytes();
        let fits = usual.is_absolute() && bytes.len() <= LONGEST_ROOT && bytes.iter().all(is_plain);
        let folder = TempDir::with_prefix_in("runner-", if fits { usual } else { "/tmp".into() })?;
        // To a tester, `/proc/self` is the tester.
        let executable = match executable.strip_prefix("/proc/self") {
            Ok(rest) => Path::new("/proc").join(process::id().to_string()).join(rest),
            Err(_) => executable.into(),
        };
        symlink(executable, folder.path().join(NAME))?;
        Ok(Self { listener: UnixListener::bind(folder.path().join(SOCKET))?, folder })
    }

    /// The one word that a tester is to run.
    pub(crate) fn command(&self) -> PathBuf {
        self.folder.path().join(NAME)
    }

    /// Readable when [`Self::accept`] would not wait.
    pub(super) fn as_fd(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }

    /// A relay that has started, and the path for [`streams_of`].
    pub(super) fn accept(&self) -> io::Result<(Relay, PathBuf)> {
        let (mut socket, mut id) = (self.listener.accept()?.0, [0; 4]);
        socket.read_exact(&mut id)?;
        Ok((Relay(socket), self.folder.path().join(u32::from_ne_bytes(id).to_string())))
    }
}

/// The runner's handle on a running relay.
pub(super) struct Relay(UnixStream);

impl Relay {
    /// Readable once the tester has killed the relay.
    pub(super) fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }

    /// Makes it exit as the solver did. Returns whether its tester was still there, or None if the
    /// tester had killed it.
    pub(super) fn finish(mut self, cause: Cause) -> Option<bool> {
        let code = match cause {
            Cause::Exited(code) => code,
            Cause::Signalled(signal) => 128 + signal,
            _ => 128 + libc::SIGKILL,
        };
        let mut has_parent = [0];
        self.0.write_all(&[code as u8]).and_then(|()| self.0.read_exact(&mut has_parent)).ok()?;
        Some(has_parent == [1])
    }
}

/// The standard input and output of the relay that listens at `path`. None if it has been killed.
pub(super) fn streams_of(path: &Path) -> Option<(OwnedFd, OwnedFd)> {
    let socket = UnixStream::connect(path).ok()?;
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    rustix::io::retry_on_intr(|| {
        recvmsg(&socket, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::empty())
    })
    .ok()?;
    let RecvAncillaryMessage::ScmRights(streams) = control.drain().next()? else { return None };
    let mut streams = streams.filter(|stream| fcntl_setfd(stream, FdFlags::CLOEXEC).is_ok());
    streams.next().zip(streams.next())
}

/// Does not return if this process was started as a relay.
pub(super) fn run_if_relay() {
    let own_path = PathBuf::from(env::args_os().next().unwrap_or_default());
    if let Some(folder) = own_path.parent().filter(|_| own_path.ends_with(NAME)) {
        process::exit(run(folder).map_or(1, i32::from));
    }
}

fn run(folder: &Path) -> io::Result<u8> {
    let (tester, id) = (getppid(), process::id());
    let listener = UnixListener::bind(folder.join(id.to_string()))?;
    let mut runner = UnixStream::connect(folder.join(SOCKET))?;
    runner.write_all(&id.to_ne_bytes())?;

    let (supervisor, input, output) = (listener.accept()?.0, io::stdin(), io::stdout());
    let streams = [input.as_fd(), output.as_fd()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&streams));
    sendmsg(&supervisor, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;

    let mut code = [0];
    runner.read_exact(&mut code)?;
    runner.write_all(&[(getppid() == tester).into()])?;
    Ok(code[0])
}
