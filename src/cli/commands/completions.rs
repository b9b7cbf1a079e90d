//! `runner completions`: prints a shell's completion script.

use clap::builder::PossibleValuesParser;
use clap::{Arg, Command};
use clap_complete::Shell;

use crate::base::Error;
use crate::cli::exit::Exit;
use crate::cli::render::output;
use crate::puzzles::KINDS;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The shell that will read the script
    shell: Shell,
}

pub(crate) fn run(Arguments { shell }: Arguments, runner: Command) -> Result<Exit, Error> {
    let mut runner = runner.mut_subcommands(|it| it.mut_args(list_kinds));
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut runner, "runner", &mut script);
    output::print(script)?;
    Ok(Exit::Done)
}

/// Kinds are parsed by a function, which does not tell the shell what it accepts.
fn list_kinds(argument: Arg) -> Arg {
    if argument.get_id() != "kind" {
        return argument;
    }
    argument.value_parser(PossibleValuesParser::new(KINDS.iter().map(|kind| kind.name)))
}
