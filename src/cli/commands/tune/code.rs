//! Tuned values as declarations in C++, Rust and Python, which give what `runner` gives a solver.
//!
//! Every feature and number is made a float, and every operation keeps its order. A whole number is
//! rounded with halves away from zero, which Python's `round` does not do.

use std::iter::Peekable;
use std::sync::LazyLock;

use regex::{Matches, Regex};

use crate::program::Parameters;
use crate::store::{Extent, Searched};

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Cpp,
    Rust,
    Python,
}

/// A block for each language, which starts with a comment that names it.
pub(super) fn blocks(parameters: &[Searched], values: &Parameters) -> String {
    let block = |(language, comment): (Language, &str)| {
        let lines = parameters.iter().map(|it| language.declaration(it, &values[&it.name]));
        [comment.to_owned()].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
    };
    let languages = [
        (Language::Cpp, "// C++17, with <algorithm> and <cmath>"),
        (Language::Rust, "// Rust"),
        (Language::Python, "# Python, with `import math`"),
    ];
    languages.map(block).join("\n\n")
}

impl Language {
    fn declaration(self, parameter: &Searched, text: &str) -> String {
        let is_number = text.parse().is_ok_and(f64::is_finite);
        let (value, [cpp, rust]) = match parameter.extent {
            Extent::Range { min, max, whole, .. } => {
                let value = match (is_number, whole) {
                    (true, true) => text.into(),
                    (true, false) => float(text),
                    (false, _) => {
                        self.within(unbracketed(&translate(text, self)), [min, max], whole)
                    }
                };
                (value, if whole { ["long long", "i64"] } else { ["double", "f64"] })
            }
            _ if text.parse().is_ok_and(|it: i64| it.to_string() == text) => {
                (text.into(), ["long long", "i64"])
            }
            _ if is_number && text.contains('.') => (float(text), ["double", "f64"]),
            _ => (self.quoted(text), ["char *const", "&str"]),
        };
        let name = &parameter.name;
        match self {
            Self::Cpp => format!("const {cpp} {name} = {value};"),
            Self::Rust => format!("let {name}: {rust} = {value};"),
            Self::Python => format!("{name} = {value}"),
        }
    }

    /// Clamping first gives the same as rounding first, since a whole range has whole ends.
    fn within(self, value: &str, [min, max]: [f64; 2], is_whole: bool) -> String {
        let clamped = match self {
            Self::Cpp => format!("std::clamp({value}, {min:?}, {max:?})"),
            Self::Rust => format!("f64::clamp({value}, {min:?}, {max:?})"),
            Self::Python => format!("min(max({value}, {min:?}), {max:?})"),
        };
        match self {
            _ if !is_whole => clamped,
            Self::Cpp => format!("std::llround({clamped})"),
            Self::Rust => format!("{clamped}.round() as i64"),
            Self::Python if min >= 0.0 => format!("(int(2 * {clamped}) + 1) // 2"),
            Self::Python => format!("(lambda x: int(2 * x) - int(x))({clamped})"),
        }
    }

    fn quoted(self, text: &str) -> String {
        let escaped = |letter: char| match letter {
            '"' | '\\' => format!("\\{letter}"),
            _ if !letter.is_control() => letter.into(),
            _ if self == Self::Rust => letter.escape_unicode().to_string(),
            _ => format!("\\{:03o}", u32::from(letter)),
        };
        format!("\"{}\"", text.chars().map(escaped).collect::<String>())
    }

    fn call(self, function: &str, arguments: &str) -> String {
        let name = match (self, function) {
            (Self::Rust, "log") => "ln",
            (Self::Rust, "pow") => "powf",
            _ => function,
        };
        let module = match (self, function) {
            (Self::Cpp, _) => "std::",
            (Self::Rust, _) => "f64::",
            (Self::Python, "min" | "max") => "",
            (Self::Python, _) => "math.",
        };
        format!("{module}{name}({arguments})")
    }
}

fn float(number: &str) -> String {
    format!("{:?}", number.parse::<f64>().unwrap_or_default())
}

/// `expression` must be a valid one.
fn translate(expression: &str, language: Language) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[0-9.]+(?:[eE][-+]?[0-9]+)?|\w+|\S").expect("a valid pattern")
    });
    Translator { tokens: TOKEN.find_iter(expression).peekable(), language }.sum()
}

/// All three languages read `+ - * /` and signs as an expression does, so those pass through.
struct Translator<'a> {
    tokens: Peekable<Matches<'static, 'a>>,
    language: Language,
}

impl<'a> Translator<'a> {
    fn take(&mut self, among: &[&str]) -> Option<&'a str> {
        self.tokens.next_if(|it| among.contains(&it.as_str())).map(|it| it.as_str())
    }

    fn sum(&mut self) -> String {
        let mut code = self.power();
        while let Some(operator) = self.take(&["+", "-", "*", "/"]) {
            code += &format!(" {operator} {}", self.power());
        }
        code
    }

    /// With any signs before it.
    fn power(&mut self) -> String {
        let mut is_negative = false;
        while let Some(sign) = self.take(&["+", "-"]) {
            is_negative ^= sign == "-";
        }
        let mut code = self.operand();
        if self.take(&["^"]).is_some() {
            let exponent = self.power();
            code = self.language.call("pow", &format!("{}, {exponent}", unbracketed(&code)));
        }
        if is_negative { format!("-{code}") } else { code }
    }

    fn operand(&mut self) -> String {
        let (token, language) = (self.tokens.next().map_or("", |it| it.as_str()), self.language);
        if token.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return float(token);
        } else if token != "(" && self.take(&["("]).is_none() {
            return match language {
                Language::Cpp => format!("double({token})"),
                Language::Rust => format!("({token} as f64)"),
                Language::Python => format!("float({token})"),
            };
        }
        let mut code = self.sum();
        while self.take(&[","]).is_some() {
            let next = self.sum();
            code = language.call(token, &format!("{}, {}", unbracketed(&code), unbracketed(&next)));
        }
        self.take(&[")"]);
        match token {
            "(" => format!("({})", unbracketed(&code)),
            "min" | "max" => code,
            function => language.call(function, unbracketed(&code)),
        }
    }
}

/// Without any brackets around the whole, of which Rust warns in an argument.
fn unbracketed(code: &str) -> &str {
    let mut depth = 0;
    let closes = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    };
    let is_bracketed = code.starts_with('(') && code.find(closes) == Some(code.len() - 1);
    if is_bracketed { &code[1..code.len() - 1] } else { code }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn declarations(extent: Extent, value: &str) -> [String; 3] {
        let parameter = Searched { name: "A".into(), default: String::new(), extent, solver: None };
        [Language::Cpp, Language::Rust, Language::Python]
            .map(|it| it.declaration(&parameter, value))
    }

    #[test]
    fn an_expression_keeps_its_meaning() {
        let expression = "-2 * (T/N)^-.5 - -min(1e-3, log(N), 4)^2";
        let rust = "-2.0 * f64::powf((T as f64) / (N as f64), -0.5) - \
            -f64::powf(f64::min(f64::min(0.001, f64::ln(N as f64)), 4.0), 2.0)";
        assert_eq!(translate(expression, Language::Rust), rust);
    }

    #[test]
    fn a_whole_number_is_clamped_and_rounded() {
        let extent = Extent::Range { min: 1.0, max: 9.0, log: false, whole: true };
        let expected = [
            "const long long A = std::llround(std::clamp(double(N) / 2.0, 1.0, 9.0));",
            "let A: i64 = f64::clamp((N as f64) / 2.0, 1.0, 9.0).round() as i64;",
            "A = (int(2 * min(max(float(N) / 2.0, 1.0), 9.0)) + 1) // 2",
        ];
        assert_eq!(declarations(extent, "N / 2"), expected);
    }

    #[test]
    fn a_choice_stays_text() {
        let expected = [
            r#"const char *const A = "\"a\\\012";"#,
            r#"let A: &str = "\"a\\\u{a}";"#,
            r#"A = "\"a\\\012""#,
        ];
        assert_eq!(declarations(Extent::Choice { values: Vec::new() }, "\"a\\\n"), expected);
    }
}
