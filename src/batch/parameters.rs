//! Computes the parameter values that a solver gets on one task, where they are expressions of the
//! task's features.
//!
//! Every expression is checked on every task before the first trial starts.

use std::collections::{BTreeSet, HashMap};

use super::solver_choice::ChosenSolver;
use crate::base::Error;
use crate::config::Parameter;
use crate::program::Parameters;
use crate::tasks::{Features, Folder, OpenTask, Quantity};

/// The declaration of the solver's parameter `name`, if this value of it is an expression.
pub(super) fn expression_of<'a>(
    solver: &'a ChosenSolver,
    name: &str,
    value: &str,
) -> Option<&'a Parameter> {
    solver.declared().into_iter().find(|it| it.name == name && it.is_expression(value))
}

/// Each task's features, or none at all if no parameter needs them. `settings` are changes to the
/// defaults. Fails unless every expression has a value on every task that can be read.
pub(super) fn features_for(
    folder: &Folder,
    solvers: &[ChosenSolver],
    settings: &[&Parameters],
) -> Result<Vec<Features>, Error> {
    let (mut all, mut read) = (vec![Features::new(); folder.tasks.len()], HashMap::new());
    for solver in solvers {
        let expressions = |task| -> BTreeSet<_> {
            let values = settings.iter().flat_map(|changes| solver.parameters(task, changes));
            values.filter(|(name, value)| expression_of(solver, name, value).is_some()).collect()
        };
        let (usual, has_tables) = (expressions(None), !solver.kind.settings().for_tasks.is_empty());
        let tasks =
            folder.tasks.iter().enumerate().filter(|(_, it)| it.kind.name() == solver.kind.name());
        for (place, file) in tasks {
            for (name, value) in
                if has_tables { expressions(Some(&file.path)) } else { usual.clone() }
            {
                let parameter = expression_of(solver, &name, &value).expect("it is one");
                if !read.contains_key(&value) {
                    let quantity = Quantity::new(&value);
                    let features = folder.features(&[&quantity], &place_of(parameter, &value))?;
                    read.insert(value.clone(), (quantity, features));
                }
                let (quantity, features) = &read[&value];
                let Some(features) = &features[place] else { continue };
                quantity
                    .number(features)
                    .ok_or_else(|| no_value(parameter, &value, &file.name, features))?;
                all[place].extend(features.clone());
            }
        }
    }
    Ok(all)
}

/// The solver's values on the task with `changes`, and with each expression worked out. `known`
/// are the features that [`features_for`] found, which include those that only a solver reports.
pub(super) fn for_task(
    solver: &ChosenSolver,
    task: &OpenTask,
    changes: &Parameters,
    known: &Features,
) -> Result<Parameters, Error> {
    let (mut parameters, mut features) = (solver.parameters(Some(&task.path), changes), None);
    for (name, value) in &mut parameters {
        let Some(parameter) = expression_of(solver, name, value) else { continue };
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
        false => format!("the parameter {}", parameter.name),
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
