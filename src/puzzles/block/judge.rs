//! Checks a mine against the conditions, in time linear in the text and the area.
//!
//! The judge works from the answer's text and shares no polygon code with the solver.

use std::collections::HashSet;

use super::conditions::{BOOSTERS, Conditions};
use super::geometry::{Area, Point};
use super::mine::Mine;

/// What the judge saw in an answer, as far as it got.
#[derive(Default)]
pub(super) struct Inspection {
    /// `None` if the text cannot be read.
    pub(super) mine: Option<Mine>,
    /// `None` if the outline has a slanted edge or is too large.
    pub(super) interior: Option<Interior>,
    /// The first rule that is broken.
    pub(super) fault: Option<Fault>,
}

pub(super) struct Fault {
    pub(super) cause: String,
    /// The squares that break the rule. The cause names the first.
    pub(super) squares: Vec<Point>,
}

fn fail<T>(squares: impl Into<Vec<Point>>, cause: String) -> Result<T, Fault> {
    Err(Fault { cause, squares: squares.into() })
}

pub(super) fn inspect(conditions: &Conditions, answer: &str) -> Inspection {
    let mut inspection = Inspection::default();
    inspection.fault = check(conditions, answer, &mut inspection).err();
    inspection
}

fn check(conditions: &Conditions, answer: &str, seen: &mut Inspection) -> Result<(), Fault> {
    let mine = seen.mine.insert(Mine::parse(answer).or_else(|error| fail([], error.to_string()))?);
    check_edges(&mine.outline)?;
    let bounds = check_bounds(conditions, &mine.outline)?;
    let interior = seen.interior.insert(Interior::of(&mine.outline, bounds));
    check_simple(&mine.outline, bounds)?;
    check_measures(conditions, &mine.outline, interior)?;
    check_contents(conditions, mine, interior)?;
    check_squares(conditions, interior)
}

fn edges(outline: &[Point]) -> impl Iterator<Item = (Point, Point)> + Clone {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

/// Checks that the edges alternate between horizontal and vertical.
fn check_edges(outline: &[Point]) -> Result<(), Fault> {
    for (from, to) in edges(outline) {
        if from == to {
            return fail([from], format!("the vertex {from} comes twice in a row"));
        } else if from.x != to.x && from.y != to.y {
            let cause = format!("the edge from {from} to {to} is neither horizontal nor vertical");
            return fail([from], cause);
        }
    }
    for ((before, vertex), (_, after)) in edges(outline).zip(edges(outline).cycle().skip(1)) {
        if (before.x == vertex.x) == (vertex.x == after.x) {
            return fail([vertex], format!("the outline makes no right angle at {vertex}"));
        }
    }
    Ok(())
}

/// Returns the box of the squares within the outline, if it is no larger than the size.
fn check_bounds(conditions: &Conditions, outline: &[Point]) -> Result<Area, Fault> {
    if let Some(&vertex) = outline.iter().find(|vertex| vertex.x < 0 || vertex.y < 0) {
        return fail([vertex], format!("the vertex {vertex} has a negative coordinate"));
    }
    let vertices = Area::around(outline).expect("an outline has a vertex");
    let bounds = Area { end: vertices.end.plus(-1, -1), ..vertices };
    if bounds.longer_side() > conditions.size {
        let (width, height, size) = (bounds.width(), bounds.height(), conditions.size);
        return fail([], format!("the mine is {width} x {height}; a side may be at most {size}"));
    }
    Ok(bounds)
}

/// Walks the outline one unit at a time, and checks that it visits no point twice.
fn check_simple(outline: &[Point], bounds: Area) -> Result<(), Fault> {
    let points = bounds.padded(1);
    let mut visited = vec![false; points.square_count()];
    for (mut point, to) in edges(outline) {
        while point != to {
            let index = points.index(point).expect("the box holds the outline");
            if std::mem::replace(&mut visited[index], true) {
                return fail([point], format!("the outline touches itself at {point}"));
            }
            point = point.plus((to.x - point.x).signum(), (to.y - point.y).signum());
        }
    }
    Ok(())
}

/// Checks the outline's direction, extent, number of vertices and area.
fn check_measures(
    conditions: &Conditions,
    outline: &[Point],
    interior: &Interior,
) -> Result<(), Fault> {
    // The shoelace formula: the area is negative for a clockwise outline.
    let strip = |(from, to): (Point, Point)| i64::from(from.x) * i64::from(to.y - from.y);
    let area: i64 = edges(outline).map(strip).sum();
    let (extent, vertices) = (interior.bounds.longer_side(), outline.len());
    let (min, max) = (conditions.min_vertices, conditions.max_vertices);
    let cause = if area < 0 {
        "the outline runs clockwise; expected anticlockwise".to_owned()
    } else if extent < conditions.min_extent() {
        format!("the mine's longer side is {extent}; expected at least {}", conditions.min_extent())
    } else if !(min..=max).contains(&vertices) {
        format!("the outline has {vertices} vertices; expected {min} to {max}")
    } else if area < conditions.min_area() as i64 {
        format!("the mine's area is {area}; expected at least {}", conditions.min_area())
    } else {
        return Ok(());
    };
    fail([], cause)
}

/// Checks the start and the boosters. The start may share a square with a booster.
fn check_contents(conditions: &Conditions, mine: &Mine, interior: &Interior) -> Result<(), Fault> {
    if !interior.contains(mine.start) {
        return fail([mine.start], format!("the start {} is outside the mine", mine.start));
    }
    let (mut taken, mut counts) = (HashSet::new(), [0; BOOSTERS.len()]);
    for &(booster, square) in &mine.boosters {
        let letter = BOOSTERS[booster].0;
        if !interior.contains(square) {
            return fail([square], format!("the booster {letter}{square} is outside the mine"));
        } else if !taken.insert(square) {
            return fail([square], format!("the square {square} has two boosters"));
        }
        counts[booster] += 1;
    }
    for (((letter, _), found), wanted) in BOOSTERS.iter().zip(counts).zip(conditions.boosters) {
        if found != wanted {
            return fail(
                [],
                format!("the mine has {found} of booster {letter}; expected {wanted}"),
            );
        }
    }
    Ok(())
}

/// Checks the squares to include and to exclude.
fn check_squares(conditions: &Conditions, interior: &Interior) -> Result<(), Fault> {
    let missed = conditions.included.iter().filter(|&&square| !interior.contains(square));
    let covered = conditions.excluded.iter().filter(|&&square| interior.contains(square));
    let wrong: Vec<Point> = missed.chain(covered).copied().collect();
    let Some(&first) = wrong.first() else { return Ok(()) };
    let mut cause = if interior.contains(first) {
        format!("the square {first} is to be excluded, but is inside the mine")
    } else {
        format!("the square {first} is to be included, but is outside the mine")
    };
    if wrong.len() > 1 {
        cause += &format!("; {} listed squares are on the wrong side", wrong.len());
    }
    fail(wrong, cause)
}

/// The squares inside an outline, by the even-odd rule.
pub(super) struct Interior {
    pub(super) bounds: Area,
    inside: Vec<bool>,
}

impl Interior {
    /// A square is inside if an odd number of vertices lie at or below and left of its own corner.
    fn of(outline: &[Point], bounds: Area) -> Self {
        let mut inside = vec![false; bounds.square_count()];
        for index in outline.iter().filter_map(|&vertex| bounds.index(vertex)) {
            inside[index] ^= true;
        }
        let mut row_below = vec![false; bounds.width()];
        for row in inside.chunks_mut(bounds.width()) {
            let mut parity = false;
            for (square, below) in row.iter_mut().zip(&mut row_below) {
                parity ^= *square;
                *below ^= parity;
                *square = *below;
            }
        }
        Self { bounds, inside }
    }

    pub(super) fn contains(&self, square: Point) -> bool {
        self.bounds.index(square).is_some_and(|index| self.inside[index])
    }
}
