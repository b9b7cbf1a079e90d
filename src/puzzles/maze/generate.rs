//! Mazes like the original's: carved depth first, with both marks in the outer wall.

use crate::base::Rng;

const ORIGINAL_SIZE: (usize, usize) = (81, 41);
const MIN_SIDE: usize = 5;
/// A larger maze would soon pass the limit on a file's size.
const MAX_SIDE: usize = 5001;
/// In a maze with loops, one inner wall in this many is taken out.
const WALLS_PER_GAP: usize = 25;

pub(super) fn generate(rng: &mut Rng, size: Option<usize>) -> Result<String, String> {
    let (width, height) = match size {
        None => ORIGINAL_SIZE,
        // Walls and corridors alternate, so a side is odd.
        Some(side) if (MIN_SIDE..=MAX_SIDE).contains(&side) => (side | 1, side | 1),
        Some(_) => return Err(format!("a maze's size must be from {MIN_SIDE} to {MAX_SIDE}")),
    };
    let mut open = carve(rng, width, height);
    if rng.one_in(2) {
        for y in 1..height - 1 {
            for x in (1 + y % 2..width - 1).step_by(2) {
                open[y * width + x] |= rng.one_in(WALLS_PER_GAP);
            }
        }
    }
    let mut text = String::new();
    for (square, &is_open) in open.iter().enumerate() {
        text.push(match square {
            1 => '☺',
            _ if square == open.len() - 2 => '♥',
            _ if is_open => ' ',
            _ => '■',
        });
        if (square + 1) % width == 0 {
            text.push('\n');
        }
    }
    Ok(text)
}

/// Opens a spanning tree over the squares whose column and row are both odd.
fn carve(rng: &mut Rng, width: usize, height: usize) -> Vec<bool> {
    let mut open = vec![false; width * height];
    let mut stack = vec![width + 1];
    open[width + 1] = true;
    while let Some(&square) = stack.last() {
        let (x, y) = (square % width, square / width);
        let mut neighbours = [
            (x > 1).then(|| square - 2),
            (y > 1).then(|| square - 2 * width),
            (x + 2 < width).then_some(square + 2),
            (y + 2 < height).then_some(square + 2 * width),
        ];
        rng.shuffle(&mut neighbours);
        if let Some(next) = neighbours.into_iter().flatten().find(|&next| !open[next]) {
            open[square.midpoint(next)] = true;
            open[next] = true;
            stack.push(next);
        } else {
            stack.pop();
        }
    }
    open
}
