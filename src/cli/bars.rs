//! The progress bars: one for the run, and one for each worker.

use std::fmt::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressState, ProgressStyle};

use super::summary::span;
use crate::base::printable;
use crate::batch::{Event, Folder, Status};
use crate::solve::{Ranking, Score};
use crate::store::RunStart;

/// More would not fit a small terminal.
const MOST_WORKER_BARS: usize = 16;
const WIDTH: usize = 20;
const TICK: Duration = Duration::from_millis(250);

pub(super) struct Bars {
    all: MultiProgress,
    run: TimeBar,
    workers: Vec<(TimeBar, Option<usize>)>,
    tasks: Vec<TaskView>,
    name_width: usize,
    /// Kept up as results come, so that a large folder is not counted again for each.
    tally: Tally,
}

struct TaskView {
    name: String,
    best: Option<Score>,
    tally: Tally,
}

/// How many tasks are reached, new, improved and failed.
type Tally = [usize; 4];

impl Bars {
    /// None if standard error is no terminal.
    pub(super) fn on_terminal(
        folder: &Folder,
        start: &RunStart,
        expected: Option<Duration>,
    ) -> Option<Self> {
        let all = MultiProgress::new();
        if all.is_hidden() {
            return None;
        }
        let run = TimeBar::new(&all);
        let night = expected.filter(|_| start.night_seconds.is_some());
        run.set(night.map_or(Extent::Count, |length| Extent::until(Instant::now() + length)));
        run.bar.set_length(folder.tasks.len() as u64);
        let workers =
            (0..start.cores.min(MOST_WORKER_BARS)).map(|_| (TimeBar::new(&all), None)).collect();
        let view = |name| TaskView { name, best: None, tally: [0; 4] };
        let tasks: Vec<_> = folder.tasks.iter().map(|task| view(printable(&task.name))).collect();
        let name_width =
            tasks.iter().map(|task| task.name.chars().count()).max().unwrap_or(0).min(28);
        let bars = Self { all, run, workers, tasks, name_width, tally: [0; 4] };
        bars.show_run();
        Some(bars)
    }

    pub(super) fn suspend(&self, print: impl FnOnce()) {
        self.all.suspend(print);
    }

    pub(super) fn show(&mut self, event: Event) {
        match event {
            Event::Working { worker, task, deadline, best } => {
                self.assign(worker, Some(task), deadline.map_or(Extent::Unknown, Extent::until));
                self.show_task(task, best);
            }
            Event::Idle { worker } => self.assign(worker, None, Extent::Unknown),
            Event::Found { task, score } => self.show_task(task, Some(score)),
            Event::Recorded(result) => {
                let is = |status| result.status() == status;
                let new =
                    [result.reached, is(Status::New), is(Status::Improved), is(Status::Failed)];
                let old = &mut self.tasks[result.index].tally;
                for ((total, old), new) in self.tally.iter_mut().zip(old).zip(new.map(usize::from))
                {
                    (*total, *old) = (*total + new - *old, new);
                }
                self.show_run();
            }
            Event::Warning(_) => {}
        }
    }

    fn assign(&mut self, worker: usize, task: Option<usize>, extent: Extent) {
        if let Some((bar, current)) = self.workers.get_mut(worker) {
            *current = task;
            bar.set(extent);
            if task.is_none() {
                bar.bar.set_message("idle");
            }
        }
    }

    fn show_task(&mut self, task: usize, score: Option<Score>) {
        let view = &mut self.tasks[task];
        let is_best =
            |new: &Score| view.best.as_ref().is_none_or(|it| new.against(it) == Ranking::Better);
        view.best = score.filter(is_best).or(view.best.take());
        let best = view.best.as_ref().map_or("-".into(), Score::to_string);
        for (bar, _) in self.workers.iter().filter(|(_, current)| *current == Some(task)) {
            bar.bar.set_message(format!(
                "{:width$}  best {best}",
                view.name,
                width = self.name_width
            ));
        }
    }

    fn show_run(&self) {
        let [reached, new, improved, failed] = self.tally;
        let tasks = self.tasks.len();
        self.run.bar.set_position(reached as u64);
        let text =
            format!("{reached}/{tasks} tasks: {new} new, {improved} improved, {failed} failed");
        self.run.bar.set_message(text);
    }
}

/// What fills a bar.
#[derive(Debug, Clone, Copy)]
enum Extent {
    Time {
        from: Instant,
        to: Instant,
    },
    /// Its position, out of its length.
    Count,
    Unknown,
}

impl Extent {
    fn until(to: Instant) -> Self {
        Extent::Time { from: Instant::now(), to }
    }

    fn draw(self, state: &ProgressState) -> String {
        let (fraction, label) = match self {
            Extent::Time { from, to } => {
                let left = to.saturating_duration_since(Instant::now()).as_secs_f64().ceil();
                let whole = to.saturating_duration_since(from).as_secs_f32();
                let label = format!("{} left", span(Duration::from_secs_f64(left)));
                (from.elapsed().as_secs_f32() / whole, label)
            }
            Extent::Count => {
                (state.fraction(), span(Duration::from_secs(state.elapsed().as_secs())))
            }
            Extent::Unknown => (0.0, String::new()),
        };
        let filled = "=".repeat(((fraction * WIDTH as f32) as usize).min(WIDTH));
        format!("[{filled:WIDTH$}] {label:>16}")
    }
}

/// A bar that follows the clock by itself, while the run has nothing to tell.
struct TimeBar {
    bar: ProgressBar,
    extent: Arc<Mutex<Extent>>,
}

impl TimeBar {
    fn new(all: &MultiProgress) -> Self {
        let extent = Arc::new(Mutex::new(Extent::Unknown));
        let shared = extent.clone();
        let draw = move |state: &ProgressState, out: &mut dyn Write| {
            let _ =
                out.write_str(&shared.lock().unwrap_or_else(PoisonError::into_inner).draw(state));
        };
        let style = ProgressStyle::with_template("{extent}  {wide_msg}").expect("a valid template");
        let bar = all.add(ProgressBar::no_length().with_style(style.with_key("extent", draw)));
        bar.enable_steady_tick(TICK);
        Self { bar, extent }
    }

    fn set(&self, extent: Extent) {
        *self.extent.lock().unwrap_or_else(PoisonError::into_inner) = extent;
    }
}

impl Drop for TimeBar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
