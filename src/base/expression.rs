//! Arithmetic on named numbers, for features, filters, parameters and points.
//!
//! `exmex` evaluates it. Its own syntax differs from the usual one (`-x^2` is positive, `1e-3` is
//! no number, `+ 1 2` is one) and its errors name no place. So each text is first checked token by
//! token, and handed over in a form that can be read in only one way.

use std::str::FromStr;
use std::sync::LazyLock;

use exmex::{BinOp, Express, FlatEx, MakeOperators, Operator};
use regex::Regex;

use super::nearest::suggestion;

/// The longest expression, in characters. This also bounds the depth of brackets.
const LONGEST: usize = 1000;
const FUNCTIONS: [&str; 5] = ["log", "exp", "sqrt", "min", "max"];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?";
    Regex::new(&format!(r"(?<number>{number})|(?<call>\w+)\s*\(|(?<name>\w+)|\S"))
        .expect("a valid pattern")
});

#[derive(Debug, Clone)]
pub(crate) struct Expression {
    text: String,
    /// Each different name, with its first column.
    names: Vec<(String, usize)>,
    compiled: FlatEx<f64, Operators>,
}

impl Expression {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The variable names, in the order of their first use.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(name, _)| name.as_str())
    }

    /// None if a name has no value, or if the result is not a finite number.
    pub(crate) fn value(&self, value_of: impl Fn(&str) -> Option<f64>) -> Option<f64> {
        let names = self.compiled.var_names().iter();
        let values: Vec<_> = names.map(|name| value_of(name)).collect::<Option<_>>()?;
        self.compiled.eval(&values).ok().filter(|value| value.is_finite())
    }

    /// An error message about the variable `name`, with the column of its first use.
    pub(crate) fn fault_at(&self, name: &str, cause: &str) -> String {
        match self.names.iter().find(|(it, _)| it == name && self.text != name) {
            Some(&(_, column)) => fault(&self.text, column, cause),
            None => cause.into(),
        }
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl FromStr for Expression {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.chars().count() > LONGEST {
            return Err(format!("an expression may have at most {LONGEST} characters"));
        }
        let mut translation = Translation::default();
        for token in TOKEN.captures_iter(text) {
            let column = text[..token.get_match().start()].chars().count() + 1;
            translation.add(&token, column).map_err(|cause| fault(text, column, &cause))?;
        }
        let end = text.chars().count() + 1;
        if !translation.has_operand {
            return Err(fault(text, end, EXPECTED_OPERAND));
        } else if let Some(bracket) = translation.brackets.last() {
            return Err(fault(text, bracket.column, "this bracket is never closed"));
        }
        let compiled = FlatEx::parse(&translation.text).map_err(|it| fault(text, 1, it.msg()))?;
        Ok(Self { text: text.into(), names: translation.names, compiled })
    }
}

/// Splits a list at the commas that stand outside brackets.
pub(crate) fn split_list(text: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_separator = |letter: char| {
        depth = match letter {
            '(' => depth + 1,
            ')' => depth.saturating_sub(1),
            _ => depth,
        };
        letter == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).collect()
}

fn fault(text: &str, column: usize, cause: &str) -> String {
    format!("`{text}`, column {column}: {cause}")
}

const EXPECTED_OPERAND: &str = "expected a number, a name or `(`";

/// The tokens read so far, rewritten in the syntax of `exmex`.
#[derive(Default)]
struct Translation {
    text: String,
    names: Vec<(String, usize)>,
    /// Whether an operator may come next.
    has_operand: bool,
    /// Whether the latest operator at this depth is `^`.
    is_exponent: bool,
    brackets: Vec<Bracket>,
}

struct Bracket {
    column: usize,
    /// For `min` and `max`: the function, and whether it has had a comma.
    list: Option<(&'static str, bool)>,
    was_exponent: bool,
}

impl Translation {
    fn add(&mut self, token: &regex::Captures, column: usize) -> Result<(), String> {
        let (word, group) = (&token[0], |name| token.name(name).map(|it| it.as_str()));
        if self.has_operand {
            return self.add_operator(word);
        } else if let Some(number) = group("number") {
            let number = number.parse().ok().filter(|number: &f64| number.is_finite());
            self.text += &number.ok_or("the number is too large")?.to_string();
        } else if let Some(name) = group("name") {
            if self.names.iter().all(|(known, _)| known != name) {
                self.names.push((name.into(), column));
            }
            self.text += &format!("{{{name}}}");
        } else {
            return self.add_prefix(word, group("call"), column);
        }
        self.has_operand = true;
        Ok(())
    }

    /// A sign, a bracket, or a function with its bracket.
    fn add_prefix(&mut self, word: &str, call: Option<&str>, column: usize) -> Result<(), String> {
        let function = call.map(|name| {
            let unknown =
                || format!("no function is named `{name}`; {}", suggestion(name, FUNCTIONS));
            FUNCTIONS.into_iter().find(|it| *it == name).ok_or_else(unknown)
        });
        let (opening, list) = match (function.transpose()?, word) {
            (Some(name @ ("min" | "max")), _) => ("((".into(), Some((name, false))),
            (Some(name), _) => (format!("{name}("), None),
            (None, "(") => ("(".into(), None),
            (None, "+") => return Ok(()),
            (None, "-") => {
                // In an exponent the sign binds tightest. Elsewhere a power comes first.
                self.text += if self.is_exponent { "-" } else { "(0-1)#" };
                return Ok(());
            }
            _ => return Err(EXPECTED_OPERAND.into()),
        };
        self.text += &opening;
        let was_exponent = std::mem::take(&mut self.is_exponent);
        self.brackets.push(Bracket { column, list, was_exponent });
        Ok(())
    }

    fn add_operator(&mut self, word: &str) -> Result<(), String> {
        match (word, self.brackets.last_mut().map(|bracket| &mut bracket.list)) {
            ("^", _) if self.is_exponent => {
                return Err("a^b^c is ambiguous; write a^(b^c) or (a^b)^c".into());
            }
            ("+" | "-" | "*" | "/" | "^", _) => self.text += word,
            (",", Some(Some((function, has_comma)))) => {
                *has_comma = true;
                self.text += &format!("){function}(");
            }
            (",", _) => return Err("only min and max take a list; a decimal has a point".into()),
            (")", None) => return Err("this bracket was never opened".into()),
            (")", Some(Some((function, false)))) => {
                return Err(format!("{function} takes two or more values"));
            }
            (")", Some(list)) => {
                self.text += if list.is_some() { "))" } else { ")" };
                self.is_exponent = self.brackets.pop().is_some_and(|it| it.was_exponent);
                return Ok(());
            }
            _ => return Err("expected one of + - * / ^".into()),
        }
        (self.has_operand, self.is_exponent) = (false, word == "^");
        Ok(())
    }
}

#[derive(Debug, Clone)]
struct Operators;

impl MakeOperators<f64> for Operators {
    fn make<'a>() -> Vec<Operator<'a, f64>> {
        let binary =
            |prio, apply: fn(f64, f64) -> f64| BinOp { apply, prio, is_commutative: false };
        vec![
            // Unlike `f64::min` and `f64::max`, these propagate NaN.
            Operator::make_bin("min", binary(0, |a, b| if a < b || a.is_nan() { a } else { b })),
            Operator::make_bin("max", binary(0, |a, b| if a > b || a.is_nan() { a } else { b })),
            Operator::make_bin("+", binary(1, |a, b| a + b)),
            Operator::make_bin_unary("-", binary(1, |a, b| a - b), |a| -a),
            Operator::make_bin("*", binary(2, |a, b| a * b)),
            Operator::make_bin("/", binary(2, |a, b| a / b)),
            // Unary minus is rewritten as `(0-1)#x`. So `#` multiplies, with the precedence of a
            // sign.
            Operator::make_bin("#", binary(3, |a, b| a * b)),
            Operator::make_bin("^", binary(4, f64::powf)),
            Operator::make_unary("log", f64::ln),
            Operator::make_unary("exp", f64::exp),
            Operator::make_unary("sqrt", f64::sqrt),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;

    fn value(text: &str) -> Option<f64> {
        let named = |name: &str| match name {
            "N" => Some(3.0),
            "minutes" | "E" | "größe" => Some(10.0),
            _ => None,
        };
        text.parse::<Expression>().unwrap_or_else(|cause| panic!("{cause}")).value(named)
    }

    #[test]
    fn it_reads_as_mathematics_does() {
        for (text, expected) in [
            ("-N^2", -9.0),
            ("2^-1", 0.5),
            ("1 - -N", 4.0),
            ("12 / -N / 2", -2.0),
            ("10 - N - 2 + 1", 6.0),
            ("1e-3 * 1E3 + .5", 1.5),
            ("min(max(N, 1), max(2, minutes), 7)", 3.0),
            ("sqrt(N * N)^2 + log(exp(0)) * E", 9.0),
            ("log(exp(N + 1))^2", 16.0),
            ("größe ^ (N - 1) ", 100.0),
        ] {
            assert_eq!(value(text), Some(expected), "{text}");
        }
        for text in ["M", "1 / (N - 3)", "log(-N)", "min(sqrt(-1), 2)", "max(2, sqrt(-N))"] {
            assert_eq!(value(text), None, "{text}");
        }
    }

    #[test]
    fn a_fault_has_its_place() {
        for (text, expected) in [
            ("", "column 1: expected a number"),
            ("N *", "column 4: expected a number"),
            ("2N", "column 2: expected one of"),
            ("N ** 2", "column 4: expected a number"),
            ("1 + sqr(N)", "column 5: no function is named `sqr`; did you mean `sqrt`?"),
            ("2 * (N + 1", "column 5: this bracket is never closed"),
            ("N)", "column 2: this bracket was never opened"),
            ("0,3 * N", "column 2: only min and max take a list"),
            ("min(N)", "column 6: min takes two or more"),
            ("2^N^2", "column 4: a^b^c is ambiguous"),
            ("1e999", "column 1: the number is too large"),
        ] {
            let error = text.parse::<Expression>().unwrap_err();
            assert!(error.contains(expected), "{text}: {error}");
        }
    }

    /// A random expression with its value. `level` is 0 for a sum, 1 for a product, 2 for a signed
    /// power and 3 for an operand.
    fn random(rng: &mut Rng, level: usize, depth: usize) -> (String, f64) {
        if level == 3 && (depth == 0 || rng.one_in(2)) {
            let digit = rng.between(1, 9);
            return if digit < 5 { ("N".into(), 3.0) } else { (digit.to_string(), digit as f64) };
        } else if level == 3 {
            let [(a, x), (b, y)] = [(); 2].map(|()| random(rng, 0, depth - 1));
            return match rng.below(4) {
                0 if !(x + y).is_nan() => (format!("min({a}, {b})"), x.min(y)),
                1 if !(x + y).is_nan() => (format!("max({a}, {b})"), x.max(y)),
                2 => (format!("sqrt({a})"), x.sqrt()),
                _ => (format!("({a})"), x),
            };
        }
        let (mut text, mut value) = random(rng, level + 1, depth);
        for _ in 0..rng.below(if level == 2 { 2 } else { 3 }) {
            let (other, x) = random(rng, level + 1, depth);
            let (operator, result) = match (level, rng.one_in(2)) {
                (0, true) => ("+", value + x),
                (0, false) => ("-", value - x),
                (1, true) => ("*", value * x),
                (1, false) => ("/", value / x),
                (_, true) => ("^", value.powf(x)),
                (_, false) => ("^-", value.powf(-x)),
            };
            (text, value) = (format!("{text}{operator}{other}"), result);
        }
        if level == 2 && rng.one_in(4) { (format!("-{text}"), -value) } else { (text, value) }
    }

    #[test]
    fn random_expressions_have_the_values_that_they_were_built_with() {
        for seed in 0..3000 {
            let (text, expected) = random(&mut Rng::new(seed), 0, seed as usize % 3);
            if text.len() <= LONGEST {
                assert_eq!(value(&text), expected.is_finite().then_some(expected), "{text}");
            }
        }
    }
}
