//! The one executor: it runs the trials of any planner.
//!
//! The `dispatcher` is on the calling thread, and waits for nothing but its channel and the
//! journal. It sends orders to each `worker`, and has what they find kept by a `saver`, on a
//! thread for each save. So a slow judge, a held lock or a full disk delays only its own task.

mod dispatcher;
mod memory;
mod message;
mod recall;
mod recorder;
mod repeat;
mod saver;
mod worker;
mod workshop;

pub(super) use dispatcher::execute;
pub(super) use worker::rounded;
pub(super) use workshop::Job;
