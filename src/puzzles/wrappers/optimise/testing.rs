//! What the optimiser's tests share.

use std::sync::Arc;

use super::model::{Cover, Draft, Floor, Reach, Shape};
use super::moves::make_feasible;
use super::start::sketch;
use super::tools::Tools;
use crate::base::Rng;
use crate::puzzles::wrappers::Mine;
use crate::puzzles::wrappers::generate::generate;
use crate::puzzles::wrappers::parse::parse;
use crate::solve::{Budget, Cancel};

pub(super) fn generated(seed: u64, size: usize, purchases: &str) -> Mine {
    parse(&generate(&mut Rng::new(seed), Some(size)).unwrap(), purchases).unwrap()
}

pub(super) fn tools(floor: &Floor, seed: u64) -> Tools<'_> {
    Tools::new(floor, Budget::of_work(u64::MAX, Cancel::default()), Rng::new(seed))
}

pub(super) fn blank(floor: &Floor) -> Cover<'_> {
    Cover::new(floor, Arc::new(Reach::new(floor, Shape::lance(0))))
}

/// A rough plan whose squares have uneven weights.
pub(super) fn sketched<'a>(floor: &'a Floor, tools: &mut Tools) -> Draft<'a> {
    let mut cover = blank(floor);
    let sketch = sketch(&cover, 5_000, true, tools).unwrap();
    cover.reach = sketch.reach;
    cover.weights.fill_with(|| 0.3 + tools.rng.unit());
    let mut draft = Draft::new(sketch.plan, cover);
    assert!(make_feasible(&mut draft, tools));
    draft
}

/// What the moves minimise for a lone worker, counted from nothing: the steps that take time and
/// the weight of the gaps. It also checks that each step follows from the last.
pub(super) fn true_cost(draft: &Draft) -> f32 {
    for pair in draft.plan.routes.iter().flat_map(|route| route.windows(2)) {
        assert!(pair[1].follows(pair[0], draft.floor), "{pair:?}");
    }
    let mut cover = Draft::new(draft.plan.clone(), draft.cover.clone()).cover;
    let gaps = cover.gaps();
    assert_eq!(gaps, draft.cover.clone().gaps(), "the cover has drifted from the plan");
    let steps = draft.plan.steps().filter(|step| step.act.takes_time()).count();
    steps as f32 + gaps.iter().map(|&gap| cover.weight(gap)).sum::<f32>()
}
