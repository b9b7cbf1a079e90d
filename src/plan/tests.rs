//! Planners against a made-up clock, with solvers that do as each test says.

use std::time::Duration;

use super::{
    Moment, Next, Night, Observation, Planner, Profile, Retrying, SolverType, Unavailable,
};
use super::{Purpose, Single, SolverProfile, Sweep, Trial};
use crate::solve::Score;
use crate::store::{Ending, LastTrial, TrialRecord};

const HOUR: f64 = 3600.0;

fn seconds(count: f64) -> Duration {
    Duration::from_secs_f64(count)
}

fn profiles(solver_type: SolverType, count: usize) -> Vec<Profile> {
    let has_quick_pass = solver_type == SolverType::Anytime;
    let solvers = vec![SolverProfile { has_quick_pass, ..SolverProfile::new(0, solver_type) }];
    vec![Profile { solvers, has_file: true, last_trial: LastTrial::default() }; count]
}

fn minute_programs(count: usize) -> Vec<Profile> {
    let mut profiles = profiles(SolverType::Program, count);
    profiles.iter_mut().for_each(|profile| profile.solvers[0].limit = Some(seconds(60.0)));
    profiles
}

/// A solver that has an answer, and uses all of its time.
fn steady(trial: &Trial, _: f64) -> Observation {
    let (ending, seconds) = match trial.purpose {
        Purpose::FirstAnswer => (Ending::Quick, 0.01),
        _ => (Ending::Limit, trial.limit.as_secs_f64()),
    };
    let score = Some(Score::Cost(9));
    let record =
        TrialRecord { start: score.clone(), own: score, ending, seconds, ..TrialRecord::default() };
    Observation { record, has_run: true, ..Observation::default() }
}

fn failing(unavailable: Option<Unavailable>) -> Observation {
    let record =
        TrialRecord { failure: Some("gone".into()), seconds: 0.001, ..TrialRecord::default() };
    Observation { record, unavailable, ..Observation::default() }
}

struct Played {
    /// The main trials, each with its start and whether it found an answer.
    trials: Vec<(f64, Trial, bool)>,
    end: f64,
    has_given_up: bool,
}

impl Played {
    fn order(&self) -> Vec<usize> {
        self.trials.iter().map(|(_, trial, _)| trial.task).collect()
    }

    fn answered(&self) -> usize {
        self.trials.iter().filter(|(.., has_found)| *has_found).count()
    }
}

/// Drives a planner as the executor does. `solver` gets each trial and its start.
fn play(
    mut planner: impl Planner,
    (cores, night): (usize, Option<f64>),
    solver: impl Fn(&Trial, f64) -> Observation,
) -> Played {
    let moment = |now: f64| Moment {
        elapsed: seconds(now),
        left: night.map(|night| seconds((night - now).max(0.0))),
    };
    let mut played = Played { trials: Vec::new(), end: 0.0, has_given_up: false };
    let mut out: Vec<(f64, Trial, Observation)> = Vec::new();
    for _ in 0..100_000 {
        let now = played.end;
        let next = if out.len() < cores { planner.next(moment(now)) } else { Next::Wait(None) };
        let wake = match next {
            Next::Run(trial) => {
                let is_twin = |it: &Trial| {
                    (it.run, it.task, it.round) == (trial.run, trial.task, trial.round)
                        && it.solver == trial.solver
                };
                assert!(!out.iter().any(|(_, other, _)| is_twin(other)), "{trial:?} twice");
                let seen = solver(&trial, now);
                let has_found = seen.record.own.is_some();
                played.trials.extend(
                    (trial.purpose != Purpose::FirstAnswer)
                        .then(|| (now, trial.clone(), has_found)),
                );
                out.push((now + seen.record.seconds, trial, seen));
                continue;
            }
            Next::GiveUp(_) => return Played { has_given_up: true, ..played },
            Next::Done if out.is_empty() => return played,
            Next::Wait(Some(pause)) => now + pause.as_secs_f64() + 1e-6,
            Next::Wait(None) | Next::Done => f64::INFINITY,
        };
        out.sort_by(|a, b| b.0.total_cmp(&a.0));
        played.end = wake.min(out.last().map_or(f64::INFINITY, |first| first.0));
        assert!(played.end.is_finite(), "it waits for nothing");
        if let Some((_, trial, seen)) = out.pop_if(|first| first.0 <= wake) {
            planner.observe(&trial, &seen, moment(played.end));
        }
    }
    panic!("it never ends");
}

#[test]
fn a_run_takes_unsolved_tasks_then_exact_ones_then_those_that_waited_longest() {
    let mut tasks = profiles(SolverType::Program, 5);
    (tasks[0].last_trial.reached, tasks[1].last_trial.reached, tasks[2].last_trial.reached) =
        (9, 2, 5);
    (tasks[3].solvers[0].solver_type, tasks[3].last_trial.reached) = (SolverType::Exact, 20);
    (tasks[4].has_file, tasks[4].last_trial.reached) = (false, 30);
    assert_eq!(play(Single::new(tasks, seconds(1.0)), (2, None), steady).order(), [4, 3, 1, 2, 0]);
}

#[test]
fn a_quick_answer_counts_against_the_limit_and_a_proof_ends_the_task() {
    let solver = |trial: &Trial, now| {
        let mut seen = steady(trial, now);
        if trial.task == 0 {
            seen.record.ending = Ending::Proved;
        }
        seen
    };
    let played =
        play(Single::new(profiles(SolverType::Anytime, 2), seconds(1.0)), (1, None), solver);
    assert_eq!((played.order(), played.trials[0].1.limit), (vec![1], seconds(0.99)));
}

#[test]
fn a_night_of_built_in_solvers_gives_every_task_an_equal_limit() {
    for (tasks, cores) in [(3, 1), (6, 2), (40, 8)] {
        let night = Night::new(profiles(SolverType::Anytime, tasks), cores, 1);
        let played = play(night, (cores, Some(900.0)), steady);
        let equal = 900.0 * cores as f64 / tasks as f64;
        assert_eq!(played.order()[..tasks], Vec::from_iter(0..tasks));
        for (_, trial, _) in &played.trials[..tasks] {
            let limit = trial.limit.as_secs_f64();
            assert!((limit / equal - 1.0).abs() < 0.01, "{trial:?} on {cores} cores");
        }
    }
}

#[test]
fn repeats_go_round_the_tasks_with_each_tasks_own_limit() {
    let tasks = [minute_programs(1), profiles(SolverType::Program, 1)].concat();
    let played = play(Single::new(tasks, seconds(1.0)).repeated(2), (1, None), steady);
    let trials = played.trials.iter().map(|(_, it, _)| (it.task, it.round, it.limit.as_secs()));
    assert_eq!(trials.collect::<Vec<_>>(), [(0, 0, 60), (1, 0, 1), (0, 1, 60), (1, 1, 1)]);
}

#[test]
fn a_plain_run_tries_each_solver_once_and_improvers_after_the_others() {
    let mut tasks = profiles(SolverType::Program, 2);
    let solver = |solver| SolverProfile {
        takes_best: solver > 1,
        ..SolverProfile::new(solver, SolverType::Program)
    };
    tasks.iter_mut().for_each(|task| task.solvers = (0..4).map(solver).collect());
    let played = play(Single::new(tasks, seconds(1.0)), (8, None), steady);
    let of_task = played.trials.iter().filter(|(_, trial, _)| trial.task == 1);
    let starts: Vec<_> = of_task.map(|(start, trial, _)| (trial.solver, *start)).collect();
    assert_eq!(starts, [(0, 0.0), (1, 0.0), (2, 1.0), (3, 2.0)]);
}

#[test]
fn a_night_keeps_every_core_busy_to_its_end_and_starves_no_task() {
    for (tasks, cores) in [(300, 8), (9, 8), (40, 1)] {
        let night = Night::new(profiles(SolverType::Anytime, tasks), cores, 1);
        let played = play(night, (cores, Some(8.0 * HOUR)), steady);
        let mut time = vec![0.0; tasks];
        played.trials.iter().for_each(|(_, it, _)| time[it.task] += it.limit.as_secs_f64());
        let equal = 8.0 * HOUR * cores as f64 / tasks as f64;
        assert!(played.end <= 8.0 * HOUR, "{}", played.end);
        assert!(time.iter().sum::<f64>() > 0.99 * equal * tasks as f64, "{time:?}");
        assert!(time.iter().all(|&time| time > 0.4 * equal), "{time:?}");
    }
}

#[test]
fn a_night_keeps_time_back_for_the_last_judge() {
    let solver = |trial: &Trial, now| {
        let mut seen = Observation { judging: Some(seconds(20.0)), ..steady(trial, now) };
        seen.record.seconds += 20.0;
        seen
    };
    let played = play(Night::new(profiles(SolverType::Program, 3), 1, 1), (1, Some(600.0)), solver);
    assert!((570.0..600.0).contains(&played.end), "{}", played.end);
    assert!(played.trials.last().unwrap().1.ends_the_night);
}

#[test]
fn a_program_with_whole_seconds_gets_whole_seconds_at_the_nights_end() {
    let played = play(Night::new(minute_programs(1), 1, 1), (1, Some(110.5)), steady);
    let limits: Vec<_> = played.trials.iter().map(|(_, trial, _)| trial.limit).collect();
    assert_eq!(limits, [seconds(60.0), seconds(45.0)]);
}

#[test]
fn a_task_that_fails_for_an_hour_is_taken_up_again_and_costs_little_meanwhile() {
    let solver = |trial: &Trial, now| match (10.0..HOUR).contains(&now) {
        true => failing(None),
        false => steady(trial, now),
    };
    let night = Night::new(minute_programs(1), 1, 1);
    let played = play(night, (1, Some(3.0 * HOUR)), solver);
    assert!(played.answered() > 90 && played.trials.len() - played.answered() < 20);
}

#[test]
fn a_night_in_which_nothing_ever_works_ends_after_some_seconds() {
    let night = Night::new(profiles(SolverType::Program, 4), 2, 1);
    let played = play(night, (2, Some(HOUR)), |_, _| failing(None));
    assert!((7.0..20.0).contains(&played.end), "{}", played.end);
}

#[test]
fn a_short_outage_costs_no_task_and_a_long_one_ends_a_plain_run() {
    for (length, cores) in [(2.0, 1), (12.0, 8), (HOUR, 4)] {
        let solver = |trial: &Trial, now: f64| match (3.0..3.0 + length).contains(&now) {
            true => failing(Some(Unavailable::Shared)),
            false => steady(trial, now),
        };
        let run = Retrying::new(Single::new(profiles(SolverType::Program, 500), seconds(1.0)));
        let played = play(run, (cores, None), solver);
        assert_eq!(played.has_given_up, length == HOUR);
        assert!(played.has_given_up || played.answered() == 500);
        assert!(played.trials.len() - played.answered() <= 12 * cores);
    }
}

#[test]
fn a_night_outlasts_a_long_outage() {
    let solver = |trial: &Trial, now: f64| match (100.0..HOUR).contains(&now) {
        true => failing(Some(Unavailable::Shared)),
        false => steady(trial, now),
    };
    let night = Night::new(minute_programs(30), 2, 1);
    let played = play(Retrying::new(night), (2, Some(2.0 * HOUR)), solver);
    assert!(!played.has_given_up && played.answered() > 115, "{}", played.answered());
}

#[test]
fn a_fault_of_one_task_costs_only_that_task() {
    for away in [Unavailable::Task, Unavailable::Shared] {
        let solver =
            |it: &Trial, now| if it.task == 3 { failing(Some(away)) } else { steady(it, now) };
        let run = Retrying::new(Single::new(profiles(SolverType::Program, 100), seconds(1.0)));
        let played = play(run, (1, None), solver);
        let last_tries =
            played.trials.iter().filter(|(_, trial, _)| trial.retries_left == 0).count();
        assert_eq!((played.answered(), last_tries, played.has_given_up), (99, 1, false));
        assert!(played.end < 102.0, "{}", played.end);
    }
}

#[test]
fn a_sweep_gives_each_setting_a_task_before_any_gets_the_next_and_none_always_goes_first() {
    let run = |_| Box::new(Single::new(minute_programs(30), seconds(60.0))) as Box<dyn Planner>;
    let played = play(Sweep::new((0..3).map(run).collect(), 1), (2, None), steady);
    let mut firsts = [0; 3];
    assert_eq!(played.trials.len(), 90);
    for (task, round) in played.trials.chunks(3).enumerate() {
        let mut runs: Vec<_> = round.iter().map(|(_, trial, _)| (trial.run, trial.task)).collect();
        firsts[runs[0].0] += 1;
        runs.sort();
        assert_eq!(runs, [(0, task), (1, task), (2, task)]);
    }
    assert!(firsts.iter().all(|&count| count >= 5), "{firsts:?}");
}
