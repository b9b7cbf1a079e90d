//! Chooses the kept answers that earn the most points for a purse of coins.
//!
//! The choice is exact, and never costs more than the purse.

use std::collections::BTreeMap;

use super::slots::kept_offers;
use crate::base::Error;
use crate::search::knapsack::{self, Item};
use crate::solve::{SMALLEST_COIN, price};
use crate::tasks::variant::{self, Offer};
use crate::tasks::{Folder, OpenTask, TaskFile, contest_points};

/// Stands for the time of a task without an answer: far longer than any valid one.
const UNANSWERED_TIME: f64 = 1e12;

#[derive(Debug, Clone, Default)]
pub(crate) struct Purse {
    pub(crate) coins: u64,
    /// The times of the side to beat, by task.
    pub(crate) rival: Option<BTreeMap<String, f64>>,
}

/// Converts an answer's time on one task to points.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Valuation {
    pub(crate) weight: f64,
    /// The time to beat, if there is a side to beat. It is infinite where that has no answer.
    pub(crate) rival: Option<f64>,
}

impl Valuation {
    /// The points that `time` is worth. With a rival, this is the lead over it. Otherwise it is the
    /// value to the holder of the best time, up to a constant.
    pub(crate) fn worth(self, time: Option<f64>) -> f64 {
        let Some(rival) = self.rival else {
            return -self.weight * time.unwrap_or(UNANSWERED_TIME).max(1.0).ln();
        };
        let time = time.unwrap_or(f64::INFINITY);
        let points = |own: f64| match own.is_finite() {
            true => contest_points(self.weight, time.min(rival), own) as f64,
            false => 0.0,
        };
        points(time) - points(rival)
    }
}

/// The kept answers to one task, one for each set of purchases.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct TaskOffers {
    /// The task's index in the folder.
    pub(crate) task: usize,
    pub(crate) valuation: Valuation,
    /// Cheapest first. Under a `.buy` file of the user's there is only the answer for that.
    pub(crate) offers: Vec<Offer>,
    pub(crate) is_fixed: bool,
}

impl TaskOffers {
    /// The time without any purchase, or with the user's own.
    pub(crate) fn free_time(&self) -> Option<f64> {
        self.offers.first().filter(|it| it.price == 0 || self.is_fixed).map(|offer| offer.time)
    }

    /// The knapsack items: buying nothing, and then each offer. An unspent coin counts as a point.
    fn items(&self) -> Vec<Item> {
        let nothing = self.valuation.worth(self.free_time());
        let item = |offer: &Offer| {
            let price = if self.is_fixed { 0 } else { offer.price };
            let value = self.valuation.worth(Some(offer.time)) - nothing - price as f64;
            Item { size: (price / SMALLEST_COIN) as usize, value }
        };
        [Item { size: 0, value: 0.0 }].into_iter().chain(self.offers.iter().map(item)).collect()
    }
}

/// How a purse is spent.
#[derive(Debug, Clone)]
pub(crate) struct Choice {
    pub(crate) coins: u64,
    /// What the user's own `.buy` files cost.
    pub(crate) fixed: u64,
    pub(crate) has_rival: bool,
    /// Each task that takes purchases, with the offer that is taken.
    pub(crate) picks: Vec<(TaskOffers, Option<Offer>)>,
    /// Problems with answers in `bought/`, which are left out.
    pub(crate) warnings: Vec<Error>,
}

impl Choice {
    pub(crate) fn spent(&self) -> u64 {
        let bought = self.picks.iter().filter(|(offers, _)| !offers.is_fixed);
        self.fixed + bought.flat_map(|(_, offer)| offer).map(|offer| offer.price).sum::<u64>()
    }

    /// The points that the purchases gain, before their price is taken off.
    pub(crate) fn gain(&self) -> f64 {
        let gain = |(offers, offer): &(TaskOffers, Option<Offer>)| {
            let time = offer.as_ref().map(|offer| offer.time);
            offers.valuation.worth(time) - offers.valuation.worth(offers.free_time())
        };
        self.picks.iter().map(gain).sum::<f64>() + 0.0
    }

    /// The net points that `more` extra coins would gain among the kept answers.
    pub(crate) fn gain_of_more(&self, more: u64) -> f64 {
        let gains = self.net_gains();
        let at = |coins: u64| {
            gains[(((coins - self.fixed) / SMALLEST_COIN) as usize).min(gains.len() - 1)]
        };
        at(self.coins.saturating_add(more)) - at(self.coins)
    }

    /// The points gained minus the coins spent, for each size of purse. It starts at the price of
    /// the user's own purchases, goes in steps of the smallest coin, and ends where more coins buy
    /// nothing.
    pub(crate) fn net_gains(&self) -> Vec<f64> {
        let groups: Vec<_> = self.picks.iter().map(|(offers, _)| offers.items()).collect();
        let mut gains = knapsack::best_values(&groups, usize::MAX);
        let most = gains[gains.len() - 1];
        gains.truncate(gains.partition_point(|&gain| gain < most) + 1);
        gains
    }
}

impl Purse {
    pub(crate) fn valuation(&self, name: &str, task: &OpenTask) -> Option<Valuation> {
        let rival = self.rival.as_ref().map(|it| it.get(name).copied().unwrap_or(f64::INFINITY));
        Some(Valuation { weight: task.contest_weight()?, rival })
    }

    /// What the user's own `.buy` files cost. Fails if that is more than the purse.
    pub(crate) fn fixed_cost(&self, tasks: &[TaskFile]) -> Result<u64, Error> {
        let cost = |file: &TaskFile| {
            let bought = variant::of_task(&file.path, Some(file.slot.path()));
            bought.map_or(0, |letters| price(file.kind.items(), &letters))
        };
        match tasks.iter().filter(|file| file.kind.has_variants()).map(cost).sum() {
            cost if cost > self.coins => Err(Error::cannot_start(format_args!(
                "your own .buy files cost {cost} coins, and the purse has {}",
                self.coins
            ))),
            cost => Ok(cost),
        }
    }

    /// Makes the best choice among the kept answers, and points each task of `folder` at the chosen
    /// answer. A task that cannot be read is skipped: the caller reports it when it reads it.
    pub(crate) fn spend(&self, folder: &mut Folder) -> Result<Choice, Error> {
        let fixed = self.fixed_cost(&folder.tasks)?;
        let found = folder.map(|file| {
            let task = file.kind.has_variants().then(|| file.open().ok())??;
            Some((self.valuation(&file.name, &task)?, kept_offers(file, &task, is_fixed(file))))
        });
        let (mut tasks, mut warnings) = (Vec::new(), Vec::new());
        for (task, found) in found.into_iter().enumerate() {
            let Some((valuation, (offers, faults))) = found else { continue };
            tasks.push(TaskOffers {
                task,
                valuation,
                offers,
                is_fixed: is_fixed(&folder.tasks[task]),
            });
            warnings.extend(faults);
        }
        let groups: Vec<_> = tasks.iter().map(TaskOffers::items).collect();
        let capacity = usize::try_from((self.coins - fixed) / SMALLEST_COIN).unwrap_or(usize::MAX);
        let pick = |(offers, place): (TaskOffers, usize)| {
            let free = offers.free_time().map(|_| 0);
            let offer = place.checked_sub(1).or(free).map(|place| offers.offers[place].clone());
            folder.tasks[offers.task].chosen.clone_from(&offer);
            (offers, offer)
        };
        let picks = tasks.into_iter().zip(knapsack::choose(&groups, capacity)).map(pick).collect();
        Ok(Choice { coins: self.coins, fixed, has_rival: self.rival.is_some(), picks, warnings })
    }
}

/// Whether a `.buy` file of the user's says what is bought for the task.
pub(super) fn is_fixed(file: &TaskFile) -> bool {
    variant::is_fixed(&file.path, file.slot.path())
}
