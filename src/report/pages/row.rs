//! One task's row in the report, and the pictures that it leads to.

use serde::Serialize;

use super::progress::{Gain, Timeline};
use super::site::Site;
use crate::base::{Error, decode};
use crate::catalog::{Holding, KeptState, OpenTask, TaskFile};
use crate::draw::{self, Look, Subject};
use crate::report::compare::relative_scores;
use crate::report::side::{Mark, Side};
use crate::solve::{Rejection, Score};
use crate::store::{Judge, read_if_present};

#[derive(Default, Serialize)]
pub(super) struct Row {
    pub(super) task: String,
    pub(super) kind: String,
    size: Option<(usize, usize)>,
    state: &'static str,
    /// As text, because a script would round a long number.
    #[serde(serialize_with = "as_text")]
    pub(super) score: Option<Score>,
    value: Option<f64>,
    reference: Option<String>,
    ratio: Option<f64>,
    gain: Option<Gain>,
    pub(super) replay: Option<String>,
    pub(super) thumbnail: Option<String>,
    /// None if the task cannot be read.
    #[serde(skip)]
    pub(super) digest: Option<String>,
    #[serde(skip)]
    pub(super) fault: Option<String>,
}

fn as_text<S: serde::Serializer>(score: &Option<Score>, out: S) -> Result<S::Ok, S::Error> {
    score.as_ref().map(Score::to_string).serialize(out)
}

impl Row {
    /// Fails only if a picture cannot be saved. A faulty task or answer makes a row that says so.
    pub(super) fn with_pictures(
        file: &TaskFile,
        timeline: &Timeline,
        against: Option<&Side>,
        site: &Site,
    ) -> Result<Self, Error> {
        let mut row =
            Self { task: file.name.clone(), kind: file.kind.name().into(), ..Self::default() };
        let Holding { state, task, entry, reason } = Holding::of(file);
        row.state = match state {
            KeptState::Valid => "valid",
            KeptState::Proved => "proved",
            KeptState::Unconfirmed => "unconfirmed",
            KeptState::Missing => "no answer",
            KeptState::Invalid => "invalid",
            KeptState::Error => "error",
        };
        let Some(task) = task else { return Ok(Self { fault: reason, ..row }) };
        row.digest = Some(task.digest().to_string());
        row.score = entry.as_ref().map(|entry| entry.score.clone());
        row.value = row.score.as_ref().and_then(Score::value);
        row.fault = reason.as_ref().map(|it| format!("{}: {it}", file.slot.path().display()));
        let invalid = reason.map(|reason| {
            let bytes = read_if_present(file.slot.path()).ok().flatten().unwrap_or_default();
            (decode(&bytes), Err(Rejection(reason)))
        });
        let answer = entry.map(|entry| (decode(&entry.bytes), Ok(entry.score))).or(invalid);
        if let Some(side) = against {
            row.compare(&side.mark(file, &task), &task.purchases);
        }
        row.gain = row.score.as_ref().and_then(|_| timeline.last_gain(&row));
        row.draw(&task, answer, site)?;
        Ok(row)
    }

    fn compare(&mut self, mark: &Mark, purchases: &str) {
        let Some(reference) = mark.outcome.score() else { return };
        self.reference = Some(match mark.purchases.as_deref().unwrap_or_default() {
            bought if bought == purchases => reference.to_string(),
            "" => format!("{reference}, nothing bought"),
            bought => format!("{reference}, bought {bought}"),
        });
        let [own, theirs] = relative_scores(self.score.as_ref(), Some(reference));
        self.ratio = Some(own / theirs).filter(|ratio| ratio.is_normal());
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
        if let Ok(page) = draw::replay_page(&subject, Look::default(), Some("../index.html")) {
            self.replay = Some(keep("html", page.as_bytes())?);
        }
        Ok(())
    }
}
