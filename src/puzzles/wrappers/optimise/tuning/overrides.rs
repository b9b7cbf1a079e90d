//! Changes to the tuning, written as `tour.temperature.0=0.6 relink.margin=5`.

use serde_json::Value;

use super::params::Tuning;
use super::values;

/// The parameters with the overrides in `RUNNER_TUNING`. It panics on an unknown name, because a
/// benchmark with a mistyped name would measure nothing.
#[cfg(feature = "tuning")]
pub(crate) static TUNING: std::sync::LazyLock<Tuning> = std::sync::LazyLock::new(|| {
    changed(&std::env::var("RUNNER_TUNING").unwrap_or_default())
        .unwrap_or_else(|cause| panic!("RUNNER_TUNING: {cause}"))
});

/// The default parameters with `changes` applied. A value for an integer parameter is rounded.
fn changed(changes: &str) -> Result<Tuning, String> {
    let mut tuning = serde_json::to_value(&values::TUNING).map_err(|error| error.to_string())?;
    for change in changes.split_whitespace() {
        let (name, number) = change
            .split_once('=')
            .and_then(|(name, number)| Some((name, number.parse::<f64>().ok()?)))
            .ok_or_else(|| format!("expected NAME=NUMBER, not `{change}`"))?;
        let field = tuning
            .pointer_mut(&format!("/{}", name.replace('.', "/")))
            .filter(|field| field.is_number())
            .ok_or_else(|| format!("no number is called `{name}`"))?;
        *field = if field.is_f64() { number.into() } else { Value::from(number.round() as i64) };
    }
    serde_json::from_value(tuning).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_numbers_change() {
        let tuning = changed("tour.temperature.0=2 relink.margin=6.8").unwrap();
        assert_eq!((tuning.tour.temperature.0, tuning.relink.margin), (2.0, 7));
        assert_eq!(tuning.tour.temperature.1, values::TUNING.tour.temperature.1);
    }

    #[test]
    fn a_mistake_is_named() {
        for (changes, cause) in [
            ("tour.het=1", "`tour.het`"),
            ("tour=1", "`tour`"),
            ("tour.work=x", "`tour.work=x`"),
            ("tour.work=-1", "-1"),
        ] {
            assert!(changed(changes).err().unwrap().contains(cause), "{changes}");
        }
    }
}
