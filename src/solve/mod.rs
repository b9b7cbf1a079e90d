//! The interface between the puzzles and the code that runs them.
//!
//! Strategies propose answers as text, and only the puzzle's judge gives them a score.

mod budget;
mod incumbent;
mod items;
mod measure;
mod memory;
mod puzzle;
mod rejection;
mod score;
mod search_thread;
#[cfg(test)]
mod testing;

pub(crate) use budget::Budget;
pub use budget::Cancel;
pub(crate) use incumbent::{Answer, Incumbent};
pub(crate) use items::{Forecast, Item, SMALLEST_COIN, price};
pub(crate) use measure::{Formula, Goal, Measure};
pub(crate) use memory::{Lease, MemoryPool};
pub(crate) use puzzle::{Ending, Input, Puzzle, Strategy};
pub(crate) use rejection::Rejection;
pub(crate) use score::{Count, Ranking, Score};
pub(crate) use search_thread::SearchThread;
#[cfg(test)]
pub(crate) use testing::try_strategy;
