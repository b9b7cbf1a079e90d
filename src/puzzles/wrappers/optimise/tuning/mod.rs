//! The optimiser's tuned parameters. `params` documents them, and `values` sets them.
//!
//! A build with the cargo feature `tuning` reads overrides from the environment, so that a
//! benchmark can fit them.

#[cfg(any(test, feature = "tuning"))]
mod overrides;
mod params;
mod values;

#[cfg(feature = "tuning")]
pub(super) use overrides::TUNING;
pub(super) use params::{Annealing, RerouteParams};
#[cfg(not(feature = "tuning"))]
pub(super) use values::TUNING;
