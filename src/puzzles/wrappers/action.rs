//! What a worker can do in one time step.

use super::map::Point;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Right,
    Up,
    Left,
    Down,
    Clockwise,
    Anticlockwise,
    Wait,
    /// Attaches an arm at this offset, in map directions.
    Attach(Point),
    Wheels,
    Drill,
    Beacon,
    Teleport(Point),
    Clone,
}
