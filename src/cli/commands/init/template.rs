//! The text of a new `runner.toml`, and what its user must still see to.

use std::path::Path;

use super::solver::Solver;
use super::tools::Tools;

/// Early contests' judges print the bare number.
const JUDGES_PATTERNS: [&str; 2] = [r"'^(?:Score = )?(-?\d+) *$'", r"'^(?:Score = )?0 *$'"];
/// A solver's own lines are among a tester's, and may well be bare numbers.
const TESTERS_PATTERNS: [&str; 2] = [r"'^Score = (-?\d+) *$'", r"'^Score = 0 *$'"];
const USUAL_SECONDS: f64 = 2.0;

pub(super) struct Choices {
    pub(super) tools: Tools,
    pub(super) solver: Solver,
    /// None where the user has not said.
    pub(super) goal: Option<String>,
    pub(super) seconds: Option<f64>,
}

impl Choices {
    pub(super) fn text(&self) -> String {
        let Self { tools, solver, .. } = self;
        let text = |value: &str| toml::Value::from(value).to_string();
        let steps: Vec<_> = tools.build.into_iter().chain(solver.build.as_deref()).collect();
        let build = (!steps.is_empty()).then(|| text(&steps.join(" && ")));
        let build = key("build", build, "\"make\"");
        let sources = toml::Value::from(solver.sources.clone()).to_string();
        let sources =
            key("sources", (!solver.sources.is_empty()).then_some(sources), "[\"main.cpp\"]");
        let words: Vec<_> = tools.tester.iter().chain([&solver.command]).cloned().collect();
        let (directory, solver) = (text(tools.tasks), text(&words.join(" ")));
        let judge = tools.judge.as_ref().map(|judge| text(&format!("{judge} {{task}} {{answer}}")));
        let [score, invalid] = if judge.is_some() { JUDGES_PATTERNS } else { TESTERS_PATTERNS };
        let picture = key("picture", judge.as_ref().map(|_| text(&tools.picture)), "\"vis.html\"");
        let judge = key("judge", judge, "\"tools/vis {task} {answer}\"");
        let features = key("features", tools.features.as_deref().map(text), "\"N M\"");
        let goal = self.goal.as_deref().unwrap_or("max");
        let total = if goal == "max" { "sum" } else { "relative" };
        let seconds = self.seconds.unwrap_or(USUAL_SECONDS);
        format!(
            r#"# Paths are from this file's folder, and the commands run there.
directory = {directory}
solutions = "best"      # each task's best answer, and the record of runs

[kind.ahc]
tasks = "*.txt"

# Which score is better, "max" or "min".
goal = "{goal}"
# How the contest adds up the tasks: "sum", "relative" (to the best known) or "rank".
total = "{total}"
# The limits for one task.
seconds = {seconds}
memory_mb = 1024
# over_time = "fail"    # a late answer earns nothing; by default it is marked, and still judged

# A shell runs this once before each run. The sources are saved for `runner source`.
{build}
{sources}
# It gets the task on standard input, and prints the answer.
solver = {solver}

# Without a judge, the score is read from the solver's standard error.
{judge}
score = {score}
# The tools give a wrong answer the score 0, and exit with 0.
invalid = {invalid}
# What the judge draws, for `runner show` and `runner report`.
{picture}
# Names for a task's first numbers, for --where and --by.
{features}

# For --set and `runner tune`. The solver gets each as an environment variable.
[kind.ahc.params]
# T0 = {{ default = 0.01, min = 0.001, max = 1.0, log = true }}
# STEP = {{ default = 100, min = 20, max = 600 }}
# MOVE = {{ default = "swap", values = ["swap", "shift"] }}
"#
        )
    }

    pub(super) fn remarks(&self) -> Vec<String> {
        let Self { tools, solver, goal, seconds } = self;
        let mut remarks = vec![match solver.is_found {
            true => format!("The solver is {}.", solver.sources.last().unwrap_or(&solver.command)),
            false => "There is no solver yet, so it expects main.cpp.".into(),
        }];
        remarks.extend(tools.tester.iter().map(|it| format!("It is interactive, through {it}.")));
        if !Path::new("tools").is_dir() && tools.build.is_some() {
            remarks.push("Unpack the contest's tools into the folder tools.".into());
        } else if !Path::new(tools.tasks).is_dir() {
            let make = match tools.generator.strip_prefix("tools/") {
                _ if tools.build.is_some() => "cargo run --release --bin gen".into(),
                Some(inside) => format!("./{inside}"),
                None => format!("../{}", tools.generator),
            };
            remarks.push(format!("There are no tasks yet: (cd tools && {make} seeds.txt)"));
        }
        if goal.is_none() {
            remarks
                .push("Check `goal` and `total`: it assumes that a higher score is better.".into());
        }
        if seconds.is_none() {
            remarks.push(format!("Check `seconds`: it assumes a limit of {USUAL_SECONDS}."));
        }
        remarks
    }
}

/// The key's line, or one that is commented out.
fn key(name: &str, value: Option<String>, example: &str) -> String {
    value.map_or(format!("# {name} = {example}"), |value| format!("{name} = {value}"))
}
