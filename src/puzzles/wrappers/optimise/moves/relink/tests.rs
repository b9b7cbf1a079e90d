use super::{Passage, Relink, RelinkTerms};
use crate::puzzles::wrappers::optimise::model::Floor;
use crate::puzzles::wrappers::optimise::testing::{generated, sketched, tools, true_cost};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

#[test]
fn a_reconnection_costs_what_it_says_and_a_refused_one_nothing() {
    let mut made = 0;
    for seed in 0..4 {
        let mut mine = generated(seed, 30, "B");
        mine.spawn_points.clear();
        let floor = Floor::new(&mine);
        let mut tools = tools(&floor, seed);
        let mut draft = sketched(&floor, &mut tools);
        let terms = RelinkTerms {
            passage: Passage::Walk,
            toll: 0.0,
            heat: 2.0,
            reroute: TUNING.reroute.link,
        };
        let (mut relink, mut cost) = (Relink::default(), true_cost(&draft));
        for _ in 0..600 {
            tools.visits.record_all(&draft.plan, &mut tools.rng);
            let origin = (0, tools.rng.below(draft.plan.routes[0].len()));
            let change = relink.attempt(&mut draft, origin, &terms, &mut tools);
            made += usize::from(change.is_some());
            let before = std::mem::replace(&mut cost, true_cost(&draft));
            assert!((cost - before - change.unwrap_or(0.0)).abs() < 0.02, "seed {seed}");
        }
    }
    assert!(made > 30, "{made}");
}
