//! Runs trials on other machines, through GNU parallel or Slurm.
//!
//! The planner and the store stay at home, on the user's machine. The `executor` takes trials, the
//! `dispatcher` packs them into jobs, and an `engine` starts each job in a free slot. On a host, a
//! `worker` runs the job's trials with the local executor, and prints a line for each result.
//!
//! ```text
//! executor ─▶ dispatcher ─▶ spool/jobs/N ──▶ engine ─▶ worker, with the bundle
//!                  ▲                                      │
//!                  └─────── spool/inbox/N ◀───────────────┘
//! ```
//!
//! The invariants:
//! - Each trial gets exactly one result, however often it had to be started.
//! - A result stays in the `spool` until it is committed, and `recovery` saves what a kill left there.
//! - A job runs only while its file is in the spool and home's `heartbeat` goes on.
//! - A score from a host is a report, which the store checks before it replaces an answer.
//!
//! **Home** is the user's machine, a **host** is any machine that runs trials for it, and a
//! **slot** here is room for one job on a host. A **group** is the trials that must run in one job,
//! because they are compared.

mod bundle;
mod connect;
mod dispatcher;
mod engine;
mod executor;
mod heartbeat;
mod messages;
mod options;
mod packing;
mod recovery;
mod slurm;
mod spool;
mod ssh;
#[cfg(test)]
pub(crate) mod testing;
mod worker;

pub(crate) use bundle::Contents;
pub(crate) use connect::{confirm_engine, connect};
pub(crate) use executor::{
    Group, Receipt, RemoteEvent, RemoteExecutor, RemoteMessage, Returned, Submission,
};
pub(crate) use options::{EngineChoice, RemoteOptions};
pub(crate) use recovery::{has_leftovers, recover};
pub(crate) use ssh::relay;
pub(crate) use worker::{serve_as_host, serve_as_node, serve_job};
