//! `anneal`: the optimiser. `docs/optimiser.md` explains the method.
//!
//! A run sketches a plan (`start`), cools it (`anneal`, by the `moves`), and then rebuilds one
//! region after another (`rebuild`). Where the budget pays for several coolings the lanes race
//! different sketches; otherwise they share one (`team`). A kept answer enters as one more plan.
//! Small mines also get a search of their own (`beam`).

mod anneal;
mod beam;
mod draft;
mod finish;
mod model;
mod moves;
mod pacing;
mod podium;
mod rebuild;
mod reconnect;
mod search;
mod snapshot;
mod start;
mod team;
#[cfg(test)]
mod tests;
mod tools;
mod tuning;
mod visits;

pub(super) use search::solve;
