//! `runner tune`: searches a solver's parameters, and races its choice against the defaults.

mod apply;
mod code;
mod outcome;
mod progress;

use std::env;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::value_parser;
use indexmap::IndexSet;

use self::apply::Target;
use self::progress::Progress;
use crate::base::{Error, split_list};
use crate::batch::{NightEnd, Options, PreparedTuning, TuningOptions};
use crate::cli::exit::Exit;
use crate::cli::flags::effort::{EffortFlags, duration};
use crate::cli::flags::place::Place;
use crate::cli::flags::remote::RemoteFlags;
use crate::cli::render::output::Style;
use crate::cli::signals::Interrupt;
use crate::cli::watch;
use crate::tasks::{Kinds, Scope, Selection};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("budget").args(["runs", "hours", "until"]))]
#[command(group = clap::ArgGroup::new("job").args(["runs", "hours", "until", "apply"]).required(true).multiple(true))]
#[command(group = clap::ArgGroup::new("search").args(["by", "assignments", "solver", "name", "problem_file"]).multiple(true).requires("budget"))]
#[command(mut_arg("work", |flag| flag.hide(true).conflicts_with("budget")))]
#[command(mut_arg("strategy", |flag| flag.hide(true)))]
#[command(mut_arg("assignments", |flag| flag.help("Fix a parameter's value, so that it is not tuned; may be repeated")))]
pub(crate) struct Arguments {
    /// Run the solver N times in all, with the final race
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Tune for this many hours; decimals allowed
    #[arg(long, value_name = "H", value_parser = |text: &str| duration(text, 3600.0))]
    hours: Option<Duration>,
    /// Tune until this time of day
    #[arg(long, value_name = "HH:MM", value_parser = NightEnd::until)]
    until: Option<NightEnd>,
    /// Fit each parameter as an expression of these features, or of expressions of them
    #[arg(long, value_name = "N[,M]")]
    by: Vec<String>,
    /// Write values that beat the defaults into runner.toml; alone, those of the latest tuning
    #[arg(long)]
    apply: bool,
    #[command(flatten)]
    place: Place,
    /// Tune on one task
    #[arg(long, value_name = "FILE", conflicts_with = "directory")]
    problem_file: Option<PathBuf>,
    #[command(flatten)]
    effort: EffortFlags,
    /// Run this program in place of the kind's solver
    #[arg(long, value_name = "COMMAND")]
    solver: Option<String>,
    /// Label the tuning in the history
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Print only errors and the `--set` line
    #[arg(long)]
    quiet: bool,
    #[command(flatten)]
    remote: RemoteFlags,
}

pub(crate) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let Arguments {
        runs,
        hours,
        until,
        by,
        apply,
        place,
        problem_file,
        effort,
        solver,
        name,
        quiet,
        remote,
    } = arguments;
    let (json, kinds) = (place.json, Kinds::load(place.config.as_deref())?);
    let style = Style { quiet, json };
    if runs.is_none() && hours.is_none() && until.is_none() {
        return apply::latest(&place, &kinds, style);
    }
    let by: IndexSet<_> = by.iter().flat_map(|list| split_list(list)).map(String::from).collect();
    let asked = TuningOptions {
        runs: runs.map(|runs| runs as usize),
        length: hours,
        is_seeded: effort.seed.is_some(),
        by: by.into_iter().collect(),
    };
    let path = place.directory.clone().or(problem_file);
    let interrupt = Interrupt::listen()?;
    let options = Options {
        build: interrupt.build_control(quiet),
        selection: Selection { path, scope: Scope::Range, ..place.selection() },
        remote: remote.options(&kinds, effort.cores())?,
        effort: effort.single(&kinds, solver.as_deref())?,
        night: until.or(hours.map(|length| NightEnd::After(Instant::now() + length))),
        arguments: env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect(),
        name,
        solver,
        ..Options::default()
    };
    let tuning = match PreparedTuning::new(options, asked) {
        Ok(tuning) => tuning,
        Err(error) => return interrupt.exit_or(error),
    };
    let (start, kind) = (tuning.start.clone(), tuning.prepared.folder.tasks[0].kind.name().into());
    let target = apply.then_some(Target { config: kinds.config, kind });
    let progress = Progress::new(style, &tuning);
    let print = move |end: &_| match progress.follow(end) {
        Some(ended) => outcome::print(&start, ended, target.as_ref(), style),
        None => Exit::Failed,
    };
    watch::while_printing(|| tuning.run(&interrupt.cancel), print, &interrupt).map(|(exit, _)| exit)
}
