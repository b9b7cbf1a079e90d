//! Finds a mine in three steps, and restarts with other random choices if one of them fails.
//!
//! 1. [`connect`] fills a window, and cuts corridors to the excluded squares.
//! 2. [`reshape`] brings the vertices, the area and the extent into range by local search.
//! 3. The start and the boosters go on random squares inside.
//!
//! The search is incomplete: it may give up, but it never concludes that there is no answer.

mod connect;
mod reshape;
mod work;

use super::conditions::{Conditions, SOLVED};
use super::geometry::{Area, Point};
use super::mine::Mine;
use super::scanner::MAX_NUMBER;
use super::shape::Shape;
use crate::base::Rng;
use crate::solve::{Ending, SearchThread};

/// The grid, and the tables and queue of the path search.
const BYTES_PER_SQUARE: u64 = 32;
/// The search gives up once it has made this many attempts and done this much work, which takes
/// some seconds. Without a bound, conditions that have no answer would use up any time limit.
const GIVE_UP_ATTEMPTS: usize = 5;
pub(super) const GIVE_UP_WORK: u64 = 5_000_000;

pub(super) fn solve(conditions: &Conditions, thread: &mut SearchThread) -> Ending {
    let mut window = conditions.lowest_window();
    let bytes = BYTES_PER_SQUARE * window.padded(1).square_count() as u64;
    let Some(_memory) = thread.budget.wait_for_memory(bytes) else { return Ending::Stopped };
    let mut attempts = 0;
    while thread.budget.spend(1) {
        if attempts >= GIVE_UP_ATTEMPTS && thread.budget.spent() >= GIVE_UP_WORK {
            return Ending::GaveUp;
        }
        attempts += 1;
        if let Some(mut shape) = connect::connect(conditions, window, thread)
            && reshape::reshape(conditions, &mut shape, thread)
        {
            let mine = place_boosters(conditions, &shape, &mut thread.rng);
            thread.offer(SOLVED, || mine.to_string());
            // No valid answer is better than another.
            return Ending::Proved;
        }
        window = random_window(conditions, &mut thread.rng);
    }
    Ending::Stopped
}

/// A window that holds the included squares. If there are none, it may lie past the excluded ones.
fn random_window(conditions: &Conditions, rng: &mut Rng) -> Area {
    let lowest = conditions.lowest_window();
    let highest = match Area::around(&conditions.included) {
        Some(included) => included.start,
        None => Area::around(&conditions.excluded).map_or(lowest.start, |excluded| excluded.end),
    };
    let limit = MAX_NUMBER - conditions.size as i32;
    let mut between =
        |low: i32, high: i32| rng.between(low as usize, high.clamp(low, limit) as usize) as i32;
    let start = Point::new(between(lowest.start.x, highest.x), between(lowest.start.y, highest.y));
    Area::square(start, conditions.size as i32)
}

/// The start shares a square with a booster only if every square has one.
fn place_boosters(conditions: &Conditions, shape: &Shape, rng: &mut Rng) -> Mine {
    let mut squares: Vec<usize> = shape.squares(true).collect();
    rng.shuffle(&mut squares);
    let point = |square: usize| shape.grid().area.point(square);
    let counts = conditions.boosters.into_iter().enumerate();
    let boosters = counts.flat_map(|(booster, count)| std::iter::repeat_n(booster, count));
    Mine {
        outline: shape.outline(),
        start: point(squares[squares.len() - 1]),
        boosters: boosters.zip(squares.iter().copied().map(point)).collect(),
    }
}
