//! Checks the features of `tune --by`, and finds their values before the first run.

use super::run::Prepared;
use crate::base::{Error, Expression};
use crate::store::{Extent, TuningStart};
use crate::tasks::{Quantity, number_in};

/// The regression has columns for each parameter, feature and form, and its time is cubic.
const MOST_FEATURES: usize = 4;
/// In characters, so that a result that uses every feature is still a valid expression.
const LONGEST: usize = 150;
const HOW_TO_REPORT: &str = "a feature on a [DATA] line is known once `runner` has run the task";

/// Checks the features of `--by`, and adds them to those from which parameters are computed.
pub(super) fn add(prepared: &mut Prepared, start: &TuningStart) -> Result<(), Error> {
    let refuse = |cause: &str| Err(Error::cannot_start(format_args!("--by: {cause}")));
    let has_range = start.parameters.iter().any(|it| matches!(it.extent, Extent::Range { .. }));
    if start.by.is_empty() {
        return Ok(());
    } else if !has_range {
        return refuse(
            "only a parameter with a min and a max can be an expression, and none is tuned",
        );
    } else if start.by.len() > MOST_FEATURES {
        return refuse(&format!("over the limit of {MOST_FEATURES} features"));
    }
    let Prepared { folder, features, .. } = prepared;
    for text in &start.by {
        let found = folder.features(&[&Quantity::new(text)], "--by");
        let expression: Expression = match text.parse() {
            Ok(_) if text.chars().count() > LONGEST => {
                return refuse(&format!("a feature may have at most {LONGEST} characters"));
            }
            Ok(expression) => expression,
            Err(cause) => return refuse(&cause),
        };
        let mut values = Vec::new();
        let found =
            found.map_err(|it| Error::cannot_start(format_args!("{it} ({HOW_TO_REPORT})")))?;
        for ((file, known), found) in folder.tasks.iter().zip(&mut *features).zip(found) {
            // A task that cannot be read is reported when it is run.
            let Some(found) = found else { continue };
            let Some(value) = expression.value(|name| number_in(found.get(name)?)) else {
                let missing = expression.names().find(|name| !found.contains_key(*name));
                let task = &file.name;
                return refuse(&match missing {
                    None => format!("`{text}` is no finite number on {task}"),
                    Some(_) if found.contains_key(text) => {
                        format!("`{text}` cannot stand in an expression; use letters, digits and _")
                    }
                    Some(name) => format!("{task} has no feature `{name}`; {HOW_TO_REPORT}"),
                });
            };
            values.push(value);
            known.extend(found);
        }
        if values.iter().all(|&value| value == values[0]) {
            let cause =
                format!("--by: `{text}` is the same on every task, so nothing depends on it");
            folder.store.warn(Error::failed(cause));
        }
    }
    Ok(())
}
