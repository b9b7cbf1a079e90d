//! The flag `--coins`: chooses what a command's coins buy, and prints what was spent.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::place::Place;
use crate::base::{Error, folder_of};
use crate::cli::help;
use crate::cli::render::output;
use crate::cli::render::words::counted;
use crate::coins::{Choice, Purse};
use crate::report::side::Side;
use crate::tasks::{Folder, Selection, TaskFile, variant};

#[derive(clap::Args)]
pub(crate) struct PurseFlags {
    /// Spend up to N coins on boosters for worker-wrappers tasks, where they gain most
    #[arg(long, value_name = "N", value_parser = coins, allow_negative_numbers = true)]
    #[arg(help_heading = help::PURCHASES)]
    pub(crate) coins: Option<u64>,
    /// Spend them for the greatest margin in points over a folder, zip, run or CSV table
    #[arg(long, value_name = "SIDE", requires = "coins", help_heading = help::PURCHASES)]
    against: Option<String>,
}

pub(crate) fn coins(text: &str) -> Result<u64, &'static str> {
    text.parse().map_err(|_| "expected a whole number of coins from 0, such as 606000")
}

impl PurseFlags {
    /// The purse, if `--coins` is given. `folder` is called only if `--against` names a side to
    /// read.
    pub(crate) fn purse(
        &self,
        folder: impl FnOnce() -> Result<Folder, Error>,
    ) -> Result<Option<Purse>, Error> {
        match (self.coins, &self.against) {
            (Some(coins), Some(_)) => {
                let folder = folder()?;
                Ok(Some(purse(coins, self.rival(&folder)?.as_ref(), &folder)))
            }
            (coins, _) => Ok(coins.map(|coins| Purse { coins, rival: None })),
        }
    }

    /// See [`spend`].
    pub(crate) fn spend(&self, folder: &mut Folder) -> Result<Option<Choice>, Error> {
        spend(self.coins, self.rival(folder)?.as_ref(), folder)
    }

    /// Spends the purse for each side that is a store: the tasks' own, or a folder with `bought/`.
    pub(crate) fn spend_for(
        &self,
        sides: &mut [Side],
        place: &Place,
    ) -> Result<Vec<Choice>, Error> {
        let Some(purse) = self.purse(|| Folder::find(&place.selection()))? else {
            return Ok(Vec::new());
        };
        let mut choices = Vec::new();
        for side in sides.iter_mut().filter(|side| Some(&side.label) != self.against.as_ref()) {
            if let Some(mut store) = store_at(side.label.as_ref(), place)? {
                let choice = purse.spend(&mut store)?;
                choice.warnings.iter().for_each(output::warn);
                side.submit(&choice, &store);
                choices.push(choice);
            }
        }
        match choices.is_empty() {
            true => Err(Error::cannot_start("--coins: no side is the folder of kept answers")),
            false => Ok(choices),
        }
    }

    fn rival(&self, folder: &Folder) -> Result<Option<Side>, Error> {
        let side = self.against.as_ref().map(|side| Side::open(side, folder)).transpose()?;
        side.iter().flat_map(|side| &side.warnings).for_each(output::warn);
        Ok(side)
    }
}

/// Points each task of `folder` at the answer that these coins take, if there are any.
fn spend(
    coins: Option<u64>,
    rival: Option<&Side>,
    folder: &mut Folder,
) -> Result<Option<Choice>, Error> {
    let Some(coins) = coins else { return Ok(None) };
    let choice = purse(coins, rival, folder).spend(folder)?;
    choice.warnings.iter().for_each(output::warn);
    Ok(Some(choice))
}

fn store_at(path: &Path, place: &Place) -> Result<Option<Folder>, Error> {
    let (own, Ok(side)) = (Folder::find(&place.selection())?, path.canonicalize()) else {
        return Ok(None);
    };
    let holds = |file: &TaskFile| {
        folder_of(file.slot.path()).canonicalize().is_ok_and(|it| it.starts_with(&side))
    };
    if own.tasks.iter().any(|file| file.slot.path().exists() && holds(file)) {
        return Ok(Some(own));
    }
    let other = Folder::find(&Selection { solutions: Some(path.into()), ..place.selection() })?;
    let has_variants = other
        .tasks
        .iter()
        .any(|file| variant::slots_beside(&file.slot).is_ok_and(|it| !it.is_empty()));
    Ok(has_variants.then_some(other))
}

pub(super) fn purse(coins: u64, rival: Option<&Side>, folder: &Folder) -> Purse {
    let times = |side: &Side| {
        let times = folder.map(|file| {
            let task = file.kind.has_variants().then(|| file.open().ok())??;
            Some((file.name.clone(), side.result(file, &task).score()?.value()?))
        });
        times.into_iter().flatten().collect()
    };
    Purse { coins, rival: rival.map(times) }
}

/// Says what was spent, in a sentence or a JSON line.
pub(crate) fn print(choice: Option<&Choice>, as_json: bool) -> Result<(), Error> {
    match choice {
        Some(choice) if as_json => output::json(&json_line(choice)),
        Some(choice) => output::line(sentence(choice)),
        None => Ok(()),
    }
}

/// How many of each letter are bought, and for how many tasks.
fn bought(choice: &Choice) -> (BTreeMap<char, usize>, usize) {
    let offers = choice.picks.iter().flat_map(|(_, offer)| offer).filter(|offer| offer.price > 0);
    let mut counts = BTreeMap::new();
    for letter in offers.clone().flat_map(|offer| offer.purchases.chars()) {
        *counts.entry(letter).or_default() += 1;
    }
    (counts, offers.count())
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "purse")]
struct PurseLine {
    coins: u64,
    spent: u64,
    left: u64,
    fixed: u64,
    tasks: usize,
    bought: BTreeMap<char, usize>,
    gain: f64,
    gain_of_next_10000: f64,
}

fn json_line(choice: &Choice) -> PurseLine {
    let ((counts, tasks), spent) = (bought(choice), choice.spent());
    PurseLine {
        coins: choice.coins,
        spent,
        left: choice.coins - spent,
        fixed: choice.fixed,
        tasks,
        bought: counts,
        gain: choice.gain().round(),
        gain_of_next_10000: choice.gain_of_more(10_000).round(),
    }
}

fn sentence(choice: &Choice) -> String {
    let ((counts, tasks), spent, coins) = (bought(choice), choice.spent(), choice.coins);
    let mut text = format!("Spent {spent} of {coins} coins, {} left", coins - spent);
    if tasks > 0 {
        let counts: Vec<_> =
            counts.iter().map(|(letter, count)| format!("{count} {letter}")).collect();
        let measure =
            if choice.has_rival { "of margin" } else { "to the holder of the best times" };
        text += &format!(": {} for {}", counts.join(", "), counted(tasks, "task"));
        text += &format!(", worth {:.0} points {measure}", choice.gain());
    }
    if choice.fixed > 0 {
        text += &format!("; {} coins are for your own .buy files", choice.fixed);
    }
    text
}
