//! Bit sets of a window's squares, and the total penalty of such a set.
//!
//! That total is computed in the search's innermost loop. To make it fast, squares are numbered in
//! order of penalty and the eight in each byte share one value. The total is then a dot product of
//! the bytes' population counts with those values.
//!
//! The loops over a set's bytes use `while`. A release build vectorises them as it would an
//! iterator, but the tests' build makes a call for each item of an iterator, and is then several
//! times slower.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr};

const BYTES: usize = 32;
pub(super) const MAX_SQUARES: usize = 8 * BYTES;
/// The number of buckets in the counting sort by penalty.
const BUCKETS: usize = 32;
/// The largest quantised penalty, so that any set's total fits 16 bits.
const MAX_LEVEL: f32 = 255.0;

/// Like `array::from_fn`, for a set's bytes.
macro_rules! set_from_bytes {
    (|$byte:ident| $value:expr) => {{
        let (mut bytes, mut $byte) = ([0; BYTES], 0);
        while $byte < BYTES {
            bytes[$byte] = $value;
            $byte += 1;
        }
        SquareSet(bytes)
    }};
}

/// A set of a window's squares.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(align(32))]
pub(super) struct SquareSet([u8; BYTES]);

impl SquareSet {
    pub(super) const EMPTY: Self = Self([0; BYTES]);

    #[inline(always)]
    pub(super) fn insert_if(&mut self, number: u8, is_member: bool) {
        self.0[usize::from(number / 8)] |= u8::from(is_member) << (number % 8);
    }

    pub(super) fn contains(self, number: u8) -> bool {
        self.0[usize::from(number / 8)] >> (number % 8) & 1 == 1
    }

    #[inline(always)]
    pub(super) fn without(self, other: Self) -> Self {
        set_from_bytes!(|byte| self.0[byte] & !other.0[byte])
    }
}

impl BitAnd for SquareSet {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        set_from_bytes!(|byte| self.0[byte] & other.0[byte])
    }
}

impl BitOr for SquareSet {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        set_from_bytes!(|byte| self.0[byte] | other.0[byte])
    }
}

/// The bit number and quantised penalty of each square of a window.
pub(super) struct SetPenalties {
    /// Each square's bit, in the order in which the squares were given.
    numbers: Vec<u8>,
    all: SquareSet,
    /// The penalty of a square in each byte, in `unit`s.
    levels: [u16; BYTES],
    unit: i32,
}

impl SetPenalties {
    pub(super) fn new() -> Self {
        Self { numbers: Vec::new(), all: SquareSet::EMPTY, levels: [0; BYTES], unit: 1 }
    }

    /// Assigns bit numbers to at most [`MAX_SQUARES`] squares. `rounding` is added to each
    /// quantised penalty before it is truncated.
    #[inline(always)]
    pub(super) fn number(&mut self, penalties: impl Iterator<Item = f32> + Clone, rounding: f32) {
        let highest = penalties.clone().fold(1.0, f32::max);
        let buckets_per_penalty = (BUCKETS - 1) as f32 / highest;
        self.numbers.clear();
        self.numbers
            .extend(penalties.clone().map(|penalty| (penalty * buckets_per_penalty + 0.5) as u8));
        let mut next = first_numbers(&self.numbers);
        let mut sums = [0.0; BYTES];
        self.all = SquareSet::EMPTY;
        for (number, penalty) in self.numbers.iter_mut().zip(penalties) {
            let next = &mut next[usize::from(*number) % BUCKETS];
            (*number, *next) = (*next, next.wrapping_add(1));
            sums[usize::from(*number / 8)] += penalty;
            self.all.insert_if(*number, true);
        }
        self.unit = (highest / MAX_LEVEL) as i32 + 1;
        self.levels = from_fn(|byte| {
            let squares = self.all.0[byte].count_ones().max(1) as i32;
            (sums[byte] / (squares * self.unit) as f32 + rounding).clamp(1.0, MAX_LEVEL) as u16
        });
    }

    #[inline(always)]
    pub(super) fn numbers(&self) -> &[u8] {
        &self.numbers
    }

    #[inline(always)]
    pub(super) fn all(&self) -> SquareSet {
        self.all
    }

    #[inline(always)]
    pub(super) fn penalty_of(&self, set: SquareSet) -> i32 {
        let (mut sum, mut byte) = (0u16, 0);
        while byte < BYTES {
            let squares = set.0[byte].count_ones() as u16;
            sum = sum.wrapping_add(squares.wrapping_mul(self.levels[byte]));
            byte += 1;
        }
        i32::from(sum) * self.unit
    }
}

/// The first bit number of each bucket. High penalties are rare and vary most, so while bits are
/// spare, a bucket with a much lower penalty than the current byte starts a new byte.
#[inline(always)]
fn first_numbers(buckets: &[u8]) -> [u8; BUCKETS] {
    let mut sizes = [0; BUCKETS];
    buckets.iter().for_each(|&bucket| sizes[usize::from(bucket) % BUCKETS] += 1);
    let mut firsts = [0; BUCKETS];
    let (mut next, mut spare, mut leader) = (0usize, MAX_SQUARES - buckets.len(), BUCKETS - 1);
    for bucket in (0..BUCKETS).rev() {
        let padding = next.wrapping_neg() % 8;
        let is_apart = (sizes[bucket] > 0) & (8 * bucket < 7 * leader) & (padding <= spare);
        let skipped = padding * usize::from(is_apart);
        firsts[bucket] = (next + skipped) as u8;
        (next, spare) = (next + skipped + sizes[bucket], spare - skipped);
        leader = if sizes[bucket] > padding - skipped { bucket } else { leader };
    }
    firsts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;

    #[test]
    fn each_square_has_its_own_bit_and_nearly_its_own_penalty() {
        let (mut rng, mut set_penalties) = (Rng::new(0), SetPenalties::new());
        for count in [1, 9, 100, 200, MAX_SQUARES] {
            let mut penalty = || 300.0 + 1200.0 * rng.unit().powi(4);
            let penalties: Vec<f32> = (0..count).map(|_| penalty()).collect();
            set_penalties.number(penalties.iter().copied(), 0.5);
            assert_eq!(
                set_penalties.all().0.iter().map(|byte| byte.count_ones()).sum::<u32>(),
                count as u32
            );
            let total = set_penalties.penalty_of(set_penalties.all()) as f32
                / penalties.iter().sum::<f32>();
            assert!((total - 1.0).abs() < 0.01, "{count}: {total}");
            for (&number, penalty) in set_penalties.numbers().iter().zip(penalties) {
                let mut alone = SquareSet::EMPTY;
                alone.insert_if(number, true);
                let ratio = set_penalties.penalty_of(alone) as f32 / penalty;
                assert!((0.8..1.25).contains(&ratio), "{count}: {ratio}");
            }
        }
    }
}
