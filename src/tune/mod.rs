//! Finds the parameters with which a noisy solver scores best. It has no clock, file or thread.
//!
//! Each run tries a new setting on one task. A Bayesian model of the scores, with a level for each
//! task, says where the optimum may be, and the next runs go where they tell most about that.
//! Failures have a model of their own. The last runs race the choice against the defaults.
//!
//! All that a [`Tuner`] knows is the list of runs that it was told, so that list restores it.

mod basis;
mod design;
mod fit;
mod hazard;
mod model;
mod race;
mod response;
mod rota;
mod search;
mod space;
#[cfg(test)]
mod tests;
mod tuner;

pub(crate) use response::{Formula, Objective};
pub(crate) use space::{Dimension, Setting, Space};
pub(crate) use tuner::{Ask, Budget, Outcome, Probe, Role, Tuner};
