//! A side of a comparison: a folder or zip of answers, a recorded run, or a table of scores.

mod run;
mod table;

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::Path;

pub(crate) use run::{Recorded, is_outside};

use crate::base::Error;
use crate::exchange::names::parts;
use crate::exchange::source::{Member, Source};
use crate::solve::{Ranking, Score};
use crate::store::{History, Kept, Sample};
use crate::tasks::{Choice, Folder, Offer, OpenTask, TaskFile};

/// What a side has to show for one task.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Outcome {
    /// Of several seeds, the mean of those that scored.
    Scored(Score),
    /// With the reason, if a run recorded one.
    Missing(Option<String>),
    Invalid(String),
    /// The run passed the task over, as it was already proved.
    Skipped,
    /// The run did not try the task as it is now. With the reason, if it has a record of it.
    Untried(Option<String>),
}

impl Outcome {
    pub(crate) fn score(&self) -> Option<&Score> {
        match self {
            Outcome::Scored(score) => Some(score),
            _ => None,
        }
    }
}

/// An outcome, and the terms under which it was reached.
#[derive(Debug, Clone)]
pub(crate) struct Mark {
    pub(crate) outcome: Outcome,
    /// A run's result with each seed.
    pub(crate) samples: Vec<Sample>,
    /// Sorted letters; `None` if the side does not say.
    pub(crate) purchases: Option<String>,
    /// Known for runs only.
    pub(crate) terms: Option<Terms>,
}

/// What a run was given for a task.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Terms {
    pub(crate) seconds: Option<f64>,
    pub(crate) work: Option<u64>,
    pub(crate) cores: usize,
    /// The score of the kept answer that its solver was handed.
    pub(crate) head_start: Option<Score>,
}

impl Mark {
    /// Only a run can leave a task untried: a folder or table that lacks an answer has failed.
    pub(crate) fn is_tried(&self) -> bool {
        !matches!(self.outcome, Outcome::Skipped | Outcome::Untried(_))
    }

    /// One for each seed, and never none at all.
    pub(crate) fn scores(&self) -> impl Iterator<Item = Option<&Score>> {
        let only = self.samples.is_empty().then(|| self.outcome.score());
        self.samples.iter().map(|sample| sample.score.as_ref()).chain(only)
    }
}

impl From<Outcome> for Mark {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, samples: Vec::new(), purchases: None, terms: None }
    }
}

enum Content {
    Answers(Box<Source>),
    Run(Recorded),
    Table(BTreeMap<String, Score>),
}

pub(crate) struct Side {
    /// As the user wrote it.
    pub(crate) label: String,
    /// To be shown to the user.
    pub(crate) warnings: Vec<String>,
    content: Content,
    /// By task, in place of what the content has: the answers that a purse takes.
    chosen: BTreeMap<String, Mark>,
}

impl Side {
    /// Opens one side; see [`Side::open_all`].
    pub(crate) fn open(spec: &str, folder: &Folder) -> Result<Self, Error> {
        Self::open_with(spec, folder, &LazyCell::new(|| folder.history()))
    }

    /// A side is a path, `TABLE.csv:COLUMN`, or a run's name, its id or `last`. `run:` in front
    /// picks a run that is named like a file. The history is read at most once.
    pub(crate) fn open_all(specs: &[String], folder: &Folder) -> Result<Vec<Self>, Error> {
        let history = LazyCell::new(|| folder.history());
        specs.iter().map(|spec| Self::open_with(spec, folder, &history)).collect()
    }

    fn open_with(
        spec: &str,
        folder: &Folder,
        history: &LazyCell<History, impl FnOnce() -> History>,
    ) -> Result<Self, Error> {
        let (path, mut warnings) = (Path::new(spec), Vec::new());
        let with_column = spec.rsplit_once(':').filter(|(file, _)| table::is_table(file.as_ref()));
        let content = if table::is_table(path) {
            Content::Table(table::read(path, None, folder, &mut warnings)?)
        } else if path.exists() {
            let source = Source::open(path, folder)?;
            warnings.extend(unmatched(spec, "answer", &source.strays));
            Content::Answers(Box::new(source))
        } else if let Some((file, column)) = with_column {
            Content::Table(table::read(file.as_ref(), Some(column), folder, &mut warnings)?)
        } else {
            warnings.extend(history.unreadable.iter().map(Error::to_string));
            let recorded = Recorded::named(spec, history)?;
            warnings.extend(recorded.caveats(spec));
            Content::Run(recorded)
        };
        Ok(Self { label: spec.into(), warnings, content, chosen: BTreeMap::new() })
    }

    /// Makes it stand for the submission that a purse buys among its answers, the store of `folder`.
    pub(crate) fn submit(&mut self, choice: &Choice, folder: &Folder) {
        for (stall, offer) in &choice.picks {
            let Some(Offer { purchases, time, .. }) = offer else { continue };
            let scored = Outcome::Scored(Score::Cost(*time as u64));
            let mark = Mark { purchases: Some(purchases.clone()), ..scored.into() };
            self.chosen.insert(folder.tasks[stall.task].name.clone(), mark);
        }
    }

    pub(crate) fn of_runs(label: &str, recorded: Recorded) -> Self {
        Self {
            label: label.into(),
            warnings: recorded.caveats(label),
            content: Content::Run(recorded),
            chosen: BTreeMap::new(),
        }
    }

    /// The runs that this side is, if it is any.
    pub(crate) fn recorded(&self) -> Option<&Recorded> {
        if let Content::Run(recorded) = &self.content { Some(recorded) } else { None }
    }

    /// What this side has for a task. Answers are replayed; a run counts what it found itself.
    pub(crate) fn mark(&self, file: &TaskFile, task: &OpenTask) -> Mark {
        let mark = match &self.content {
            _ if self.chosen.contains_key(&file.name) => self.chosen.get(&file.name).cloned(),
            Content::Answers(source) => best_answer(source, file, task),
            Content::Run(recorded) => Some(recorded.mark(file, task)),
            Content::Table(scores) => {
                scores.get(&file.name).cloned().map(Outcome::Scored).map(Mark::from)
            }
        };
        mark.unwrap_or(Outcome::Missing(None).into())
    }

    /// The scores by task name, if this side is a table.
    pub(super) fn table(&self) -> Option<&BTreeMap<String, Score>> {
        match &self.content {
            Content::Table(scores) => Some(scores),
            Content::Answers(_) | Content::Run(_) => None,
        }
    }
}

/// An answer at the very place where a store would keep it counts alone. Otherwise the best of
/// those with the right name does.
fn best_answer(source: &Source, file: &TaskFile, task: &OpenTask) -> Option<Mark> {
    let (members, place) = (source.answers_to(&file.name), parts(&file.answer_name()));
    let is_in_place = |member: &&Member| parts(&member.name) == place;
    let any_in_place = members.iter().any(|member| is_in_place(&member));
    let counts = |it: &&Member| if any_in_place { is_in_place(it) } else { !it.is_shelved() };
    let marks = members.iter().filter(counts).map(|member| {
        judge(source, member, task)
            .unwrap_or_else(|error| Outcome::Invalid(error.to_string()).into())
    });
    marks.reduce(|old, new| match (old.outcome.score(), new.outcome.score()) {
        (Some(kept), Some(score)) if score.against(kept) == Ranking::Better => new,
        (None, Some(_)) => new,
        _ => old,
    })
}

/// Replays an answer with the purchases that came with it.
fn judge(source: &Source, member: &Member, task: &OpenTask) -> Result<Mark, Error> {
    let purchases = source.purchases(member, task)?;
    let kept = if purchases == task.purchases {
        source.judge(member, task)?
    } else {
        let task = task.with_purchases(&purchases)?;
        source.judge(member, &task)?
    };
    let outcome = match kept {
        Kept::Valid(entry) => Outcome::Scored(entry.score),
        Kept::Invalid(reason) if !member.is_ambiguous => Outcome::Invalid(reason),
        Kept::Invalid(_) | Kept::Missing => Outcome::Missing(None),
    };
    Ok(Mark { purchases: Some(purchases), ..outcome.into() })
}

/// A warning about `names`, each a `thing` of `side` that fits none of the tasks.
pub(crate) fn unmatched(side: &str, thing: &str, names: &[String]) -> Option<String> {
    let first = names.first()?;
    Some(match names.len() {
        1 => format!("{side}: the {thing} {first} belongs to none of these tasks"),
        count => format!("{side}: {count} {thing}s belong to none of these tasks, such as {first}"),
    })
}
