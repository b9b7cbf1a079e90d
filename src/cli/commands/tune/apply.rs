//! `--apply`: makes a tuning's values the defaults in `runner.toml`.
//!
//! A past tuning that had another `goal` is never applied.

use std::path::PathBuf;

use serde::Serialize;

use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::flags::place::Place;
use crate::cli::render::output::{self, Style};
use crate::config::{Domain, NewDefault, write_defaults};
use crate::program::Parameters;
use crate::results::TuningOutcome;
use crate::store::{Extent, Run, Searched, Tuned, TuningStart};
use crate::tasks::Kinds;

/// What was done to the file. As JSON, it is a line of its own.
#[derive(Serialize)]
#[serde(tag = "type", rename = "applied")]
pub(super) struct Applied {
    id: String,
    config: String,
    /// The defaults that have changed.
    params: Parameters,
    #[serde(skip)]
    words: String,
}

impl Applied {
    pub(super) fn print(&self, style: Style) -> Result<(), Error> {
        if !style.quiet {
            output::note(printable(&self.words));
        }
        if style.json { output::json(self) } else { Ok(()) }
    }
}

/// Where a tuning's parameters are declared.
pub(super) struct Target {
    pub(super) config: PathBuf,
    pub(super) kind: String,
}

/// Applies the latest finished tuning. The user has seen its outcome, so a best guess counts too.
pub(super) fn latest(place: &Place, kinds: &Kinds, style: Style) -> Result<Exit, Error> {
    let folder = place.find_all()?;
    for run in folder.history().runs.into_iter().rev().filter(Run::is_on_this_folder) {
        let Some(start) = &run.start.tuning else { continue };
        let log = TuningOutcome::read(&run, start, &folder).map_err(Error::before_start)?;
        if log.had_other_goal {
            let cause =
                "the latest tuning had another `goal`, so its values are no guide; tune again";
            return Err(Error::cannot_start(format_args!("--apply: {cause}")));
        }
        let Some(tuned) = log.tuned.filter(|tuned| tuned.failed < tuned.runs) else { continue };
        let is_tuned = |name: &str| log.trials.iter().any(|trial| trial.task == name);
        let Some(task) = folder.tasks.iter().find(|task| is_tuned(&task.name)) else { continue };
        let target = Target { config: kinds.config.clone(), kind: task.kind.name().into() };
        let is_wanted = tuned.params == tuned.challenger;
        let applied = apply(&target, (&run.start.id, start, &tuned), is_wanted);
        return applied.map_err(Error::before_start)?.print(style).map(|()| Exit::Done);
    }
    Err(Error::cannot_start(
        "--apply: no tuning of these tasks has finished; start one with --runs, --hours or --until",
    ))
}

/// Writes the tuned values if they are wanted.
pub(super) fn apply(
    Target { config, kind }: &Target,
    (id, start, tuned): (&str, &TuningStart, &Tuned),
    is_wanted: bool,
) -> Result<Applied, Error> {
    let mut params = tuned.texts();
    let new = |Searched { name, default, extent, solver }: &Searched| {
        let old_domain = match extent.clone() {
            Extent::Range { min, max, log, whole } => {
                Domain::Range { min, max, is_log: log, is_whole: whole }
            }
            Extent::Choice { values } => Domain::Choice(values),
        };
        let value = params.get(name)?.clone();
        let (name, solver, old_default) = (name.clone(), solver.clone(), default.clone());
        Some(NewDefault { name, solver, value, old_default, old_domain })
    };
    let defaults: Vec<_> = start.parameters.iter().filter_map(new).collect();
    let changed = match is_wanted {
        true => {
            write_defaults(config, kind, &defaults).map_err(|it| it.with("nothing was applied"))?
        }
        false => Vec::new(),
    };
    params.retain(|name, _| changed.contains(name));
    let config = config.display().to_string();
    let (names, is_guess) =
        (changed.join(", "), tuned.params == tuned.challenger && !tuned.gain_shown);
    let words = match (is_wanted, changed.is_empty(), is_guess) {
        (false, _, true) => format!(
            "{config} is unchanged, as no gain is shown; `runner tune --apply` writes the best guess."
        ),
        (false, _, false) => format!("{config} is unchanged: the tuning {id} keeps the defaults."),
        (true, true, _) => format!("{config} already has the values of the tuning {id}."),
        (true, false, true) => format!(
            "Wrote {names} to {config}: the best guess of the tuning {id}, which showed no gain."
        ),
        (true, false, false) => format!("Wrote {names} to {config}, from the tuning {id}."),
    };
    Ok(Applied { id: id.into(), config, params, words })
}
