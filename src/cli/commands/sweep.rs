//! `--set NAME=A,B`: a run for each combination of the values, and then their ranking.

use serde::Serialize;

use crate::base::{Error, printable};
use crate::batch::Summary;
use crate::cli::render::output::{self, Style};
use crate::cli::render::own_result;
use crate::program::Parameters;
use crate::results::{ALL_KINDS, Totals, rank};

/// One setting's run.
pub(super) struct Setting {
    pub(super) name: String,
    pub(super) parameters: Parameters,
    pub(super) summary: Summary,
}

#[derive(Serialize)]
struct RankingLine<'a> {
    /// `ranking` for a kind, or `grand_ranking`.
    r#type: &'static str,
    place: usize,
    run: &'a str,
    name: &'a str,
    params: &'a Parameters,
    totals: &'a Totals,
}

pub(super) fn print_ranking(settings: &[Setting], style: Style) -> Result<(), Error> {
    for ranking in rank(&settings.iter().map(|it| &it.summary.totals).collect::<Vec<_>>()) {
        let kind = &ranking[0].1.kind;
        let ranking: Vec<_> = ranking.iter().map(|&(at, totals)| (&settings[at], totals)).collect();
        if style.json {
            let r#type = if kind == ALL_KINDS { "grand_ranking" } else { "ranking" };
            for (place, (Setting { name, parameters: params, summary }, totals)) in
                (1..).zip(ranking)
            {
                output::json(&RankingLine {
                    r#type,
                    place,
                    run: &summary.id,
                    name,
                    params,
                    totals,
                })?;
            }
        } else if !style.quiet {
            output::line(format_args!("\nThe settings on {}, best first:", printable(kind)))?;
            output::line(table(&ranking))?;
        }
    }
    Ok(())
}

fn table(ranking: &[(&Setting, &Totals)]) -> String {
    let rows = (1..).zip(ranking).map(|(place, (setting, totals)): (usize, _)| {
        let (total, slowest) =
            (own_result::total(totals), format!("{:.3} s", totals.slowest_seconds));
        vec![place.to_string(), setting.name.clone(), total, own_result::verdicts(totals), slowest]
    });
    output::table(&[">place", "run", ">total", "verdicts", ">slowest"], rows)
}
