//! `runner check`: judges one answer.

use std::path::PathBuf;

use serde::Serialize;

use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::render::output;
use crate::draw::unconfirmed_line;
use crate::solve::Score;
use crate::tasks::{Folder, Judgement, Kinds, OpenTask};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The task's file, or its name in the usual folder
    task: PathBuf,
    /// The answer's file
    answer: PathBuf,
    /// Boosters bought beforehand; default: the .buy file beside the answer or the task
    #[arg(long, value_name = "FILE")]
    buy: Option<PathBuf>,
    /// Your own kinds of task; default: runner.toml in the current folder
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the verdict as a JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct CheckLine<'a> {
    valid: bool,
    score: Option<&'a Score>,
    reason: Option<&'a str>,
    unconfirmed: bool,
}

pub(crate) fn run(Arguments { task, answer, buy, config, json }: Arguments) -> Result<Exit, Error> {
    let kinds = Kinds::load(config.as_deref())?;
    let task = Folder::path_of_task(&task, config.as_deref())?;
    let task = OpenTask::named(&kinds, &task, Some(&answer), buy.as_deref())?;
    let verdict = Judgement::on(&task, &answer)?;
    if json {
        let (valid, score) = (verdict.is_valid(), verdict.result.as_ref().ok());
        let unconfirmed = verdict.why_unconfirmed().is_some();
        output::json(&CheckLine { valid, score, reason: verdict.reason(), unconfirmed })?;
    } else {
        output::line(printable(&verdict.to_string()))?;
        if let Some(reason) = verdict.why_unconfirmed() {
            output::line(unconfirmed_line(reason))?;
        }
    }
    if buy.is_none() && !task.variant.is_empty() {
        output::note(format_args!("with {} from a .buy file", printable(&task.variant)));
    }
    Ok(Exit::failed_if(!verdict.is_valid()))
}
