//! The contract between a kind of puzzle and the rest of the program.
//!
//! A puzzle's judge uses none of its strategies, so a bug in a search cannot make a wrong answer
//! pass.

use std::sync::Arc;

use super::items::{Forecast, Item};
use super::rejection::Rejection;
use super::score::Score;
use super::search_thread::SearchThread;
use crate::base::{ParseError, Rng, decode};
use crate::scene::Scene;

/// A task as it was read from disk.
#[derive(Debug, Clone)]
pub(crate) struct Input<'a> {
    /// The file untouched, for formats in other encodings than Unicode.
    pub(crate) bytes: &'a [u8],
    /// The file after [`decode`].
    pub(crate) text: String,
    /// The text of the task's `.buy` file; empty without one.
    pub(crate) purchases: &'a str,
}

impl<'a> Input<'a> {
    pub(crate) fn new(bytes: &'a [u8], purchases: &'a str) -> Self {
        Self { bytes, text: decode(bytes), purchases }
    }
}

/// How a strategy's run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    /// No answer can beat the task's best one, and a rerun need not try.
    Proved,
    /// The strategy has nothing more to try.
    GaveUp,
    /// The budget ran out.
    Stopped,
}

/// A way to solve a `P`.
pub(crate) struct Strategy<P> {
    pub(crate) name: &'static str,
    /// Whether more time and more threads give better answers.
    pub(crate) anytime: bool,
    pub(crate) run: fn(&P, &mut SearchThread) -> Ending,
}

/// A parsed task of one kind.
pub(crate) trait Puzzle: Sized + Send + Sync + 'static {
    /// The kind's name on the command line.
    const NAME: &'static str;
    /// The extension of its task files, in lower case.
    const EXTENSION: &'static str;
    /// What `auto` runs, in order: a quick pass, then perhaps one that spends the time limit.
    const AUTO: &'static [Strategy<Self>];
    /// What `--strategy` can name. Any other name falls back to [`Puzzle::AUTO`].
    const STRATEGIES: &'static [Strategy<Self>] = &[];
    /// What a `.buy` file can name. If this is empty, `.buy` files are ignored.
    const ITEMS: &'static [Item] = &[];

    /// Every item that `answer` could use. If any purchases make the answer valid, these do.
    fn purchases_enough_for(_answer: &str) -> String {
        String::new()
    }

    /// Whether a `.txt` or `.html` file is meant as this puzzle, even as a broken one.
    fn recognises(input: &Input) -> bool;

    fn parse(input: &Input) -> Result<Self, ParseError>;

    /// A version number that invalidates stored proofs and counts when it rises. Raise it for all
    /// tasks after a fix to a strategy, and for the affected inputs after a fix to the parser.
    fn revision(_valid: &Input) -> u32 {
        1
    }

    /// Scores an answer's decoded text, without the help of any strategy.
    fn judge(&self, answer: &str) -> Result<Score, Rejection>;

    /// Why the judge cannot confirm the score of an answer that it accepts. `None` if it has
    /// verified the score, or rejects the answer.
    fn why_unconfirmed(&self, _answer: &str) -> Option<&'static str> {
        None
    }

    /// A valid answer as it is saved and submitted, for a contest whose own parser is stricter than
    /// the judge. It has the same score, and a second call changes nothing.
    fn submitted(&self, answer: String) -> String {
        answer
    }

    /// What the best entry earns on this task by its contest's formula, before rounding up.
    fn weight(&self) -> Option<f64> {
        None
    }

    /// What purchases would gain on this task, for a kind that has items.
    fn forecast(&self) -> Option<Arc<dyn Forecast>> {
        None
    }

    /// The text of a new task, or why `size` is out of range.
    fn generate(rng: &mut Rng, size: Option<usize>) -> Result<String, String>;

    /// The task as a picture, with `answer` replayed up to its first fault.
    fn scene(&self, answer: Option<&str>) -> Scene;

    /// The width and height of the task's bounding box.
    fn size(&self) -> (usize, usize);

    /// Traits by which comparisons group tasks, such as the boosters on a map.
    fn features(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// Numbers for `--where` and `--by`, beside its width and height.
    fn counts(&self) -> Vec<(&'static str, usize)> {
        let (width, height) = self.size();
        vec![("squares", width * height)]
    }
}
