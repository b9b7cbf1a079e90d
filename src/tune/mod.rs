//! Finds the parameters with which a noisy solver scores best. It has no clock, file or thread.
//!
//! Each run tries a new setting on one task. A Bayesian model of the scores, with a level for each
//! task, says where the optimum may be, and the next runs go where they tell most about that.
//! Failures have a model of their own. The last runs race the choice against the defaults, on
//! tasks that the search has not seen if there are enough.
//!
//! All that a [`Tuner`] knows is the list of runs that it was told, so that list restores it.

mod basis;
mod confirmation;
mod design;
mod fit;
mod hazard;
mod model;
mod response;
mod sampler;
mod search;
mod space;
#[cfg(test)]
mod tests;
mod tuner;

pub(crate) use confirmation::{Confirmation, Gain, Pair};
pub(crate) use response::Objective;
pub(crate) use space::{Dimension, Setting, Space};
pub(crate) use tuner::{Ask, Budget, Outcome, Probe, Role, Tuner};
