//! A CSV table of scores as a side, read as people and spreadsheets save it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::unmatched;
use crate::base::{Error, decode, spelled};
use crate::catalog::{Folder, TaskKind};
use crate::exchange::names::Names;
use crate::solve::{Goal, Measure, Score};
use crate::store::read_file;

/// A row takes many times its length in memory.
const MAX_ROWS: usize = 1_000_000;
/// What a spreadsheet's closing rows are named.
const CLOSING_ROWS: [&str; 9] =
    ["total", "totals", "grand total", "subtotal", "sum", "average", "avg", "mean", "median"];
/// The first words of a status that means no answer.
const FAILURES: [&str; 17] = [
    "failed", "fail", "failure", "error", "invalid", "wrong", "rejected", "crashed", "crash",
    "timeout", "time", "runtime", "missing", "wa", "tle", "mle", "re",
];

pub(super) fn is_table(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    (extension == "csv" || extension == "tsv") && path.exists() && !path.is_dir()
}

/// The scores in `column`, or else in `time` or `score`, by task name. With no tasks in the
/// folder, the table's own names are taken as they are, and lower is better.
pub(super) fn read(
    path: &Path,
    column: Option<&str>,
    folder: &Folder,
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<String, Score>, Error> {
    let refuse = |cause: String| Error::in_file(path, cause).before_start();
    let bytes = read_file(path)?;
    // Names that are not UTF-8 must stay apart. A table in UTF-16 has zero bytes.
    let bytes = if bytes.contains(&0) { bytes } else { spelled(&bytes).into_bytes() };
    // In a user's own contest, the time is how long the solver ran.
    let is_own = folder.tasks.iter().any(|task| task.kind.own().is_some());
    let usual = if is_own { ["score", "time"] } else { ["time", "score"] };
    let rows =
        rows(&decode(&bytes), &column.map_or(usual.into(), |it| vec![it])).map_err(refuse)?;
    let has_decimals =
        rows.iter().any(|row| digits_after(&row.value, '.').is_some_and(|it| it != 3));
    let (names, numbered) = (Names::of_tasks(folder), by_number(folder));
    let kinds: HashMap<_, _> = folder.tasks.iter().map(|it| (it.name.as_str(), &it.kind)).collect();
    let (mut scores, mut strays) = (BTreeMap::new(), Vec::new());
    for Row { line, name, value } in &rows {
        let refuse = |cause: String| refuse(format!("line {line}: {cause}"));
        // A leading apostrophe is how a spreadsheet is told to keep a name as text.
        let spellings = [name, name.trim_start_matches('\'')];
        let meant = spellings.into_iter().map(|it| names.meant_by(it)).find(|it| !it.is_empty());
        let task = match meant.or_else(|| Some(&numbered.get(&spellings[1].parse().ok()?)?[..])) {
            Some([task]) => *task,
            Some(tasks) => return Err(refuse(format!("{name} could be {}", tasks.join(" or ")))),
            None if is_among(name.trim_end_matches(':'), &CLOSING_ROWS) => {
                warnings
                    .push(format!("{}: line {line}: the row {name} is left out", path.display()));
                continue;
            }
            None if kinds.is_empty() => name.as_str(),
            None => {
                strays.push(name.clone());
                continue;
            }
        };
        let score = score(value, kinds.get(task).copied(), has_decimals).map_err(refuse)?;
        let Some(score) = score else { continue };
        if scores.insert(task.to_owned(), score.clone()).is_some_and(|earlier| earlier != score) {
            return Err(refuse(format!("a second, different score for {task}")));
        }
    }
    warnings.extend(unmatched(&path.to_string_lossy(), "row", &strays));
    Ok(scores)
}

/// The tasks by the number that ends their names before the extension, as 7 ends `prob-007.desc`.
fn by_number(folder: &Folder) -> HashMap<u64, Vec<&str>> {
    let mut tasks: HashMap<_, Vec<_>> = HashMap::new();
    for name in folder.tasks.iter().map(|task| task.name.as_str()) {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let digits = stem.rsplit(|letter: char| !letter.is_ascii_digit()).next();
        if let Some(number) = digits.and_then(|digits| digits.parse().ok()) {
            tasks.entry(number).or_default().push(name);
        }
    }
    tasks
}

fn is_among(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

struct Row {
    line: u64,
    name: String,
    /// Empty if the row's status is a failure.
    value: String,
}

/// Where a table's cells are.
struct Columns {
    name: usize,
    value: usize,
    status: Option<usize>,
}

impl Columns {
    /// `wanted` are the names that the scores may have, the likeliest first.
    fn in_heading(record: &StringRecord, wanted: &[&str]) -> Option<Self> {
        let place = |names: &[&str]| record.iter().position(|it| is_among(unquoted(it), names));
        let value = wanted.iter().find_map(|name| place(&[name]))?;
        Some(Self {
            name: place(&["task"])?,
            value,
            status: place(&["status", "verdict", "result"]),
        })
    }

    /// The grader of ICFPC 2019 writes no heading, and rows such as `1, 14, Ok`.
    fn of_the_grader(record: &StringRecord) -> Option<Self> {
        let [task, time, status] = record.iter().collect::<Vec<_>>()[..] else { return None };
        let are_numbers = [task, time].iter().all(|cell| cell.parse::<u64>().is_ok());
        let columns = Self { name: 0, value: 1, status: Some(2) };
        (are_numbers && is_among(status, &["ok", "failed"])).then_some(columns)
    }

    fn row(&self, record: &StringRecord) -> Row {
        let cell = |place| unquoted(record.get(place).unwrap_or_default());
        let first_word = |place| cell(place).split(|it: char| !it.is_alphabetic()).next();
        let has_failed = self.status.and_then(first_word).is_some_and(|it| is_among(it, &FAILURES));
        Row {
            line: record.position().map_or(0, csv::Position::line),
            name: cell(self.name).into(),
            value: if has_failed { "" } else { cell(self.value) }.into(),
        }
    }
}

/// The rows below the heading, which may follow a title. The separator is the one that makes the
/// heading readable.
fn rows(text: &str, wanted: &[&str]) -> Result<Vec<Row>, String> {
    for separator in *b",;\t|" {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
        let records = builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
        let mut records = records.peekable();
        let graders =
            records.peek().filter(|_| wanted.contains(&"time")).and_then(Columns::of_the_grader);
        let found = match graders {
            Some(columns) => Some((columns, StringRecord::from(vec![""; 3]))),
            None => records.find_map(|it| Some((Columns::in_heading(&it, wanted)?, it))),
        };
        let Some((columns, heading)) = found else { continue };
        let mut rows = Vec::new();
        for record in records.filter(|record| *record != heading) {
            let row @ Row { line, .. } = columns.row(&record);
            // Such a row has a separator inside a name or a number, so its cells have shifted.
            if record.iter().skip(heading.len()).any(|cell| !cell.is_empty()) {
                return Err(format!("line {line}: more cells than the heading has"));
            }
            if rows.len() == MAX_ROWS {
                return Err(format!("line {line}: a table may have at most {MAX_ROWS} rows"));
            }
            rows.push(row);
        }
        rows.retain(|row| !row.name.is_empty());
        return Ok(rows);
    }
    Err(format!(
        "no heading with the columns task and {}; FILE:COLUMN takes the scores from another column",
        wanted[0]
    ))
}

/// Quotes after a space, as in `a, "b"`, are left in place by the CSV reader.
fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
}

fn digits_after(cell: &str, mark: char) -> Option<usize> {
    cell.rsplit_once(mark).map(|(_, rest)| rest.len())
}

/// `None` for a cell that says there is no answer. `has_decimals` is whether other cells show that
/// a point does not mark thousands.
fn score(cell: &str, kind: Option<&TaskKind>, has_decimals: bool) -> Result<Option<Score>, String> {
    match cell.to_lowercase().as_str() {
        "" | "-" | "na" | "n/a" | "#n/a" | "null" | "none" | "nan" => return Ok(None),
        "impossible" => return Ok(Some(Score::Impossible)),
        _ => {}
    }
    let has_three_after = |mark| digits_after(cell, mark) == Some(3);
    let takes_points = kind.map_or(has_decimals, |kind| kind.own().is_some());
    if has_three_after(',') || (has_three_after('.') && !takes_points) {
        return Err(format!("{cell} may have thousands or decimals; write it without a separator"));
    }
    let number = cell.replace(',', ".");
    let whole = number.parse::<f64>().ok().filter(|it| *it >= 0.0 && it.fract() == 0.0);
    let score = match kind {
        Some(TaskKind::BuiltIn(_)) => whole.map(|steps| Score::Cost(steps as u64)),
        Some(TaskKind::Own(kind)) => Measure::parse(&number, kind.goal).map(Score::Measure),
        None => {
            let number = whole.filter(|_| number.contains('.')).map_or(number, |it| it.to_string());
            Measure::parse(&number, Goal::Min).map(Score::Measure)
        }
    };
    let wanted = if let Some(TaskKind::BuiltIn(_)) = kind { "a whole number" } else { "a number" };
    score.map(Some).ok_or_else(|| format!("expected {wanted}, found {cell:?}"))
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
        ] {
            let rows = rows(text, &["time", "score"]).unwrap();
            let cells: Vec<_> = rows.iter().map(|row| (&*row.name, &*row.value)).collect();
            assert_eq!(cells, [("a", "5")], "{text}");
        }
        assert!(rows("task,time\na,1,234\n", &["time"]).is_err_and(|it| it.starts_with("line 2")));
    }

    #[test]
    fn a_number_that_could_mean_two_things_is_refused() {
        let read =
            |cell, has_decimals| score(cell, None, has_decimals).map(|it| it.unwrap().to_string());
        assert_eq!(read("1234,0", false), Ok("1234".into()));
        assert_eq!(read("1.125", true), Ok("1.125".into()));
        for cell in ["1,234", "1.000", "inf", "soon"] {
            assert!(read(cell, false).is_err(), "{cell}");
        }
        let wrappers = TaskKind::BuiltIn(crate::catalog::built_in_kind("wrappers").unwrap());
        for cell in ["1.000", "12.5", "-3"] {
            assert!(score(cell, Some(&wrappers), true).is_err(), "{cell}");
        }
    }
}
