//! `runner` without a command: solves a folder, or one task, and keeps the best answers.

use std::env;
use std::path::PathBuf;
use std::time::Instant;

use super::sweep::{self, Setting};
use crate::base::Error;
use crate::batch::{NightEnd, Options, Prepared, Shard};
use crate::cli::exit::Exit;
use crate::cli::flags::effort::{EffortFlags, duration};
use crate::cli::flags::filter::FilterFlags;
use crate::cli::flags::purse::{self, PurseFlags};
use crate::cli::flags::remote::RemoteFlags;
use crate::cli::help;
use crate::cli::render::output::{self, Style};
use crate::cli::signals::Interrupt;
use crate::cli::watch;
use crate::program::Parameters;
use crate::tasks::{Folder, Kinds, Scope, Selection};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("tasks").args(["directory", "problem_file"]))]
pub(crate) struct Arguments {
    /// Solve every task in and under DIR [default: the key `directory` in runner.toml]
    #[arg(long, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Solve one task, with all cores
    #[arg(long, value_name = "FILE")]
    problem_file: Option<PathBuf>,
    #[command(flatten)]
    effort: EffortFlags,
    /// Keep answers in DIR, mirroring the task tree
    #[arg(long, value_name = "DIR")]
    solutions: Option<PathBuf>,
    /// Do not start from the kept answer (it is still replaced only by a better one)
    #[arg(long)]
    fresh: bool,
    /// Label the run in the history
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    #[command(flatten)]
    filter: FilterFlags,
    /// Run each task with N seeds, and count their mean; implies --fresh
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    #[arg(conflicts_with_all = ["until", "hours", "coins"], help_heading = help::OWN_SOLVER)]
    repeat: Option<u32>,
    /// Keep improving the answers until this time of day
    #[arg(long, value_name = "HH:MM", value_parser = NightEnd::until)]
    #[arg(conflicts_with_all = ["hours", "work"])]
    until: Option<NightEnd>,
    /// The same, for this many hours; decimals allowed
    #[arg(long, value_name = "H", value_parser = hours, conflicts_with = "work")]
    hours: Option<NightEnd>,
    /// A solver's name in runner.toml, or a program that reads the task and prints the answer;
    /// {task}, {best}, {answer}, {seed} and {seconds} are replaced
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["strategy", "work", "coins"])]
    solver: Option<String>,
    #[command(flatten)]
    purse: PurseFlags,
    /// Your own kinds of task [default: runner.toml in the current folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Split the tasks into N parts, and take the I-th, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Print errors only
    #[arg(long)]
    quiet: bool,
    /// One JSON object per line on standard output
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    remote: RemoteFlags,
}

fn hours(text: &str) -> Result<NightEnd, &'static str> {
    duration(text, 3600.0).map(|length| NightEnd::After(Instant::now() + length))
}

/// `help` is what a bare `runner` shows where there is nothing to run.
pub(crate) fn run(arguments: Arguments, help: impl FnOnce() -> String) -> Result<Exit, Error> {
    let style = Style { quiet: arguments.quiet, json: arguments.json };
    let kinds = Kinds::load(arguments.config.as_deref())?;
    if [&arguments.directory, &arguments.problem_file, &kinds.places.directory] == [&None; 3] {
        if env::args_os().len() > 1 {
            let advice = "pass --directory or --problem-file, or set `directory` in runner.toml";
            return Err(Error::cannot_start(format_args!("tasks are required: {advice}")));
        }
        output::note(help().trim_end());
        return Ok(Exit::CannotStart);
    }
    let settings = kinds.settings(&arguments.effort.assignments, arguments.solver.as_deref())?;
    let mut options = options(arguments, &kinds, settings[0].clone())?;
    let interrupt = Interrupt::listen()?;
    options.build = interrupt.build_control(style.quiet);
    if settings.len() > 1 {
        if options.night.is_some() {
            return Err(Error::cannot_start(
                "--set: a night takes one value; `runner tune` searches many",
            ));
        }
        // Every setting starts from nothing, so that none gains from another's answers.
        (options.sweep, options.fresh) = (settings, true);
    }
    run_and_report(options, style, &interrupt).or_else(|error| interrupt.exit_or(error))
}

/// Runs, and prints the summary. A sweep ends with its ranking, and a run with `--coins` with the
/// purchases that `zip` would now choose.
fn run_and_report(options: Options, style: Style, interrupt: &Interrupt) -> Result<Exit, Error> {
    let (purse, selection) = (options.purse.clone(), options.selection.clone());
    let (settings, prepared) = (options.sweep.clone(), Prepared::new(options)?);
    let names: Vec<_> = prepared.runs.iter().map(|run| run.label().to_owned()).collect();
    let (exit, summaries) = watch::run(prepared, style, interrupt)?;
    // After a signal, print nothing more: the output may be blocked, and the runs are in the
    // history.
    let Some(summaries) = summaries.filter(|it| it[0].given_up.is_none()) else { return Ok(exit) };
    if !settings.is_empty() {
        let setting = |((name, parameters), summary)| Setting { name, parameters, summary };
        let settings: Vec<_> =
            names.into_iter().zip(settings).zip(summaries).map(setting).collect();
        sweep::print_ranking(&settings, style)?;
    } else if let Some(purse) = purse.filter(|_| style.json || !style.quiet) {
        purse::print(Some(&purse.spend(&mut Folder::find(&selection)?)?), style.json)?;
    }
    Ok(exit)
}

fn options(arguments: Arguments, kinds: &Kinds, parameters: Parameters) -> Result<Options, Error> {
    let Arguments { solutions, filter, config, name, solver, shard, .. } = arguments;
    let path = match (arguments.directory, arguments.problem_file) {
        (Some(path), _) if path.is_file() => Err((path, "is a file; use --problem-file")),
        (_, Some(path)) if path.is_dir() => Err((path, "is a folder; use --directory")),
        (directory, file) => Ok(directory.or(file)),
    };
    let path = path.map_err(|(path, cause)| Error::in_file(&path, cause).before_start())?;
    let repeats = arguments.repeat.filter(|&count| count > 1);
    let selection = Selection {
        path,
        solutions,
        filter: filter.filter(),
        scope: Scope::Range,
        config,
        skips_references: false,
    };
    Ok(Options {
        purse: arguments.purse.purse(|| Folder::find(&selection))?,
        selection,
        remote: arguments.remote.options(kinds, arguments.effort.cores())?,
        effort: arguments.effort.with(kinds, parameters),
        night: arguments.until.or(arguments.hours),
        arguments: env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect(),
        fresh: arguments.fresh || repeats.is_some(),
        repeats,
        name,
        solver,
        shard,
        ..Options::default()
    })
}
