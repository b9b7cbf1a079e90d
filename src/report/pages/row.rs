//! One task's row in the report, and the pictures that it leads to.

use serde::Serialize;

use super::gallery::{Drawing, Gallery};
use super::race::Entrants;
use super::site::Site;
use super::timeline::{Gain, Past, Timeline};
use crate::base::{Error, decode};
use crate::draw::{self, Look, Subject};
use crate::report::compare::{self, relative_scores};
use crate::report::side::{Mark, Outcome, Side};
use crate::solve::{Rejection, Score};
use crate::store::{Judge, TrialRecord, read_if_present};
use crate::tasks::{Features, KeptState, OpenTask, StoredAnswer, TaskFile};

#[derive(Default, Serialize)]
pub(super) struct Row {
    pub(super) task: String,
    pub(super) kind: String,
    size: Option<(usize, usize)>,
    state: &'static str,
    #[serde(serialize_with = "super::as_text")]
    pub(super) score: Option<Score>,
    value: Option<f64>,
    unchecked: bool,
    reference: Option<String>,
    ratio: Option<f64>,
    /// Oldest first.
    pub(super) gains: Vec<Gain>,
    pub(super) replay: Option<String>,
    thumbnail: Option<String>,
    /// The judge's, of the kept answer.
    pub(super) picture: Option<Drawing>,
    /// What was kept before any run.
    #[serde(skip)]
    pub(super) start: Option<Score>,
    /// The last step that tried the task as it is now, and its total.
    #[serde(skip)]
    pub(super) last: Option<(usize, TrialRecord)>,
    /// What its kind's latest runs earned on it.
    #[serde(skip)]
    pub(super) results: Option<(compare::Row, Features)>,
    #[serde(skip)]
    pub(super) fault: Option<String>,
    /// Why the reference's answer is invalid.
    #[serde(skip)]
    pub(super) faulty_reference: Option<String>,
}

/// What the rows are made from, and where their pictures go.
pub(super) struct Sources<'a> {
    pub(super) timeline: &'a Timeline<'a>,
    pub(super) entrants: &'a [Entrants<'a>],
    pub(super) against: Option<&'a Side>,
    pub(super) site: &'a Site,
    pub(super) gallery: &'a Gallery<'a>,
}

impl Row {
    /// Fails only if a picture cannot be saved. A faulty task or answer makes a row that says so.
    pub(super) fn with_pictures(file: &TaskFile, sources: &Sources) -> Result<Self, Error> {
        let mut row =
            Self { task: file.name.clone(), kind: file.kind.name().into(), ..Self::default() };
        let StoredAnswer { state, task, entry, reason } = StoredAnswer::of(file);
        row.state = match state {
            KeptState::Valid => "valid",
            KeptState::Proved => "proved",
            KeptState::Unconfirmed => "unconfirmed",
            KeptState::Missing => "no answer",
            KeptState::Invalid => "invalid",
            KeptState::Error => "error",
        };
        let Some(task) = task else {
            // A judge that fails today takes nothing from what the runs recorded.
            file.open().iter().for_each(|task| row.look_back(file, task, sources));
            return Ok(Self { fault: reason, ..row });
        };
        row.score = entry.as_ref().map(|entry| entry.score.clone());
        row.value = row.score.as_ref().and_then(Score::value);
        row.unchecked = row.score.is_some() && task.is_unchecked();
        row.fault = reason.as_ref().map(|it| format!("{}: {it}", file.slot.path().display()));
        row.look_back(file, &task, sources);
        if let Some(side) = sources.against {
            row.compare(&side.mark(file, &task), &task.purchases);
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

    fn look_back(&mut self, file: &TaskFile, task: &OpenTask, sources: &Sources) {
        let (digest, kept) = (task.digest().to_string(), self.score.as_ref());
        let name = file.name_with((!task.has_users_purchases()).then_some(&task.purchases));
        let Past { start, gains, last, .. } = sources.timeline.past(&name, &digest, kept);
        // A malformed task fails each run in the same words, and a mended one has a new digest.
        self.last = last.filter(|(_, total)| total.digest == digest);
        (self.start, self.gains) = (start, gains);
        let entrants = sources.entrants.iter().find(|it| it.kind == self.kind);
        self.results = entrants.map(|entrants| entrants.results(file, task, kept));
    }

    fn compare(&mut self, mark: &Mark, purchases: &str) {
        if let Outcome::Invalid(reason) = &mark.outcome {
            (self.reference, self.faulty_reference) =
                (Some("invalid".into()), Some(reason.clone()));
        }
        let Some(reference) = mark.outcome.score() else { return };
        self.reference = Some(match mark.purchases.as_deref().unwrap_or_default() {
            bought if bought == purchases => reference.to_string(),
            "" => format!("{reference}, nothing bought"),
            bought => format!("{reference}, bought {bought}"),
        });
        let [own, theirs] = relative_scores(self.score.as_ref(), Some(reference));
        self.ratio = Some(own / theirs).filter(|ratio| ratio.is_finite());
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
        if let Ok(page) = draw::replay_page(&subject, Look::default(), Some("../index.html#back")) {
            self.replay = Some(keep("html", page.as_bytes())?);
        }
        Ok(())
    }
}
