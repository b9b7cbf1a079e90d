//! Sets of a window's squares, and their weights.
//!
//! Weighing a set is the innermost step of the search. The squares are numbered by weight, so that
//! the eight in each byte of a set can share one: a set weighs its bytes' bit counts times those.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, Not};

const BYTES: usize = 32;
pub(super) const MAX_NEEDS: usize = 8 * BYTES;
/// The squares are sorted into so many classes of weight.
const CLASSES: usize = 32;
/// The most units that a square weighs, so that any set's weight fits 16 bits.
const MAX_LEVEL: f32 = 255.0;

/// A set of a window's squares.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(align(32))]
pub(super) struct Needs([u8; BYTES]);

impl Needs {
    #[inline(always)]
    pub(super) fn insert_if(&mut self, number: u8, is_member: bool) {
        self.0[usize::from(number / 8)] |= u8::from(is_member) << (number % 8);
    }

    pub(super) fn contains(self, number: u8) -> bool {
        self.0[usize::from(number / 8)] >> (number % 8) & 1 == 1
    }
}

impl BitAnd for Needs {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(from_fn(|byte| self.0[byte] & other.0[byte]))
    }
}

impl BitOr for Needs {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|byte| self.0[byte] | other.0[byte]))
    }
}

impl Not for Needs {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(from_fn(|byte| !self.0[byte]))
    }
}

pub(super) struct Scales {
    /// Each square's bit, in the order in which the squares were given.
    numbers: Vec<u8>,
    all: Needs,
    /// What a square in each byte weighs, in `unit`s.
    levels: [u16; BYTES],
    unit: i32,
}

impl Scales {
    pub(super) fn new() -> Self {
        Self { numbers: Vec::new(), all: Needs::default(), levels: [0; BYTES], unit: 1 }
    }

    /// Numbers at most [`MAX_NEEDS`] squares. `rounding` is added to each level before it is cut.
    #[inline(always)]
    pub(super) fn number(&mut self, weights: impl Iterator<Item = f32> + Clone, rounding: f32) {
        let heaviest = weights.clone().fold(1.0, f32::max);
        let classes_per_weight = (CLASSES - 1) as f32 / heaviest;
        self.numbers.clear();
        self.numbers
            .extend(weights.clone().map(|weight| (weight * classes_per_weight + 0.5) as u8));
        let mut next = first_numbers(&self.numbers);
        let mut sums = [0.0; BYTES];
        self.all = Needs::default();
        for (number, weight) in self.numbers.iter_mut().zip(weights) {
            let next = &mut next[usize::from(*number) % CLASSES];
            (*number, *next) = (*next, next.wrapping_add(1));
            sums[usize::from(*number / 8)] += weight;
            self.all.insert_if(*number, true);
        }
        self.unit = (heaviest / MAX_LEVEL) as i32 + 1;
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
    pub(super) fn all(&self) -> Needs {
        self.all
    }

    #[inline(always)]
    pub(super) fn weigh(&self, needs: Needs) -> i32 {
        let counts: [u8; BYTES] = from_fn(|byte| needs.0[byte].count_ones() as u8);
        let mut sum = 0u16;
        for (&count, &level) in counts.iter().zip(&self.levels) {
            sum = sum.wrapping_add(u16::from(count).wrapping_mul(level));
        }
        i32::from(sum) * self.unit
    }
}

/// The number at which each class begins. Heavy squares are few and differ most, so while there
/// are bits to spare a class that is much lighter than those in a byte begins a new one.
#[inline(always)]
fn first_numbers(classes: &[u8]) -> [u8; CLASSES] {
    let mut sizes = [0; CLASSES];
    classes.iter().for_each(|&class| sizes[usize::from(class) % CLASSES] += 1);
    let mut firsts = [0; CLASSES];
    let (mut next, mut spare, mut leader) = (0usize, MAX_NEEDS - classes.len(), CLASSES - 1);
    for class in (0..CLASSES).rev() {
        let padding = next.wrapping_neg() % 8;
        let is_apart = (sizes[class] > 0) & (8 * class < 7 * leader) & (padding <= spare);
        let skipped = padding * usize::from(is_apart);
        firsts[class] = (next + skipped) as u8;
        (next, spare) = (next + skipped + sizes[class], spare - skipped);
        leader = if sizes[class] > padding - skipped { class } else { leader };
    }
    firsts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;

    #[test]
    fn each_square_has_its_own_bit_and_nearly_its_own_weight() {
        let (mut rng, mut scales) = (Rng::new(0), Scales::new());
        for count in [1, 9, 100, 200, MAX_NEEDS] {
            let mut weight = || 300.0 + 1200.0 * rng.unit().powi(4);
            let weights: Vec<f32> = (0..count).map(|_| weight()).collect();
            scales.number(weights.iter().copied(), 0.5);
            assert_eq!(
                scales.all().0.iter().map(|byte| byte.count_ones()).sum::<u32>(),
                count as u32
            );
            let total = scales.weigh(scales.all()) as f32 / weights.iter().sum::<f32>();
            assert!((total - 1.0).abs() < 0.01, "{count}: {total}");
            for (&number, weight) in scales.numbers().iter().zip(weights) {
                let mut alone = Needs::default();
                alone.insert_if(number, true);
                let ratio = scales.weigh(alone) as f32 / weight;
                assert!((0.8..1.25).contains(&ratio), "{count}: {ratio}");
            }
        }
    }
}
