//! `runner log`: what a recorded run's solver wrote on one task.

use serde::Serialize;

use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::flags::filter::any_name;
use crate::cli::flags::place::Place;
use crate::cli::flags::recorded::{TrialChoice, trial_of};
use crate::cli::render::output;
use crate::program::Parameters;
use crate::solve::Score;
use crate::store::Verdict;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A run's name or id, or `last`
    run: String,
    /// The task; its folders and extension may be left out
    #[arg(value_parser = any_name())]
    task: String,
    /// Print its answer, valid or not, in place of its standard error
    #[arg(long)]
    answer: bool,
    #[command(flatten)]
    which: TrialChoice,
    #[command(flatten)]
    place: Place,
}

#[derive(Serialize)]
struct LogLine<'a> {
    /// `log` or `answer`.
    r#type: &'static str,
    run: &'a str,
    task: &'a str,
    seed: u64,
    own: Option<&'a Score>,
    verdict: Option<Verdict>,
    failure: Option<&'a str>,
    params: &'a Parameters,
    text: &'a str,
}

pub(crate) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let Arguments { run, task, answer, which, place } = arguments;
    let place = place.without_references();
    let folder = place.find_all()?;
    let recorded = trial_of(&folder, &run, folder.task_named(&task)?, which)?;
    let (bytes, trial) =
        (if answer { recorded.answer()? } else { recorded.log()? }, recorded.trial());
    if place.json {
        output::json(&LogLine {
            r#type: if answer { "answer" } else { "log" },
            run: &recorded.run.start.id,
            task: &trial.task,
            seed: trial.seed,
            own: trial.own.as_ref(),
            verdict: trial.verdict,
            failure: trial.failure.as_deref(),
            params: &trial.params,
            text: &String::from_utf8_lossy(&bytes),
        })?;
        return Ok(Exit::Done);
    }
    output::print_program_text(&bytes)?;
    if bytes.is_empty() && !answer {
        output::note("The solver wrote nothing to standard error.");
    }
    if let Some(failure) = &trial.failure {
        output::note(format_args!("This trial failed: {}", printable(failure)));
    }
    Ok(Exit::Done)
}
