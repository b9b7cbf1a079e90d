//! `runner init`: writes a commented `runner.toml` for a contest's usual tools.

mod solver;
mod template;
mod tools;

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use self::template::Choices;
use self::tools::Tools;
use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::render::output;

const FILE: &str = "runner.toml";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Whose tools are in the folder `tools`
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
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Contest {
    /// AtCoder's heuristic contests
    Atcoder,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|it| (0.001..=86_400.0).contains(it));
    seconds.ok_or("expected 0.001 to 86400 seconds")
}

pub(crate) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let Arguments { contest: Contest::Atcoder, interactive, goal, seconds } = arguments;
    let choices =
        Choices { tools: Tools::find(interactive), solver: solver::guess(), goal, seconds };
    create(Path::new(FILE), &choices.text())?;
    output::line(format_args!("Wrote {FILE}."))?;
    for remark in choices.remarks() {
        output::line(format_args!("  {}", printable(&remark)))?;
    }
    output::line("Then a bare `runner` builds the solver and runs it on every task.")?;
    Ok(Exit::Done)
}

fn create(path: &Path, text: &str) -> Result<(), Error> {
    let created = match File::create_new(path) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
            Err("it exists, so it is left as it is".into())
        }
        Err(cause) => Err(cause.to_string()),
        Ok(mut file) => file.write_all(text.as_bytes()).map_err(|cause| {
            let _ = fs::remove_file(path);
            cause.to_string()
        }),
    };
    created.map_err(|cause: String| Error::in_file(path, cause).before_start())
}
