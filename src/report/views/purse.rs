//! What a purse buys where, and what a larger or a smaller one would gain.

use serde_json::{Value, json};

use crate::coins::Choice;
use crate::solve::SMALLEST_COIN;
use crate::tasks::Folder;

/// The curve of points against coins is thinned to about this many dots.
const MOST_DOTS: usize = 120;

pub(super) fn data(choice: &Choice, folder: &Folder) -> Value {
    let purchases = choice.picks.iter().filter_map(|(offers, offer)| {
        let offer = offer.as_ref().filter(|offer| offer.price > 0)?;
        let without = offers.free_time().filter(|_| !offers.is_fixed);
        let gain =
            without.map(|_| offers.valuation.worth(Some(offer.time)) - offers.valuation.worth(without));
        Some(json!({
            "task": folder.tasks[offers.task].name, "letters": offer.purchases, "price": offer.price,
            "time": offer.time, "without": without, "gain": gain.map(f64::round),
            "rate": gain.map(|gain| gain / offer.price as f64),
        }))
    });
    let gains = choice.net_gains();
    let last = gains.len() - 1;
    let own = usize::try_from((choice.coins - choice.fixed) / SMALLEST_COIN)
        .map_or(last, |it| it.min(last));
    let mut places: Vec<_> =
        (0..last).step_by(last.div_ceil(MOST_DOTS).max(1)).chain([own, last]).collect();
    places.sort_unstable();
    places.dedup();
    let dot = |place: usize| {
        let coins = choice.fixed + place as u64 * SMALLEST_COIN;
        json!({"coins": coins, "points": gains[place].round(), "isOwn": place == own})
    };
    json!({
        "coins": choice.coins, "spent": choice.spent(), "gain": choice.gain().round(),
        "next": choice.gain_of_more(10_000).round(), "hasRival": choice.has_rival,
        "purchases": purchases.collect::<Vec<_>>(),
        "curve": places.into_iter().map(dot).collect::<Vec<_>>(),
    })
}
