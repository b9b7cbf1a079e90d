//! Prints a run's output on a thread of its own.
//!
//! A pager, Ctrl-S or a stalled ssh connection may block that thread for ever. The run still saves
//! its answers, and can still be stopped.

use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};

use super::exit::Exit;
use super::render::output::{self, Style};
use super::render::progress::Progress;
use super::signals::Interrupt;
use crate::base::Error;
use crate::batch::{Monitor, Prepared, Summary};

const TICK: Duration = Duration::from_millis(50);
/// After a signal, how long the output may take to be read.
const OUTPUT_TIMEOUT: Duration = Duration::from_secs(1);

/// Does the run, with its progress and its summary. Gives the summaries of a command that ended
/// without an error or a signal.
pub(super) fn run(
    prepared: Prepared,
    style: Style,
    interrupt: &Interrupt,
) -> Result<(Exit, Option<Vec<Summary>>), Error> {
    let (progress, monitor) = (Progress::new(style, &prepared), prepared.monitor.clone());
    let print = move |end: &_| follow(progress, &monitor, end);
    while_printing(|| prepared.run(&interrupt.cancel), print, interrupt)
}

/// Does the work here, while `follow` prints on a thread of its own until it is sent the result.
pub(super) fn while_printing<T: Clone + Send + 'static>(
    work: impl FnOnce() -> Result<T, Error>,
    follow: impl FnOnce(&Receiver<Result<T, Error>>) -> Exit + Send + 'static,
    interrupt: &Interrupt,
) -> Result<(Exit, Option<T>), Error> {
    let ((ended, end), (printed, print)) = (bounded(1), bounded(1));
    let printer = move || printed.send(follow(&end));
    thread::Builder::new().spawn(printer).map_err(Error::cannot_start)?;
    let result = work();
    let _ = ended.send(result.clone());
    loop {
        let signalled = interrupt.exit();
        match (
            print.recv_timeout(if signalled.is_some() { OUTPUT_TIMEOUT } else { TICK }),
            signalled,
        ) {
            // A terminal that has closed cannot take the summary.
            (_, Some(exit)) => return Ok((exit, None)),
            (Ok(exit), None) => return Ok((interrupt.exit().unwrap_or(exit), result.ok())),
            (Err(RecvTimeoutError::Timeout), None) => {}
            (Err(RecvTimeoutError::Disconnected), None) => panic!("the printer has panicked"),
        }
    }
}

fn follow(
    mut progress: Progress,
    monitor: &Monitor,
    end: &Receiver<Result<Vec<Summary>, Error>>,
) -> Exit {
    progress.begin();
    let result = loop {
        let result = end.recv_timeout(TICK);
        progress.show(&monitor.take_update());
        match result {
            Ok(result) => break result,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Exit::Failed,
        }
    };
    progress.hide_bars();
    let is_success = |summaries: &[Summary]| summaries.iter().all(Summary::is_success);
    let printed = result.and_then(|it| progress.finish(&it).map(|()| is_success(&it)));
    // The error is printed here too, as standard error may be what is blocked.
    printed.map_or_else(|error| output::fail(&error), |is_success| Exit::failed_if(!is_success))
}
