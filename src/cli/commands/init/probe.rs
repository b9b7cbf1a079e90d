//! Runs the tools and the solver for `init`, and collects what the user is told about them.

use std::fs;
use std::path::{self, Path};
use std::time::Duration;

use crate::base::{decode, printable};
use crate::cli::render::output;
use crate::config::Media;
use crate::process::{Cause, Child, Exit, Launch};
use crate::program::{
    self, Build, CommandLine, Parameters, Scratch, Tester, Values, ending_of, last_error,
};
use crate::solve::Cancel;

/// A solver that no contest accepts. It reads on, so that the tester meets no closed pipe.
const WRONG_SOLVER: &str = r#"sh -c "yes '?!' | head -n 1000; exec cat > /dev/null""#;
const TOOL_LIMIT: Duration = Duration::from_secs(20);
const MEMORY_LIMIT: u64 = 2 << 30;

/// A task's name and content.
pub(super) type Task = (String, Vec<u8>);

/// The user's solver, as the keys of these names give it.
pub(super) struct Solver {
    pub(super) build: Option<String>,
    pub(super) command: String,
    pub(super) sources: Vec<String>,
    /// False if it is still to be written.
    pub(super) is_found: bool,
}

/// What a tool printed.
#[derive(Default)]
pub(super) struct ToolOutput {
    pub(super) output: String,
    pub(super) errors: String,
    pub(super) has_succeeded: bool,
    /// The picture that it wrote.
    pub(super) picture: Option<String>,
}

impl From<&Exit> for ToolOutput {
    fn from(exit: &Exit) -> Self {
        let (output, errors) = (decode(&exit.output), decode(&exit.errors));
        Self { output, errors, has_succeeded: exit.cause == Cause::Exited(0), picture: None }
    }
}

pub(super) struct Probe<'a> {
    pub(super) remarks: Vec<String>,
    /// The contest's, for a solver.
    limit: Duration,
    cancel: &'a Cancel,
}

impl<'a> Probe<'a> {
    pub(super) fn new(limit: Duration, cancel: &'a Cancel) -> Self {
        Self { remarks: Vec::new(), limit, cancel }
    }

    pub(super) fn remark(&mut self, text: impl Into<String>) {
        self.remarks.push(text.into());
    }

    /// Returns whether it succeeded. A failure's output is shown.
    pub(super) fn build(&self, script: &str) -> bool {
        let Ok(build) = Build::new(script, ".".as_ref()) else { return false };
        let built =
            program::build(Some(&build), &[], self.cancel, &|it| output::note(printable(it)));
        built.map_err(|error| output::fail(&error)).is_ok()
    }

    /// Runs a tool in `folder`, with no time limit.
    pub(super) fn run(&self, words: &[&str], folder: &str) -> Result<Exit, String> {
        self.wait(&launch(words, folder.as_ref()))
    }

    /// What a judge says of an answer. It runs in an empty folder, where its picture is found.
    pub(super) fn judge(
        &self,
        judge: &str,
        task: &Task,
        answer: &[u8],
    ) -> Result<ToolOutput, String> {
        let prepare = || {
            let scratch = Scratch::new(task.0.as_ref(), &task.1, None)?;
            scratch.write(&scratch.answer(), answer).map(|()| scratch)
        };
        let scratch = prepare().map_err(|error| error.to_string())?;
        let (task, answer) = (scratch.task(), scratch.answer());
        let folder = task.with_file_name("");
        let words = [judge, &task.to_string_lossy(), &answer.to_string_lossy()];
        let program = path::absolute(judge).map_err(|cause| cause.to_string())?.into();
        let launch = Launch { program, time_limit: Some(TOOL_LIMIT), ..launch(&words, &folder) };
        let said = ToolOutput::from(&self.wait(&launch)?);
        let written = fs::read_dir(&folder).into_iter().flatten().flatten();
        let written = written.filter_map(|entry| entry.file_name().into_string().ok());
        Ok(ToolOutput {
            picture: written.filter(|it| Media::of(it.as_ref()).is_some()).min(),
            ..said
        })
    }

    /// What a tester says of a wrong answer. Fails unless it starts the solver.
    pub(super) fn wrong_answer(&self, tester: &str, task: &Task) -> Result<ToolOutput, String> {
        self.solve(WRONG_SOLVER, Some(tester), task).map(|(_, said)| said)
    }

    /// Builds the user's solver, and returns what it or its tester printed if it ended well.
    pub(super) fn solvers_answer(
        &mut self,
        solver: &Solver,
        tester: Option<&str>,
        task: &Task,
    ) -> Option<ToolOutput> {
        if !solver.is_found {
            return None;
        } else if solver.build.as_ref().is_some_and(|script| !self.build(script)) {
            self.remark("The solver does not build, so it was not tried.");
            return None;
        }
        let failure = match self.solve(&solver.command, tester, task) {
            Ok((exit, said)) if exit.cause == Cause::Exited(0) => return Some(said),
            Ok((exit, _)) => format!("{}{}", ending_of(exit.cause), last_error(&exit)),
            Err(cause) => format!("could not be tried: {cause}"),
        };
        self.remark(format!("On {} the solver {failure}.", task.0));
        None
    }

    /// The solver's exit, and what it or its tester printed.
    fn solve(
        &self,
        solver: &str,
        tester: Option<&str>,
        task: &Task,
    ) -> Result<(Exit, ToolOutput), String> {
        let scratch = &Scratch::new(task.0.as_ref(), &task.1, None).map_err(|it| it.to_string())?;
        let values = Values { scratch, seed: 0, limit: self.limit, parameters: &Parameters::new() };
        let launch = Launch {
            // Allow more than the contest's limit, since that may be only a guess.
            time_limit: Some(2 * self.limit + Duration::from_secs(3)),
            memory_limit: Some(MEMORY_LIMIT),
            stack_limit: Some(MEMORY_LIMIT / 2),
            ..CommandLine::parse(solver, None)?.launch(&values)
        };
        let Some(tester) = tester else {
            return self.wait(&launch).map(|exit| (exit.clone(), ToolOutput::from(&exit)));
        };
        let tester = Tester { command: CommandLine::parse(tester, None)?, limit: TOOL_LIMIT };
        let mut tested =
            tester.spawn(&values, launch, &Child::spawn).map_err(|it| it.to_string())?;
        while !self.cancel.is_cancelled()
            && !tested.has_ended(Duration::from_millis(20)).map_err(|it| it.to_string())?
        {}
        match tested.finish() {
            (exit, tester) if tester.has_started_solver => {
                Ok((exit, ToolOutput::from(&tester.exit)))
            }
            (_, tester) => {
                Err(format!("it starts no solver{}", program::last_message(&tester.exit)))
            }
        }
    }

    fn wait(&self, launch: &Launch) -> Result<Exit, String> {
        let child = Child::spawn(launch).map_err(|cause| cause.to_string())?;
        Ok(child.wait(|| self.cancel.is_cancelled()))
    }
}

fn launch(words: &[&str], folder: &Path) -> Launch {
    let arguments = words[1..].iter().map(Into::into).collect();
    Launch { program: words[0].into(), arguments, folder: Some(folder.into()), ..Launch::default() }
}
