//! `--set NAME=A,B`: a run for each combination of the values, and then their ranking.

use std::collections::BTreeMap;

use serde_json::json;

use crate::base::{Error, printable};
use crate::batch::{Options, Prepared, Summary};
use crate::cli::exit::Exit;
use crate::cli::render::output::{self, Style};
use crate::cli::render::own_result;
use crate::cli::render::watch;
use crate::cli::signals::Interrupt;
use crate::report::totals::{Field, Totals};
use crate::tasks::Parameters;

/// One setting's run.
struct Entrant {
    name: String,
    parameters: Parameters,
    summary: Summary,
}

/// All runs have the same seeds, and none starts from another's answers.
pub(crate) fn run(
    options: &Options,
    settings: &[Parameters],
    style: Style,
    interrupt: &Interrupt,
) -> Result<Exit, Error> {
    let (mut entrants, mut exit) = (Vec::new(), Exit::Done);
    for (place, parameters) in settings.iter().enumerate() {
        let name = name_for(options, parameters, settings);
        if !style.quiet {
            output::note(format_args!(
                "\nSetting {} of {}: {}",
                place + 1,
                settings.len(),
                printable(&name)
            ));
        }
        let mut options = Options { name: Some(name.clone()), fresh: true, ..options.clone() };
        options.effort.parameters = parameters.clone();
        match watch::run_to_summary(Prepared::new(options)?, style, interrupt)? {
            (ended @ (Exit::Done | Exit::Failed), Some(summary)) if summary.given_up.is_none() => {
                exit = if ended == Exit::Done { exit } else { ended };
                entrants.push(Entrant { name, parameters: parameters.clone(), summary });
            }
            // The output may be what is blocked, and the finished runs are in the history.
            (ended, _) => return Ok(ended),
        }
    }
    print_ranking(&entrants, style).map(|()| exit)
}

/// The run's own name, and the values in which the settings differ.
fn name_for(options: &Options, own: &Parameters, all: &[Parameters]) -> String {
    let varied = own.iter().filter(|&(name, value)| all.iter().any(|other| other[name] != *value));
    let parts = options.name.iter().cloned().chain(varied.map(|(name, it)| format!("{name}={it}")));
    parts.collect::<Vec<_>>().join(",")
}

fn print_ranking(entrants: &[Entrant], style: Style) -> Result<(), Error> {
    let mut field = Field::default();
    entrants.iter().for_each(|it| field.enter(&it.summary.id, it.summary.attempts()));
    let mut kinds: BTreeMap<String, Vec<(&Entrant, Totals)>> = BTreeMap::new();
    for entrant @ Entrant { summary, .. } in entrants {
        for totals in Totals::of(&summary.id, summary.attempts(), &field, &summary.formulas) {
            kinds.entry(totals.kind.clone()).or_default().push((entrant, totals));
        }
    }
    for (kind, mut ranking) in kinds {
        ranking.sort_by(|(_, one), (_, other)| one.against(other));
        if style.json {
            for (place, (Entrant { name, parameters, summary }, totals)) in (1..).zip(&ranking) {
                output::json(&json!({
                    "type": "ranking", "place": place, "run": summary.id, "name": name,
                    "params": parameters, "totals": totals,
                }))?;
            }
        } else if !style.quiet {
            output::line(format_args!("\nThe settings on {}, best first:", printable(&kind)))?;
            output::line(table(&ranking))?;
        }
    }
    Ok(())
}

fn table(ranking: &[(&Entrant, Totals)]) -> String {
    let rows = (1..).zip(ranking).map(|(place, (entrant, totals)): (usize, _)| {
        let (total, slowest) =
            (own_result::total(totals), format!("{:.3} s", totals.slowest_seconds));
        vec![place.to_string(), entrant.name.clone(), total, own_result::verdicts(totals), slowest]
    });
    output::table(&[">place", "run", ">total", "verdicts", ">slowest"], rows)
}
