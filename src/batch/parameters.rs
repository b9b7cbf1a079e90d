//! The values that a solver gets on one task, where parameters are expressions of its features.

use std::collections::BTreeSet;

use crate::base::Error;
use crate::config::Parameter;
use crate::program::Parameters;
use crate::tasks::{Features, Folder, OpenTask, Quantity, TaskKind};

/// The declaration of the kind's parameter `name`, if this value of it is an expression.
pub(super) fn expression_of<'a>(
    kind: &'a TaskKind,
    name: &str,
    value: &str,
) -> Option<&'a Parameter> {
    kind.settings().parameters.iter().find(|it| it.name == name && it.is_expression(value))
}

/// Each task's features, or none at all if no parameter needs them. `settings` are changes to the
/// defaults. Fails unless every expression has a value on every task that can be read.
pub(super) fn features_for(
    folder: &Folder,
    settings: &[&Parameters],
) -> Result<Vec<Features>, Error> {
    let (mut all, mut seen) = (vec![Features::new(); folder.tasks.len()], BTreeSet::new());
    let mut kinds: Vec<_> = folder.tasks.iter().map(|task| &task.kind).collect();
    kinds.retain(|kind| seen.insert(kind.name()));
    for kind in kinds {
        let values: BTreeSet<_> = settings.iter().flat_map(|it| kind.parameters(it)).collect();
        for (name, value) in &values {
            let Some(parameter) = expression_of(kind, name, value) else { continue };
            let (quantity, place) = (Quantity::new(value), place_of(parameter, value));
            let found = folder.features(&[&quantity], &place)?;
            for ((file, known), found) in folder.tasks.iter().zip(&mut all).zip(found) {
                let Some(found) = found.filter(|_| file.kind.name() == kind.name()) else {
                    continue;
                };
                if quantity.number(&found).is_none() {
                    return Err(no_value(parameter, value, &file.name, &found));
                }
                known.extend(found);
            }
        }
    }
    Ok(all)
}

/// The kind's defaults with `changes`, and with each expression worked out. `known` are the
/// features that [`features_for`] found, which include those that only a solver reports.
pub(super) fn for_task(
    task: &OpenTask,
    changes: &Parameters,
    known: &Features,
) -> Result<Parameters, Error> {
    let (mut parameters, mut features) = (task.kind.parameters(changes), None);
    for (name, value) in &mut parameters {
        let Some(parameter) = expression_of(&task.kind, name, value) else { continue };
        let features: &Features = features
            .get_or_insert_with(|| known.clone().into_iter().chain(task.features()).collect());
        let number = Quantity::new(value).number(features);
        let fault = || no_value(parameter, value, &task.path.to_string_lossy(), features);
        *value = parameter.spell(number.ok_or_else(fault)?);
    }
    Ok(parameters)
}

fn place_of(parameter: &Parameter, value: &str) -> String {
    match parameter.default == value {
        true => parameter.place.clone(),
        false => format!("--set {}", parameter.name),
    }
}

fn no_value(parameter: &Parameter, value: &str, task: &str, features: &Features) -> Error {
    let used = features.iter().filter(|(name, _)| value.contains(*name));
    let used: Vec<_> = used.map(|(name, value)| format!("{name} = {value}")).collect();
    let has = if used.is_empty() { "none of its features".into() } else { used.join(", ") };
    let place = place_of(parameter, value);
    Error::cannot_start(format_args!(
        "{place}: `{value}` is no finite number on {task}, which has {has}"
    ))
}
