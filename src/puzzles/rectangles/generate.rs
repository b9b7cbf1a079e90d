//! Boards with exactly one answer: cut a grid at random, then move clues until deduction alone
//! finds that cut.

use super::answer::draw;
use super::board::{Board, MAX_SIDE, Rectangle};
use super::count::forced_rectangles;
use crate::base::Rng;
use crate::solve::{Budget, Cancel};

const DEFAULT_SIDE: usize = 15;
/// Rounds of moving clues before a cut is given up.
const ROUNDS: usize = 40;

pub(super) fn generate(rng: &mut Rng, size: Option<usize>) -> Result<String, String> {
    let side = size.unwrap_or(DEFAULT_SIDE);
    if !(1..=MAX_SIDE).contains(&side) {
        return Err(format!("a rectangles board's size must be from 1 to {MAX_SIDE}"));
    }
    loop {
        let tiling = cut(rng, side, side, side.max(4));
        if let Some(board) = place_clues(rng, side, &tiling) {
            return Ok(draw(&board, &[]));
        }
    }
}

/// A random tiling, with single cells only where nothing else fits.
pub(super) fn cut(rng: &mut Rng, width: usize, height: usize, max_area: usize) -> Vec<Rectangle> {
    let mut filled_to = vec![0; width];
    let mut tiling = Vec::new();
    while let Some((y, x)) = filled_to.iter().copied().zip(0..).min().filter(|&(y, _)| y < height) {
        let gap = filled_to[x..].iter().take_while(|&&row| row == y).count();
        let shapes = (1..=gap).flat_map(|across| (1..=height - y).map(move |down| (across, down)));
        let shapes: Vec<_> = shapes
            .map(|(width, height)| Rectangle { x, y, width, height })
            .filter(|shape| (2..=max_area).contains(&shape.area()))
            .collect();
        // Most shapes are long strips, which make a dull board, so the squarest of a few is taken.
        let drawn = (0..3).filter_map(|_| shapes.get(rng.below(shapes.len())).copied());
        let squarest = drawn.min_by_key(|shape| shape.width.abs_diff(shape.height));
        let rectangle = squarest.unwrap_or(Rectangle { x, y, width: 1, height: 1 });
        filled_to[rectangle.columns()].fill(y + rectangle.height);
        tiling.push(rectangle);
    }
    tiling
}

/// Moves the rectangle's clue to a random cell of it.
pub(super) fn scatter_clue(rng: &mut Rng, board: &mut Board, rectangle: Rectangle) {
    let chosen = rng.below(rectangle.area());
    for (index, (x, y)) in rectangle.cells().enumerate() {
        board.cells[y * board.width + x] = if index == chosen { rectangle.area() as u8 } else { 0 };
    }
}

/// Places clues so that `tiling` is the only answer. `None` if that fails within [`ROUNDS`].
fn place_clues(rng: &mut Rng, side: usize, tiling: &[Rectangle]) -> Option<Board> {
    let mut board = Board { width: side, height: side, cells: vec![0; side * side] };
    let mut forced = Vec::new();
    for _ in 0..ROUNDS {
        for &loose in tiling.iter().filter(|rectangle| !forced.contains(*rectangle)) {
            scatter_clue(rng, &mut board, loose);
        }
        forced = forced_rectangles(&board, &mut Budget::of_work(u64::MAX, Cancel::default()));
        if forced.len() == tiling.len() {
            return Some(board);
        }
    }
    None
}
