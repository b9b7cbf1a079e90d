//! Runs the counter within a thread's budget, and submits each better bound or count.

use num_bigint::BigUint;

use super::answer::{write_count, write_tiling};
use super::board::Board;
use super::count::{Counter, LARGE, SMALL, is_small, least_bytes};
use crate::solve::{Count, Ending, Score, SearchThread};

/// The work of the quick pass after deduction. It finishes all but the hardest boards.
const QUICK_WORK: u64 = 16_000;

pub(super) fn quick(board: &Board, thread: &mut SearchThread) -> Ending {
    count_within(board, thread, QUICK_WORK)
}

pub(super) fn exact(board: &Board, thread: &mut SearchThread) -> Ending {
    count_within(board, thread, u64::MAX)
}

fn count_within(board: &Board, thread: &mut SearchThread, work: u64) -> Ending {
    let count = if is_small(board) { count_in::<SMALL> } else { count_in::<LARGE> };
    count(board, thread, work)
}

fn count_in<const WORDS: usize>(board: &Board, thread: &mut SearchThread, work: u64) -> Ending {
    let Some(_tables) = thread.budget.wait_for_memory(least_bytes(board)) else {
        return Ending::Stopped;
    };
    let mut counter = Counter::<WORDS>::new(board, &mut thread.budget);
    let end = thread.budget.spent().saturating_add(work);
    loop {
        match counter.count() {
            Count::Exact(count) if count == BigUint::from(1u8) => {
                let Some(tiling) = counter.find_tiling(&mut thread.budget) else {
                    offer(thread, Count::AtLeast(count));
                    return Ending::Stopped;
                };
                thread.offer(Score::Count(Count::Exact(count)), || write_tiling(board, &tiling));
                return Ending::Proved;
            }
            count @ Count::Exact(_) => {
                offer(thread, count);
                return Ending::Proved;
            }
            count => offer(thread, count),
        }
        if !thread.budget.spend(0) {
            return Ending::Stopped;
        } else if thread.budget.spent() >= end {
            return Ending::GaveUp;
        }
        counter.advance(&mut thread.budget);
    }
}

fn offer(thread: &SearchThread, count: Count) {
    // "At least 0" carries no information, so it is not submitted.
    if count != Count::AtLeast(BigUint::ZERO) {
        thread.offer(Score::Count(count.clone()), || write_count(&count));
    }
}
