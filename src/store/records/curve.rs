//! How a trial's score improved with time.
//!
//! A curve is in order of time, has only improvements, and keeps at most 100 points.

use serde::{Deserialize, Serialize};

use crate::solve::Goal;

const MOST_POINTS: usize = 100;

/// Seconds since the solver started, each with a score that is better than the one before.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Curve(pub(crate) Vec<(f64, f64)>);

impl Curve {
    /// Keeps the improvements among `points`, which may be in any order. If there are too many, it
    /// keeps the last in each span of time.
    pub(crate) fn new(points: impl IntoIterator<Item = (f64, f64)>, goal: Goal) -> Self {
        let millisecond = |(seconds, score): (f64, f64)| ((seconds * 1e3).ceil() / 1e3, score);
        let mut points: Vec<_> = points.into_iter().map(millisecond).collect();
        points.sort_by(|one, other| one.0.total_cmp(&other.0));
        points.dedup_by(
            |(_, new), (_, old)| if goal == Goal::Max { *new <= *old } else { *new >= *old },
        );
        if let [(first, _), .., (last, _)] = points[..]
            && points.len() > MOST_POINTS
        {
            // The spans are short at the start, where a score moves fastest.
            let span = |time: f64| {
                (((time - first) / (last - first)).sqrt() * (MOST_POINTS - 2) as f64).ceil()
                    as usize
            };
            points.reverse();
            points.dedup_by_key(|(time, _)| span(*time));
            points.reverse();
        }
        Self(points)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The best score by then.
    pub(crate) fn at(&self, seconds: f64) -> Option<f64> {
        self.0.iter().rfind(|(time, _)| *time <= seconds).map(|(_, score)| *score)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_improvements_with_the_first_and_the_last() {
        let curve = Curve::new([(3.0, 5.0), (1.0, 9.0), (2.0, 9.0), (4.0, 6.0)], Goal::Min);
        assert_eq!(curve.0, [(1.0, 9.0), (3.0, 5.0)]);
        assert_eq!([0.5, 2.9, 3.0].map(|at| curve.at(at)), [None, Some(9.0), Some(5.0)]);
        let long = Curve::new((1..=900).map(|at| (f64::from(at), f64::from(at))), Goal::Max);
        assert!(long.0.len() <= MOST_POINTS);
        assert_eq!([long.at(1.0), long.at(900.0)], [Some(1.0), Some(900.0)]);
        assert!(long.at(450.0).is_some_and(|score| (400.0..=450.0).contains(&score)));
    }
}
