//! Chooses the views that a report holds. Their size is bounded, however long the history is.

use std::collections::HashSet;

use indexmap::IndexSet;

use crate::report::contest::{Contest, Kind};
use crate::report::views::{ITEMS_A_PAGE, Items, NO_BASELINE, View, worst_places};

/// The most runs on a task's page, and the most results (runs times tasks) on all those pages and
/// in all comparisons.
const MOST_RUNS: usize = 20;
const MOST_RESULTS: usize = 100_000;
/// Any two of this many of the latest runs can be compared, while there is room.
const RUNS_IN_ALL_PAIRS: usize = 10;
/// The most trials whose logs and answers a report holds, besides those of the run that it opens
/// with.
const MOST_TRIALS: usize = 3000;
const MOST_TUNINGS: usize = 3;

#[derive(Default)]
pub(super) struct Selection {
    /// The views that are embedded in `index.html`.
    pub(super) views: Vec<View>,
    /// Aliases: a view whose run or baseline is left to the default, and the one of `views` that it
    /// resolves to.
    pub(super) defaults: Vec<(View, View)>,
    /// For each kind, the step that the pages open with.
    headlines: HashSet<usize>,
    /// The task and the step of each run's answer that is drawn: the worst tasks of the
    /// `headlines`.
    pub(super) drawn: HashSet<(usize, usize)>,
}

impl Selection {
    pub(super) fn of(contest: &Contest) -> Self {
        let mut selection = Self { views: vec![View::Tasks], ..Self::default() };
        contest.kinds.iter().for_each(|kind| selection.add(contest, kind));
        selection
    }

    /// The view of a task, and the steps whose trials on it are held.
    pub(super) fn of_task(&self, contest: &Contest, place: usize) -> (View, Vec<usize>) {
        let task = contest.folder.tasks[place].name.clone();
        let most = (MOST_RESULTS / contest.tasks.len()).clamp(2, MOST_RUNS);
        let trials = (MOST_TRIALS / contest.tasks.len()).min(most);
        let steps = (0..contest.steps.len()).rev().filter(|&it| contest.visit(it, place).is_some());
        let opening = Items::opening(contest, place);
        let steps = opening.into_iter().chain(steps.filter(|&it| Some(it) != opening));
        let held = steps.enumerate().filter(|(at, it)| *at < trials || self.headlines.contains(it));
        (View::Task { task, most }, held.map(|(_, step)| step).collect())
    }

    fn add(&mut self, contest: &Contest, kind: &Kind) {
        let (items, name) = (Items::of(contest, kind), || kind.name.clone());
        let id = |step: usize| contest.steps[step].id().to_owned();
        self.views.push(View::Overview { kind: name() });
        let most_pages = (MOST_RESULTS / kind.places.len() / ITEMS_A_PAGE).clamp(1, 5);
        for page in 0..items.count().div_ceil(ITEMS_A_PAGE).clamp(1, most_pages) {
            let page = if page == 0 { String::new() } else { page.to_string() };
            self.views.push(View::Runs { kind: name(), page });
        }
        let tunings = items.tunings().rev().take(MOST_TUNINGS);
        self.views.extend(tunings.map(|step| View::Tuning { run: id(step) }));

        let Ok((headline, _)) = items.pair("", "") else { return };
        self.headlines.insert(headline);
        self.drawn
            .extend(worst_places(contest, kind, headline).into_iter().map(|it| (it, headline)));
        let runs: IndexSet<_> =
            [headline].into_iter().chain(items.runs()).take(MOST_RUNS).collect();
        let usual: Vec<_> = runs.iter().map(|&run| (run, items.baseline(run))).collect();
        let latest = || runs.iter().copied().take(RUNS_IN_ALL_PAIRS);
        let with_headline = runs.iter().skip(1).map(|&other| (headline, Some(other)));
        let others = latest()
            .flat_map(|run| latest().filter(move |&it| it < run).map(move |it| (run, Some(it))));
        let pairs: IndexSet<_> = usual.iter().copied().chain(with_headline).chain(others).collect();
        let compare = |run, against| View::Compare { kind: name(), run, against };
        for pair in pairs.into_iter().take((MOST_RESULTS / 2 / kind.places.len()).max(1)) {
            let view = compare(id(pair.0), pair.1.map_or(NO_BASELINE.into(), id));
            if usual.contains(&pair) {
                let runs = [id(pair.0)].into_iter().chain((pair.0 == headline).then(String::new));
                self.defaults.extend(runs.map(|run| (compare(run, String::new()), view.clone())));
            }
            self.views.push(view);
        }
    }
}
