//! A CSV table of scores as a side, read as people and spreadsheets save it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::unmatched;
use crate::base::{Error, decode, spelled};
use crate::catalog::{Folder, TaskKind};
use crate::exchange::names::Names;
use crate::solve::{Measure, Score};
use crate::store::read_file;

/// A row takes many times its length in memory.
const MAX_ROWS: usize = 1_000_000;

pub(super) fn is_table(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    (extension == "csv" || extension == "tsv") && path.exists() && !path.is_dir()
}

/// The scores in `column`, or else in `time` or `score`, by task name. With no tasks in the
/// folder, the table's own names are taken as they are.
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
    let rows = rows(&decode(&bytes), column).map_err(refuse)?;
    let names = Names::of_tasks(folder);
    let kinds: HashMap<_, _> = folder.tasks.iter().map(|it| (it.name.as_str(), &it.kind)).collect();
    let (mut scores, mut strays) = (BTreeMap::new(), Vec::new());
    for Row { line, name, value } in &rows {
        let refuse = |cause: String| refuse(format!("line {line}: {cause}"));
        // A leading apostrophe is how a spreadsheet is told to keep a name as text.
        let spellings = [name, name.trim_start_matches('\'')];
        let meant = spellings.into_iter().map(|it| names.meant_by(it)).find(|it| !it.is_empty());
        let task = match meant {
            Some([task]) => *task,
            Some(tasks) => return Err(refuse(format!("{name} could be {}", tasks.join(" or ")))),
            None if kinds.is_empty() => name.as_str(),
            None => {
                strays.push(name.clone());
                continue;
            }
        };
        let Some(score) = score(value, kinds.get(task).copied()).map_err(refuse)? else { continue };
        if scores.insert(task.to_owned(), score.clone()).is_some_and(|earlier| earlier != score) {
            return Err(refuse(format!("a second, different score for {task}")));
        }
    }
    warnings.extend(unmatched(&path.to_string_lossy(), "row", &strays));
    Ok(scores)
}

struct Row {
    line: u64,
    name: String,
    value: String,
}

/// The rows below the heading, which may follow a title. The separator is the one that makes the
/// heading readable.
fn rows(text: &str, column: Option<&str>) -> Result<Vec<Row>, String> {
    let wanted = column.map_or(vec!["time", "score"], |column| vec![column]);
    let place = |record: &StringRecord, name: &str| {
        record.iter().position(|cell| unquoted(cell).eq_ignore_ascii_case(name))
    };
    for separator in *b",;\t|" {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
        let mut records = builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
        let found = records.find_map(|record| {
            let value = wanted.iter().find_map(|name| place(&record, name))?;
            Some((place(&record, "task")?, value, record))
        });
        let Some((name, value, heading)) = found else { continue };
        let mut rows = Vec::new();
        for record in records.filter(|record| *record != heading) {
            let line = record.position().map_or(0, csv::Position::line);
            let cell = |place| unquoted(record.get(place).unwrap_or_default()).to_owned();
            // Such a row has a separator inside a name or a number, so its cells have shifted.
            if record.iter().skip(heading.len()).any(|cell| !cell.is_empty()) {
                return Err(format!("line {line}: more cells than the heading has"));
            }
            if rows.len() == MAX_ROWS {
                return Err(format!("line {line}: a table may have at most {MAX_ROWS} rows"));
            }
            rows.push(Row { line, name: cell(name), value: cell(value) });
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

/// `None` for a cell that says there is no answer.
fn score(cell: &str, kind: Option<&TaskKind>) -> Result<Option<Score>, String> {
    match cell.to_lowercase().as_str() {
        "" | "-" | "na" | "n/a" | "#n/a" | "null" | "none" | "nan" => return Ok(None),
        "impossible" => return Ok(Some(Score::Impossible)),
        _ => {}
    }
    let has_three_after = |mark| cell.rsplit_once(mark).is_some_and(|(_, rest)| rest.len() == 3);
    let is_own = matches!(kind, Some(TaskKind::Own(_)));
    if has_three_after(',') || (has_three_after('.') && !is_own) {
        return Err(format!("{cell} may have thousands or decimals; write it without a separator"));
    }
    let number = cell.replace(',', ".");
    let score = match kind {
        Some(TaskKind::Own(kind)) => Measure::parse(&number, kind.goal).map(Score::Measure),
        _ => (number.parse::<f64>().ok())
            .filter(|steps| *steps >= 0.0 && steps.fract() == 0.0)
            .map(|steps| Score::Cost(steps as u64)),
    };
    let wanted = if is_own { "a number" } else { "a whole number" };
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
            let rows = rows(text, None).unwrap();
            let cells: Vec<_> = rows.iter().map(|row| (&*row.name, &*row.value)).collect();
            assert_eq!(cells, [("a", "5")], "{text}");
        }
        assert!(rows("task,time\na,1,234\n", None).is_err_and(|it| it.starts_with("line 2")));
    }

    #[test]
    fn a_number_that_could_mean_two_things_is_refused() {
        assert_eq!(score("1234,0", None), Ok(Some(Score::Cost(1234))));
        for cell in ["1,234", "1.000", "12.5", "-3", "inf", "soon"] {
            assert!(score(cell, None).is_err(), "{cell}");
        }
    }
}
