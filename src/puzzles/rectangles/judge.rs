//! Checks an answer independently of the counter.
//!
//! A drawing is checked in full. A count has no short proof, so it is compared with a short
//! backtracking search. That decides small boards, and refutes counts that are too low on the
//! others. A count that the search neither proves nor refutes is accepted as unconfirmed.

use num_bigint::BigUint;

use super::answer::{AT_LEAST, NONE, ONE, SEVERAL};
use super::backtrack::backtrack;
use super::board::{Board, Rectangle};
use super::parse::{Drawing, Line, lines, read_drawing};
use crate::base::ParseError;
use crate::solve::{Count, Rejection, Score};

/// The limit of the backtracking search: about a millisecond.
const SEARCH_STEPS: u64 = 20_000;
/// No board within the limits has 2^4096 tilings.
const MAX_DIGITS: usize = 1234;
const UNCONFIRMED: &str = "the judge's short search neither confirms nor refutes the count";

/// What an answer shows, as far as it could be read.
pub(crate) struct Inspection {
    /// The drawn rectangles that keep the rules. Empty if the answer is only a count.
    pub(crate) rectangles: Vec<Rectangle>,
    /// The column and row of each cell with a changed clue, or in a region that breaks a rule.
    /// The verdict names the first.
    pub(crate) offending: Vec<(usize, usize)>,
    pub(crate) verdict: Result<Score, Rejection>,
    /// Set if the answer is accepted but its count is not proved.
    pub(crate) why_unconfirmed: Option<&'static str>,
}

pub(crate) fn inspect(board: &Board, answer: &str) -> Inspection {
    let (mut rectangles, mut offending) = (Vec::new(), Vec::new());
    let mut why_unconfirmed = None;
    let claim = read_claim(&lines(answer)).map_err(|error| error.to_string());
    let verdict = claim.and_then(|(count, drawing)| {
        if let Some(drawing) = &drawing {
            check_same_board(board, &drawing.board, &mut offending)?;
            let mut first_fault = None;
            for region in regions(drawing) {
                match check_region(drawing, &region) {
                    Ok(rectangle) => rectangles.push(rectangle),
                    Err(fault) => {
                        first_fault.get_or_insert(fault);
                        offending.extend(region);
                    }
                }
            }
            first_fault.map_or(Ok(()), Err)?;
        }
        let is_proved = check_count(board, &count, drawing.is_some())?;
        why_unconfirmed = (!is_proved).then_some(UNCONFIRMED);
        Ok(Score::Count(count))
    });
    Inspection { rectangles, offending, verdict: verdict.map_err(Rejection), why_unconfirmed }
}

/// A drawing under no heading makes no claim to be the only one.
fn read_claim(lines: &[Line]) -> Result<(Count, Option<Drawing>), ParseError> {
    let expected = format!("expected {ONE:?}, \"{SEVERAL} N\", {NONE:?} or a drawing");
    let [heading, rest @ ..] = lines else { return Err(ParseError::new(1, 1, expected)) };
    let text = heading.text.trim_start();
    let count = if text.starts_with('+') {
        return Ok((Count::AtLeast(1u8.into()), Some(read_drawing(lines)?)));
    } else if text == ONE && rest.is_empty() {
        return Err(heading.error_at(0, "expected a drawing below this line"));
    } else if text == ONE {
        return Ok((Count::Exact(1u8.into()), Some(read_drawing(rest)?)));
    } else if text == NONE {
        Count::Exact(BigUint::ZERO)
    } else if let Some(figure) = text.strip_prefix(SEVERAL).map(str::trim_start) {
        read_count(figure).map_err(|cause| heading.error_at(heading.offset_of(figure), cause))?
    } else {
        return Err(heading.error_at(0, expected));
    };
    match rest.first() {
        Some(extra) => Err(extra.error_at(0, "expected nothing below the count")),
        None => Ok((count, None)),
    }
}

fn read_count(figure: &str) -> Result<Count, String> {
    let bound = figure.strip_prefix(AT_LEAST).map(str::trim_start);
    let digits = bound.unwrap_or(figure);
    let is_number = digits.len() <= MAX_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit());
    let Some(count) = is_number.then(|| digits.parse::<BigUint>().ok()).flatten() else {
        return Err(format!("expected a whole number of at most {MAX_DIGITS} digits"));
    };
    match bound {
        Some(_) => Ok(Count::AtLeast(count)),
        None if count.bits() > 1 => Ok(Count::Exact(count)),
        None => Err(format!("expected 2 or more: fewer are written {NONE:?} or {ONE:?}")),
    }
}

/// Compares the drawing's clues with the board's, and puts the cells that differ into `changed`.
fn check_same_board(
    board: &Board,
    drawn: &Board,
    changed: &mut Vec<(usize, usize)>,
) -> Result<(), String> {
    if drawn.whole() != board.whole() {
        return Err(format!(
            "the drawing is {} x {}, but the board is {} x {}",
            drawn.width, drawn.height, board.width, board.height
        ));
    }
    changed.extend(board.whole().cells().filter(|&(x, y)| drawn.clue(x, y) != board.clue(x, y)));
    let Some(&(x, y)) = changed.first() else { return Ok(()) };
    let name = |board: &Board| board.clue(x, y).map_or("a blank".into(), |area| area.to_string());
    let (row, column, drawn, given) = (y + 1, x + 1, name(drawn), name(board));
    Err(format!("row {row}, column {column}: the drawing has {drawn} where the board has {given}"))
}

/// The connected regions between the borders. Each starts with its first cell in reading order.
fn regions(drawing: &Drawing) -> Vec<Vec<(usize, usize)>> {
    let Drawing { board, border_right, border_below } = drawing;
    let index = |(x, y)| y * board.width + x;
    let mut seen = vec![false; board.cells.len()];
    let mut regions = Vec::new();
    for start in board.whole().cells() {
        let (mut region, mut pending) = (Vec::new(), vec![start]);
        while let Some(cell @ (x, y)) = pending.pop() {
            if std::mem::replace(&mut seen[index(cell)], true) {
                continue;
            }
            region.push(cell);
            pending.extend((!border_right[index(cell)]).then_some((x + 1, y)));
            pending.extend((!border_below[index(cell)]).then_some((x, y + 1)));
            let left = x.checked_sub(1).map(|x| (x, y));
            let above = y.checked_sub(1).map(|y| (x, y));
            pending.extend(left.filter(|&left| !border_right[index(left)]));
            pending.extend(above.filter(|&above| !border_below[index(above)]));
        }
        if !region.is_empty() {
            regions.push(region);
        }
    }
    regions
}

fn check_region(drawing: &Drawing, region: &[(usize, usize)]) -> Result<Rectangle, String> {
    let Drawing { board, border_right, border_below } = drawing;
    let (x, y) = region[0];
    let (right, bottom) =
        region.iter().fold((x, y), |far, cell| (far.0.max(cell.0), far.1.max(cell.1)));
    let rectangle = Rectangle { x, y, width: right - x + 1, height: bottom - y + 1 };
    if region.len() != rectangle.area() || region.iter().any(|cell| cell.0 < x) {
        return Err(format!("the region at row {}, column {} is not a rectangle", y + 1, x + 1));
    }
    let has_inner_border = |(x, y): (usize, usize)| {
        let cell = y * board.width + x;
        x < right && border_right[cell] || y < bottom && border_below[cell]
    };
    if rectangle.cells().any(has_inner_border) {
        return Err(format!("{rectangle} has a stray border inside it"));
    }
    match board.clues_in(rectangle).collect::<Vec<_>>()[..] {
        [clue] if clue == rectangle.area() => Ok(rectangle),
        [clue] => Err(format!("{rectangle} has area {}, but its clue is {clue}", rectangle.area())),
        [] => Err(format!("{rectangle} holds no clue, and must hold exactly one")),
        ref clues => {
            Err(format!("{rectangle} holds {} clues, and must hold exactly one", clues.len()))
        }
    }
}

/// Returns whether `claim` is proved, or an error if it is refuted. A valid drawing proves that
/// there is at least one answer.
fn check_count(board: &Board, claim: &Count, has_drawing: bool) -> Result<bool, String> {
    let found = backtrack(board, SEARCH_STEPS);
    let is_refuted = match (claim, &found) {
        (Count::Exact(claim), Count::Exact(found)) => claim != found,
        (Count::AtLeast(claim), Count::Exact(found)) => claim > found,
        (Count::Exact(claim), Count::AtLeast(found)) => claim < found,
        (Count::AtLeast(_), Count::AtLeast(_)) => false,
    };
    if is_refuted {
        let (claim, found) = (Score::Count(claim.clone()), Score::Count(found));
        return Err(format!("the number of answers is {found}, not {claim}"));
    }
    Ok(match (claim, found) {
        (_, Count::Exact(_)) => true,
        (Count::Exact(_), Count::AtLeast(_)) => false,
        (Count::AtLeast(claim), Count::AtLeast(found)) => *claim <= found.max(has_drawing.into()),
    })
}
