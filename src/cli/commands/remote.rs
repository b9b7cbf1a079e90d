//! `runner remote`: the hidden commands that GNU parallel, ssh and Slurm run for `--hosts` and `--slurm`.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::base::Error;
use crate::cli::exit::Exit;
use crate::cli::signals::Interrupt;
use crate::remote::{relay, serve_as_host, serve_as_node, serve_job};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    role: Role,
}

#[derive(clap::Subcommand)]
enum Role {
    /// At home, in place of ssh: carry one job to a host
    Relay {
        /// The host's alias, and then a command, which is ignored
        #[arg(trailing_var_arg = true, allow_hyphen_values = true, required = true)]
        words: Vec<String>,
    },
    /// Over ssh: take the bundle into a folder, and stay while home does
    Host { folder: PathBuf },
    /// Over ssh: run one job
    Job { folder: PathBuf },
    /// Under Slurm: run one job of an array
    Node { array: String },
}

pub(crate) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let served = match arguments.role {
        Role::Relay { words } => return Ok(Exit::failed_if(!relay(&words[0]))),
        Role::Host { folder } => serve_as_host(&folder, print, Interrupt::listen()?.cancel),
        Role::Job { folder } => serve_job(&folder, print, Interrupt::listen()?.cancel),
        Role::Node { array } => serve_as_node(&array, Interrupt::listen()?.cancel),
    };
    served.map(|()| Exit::Done).map_err(Error::failed)
}

/// The line begins after any text that a login script has left unfinished.
fn print(line: &[u8]) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(b"\n").and_then(|()| output.write_all(line)).and_then(|()| output.flush())
}
