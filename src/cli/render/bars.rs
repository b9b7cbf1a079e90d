//! The progress bars: one for the run, and one for each worker.

use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use super::output::or_dash;
use super::words::span;
use crate::base::printable;
use crate::batch::{Activity, Tally, Update};

/// More would not fit a small terminal.
const MOST_WORKER_BARS: usize = 16;
const WIDTH: usize = 20;
const MOST_NAME_WIDTH: usize = 28;

pub(crate) struct Bars {
    all: MultiProgress,
    run: ProgressBar,
    workers: Vec<ProgressBar>,
    began: Instant,
    night_end: Option<Instant>,
    name_width: usize,
    /// What the run's bar counts. A sweep has a result for each task and setting.
    unit: &'static str,
}

impl Bars {
    /// None if standard error is no terminal. `night` is how long the run lasts, if that is set.
    pub(crate) fn on_terminal(night: Option<Duration>, is_sweep: bool) -> Option<Self> {
        let (all, began) = (MultiProgress::new(), Instant::now());
        (!all.is_hidden()).then(|| Self {
            run: new_bar(&all),
            all,
            workers: Vec::new(),
            began,
            night_end: night.map(|length| began + length),
            name_width: 0,
            unit: if is_sweep { "results" } else { "tasks" },
        })
    }

    pub(crate) fn suspend(&self, print: impl FnOnce()) {
        self.all.suspend(print);
    }

    pub(crate) fn show(&mut self, Update { activities, tally, .. }: &Update) {
        let Tally { tasks, reached, new, improved, failed } = *tally;
        let by_count = || {
            let elapsed = span(Duration::from_secs(self.began.elapsed().as_secs()));
            meter(reached as f32 / tasks as f32, &elapsed)
        };
        let meter = self.night_end.map_or_else(by_count, |end| countdown(self.began, Some(end)));
        self.run.set_message(format!(
            "{meter}  {reached}/{tasks} {}: {new} new, {improved} improved, {failed} failed",
            self.unit
        ));
        let count = activities.len().min(MOST_WORKER_BARS);
        self.workers.resize_with(count, || new_bar(&self.all));
        let names = activities.iter().flatten().map(|it| printable(&it.task).chars().count());
        self.name_width = names.fold(self.name_width, usize::max).min(MOST_NAME_WIDTH);
        for (bar, activity) in self.workers.iter().zip(activities) {
            bar.set_message(match activity {
                Some(Activity { task, since, deadline, best, host }) => format!(
                    "{}  {:width$}  best {}{}",
                    countdown(*since, *deadline),
                    printable(task),
                    or_dash(best.as_ref()),
                    host.as_ref().map(|it| format!("  on {}", printable(it))).unwrap_or_default(),
                    width = self.name_width
                ),
                None => format!("{}  idle", countdown(self.began, None)),
            });
        }
    }
}

fn new_bar(all: &MultiProgress) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_msg}").expect("a valid template");
    all.add(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear))
}

fn countdown(from: Instant, to: Option<Instant>) -> String {
    let Some(to) = to else { return meter(0.0, "") };
    let left = to.saturating_duration_since(Instant::now()).as_secs_f64().ceil();
    let fraction = from.elapsed().as_secs_f32() / to.saturating_duration_since(from).as_secs_f32();
    meter(fraction, &format!("{} left", span(Duration::from_secs_f64(left))))
}

fn meter(fraction: f32, label: &str) -> String {
    let filled = "=".repeat(((fraction * WIDTH as f32) as usize).min(WIDTH));
    format!("[{filled:WIDTH$}] {label:>16}")
}
