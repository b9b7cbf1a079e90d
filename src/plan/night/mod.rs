//! Plans a night: gives every task a first-answer trial, and then divides the remaining time.
//!
//! No main trial starts until all the first-answer trials have ended.
//!
//! With only built-in solvers, `rounds` gives the tasks equal time. With any program of the user's,
//! `portfolio` gives more time to the solvers that gain. In both, `pace` sets each trial's limit.

mod pace;
mod portfolio;
mod rounds;
mod shares;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;
mod weights;

use self::pace::LONGEST_TRIAL;
use self::portfolio::Portfolio;
use self::rounds::Rounds;
use super::trial::{Moment, Next, Observation, Planner, Profile, Purpose, SolverType, Trial};

pub(crate) struct Night {
    /// The first-answer trials that have not started, in reverse order.
    unstarted: Vec<Trial>,
    /// How many first-answer trials are running.
    running: usize,
    schedule: Box<dyn Planner>,
}

impl Night {
    pub(crate) fn new(profiles: Vec<Profile>, cores: usize, seed: u64) -> Self {
        let first_trial = |(task, profile): (usize, &Profile)| {
            let first = profile.first();
            Trial::new(
                task,
                first.solver,
                Purpose::FirstAnswer,
                first.limit.unwrap_or(LONGEST_TRIAL),
            )
        };
        let unstarted = profiles.iter().enumerate().rev().map(first_trial).collect();
        let mut solvers = profiles.iter().flat_map(|profile| &profile.solvers);
        let schedule: Box<dyn Planner> =
            match solvers.any(|it| it.solver_type == SolverType::Program) {
                true => Box::new(Portfolio::new(profiles, cores, seed)),
                false => Box::new(Rounds::new(profiles, cores)),
            };
        Self { unstarted, running: 0, schedule }
    }
}

impl Planner for Night {
    fn next(&mut self, now: Moment) -> Next {
        let Some(left) = now.left.filter(|left| !left.is_zero()) else { return Next::Done };
        match self.unstarted.pop() {
            Some(trial) => {
                self.running += 1;
                Next::Run(Trial { limit: trial.limit.min(left), ..trial })
            }
            None if self.running > 0 => Next::Wait(None),
            None => self.schedule.next(now),
        }
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, now: Moment) {
        self.running -= usize::from(trial.purpose == Purpose::FirstAnswer);
        self.schedule.observe(trial, seen, now);
    }
}
