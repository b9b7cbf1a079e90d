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

/// The left edge and the row of entries with these `widths`, a `gap` apart in rows `room` wide.
pub(super) fn places(
    widths: impl Iterator<Item = usize>,
    gap: usize,
    room: usize,
) -> Vec<(usize, usize)> {
    let entries: Vec<Entry> = widths.map(|width| Entry { width, gap }).collect();
    let rows = wrap_first_fit(&entries, &[room as f64]).into_iter().enumerate();
    let places = rows.flat_map(|(row, entries)| {
        entries.iter().scan(0, move |left, entry| {
            Some((std::mem::replace(left, *left + entry.width + gap), row))
        })
    });
    places.collect()
}
