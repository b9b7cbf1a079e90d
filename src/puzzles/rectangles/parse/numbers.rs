//! Grids of numbers, typed or saved from a spreadsheet, perhaps under a size line.

use super::Line;
use crate::base::ParseError;
use crate::puzzles::rectangles::board::{Board, Cells, MAX_SIDE, check_side};

/// A row's cells, up to one past the limit. Between separators, an empty field is a blank.
fn fields<'a>(line: &Line<'a>) -> Vec<&'a str> {
    let unquoted = |field: &'a str| field.trim().trim_matches('"');
    let separators = if line.text.contains(' ') { ",;" } else { ",;\t" };
    match separators.chars().find(|&separator| line.text.contains(separator)) {
        Some(separator) => line.text.split(separator).map(unquoted).take(MAX_SIDE + 1).collect(),
        None => line.text.split_whitespace().take(MAX_SIDE + 1).collect(),
    }
}

fn is_blank(field: &str) -> bool {
    matches!(field, "" | "-" | "." | "0")
}

fn is_cell(field: &str) -> bool {
    is_blank(field) || field.bytes().all(|byte| byte.is_ascii_digit())
}

fn cell_count(row: &[&str]) -> usize {
    row.iter().filter(|field| is_cell(field)).count()
}

/// The first line below the title. A top row with a slip in it must not pass for a title.
pub(super) fn find(lines: &[Line]) -> Option<usize> {
    (0..lines.len()).find(|&index| {
        let row = fields(&lines[index]);
        let fits_next = lines.get(index + 1).is_some_and(|next| fields(next).len() == row.len());
        let shows_a_cell = row.iter().any(|field| !field.is_empty() && is_cell(field));
        let cells = cell_count(&row);
        cells == row.len() || fits_next && shows_a_cell && 2 * cells >= row.len()
    })
}

/// A table of other figures has few blanks, and does not add up to its area.
pub(super) fn recognises(lines: &[Line]) -> bool {
    let Some(top) = find(lines) else { return false };
    let rows: Vec<_> = lines[top..].iter().map(fields).collect();
    let all = rows.concat();
    let blanks = all.iter().filter(|field| is_blank(field)).count();
    let is_sparse = rows.len() > 1 && 3 * blanks >= all.len() && blanks < cell_count(&all);
    let is_board = |board: Board| board.cells.len() > 1 && board.adds_up();
    is_sparse && 10 * cell_count(&all) >= 8 * all.len() || read(&lines[top..]).is_ok_and(is_board)
}

pub(super) fn read(lines: &[Line]) -> Result<Board, ParseError> {
    let (Some(size), [_, rows @ ..]) = (size_on(&lines[0]), lines) else { return read_rows(lines) };
    let as_row = read_rows(lines);
    if rows.is_empty() || as_row.as_ref().is_ok_and(Board::adds_up) {
        return as_row;
    }
    let board = read_rows(rows)?;
    let (width, height) = (board.width, board.height);
    if size == (width, height) || size == (height, width) {
        return Ok(board);
    }
    as_row.map_err(|_| {
        let (first, second) = size;
        let cause = format!("expected {first} x {second} cells, found {width} x {height}");
        lines[0].fault(0, cause)
    })
}

/// Two numbers: the size, or the top row of a board two cells wide.
fn size_on(line: &Line) -> Option<(usize, usize)> {
    match fields(line)[..] {
        [first, second, ref padding @ ..] if padding.iter().all(|field| field.is_empty()) => {
            Some((first.parse().ok()?, second.parse().ok()?))
        }
        _ => None,
    }
}

/// Spreadsheets add empty rows and columns. They are dropped if the clues add up only without them.
fn read_rows(lines: &[Line]) -> Result<Board, ParseError> {
    let mut rows: Vec<_> = lines.iter().map(|line| (line, fields(line))).collect();
    let as_written = read_fields(&rows);
    if as_written.as_ref().is_ok_and(Board::adds_up) {
        return as_written;
    }
    rows.retain(|(_, row)| row.iter().any(|field| !field.is_empty()));
    while !rows.is_empty() {
        if let Some(board) = read_fields(&rows).ok().filter(Board::adds_up) {
            return Ok(board);
        } else if !rows.iter_mut().all(|(_, row)| row.pop() == Some("")) {
            break;
        }
    }
    as_written
}

fn read_fields(rows: &[(&Line, Vec<&str>)]) -> Result<Board, ParseError> {
    let (top, width) = (rows[0].0, rows[0].1.len());
    check_side(width, "columns").map_err(|cause| top.fault(0, cause))?;
    let mut cells = Cells::default();
    for (height, (line, row)) in (1..).zip(rows) {
        check_side(height, "rows").map_err(|cause| line.fault(0, cause))?;
        for &field in row {
            if is_blank(field) {
                cells.add_blanks(1);
            } else {
                cells
                    .add_clue(field, 10)
                    .map_err(|cause| line.fault(line.offset_of(field), cause))?;
            }
        }
        if row.len() != width {
            let offset = row.get(width).map_or(line.text.len(), |extra| line.offset_of(extra));
            return Err(line.fault(offset, format!("expected {width} cells, as in the top row")));
        }
    }
    Ok(cells.into_board(width))
}
