//! The records of a tuning.
//!
//! Its trials have a table of their own, so that no reader takes them for a run's results. One that
//! beats the kept answer is also recorded as an ordinary trial.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::trial::{Ending, TrialRecord};
use super::verdict::Verdict;
use crate::solve::{Formula, Goal, Score};
use crate::tune::{Dimension, Role};

/// What a tuning searches.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TuningStart {
    /// A digest of everything that must be unchanged for a command to resume this tuning.
    pub(crate) digest: String,
    pub(crate) goal: Goal,
    pub(crate) formula: Formula,
    /// From `--runs`.
    pub(crate) runs: Option<usize>,
    pub(crate) parameters: Vec<Searched>,
    /// From `--by`.
    #[serde(default)]
    pub(crate) by: Vec<String>,
}

/// A parameter that a tuning varies.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Searched {
    pub(crate) name: String,
    /// Within a range, it may be an expression.
    pub(crate) default: String,
    #[serde(flatten)]
    pub(crate) extent: Extent,
    /// The named solver in whose table it is declared; None if it is the kind's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) solver: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Extent {
    Range { min: f64, max: f64, log: bool, whole: bool },
    Choice { values: Vec<String> },
}

impl Searched {
    pub(crate) fn dimension(&self) -> Dimension {
        match self.extent {
            Extent::Range { min, max, log, whole } => {
                Dimension::Range { min, max, is_log: log, is_whole: whole }
            }
            Extent::Choice { ref values } => Dimension::Choice(values.len()),
        }
    }

    /// The number that `text` is, or its index among the choices. None if it is not a valid value.
    pub(crate) fn number_of(&self, text: &str) -> Option<f64> {
        let number = text.parse::<f64>().ok();
        match &self.extent {
            &Extent::Range { min, max, .. } => number.filter(|it| (min..=max).contains(it)),
            Extent::Choice { values } => {
                // A default of 1 is the value 1.0.
                let is_equal = |value: &String| number.is_some() && value.parse().ok() == number;
                let place = values.iter().position(|value| value == text);
                place.or_else(|| values.iter().position(is_equal)).map(|place| place as f64)
            }
        }
    }
}

/// One run of the solver in a tuning.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TuningTrial {
    pub(crate) task: String,
    pub(crate) role: Role,
    /// Added to the run's seed.
    pub(crate) round: u64,
    pub(crate) params: BTreeMap<String, String>,
    /// None if it earns nothing.
    pub(crate) score: Option<f64>,
    pub(crate) verdict: Option<Verdict>,
    /// When it ended: the seconds that the tuning had used.
    pub(crate) at: f64,
}

impl TuningTrial {
    /// None for a trial that was stopped before the solver could be judged.
    pub(crate) fn of(record: &TrialRecord, role: Role, round: u64, at: f64) -> Option<Self> {
        let is_cut_short = record.ending == Ending::Cancelled
            || (record.verdict == Some(Verdict::Unjudged) && record.failure.is_none());
        let score = record.samples().pop().and_then(|sample| sample.score);
        (!is_cut_short).then(|| Self {
            task: record.task.clone(),
            role,
            round,
            params: record.params.clone(),
            score: score.as_ref().and_then(Score::value),
            verdict: record.verdict,
            at,
        })
    }
}

/// The result of a tuning. A tuning that has this record is finished.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tuned {
    /// The values to use: numbers for ranges, and texts for choices and expressions.
    pub(crate) params: BTreeMap<String, Value>,
    /// Those that raced the defaults. They are `params`, unless the defaults stay.
    pub(crate) challenger: BTreeMap<String, Value>,
    /// The flags that give `params`, with those that the tuning was given.
    pub(crate) set: String,
    /// The number of solver runs, including those of the final race.
    pub(crate) runs: usize,
    pub(crate) failed: usize,
    /// Whether the race's interval lies above 0.
    pub(crate) gain_shown: bool,
    pub(crate) race: Option<RaceResult>,
    /// Each parameter's fraction of the total importance; 0 for one that was not seen to matter.
    pub(crate) importance: BTreeMap<String, f64>,
}

impl Tuned {
    /// `params`, as `--set` takes them.
    pub(crate) fn texts(&self) -> BTreeMap<String, String> {
        self.params.iter().map(|(name, value)| (name.clone(), Self::text_of(value))).collect()
    }

    pub(crate) fn text_of(value: &Value) -> String {
        value.as_str().map_or_else(|| value.as_f64().unwrap_or_default().to_string(), String::from)
    }
}

/// The challenger's gain over the defaults.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RaceResult {
    pub(crate) pairs: usize,
    pub(crate) gain: f64,
    pub(crate) interval: Option<[f64; 2]>,
    pub(crate) confidence: f64,
    /// Whether the search had run none of the race's tasks.
    #[serde(default)]
    pub(crate) unseen_tasks: bool,
}
