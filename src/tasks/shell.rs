//! What a shell would make of a command line, and how a value stays text in a shell's script.

use std::path::Path;

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "ash"];

/// The first word of `line` that a shell would take as a redirection or a pipe.
pub(super) fn bare_operator(line: &str) -> Option<&str> {
    let is_operator = |word: &str| {
        let rest = word.trim_start_matches(['1', '2']).trim_start_matches(['<', '>']);
        let is_redirection = word[..word.len() - rest.len()].contains(['<', '>']);
        matches!(word, "|" | "&&" | "||")
            || (is_redirection && (rest.is_empty() || rest.starts_with(['{', '&', '/'])))
    };
    let is_unquoted =
        |word: &&str| quote_at_end(&line[..word.as_ptr().addr() - line.as_ptr().addr()]).is_none();
    line.split_whitespace().filter(|word| is_operator(word)).find(is_unquoted)
}

/// The place among `arguments` of the script in `sh -c SCRIPT`, which may follow `env` or the like.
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

/// `value` as it must be written after the script's `start` in order to stay one text.
pub(super) fn quoted_after(start: &str, value: &str) -> String {
    match quote_at_end(start) {
        None => shell_words::quote(value).into(),
        Some('\'') => value.replace('\'', r"'\''"),
        Some(_) => ["\\", "\"", "$", "`"]
            .iter()
            .fold(value.into(), |text, it| text.replace(it, &format!("\\{it}"))),
    }
}

/// The quotation mark that is still open at the end of `text`.
fn quote_at_end(text: &str) -> Option<char> {
    let (mut open, mut letters) = (None, text.chars());
    while let Some(letter) = letters.next() {
        match (open, letter) {
            (None | Some('"'), '\\') => drop(letters.next()),
            (None, '\'' | '"') => open = Some(letter),
            (Some(mark), _) if mark == letter => open = None,
            _ => {}
        }
    }
    open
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
            assert_eq!(bare_operator(line), found, "{line}");
        }
    }

    #[test]
    fn a_value_is_one_word_in_any_quotes() {
        let value = r#"a b;'"$(x)`y`\"#;
        for (start, end) in [("", ""), ("'", "'"), ("\"", "\""), (r#""\"" '"#, "'")] {
            let script = format!("{start}{}{end}", quoted_after(start, value));
            assert_eq!(shell_words::split(&script).unwrap().last().unwrap(), value, "{script}");
        }
    }
}
