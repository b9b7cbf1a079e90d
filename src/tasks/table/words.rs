//! What people and graders write in a table besides its scores.

const CLOSING: &str = "total totals subtotal sum average avg mean median geomean overall \
    summe gesamt mittelwert somme moyenne итого 合計 平均 合计 总计";
/// Names of summary rows that could also be tasks' names. They count as summaries only beside one
/// of the above.
const STATISTICS: &str = "min max minimum maximum count std stdev stddev sd variance best worst";
const SUCCESSES: &str = "ok okay valid accepted ac pass passed success successful succeeded solved \
    done finished complete completed correct optimal feasible proved true yes y";
const FAILURES: &str = "failed fail failure error err invalid wrong incorrect rejected crashed \
    crash killed timeout timed exceeded missing unsolved infeasible dnf ng wa tle mle ole re rte ce \
    false no not";

pub(super) fn is_among(word: &str, words: &str) -> bool {
    let word = word.to_lowercase();
    words.split(' ').any(|known| known == word)
}

/// Whether a row is a summary, such as `Total:`, `Mean (3 tasks)` or `Grand total`, but not
/// `sum-7`.
pub(super) fn is_closing(name: &str) -> bool {
    starts_or_ends_with(name, CLOSING)
}

pub(super) fn is_statistic(name: &str) -> bool {
    starts_or_ends_with(name, STATISTICS)
}

fn starts_or_ends_with(name: &str, known: &str) -> bool {
    let parts = || name.split([' ', ':', '(', ')', '*']).filter(|part| !part.is_empty());
    let ends = [parts().next(), parts().next_back()];
    ends.into_iter().flatten().any(|word| is_among(word.trim_end_matches('.'), known))
}

/// What a cell says of a row's result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Success,
    Failure,
    Unknown,
}

impl Status {
    pub(super) fn of(cell: &str) -> Self {
        let mut words = cell.split(|letter: char| !letter.is_alphabetic());
        if words.clone().next().is_some_and(|first| is_among(first, SUCCESSES)) {
            Self::Success
        } else if words.any(|word| is_among(word, FAILURES)) {
            Self::Failure
        } else {
            Self::Unknown
        }
    }
}
