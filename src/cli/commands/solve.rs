//! `runner solve`: solves one task and prints the answer.

use std::io;
use std::path::PathBuf;

use super::answer_file::AnswerFile;
use crate::base::{Error, read_all, read_file};
use crate::batch::SingleTask;
use crate::cli::exit::Exit;
use crate::cli::flags::effort::EffortFlags;
use crate::cli::render::output;
use crate::cli::signals::Interrupt;
use crate::puzzles::rectangles::progtest;
use crate::tasks::{Folder, Kinds, OpenTask, variant};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The task [default: standard input]
    file: Option<PathBuf>,
    /// wrappers, block, maze, dungeon, rectangles, troll or your own [default: told from the file]
    #[arg(long, default_value_if("progtest", "true", "rectangles"))]
    kind: Option<String>,
    /// Write the answer to FILE in place of standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    effort: EffortFlags,
    /// One of the kind's named solvers, or a command to run in their place
    #[arg(long, value_name = "NAME", conflicts_with_all = ["strategy", "work"])]
    solver: Option<String>,
    /// Your own kinds of task [default: runner.toml in the current folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Rectangles as the original judge wants them: strict input, Czech output
    #[arg(long, conflicts_with = "output")]
    progtest: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let kinds = Kinds::load(arguments.config.as_deref())?;
    let task = read_task(&arguments, &kinds)?;
    let effort = arguments.effort.single(&kinds, arguments.solver.as_deref())?;
    let interrupt = Interrupt::listen()?;
    let single = match SingleTask::new(
        &task,
        (&effort, arguments.solver.as_deref()),
        &interrupt.build_control(false),
    ) {
        Ok(single) => single,
        Err(error) => return interrupt.exit_or(error),
    };
    let file =
        arguments.output.as_ref().map(|path| AnswerFile::claim(path, &task, &kinds)).transpose()?;
    let solved = single.solve(&interrupt.cancel);
    let mut answer = match (solved, interrupt.exit()) {
        (Err(_), Some(exit)) => return Ok(exit),
        (solved, _) => solved?,
    };
    if task.puzzle().is_some() && !answer.bytes.ends_with(b"\n") {
        answer.bytes = [&answer.bytes[..], b"\n"].concat().into();
    }
    match file {
        // If the file cannot be written, print the answer so that it is not lost.
        Some(file) => file.write(&task, &answer).or_else(|error| {
            output::print(&answer.bytes)?;
            Err(error.with("the new answer is on standard output"))
        })?,
        None if arguments.progtest => {
            output::print(progtest::translate(&String::from_utf8_lossy(&answer.bytes)))?;
        }
        None => output::print(&answer.bytes)?,
    }
    Ok(interrupt.exit().unwrap_or(Exit::Done))
}

fn read_task(arguments: &Arguments, kinds: &Kinds) -> Result<OpenTask, Error> {
    let kind = arguments.kind.as_deref().map(|name| kinds.named(name)).transpose()?;
    let (path, bytes, variant) = match arguments.file.clone().filter(|file| file != "-") {
        Some(file) => {
            let file = Folder::path_of_task(&file, arguments.config.as_deref())?;
            (file.clone(), read_file(&file)?, variant::of_task(&file, None)?)
        }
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
    OpenTask::new(&path, kind, bytes, &variant)
}
