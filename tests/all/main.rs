//! Tests through the `runner` binary. They share one executable, which saves link time.

mod accidents;
mod arguments;
mod builds;
#[cfg(target_os = "linux")]
mod children;
mod coins;
mod common;
mod compare;
mod contest_day;
mod costs;
mod earlier;
mod elsewhere;
mod guards;
mod layers;
mod limits;
mod logs;
mod merge;
mod night;
mod own_contest;
mod own_solver;
mod parameters;
mod peoples_files;
mod play;
mod rectangles;
mod report;
mod rivals;
mod rooms;
mod run;
mod show;
mod stalls;
mod store;
mod story;
mod tables;
mod tune;
mod verdicts;
mod wrappers;
