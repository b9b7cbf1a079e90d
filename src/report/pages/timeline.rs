//! The history as a report needs it: read once, and as `runner history` reads it.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::base::Error;
use crate::exchange::names::recorded_as;
use crate::report::history::{News, Reading};
use crate::report::side::is_outside;
use crate::solve::Score;
use crate::store::{Run, TrialRecord};
use crate::tasks::Folder;

pub(super) struct Timeline<'a> {
    /// The runs, oldest first. The shards of one run make one step.
    pub(super) steps: Vec<Vec<&'a Run>>,
    /// By task. One with other purchases than the user's has a name of its own.
    pasts: HashMap<String, Past>,
    /// For each kind, the steps that tried it, and whether their results were all their own. Those
    /// of a search that goes on from the kept answers are not.
    pub(super) kinds: HashMap<&'a str, BTreeMap<usize, bool>>,
    pub(super) unreadable: Vec<Error>,
}

/// How one task's best came about, since the task was last edited.
#[derive(Default, Clone)]
pub(super) struct Past {
    reading: Reading,
    /// What was kept when a run first tried it.
    pub(super) start: Option<Score>,
    pub(super) gains: Vec<Gain>,
    /// The last step that tried it, and its total.
    pub(super) last: Option<(usize, TrialRecord)>,
}

#[derive(Clone, Serialize)]
pub(super) struct Gain {
    /// The step that made it, or else the one before which it arrived.
    pub(super) step: usize,
    /// Whether it came from no recorded run, as after a merge.
    pub(super) arrived: bool,
    #[serde(serialize_with = "super::as_text")]
    pub(super) from: Option<Score>,
    #[serde(serialize_with = "super::as_text")]
    pub(super) to: Option<Score>,
    /// The change as a part of the score before.
    share: Option<f64>,
}

impl<'a> Timeline<'a> {
    pub(super) fn of(folder: &'a Folder, runs: &'a [Run]) -> Self {
        let aliases = folder.tasks.iter().flat_map(|file| recorded_as(file).map(|it| (it, file)));
        // A task's own name comes last, and so counts where it is another's alias too.
        let files: HashMap<_, _> =
            aliases.chain(folder.tasks.iter().map(|file| (file.name.clone(), file))).collect();
        let (mut pasts, mut kinds) =
            (HashMap::<_, Past>::new(), HashMap::<_, BTreeMap<_, _>>::new());
        let (steps, mut unreadable) = (steps(runs), Vec::new());
        for (step, run) in
            steps.iter().enumerate().flat_map(|(at, it)| it.iter().map(move |run| (at, run)))
        {
            let results = run.results().map_err(|error| unreadable.push(error)).unwrap_or_default();
            for total in results.tasks.into_values() {
                let Some(file) = files.get(&total.task) else {
                    pasts.entry(total.task.clone()).or_default().add(step, total);
                    continue;
                };
                let is_own = run.start.fresh || is_outside(&total, &run.start);
                *kinds.entry(file.kind.name()).or_default().entry(step).or_insert(true) &= is_own;
                pasts.entry(file.name.clone()).or_default().add(step, total);
            }
        }
        Self { steps, pasts, kinds, unreadable }
    }

    pub(super) fn is_a_tuning(&self, step: usize) -> bool {
        self.steps[step][0].start.tuning.is_some()
    }

    /// Of the task as it is now, up to today's `kept` score.
    pub(super) fn past(&self, task: &str, digest: &str, kept: Option<&Score>) -> Past {
        let mut past = self.pasts.get(task).cloned().unwrap_or_default();
        if past.reading.turn_to(digest) {
            past.forget();
        }
        let arrived = past.reading.end(kept);
        past.take_in(self.steps.len(), arrived);
        past
    }
}

impl Past {
    fn add(&mut self, step: usize, total: TrialRecord) {
        let News { changed, arrived, gained } = self.reading.follow(&total);
        if changed {
            self.forget();
        }
        self.take_in(step, arrived);
        gained.into_iter().for_each(|score| self.gain(step, false, score));
        self.last = Some((step, total));
    }

    fn forget(&mut self) {
        (self.start, self.gains, self.last) = (None, Vec::new(), None);
    }

    fn take_in(&mut self, step: usize, arrived: Option<Score>) {
        match arrived {
            Some(score) if self.last.is_some() => self.gain(step, true, score),
            Some(score) => self.start = Some(score),
            None => {}
        }
    }

    fn gain(&mut self, step: usize, arrived: bool, to: Score) {
        let from = self.gains.last().map_or(self.start.clone(), |last| last.to.clone());
        let values = from.as_ref().and_then(Score::value).zip(to.value());
        let share = values.map(|(from, to)| (to - from) / from.abs());
        self.gains.push(Gain { step, arrived, from, to: Some(to), share });
    }
}

/// A shard joins the latest step that has the other shards of its run, and not yet itself.
fn steps(runs: &[Run]) -> Vec<Vec<&Run>> {
    let whole = |run: &Run| {
        let (_, count) = run.start.shard.as_ref()?.split_once('/')?;
        Some((run.start.name.clone(), run.start.list_digest.clone(), count.to_owned()))
    };
    let (mut steps, mut latest) = (Vec::<Vec<&Run>>::new(), HashMap::new());
    for run in runs {
        let lacks_it = |&at: &usize| steps[at].iter().all(|it| it.start.shard != run.start.shard);
        match whole(run).and_then(|whole| latest.get(&whole).copied()).filter(lacks_it) {
            Some(step) => steps[step].push(run),
            None => {
                latest.extend(whole(run).map(|whole| (whole, steps.len())));
                steps.push(vec![run]);
            }
        }
    }
    steps
}
