//! The states of a sweep between two steps: which frontier cells are covered, and in how many ways.
//!
//! States are kept sorted. A choice applies to the states with certain bits fixed, and flips some
//! of those bits, which preserves their order. So a step is a few sequential merges, which is
//! several times faster than a hash table and takes less than half the memory.

use num_bigint::BigUint;

use super::memory::Quota;
use super::order::Step;
use crate::solve::Budget;

/// States processed between two checks of the budget.
const CHUNK: usize = 1 << 14;
/// States handled in one unit of work.
const STATES_PER_UNIT: usize = 512;

/// Why a step was abandoned. The layer is of no use afterwards.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Halt {
    OutOfMemory,
    OutOfBudget,
}

/// A layer of any width. Narrow keys and short counts are much faster, so each size is compiled
/// separately.
pub(super) trait Layer {
    /// The memory that the states take.
    fn bytes_used(&self) -> usize;
    /// The memory that is allocated, working space included.
    fn bytes_held(&self) -> usize;
    /// The next layer, made without ever holding more than `memory` grants.
    fn advance(
        self: Box<Self>,
        step: &Step,
        memory: Quota,
        budget: &mut Budget,
    ) -> Result<Box<dyn Layer>, Halt>;
    /// Keeps at most `limit` states: those with the highest counts.
    fn trim(&mut self, limit: usize, budget: &mut Budget);
    fn total(&self) -> BigUint;
}

/// The layer before the first step, for states of `width` bits.
pub(super) fn first_layer(width: usize) -> Box<dyn Layer> {
    fn start<const KEY: usize>() -> Box<dyn Layer> {
        Sorted::boxed(vec![State { covered: [0; KEY], ways: [1] }], 1)
    }
    match width {
        0..=64 => start::<1>(),
        65..=128 => start::<2>(),
        129..=256 => start::<4>(),
        257..=1024 => start::<16>(),
        _ => start::<64>(),
    }
}

#[derive(Clone, Copy)]
struct State<const KEY: usize, const LIMBS: usize> {
    covered: [u64; KEY],
    /// Least significant limb first.
    ways: [u64; LIMBS],
}

impl<const KEY: usize, const LIMBS: usize> State<KEY, LIMBS> {
    const EMPTY: Self = Self { covered: [0; KEY], ways: [0; LIMBS] };

    fn add(&mut self, ways: &[u64; LIMBS]) {
        let mut carry = false;
        for (limb, &other) in self.ways.iter_mut().zip(ways) {
            (*limb, carry) = limb.carrying_add(other, carry);
        }
        debug_assert!(!carry, "counts are lengthened before they overflow");
    }

    /// An approximate logarithm of the count, with sixteen steps per doubling. It is below `RANKS`.
    fn rank(&self) -> usize {
        let limb = self.ways.iter().rposition(|&limb| limb != 0).unwrap_or(0);
        let zeros = (self.ways[limb] | 1).leading_zeros() as usize;
        (limb * 64 + 63 - zeros) * 16 + (self.ways[limb] << zeros >> 59 & 15) as usize
    }

    const RANKS: usize = LIMBS * 64 * 16;
}

/// Applies to a state whose `tested` bits equal `expected`.
struct Move<const KEY: usize> {
    tested: [u64; KEY],
    expected: [u64; KEY],
    flipped: [u64; KEY],
}

impl<const KEY: usize> Move<KEY> {
    /// The chosen cells must be free, and the closing ones covered by now. Their bits are cleared.
    fn new(chosen: &[usize], closing: &[usize]) -> Self {
        let mask = |bits: &[usize]| {
            let mut mask = [0u64; KEY];
            bits.iter().for_each(|bit| mask[bit / 64] |= 1 << (bit % 64));
            mask
        };
        let (chosen, closing) = (mask(chosen), mask(closing));
        Self {
            tested: std::array::from_fn(|word| chosen[word] | closing[word]),
            expected: std::array::from_fn(|word| !chosen[word] & closing[word]),
            flipped: std::array::from_fn(|word| chosen[word] ^ closing[word]),
        }
    }

    fn applies_to<const LIMBS: usize>(&self, state: &State<KEY, LIMBS>) -> bool {
        (0..KEY).all(|word| state.covered[word] & self.tested[word] == self.expected[word])
    }

    fn apply<const LIMBS: usize>(&self, state: &State<KEY, LIMBS>) -> State<KEY, LIMBS> {
        let covered = std::array::from_fn(|word| state.covered[word] ^ self.flipped[word]);
        State { covered, ways: state.ways }
    }
}

fn charge(budget: &mut Budget, states: usize) -> Result<(), Halt> {
    let goes_on = budget.spend((states / STATES_PER_UNIT) as u64 + 1);
    goes_on.then_some(()).ok_or(Halt::OutOfBudget)
}

/// Grows the capacity to `length` states plus a small margin, if the memory can be leased.
fn reserve<T>(states: &mut Vec<T>, length: usize, memory: &mut Quota) -> Result<(), Halt> {
    if length <= states.capacity() {
        return Ok(());
    }
    let capacity = (length + length / 32).min(memory.limit() / size_of::<T>());
    if capacity < length || !memory.claim(capacity * size_of::<T>()) {
        return Err(Halt::OutOfMemory);
    }
    states.try_reserve_exact(capacity - states.len()).map_err(|_| Halt::OutOfMemory)
}

/// Applies `choice` to `source` and merges the result into `target`, from the back so that no third
/// list is needed. Returns the bitwise or of the top limbs of all sums.
fn merge<const KEY: usize, const LIMBS: usize>(
    target: &mut Vec<State<KEY, LIMBS>>,
    source: &[State<KEY, LIMBS>],
    choice: &Move<KEY>,
    mut memory: Quota,
    budget: &mut Budget,
) -> Result<u64, Halt> {
    let mut unread = target.len();
    for chunk in source.chunks(CHUNK) {
        let length = target.len() + chunk.iter().filter(|state| choice.applies_to(state)).count();
        reserve(target, length, &mut memory)?;
        target.resize(length, State::EMPTY);
        charge(budget, chunk.len() / 2)?;
    }
    let (mut written, mut top_bits) = (target.len(), 0);
    for chunk in source.rchunks(CHUNK) {
        for state in chunk.iter().rev().filter(|state| choice.applies_to(state)) {
            let mut moved = choice.apply(state);
            while unread > 0 && target[unread - 1].covered > moved.covered {
                (unread, written) = (unread - 1, written - 1);
                target[written] = target[unread];
            }
            if unread > 0 && target[unread - 1].covered == moved.covered {
                unread -= 1;
                moved.add(&target[unread].ways);
                top_bits |= moved.ways[LIMBS - 1];
            }
            written -= 1;
            target[written] = moved;
        }
        charge(budget, chunk.len())?;
    }
    target.drain(unread..written);
    Ok(top_bits)
}

struct Sorted<const KEY: usize, const LIMBS: usize> {
    states: Vec<State<KEY, LIMBS>>,
    /// The states that use one of the current step's candidates.
    extended: Vec<State<KEY, LIMBS>>,
    /// No count's top limb is longer than this.
    top_bits: u64,
}

impl<const KEY: usize, const LIMBS: usize> Sorted<KEY, LIMBS> {
    const STATE_BYTES: usize = size_of::<State<KEY, LIMBS>>();

    fn boxed(states: Vec<State<KEY, LIMBS>>, top_bits: u64) -> Box<dyn Layer> {
        Box::new(Self { states, extended: Vec::new(), top_bits })
    }

    /// Whether a step with this many choices is sure not to overflow a count. A new count is a sum
    /// of old ones: at most one for each choice, and one for none.
    fn has_headroom(&self, choices: usize) -> bool {
        (u128::from(self.top_bits) + 1) * (choices as u128 + 1) <= 1 << 64
    }

    /// Converts the counts to `MORE` limbs. The old list shrinks as the new one grows, to limit
    /// peak memory.
    fn lengthened<const MORE: usize>(self, mut memory: Quota) -> Result<Box<dyn Layer>, Halt> {
        let (mut old, mut new) = (self.states, Vec::new());
        drop(self.extended);
        while !old.is_empty() {
            let chunk = old.len().min(CHUNK);
            let length = new.len() + chunk;
            reserve(&mut new, length, &mut memory)?;
            new.extend(old.drain(old.len() - chunk..).rev().map(|state| State {
                covered: state.covered,
                ways: std::array::from_fn(|limb| state.ways.get(limb).copied().unwrap_or(0)),
            }));
            old.shrink_to_fit();
        }
        new.reverse();
        Ok(Sorted::<KEY, MORE>::boxed(new, 0))
    }
}

impl<const KEY: usize, const LIMBS: usize> Layer for Sorted<KEY, LIMBS> {
    fn bytes_used(&self) -> usize {
        self.states.len() * Self::STATE_BYTES
    }

    fn bytes_held(&self) -> usize {
        (self.states.capacity() + self.extended.capacity()) * Self::STATE_BYTES
    }

    fn advance(
        mut self: Box<Self>,
        step: &Step,
        mut memory: Quota,
        budget: &mut Budget,
    ) -> Result<Box<dyn Layer>, Halt> {
        if !self.has_headroom(step.choices.len()) {
            let longer = match LIMBS {
                1 => self.lengthened::<2>(memory.without(0)),
                2 => self.lengthened::<4>(memory.without(0)),
                4 => self.lengthened::<16>(memory.without(0)),
                // A clue of area n has at most 2^n candidates, so no count passes 2^4096.
                _ => self.lengthened::<65>(memory.without(0)),
            };
            return longer?.advance(step, memory, budget);
        }
        let Self { states, extended, top_bits } = &mut *self;
        let held = |list: &Vec<_>| list.capacity() * Self::STATE_BYTES;
        extended.clear();
        for chosen in &step.choices {
            let choice = Move::new(chosen, &step.closing);
            *top_bits |= merge(extended, states, &choice, memory.without(held(states)), budget)?;
        }
        let no_choice = Move::new(&[], &step.closing);
        charge(budget, states.len())?;
        states.retain_mut(|state| {
            let applies = no_choice.applies_to(state);
            *state = no_choice.apply(state);
            applies
        });
        let memory = memory.without(held(extended));
        *top_bits |= merge(states, extended, &Move::new(&[], &[]), memory, budget)?;
        Ok(self)
    }

    fn trim(&mut self, limit: usize, budget: &mut Budget) {
        if self.states.len() <= limit {
            return;
        }
        budget.spend((2 * self.states.len() / STATES_PER_UNIT) as u64);
        let mut ranked = vec![0; State::<KEY, LIMBS>::RANKS];
        self.states.iter().for_each(|state| ranked[state.rank()] += 1);
        let (mut cut, mut places) = (ranked.len() - 1, limit);
        while ranked[cut] <= places {
            (cut, places) = (cut - 1, places - ranked[cut]);
        }
        self.states.retain(|state| {
            let rank = state.rank();
            let takes_place = rank == cut && places > 0;
            places -= usize::from(takes_place);
            rank > cut || takes_place
        });
    }

    fn total(&self) -> BigUint {
        let ways = self.states.iter().map(|state| state.ways.map(u64::to_le_bytes));
        ways.map(|limbs| BigUint::from_bytes_le(limbs.as_flattened())).sum()
    }
}
