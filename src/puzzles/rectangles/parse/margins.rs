//! Removes the empty rows and columns that spreadsheets put around a board. They look like the
//! board's own blanks, so the right crop is the one whose area equals the sum of the clues.

use std::ops::Range;

use super::row::Row;

fn clue_total(rows: &[Row]) -> usize {
    rows.iter()
        .flat_map(Row::filled)
        .filter_map(|field| field.parse::<u8>().ok())
        .map(usize::from)
        .sum()
}

fn area(rows: &[Row]) -> usize {
    rows.iter().map(|row| row.fields.len()).sum()
}

pub(super) fn adds_up(rows: &[Row]) -> bool {
    let is_even = rows.iter().all(|row| row.fields.len() == rows[0].fields.len());
    !rows.is_empty() && is_even && clue_total(rows) == area(rows)
}

/// The usual crop: without all empty rows, and without as many trailing empty columns as needed.
pub(super) fn packed<'a>(rows: &[Row<'a>]) -> Option<Vec<Row<'a>>> {
    let mut rows: Vec<_> = rows.iter().filter(|row| !row.is_empty()).cloned().collect();
    while !adds_up(&rows) {
        if rows.is_empty() || !rows.iter_mut().all(|row| row.fields.pop() == Some("")) {
            return None;
        }
    }
    Some(rows)
}

/// Whether the [`packed`] crop is the only plausible one: it dropped no row inside the board, and
/// has no empty first column that could have made up for a dropped row.
pub(super) fn is_unambiguous(packed: &[Row], rows: &[Row]) -> bool {
    let block = rows.iter().skip_while(|row| row.is_empty()).take_while(|row| !row.is_empty());
    let fills_first_column = packed.iter().any(|row| !row.fields[0].is_empty());
    packed.len() == rows.len() || block.count() == packed.len() && fills_first_column
}

pub(super) fn is_same(first: &[Row], second: &[Row]) -> bool {
    first.iter().map(|row| &row.fields).eq(second.iter().map(|row| &row.fields))
}

/// Every way to cut empty margins off so that the clues add up. `rows` must hold something.
pub(super) fn crops<'a>(rows: &[Row<'a>]) -> impl Iterator<Item = Vec<Row<'a>>> {
    let places = rows.iter().enumerate().flat_map(|(y, row)| {
        let filled = row.fields.iter().enumerate().filter(|(_, field)| !field.is_empty());
        filled.map(move |(x, _)| (x, y))
    });
    let (xs, ys): (Vec<_>, Vec<_>) = places.unzip();
    let (across, down) = (span(&xs), span(&ys));
    let filled = rows.iter().filter(|row| !row.is_empty());
    let columns = filled.map(|row| row.fields.len()).min().unwrap_or(0);
    let total = clue_total(rows);
    let widths = (across.len().max(1)..=columns).filter(move |&width| total.is_multiple_of(width));
    widths.flat_map(move |width| {
        let across = across.clone();
        windows(down.clone(), total / width, rows.len()).flat_map(move |down| {
            windows(across.clone(), width, columns)
                .map(move |across| cut(&rows[down.clone()], across))
        })
    })
}

fn span(places: &[usize]) -> Range<usize> {
    let first = places.iter().copied().min().unwrap_or(0);
    first..places.iter().max().map_or(0, |last| last + 1)
}

/// The ranges of this `length` below `end` that hold `inner`.
fn windows(inner: Range<usize>, length: usize, end: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = inner.end.saturating_sub(length)..=inner.start;
    starts.map(move |start| start..start + length).filter(move |window| window.end <= end)
}

fn cut<'a>(rows: &[Row<'a>], columns: Range<usize>) -> Vec<Row<'a>> {
    let cut = |row: &Row<'a>| {
        let field = |x| row.fields.get(x).copied().unwrap_or(&row.line.text[..0]);
        Row { fields: columns.clone().map(field).collect(), ..*row }
    };
    rows.iter().map(cut).collect()
}
