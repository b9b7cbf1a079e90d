//! The text that is shown with a scene.

use serde::Serialize;

use super::coordinates::{Square, Time};
use super::style::StyleId;

/// The replay's headings: the puzzle, its goal and the answer's result.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Description {
    pub(crate) kind: &'static str,
    /// The puzzle's aim, in a line.
    pub(crate) goal: &'static str,
    /// What a valid answer's score means, such as "Escapes at time 4".
    pub(crate) outcome: String,
    /// The reason for the outcome, or what a fault's message leaves out. It may be empty.
    pub(crate) detail: String,
    /// Why the judge cannot confirm the score of an answer that it accepts.
    #[serde(skip)]
    pub(crate) why_unconfirmed: Option<&'static str>,
    /// The outcome and its detail as they are if the score is believed all the same.
    #[serde(skip)]
    pub(crate) if_trusted: Option<(String, String)>,
    /// The legend's entries for a closed side, an entry-only side and a side's digit.
    pub(crate) side_names: [&'static str; 3],
}

impl Description {
    pub(crate) fn new(kind: &'static str, goal: &'static str) -> Self {
        Self { kind, goal, ..Self::default() }
    }

    /// States the score as a fact, since a built-in solver is on record as having found it.
    pub(crate) fn trust(&mut self) {
        self.why_unconfirmed = None;
        if let Some(trusted) = self.if_trusted.take() {
            (self.outcome, self.detail) = trusted;
        }
    }
}

/// An event on the replay's timeline, to which the viewer can jump.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Mark {
    pub(crate) time: Time,
    pub(crate) square: Square,
    /// The style whose colour the mark's tick gets.
    pub(crate) style: StyleId,
    pub(crate) text: String,
}

/// A count with its noun, such as "1 step" or "2 steps".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
