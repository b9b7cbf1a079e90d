//! Multisets of purchases. Each is a string of sorted letters, so equal sets are equal strings.

/// Whether all of the sorted letters `part` are among the sorted letters `whole`.
pub(super) fn is_among(part: &str, whole: &str) -> bool {
    let mut rest = whole.chars();
    part.chars().all(|letter| rest.any(|other| other == letter))
}

/// The smallest part of the sorted letters `enough` for which `suffice` holds. Adding a letter must
/// never make `suffice` false.
pub(super) fn fewest(enough: &str, suffice: impl Fn(&str) -> bool) -> String {
    let mut letters = enough.to_owned();
    let mut sorts: Vec<char> = enough.chars().collect();
    sorts.dedup();
    for sort in sorts {
        let count = letters.matches(sort).count();
        let without = |dropped: &usize| letters.replacen(sort, "", *dropped);
        // Usually every letter is needed, and one replay is enough to show that.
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
