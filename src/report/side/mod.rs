//! A side of a comparison: a folder or zip of answers, a recorded run, or a table of scores.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::Error;
use crate::coins::Choice;
use crate::exchange::source::{Member, Source};
use crate::results::{Attempt, NamedRuns, Scoreboard, SideResult, Task, runs_named};
use crate::solve::{Goal, Ranking, Score};
use crate::store::Kept;
use crate::tasks::names::parts;
use crate::tasks::variant::Offer;
use crate::tasks::{Folder, OpenTask, TaskFile, table};

enum Content {
    Answers(Box<Source>),
    Runs(NamedRuns),
    Table(BTreeMap<String, Score>),
}

pub(crate) struct Side {
    /// As the user wrote it.
    pub(crate) label: String,
    /// To be shown to the user.
    pub(crate) warnings: Vec<String>,
    content: Content,
    /// By task, in place of what the content has: the answers that a purse takes.
    chosen: BTreeMap<String, SideResult>,
}

impl Side {
    /// Opens a side for a folder's tasks; see [`Side::open_on`].
    pub(crate) fn open(spec: &str, folder: &Folder) -> Result<Self, Error> {
        Self::open_on(&Scoreboard::new(folder), spec, Goal::Min)
    }

    /// A side is a path, `TABLE.csv:COLUMN`, or a run's name, its id or `last`. `run:` in front
    /// picks a run that is named like a file. `goal` is for a table that comes without its tasks.
    pub(crate) fn open_on(scoreboard: &Scoreboard, spec: &str, goal: Goal) -> Result<Self, Error> {
        let (folder, path, mut warnings) = (scoreboard.folder, Path::new(spec), Vec::new());
        let table = match spec.rsplit_once(':') {
            _ if table::is_table(path) => Some((spec, None)),
            Some((file, column)) if !path.exists() && table::is_table(file.as_ref()) => {
                Some((file, Some(column)))
            }
            _ => None,
        };
        let content = if let Some((file, column)) = table {
            let (scores, strays) =
                table::read(file.as_ref(), column, (&folder.tasks, goal), &mut warnings)?;
            warnings.extend(unmatched(file, "row", &strays));
            Content::Table(scores)
        } else if path.exists() {
            let source = Source::open(path, folder)?;
            warnings.extend(unmatched(spec, "answer", &source.strays));
            Content::Answers(Box::new(source))
        } else {
            warnings.extend(scoreboard.history().unreadable.iter().map(Error::to_string));
            runs_named(scoreboard.history(), spec).map_err(|cause| {
                Error::cannot_start(format_args!("{spec}: no such folder or file, and {cause}"))
            })?;
            let runs = NamedRuns::find(scoreboard, spec)?;
            warnings.extend(runs.warnings(spec));
            Content::Runs(runs)
        };
        Ok(Self { label: spec.into(), warnings, content, chosen: BTreeMap::new() })
    }

    /// Makes this side use the answers that a purse would choose among those in the store of
    /// `folder`.
    pub(crate) fn submit(&mut self, choice: &Choice, folder: &Folder) {
        for (offers, offer) in &choice.picks {
            let Some(Offer { purchases, time, .. }) = offer else { continue };
            let mut result = SideResult::scored(&self.label, Score::Cost(*time as u64));
            result.purchases = Some(purchases.clone());
            self.chosen.insert(folder.tasks[offers.task].name.clone(), result);
        }
    }

    /// The runs that this side is, if it is any.
    pub(crate) fn runs(&self) -> Option<&NamedRuns> {
        if let Content::Runs(runs) = &self.content { Some(runs) } else { None }
    }

    /// The scores by task name, if this side is a table.
    pub(crate) fn table(&self) -> Option<&BTreeMap<String, Score>> {
        if let Content::Table(scores) = &self.content { Some(scores) } else { None }
    }

    /// What this side has for a task. Answers are replayed; a run counts what it found itself.
    pub(crate) fn result(&self, file: &TaskFile, open: &OpenTask) -> SideResult {
        match &self.content {
            _ if self.chosen.contains_key(&file.name) => self.chosen[&file.name].clone(),
            Content::Answers(source) => self.best_answer(source, file, open),
            Content::Runs(runs) => runs.result(file, &Task::of(file, open)),
            Content::Table(_) => self.table_result(&file.name),
        }
    }

    /// What this side's table has for a task.
    pub(crate) fn table_result(&self, task: &str) -> SideResult {
        match self.table().and_then(|scores| scores.get(task)) {
            Some(score) => SideResult::scored(&self.label, score.clone()),
            None => SideResult::unscored(&self.label, Attempt::Missing(None)),
        }
    }

    /// If the side has an answer at the path where a store would keep it, only that one counts.
    /// Otherwise the best of those with the right name does.
    fn best_answer(&self, source: &Source, file: &TaskFile, task: &OpenTask) -> SideResult {
        let (members, place) = (source.answers_to(&file.name), parts(&file.answer_name()));
        let is_in_place = |member: &&Member| parts(&member.name) == place;
        let any_in_place = members.iter().any(|member| is_in_place(&member));
        let counts = |it: &&Member| {
            if any_in_place { is_in_place(it) } else { !it.is_for_another_variant() }
        };
        let unscored = |attempt| SideResult::unscored(&self.label, attempt);
        let results = members.iter().filter(counts).map(|member| {
            let judged = self.judge(source, member, task);
            judged.unwrap_or_else(|error| unscored(Attempt::Invalid(error.to_string())))
        });
        let best = results.reduce(|old, new| match (old.score(), new.score()) {
            (Some(kept), Some(score)) if score.against(&kept) == Ranking::Better => new,
            (None, Some(_)) => new,
            _ => old,
        });
        best.unwrap_or_else(|| unscored(Attempt::Missing(None)))
    }

    /// Replays an answer with the purchases that came with it.
    fn judge(
        &self,
        source: &Source,
        member: &Member,
        task: &OpenTask,
    ) -> Result<SideResult, Error> {
        let purchases = source.purchases(member, task)?;
        let kept = if purchases == task.variant {
            source.judge(member, task)?
        } else {
            let task = task.with_variant(&purchases)?;
            source.judge(member, &task)?
        };
        let unscored = |attempt| SideResult::unscored(&self.label, attempt);
        let mut result = match kept {
            Kept::Valid(entry) => SideResult::scored(&self.label, entry.score),
            Kept::Invalid(reason) if !member.is_ambiguous => unscored(Attempt::Invalid(reason)),
            Kept::Unscored(_) => {
                unscored(Attempt::Missing(Some("its score is not on record".into())))
            }
            Kept::Invalid(_) | Kept::Missing => unscored(Attempt::Missing(None)),
        };
        result.purchases = Some(purchases);
        Ok(result)
    }
}

/// A warning about `names`, each a `thing` of `side` that fits none of the tasks.
pub(crate) fn unmatched(side: &str, thing: &str, names: &[String]) -> Option<String> {
    let first = names.first()?;
    Some(match names.len() {
        1 => format!("{side}: the {thing} {first} belongs to none of these tasks"),
        count => format!("{side}: {count} {thing}s belong to none of these tasks, such as {first}"),
    })
}
