//! `runner check`: judges one answer.

use std::path::PathBuf;

use super::{Exit, output};
use crate::base::{Error, decode, printable};
use crate::batch::detect_built_in;
use crate::solve::Input;
use crate::store::read_file;

#[derive(clap::Args)]
pub(super) struct Arguments {
    task: PathBuf,
    answer: PathBuf,
    /// Boosters bought beforehand
    #[arg(long, value_name = "FILE")]
    buy: Option<PathBuf>,
}

pub(super) fn run(Arguments { task, answer, buy }: Arguments) -> Result<Exit, Error> {
    let bytes = read_file(&task)?;
    let purchases = decode(&buy.as_deref().map(read_file).transpose()?.unwrap_or_default());
    let input = Input::new(&bytes, &purchases);
    let kind = detect_built_in(&task, &input)
        .ok_or_else(|| Error::in_file(&task, "not a task of any known kind"))?;
    let puzzle = (kind.parse)(&input).map_err(|cause| Error::in_file(&task, cause))?;
    let verdict = puzzle.judge(&decode(&read_file(&answer)?));
    match &verdict {
        Ok(score) => output::line(format_args!("ok {score}"))?,
        Err(reason) => output::line(format_args!("invalid: {}", printable(&reason.0)))?,
    }
    Ok(Exit::failed_if(verdict.is_err()))
}
