//! Finds conditions that no mine can meet, and says why.
//!
//! Every check is a proof, so conditions that have an answer always pass. The converse does not
//! hold: to decide in general whether an answer exists takes a search.

use std::collections::VecDeque;

use super::conditions::Conditions;
use super::geometry::{Area, Point};

/// The part of the conditions that a message points to.
pub(super) enum FaultyPart {
    Size,
    Vertices,
    Boosters,
    /// An index into the included squares.
    Included(usize),
    /// An index into the excluded squares.
    Excluded(usize),
}

type Check = Result<(), (FaultyPart, String)>;

pub(super) fn check(conditions: &Conditions) -> Check {
    check_numbers(conditions)?;
    let Some(included) = Area::around(&conditions.included) else { return Ok(()) };
    check_included_fit(conditions)?;
    let grid = Grid::new(conditions, included);
    check_excluded(conditions, &grid, included)?;
    check_room(conditions, &grid)
}

fn check_numbers(conditions: &Conditions) -> Check {
    let Conditions { size, min_vertices: min, max_vertices: max, .. } = *conditions;
    let range = format!("from {min} to {max} vertices are asked for");
    // Horizontal and vertical edges alternate, so the count is even.
    let fewest = min.max(4).next_multiple_of(2);
    let (points, boosters) = ((size + 1) * (size + 1), conditions.booster_count());
    if min > max {
        Err((
            FaultyPart::Vertices,
            format!("at least {min} vertices are asked for, and at most {max}"),
        ))
    } else if fewest > max {
        Err((FaultyPart::Vertices, format!("{range}, but a mine has an even number, at least 4")))
    } else if fewest > points {
        Err((
            FaultyPart::Vertices,
            format!("{range}, but size {size} has only {points} grid points"),
        ))
    } else if boosters > size * size {
        let cause = format!("{boosters} boosters do not fit on {size} x {size} squares");
        Err((FaultyPart::Boosters, cause))
    } else {
        Ok(())
    }
}

/// Checks that a box of the given size, with no negative coordinate, can hold the included squares.
fn check_included_fit(conditions: &Conditions) -> Check {
    let mut bounds = Area::square(conditions.included[0], 1);
    for (index, &square) in conditions.included.iter().enumerate() {
        bounds = bounds.including(square);
        let cause = if square.x < 0 || square.y < 0 {
            format!("{square} is to be included, but a mine has no negative coordinate")
        } else if bounds.longer_side() > conditions.size {
            let (span, size) = (bounds.longer_side(), conditions.size);
            format!("with {square}, the squares to include span {span}, but the size is {size}")
        } else {
            continue;
        };
        return Err((FaultyPart::Included(index), cause));
    }
    Ok(())
}

/// Checks that each excluded square can be outside. The outside of a mine is connected.
fn check_excluded(conditions: &Conditions, grid: &Grid, included: Area) -> Check {
    // Only squares within the box of the included ones can be enclosed by them.
    let surroundings = included.padded(1);
    let outside = grid.flood(surroundings, surroundings.start, Rule::Include);
    for (index, &square) in conditions.excluded.iter().enumerate() {
        let cause = if !included.contains(square) {
            continue;
        } else if grid.rule(square) == Rule::Include {
            format!("{square} is to be both included and excluded")
        } else if !outside.contains(square) {
            format!("{square} is to be excluded, but squares to include enclose it")
        } else if let Some(other) = grid.crossed_diagonal(square) {
            format!("the outline would touch itself between the excluded {square} and {other}")
        } else if conditions.max_vertices < 6 {
            format!("4 vertices make a rectangle, which would have to hold the excluded {square}")
        } else {
            continue;
        };
        return Err((FaultyPart::Excluded(index), cause));
    }
    Ok(())
}

/// Checks that the excluded squares leave one region that is large enough around the included ones.
fn check_room(conditions: &Conditions, grid: &Grid) -> Check {
    let first = conditions.included[0];
    let room = grid.flood(grid.reach, first, Rule::Exclude);
    if let Some(index) = conditions.included.iter().position(|&square| !room.contains(square)) {
        let square = conditions.included[index];
        let cause = format!("squares to exclude cut off the included {square} from {first}");
        return Err((FaultyPart::Included(index), cause));
    }
    let limits = [
        (FaultyPart::Size, "an area", room.count, conditions.min_area()),
        (FaultyPart::Size, "a longer side", room.bounds.longer_side(), conditions.min_extent()),
        (FaultyPart::Boosters, "an area", room.count, conditions.booster_count()),
    ];
    match limits.into_iter().find(|(_, _, left, needed)| left < needed) {
        Some((culprit, what, left, needed)) => {
            let cause = format!("the mine needs {what} of {needed}, but the excluded squares");
            Err((culprit, format!("{cause} leave it at most {left}")))
        }
        None => Ok(()),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rule {
    Free,
    Include,
    Exclude,
}

/// What the conditions say of each square that a mine could cover.
struct Grid {
    /// The union of all windows of the given size that hold the included squares.
    reach: Area,
    rules: Vec<Rule>,
}

impl Grid {
    /// A square that is in both lists gets [`Rule::Include`].
    fn new(conditions: &Conditions, included: Area) -> Self {
        let size = conditions.size as i32;
        let reach =
            Area { start: conditions.lowest_window().start, end: included.start.plus(size, size) };
        let mut rules = vec![Rule::Free; reach.square_count()];
        let lists = [(&conditions.excluded, Rule::Exclude), (&conditions.included, Rule::Include)];
        for (squares, rule) in lists {
            for index in squares.iter().filter_map(|&square| reach.index(square)) {
                rules[index] = rule;
            }
        }
        Self { reach, rules }
    }

    fn rule(&self, square: Point) -> Rule {
        self.reach.index(square).map_or(Rule::Free, |index| self.rules[index])
    }

    /// An excluded square diagonal to the excluded `square`, with included ones on both sides.
    fn crossed_diagonal(&self, square: Point) -> Option<Point> {
        let is_crossed = |&dx: &i32| {
            let rules = [(dx, 1), (dx, 0), (0, 1)].map(|(dx, dy)| self.rule(square.plus(dx, dy)));
            rules == [Rule::Exclude, Rule::Include, Rule::Include]
        };
        [-1, 1].into_iter().find(is_crossed).map(|dx| square.plus(dx, 1))
    }

    /// The squares of `area` that can be reached from `start` without entering a `blocked` one.
    fn flood(&self, area: Area, start: Point, blocked: Rule) -> Region {
        let reached = vec![false; area.square_count()];
        let mut region = Region { area, reached, count: 0, bounds: Area::square(start, 1) };
        let mut queue = VecDeque::from([start]);
        while let Some(square) = queue.pop_front() {
            for (dx, dy) in [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)] {
                let next = square.plus(dx, dy);
                let Some(index) = area.index(next) else { continue };
                if !region.reached[index] && self.rule(next) != blocked {
                    region.reached[index] = true;
                    region.count += 1;
                    region.bounds = region.bounds.including(next);
                    queue.push_back(next);
                }
            }
        }
        region
    }
}

/// The result of a flood fill within `area`.
struct Region {
    area: Area,
    reached: Vec<bool>,
    count: usize,
    bounds: Area,
}

impl Region {
    fn contains(&self, square: Point) -> bool {
        self.area.index(square).is_some_and(|index| self.reached[index])
    }
}
