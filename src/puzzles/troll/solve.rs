//! Plays one game with the brain. There is no second attempt, since that would use knowledge of the
//! map.

use super::brain::{Brain, Halt};
use super::game::Game;
use super::judge::IMPOSSIBLE;
use super::map::Map;
use crate::solve::{Ending, Score, SearchThread};

/// Plays a whole game, ignoring the budget: it takes milliseconds, and a partial game is worthless.
pub(super) fn play_blind(map: &Map, thread: &mut SearchThread) -> Ending {
    match play(map) {
        Ok(actions) => thread.offer(Score::Cost(actions.len() as u64), || actions + "\n"),
        Err(Halt::Unwinnable(lack)) => {
            thread.offer(Score::Impossible, || format!("{IMPOSSIBLE}: {lack}\n"));
            return Ending::Proved;
        }
        Err(_) => {}
    }
    Ending::GaveUp
}

/// The letters of the brain's winning actions.
pub(super) fn play(map: &Map) -> Result<String, Halt> {
    let (mut game, mut brain) = (Game::new(map), Brain::new());
    let mut actions = String::new();
    while !game.is_won() {
        let action = brain.turn(&game.sight())?;
        game.act(action);
        actions.push(action.letter());
    }
    Ok(actions)
}
