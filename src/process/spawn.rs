//! Starts a program in a process group of its own, with no controlling terminal.
//!
//! Without a terminal, opening `/dev/tty` fails. With one, a program that read from it would be
//! stopped as a background job, and would never end.

use std::fs::File;
use std::io::{self, PipeWriter};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit, setsid};

use super::types::Launch;
use super::{platform, relay};

/// What a supervisor is, which decides how it starts a program and finds its tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// A process that adopts orphans, so the tree is exactly its descendants.
    Subreaper,
    /// A process that cannot adopt orphans. Each program gets a session, by which they are found.
    Process,
    /// A thread of the caller. Each program gets a session here too.
    Thread,
}

/// How to start a program. The system starts its peak memory from the size of what `exec` replaces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    /// Replaces a copy of the supervisor's few private pages, so even a small peak is exact.
    Fork,
    /// Saves about 0.3 ms, but hides a peak below the supervisor's own. Only a subreaper uses it.
    PosixSpawn,
}

pub(super) fn spawn(
    launch: &Launch,
    mode: Mode,
    method: Method,
    output: PipeWriter,
    errors: PipeWriter,
) -> io::Result<Pid> {
    let input = launch.input.as_ref().map(File::open).transpose()?;
    let mut command = Command::new(&launch.program);
    command.args(&launch.arguments).envs(launch.environment.iter().cloned());
    command.stdin(input.map_or_else(Stdio::null, Stdio::from)).stdout(output).stderr(errors);
    if let Some((input, output)) = launch.relay.as_deref().and_then(relay::streams_of) {
        command.stdin(input).stdout(output);
    }
    if let Some(folder) = &launch.folder {
        command.current_dir(folder);
    }
    let inherited = getrlimit(Resource::Stack);
    let stack = launch.stack_limit.and_then(platform::usable_stack).map_or(inherited, |bytes| {
        Rlimit { current: Some(bytes.min(inherited.maximum.unwrap_or(u64::MAX))), ..inherited }
    });
    if mode == Mode::Subreaper {
        command.process_group(0);
    }
    if method == Method::PosixSpawn {
        // `Command` forks if it has anything to do before `exec`. So the program inherits its stack
        // limit from the supervisor, as it does its lack of a terminal.
        setrlimit(Resource::Stack, stack)?;
        let child = command.spawn();
        setrlimit(Resource::Stack, inherited)?;
        match child {
            // Only the `fork` below hands a script without a `#!` line to the shell.
            Err(cause) if cause.raw_os_error() == Some(libc::ENOEXEC) => {}
            child => return Ok(Pid::from_child(&child?)),
        }
    }
    let before_exec = move || {
        if mode != Mode::Subreaper {
            setsid()?;
        }
        platform::die_with_parent();
        // macOS may refuse a limit in the child of a thread, which then keeps the inherited one.
        let _ = setrlimit(Resource::Stack, stack);
        Ok(())
    };
    // SAFETY: the closure only makes system calls; it neither allocates nor locks.
    Ok(Pid::from_child(&unsafe { command.pre_exec(before_exec) }.spawn()?))
}
