//! `runner solve`: solves one task and prints the answer.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, io};

use super::{Exit, output};
use crate::base::Error;
use crate::batch::{built_in_kind, detect_built_in};
use crate::puzzles::Kind;
use crate::puzzles::rectangles::progtest;
use crate::solve::{Budget, Cancel, Ending, Incumbent, Input, Lane};
use crate::store::{read_all, read_file};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The task; default: standard input
    file: Option<PathBuf>,
    /// The task's kind; default: told from the extension or the content
    #[arg(long, value_parser = built_in_kind, default_value_if("progtest", "true", "rectangles"))]
    kind: Option<&'static Kind>,
    /// Write the answer to FILE in place of standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Time limit; decimals allowed
    #[arg(long, value_name = "M", default_value_t = 10.0)]
    minutes: f64,
    #[arg(long, value_name = "NAME", default_value = "auto")]
    strategy: String,
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Stop after N units of search in place of a time
    #[arg(long, value_name = "N")]
    work: Option<u64>,
    /// Rectangles as the original judge wants them: strict input, Czech output
    #[arg(long, conflicts_with = "output")]
    progtest: bool,
}

pub(super) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let limit = Duration::try_from_secs_f64(arguments.minutes * 60.0);
    let deadline = Instant::now() + limit.map_err(Error::cannot_start)?;
    let (path, bytes) = match arguments.file {
        Some(file) => (file.clone(), read_file(&file)?),
        None => ("standard input".into(), read_all(io::stdin(), 0).map_err(Error::failed)?),
    };
    if arguments.progtest {
        output::line(progtest::PROMPT)?;
        if let Err(cause) = progtest::check_input(&bytes) {
            output::line(progtest::REFUSAL)?;
            return Err(Error::in_file(&path, cause));
        }
    }
    let input = Input::new(&bytes, "");
    let kind = (arguments.kind.or_else(|| detect_built_in(&path, &input)))
        .ok_or_else(|| Error::in_file(&path, "not a task of any known kind"))?;
    let puzzle = (kind.parse)(&input).map_err(|cause| Error::in_file(&path, cause))?;
    let incumbent = Incumbent::new(None, |_| {});
    let judge = |answer: &str| puzzle.judge(answer);
    for pass in puzzle.passes(&arguments.strategy) {
        let budget = match arguments.work {
            Some(units) => Budget::of_work(units, Cancel::default()),
            None => Budget::until(deadline, Cancel::default()),
        };
        if (pass.run)(&mut Lane::new(budget, arguments.seed, &incumbent, &judge)) == Ending::Proved
        {
            break;
        }
    }
    let cause = incumbent.fault().unwrap_or("no answer found");
    let answer = incumbent.found().ok_or_else(|| Error::in_file(&path, cause))?;
    let text = format!("{}\n", answer.text.trim_end_matches('\n'));
    match &arguments.output {
        Some(file) => fs::write(file, text).map_err(|cause| Error::in_file(file, cause))?,
        None if arguments.progtest => output::print(progtest::translate(&text))?,
        None => output::print(text)?,
    }
    Ok(Exit::Done)
}
