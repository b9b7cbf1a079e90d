//! A contest in AtCoder's manner. A number below N is hidden, and the solver may ask L times whether
//! it is at least some other. The score is 1 plus the distance of the solver's answer.

#[allow(non_snake_case)]
pub struct Input {
    pub N: i64,
    pub L: i64,
    pub hidden: i64,
}

/// Reads names and types as proconio does, since `runner init` takes the features from that form.
macro_rules! input {
    (from $text:ident, $($name:ident: $type:ty),*) => {
        let mut words = $text.split_whitespace();
        $(let $name: $type = words.next().and_then(|it| it.parse().ok()).expect("a number");)*
    };
}

#[allow(non_snake_case)]
pub fn parse_input(text: &str) -> Input {
    input! { from text, N: i64, L: i64, hidden: i64 }
    Input { N, L, hidden }
}

/// 0 for a wrong answer.
pub fn score(input: &Input, output: &str) -> i64 {
    let answer = output.lines().last().and_then(|line| line.strip_prefix("! ")?.parse().ok());
    answer.map_or(0, |answer: i64| 1 + (answer - input.hidden).abs())
}
