//! The tables of `runner.toml` as they are written, with the place of each value.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use toml::{Spanned, Value};

use super::kind::{OnFailure, OverTime};
use crate::solve::{Formula, Goal};

pub(super) type Text = Spanned<String>;
pub(super) type Named<T> = BTreeMap<Text, T>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    pub(super) directory: Option<PathBuf>,
    pub(super) solutions: Option<PathBuf>,
    pub(super) range: Option<Text>,
    pub(super) cores: Option<Spanned<usize>>,
    pub(super) hosts: Option<Spanned<Value>>,
    #[serde(default)]
    pub(super) files: Vec<Text>,
    #[serde(default)]
    pub(super) kind: Named<KindTable>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct KindTable {
    pub(super) tasks: Option<Text>,
    pub(super) build: Option<Text>,
    pub(super) sources: Vec<Text>,
    pub(super) files: Vec<Text>,
    pub(super) solver: Option<Text>,
    pub(super) tester: Option<Text>,
    pub(super) generator: Option<Text>,
    pub(super) judge: Option<Text>,
    pub(super) score: Option<Text>,
    pub(super) invalid: Option<Text>,
    pub(super) goal: Option<Spanned<Goal>>,
    pub(super) total: Option<Spanned<Formula>>,
    pub(super) seconds: Option<Spanned<f64>>,
    pub(super) judge_seconds: Option<Spanned<f64>>,
    pub(super) over_time: Option<OverTime>,
    pub(super) on_failure: OnFailure,
    pub(super) memory_mb: Option<Spanned<u64>>,
    pub(super) features: Option<Text>,
    pub(super) picture: Option<Text>,
    pub(super) visualiser: Option<Text>,
    pub(super) answer_name: Option<Text>,
    pub(super) target: Option<Spanned<Value>>,
    pub(super) reference: Option<Text>,
    pub(super) points: Option<Spanned<Value>>,
    pub(super) on_best: Option<Text>,
    pub(super) progress: Option<Text>,
    pub(super) proved: Option<Text>,
    pub(super) grace_seconds: Option<Spanned<f64>>,
    pub(super) margin_seconds: Option<Spanned<f64>>,
    pub(super) exit_codes: Vec<u8>,
    pub(super) params: Named<Value>,
    pub(super) solvers: Named<SolverTable>,
    pub(super) task: Named<TaskTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with the key `command`")]
pub(super) struct SolverTable {
    pub(super) command: Text,
    pub(super) seconds: Option<Spanned<f64>>,
    #[serde(default)]
    pub(super) params: Named<Value>,
    #[serde(default)]
    pub(super) needs_best: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `seconds` or `params`")]
pub(super) struct TaskTable {
    pub(super) seconds: Option<Spanned<f64>>,
    #[serde(default)]
    pub(super) params: Named<Value>,
}

impl KindTable {
    /// The first key that only a kind of the user's own can have, with its offset in the file.
    pub(super) fn first_key_of_an_own_kind(&self) -> Option<(&'static str, usize)> {
        let texts = [
            ("tasks", &self.tasks),
            ("solver", &self.solver),
            ("tester", &self.tester),
            ("generator", &self.generator),
            ("judge", &self.judge),
            ("score", &self.score),
            ("invalid", &self.invalid),
            ("features", &self.features),
            ("picture", &self.picture),
        ];
        let others = [
            ("goal", self.goal.as_ref().map(Spanned::span)),
            ("total", self.total.as_ref().map(Spanned::span)),
            ("judge_seconds", self.judge_seconds.as_ref().map(Spanned::span)),
            ("target", self.target.as_ref().map(Spanned::span)),
            ("points", self.points.as_ref().map(Spanned::span)),
        ];
        let spans = texts
            .map(|(key, text)| (key, text.as_ref().map(Spanned::span)))
            .into_iter()
            .chain(others);
        spans.filter_map(|(key, span)| Some((key, span?.start))).min_by_key(|(_, offset)| *offset)
    }
}

/// In the order in which they stand in the file.
pub(super) fn in_order<T>(table: &Named<T>) -> impl Iterator<Item = (&Text, &T)> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(name, _)| name.span().start);
    entries.into_iter()
}
