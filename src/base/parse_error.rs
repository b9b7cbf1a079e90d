//! Where a text went wrong, and why.

/// A fault in a text. The caller adds the file's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
pub(crate) struct ParseError {
    /// Counted from 1.
    pub(crate) line: usize,
    /// Counted from 1, in characters.
    pub(crate) column: usize,
    pub(crate) cause: String,
}

impl ParseError {
    pub(crate) fn new(line: usize, column: usize, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self { line, column, cause }
    }

    /// The fault that starts `offset` bytes into `text`.
    pub(crate) fn at(text: &str, offset: usize, cause: impl Into<String>) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = before.matches('\n').count() + 1;
        Self::new(line, before[line_start..].chars().count() + 1, cause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_lines_count_from_one() {
        let error = ParseError::at("ab\n■■x", 9, "expected a wall");
        assert_eq!(error.to_string(), "line 2, column 3: expected a wall");
    }
}
