//! Parses a grid of numbers, typed or saved from a spreadsheet, with an optional size above it.
//!
//! If a text can be read in several ways, the reading in which the clues add up to the area is
//! used.

use super::line::{Line, ONE_BOARD};
use super::margins::{adds_up, crops, is_same, is_unambiguous, packed};
use super::row::{PLAIN_BLANKS, Row, is_blank, is_cell};
use crate::base::ParseError;
use crate::puzzles::rectangles::board::{Board, Cells, check_side};

/// Two sides, in either order.
type Size = (usize, usize);

/// Splits the lines into rows. A line of only tabs counts as a row only if other rows are
/// tab-separated.
fn rows_of<'a>(lines: &[Line<'a>]) -> Vec<Row<'a>> {
    let mut rows: Vec<_> = lines.iter().copied().map(Row::of).collect();
    if !rows.iter().any(|row| row.separator == Some('\t') && !row.is_empty()) {
        rows.retain(|row| !row.line.text.trim().is_empty());
    }
    rows
}

/// The first line below the title.
pub(super) fn find(lines: &[Line]) -> Option<usize> {
    let rows = rows_of(lines);
    let top = (0..rows.len()).find(|&index| {
        let is_size = rows[index].numbers().is_some_and(|numbers| numbers.len() == 2);
        let next = rows.get(index + 1);
        rows[index].is_row_above(next) || is_size && next.is_some_and(|row| row.is_row_above(None))
    })?;
    let top = lines.iter().position(|line| line.number == rows[top].line.number)?;
    lines[top..].iter().any(|line| !line.text.trim().is_empty()).then_some(top)
}

/// Whether the lines look like a board. Other numeric tables have few blanks and do not add up to
/// their area, and a maze has no clues.
pub(super) fn recognises(lines: &[Line]) -> bool {
    let Some(top) = find(lines) else { return false };
    let rows = rows_of(&lines[top..]);
    let all: Vec<_> = rows.iter().flat_map(|row| &row.fields).collect();
    let blanks = all.iter().filter(|field| is_blank(field)).count();
    let cells = all.iter().filter(|field| is_cell(field)).count();
    let below_size =
        size_above(&rows).filter(|(_, rest)| rest.iter().any(|row| row.fields.len() > 2));
    let mut fields = below_size.map_or(&rows[..], |(_, rest)| rest).iter().flat_map(Row::filled);
    let has_clue = fields.any(|field| is_cell(field) && !is_blank(field));
    let is_sparse = rows.len() > 1 && 3 * blanks >= all.len() && has_clue;
    let is_board = |board: Board| board.cells.len() > 1 && board.adds_up();
    is_sparse && 10 * cells >= 8 * all.len() || read(&lines[top..]).is_ok_and(is_board)
}

pub(super) fn read(lines: &[Line]) -> Result<Board, ParseError> {
    read_fields(&board_rows(&rows_of(lines))?)
}

/// Whether every parser revision reads this valid grid the same way: it has only plain blanks, no
/// empty cell between tabs, no size on a line of one number, and no margin that needs a search.
pub(super) fn is_plain(lines: &[Line]) -> bool {
    let rows = rows_of(lines);
    let Ok(board_rows) = board_rows(&rows) else { return false };
    let is_plain_field = |field: &str| !is_blank(field) || PLAIN_BLANKS.contains(&field);
    let is_plain_row = |row: &Row| {
        row.filled().all(is_plain_field)
            && !(row.separator == Some('\t') && row.fields.contains(&""))
    };
    let first = rows.iter().position(|row| !row.is_empty()).unwrap_or(0);
    let is_size = board_rows.iter().all(|row| row.line.number != rows[first].line.number);
    let body = &rows[usize::from(is_size)..];
    let is_usual = adds_up(body)
        || packed(body).is_some_and(|packed| packed.len() == board_rows.len())
        || !adds_up(&board_rows);
    let is_plain_size =
        first == 0 && (rows[0].filled().count() > 1 || board_rows[0].fields.len() > 1);
    rows.iter().all(is_plain_row) && is_usual && (!is_size || is_plain_size)
}

/// The board's rows, without its size or a spreadsheet's margins. On a board one or two cells
/// wide, the top rows look like a size.
fn board_rows<'a>(rows: &[Row<'a>]) -> Result<Vec<Row<'a>>, ParseError> {
    let whole = one_grid(rows, None);
    let Some((size, rest)) = size_above(rows) else { return whole };
    if whole.as_deref().is_ok_and(adds_up) {
        return whole;
    }
    let grid = one_grid(rest, Some(size))?;
    if has_size(&grid, size) {
        return Ok(grid);
    }
    whole.map_err(|_| {
        let (width, height) = (grid[0].fields.len(), grid.len());
        let cause = format!("expected {} x {} cells, found {width} x {height}", size.0, size.1);
        rows.iter().find(|row| !row.is_empty()).unwrap_or(&rows[0]).line.error_at(0, cause)
    })
}

/// Splits off a size: two numbers on one line or on two, or a square's side. Also returns the rows
/// below it.
fn size_above<'r, 'a>(rows: &'r [Row<'a>]) -> Option<(Size, &'r [Row<'a>])> {
    let rows = &rows[rows.iter().position(|row| !row.is_empty())?..];
    let second = rows.get(1)?.numbers().unwrap_or_default();
    let (size, rest) = match (&rows[0].numbers()?[..], &second[..]) {
        (&[first, second], _) => ((first, second), &rows[1..]),
        (&[first], &[second]) if rows.len() > 2 => ((first, second), &rows[2..]),
        (&[side], _) => ((side, side), &rows[1..]),
        _ => return None,
    };
    // A lone number before empty cells is a clue, unless the rows below have that size.
    let is_lone = rows[0].fields.len() > 1 && rows[0].numbers()?.len() == 1;
    let fits =
        || one_grid(rest, Some(size)).is_ok_and(|grid| has_size(&grid, size) && adds_up(&grid));
    (!is_lone || fits()).then_some((size, rest))
}

fn has_size(rows: &[Row], size: Size) -> bool {
    let (width, height) = (rows[0].fields.len(), rows.len());
    size == (width, height) || size == (height, width)
}

/// The rows without margins. Fails unless they form exactly one valid board.
fn one_grid<'a>(rows: &[Row<'a>], size: Option<Size>) -> Result<Vec<Row<'a>>, ParseError> {
    let grid = without_margins(rows, size)?;
    let board = read_fields(&grid);
    let gaps = || grid.windows(2).map(|pair| pair[1].line.number - pair[0].line.number);
    let is_whole = board.as_ref().is_ok_and(Board::adds_up);
    // Rows are evenly spaced. Among tabs, though, a blank line may be a row that was trimmed away.
    let is_tabbed = grid[0].separator == Some('\t');
    let spacing = if is_tabbed && !is_whole { 1 } else { gaps().min().unwrap_or(1) };
    for (below, _) in (1..).zip(gaps()).filter(|&(_, gap)| gap > spacing) {
        let line = grid[below].line;
        if adds_up(&grid[..below]) {
            return Err(line.error_at(0, ONE_BOARD));
        } else if board.is_ok() && !is_whole {
            let cause =
                "expected one board in a file, but a blank line parts this row from the last";
            return Err(line.error_at(0, cause));
        }
    }
    board.map(|_| grid)
}

fn without_margins<'a>(rows: &[Row<'a>], size: Option<Size>) -> Result<Vec<Row<'a>>, ParseError> {
    let fits = |rows: &Vec<Row>| size.is_none_or(|size| has_size(rows, size));
    if adds_up(rows) || rows.iter().all(Row::is_empty) {
        return Ok(rows.to_vec());
    }
    let packed = packed(rows);
    let usual = packed.clone().filter(fits);
    if let Some(usual) = usual.as_ref().filter(|usual| is_unambiguous(usual, rows)) {
        return Ok(usual.clone());
    }
    let is_other = |crop: &Vec<Row>| usual.as_ref().is_none_or(|usual| !is_same(usual, crop));
    let mut readings = usual.clone().into_iter().chain(crops(rows).filter(fits).filter(is_other));
    match (readings.next(), readings.next()) {
        (None, _) => Ok(packed.unwrap_or_else(|| rows.to_vec())),
        (Some(reading), None) => Ok(reading),
        (Some(_), Some(_)) => {
            let cause =
                "cannot tell the board's blanks from the empty cells around it; write them as -";
            Err(rows[0].line.error_at(0, cause))
        }
    }
}

fn read_fields(rows: &[Row]) -> Result<Board, ParseError> {
    let width = rows[0].fields.len();
    check_side(width, "columns").map_err(|cause| rows[0].line.error_at(0, cause))?;
    let mut cells = Cells::default();
    for (height, Row { line, fields, .. }) in (1..).zip(rows) {
        check_side(height, "rows").map_err(|cause| line.error_at(0, cause))?;
        for &field in fields {
            if is_blank(field) {
                cells.add_blanks(1);
            } else {
                let added = cells.add_clue(field, 10);
                added.map_err(|cause| line.error_at(line.offset_of(field), cause))?;
            }
        }
        if fields.len() != width {
            let offset = fields.get(width).map_or(line.text.len(), |extra| line.offset_of(extra));
            return Err(line.error_at(offset, format!("expected {width} cells, as in the top row")));
        }
    }
    let board = cells.into_board(width);
    if width == 1
        && rows.len() > 1
        && !board.adds_up()
        && rows.iter().all(|row| row.fields[0].len() > 1)
    {
        return Err(rows[0].line.error_at(0, "expected spaces, tabs or commas between the cells"));
    }
    Ok(board)
}
