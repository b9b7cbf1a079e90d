//! The tasks on which a kind's last run did worst, with what it wrote and what the judge drew.

use serde::Serialize;

use super::gallery::{Drawing, Gallery};
use super::race::{Earned, Entrants};
use super::row::Row;
use crate::base::{Error, decode};
use crate::report::compare::{self, relative_scores};
use crate::report::side::Recorded;
use crate::report::totals::merit;
use crate::solve::Score;
use crate::store::{Pack, Packed};
use crate::tasks::{Folder, OpenTask, StoredAnswer, TaskFile};

const MOST_TASKS: usize = 6;
/// Of the end of each log.
const MOST_LOG_BYTES: usize = 16 << 10;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Exhibit<'a> {
    task: &'a str,
    kind: &'a str,
    best: Option<String>,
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

pub(super) struct Curator<'a> {
    pub(super) folder: &'a Folder,
    pub(super) rows: &'a [Row],
    pub(super) gallery: &'a Gallery<'a>,
    /// What a command needs in order to find these tasks.
    pub(super) flags: &'a [String],
}

impl<'a> Curator<'a> {
    /// By their share of the best score, and among equals by the score itself.
    pub(super) fn worst(&self, entrants: &'a Entrants) -> Result<Vec<Exhibit<'a>>, Error> {
        let results = entrants.tried(self.rows);
        let Some(&last) = entrants.finishers(&results).last() else { return Ok(Vec::new()) };
        let ranked =
            results.iter().filter_map(|(row, _)| Some((Earned::of(row, last)?.share, row)));
        let mut ranked: Vec<_> = ranked.collect();
        let goodness = |row: &compare::Row| merit(row.score(last));
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(goodness(a.1).total_cmp(&goodness(b.1))));
        // Failures tend to be alike, and must not crowd out the tasks that merely lose.
        let (failed, scored): (Vec<_>, Vec<_>) =
            ranked.into_iter().partition(|it| it.1.score(last).is_none());
        let losses = scored.iter().filter(|(share, _)| *share < 1.0).count();
        let failed = failed.into_iter().take(MOST_TASKS - losses.min(MOST_TASKS / 2));
        let worst = failed.chain(scored).take(MOST_TASKS);
        worst.map(|(_, row)| self.exhibit(row, entrants.recorded(last))).collect()
    }

    fn exhibit(&self, results: &'a compare::Row, run: &'a Recorded) -> Result<Exhibit<'a>, Error> {
        let place = self.rows.partition_point(|row| row.task < results.task);
        let (file, row) = (&self.folder.tasks[place], &self.rows[place]);
        let finding = run.finding(file).expect("the run tried it");
        let mut exhibit = Exhibit {
            task: &row.task,
            kind: &row.kind,
            best: results.best().map(Score::to_string),
            failure: finding.total.failure.as_deref(),
            ..Exhibit::default()
        };
        let run = &run.runs[finding.run];
        let Ok(Some(pack)) = Pack::of(run) else { return Ok(exhibit) };
        let Some((seed, trial)) = trial_to_show(&pack, &finding.total.task) else {
            return Ok(exhibit);
        };
        if let Ok(log) = pack.log(trial) {
            let log = decode(&log);
            let start = log.ceil_char_boundary(log.len().saturating_sub(MOST_LOG_BYTES));
            (exhibit.log, exhibit.is_cut) = (Some(log[start..].into()), start > 0);
        }
        let repeat = seed.into_iter().flat_map(|seed| ["--repeat".into(), seed.to_string()]);
        let name = format!("{}{}", if row.task.starts_with('-') { "./" } else { "" }, row.task);
        let words = ["runner", "log", &run.start.id, &name].map(String::from);
        let words = words.into_iter().chain(repeat).chain(self.flags.iter().cloned());
        exhibit.command = Some(shell_words::join(words));
        if let Some(task) = file.open().ok().filter(Gallery::takes) {
            self.illustrate(&mut exhibit, (file, row), &task, pack.answer(trial).ok().flatten())?;
        }
        Ok(exhibit)
    }

    fn illustrate(
        &self,
        exhibit: &mut Exhibit,
        (file, row): (&TaskFile, &Row),
        task: &OpenTask,
        answer: Option<Vec<u8>>,
    ) -> Result<(), Error> {
        // No task's name ends with a slash.
        let drawn =
            answer.as_ref().map(|it| self.gallery.draw(&format!("{}/", row.task), task, it));
        match drawn.transpose()? {
            Some(Ok(picture)) => exhibit.picture = Some(picture),
            Some(Err(cause)) => exhibit.lack = Some(cause),
            None => exhibit.lack = Some("the run left no answer to draw".into()),
        }
        let kept = StoredAnswer::of(file).entry.filter(|it| Some(&*it.bytes) != answer.as_deref());
        exhibit.kept_picture = match (kept, &row.picture) {
            (Some(_), Some(picture)) => Some(picture.clone()),
            (Some(kept), None) => self.gallery.draw(&row.task, task, &kept.bytes)?.ok(),
            (None, _) => None,
        };
        Ok(())
    }
}

/// Under `--repeat` the worst seed, with its number from 1. Otherwise the trial that counts.
fn trial_to_show<'p>(pack: &'p Pack, task: &str) -> Option<(Option<u64>, &'p Packed)> {
    let is_worse = |new: &Packed, old: &Packed| {
        let [new, old] = [new, old].map(|it| it.trial.samples().pop().and_then(|it| it.score));
        let [new, old] = relative_scores(new.as_ref(), old.as_ref());
        new < old
    };
    let seeds = pack.trials(task).filter(|it| it.trial.round.is_some());
    let worst = seeds.reduce(|old, new| if is_worse(new, old) { new } else { old });
    let trial = worst.or_else(|| pack.trials(task).next())?;
    Some((trial.trial.round.map(|round| round + 1), trial))
}
