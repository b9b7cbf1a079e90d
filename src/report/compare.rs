//! Lines up several sides task by task. The first is the baseline, and each other is paired with it.

use std::collections::{BTreeSet, HashMap};

use super::side::Side;
use crate::base::Error;
use crate::results::{Grouping, Pairing, Scoreboard, Split, Task, TaskResults};
use crate::solve::Goal;
use crate::tasks::{Folder, TaskFile};

pub(crate) struct SideBySide {
    pub(crate) tasks: Vec<TaskResults>,
    /// An error for each task that could not be read.
    pub(crate) errors: Vec<Error>,
}

impl SideBySide {
    /// Tables can be compared without their tasks, and then rank by `goal`.
    pub(crate) fn new(scoreboard: &Scoreboard, sides: &[Side], goal: Goal) -> Result<Self, Error> {
        let folder = scoreboard.folder;
        if folder.tasks.is_empty() {
            return Self::of_tables(sides, goal).ok_or_else(|| folder.no_tasks());
        }
        let results = |file: &TaskFile| {
            let (task, open) = scoreboard.open(file)?;
            Ok(TaskResults::new(task, sides.iter().map(|side| side.result(file, &open)).collect()))
        };
        let mut all = Self { tasks: Vec::new(), errors: Vec::new() };
        for results in scoreboard.map(results) {
            match results {
                Ok(results) => all.tasks.push(results),
                Err(error) => all.errors.push(error),
            }
        }
        Ok(all)
    }

    /// Compares tables without their tasks. None unless every side is a table.
    fn of_tables(sides: &[Side], goal: Goal) -> Option<Self> {
        let tables: Vec<_> = sides.iter().map(Side::table).collect::<Option<_>>()?;
        let names: BTreeSet<_> = tables.iter().flat_map(|table| table.keys()).collect();
        let tasks = names.into_iter().map(|name| {
            let results = sides.iter().map(|side| side.table_result(name)).collect();
            TaskResults::new(Task::named(name, goal), results)
        });
        Some(Self { tasks: tasks.collect(), errors: Vec::new() })
    }

    pub(crate) fn pairing(&self, side: usize) -> Pairing<'_> {
        Pairing::new(&self.tasks, [0, side])
    }

    /// Divides the tasks that the baseline and another side both tried into groups, once for each
    /// of `by`. Fails if no task has one of the features.
    pub(crate) fn splits(&self, folder: &Folder, by: &[Grouping]) -> Result<Vec<Split>, Error> {
        if by.is_empty() {
            return Ok(Vec::new());
        }
        let wanted: Vec<_> = by.iter().map(|grouping| &grouping.feature).collect();
        let features = folder.features(&wanted, "--by")?.into_iter().map(Option::unwrap_or_default);
        let features: HashMap<_, _> =
            folder.tasks.iter().map(|it| &*it.name).zip(features).collect();
        let is_paired = |TaskResults { results, .. }: &&TaskResults| {
            results[0].is_tried() && results[1..].iter().any(|result| result.is_tried())
        };
        let names = self.tasks.iter().filter(is_paired).map(|it| it.task.name.as_str());
        let tasks: Vec<_> = names.map(|name| (name, &features[name])).collect();
        Ok(by.iter().map(|grouping| grouping.split(&tasks)).collect())
    }
}
