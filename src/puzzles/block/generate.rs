//! Puzzles like the organisers'. The conditions are read off a random mine, so an answer exists.

use super::conditions::{Conditions, MAX_SIZE};
use super::geometry::{Area, Point, list};
use super::shape::{Grid, Shape};
use crate::base::Rng;

const DEFAULT_SIZE: usize = 200;
const MIN_SIZE: usize = 5;
/// The boosters of the organisers' first puzzle, which has the default size.
const DEFAULT_BOOSTERS: [usize; 6] = [6, 10, 5, 1, 3, 4];

pub(super) fn generate(rng: &mut Rng, size: Option<usize>) -> Result<String, String> {
    let size = size.unwrap_or(DEFAULT_SIZE);
    if !(MIN_SIZE..=MAX_SIZE).contains(&size) {
        return Err(format!("a block puzzle's size must be from {MIN_SIZE} to {MAX_SIZE}"));
    }
    let conditions = loop {
        if let Some(conditions) = try_conditions(rng, size) {
            break conditions;
        }
    };
    let Conditions { min_vertices, max_vertices, boosters, included, excluded, .. } = conditions;
    let boosters = boosters.map(|count| count.to_string()).join(",");
    let (included, excluded) = (list(&included), list(&excluded));
    Ok(format!("1,1,{size},{min_vertices},{max_vertices},{boosters}#{included}#{excluded}\n"))
}

/// Draws a mine on a coarse grid and stretches it to `size`, which leaves its vertices as many.
/// Returns `None` if it has too few squares on either side.
fn try_conditions(rng: &mut Rng, size: usize) -> Option<Conditions> {
    // This gives about as many vertices as the organisers ask for.
    let side = (3 * size.isqrt()).min(size);
    let shape = random_shape(rng, side);
    let is_inside = |square: Point| {
        let [x, y] = [square.x, square.y].map(|at| at * side as i32 / size as i32);
        shape.grid().area.index(Point::new(x, y)).is_some_and(|index| shape.is_inside(index))
    };
    let window = Area::square(Point::new(0, 0), size as i32);
    let squares = (0..window.square_count()).map(|index| window.point(index));
    let (mut inside, mut outside): (Vec<_>, Vec<_>) = squares.partition(|&it| is_inside(it));
    let (area, listed) = (inside.len(), size / 4);
    for squares in [&mut inside, &mut outside] {
        rng.shuffle(squares);
        squares.truncate(listed);
    }
    let min_vertices = 2 * shape.vertices() / 3;
    let conditions = Conditions {
        size,
        min_vertices,
        max_vertices: 3 * min_vertices,
        boosters: DEFAULT_BOOSTERS.map(|count| (count * size).div_ceil(DEFAULT_SIZE)),
        included: inside,
        excluded: outside,
    };
    let is_large_enough = area >= conditions.min_area().max(conditions.booster_count());
    (is_large_enough && conditions.excluded.len() == listed).then_some(conditions)
}

/// A random simple polygon that spans a window of `side` x `side` squares from left to right.
pub(super) fn random_shape(rng: &mut Rng, side: usize) -> Shape {
    let mut grid = Grid::filled(Area::square(Point::new(0, 0), side as i32));
    for x in [0, side - 1] {
        grid.fix(Point::new(x as i32, rng.below(side) as i32), true);
    }
    let mut shape = Shape::new(grid);
    // Changes spread inwards from the outline, so the number of sweeps grows with the side.
    let square_count = shape.grid().inside.len();
    for _ in 0..4 * side * square_count {
        let square = rng.below(square_count);
        if shape.can_flip(square) {
            shape.flip(square);
        }
    }
    shape
}
