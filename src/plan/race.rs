//! The plan of `runner race`: the tasks in a random order, each with a trial for every side that is
//! still running, until [`Race`] has a verdict.
//!
//! Tasks are counted in the order in which they began, not in which they end, so quick trials
//! cannot bias the verdict.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::trial::{Moment, Next, Observation, Planner, Purpose, Trial};
use crate::base::Rng;
use crate::results::{Competitors, Race, SideResult, Standing, Task};
use crate::store::{RunStart, Verdict};

/// A task of the race.
pub(crate) struct RaceTask {
    /// Its index among the command's tasks.
    pub(crate) place: usize,
    pub(crate) task: Task,
    pub(crate) limit: Duration,
    /// Where each side's result comes from.
    pub(crate) entries: Vec<ResultSource>,
}

/// Where one side's result on a task comes from.
pub(crate) enum ResultSource {
    /// A trial of the solver with this index among the command's.
    Solver(usize),
    Recorded(Box<SideResult>),
}

pub(crate) struct Racing {
    race: Race,
    /// The run of each side that has trials.
    runs: Vec<RunStart>,
    /// The tasks that have not begun, the next one last.
    ahead: Vec<RaceTask>,
    /// The tasks that have begun and are not yet counted in the race, with their results by side.
    begun: VecDeque<(RaceTask, BTreeMap<usize, Option<SideResult>>)>,
    /// The sides that have yet to start their trial on the latest task.
    turns: Vec<usize>,
    /// How many trials are in flight, and how many may be. Without a bound, quick trials would run
    /// far beyond the verdict.
    in_flight: usize,
    most_in_flight: usize,
    /// Whether all the trials of a task take one slot, one after the other.
    pairs_share_a_slot: bool,
    rng: Rng,
    pub(crate) standing: Arc<Mutex<Standing>>,
}

impl Racing {
    pub(crate) fn new(
        mut tasks: Vec<RaceTask>,
        (competitors, margin): (Competitors, f64),
        runs: Vec<RunStart>,
        (cores, seed): (usize, u64),
    ) -> Self {
        let race =
            Race::new(&tasks.iter().map(|it| &it.task).collect::<Vec<_>>(), competitors, margin);
        let mut rng = Rng::new(seed);
        rng.shuffle(&mut tasks);
        Self {
            standing: Arc::new(Mutex::new(race.standing())),
            race,
            runs,
            ahead: tasks,
            begun: VecDeque::new(),
            turns: Vec::new(),
            in_flight: 0,
            most_in_flight: cores + cores.div_ceil(2),
            pairs_share_a_slot: false,
            rng,
        }
    }

    /// Call this for a run on other machines, where the trials of a task go into one job.
    pub(crate) fn pack_into_jobs(&mut self) {
        self.pairs_share_a_slot = true;
    }

    /// Whether another trial may start. On other machines the bound grows with the race, so that
    /// jobs become long enough to outweigh their start-up time.
    fn has_room(&self, sides: usize) -> bool {
        let tasks = self.most_in_flight.max(self.standing.lock().pairs / 4);
        let most_in_flight =
            if self.pairs_share_a_slot { tasks * sides } else { self.most_in_flight };
        // A task that has begun gets all its trials.
        !self.turns.is_empty() || self.in_flight < most_in_flight
    }

    /// The sides take their turns in a random order, so that a machine's drift favours none.
    fn begin_task(&mut self, running: &[usize]) -> Option<()> {
        let (task, mut results) = (self.ahead.pop()?, BTreeMap::new());
        for &side in running {
            match &task.entries[side] {
                ResultSource::Solver(_) => self.turns.push(side),
                ResultSource::Recorded(result) => {
                    drop(results.insert(side, Some((**result).clone())))
                }
            }
        }
        self.rng.shuffle(&mut self.turns);
        self.begun.push_back((task, results));
        Some(())
    }

    /// Counts the finished tasks in the race, in the order in which they began. It stops at the
    /// first that lacks a result.
    fn advance(&mut self) {
        loop {
            let running = self.race.running();
            let is_complete = |(_, results): &mut (_, BTreeMap<_, _>)| {
                !running.is_empty() && running.iter().all(|side| results.contains_key(side))
            };
            let Some((task, mut results)) = self.begun.pop_front_if(is_complete) else { break };
            match running.iter().map(|side| results.remove(side).flatten()).collect() {
                Some(results) => self.race.add(task.task, results),
                None => self.race.skip(),
            }
        }
        *self.standing.lock() = self.race.standing();
    }
}

impl Planner for Racing {
    fn next(&mut self, _: Moment) -> Next {
        let running = self.race.running();
        self.turns.retain(|side| running.contains(side));
        if running.is_empty() || (self.turns.is_empty() && self.ahead.is_empty()) {
            return Next::Done;
        } else if !self.has_room(running.len()) {
            return Next::Wait(None);
        } else if self.turns.is_empty() {
            self.begin_task(&running);
        }
        let (side, (task, _)) =
            self.turns.pop().zip(self.begun.back()).expect("side 0 has a trial");
        let ResultSource::Solver(solver) = task.entries[side] else {
            unreachable!("it has no turn")
        };
        self.in_flight += 1;
        Next::Run(Trial { run: side, ..Trial::new(task.place, solver, Purpose::Solve, task.limit) })
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, _: Moment) {
        self.in_flight -= 1;
        let Some((task, results)) = self.begun.iter_mut().find(|(it, _)| it.place == trial.task)
        else {
            return;
        };
        // A task that has changed, a judge that failed and a stopped trial say nothing of a solver.
        let is_fair = seen.record.digest == task.task.digest
            && seen.record.verdict.is_some_and(|verdict| verdict != Verdict::Unjudged);
        let result = is_fair.then(|| SideResult::of_run(&self.runs[trial.run], &seen.record));
        if seen.record.is_whole() {
            results.insert(trial.run, result);
            self.advance();
        }
    }

    fn trials_ahead(&self) -> Option<usize> {
        Some(self.turns.len() + self.ahead.len() * self.race.running().len())
    }

    fn is_next_paired(&self) -> bool {
        let running = self.race.running();
        self.turns.iter().any(|side| running.contains(side))
    }

    fn is_over(&self) -> bool {
        self.standing.lock().verdict.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::{Goal, Score};
    use crate::store::{RaceVerdict, TrialRecord};

    fn racing(cores: usize) -> Racing {
        let task = |place| RaceTask {
            place,
            task: Task::named("", Goal::Min),
            limit: Duration::ZERO,
            entries: vec![
                ResultSource::Solver(0),
                ResultSource::Recorded(SideResult::scored("old", Score::Cost(100)).into()),
            ],
        };
        let competitors = Competitors::Pair { has_baseline_failed: false };
        Racing::new(
            (0..500).map(task).collect(),
            (competitors, 0.005),
            vec![RunStart::default()],
            (cores, 1),
        )
    }

    fn observe(racing: &mut Racing, trial: &Trial, cost: u64) {
        let (own, verdict) = (Some(Score::Cost(cost)), Some(Verdict::Accepted));
        let record = TrialRecord { own, verdict, ..TrialRecord::default() };
        racing.observe(trial, &Observation { record, ..Observation::default() }, Moment::default());
    }

    fn take_all(racing: &mut Racing) -> Vec<Trial> {
        let next = || match racing.next(Moment::default()) {
            Next::Run(trial) => Some(trial),
            _ => None,
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn trials_that_end_first_do_not_decide_the_race() {
        let mut racing = racing(20);
        let trials = take_all(&mut racing);
        assert_eq!(trials.len(), 30);
        assert!(!trials.is_sorted_by_key(|trial| trial.task));
        trials.iter().skip(1).step_by(2).for_each(|trial| observe(&mut racing, trial, 90));
        assert_eq!(racing.standing.lock().pairs, 0);
        trials.iter().step_by(2).for_each(|trial| observe(&mut racing, trial, 111));
        let standing = racing.standing.lock().clone();
        assert_eq!((standing.pairs, standing.verdict), (30, None));
    }

    #[test]
    fn it_stops_at_the_verdict() {
        let (mut racing, mut count) = (racing(1), 0);
        while !racing.is_over() {
            for trial in take_all(&mut racing) {
                observe(&mut racing, &trial, 120);
                count += 1;
            }
        }
        assert_eq!((count, racing.standing.lock().verdict), (8, Some(RaceVerdict::Worse)));
        assert_eq!(racing.next(Moment::default()), Next::Done);
    }
}
