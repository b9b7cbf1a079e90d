//! Shares a night's time among tasks, by where points are likeliest.
//!
//! An optimiser gains about equally from each doubling of the time spent on a task. So `t` more
//! seconds on a task that has had `T` are worth `weight * rate * ln(1 + t / T)`, and the best
//! shares level `T + t` to a multiple of `weight * rate`. The rate is guessed from the map's size,
//! and corrected by what the task's earlier attempts gained.

use crate::store::Evidence;

/// The part of the time that is shared equally, so that no task is written off on a guess.
const EQUAL_PART: f64 = 0.3;
/// The rate grows with this power of the area: large maps are further from their optimum.
const AREA_POWER: f64 = 0.4;
/// The guess counts for as much as attempts that multiplied a task's time by e to this power.
const GUESS_WEIGHT: f64 = 1.0;

/// What is known of how a task repays time.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Prospect {
    /// Of its bounding box; None for a user-defined kind.
    pub(super) area: Option<f64>,
    pub(super) evidence: Evidence,
}

impl Prospect {
    fn guess(&self) -> f64 {
        self.area.map_or(1.0, |area| (area / 1e4).powf(AREA_POWER))
    }

    /// In proportion to the contest's.
    fn weight(&self) -> f64 {
        self.area.unwrap_or(1e4).max(2.0).log2()
    }
}

/// Splits `seconds` among the tasks.
pub(super) fn share_out(tasks: &[Prospect], seconds: f64) -> Vec<f64> {
    let total = |of: &dyn Fn(&Prospect) -> f64| tasks.iter().map(of).sum::<f64>();
    let usual_rate = (total(&|task| task.evidence.gained) + 1e-6)
        / (total(&|it| it.evidence.effort * it.guess()) + 1e-4);
    let worth = |task: &Prospect| {
        let guessed = GUESS_WEIGHT * usual_rate * task.guess();
        task.weight() * (task.evidence.gained + guessed) / (task.evidence.effort + GUESS_WEIGHT)
    };
    let equal = EQUAL_PART * seconds / tasks.len() as f64;
    let share =
        |task: &Prospect, level: f64| (level * worth(task) - task.evidence.seconds).max(equal);
    let (mut low, mut high) =
        (0.0, (seconds + total(&|task| task.evidence.seconds)) / total(&worth));
    for _ in 0..50 {
        let level = (low + high) / 2.0;
        *(if total(&|task| share(task, level)) < seconds { &mut low } else { &mut high }) = level;
    }
    tasks.iter().map(|task| share(task, high)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::Score;

    /// A task of this area after attempts of ten seconds that ended with these costs.
    fn task(area: f64, costs: &[u64]) -> Prospect {
        let mut task = Prospect { area: Some(area), ..Prospect::default() };
        let mut start = None;
        for cost in costs.iter().copied().map(Score::Cost) {
            task.evidence.learn(10.0, start.as_ref(), Some(&cost));
            start = Some(cost);
        }
        task
    }

    #[test]
    fn time_goes_to_large_gaining_and_neglected_tasks_but_none_starves() {
        for (favoured, other) in [
            (task(160_000.0, &[]), task(400.0, &[])),
            (task(1e4, &[1000, 950, 920]), task(1e4, &[1000, 1000, 1000])),
            (task(1e4, &[]), task(1e4, &[1000])),
        ] {
            let shares = share_out(&[favoured, other], 20.0);
            assert!(shares[0] > 2.0 * shares[1] && shares[1] >= 3.0, "{shares:?}");
            assert!((shares[0] + shares[1] - 20.0).abs() < 1e-6, "{shares:?}");
        }
    }
}
