//! What can be bought for a task, and what it may be worth before it is tried.

use std::fmt::Debug;

/// Every price is a multiple of this.
pub(crate) const SMALLEST_COIN: u64 = 100;

/// Something that a `.buy` file can name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Ware {
    pub(crate) letter: char,
    pub(crate) price: u64,
    /// By what share a forecast of its gain is likely to be off on one task.
    pub(crate) doubt: f64,
}

/// Of purchases given as letters.
pub(crate) fn price(wares: &[Ware], purchases: &str) -> u64 {
    wares.iter().map(|ware| ware.price * purchases.matches(ware.letter).count() as u64).sum()
}

/// A guess from the look of a task.
pub(crate) trait Forecast: Debug + Send + Sync {
    /// For each ware of the kind, by how much those among `purchases` lower the log of the time.
    fn gains(&self, purchases: &str) -> Vec<f64>;

    /// Forecasts for the tasks of one family tend to be off in the same way.
    fn family(&self) -> u32;
}
