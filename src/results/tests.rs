//! Shares, totals and verdicts on made-up results, and simulations of the verdicts' error rates.

use super::baseline::Baseline;
use super::*;
use crate::base::Rng;
use crate::solve::{Formula, Goal, Measure, Score};

const FORMULAS: [Formula; 3] = [Formula::Relative, Formula::Sum, Formula::Rank];

fn score(value: f64, goal: Goal) -> Score {
    Score::Measure(Measure::parse(&value.to_string(), goal).unwrap())
}

/// A task on which two sides have these seeds.
fn task(formula: Formula, goal: Goal, sides: [Vec<Option<f64>>; 2]) -> TaskResults {
    let result = |(source, seeds): (&str, Vec<Option<f64>>)| SideResult {
        seeds: seeds.into_iter().map(|seed| seed.map(|value| score(value, goal))).collect(),
        ..SideResult::unscored(source, Attempt::Scored)
    };
    let results = ["old", "new"].into_iter().zip(sides).map(result).collect();
    TaskResults::new(Task { formula, ..Task::named("", goal) }, results)
}

fn compare(tasks: &[TaskResults]) -> Comparison {
    Comparison::of(&tasks.iter().collect::<Vec<_>>(), [0, 1])
}

fn compare_pairs(formula: Formula, goal: Goal, pairs: &[[Option<f64>; 2]]) -> Comparison {
    let tasks = pairs.iter().map(|pair| task(formula, goal, pair.map(|seed| vec![seed])));
    compare(&tasks.collect::<Vec<_>>())
}

#[test]
fn a_share_is_defined_for_every_sign_and_goal() {
    for (goal, scores, expected) in [
        (Goal::Max, [100.0, 50.0, 0.0], [1.0, 0.5, 0.0]),
        (Goal::Min, [100.0, 200.0, 400.0], [1.0, 0.5, 0.25]),
        (Goal::Max, [-50.0, -100.0, -200.0], [1.0, 0.5, 0.25]),
        (Goal::Min, [-100.0, -50.0, 0.0], [1.0, 0.5, 0.0]),
        (Goal::Min, [0.0, 1.0, 99.0], [1.0, 0.5, 0.01]),
        (Goal::Max, [10.0, 0.0, -20.0], [1.0, 0.5, 0.25]),
        (Goal::Min, [-10.0, 0.0, 20.0], [1.0, 0.5, 0.25]),
        (Goal::Max, [0.0, 0.0, 0.0], [1.0, 1.0, 1.0]),
    ] {
        let scores = scores.map(|value| score(value, goal));
        let baseline = Baseline::of(&scores);
        assert_eq!(scores.each_ref().map(|it| baseline.share(Some(it))), expected, "{scores:?}");
        assert_eq!(baseline.share(None), 0.0);
    }
}

#[test]
fn verdicts_follow_the_goal_whatever_the_signs() {
    for formula in FORMULAS {
        for lowest in [100.0, 0.0, -350.0, -900.0] {
            let pair = |task| [0.0, 20.0].map(|more| Some(lowest + 100.0 * f64::from(task) + more));
            let pairs: Vec<_> = (0..8).map(pair).collect();
            let verdicts =
                [Goal::Max, Goal::Min].map(|it| compare_pairs(formula, it, &pairs).verdict);
            assert_eq!(verdicts, [Conclusion::Better, Conclusion::Worse], "{formula:?} {lowest}");
        }
    }
}

#[test]
fn a_failure_ranks_below_every_score_and_is_never_a_gain() {
    for seed in 0..60 {
        let mut rng = Rng::new(seed);
        let lowest = [0.0, -500.0, -2000.0][seed as usize % 3];
        let mut value = || Some(lowest + rng.between(0, 1000) as f64);
        let mut pairs: Vec<_> = (0..8).map(|_| [value(); 2]).collect();
        pairs[0][1] = None;
        for (formula, goal) in
            FORMULAS.into_iter().flat_map(|it| [(it, Goal::Min), (it, Goal::Max)])
        {
            let found = compare_pairs(formula, goal, &pairs);
            assert!(found.totals[1].order(&found.totals[0]).is_lt(), "{seed}: {found:?}");
            assert!(found.mean.unwrap().gain < 0.0 && found.losses == 1, "{seed}: {found:?}");
        }
    }
}

#[test]
fn failures_on_both_sides_of_a_sum_of_costs_need_evidence() {
    let failures = |old: usize, new: usize| {
        let pair = |at: usize| [(at >= old).then_some(9.0), (at < 40 - new).then_some(9.0)];
        compare_pairs(Formula::Sum, Goal::Min, &(0..40).map(pair).collect::<Vec<_>>()).verdict
    };
    assert_eq!(failures(0, 1), Conclusion::Worse);
    assert_eq!(failures(3, 4), Conclusion::Unclear);
    assert_eq!(failures(15, 1), Conclusion::Better);
}

#[test]
fn swapping_the_sides_turns_the_interval_round() {
    let mut rng = Rng::new(1);
    let pairs: Vec<_> = (0..50).map(|_| [1.0, 1.1].map(|it| Some(it * noise(&mut rng)))).collect();
    let swapped: Vec<_> = pairs.iter().map(|&[old, new]| [new, old]).collect();
    let [[low, high], [other_low, other_high]] = [pairs, swapped].map(|pairs| {
        compare_pairs(Formula::Sum, Goal::Min, &pairs).mean.unwrap().ratio_interval().unwrap()
    });
    assert!(low < 1.0 / 1.1 && 1.0 / 1.1 < high && high < 1.0, "{low} {high}");
    assert!((low * other_high - 1.0).abs() < 1e-9 && (high * other_low - 1.0).abs() < 1e-9);
}

/// A factor near 1 that scatters by 3%, and is skewed.
fn noise(rng: &mut Rng) -> f64 {
    1.0 + 0.03 * f64::from(rng.unit().ln())
}

/// The worth of a task, from its place among so many.
type Worth = fn(usize, usize) -> f64;

const EQUAL: Worth = |_, _| 1e4;
const FIVE_DECADES: Worth = |at, tasks| 1e4 * 1e5_f64.powf(at as f64 / (tasks - 1) as f64);
const ONE_LARGE: Worth = |at, _| if at == 0 { 1e6 } else { 1e4 };

/// How many of `count` comparisons find a difference, where the side's scores are `factor` times
/// the baseline's. The goals and the numbers of tasks take turns.
fn verdicts(
    count: usize,
    formula: Formula,
    worth: Worth,
    shapes: &[[usize; 2]],
    factor: f64,
) -> usize {
    let mut rng = Rng::new(worth(1, 9).to_bits() + formula as u64);
    let has_verdict = |round: &usize| {
        let ([tasks, seeds], goal) =
            (shapes[round / 2 % shapes.len()], [Goal::Max, Goal::Min][round % 2]);
        let mut side =
            |level: f64| (0..seeds).map(|_| Some((level * noise(&mut rng)).round())).collect();
        let task = |at| task(formula, goal, [1.0, factor].map(|it| side(it * worth(at, tasks))));
        compare(&(0..tasks).map(task).collect::<Vec<_>>()).verdict != Conclusion::Unclear
    };
    (0..count).filter(has_verdict).count()
}

#[test]
fn a_solver_differs_from_itself_in_at_most_6_percent_of_comparisons() {
    for formula in FORMULAS {
        for (name, worth) in
            [("equal", EQUAL), ("five decades", FIVE_DECADES), ("one large", ONE_LARGE)]
        {
            let wrong = verdicts(2000, formula, worth, &[[7, 1], [10, 1], [20, 1], [50, 1]], 1.0);
            println!("{formula:?}, {name}: {wrong} false verdicts in 2000");
            assert!((20..=120).contains(&wrong), "{formula:?}, {name}: {wrong}");
        }
    }
}

#[test]
fn seeds_on_a_few_tasks_seldom_give_a_false_verdict() {
    for formula in FORMULAS {
        let wrong = verdicts(2000, formula, ONE_LARGE, &[[1, 12], [3, 5]], 1.0);
        println!("{formula:?}, by seeds: {wrong} false verdicts in 2000");
        assert!((20..=120).contains(&wrong), "{formula:?}: {wrong}");
    }
}

#[test]
fn a_real_difference_is_found() {
    for formula in FORMULAS {
        assert!(verdicts(100, formula, EQUAL, &[[30, 1], [3, 8]], 0.95) > 90, "{formula:?}");
    }
}

/// The causes and the new scores of a cost that runs met and left as given. The last pair is now.
fn changes_of(seen: &[[Option<u64>; 2]]) -> Vec<(Cause, Option<u64>)> {
    changes_in("abcde", seen)
}

/// The same, with a letter for each run's command. The command `J` has another judge.
fn changes_in(commands: &str, seen: &[[Option<u64>; 2]]) -> Vec<(Cause, Option<u64>)> {
    changes_at(commands, seen, |_| Period::default(), &[])
}

/// The same, with the period of each step, and the seconds at which a cost of 5 was withdrawn.
fn changes_at(
    commands: &str,
    seen: &[[Option<u64>; 2]],
    period: impl Fn(i64) -> Period,
    withdrawals: &[i64],
) -> Vec<(Cause, Option<u64>)> {
    let observe = |(step, [start, gained]): (usize, &[Option<u64>; 2])| Observation {
        step,
        command: &commands[step..=step],
        start: start.map(Score::Cost),
        gained: gained.map(Score::Cost),
        judge: Some(Observation::judge_named(if commands[step..].starts_with('J') {
            "new"
        } else {
            "old"
        })),
        period: period(step as i64),
    };
    let withdrawals: Vec<_> =
        withdrawals.iter().filter_map(|&it| Some((time(it)?, Score::Cost(5)))).collect();
    let found = changes(&seen.iter().enumerate().map(observe).collect::<Vec<_>>(), &withdrawals);
    found
        .into_iter()
        .map(|it| (it.cause, it.to.and_then(|to| to.whole()).map(|to| to as u64)))
        .collect()
}

#[test]
fn a_best_is_lost_only_if_it_is_never_met_again() {
    use Cause::{Arrival, Loss, Run, Start};
    let deleted = [[Some(9), Some(5)], [None, Some(8)], [Some(7), None]];
    let expected =
        [(Start, Some(9)), (Run, Some(5)), (Loss, None), (Run, Some(8)), (Arrival, Some(7))];
    assert_eq!(changes_of(&deleted), expected);
    let on_another_machine = [[None, Some(5)], [None, Some(8)], [Some(5), None]];
    assert_eq!(changes_of(&on_another_machine), [(Run, Some(5))]);
    let found_anew = [[None, Some(5)], [None, Some(8)], [Some(8), Some(5)], [Some(5), None]];
    assert_eq!(
        changes_of(&found_anew),
        [(Run, Some(5)), (Loss, None), (Run, Some(8)), (Run, Some(5))]
    );
}

fn time(second: i64) -> Option<jiff::Timestamp> {
    jiff::Timestamp::from_second(second).ok()
}

/// A step begins every ten seconds, and lasts so long.
fn lasting(seconds: i64) -> impl Fn(i64) -> Period {
    move |step| Period { began: time(10 * step), ended: time(10 * step + seconds) }
}

#[test]
fn a_best_that_is_found_anew_was_lost_unless_the_runs_may_have_overlapped() {
    use Cause::{Loss, Run};
    let tied = [[None, Some(5)], [None, Some(5)], [Some(5), None]];
    let lost = [(Run, Some(5)), (Loss, None), (Run, Some(5))];
    assert_eq!(changes_at("abc", &tied, lasting(5), &[]), lost);
    assert_eq!(changes_at("abc", &tied, lasting(15), &[]), lost[..1]);
    assert_eq!(changes_of(&tied), lost[..1]);
    let in_a_sweep = [[None, Some(5)], [Some(5), None], [None, Some(5)], [Some(5), None]];
    assert_eq!(changes_at("abbc", &in_a_sweep, lasting(5), &[]), lost);
}

#[test]
fn an_answer_that_was_withdrawn_between_runs_was_lost_before_the_next_arrived() {
    use Cause::{Arrival, Loss, Run};
    let changes =
        |second| changes_at("ab", &[[None, Some(5)], [Some(3), None]], lasting(5), &[second]);
    assert_eq!(changes(7), [(Run, Some(5)), (Loss, None), (Arrival, Some(3))]);
    assert_eq!(changes(2), [(Run, Some(5)), (Arrival, Some(3))]);
    let restored = changes_at("ab", &[[None, Some(5)], [Some(9), None]], lasting(5), &[7]);
    assert_eq!(restored, [(Run, Some(5)), (Cause::Withdrawal, Some(9))]);
}

#[test]
fn another_judge_s_score_is_neither_a_loss_nor_an_arrival() {
    for score in [2, 10].map(Some) {
        let changes = changes_in("aJ", &[[None, Some(5)], [score, None]]);
        assert_eq!(changes, [(Cause::Run, Some(5)), (Cause::Judge, score)]);
    }
}

#[test]
fn runs_that_overlap_make_no_arrivals_or_losses() {
    use Cause::{Arrival, Run, Start};
    let sweep = [[Some(20), None], [Some(20), Some(10)], [Some(30), Some(20)], [Some(5), None]];
    assert_eq!(
        changes_in("aaab", &sweep),
        [(Start, Some(30)), (Run, Some(10)), (Arrival, Some(5))]
    );
    let beside = [[None, Some(30)], [Some(20), None], [Some(30), Some(20)], [Some(20), None]];
    assert_eq!(changes_of(&beside), [(Run, Some(30)), (Run, Some(20))]);
}
