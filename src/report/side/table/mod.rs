//! A CSV table of scores as a side, read as people and spreadsheets save it.

mod rows;
mod words;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use indexmap::IndexMap;

use self::rows::{Row, Table};
use super::unmatched;
use crate::base::{Error, decode, spelled};
use crate::exchange::names::Names;
use crate::solve::{Goal, Measure, Score};
use crate::store::read_file;
use crate::tasks::{Folder, TaskKind};

/// Of one sort of remark, so many are given in full.
const MOST_REMARKS: usize = 5;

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
    let own = folder.tasks.iter().filter(|task| task.kind.own().is_some()).count();
    let usual = if own > 0 { ["score", "time"] } else { ["time", "score"] };
    let wanted = column.map_or(usual.into(), |it| vec![it]);
    let table = Table::read(&decode(&bytes), &wanted).map_err(refuse)?;
    let mut remarks = Remarks::default();
    let (scores, strays) = scores_in(&table, folder, &mut remarks).map_err(refuse)?;
    let file = path.to_string_lossy();
    let is_of_one_sort = !folder.tasks.is_empty() && [0, folder.tasks.len()].contains(&own);
    if let ([taken, other], false) = (&table.headings[..], is_of_one_sort) {
        warnings.push(format!("{file}: the column {taken} is read; {file}:{other} reads {other}"));
    }
    warnings.extend(remarks.into_lines().map(|remark| format!("{file}: {remark}")));
    warnings.extend(unmatched(&file, "row", &strays));
    Ok(scores)
}

/// The scores by task, and the names that are no task's.
fn scores_in(
    Table { headings, rows }: &Table,
    folder: &Folder,
    remarks: &mut Remarks,
) -> Result<(BTreeMap<String, Score>, Vec<String>), String> {
    let has_decimals =
        rows.iter().any(|row| digits_after(&row.value, '.').is_some_and(|it| it != 3));
    let has_closing = rows.iter().any(|row| words::is_closing(&row.name));
    let are_times = headings.first().is_some_and(|it| it.eq_ignore_ascii_case("time"));
    let (names, numbered) = (Names::of_tasks(folder), by_number(folder));
    let kinds: HashMap<_, _> = folder.tasks.iter().map(|it| (it.name.as_str(), &it.kind)).collect();
    let (mut scores, mut strays) = (BTreeMap::new(), Vec::new());
    for Row { line, name, value, odd_status } in rows {
        let placed = |cause: String| format!("line {line}: {cause}");
        if name.is_empty() {
            if !value.is_empty() {
                remarks.add("nameless", placed("a row without a task is left out".into()));
            }
            continue;
        }
        // A leading apostrophe is how a spreadsheet is told to keep a name as text.
        let spellings = [name, name.trim_start_matches('\'')];
        let meant = spellings.into_iter().map(|it| names.meant_by(it)).find(|it| !it.is_empty());
        let task = match meant.or_else(|| Some(&numbered.get(&spellings[1].parse().ok()?)?[..])) {
            Some([task]) => *task,
            Some(tasks) => return Err(placed(format!("{name} could be {}", tasks.join(" or ")))),
            None if words::is_closing(name) || has_closing && words::is_statistic(name) => {
                remarks.add("closing", placed(format!("the row {name} is left out")));
                continue;
            }
            None if kinds.is_empty() => name.as_str(),
            None => {
                strays.push(name.clone());
                continue;
            }
        };
        let kind = kinds.get(task).copied();
        let score = score(value, kind, has_decimals).map_err(placed)?;
        if let Some(status) = odd_status {
            let taken = if score.is_some() { "its score counts" } else { "it has no answer" };
            remarks.add("status", placed(format!("the status {status:?} is not known; {taken}")));
        }
        let Some(score) = score else { continue };
        let time = score.value().filter(|_| kind.map_or(are_times, |it| it.own().is_none()));
        let advice = "for no answer, leave the cell empty";
        if time.is_some_and(|time| time < 0.0) {
            return Err(placed(format!("a time of {value}; {advice}")));
        } else if time == Some(0.0) {
            remarks.add("zero", placed(format!("0 counts as the best time; {advice}")));
        }
        if scores.insert(task.to_owned(), score.clone()).is_some_and(|earlier| earlier != score) {
            return Err(placed(format!("a second, different score for {task}")));
        }
    }
    Ok((scores, strays))
}

/// By their sort: the first few, and how many there are.
#[derive(Default)]
struct Remarks(IndexMap<&'static str, (Vec<String>, usize)>);

impl Remarks {
    fn add(&mut self, sort: &'static str, remark: String) {
        let (first, count) = self.0.entry(sort).or_default();
        first.extend((*count < MOST_REMARKS).then_some(remark));
        *count += 1;
    }

    fn into_lines(self) -> impl Iterator<Item = String> {
        self.0.into_values().flat_map(|(first, count)| {
            let rest = count - first.len();
            first.into_iter().chain((rest > 0).then(|| format!("and {rest} more such rows")))
        })
    }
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
    fn a_number_that_could_mean_two_things_is_refused() {
        let read =
            |cell, has_decimals| score(cell, None, has_decimals).map(|it| it.unwrap().to_string());
        assert_eq!(read("1234,0", false), Ok("1234".into()));
        assert_eq!(read("1.125", true), Ok("1.125".into()));
        for cell in ["1,234", "1.000", "inf", "soon"] {
            assert!(read(cell, false).is_err(), "{cell}");
        }
        let wrappers = TaskKind::BuiltIn(crate::tasks::built_in_kind("wrappers").unwrap());
        for cell in ["1.000", "12.5", "-3"] {
            assert!(score(cell, Some(&wrappers), true).is_err(), "{cell}");
        }
    }
}
