//! Finds a recorded run, and one of its trials, by what the user has typed.

use crate::base::{Error, suggestion};
use crate::store::{History, Pack, Packed, RUNS_WITH_PACKS, Run, TrialRecord};
use crate::tasks::{Folder, TaskFile};

/// Which of a run's trials on a task is meant. By default it is the best, or the first seed.
#[derive(clap::Args, Clone, Copy)]
pub(crate) struct Which {
    /// Of a run with --repeat, the N-th seed, from 1
    #[arg(long, value_name = "N", requires = "run", value_parser = clap::value_parser!(u64).range(1..))]
    repeat: Option<u64>,
    /// The first trial that failed, where the task had several
    #[arg(long, requires = "run", conflicts_with = "repeat")]
    failed: bool,
}

pub(crate) struct Recorded {
    /// The run's id.
    pub(crate) run: String,
    pack: Pack,
    packed: Packed,
}

impl Recorded {
    pub(crate) fn trial(&self) -> &TrialRecord {
        &self.packed.trial
    }

    pub(crate) fn log(&self) -> Result<Vec<u8>, Error> {
        self.pack.log(&self.packed)
    }

    pub(crate) fn answer(&self) -> Result<Vec<u8>, Error> {
        let TrialRecord { task, own, .. } = self.trial();
        let why = if own.is_some() { "there was no room for it" } else { "the solver wrote none" };
        let lack = || Error::failed(format_args!("{} has no answer to {task}: {why}", self.run));
        self.pack.answer(&self.packed)?.ok_or_else(lack)
    }
}

/// The runs with this name or id, or the last one; the latest first.
pub(crate) fn runs_named<'a>(history: &'a History, name: &str) -> Result<Vec<&'a Run>, Error> {
    let (runs, name) = (history.runs.iter().rev(), name.strip_prefix("run:").unwrap_or(name));
    let named: Vec<_> =
        runs.clone().filter(|it| it.label() == name || it.start.id == name).collect();
    let advice = match history.runs.iter().rfind(|run| run.start.tuning.is_none()) {
        _ if !named.is_empty() => return Ok(named),
        Some(last) if name == "last" => return Ok(vec![last]),
        Some(_) => suggestion(name, ["last"].into_iter().chain(runs.map(Run::label).take(8))),
        None => "there are no runs on record".into(),
    };
    Err(Error::cannot_start(format_args!("no run is named {name}; {advice}")))
}

/// Of runs that share a name, as shards do, the latest that tried the task counts.
pub(crate) fn trial_of(
    folder: &Folder,
    name: &str,
    task: &TaskFile,
    which: Which,
) -> Result<Recorded, Error> {
    let (history, task) = (folder.history(), &task.name);
    for run in runs_named(&history, name)? {
        let pack = Pack::of(run)?.filter(|pack| pack.trials(task).next().is_some());
        let Some(pack) = pack else {
            if run.result_for(task)?.is_none() {
                continue;
            }
            return Err(Error::failed(format_args!(
                "nothing that {name} wrote on {task} is kept; the last {RUNS_WITH_PACKS} runs keep \
                 what their solvers wrote, as far as there is room"
            )));
        };
        let is_meant = |Packed { trial, .. }: &&Packed| match which.repeat {
            Some(number) => trial.round.unwrap_or(0) == number - 1,
            None => !which.failed || trial.failure.is_some(),
        };
        let packed = pack.trials(task).find(is_meant).cloned().ok_or_else(|| {
            let sort = which.repeat.map_or("failed trial".into(), |it| format!("seed number {it}"));
            Error::failed(format_args!("{name} has no {sort} on {task}"))
        })?;
        return Ok(Recorded { run: run.start.id.clone(), pack, packed });
    }
    Err(Error::failed(format_args!("{name} has not tried {task}")))
}
