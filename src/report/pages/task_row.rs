//! One task's row in the report, and the pictures that it leads to.

use serde::Serialize;

use super::gallery::{Drawing, Gallery};
use super::past::Past;
use super::site::Site;
use crate::base::{Error, decode, read_if_present};
use crate::draw::{self, DisplayOptions, Subject};
use crate::report::side::Side;
use crate::results::{
    Attempt, Cause, Change, Scoreboard, SideResult, Task, TaskResults, best_of_both,
};
use crate::solve::{Rejection, Score};
use crate::tasks::{Features, KeptState, OpenTask, StoredAnswer, TaskFile};

#[derive(Default, Serialize)]
pub(super) struct TaskRow {
    pub(super) task: String,
    kind: String,
    size: Option<(usize, usize)>,
    state: &'static str,
    #[serde(serialize_with = "as_text")]
    pub(super) score: Option<Score>,
    pub(super) unchecked: bool,
    reference: Option<String>,
    pub(super) ratio: Option<f64>,
    /// The changes that made its kept answer better, oldest first.
    gains: Vec<Gain>,
    pub(super) replay: Option<String>,
    thumbnail: Option<String>,
    /// The judge's, of the kept answer.
    pub(super) picture: Option<Drawing>,
    #[serde(skip)]
    pub(super) changes: Vec<Change>,
    /// The task with the user's purchases, and the features that it tells; None if it is malformed.
    #[serde(skip)]
    pub(super) read: Option<(Task, Features)>,
    #[serde(skip)]
    pub(super) fault: Option<String>,
    /// What is wrong with its answers for other purchases than the user's.
    #[serde(skip)]
    pub(super) faults_with_purchases: Vec<Error>,
    /// Why the reference's answer is invalid.
    #[serde(skip)]
    pub(super) faulty_reference: Option<String>,
}

#[derive(Serialize)]
struct Gain {
    step: usize,
    /// Whether it came from no recorded run, as after a merge.
    arrived: bool,
    #[serde(serialize_with = "as_text")]
    from: Option<Score>,
    #[serde(serialize_with = "as_text")]
    to: Option<Score>,
    /// The change as a part of the score before.
    share: Option<f64>,
}

/// What the rows are made from, and where their pictures go.
pub(super) struct Sources<'a> {
    pub(super) scoreboard: &'a Scoreboard<'a>,
    pub(super) past: &'a Past<'a>,
    pub(super) against: Option<&'a Side>,
    pub(super) site: &'a Site,
    pub(super) gallery: &'a Gallery<'a>,
}

impl TaskRow {
    /// Fails only if a picture cannot be saved. A faulty task or answer makes a row that says so.
    pub(super) fn with_pictures(file: &TaskFile, sources: &Sources) -> Result<Self, Error> {
        let StoredAnswer { state, task, entry, reason, .. } = StoredAnswer::of(file);
        let mut row = Self {
            task: file.name.clone(),
            kind: file.kind.name().into(),
            state: match state {
                KeptState::Valid => "valid",
                KeptState::Proved => "proved",
                KeptState::Unconfirmed => "unconfirmed",
                KeptState::Missing => "no answer",
                KeptState::Invalid => "invalid",
                KeptState::Error => "error",
            },
            score: entry.as_ref().map(|entry| entry.score.clone()),
            ..Self::default()
        };
        row.read_past(file, task.as_ref(), sources);
        let Some(task) = task else { return Ok(Self { fault: reason, ..row }) };
        row.unchecked = row.score.is_some() && task.is_unchecked();
        row.fault = reason.as_ref().map(|it| format!("{}: {it}", file.slot.path().display()));
        if file.kind.has_variants() {
            row.faults_with_purchases = crate::coins::kept_offers(file, &task, false).1;
        }
        if let Some(side) = sources.against {
            row.compare(side.result(file, &task), file, &task.variant);
        }
        let invalid = reason.map(|reason| {
            let bytes = read_if_present(file.slot.path()).ok().flatten().unwrap_or_default();
            (bytes.into(), Err(Rejection(reason)))
        });
        let answer = entry.map(|entry| (entry.bytes, Ok(entry.score))).or(invalid);
        if let Some((bytes, _)) = &answer {
            row.picture = sources.gallery.offer(&row.task, &task, bytes)?;
        }
        row.draw(&task, answer.map(|(bytes, verdict)| (decode(&bytes), verdict)), sources.site)?;
        Ok(row)
    }

    /// `shown` is the task as the row shows it, which may be with what a purse has bought.
    fn read_past(&mut self, file: &TaskFile, shown: Option<&OpenTask>, sources: &Sources) {
        let Sources { scoreboard, past, .. } = sources;
        let (task, features) = match shown.filter(|task| task.has_users_variant()) {
            Some(open) => (scoreboard.task(file, open, self.score.clone()), open.features()),
            None => match scoreboard.open(file) {
                Ok((task, open)) => (task, open.features()),
                Err(_) => return,
            },
        };
        self.changes = past.changes(&task.name, &task.digest, task.kept.clone());
        if let Some(bought) = shown.filter(|task| !task.has_users_variant()) {
            let (name, digest) =
                (file.name_with(Some(&bought.variant)), Task::of(file, bought).digest);
            let with_purchases = past.changes(&name, &digest, self.score.clone());
            self.changes = best_of_both([std::mem::take(&mut self.changes), with_purchases]);
        }
        let gains =
            self.changes.iter().filter(|it| matches!(it.cause, Cause::Run | Cause::Arrival));
        let gain = |change: &Change| Gain {
            step: change.step,
            arrived: change.cause == Cause::Arrival,
            from: change.from.clone(),
            to: change.to.clone(),
            share: change.part(),
        };
        (self.gains, self.read) = (gains.map(gain).collect(), Some((task, features)));
    }

    fn compare(&mut self, reference: SideResult, file: &TaskFile, purchases: &str) {
        if let Attempt::Invalid(reason) = &reference.attempt {
            (self.reference, self.faulty_reference) =
                (Some("invalid".into()), Some(reason.clone()));
        }
        let Some(score) = reference.score() else { return };
        self.reference = Some(match reference.purchases.as_deref().filter(|it| *it != purchases) {
            None => score.to_string(),
            Some("") => format!("{score}, nothing bought"),
            Some(bought) => format!("{score}, bought {bought}"),
        });
        let own = match self.score.clone() {
            Some(score) => SideResult::scored("", score),
            None => SideResult::unscored("", Attempt::Missing(None)),
        };
        self.ratio = TaskResults::new(Task::listed(file), vec![reference, own]).ratio([0, 1]);
    }

    fn draw(
        &mut self,
        task: &OpenTask,
        answer: Option<(String, Result<Score, Rejection>)>,
        site: &Site,
    ) -> Result<(), Error> {
        let Some(puzzle) = task.puzzle() else { return Ok(()) };
        let (text, verdict) = answer.unzip();
        let subject = Subject { scene: &puzzle.scene(text.as_deref()), name: &self.task, verdict };
        let keep = |extension, bytes: &[u8]| site.add(&self.task, extension, bytes);
        self.size = Some(puzzle.size());
        self.thumbnail = Some(keep("png", &draw::thumbnail(subject.scene))?);
        // A task too large for a replay keeps its row and its thumbnail.
        if let Ok(page) =
            draw::replay_page(&subject, DisplayOptions::default(), Some("../index.html#back"))
        {
            self.replay = Some(keep("html", page.as_bytes())?);
        }
        Ok(())
    }
}

/// A score goes to a page as text, because a script would round a long number.
fn as_text<S: serde::Serializer>(score: &Option<Score>, out: S) -> Result<S::Ok, S::Error> {
    score.as_ref().map(Score::to_string).serialize(out)
}
