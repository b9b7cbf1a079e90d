//! The boost that overlaps a window, if any, and the cost of changing its length.

use super::stretch::Stretch;
use super::window::TICKS;
use crate::puzzles::wrappers::judge::{DRILL_TIME, WHEELS_TIME};
use crate::puzzles::wrappers::optimise::model::{Act, Mode, Step};

/// Where a step lies relative to the boost.
pub(super) type Phase = u8;
pub(super) const BEFORE: Phase = 0;
pub(super) const DURING: Phase = 1;
pub(super) const AFTER: Phase = 2;

#[derive(Clone, Copy)]
pub(super) struct Boost {
    /// [`Mode::Walk`] if the window touches no boost.
    pub(super) mode: Mode,
    /// The phase at the window's end.
    pub(super) last_phase: Phase,
    /// The steps that the boost has to spare; negative if it overruns.
    spare: i32,
    /// The cost in ticks of each step too many, and of each one unused.
    overrun: i32,
    idle: i32,
}

impl Boost {
    /// The boost that overlaps the first `length` steps of `stretch`, which follow `done`. Each
    /// unused step of wheels costs `idle_price`, unless the route ends with the boost.
    pub(super) fn around(
        done: &[Step],
        stretch: Stretch,
        length: usize,
        price: f32,
        idle_price: f32,
    ) -> Self {
        let rest = stretch.rest;
        let anchor = done[done.len() - 1];
        let last_phase = if anchor.mode == Mode::Walk { BEFORE } else { DURING };
        let begins = rest[..length].iter().position(|step| matches!(step.act, Act::BeginBoost(_)));
        let (mode, inside) = begins.map_or((anchor.mode, 0), |at| (rest[at].mode, at + 1));
        let mut boost = Self { mode, last_phase, spare: 0, overrun: 0, idle: 0 };
        if mode == Mode::Walk {
            return boost;
        }
        let earlier = done
            .iter()
            .rev()
            .take_while(|step| step.mode != Mode::Walk && !matches!(step.act, Act::BeginBoost(_)));
        let later = rest[inside..].iter().take_while(|step| step.mode != Mode::Walk);
        let boost_end = inside + later.clone().count();
        let used = earlier.chain(later).filter(|step| step.act.takes_time()).count() as i32;
        let (time, idle_price) = match mode {
            Mode::Wheels if stretch.ends_route && boost_end + 1 >= rest.len() => (WHEELS_TIME, 0.0),
            Mode::Wheels => (WHEELS_TIME, idle_price),
            // Unused drill time is free, but a small cost keeps the boost long, so that it finds
            // more rock.
            _ => (DRILL_TIME, 0.02),
        };
        boost.last_phase = if boost_end < length { AFTER } else { DURING };
        boost.spare = time as i32 - used;
        boost.overrun = (price * TICKS) as i32;
        boost.idle = (price * idle_price * TICKS) as i32;
        boost
    }

    /// The cost in ticks of the boost's length if it grows by `longer` steps.
    #[inline(always)]
    pub(super) fn cost(&self, longer: i32) -> i32 {
        let spare = self.spare - longer;
        (spare * self.idle).max(-spare * self.overrun)
    }

    /// Whether the boost may grow by `longer` steps. Wheels may overrun, at a cost, but a drill may
    /// not.
    #[inline(always)]
    pub(super) fn allows(&self, longer: i32) -> bool {
        self.mode != Mode::Drill || longer <= self.spare.max(0)
    }

    #[inline(always)]
    pub(super) fn mode_in(&self, phase: Phase) -> Mode {
        if phase == DURING { self.mode } else { Mode::Walk }
    }

    /// The act that leads from `phase` to the next.
    #[inline(always)]
    pub(super) fn marker(&self, phase: Phase) -> Act {
        if phase == BEFORE { Act::BeginBoost(self.mode) } else { Act::EndBoost }
    }
}
