//! Replays a route and checks it against the water level. An answer of -1 is checked by a search
//! that is independent of the solver.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::map::{DIRECTIONS, DOWN, Dungeon, EAST, NO_ESCAPE, Room, UP};
use crate::solve::{Rejection, Score};

/// Where a passage leads.
#[derive(Debug, Clone, Copy)]
pub(super) enum Place {
    Room(Room),
    Surface { column: usize },
}

/// Scores `answer`. Calls `arrive` with each place reached and the time, even if the place is
/// flooded.
pub(super) fn judge(
    dungeon: &Dungeon,
    answer: &str,
    mut arrive: impl FnMut(Place, u32),
) -> Result<Score, Rejection> {
    let answer = answer.trim();
    if answer == NO_ESCAPE {
        if can_escape(dungeon) {
            return Err(Rejection("the answer is -1, but there is a way out".into()));
        }
        return Ok(Score::Impossible);
    }
    let (claim, route) = answer.split_once(char::is_whitespace).unwrap_or((answer, ""));
    let claim: u32 = claim.parse().map_err(|_| {
        Rejection("expected the time on one line and the route on the next, or -1 alone".into())
    })?;
    let (mut place, mut time, mut steps) = (Place::Room(dungeon.start), 0, 0);
    for letter in route.chars().filter(|letter| !letter.is_whitespace()) {
        steps += 1;
        let Place::Room(room) = place else {
            return Err(Rejection(format!("step {steps}: the route goes on past the surface")));
        };
        let reject = |cause: &str| rejection(steps, room, &format!("{letter:?} {cause}"));
        let direction = DIRECTIONS.iter().position(|known| known.1 == letter.to_ascii_uppercase());
        let direction = direction.ok_or_else(|| reject("is not a move; expected U, D, E or W"))?;
        let (next, delay) = follow(dungeon, room, direction).map_err(reject)?;
        (place, time) = (next, time + delay);
        arrive(place, time);
        if let Some(full) = flooded_since(dungeon, place, time) {
            return Err(reject(&format!(
                "arrives at time {time} in a room that is full from {full}"
            )));
        }
    }
    match place {
        Place::Room(room) => Err(rejection(steps, room, "the route ends below the surface")),
        Place::Surface { .. } if time == claim => Ok(Score::Cost(time.into())),
        Place::Surface { .. } => {
            Err(Rejection(format!("the route takes {time}, but the answer says {claim}")))
        }
    }
}

fn rejection(step: usize, room: Room, cause: &str) -> Rejection {
    Rejection(format!("step {step}, level {}, column {}: {cause}", room.level, room.column))
}

/// Where leaving `room` in `direction` leads, and how long it takes.
pub(super) fn follow(
    dungeon: &Dungeon,
    room: Room,
    direction: usize,
) -> Result<(Place, u32), &'static str> {
    let delay = dungeon.passage(room, direction).ok_or("has no passage")?;
    let Room { level, column } = room;
    let (level, column) = match direction {
        UP if level == 0 => return Ok((Place::Surface { column }, delay)),
        UP => (level - 1, column),
        DOWN => (level + 1, column),
        EAST => (level, column + 1),
        _ => (level, column.wrapping_sub(1)),
    };
    if level >= dungeon.levels || column >= dungeon.width {
        return Err("is a dead end at the dungeon's edge");
    }
    Ok((Place::Room(Room { level, column }), delay))
}

fn flooded_since(dungeon: &Dungeon, place: Place, time: u32) -> Option<u32> {
    let Place::Room(room) = place else { return None };
    Some(dungeon.full_at(room.level)).filter(|&full| time >= full)
}

fn can_escape(dungeon: &Dungeon) -> bool {
    let mut visited = vec![false; dungeon.levels * dungeon.width];
    let mut arrivals = BinaryHeap::from([(Reverse(0), dungeon.start)]);
    while let Some((Reverse(time), room)) = arrivals.pop() {
        if std::mem::replace(&mut visited[room.level * dungeon.width + room.column], true) {
            continue;
        }
        for (place, delay) in (0..4).flat_map(|direction| follow(dungeon, room, direction)) {
            let Place::Room(next) = place else { return true };
            if flooded_since(dungeon, place, time + delay).is_none() {
                arrivals.push((Reverse(time + delay), next));
            }
        }
    }
    false
}
