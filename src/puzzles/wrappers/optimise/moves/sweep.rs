//! Applies the reroute move window after window along a route.

use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{Solution, Step};
use crate::puzzles::wrappers::optimise::reroute::Stretch;
use crate::puzzles::wrappers::optimise::tuning::RerouteParams;

impl Solution<'_> {
    /// Reroutes every stretch once, until the budget ends.
    pub(crate) fn sweep(&mut self, params: &RerouteParams, context: &mut Context) {
        for stretches in self.stretches().chunk_by(|one, other| one.0 == other.0) {
            let worker = stretches[0].0;
            let old = std::mem::take(&mut self.plan.routes[worker]);
            let (mut done, mut taken) = (Vec::with_capacity(old.len() + 64), 0);
            for (_, range) in stretches {
                done.extend_from_slice(&old[taken..range.start]);
                taken = range.start;
                while taken < range.end && context.spend() {
                    let stretch = Stretch {
                        rest: &old[taken..],
                        most: range.end - taken,
                        ends_route: true,
                        prices: &self.prices.damped[worker],
                    };
                    taken += context
                        .reroute
                        .improve_window(
                            &mut self.coverage,
                            &mut done,
                            stretch,
                            params,
                            &mut context.rng,
                        )
                        .taken;
                }
            }
            done.extend_from_slice(&old[taken..]);
            self.plan.routes[worker] = done;
        }
    }

    /// Reroutes all but the first of `steps`, which belong to `worker` and must already be counted
    /// in the coverage. Returns the change in cost.
    pub(crate) fn reroute_steps(
        &mut self,
        steps: &mut Vec<Step>,
        worker: usize,
        ends_route: bool,
        params: &RerouteParams,
        context: &mut Context,
    ) -> f32 {
        let old = steps.split_off(1);
        let (mut rest, mut change) = (old.as_slice(), 0.0);
        while !rest.is_empty() {
            let stretch =
                Stretch { rest, most: rest.len(), ends_route, prices: &self.prices.stages[worker] };
            let replaced = context.reroute.improve_window(
                &mut self.coverage,
                steps,
                stretch,
                params,
                &mut context.rng,
            );
            (rest, change) = (&rest[replaced.taken..], change + replaced.change);
        }
        change
    }
}
