//! A kind of task from `runner.toml`, and the judge that it names.

use std::path::{self, Path};
use std::sync::OnceLock;
use std::time::Duration;

use globset::GlobMatcher;
use regex::Regex;

use super::command::{CommandLine, Parameters, Values, ending_of, last_words};
use super::scratch::Scratch;
use crate::base::{Digest, decode};
use crate::child::{Cause, Child, Exit, Launch};
use crate::solve::{Cancel, Goal, Measure, Score};
use crate::store::Refusal;

#[derive(Debug)]
pub(crate) struct OwnKind {
    pub(crate) name: String,
    pub(crate) goal: Goal,
    /// May be left to `--solver`.
    pub(crate) solver: Option<CommandLine>,
    pub(crate) judge: CommandLine,
    pub(super) tasks: GlobMatcher,
    pub(super) score: Regex,
    pub(super) judge_limit: Duration,
    pub(super) version: OnceLock<Digest>,
}

impl OwnKind {
    pub(super) fn takes(&self, task: &Path) -> bool {
        path::absolute(task).is_ok_and(|task| self.tasks.is_match(task))
    }

    /// Changes when the judge or the way to read it does.
    pub(super) fn version(&self) -> Digest {
        *self.version.get_or_init(|| {
            Digest::of([
                self.judge.version().to_string().as_bytes(),
                self.score.as_str().as_bytes(),
            ])
        })
    }

    /// Runs the user's judge on scratch copies.
    pub(super) fn judge(
        &self,
        task: (&Path, &[u8]),
        answer: &[u8],
        cancel: &Cancel,
    ) -> Result<Score, Refusal> {
        let cannot_start = |cause| Refusal::JudgeAway(format!("the judge cannot start: {cause}"));
        let exit = self.run_judge(task, answer, cancel).map_err(cannot_start)?;
        let ended = format!("the judge {}", ending_of(exit.cause));
        match exit.cause {
            Cause::Exited(0) => self.score_in(&exit).map_err(Refusal::Unscored),
            Cause::Exited(_) => Err(Refusal::Unscored(ended + &last_words(&exit))),
            Cause::OverTime => Err(Refusal::JudgeFailed(format!(
                "the judge gave no verdict in {} s (see judge_seconds)",
                self.judge_limit.as_secs_f64()
            ))),
            Cause::Stopped => Err(Refusal::JudgeAway(ended)),
            _ => Err(Refusal::JudgeFailed(ended)),
        }
    }

    fn run_judge(
        &self,
        (path, bytes): (&Path, &[u8]),
        answer: &[u8],
        cancel: &Cancel,
    ) -> Result<Exit, String> {
        let scratch = &Scratch::new(path, bytes).map_err(|cause| cause.to_string())?;
        scratch.write(&scratch.answer(), answer).map_err(|cause| cause.to_string())?;
        let (limit, parameters) = (self.judge_limit, &Parameters::new());
        let launch = self.judge.launch(&Values { scratch, seed: 0, limit, parameters });
        let child = Child::spawn_quickly(&Launch { time_limit: Some(limit), ..launch });
        let child = self.judge.started(child);
        let exit = child.map_err(|cause| cause.to_string())?.wait(|| cancel.is_cancelled());
        self.judge.confirm_started(&exit).map(|()| exit)
    }

    /// The last match on standard output, or else on standard error.
    fn score_in(&self, exit: &Exit) -> Result<Score, String> {
        let last_match = |output: &[u8]| {
            let output = decode(output);
            let found = self.score.captures_iter(&output).last()?;
            Some(found.get(1).unwrap_or(found.get_match()).as_str().trim().to_owned())
        };
        let text = last_match(&exit.output).or_else(|| last_match(&exit.errors));
        let text = text.ok_or_else(|| format!("the judge gave no score{}", last_words(exit)))?;
        let measure = Measure::parse(&text, self.goal).map(Score::Measure);
        measure.ok_or_else(|| format!("the judge's score {text:.40} is not a finite number"))
    }
}
