//! Helps with a name that was mistyped.

use strsim::normalized_damerau_levenshtein;

/// Reads on from a message about the name `wrong`: the likeliest of the `known` names.
pub(crate) fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    // The distance takes time by the product of the lengths.
    let plain = |name: &str| format!("{name:.64}").to_lowercase();
    let likeness = |name: &str| normalized_damerau_levenshtein(&plain(wrong), &plain(name));
    let known: Vec<_> = known.into_iter().collect();
    match known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        None => "there are none".into(),
        Some(nearest) if likeness(nearest) >= 0.4 => format!("did you mean `{nearest}`?"),
        Some(_) => format!("expected one of `{}`", known.join("`, `")),
    }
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
