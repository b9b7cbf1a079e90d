//! What can be bought for one task, and the times of the answers already kept for its purchases.

use std::sync::Arc;

use super::purse::{Purse, Valuation, is_fixed};
use super::slots::kept_offers;
use crate::solve::{Forecast, Item};
use crate::tasks::TaskFile;

#[derive(Debug, Clone)]
pub(super) struct PurchaseOptions {
    pub(super) items: &'static [Item],
    pub(super) forecast: Arc<dyn Forecast>,
    pub(super) valuation: Valuation,
    /// The area of the task's bounding box.
    pub(super) area: f64,
    /// Purchases, each with the time of its answer.
    pub(super) kept: Vec<(String, f64)>,
}

impl PurchaseOptions {
    /// None if the purse may buy nothing for the task. A `fresh` run ignores the kept answers.
    pub(super) fn of(file: &TaskFile, purse: &Purse, fresh: bool) -> Option<Self> {
        let task = allows_purchases(file).then(|| file.open().ok())??;
        let (puzzle, valuation) = (task.puzzle()?, purse.valuation(&file.name, &task)?);
        let offers = if fresh { Vec::new() } else { kept_offers(file, &task, false).0 };
        let kept = offers.into_iter().map(|offer| (offer.purchases, offer.time)).collect();
        let area = (puzzle.size().0 * puzzle.size().1) as f64;
        Some(Self { items: file.kind.items(), forecast: puzzle.forecast()?, valuation, area, kept })
    }
}

pub(super) fn allows_purchases(file: &TaskFile) -> bool {
    file.kind.has_variants() && !is_fixed(file)
}
