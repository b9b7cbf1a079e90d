//! One entry of a route: an act, and the worker's state after it.

use super::{Cell, Floor, Pose};
use crate::puzzles::wrappers::map::Booster;

/// Directions are those of [`Floor::moves`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Act {
    /// One square. On wheels this is a move that rock cuts short.
    Move(u8),
    /// Two squares, on wheels.
    Dash(u8),
    /// So many anticlockwise quarters: 1 or 3.
    Turn(u8),
    /// Where the worker appears. It takes no time.
    Appear,
    /// Holds the route to a booster's square. It takes no time.
    Collect(Booster),
    /// A dash that collects a booster halfway. Dashes alone reach only one square in four.
    Snatch(u8, Booster),
    Attach,
    /// Adds the worker with this route, once so many clones have been bought or collected in all.
    /// No spawn can then take the clone that an earlier one is waiting for.
    Spawn(u8),
    /// Starts a boost of wheels or drilling.
    Begin(Mode),
    /// Ends a boost. It takes no time, though unused wheels have to be waited out.
    Lapse,
    Beacon,
    Jump,
}

/// How a worker moves. A *boost* is a run of steps in a mode other than walking.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Walk,
    Wheels,
    Drill,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) pose: Pose,
    pub(crate) act: Act,
    pub(crate) mode: Mode,
    /// The arms attached so far.
    pub(crate) arms: u8,
    /// The [milestones](Act::is_milestone) so far on this route.
    pub(crate) stage: u8,
    /// Roughly the weight of the squares that only this step wraps, in [`Step::WORTH_UNIT`]s.
    pub(crate) worth: u8,
}

impl Act {
    /// Whether this only moves or turns the worker, so that a search may drop or add it freely.
    #[inline]
    pub(crate) fn is_motion(self) -> bool {
        matches!(self, Self::Move(_) | Self::Dash(_) | Self::Turn(_))
    }

    #[inline]
    pub(crate) fn takes_time(self) -> bool {
        !matches!(self, Self::Appear | Self::Collect(_) | Self::Lapse)
    }

    /// The booster that this adds to the stock.
    #[inline]
    pub(crate) fn collected(self) -> Option<Booster> {
        match self {
            Self::Collect(booster) | Self::Snatch(_, booster) => Some(booster),
            _ => None,
        }
    }

    /// Whether this collects or spawns a clone, so that the steps before it hold up other workers.
    #[inline]
    pub(crate) fn is_milestone(self) -> bool {
        matches!(self, Self::Spawn(_)) || self.collected() == Some(Booster::Clone)
    }

    /// The booster that this takes from the stock.
    pub(crate) fn booster(self) -> Option<Booster> {
        match self {
            Self::Attach => Some(Booster::Arm),
            Self::Spawn(_) => Some(Booster::Clone),
            Self::Begin(Mode::Wheels) => Some(Booster::Wheels),
            Self::Begin(_) => Some(Booster::Drill),
            Self::Beacon => Some(Booster::Teleport),
            _ => None,
        }
    }
}

impl Step {
    pub(crate) const WORTH_UNIT: f32 = 1.0 / 16.0;

    pub(crate) fn appear(cell: Cell) -> Self {
        let pose = Pose::new(cell, 0);
        Self { pose, act: Act::Appear, mode: Mode::Walk, arms: 0, stage: 0, worth: 0 }
    }

    /// The step that `act` leads to. The caller checks the ground, and sets a jump's target.
    #[inline]
    pub(crate) fn then(self, act: Act, floor: &Floor) -> Self {
        let mut next =
            Self { act, worth: 0, stage: self.stage + u8::from(act.is_milestone()), ..self };
        match act {
            Act::Move(way) => next.pose = self.pose.shifted(floor.moves[usize::from(way & 3)]),
            Act::Dash(way) | Act::Snatch(way, _) => {
                next.pose = self.pose.shifted(2 * floor.moves[usize::from(way & 3)])
            }
            Act::Turn(quarters) => next.pose = self.pose.turned(quarters.into()),
            Act::Attach => next.arms += 1,
            Act::Begin(mode) => next.mode = mode,
            Act::Lapse => next.mode = Mode::Walk,
            Act::Appear | Act::Collect(_) | Act::Spawn(_) | Act::Beacon | Act::Jump => {}
        }
        next
    }

    /// Whether this is what its act makes of `previous`.
    pub(crate) fn follows(self, previous: Self, floor: &Floor) -> bool {
        let expected = Self { worth: self.worth, ..previous.then(self.act, floor) };
        self == expected || self.act == Act::Jump && self == Self { pose: self.pose, ..expected }
    }

    /// The step that undoes this one and arrives at `previous`. Moving does not turn a worker,
    /// so a stretch run backwards wraps the same squares.
    #[inline]
    pub(crate) fn undone(self, previous: Self) -> Self {
        let act = match self.act {
            Act::Move(way) => Act::Move(way ^ 2),
            Act::Dash(way) => Act::Dash(way ^ 2),
            Act::Snatch(way, booster) => Act::Snatch(way ^ 2, booster),
            Act::Turn(quarters) => Act::Turn(quarters ^ 2),
            Act::Begin(_) => Act::Lapse,
            Act::Lapse => Act::Begin(previous.mode),
            other => other,
        };
        Self { act, ..previous }
    }

    /// Whether [`Step::undone`] gives a legal step.
    #[inline]
    pub(crate) fn can_be_undone(self) -> bool {
        !(self.is_bump() || self.act == Act::Jump)
    }

    /// A move on wheels that relies on rock to stop it after one square.
    #[inline]
    pub(crate) fn is_bump(self) -> bool {
        self.mode == Mode::Wheels && matches!(self.act, Act::Move(_))
    }

    /// A move or turn on foot.
    #[inline]
    pub(crate) fn is_plain(self) -> bool {
        self.mode == Mode::Walk && self.act.is_motion()
    }

    /// Whether this is part of a boost or a teleport, which walking can replace.
    pub(crate) fn is_optional(self) -> bool {
        self.mode != Mode::Walk || matches!(self.act, Act::Beacon | Act::Jump)
    }

    /// The pose halfway through a dash.
    #[inline]
    pub(crate) fn midway(self, floor: &Floor) -> Option<Pose> {
        let (Act::Dash(way) | Act::Snatch(way, _)) = self.act else { return None };
        Some(self.pose.shifted(-floor.moves[usize::from(way & 3)]))
    }

    /// Where the booster lies, if this collects one.
    #[inline]
    pub(crate) fn site(self, floor: &Floor) -> Cell {
        self.midway(floor).unwrap_or(self.pose).cell()
    }

    #[inline]
    pub(crate) fn cell(self) -> Cell {
        self.pose.cell()
    }
}
