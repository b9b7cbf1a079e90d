//! `runner init`: tries a contest's tools, and writes a commented `runner.toml` for them.
//!
//! An existing `runner.toml` is never changed.

mod atcoder;
mod conventions;
mod files;
mod language;
mod package;
mod pahcer;
mod probe;
mod scoring;
mod solver;
mod template;
mod topcoder;

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use self::language::Contest;
use self::pahcer::Pahcer;
use self::probe::Probe;
use self::template::{Choices, Tools};
use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::render::output;
use crate::cli::signals::Interrupt;
use crate::solve::Cancel;
use crate::tasks::{Generation, Kinds};

const FILE: &str = "runner.toml";
const EXISTS: &str = "it exists, so it is left as it is; edit it, or delete it and run init again";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Whose tools are in this folder
    contest: Contest,
    /// The solver talks to the contest's tester [default: if the tools have one]
    #[arg(long)]
    interactive: bool,
    /// Whether the lower or the higher score is better
    #[arg(long, value_parser = ["min", "max"])]
    goal: Option<String>,
    /// The contest's time limit
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<f64>,
    /// AtCoder's folder of tools, or Topcoder's tester [default: search this folder]
    #[arg(long, value_name = "PATH")]
    tools: Option<PathBuf>,
    /// The solver's main source file, which need not exist yet [default: search this folder]
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|it| (0.001..=86_400.0).contains(it));
    seconds.ok_or("expected 0.001 to 86400 seconds")
}

pub(crate) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let interrupt = Interrupt::listen()?;
    init(arguments, &interrupt.cancel).map_or_else(|it| interrupt.exit_or(it), |()| Ok(Exit::Done))
}

fn init(arguments: Arguments, cancel: &Cancel) -> Result<(), Error> {
    let Arguments { contest, interactive, goal, seconds, tools, source } = arguments;
    if Path::new(FILE).symlink_metadata().is_ok() {
        return Err(Error::in_file(Path::new(FILE), EXISTS).before_start());
    } else if let Some(absent) = tools.as_deref().filter(|path| !path.exists()) {
        return Err(Error::in_file(absent, "no such file or folder").before_start());
    }
    let limit = Duration::from_secs_f64(seconds.unwrap_or(contest.usual_seconds()));
    let probe = &mut Probe::new(limit, cancel);
    let pahcer = Pahcer::read(probe);
    let (tools, source) = (tools.as_deref().map(files::text), source.as_deref());
    let (tools, solver) = match contest {
        Contest::Atcoder => {
            let folder = atcoder::Folder::find(tools, probe);
            let solver = solver::find(contest, source, (&folder.path, None), probe)?;
            (folder.try_with(&solver, interactive, &pahcer, probe), solver)
        }
        Contest::Topcoder => {
            let tester = topcoder::Tester::find(tools, probe);
            let around = (&tester.path[..], tester.problem.as_deref());
            let solver = solver::find(contest, source, around, probe)?;
            (tester.try_with(&solver, &pahcer, probe), solver)
        }
    };
    if cancel.is_cancelled() {
        return Err(Error::cannot_start("stopped"));
    }
    let goal = goal.or_else(|| pahcer.goal.clone()).or_else(|| tools.goal.clone());
    let choices = Choices { contest, tools, solver, pahcer, goal, seconds };
    create(Path::new(FILE), &choices.text())?;
    write_seeds(&choices.tools, cancel)?;
    output::line(format_args!("Wrote {FILE}."))?;
    for remark in probe.remarks.iter().chain(&choices.assumptions()) {
        output::line(format_args!("  {}", printable(remark)))?;
    }
    output::line("Then a bare `runner` builds the solver and runs it on the tasks.")
}

fn create(path: &Path, text: &str) -> Result<(), Error> {
    let created = match File::create_new(path) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Err(EXISTS.into()),
        Err(cause) => Err(cause.to_string()),
        Ok(mut file) => file.write_all(text.as_bytes()).map_err(|cause| {
            let _ = fs::remove_file(path);
            cause.to_string()
        }),
    };
    created.map_err(|cause: String| Error::in_file(path, cause).before_start())
}

/// Makes the tasks of a tester that needs only their seeds.
fn write_seeds(tools: &Tools, cancel: &Cancel) -> Result<(), Error> {
    let Some(seeds) = tools.seeds.clone() else { return Ok(()) };
    let kinds = &Kinds::load(None)?;
    let generation = Generation { kinds, kind: &kinds.named(tools.kind)?, size: None, cancel };
    generation.write_missing(seeds, Path::new(&tools.tasks)).map(drop)
}
