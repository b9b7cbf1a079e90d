//! Dijkstra's algorithm on arrival times. It is exact, because arriving earlier is never worse.

use super::map::{DIRECTIONS, DOWN, Dungeon, EAST, NO_ESCAPE, Room, UP, WEST};
use crate::search::{Graph, Outcome, shortest_route};
use crate::solve::{Ending, Score, SearchThread};

/// Nodes are numbered row by row. The first row is the surface, and level 0 follows.
impl Graph for Dungeon {
    fn node_count(&self) -> usize {
        (self.levels + 1) * self.width
    }

    fn is_goal(&self, node: usize) -> bool {
        node < self.width
    }

    fn expand(&self, node: usize, time: u32, mut reach: impl FnMut(u8, usize, u32)) {
        let room = Room { level: node / self.width - 1, column: node % self.width };
        let mut leave = |direction: usize, next: usize, deadline: u32| {
            if let Some(delay) = self.passage(room, direction)
                && time + delay < deadline
            {
                reach(direction as u8, next, time + delay);
            }
        };
        let above = room.level.checked_sub(1).map_or(u32::MAX, |level| self.full_at(level));
        leave(UP, node - self.width, above);
        if room.level + 1 < self.levels {
            leave(DOWN, node + self.width, self.full_at(room.level + 1));
        }
        if room.column + 1 < self.width {
            leave(EAST, node + 1, self.full_at(room.level));
        }
        if room.column > 0 {
            leave(WEST, node - 1, self.full_at(room.level));
        }
    }

    fn retreat(&self, node: usize, exit: u8) -> usize {
        match usize::from(exit) {
            UP => node + self.width,
            DOWN => node - self.width,
            EAST => node - 1,
            _ => node + 1,
        }
    }
}

pub(super) fn dijkstra(dungeon: &Dungeon, thread: &mut SearchThread) -> Ending {
    let start = (dungeon.start.level + 1) * dungeon.width + dungeon.start.column;
    match shortest_route(dungeon, start, &mut thread.budget) {
        Outcome::Found { cost, exits } => thread.offer(Score::Cost(cost.into()), || {
            let route: String = exits.iter().map(|&exit| DIRECTIONS[usize::from(exit)].1).collect();
            format!("{cost}\n{route}\n")
        }),
        Outcome::Unreachable => thread.offer(Score::Impossible, || format!("{NO_ESCAPE}\n")),
        Outcome::Stopped => return Ending::Stopped,
    }
    Ending::Proved
}
