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

/// One letter of a route, as the judge replayed it.
pub(super) struct Step {
    pub(super) letter: char,
    /// An index into [`DIRECTIONS`]; `None` if the letter is not a move.
    pub(super) direction: Option<usize>,
    /// The place reached and the time, even if the place is flooded; `None` if the move is not
    /// possible.
    pub(super) arrival: Option<(Place, u32)>,
    pub(super) is_refused: bool,
}

/// Scores `answer`, and calls `on_step` for each step up to and including the first refused one.
pub(super) fn judge(
    dungeon: &Dungeon,
    answer: &str,
    mut on_step: impl FnMut(&Step),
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
        let direction = DIRECTIONS.iter().position(|known| known.1 == letter.to_ascii_uppercase());
        let mut step = Step { letter, direction, arrival: None, is_refused: false };
        let result = take_step(dungeon, place, time, &mut step);
        step.is_refused = result.is_err();
        on_step(&step);
        (place, time) = result.map_err(|cause| rejection(steps, time, place, &cause))?;
    }
    match place {
        Place::Room(_) => Err(rejection(steps, time, place, "the route ends below the surface")),
        Place::Surface { .. } if time == claim => Ok(Score::Cost(time.into())),
        Place::Surface { .. } => {
            Err(Rejection(format!("the route takes {time}, but the answer says {claim}")))
        }
    }
}

/// Takes `step` from `place` at `time`. Returns its arrival, which it also stores in `step`.
fn take_step(
    dungeon: &Dungeon,
    place: Place,
    time: u32,
    step: &mut Step,
) -> Result<(Place, u32), String> {
    let Place::Room(room) = place else { return Err("the route goes on past the surface".into()) };
    let letter = step.letter;
    let refuse = |cause: &str| format!("{letter:?} {cause}");
    let direction = step.direction.ok_or_else(|| refuse("is not a move; expected U, D, E or W"))?;
    let (next, delay) = follow(dungeon, room, direction).map_err(refuse)?;
    let time = time + delay;
    step.arrival = Some((next, time));
    match flooded_since(dungeon, next, time) {
        Some(full) => {
            Err(refuse(&format!("arrives at time {time} in a room that is full from {full}")))
        }
        None => Ok((next, time)),
    }
}

/// The message gives the time as well as the step, because the replay's clock shows the time.
fn rejection(step: usize, time: u32, place: Place, cause: &str) -> Rejection {
    let place = match place {
        Place::Room(Room { level, column }) => format!("level {level}, column {column}"),
        Place::Surface { column } => format!("surface, column {column}"),
    };
    Rejection(format!("step {step}, time {time}, {place}: {cause}"))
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
