//! Finds a table's separator, columns and rows.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::words::{Status, is_among};

/// The most rows, since a row takes many times its length in memory.
const MAX_ROWS: usize = 1_000_000;
const SEPARATORS: [u8; 4] = *b",;\t|";
/// The headings of the tasks' names and of their statuses, the likeliest first.
const NAMES: &str = "task problem instance case test map file name seed id";
const STATUSES: &str = "status verdict result outcome state valid ok passed success";
/// A sentinel that is appended to the text. It is read as a record of its own unless a quote is
/// left open.
const END: &str = "\u{4}";

pub(super) struct Table {
    /// The wanted headings that it has. The scores are those under the first.
    pub(super) headings: Vec<String>,
    pub(super) rows: Vec<TableRow>,
}

pub(super) struct TableRow {
    pub(super) line: u64,
    pub(super) name: String,
    /// Empty if the row tells of a failure.
    pub(super) value: String,
    /// A status that is not known as a success or as a failure.
    pub(super) odd_status: Option<String>,
}

/// Where a table's cells are.
struct Columns {
    name: usize,
    value: usize,
    status: Option<usize>,
    count: usize,
}

impl Table {
    /// The rows below the heading, which may follow a title. The separator is the one that makes
    /// the heading readable. `wanted` are the headings that the scores may have, the likeliest first.
    pub(super) fn read(text: &str, wanted: &[&str]) -> Result<Self, String> {
        let text = format!("{text}\n{END}");
        for separator in SEPARATORS {
            let mut records = records(&text, separator);
            let found = records.find_map(|it| Some((Columns::in_heading(&it, wanted)?, it)));
            let Some((columns, heading)) = found else { continue };
            let count = |name: &str| heading.iter().filter(|it| is_named(it, name)).count();
            let headings: Vec<_> =
                wanted.iter().filter(|it| count(it) > 0).map(|it| it.to_string()).collect();
            if count(&headings[0]) > 1 {
                let line = line_of(&heading);
                return Err(format!("line {line}: two columns are named {}", headings[0]));
            }
            let rows = columns.rows(records.filter(|record| *record != heading), &heading)?;
            return Ok(Self { headings, rows });
        }
        // A column that the user names needs a heading. The comma is tried last, since it may be
        // the decimal mark between the others.
        for separator in SEPARATORS.into_iter().rev().filter(|_| wanted.len() > 1) {
            let mut records = records(&text, separator).skip_while(is_title).peekable();
            let Some(first) = records.peek().cloned() else { continue };
            let Some(columns) = Columns::without_heading(&first) else { continue };
            let rows = columns.rows(records, &first)?;
            return Ok(Self { headings: Vec::new(), rows });
        }
        Err(format!(
            "no heading with the columns task and {}; FILE:COLUMN takes the scores from another column",
            wanted[0]
        ))
    }
}

impl Columns {
    fn in_heading(record: &StringRecord, wanted: &[&str]) -> Option<Self> {
        let place = |name: &str| record.iter().position(|cell| is_named(cell, name));
        let value = wanted.iter().find_map(|name| place(name))?;
        let other = |names: &str| names.split(' ').filter_map(place).find(|&it| it != value);
        Some(Self { name: other(NAMES)?, value, status: other(STATUSES), count: record.len() })
    }

    /// Such as `a, 14`, or `1, 14, Ok` as the grader of ICFPC 2019 writes it.
    fn without_heading(first: &StringRecord) -> Option<Self> {
        let count = (0..first.len()).rfind(|&place| !first[place].is_empty())? + 1;
        let status = match count {
            2 => None,
            3 if Status::of(&first[2]) != Status::Unknown => Some(2),
            _ => return None,
        };
        let is_number = unquoted(&first[1]).replace(',', ".").parse::<f64>().is_ok();
        let is_row = is_number && !is_among(&first[0], NAMES);
        is_row.then_some(Self { name: 0, value: 1, status, count })
    }

    fn rows(
        &self,
        records: impl Iterator<Item = StringRecord>,
        top: &StringRecord,
    ) -> Result<Vec<TableRow>, String> {
        let (mut rows, mut line) = (Vec::new(), line_of(top));
        let mut records = records.peekable();
        while let Some(record) = records.next() {
            line = line_of(&record);
            if records.peek().is_none() {
                if record.iter().eq([END]) {
                    return Ok(rows);
                }
            } else if record.iter().skip(self.count).any(|cell| !cell.is_empty()) {
                // A separator inside a name or a number has shifted its cells.
                return Err(format!("line {line}: more cells than the heading has"));
            } else if rows.len() == MAX_ROWS {
                return Err(format!("line {line}: a table may have at most {MAX_ROWS} rows"));
            } else if is_filled(&record) {
                rows.push(self.row(&record));
            }
        }
        Err(format!("line {line}: a quote is never closed"))
    }

    fn row(&self, record: &StringRecord) -> TableRow {
        let cell = |place| unquoted(record.get(place).unwrap_or_default());
        let (value, status) = (cell(self.value), self.status.map_or("", cell));
        let mut remarks = (0..record.len()).filter(|&place| place != self.name).map(cell);
        let is_odd = status.contains(char::is_alphabetic) && Status::of(status) == Status::Unknown;
        let has_failed = match Status::of(status) {
            Status::Success => false,
            Status::Failure => true,
            // Graders write a failure as 0, and say so somewhere in the row.
            Status::Unknown if value.parse() == Ok(0.0) => {
                is_odd || remarks.any(|it| Status::of(it) == Status::Failure)
            }
            Status::Unknown => Status::of(value) == Status::Failure,
        };
        TableRow {
            line: line_of(record),
            name: cell(self.name).into(),
            value: if has_failed { "" } else { value }.into(),
            odd_status: is_odd.then(|| status.into()),
        }
    }
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok)
}

fn line_of(record: &StringRecord) -> u64 {
    record.position().map_or(0, csv::Position::line)
}

fn is_filled(record: &StringRecord) -> bool {
    record.iter().any(|cell| !cell.is_empty())
}

/// Whether a record above a table without a heading is a title: empty, or one cell with no other
/// separator in it.
fn is_title(record: &StringRecord) -> bool {
    let mut cells = record.iter();
    let may_be_a_row = cells.next().is_some_and(|it| it.bytes().any(|it| SEPARATORS.contains(&it)));
    !may_be_a_row && cells.all(str::is_empty)
}

fn is_named(cell: &str, name: &str) -> bool {
    unquoted(cell).eq_ignore_ascii_case(name)
}

/// Quotes after a space, as in `a, "b"`, are left in place by the CSV reader.
fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_forms_give_the_same_rows() {
        for text in [
            "task,time\na,5\n",
            "Results\n\n Time ; note; TASK\n5;x;a\n;;\n",
            "sep=\t\ntask\tscore\n\"a\"\t5\t\n",
            "id,Problem,score\n1,a,5",
            "\na;5\n",
            "Results,,\n\na, 5, Ok,\n",
        ] {
            let rows = Table::read(text, &["time", "score"]).unwrap().rows;
            let cells: Vec<_> = rows.iter().map(|row| (&*row.name, &*row.value)).collect();
            assert_eq!(cells, [("a", "5")], "{text}");
        }
    }

    #[test]
    fn a_decimal_comma_parts_no_cells() {
        let rows = Table::read("a;5,5\nb;7,25\n", &["time", "score"]).unwrap().rows;
        assert_eq!([&rows[0].name, &rows[0].value], ["a", "5,5"]);
    }

    #[test]
    fn rows_that_would_be_shifted_or_joined_are_refused() {
        for (text, cause) in [
            ("task,time\na,1,234\n", "line 2: more cells"),
            ("task,time,note\na,1,\"slow\nb,2,\n", "line 2: a quote is never closed"),
            ("task,time,\"note\na,1,\n", "line 1: a quote is never closed"),
            ("task,time,Time\na,1,2\n", "line 1: two columns"),
            ("task,2019\na,1\n", "no heading"),
        ] {
            let refusal = Table::read(text, &["time", "score"]).err();
            assert!(refusal.is_some_and(|it| it.starts_with(cause)), "{text}");
        }
    }
}
