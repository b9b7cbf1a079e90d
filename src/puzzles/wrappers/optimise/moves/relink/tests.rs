use super::{LinkKind, Relink, RelinkParams};
use crate::puzzles::wrappers::optimise::model::Grid;
use crate::puzzles::wrappers::optimise::testing::{
    context, generated, initial_solution, true_cost,
};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

#[test]
fn a_reconnection_costs_what_it_says_and_a_refused_one_nothing() {
    let mut made = 0;
    for seed in 0..4 {
        let mut mine = generated(seed, 30, "B");
        mine.spawn_points.clear();
        let grid = Grid::new(&mine);
        let mut context = context(&grid, seed);
        let mut solution = initial_solution(&grid, &mut context);
        let params = RelinkParams {
            link_kind: LinkKind::Walk,
            min_gain: 0.0,
            temperature: 2.0,
            reroute: TUNING.reroute.link,
        };
        let (mut relink, mut cost) = (Relink::default(), true_cost(&solution));
        for _ in 0..600 {
            context.visits.record_all(&solution.plan, &mut context.rng);
            let origin = (0, context.rng.below(solution.plan.routes[0].len()));
            let change = relink.attempt(&mut solution, origin, &params, &mut context);
            made += usize::from(change.is_some());
            let before = std::mem::replace(&mut cost, true_cost(&solution));
            assert!((cost - before - change.unwrap_or(0.0)).abs() < 0.02, "seed {seed}");
        }
    }
    assert!(made > 30, "{made}");
}
