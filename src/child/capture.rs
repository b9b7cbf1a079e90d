//! Reads a program's pipes, and keeps a bounded part of each.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, BorrowedFd};

/// The most standard output that a program may write.
pub(super) const MAX_OUTPUT: usize = 64 << 20;
/// How much is kept of the start of standard error, where a solver states facts about its task.
pub(super) const HEAD: usize = 16 << 10;
/// How much is kept of its end, where the score or the cause of a crash is.
pub(super) const TAIL: usize = 64 << 10;
/// A cut moves by up to this much to fall between lines, since half a number reads as another.
const LONG_LINE: usize = 1 << 10;
const BLOCK: u64 = 64 << 10;

/// The reading end of a pipe, and what has come through it.
pub(super) struct Capture {
    /// None once it has closed.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
    left_out: usize,
}

impl Capture {
    pub(super) fn new() -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        Ok((Self { pipe: Some(reader), bytes: Vec::new(), left_out: 0 }, writer))
    }

    pub(super) fn source(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().map(AsFd::as_fd)
    }

    /// Reads at most one block, so that a flood cannot starve the clock. Says if there may be more.
    pub(super) fn read(&mut self) -> bool {
        let Some(pipe) = self.pipe.as_ref().filter(|_| !self.is_flooded()) else { return false };
        match pipe.take(BLOCK).read_to_end(&mut self.bytes) {
            Ok(length) if length as u64 == BLOCK => return true,
            Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {}
            _ => self.pipe = None,
        }
        false
    }

    /// Reads what is left. The bound is for a writer that could not be ended.
    pub(super) fn drain(&mut self) {
        (0..64).all(|_| self.read());
    }

    pub(super) fn is_flooded(&self) -> bool {
        self.bytes.len() > MAX_OUTPUT
    }

    /// Forgets the middle, once there is enough of it to pay for the move.
    pub(super) fn trim(&mut self) {
        if self.bytes.len() > HEAD + 4 * TAIL {
            self.left_out += self.bytes.drain(HEAD..self.bytes.len() - TAIL).len();
        }
    }

    pub(super) fn into_start(mut self) -> Vec<u8> {
        self.bytes.truncate(MAX_OUTPUT);
        self.bytes
    }

    /// The start and the end, with a line in place of the middle.
    pub(super) fn into_ends(self) -> Vec<u8> {
        let length = self.bytes.len() + self.left_out;
        if length <= HEAD + TAIL {
            return self.bytes;
        }
        let (head, tail) = (&self.bytes[..HEAD], &self.bytes[self.bytes.len() - TAIL..]);
        let is_break = |&byte: &u8| byte == b'\n';
        let head =
            &head[..HEAD - head.iter().rev().take(LONG_LINE).position(is_break).unwrap_or(0)];
        let tail = &tail[tail.iter().take(LONG_LINE).position(is_break).map_or(0, |at| at + 1)..];
        let gap = if head.ends_with(b"\n") { "" } else { "\n" };
        let note = format!("{gap}[{} bytes left out]\n", length - head.len() - tail.len());
        [head, note.as_bytes(), tail].concat()
    }
}
