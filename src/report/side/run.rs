//! A recorded run as a side. It is judged by what it found itself, since the kept best would hide
//! a regression.

use std::collections::BTreeMap;

use super::{Mark, Outcome, Terms};
use crate::base::Error;
use crate::catalog::OpenTask;
use crate::store::{Attempt, Conclusion, History, Run};

pub(super) struct Finding {
    total: Attempt,
    terms: Terms,
}

/// The findings by task. Runs that share a name, as shards and restarts do, count as one. Where
/// several finished a task the latest counts, for the best of them would flatter the name.
pub(super) fn find(
    spec: &str,
    history: &History,
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<String, Finding>, Error> {
    let mut findings: BTreeMap<String, Finding> = BTreeMap::new();
    let mut repeated = false;
    for run in runs_named(spec.strip_prefix("run:").unwrap_or(spec), history)? {
        let results = run.results().map_err(Error::before_start)?;
        for (task, total) in results.tasks {
            let (work, cores) = (run.start.work, run.start.cores);
            let head_start = !run.start.fresh && total.start.is_some();
            let terms = Terms { seconds: total.limit, work, cores, head_start };
            let new = Finding { total, terms };
            let had_finished = findings.get(&task).is_some_and(Finding::is_finished);
            repeated |= had_finished && new.is_finished();
            if !had_finished || new.is_finished() {
                findings.insert(task, new);
            }
        }
    }
    if repeated {
        warnings.push(format!("several runs are named {spec}; for each task, the latest counts"));
    }
    Ok(findings)
}

fn runs_named<'a>(name: &str, history: &'a History) -> Result<Vec<&'a Run>, Error> {
    let runs = &history.runs;
    let named: Vec<_> =
        runs.iter().filter(|it| it.label() == name || it.start.id == name).collect();
    match runs.last() {
        _ if !named.is_empty() => Ok(named),
        Some(last) if name == "last" => Ok(vec![last]),
        _ => Err(Error::cannot_start(format_args!(
            "{name}: no such folder, file or run; `runner history` lists the runs"
        ))),
    }
}

impl Finding {
    fn is_finished(&self) -> bool {
        !matches!(
            self.total.ending,
            Conclusion::Quick | Conclusion::Cancelled | Conclusion::Skipped
        )
    }

    pub(super) fn mark(&self, task: &OpenTask) -> Mark {
        let Attempt { own, kept, ending, failure, digest, purchases, .. } = &self.total;
        let is_same_task = *digest == OpenTask::digest_of(&task.bytes, purchases).to_string();
        // A search that proves the kept answer has found its score, though it wrote nothing.
        let found = if *ending == Conclusion::Proved { kept.as_ref() } else { own.as_ref() };
        let outcome = match found {
            _ if *ending == Conclusion::Skipped => return Outcome::Skipped.into(),
            Some(score) if is_same_task => Outcome::Scored(score.clone()),
            Some(_) => Outcome::Missing(Some("the task has changed since this run".into())),
            None => Outcome::Missing(failure.clone()),
        };
        Mark { outcome, purchases: Some(purchases.clone()), terms: Some(self.terms) }
    }
}
