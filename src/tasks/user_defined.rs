//! A kind of task from `runner.toml` as a [`Problem`]: runs its judge, and reads the verdict.

use std::path::{self, Path};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::features::{Features, first_numbers};
use super::picture::{Picture, PictureFolders};
use super::problem::{Instance, Problem, TaskInput};
use crate::base::{Digest, decode};
use crate::config::{KindConfig, Settings};
use crate::process::{Cause, Exit, Launch};
use crate::program::{
    CommandLine, CommandVersion, Parameters, Scratch, Values, ending_of, last_error, last_line,
    last_message,
};
use crate::solve::{Goal, Measure, Score};
use crate::store::{Refusal, Scoring};

/// The most lines of a judge's output that are given as the reason for a rejection.
const MOST_REASON_LINES: usize = 5;
/// AtCoder's judges give 0 to a wrong answer, and Topcoder's give -1.
const REJECTION_SCORES: [f64; 2] = [0.0, -1.0];
/// An answer that no judge can read. It shows what score the judge gives to an invalid answer.
const NONSENSE: &[u8] = b"?! runner: this is no answer !?\n";

/// Matches the rest of a number that has commas as thousands separators.
static MORE_GROUPS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(,[0-9]{3})+\b").expect("a valid pattern"));

#[derive(Debug)]
pub(super) struct UserDefined {
    config: KindConfig,
    judge_version: CommandVersion,
    picture_folders: PictureFolders,
}

impl Problem for UserDefined {
    fn name(&self) -> &str {
        &self.config.name
    }

    fn settings(&self) -> &Settings {
        &self.config.settings
    }

    fn scoring(&self) -> Scoring {
        match self.config.judge {
            Some(_) => Scoring::Program(self.config.goal),
            None => Scoring::Claimed(self.config.goal),
        }
    }

    fn takes(&self, path: &Path) -> bool {
        path::absolute(path).is_ok_and(|task| self.config.tasks.is_match(task))
    }

    fn task_pattern(&self) -> String {
        self.config.tasks.glob().glob().trim_start_matches("**/").into()
    }

    fn load(self: Arc<Self>, _: &[u8], _: &str) -> Result<Arc<dyn Instance>, String> {
        Ok(self)
    }

    fn judge_command(&self) -> Option<&CommandLine> {
        self.config.judge.as_ref()
    }
}

impl Instance for UserDefined {
    fn judge(&self, task: TaskInput, answer: &[u8]) -> Result<Score, Refusal> {
        let (exit, _) = self.run_judge(task, answer, false)?;
        self.verdict_on(task, &exit)
    }

    fn judge_version(&self) -> String {
        let KindConfig { judge, score, invalid, .. } = &self.config;
        let Some(judge) = judge else { return Scoring::CLAIM.into() };
        let command = self.judge_version.of(judge).to_string();
        let parts =
            [&command[..], score.as_str()].into_iter().chain(invalid.iter().map(Regex::as_str));
        Digest::of(parts.map(str::as_bytes)).to_string()
    }

    fn features(&self, task: TaskInput) -> Features {
        let named = self.config.features.iter().cloned().zip(first_numbers(task.bytes));
        named.filter(|(name, _)| name != "_").collect()
    }

    fn claim_in(
        &self,
        task: TaskInput,
        errors: &[u8],
        output: &[u8],
    ) -> Option<Result<Score, Refusal>> {
        self.config.judge.is_none().then(|| self.claim(task, errors, output))
    }

    fn tester_refusal(&self, tester: &Exit) -> Option<Refusal> {
        let ended = format!("the tester {}", ending_of(tester.cause));
        match tester.cause {
            Cause::Exited(code) => self
                .confirm_valid(&[&tester.errors])
                .err()
                .or_else(|| (code != 0).then(|| Refusal::Invalid(ended + &last_error(tester)))),
            Cause::OverTime => Some(Refusal::JudgeFailed(format!(
                "the tester took more than {} s of its own (see judge_seconds)",
                self.config.judge_limit.as_secs_f64()
            ))),
            Cause::Stopped => Some(Refusal::JudgeUnavailable(ended)),
            _ => Some(Refusal::JudgeFailed(ended)),
        }
    }

    fn picture(&self, task: TaskInput, answer: &[u8]) -> Result<Picture, String> {
        let Some(picture) = &self.config.settings.picture else {
            let name = &self.config.name;
            return Err(format!(
                "the kind {name} has no key `picture` to name what its judge draws"
            ));
        };
        let (exit, drawn) = self.run_judge(task, answer, true).map_err(|it| it.to_string())?;
        let verdict = match self.verdict_on(task, &exit) {
            Ok(score) => Ok(score),
            Err(Refusal::Invalid(reason) | Refusal::Unscored(reason)) => Err(reason),
            Err(failure) => return Err(failure.to_string()),
        };
        match (drawn.filter(|bytes| !bytes.is_empty()), verdict) {
            (Some(bytes), verdict) => Ok(Picture { bytes, media: picture.media, verdict }),
            (None, Ok(_)) => {
                Err(format!("the judge wrote no {} (see `picture`)", picture.file.display()))
            }
            (None, Err(reason)) => Err(format!("the judge drew nothing; invalid: {reason}")),
        }
    }
}

impl UserDefined {
    pub(super) fn new(config: KindConfig) -> Self {
        let (judge_version, picture_folders) = Default::default();
        Self { config, judge_version, picture_folders }
    }

    /// Runs the judge on scratch copies, and returns its picture if that `is_wanted`.
    fn run_judge(
        &self,
        task: TaskInput,
        answer: &[u8],
        wants_picture: bool,
    ) -> Result<(Exit, Option<Vec<u8>>), Refusal> {
        let Some(judge) = &self.config.judge else {
            let cause = "its kind has no judge, and no run has recorded a score for it";
            return Err(Refusal::Unscored(cause.into()));
        };
        let run = || {
            let scratch = &Scratch::new(task.path, task.bytes, Some(answer.len()))?;
            scratch.write(&scratch.answer(), answer)?;
            let (limit, parameters) = (self.config.judge_limit, &Parameters::new());
            let launch = judge.launch(&Values { scratch, seed: 0, limit, parameters });
            let launch = Launch { time_limit: Some(limit), ..launch };
            let wait = |launch: &Launch| {
                let child = judge.spawn(launch).map_err(|cause| cause.to_string())?;
                let exit = child.wait(|| task.cancel.is_cancelled());
                judge.confirm_started(&exit).map(|()| exit)
            };
            match &self.config.settings.picture {
                Some(picture) => self.picture_folders.run(picture, (launch, wants_picture), wait),
                None => Ok((wait(&launch), None)),
            }
        };
        let ran =
            run().map_err(|error| error.to_string()).and_then(|(exit, drawn)| Ok((exit?, drawn)));
        ran.map_err(|cause| Refusal::JudgeUnavailable(format!("the judge cannot start: {cause}")))
    }

    /// A score of 0 or -1 means "rejected" if the judge gives the same to a nonsense answer.
    fn verdict_on(&self, task: TaskInput, exit: &Exit) -> Result<Score, Refusal> {
        let score = self.verdict_in(exit)?;
        if !self.may_mean_rejected(&score) {
            return Ok(score);
        }
        match self.run_judge(task, NONSENSE, false).and_then(|(exit, _)| self.verdict_in(&exit)) {
            Ok(same) if same.value() == score.value() => {
                let said =
                    reason_in([&exit.errors, &exit.output].map(|output| decode(output)).iter());
                Err(Refusal::Invalid(format!(
                    "{said} (the judge gives {score} to a nonsense answer too; see the key `invalid`)"
                )))
            }
            Err(stopped @ Refusal::JudgeUnavailable(_)) => Err(stopped),
            _ => Ok(score),
        }
    }

    /// Without a judge, a score of 0 or -1 means "rejected" unless `target` allows it.
    fn claim(&self, task: TaskInput, errors: &[u8], output: &[u8]) -> Result<Score, Refusal> {
        let speaker = if self.config.settings.tester.is_some() { "tester" } else { "solver" };
        let lack = || {
            let said = last_line(errors).unwrap_or_default();
            format!("the {speaker} gave no score on standard error or output{said}")
        };
        // Standard output is usually the answer, in which the patterns may match by chance.
        let has_score = self.config.score.is_match(&decode(errors));
        let outputs = if has_score { &[errors][..] } else { &[errors, output] };
        self.confirm_valid(outputs)?;
        let score = self.score_in(outputs, speaker).unwrap_or_else(|| Err(lack()));
        let score = score.map_err(Refusal::Unscored)?;
        let is_allowed = self.target(&|| self.features(task)).zip(score.value()).is_some_and(
            |(target, value)| {
                if self.config.goal == Goal::Min { value >= target } else { value <= target }
            },
        );
        match self.may_mean_rejected(&score) && !is_allowed {
            true => Err(Refusal::Invalid(format!(
                "a score of {score} is taken to mean a rejected answer; if it is a real score, \
                 set the key `target` to the best possible one"
            ))),
            false => Ok(score),
        }
    }

    fn may_mean_rejected(&self, score: &Score) -> bool {
        let is_suspect = score.value().is_some_and(|value| REJECTION_SCORES.contains(&value));
        is_suspect && self.config.invalid.is_none()
    }

    fn verdict_in(&self, exit: &Exit) -> Result<Score, Refusal> {
        let ended = format!("the judge {}", ending_of(exit.cause));
        let outputs = [&exit.output[..], &exit.errors];
        if matches!(exit.cause, Cause::Exited(_)) {
            self.confirm_valid(&outputs)?;
        }
        let lack = || Err(format!("the judge gave no score{}", last_message(exit)));
        match exit.cause {
            Cause::Exited(0) => {
                self.score_in(&outputs, "judge").unwrap_or_else(lack).map_err(Refusal::Unscored)
            }
            Cause::Exited(_) => Err(Refusal::Unscored(ended + &last_message(exit))),
            Cause::OverTime => Err(Refusal::JudgeFailed(format!(
                "the judge gave no verdict in {} s (see judge_seconds)",
                self.config.judge_limit.as_secs_f64()
            ))),
            Cause::Stopped => Err(Refusal::JudgeUnavailable(ended)),
            _ => Err(Refusal::JudgeFailed(ended)),
        }
    }

    /// Fails, with the output up to the match as the reason, if `invalid` matches.
    fn confirm_valid(&self, outputs: &[&[u8]]) -> Result<(), Refusal> {
        let Some(invalid) = &self.config.invalid else { return Ok(()) };
        let mut texts: Vec<_> = outputs.iter().map(|output| decode(output)).collect();
        let found =
            texts.iter().enumerate().find_map(|(at, it)| Some((at, invalid.find(it)?.end())));
        let Some((at, end)) = found else { return Ok(()) };
        let mut matched = texts.remove(at);
        // What follows the match may be the explanation too.
        let rest = matched[end..].lines().take(3).map(|line| line.len() + 1).sum::<usize>();
        matched.truncate(matched.floor_char_boundary(end + rest));
        Err(Refusal::Invalid(reason_in(texts.iter().chain([&matched]))))
    }

    /// The last match in the first output that has one. A group named `score` comes first.
    fn score_in(&self, outputs: &[&[u8]], speaker: &str) -> Option<Result<Score, String>> {
        let text = outputs.iter().find_map(|output| {
            let output = decode(output);
            let found = self.config.score.captures_iter(&output).last()?;
            let group = found.name("score").or(found.get(1)).unwrap_or(found.get_match());
            // A pattern such as `(\d+)` takes only the 5 of 5,724,900.
            let is_first_group =
                (1..=3).contains(&group.as_str().trim_start_matches(['-', '+']).len());
            let ends_the_match = group.end() == found.get_match().end();
            let rest = MORE_GROUPS
                .find(&output[group.end()..])
                .filter(|_| is_first_group && ends_the_match);
            Some(group.as_str().trim().to_owned() + rest.map_or("", |rest| rest.as_str()))
        })?;
        let score = Measure::parse_printed(&text, self.config.goal).map(Score::Measure);
        Some(
            score.ok_or_else(|| format!("the {speaker}'s score {text:.40} is not a finite number")),
        )
    }
}

/// The last few lines of a judge's outputs, as one line.
fn reason_in<'a>(texts: impl DoubleEndedIterator<Item = &'a String>) -> String {
    let lines = texts.flat_map(|text| text.lines()).map(str::trim);
    let lines = lines.filter(|line| !line.is_empty()).rev().take(MOST_REASON_LINES);
    let mut lines: Vec<_> = lines.map(|line| format!("{line:.200}")).collect();
    lines.reverse();
    lines.join(" / ")
}
