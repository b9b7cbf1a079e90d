//! The reroute move: remove a window of steps, and replace it by the cheapest path near it.

mod band;
mod boost;
mod offset;
mod square_set;
mod stretch;
#[cfg(test)]
mod tests;
mod window;

use multiversion::multiversion;

use self::band::{Band, Inputs};
use self::boost::Boost;
use self::square_set::SquareSet;
pub(crate) use self::stretch::Stretch;
use self::window::{TICKS, Window};
use crate::base::Rng;
use crate::puzzles::wrappers::optimise::model::{Act, Coverage, Mode, Pose, Step};
use crate::puzzles::wrappers::optimise::tuning::RerouteParams;

pub(crate) struct Replacement {
    /// The number of old steps replaced.
    pub(crate) taken: usize,
    /// The change in cost, in steps.
    pub(crate) change: f32,
}

const MAX_WINDOW: usize = 64;
/// For [`Step::unique_coverage`], a square counts as shared only by steps at least this far apart.
const OVERLAP: usize = 4;
const EFFORT_PER_WORK: usize = 84;

pub(crate) struct Reroute {
    window: Window,
    band: Band,
    acts: Vec<Act>,
    /// For each new step, what it and the later ones wrap.
    later: Vec<SquareSet>,
    effort: usize,
}

impl Reroute {
    pub(crate) fn new(rng: &mut Rng) -> Self {
        Self {
            window: Window::new(),
            band: Band::new(rng),
            acts: Vec::new(),
            later: Vec::new(),
            effort: 0,
        }
    }

    /// The units of work done since the last call.
    pub(crate) fn take_work(&mut self) -> u64 {
        let work = self.effort / EFFORT_PER_WORK;
        self.effort %= EFFORT_PER_WORK;
        work as u64
    }

    /// Reroutes the first window of `stretch`, and appends the new steps to `done`, which must end
    /// with the steps before the window.
    pub(crate) fn improve_window(
        &mut self,
        coverage: &mut Coverage,
        done: &mut Vec<Step>,
        stretch: Stretch,
        params: &RerouteParams,
        rng: &mut Rng,
    ) -> Replacement {
        improve_window(self, coverage, done, stretch, params, rng)
    }

    /// Sets [`Step::unique_coverage`]. A square is credited to the first step that covers it,
    /// unless a much later step covers it too.
    #[inline(always)]
    fn set_unique_coverage(&mut self, steps: &mut [Step], coverage: &Coverage) {
        self.later.clear();
        self.later.resize(steps.len() + OVERLAP, SquareSet::EMPTY);
        for (at, &step) in steps.iter().enumerate().rev() {
            self.later[at] = self.later[at + 1] | self.window.wrapped_by(step, coverage);
        }
        let mut missed = self.window.all();
        for (step, &later) in steps.iter_mut().zip(&self.later[OVERLAP..]) {
            let wrapped = self.window.wrapped_by(*step, coverage);
            let unique_coverage =
                self.window.penalty_of((wrapped & missed).without(later)) as f32 / TICKS;
            step.unique_coverage = (unique_coverage / Step::COVERAGE_UNIT) as u8;
            missed = missed.without(wrapped);
        }
    }
}

/// Most of a run is spent here, counting bits, so the widest instruction set that the processor has
/// is chosen at run time. All versions give the same result.
#[multiversion(targets(
    "x86_64+avx512bitalg+avx512vl+avx512bw+avx512dq+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+popcnt",
))]
fn improve_window(
    reroute: &mut Reroute,
    coverage: &mut Coverage,
    done: &mut Vec<Step>,
    stretch: Stretch,
    params: &RerouteParams,
    rng: &mut Rng,
) -> Replacement {
    let (anchor, first_new) = (done[done.len() - 1], done.len());
    let longest = rng.between(MAX_WINDOW / 2, MAX_WINDOW).min(stretch.most);
    let taken = reroute.window.open(coverage, anchor, &stretch.rest[..longest], params.radius, rng);
    let old = &stretch.rest[..taken];
    let price = stretch.prices[usize::from(anchor.stage)];
    let boost = Boost::around(done, stretch, taken, price, params.idle_wheels);
    let inputs = Inputs {
        coverage,
        moves: coverage.grid.moves,
        window: &reroute.window,
        boost,
        step_price: (price * TICKS) as i32,
        slack: (price * params.slack * TICKS) as i32,
        // The noise is capped so that no cycle of steps has a negative cost.
        noise: (params.noise.min(0.9 * price * (1.0 - params.idle_wheels)) * TICKS) as i32,
        salt: rng.bits() as usize,
        radius: 2 * params.radius as u8,
    };
    let has_free_end = stretch.ends_route && taken == stretch.rest.len();
    let (longer, missed) = if boost.mode == Mode::Walk {
        reroute.band.search::<false>(&inputs, anchor, old, has_free_end, &mut reroute.acts)
    } else {
        reroute.band.search::<true>(&inputs, anchor, old, has_free_end, &mut reroute.acts)
    };
    for &act in &reroute.acts {
        let mut step = done[done.len() - 1].then(act, coverage.grid);
        if act == Act::Jump {
            step.pose = Pose::new(old[taken - 1].cell(), step.pose.facing());
        }
        done.push(step);
    }
    reroute.set_unique_coverage(&mut done[first_new..], coverage);
    let new = &done[first_new..];
    let time = |steps: &[Step]| steps.iter().filter(|step| step.act.takes_time()).count() as f32;
    let mut change = reroute.window.close(coverage, new) + price * (time(new) - time(old));
    debug_assert!(
        reroute.window.leaves_only(missed, coverage),
        "a square that the search counted as covered is uncovered"
    );
    change += (boost.cost(longer) - boost.cost(0)) as f32 / TICKS;
    // Quantised penalties and arms attached within the window can make the search underestimate a
    // path's cost. If the real cost is higher than noise explains, the old steps are restored.
    if change > 0.01 + 30.0 * params.noise {
        coverage.replace(new, old, &mut Vec::new());
        done.splice(first_new.., old.iter().copied());
        change = 0.0;
    }
    reroute.effort += reroute.window.entries() / 4 + 6 * reroute.band.effort();
    Replacement { taken, change }
}
