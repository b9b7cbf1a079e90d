//! The tasks on which a kind's last run did worst, with what it wrote and what the judge drew.

use serde::Serialize;

use super::gallery::{Drawing, Gallery};
use super::latest_runs::{LatestRuns, TaskScore};
use super::task_row::TaskRow;
use crate::base::{Error, decode};
use crate::results::{NamedRuns, TaskResults, order_of};
use crate::solve::Score;
use crate::store::Output;
use crate::tasks::{Features, Folder, OpenTask, StoredAnswer, TaskFile};

const MOST_TASKS: usize = 6;
/// Of the end of each log.
const MOST_LOG_BYTES: usize = 16 << 10;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WorstTask<'a> {
    task: &'a str,
    kind: &'a str,
    result: Option<TaskScore>,
    best: Option<String>,
    /// The task's own, and those that this run's solver reported.
    features: Features,
    failure: Option<&'a str>,
    /// None if the run's logs are no longer kept.
    log: Option<String>,
    /// Whether the log's start is left out.
    is_cut: bool,
    /// The command that prints all of it.
    command: Option<String>,
    /// The judge's, of the run's own answer and of the kept one if that is another.
    picture: Option<Drawing>,
    kept_picture: Option<Drawing>,
    /// Why there is no picture.
    lack: Option<String>,
}

/// What the cards of the worst tasks are made from.
pub(super) struct WorstTasks<'a> {
    pub(super) folder: &'a Folder,
    pub(super) rows: &'a [TaskRow],
    pub(super) gallery: &'a Gallery<'a>,
    /// What a command needs in order to find these tasks.
    pub(super) flags: &'a [String],
}

impl<'a> WorstTasks<'a> {
    /// By their share of the best score, and among equals by the score itself.
    pub(super) fn of(&self, latest: &'a LatestRuns) -> Result<Vec<WorstTask<'a>>, Error> {
        let (_, runs, results) = latest.last();
        let tried = latest.tasks.iter().zip(results).filter(|(_, result)| result.is_tried());
        let mut ranked: Vec<_> = tried
            .map(|(&(place, task, _), it)| {
                (place, TaskResults::new(task.clone(), vec![it.clone()]))
            })
            .collect();
        ranked.sort_by(|(_, one), (_, other)| one.order_by_share(other, 0));
        // Failures tend to be alike, and must not crowd out the tasks that merely lose.
        let (failed, scored): (Vec<_>, Vec<_>) =
            ranked.into_iter().partition(|(_, it)| it.results[0].score().is_none());
        let losses = scored.iter().filter(|(_, it)| it.task.share(&it.results[0]) < 1.0).count();
        let failed = failed.into_iter().take(MOST_TASKS - losses.min(MOST_TASKS / 2));
        let worst = failed.chain(scored).take(MOST_TASKS);
        let card = |(place, results)| self.card(place, &results, runs);
        worst.map(card).map(|card| Ok(WorstTask { kind: latest.kind, ..card? })).collect()
    }

    fn card(
        &self,
        place: usize,
        TaskResults { task, results }: &TaskResults,
        runs: &'a NamedRuns,
    ) -> Result<WorstTask<'a>, Error> {
        let (file, row) = (&self.folder.tasks[place], &self.rows[place]);
        let (run, record) = runs.record(&row.task).expect("the run tried it");
        let own_features = row.read.iter().flat_map(|(_, features)| features);
        let features = record.data.iter().chain(own_features);
        let mut card = WorstTask {
            task: &row.task,
            result: TaskScore::of(task, &results[0]),
            best: task.baseline.best().map(Score::to_string),
            features: features.map(|(name, value)| (name.clone(), value.clone())).collect(),
            failure: record.failure.as_deref(),
            ..WorstTask::default()
        };
        let outputs = run.outputs(&record.task).unwrap_or_default();
        let Some((seed, trial)) = trial_to_show(&outputs) else {
            return Ok(card);
        };
        if let Ok(Some(log)) = run.content(trial.log) {
            let log = decode(&log);
            let start = log.ceil_char_boundary(log.len().saturating_sub(MOST_LOG_BYTES));
            (card.log, card.is_cut) = (Some(log[start..].into()), start > 0);
        }
        let repeat = seed.into_iter().flat_map(|seed| ["--repeat".into(), seed.to_string()]);
        let name = format!("{}{}", if row.task.starts_with('-') { "./" } else { "" }, row.task);
        let words = ["runner", "log", &run.start.id, &name].map(String::from);
        let words = words.into_iter().chain(repeat).chain(self.flags.iter().cloned());
        card.command = Some(shell_words::join(words));
        if let Some(task) = file.open().ok().filter(Gallery::takes) {
            let answer = trial.answer.and_then(|digest| run.content(digest).ok()?);
            self.illustrate(&mut card, (file, row), &task, answer)?;
        }
        Ok(card)
    }

    fn illustrate(
        &self,
        card: &mut WorstTask,
        (file, row): (&TaskFile, &TaskRow),
        task: &OpenTask,
        answer: Option<Vec<u8>>,
    ) -> Result<(), Error> {
        // No task's name ends with a slash.
        let drawn =
            answer.as_ref().map(|it| self.gallery.draw(&format!("{}/", row.task), task, it));
        match drawn.transpose()? {
            Some(Ok(picture)) => card.picture = Some(picture),
            Some(Err(cause)) => card.lack = Some(cause),
            None => card.lack = Some("the run left no answer to draw".into()),
        }
        let kept = StoredAnswer::of(file).entry.filter(|it| Some(&*it.bytes) != answer.as_deref());
        card.kept_picture = match (kept, &row.picture) {
            (Some(_), Some(picture)) => Some(picture.clone()),
            (Some(kept), None) => self.gallery.draw(&row.task, task, &kept.bytes)?.ok(),
            (None, _) => None,
        };
        Ok(())
    }
}

/// Under `--repeat` the worst seed, with its number from 1. Otherwise the trial that counts.
fn trial_to_show(outputs: &[Output]) -> Option<(Option<u64>, &Output)> {
    let is_worse = |new: &Output, old: &Output| {
        let [new, old] = [new, old].map(|it| it.trial.samples().pop().and_then(|it| it.score));
        order_of(new.as_ref(), old.as_ref()).is_lt()
    };
    let seeds = outputs.iter().filter(|it| it.trial.round.is_some());
    let worst = seeds.reduce(|old, new| if is_worse(new, old) { new } else { old });
    let trial = worst.or_else(|| outputs.first())?;
    Some((trial.trial.round.map(|round| round + 1), trial))
}
