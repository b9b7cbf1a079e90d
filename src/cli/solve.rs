//! `runner solve`: solves one task and prints the answer.

use std::path::PathBuf;
use std::{fs, io};

use super::effort::EffortFlags;
use super::signals::Interrupt;
use super::{Exit, output};
use crate::base::Error;
use crate::batch::{Kinds, OpenTask, TaskKind, purchases_for, solve_one};
use crate::puzzles::rectangles::progtest;
use crate::store::{read_all, read_file};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The task [default: standard input]
    file: Option<PathBuf>,
    /// wrappers, maze, dungeon, rectangles, troll or your own [default: told from the file]
    #[arg(long, default_value_if("progtest", "true", "rectangles"))]
    kind: Option<String>,
    /// Write the answer to FILE in place of standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    effort: EffortFlags,
    /// Your own kinds of task [default: runner.toml in the current folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Rectangles as the original judge wants them: strict input, Czech output
    #[arg(long, conflicts_with = "output")]
    progtest: bool,
}

pub(super) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let task = read_task(&arguments)?;
    let is_text = matches!(task.kind, TaskKind::BuiltIn(_));
    let interrupt = Interrupt::listen()?;
    let solved = solve_one(task, &arguments.effort.into(), &interrupt.cancel);
    let mut answer = match (solved, interrupt.exit()) {
        (Err(_), Some(exit)) => return Ok(exit),
        (solved, _) => solved?.bytes.to_vec(),
    };
    if is_text && !answer.ends_with(b"\n") {
        answer.push(b'\n');
    }
    match &arguments.output {
        Some(file) => {
            fs::write(file, answer).map_err(|cause| Error::in_file(file, cause).before_start())?;
        }
        None if arguments.progtest => {
            output::print(progtest::translate(&String::from_utf8_lossy(&answer)))?;
        }
        None => output::print(answer)?,
    }
    Ok(interrupt.exit().unwrap_or(Exit::Done))
}

fn read_task(arguments: &Arguments) -> Result<OpenTask, Error> {
    let kinds = Kinds::load(arguments.config.as_deref())?;
    let kind = arguments.kind.as_deref().map(|name| kinds.named(name)).transpose()?;
    let (path, bytes, purchases) = match arguments.file.clone().filter(|file| file != "-") {
        Some(file) => (file.clone(), read_file(&file)?, purchases_for(&file, None)?),
        None => {
            let name = PathBuf::from("standard input");
            let bytes = read_all(io::stdin(), 0).map_err(|cause| Error::in_file(&name, cause))?;
            (name, bytes, String::new())
        }
    };
    if arguments.progtest {
        output::line(progtest::PROMPT)?;
        if let Err(cause) = progtest::check_input(&bytes) {
            output::line(progtest::REFUSAL)?;
            return Err(Error::in_file(&path, cause));
        }
    }
    let kind = kind.map_or_else(|| kinds.detect(&path, &bytes), Ok)?;
    OpenTask::new(&path, kind, bytes, &purchases)
}
