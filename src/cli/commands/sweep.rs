//! `--set NAME=A,B`: a run for each combination of the values, and then their ranking.

use std::collections::BTreeMap;

use serde_json::json;

use crate::base::{Error, printable};
use crate::batch::Summary;
use crate::cli::render::output::{self, Style};
use crate::cli::render::own_result;
use crate::program::Parameters;
use crate::report::totals::{Field, Totals};

/// One setting's run.
pub(super) struct Setting {
    pub(super) name: String,
    pub(super) parameters: Parameters,
    pub(super) summary: Summary,
}

pub(super) fn print_ranking(settings: &[Setting], style: Style) -> Result<(), Error> {
    let mut field = Field::default();
    settings.iter().for_each(|it| field.enter(&it.summary.id, it.summary.attempts()));
    let mut kinds: BTreeMap<String, Vec<(&Setting, Totals)>> = BTreeMap::new();
    for setting @ Setting { summary, .. } in settings {
        for totals in Totals::of(&summary.id, summary.attempts(), &field, &summary.formulas) {
            kinds.entry(totals.kind.clone()).or_default().push((setting, totals));
        }
    }
    for (kind, mut ranking) in kinds {
        ranking.sort_by(|(_, one), (_, other)| one.against(other));
        if style.json {
            for (place, (Setting { name, parameters, summary }, totals)) in (1..).zip(&ranking) {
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

fn table(ranking: &[(&Setting, Totals)]) -> String {
    let rows = (1..).zip(ranking).map(|(place, (setting, totals)): (usize, _)| {
        let (total, slowest) =
            (own_result::total(totals), format!("{:.3} s", totals.slowest_seconds));
        vec![place.to_string(), setting.name.clone(), total, own_result::verdicts(totals), slowest]
    });
    output::table(&[">place", "run", ">total", "verdicts", ">slowest"], rows)
}
