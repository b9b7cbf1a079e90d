//! Finds the lists of quoted rows in a text.

use super::separator::{self, QUOTES};

pub(super) const OPENERS: [char; 3] = ['{', '[', '('];
pub(super) const CLOSERS: [char; 3] = ['}', ']', ')'];
/// How far a comment after a bracket is searched for its end.
const MAX_COMMENT: usize = 200;

pub(super) fn is_passage(letter: char) -> bool {
    matches!(letter, '0'..='9' | 'x' | 'X')
}

/// The text after an opening bracket, without leading white space and one comment.
fn inside(list: &str) -> &str {
    let rest = list[1..].trim_start();
    let line = &rest[..rest.floor_char_boundary(MAX_COMMENT)];
    rest[separator::comment(line).unwrap_or(0)..].trim_start()
}

pub(super) fn opens_grid(list: &str) -> bool {
    let Some(row) = inside(list).strip_prefix(QUOTES) else { return false };
    let after = row.trim_start_matches(is_passage);
    let end = after.trim_start_matches(QUOTES).trim_start();
    let ends_row = end.starts_with(',') || end.starts_with(CLOSERS);
    after.len() < row.len() && after.starts_with(QUOTES) && ends_row
}

/// Whether a list of quoted rows starts here. Round brackets are checked more strictly, because
/// they also come before quotes in prose.
pub(super) fn opens_list(text: &str) -> bool {
    match text.chars().next() {
        Some('(') => opens_grid(text),
        Some('{' | '[') => {
            inside(text).starts_with(QUOTES) && separator::key(inside(text)).is_none()
        }
        _ => false,
    }
}

pub(super) fn list_starts(text: &str) -> impl Iterator<Item = usize> {
    let brackets = text.match_indices(OPENERS).map(|(offset, _)| offset);
    brackets.filter(|&offset| opens_list(&text[offset..]))
}
