//! The `Engine` trait: what the dispatcher needs of GNU parallel or Slurm.
//!
//! An engine only starts and watches jobs. Their results reach the dispatcher through the spool.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use super::messages::Job;
use crate::store::HostStatus;

/// Starts jobs in free slots. The jobs write their output to the spool's inbox, so an engine never
/// sees a result.
pub(super) trait Engine: Send {
    /// How many jobs can run at once now, or why none can.
    fn slots(&self) -> Result<usize, String>;

    /// A guess at the time that a job takes to start, until that is measured.
    fn start_up(&self) -> Duration;

    /// Writes the first few of these jobs into the spool and queues them. Returns their names.
    fn submit(&mut self, jobs: &[Job]) -> Vec<String>;

    /// Is called many times a second. Returns those of the `open` jobs that will print nothing
    /// more, each with the cause.
    fn poll(&mut self, open: &[OpenJob]) -> Vec<(String, String)>;

    /// Gives a host no more jobs.
    fn exclude(&mut self, _host: &str, _cause: &str) {}

    /// Takes the jobs that have not begun out of the queue.
    fn cancel_waiting(&mut self) {}

    /// The hosts that are known before they run a job, without their counts of trials.
    fn hosts(&self) -> Vec<HostStatus> {
        Vec::new()
    }

    /// How many jobs may wait in the queue while so many run.
    fn most_waiting(&self, _running: usize) -> usize {
        usize::MAX
    }
}

/// A job that has been submitted and has not printed its last line.
pub(super) struct OpenJob<'a> {
    pub(super) name: &'a str,
    /// For how long it has been in the queue; None once it has begun.
    pub(super) waiting: Option<Duration>,
}

/// A command that neither Ctrl-C nor a closed terminal reaches, and that cannot ask for a password.
/// It leads a process group.
pub(super) fn detached(program: &str) -> Command {
    let mut command = Command::new(program);
    // SAFETY: the closure only makes a system call.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    command
}
