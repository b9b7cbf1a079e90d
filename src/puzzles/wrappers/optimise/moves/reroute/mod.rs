//! The small move: lift a window of steps, search for a better path through it, and lay that.

mod band;
mod boost;
mod needs;
mod offset;
#[cfg(test)]
mod tests;
mod window;

use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use self::band::{Band, Setting};
use self::boost::Boost;
use self::needs::Needs;
use self::window::{TICKS, Window};
use crate::base::Rng;
use crate::puzzles::wrappers::optimise::model::{Act, Cover, Mode, Pose, Step};

/// How hard and how greedily to search.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Terms {
    /// The most steps by which a path may stray from the old one.
    pub(crate) radius: i32,
    /// A path is dropped once it looks this many steps worse than the best.
    pub(crate) slack: f32,
    /// Each pose gets a random price within this many steps of zero, as heat does in annealing.
    pub(crate) noise: f32,
    /// The price of an unused step of wheels, as a share of a step.
    pub(crate) idle_wheels: f32,
}

/// The steps that are still to be rerouted.
#[derive(Clone, Copy)]
pub(crate) struct Stretch<'a> {
    /// They must reach to the end of any boost that the window touches.
    pub(crate) rest: &'a [Step],
    /// How many of them the window may take.
    pub(crate) most: usize,
    /// Whether the last of `rest` ends its route, and so may be anywhere.
    pub(crate) ends_route: bool,
    /// The price of a step at each stage.
    pub(crate) prices: &'a [f32],
}

pub(crate) struct Advance {
    /// The number of old steps replaced.
    pub(crate) taken: usize,
    /// The change in cost, in steps.
    pub(crate) change: f32,
}

const MAX_WINDOW: usize = 64;
/// Steps this far apart do not count as sharing a square when their worth is reckoned.
const OVERLAP: usize = 4;
const EFFORT_PER_WORK: usize = 84;

pub(crate) struct Reroute {
    window: Window,
    band: Band,
    acts: Vec<Act>,
    /// For each new step, what it and the later ones wrap.
    later: Vec<Needs>,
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

    /// Appends an improved form of the stretch's first window of steps to `done`, which must end
    /// with the steps before them.
    pub(crate) fn advance(
        &mut self,
        cover: &mut Cover,
        done: &mut Vec<Step>,
        stretch: Stretch,
        terms: &Terms,
        rng: &mut Rng,
    ) -> Advance {
        advance(self, cover, done, stretch, terms, rng)
    }

    /// A square counts for the first step that wraps it, unless a much later one does too.
    #[inline(always)]
    fn reckon_worth(&mut self, steps: &mut [Step], cover: &Cover) {
        self.later.clear();
        self.later.resize(steps.len() + OVERLAP, Needs::default());
        for (at, &step) in steps.iter().enumerate().rev() {
            self.later[at] = self.later[at + 1] | self.window.wrapped_by(step, cover);
        }
        let mut missed = self.window.all();
        for (step, &later) in steps.iter_mut().zip(&self.later[OVERLAP..]) {
            let wrapped = self.window.wrapped_by(*step, cover);
            let worth = self.window.weigh(wrapped & missed & !later) as f32 / TICKS;
            step.worth = (worth / Step::WORTH_UNIT) as u8;
            missed = missed & !wrapped;
        }
    }
}

/// Most of a run is spent here, counting bits, so the widest instructions that the processor has
/// are chosen at run time. All versions give the same result.
#[multiversion(targets(
    "x86_64+avx512bitalg+avx512vl+avx512bw+avx512dq+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+popcnt",
))]
fn advance(
    reroute: &mut Reroute,
    cover: &mut Cover,
    done: &mut Vec<Step>,
    stretch: Stretch,
    terms: &Terms,
    rng: &mut Rng,
) -> Advance {
    let (anchor, first_new) = (done[done.len() - 1], done.len());
    let longest = rng.between(MAX_WINDOW / 2, MAX_WINDOW).min(stretch.most);
    let taken = reroute.window.open(cover, anchor, &stretch.rest[..longest], terms.radius, rng);
    let old = &stretch.rest[..taken];
    let price = stretch.prices[usize::from(anchor.stage)];
    let boost = Boost::around(done, stretch, taken, price, terms.idle_wheels);
    let setting = Setting {
        cover,
        moves: cover.floor.moves,
        window: &reroute.window,
        boost,
        step_price: (price * TICKS) as i32,
        slack: (price * terms.slack * TICKS) as i32,
        // A loop of steps must never come out cheaper than nothing.
        noise: (terms.noise.min(0.9 * price * (1.0 - terms.idle_wheels)) * TICKS) as i32,
        salt: rng.bits() as usize,
        radius: 2 * terms.radius as u8,
    };
    let is_loose = stretch.ends_route && taken == stretch.rest.len();
    let (longer, missed) = if boost.mode == Mode::Walk {
        reroute.band.search::<false>(&setting, anchor, old, is_loose, &mut reroute.acts)
    } else {
        reroute.band.search::<true>(&setting, anchor, old, is_loose, &mut reroute.acts)
    };
    for &act in &reroute.acts {
        let mut step = done[done.len() - 1].then(act, cover.floor);
        if act == Act::Jump {
            step.pose = Pose::new(old[taken - 1].cell(), step.pose.facing());
        }
        done.push(step);
    }
    reroute.reckon_worth(&mut done[first_new..], cover);
    let new = &done[first_new..];
    let time = |steps: &[Step]| steps.iter().filter(|step| step.act.takes_time()).count() as f32;
    let mut change = reroute.window.close(cover, new) + price * (time(new) - time(old));
    debug_assert!(
        reroute.window.leaves_only(missed, cover),
        "a square that the search counted as wrapped is bare"
    );
    change += (boost.cost(longer) - boost.cost(0)) as f32 / TICKS;
    // Rounded weights and arms attached on the way can make the search misjudge a path by more
    // than its noise explains.
    if change > 0.01 + 30.0 * terms.noise {
        cover.exchange(new, old, &mut Vec::new());
        done.splice(first_new.., old.iter().copied());
        change = 0.0;
    }
    reroute.effort += reroute.window.entries() / 4 + 6 * reroute.band.effort();
    Advance { taken, change }
}
