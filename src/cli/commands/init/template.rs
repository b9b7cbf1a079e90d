//! The text of a new `runner.toml`, and what its user must still check.

use std::ops::Range;

use super::language::Contest;
use super::pahcer::Pahcer;
use super::probe::Solver;

pub(super) const UNTRIED: &str =
    "The keys for the tools are assumed. Once they work, delete runner.toml and run init again.";

/// The keys that depend on the contest's tools.
pub(super) struct Tools {
    pub(super) kind: &'static str,
    /// Their folder.
    pub(super) tasks: String,
    pub(super) build: Option<String>,
    pub(super) generator: Option<String>,
    pub(super) tester: Option<String>,
    pub(super) judge: Option<String>,
    pub(super) score: String,
    pub(super) invalid: String,
    pub(super) picture: Option<String>,
    pub(super) features: Option<String>,
    pub(super) goal: Option<String>,
    /// The tasks to write, where a task is only its seed.
    pub(super) seeds: Option<Range<u64>>,
}

pub(super) struct Choices {
    pub(super) contest: Contest,
    pub(super) tools: Tools,
    pub(super) solver: Solver,
    pub(super) pahcer: Pahcer,
    /// None if neither a flag nor a file gives the goal.
    pub(super) goal: Option<String>,
    pub(super) seconds: Option<f64>,
}

impl Choices {
    pub(super) fn text(&self) -> String {
        let Self { contest, tools, solver, pahcer, .. } = self;
        let text = |value: &str| toml::Value::from(value).to_string();
        let optional = |name, value: &Option<String>, example| {
            key(name, value.as_deref().map(text), &text(example))
        };
        let (kind, directory) = (tools.kind, text(&tools.tasks));
        let range = pahcer.seeds.as_ref().filter(|_| tools.seeds.is_none());
        let range = optional("range", &range.map(|seeds| format!("{seeds:?}")), "0..100");
        let cores = key("cores", pahcer.cores.map(|cores| cores.to_string()), "8");
        let steps: Vec<_> = tools.build.iter().chain(&solver.build).cloned().collect();
        let build = optional("build", &(!steps.is_empty()).then(|| steps.join(" && ")), "make");
        let sources = toml::Value::from(solver.sources.clone()).to_string();
        let sources =
            key("sources", (!solver.sources.is_empty()).then_some(sources), "[\"main.cpp\"]");
        let solver = text(&solver.command);
        let tester = optional("tester", &tools.tester, "tools/tester");
        let generator = optional("generator", &tools.generator, "tools/gen {seeds}");
        let judge = optional("judge", &tools.judge, "tools/vis {task} {answer}");
        // The patterns have no quote in them.
        let (score, invalid) = (&tools.score, &tools.invalid);
        let picture = optional("picture", &tools.picture, "vis.html");
        let features = optional("features", &tools.features, "N M");
        let goal = self.goal.as_deref().unwrap_or("max");
        let total = if goal == "max" && *contest == Contest::Atcoder { "sum" } else { "relative" };
        let seconds = self.seconds.unwrap_or(contest.usual_seconds());
        format!(
            r#"# Paths are from this file's folder, and the commands run there.
directory = {directory}
solutions = "best"      # each task's best answer, and the record of runs
# Which tasks a run takes, with the end excluded, and how many at once.
{range}
{cores}

[kind.{kind}]
tasks = "*.txt"

# Which score is better, "max" or "min".
goal = "{goal}"
# How the contest adds up the tasks: "sum", "relative" (to the best known) or "rank".
total = "{total}"
# The limits for one task.
seconds = {seconds}
memory_mb = 1024
# over_time = "fail"    # a late answer earns nothing; by default it is marked, and still judged
# on_failure = "run"    # one failed task voids the run, as in AtCoder's short contests

# A shell runs this once before each run. The sources are saved for `runner source`.
{build}
{sources}
# It gets the task on standard input, and prints the answer.
solver = {solver}
# It starts the solver, and talks to it.
{tester}
# For `runner generate {kind} --seeds 0..2000`. Without it, a task is only its seed.
{generator}

# Without a judge, the score is read from what the tester or the solver prints.
{judge}
score = '{score}'
# What the tools print for a wrong answer, though they exit with 0.
invalid = '{invalid}'
# What the judge draws, for `runner show` and `runner report`.
{picture}
# Names for a task's first numbers, for --where and --by.
{features}

# For --set and `runner tune`. The solver gets each as an environment variable.
[kind.{kind}.params]
# T0 = {{ default = 0.01, min = 0.001, max = 1.0, log = true }}
# STEP = {{ default = 100, min = 20, max = 600 }}
# MOVE = {{ default = "swap", values = ["swap", "shift"] }}
"#
        )
    }

    /// The assumptions that the user must check against the problem statement.
    pub(super) fn assumptions(&self) -> Vec<String> {
        let goal = "Check `goal` and `total`: it assumes that a higher score is better.".to_owned();
        let limit = self.contest.usual_seconds();
        let seconds = format!("Check `seconds`: it assumes a limit of {limit}.");
        let assumed =
            [self.goal.is_none().then_some(goal), self.seconds.is_none().then_some(seconds)];
        assumed.into_iter().flatten().collect()
    }
}

/// The key's line, or one that is commented out.
fn key(name: &str, value: Option<String>, example: &str) -> String {
    value.map_or(format!("# {name} = {example}"), |value| format!("{name} = {value}"))
}
