//! One task's row in the report, and the pictures that it leads to.

use std::path::Path;

use serde::Serialize;

use super::progress::{Gain, Timeline};
use super::{TASK_FOLDER, save};
use crate::base::{Digest, Error, decode};
use crate::batch::{OpenTask, TaskFile};
use crate::draw::{self, Look, Subject};
use crate::report::compare::relative_scores;
use crate::report::side::{Mark, Side};
use crate::solve::{Rejection, Score};
use crate::store::{Judge, Kept, Standing, read_if_present};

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
    thumbnail: Option<String>,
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
        output: &Path,
    ) -> Result<Self, Error> {
        let mut row =
            Self { task: file.name.clone(), kind: file.kind.name().into(), ..Self::default() };
        let (task, kept) = match file.open().and_then(|task| Ok((file.slot.load(&task)?, task))) {
            Ok((kept, task)) => (task, kept),
            Err(error) => {
                return Ok(Self { state: "error", fault: Some(error.to_string()), ..row });
            }
        };
        row.digest = Some(task.digest().to_string());
        let answer = match kept {
            Kept::Missing => {
                row.state = "no answer";
                None
            }
            Kept::Invalid(reason) => {
                row.state = "invalid";
                row.fault = Some(format!("{}: {reason}", file.slot.path().display()));
                let bytes = read_if_present(file.slot.path()).ok().flatten().unwrap_or_default();
                Some((decode(&bytes), Err(Rejection(reason))))
            }
            Kept::Valid(entry) => {
                row.state = match entry.standing {
                    Standing::Proved => "proved",
                    _ if entry.is_trusted() => "valid",
                    _ => "unconfirmed",
                };
                row.value = entry.score.value();
                row.score = Some(entry.score.clone());
                Some((decode(&entry.bytes), Ok(entry.score)))
            }
        };
        if let Some(side) = against {
            row.compare(&side.mark(file, &task), &task.purchases);
        }
        row.gain = row.score.as_ref().and_then(|_| timeline.last_gain(&row));
        row.draw(&task, answer, output)?;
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
        output: &Path,
    ) -> Result<(), Error> {
        let Some(puzzle) = task.puzzle() else { return Ok(()) };
        let (text, verdict) = answer.unzip();
        let subject = Subject { scene: &puzzle.scene(text.as_deref()), name: &self.task, verdict };
        let keep = |extension, bytes: &[u8]| {
            let address = format!("{TASK_FOLDER}/{}.{extension}", file_stem(&self.task));
            save(&output.join(&address), bytes).map(|()| address)
        };
        self.size = Some(puzzle.size());
        self.thumbnail = Some(keep("png", &draw::thumbnail(subject.scene))?);
        // A task too large for a replay keeps its row and its thumbnail.
        if let Ok(page) = draw::replay_page(&subject, Look::default(), Some("../index.html")) {
            self.replay = Some(keep("html", page.as_bytes())?);
        }
        Ok(())
    }
}

/// A name that is safe in any file system and address, and the same in every report.
fn file_stem(task: &str) -> String {
    let plain =
        task.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '-' });
    let digest = Digest::of([task.as_bytes()]).to_string();
    format!("{}-{digest:.12}", plain.take(60).collect::<String>().trim_matches('-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_names_are_plain_and_distinct() {
        let [one, other] = ["../a b#.desc", "../a_b?.desc"].map(file_stem);
        assert!(one.starts_with("a-b--desc-") && other.starts_with("a-b--desc-") && one != other);
    }
}
