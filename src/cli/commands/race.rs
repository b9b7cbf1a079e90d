//! `runner race`: runs a solver against an earlier run, or settings against each other, until the
//! answer is clear.

use std::env;

use crate::base::Error;
use crate::batch::{Options, PreparedRace, RaceOptions};
use crate::cli::exit::Exit;
use crate::cli::flags::effort::EffortFlags;
use crate::cli::flags::place::Place;
use crate::cli::flags::remote::RemoteFlags;
use crate::cli::render::output::Style;
use crate::cli::render::race::RaceView;
use crate::cli::signals::Interrupt;
use crate::cli::watch;
use crate::tasks::{Kinds, Scope, Selection};

#[derive(clap::Args)]
#[command(mut_arg("assignments", |flag| flag.help("Set a parameter; with a list, A,B, the settings race each other")))]
#[command(mut_arg("seed", |flag| flag.help("The random seed [default: the earlier run's, so that each pair shares its seed]")))]
pub(crate) struct Arguments {
    /// The run to beat: a name, an id, `last` or `last~1` [default: the last pinned run, or `last`]
    run: Option<String>,
    /// A difference within this counts as none, such as 0.5% or 0.005; with 0 it never ends as `same`
    #[arg(long, value_name = "SHARE", default_value = "0.5%", value_parser = margin)]
    margin: f64,
    /// Run the earlier run's solver again on every task, instead of using its recorded results
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    effort: EffortFlags,
    /// Run this program in place of the kind's solver
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["strategy", "work"])]
    solver: Option<String>,
    /// Label the new run in the history
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Print only errors and the verdict
    #[arg(long)]
    quiet: bool,
    #[command(flatten)]
    remote: RemoteFlags,
}

/// A bare number above this is more likely meant as a percentage.
const LARGEST_PLAIN_MARGIN: f64 = 0.2;

fn margin(text: &str) -> Result<f64, String> {
    let (number, unit) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 0.01));
    match number.trim().parse::<f64>().map(|number| number * unit) {
        Ok(share) if unit == 1.0 && share > LARGEST_PLAIN_MARGIN => {
            Err(format!("that is {}%; write {text}% if you mean a percentage", share * 100.0))
        }
        Ok(share) if (0.0..1.0).contains(&share) => Ok(share),
        _ => Err("expected a share below 100%, such as 0.5% or 0.005".into()),
    }
}

pub(crate) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let Arguments { run, margin, fresh, place, effort, solver, name, quiet, remote } = arguments;
    let kinds = Kinds::load(place.config.as_deref())?;
    let settings = kinds.settings(&effort.assignments, solver.as_deref())?;
    let asked =
        RaceOptions { against: run, margin, reruns_all: fresh, is_seeded: effort.seed.is_some() };
    let interrupt = Interrupt::listen()?;
    let options = Options {
        build: interrupt.build_control(quiet),
        selection: Selection { scope: Scope::Range, ..place.selection() },
        remote: remote.options(&kinds, effort.cores())?,
        effort: effort.with(&kinds, settings[0].clone()),
        sweep: if settings.len() > 1 { settings } else { Vec::new() },
        arguments: env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect(),
        name,
        solver,
        ..Options::default()
    };
    let race = match PreparedRace::new(options, &asked) {
        Ok(race) => race,
        Err(error) => return interrupt.exit_or(error),
    };
    let view = RaceView::new(&race, margin, Style { quiet, json: place.json });
    let print = move |end: &_| view.follow(end);
    watch::while_printing(|| race.run(&interrupt.cancel), print, &interrupt).map(|(exit, _)| exit)
}
