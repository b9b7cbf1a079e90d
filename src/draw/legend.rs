//! Breaks a legend's entries into rows.

use textwrap::core::Fragment;
use textwrap::wrap_algorithms::wrap_first_fit;

#[derive(Debug)]
struct Entry {
    width: usize,
    gap: usize,
}

impl Fragment for Entry {
    fn width(&self) -> f64 {
        self.width as f64
    }

    fn whitespace_width(&self) -> f64 {
        self.gap as f64
    }

    fn penalty_width(&self) -> f64 {
        0.0
    }
}

/// Returns the left edge and the row of each entry, given the entries' `widths`, the `gap` between
/// two entries and the `row_width`.
pub(super) fn positions(
    widths: impl Iterator<Item = usize>,
    gap: usize,
    row_width: usize,
) -> Vec<(usize, usize)> {
    let entries: Vec<Entry> = widths.map(|width| Entry { width, gap }).collect();
    let rows = wrap_first_fit(&entries, &[row_width as f64]).into_iter().enumerate();
    let positions = rows.flat_map(|(row, entries)| {
        entries.iter().scan(0, move |left, entry| {
            Some((std::mem::replace(left, *left + entry.width + gap), row))
        })
    });
    positions.collect()
}
