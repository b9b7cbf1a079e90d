//! Generates maps with the same distribution as the original challenge.

use super::map::{Board, Map, Square};
use super::rules::{CLEARING, GOLD_LINES, SCATTERED, SIDE};
use super::senses::Tile;
use crate::base::Rng;

/// As in the original, nothing checks that the map can be won: about 7 in a million cannot.
pub(super) fn generate(rng: &mut Rng) -> Map {
    let mut board = Board::empty();
    let mut inside: Vec<Square> = Square::all().filter(|square| !square.is_on_border()).collect();
    rng.shuffle(&mut inside);
    for (tile, squares) in [Tile::BLOCK, Tile::Wall].into_iter().zip(inside.chunks(SCATTERED)) {
        squares.iter().for_each(|&square| board[square] = tile);
    }

    let mut gold_line = || rng.between(*GOLD_LINES.start(), *GOLD_LINES.end());
    let gold = Square { x: gold_line(), y: gold_line() };
    board[gold] = Tile::Gold;
    for square in inside {
        let distance = square.x.abs_diff(gold.x).max(square.y.abs_diff(gold.y));
        if distance <= CLEARING && board[square] == Tile::Wall {
            board[square] = Tile::GROUND;
        }
    }

    let mut starts = board.region(gold);
    starts.retain(|&square| board[square] == Tile::GROUND);
    match starts.get(rng.below(starts.len())) {
        Some(&start) => Map { board, start, gold },
        None => generate(rng),
    }
}

/// The text of a task file.
pub(super) fn task_text(rng: &mut Rng, size: Option<usize>) -> Result<String, String> {
    if size.is_some_and(|size| size != SIDE) {
        return Err(format!("a troll map is always {SIDE} x {SIDE}"));
    }
    let map = generate(rng);
    Ok(format!("troll {}\n{map}", rng.below(1_000_000)))
}
