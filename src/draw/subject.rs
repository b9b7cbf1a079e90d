//! The subject of a picture. Its verdict has the same words wherever it is shown.

use crate::scene::Scene;
use crate::solve::{Rejection, Score};

/// What to draw: a scene, with its title and verdict.
pub(crate) struct Subject<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) name: &'a str,
    /// The judge's verdict; `None` if the task is drawn without an answer.
    pub(crate) verdict: Option<Result<Score, Rejection>>,
}

impl Subject<'_> {
    /// The verdict in the words of `runner check`.
    pub(super) fn verdict_line(&self) -> String {
        match &self.verdict {
            None => format!("{} x {}, no answer", self.scene.width, self.scene.height),
            Some(Ok(score)) => format!("ok {score}"),
            Some(Err(rejection)) => format!("invalid: {rejection}"),
        }
    }

    /// The lines that `runner check` prints: the verdict, and whether its score is unconfirmed.
    pub(crate) fn verdict_lines(&self) -> impl Iterator<Item = String> {
        let unconfirmed = self.scene.description.why_unconfirmed.map(unconfirmed_line);
        std::iter::once(self.verdict_line()).chain(unconfirmed)
    }
}

/// The line that follows `ok SCORE` if the judge could not confirm the score.
pub(crate) fn unconfirmed_line(reason: &str) -> String {
    format!("unconfirmed: {reason}")
}
