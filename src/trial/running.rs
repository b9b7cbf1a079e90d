//! The user's solver while it runs, alone or behind a tester.

use std::io;
use std::time::Duration;

use crate::process::{Child, Exit, Tested, TesterExit};

pub(super) enum Running<'a> {
    /// With its exit, once it has ended.
    Alone(Box<Child>, Option<Exit>),
    Tested(Box<Tested<'a>>),
}

impl Running<'_> {
    /// Waits at most `wait`. Fails if a tester's solver cannot start.
    pub(super) fn has_ended(&mut self, wait: Duration) -> io::Result<bool> {
        match self {
            Self::Alone(child, exit) => {
                *exit = exit.take().or_else(|| child.poll(wait));
                Ok(exit.is_some())
            }
            Self::Tested(tested) => tested.has_ended(wait),
        }
    }

    pub(super) fn resident_bytes(&self) -> Option<u64> {
        match self {
            Self::Alone(child, _) => child.resident_bytes(),
            Self::Tested(tested) => tested.resident_bytes(),
        }
    }

    /// Stops what still runs.
    pub(super) fn finish(self) -> (Exit, Option<TesterExit>) {
        match self {
            Self::Alone(child, exit) => (exit.unwrap_or_else(|| child.stop()), None),
            Self::Tested(tested) => {
                let (exit, tester) = tested.finish();
                (exit, Some(tester))
            }
        }
    }
}
