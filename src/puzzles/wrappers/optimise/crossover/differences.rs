//! Finds where two plans differ. Each difference begins and ends in a state that both plans share,
//! so either version of it joins up with either version of its neighbours.

use std::ops::Range;

use similar::DiffOp;
use similar::algorithms::{Capture, hunt};

use crate::puzzles::wrappers::optimise::model::{Grid, Mode, Plan, Pose, Stage, Step, Timers};

/// The index of one of the two plans, in an array with an entry for each.
pub(super) type Version = usize;
pub(super) const OLD: Version = 0;
pub(super) const NEW: Version = 1;

/// Two versions of a part of one route.
pub(super) struct Difference {
    pub(super) worker: usize,
    /// Where it lies on the new route.
    pub(super) range: Range<usize>,
    pub(super) versions: [Vec<Step>; 2],
    /// How much longer each stage takes with the new version.
    pub(super) growth: Vec<(Stage, f32)>,
}

/// All that decides what a worker's next steps do, and how long they take.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    pose: Pose,
    mode: Mode,
    arms: u8,
    stage: u8,
    timers: Timers,
}

/// A route, with the state after each step and the time that the step takes.
struct Trace<'a> {
    steps: &'a [Step],
    states: Vec<State>,
    times: Vec<u32>,
}

/// The differences, by worker and in the order of each route.
pub(super) fn between(old: &Plan, new: &Plan, grid: &Grid) -> Vec<Difference> {
    let mut differences = Vec::new();
    for worker in 0..old.routes.len() {
        let traces = [old, new].map(|plan| Trace::of(&plan.routes[worker], grid));
        let route_ends = traces.each_ref().map(|trace| trace.steps.len());
        let mut starts = [1, 1];
        for ends in shared_states(&traces).chain([route_ends]) {
            let ranges = [OLD, NEW].map(|version| starts[version]..ends[version]);
            differences.extend(Difference::of(worker, &traces, ranges));
            starts = ends;
        }
    }
    differences
}

/// A longest common subsequence of the states. Each is given as the steps taken on each route.
fn shared_states([old, new]: &[Trace; 2]) -> impl Iterator<Item = [usize; 2]> {
    let (old, new, mut edits) = (&old.states, &new.states, Capture::new());
    let Ok(()) = hunt::diff_deadline_raw(&mut edits, old, 1..old.len(), new, 1..new.len(), None);
    let runs = edits.into_ops().into_iter().filter_map(|edit| match edit {
        DiffOp::Equal { old_index, new_index, len } => Some((old_index, new_index, len)),
        _ => None,
    });
    runs.flat_map(|(old, new, length)| (1..=length).map(move |taken| [old + taken, new + taken]))
}

impl<'a> Trace<'a> {
    fn of(steps: &'a [Step], grid: &Grid) -> Self {
        let mut timers = Timers::default();
        let take = |&step: &Step| {
            let time = timers.take(step, grid).map_or(0, |timing| timing.waits + timing.repeats);
            let Step { pose, mode, arms, stage, .. } = step;
            (State { pose, mode, arms, stage, timers }, time)
        };
        let (states, times) = steps.iter().map(take).unzip();
        Self { steps, states, times }
    }
}

impl Difference {
    /// `None` if both ranges hold the same steps.
    fn of(worker: usize, traces: &[Trace; 2], ranges: [Range<usize>; 2]) -> Option<Self> {
        let versions = [OLD, NEW].map(|version| &traces[version].steps[ranges[version].clone()]);
        let [old, new] = versions.map(|steps| steps.iter().map(|step| (step.pose, step.act)));
        if old.eq(new) {
            return None;
        }
        let mut growth: Vec<(Stage, f32)> = Vec::new();
        for ((trace, range), sign) in traces.iter().zip(&ranges).zip([-1.0, 1.0]) {
            for at in range.clone() {
                let stage = (worker, usize::from(trace.steps[at - 1].stage));
                let time = sign * trace.times[at] as f32;
                match growth.last_mut().filter(|(last, _)| *last == stage) {
                    Some((_, sum)) => *sum += time,
                    None => growth.push((stage, time)),
                }
            }
        }
        let range = ranges[NEW].clone();
        Some(Self { worker, range, versions: versions.map(<[Step]>::to_vec), growth })
    }
}
