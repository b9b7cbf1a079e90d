//! Uses the library: gives each task of a folder one second, and keeps the best answers.
//!
//!     cargo run --release --example solve_folder -- tasks/maze answers

use std::env;
use std::process::ExitCode;
use std::time::Duration;

use runner::{Cancel, Error, Options};

fn main() -> Result<ExitCode, Error> {
    let folders: Vec<_> = env::args_os().skip(1).collect();
    let [tasks, answers] = &folders[..] else {
        eprintln!("usage: solve_folder TASKS ANSWERS");
        return Ok(ExitCode::from(2));
    };
    let options = Options::new(tasks).solutions(answers).time_limit(Duration::from_secs(1));
    let summary = runner::run(&options, &Cancel::default())?;
    println!("{} new, {} improved", summary.new_answers(), summary.improved());
    for failure in summary.failures() {
        eprintln!("{failure}");
    }
    Ok(if summary.is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
