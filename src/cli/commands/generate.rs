//! `runner generate`: prints a new task, or writes those that a folder lacks.

use std::path::PathBuf;

use crate::base::{Error, Range, printable};
use crate::cli::exit::Exit;
use crate::cli::render::output;
use crate::cli::signals::Interrupt;
use crate::solve::Cancel;
use crate::tasks::{Generation, Kinds, TaskKind};

/// The most seeds in `--seeds`. A longer range is probably a typo, and could fill the disk.
const MOST_SEEDS: u64 = 1_000_000;

#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("which").args(["seed", "seeds"]).required(true))]
pub(crate) struct Arguments {
    /// wrappers, block, maze, dungeon, rectangles, troll, or a kind in runner.toml
    kind: String,
    /// Print this task; the same seed and size always give the same one
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Write the tasks that are missing, with the end excluded
    #[arg(long, value_name = "START..END", value_parser = seeds)]
    seeds: Option<std::ops::Range<u64>>,
    /// The length of the task's side, for a built-in kind
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// Where --seeds writes; default: as runner.toml says, else `tasks`, else the current folder
    #[arg(long, value_name = "DIR", conflicts_with = "seed")]
    directory: Option<PathBuf>,
    /// Your own kinds of task; default: runner.toml in the current folder
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

fn seeds(text: &str) -> Result<std::ops::Range<u64>, String> {
    match text.parse()? {
        Range { start, end: Some(end) } if end - start <= MOST_SEEDS => Ok(start..end),
        _ => Err(format!("expected an end, and at most {MOST_SEEDS} seeds, such as 0..100")),
    }
}

pub(crate) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let interrupt = Interrupt::listen()?;
    generate(arguments, &interrupt.cancel)
        .map_or_else(|it| interrupt.exit_or(it), |()| Ok(Exit::Done))
}

fn generate(arguments: Arguments, cancel: &Cancel) -> Result<(), Error> {
    let Arguments { kind, seed, seeds, size, directory, config } = arguments;
    let kinds = &Kinds::load(config.as_deref())?;
    let kind = &kinds.named(&kind)?;
    if size.is_some() && kind.goal().is_some() {
        return Err(Error::cannot_start("--size is only for the built-in kinds"));
    }
    build_if_missing(kind, cancel)?;
    let generation = Generation { kinds, kind, size, cancel };
    let Some(seeds) = seeds else {
        return output::print_program_text(&generation.task(seed.unwrap_or_default())?);
    };
    let folder = directory.unwrap_or_else(|| kinds.places.tasks());
    let wanted = seeds.end - seeds.start;
    let written = generation.write_missing(seeds, &folder)? as u64;
    let (folder, kept) = (folder.display(), wanted - written);
    output::line(format_args!("Tasks in {folder}: {written} written, {kept} already there."))
}

/// The key `build` usually makes the tools and then the solver, which need not compile yet.
fn build_if_missing(kind: &TaskKind, cancel: &Cancel) -> Result<(), Error> {
    let settings = kind.settings();
    let is_missing = || settings.generator.iter().any(|it| it.0.confirm_startable().is_err());
    let Some(build) = settings.build.as_ref().filter(|_| is_missing()) else { return Ok(()) };
    let built =
        crate::program::build(Some(build), &[], cancel, &|text| output::note(printable(text)));
    built.map(drop).or_else(|error| if is_missing() { Err(error) } else { Ok(()) })
}
