//! Simulated nights of a portfolio, beside equal shares. With `--nocapture` they print the figures
//! in `docs/portfolio.md`.

use std::time::{Duration, Instant};

use super::Night;
use crate::base::Rng;
use crate::plan::trial::{
    Moment, Next, Observation, Planner, Profile, Purpose, SolverProfile, SolverType, Trial,
};
use crate::solve::{Goal, Measure, Score};
use crate::store::{Ending, GainRate, LastTrial, TrialRecord};

/// A team's solvers. Scores are to be maximised, and a point is a point.
struct Team {
    tasks: usize,
    cores: usize,
    night: f64,
    /// The seconds that each solver's trial takes, and whether it starts from the best.
    solvers: Vec<(f64, bool)>,
    /// What a solver makes of a task's best answer; None is a failure.
    solve: fn(usize, usize, Answer, &mut Rng) -> Option<Answer>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Answer {
    score: f64,
    /// The score that it had when a constructor made it.
    base: f64,
}

#[derive(Default)]
struct Played {
    gained: f64,
    /// The task and the solver of each trial.
    trials: Vec<(usize, usize)>,
    most_out: usize,
}

/// Goes round all solvers on all tasks, by trials or by their time.
struct Equal {
    used: Vec<f64>,
    costs: Vec<f64>,
}

impl Planner for Equal {
    fn next(&mut self, _: Moment) -> Next {
        let arm = (0..self.used.len())
            .min_by(|&one, &other| self.used[one].total_cmp(&self.used[other]))
            .unwrap();
        let (task, solver) = (arm / self.costs.len(), arm % self.costs.len());
        self.used[arm] += self.costs[solver];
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

impl Team {
    fn profiles(&self) -> Vec<Profile> {
        let solver = |(solver, &(seconds, takes_best)): (usize, &(f64, bool))| SolverProfile {
            limit: Some(Duration::from_secs_f64(seconds)),
            takes_best,
            ..SolverProfile::new(solver, SolverType::Program)
        };
        let solvers = self.solvers.iter().enumerate().map(solver).collect();
        vec![Profile { solvers, has_file: true, last_trial: LastTrial::default() }; self.tasks]
    }

    fn portfolio(&self, seed: u64) -> Played {
        self.play(Night::new(self.profiles(), self.cores, seed), seed)
    }

    fn equal(&self, by_time: bool, seed: u64) -> Played {
        let costs: Vec<_> =
            self.solvers.iter().map(|it| if by_time { it.0 } else { 1.0 }).collect();
        self.play(Equal { used: vec![0.0; self.tasks * costs.len()], costs }, seed)
    }

    fn play(&self, mut planner: impl Planner, seed: u64) -> Played {
        let (mut best, mut rng) = (vec![Answer::default(); self.tasks], Rng::new(seed));
        let (mut played, mut now) = (Played::default(), 0.0);
        let mut out: Vec<(f64, Trial, Option<Answer>)> = Vec::new();
        let moment = |now: f64| Moment {
            elapsed: Duration::from_secs_f64(now),
            left: Some(Duration::from_secs_f64(self.night - now)),
        };
        loop {
            let next =
                if out.len() < self.cores { planner.next(moment(now)) } else { Next::Wait(None) };
            if let Next::Run(trial) = next {
                let (mut end, mut answer) = (now, None);
                if trial.purpose == Purpose::NightRound {
                    played.trials.push((trial.task, trial.solver));
                    end += self.solvers[trial.solver].0;
                    answer = (self.solve)(trial.task, trial.solver, best[trial.task], &mut rng);
                    played.most_out = played.most_out.max(out.len() + 1);
                }
                out.push((end, trial, answer));
                continue;
            }
            out.sort_by(|one, other| other.0.total_cmp(&one.0));
            let Some((end, trial, answer)) = out.pop().filter(|(end, ..)| *end < self.night) else {
                return Played { gained: best.iter().map(|it| it.score).sum(), ..played };
            };
            let (start, is_a_look) = (best[trial.task], trial.purpose == Purpose::FirstAnswer);
            best[trial.task] = answer.filter(|it| it.score > start.score).unwrap_or(start);
            let record = TrialRecord {
                start: score(start),
                own: answer.and_then(score),
                kept: score(best[trial.task]),
                points: best[trial.task].score - start.score,
                seconds: if is_a_look { 0.0 } else { self.solvers[trial.solver].0 },
                ending: if is_a_look { Ending::Quick } else { Ending::Finished },
                failure: (answer.is_none() && !is_a_look).then(|| "crashed".into()),
                ..TrialRecord::default()
            };
            now = end;
            planner.observe(
                &trial,
                &Observation {
                    record,
                    has_run: true,
                    judging: Some(Duration::ZERO),
                    ..Observation::default()
                },
                moment(now),
            );
        }
    }
}

fn chance(rng: &mut Rng, odds: f64) -> f64 {
    f64::from(f64::from(rng.unit()) < odds)
}

/// The answer with this share of what it lacks to reach `top`.
fn closer(answer: Answer, top: f64, share: f64) -> Option<Answer> {
    Some(Answer { score: answer.score + ((top - answer.score) * share).floor().max(0.0), ..answer })
}

fn six_solvers(solve: fn(usize, usize, Answer, &mut Rng) -> Option<Answer>, night: f64) -> Team {
    Team { tasks: 12, cores: 4, night, solvers: vec![(10.0, true); 6], solve }
}

fn always_on_its_own_task(task: usize, solver: usize, best: Answer, _: &mut Rng) -> Option<Answer> {
    Some(Answer { score: best.score + f64::from(task % 6 == solver), ..best })
}

fn share_of_the_right_solver(played: &Played) -> f64 {
    let right = played.trials.iter().filter(|(task, solver)| task % 6 == *solver).count();
    right as f64 / played.trials.len() as f64
}

#[test]
fn most_trials_go_to_the_solver_that_gains() {
    let now_and_then: fn(usize, usize, Answer, &mut Rng) -> _ = |task, solver, best, rng| {
        let gain = f64::from(task % 6 == solver) * chance(rng, 0.3) * f64::from(rng.unit());
        Some(Answer { score: best.score + gain, ..best })
    };
    for (name, team) in [
        ("always, 300 trials", six_solvers(always_on_its_own_task, 750.0)),
        ("always, 2000 trials", six_solvers(always_on_its_own_task, 5000.0)),
        ("3 times in 10, 2000 trials", six_solvers(now_and_then, 5000.0)),
    ] {
        let shares = (0..10).map(|seed| share_of_the_right_solver(&team.portfolio(seed)));
        let share = shares.sum::<f64>() / 10.0;
        println!("The right solver gains {name}: it has {share:.3} of them");
        assert!(share >= 0.7);
    }
}

#[test]
fn it_is_never_far_behind_equal_shares() {
    let team = |solvers: &[(f64, bool)], night, solve| Team {
        tasks: 8,
        cores: 4,
        night,
        solvers: solvers.into(),
        solve,
    };
    let even = [(10.0, true); 6];
    let constructor_and_improvers = [(10.0, false), (10.0, true), (10.0, true), (10.0, false)];
    let speeds = [(0.5, true), (5.0, true), (100.0, true)];
    let mut leads = Vec::new();
    for (name, team) in [
        (
            "gains dry up",
            team(&even, 2000.0, |task, solver, best, rng| {
                closer(
                    best,
                    1e4 * (1 + task) as f64,
                    0.03 * f64::from(task % 6 == solver) * chance(rng, 0.5),
                )
            }),
        ),
        (
            "each solver takes over where another dries up",
            team(&even, 4000.0, |task, solver, best, _| {
                let stage = (best.score / 9e3).floor();
                closer(
                    best,
                    1e4 * (stage + 1.0),
                    0.2 * f64::from((task + stage as usize) % 6 == solver),
                )
            }),
        ),
        (
            "all solvers are alike",
            team(&even, 2000.0, |_, _, best, rng| closer(best, 1e4, 0.02 * chance(rng, 0.5))),
        ),
        (
            "only luck gains, with any solver",
            team(&[(10.0, false); 6], 2000.0, |_, _, _, rng| {
                Some(Answer { score: -1e3 * f64::from(rng.unit()).ln(), base: 0.0 })
            }),
        ),
        (
            "improvers need a fresh start",
            team(&constructor_and_improvers, 3000.0, |task, solver, best, rng| match solver {
                0 => Some(-1e3 * f64::from(rng.unit()).ln())
                    .map(|score| Answer { score, base: score }),
                _ => closer(best, 1.3 * best.base, 0.3 * f64::from(solver == 1 + task % 2)),
            }),
        ),
        (
            "each fresh start is a little better",
            team(&constructor_and_improvers, 3000.0, |_, solver, best, rng| match solver {
                0 => Some(best.score + 2.0 * chance(rng, 0.3) - 1.0)
                    .map(|score| Answer { score, base: score }),
                _ => closer(best, best.base + 1e3, 0.5 * f64::from(solver == 1)),
            }),
        ),
        (
            "only the quick solver gains",
            team(&speeds, 1500.0, |_, solver, best, rng| {
                closer(best, 1e6, 0.002 * f64::from(solver == 0) * chance(rng, 0.1))
            }),
        ),
        (
            "only the slow solver gains",
            team(&speeds, 3000.0, |_, solver, best, _| {
                closer(best, 1e4, 0.1 * f64::from(solver == 2))
            }),
        ),
        (
            "the quick solver gains little and the slow one much",
            team(&speeds, 3000.0, |_, solver, best, rng| {
                closer(best, 1e6, [2e-5, 0.0, 0.2 * chance(rng, 0.4)][solver])
            }),
        ),
    ] {
        let total =
            |play: &dyn Fn(u64) -> Played| (0..8).map(|seed| play(seed).gained).sum::<f64>();
        let own = total(&|seed| team.portfolio(seed));
        let lead = [false, true].map(|by_time| own / total(&|seed| team.equal(by_time, seed)));
        println!(
            "{name}: {:.2} times the gain of equal trials, {:.2} of equal time",
            lead[0], lead[1]
        );
        leads.extend(lead);
    }
    leads.sort_by(f64::total_cmp);
    assert!(leads[0] >= 0.95 && leads[leads.len() / 2] > 1.2, "{leads:?}");
}

#[test]
fn a_night_starts_from_what_earlier_ones_learned() {
    let team = six_solvers(always_on_its_own_task, 150.0);
    let mut profiles = team.profiles();
    for (task, profile) in profiles.iter_mut().enumerate() {
        let mut rate = GainRate::default();
        rate.add(1.0, 10.0);
        profile.solvers[task % 6].rate = rate;
    }
    let informed = share_of_the_right_solver(&team.play(Night::new(profiles, 4, 1), 1));
    assert!(
        informed > 0.8 && informed > share_of_the_right_solver(&team.portfolio(1)),
        "{informed}"
    );
}

#[test]
fn a_solver_that_keeps_failing_loses_its_share() {
    let solve = |_, solver, best, _: &mut Rng| (solver == 1).then_some(best);
    let played =
        Team { tasks: 500, cores: 4, night: 2500.0, solvers: vec![(10.0, false); 2], solve }
            .portfolio(1);
    let failures = played.trials.iter().filter(|(_, solver)| *solver == 0).count();
    assert!(played.trials.len() > 990 && failures < 50, "{failures} of {}", played.trials.len());
}

#[test]
fn two_tasks_keep_eight_cores_busy() {
    let played =
        Team { tasks: 2, cores: 8, ..six_solvers(always_on_its_own_task, 1000.0) }.portfolio(1);
    assert_eq!(played.most_out, 8);
    assert!(played.trials.len() >= 790, "{}", played.trials.len());
}

#[test]
#[ignore = "a benchmark: cargo test --release --lib planning_time -- --ignored --nocapture"]
fn planning_time() {
    let team = Team {
        tasks: 10_000,
        cores: 64,
        night: 3000.0,
        solvers: vec![(10.0, true); 20],
        solve: always_on_its_own_task,
    };
    let began = Instant::now();
    let trials = team.portfolio(1).trials.len();
    println!("{:?} a trial, with the set-up", began.elapsed() / trials as u32);
    assert!(trials > 19_000);
}
