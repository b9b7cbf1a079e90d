//! The original challenge's JSON: a cell and its four neighbours in, an action's name out.

use serde::Deserialize;

use super::brain::{Brain, Halt};
use super::rules::{GOLD_LEVEL, SIDE};
use super::senses::{Sight, Tile};

/// More blocks than any board holds.
const LEVEL_LIMIT: u32 = (SIDE * SIDE) as u32;

#[derive(Deserialize)]
#[serde(expecting = "a cell with a type and a level")]
struct Neighbour {
    #[serde(rename = "type")]
    kind: u8,
    level: u32,
}

#[derive(Deserialize)]
#[serde(expecting = "a cell with type, level, left, up, right and down")]
struct CurrentCell {
    #[serde(rename = "type")]
    kind: u8,
    level: u32,
    left: Neighbour,
    up: Neighbour,
    right: Neighbour,
    down: Neighbour,
}

/// Why an input line could not be answered with an action.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("column {column}: {cause}")]
    Json { column: usize, cause: String },
    #[error(
        "{place} has type {kind} and level {level}; expected type 0 (empty) at level 0, \
         1 (wall), 2 (block) at level 1 to {LEVEL_LIMIT}, or 3 (gold) at level {GOLD_LEVEL}"
    )]
    Tile { place: &'static str, kind: u8, level: u32 },
    #[error("the troll cannot stand in a wall")]
    InWall,
    #[error(transparent)]
    Halt(#[from] Halt),
}

impl Refusal {
    pub(crate) fn proves_unwinnable(&self) -> bool {
        matches!(self, Refusal::Halt(Halt::Unwinnable(_)))
    }
}

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        let place = format!(" at line {} column {}", error.line(), error.column());
        Refusal::Json {
            column: error.column().max(1),
            cause: error.to_string().replace(&place, ""),
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Reply {
    Action(&'static str),
    /// The troll stands on the gold, so there is nothing left to do.
    GameOver,
}

/// Adapts a brain to the JSON protocol. After a win, the next line starts a new game.
pub(crate) struct Player(Brain);

impl Player {
    pub(crate) fn new() -> Self {
        Self(Brain::new())
    }

    pub(crate) fn reply(&mut self, line: &str) -> Result<Reply, Refusal> {
        let sight = read_sight(line)?;
        if self.0.has_won() {
            self.0 = Brain::new();
        }
        match sight.here {
            Tile::Gold => Ok(Reply::GameOver),
            Tile::Wall => Err(Refusal::InWall),
            Tile::Stack(_) => Ok(Reply::Action(self.0.turn(&sight)?.word())),
        }
    }
}

fn read_sight(line: &str) -> Result<Sight, Refusal> {
    let CurrentCell { kind, level, left, up, right, down } = serde_json::from_str(line)?;
    Ok(Sight {
        here: tile("the troll's cell", Neighbour { kind, level })?,
        around: [tile("left", left)?, tile("up", up)?, tile("right", right)?, tile("down", down)?],
    })
}

fn tile(place: &'static str, Neighbour { kind, level }: Neighbour) -> Result<Tile, Refusal> {
    match (kind, level) {
        (0, 0) | (2, 1..=LEVEL_LIMIT) => Ok(Tile::Stack(level)),
        (1, _) => Ok(Tile::Wall),
        (3, GOLD_LEVEL) => Ok(Tile::Gold),
        _ => Err(Refusal::Tile { place, kind, level }),
    }
}
