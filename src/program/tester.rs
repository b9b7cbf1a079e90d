//! The key `tester`: the contest's program that starts the solver and talks to it.

use std::io;
use std::time::Duration;

use super::command::{CommandLine, Values};
use crate::process::{Child, Launch, Tested};

/// Stands for the solver's command, as one word. Without it, that word comes last.
const SOLVER: &str = "solver";

#[derive(Debug)]
pub(crate) struct Tester {
    pub(crate) command: CommandLine,
    /// The time limit for the tester's own work, before the solver starts and after it has ended.
    pub(crate) limit: Duration,
}

impl Tester {
    /// Starts it. When it starts its solver, `spawn` is called with `solver`.
    pub(crate) fn spawn<'a>(
        &self,
        values: &Values,
        solver: Launch,
        spawn: &'a dyn Fn(&Launch) -> io::Result<Child>,
    ) -> io::Result<Tested<'a>> {
        let relay = Tested::relay()?;
        let mut launch = self.command.launch_with(values, Some((SOLVER, &relay.command())));
        if !self.command.takes_parameter(SOLVER) {
            launch.arguments.push(relay.command().into());
        }
        let launch =
            Launch { time_limit: Some(self.limit), echo_errors: solver.echo_errors, ..launch };
        Ok(Tested::new((self.command.spawn(&launch)?, relay), solver, spawn))
    }
}
