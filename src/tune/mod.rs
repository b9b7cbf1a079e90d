//! Finds the parameters with which a noisy solver scores best. It has no clock, file or thread.
//!
//! Each run tries a new setting on one task. A Bayesian model of the scores, with a level for each
//! task, says where the optimum may be, and the next runs go where they tell most about that.
//! Failures have a model of their own. The last runs race the choice against the defaults, on
//! tasks that the search has not seen if there are enough.
//!
//! Given features of the tasks, it also finds how the optimum moves with them, and its choice is
//! an expression for each parameter that moves.
//!
//! All that a [`Tuner`] knows is the list of runs that it was told, so that list restores it.
//!
//! In this folder a **run** is one execution of the solver, which is a trial elsewhere. A
//! **setting** has the parameters' values, a **point** is a setting scaled to the unit cube, and a
//! **merit** is a score on the model's scale.

mod basis;
mod confirmation;
mod design;
mod failure_model;
mod fit;
mod limit;
mod model;
mod policy;
mod regressor;
mod response;
mod sampler;
mod search;
mod shifts;
#[cfg(test)]
mod simulation;
mod slopes;
mod space;
#[cfg(test)]
mod tests;
mod tuner;

pub(crate) use confirmation::{Confirmation, Gain, Pair};
pub(crate) use policy::{Expressions, Policy, Tasks};
pub(crate) use response::Objective;
pub(crate) use space::{Dimension, Space};
pub(crate) use tuner::{Ask, Budget, Outcome, Probe, Role, Tuner};
