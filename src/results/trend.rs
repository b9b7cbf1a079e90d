//! The means that a chart's trend lines go through.

use serde::Serialize;

use super::amount::mean;
use super::side_result::SideResult;
use super::task::Task;

/// Up to this many values of x have a group each.
const MOST_SINGLE: usize = 8;
const MOST_GROUPS: usize = 10;

/// One side's means on a group of tasks.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Means {
    /// A failure counts with 0.
    share: f64,
    /// Of the tasks that have a number as their score.
    score: Option<f64>,
    seconds: f64,
}

impl Means {
    /// None if the side tried none of them.
    pub(crate) fn of<'a>(tasks: impl Iterator<Item = (&'a Task, &'a SideResult)>) -> Option<Self> {
        let tried: Vec<_> = tasks.filter(|(_, result)| result.is_tried()).collect();
        let scores: Vec<_> = tried.iter().filter_map(|(_, it)| it.score()?.value()).collect();
        (!tried.is_empty()).then(|| Self {
            share: mean(tried.iter().map(|(task, result)| task.share(result))),
            score: (!scores.is_empty()).then(|| mean(scores)),
            seconds: mean(tried.iter().map(|(_, result)| result.seconds())),
        })
    }
}

/// The mean point of each value of x if there are few, or they `are_choices`. Otherwise that of
/// each of a few groups of about equally many points. On a `log` axis the mean of x is geometric.
pub(crate) fn trend(mut points: Vec<(f64, f64)>, are_choices: bool, log: bool) -> Vec<(f64, f64)> {
    points.sort_by(|one, other| one.0.total_cmp(&other.0));
    let by_value: Vec<_> = points.chunk_by(|one, other| one.0 == other.0).collect();
    let wanted = ((points.len() as f64 / 2.0).sqrt().round() as usize).clamp(2, MOST_GROUPS);
    let is_each = are_choices || by_value.len() <= wanted.max(MOST_SINGLE);
    let (mut groups, mut dealt) = (Vec::<Vec<(f64, f64)>>::new(), 0);
    for equal in by_value {
        if is_each || dealt * wanted >= groups.len() * points.len() {
            groups.push(Vec::new());
        }
        groups.last_mut().expect("the first value opens a group").extend(equal);
        dealt += equal.len();
    }
    let centre = |group: &Vec<(f64, f64)>| {
        let x = mean(group.iter().map(|(x, _)| if log { x.ln() } else { *x }));
        (if log { x.exp() } else { x }, mean(group.iter().map(|(_, y)| *y)))
    };
    groups.iter().map(centre).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_values_have_a_mean_each_and_many_share_groups() {
        let few = vec![(2.0, 1.0), (1.0, 5.0), (2.0, 3.0)];
        assert_eq!(trend(few, false, false), [(1.0, 5.0), (2.0, 2.0)]);
        let many = (0..18).map(|at| (f64::from(at), f64::from(2 * at))).collect();
        assert_eq!(trend(many, false, false), [(2.5, 5.0), (8.5, 17.0), (14.5, 29.0)]);
    }
}
