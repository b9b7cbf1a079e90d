//! A batch contest runner: it solves a folder of puzzle tasks on all cores and keeps only the
//! best checked answer to each.

mod base;
mod batch;
mod cli;
mod coins;
mod config;
mod dashboard;
mod draw;
mod exchange;
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;
mod plan;
mod process;
mod program;
mod puzzles;
mod remote;
mod report;
mod results;
mod scene;
mod search;
mod solve;
mod store;
mod tasks;
mod trial;
mod tune;

pub use base::Error;
pub use batch::{Options, Summary, run};
pub use cli::cli_main;
pub use process::enable_supervisor_processes;
pub use solve::Cancel;
pub use tasks::{Judgement as Verdict, check};
