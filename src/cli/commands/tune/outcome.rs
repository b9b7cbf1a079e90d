//! Prints the result of a tuning, in words or as JSON.

use serde::Serialize;
use serde_json::Value;

use super::apply::{Target, apply};
use super::code;
use crate::base::{Error, printable};
use crate::batch::TuningSummary;
use crate::cli::exit::Exit;
use crate::cli::render::output::{self, Style};
use crate::cli::render::words::{counted, span};
use crate::solve::Formula;
use crate::store::{Extent, RaceResult, Searched, Tuned, TuningStart};

/// A value within this fraction of a range's end gets a warning, since the best value may lie
/// outside the range.
const NEAR_THE_END: f64 = 0.01;

#[derive(Serialize)]
struct JsonLine<'a> {
    r#type: &'static str,
    #[serde(flatten)]
    tuned: &'a Tuned,
    id: &'a str,
    formula: Formula,
    seconds: f64,
    new: usize,
    improved: usize,
}

/// Errors are printed here too, as standard error may be what is blocked. With a `target`, a gain
/// that is shown is applied before anything is printed.
pub(super) fn print(
    start: &TuningStart,
    ended: Result<TuningSummary, Error>,
    target: Option<&Target>,
    style: Style,
) -> Exit {
    let printed = ended.and_then(|ended| {
        let TuningSummary { tuned, summary } = &ended;
        summary.given_up.clone().map_or(Ok(()), Err)?;
        let applied = (target.filter(|_| !summary.cancelled))
            .map(|target| apply(target, (&summary.id, start, tuned), tuned.gain_shown));
        let tell = || applied.iter().flatten().try_for_each(|applied| applied.print(style));
        if style.json {
            tell()?;
            output::json(&JsonLine {
                r#type: if summary.cancelled { "stopped" } else { "tuned" },
                tuned,
                id: &summary.id,
                formula: start.formula,
                seconds: summary.elapsed.as_secs_f64(),
                new: summary.new_answers(),
                improved: summary.improved(),
            })?;
        } else if summary.cancelled {
            let (runs, set) = (counted(tuned.runs, "run"), printable(&tuned.set));
            output::line(format_args!(
                "Stopped after {runs}; the same command carries on. So far: {set}"
            ))?;
        } else {
            if !style.quiet {
                output::line(words(start, &ended))?;
            }
            output::line(printable(&tuned.set))?;
            tell()?;
        }
        applied.transpose()?;
        Ok(Exit::failed_if(!summary.unreadable.is_empty()))
    });
    printed.unwrap_or_else(|error| output::fail(&error))
}

fn words(start: &TuningStart, TuningSummary { tuned, summary }: &TuningSummary) -> String {
    let (runs, took) = (counted(tuned.runs, "run"), span(summary.elapsed));
    let better = counted(summary.new_answers() + summary.improved(), "better answer");
    let rows = start.parameters.iter().map(|parameter| {
        let (value, share) =
            (&tuned.challenger[&parameter.name], tuned.importance[&parameter.name]);
        vec![
            parameter.name.clone(),
            parameter.default.clone(),
            Tuned::text_of(value),
            if share > 0.0 { format!("{:.0}%", share * 100.0) } else { "none seen".into() },
            if share > 0.0 && is_at_an_end(parameter, value) {
                "at the end of its range"
            } else {
                ""
            }
            .into(),
        ]
    });
    let table = output::table(&["parameter", ">default", ">best found", ">importance", ""], rows);
    let race =
        tuned.race.as_ref().map_or("There was no race: the runs were too few.".into(), |race| {
            describe(race, start.formula)
        });
    let advice = match (tuned.gain_shown, tuned.params == tuned.challenger) {
        (true, _) => "It beats the defaults. Use:",
        (false, true) => "No gain is shown; more runs would tell. The search's best guess is:",
        (false, false) => "No gain is shown. Keep the defaults:",
    };
    let code = match !start.by.is_empty() && tuned.params == tuned.challenger {
        true => code::blocks(&start.parameters, &tuned.texts()) + "\n\n",
        false => String::new(),
    };
    format!(
        "\n{runs} in {took}, {} failed; {better} kept.\n\n{table}\n\n{code}{race}\n{advice}",
        tuned.failed
    )
}

fn describe(race: &RaceResult, formula: Formula) -> String {
    let percent = |share: f64| {
        // Show at least two digits of even a tiny gain, since one may decide a contest.
        let decimals = (1.0 - (100.0 * race.gain.abs()).log10().floor()).clamp(2.0, 8.0);
        format!("{:+.*}%", if race.gain == 0.0 { 2 } else { decimals as usize }, share * 100.0)
    };
    let total = match formula {
        Formula::Relative | Formula::Points => "in relative score",
        Formula::Sum => "in the sum of scores",
        Formula::Rank => "in wins less losses",
    };
    let interval = race.interval.map_or("too few differ for an interval".into(), |[low, high]| {
        format!("{:.0}% interval {} to {}", race.confidence * 100.0, percent(low), percent(high))
    });
    let (pairs, gain) = (counted(race.pairs, "pair"), percent(race.gain));
    let on = if race.unseen_tasks {
        "tasks that the search never ran"
    } else {
        "new seeds of the same tasks"
    };
    format!("Its gain over the defaults, in {pairs} of runs on {on}: {gain} {total} ({interval}).")
}

fn is_at_an_end(parameter: &Searched, value: &Value) -> bool {
    let (Extent::Range { .. }, Some(value)) = (&parameter.extent, value.as_f64()) else {
        return false;
    };
    !(NEAR_THE_END..=1.0 - NEAR_THE_END).contains(&parameter.dimension().position(value))
}
