//! Tests of the tuner against simulated solvers.

use std::collections::{BTreeMap, HashSet, VecDeque};

use super::space::normal;
use super::*;
use crate::base::Rng;
use crate::results::confirm;
use crate::solve::{Formula, Goal};

const UNIT: Dimension = Dimension::Range { min: 0.0, max: 1.0, is_log: false, is_whole: false };
pub(super) const HIGHER: Objective = Objective { formula: Formula::Relative, goal: Goal::Max };

type Told = Vec<(Probe, Option<f64>)>;

fn cube(dimensions: usize) -> Space {
    Space { dimensions: vec![UNIT; dimensions], defaults: vec![0.5; dimensions] }
}

fn plain(tasks: usize) -> Tasks {
    Tasks { features: vec![BTreeMap::new(); tasks], ..Tasks::default() }
}

/// Tasks differ far more than settings do.
fn size(task: usize) -> f64 {
    1000.0 * 3f64.powi(task as i32 % 7)
}

/// 1 at (0.2, 0.7), and 6% less at the defaults.
fn hill(setting: &[f64]) -> f64 {
    let (x, y) = (setting[0] - 0.2, setting[1] - 0.7);
    (-0.4 * x * x - 0.6 * y * y).exp()
}

fn noise(deviation: f64, rng: &mut Rng) -> f64 {
    (deviation * normal(rng)).exp()
}

/// Keeps four runs out at once.
fn drive(
    tuner: &mut Tuner,
    runs: usize,
    solve: impl FnMut(&Probe, &mut Rng) -> Option<f64>,
) -> Told {
    drive_late(tuner, runs, (4, 1), solve)
}

/// Keeps `in_flight` runs out at once, of which the oldest `batch` are told together.
pub(super) fn drive_late(
    tuner: &mut Tuner,
    runs: usize,
    (in_flight, batch): (usize, usize),
    mut solve: impl FnMut(&Probe, &mut Rng) -> Option<f64>,
) -> Told {
    let (mut out, mut told) = (VecDeque::new(), Vec::new());
    loop {
        while out.len() < in_flight
            && let Ask::Run(probe) = tuner.ask(Budget::Runs(runs))
        {
            out.push_back(probe);
        }
        if out.is_empty() {
            return told;
        }
        for probe in out.drain(..batch.min(out.len())) {
            let luck = 2 * probe.round + u64::from(probe.role == Role::Defaults);
            let score = solve(&probe, &mut Rng::new(luck));
            tuner.tell(&probe, score);
            told.push((probe, score));
        }
    }
}

fn tune(
    (space, objective, tasks): (Space, Objective, usize),
    runs: usize,
    solve: impl FnMut(&Probe, &mut Rng) -> Option<f64>,
) -> (Outcome, Told) {
    let mut tuner = Tuner::new(space, objective, plain(tasks), 1, &[]);
    let told = drive(&mut tuner, runs, solve);
    (tuner.finish(confirm), told)
}

fn on_the_hill(probe: &Probe, rng: &mut Rng) -> Option<f64> {
    Some(size(probe.task) * hill(&probe.setting) * noise(0.02, rng))
}

#[test]
fn it_finds_the_optimum_shows_the_gain_and_says_what_matters() {
    let (outcome, told) = tune((cube(3), HIGHER, 20), 200, on_the_hill);
    assert!(hill(&outcome.choice.setting) > 0.996, "{outcome:?}");
    let [low, high] = outcome.race.unwrap().interval.unwrap();
    assert!(0.0 < low && low < 0.06 && 0.06 < high, "{outcome:?}");
    assert!(outcome.importance[2] < 0.05 && outcome.importance[0] > 0.2, "{outcome:?}");

    let rounds =
        |role| told.iter().filter(move |it| it.0.role == role).map(|it| (it.0.round, it.0.task));
    let raced: HashSet<_> = rounds(Role::Defaults).collect();
    assert_eq!((told.len(), raced.len()), (200, 12));
    assert_eq!(raced, rounds(Role::Challenger).collect());
    assert!(rounds(Role::Search).all(|(_, task)| raced.iter().all(|raced| raced.1 != task)));
    assert!(rounds(Role::Search).all(|(round, _)| raced.iter().all(|raced| raced.0 > round)));
}

#[test]
fn logs_whole_numbers_and_choices_are_searched_together() {
    let dimensions = vec![
        Dimension::Range { min: 1e-6, max: 1.0, is_log: true, is_whole: false },
        Dimension::Range { min: -3.0, max: 6.0, is_log: false, is_whole: true },
        Dimension::Choice(4),
    ];
    let space = Space { dimensions, defaults: vec![0.1, 0.0, 0.0] };
    let lower = Objective { goal: Goal::Min, ..HIGHER };
    let (outcome, told) = tune((space, lower, 10), 150, |Probe { setting, task, .. }, rng| {
        let excess = 0.01 * (setting[0].log10() + 4.0).powi(2) + 0.02 * (setting[1] - 4.0).abs();
        Some(size(*task) * (1.0 + excess + 0.03 * f64::from(setting[2] != 2.0)) * noise(0.005, rng))
    });
    assert!((4e-5..2.5e-4).contains(&outcome.choice.setting[0]), "{outcome:?}");
    assert_eq!(outcome.choice.setting[1..], [4.0, 2.0]);
    assert!(told.iter().all(|(probe, _)| probe.setting[1].fract() == 0.0));
}

#[test]
fn the_formula_decides_between_one_large_task_and_many_small_ones() {
    for (formula, best) in [(Formula::Sum, 1.0), (Formula::Relative, 0.0), (Formula::Rank, 0.0)] {
        let (outcome, _) =
            tune((cube(1), Objective { formula, ..HIGHER }, 6), 120, |probe, rng| {
                let slope = 0.1 * probe.setting[0];
                Some(
                    if probe.task == 0 { 1e6 * (1.0 + slope) } else { 1.0 - slope }
                        * noise(0.005, rng),
                )
            });
        assert!((outcome.choice.setting[0] - best).abs() < 0.25, "{formula:?}: {outcome:?}");
    }
}

#[test]
fn scores_may_be_zero_or_negative() {
    let sum = |goal| Objective { formula: Formula::Sum, goal };
    type Scoring = fn(f64, usize) -> f64;
    let cases: [(Objective, Scoring); 4] = [
        (HIGHER, |share, task| -size(task) / share),
        (sum(Goal::Max), |share, task| 100.0 * share - 98.0 + task as f64 - 3.0),
        (sum(Goal::Min), |share, _| (300.0 * (1.0 - share)).round().max(0.0)),
        (HIGHER, |share, task| if share < 0.9 { 0.0 } else { share * size(task) }),
    ];
    for (case, (objective, score)) in cases.into_iter().enumerate() {
        let solve = |probe: &Probe, rng: &mut Rng| {
            Some(score(hill(&probe.setting) * noise(0.005, rng), probe.task))
        };
        let (outcome, _) = tune((cube(2), objective, 8), 100, solve);
        assert!(hill(&outcome.choice.setting) > 0.99, "case {case}: {outcome:?}");
    }
}

#[test]
fn it_goes_up_to_the_edge_of_the_crashes_and_not_over_it() {
    let sum = |probe: &[f64]| probe[0] + probe[1];
    let (outcome, _) = tune((cube(2), HIGHER, 10), 200, |probe, rng| {
        (sum(&probe.setting) < 1.3).then(|| (1.0 + 0.2 * sum(&probe.setting)) * noise(0.01, rng))
    });
    assert!((1.2..1.3).contains(&sum(&outcome.choice.setting)), "{outcome:?}");
    assert!(outcome.failures < 70, "{outcome:?}");
}

#[test]
fn chance_crashes_wild_scores_and_a_hopeless_task_do_not_mislead_it() {
    let (outcome, told) = tune((cube(2), HIGHER, 8), 250, |probe, rng| {
        let score = on_the_hill(probe, rng).filter(|_| probe.task != 3 && !rng.one_in(12))?;
        Some(if rng.one_in(25) { score / 100.0 } else { score })
    });
    assert!(hill(&outcome.challenger.setting) > 0.993, "{outcome:?}");
    assert!(told.iter().filter(|(probe, _)| probe.task == 3).count() < 15);
}

#[test]
fn any_budget_is_met_exactly_with_any_number_of_tasks_and_parameters() {
    for (dimensions, tasks, runs) in [(2, 1, 1), (2, 1, 2), (2, 50, 2), (2, 1, 9), (12, 1000, 41)] {
        for solve in
            [on_the_hill, |_: &Probe, _: &mut Rng| None, |_: &Probe, _: &mut Rng| Some(7.0)]
        {
            let (outcome, told) = tune((cube(dimensions), HIGHER, tasks), runs, solve);
            assert_eq!((outcome.runs, told.len()), (runs, runs));
            assert!(
                outcome.choice.setting.iter().all(|value| (0.0..=1.0).contains(value)),
                "{outcome:?}"
            );
        }
    }
}

#[test]
fn scores_that_never_change_leave_the_defaults() {
    let (outcome, _) = tune((cube(2), HIGHER, 5), 60, |probe, _| Some(size(probe.task)));
    assert_eq!((outcome.choice.setting, outcome.importance), (vec![0.5; 2], vec![0.0; 2]));
    assert!(!outcome.race.unwrap().shows_gain());
}

#[test]
fn it_is_restored_from_its_runs_in_the_search_and_in_the_race() {
    let (first, told) = tune((cube(2), HIGHER, 10), 120, on_the_hill);
    for stop in [50, 107] {
        let mut tuner = Tuner::new(cube(2), HIGHER, plain(10), 1, &told[..stop]);
        let rest = drive(&mut tuner, 120, on_the_hill);
        let outcome = tuner.finish(confirm);
        assert_eq!((rest.len(), outcome.race.unwrap().pairs), (120 - stop, 12));
        assert!(hill(&outcome.choice.setting) > 0.99, "{outcome:?}");
        assert_eq!(outcome.challenger == first.challenger, stop == 107);
    }
}

#[test]
fn results_that_come_late_and_in_batches_still_lead_to_the_optimum() {
    // In the second case, the whole search is out at once.
    for late in [(64, 32), (1000, 1000)] {
        let mut tuner = Tuner::new(cube(2), HIGHER, plain(20), 1, &[]);
        let told = drive_late(&mut tuner, 200, late, on_the_hill);
        let outcome = tuner.finish(confirm);
        assert!(told.len() == 200 && hill(&outcome.choice.setting) > 0.995, "{outcome:?}");
    }
}

#[test]
fn a_seed_repeats_a_tuning() {
    let [one, other] = [(); 2].map(|()| tune((cube(2), HIGHER, 4), 40, on_the_hill));
    assert_eq!(one, other);
}

#[test]
fn values_stay_in_their_range_and_are_short() {
    let range = |min, max, is_log| Dimension::Range { min, max, is_log, is_whole: false };
    let dimensions =
        vec![range(-1e300, 1e300, false), range(1e-300, 1e300, true), range(0.001, 1.0, true)];
    let space = Space { defaults: vec![1.0; 3], dimensions };
    for point in space.spread(200, &mut Rng::new(0)) {
        let setting = space.setting(&point);
        assert!(
            space.point(&setting).iter().zip(&point).all(|(back, it)| (back - it).abs() < 1e-3)
        );
        assert!(setting[2].to_string().len() <= 8, "{setting:?}");
    }
}

/// How many of 1000 races on 25 tasks show a gain.
fn claims(
    formula: Formula,
    mut scores: impl FnMut(u64, usize, &mut Rng) -> [Option<f64>; 2],
) -> usize {
    let mut is_claimed = |race| {
        let mut rng = Rng::new(race);
        let pair = |at: usize| Pair {
            task: at % 25,
            rate: size(at % 25),
            scores: scores(race, at % 25, &mut rng),
        };
        let pairs: Vec<_> = (0..100).map(pair).collect();
        let objective = Objective { formula, ..HIGHER };
        let race = Confirmation { pairs, objective, is_on_unseen_tasks: true, confidence: 0.95 };
        confirm(&race).unwrap().shows_gain()
    };
    (0..1000).filter(|&race| is_claimed(race)).count()
}

#[test]
fn a_race_seldom_shows_a_gain_that_is_not_there() {
    let run = |task, rng: &mut Rng| (!rng.one_in(30)).then(|| size(task) * noise(0.03, rng));
    for formula in [Formula::Relative, Formula::Sum, Formula::Rank] {
        let noisy = claims(formula, |_, task, rng| [run(task, rng), run(task, rng)]);
        // A solver that ignores its seed has the same luck each time.
        let repeating = claims(formula, |race, task, _| {
            let mut rng = Rng::new(race * 25 + task as u64);
            [run(task, &mut rng), run(task, &mut rng)]
        });
        assert!((1..35).contains(&noisy) && repeating < 35, "{formula:?}: {noisy}, {repeating}");
        let real = claims(formula, |_, task, rng| {
            [1.0, 1.02].map(|it| Some(it * size(task) * noise(0.03, rng)))
        });
        assert!(real > 850, "{formula:?}: {real}");
    }
}

/// The solver ignores its seed, and its one parameter only stirs its luck on each task. The search
/// finds the luckiest value, so a race on the same tasks would find a gain.
#[test]
fn luck_that_repeats_is_seldom_claimed_as_a_gain() {
    for tasks in [4, 10, 40] {
        let is_claimed = |&tuning: &u64| {
            let space = Space { dimensions: vec![Dimension::Choice(8)], defaults: vec![0.0] };
            let mut tuner = Tuner::new(space, HIGHER, plain(tasks), tuning, &[]);
            drive(&mut tuner, 100, |probe, _| {
                let luck = (tuning * 100 + probe.task as u64) * 8 + probe.setting[0] as u64;
                Some(size(probe.task) * noise(0.03, &mut Rng::new(luck)))
            });
            tuner.finish(confirm).race.unwrap().shows_gain()
        };
        let tunings = std::env::var("RUNNER_TUNINGS").map_or(20, |count| count.parse().unwrap());
        let claims = (0..tunings).filter(is_claimed).count() as u64;
        println!("{tasks} tasks: {claims} claims in {tunings} tunings");
        assert!(claims * 20 <= tunings, "{tasks} tasks: {claims}");
    }
}

/// 60 tasks, whose feature N runs from 10 to 1000, and whose M tells nothing of it.
fn featured(by: &[&str]) -> Tasks {
    let features = |task: usize| {
        [("N".into(), 100.0 * 10f64.powf(largeness(task))), ("M".into(), (task % 7) as f64)].into()
    };
    let by = by.iter().map(|feature| feature.parse().unwrap()).collect();
    Tasks { features: (0..60).map(features).collect(), by, ..Tasks::default() }
}

/// From -1 to 1.
fn largeness(task: usize) -> f64 {
    task as f64 / 29.5 - 1.0
}

/// Also gives the mean share of the best score that the challenger earns.
fn tune_by(
    (space, tasks): (Space, Tasks),
    (runs, seed): (usize, u64),
    share: impl Fn(&[f64], usize) -> f64,
) -> (Outcome, f64) {
    let mut tuner = Tuner::new(space.clone(), HIGHER, tasks.clone(), seed, &[]);
    drive(&mut tuner, runs, |Probe { setting, task, .. }, rng| {
        let mut rng = Rng::new(rng.bits() ^ seed);
        Some(size(*task) * share(setting, *task) * noise(0.01, &mut rng)).filter(|it| *it > 0.0)
    });
    let outcome = tuner.finish(confirm);
    let earned = |task| share(&tasks.setting_on(&space, &outcome.challenger, task), task);
    let mean = (0..60).map(earned).sum::<f64>() / 60.0;
    (outcome, mean)
}

#[test]
fn a_parameter_follows_the_feature_that_moves_its_optimum_and_no_other() {
    let moving = |setting: &[f64], task| hill(&[setting[0], setting[1] + 0.25 * largeness(task)]);
    let (outcome, earned) = tune_by((cube(2), featured(&["M", "N"])), (200, 1), moving);
    let expressions = Vec::from_iter(&outcome.choice.expressions);
    assert!(matches!(expressions[..], [(1, it)] if it.names().eq(["N"])), "{outcome:?}");
    // The best constants earn 0.987.
    assert!(earned > 0.998 && outcome.race.unwrap().shows_gain(), "{earned}: {outcome:?}");
}

#[test]
fn parameters_that_do_not_move_with_the_feature_are_constants() {
    let own = |task: usize| 0.1 * normal(&mut Rng::new(task as u64));
    type Share<'a> = &'a dyn Fn(&[f64], usize) -> f64;
    let shares: [Share; 4] = [
        &|setting, _| hill(setting),
        &|_, _| 1.0,
        // They matter more on large tasks.
        &|setting, task| hill(setting).powf(2f64.powf(largeness(task))),
        // Each task has its own optimum, which the feature does not tell.
        &|setting, task| hill(&[setting[0], setting[1] + own(task)]),
    ];
    for (seed, share) in (0..).zip(shares) {
        let (outcome, _) = tune_by((cube(2), featured(&["N"])), (150, seed), share);
        assert!(outcome.challenger.expressions.is_empty(), "case {seed}: {outcome:?}");
    }
}

#[test]
fn a_parameter_follows_a_limit_that_moves_with_the_feature() {
    let limited = |setting: &[f64], task| match 0.5 - 0.3 * largeness(task) - setting[0] {
        room if room < 0.0 => 0.0,
        room => 1.0 - 0.2 * room,
    };
    let (outcome, earned) = tune_by((cube(1), featured(&["N"])), (300, 1), limited);
    // The best constant earns 0.94.
    assert!(earned > 0.975, "{earned}: {outcome:?}");
}

#[test]
fn defaults_that_are_expressions_are_raced_on_each_task() {
    let defaults = [(1, "0.7 - 0.25 * log(N / 100) / log(10)".parse().unwrap())].into();
    let space = Space { defaults: vec![0.2, 0.0], ..cube(2) };
    let moving = |setting: &[f64], task| hill(&[setting[0], setting[1] + 0.25 * largeness(task)]);
    let (outcome, _) = tune_by((space, Tasks { defaults, ..featured(&[]) }), (100, 1), moving);
    assert!(
        outcome.race.unwrap().gain < 0.0 && outcome.choice.expressions.len() == 1,
        "{outcome:?}"
    );
}

#[test]
fn an_expression_gives_the_values_that_were_fitted_in_every_form() {
    let tasks = featured(&["N", "M - 3", "1e9 + N / 1000", "1e-12 * N"]);
    let regressors = regressor::Regressor::all(&tasks);
    assert_eq!(regressors.len(), 13);
    for (is_log, min, max) in [(false, -5.0, 20.0), (true, 1e-9, 1e-6), (false, 0.0, 1e200)] {
        let dimension = Dimension::Range { min, max, is_log, is_whole: false };
        for regressor in regressors.iter().filter(|it| it.suits(dimension)) {
            let written = regressor::expression(dimension, 0.4, &[(regressor, -0.1)]).unwrap();
            for (task, value) in regressor.values.iter().enumerate() {
                let position = dimension.position(tasks.value(&written, task).unwrap());
                assert!((position - 0.4 + 0.1 * value).abs() < 0.003, "{}", written.text());
            }
        }
    }
}
