//! Turns Ctrl-C, SIGTERM and a closed terminal into a request to save and stop.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{mem, process, ptr, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::Exit;
use crate::base::Error;
use crate::solve::Cancel;

/// `timeout` and shells send one signal twice, and that must not count as impatience.
const SAME_REQUEST: Duration = Duration::from_millis(500);

pub(super) struct Interrupt {
    pub(super) cancel: Cancel,
    signal: Arc<OnceLock<i32>>,
}

impl Interrupt {
    /// The first signal cancels. A second Ctrl-C or SIGTERM exits at once, as safely as a kill.
    pub(super) fn listen() -> Result<Self, Error> {
        // Catching SIGXFSZ turns a file size limit into an ordinary failed write.
        let wanted = [SIGINT, SIGTERM, SIGXFSZ].into_iter();
        let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
        let mut signals = Signals::new(wanted.chain(hangup)).map_err(Error::cannot_start)?;
        let (cancel, signal) = (Cancel::default(), Arc::new(OnceLock::new()));
        let interrupt = Self { cancel: cancel.clone(), signal: signal.clone() };
        thread::spawn(move || {
            let mut first = None;
            for received in signals.forever().filter(|&received| received != SIGXFSZ) {
                signal.get_or_init(|| received);
                cancel.cancel();
                if first.get_or_insert_with(Instant::now).elapsed() > SAME_REQUEST
                    && received != SIGHUP
                {
                    process::exit(128 + received);
                }
            }
        });
        Ok(interrupt)
    }

    /// How to exit if a signal came.
    pub(super) fn exit(&self) -> Option<Exit> {
        self.signal.get().map(|&signal| Exit::Signalled(signal as u8))
    }
}

/// `nohup` works by having a signal ignored, which a handler would undo.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
