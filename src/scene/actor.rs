//! The actors that move through a scene, and the gauges that change over time.
//!
//! Poses and a gauge's values must be in order of time, and every actor has at least one pose.

use serde::Serialize;

use super::colour::Colour;
use super::coordinates::{Square, Time};
use super::style::StyleId;

/// An actor's appearance: a disc, and arms as (column, row) offsets from it. Rows count downwards.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Sprite {
    pub(crate) style: StyleId,
    pub(crate) arms: Vec<(i32, i32)>,
}

/// How an actor got to a pose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arrival {
    Walked,
    /// By teleport, so no trail is drawn.
    Jumped,
}

/// An actor's position and appearance from `time` on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pose {
    pub(crate) time: Time,
    pub(crate) square: Square,
    /// An index into the scene's sprites.
    pub(crate) sprite: u32,
    /// The action that led here, as an index into the scene's actions. Unused in a first pose, and
    /// in a scene without actions.
    pub(crate) action: u32,
    pub(crate) arrival: Arrival,
    /// Whether the step that led here achieved nothing.
    pub(crate) wasted: bool,
}

impl Pose {
    pub(crate) fn new(time: Time, square: Square, sprite: u32) -> Self {
        Self { time, square, sprite, action: 0, arrival: Arrival::Walked, wasted: false }
    }
}

/// How an actor's path is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Trail {
    /// A thin line, left out where squares are too small for it.
    Thin,
    /// A thick line at any scale, for a path that is the answer itself.
    Thick,
}

/// Something that moves, such as a worker.
#[derive(Debug, Clone)]
pub(crate) struct Actor {
    pub(crate) colour: Colour,
    pub(crate) trail: Trail,
    /// In order of time, and never empty. The actor does not exist before the first.
    pub(crate) poses: Vec<Pose>,
    /// Every actor of a scene has the same gauges, in the same order.
    pub(crate) gauges: Vec<Gauge>,
}

impl Actor {
    pub(crate) fn new(colour: Colour, trail: Trail, first: Pose) -> Self {
        Self { colour, trail, poses: vec![first], gauges: Vec::new() }
    }

    pub(crate) fn poses_until(&self, time: Time) -> &[Pose] {
        &self.poses[..self.poses.partition_point(|pose| pose.time <= time)]
    }

    pub(crate) fn last_pose(&self) -> Pose {
        self.poses[self.poses.len() - 1]
    }
}

/// The action that the judge refused, and at which the recording ends.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct RefusedAction {
    /// An index into the scene's actors. Later actors do not get their turn in the last step.
    pub(crate) actor: usize,
    pub(crate) text: String,
}

/// A number that changes over time, such as a stock or a timer. It starts at 0.
#[derive(Debug, Clone)]
pub(crate) struct Gauge {
    pub(crate) name: String,
    /// In order of time.
    pub(crate) changes: Vec<(Time, u32)>,
}

impl Gauge {
    pub(crate) fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), changes: Vec::new() }
    }

    pub(crate) fn latest(&self) -> u32 {
        self.changes.last().map_or(0, |&(_, value)| value)
    }

    pub(crate) fn set(&mut self, time: Time, value: u32) {
        self.changes.pop_if(|&mut (last, _)| last == time);
        if value != self.latest() {
            self.changes.push((time, value));
        }
    }
}
