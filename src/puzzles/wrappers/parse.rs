//! Reads a `.desc` and its `.buy`, in time linear in the text and the area.

use std::collections::HashSet;

use super::map::{Booster, MAX_SIDE, Mine, Point};
use super::scanner::Scanner;
use crate::base::ParseError;

/// The most boosters that a `.buy` may list.
const MAX_PURCHASES: usize = 1000;

/// Whether the text opens with two corners of an outline and goes on to a `#`.
pub(super) fn looks_like_task(text: &str) -> bool {
    let mut scanner = Scanner::new(text);
    scanner.point().is_ok() && scanner.accept(',') && scanner.point().is_ok() && text.contains('#')
}

pub(super) fn parse(text: &str, purchases: &str) -> Result<Mine, ParseError> {
    let mut scanner = Scanner::new(text);
    let outline_place = scanner.place();
    let outline = polygon(&mut scanner)?;
    let width = outline.iter().map(|corner| corner.x).max().unwrap_or(0);
    let height = outline.iter().map(|corner| corner.y).max().unwrap_or(0);
    let mut floor = Windings::new(width, height);
    floor.add(&outline);
    let mut open = floor
        .covered()
        .ok_or_else(|| scanner.error_at(outline_place, "the outline crosses itself"))?;

    scanner.expect('#', "',' or the '#' that ends the outline")?;
    let start_place = scanner.place();
    let start = scanner.point()?;
    scanner.expect('#', "the '#' after the start")?;
    for (open, blocked) in open.iter_mut().zip(obstacles(&mut scanner, width, height)?) {
        *open &= !blocked;
    }

    let purchases = parse_purchases(purchases)?;
    let (boosters, spawn_points) = (Vec::new(), Vec::new());
    let mut mine = Mine { width, height, open, start, boosters, spawn_points, purchases };
    place_boosters(&mut scanner, &mut mine)?;
    check_start(&mine).map_err(|cause| scanner.error_at(start_place, cause))?;
    Ok(mine)
}

fn polygon(scanner: &mut Scanner) -> Result<Vec<Point>, ParseError> {
    let slanted = |from: Point, to: Point| {
        (from.x != to.x && from.y != to.y)
            .then(|| format!("the edge from {from} to {to} is neither horizontal nor vertical"))
    };
    let mut corners: Vec<Point> = Vec::new();
    loop {
        let place = scanner.place();
        let corner = scanner.point()?;
        let is_last = !scanner.accept(',');
        let fault = if corner.x.min(corner.y) < 0 {
            Some(format!("the corner {corner} has a negative coordinate"))
        } else if corner.x.max(corner.y) > MAX_SIDE {
            Some(format!("the corner {corner} is past the limit of {MAX_SIDE} x {MAX_SIDE}"))
        } else {
            corners.last().and_then(|&previous| slanted(previous, corner))
        };
        if let Some(cause) = fault {
            return Err(scanner.error_at(place, cause));
        }
        corners.push(corner);
        if !is_last {
            continue;
        }
        if !matches!(scanner.peek(), Some('#' | ';')) {
            return Err(scanner.expected("',', ';' or '#' after a corner"));
        }
        let too_few = (corners.len() < 4).then(|| "a polygon needs at least 4 corners".to_owned());
        return match too_few.or_else(|| slanted(corner, corners[0])) {
            Some(cause) => Err(scanner.error_at(place, cause)),
            None => Ok(corners),
        };
    }
}

/// Reads the obstacles and their closing `#`, and says which squares they cover.
fn obstacles(scanner: &mut Scanner, width: i32, height: i32) -> Result<Vec<bool>, ParseError> {
    let place = scanner.place();
    let mut walls = Windings::new(width, height);
    while !scanner.accept('#') {
        if scanner.peek() != Some('(') {
            return Err(scanner.expected("an obstacle or the '#' before the boosters"));
        }
        walls.add(&polygon(scanner)?);
        scanner.accept(';');
    }
    walls.covered().ok_or_else(|| scanner.error_at(place, "an obstacle crosses itself"))
}

fn place_boosters(scanner: &mut Scanner, mine: &mut Mine) -> Result<(), ParseError> {
    let mut taken = HashSet::new();
    while scanner.peek().is_some() {
        let place = scanner.place();
        let booster = scanner.letter(Booster::from_letter);
        if booster.is_none() {
            scanner.expect('X', "a booster (one of BFLRCX)")?;
        }
        let square = scanner.point()?;
        if let Some(cause) = why_closed(mine, square) {
            return Err(scanner.error_at(place, format!("the booster at {square} is {cause}")));
        }
        let is_first = taken.insert((square, booster.is_some()));
        match booster {
            Some(booster) if is_first => mine.boosters.push((booster, square)),
            Some(_) => return Err(scanner.error_at(place, format!("a second booster at {square}"))),
            None if is_first => mine.spawn_points.push(square),
            None => {}
        }
        if scanner.peek().is_some() {
            scanner.expect(';', "';' between boosters")?;
        }
    }
    Ok(())
}

fn why_closed(mine: &Mine, square: Point) -> Option<&'static str> {
    match mine.index(square) {
        None => Some("outside the mine"),
        Some(index) => (!mine.open[index]).then_some("inside a wall"),
    }
}

fn check_start(mine: &Mine) -> Result<(), String> {
    let start = mine.start;
    if let Some(cause) = why_closed(mine, start) {
        return Err(format!("the start {start} is {cause}"));
    }
    match mine.reachable().iter().zip(&mine.open).position(|(reached, open)| reached != open) {
        Some(index) => {
            Err(format!("the square {} is unreachable from the start {start}", mine.square(index)))
        }
        None => Ok(()),
    }
}

fn parse_purchases(text: &str) -> Result<Vec<Booster>, ParseError> {
    let mut scanner = Scanner::new(text);
    let purchases: Vec<_> =
        std::iter::from_fn(|| scanner.letter(Booster::from_letter)).take(MAX_PURCHASES).collect();
    if scanner.peek().is_none() {
        return Ok(purchases);
    }
    let error = if purchases.len() == MAX_PURCHASES {
        scanner.expected(&format!("at most {MAX_PURCHASES} boosters"))
    } else {
        scanner.expected("a booster (one of BFLRC)")
    };
    Err(ParseError { cause: format!("in the .buy file: {}", error.cause), ..error })
}

/// How often polygons wind round each square, held as differences so that an edge costs O(1).
struct Windings {
    width: usize,
    height: usize,
    differences: Vec<i32>,
}

impl Windings {
    fn new(width: i32, height: i32) -> Self {
        let (width, height) = (width as usize, height as usize);
        Self { width, height, differences: vec![0; width * height] }
    }

    /// Adds a polygon that runs either way round. What lies outside the box is dropped.
    fn add(&mut self, corners: &[Point]) {
        let edges = || corners.iter().zip(corners.iter().cycle().skip(1));
        let area: i64 = edges().map(|(from, to)| i64::from(from.x * (to.y - from.y))).sum();
        let sign = if area < 0 { -1 } else { 1 };
        for (from, to) in edges().filter(|(from, to)| from.y != to.y) {
            for (corner, change) in [(from, -sign), (to, sign)] {
                let (x, y) = (corner.x as usize, corner.y as usize);
                if x < self.width && y < self.height {
                    self.differences[y * self.width + x] += change;
                }
            }
        }
    }

    /// Which squares are inside a polygon; `None` if one crosses itself and so winds backwards.
    fn covered(self) -> Option<Vec<bool>> {
        let mut covered = Vec::with_capacity(self.differences.len());
        let mut columns = vec![0; self.width];
        for row in self.differences.chunks(self.width.max(1)) {
            let mut winding = 0;
            for (column, difference) in columns.iter_mut().zip(row) {
                *column += difference;
                winding += *column;
                if winding < 0 {
                    return None;
                }
                covered.push(winding > 0);
            }
        }
        Some(covered)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOM: &str = "(0,0),(12,0),(12,3),(0,3)";

    #[test]
    fn obstacles_may_overlap_and_run_either_way_round() {
        let walls = "(1,1),(3,1),(3,2),(1,2);(2,1),(2,2),(4,2),(4,1)";
        let mine = parse(&format!("{ROOM}#(0,0)#{walls}#B(0,1);X(0,2)"), "CF\n").unwrap();
        assert_eq!((mine.width, mine.height, mine.area()), (12, 3, 33));
        assert_eq!(mine.boosters, [(Booster::Arm, Point::new(0, 1))]);
        assert_eq!(mine.spawn_points, [Point::new(0, 2)]);
        assert_eq!(mine.purchases, [Booster::Clone, Booster::Wheels]);
    }

    #[test]
    fn spaces_and_line_breaks_change_nothing() {
        let loose = parse("\n(0, 0), (1\n2,0),\n(12,3),(0,3) # (0,0) # #\n\n", "").unwrap();
        assert_eq!(loose.open, parse(&format!("{ROOM}#(0,0)##"), "").unwrap().open);
    }

    #[test]
    fn each_fault_is_named_with_its_place() {
        let wall = "(1,0),(2,0),(2,3),(1,3)";
        for (text, column, cause) in [
            (String::new(), 1, "but the text ends"),
            (format!("{ROOM}#(0,0)#"), 33, "the '#' before the boosters"),
            (format!("{ROOM}#(1,1)#{wall}#"), 27, "the start (1,1) is inside a wall"),
            (format!("{ROOM}#(12,1)##"), 27, "the start (12,1) is outside the mine"),
            (format!("{ROOM}#(0,0)#{wall}#"), 27, "the square (2,0) is unreachable"),
            (format!("{ROOM}#(0,0)##Y(1,1)"), 34, "expected a booster"),
            (format!("{ROOM}#(0,0)##B(1,1);F(1,1)"), 41, "a second booster at (1,1)"),
            (format!("{ROOM}#(0,0)##B(1,7)"), 34, "is outside the mine"),
            ("(0,0),(4,1),(4,4),(0,4)#(0,0)##".into(), 7, "neither horizontal nor vertical"),
            ("(0,0),(4,0)#(0,0)##".into(), 7, "at least 4 corners"),
            ("(0,0),(-4,0),(-4,4),(0,4)#(0,0)##".into(), 7, "negative"),
            ("(0,0),(90000,0),(90000,90000),(0,90000)#(0,0)##".into(), 7, "past the limit"),
            ("(0,0),(2,0),(2,5),(5,5),(5,2),(0,2)#(0,0)##".into(), 1, "crosses itself"),
        ] {
            let error = parse(&text, "").unwrap_err();
            assert!(error.cause.contains(cause) && error.column == column, "{text}: {error}");
        }
        let error = parse(&format!("{ROOM}#(0,0)##"), "BX").unwrap_err();
        assert!(error.to_string().starts_with("line 1, column 2: in the .buy file: expected"));
    }
}
