//! A kind of task from `runner.toml`, and the judge that it names.

use std::path::{self, Path};
use std::sync::OnceLock;
use std::time::Duration;

use globset::GlobMatcher;
use regex::Regex;
use serde::Deserialize;

use super::build::Build;
use super::command::{CommandLine, Values, ending_of, last_error, last_words};
use super::parameters::{Parameter, Parameters};
use super::picture::{Easel, Picture};
use super::scratch::Scratch;
use super::sources::SourcePattern;
use super::submitted_name::SubmittedName;
use crate::base::{Digest, decode};
use crate::process::{Cause, Child, Exit, Launch};
use crate::solve::{Cancel, Formula, Goal, Measure, Score};
use crate::store::Refusal;

/// Of a judge's output, as the reason why it rejects an answer.
const MOST_REASON_LINES: usize = 5;

/// What becomes of the answer of a solver that passes its time limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum WhenLate {
    #[default]
    Judge,
    Fail,
}

#[derive(Debug)]
pub(crate) struct OwnKind {
    pub(crate) name: String,
    pub(super) tasks: GlobMatcher,
    pub(super) build: Option<Build>,
    pub(super) sources: Vec<SourcePattern>,
    /// May be left to `--solver`.
    pub(crate) solver: Option<CommandLine>,
    /// Without one, the solver's word is taken.
    pub(crate) judge: Option<CommandLine>,
    pub(super) score: Regex,
    pub(super) invalid: Option<Regex>,
    pub(crate) goal: Goal,
    pub(crate) formula: Formula,
    pub(crate) limit: Option<Duration>,
    pub(super) judge_limit: Duration,
    pub(crate) when_late: WhenLate,
    /// In bytes.
    pub(crate) memory_limit: Option<u64>,
    /// Names for a task's first numbers.
    pub(super) features: Vec<String>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) picture: Option<Easel>,
    pub(super) answer_name: Option<SubmittedName>,
    pub(super) version: OnceLock<Digest>,
}

impl OwnKind {
    pub(super) fn takes(&self, task: &Path) -> bool {
        path::absolute(task).is_ok_and(|task| self.tasks.is_match(task))
    }

    /// Changes when the judge or the way to read it does.
    pub(super) fn version(&self) -> Digest {
        *self.version.get_or_init(|| {
            let judge = self.judge.as_ref().map(|judge| judge.version().to_string());
            let parts = [
                judge.as_deref(),
                Some(self.score.as_str()),
                self.invalid.as_ref().map(Regex::as_str),
            ];
            Digest::of(parts.into_iter().flatten().map(str::as_bytes))
        })
    }

    /// Changes when the judge does, or the solver: `program`, or else its own.
    pub(crate) fn version_with(&self, program: Option<&CommandLine>) -> Digest {
        let solver = program.or(self.solver.as_ref()).map(CommandLine::version);
        let parts: Vec<_> = solver.iter().chain([&self.version()]).map(Digest::to_string).collect();
        Digest::of(parts.iter().map(String::as_bytes))
    }

    /// Whether this score may be the 0 that some judges give to a wrong answer, and which nothing
    /// could beat.
    pub(crate) fn may_mean_invalid(&self, score: &Score) -> bool {
        self.invalid.is_none() && self.goal == Goal::Min && score.value() == Some(0.0)
    }

    /// What a solver that has no judge says of its own answer.
    pub(crate) fn claim_in(&self, solver: &Exit) -> Result<Score, Refusal> {
        let lack = || format!("the solver gave no score on standard error{}", last_error(solver));
        self.confirm_valid(&[&solver.errors])?;
        self.score_in(&[&solver.errors], "solver")
            .unwrap_or_else(|| Err(lack()))
            .map_err(Refusal::Unscored)
    }

    /// Runs the user's judge on scratch copies.
    pub(super) fn verdict(
        &self,
        judge: &CommandLine,
        task: (&Path, &[u8]),
        answer: &[u8],
        cancel: &Cancel,
    ) -> Result<Score, Refusal> {
        let cannot_start = |cause| Refusal::JudgeAway(format!("the judge cannot start: {cause}"));
        let (exit, _) = self.run_judge(judge, task, answer, false, cancel).map_err(cannot_start)?;
        self.verdict_in(&exit)
    }

    /// Runs the judge for its picture, and says why if there is none.
    pub(super) fn draw(
        &self,
        task: (&Path, &[u8]),
        answer: &[u8],
        cancel: &Cancel,
    ) -> Result<Picture, String> {
        let (Some(judge), Some(Easel { file, media, .. })) = (&self.judge, &self.picture) else {
            let name = &self.name;
            return Err(format!(
                "the kind {name} has no key `picture` to name what its judge draws"
            ));
        };
        let ran = self.run_judge(judge, task, answer, true, cancel);
        let (exit, drawn) = ran.map_err(|cause| format!("the judge cannot start: {cause}"))?;
        let verdict = match self.verdict_in(&exit) {
            Ok(score) => Ok(score),
            Err(Refusal::Invalid(reason) | Refusal::Unscored(reason)) => Err(reason),
            Err(Refusal::JudgeFailed(cause) | Refusal::JudgeAway(cause)) => return Err(cause),
        };
        match (drawn.filter(|bytes| !bytes.is_empty()), verdict) {
            (Some(bytes), verdict) => Ok(Picture { bytes, media: *media, verdict }),
            (None, Ok(_)) => Err(format!("the judge wrote no {} (see `picture`)", file.display())),
            (None, Err(reason)) => Err(format!("the judge drew nothing; invalid: {reason}")),
        }
    }

    fn verdict_in(&self, exit: &Exit) -> Result<Score, Refusal> {
        let ended = format!("the judge {}", ending_of(exit.cause));
        let outputs = [&exit.output[..], &exit.errors];
        if matches!(exit.cause, Cause::Exited(_)) {
            self.confirm_valid(&outputs)?;
        }
        let lack = || Err(format!("the judge gave no score{}", last_words(exit)));
        match exit.cause {
            Cause::Exited(0) => {
                self.score_in(&outputs, "judge").unwrap_or_else(lack).map_err(Refusal::Unscored)
            }
            Cause::Exited(_) => Err(Refusal::Unscored(ended + &last_words(exit))),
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
        judge: &CommandLine,
        (path, bytes): (&Path, &[u8]),
        answer: &[u8],
        wants_picture: bool,
        cancel: &Cancel,
    ) -> Result<(Exit, Option<Vec<u8>>), String> {
        let scratch =
            &Scratch::new(path, bytes, Some(answer.len())).map_err(|cause| cause.to_string())?;
        scratch.write(&scratch.answer(), answer).map_err(|cause| cause.to_string())?;
        let (limit, parameters) = (self.judge_limit, &Parameters::new());
        let launch = judge.launch(&Values { scratch, seed: 0, limit, parameters });
        let usual = launch.folder.clone();
        let run_in = |folder| {
            let child = Child::spawn(&Launch { folder, time_limit: Some(limit), ..launch });
            let child = judge.started(child);
            let exit = child.map_err(|cause| cause.to_string())?.wait(|| cancel.is_cancelled());
            judge.confirm_started(&exit).map(|()| exit)
        };
        let (exit, drawn) = match &self.picture {
            Some(easel) => easel.lend(wants_picture, |folder| run_in(Some(folder)))?,
            None => (run_in(usual), None),
        };
        Ok((exit?, drawn))
    }

    /// Fails, with the output up to the match as the reason, if `invalid` matches.
    fn confirm_valid(&self, outputs: &[&[u8]]) -> Result<(), Refusal> {
        let Some(invalid) = &self.invalid else { return Ok(()) };
        let mut texts: Vec<_> = outputs.iter().map(|output| decode(output)).collect();
        let found =
            texts.iter().enumerate().find_map(|(at, it)| Some((at, invalid.find(it)?.end())));
        let Some((at, end)) = found else { return Ok(()) };
        let mut matched = texts.remove(at);
        // What follows the match may be the explanation too.
        let rest = matched[end..].lines().take(3).map(|line| line.len() + 1).sum::<usize>();
        matched.truncate(matched.floor_char_boundary(end + rest));
        let lines = texts.iter().chain([&matched]).flat_map(|text| text.lines()).map(str::trim);
        let lines = lines.filter(|line| !line.is_empty()).rev().take(MOST_REASON_LINES);
        let mut lines: Vec<_> = lines.map(|line| format!("{line:.200}")).collect();
        lines.reverse();
        Err(Refusal::Invalid(lines.join(" / ")))
    }

    /// The last match in the first output that has one. A group named `score` comes first.
    fn score_in(&self, outputs: &[&[u8]], speaker: &str) -> Option<Result<Score, String>> {
        let text = outputs.iter().find_map(|output| {
            let output = decode(output);
            let found = self.score.captures_iter(&output).last()?;
            let group = found.name("score").or(found.get(1)).unwrap_or(found.get_match());
            Some(group.as_str().trim().to_owned())
        })?;
        let score = Measure::parse(&text, self.goal).map(Score::Measure);
        Some(
            score.ok_or_else(|| format!("the {speaker}'s score {text:.40} is not a finite number")),
        )
    }
}
