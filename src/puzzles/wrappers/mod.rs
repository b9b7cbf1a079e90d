//! Worker-wrappers (ICFP Contest 2019): wrap every open square of a mine in the fewest steps.

pub(crate) mod action;
mod astar;
mod crew;
mod generate;
mod greedy;
mod items;
pub(crate) mod judge;
pub(crate) mod map;
mod optimise;
mod parse;
mod picture;
mod scanner;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use map::Booster;
pub(crate) use map::Mine;

use crate::base::{ParseError, Rng};
use crate::scene::Scene;
use crate::solve::{Forecast, Input, Item, Puzzle, Rejection, Score, Strategy};

const GREEDY: Strategy<Mine> = Strategy { name: "greedy", anytime: false, run: greedy::solve };
const ASTAR: Strategy<Mine> = Strategy { name: "astar", anytime: false, run: astar::solve };
const ANNEAL: Strategy<Mine> = Strategy { name: "anneal", anytime: true, run: optimise::solve };

impl Puzzle for Mine {
    const NAME: &'static str = "wrappers";
    const EXTENSION: &'static str = "desc";
    const AUTO: &'static [Strategy<Self>] = &[GREEDY, ANNEAL];
    const STRATEGIES: &'static [Strategy<Self>] = &[GREEDY, ASTAR, ANNEAL];
    const ITEMS: &'static [Item] = &items::ITEMS;

    /// Each action that uses a booster has the booster's letter.
    fn purchases_enough_for(answer: &str) -> String {
        answer.chars().filter(|letter| "BFLRC".contains(*letter)).collect()
    }

    fn recognises(input: &Input) -> bool {
        parse::looks_like_task(&input.text)
    }

    fn parse(input: &Input) -> Result<Self, ParseError> {
        parse::parse(&input.text, input.purchases)
    }

    fn judge(&self, answer: &str) -> Result<Score, Rejection> {
        let routes = action::parse_routes(answer).map_err(|error| Rejection(error.to_string()))?;
        let steps = judge::replay(self, &routes, &mut ());
        steps.map(Score::Cost).map_err(|fault| Rejection(fault.to_string()))
    }

    fn submitted(&self, mut answer: String) -> String {
        if !scanner::is_strict(&answer) {
            answer.retain(|it| !it.is_whitespace());
        }
        answer
    }

    fn weight(&self) -> Option<f64> {
        Some(1000.0 * f64::from(self.width * self.height).log2())
    }

    fn forecast(&self) -> Option<Arc<dyn Forecast>> {
        Some(Arc::new(items::GainEstimate::of(self)))
    }

    fn generate(rng: &mut Rng, size: Option<usize>) -> Result<String, String> {
        generate::generate(rng, size)
    }

    fn scene(&self, answer: Option<&str>) -> Scene {
        picture::scene(self, answer)
    }

    fn size(&self) -> (usize, usize) {
        (self.width as usize, self.height as usize)
    }

    fn features(&self) -> Vec<&'static str> {
        let present = Booster::ALL.into_iter().filter(|&booster| self.supply(booster) > 0);
        present.map(Booster::name).collect()
    }

    fn counts(&self) -> Vec<(&'static str, usize)> {
        let all = [
            ("squares", self.area()),
            ("boosters", self.boosters.len() + self.purchases.len()),
            ("spawns", self.spawn_points.len()),
        ];
        all.into_iter().chain(Booster::ALL.map(|it| (it.name(), self.supply(it)))).collect()
    }
}
