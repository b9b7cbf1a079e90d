//! The part of a route that is being rerouted.

use crate::puzzles::wrappers::optimise::model::Step;

/// The steps that are still to be rerouted.
#[derive(Clone, Copy)]
pub(crate) struct Stretch<'a> {
    /// They must extend to the end of any boost that overlaps the window.
    pub(crate) rest: &'a [Step],
    /// How many of them the window may take.
    pub(crate) most: usize,
    /// Whether the last of `rest` ends its route, and so may be anywhere.
    pub(crate) ends_route: bool,
    /// The price of a step at each stage.
    pub(crate) prices: &'a [f32],
}
