//! Runs a program that may hang, use too much memory, flood its output or leave children behind.
//!
//! Each running program has a **supervisor**, which starts it, drains its pipes and enforces its
//! limits, even while the caller is busy. The invariant: the program's process tree has ended by
//! the time its [`Exit`] is returned, and it also ends when the supervisor's socket closes.
//! `docs/platforms.md` says how far that reaches on each platform.
//!
//! `child`, `pool` and `suspend` run in the caller; `supervisor` and `watch` in the supervisor.
//! `tested` and `relay` put a solver behind a contest's tester.
//! `platform` lists what `linux` and `macos` each provide, and the rest is portable.

mod capture;
mod child;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod platform;
mod pool;
mod progress;
mod protocol;
mod relay;
mod sampler;
mod spawn;
mod supervisor;
mod suspend;
mod tested;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod tree;
mod types;
mod watch;

pub(crate) use self::capture::abridge;
pub(crate) use self::child::Child;
pub use self::pool::enable_supervisor_processes;
pub(crate) use self::pool::shut_down_idle_supervisors;
pub(crate) use self::supervisor::is_ignored;
pub(crate) use self::suspend::{suspend, time_suspended};
pub(crate) use self::tested::{Tested, TesterExit};
pub(crate) use self::types::{Cause, Exit, Launch, Usage};
