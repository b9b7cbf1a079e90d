//! Reads a program's pipes without blocking, and keeps a bounded part of each.
//!
//! Each read has a size limit, so a flood of output cannot delay the checks of a program's limits.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, BorrowedFd};

/// The most to read at a time, so that a flood of output cannot delay the limits.
pub(super) const BLOCK: u64 = 64 << 10;
/// The most to read once a program has ended. The bound is for a writer that could not be killed.
pub(super) const DRAIN: u64 = 64 * BLOCK;
/// The most standard output that a program may write.
const MAX_OUTPUT: usize = 64 << 20;
/// How much is kept of the start of standard error, where a solver states facts about its task.
const HEAD: usize = 16 << 10;
/// How much is kept of its end, where the score or the cause of a crash is.
const TAIL: usize = 64 << 10;
/// A cut moves by up to this much to fall between lines, since a truncated number would be misread.
const LONG_LINE: usize = 1 << 10;

/// The reading end of a pipe, and what has come through it.
pub(super) struct Capture {
    /// None once it has closed.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
    /// How many bytes `drop_middle` has removed.
    dropped: usize,
}

impl Capture {
    pub(super) fn new() -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        Ok((Self { pipe: Some(reader), bytes: Vec::new(), dropped: 0 }, writer))
    }

    pub(super) fn pipe(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().map(AsFd::as_fd)
    }

    /// Reads up to `most` of the bytes that are waiting, and returns them.
    pub(super) fn read(&mut self, most: u64) -> &[u8] {
        let start = self.bytes.len();
        // Without spare room, `read_to_end` begins with reads of 32 bytes.
        self.bytes.reserve(8 << 10);
        match self.pipe.as_ref().map(|pipe| pipe.take(most).read_to_end(&mut self.bytes)) {
            Some(Ok(length)) if length as u64 == most => {}
            Some(Err(cause)) if cause.kind() == io::ErrorKind::WouldBlock => {}
            _ => self.pipe = None,
        }
        &self.bytes[start..]
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes.len() > MAX_OUTPUT
    }

    /// Removes the middle, which `into_ends` will not need, once it is large enough to be worth a
    /// copy.
    pub(super) fn drop_middle(&mut self) {
        if self.bytes.len() > HEAD + 4 * TAIL {
            self.dropped += self.bytes.drain(HEAD..self.bytes.len() - TAIL).len();
        }
    }

    pub(super) fn into_start(mut self) -> Vec<u8> {
        self.bytes.truncate(MAX_OUTPUT);
        self.bytes
    }

    pub(super) fn into_ends(self) -> Vec<u8> {
        ends(&self.bytes, self.bytes.len() + self.dropped)
    }
}

/// The first 16 KiB and last 64 KiB of a long text, as `Exit::errors` is cut.
pub(crate) fn abridge(bytes: &[u8]) -> Vec<u8> {
    ends(bytes, bytes.len())
}

/// The start and the end of a text of `length` bytes, with a line in place of the middle.
fn ends(bytes: &[u8], length: usize) -> Vec<u8> {
    if length <= HEAD + TAIL {
        return bytes.to_vec();
    }
    let (head, tail) = (&bytes[..HEAD], &bytes[bytes.len() - TAIL..]);
    let is_break = |&byte: &u8| byte == b'\n';
    let head = &head[..HEAD - head.iter().rev().take(LONG_LINE).position(is_break).unwrap_or(0)];
    let tail = &tail[tail.iter().take(LONG_LINE).position(is_break).map_or(0, |at| at + 1)..];
    let gap = if head.ends_with(b"\n") { "" } else { "\n" };
    let note = format!("{gap}[{} bytes left out]\n", length - head.len() - tail.len());
    [head, note.as_bytes(), tail].concat()
}
