//! Turns Ctrl-C, SIGTERM and a closed terminal into a request to save and stop, and makes Ctrl-Z
//! stop the solvers too.
//!
//! The first signal only cancels. A later Ctrl-C or SIGTERM exits at once, without saving.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGTSTP, SIGXFSZ};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use signal_hook::low_level;

use super::exit::Exit;
use crate::base::{Error, printable};
use crate::batch::BuildControl;
use crate::cli::render::output;
use crate::process::{is_ignored, suspend};
use crate::solve::Cancel;

/// `timeout` and shells send one signal twice, and that must not count as a second request.
const SAME_REQUEST: Duration = Duration::from_millis(500);

/// Whether Ctrl-C was typed at the terminal, as against SIGINT sent by a program.
static WAS_TYPED: AtomicBool = AtomicBool::new(false);

pub(super) struct Interrupt {
    pub(super) cancel: Cancel,
    signal: Arc<OnceLock<i32>>,
}

impl Interrupt {
    /// The first signal cancels. A second Ctrl-C or SIGTERM exits at once, as safely as a kill.
    pub(super) fn listen() -> Result<Self, Error> {
        // Catching SIGXFSZ turns a file size limit into an ordinary failed write.
        let wanted = [SIGINT, SIGTERM, SIGXFSZ].into_iter();
        let unless_ignored = [SIGHUP, SIGTSTP].into_iter().filter(|&signal| !is_ignored(signal));
        let mut signals = SignalsInfo::<WithRawSiginfo>::new(wanted.chain(unless_ignored))
            .map_err(Error::cannot_start)?;
        let (cancel, signal) = (Cancel::default(), Arc::new(OnceLock::new()));
        let interrupt = Self { cancel: cancel.clone(), signal: signal.clone() };
        thread::spawn(move || {
            let mut first = None;
            for info in signals.forever() {
                match info.si_signo {
                    SIGXFSZ => {}
                    SIGTSTP => suspend(),
                    received => {
                        WAS_TYPED.fetch_or(is_typed_interrupt(&info), Ordering::Relaxed);
                        signal.get_or_init(|| received);
                        cancel.cancel();
                        let since_first = first.get_or_insert_with(Instant::now).elapsed();
                        if since_first > SAME_REQUEST && received != SIGHUP {
                            exit_at_once(received);
                        }
                    }
                }
            }
        });
        Ok(interrupt)
    }

    /// Builds the user's solvers until a signal comes.
    pub(super) fn build_control(&self, is_quiet: bool) -> BuildControl {
        let tell: fn(&str) = |text| output::note(printable(text));
        BuildControl { cancel: self.cancel.clone(), tell: (!is_quiet).then_some(tell) }
    }

    /// Gives the signal's exit if one has come, and otherwise the error. A build that a signal cut
    /// short has not failed.
    pub(super) fn exit_or(&self, error: Error) -> Result<Exit, Error> {
        self.exit().ok_or(error)
    }

    /// How to exit if a signal came.
    pub(super) fn exit(&self) -> Option<Exit> {
        self.signal.get().map(|&signal| Exit::Signalled(signal as u8))
    }
}

/// After Ctrl-C at the terminal, dies of SIGINT. Only then does a shell leave its loop or script.
pub(super) fn die_if_typed() {
    if WAS_TYPED.load(Ordering::Relaxed) {
        exit_at_once(SIGINT);
    }
}

/// Flushes nothing: every print has done so, unless the output is stuck.
fn exit_at_once(signal: i32) -> ! {
    // The first process of a container cannot die of a signal that it sends itself.
    if WAS_TYPED.load(Ordering::Relaxed) && std::process::id() != 1 {
        let _ = low_level::emulate_default_handler(SIGINT);
    }
    low_level::exit(128 + signal)
}

/// What a terminal sends comes from no process.
fn is_typed_interrupt(info: &libc::siginfo_t) -> bool {
    #[cfg(target_os = "linux")]
    let is_from_terminal = info.si_code == libc::SI_KERNEL;
    // SAFETY: the field is a plain number, which the system sets for every signal.
    #[cfg(not(target_os = "linux"))]
    let is_from_terminal = unsafe { info.si_pid() } == 0;
    info.si_signo == SIGINT && is_from_terminal
}
