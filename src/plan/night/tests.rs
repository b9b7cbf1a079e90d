//! Simulated nights of a portfolio, beside equal shares. With `--nocapture` they print the figures
//! in `docs/portfolio.md`.

use std::cell::Cell;
use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::Night;
use super::simulation::{Answer, Played, Solve, Team};
use crate::base::Rng;
use crate::store::GainRate;

fn chance(rng: &mut Rng, odds: f64) -> f64 {
    f64::from(f64::from(rng.unit()) < odds)
}

/// The answer with this share of what it lacks to reach `top`.
fn closer(answer: Answer, top: f64, share: f64) -> Option<Answer> {
    Some(Answer { score: answer.score + ((top - answer.score) * share).floor().max(0.0), ..answer })
}

fn six_solvers(solve: Solve<'_>, night: f64) -> Team<'_> {
    Team {
        tasks: 12,
        cores: 4,
        night,
        solvers: vec![(10.0, true); 6],
        delay: 0.0,
        has_answers: true,
        solve,
    }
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
    let now_and_then: Solve = &|task, solver, best, rng| {
        let gain = f64::from(task % 6 == solver) * chance(rng, 0.3) * f64::from(rng.unit());
        Some(Answer { score: best.score + gain, ..best })
    };
    for (name, team) in [
        ("always, 300 trials", six_solvers(&always_on_its_own_task, 750.0)),
        ("always, 2000 trials", six_solvers(&always_on_its_own_task, 5000.0)),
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
    check_typical_teams(40);
}

#[test]
#[ignore = "a benchmark: cargo test --release --lib typical_teams -- --ignored --nocapture"]
fn benchmark_typical_teams() {
    check_typical_teams(400);
}

fn check_typical_teams(nights: u64) {
    let team = |solvers: &[(f64, bool)], night, solve: Solve<'static>| Team {
        tasks: 8,
        cores: 4,
        night,
        solvers: solvers.into(),
        delay: 0.0,
        has_answers: true,
        solve,
    };
    let even = [(10.0, true); 6];
    let constructor_and_improvers = [(10.0, false), (10.0, true), (10.0, true), (10.0, false)];
    let speeds = [(0.5, true), (5.0, true), (100.0, true)];
    let mut leads = Vec::new();
    for (name, team) in [
        (
            "gains dry up",
            team(&even, 2000.0, &|task, solver, best, rng| {
                closer(
                    best,
                    1e4 * (1 + task) as f64,
                    0.03 * f64::from(task % 6 == solver) * chance(rng, 0.5),
                )
            }),
        ),
        (
            "each solver takes over where another dries up",
            team(&even, 4000.0, &|task, solver, best, _| {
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
            team(&even, 2000.0, &|_, _, best, rng| closer(best, 1e4, 0.02 * chance(rng, 0.5))),
        ),
        (
            "only luck gains, with any solver",
            team(&[(10.0, false); 6], 2000.0, &|_, _, _, rng| {
                Some(Answer { score: -1e3 * f64::from(rng.unit()).ln(), base: 0.0 })
            }),
        ),
        (
            "improvers need a fresh start",
            team(&constructor_and_improvers, 3000.0, &|task, solver, best, rng| match solver {
                0 => Some(-1e3 * f64::from(rng.unit()).ln())
                    .map(|score| Answer { score, base: score }),
                _ => closer(best, 1.3 * best.base, 0.3 * f64::from(solver == 1 + task % 2)),
            }),
        ),
        (
            "each fresh start is a little better",
            team(&constructor_and_improvers, 3000.0, &|_, solver, best, rng| match solver {
                0 => Some(best.score + 2.0 * chance(rng, 0.3) - 1.0)
                    .map(|score| Answer { score, base: score }),
                _ => closer(best, best.base + 1e3, 0.5 * f64::from(solver == 1)),
            }),
        ),
        (
            "only the quick solver gains",
            team(&speeds, 1500.0, &|_, solver, best, rng| {
                closer(best, 1e6, 0.002 * f64::from(solver == 0) * chance(rng, 0.1))
            }),
        ),
        (
            "only the slow solver gains",
            team(&speeds, 3000.0, &|_, solver, best, _| {
                closer(best, 1e4, 0.1 * f64::from(solver == 2))
            }),
        ),
        (
            "the quick solver gains little and the slow one much",
            team(&speeds, 3000.0, &|_, solver, best, rng| {
                closer(best, 1e6, [2e-5, 0.0, 0.2 * chance(rng, 0.4)][solver])
            }),
        ),
    ] {
        let lead = team.leads(nights);
        println!(
            "{name}: {:.2} times the gain of equal trials, {:.2} of equal time",
            lead[0], lead[1]
        );
        leads.extend(lead);
    }
    leads.sort_by(f64::total_cmp);
    assert!(leads[0] >= 0.95 && leads[leads.len() / 2] > 1.2, "{leads:?}");
}

/// One solver gains a point in every other trial. Another gains very much on any task, but under equal
/// shares only three times a night. Further ones never gain.
fn lead_with_rare_gains(solvers: usize, trials: f64, nights: u64) -> f64 {
    let solve: Solve = &|_, solver, best, rng| {
        let gain = match solver {
            0 => chance(rng, 0.5),
            1 => 1e5 * chance(rng, 3.0 * solvers as f64 / trials),
            _ => 0.0,
        };
        Some(Answer { score: best.score + gain, ..best })
    };
    let team = Team { solvers: vec![(10.0, true); solvers], ..six_solvers(solve, 2.5 * trials) };
    let [lead, _] = team.leads(nights);
    println!(
        "rare gains, {solvers} solvers, {trials} trials: {lead:.2} times the gain of equal shares"
    );
    lead
}

#[test]
fn steady_small_gains_do_not_starve_a_solver_whose_gains_are_rare_and_large() {
    assert!(lead_with_rare_gains(4, 2000.0, 40) >= 0.95);
}

#[test]
#[ignore = "a benchmark: cargo test --release --lib benchmark_rare_gains -- --ignored --nocapture"]
fn benchmark_rare_gains() {
    let nights = [(2, 400.0), (2, 4000.0), (4, 400.0), (4, 4000.0)];
    let leads = nights.map(|(solvers, trials)| lead_with_rare_gains(solvers, trials, 1000));
    assert!(leads.iter().all(|lead| *lead >= 0.95));
}

#[test]
fn a_solver_without_a_gain_has_a_fair_trial_however_long_the_night_and_after_a_plain_run() {
    let solve: Solve =
        &|_, solver, best, _| Some(Answer { score: best.score + f64::from(solver == 0), ..best });
    for night in [1000.0, 10_000.0] {
        let team = Team { solvers: vec![(10.0, true); 2], ..six_solvers(solve, night) };
        let mut profiles = team.profiles();
        profiles.iter_mut().for_each(|profile| profile.solvers[1].rate.add(0.0, 10.0));
        let trials = team.play(Night::new(profiles, 4, 1), 1).trials;
        let share = |part: &[(usize, usize)]| {
            part.iter().filter(|(_, solver)| *solver == 1).count() as f64 / part.len() as f64
        };
        let quarters: Vec<_> = trials.chunks(trials.len().div_ceil(4)).map(share).collect();
        assert!(quarters[0] > 0.33 && quarters[3] < 0.08, "{quarters:?}");
    }
}

/// How a solver of a random team does on a task.
struct Skill {
    /// How often it gains, and by what share of the way to the most that it can reach.
    odds: f64,
    step: f64,
    top: f64,
}

/// The leads over equal shares of a team whose speeds, skills and tasks are drawn from the seed.
/// It plays for about so many trials, since the shorter a night is, the more luck decides it.
fn leads_of_a_random_team(seed: u64, trials: f64) -> [f64; 2] {
    let rng = &mut Rng::new(seed);
    let (tasks, cores, solvers) = (rng.between(3, 30), rng.between(2, 8), rng.between(2, 6));
    let mut between = |low: f64, high: f64| low * (high / low).powf(rng.unit().into());
    let sizes: Vec<_> = (0..tasks).map(|_| between(1e5, 1e6)).collect();
    let (mut kinds, mut skills) = (Vec::new(), Vec::new());
    for _ in 0..solvers {
        kinds.push((between(1.0, 100.0), between(0.1, 10.0) > 0.3));
        let [odds, step, suited] = [between(0.1, 1.0), between(1e-3, 0.3), between(0.2, 2.0)];
        let skill = |size: &f64| Skill {
            odds: odds * f64::from(between(1.0, 2.0).log2() < suited),
            step: step * between(0.5, 2.0),
            top: size * between(0.5, 1.0),
        };
        skills.push(sizes.iter().map(skill).collect::<Vec<_>>());
    }
    let solve: Solve = &|task, solver, best, rng| {
        let Skill { odds, step, top } = skills[solver][task];
        let luck = -f64::from(rng.unit()).ln() * chance(rng, odds);
        match kinds[solver].1 {
            true => closer(best, top, (step * luck).min(1.0)),
            false => closer(Answer::default(), top, (step * luck).min(1.0)),
        }
    };
    let round = kinds.iter().map(|kind| kind.0).sum::<f64>() * tasks as f64 / cores as f64;
    let night = (round * between(4.0, 30.0)).max(2000.0);
    let each_night =
        kinds.iter().map(|kind| night / kind.0).sum::<f64>() * cores as f64 / solvers as f64;
    Team { tasks, cores, night, solvers: kinds.clone(), delay: 0.0, has_answers: true, solve }
        .leads((trials / each_night).ceil() as u64)
}

/// Prints the lowest, the fifth percentile and the median of the leads over each kind of equal shares.
/// A team that is not clearly ahead plays 30 times as long, so that the lowest is not just bad luck.
fn spread_of_random_teams(teams: u64, trials: f64) -> [[f64; 3]; 2] {
    let leads = |seed| match leads_of_a_random_team(seed, trials) {
        leads if leads.iter().all(|lead| *lead > 1.02) => leads,
        _ => leads_of_a_random_team(seed, 30.0 * trials),
    };
    let leads: Vec<_> = (0..teams).map(leads).collect();
    [(0, "trials"), (1, "time")].map(|(baseline, name)| {
        let mut leads: Vec<_> = leads.iter().map(|lead| lead[baseline]).collect();
        leads.sort_by(f64::total_cmp);
        let spread = [0, leads.len() / 20, leads.len() / 2].map(|place| leads[place]);
        println!("{teams} random teams against equal {name}: {spread:.2?}");
        spread
    })
}

#[test]
fn random_teams_are_not_far_behind_equal_shares() {
    for [lowest, _, median] in spread_of_random_teams(12, 2000.0) {
        assert!(lowest >= 0.95 && median > 1.1);
    }
}

/// Its improver gains a little on every task. Its constructor gains much, but seldom and on few.
#[test]
fn a_team_whose_large_gains_are_on_few_tasks_is_not_behind_equal_shares() {
    let leads = leads_of_a_random_team(259, 100_000.0);
    assert!(leads.iter().all(|lead| *lead >= 0.95), "{leads:?}");
}

#[test]
#[ignore = "a benchmark: cargo test --release --lib many_random_teams -- --ignored --nocapture"]
fn benchmark_many_random_teams() {
    println!("The worst team known, number 1613: {:.2?}", leads_of_a_random_team(1613, 1e6));
    for [lowest, low, _] in spread_of_random_teams(300, 20_000.0) {
        assert!(lowest >= 0.9 && low >= 0.95);
    }
}

#[test]
fn thousands_of_trials_whose_results_come_late_are_shared_as_well() {
    let solve: Solve = &|task, solver, best, rng| {
        closer(
            best,
            1e6,
            0.05 * f64::from(task % 6 == solver) * chance(rng, 0.2) * f64::from(rng.unit()),
        )
    };
    for tasks in [30, 1000] {
        let team = Team { tasks, cores: 2000, delay: 30.0, ..six_solvers(solve, 250.0) };
        let [lead, _] = team.leads(1);
        println!("2000 cores and {tasks} tasks: {lead:.2} times the gain of equal shares");
        assert!(lead > 1.2);
    }
}

#[test]
fn failures_that_were_out_together_do_not_end_a_solvers_night() {
    let calls = Cell::new(0);
    let solve: Solve = &|_, _, best, _| (calls.replace(calls.get() + 1) >= 100).then_some(best);
    let solvers = vec![(10.0, false)];
    let played = Team { tasks: 1, cores: 100, solvers, ..six_solvers(solve, 200.0) }.portfolio(1);
    assert!(played.trials.len() > 1500, "{}", played.trials.len());
}

#[test]
fn tasks_whose_first_answer_takes_luck_keep_their_share() {
    let solve: Solve = &|task, solver, best, rng| match solver {
        0 => {
            Some(Answer { score: 1e3 * chance(rng, if task < 6 { 1.0 } else { 0.04 }), base: 0.0 })
        }
        _ => closer(best, 1.3 * best.score.min(1e3), 0.05),
    };
    let solvers = vec![(10.0, false), (10.0, true), (10.0, true)];
    let team = Team { solvers, has_answers: false, ..six_solvers(solve, 2000.0) };
    let [lead, _] = team.leads(20);
    println!("first answers take luck: {lead:.2} times the gain of equal shares");
    assert!(lead >= 0.95);
}

#[test]
fn limits_far_above_what_trials_take_do_not_upset_the_shares() {
    let team = six_solvers(&always_on_its_own_task, 750.0);
    let mut profiles = team.profiles();
    let solvers = profiles.iter_mut().flat_map(|profile| &mut profile.solvers);
    solvers.for_each(|solver| solver.limit = Some(Duration::from_secs(600)));
    let played = team.play(Night::new(profiles, 4, 1), 1);
    let gaining: HashSet<_> = played.trials.iter().filter(|(task, it)| task % 6 == *it).collect();
    assert!(share_of_the_right_solver(&played) >= 0.7 && gaining.len() >= 9, "{gaining:?}");
}

#[test]
fn a_solver_whose_gains_have_dried_up_goes_back_to_an_even_share() {
    let solve: Solve = &|_, solver, best, _| closer(best, 100.0, f64::from(solver == 0));
    let played = six_solvers(solve, 3000.0).portfolio(1);
    let late = played.trials[600..].iter().filter(|(_, solver)| *solver == 0).count();
    assert!((90..=120).contains(&late), "{late} of {}", played.trials.len() - 600);
}

#[test]
fn a_night_starts_from_what_earlier_ones_learned() {
    let team = six_solvers(&always_on_its_own_task, 150.0);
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
    let solve: Solve = &|_, solver, best, _| (solver == 1).then_some(best);
    let played = Team {
        tasks: 500,
        cores: 4,
        night: 2500.0,
        solvers: vec![(10.0, false); 2],
        delay: 0.0,
        has_answers: true,
        solve,
    }
    .portfolio(1);
    let failures = played.trials.iter().filter(|(_, solver)| *solver == 0).count();
    assert!(played.trials.len() > 990 && failures < 50, "{failures} of {}", played.trials.len());
}

#[test]
fn two_tasks_keep_eight_cores_busy() {
    let played =
        Team { tasks: 2, cores: 8, ..six_solvers(&always_on_its_own_task, 1000.0) }.portfolio(1);
    assert_eq!(played.most_out, 8);
    assert!(played.trials.len() >= 790, "{}", played.trials.len());
}

#[test]
#[ignore = "a benchmark: cargo test --release --lib planning_time -- --ignored --nocapture"]
fn benchmark_planning_time() {
    for (cores, night, has_limits) in
        [(64, 3000.0, true), (2000, 300.0, true), (2000, 300.0, false)]
    {
        let solvers = vec![(10.0, true); 20];
        let team =
            Team { tasks: 10_000, cores, solvers, ..six_solvers(&always_on_its_own_task, night) };
        let mut profiles = team.profiles();
        let all = profiles.iter_mut().flat_map(|profile| &mut profile.solvers);
        all.for_each(|solver| solver.limit = solver.limit.filter(|_| has_limits));
        let began = Instant::now();
        let trials = team.play(Night::new(profiles, cores, 1), 1).trials.len();
        let (each, limits) =
            (began.elapsed() / trials as u32, if has_limits { "stated" } else { "planned" });
        println!("{cores} cores, {limits} limits: {each:?} a trial, with the set-up");
        assert!(trials > 19_000 && each.as_millis() < 1);
    }
}
