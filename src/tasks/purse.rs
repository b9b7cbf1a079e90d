//! A purse of coins, and the kept answers that it is best spent on.

use std::collections::BTreeMap;

use super::folder::Folder;
use super::purchases::{has_a_file, purchases_for, sorted_letters};
use super::task::{OpenTask, contest_points};
use super::task_file::{Offer, TaskFile, needed};
use crate::base::Error;
use crate::search::knapsack::{self, Item};
use crate::solve::{SMALLEST_COIN, price};
use crate::store::{Kept, Slot};

/// Stands for the time of a task without an answer: far longer than any valid one.
const NEVER: f64 = 1e12;

#[derive(Debug, Clone, Default)]
pub(crate) struct Purse {
    pub(crate) coins: u64,
    /// The times of the side to beat, by task.
    pub(crate) rival: Option<BTreeMap<String, f64>>,
}

/// What a time is worth on one task.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Stakes {
    pub(crate) weight: f64,
    /// The time to beat, if there is a side to beat. It is infinite where that has no answer.
    pub(crate) rival: Option<f64>,
}

impl Stakes {
    /// In points: the margin over the rival, or else what the time is worth to whoever holds the
    /// best one, up to a constant.
    pub(crate) fn worth(self, time: Option<f64>) -> f64 {
        let Some(rival) = self.rival else {
            return -self.weight * time.unwrap_or(NEVER).max(1.0).ln();
        };
        let time = time.unwrap_or(f64::INFINITY);
        let points = |own: f64| match own.is_finite() {
            true => contest_points(self.weight, time.min(rival), own) as f64,
            false => 0.0,
        };
        points(time) - points(rival)
    }
}

/// The answers that there are to one task.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Stall {
    /// Its place among the folder's tasks.
    pub(crate) task: usize,
    pub(crate) stakes: Stakes,
    /// Cheapest first. Under a `.buy` file of the user's there is only the answer for that.
    pub(crate) offers: Vec<Offer>,
    pub(crate) is_fixed: bool,
}

impl Stall {
    /// The time without any purchase, or with the user's own.
    pub(crate) fn free_time(&self) -> Option<f64> {
        self.offers.first().filter(|it| it.price == 0 || self.is_fixed).map(|offer| offer.time)
    }

    /// Taking nothing, and then each offer. A coin that is left counts as a point.
    fn items(&self) -> Vec<Item> {
        let nothing = self.stakes.worth(self.free_time());
        let item = |offer: &Offer| {
            let price = if self.is_fixed { 0 } else { offer.price };
            let value = self.stakes.worth(Some(offer.time)) - nothing - price as f64;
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
    pub(crate) picks: Vec<(Stall, Option<Offer>)>,
    /// Answers on the shelves that are of no use.
    pub(crate) warnings: Vec<Error>,
}

impl Choice {
    pub(crate) fn spent(&self) -> u64 {
        let bought = self.picks.iter().filter(|(stall, _)| !stall.is_fixed);
        self.fixed + bought.flat_map(|(_, offer)| offer).map(|offer| offer.price).sum::<u64>()
    }

    /// The points that the purchases gain, before their price is taken off.
    pub(crate) fn gain(&self) -> f64 {
        let gain = |(stall, offer): &(Stall, Option<Offer>)| {
            let time = offer.as_ref().map(|offer| offer.time);
            stall.stakes.worth(time) - stall.stakes.worth(stall.free_time())
        };
        self.picks.iter().map(gain).sum::<f64>() + 0.0
    }

    /// What so many more coins would gain among the kept answers, after their price.
    pub(crate) fn gain_of_more(&self, more: u64) -> f64 {
        let gains = self.net_gains();
        let at = |coins: u64| {
            gains[(((coins - self.fixed) / SMALLEST_COIN) as usize).min(gains.len() - 1)]
        };
        at(self.coins.saturating_add(more)) - at(self.coins)
    }

    /// For each purse from the price of the user's own purchases up, in steps of the smallest coin:
    /// the points gained less the coins spent. It ends where more coins would buy nothing.
    pub(crate) fn net_gains(&self) -> Vec<f64> {
        let groups: Vec<_> = self.picks.iter().map(|(stall, _)| stall.items()).collect();
        let mut gains = knapsack::best_values(&groups, usize::MAX);
        let most = gains[gains.len() - 1];
        gains.truncate(gains.partition_point(|&gain| gain < most) + 1);
        gains
    }
}

impl Purse {
    pub(crate) fn stakes(&self, name: &str, task: &OpenTask) -> Option<Stakes> {
        let rival = self.rival.as_ref().map(|it| it.get(name).copied().unwrap_or(f64::INFINITY));
        Some(Stakes { weight: task.contest_weight()?, rival })
    }

    /// What the user's own `.buy` files cost. It fails if that is more than there is.
    pub(crate) fn fixed_cost(&self, tasks: &[TaskFile]) -> Result<u64, Error> {
        let cost = |file: &TaskFile| {
            let bought = purchases_for(&file.path, Some(file.slot.path()));
            bought.map_or(0, |letters| price(file.kind.items(), &letters))
        };
        match tasks.iter().filter(|file| file.kind.takes_purchases()).map(cost).sum() {
            cost if cost > self.coins => Err(Error::cannot_start(format_args!(
                "your own .buy files cost {cost} coins, and the purse has {}",
                self.coins
            ))),
            cost => Ok(cost),
        }
    }

    /// Makes the best choice among the kept answers, exactly, and points each task of `folder` at
    /// the answer chosen. A task that cannot be read is left to whoever reads it next.
    pub(crate) fn spend(&self, folder: &mut Folder) -> Result<Choice, Error> {
        let fixed = self.fixed_cost(&folder.tasks)?;
        let found = folder.map(|file| {
            let task = file.kind.takes_purchases().then(|| file.open().ok())??;
            Some((self.stakes(&file.name, &task)?, file.offers(&task)))
        });
        let (mut stalls, mut warnings) = (Vec::new(), Vec::new());
        for (task, found) in found.into_iter().enumerate() {
            let Some((stakes, (offers, faults))) = found else { continue };
            stalls.push(Stall { task, stakes, offers, is_fixed: folder.tasks[task].is_fixed() });
            warnings.extend(faults);
        }
        let groups: Vec<_> = stalls.iter().map(Stall::items).collect();
        let capacity = usize::try_from((self.coins - fixed) / SMALLEST_COIN).unwrap_or(usize::MAX);
        let pick = |(stall, place): (Stall, usize)| {
            let free = stall.free_time().map(|_| 0);
            let offer = place.checked_sub(1).or(free).map(|place| stall.offers[place].clone());
            folder.tasks[stall.task].chosen.clone_from(&offer);
            (stall, offer)
        };
        let picks = stalls.into_iter().zip(knapsack::choose(&groups, capacity)).map(pick).collect();
        Ok(Choice { coins: self.coins, fixed, has_rival: self.rival.is_some(), picks, warnings })
    }
}

impl TaskFile {
    /// Whether a `.buy` file of the user's says what is bought for it.
    pub(crate) fn is_fixed(&self) -> bool {
        has_a_file(&self.path, self.slot.path())
    }

    /// The kept answers that no cheaper one matches, and what is wrong with any on the shelves.
    pub(crate) fn offers(&self, task: &OpenTask) -> (Vec<Offer>, Vec<Error>) {
        let (mut offers, mut faults) = (Vec::new(), Vec::new());
        // Whoever reads the task's own slot next reports its faults.
        offers.extend(self.offer_in(&self.slot, task).ok().flatten());
        if !self.is_fixed() {
            let shelves = self.slot.shelves().map_err(|error| faults.push(error));
            for (letters, shelf) in shelves.unwrap_or_default() {
                let bought = task.with_purchases(&sorted_letters(&letters));
                let offer = bought.and_then(|bought| self.offer_in(&shelf, &bought));
                offers.extend(offer.map_err(|error| faults.push(error)).ok().flatten());
            }
        }
        offers.sort_by(|a, b| a.price.cmp(&b.price).then(a.time.total_cmp(&b.time)));
        offers.dedup_by(|dearer, cheaper| dearer.time >= cheaper.time);
        (offers, faults)
    }

    fn offer_in(&self, slot: &Slot, task: &OpenTask) -> Result<Option<Offer>, Error> {
        let entry = match slot.load(task)? {
            Kept::Valid(entry) => entry,
            Kept::Missing => return Ok(None),
            Kept::Invalid(reason) => {
                return Err(Error::in_file(slot.path(), format_args!("invalid: {reason}")));
            }
        };
        let purchases = match task.has_users_purchases() {
            true => task.purchases.clone(),
            false => needed(task, &task.purchases, &entry.bytes),
        };
        let (price, slot) = (price(self.kind.items(), &purchases), slot.clone());
        Ok(entry.score.value().map(|time| Offer { purchases, price, time, slot }))
    }
}
