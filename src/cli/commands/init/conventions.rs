//! Learns how AtCoder's tools are called and read, by trying them on one task.
//!
//! The conventions differ by year: whether the tester takes the task as an argument, which program
//! prints a score and under what name, and what shows that an answer is wrong.

use super::files::word;
use super::probe::{Probe, Solver, Task, ToolOutput};
use super::scoring::{Label, is_rejection};
use super::template::Tools;

/// What a tester may want before the solver's command.
const TESTER_ARGUMENTS: [&str; 2] = ["", " {task}"];
const NONSENSE: &[u8] = b"?! runner: this is no answer !?\n";
/// Enough numbers for a judge that panics on a short answer.
const ZEROS: usize = 100_000;

/// The paths of the built tools.
pub(super) struct Programs {
    pub(super) tester: Option<String>,
    /// Those that may score an answer's file, the likeliest first.
    pub(super) judges: Vec<String>,
}

/// What a judge said of the user's answer, and of three made up: nonsense, zeros and an empty one.
struct Verdicts {
    program: String,
    label: Label,
    real: Option<ToolOutput>,
    made_up: [ToolOutput; 3],
}

/// How a score is read.
struct Reading {
    label: Label,
    /// None leaves the score to the tester.
    judge: Option<Verdicts>,
    /// The scores of a wrong answer, and of the user's.
    wrong_score: Option<String>,
    real_score: Option<String>,
    /// The judge gives a wrong answer an ordinary score, after a line that says what is wrong.
    complains: bool,
}

impl Programs {
    /// Corrects `tools` by what they do. None, with nothing changed, if they gave no sign of a score.
    pub(super) fn learn(
        &self,
        tools: &mut Tools,
        (solver, task): (&Solver, &Task),
        probe: &mut Probe,
    ) -> Option<()> {
        let (tester, wrong) = self.try_tester(task, probe).unzip();
        let real = probe.solvers_answer(solver, tester.as_deref(), task);
        let is_free = |it: &&String| tester.is_none() || Some(*it) != self.tester.as_ref();
        let mut judges = self.judges.iter().filter(is_free).cloned();
        let judge = judges.find_map(|it| Verdicts::of(it, task, real.as_ref(), probe));
        let reading = match wrong {
            Some(wrong) => Reading::with_tester(&wrong, real.as_ref(), judge),
            None => Reading::of_judge(judge?),
        };
        if self.tester.is_some() {
            tools.tester = tester;
        }
        reading.write_to(tools, probe);
        if real.is_some() {
            probe.remark(match &reading.real_score {
                Some(score) => format!("On {} the solver scores {score}.", task.0),
                None => format!("On {} the solver's answer gets no score.", task.0),
            });
        }
        Some(())
    }

    /// The tester's command, and what it says of a wrong answer.
    fn try_tester(&self, task: &Task, probe: &mut Probe) -> Option<(String, ToolOutput)> {
        let program = word(self.tester.as_ref()?);
        let mut failure = None;
        for command in TESTER_ARGUMENTS.map(|arguments| format!("{program}{arguments}")) {
            match probe.wrong_answer(&command, task) {
                Ok(said) => {
                    probe.remark(format!("It is interactive, through {command}."));
                    return Some((command, said));
                }
                Err(cause) => drop(failure.get_or_insert(cause)),
            }
        }
        probe.remark(format!("{program} is not used as a tester: {}.", failure?));
        None
    }
}

impl Reading {
    fn of_judge(judge: Verdicts) -> Self {
        let label = judge.label.clone();
        let (wrong_score, real_score) = (label.score_in(&judge.made_up[0]), judge.real_score());
        let complains = wrong_score.as_ref().is_some_and(|score| !is_rejection(score))
            && judge.complains()
            && !judge.real.iter().any(|said| label.follows_a_complaint(said));
        Self { label, judge: Some(judge), wrong_score, real_score, complains }
    }

    /// Chooses how scores are read if there is a tester. A judge is used too if it gives the
    /// tester's score, and if wrong answers can still be recognised.
    fn with_tester(wrong: &ToolOutput, real: Option<&ToolOutput>, judge: Option<Verdicts>) -> Self {
        let label = Label::of_tester(real.into_iter().chain([wrong]));
        let label = label.or_else(|| Some(judge.as_ref()?.label.clone()));
        let label = label.unwrap_or_else(Label::usual);
        let wrong_score = label.score_in(wrong);
        let real_score = real.and_then(|said| label.score_in(said));
        let is_valid = real_score.as_ref().is_some_and(|score| !is_rejection(score));
        // The key `invalid` is also matched against the tester's standard error.
        let errors =
            real.map(|it| ToolOutput { errors: it.errors.clone(), ..ToolOutput::default() });
        let complains = wrong_score.is_none()
            && judge.as_ref().is_some_and(|judge| {
                let mut of_real = judge.real.iter().chain(&errors);
                judge.complains() && !(is_valid && of_real.any(|it| label.follows_a_complaint(it)))
            });
        let judge = judge.filter(|judge| {
            let agrees = judge.label == label && (!is_valid || judge.real_score() == real_score);
            agrees && (complains || wrong_score.is_some())
        });
        Self { label, complains: complains && judge.is_some(), judge, wrong_score, real_score }
    }

    fn write_to(&self, tools: &mut Tools, probe: &mut Probe) {
        let Self { label, judge, wrong_score, .. } = self;
        let other = wrong_score.clone().filter(|score| is_rejection(score) && score != "0");
        let rejections: Vec<_> = ["0".to_owned()].into_iter().chain(other).collect();
        (tools.score, tools.invalid) = (label.score_pattern(), label.pattern_for(&rejections));
        tools.judge = judge.as_ref().map(|judge| judge_command(&judge.program));
        tools.picture = judge.as_ref().and_then(|judge| judge.picture(tools.picture.take()));
        probe.remark(match judge {
            Some(judge) => format!("{} prints the score as {}.", judge.program, label.example()),
            None => format!("Only the tester gives the score, as {}.", label.example()),
        });
        if self.complains {
            tools.invalid = format!("{}|{}", tools.invalid, label.complaint_pattern());
            probe.remark("It scores a wrong answer too, so any line before the score rejects one.");
        }
    }
}

impl Verdicts {
    /// None if it printed no score.
    fn of(
        program: String,
        task: &Task,
        real: Option<&ToolOutput>,
        probe: &mut Probe,
    ) -> Option<Self> {
        let answers = [NONSENSE, &b"0\n".repeat(ZEROS), b""];
        let made_up = answers.map(|answer| probe.judge(&program, task, answer));
        if let Err(cause) = &made_up[0] {
            probe.remark(format!("{program} cannot start: {cause}."));
        }
        let made_up = made_up.map(Result::unwrap_or_default);
        let real = real.and_then(|it| probe.judge(&program, task, it.output.as_bytes()).ok());
        let label = Label::of_judge(made_up.iter().chain(&real))?;
        Some(Self { program, label, real, made_up })
    }

    fn real_score(&self) -> Option<String> {
        self.label.score_in(self.real.as_ref()?)
    }

    /// Whether it said something of a made-up answer before its score.
    fn complains(&self) -> bool {
        self.made_up.iter().any(|said| self.label.follows_a_complaint(said))
            && !self.made_up.iter().any(|said| self.label.has_other_figures(said))
    }

    /// Many judges draw only a valid answer, so without one the `assumed` name stands.
    fn picture(&self, assumed: Option<String>) -> Option<String> {
        let drawn = self.real.iter().chain(&self.made_up).find_map(|said| said.picture.clone());
        drawn.or(assumed.filter(|_| self.real_score().is_none_or(|score| is_rejection(&score))))
    }
}

pub(super) fn judge_command(program: &str) -> String {
    format!("{} {{task}} {{answer}}", word(program))
}
