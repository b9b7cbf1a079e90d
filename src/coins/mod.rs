//! ICFPC 2019's purchases: the purse, what it is best spent on, and the planner that finds out.
//!
//! The rest of the program knows a set of purchases only as a task's variant.

mod letters;
mod options;
mod planning;
mod probing;
mod purse;
mod slots;
#[cfg(test)]
mod tests;

pub(crate) use planning::{Allowance, planner};
pub(crate) use purse::{Choice, Purse};
pub(crate) use slots::{kept_offers, leaves_a_purchase_unused, settle};
