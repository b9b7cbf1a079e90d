//! What was bought for a task: the user's `.buy` file, as sorted letters.

use std::path::{Path, PathBuf};

use crate::base::{Error, decode};
use crate::store::{answer_name, read_if_present};

/// The text of the `.buy` file beside the answer, or else beside the task.
pub(crate) fn purchases_for(task: &Path, answer: Option<&Path>) -> Result<String, Error> {
    let by_task = file_beside(task);
    let by_answer = answer.map_or(by_task.clone(), |answer| answer.with_extension("buy"));
    let read = |path| Ok(read_if_present(path)?.map(|bytes| decode(&bytes)));
    match (read(&by_answer)?, read(&by_task)?) {
        (Some(one), Some(other)) if sorted_letters(&one) != sorted_letters(&other) => {
            let cause = format!("differs from {}; remove one of them", by_task.display());
            Err(Error::in_file(&by_answer, cause))
        }
        (one, other) => Ok(one.or(other).unwrap_or_default()),
    }
}

/// Whether there is such a file, even an empty one.
pub(super) fn has_a_file(task: &Path, answer: &Path) -> bool {
    file_beside(task).exists() || answer.with_extension("buy").exists()
}

fn file_beside(task: &Path) -> PathBuf {
    task.with_file_name(answer_name(task.file_name().unwrap_or_default())).with_extension("buy")
}

/// Purchases in a form in which equal ones are equal strings.
pub(crate) fn sorted_letters(purchases: &str) -> String {
    let mut letters: Vec<_> = purchases.chars().filter(|it| !it.is_whitespace()).collect();
    letters.sort_unstable();
    letters.into_iter().collect()
}

/// Whether all of the sorted letters `part` are among the sorted letters `whole`.
pub(super) fn is_among(part: &str, whole: &str) -> bool {
    let mut rest = whole.chars();
    part.chars().all(|letter| rest.any(|other| other == letter))
}

/// The fewest of the sorted letters `enough` that still `suffice`. More must never hurt.
pub(super) fn fewest(enough: &str, suffice: impl Fn(&str) -> bool) -> String {
    let mut letters = enough.to_owned();
    let mut sorts: Vec<char> = enough.chars().collect();
    sorts.dedup();
    for sort in sorts {
        let count = letters.matches(sort).count();
        let without = |dropped: &usize| letters.replacen(sort, "", *dropped);
        // As a rule all are needed, which one replay shows.
        if suffice(&without(&1)) {
            let choices: Vec<_> = (2..=count).collect();
            letters = without(&(1 + choices.partition_point(|it| suffice(&without(it)))));
        }
    }
    letters
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_the_needed_letters_are_left() {
        for needed in ["", "C", "BCC", "BBCCCCCF", "CCCCF"] {
            assert_eq!(fewest("BBCCCCCF", |letters| is_among(needed, letters)), needed);
        }
        assert!(!is_among("CC", "BCF"));
    }
}
