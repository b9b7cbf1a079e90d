//! Simulated races. With `RACES=2000` and `--nocapture` they print the figures in `docs/racing.md`.

use super::*;
use crate::base::Rng;
use crate::solve::{Goal, Measure, Score};

const FORMULAS: [Formula; 3] = [Formula::Relative, Formula::Sum, Formula::Rank];
const PAIR: Competitors = Competitors::Pair { has_baseline_failed: false };

#[derive(Debug, Clone, Copy, PartialEq)]
enum Noise {
    Normal,
    /// Student's t with 3 degrees of freedom.
    HeavyTails,
    /// Normal, on tasks whose worth spans five decades.
    UnevenTasks,
}

/// How many races are simulated for each case.
fn races() -> u64 {
    std::env::var("RACES").map_or(40, |count| count.parse().unwrap())
}

fn normal(rng: &mut Rng) -> f64 {
    f64::from((-2.0 * rng.unit().ln()).sqrt() * (std::f32::consts::TAU * rng.unit()).cos())
}

fn result(side: usize, score: Option<f64>, goal: Goal) -> SideResult {
    let source = ["a", "b", "c", "d", "e", "f", "g", "h"][side];
    match score {
        Some(score) => SideResult::scored(
            source,
            Score::Measure(Measure { number: (score as u64).into(), goal }),
        ),
        None => SideResult::unscored(source, crate::results::Attempt::Missing(None)),
    }
}

/// Plays a race on 1,000 tasks, and gives its standing with the number of trials that it took.
fn play(
    task: &Task,
    competitors: Competitors,
    mut score: impl FnMut(usize, usize) -> Option<f64>,
) -> (Standing, usize) {
    let (mut race, mut trials) = (Race::new(&[task; 1000], competitors, 0.005), 0);
    for place in 0.. {
        let running = race.running();
        if running.is_empty() {
            break;
        }
        trials += running.len();
        let results = running.into_iter().map(|side| result(side, score(place, side), task.goal));
        race.add(task.clone(), results.collect());
    }
    (race.standing(), trials)
}

/// A race in which side `i` is better by `gains[i]`, and two sides' difference scatters by 3%.
fn simulate(formula: Formula, noise: Noise, gains: &[f64], seed: u64) -> (Standing, usize) {
    let goal = if seed.is_multiple_of(2) { Goal::Max } else { Goal::Min };
    let (task, mut rng) = (Task { formula, ..Task::named("", goal) }, Rng::new(seed));
    let competitors = if gains.len() == 2 { PAIR } else { Competitors::Settings(gains.len()) };
    let mut worth = (usize::MAX, 0.0);
    play(&task, competitors, |place, side| {
        if worth.0 != place {
            let decades = if noise == Noise::UnevenTasks { 5.0 } else { 0.2 };
            worth = (place, 1e6 * 10_f64.powf(decades * f64::from(rng.unit())));
        }
        let mut luck = normal(&mut rng);
        if noise == Noise::HeavyTails {
            luck /= (0..3).map(|_| normal(&mut rng).powi(2)).sum::<f64>().sqrt();
        }
        let quality = (1.0 + gains[side]) * (0.03 / 2_f64.sqrt() * luck.clamp(-200.0, 200.0)).exp();
        Some(worth.1 * if goal == Goal::Max { quality } else { 1.0 / quality })
    })
}

#[test]
fn a_change_is_found_in_few_pairs() {
    for formula in [Formula::Relative, Formula::Sum] {
        for (gain, most) in [(0.1, 10), (0.03, 20), (-0.03, 20), (0.01, 90), (-0.01, 90)] {
            let mut races = Vec::from_iter(
                (0..races()).map(|seed| simulate(formula, Noise::Normal, &[gain, 0.0], seed).0),
            );
            let right = if gain > 0.0 { RaceVerdict::Better } else { RaceVerdict::Worse };
            let found = races.iter().filter(|race| race.verdict == Some(right)).count();
            races.sort_by_key(|race| race.pairs);
            let (count, median) = (races.len(), races[races.len() / 2].pairs);
            println!(
                "{formula:?}, {gain:+}: {found} of {count} right, in a median of {median} pairs"
            );
            assert!(median <= most && found * 100 >= count * 97);
        }
    }
}

#[test]
fn without_a_change_a_verdict_is_seldom_false() {
    let mut counts = Vec::new();
    for formula in FORMULAS {
        for noise in [Noise::Normal, Noise::HeavyTails, Noise::UnevenTasks] {
            let seeds = (0..races()).map(|race| race + races() * counts.len() as u64);
            let verdicts = seeds.map(|seed| simulate(formula, noise, &[0.0; 2], seed).0.verdict);
            let is_false = |it: &_| matches!(it, Some(RaceVerdict::Better | RaceVerdict::Worse));
            counts.push(verdicts.filter(is_false).count() as u64);
            println!("{formula:?}, {noise:?}: {:?} false verdicts in {}", counts.last(), races());
        }
    }
    // A few races say something only of all cases together.
    let cases = if races() < 2000 { counts.len() } else { 1 };
    assert!(
        counts.chunks(cases).all(|it| it.iter().sum::<u64>() * 100 <= 6 * races() * cases as u64)
    );
}

#[test]
fn the_best_of_eight_settings_is_found_in_a_fifth_of_a_sweep() {
    let (gains, count) = ([0.03, 0.0, 0.06, 0.01, 0.07, 0.04, 0.02, 0.05], races() as usize / 2);
    for formula in FORMULAS {
        let races = Vec::from_iter(
            (0..count).map(|seed| simulate(formula, Noise::Normal, &gains, seed as u64)),
        );
        let found = races.iter().filter(|(race, _)| race.sides[0] == 4).count();
        let trials = races.iter().map(|(_, trials)| trials).sum::<usize>() / count;
        println!("{formula:?}: the best in {found} of {count}, with {trials} trials on average");
        assert!(found * 20 >= count * 19 && trials <= 8000 / 5);
    }
}

#[test]
fn equal_solvers_are_the_same_but_not_after_a_few_ties() {
    let task = Task::named("", Goal::Max);
    let (tied, _) = play(&task, PAIR, |_, _| Some(500.0));
    assert_eq!(tied.verdict, Some(RaceVerdict::Same));
    assert!((50..100).contains(&tied.pairs), "{}", tied.pairs);
    let on_a_tenth = |place, side| Some(if place % 10 == 9 && side == 0 { 600.0 } else { 500.0 });
    assert_eq!(play(&task, PAIR, on_a_tenth).0.verdict, Some(RaceVerdict::Better));
}

#[test]
fn an_early_verdict_tells_what_rate_of_failures_it_rules_out() {
    let (race, _) = play(&Task::named("", Goal::Max), PAIR, |_, side| Some([600.0, 500.0][side]));
    assert_eq!((race.verdict, race.trials), (Some(RaceVerdict::Better), 8));
    assert!(((1.0 - race.failure_rate_below.unwrap()).powi(8) - 0.05).abs() < 1e-9);
}

#[test]
fn where_a_failure_voids_the_run_a_gain_is_confirmed_on_all_tasks() {
    let task = Task { on_failure: OnFailure::Run, ..Task::named("", Goal::Max) };
    let failing_at =
        |at| move |place, side: usize| ((place, side) != at).then_some([600.0, 500.0, 400.0][side]);
    let outcome = |competitors, at| {
        let (race, _) = play(&task, competitors, failing_at(at));
        (race.verdict.unwrap(), race.by_failure, race.sides[0], race.trials)
    };
    assert_eq!(outcome(PAIR, (1000, 0)), (RaceVerdict::Better, false, 0, 1000));
    assert_eq!(outcome(PAIR, (900, 0)), (RaceVerdict::Worse, true, 0, 901));
    assert_eq!(outcome(PAIR, (2, 1)), (RaceVerdict::Better, true, 0, 1000));
    let both_void = Competitors::Pair { has_baseline_failed: true };
    assert_eq!(outcome(both_void, (900, 0)), (RaceVerdict::Unclear, true, 0, 901));
    assert_eq!(outcome(Competitors::Settings(3), (2, 0)), (RaceVerdict::Better, false, 1, 1000));
    assert_eq!(outcome(Competitors::Settings(3), (900, 0)), (RaceVerdict::Unclear, true, 0, 901));
}

#[test]
fn a_cost_that_is_lower_but_for_a_failure_is_not_better() {
    let task = Task { formula: Formula::Sum, ..Task::named("", Goal::Min) };
    let score = |place, side: usize| ((place, side) != (1, 0)).then_some([400.0, 500.0][side]);
    assert_eq!(play(&task, PAIR, score).0.verdict, Some(RaceVerdict::Unclear));
}
