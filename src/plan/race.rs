//! The plan of `runner race`: the tasks in a random order, each with a trial for every side that is
//! still running, until [`Race`] has a verdict.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::trial::{Moment, Next, Observation, Planner, Purpose, Trial};
use crate::base::Rng;
use crate::results::{Field, Race, SideResult, Standing, Task};
use crate::store::{RunStart, Verdict};

/// A task of the race.
pub(crate) struct RaceTask {
    /// Its place among the command's tasks.
    pub(crate) place: usize,
    pub(crate) task: Task,
    pub(crate) limit: Duration,
    /// For each side.
    pub(crate) entries: Vec<Entrant>,
}

/// Where one side's result on a task comes from.
pub(crate) enum Entrant {
    /// A trial of the solver with this place among the command's.
    Solver(usize),
    Recorded(Box<SideResult>),
}

pub(crate) struct Racing {
    race: Race,
    /// The run of each side that has trials.
    runs: Vec<RunStart>,
    /// The tasks that have not begun, the next one last.
    ahead: Vec<RaceTask>,
    /// Those that have begun and that the race has not taken, with their results by side.
    begun: VecDeque<(RaceTask, BTreeMap<usize, Option<SideResult>>)>,
    /// The sides of the latest of those that have not begun.
    turns: Vec<usize>,
    /// The trials that have not been observed, and how many there may be. Without a bound, quick
    /// trials would run far beyond the verdict.
    out: usize,
    most_out: usize,
    /// Whether all the trials of a task take one slot, one after the other.
    pairs_share_a_slot: bool,
    rng: Rng,
    pub(crate) standing: Arc<Mutex<Standing>>,
}

impl Racing {
    pub(crate) fn new(
        mut tasks: Vec<RaceTask>,
        (field, margin): (Field, f64),
        runs: Vec<RunStart>,
        (cores, seed): (usize, u64),
    ) -> Self {
        let race = Race::new(&tasks.iter().map(|it| &it.task).collect::<Vec<_>>(), field, margin);
        let mut rng = Rng::new(seed);
        rng.shuffle(&mut tasks);
        Self {
            standing: Arc::new(Mutex::new(race.standing())),
            race,
            runs,
            ahead: tasks,
            begun: VecDeque::new(),
            turns: Vec::new(),
            out: 0,
            most_out: cores + cores.div_ceil(2),
            pairs_share_a_slot: false,
            rng,
        }
    }

    /// For several machines, where a task's trials stay together.
    pub(crate) fn pack_into_jobs(&mut self) {
        self.pairs_share_a_slot = true;
    }

    /// The longer a race has lasted, the more trials may go beyond its verdict, so that jobs on
    /// other machines grow long enough to hide their start.
    fn has_room(&self, sides: usize) -> bool {
        let tasks = self.most_out.max(self.standing.lock().pairs / 4);
        let most_out = if self.pairs_share_a_slot { tasks * sides } else { self.most_out };
        // A task that has begun gets all its trials.
        !self.turns.is_empty() || self.out < most_out
    }

    /// The sides take their turns in a random order, so that a machine's drift favours none.
    fn begin_task(&mut self, running: &[usize]) -> Option<()> {
        let (task, mut results) = (self.ahead.pop()?, BTreeMap::new());
        for &side in running {
            match &task.entries[side] {
                Entrant::Solver(_) => self.turns.push(side),
                Entrant::Recorded(result) => drop(results.insert(side, Some((**result).clone()))),
            }
        }
        self.rng.shuffle(&mut self.turns);
        self.begun.push_back((task, results));
        Some(())
    }

    /// Hands the race each task that has all its results, as long as none before it lacks one.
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
        let Entrant::Solver(solver) = task.entries[side] else { unreachable!("it has no turn") };
        self.out += 1;
        Next::Run(Trial { run: side, ..Trial::new(task.place, solver, Purpose::Solve, task.limit) })
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, _: Moment) {
        self.out -= 1;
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
                Entrant::Solver(0),
                Entrant::Recorded(SideResult::scored("old", Score::Cost(100)).into()),
            ],
        };
        let field = Field::Pair { has_baseline_failed: false };
        Racing::new(
            (0..500).map(task).collect(),
            (field, 0.005),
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
