use super::memory::SweepMemory;
use super::*;
use crate::base::Rng;
use crate::puzzles::rectangles::answer::{draw, write_tiling};
use crate::puzzles::rectangles::backtrack::backtrack;
use crate::puzzles::rectangles::generate::{cut, scatter_clue};
use crate::solve::MemoryPool;
use crate::solve::{Cancel, Puzzle};

fn unlimited() -> Budget {
    Budget::of_work(u64::MAX, Cancel::default())
}

/// One in three has two cells swapped, which often leaves it without an answer.
fn random_board(seed: u64) -> Board {
    let rng = &mut Rng::new(seed);
    let (width, height, max_area) = (rng.between(1, 10), rng.between(1, 9), rng.between(2, 8));
    let mut board = Board { width, height, cells: vec![0; width * height] };
    for rectangle in cut(rng, width, height, max_area) {
        scatter_clue(rng, &mut board, rectangle);
    }
    if rng.one_in(3) {
        board.cells.swap(rng.below(width * height), rng.below(width * height));
    }
    board
}

/// Clues on every `area`-th diagonal, so that each strip of that length holds one.
fn lattice(width: usize, height: usize, area: usize) -> Board {
    let clue = |cell: usize| {
        if (cell % width + cell / width).is_multiple_of(area) { area as u8 } else { 0 }
    };
    Board { width, height, cells: (0..width * height).map(clue).collect() }
}

fn tables(board: &Board) -> (Cover<SMALL>, Subproblem<SMALL>) {
    Cover::new(cover::candidates(board), Region::of(board.whole()))
}

fn finished(board: &Board) -> Counter<SMALL> {
    finished_in(board)
}

fn finished_in<const WORDS: usize>(board: &Board) -> Counter<WORDS> {
    let budget = &mut unlimited();
    let mut counter = Counter::new(board, budget);
    while matches!(counter.count(), Count::AtLeast(_)) {
        counter.advance(budget);
    }
    counter
}

#[test]
fn the_count_matches_brute_force() {
    let mut outcomes = [0; 3];
    for seed in 0..1500 {
        let board = random_board(seed);
        let count = finished(&board).count();
        assert_eq!(count, backtrack(&board, u64::MAX), "seed {seed}:\n{}", draw(&board, &[]));
        let Count::Exact(count) = count else { unreachable!("the search had no limit") };
        outcomes[count.bits().min(2) as usize] += 1;
    }
    assert!(outcomes.iter().all(|&boards| boards > 100), "none, one, several: {outcomes:?}");
}

/// Deduction leaves the methods little of a small board, so here they get all of it.
#[test]
fn each_method_alone_matches_brute_force() {
    for seed in 0..400 {
        let board = random_board(seed);
        let (mut cover, problem) = tables(&board);
        if problem.open.cells().any(|cell| cover.choice_count(&problem, cell) == 0) {
            continue;
        }
        let Count::Exact(expected) = backtrack(&board, u64::MAX) else { unreachable!() };
        let budget = &mut unlimited();
        for direction in order::DIRECTIONS {
            let order = order::SweepOrder::new(&cover.rectangles, &cover.distinct, direction);
            let swept =
                sweep::beam_sweep(&order, usize::MAX, SweepMemory::new(budget).without(0), budget);
            assert_eq!(swept, expected, "seed {seed}, {direction:?}");
            assert!(
                sweep::beam_sweep(&order, 2, SweepMemory::new(budget).without(0), budget)
                    <= expected,
                "seed {seed}"
            );
        }
        let allowance = &mut Allowance::new(budget, u64::MAX);
        let tiling = Brancher::new(&unlimited()).find_tiling(&mut cover, &problem, allowance);
        assert_eq!(tiling.is_some(), expected != BigUint::ZERO, "seed {seed}");
        if let Some(tiling) = tiling {
            assert!(board.judge(&draw(&board, &tiling)).is_ok(), "seed {seed}");
        }
        let branched = Brancher::new(&unlimited()).count(&mut cover, &problem, allowance);
        assert_eq!(branched, PartialCount::exact(expected), "seed {seed}");
    }
}

#[test]
fn states_of_every_width_count_alike() {
    let board = lattice(9, 9, 3);
    let (cover, _) = tables(&board);
    let mut order =
        order::SweepOrder::new(&cover.rectangles, &cover.distinct, order::DIRECTIONS[0]);
    for _ in 0..4 {
        let swept = sweep::beam_sweep(
            &order,
            usize::MAX,
            SweepMemory::new(&unlimited()).without(0),
            &mut unlimited(),
        );
        assert_eq!(Count::Exact(swept), backtrack(&board, u64::MAX), "{} bits", order.width);
        for step in &mut order.steps {
            step.choices.iter_mut().flatten().chain(&mut step.closing).for_each(|bit| *bit *= 3);
        }
        order.width *= 3;
    }
}

#[test]
fn counts_grow_past_every_length_without_loss() {
    // Each step covers one cell in any of three ways.
    let step = || order::Step { choices: vec![vec![0]; 3], closing: vec![0] };
    let steps = std::iter::repeat_with(step).take(2500).collect();
    let order = order::SweepOrder { direction: order::DIRECTIONS[0], steps, width: 1 };
    let swept = sweep::beam_sweep(
        &order,
        usize::MAX,
        SweepMemory::new(&unlimited()).without(0),
        &mut unlimited(),
    );
    assert_eq!(swept, BigUint::from(3u8).pow(2500));
}

#[test]
fn dominoes_on_14_by_14_match_the_closed_form() {
    let kasteleyn = "112202208776036178000000".parse().unwrap();
    assert_eq!(finished(&lattice(14, 14, 2)).count(), Count::Exact(kasteleyn));
}

#[test]
fn a_count_cut_off_anywhere_is_a_true_bound() {
    let board = lattice(15, 15, 3);
    let Count::Exact(truth) = finished(&board).count() else { unreachable!() };
    let mut bounds = 0;
    for work in (8..16).map(|power| 1 << power) {
        let budget = &mut Budget::of_work(work, Cancel::default());
        let mut counter = Counter::<SMALL>::new(&board, budget);
        while budget.spend(1) {
            counter.advance(budget);
        }
        match counter.count() {
            Count::Exact(count) => assert_eq!(count, truth),
            Count::AtLeast(bound) => {
                assert!(bound <= truth, "{bound} after {work}");
                bounds += usize::from(bound != BigUint::ZERO);
            }
        }
    }
    assert!(bounds > 2);
}

#[test]
fn sweeps_without_room_give_a_bound_and_no_count() {
    let (cover, _) = tables(&lattice(12, 12, 2));
    let budget = &mut unlimited();
    let truth = Sweeps::new(&cover, budget).run(&mut Allowance::new(budget, u64::MAX)).unwrap();
    let mut cramped = Sweeps::new(&cover, &unlimited().with_memory(MemoryPool::new(8 << 10, 1)));
    assert_eq!(cramped.run(&mut Allowance::new(budget, u64::MAX)), None);
    let bound = cramped.lower_bound(1 << 20, budget);
    assert!(BigUint::ZERO < bound && bound < truth, "{bound} of {truth}");
}

#[test]
fn a_count_in_little_memory_is_exact_or_a_true_bound_and_returns_its_lease() {
    let board = lattice(14, 14, 2);
    let Count::Exact(truth) = finished(&board).count() else { unreachable!() };
    let outcomes = [0, 1 << 10, 8 << 10, 64 << 10, 8 << 20].map(|bytes| {
        let pool = MemoryPool::new(bytes, 2);
        let budget = &mut Budget::of_work(100_000, Cancel::default()).with_memory(pool.clone());
        let mut counter = Counter::<SMALL>::new(&board, budget);
        while budget.spend(1) {
            counter.advance(budget);
        }
        let count = counter.count();
        drop(counter);
        assert!(pool.lease(bytes).is_some());
        count
    });
    assert!(matches!(outcomes, [Count::AtLeast(_), .., Count::Exact(_)]), "{outcomes:?}");
    for count in outcomes {
        match count {
            Count::Exact(count) => assert_eq!(count, truth),
            Count::AtLeast(bound) => assert!(bound < truth, "{bound}"),
        }
    }
}

#[test]
fn the_longest_boards_count_as_fibonacci_numbers_either_way_up() {
    // The dominoes on 2 x n have F(n + 1) tilings.
    let expected = Count::Exact(17_167_680_177_565u64.into());
    for board in [lattice(64, 2, 2), lattice(2, 64, 2)] {
        assert_eq!(finished_in::<LARGE>(&board).count(), expected);
    }
}

#[test]
fn large_sets_of_cells_count_as_brute_force_does_in_the_far_corner() {
    for seed in 0..12 {
        let small = random_board(seed);
        let mut board = Board { width: 64, height: 64, cells: vec![1; 64 * 64] };
        board.cells[..64].fill(0);
        board.cells[seed as usize] = 64;
        for (x, y) in small.whole().cells() {
            let cell = (64 - small.height + y) * 64 + 64 - small.width + x;
            board.cells[cell] = small.cells[y * small.width + x];
        }
        let count = finished_in::<LARGE>(&board).count();
        assert_eq!(count, backtrack(&small, u64::MAX), "seed {seed}");
    }
}

#[test]
fn generated_boards_have_exactly_one_answer() {
    for (seed, side) in (0..).zip((1..=32).chain(2..12)) {
        let text = Board::generate(&mut Rng::new(seed), Some(side)).unwrap();
        let board = crate::puzzles::rectangles::parse::parse(&text).unwrap();
        let counter = finished(&board);
        assert_eq!(counter.count(), Count::Exact(1u8.into()), "seed {seed}:\n{text}");
        assert!(side > 16 || backtrack(&board, u64::MAX) == counter.count(), "seed {seed}");
        let tiling = counter.find_tiling(&mut unlimited()).unwrap();
        assert!(board.judge(&write_tiling(&board, &tiling)).is_ok(), "seed {seed}");
    }
}
