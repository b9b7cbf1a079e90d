//! The search of a tuning. `state` proposes settings and learns from their scores, and `choice`
//! picks the setting that challenges the defaults.

mod choice;
mod state;

pub(super) use state::Search;
