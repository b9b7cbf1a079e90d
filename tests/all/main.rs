//! Tests through the `runner` binary. They share one executable, which saves link time.

mod accidents;
mod arguments;
mod block;
mod builds;
#[cfg(target_os = "linux")]
mod children;
mod coins;
mod common;
mod compare;
mod contest_day;
mod costs;
mod dashboard;
mod defaults;
mod earlier;
mod elsewhere;
mod figures;
mod formats;
mod generate;
mod guards;
mod histories;
mod hosts;
mod init;
mod json;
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
mod race;
mod rectangles;
mod report;
mod report_data;
mod rivals;
mod rooms;
mod run;
mod show;
mod stalls;
mod store;
mod story;
mod tables;
mod team;
mod tester;
mod tune;
mod verdicts;
mod wrappers;

/// These tests spend much of their time waiting for processes, so two run at once for each core.
/// The test harness takes that number from a variable, which must be set before it starts.
#[ctor::ctor(unsafe)]
fn use_two_threads_for_each_core() {
    const THREADS: &str = "RUST_TEST_THREADS";
    if let (None, Ok(cores)) = (std::env::var_os(THREADS), std::thread::available_parallelism()) {
        // SAFETY: no other thread exists before `main`.
        unsafe { std::env::set_var(THREADS, (2 * cores.get()).to_string()) };
    }
}
