//! A night: it looks at every task, and then shares out the time until its end.
//!
//! Built-in solvers alone get equal `rounds`. With any program of the user's it is a `portfolio`,
//! which learns where time pays. Both leave the length of a trial to its `pace`.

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
    /// A trial for each task that has not been looked at, the next one last.
    unseen: Vec<Trial>,
    /// How many are being looked at.
    surveying: usize,
    schedule: Box<dyn Planner>,
}

impl Night {
    pub(crate) fn new(profiles: Vec<Profile>, cores: usize, seed: u64) -> Self {
        let look = |(task, profile): (usize, &Profile)| {
            let first = profile.first();
            Trial::new(
                task,
                first.solver,
                Purpose::FirstAnswer,
                first.limit.unwrap_or(LONGEST_TRIAL),
            )
        };
        let unseen = profiles.iter().enumerate().rev().map(look).collect();
        let mut solvers = profiles.iter().flat_map(|profile| &profile.solvers);
        let schedule: Box<dyn Planner> =
            match solvers.any(|it| it.solver_type == SolverType::Program) {
                true => Box::new(Portfolio::new(profiles, cores, seed)),
                false => Box::new(Rounds::new(profiles, cores)),
            };
        Self { unseen, surveying: 0, schedule }
    }
}

impl Planner for Night {
    fn next(&mut self, now: Moment) -> Next {
        let Some(left) = now.left.filter(|left| !left.is_zero()) else { return Next::Done };
        match self.unseen.pop() {
            Some(trial) => {
                self.surveying += 1;
                Next::Run(Trial { limit: trial.limit.min(left), ..trial })
            }
            None if self.surveying > 0 => Next::Wait(None),
            None => self.schedule.next(now),
        }
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, now: Moment) {
        self.surveying -= usize::from(trial.purpose == Purpose::FirstAnswer);
        self.schedule.observe(trial, seen, now);
    }
}
