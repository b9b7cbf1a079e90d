//! Reads a `.cond` file. Conditions that are found to contradict each other are refused too.

use super::conditions::{Conditions, MAX_SIZE};
use super::contradiction::{self, FaultyPart};
use super::geometry::Point;
use super::scanner::{MAX_NUMBER, Scanner};
use crate::base::ParseError;

/// The numbers before the first `#`.
const FIELDS: [&str; 11] = [
    "the block's number",
    "the epoch",
    "the size",
    "the least number of vertices",
    "the greatest number of vertices",
    "the count of B",
    "the count of F",
    "the count of L",
    "the count of R",
    "the count of C",
    "the count of X",
];
const SIZE: usize = 2;
const MIN_VERTICES: usize = 3;
const MAX_VERTICES: usize = 4;
const FIRST_BOOSTER: usize = 5;

/// Whether the text opens with most of the numbers, followed by `#` and a list of squares.
pub(super) fn recognises(text: &str) -> bool {
    text.split_once('#').is_some_and(|(numbers, lists)| {
        let is_number = |field: &str| field.trim().parse::<i64>().is_ok();
        numbers.split(',').all(is_number)
            && numbers.split(',').count() > FIELDS.len() / 2
            && (lists.trim_start().starts_with('(') || !numbers.trim_start().contains('\n'))
    })
}

pub(super) fn parse(text: &str) -> Result<Conditions, ParseError> {
    let mut scanner = Scanner::new(text);
    let (numbers, number_offsets) = header(&mut scanner)?;
    if !(1..=MAX_SIZE).contains(&numbers[SIZE]) {
        let cause = format!("the size is {}; expected 1 to {MAX_SIZE}", numbers[SIZE]);
        return Err(scanner.error_at(number_offsets[SIZE], cause));
    }
    let (included, included_offsets) = squares(&mut scanner)?;
    // An answer's corners lie within one size of these squares, and have the same limit.
    let limit = MAX_NUMBER - numbers[SIZE] as i32;
    if let Some(index) = included.iter().position(|square| square.x.max(square.y) > limit) {
        let cause = format!("a square to include may have no coordinate past {limit}");
        return Err(scanner.error_at(included_offsets[index], cause));
    }
    scanner.expect('#', "',' or the '#' before the squares to exclude")?;
    let (excluded, excluded_offsets) = squares(&mut scanner)?;
    if scanner.peek().is_some() {
        return Err(if recognises(&text[scanner.offset()..]) {
            scanner.error_at(scanner.offset(), "a second puzzle begins here; a file holds one")
        } else {
            scanner.unexpected("',' or the end of the squares to exclude")
        });
    }
    let conditions = Conditions {
        size: numbers[SIZE],
        min_vertices: numbers[MIN_VERTICES],
        max_vertices: numbers[MAX_VERTICES],
        boosters: std::array::from_fn(|booster| numbers[FIRST_BOOSTER + booster]),
        included,
        excluded,
    };
    contradiction::check(&conditions).map_err(|(culprit, cause)| {
        let offset = match culprit {
            FaultyPart::Size => number_offsets[SIZE],
            FaultyPart::Vertices => number_offsets[MIN_VERTICES],
            FaultyPart::Boosters => number_offsets[FIRST_BOOSTER],
            FaultyPart::Included(index) => included_offsets[index],
            FaultyPart::Excluded(index) => excluded_offsets[index],
        };
        scanner.error_at(offset, format!("the conditions contradict each other: {cause}"))
    })?;
    Ok(conditions)
}

/// Reads the numbers of [`FIELDS`] and the `#` after them. Returns them and their offsets.
fn header(scanner: &mut Scanner) -> Result<(Vec<usize>, Vec<usize>), ParseError> {
    let (mut numbers, mut offsets) = (Vec::new(), Vec::new());
    for (index, name) in FIELDS.into_iter().enumerate() {
        let field = format!("{name} (number {} of {})", index + 1, FIELDS.len());
        if index > 0 {
            scanner.expect(',', &format!("',' and {field}"))?;
        }
        let offset = scanner.offset();
        let number = usize::try_from(scanner.number(&field)?);
        numbers.push(number.map_err(|_| scanner.error_at(offset, format!("{name} is negative")))?);
        offsets.push(offset);
    }
    scanner.expect('#', &format!("'#' after the {} numbers", FIELDS.len()))?;
    Ok((numbers, offsets))
}

/// Reads a list of squares, which may be empty. Returns them and their offsets.
fn squares(scanner: &mut Scanner) -> Result<(Vec<Point>, Vec<usize>), ParseError> {
    let (mut squares, mut offsets) = (Vec::new(), Vec::new());
    if !matches!(scanner.peek(), None | Some('#')) {
        scanner.points(|square, offset| {
            squares.push(square);
            offsets.push(offset);
        })?;
    }
    Ok((squares, offsets))
}
