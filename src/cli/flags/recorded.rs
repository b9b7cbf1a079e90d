//! Finds a recorded run, and one of its trials, by what the user has typed.

use crate::base::Error;
use crate::results::runs_named;
use crate::store::{COMMANDS_WITH_OUTPUTS, Output, Run, TrialRecord};
use crate::tasks::{Folder, TaskFile};

/// Which of a run's trials on a task is meant. By default it is the best, or the first seed.
#[derive(clap::Args, Clone, Copy)]
pub(crate) struct TrialChoice {
    /// Of a run with --repeat, the N-th seed, from 1
    #[arg(long, value_name = "N", requires = "run", value_parser = clap::value_parser!(u64).range(1..))]
    repeat: Option<u64>,
    /// The first trial that failed, where the task had several
    #[arg(long, requires = "run", conflicts_with = "repeat")]
    failed: bool,
}

/// One trial of a recorded run, with what it wrote.
pub(crate) struct RecordedTrial {
    pub(crate) run: Run,
    output: Output,
}

impl RecordedTrial {
    pub(crate) fn trial(&self) -> &TrialRecord {
        &self.output.trial
    }

    pub(crate) fn log(&self) -> Result<Vec<u8>, Error> {
        self.run
            .content(self.output.log)?
            .ok_or_else(|| self.lack("log", "there was no room for it"))
    }

    pub(crate) fn answer(&self) -> Result<Vec<u8>, Error> {
        let answer =
            self.output.answer.ok_or_else(|| self.lack("answer", "the solver wrote none"))?;
        self.run.content(answer)?.ok_or_else(|| self.lack("answer", "there was no room for it"))
    }

    fn lack(&self, what: &str, why: &str) -> Error {
        let (run, task) = (&self.run.start.id, &self.trial().task);
        Error::failed(format_args!("{run} has no {what} for {task}: {why}"))
    }
}

/// Of runs that share a name, as shards do, the latest that tried the task counts.
pub(crate) fn trial_of(
    folder: &Folder,
    name: &str,
    task: &TaskFile,
    which: TrialChoice,
) -> Result<RecordedTrial, Error> {
    let (history, task) = (folder.history(), &task.name);
    for run in runs_named(&history, name)? {
        let outputs = run.outputs(task)?;
        if outputs.is_empty() {
            if run.result_for(task)?.is_none() {
                continue;
            }
            return Err(Error::failed(format_args!(
                "nothing that {name} wrote on {task} is kept; the last {COMMANDS_WITH_OUTPUTS} commands keep \
                 what their solvers wrote, as far as there is room"
            )));
        }
        let is_meant = |Output { trial, .. }: &Output| match which.repeat {
            Some(number) => trial.round.unwrap_or(0) == number - 1,
            None => !which.failed || trial.failure.is_some(),
        };
        let output = outputs.into_iter().find(is_meant).ok_or_else(|| {
            let sort = which.repeat.map_or("failed trial".into(), |it| format!("seed number {it}"));
            Error::failed(format_args!("{name} has no {sort} on {task}"))
        })?;
        return Ok(RecordedTrial { run: run.clone(), output });
    }
    Err(Error::failed(format_args!("{name} has not tried {task}")))
}
