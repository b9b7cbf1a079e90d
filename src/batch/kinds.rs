//! Tells which kind of task a file holds.

use std::path::Path;

use crate::puzzles::{KINDS, Kind};
use crate::solve::Input;

/// The built-in kind with this name.
pub(crate) fn built_in_kind(name: &str) -> Result<&'static Kind, String> {
    KINDS.iter().find(|kind| kind.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<_> = KINDS.iter().map(|kind| kind.name).collect();
        format!("the kinds are {}", names.join(", "))
    })
}

/// The kind that the extension names, or else the one that recognises the content.
pub(crate) fn detect_built_in(path: &Path, input: &Input) -> Option<&'static Kind> {
    let extension = path.extension().unwrap_or_default();
    let named = KINDS.iter().find(|kind| extension.eq_ignore_ascii_case(kind.extension));
    named.or_else(|| KINDS.iter().find(|kind| (kind.recognises)(input)))
}
