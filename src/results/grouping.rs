//! `--by FEATURE[:GROUPS]`: divides tasks into groups by the value of a feature or an expression.
//!
//! Each task is in exactly one group, and tasks with equal values are in the same one.

use std::collections::{BTreeSet, HashMap};
use std::str::FromStr;

use crate::tasks::{Features, Quantity, number_in};

/// By default, up to this many distinct numbers get a group each. More are put into a few ranges.
const MOST_SINGLE: usize = 8;
const USUAL_GROUPS: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Grouping {
    pub(crate) feature: Quantity,
    groups: Groups,
}

#[derive(Debug, Clone, PartialEq)]
enum Groups {
    Usual,
    /// At most this many groups, of about equal size.
    Count(usize),
    /// The upper end of each but the last, in rising order.
    Ends(Vec<f64>),
}

impl FromStr for Grouping {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (feature, groups) = match text.rsplit_once(':') {
            None => (text, Some(Groups::Usual)),
            Some((feature, ends)) if ends.contains(',') => {
                let ends = ends.trim_end_matches(',').split(',').map(|end| number_in(end.trim()));
                let ends: Option<Vec<_>> = ends.collect();
                (
                    feature,
                    ends.filter(|it| it.is_sorted_by(|low, high| low < high)).map(Groups::Ends),
                )
            }
            Some((feature, count)) => {
                (feature, count.trim().parse().ok().filter(|&count| count > 0).map(Groups::Count))
            }
        };
        let groups = groups.filter(|_| !feature.trim().is_empty()).ok_or(
            "expected a feature, as in N; with a number of groups, as in N:3; or with their upper \
             ends in rising order, as in N:10,50",
        )?;
        Ok(Self { feature: Quantity::new(feature), groups })
    }
}

/// Tasks divided into groups by one feature.
pub(crate) struct Split {
    pub(crate) feature: String,
    /// By task: the feature's value, and its group as a sort index and a name.
    tasks: HashMap<String, (Option<String>, (usize, String))>,
}

impl Split {
    pub(crate) fn value(&self, task: &str) -> Option<&str> {
        self.tasks.get(task)?.0.as_deref()
    }

    pub(crate) fn group(&self, task: &str) -> Option<(usize, String)> {
        self.tasks.get(task).map(|(_, group)| group.clone())
    }
}

impl Grouping {
    /// The grouping of a bare `--by FEATURE`.
    pub(crate) fn by(feature: &str) -> Self {
        Self { feature: Quantity::new(feature), groups: Groups::Usual }
    }

    /// `tasks` are names, each with its features.
    pub(crate) fn split(&self, tasks: &[(&str, &Features)]) -> Split {
        let values: Vec<_> = tasks.iter().map(|(_, all)| self.feature.value(all)).collect();
        let groups = self.assign(&values.iter().map(|it| it.as_deref()).collect::<Vec<_>>());
        let dealt = values.into_iter().zip(groups);
        let tasks = tasks.iter().map(|&(name, _)| name.into()).zip(dealt).collect();
        Split { feature: self.feature.text().into(), tasks }
    }

    /// The group of each value, as a sort index and a name. Numbers come first, then texts, then
    /// none.
    fn assign(&self, values: &[Option<&str>]) -> Vec<(usize, String)> {
        let numbers = values.iter().flatten().filter_map(|&text| Some((number_in(text)?, text)));
        let mut numbers: Vec<_> = numbers.collect();
        numbers.sort_by(|one, other| one.0.total_cmp(&other.0));
        let ends = self.ends(&numbers.iter().map(|it| it.0).collect::<Vec<_>>());
        let place_of = |number: f64| ends.partition_point(|&end| end < number);
        let name = |place: usize| {
            let (low, low_text) = numbers[numbers.partition_point(|it| place_of(it.0) < place)];
            let (high, high_text) =
                numbers[numbers.partition_point(|it| place_of(it.0) <= place) - 1];
            if low == high { low_text.into() } else { format!("{low_text} to {high_text}") }
        };
        let group = |value: &Option<&str>| match value.map(|text| (number_in(text), text)) {
            Some((Some(number), _)) => (place_of(number), name(place_of(number))),
            Some((None, text)) => (usize::MAX - 1, text.into()),
            None => (usize::MAX, "unknown".into()),
        };
        values.iter().map(group).collect()
    }

    /// The upper ends of the groups of the sorted `numbers`. Equal numbers stay in one group.
    fn ends(&self, numbers: &[f64]) -> Vec<f64> {
        let mut distinct = numbers.to_vec();
        distinct.dedup();
        let count = match &self.groups {
            Groups::Ends(ends) => return ends.clone(),
            Groups::Count(count) => *count,
            Groups::Usual if distinct.len() <= MOST_SINGLE => MOST_SINGLE,
            Groups::Usual => USUAL_GROUPS,
        };
        if distinct.len() <= count {
            return distinct;
        }
        // Each cut is at the change of value that is nearest to an even split.
        let changes: Vec<_> =
            (1..numbers.len()).filter(|&at| numbers[at - 1] < numbers[at]).collect();
        let nearest = |cut: usize| {
            let due = cut * numbers.len();
            let above = changes.partition_point(|&at| at * count < due);
            let around = changes[above.saturating_sub(1)..].iter().take(2);
            around.min_by_key(|&&at| (at * count).abs_diff(due))
        };
        let cuts: BTreeSet<_> = (1..count).filter_map(nearest).collect();
        cuts.into_iter().map(|&at| numbers[at - 1]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn groups(flag: &str, values: &str) -> String {
        let values: Vec<_> = values.split(' ').map(|it| (it != "-").then_some(it)).collect();
        let dealt: BTreeSet<_> =
            flag.parse::<Grouping>().unwrap().assign(&values).into_iter().collect();
        dealt.into_iter().map(|(_, name)| name).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn numbers_are_ordered_as_numbers_and_named_as_they_were_written() {
        assert_eq!(groups("N", "10 - 9 fast 007 9.0"), "007|9|10|fast|unknown");
        assert_eq!(groups("N", "1 2 3 4 5 6 7 8 9 10 11 12"), "1 to 3|4 to 6|7 to 9|10 to 12");
        assert_eq!(groups("N:2", "1 2 3 3 3 3 3 3"), "1 to 2|3");
        assert_eq!(groups("N:1", "1 2 3"), "1 to 3");
        assert_eq!(groups("N:2,50,60", "1 2 3 40 99"), "1 to 2|3 to 40|99");
        assert_eq!(groups("N:2,", "1 2 3 4"), "1 to 2|3 to 4");
    }

    #[test]
    fn groups_that_mean_nothing_are_refused() {
        for flag in ["", ":3", "N:", "N:0", "N:-1", "N:2.5", "N:few", "N:5,2", "N:,"] {
            assert!(flag.parse::<Grouping>().is_err(), "{flag}");
        }
    }
}
