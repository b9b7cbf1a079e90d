//! One entry of a route: an act, and the worker's state after it.

use super::grid::Grid;
use super::pose::{Cell, Pose};
use crate::puzzles::wrappers::map::Booster;

/// Directions are those of [`Grid::moves`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Act {
    /// A move of one square. On wheels, rock stops it after that square.
    Move(u8),
    /// Two squares, on wheels.
    Dash(u8),
    /// A turn by 1 or 3 anticlockwise quarters.
    Turn(u8),
    /// The first entry of a route. It takes no time.
    Appear,
    /// Collects the booster on this square. It takes no time, and keeps moves from removing the
    /// visit.
    Collect(Booster),
    /// A dash that collects a booster on its middle square. Dashes end on only one square in four.
    DashCollect(u8, Booster),
    Attach,
    /// Starts the worker with this route number n, once n clones have been bought or collected in
    /// total. This order keeps a spawn from taking the clone that an earlier one is waiting for.
    Spawn(u8),
    /// Starts a boost of wheels or drilling.
    BeginBoost(Mode),
    /// Ends a boost. It takes no time, though unused wheels have to be waited out.
    EndBoost,
    Beacon,
    Jump,
}

/// How a worker moves. A *boost* is a run of steps in a mode other than walking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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
    /// The approximate total penalty of the squares that only this step covers, in
    /// [`Step::COVERAGE_UNIT`]s.
    pub(crate) unique_coverage: u8,
}

impl Act {
    /// Whether this only moves or turns the worker, so that a search may drop or add it freely.
    #[inline]
    pub(crate) fn is_motion(self) -> bool {
        matches!(self, Self::Move(_) | Self::Dash(_) | Self::Turn(_))
    }

    #[inline]
    pub(crate) fn takes_time(self) -> bool {
        !matches!(self, Self::Appear | Self::Collect(_) | Self::EndBoost)
    }

    /// The booster that this adds to the stock.
    #[inline]
    pub(crate) fn collected(self) -> Option<Booster> {
        match self {
            Self::Collect(booster) | Self::DashCollect(_, booster) => Some(booster),
            _ => None,
        }
    }

    /// Whether this collects or spawns a clone, so that the steps before it delay other workers.
    #[inline]
    pub(crate) fn is_milestone(self) -> bool {
        matches!(self, Self::Spawn(_)) || self.collected() == Some(Booster::Clone)
    }

    /// The booster that this takes from the stock.
    pub(crate) fn booster(self) -> Option<Booster> {
        match self {
            Self::Attach => Some(Booster::Arm),
            Self::Spawn(_) => Some(Booster::Clone),
            Self::BeginBoost(Mode::Wheels) => Some(Booster::Wheels),
            Self::BeginBoost(_) => Some(Booster::Drill),
            Self::Beacon => Some(Booster::Teleport),
            _ => None,
        }
    }
}

impl Step {
    pub(crate) const COVERAGE_UNIT: f32 = 1.0 / 16.0;

    pub(crate) fn appear(cell: Cell) -> Self {
        let pose = Pose::new(cell, 0);
        Self { pose, act: Act::Appear, mode: Mode::Walk, arms: 0, stage: 0, unique_coverage: 0 }
    }

    /// The step that `act` leads to. The caller checks the ground, and sets a jump's target.
    #[inline]
    pub(crate) fn then(self, act: Act, grid: &Grid) -> Self {
        let mut next = Self {
            act,
            unique_coverage: 0,
            stage: self.stage + u8::from(act.is_milestone()),
            ..self
        };
        match act {
            Act::Move(way) => next.pose = self.pose.shifted(grid.moves[usize::from(way & 3)]),
            Act::Dash(way) | Act::DashCollect(way, _) => {
                next.pose = self.pose.shifted(2 * grid.moves[usize::from(way & 3)])
            }
            Act::Turn(quarters) => next.pose = self.pose.turned(quarters.into()),
            Act::Attach => next.arms += 1,
            Act::BeginBoost(mode) => next.mode = mode,
            Act::EndBoost => next.mode = Mode::Walk,
            Act::Appear | Act::Collect(_) | Act::Spawn(_) | Act::Beacon | Act::Jump => {}
        }
        next
    }

    /// Whether this step results from applying its act to `previous`.
    pub(crate) fn follows(self, previous: Self, grid: &Grid) -> bool {
        let expected =
            Self { unique_coverage: self.unique_coverage, ..previous.then(self.act, grid) };
        self == expected || self.act == Act::Jump && self == Self { pose: self.pose, ..expected }
    }

    /// The step that leads from this one back to `previous`. Moving does not turn a worker, so a
    /// reversed segment covers the same squares.
    #[inline]
    pub(crate) fn reversed(self, previous: Self) -> Self {
        let act = match self.act {
            Act::Move(way) => Act::Move(way ^ 2),
            Act::Dash(way) => Act::Dash(way ^ 2),
            Act::DashCollect(way, booster) => Act::DashCollect(way ^ 2, booster),
            Act::Turn(quarters) => Act::Turn(quarters ^ 2),
            Act::BeginBoost(_) => Act::EndBoost,
            Act::EndBoost => Act::BeginBoost(previous.mode),
            other => other,
        };
        Self { act, ..previous }
    }

    /// Whether [`Step::reversed`] gives a legal step.
    #[inline]
    pub(crate) fn is_reversible(self) -> bool {
        !(self.is_blocked_dash() || self.act == Act::Jump)
    }

    /// Whether this is a move on wheels that relies on rock to stop it after one square.
    #[inline]
    pub(crate) fn is_blocked_dash(self) -> bool {
        self.mode == Mode::Wheels && matches!(self.act, Act::Move(_))
    }

    /// Whether this is a move or turn on foot.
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
    pub(crate) fn midway(self, grid: &Grid) -> Option<Pose> {
        let (Act::Dash(way) | Act::DashCollect(way, _)) = self.act else { return None };
        Some(self.pose.shifted(-grid.moves[usize::from(way & 3)]))
    }

    /// The poses from which this wraps: the middle of a dash, and the end of the step.
    #[inline]
    pub(crate) fn poses(self, grid: &Grid) -> impl Iterator<Item = Pose> + use<> {
        self.midway(grid).into_iter().chain([self.pose])
    }

    /// Where the booster lies, if this collects one.
    #[inline]
    pub(crate) fn site(self, grid: &Grid) -> Cell {
        self.midway(grid).unwrap_or(self.pose).cell()
    }

    #[inline]
    pub(crate) fn cell(self) -> Cell {
        self.pose.cell()
    }
}
