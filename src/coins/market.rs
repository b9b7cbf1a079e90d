//! What can be bought for one task, and the times of the answers already kept for its purchases.

use std::sync::Arc;

use super::purse::{Purse, Stakes, is_fixed};
use super::slots::kept_offers;
use crate::solve::{Forecast, Item};
use crate::tasks::TaskFile;

#[derive(Debug, Clone)]
pub(super) struct Market {
    pub(super) items: &'static [Item],
    pub(super) forecast: Arc<dyn Forecast>,
    pub(super) stakes: Stakes,
    /// The area of the task's bounding box.
    pub(super) area: f64,
    /// Purchases, each with the time of its answer.
    pub(super) kept: Vec<(String, f64)>,
}

impl Market {
    /// None if the purse may buy nothing for the task. A `fresh` run ignores the kept answers.
    pub(super) fn of(file: &TaskFile, purse: &Purse, fresh: bool) -> Option<Self> {
        let task = is_for_sale(file).then(|| file.open().ok())??;
        let (puzzle, stakes) = (task.puzzle()?, purse.stakes(&file.name, &task)?);
        let offers = if fresh { Vec::new() } else { kept_offers(file, &task, false).0 };
        let kept = offers.into_iter().map(|offer| (offer.purchases, offer.time)).collect();
        let area = (puzzle.size().0 * puzzle.size().1) as f64;
        Some(Self { items: file.kind.items(), forecast: puzzle.forecast()?, stakes, area, kept })
    }
}

pub(super) fn is_for_sale(file: &TaskFile) -> bool {
    file.kind.has_variants() && !is_fixed(file)
}
