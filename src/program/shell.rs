//! Recognises shell syntax in a command, so that values can be put into a script safely. Only a
//! script's quoting is parsed.

use std::path::Path;

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "ash"];

/// The first of the `words` of `line` that is an unquoted redirection or pipe.
pub(super) fn bare_operator<'a>(line: &'a str, words: &[String]) -> Option<&'a str> {
    let is_operator = |word: &str| {
        let rest = word.trim_start_matches(['1', '2']).trim_start_matches(['<', '>']);
        let is_redirection = word[..word.len() - rest.len()].contains(['<', '>']);
        matches!(word, "|" | "&&" | "||")
            || (is_redirection && (rest.is_empty() || rest.starts_with(['{', '&', '/'])))
    };
    let is_unquoted = |word: &&str| words.iter().any(|whole| whole == word);
    line.split_whitespace().filter(|word| is_operator(word)).find(is_unquoted)
}

/// The index in `arguments` of the script in `sh -c SCRIPT`, which may follow `env` or the like.
pub(super) fn script_among(program: &Path, arguments: &[String]) -> Option<usize> {
    let is_shell = |path: &Path| SHELLS.iter().any(|shell| path.ends_with(shell));
    let first = match is_shell(program) {
        true => 0,
        false => 1 + arguments.iter().position(|word| is_shell(word.as_ref()))?,
    };
    let is_flag_c =
        |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    Some(first + arguments[first..].iter().position(is_flag_c)? + 1)
}

/// Whether a shell reads `value` as the same text wherever it stands in a script.
pub(super) fn is_plain(value: &str) -> bool {
    value.chars().all(|letter| letter.is_alphanumeric() || "._-+,:/=@%".contains(letter))
}

/// Shell text that expands to the value of `variable` as one word, when it follows the script text
/// `before`. A shell never runs a variable's value as code, so misjudged quoting can only garble
/// it.
pub(super) fn reference(variable: &str, before: &str) -> String {
    // The open quotes and command substitutions, the innermost last.
    let (mut open, mut letters) = (Vec::new(), before.chars().peekable());
    while let Some(letter) = letters.next() {
        match (open.last(), letter) {
            (Some('\''), '\'') | (Some('"'), '"') | (Some('('), ')') => drop(open.pop()),
            (Some('\''), _) => {}
            (_, '\\') => drop(letters.next()),
            (_, '$') => open.extend(letters.next_if_eq(&'(')),
            (None | Some('('), '\'' | '"' | '(') => open.push(letter),
            _ => {}
        }
    }
    match open.last() {
        Some('\'') => format!("'\"${{{variable}}}\"'"),
        Some('"') => format!("${{{variable}}}"),
        _ => format!("\"${{{variable}}}\""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unquoted_operator_is_found() {
        for (line, found) in [
            ("./a.out < {task}", Some("<")),
            ("./a.out >{answer}", Some(">{answer}")),
            ("./a.out 2>/dev/null", Some("2>/dev/null")),
            ("gen | ./a.out", Some("|")),
            ("sh -c 'gen | ./a.out > x'", None),
            ("./a.out '<' --less=<3 2 12", None),
        ] {
            assert_eq!(bare_operator(line, &shell_words::split(line).unwrap()), found, "{line}");
        }
    }
}
