//! The items that can be bought for a task, and estimates of what they gain.

use std::fmt::Debug;

/// Every price is a multiple of this.
pub(crate) const SMALLEST_COIN: u64 = 100;

/// Something that a `.buy` file can name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Item {
    pub(crate) letter: char,
    pub(crate) price: u64,
    /// The typical relative error of the forecast of its gain on one task.
    pub(crate) doubt: f64,
}

/// The total price of `purchases`, which has one letter for each item bought.
pub(crate) fn price(items: &[Item], purchases: &str) -> u64 {
    items.iter().map(|item| item.price * purchases.matches(item.letter).count() as u64).sum()
}

/// An estimate of what purchases gain, made from a task's features without solving it.
pub(crate) trait Forecast: Debug + Send + Sync {
    /// For each item of the kind, by how much those among `purchases` lower the log of the time.
    fn gains(&self, purchases: &str) -> Vec<f64>;

    /// Identifies a group of similar tasks, whose forecasts tend to have the same bias.
    fn family(&self) -> u32;
}
