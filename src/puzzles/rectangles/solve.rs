//! Runs the counter under a lane's budget, and offers each gain.

use num_bigint::BigUint;

use super::answer::{write_count, write_tiling};
use super::board::Board;
use super::count::{Counter, LARGE, SMALL, is_small, least_bytes};
use crate::solve::{Count, Ending, Lane, Score};

/// The work after deduction that finishes all but the hardest boards, and bounds those.
const QUICK_WORK: u64 = 16_000;

pub(super) fn quick(board: &Board, lane: &mut Lane) -> Ending {
    count_within(board, lane, QUICK_WORK)
}

pub(super) fn exact(board: &Board, lane: &mut Lane) -> Ending {
    count_within(board, lane, u64::MAX)
}

fn count_within(board: &Board, lane: &mut Lane, work: u64) -> Ending {
    let count = if is_small(board) { count_in::<SMALL> } else { count_in::<LARGE> };
    count(board, lane, work)
}

fn count_in<const WORDS: usize>(board: &Board, lane: &mut Lane, work: u64) -> Ending {
    let Some(_tables) = lane.budget.wait_for_memory(least_bytes(board)) else {
        return Ending::Stopped;
    };
    let mut counter = Counter::<WORDS>::new(board, &mut lane.budget);
    let end = lane.budget.spent().saturating_add(work);
    loop {
        match counter.count() {
            Count::Exact(count) if count == BigUint::from(1u8) => {
                let Some(tiling) = counter.find_tiling(&mut lane.budget) else {
                    offer(lane, Count::AtLeast(count));
                    return Ending::Stopped;
                };
                lane.offer(Score::Count(Count::Exact(count)), || write_tiling(board, &tiling));
                return Ending::Proved;
            }
            count @ Count::Exact(_) => {
                offer(lane, count);
                return Ending::Proved;
            }
            count => offer(lane, count),
        }
        if !lane.budget.spend(0) {
            return Ending::Stopped;
        } else if lane.budget.spent() >= end {
            return Ending::GaveUp;
        }
        counter.advance(&mut lane.budget);
    }
}

fn offer(lane: &Lane, count: Count) {
    // "At least 0" says nothing, and would pass for an answer.
    if count != Count::AtLeast(BigUint::ZERO) {
        lane.offer(Score::Count(count.clone()), || write_count(&count));
    }
}
