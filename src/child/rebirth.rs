//! Starts a keeper process, by running this very executable again.
//!
//! A fork would cost by this process's size, and hand that size on to each program as its peak
//! memory. The executable may be anybody's that links this library, so the keeper takes over in a
//! constructor, before `main`.

#[cfg(target_os = "linux")]
pub(super) use linux::spawn;

#[cfg(not(target_os = "linux"))]
pub(super) fn spawn(
    _: std::os::unix::net::UnixStream,
) -> std::io::Result<Option<std::process::Child>> {
    Ok(None)
}

#[cfg(target_os = "linux")]
mod linux {
    use std::io::{self, ErrorKind, Write};
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::net::UnixStream;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::{env, fs};

    use rustix::process::{getpid, set_child_subreaper};

    use crate::child::keeper::Service;
    use crate::child::procfs;
    use crate::child::tree::Reach;

    /// In the environment of a keeper, and of nothing that it starts.
    const MARK: &str = "RUNNER_CHILD_KEEPER";
    /// Without the word "runner", so that `pkill -9 runner` leaves it to clear up.
    const NAME: &str = "solver-keeper";

    static HAS_CONSTRUCTOR_RUN: AtomicBool = AtomicBool::new(false);

    // SAFETY: the section holds pointers to C functions, which may ignore their arguments. The
    // number puts this one after those of the C and Rust runtimes, and before the host's own.
    #[used]
    #[unsafe(link_section = ".init_array.00101")]
    static CONSTRUCTOR: extern "C" fn() = before_main;

    extern "C" fn before_main() {
        // SAFETY: it only reads what the kernel passed to this process.
        let is_privileged = unsafe { libc::getauxval(libc::AT_SECURE) } != 0;
        if is_privileged {
            // A set-user-id host must not run commands for whoever sets a variable.
            return;
        } else if env::var_os(MARK).is_some() {
            signal_hook::low_level::exit(keep().is_err().into());
        }
        HAS_CONSTRUCTOR_RUN.store(true, Ordering::Relaxed);
    }

    fn keep() -> io::Result<()> {
        let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        // SAFETY: no other thread exists yet.
        unsafe { env::remove_var(MARK) };
        set_child_subreaper(Some(getpid()))?;
        let _ = fs::write("/proc/self/comm", NAME);
        let service = Service::new(socket.try_clone()?, Reach::Descendants)?;
        (&socket).write_all(b"!")?;
        service.serve()
    }

    /// A keeper that will write one byte to `socket` when it is ready. None if there can be none:
    /// without `/proc`, or where this code was loaded as a shared library.
    pub(in crate::child) fn spawn(socket: UnixStream) -> io::Result<Option<Child>> {
        if !HAS_CONSTRUCTOR_RUN.load(Ordering::Relaxed)
            || !procfs::is_in_executable(CONSTRUCTOR as usize)?
        {
            return Ok(None);
        }
        // This path works even after the file has been replaced, as by an upgrade.
        let mut command = Command::new("/proc/self/exe");
        // A group of its own puts it out of reach of whatever is sent to ours.
        command.arg0(NAME).env(MARK, "1").process_group(0);
        command.stdin(OwnedFd::from(socket)).stdout(Stdio::null()).stderr(Stdio::null());
        match command.spawn() {
            Err(it) if matches!(it.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
                Ok(None)
            }
            spawned => spawned.map(Some),
        }
    }
}
