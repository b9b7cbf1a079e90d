//! `runner man`: writes man pages from the same definitions as `--help`, so the two always agree.

use std::fs;
use std::path::PathBuf;

use clap::Command;

use crate::base::Error;
use crate::cli::exit::Exit;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder for runner.1 and a page for each command, such as runner-check.1
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
}

pub(crate) fn run(Arguments { output }: Arguments, runner: Command) -> Result<Exit, Error> {
    fs::create_dir_all(&output)
        .and_then(|()| clap_mangen::generate_to(runner, &output))
        .map_err(|cause| Error::in_file(&output, cause).before_start())?;
    Ok(Exit::Done)
}
