//! Works out the keys `score` and `invalid` from what the tools printed.

use std::sync::LazyLock;

use regex::Regex;

use super::probe::ToolOutput;

/// A line such as `Score = 5` or `Total Cost: 1.5E7`, or a bare number.
static SCORE_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"-?\d[\d,]*(?:\.\d+)?(?:[eE][-+]?\d+)?";
    let line = format!(r"(?mR)^(?:(\p{{L}}[\p{{L}} _]*[=:] *)({number})(?: .*)?|({number}) *)$");
    Regex::new(&line).expect("a valid pattern")
});

/// The text before a score on its line. Early contests' judges print the bare number.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Label(String);

impl Label {
    pub(super) fn usual() -> Self {
        Self("Score = ".into())
    }

    /// The label of the likeliest score in `text`: one named so, else the last with any name.
    pub(super) fn find(text: &str) -> Option<Self> {
        let labels =
            SCORE_LINE.captures_iter(text).map(|it| it.get(1).map_or("", |it| it.as_str()));
        labels.map(|label| Self(label.into())).max_by_key(Self::likelihood)
    }

    /// The same, among all that a judge has said.
    pub(super) fn of_judge<'a>(all: impl IntoIterator<Item = &'a ToolOutput>) -> Option<Self> {
        let all = all.into_iter().filter(|said| said.has_succeeded);
        let labels =
            all.flat_map(|said| [&said.errors, &said.output]).flat_map(|it| Self::find(it));
        labels.max_by_key(Self::likelihood)
    }

    /// A tester's standard output is mostly the solver's, so only a line named as the score counts there.
    pub(super) fn of_tester<'a>(all: impl IntoIterator<Item = &'a ToolOutput>) -> Option<Self> {
        let labels = all.into_iter().flat_map(|said| {
            [Self::find(&said.output).filter(Self::is_named_score), Self::find(&said.errors)]
        });
        labels.flatten().max_by_key(Self::likelihood)
    }

    fn is_named_score(&self) -> bool {
        self.0.trim_end_matches([' ', '=', ':']).eq_ignore_ascii_case("score")
    }

    fn likelihood(&self) -> (bool, bool, bool) {
        (self.is_named_score(), self.0.to_lowercase().contains("score"), !self.0.is_empty())
    }

    /// The last score with this label, as it was printed.
    pub(super) fn score_in(&self, said: &ToolOutput) -> Option<String> {
        let pattern = Regex::new(&format!("(?mR){}", self.score_pattern())).ok()?;
        let found = |text| Some(pattern.captures_iter(text).last()?[1].to_owned());
        found(&said.errors).or_else(|| found(&said.output))
    }

    pub(super) fn score_pattern(&self) -> String {
        match self.0.is_empty() {
            true => r"^(-?[\d.]+) *$".into(),
            false => format!(r"^{}(\S+)", regex::escape(&self.0)),
        }
    }

    /// Matches a line with one of these scores.
    pub(super) fn pattern_for(&self, scores: &[String]) -> String {
        let scores: Vec<_> = scores.iter().map(|it| it.replace('.', r"\.")).collect();
        let label = regex::escape(&self.0);
        match &scores[..] {
            [score] => format!("^{label}{score} *$"),
            _ => format!("^{label}(?:{}) *$", scores.join("|")),
        }
    }

    /// Matches if anything was printed before the score.
    pub(super) fn complaint_pattern(&self) -> String {
        format!(r"\S\s+^{}", regex::escape(&self.0))
    }

    pub(super) fn follows_a_complaint(&self, said: &ToolOutput) -> bool {
        let pattern = Regex::new(&format!("(?mR){}", self.complaint_pattern()));
        !self.0.is_empty()
            && pattern.is_ok_and(|it| it.is_match(&said.output) || it.is_match(&said.errors))
    }

    /// Whether other figures were printed, which a valid answer would get too.
    pub(super) fn has_other_figures(&self, said: &ToolOutput) -> bool {
        let lines = said.output.lines().chain(said.errors.lines());
        lines.filter_map(Self::find).any(|label| label != *self)
    }

    /// As a message shows it.
    pub(super) fn example(&self) -> String {
        if self.0.is_empty() { "a bare number".into() } else { format!("`{}N`", self.0) }
    }
}

/// Whether tools may mean "wrong" by this score.
pub(super) fn is_rejection(score: &str) -> bool {
    score.parse::<f64>().is_ok_and(|score| score == 0.0 || score == -1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_score_is_told_from_the_other_lines() {
        for (text, label) in [
            ("N = 4\r\nScore = 7\r\nScore for ground truth = 9\r\nE = 3\r\n", Some("Score = ")),
            ("turns: 3\nTotal Cost = 1.5E7\n12\n", Some("Total Cost = ")),
            ("rectangle 0 is out of range\n0\n", Some("")),
            ("thread 'main' panicked at src/lib.rs:3:5:\n1 2\n", None),
        ] {
            assert_eq!(Label::find(text), label.map(|it| Label(it.into())), "{text}");
        }
    }
}
