//! Explains common mistakes in the layout of `runner.toml`, where the parser's own message would
//! mislead.

use super::tables::{File, KindTable};
use crate::base::is_near;

/// A better message, if this is a known mistake. `line` is the text of the line in which the parser
/// found the fault `message`.
pub(super) fn explain(line: &str, message: &str) -> Option<String> {
    let heading = line.trim().strip_prefix('[').unwrap_or_default();
    let parts: Vec<_> = heading.split(['.', ']']).map(str::trim).collect();
    let unknown = message.strip_prefix("unknown field `").and_then(|rest| rest.split_once('`'));
    Some(match (&parts[..], unknown) {
        ([_, _, ..], _) if message == "duplicate key" => {
            "this table is already declared above; move its keys there".into()
        }
        (["kind", kind, "solver", ..], _) => {
            format!("a solver's table is [kind.{kind}.solvers.NAME]")
        }
        (["kind", kind, "tasks", ..], _) => {
            format!("the table for some tasks is [kind.{kind}.task.\"GLOB\"]")
        }
        (["kind", _, "task" | "solvers", ..], Some((key, _))) if !is_near(key, "params") => {
            "a dot starts a further table; put a name that has one in quotes".into()
        }
        ([""], Some((key, _))) if is_key_of::<KindTable>(key) => {
            format!("`{key}` belongs right below [kind.NAME], above the kind's other tables")
        }
        ([""], Some((key, _))) if is_key_of::<File>(key) => {
            format!("`{key}` belongs at the top of the file, above the first table")
        }
        _ => return None,
    })
}

/// Goes through text, as the file itself does, so that `T` needs no second deserializer.
fn is_key_of<T: serde::de::DeserializeOwned>(key: &str) -> bool {
    let table = toml::Table::from_iter([(key.to_owned(), toml::Value::Boolean(true))]).to_string();
    !toml::from_str::<T>(&table).is_err_and(|fault| fault.message().starts_with("unknown field"))
}
