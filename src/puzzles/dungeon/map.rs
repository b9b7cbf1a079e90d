//! A task: the rooms, their passages, and when each level floods.

pub(super) const MAX_SIDE: usize = 3000;
/// The answer to a dungeon with no way out.
pub(super) const NO_ESCAPE: &str = "-1";
/// The directions in the order of a task's grids, by name and by their letter in a route.
pub(super) const DIRECTIONS: [(&str, char); 4] =
    [("up", 'U'), ("down", 'D'), ("east", 'E'), ("west", 'W')];
pub(super) const UP: usize = 0;
pub(super) const DOWN: usize = 1;
pub(super) const EAST: usize = 2;
pub(super) const WEST: usize = 3;

/// Level 0 is the top.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Room {
    pub(super) level: usize,
    pub(super) column: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Dungeon {
    pub(super) levels: usize,
    pub(super) width: usize,
    /// For each of [`DIRECTIONS`], level by level: a room's digit or `x`, as in the task.
    pub(super) passages: [Vec<u8>; 4],
    pub(super) start: Room,
}

impl Dungeon {
    /// The time that it takes to leave `room` in `direction`, if there is a passage.
    pub(super) fn passage(&self, room: Room, direction: usize) -> Option<u32> {
        char::from(self.passages[direction][room.level * self.width + room.column]).to_digit(10)
    }

    /// The time from which `level` is full. Arriving just then is already fatal.
    pub(super) fn full_at(&self, level: usize) -> u32 {
        ((self.levels - level) * self.width) as u32
    }
}
