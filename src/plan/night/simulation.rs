//! Simulates a night with a fake clock and fake solvers, under a portfolio or under equal shares.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::time::Duration;

use super::Night;
use crate::base::Rng;
use crate::plan::trial::{
    Moment, Next, Observation, Planner, Profile, Purpose, SolverProfile, SolverType, Trial,
};
use crate::solve::{Goal, Measure, Score};
use crate::store::{Ending, LastTrial, TrialRecord, Verdict};

/// What a solver makes of a task's best answer: `(task, solver, best, rng)`. None is a failure.
pub(super) type Solve<'a> = &'a dyn Fn(usize, usize, Answer, &mut Rng) -> Option<Answer>;

/// A simulated team and its night. Higher scores are better, and a unit of score is one point.
pub(super) struct Team<'a> {
    pub(super) tasks: usize,
    pub(super) cores: usize,
    pub(super) night: f64,
    /// The seconds that each solver's trial takes, and whether it starts from the best.
    pub(super) solvers: Vec<(f64, bool)>,
    /// The most seconds by which a result comes late.
    pub(super) delay: f64,
    /// Whether a score of 0 is an answer, which every task then starts with.
    pub(super) has_answers: bool,
    pub(super) solve: Solve<'a>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Answer {
    pub(super) score: f64,
    /// The score that it had when a constructor made it.
    pub(super) base: f64,
}

#[derive(Default)]
pub(super) struct Played {
    pub(super) gained: f64,
    /// The task and the solver of each trial.
    pub(super) trials: Vec<(usize, usize)>,
    pub(super) most_out: usize,
}

/// A planner that gives every solver on every task equal trials, or equal time.
struct Equal {
    /// The arms, ordered by the trials or the time that they have used.
    arms: BinaryHeap<Reverse<(Duration, usize)>>,
    costs: Vec<Duration>,
}

impl Planner for Equal {
    fn next(&mut self, _: Moment) -> Next {
        let Reverse((used, arm)) = self.arms.pop().unwrap();
        let (task, solver) = (arm / self.costs.len(), arm % self.costs.len());
        self.arms.push(Reverse((used + self.costs[solver], arm)));
        Next::Run(Trial::new(task, solver, Purpose::NightRound, Duration::MAX))
    }

    fn observe(&mut self, _: &Trial, _: &Observation, _: Moment) {}
}

fn score(answer: Answer) -> Option<Score> {
    Some(Score::Measure(Measure {
        number: serde_json::Number::from_f64(answer.score)?,
        goal: Goal::Max,
    }))
}

impl Team<'_> {
    pub(super) fn profiles(&self) -> Vec<Profile> {
        let solver = |(solver, &(seconds, takes_best)): (usize, &(f64, bool))| SolverProfile {
            limit: Some(Duration::from_secs_f64(seconds)),
            takes_best,
            ..SolverProfile::new(solver, SolverType::Program)
        };
        let solvers = self.solvers.iter().enumerate().map(solver).collect();
        vec![Profile { solvers, has_file: true, last_trial: LastTrial::default() }; self.tasks]
    }

    pub(super) fn portfolio(&self, seed: u64) -> Played {
        self.play(Night::new(self.profiles(), self.cores, seed), seed)
    }

    /// The ratios of the portfolio's gain over `nights` nights to that of equal trials and to that
    /// of equal time.
    pub(super) fn leads(&self, nights: u64) -> [f64; 2] {
        let total =
            |play: &dyn Fn(u64) -> Played| (0..nights).map(|it| play(it).gained).sum::<f64>();
        let own = total(&|seed| self.portfolio(seed));
        [false, true].map(|by_time| own / total(&|seed| self.equal(by_time, seed)))
    }

    fn equal(&self, by_time: bool, seed: u64) -> Played {
        let cost = |it: &(f64, bool)| Duration::from_secs_f64(if by_time { it.0 } else { 1.0 });
        let costs: Vec<_> = self.solvers.iter().map(cost).collect();
        let arms = (0..self.tasks * costs.len()).map(|arm| Reverse((Duration::ZERO, arm)));
        self.play(Equal { arms: arms.collect(), costs }, seed)
    }

    pub(super) fn play(&self, mut planner: impl Planner, seed: u64) -> Played {
        let (mut best, mut rng) = (vec![Answer::default(); self.tasks], Rng::new(seed));
        // An arm's nth trial gets the same random numbers under every planner, so a few nights are
        // enough to compare the planners.
        let mut arm_rngs: Vec<_> =
            (0..self.tasks * self.solvers.len()).map(|_| Rng::new(rng.bits())).collect();
        let (mut played, mut now) = (Played::default(), Duration::ZERO);
        let night = Duration::from_secs_f64(self.night);
        let moment = |now| Moment { elapsed: now, left: Some(night - now) };
        // The running trials, ordered by end time and then by starting order.
        let (mut out, mut begun) = (BTreeMap::new(), 0);
        loop {
            let next =
                if out.len() < self.cores { planner.next(moment(now)) } else { Next::Wait(None) };
            if let Next::Run(trial) = next {
                let (mut end, mut answer) = (now, None);
                if trial.purpose == Purpose::NightRound {
                    played.trials.push((trial.task, trial.solver));
                    let delay = self.delay * f64::from(rng.unit());
                    end += Duration::from_secs_f64(self.solvers[trial.solver].0 + delay);
                    let rng = &mut arm_rngs[trial.task * self.solvers.len() + trial.solver];
                    answer = (self.solve)(trial.task, trial.solver, best[trial.task], rng);
                    played.most_out = played.most_out.max(out.len() + 1);
                }
                out.insert((end, begun), (trial, answer));
                begun += 1;
                continue;
            }
            let first = out.pop_first().filter(|((end, _), _)| *end < night);
            let Some(((end, _), (trial, answer))) = first else {
                return Played { gained: best.iter().map(|it| it.score).sum(), ..played };
            };
            let start = best[trial.task];
            best[trial.task] = answer.filter(|it| it.score > start.score).unwrap_or(start);
            now = end;
            let seen = self.observation(&trial, [start, best[trial.task]], answer);
            planner.observe(&trial, &seen, moment(now));
        }
    }

    fn observation(
        &self,
        trial: &Trial,
        [start, kept]: [Answer; 2],
        own: Option<Answer>,
    ) -> Observation {
        let is_a_look = trial.purpose == Purpose::FirstAnswer;
        let score = |it: Answer| score(it).filter(|_| self.has_answers || it.score > 0.0);
        let is_invalid = own.is_some_and(|own| score(own).is_none());
        let record = TrialRecord {
            start: score(start),
            own: own.and_then(score),
            kept: score(kept),
            points: kept.score - start.score,
            seconds: if is_a_look { 0.0 } else { self.solvers[trial.solver].0 },
            ending: if is_a_look { Ending::Quick } else { Ending::Finished },
            failure: (is_invalid || (own.is_none() && !is_a_look)).then(|| "failed".into()),
            verdict: is_invalid.then_some(Verdict::Invalid),
            ..TrialRecord::default()
        };
        Observation { record, has_run: true, judging: Some(Duration::ZERO), ..Default::default() }
    }
}
