//! Suggests the right name for a mistyped one.

use strsim::normalized_damerau_levenshtein;

/// The text to append to an error about the name `wrong`: the closest of the `known` names.
pub(crate) fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let likeness = |name: &str| likeness(wrong, name);
    let known: Vec<_> = known.into_iter().collect();
    match known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        None => "there are none".into(),
        Some(nearest) if is_near(wrong, nearest) => format!("did you mean `{nearest}`?"),
        Some(_) => format!("expected one of `{}`", known.join("`, `")),
    }
}

/// Whether `wrong` could be a typo for `name`.
pub(crate) fn is_near(wrong: &str, name: &str) -> bool {
    likeness(wrong, name) >= 0.4
}

fn likeness(one: &str, other: &str) -> f64 {
    // Edit distance takes time proportional to the product of the lengths, so names are cut.
    let plain = |name: &str| format!("{name:.64}").to_lowercase();
    normalized_damerau_levenshtein(&plain(one), &plain(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_name_is_offered_and_otherwise_all_are_listed() {
        let known = ["solver", "score", "T0"];
        assert_eq!(suggestion("sovler", known), "did you mean `solver`?");
        assert_eq!(suggestion("t0", known), "did you mean `T0`?");
        assert_eq!(suggestion("quux", known), "expected one of `solver`, `score`, `T0`");
    }
}
