use std::sync::Arc;

use super::annealing::Round;
use super::context::Context;
use super::model::{Coverage, Grid, Reach, Schedule, Solution, export, import};
use super::phases::beam;
use super::phases::lns::rebuild;
use super::repair::repair;
use super::solve;
use super::testing::{context, generated, initial_solution, true_cost};
use super::threads::Team;
use super::tuning::TUNING;
use crate::base::Rng;
use crate::puzzles::wrappers::action::write_routes;
use crate::puzzles::wrappers::parse::parse;
use crate::puzzles::wrappers::{Mine, greedy};
use crate::solve::{
    Answer, Budget, Cancel, Ending, Incumbent, Puzzle, Score, SearchThread, try_strategy,
};

fn anneal(mine: &Mine, start: Option<Answer>, seed: u64, work: u64) -> Answer {
    try_strategy(mine, solve, start, seed, work).1.expect("every run has an answer")
}

fn time(answer: &Answer) -> u64 {
    let Score::Cost(time) = answer.score else { panic!("{answer:?}") };
    time
}

/// Imports an answer, repairs it, and returns the judge's score for the result.
fn round_trip(mine: &Mine, answer: &str) -> Option<Score> {
    let grid = Grid::new(mine);
    let mut context = context(&grid, 0);
    let (plan, shape) = import(mine, &grid, answer, &mut context.paths, &mut context.rng)?;
    let mut solution =
        Solution::new(plan, Coverage::new(&grid, Arc::new(Reach::new(&grid, shape))));
    repair(&mut solution, 0, &Team::default(), &mut context).then_some(())?;
    let (routes, time) = export(&solution.plan, &grid, &solution.coverage.reach.shape)?;
    assert_eq!(mine.judge(&write_routes(&routes)), Ok(Score::Cost(time)), "{answer}");
    Some(Score::Cost(time))
}

/// Fails if a change makes these runs 2% worse. After an improvement, lower `KNOWN`.
#[test]
fn seeded_runs_reach_their_known_cost() {
    const KNOWN: f64 = 443.3;
    let cases = [
        (30, ""),
        (40, "B"),
        (50, "FF"),
        (50, "LLR"),
        (70, "CC"),
        (100, ""),
        (100, "C"),
        (70, "BBBFFLLRRCCC"),
    ];
    let times: Vec<u64> = (0..)
        .zip(cases)
        .map(|(seed, (size, bought))| {
            time(&anneal(&generated(seed, size, bought), None, seed, 100_000))
        })
        .collect();
    let mean =
        (times.iter().map(|&time| (time as f64).ln()).sum::<f64>() / times.len() as f64).exp();
    assert!(mean < 1.02 * KNOWN, "the geometric mean of {times:?} is {mean}");
}

/// `anneal` fails on any offer that is invalid or claims a wrong time.
#[test]
fn tiny_mines_and_tiny_budgets_give_valid_answers_no_worse_than_greedy() {
    for seed in 0..40 {
        let mine = generated(seed, 4 + seed as usize / 2, ["", "CCB", "FLR"][seed as usize % 3]);
        let work = [0, 2_000, 12_000, 30_000][seed as usize % 4];
        let greedy = try_strategy(&mine, greedy::solve, None, seed, work).1.unwrap();
        assert!(time(&anneal(&mine, None, seed, work)) <= time(&greedy), "seed {seed}");
    }
}

#[test]
fn a_seed_and_a_work_limit_repeat_exactly() {
    let mine = generated(3, 40, "C");
    assert_eq!(anneal(&mine, None, 7, 50_000), anneal(&mine, None, 7, 50_000));
    assert_ne!(anneal(&mine, None, 7, 50_000), anneal(&mine, None, 8, 50_000));
}

/// The greedy answer takes 30 steps here, and 27 after large neighbourhood search alone.
#[test]
fn a_multi_start_gets_its_share_after_a_failed_proof() {
    let mine = "(0,0),(1,0),(1,1),(4,1),(4,0),(6,0),(6,2),(8,2),(8,8),(5,8),(5,6),(3,6),(3,5),(2,5),\
                (2,8),(0,8)#(4,4)##B(3,3)";
    assert_eq!(time(&anneal(&parse(mine, "").unwrap(), None, 1, 100_000)), 25);
}

#[test]
fn a_short_run_on_a_small_mine_does_not_settle_for_the_greedy_route() {
    let mine = generated(14, 14, "F");
    let greedy = try_strategy(&mine, greedy::solve, None, 1, 20_000).1.unwrap();
    assert!(4 * time(&anneal(&mine, None, 1, 20_000)) < 3 * time(&greedy));
}

/// Three passes of 100 steps wrap this hall. The second budget pays for a multi-start.
#[test]
fn an_open_hall_is_wrapped_in_parallel_passes() {
    let mine = parse("(0,0),(100,0),(100,9),(0,9)#(0,1)##", "").unwrap();
    for work in [50_000, 400_000] {
        let answer = anneal(&mine, None, 1, work);
        assert!(time(&answer) < 320, "{work}: {answer:?}");
    }
}

/// A beam of the full width would not reach the end of one search. Plans alone take 31 and 26 steps.
#[test]
fn a_short_run_narrows_the_beam_to_what_it_can_finish() {
    for (seed, size, most) in [(1, 10, 24), (12, 8, 21)] {
        let answer = anneal(&generated(seed, size, "F"), None, 1, 20_000);
        assert!(time(&answer) <= most, "seed {seed}: {answer:?}");
    }
}

#[test]
fn a_tiny_task_is_proved() {
    let mine = parse("(0,0),(4,0),(4,3),(0,3)#(0,0)##", "").unwrap();
    assert_eq!(try_strategy(&mine, solve, None, 0, 2_000_000).0, Ending::Proved);
}

#[test]
fn each_booster_is_used_where_it_pays() {
    let room = "(0,0),(40,0),(40,30),(0,30)#(0,0)##X(1,0)";
    let comb =
        "(0,0),(60,0),(60,1),(1,1),(1,2),(60,2),(60,3),(1,3),(1,4),(60,4),(60,5),(0,5)#(0,0)##";
    for (task, booster, action) in
        [(room, "B", 'B'), (room, "F", 'F'), (room, "C", 'C'), (comb, "L", 'L'), (comb, "R", 'T')]
    {
        let run = |bought, seed| anneal(&parse(task, bought).unwrap(), None, seed, 50_000);
        let without = time(&run("", 1));
        // A run this short misses the gain with about one seed in five.
        let mut runs = (1..4).map(|seed| run(booster, seed));
        assert!(runs.any(|it| it.text.contains(action) && time(&it) + 10 < without), "{booster}");
    }
}

#[test]
fn a_booster_that_cannot_pay_is_passed_by() {
    let mine =
        parse("(0,0),(200,0),(200,1),(0,1)#(0,0)##B(199,0);F(198,0);L(5,0);R(6,0)", "").unwrap();
    assert_eq!(&*anneal(&mine, None, 1, 100_000).text, "D".repeat(198));
}

#[test]
fn the_beam_search_drills_on_wheels() {
    let comb = "(0,0),(24,0),(24,1),(1,1),(1,2),(24,2),(24,3),(0,3)#(0,0)##";
    let mine = parse(comb, "FL").unwrap();
    let grid = Grid::new(&mine);
    assert!(beam::suits(&grid));
    let mut context = context(&grid, 0);
    let timer = context.timer(10_000_000);
    let route = beam::best_route(&grid, 40, TUNING.beam.width, timer, &mut context).unwrap();
    // Both boosters, a move into the rock, and 22 more squares along it at two a step.
    assert!(route.len() <= 16, "{route:?}");
    assert_eq!(
        mine.judge(&write_routes(std::slice::from_ref(&route))),
        Ok(Score::Cost(route.len() as u64))
    );
}

#[test]
fn the_beam_search_keeps_the_rules() {
    for seed in 0..6 {
        let mine = generated(seed, 10, ["F", "FL", "BFLL"][seed as usize % 3]);
        let grid = Grid::new(&mine);
        let mut context =
            Context::new(&grid, Budget::of_work(60_000, Cancel::default()), Rng::new(seed));
        let timer = context.timer(60_000);
        let route = beam::best_route(&grid, 60, TUNING.beam.width, timer, &mut context).unwrap();
        let time = Score::Cost(route.len() as u64);
        assert_eq!(mine.judge(&write_routes(&[route])), Ok(time), "seed {seed}");
    }
}

#[test]
fn its_own_answers_come_back_as_they_were_apart_from_waits() {
    for seed in 0..4 {
        let mine = generated(seed, 50, "FFLRC");
        let answer = anneal(&mine, None, seed, 40_000);
        let Some(Score::Cost(again)) = round_trip(&mine, &answer.text) else {
            panic!("{answer:?}")
        };
        // The judge can grant a booster earlier than the plan did, which shortens a wait for it.
        let waits = answer.text.matches('Z').count() as u64;
        assert!((again..=again + waits).contains(&time(&answer)), "seed {seed}: {again}");
    }
}

#[test]
fn a_short_rerun_improves_on_a_stored_answer_that_a_fresh_run_cannot_reach() {
    let mine = generated(5, 120, "");
    let kept = anneal(&mine, None, 1, 300_000);
    let [fresh, rerun] =
        [None, Some(kept.clone())].map(|start| time(&anneal(&mine, start, 2, 120_000)));
    assert!(rerun < time(&kept) && time(&kept) < fresh, "{rerun}, {}, {fresh}", time(&kept));
}

#[test]
fn the_coverage_and_the_schedule_stay_true_to_the_plan() {
    for seed in 0..4 {
        let mine = generated(seed, 50, "BFFLLRC");
        let grid = Grid::new(&mine);
        let mut context = context(&grid, seed);
        let mut solution = initial_solution(&grid, &mut context);
        for round in 0..20 {
            let [previous, progress] = [round, round + 1].map(|round| round as f32 / 20.0);
            assert!(TUNING.whole_plan.prepare(
                &mut solution,
                Round { progress, previous },
                &mut context
            ));
            TUNING.whole_plan.search(&mut solution, progress, &mut context, |is_enough| !is_enough);
            true_cost(&solution);
        }
        assert!(repair(&mut solution, 1, &Team::default(), &mut context));
        for _ in 0..25 {
            let mut tried = solution.clone();
            if rebuild(&mut tried, &mut context).is_some() {
                solution = tried;
            }
            let (routes, time) =
                export(&solution.plan, &grid, &solution.coverage.reach.shape).unwrap();
            assert_eq!(mine.judge(&write_routes(&routes)), Ok(Score::Cost(time)), "seed {seed}");
            assert!(time.abs_diff(solution.schedule.time() as u64) <= 1, "seed {seed}");
        }
    }
}

#[test]
fn several_threads_give_valid_answers() {
    for (seed, purchases) in [(1, ""), (2, "CC")] {
        let mine = generated(seed, 100, purchases);
        let greedy = try_strategy(&mine, greedy::solve, None, seed, 0).1.unwrap();
        let incumbent = Incumbent::new(None, |_| {});
        std::thread::scope(|scope| {
            for thread in 0..3 {
                let (mine, incumbent) = (&mine, &incumbent);
                scope.spawn(move || {
                    let budget = Budget::of_work(100_000, Cancel::default());
                    solve(
                        mine,
                        &mut SearchThread::new(budget, thread, incumbent, &|answer| {
                            mine.judge(answer)
                        })
                        .checking_claims(),
                    )
                });
            }
        });
        assert_eq!(incumbent.fault(), None);
        assert!(time(&incumbent.found().unwrap()) < time(&greedy), "seed {seed}");
    }
}

#[test]
fn a_cancelled_annealing_run_leaves_what_it_had_reached() {
    let mine = generated(4, 200, "");
    let greedy = try_strategy(&mine, greedy::solve, None, 0, 0).1.unwrap();
    let cancel = Cancel::default();
    let (on_gain, greedy_time) = (cancel.clone(), time(&greedy));
    // The first improvement on greedy is the early checkpoint, well before annealing ends.
    let incumbent = Incumbent::new(Some(greedy), move |answer| {
        if time(answer) < greedy_time {
            on_gain.cancel();
        }
    });
    let judge = |answer: &str| mine.judge(answer);
    let mut thread = SearchThread::new(Budget::of_work(6_000_000, cancel), 0, &incumbent, &judge);
    solve(&mine, &mut thread);
    assert!(thread.budget.progress() < 0.5);
    assert!(time(&incumbent.found().unwrap()) < greedy_time * 9 / 10);
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn other_programs_answers_are_imported() {
    let shared = std::path::PathBuf::from(std::env::var_os("RUNNER_SHARED").unwrap());
    let cases = std::fs::read_to_string(shared.join("wrappers/replay-cases.tsv")).unwrap();
    let cases = cases.lines().skip(1).map(|case| case.split('\t').collect::<Vec<_>>());
    let valid: Vec<_> = cases.filter(|case| case[3] != "invalid").collect();
    let taken = valid
        .iter()
        .filter_map(|case| round_trip(&parse(case[0], case[2]).unwrap(), case[1]))
        .count();
    assert!(taken * 100 >= valid.len() * 99, "{taken} of {}", valid.len());
}

#[test]
fn uncovered_dead_ends_are_repaired_in_steps_that_grow_with_the_area() {
    use super::model::{Plan, Step};
    use crate::puzzles::wrappers::tests::narrow;

    let grid = Grid::new(&parse(&narrow(301, false, ""), "").unwrap());
    let plan = Plan { routes: vec![vec![Step::appear(grid.start)]] };
    let mut solution = Solution::new(plan, super::testing::empty_coverage(&grid));
    assert!(repair(&mut solution, 0, &Team::default(), &mut context(&grid, 0)));
    assert!(solution.plan.step_count() < grid.most_steps());
}

#[test]
fn wheels_collect_in_mid_dash_and_such_an_answer_comes_back_as_it_was() {
    // Only one of two neighbouring squares can be where a dash ends.
    let mine = parse("(0,0),(301,0),(301,1),(0,1)#(0,0)##F(41,0);F(42,0)", "F").unwrap();
    let answer = anneal(&mine, None, 1, 100_000);
    assert_eq!(answer.text.matches('F').count(), 3, "{answer:?}");
    assert!(time(&answer) <= 156, "{answer:?}");
    assert_eq!(round_trip(&mine, &answer.text), Some(answer.score));
}

#[test]
fn a_clone_from_a_far_dead_end_is_spawned_by_a_worker_who_stayed_near_the_spawn_point() {
    let outline = "(0,0),(160,0),(160,1),(60,1),(60,60),(0,60)";
    let mine = parse(&format!("{outline}#(59,1)##X(59,1);C(159,0)"), "C").unwrap();
    let (answer, grid) = (anneal(&mine, None, 1, 200_000), Grid::new(&mine));
    let mut context = context(&grid, 0);
    let (plan, _) =
        import(&mine, &grid, &answer.text, &mut context.paths, &mut context.rng).unwrap();
    // Carrying it back would take 200 steps.
    let start_times = Schedule::of(&plan, &grid, 1).unwrap().start_times;
    assert!(start_times.len() == 3 && start_times[2] < 140, "{start_times:?}");
    assert_eq!(round_trip(&mine, &answer.text), Some(answer.score));
}
