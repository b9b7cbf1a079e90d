//! Skips the text between two arguments, and reads labels from it. That text may be punctuation,
//! types, names and comments in any common programming language.

use super::map::DIRECTIONS;

pub(super) const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];
const COMMENTS: [&str; 3] = ["//", "/*", "#"];
/// The longest type or key. It limits the search for a bracket that never closes.
const MAX_TOKEN: usize = 60;

/// The length of the comment at the start of `text`, if there is one.
pub(super) fn comment(text: &str) -> Option<usize> {
    if text.starts_with("/*") {
        return Some(text.find("*/").map_or(text.len(), |end| end + 2));
    }
    let is_comment = COMMENTS.iter().any(|opener| text.starts_with(opener));
    is_comment.then(|| text.find('\n').unwrap_or(text.len()))
}

/// The length of a quoted key such as `"up"`, if a colon follows it.
pub(super) fn key(text: &str) -> Option<usize> {
    let name = text.strip_prefix(QUOTES)?;
    let rest = name.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
    let rest = rest.strip_prefix(QUOTES)?;
    rest.trim_start().starts_with(':').then_some(text.len() - rest.len())
}

/// The length of the first token in `text`, or `None` if that may be an argument.
pub(super) fn filler(text: &str, follows_name: bool) -> Option<usize> {
    let first = text.chars().next()?;
    let after = &text[first.len_utf8()..];
    let through =
        |closer| text.bytes().take(MAX_TOKEN).position(|it| it == closer).map(|at| at + 1);
    let opens_type = after.starts_with(|it: char| it.is_alphabetic() || "&]>".contains(it));
    match first {
        '/' | '#' if comment(text).is_some() => comment(text),
        '<' if opens_type => through(b'>'),
        '[' if opens_type || follows_name && after.starts_with(char::is_numeric) => through(b']'),
        '.' if opens_type => Some(1),
        _ if first.is_alphabetic() => Some(
            text.len()
                - text.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_').len(),
        ),
        _ if first.is_whitespace() || ",;:=_()&*!+/>$".contains(first) => Some(first.len_utf8()),
        _ => key(text),
    }
}

/// The text around an argument that may name it.
#[derive(Clone, Copy, Default)]
pub(super) struct Label<'a> {
    pub(super) before: &'a str,
    /// A comment that ends the argument's line.
    pub(super) after: &'a str,
}

/// Splits the text between two arguments into a trailing comment on the first and the rest.
pub(super) fn split(separator: &str) -> (&str, &str) {
    let line = separator.find('\n').unwrap_or(0);
    let is_comment = COMMENTS.iter().any(|opener| separator[..line].contains(opener));
    separator.split_at(if is_comment { line } else { 0 })
}

/// The words of names such as `startLevel` or `up_grid`, in lower case.
fn words(text: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut last = ' ';
    for letter in text.chars() {
        if !letter.is_alphabetic() && last.is_alphabetic()
            || letter.is_uppercase() && last.is_lowercase()
        {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphabetic()) {
            word.extend(letter.to_lowercase());
        }
        last = letter;
    }
    words
}

impl Label<'_> {
    /// Applies `of` to the label's words, nearest to the argument first, and returns the first
    /// result.
    fn meaning<T>(self, of: impl Fn(&str) -> Option<T>) -> Option<T> {
        words(self.before).iter().rev().chain(&words(self.after)).find_map(|word| of(word))
    }

    pub(super) fn direction(self) -> Option<usize> {
        self.meaning(direction_named)
    }

    /// True if it names the start's column, false if it names the level, and `None` if neither.
    pub(super) fn is_column(self) -> Option<bool> {
        self.meaning(|word| match word {
            _ if word == "x" || word.contains("east") || word.contains("col") => Some(true),
            _ if word == "y" || word == "row" || word.contains("level") => Some(false),
            _ => None,
        })
    }

    /// The word just before the argument.
    pub(super) fn last_word(&self) -> &str {
        self.before
            .rsplit(|it: char| !it.is_alphabetic())
            .find(|it| !it.is_empty())
            .unwrap_or_default()
    }
}

pub(super) fn direction_named(word: &str) -> Option<usize> {
    DIRECTIONS.iter().position(|(name, _)| word.eq_ignore_ascii_case(name))
}
