//! The shell command that repeats one trial of a run.
//!
//! Every value is quoted for the shell. A new flag that affects a trial's result must be added
//! here.

use std::path::Path;

use super::context::Job;
use crate::base::folder_of;
use crate::batch::options::Options;
use crate::plan::Trial;
use crate::solve::price;

/// The command that repeats this trial. It must be run in the folder in which the run was started.
pub(super) fn repeat_command(job: &Job, trial: &Trial) -> String {
    let (options, task) = (job.options, &job.folder.tasks[trial.task]);
    let Options { selection, effort, .. } = options;
    let text = |path: &Path| path.to_string_lossy().into_owned();
    // A limit such as two seconds is not an exact decimal number of minutes.
    let limit = match trial.limit.as_micros().max(1) {
        micros if micros % 60_000_000 == 0 => ("--minutes", micros as f64 / 60e6),
        micros => ("--seconds", micros as f64 / 1e6),
    };
    let flags = [
        ("--problem-file", Some(text(&task.path))),
        ("--solutions", selection.solutions.as_ref().map(|_| text(folder_of(task.slot.path())))),
        ("--config", selection.config.as_deref().map(text)),
        ("--solver", job.solvers.list[trial.solver].name.clone().or(options.solver.clone())),
        ("--strategy", Some(effort.strategy.clone()).filter(|name| name != "auto")),
        ("--seed", Some(effort.seed.wrapping_add(trial.round).to_string())),
        (limit.0, Some(limit.1.to_string())),
        ("--work", effort.work.map(|units| units.to_string())),
        ("--memory-mb", effort.memory_limit.map(|bytes| (bytes >> 20).to_string())),
        ("--cores", Some("1".into())),
        ("--coins", trial.variant.as_ref().map(|it| price(task.kind.items(), it).to_string())),
    ];
    let mut parameters = options.parameters(trial.run).clone();
    parameters.extend(trial.parameters.clone());
    let settings =
        parameters.iter().map(|(name, value)| ("--set", Some(format!("{name}={value}"))));
    let flags: Vec<_> = flags.into_iter().chain(settings).collect();
    let mut command = String::from("runner");
    for (flag, value) in flags.iter().filter_map(|(flag, value)| Some((flag, value.as_ref()?))) {
        let joint = if value.starts_with('-') { '=' } else { ' ' };
        command += &format!(" {flag}{joint}{}", shell_words::quote(value));
    }
    command + if options.fresh { " --fresh" } else { "" }
}
