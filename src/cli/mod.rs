//! The command line: parses the arguments, runs a command, and sets the exit code.
//!
//! It is the only code that prints. It computes no figure itself: those come from `results`.

mod commands;
mod examples;
mod exit;
mod flags;
mod help;
mod render;
mod signals;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::commands::{
    check, compare, completions, dashboard, diff, export, generate, history, init, log, man, merge,
    pin, play, race, remote, report, restore, run, scores, show, solve, source, status, try_task,
    tune, zip,
};
use self::exit::Exit;
use self::flags::place;
use self::render::output;
use crate::base::Error;
use crate::process::{enable_supervisor_processes, shut_down_idle_supervisors};

#[derive(Parser)]
#[command(name = "runner", version, about)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(after_help = examples::for_a_run(), mut_subcommands = examples::attach)]
#[group(skip)]
struct Arguments {
    #[command(flatten)]
    run: run::Arguments,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Find a contest's tools and your solver, and write a runner.toml for them
    Init(init::Arguments),
    /// Judge one answer: prints `ok SCORE` or `invalid: REASON`
    Check(check::Arguments),
    /// Solve one task and print the answer; stores nothing
    Solve(solve::Arguments),
    /// Run your solver on one task, and show its standard error, score and picture
    Try(Box<try_task::Arguments>),
    /// Test whether a change is better, stopping as soon as the result is clear
    Race(Box<race::Arguments>),
    /// Search for better values of your solver's parameters
    Tune(Box<tune::Arguments>),
    /// Play the troll: reads one JSON cell per line, answers one action per line
    Play,
    /// List the score of each task's best answer, or the results of one run
    Scores(scores::Arguments),
    /// Draw a task and its answer: in the terminal, or as a PNG, a GIF or an HTML replay
    Show(show::Arguments),
    /// Serve live pages on this machine: any two runs side by side, and a page for each task
    Dashboard(dashboard::Arguments),
    /// Write static pages for the whole folder, with a replay of each task
    Report(report::Arguments),
    /// Compare folders, zips, runs and CSV tables, task by task
    Compare(compare::Arguments),
    /// List past runs, or how one task's best score improved
    History(history::Arguments),
    /// Print what a run's solver wrote on a task: its standard error, or its answer
    Log(log::Arguments),
    /// Get the sources that a run was built from
    Source(source::Arguments),
    /// Show what differs between two runs' sources and parameters
    Diff(diff::Arguments),
    /// Keep a run's code, logs and answers permanently, and race against it
    Pin(pin::Arguments),
    /// Write a run's trials as JSON lines, with its answers and logs
    Export(export::Arguments),
    /// Show what each live run is doing, and when it will end
    Status(place::Place),
    /// List a task's archived answers, and put one back
    Restore(restore::Arguments),
    /// Take the better answers from folders or zips
    Merge(merge::Arguments),
    /// Judge the best answers, and pack them as a submission
    Zip(zip::Arguments),
    /// Print a new task, or write the missing ones for a range of seeds
    Generate(generate::Arguments),
    /// Print shell completions
    Completions(completions::Arguments),
    /// Write man pages into a folder
    Man(man::Arguments),
    /// Serve --hosts and --slurm
    #[command(hide = true)]
    Remote(remote::Arguments),
}

/// Runs the `runner` command with this process's arguments.
pub fn cli_main() -> ExitCode {
    enable_supervisor_processes();
    let matches = help::group_commands(definition()).try_get_matches();
    let matches = matches.unwrap_or_else(|error| help::with_path_advice(error).exit());
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let ended = dispatch(arguments);
    shut_down_idle_supervisors();
    let code = match ended.unwrap_or_else(|error| output::fail(&error)) {
        Exit::Done => 0,
        Exit::Failed => 1,
        Exit::CannotStart => 2,
        Exit::NotBetter => 3,
        Exit::Signalled(signal) => 128 + signal,
    };
    signals::die_if_typed();
    ExitCode::from(code)
}

/// Every command and flag, with the flags under their headings.
fn definition() -> clap::Command {
    help::group_flags(Arguments::command())
}

fn dispatch(arguments: Arguments) -> Result<Exit, Error> {
    let help = || help::group_commands(definition()).render_help().to_string();
    let Some(command) = arguments.command else { return run::run(arguments.run, help) };
    match command {
        Command::Check(arguments) => check::run(arguments),
        Command::Solve(arguments) => solve::run(arguments),
        Command::Tune(arguments) => tune::run(*arguments),
        Command::Try(arguments) => try_task::run(*arguments),
        Command::Race(arguments) => race::run(*arguments),
        Command::Diff(arguments) => diff::run(arguments),
        Command::Pin(arguments) => pin::run(arguments),
        Command::Remote(arguments) => remote::run(arguments),
        Command::Play => play::run(),
        Command::Scores(arguments) => scores::run(arguments),
        Command::Show(arguments) => show::run(arguments),
        Command::Compare(arguments) => compare::run(arguments),
        Command::History(arguments) => history::run(arguments),
        Command::Log(arguments) => log::run(arguments),
        Command::Source(arguments) => source::run(arguments),
        Command::Export(arguments) => export::run(arguments),
        Command::Status(place) => status::run(place),
        Command::Init(arguments) => init::run(arguments),
        Command::Restore(arguments) => restore::run(arguments),
        Command::Merge(arguments) => merge::run(arguments),
        Command::Dashboard(arguments) => dashboard::run(arguments),
        Command::Report(arguments) => report::run(arguments),
        Command::Zip(arguments) => zip::run(arguments),
        Command::Generate(arguments) => generate::run(arguments),
        Command::Completions(arguments) => completions::run(arguments, definition()),
        Command::Man(arguments) => man::run(arguments, definition()),
    }
}
