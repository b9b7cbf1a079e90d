//! A CSV table of the tasks' scores, read as people and spreadsheets save it.

mod notation;
mod rows;
mod words;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use indexmap::IndexMap;

use self::notation::{Expected, Notation};
use self::rows::{Table, TableRow};
use super::names::Names;
use super::task_file::TaskFile;
use crate::base::{Error, decode, read_file};
use crate::solve::{Goal, Score};

/// At most this many warnings of each sort are given in full.
const MOST_REMARKS: usize = 5;

pub(crate) fn is_table(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    (extension == "csv" || extension == "tsv") && path.exists() && !path.is_dir()
}

/// The scores by task name, and the names in the table that are no task's.
type Scores = (BTreeMap<String, Score>, Vec<String>);

/// Reads `column`, or else `time` or `score`. Without tasks, the table's own names
/// are taken as they are, and its scores rank by `goal`.
pub(crate) fn read(
    path: &Path,
    column: Option<&str>,
    (tasks, goal): (&[TaskFile], Goal),
    warnings: &mut Vec<String>,
) -> Result<Scores, Error> {
    let refuse = |cause: String| Error::in_file(path, cause).before_start();
    let text = decode(&read_file(path)?);
    // In a user's own contest, the time is how long the solver ran.
    let own = tasks.iter().filter(|task| task.kind.goal().is_some()).count();
    let usual = if own > 0 { ["score", "time"] } else { ["time", "score"] };
    let wanted = column.map_or(usual.into(), |it| vec![it]);
    let table = Table::read(&text, &wanted).map_err(refuse)?;
    let mut remarks = Remarks::default();
    let scores = scores_in(&table, (tasks, goal), &mut remarks).map_err(refuse)?;
    let file = path.to_string_lossy();
    let is_of_one_sort = !tasks.is_empty() && [0, tasks.len()].contains(&own);
    if let ([taken, other], false) = (&table.headings[..], is_of_one_sort) {
        warnings.push(format!("{file}: the column {taken} is read; {file}:{other} reads {other}"));
    }
    warnings.extend(remarks.into_lines().map(|remark| format!("{file}: {remark}")));
    Ok(scores)
}

fn scores_in(
    Table { headings, rows }: &Table,
    (tasks, goal): (&[TaskFile], Goal),
    remarks: &mut Remarks,
) -> Result<Scores, String> {
    let notation = Notation::of(rows);
    let has_closing = rows.iter().any(|row| words::is_closing(&row.name));
    let are_times = headings.first().is_some_and(|it| it.eq_ignore_ascii_case("time"));
    let names = Names::of_tasks(tasks);
    let goal_of = |file: &TaskFile| file.kind.goal();
    let goals: HashMap<_, _> = tasks.iter().map(|it| (&*it.name, goal_of(it))).collect();
    let (mut scores, mut strays) = (BTreeMap::new(), Vec::new());
    for TableRow { line, name, value, odd_status } in rows {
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
        let task = match meant {
            Some([task]) => *task,
            Some(tasks) => return Err(placed(format!("{name} could be {}", tasks.join(" or ")))),
            None if words::is_closing(name) || has_closing && words::is_statistic(name) => {
                remarks.add("closing", placed(format!("the row {name} is left out")));
                continue;
            }
            None if goals.is_empty() => name.as_str(),
            None => {
                strays.push(name.clone());
                continue;
            }
        };
        let expected = match goals.get(task) {
            Some(None) => Expected::Steps,
            Some(&Some(goal)) => Expected::Measure(goal),
            None => Expected::Unknown(goal),
        };
        let score = notation.score(value, expected).map_err(placed)?;
        if let Some(status) = odd_status {
            let taken = if score.is_some() { "its score counts" } else { "it has no answer" };
            remarks.add("status", placed(format!("the status {status:?} is not known; {taken}")));
        }
        let Some(score) = score else { continue };
        let time = score.value().filter(|_| goals.get(task).map_or(are_times, Option::is_none));
        let advice = "for no answer, leave the cell empty";
        if time.is_some_and(|time| time < 0.0) {
            return Err(placed(format!("a time of {value}; {advice}")));
        } else if score.value() == Some(-1.0) && notation.marks_failures {
            let remark = "-1 counts as a failure, since no other score is below 0";
            remarks.add("minus one", placed(remark.into()));
            continue;
        } else if score.value() == Some(0.0) && score.goal() == Goal::Min {
            let noun = if time.is_some() { "time" } else { "score" };
            remarks.add("zero", placed(format!("0 counts as the best {noun}; {advice}")));
        }
        if scores.insert(task.to_owned(), score.clone()).is_some_and(|earlier| earlier != score) {
            return Err(placed(format!("a second, different score for {task}")));
        }
    }
    Ok((scores, strays))
}

/// The warnings about a table, by their sort: the first few, and how many there are.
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
