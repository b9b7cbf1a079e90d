//! The command line: the only code that prints.

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(version, about)]
struct Arguments {}

/// Runs the `runner` command with this process's arguments.
pub fn cli_main() -> ExitCode {
    Arguments::parse();
    ExitCode::SUCCESS
}
