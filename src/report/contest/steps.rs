//! The steps of a history. A step is a run, or the shards of one.
//!
//! Steps are in the order of the history, and views refer to a step by its index in that order.

use std::collections::HashMap;
use std::sync::Arc;

use super::run_results::{RunResults, Visit};
use crate::base::Error;
use crate::results::{RunState, mixed_solvers};
use crate::store::Run;

pub(crate) struct Step {
    /// Oldest first, and never empty.
    pub(crate) runs: Vec<(Run, Arc<RunResults>)>,
    /// Its name or else its id, with a number if other steps have the same.
    pub(crate) label: String,
    /// The state of its least finished run.
    pub(crate) state: RunState,
}

impl Step {
    pub(crate) fn first(&self) -> &Run {
        &self.runs[0].0
    }

    pub(crate) fn id(&self) -> &str {
        &self.first().start.id
    }

    /// Why it has no results, if another version of the judge scored it.
    pub(crate) fn unscored(&self) -> Option<&Error> {
        self.runs.iter().find_map(|(_, results)| results.unscored.as_ref())
    }

    /// The warning that the solver changed during the run, in the words that the commands use.
    pub(crate) fn warning(&self) -> Option<String> {
        let sum = |of: fn(&RunResults) -> usize| self.runs.iter().map(|(_, it)| of(it)).sum();
        mixed_solvers(&self.label, sum(|it| it.rebuilt), sum(|it| it.visits.len()))
    }

    pub(crate) fn command(&self) -> &str {
        self.first().start.command()
    }

    pub(super) fn visit(&self, task: u32) -> Option<(&Run, &Visit)> {
        self.runs.iter().rev().find_map(|(run, results)| Some((run, results.on(task)?)))
    }

    pub(super) fn state_now(&self) -> RunState {
        self.runs.iter().map(|(run, _)| RunState::of(run)).fold(RunState::Finished, Ord::max)
    }
}

/// Groups runs into steps. A shard joins the latest step of the same name, task list and shard
/// count, unless that step already has this shard.
pub(super) fn join(runs: Vec<(Run, Arc<RunResults>, RunState)>) -> Vec<Step> {
    let whole = |run: &Run| {
        let (_, count) = run.start.shard.as_ref()?.split_once('/')?;
        Some((run.start.name.clone(), run.start.list_digest.clone(), count.to_owned()))
    };
    let (mut steps, mut latest) = (Vec::<Step>::new(), HashMap::new());
    for (run, results, state) in runs {
        let lacks_it =
            |&at: &usize| steps[at].runs.iter().all(|(it, _)| it.start.shard != run.start.shard);
        match whole(&run).and_then(|whole| latest.get(&whole).copied()).filter(lacks_it) {
            Some(at) => {
                steps[at].state = steps[at].state.max(state);
                steps[at].runs.push((run, results));
            }
            None => {
                latest.extend(whole(&run).map(|whole| (whole, steps.len())));
                steps.push(Step { label: run.label().into(), runs: vec![(run, results)], state });
            }
        }
    }
    let mut namesakes = HashMap::<_, Vec<_>>::new();
    for step in &mut steps {
        namesakes.entry(step.label.clone()).or_default().push(&mut step.label);
    }
    for labels in namesakes.into_values().filter(|labels| labels.len() > 1) {
        (1..).zip(labels).for_each(|(number, label): (u32, _)| *label += &format!(" #{number}"));
    }
    steps
}
