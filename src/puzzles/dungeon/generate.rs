//! Generates dungeons with few stairs, so that the water matters, and at least one way out.

use super::map::{DIRECTIONS, EAST, MAX_SIDE, UP, WEST};
use crate::base::Rng;

const DEFAULT_SIDE: usize = 20;

pub(super) fn generate(rng: &mut Rng, size: Option<usize>) -> Result<String, String> {
    let side = size.unwrap_or(DEFAULT_SIDE);
    if !(1..=MAX_SIDE).contains(&side) {
        return Err(format!("a dungeon's size must be from 1 to {MAX_SIDE}"));
    }
    let mut grids: [Vec<u8>; 4] = std::array::from_fn(|direction| {
        let passage = |_| match direction {
            EAST | WEST if !rng.one_in(8) => b'0' + rng.below(5) as u8,
            _ if rng.one_in(side) => b'0' + rng.below(10) as u8,
            _ => b'x',
        };
        (0..side * side).map(passage).collect()
    });
    let start = rng.below(side);
    plant_way_out(rng, &mut grids, side, start);
    let mut text = String::new();
    for (grid, (name, _)) in grids.iter().zip(DIRECTIONS) {
        let rows: Vec<_> = grid.chunks(side).map(String::from_utf8_lossy).collect();
        text += &format!("{name} = {{\n  \"{}\"}}\n", rows.join("\",\n  \""));
    }
    Ok(text + &format!("startLevel = {}\nstartEasting = {start}\n", side - 1))
}

/// Adds a route from the bottom to the surface. It spends less than `side` on each level, which is
/// the time that a level takes to fill.
fn plant_way_out(rng: &mut Rng, grids: &mut [Vec<u8>; 4], side: usize, mut column: usize) {
    for level in (0..side).rev() {
        let stairs = rng.below(side);
        let mut spare = side - 1;
        loop {
            let direction = match stairs.cmp(&column) {
                std::cmp::Ordering::Less => WEST,
                std::cmp::Ordering::Equal => UP,
                std::cmp::Ordering::Greater => EAST,
            };
            let delay = rng.between(0, spare.min(4));
            spare -= delay;
            grids[direction][level * side + column] = b'0' + delay as u8;
            match direction {
                WEST => column -= 1,
                EAST => column += 1,
                _ => break,
            }
        }
    }
}
