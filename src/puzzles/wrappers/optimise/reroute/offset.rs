//! The offset of a path from the old path, packed so that applying an act is one addition and its
//! distance is one table lookup.

use crate::puzzles::wrappers::optimise::model::Act;

pub(super) const OFFSETS: usize = 1 << 12;
/// The most squares along an axis, so that one more dash cannot overflow a field.
const MAX_SQUARES: i32 = 5;
const X: u16 = 1;
const Y: u16 = 1 << 4;
const PHASE: u16 = 1 << 8;
const TURN: u16 = 1 << 10;

/// From the low bits up: x + 8, y + 8, the lead in boost phases + 1, and quarter turns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Offset(u16);

/// What an act adds to an [`Offset`].
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Shift(u16);

impl Shift {
    #[inline(always)]
    pub(super) const fn of(act: Act) -> Self {
        const WAYS: [u16; 4] = [X, Y, X.wrapping_neg(), Y.wrapping_neg()];
        Self(match act {
            Act::Move(way) => WAYS[way as usize & 3],
            Act::Dash(way) | Act::DashCollect(way, _) => WAYS[way as usize & 3].wrapping_mul(2),
            Act::Turn(quarters) => quarters as u16 * TURN,
            Act::BeginBoost(_) | Act::EndBoost => PHASE,
            _ => 0,
        })
    }

    #[inline(always)]
    pub(super) fn negated(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}

impl Offset {
    pub(super) const ZERO: Self = Self(8 * X + 8 * Y + PHASE);

    #[inline(always)]
    pub(super) const fn plus(self, shift: Shift) -> Self {
        Self(self.0.wrapping_add(shift.0) % OFFSETS as u16)
    }

    #[inline(always)]
    pub(super) const fn index(self) -> usize {
        self.0 as usize % OFFSETS
    }

    /// By how many boost markers the path is ahead: -1, 0 or 1.
    #[inline(always)]
    pub(super) const fn lead(self) -> i8 {
        (self.0 / PHASE % 4) as i8 - 1
    }

    /// The same facing and phase, on the old path's square.
    pub(super) fn recentred(self) -> Self {
        Self(self.0 / PHASE * PHASE + Self::ZERO.0 % PHASE)
    }

    const fn half_steps(self, is_fast: bool) -> u8 {
        let (x, y) = ((self.0 % 16) as i32 - 8, (self.0 / Y % 16) as i32 - 8);
        if x.abs() > MAX_SQUARES || y.abs() > MAX_SQUARES || self.lead() > 1 {
            return u8::MAX;
        }
        let turns = [0, 1, 2, 1][(self.0 / TURN) as usize];
        ((x.abs() + y.abs()) * if is_fast { 1 } else { 2 } + 2 * turns) as u8
    }
}

/// The moves, then the turns: the order of the bits in [`WayBack::towards_old`].
const MOTIONS: [Act; 6] =
    [Act::Move(0), Act::Move(1), Act::Move(2), Act::Move(3), Act::Turn(1), Act::Turn(3)];

#[derive(Clone, Copy)]
pub(super) struct WayBack {
    /// A lower bound on the half steps needed to return to the old path.
    pub(super) distance: u8,
    /// A bit for each motion that reduces that distance.
    pub(super) towards_old: u8,
}

pub(super) type WayBackTable = [WayBack; OFFSETS];

/// The tables for a window without wheels, for old steps on wheels, and for old steps next to them.
pub(super) static ON_FOOT: WayBackTable = way_back(false, false);
pub(super) static ON_WHEELS: WayBackTable = way_back(true, true);
pub(super) static BESIDE_WHEELS: WayBackTable = way_back(false, true);

const fn way_back(is_fast_in_phase: bool, is_fast_out_of_phase: bool) -> WayBackTable {
    let mut table = [WayBack { distance: u8::MAX, towards_old: 0 }; OFFSETS];
    let mut index = 0;
    while index < OFFSETS {
        let offset = Offset(index as u16);
        let is_fast = if offset.lead() == 0 { is_fast_in_phase } else { is_fast_out_of_phase };
        table[index].distance = offset.half_steps(is_fast);
        let mut motion = 0;
        while motion < MOTIONS.len() && table[index].distance < u8::MAX {
            if offset.plus(Shift::of(MOTIONS[motion])).half_steps(is_fast) < table[index].distance {
                table[index].towards_old |= 1 << motion;
            }
            motion += 1;
        }
        index += 1;
    }
    table
}
