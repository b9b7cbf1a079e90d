//! Resolves a run's name to one side of a comparison: a single run, or all its shards and restarts.
//!
//! If several of them finished a task, the latest counts, never the best.

use std::collections::HashMap;

use super::scoreboard::{Scoreboard, result_on};
use super::side_result::{Attempt, SideResult};
use super::task::Task;
use crate::base::{Error, is_near, suggestion};
use crate::store::{Ending, History, Run, TrialRecord};
use crate::tasks::TaskFile;

pub(crate) struct NamedRuns {
    /// Oldest first, and never empty.
    pub(crate) runs: Vec<Run>,
    /// By task: the index of the run that counts, and its combined record.
    records: HashMap<String, (usize, TrialRecord)>,
    /// Whether several of them finished one task.
    overlap: bool,
}

impl NamedRuns {
    /// The runs that the user means by a name, an id or `last`.
    pub(crate) fn find(scoreboard: &Scoreboard, name: &str) -> Result<Self, Error> {
        Self::of(scoreboard, &Self::named(scoreboard, name)?)
    }

    /// The same, with the results of later races that reran its solver. Its own results take
    /// priority.
    pub(crate) fn with_reruns(scoreboard: &Scoreboard, name: &str) -> Result<Self, Error> {
        let named = Self::named(scoreboard, name)?;
        let is_rerun =
            |run: &&Run| named.iter().any(|it| run.start.rerun_of.as_ref() == Some(&it.start.id));
        let reruns: Vec<_> = scoreboard.history().runs.iter().filter(is_rerun).collect();
        // Those that cannot be judged again are simply run again.
        Self::of(scoreboard, &[&reruns[..], &named].concat())
            .or_else(|_| Self::of(scoreboard, &named))
    }

    /// Oldest first.
    fn named<'a>(scoreboard: &'a Scoreboard, name: &str) -> Result<Vec<&'a Run>, Error> {
        let mut runs = runs_named(scoreboard.history(), name)?;
        runs.retain(|run| run.start.tuning.is_none());
        if runs.is_empty() {
            return Err(Error::cannot_start(format_args!(
                "{name} is a tuning, which has no one result for a task; make a run with its --set line"
            )));
        }
        runs.reverse();
        Ok(runs)
    }

    /// Combines the runs. Where several finished a task the latest counts, as taking the best would
    /// overstate their result.
    pub(crate) fn of(scoreboard: &Scoreboard, runs: &[&Run]) -> Result<Self, Error> {
        let is_finished = |it: &TrialRecord| it.is_whole() && it.ending != Ending::Skipped;
        let (mut records, mut overlap) = (HashMap::new(), false);
        for (place, run) in runs.iter().enumerate() {
            let recorded = scoreboard.read(run).map_err(Error::before_start)?;
            for (task, record) in scoreboard.with_present_judge(run, recorded)? {
                let was_finished = records.get(&task).is_some_and(|(_, it)| is_finished(it));
                overlap |= was_finished && is_finished(&record);
                if !was_finished || is_finished(&record) {
                    records.insert(task, (place, record));
                }
            }
        }
        Ok(Self { runs: runs.iter().copied().cloned().collect(), records, overlap })
    }

    pub(crate) fn latest(&self) -> &Run {
        self.runs.last().expect("a name stands for a run")
    }

    /// The run that counts for a task, with its combined record.
    pub(crate) fn record(&self, task: &str) -> Option<(&Run, &TrialRecord)> {
        self.records.get(task).map(|(place, record)| (&self.runs[*place], record))
    }

    pub(crate) fn result(&self, file: &TaskFile, task: &Task) -> SideResult {
        match self.record(&task.name) {
            Some((run, record)) => result_on(file, task, &run.start, record),
            None => SideResult::unscored("", Attempt::Untried(None)),
        }
    }

    /// The warnings to show about these runs, which the user called `name`.
    pub(crate) fn warnings(&self, name: &str) -> Vec<String> {
        let overlap = || format!("several runs are named {name}; for each task, the latest counts");
        let rebuilt = self.records.values().filter(|(_, it)| it.program.is_some()).count();
        let mixed = mixed_solvers(name, rebuilt, self.records.len());
        self.overlap.then(overlap).into_iter().chain(mixed).collect()
    }
}

/// The warning for a run whose solver was another program on `rebuilt` of its tasks, if on any.
pub(crate) fn mixed_solvers(name: &str, rebuilt: usize, tasks: usize) -> Option<String> {
    (rebuilt > 0).then(|| {
        format!("{name}: its solver changed, and {rebuilt} of its {tasks} tasks had the new one")
    })
}

/// The runs with this name or id, the latest first. `last` is always the last run, and `last~N` the
/// N-th before it.
pub(crate) fn runs_named<'a>(history: &'a History, name: &str) -> Result<Vec<&'a Run>, Error> {
    let (runs, name) = (history.runs.iter().rev(), name.strip_prefix("run:").unwrap_or(name));
    let counted: Vec<_> = runs.clone().filter(|run| run.start.counts_as_last()).collect();
    let back = match name.strip_prefix("last") {
        Some("") => Some(0),
        Some("~") => Some(1),
        rest => rest.and_then(|rest| rest.strip_prefix('~')?.parse::<usize>().ok()),
    };
    if let Some(run) = back.and_then(|back| counted.get(back)) {
        return Ok(vec![run]);
    }
    let named: Vec<_> =
        runs.clone().filter(|it| it.label() == name || it.start.id == name).collect();
    if !named.is_empty() {
        return Ok(named);
    }
    let advice = match counted.len().checked_sub(1) {
        Some(0) if back.is_some() => "there is only one run, `last`".into(),
        Some(first) if back.is_some() => format!("the first run is `last~{first}`"),
        Some(_) => {
            // Similar names are suggested from runs of any age, since listing every run would not
            // help.
            let labels = runs.map(Run::label).filter(|label| is_near(name, label));
            let latest = counted.iter().map(|run| run.label()).take(8);
            suggestion(name, ["last", "last~1"].into_iter().chain(latest).chain(labels))
        }
        None => history
            .unreadable
            .first()
            .map_or("there are no runs on record".into(), Error::to_string),
    };
    Err(Error::cannot_start(format_args!("no run is named {name}; {advice}")))
}
