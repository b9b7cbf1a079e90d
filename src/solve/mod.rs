//! What every puzzle and every runner of puzzles agree on.
//!
//! Strategies propose answers as text, and only the puzzle's judge gives them a score.

mod budget;
mod incumbent;
mod lane;
mod market;
mod measure;
mod memory;
mod puzzle;
mod score;

pub(crate) use budget::Budget;
pub use budget::Cancel;
pub(crate) use incumbent::{Answer, Incumbent};
pub(crate) use lane::Lane;
#[cfg(test)]
pub(crate) use lane::try_strategy;
pub(crate) use market::{Forecast, SMALLEST_COIN, Ware, price};
pub(crate) use measure::{Formula, Goal, Measure};
pub(crate) use memory::{Lease, MemoryPool};
pub(crate) use puzzle::{Ending, Input, Puzzle, Rejection, Strategy};
pub(crate) use score::{Count, Ranking, Score};
