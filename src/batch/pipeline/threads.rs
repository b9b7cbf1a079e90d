//! Starts a run's threads, and stops them when the run is cancelled or its night ends.
//!
//! Nothing below the workers uses rayon. A rayon thread that waits steals other jobs, which could
//! bury one task's deadline under another task's ten minutes.

use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, bounded, unbounded};
use rayon::ThreadPoolBuilder;

use super::commit::Committer;
use super::context::{Job, RunContext};
use super::messages::Message;
use super::queue::Queue;
use super::recorder::Recorder;
use super::worker::Worker;
use crate::base::Error;
use crate::plan::Planner;
use crate::solve::Cancel;
use crate::store::Recording;
use crate::trial::STACK_BYTES;

/// How often the stop flag and the night's end are checked.
const TICK: Duration = Duration::from_millis(50);
/// After the night's end, solvers have this long to finish before they are stopped.
const NIGHT_GRACE: Duration = Duration::from_millis(300);
/// How long judges may go on once the solvers are stopped: by the user, or by the night's end.
const JUDGE_GRACE: Duration = Duration::from_secs(1);
const LAST_JUDGE_GRACE: Duration = Duration::from_secs(5);
/// The same, from when the last result has come from another machine. They come all at once.
const REMOTE_JUDGE_GRACE: Duration = Duration::from_secs(20);

/// Runs trials until the planner is done or the run is stopped. Fails if it had to be given up.
pub(crate) fn run(
    job: &Job,
    planner: &mut dyn Planner,
    recording: &mut Recording,
    cancel: &Cancel,
) -> Result<(), Error> {
    let cannot_start = |cause: &dyn std::fmt::Display| {
        Error::cannot_start(format_args!("cannot start {} threads: {cause}", job.threads))
    };
    let pool = ThreadPoolBuilder::new().num_threads(job.threads).stack_size(STACK_BYTES).build();
    let pool = pool.map_err(|cause| cannot_start(&cause))?;
    let context = &RunContext::new(job, cancel);
    let (queue, (commits, inbox)) = (&Queue::new(context, planner), unbounded());
    let worker = &Worker { context, queue, commits: &commits };
    thread::scope(|scope| {
        let (is_running, ended) = bounded::<()>(0);
        let clock = move || watch_the_clock(context, queue, cancel, &ended);
        let work = || {
            let _close = OnDrop(|| drop(commits.send(Message::Close)));
            pool.broadcast(|thread| stopping_on_panic(context, || worker.work(thread.index())));
        };
        thread::Builder::new().spawn_scoped(scope, clock).map_err(|it| cannot_start(&it))?;
        thread::Builder::new().spawn_scoped(scope, work).map_err(|it| cannot_start(&it))?;
        let recorder = Recorder::new(recording, job.monitor, job.began);
        let committer = Committer::new((context, queue), scope, commits.clone(), recorder);
        let recorder = stopping_on_panic(context, || committer.serve(&inbox));
        drop(is_running);
        let fatal = queue.shared.fatal();
        recorder.finish(cancel.is_cancelled() || fatal.is_some());
        fatal.map_or(Ok(()), Err)
    })
}

/// Stops the run at the night's end. Trials' deadlines are on the monotonic clock, which stands
/// still while the machine sleeps, so they are not enough.
fn watch_the_clock(context: &RunContext, queue: &Queue, cancel: &Cancel, ended: &Receiver<()>) {
    let (night, mut abandon_at) = (context.job.options.night, None::<Instant>);
    while ended.recv_timeout(TICK).is_err_and(|cause| cause.is_timeout()) {
        if night.is_some_and(|night| night.remaining_with(NIGHT_GRACE).is_zero()) {
            context.stop.cancel();
        }
        let is_urgent = cancel.is_cancelled() || queue.shared.fatal().is_some();
        let grace = match is_urgent {
            _ if context.job.site.is_remote() => REMOTE_JUDGE_GRACE,
            true => JUDGE_GRACE,
            false => LAST_JUDGE_GRACE,
        };
        let is_stopped = context.stop.is_cancelled() && !queue.shared.has_remote_trials();
        abandon_at = abandon_at.into_iter().chain(is_stopped.then(|| Instant::now() + grace)).min();
        if abandon_at.is_some_and(|at| Instant::now() >= at) {
            context.job.abandon.cancel();
        }
    }
}

/// Runs a thread's work, and stops the run if it panics. The other threads would otherwise wait for
/// it for ever.
fn stopping_on_panic<T>(context: &RunContext, work: impl FnOnce() -> T) -> T {
    let _stop = OnDrop(|| {
        if thread::panicking() {
            context.stop.cancel();
        }
    });
    work()
}

struct OnDrop<F: Fn()>(F);

impl<F: Fn()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}
