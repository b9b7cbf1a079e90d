//! The key `answer_name`: what a contest wants a task's answer to be called.
//!
//! The pattern cannot name a folder, so the result is always a plain file name.

use std::path::Path;

use crate::base::{spelled, suggestion};

const PLACEHOLDERS: [&str; 2] = ["{stem}", "{name}"];

#[derive(Debug)]
pub(crate) struct AnswerName(String);

impl AnswerName {
    pub(super) fn new(pattern: &str) -> Result<Self, String> {
        let rest = PLACEHOLDERS.iter().fold(pattern.to_owned(), |rest, it| rest.replace(it, "x"));
        if let Some(start) = rest.find(['{', '}']) {
            let wrong = rest[start..].split_inclusive('}').next().unwrap_or_default();
            return Err(format!(
                "unknown placeholder {wrong}; {}",
                suggestion(wrong, PLACEHOLDERS)
            ));
        }
        let is_barred = |letter: char| letter.is_control() || matches!(letter, '/' | '\\');
        match rest.is_empty() || rest.starts_with('.') || rest.contains(is_barred) {
            true => Err("expected a file name without a folder, such as {stem}.out".into()),
            false => Ok(Self(pattern.into())),
        }
    }

    /// `{name}` is the task's file name, and `{stem}` the same without its extension.
    pub(crate) fn of(&self, task: &Path) -> String {
        let [stem, name] = [task.file_stem(), task.file_name()]
            .map(|part| spelled(part.unwrap_or_default().as_encoded_bytes()));
        let pieces = self.0.split("{stem}").map(|piece| piece.replace("{name}", &name));
        pieces.collect::<Vec<_>>().join(&stem)
    }
}
