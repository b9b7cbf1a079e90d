//! Scores an answer by replaying it, independently of the brain.

use super::game::Game;
use super::map::{Map, Square};
use super::rules::{BLOCKS_NEEDED, GOLD_LEVEL, STEPS};
use super::senses::{Action, Tile};
use crate::base::ParseError;
use crate::solve::{Rejection, Score};

/// The first word of the answer to a map that cannot be won. A reason may follow.
pub(super) const IMPOSSIBLE: &str = "impossible";

pub(super) fn judge(map: &Map, answer: &str) -> Result<Score, Rejection> {
    replay(map, answer, |_, _| {})
}

/// What has just happened in a replay.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Event {
    Started,
    Played(Action),
    /// An illegal action, which changes nothing and takes no turn.
    Refused(Action),
}

/// Judges `answer`, and calls `watch` with the game at its start and after each action.
pub(crate) fn replay(
    map: &Map,
    answer: &str,
    mut watch: impl FnMut(&Game, Event),
) -> Result<Score, Rejection> {
    let mut game = Game::new(map);
    watch(&game, Event::Started);
    if starts_with_word(answer.trim_start(), IMPOSSIBLE) {
        return confirm_impossible(map);
    }
    let fault = |rest: &str, cause: String| {
        Rejection(ParseError::at(answer, answer.len() - rest.len(), cause).to_string())
    };
    let mut rest = answer.trim_start_matches(is_separator);
    while let Some(mark) = rest.chars().next() {
        let Some((action, length)) = leading_action(rest) else {
            return Err(fault(rest, format!("expected one of L U R D P X, found {mark:?}")));
        };
        if game.is_won() {
            let cause = format!("an action after the game was won in turn {}", game.turns());
            return Err(fault(rest, cause));
        }
        let is_legal = game.act(action);
        watch(&game, if is_legal { Event::Played(action) } else { Event::Refused(action) });
        rest = rest[length..].trim_start_matches(is_separator);
    }
    if game.is_won() { Ok(Score::Cost(game.turns())) } else { Err(unfinished(map, &game)) }
}

fn is_separator(mark: char) -> bool {
    mark.is_whitespace() || matches!(mark, ',' | '"' | '\x1A')
}

fn starts_with_word(text: &str, word: &str) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// The action that `text` starts with, as a word or a letter, and its length in bytes.
fn leading_action(text: &str) -> Option<(Action, usize)> {
    // "UP" is two letters, up and pickup, so only the original's lower case makes a word.
    let word = Action::ALL.into_iter().find(|action| text.starts_with(action.word()));
    let letter = || Action::ALL.into_iter().find(|action| text.starts_with(action.letter()));
    word.map(|action| (action, action.word().len())).or_else(|| Some((letter()?, 1)))
}

fn unfinished(map: &Map, game: &Game) -> Rejection {
    let (troll, gold) = (game.troll(), map.gold);
    Rejection(format!(
        "after turn {} the troll is at ({},{}) on level {} with {}; \
         the gold is at ({},{}) on level {GOLD_LEVEL}",
        game.turns(),
        troll.x,
        troll.y,
        game.board()[troll].level(),
        if game.is_carrying() { "a block" } else { "empty hands" },
        gold.x,
        gold.y,
    ))
}

/// Accepts the claim only if the troll lacks blocks, or a place for a staircase.
fn confirm_impossible(map: &Map) -> Result<Score, Rejection> {
    let region = map.board.region(map.start);
    let blocks = region.iter().filter(|&&square| map.board[square] == Tile::BLOCK).count();
    if blocks < BLOCKS_NEEDED || !leads_to_staircase(&region, &mut vec![map.gold]) {
        return Ok(Score::Impossible);
    }
    Err(Rejection(format!(
        "not shown to be impossible: the troll can reach {blocks} blocks and the gold, \
         and there is room for a staircase"
    )))
}

/// Whether `path`, which starts at the gold, can go on through `region` to a staircase's foot.
fn leads_to_staircase(region: &[Square], path: &mut Vec<Square>) -> bool {
    path.len() > STEPS
        || path[path.len() - 1].neighbours().into_iter().any(|next| {
            if path.contains(&next) || !region.contains(&next) {
                return false;
            }
            path.push(next);
            let found = leads_to_staircase(region, path);
            path.pop();
            found
        })
}
