//! Writes new defaults into `runner.toml`. Only the bytes of those values change, so comments,
//! layout and line ends stay as they are.

use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use toml_edit::{Document, Item, TableLike, Value};

use super::parameters::{Domain, Parameter, is_same};
use crate::base::{Error, ParseError, folder_of, read_file};
use crate::store::Draft;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A new default for a parameter that has a range or values.
pub(crate) struct NewDefault {
    pub(crate) name: String,
    /// The named solver in whose table it is declared; None if it is the kind's.
    pub(crate) solver: Option<String>,
    pub(crate) value: String,
    /// The declaration that the value was found for.
    pub(crate) old_default: String,
    pub(crate) old_domain: Domain,
}

impl NewDefault {
    /// The keys of the table that declares it.
    fn table<'a>(&'a self, kind: &'a str) -> Vec<&'a str> {
        let solver = self.solver.iter().flat_map(|solver| ["solvers", solver]);
        ["kind", kind].into_iter().chain(solver).chain(["params"]).collect()
    }
}

/// Some bytes of the file, and what takes their place.
type Replacement = (Range<usize>, String);

/// Reads the file afresh, and replaces it whole or not at all. Returns the names of the parameters
/// whose default was another. It fails if one has been edited in a way that this would undo.
pub(crate) fn write_defaults(
    path: &Path,
    kind: &str,
    defaults: &[NewDefault],
) -> Result<Vec<String>, Error> {
    let text = String::from_utf8(read_file(path)?)
        .map_err(|_| Error::in_file(path, "only a file in UTF-8 can be edited"))?;
    let (edited, changed) = edit(&text, kind, defaults).map_err(|it| Error::in_file(path, it))?;
    if !changed.is_empty() {
        replace(path, edited.as_bytes()).map_err(|cause| Error::in_file(path, cause))?;
    }
    Ok(changed)
}

/// A symbolic link stays one, and the file keeps its permissions.
fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let path = fs::canonicalize(path)?;
    let permissions = fs::metadata(&path)?.permissions();
    if permissions.readonly() {
        return Err(std::io::Error::other("the file is read-only"));
    }
    let write = |file: &mut fs::File| {
        file.set_permissions(permissions)?;
        file.write_all(bytes)
    };
    let draft = Draft::new(folder_of(&path), write)?;
    draft.sync()?;
    draft.rename_to(&path)
}

/// The new text, and the names of the parameters that it changes. The text is read back: it must
/// parse, and declare each new default.
fn edit(text: &str, kind: &str, defaults: &[NewDefault]) -> Result<(String, Vec<String>), String> {
    let body = text.trim_start_matches(BYTE_ORDER_MARK);
    let (mut replacements, changed) = plan(body, kind, defaults)?;
    replacements.sort_by_key(|(span, _)| span.start);
    let mut edited = body.to_owned();
    for (span, new) in replacements.into_iter().rev() {
        edited.replace_range(span, &new);
    }
    if !plan(&edited, kind, defaults).is_ok_and(|(left, _)| left.is_empty()) {
        return Err("the new defaults would not be read back as they were tuned".into());
    }
    Ok((format!("{}{edited}", &text[..text.len() - body.len()]), changed))
}

/// What must be replaced in `text`, and the names of the parameters that need it.
fn plan(
    text: &str,
    kind: &str,
    defaults: &[NewDefault],
) -> Result<(Vec<Replacement>, Vec<String>), String> {
    let document = Document::parse(text).map_err(|it| {
        let offset = it.span().map_or(0, |span| span.start);
        ParseError::at(text, offset, it.message()).to_string()
    })?;
    let (mut replacements, mut changed) = (Vec::new(), Vec::new());
    for new in defaults {
        let keys = new.table(kind);
        let table = keys.iter().try_fold(document.as_item(), |item, key| item.get(key));
        let declaration = table.and_then(|table| table.get(&new.name)?.as_table_like());
        let own = replacements_for(new, declaration, text)
            .map_err(|cause| format!("[{}]: {}: {cause}", keys.join("."), new.name))?;
        changed.extend((!own.is_empty()).then(|| new.name.clone()));
        replacements.extend(own);
    }
    Ok((replacements, changed))
}

/// None if it has that default already. `table` is its declaration in `text`.
fn replacements_for(
    new: &NewDefault,
    table: Option<&dyn TableLike>,
    text: &str,
) -> Result<Vec<Replacement>, String> {
    let table = table.ok_or("it is no longer declared here with a range or values")?;
    let span = |value: &Value| value.span().expect("a parsed value has its place");
    let read = |value: &Value| text[span(value)].parse::<toml::Value>().ok();
    let keys = table.iter().filter_map(|(key, it)| Some((key.into(), read(it.as_value()?)?)));
    let now = Parameter::new(&new.name, &toml::Value::Table(keys.collect()), String::new())?;
    if is_same(&now.default, &new.value) {
        return Ok(Vec::new());
    } else if !is_same(&now.default, &new.old_default) {
        let (old, now) = (&new.old_default, &now.default);
        return Err(format!("its default was {old} in the tuning, and has been changed to {now}"));
    }
    let is_expression = now.is_expression(&new.value);
    // An expression is clamped to its range, so in another range it is not what was raced.
    if now.domain == Domain::Free || (is_expression && now.domain != new.old_domain) {
        return Err("its range or values have been changed since the tuning".into());
    }
    now.confirm(&new.value).map_err(|cause| format!("the tuned value {cause}"))?;

    let value = |key: &str| table.get(key).and_then(Item::as_value);
    let mut replacements = Vec::new();
    let written = match &now.domain {
        Domain::Choice(values) => {
            let place = values.iter().position(|it| *it == new.value);
            let place = place.or_else(|| values.iter().position(|it| is_same(it, &new.value)));
            let listed = place.and_then(|place| value("values")?.as_array()?.get(place));
            text[span(listed.expect("the value was confirmed"))].to_owned()
        }
        Domain::Range { is_whole: false, .. } if is_expression => {
            // Between two integers, an expression would be rounded.
            let ends = ["min", "max"].map(|key| value(key).filter(|end| end.is_integer()));
            if let [Some(min), Some(max)] = ends {
                let as_float = |end: &Value| format!("{}.0", end.as_integer().unwrap_or_default());
                replacements.extend([min, max].map(|end| (span(end), as_float(end))));
            }
            Value::from(&new.value).to_string()
        }
        _ if is_expression => Value::from(&new.value).to_string(),
        // An integer could make the range whole.
        Domain::Range { is_whole: false, .. } if !new.value.contains(['.', 'e']) => {
            format!("{}.0", new.value)
        }
        _ => new.value.clone(),
    };
    replacements.extend(value("default").map(|default| (span(default), written)));
    Ok(replacements)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn declared(text: &str) -> Parameter {
        let file: toml::Table = toml::from_str(text.trim_start_matches(BYTE_ORDER_MARK)).unwrap();
        Parameter::new("A", &file["kind"]["k"]["params"]["A"], String::new()).unwrap()
    }

    /// Gives A, as it was tuned in the text `then`, a new default in the text `now`.
    fn applied(then: &str, now: &str, value: &str) -> Result<String, String> {
        let Parameter { name, default, domain, .. } = declared(then);
        let new = NewDefault {
            name,
            solver: None,
            value: value.into(),
            old_default: default,
            old_domain: domain,
        };
        edit(now, "k", &[new]).map(|(text, _)| text)
    }

    fn inline(keys: &str) -> String {
        format!("[kind.k.params]\nA = {{ {keys} }}\n")
    }

    #[test]
    fn only_the_value_changes_in_every_layout() {
        for layout in [
            "# größe\n[kind.k.params]\nA   = {default=@,  min = 1, max = 9}  # why\n\nB = 2",
            "\u{feff}[kind.k.params.A]\r\nmin = 1\r\n# note\r\n'default' =\t@ # why\r\nmax = 9\r\n",
            "[kind.k]\nparams.A.default = @\nparams.B = 2\nparams.A.min = 1\nparams.A.max = 9\n",
            "kind.\"k\" = { params = { A = { min = 1, max = 9, default = @ } } }\n",
            "[kind.j.params]\nA = 2\n[kind.k.params]\nA = {\n default = @, # why\n min = 1, max = 9,\n}",
        ] {
            let text = layout.replace('@', "2");
            assert_eq!(applied(&text, &text, "7"), Ok(layout.replace('@', "7")));
            assert_eq!(applied(&text, &text, "N / 2"), Ok(layout.replace('@', "\"N / 2\"")));
        }
    }

    #[test]
    fn a_parameter_keeps_its_domain() {
        for (old, value, new) in [
            ("default = 0.5, min = 0, max = 3", "2", "default = 2.0, min = 0, max = 3"),
            ("default = 0.5, min = 0, max = 0xF", "N", "default = \"N\", min = 0.0, max = 15.0"),
            ("default = 1, min = 0, max = 3.0", "N", "default = \"N\", min = 0, max = 3.0"),
            ("default = 'N', min = -3, max = 3", "-2", "default = -2, min = -3, max = 3"),
            ("default = 1, values = [1, 2.0]", "2", "default = 2.0, values = [1, 2.0]"),
            ("default = 'a', values = ['a', '\"']", "\"", "default = '\"', values = ['a', '\"']"),
            ("default = 1, values = [1, true]", "true", "default = true, values = [1, true]"),
        ] {
            let [old, new] = [old, new].map(inline);
            assert_eq!(applied(&old, &old, value).as_ref(), Ok(&new));
            assert_eq!(declared(&old).domain, declared(&new).domain, "{new}");
        }
    }

    #[test]
    fn a_later_edit_of_the_parameter_is_not_undone() {
        let then = inline("default = 2, min = 1, max = 9");
        for (now, value, cause) in [
            ("default = 3, min = 1, max = 9", "7", "has been changed to 3"),
            ("default = 2, min = 1, max = 5", "7", "7 is no whole number from 1 to 5"),
            ("default = 2, min = 1, max = 20", "N", "range or values have been changed"),
            ("default = 2", "7", "range or values have been changed"),
        ] {
            let error = applied(&then, &inline(now), value).unwrap_err();
            assert!(error.contains(cause), "{now}: {error}");
        }
        let wider = |default| inline(&format!("default = {default}, min = 1, max = 20"));
        assert_eq!(applied(&then, &wider(2), "7"), Ok(wider(7)));
        assert_eq!(applied(&then, &wider(7), "7"), Ok(wider(7)));
    }
}
