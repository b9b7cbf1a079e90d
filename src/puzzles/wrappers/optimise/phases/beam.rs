//! A beam search over the contest's own actions, for small mines.
//!
//! There the wheels run for most of the way, and the best answers use what a plan cannot say: a
//! drill on wheels. States rank by the weight of their bare
//! squares. Squares that few poses can wrap start heavy, and those that a failed search leaves
//! bare grow heavier, so that the next search takes them in on its way.

use std::collections::HashSet;

use super::Optimiser;
use crate::puzzles::wrappers::action::{Action, write_routes};
use crate::puzzles::wrappers::judge::{DRILL_TIME, WHEELS_TIME};
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{Floor, Pose, Reach, Shape, set_bits};
use crate::puzzles::wrappers::optimise::pacing::remaining;
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;
use crate::solve::Score;

const WORDS: usize = 6;
const MAX_BOOSTERS: usize = 16;
/// The most cells, rock included, for which a table of what each pose wraps is cheap.
const MAX_CELLS: usize = 1 << 13;

type Squares = [u64; WORDS];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    bare: Squares,
    pose: Pose,
    arms: u8,
    wheels: u8,
    drill: u8,
    /// Arms, wheels and drills, indexed by `booster as usize`.
    stock: [u8; 3],
    /// A bit for each of the floor's boosters that has been collected.
    taken: u16,
    /// A bit for each drilled cell modulo 64. Such rock is not trusted to stop wheels.
    drilled: u64,
}

#[derive(Clone, Copy)]
struct Node {
    state: State,
    /// The weight of the bare squares, less the promise of the boosters in hand.
    cost: f32,
    /// The node that it came from in the layer before, and by what.
    origin: (u32, Action),
}

struct Beam<'a> {
    floor: &'a Floor,
    shape: Shape,
    /// What each pose wraps, for each number of arms.
    wraps: Vec<Vec<Squares>>,
    inside: Vec<bool>,
    weights: Vec<f32>,
}

impl Optimiser<'_> {
    /// Gives the beam search a share of what is left, if the mine suits it.
    pub(crate) fn try_beams(&mut self) {
        let floor = self.blank.floor;
        let best = self.shared.elite.best().map(|best| best.schedule.time() as usize);
        let Some(time) = best.filter(|&time| suits(floor, time)) else { return };
        let timer =
            self.tools.timer((remaining(&self.tools.budget) as f32 * TUNING.beam.share) as u64);
        while timer.progress(&self.tools.budget).is_some() && self.tools.spend() {
            self.tools.work += 1;
            if let Some(route) = compete(floor, time, &mut self.tools) {
                self.thread.offer(Score::Cost(route.len() as u64), || write_routes(&[route]));
            }
        }
    }
}

/// Whether the search has a chance against a plan that takes `time`. It has only one worker.
pub(crate) fn suits(floor: &Floor, time: usize) -> bool {
    let boosters = || floor.boosters.iter().map(|site| &site.0).chain(&floor.purchases);
    time <= TUNING.beam.longest_time
        && floor.squares.len() <= 64 * WORDS
        && floor.open.len() <= MAX_CELLS
        && boosters().count() <= MAX_BOOSTERS
        && boosters().any(|&booster| booster == Booster::Wheels)
        && boosters().all(|&booster| booster != Booster::Clone)
}

/// The shortest route from a series of searches with one shape of arms, on a floor that [`suits`].
/// They start from a little above the `time` to beat, since near misses teach the most.
pub(crate) fn compete(floor: &Floor, time: usize, tools: &mut Tools) -> Option<Vec<Action>> {
    let arms = floor.count(Booster::Arm);
    let mut beam = Beam::new(floor, Reach::new(floor, Shape::random(arms, &mut tools.rng)));
    let mut best: Option<Vec<Action>> = None;
    for _ in 0..TUNING.beam.searches {
        let limit = best.as_ref().map_or(time + time / 8, |route| route.len() - 1);
        best = beam.search(limit, tools).or(best);
    }
    best
}

impl<'a> Beam<'a> {
    fn new(floor: &'a Floor, reach: Reach) -> Self {
        let mut inside = vec![false; floor.open.len()];
        floor.inside().for_each(|cell| inside[cell as usize] = true);
        let mut wraps = vec![vec![Squares::default(); 4 * inside.len()]; reach.shape.0.len() + 1];
        let mut weights = vec![0.0; floor.squares.len()];
        for (arms, table) in (0..).zip(&mut wraps) {
            for (number, &square) in floor.squares.iter().enumerate() {
                let poses = (0..4).flat_map(|facing| reach.wrappers(square, facing, arms));
                let mut ways = 0;
                for (pose, _) in poses.filter(|&(_, wraps)| wraps) {
                    table[pose.index()][number / 64] |= 1 << (number % 64);
                    ways += usize::from(floor.is_open(pose.cell()));
                }
                weights[number] =
                    (f32::from(4 * (arms + 4)) / ways as f32).powf(TUNING.beam.nook_power);
            }
        }
        Self { floor, shape: reach.shape, wraps, inside, weights }
    }

    /// A route of at most `limit` actions. If there is none, the squares that the best attempt
    /// left bare weigh more from then on.
    fn search(&mut self, limit: usize, tools: &mut Tools) -> Option<Vec<Action>> {
        // How much a step of wheels in hand is worth differs by map, so each search guesses anew.
        let promise = tools.rng.unit() * self.weights.iter().sum::<f32>() / limit.max(1) as f32;
        let mut layer = vec![self.first_state()];
        let mut origins: Vec<Vec<(u32, Action)>> = Vec::new();
        for time in 0..limit {
            let mut nodes = self.expand(&layer, promise, limit - time);
            if let Some(done) = nodes.iter().find(|node| node.state.bare == Squares::default()) {
                let earlier = origins.iter().rev().scan(done.origin.0, |number, layer| {
                    let (parent, action) = layer[*number as usize];
                    *number = parent;
                    Some(action)
                });
                let mut route: Vec<Action> = [done.origin.1].into_iter().chain(earlier).collect();
                route.reverse();
                return Some(route);
            }
            tools.work += 1 + nodes.len() as u64 / 10;
            tools.spend().then_some(())?;
            self.select(&mut nodes);
            layer = nodes.iter().map(|node| node.state).collect();
            origins.push(nodes.iter().map(|node| node.origin).collect());
        }
        members(layer.first()?.bare).for_each(|number| self.weights[number] *= TUNING.beam.lesson);
        None
    }

    fn first_state(&self) -> State {
        let floor = self.floor;
        let mut bare = Squares::default();
        (0..floor.squares.len()).for_each(|number| bare[number / 64] |= 1 << (number % 64));
        let stock = [Booster::Arm, Booster::Wheels, Booster::Drill]
            .map(|booster| floor.bought(booster) as u8);
        let mut state = State {
            bare,
            pose: Pose::new(floor.start, 0),
            arms: 0,
            wheels: 0,
            drill: 0,
            stock,
            taken: 0,
            drilled: 0,
        };
        self.settle(&mut state);
        state
    }

    /// Every state that one action leads to, with `left` steps to go.
    fn expand(&self, layer: &[State], promise: f32, left: usize) -> Vec<Node> {
        let weigh =
            |squares: Squares| members(squares).map(|number| self.weights[number]).sum::<f32>();
        let mut nodes = Vec::with_capacity(7 * layer.len());
        for (parent, before) in (0..).zip(layer) {
            let owed = weigh(before.bare);
            for (action, state) in (0..9).filter_map(|choice| self.act(*before, choice)) {
                let wrapped = std::array::from_fn(|word| before.bare[word] & !state.bare[word]);
                let [arms, wheels, _] = state.stock.map(u32::from);
                let fast = (u32::from(state.wheels) + wheels * WHEELS_TIME).min(left as u32);
                let in_hand =
                    fast as f32 + 0.25 * ((arms + u32::from(state.arms)) * left as u32) as f32;
                nodes.push(Node {
                    state,
                    cost: owed - weigh(wrapped) - promise * in_hand,
                    origin: (parent, action),
                });
            }
        }
        nodes
    }

    /// Keeps the cheapest distinct nodes, and only so many at one pose, so that the beam stays wide.
    fn select(&self, nodes: &mut Vec<Node>) {
        let mut order: Vec<(f32, usize)> = nodes.iter().map(|node| node.cost).zip(0..).collect();
        order.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        let (mut crowds, mut seen) = (vec![0; 4 * self.inside.len()], HashSet::new());
        let kept = order.iter().map(|&(_, number)| nodes[number]).filter(|node| {
            let crowd = &mut crowds[node.state.pose.index()];
            let is_kept = *crowd < TUNING.beam.crowd && seen.insert(node.state);
            *crowd += usize::from(is_kept);
            is_kept
        });
        *nodes = kept.take(TUNING.beam.width).collect();
    }

    /// The four moves, the two turns, then an arm, wheels and a drill; `None` if it is illegal.
    fn act(&self, mut state: State, choice: usize) -> Option<(Action, State)> {
        let action = match choice {
            0..4 => {
                self.travel(&mut state, choice)?;
                Action::MOVES[choice]
            }
            4 => {
                state.pose = state.pose.turned(1);
                Action::Anticlockwise
            }
            5 => {
                state.pose = state.pose.turned(3);
                Action::Clockwise
            }
            6 => {
                let arm = self.shape.0.get(usize::from(state.arms))?;
                state.arms += 1;
                Action::Attach(arm.turned(state.pose.facing()))
            }
            7 => Action::Wheels,
            _ => Action::Drill,
        };
        if let Some(booster) = action.booster() {
            state.stock[booster as usize] = state.stock[booster as usize].checked_sub(1)?;
        }
        let added = |booster, time| if action == booster { time as u8 } else { 0 };
        state.wheels =
            state.wheels.saturating_sub(1).checked_add(added(Action::Wheels, WHEELS_TIME))?;
        state.drill =
            state.drill.saturating_sub(1).checked_add(added(Action::Drill, DRILL_TIME))?;
        self.settle(&mut state);
        Some((action, state))
    }

    fn travel(&self, state: &mut State, way: usize) -> Option<()> {
        self.enter(state, way)?;
        if state.wheels > 0 {
            self.settle(state);
            let beyond = self.floor.next(state.pose.cell(), way);
            if self.enter(state, way).is_none() && state.drilled >> (beyond % 64) & 1 == 1 {
                return None;
            }
        }
        Some(())
    }

    fn enter(&self, state: &mut State, way: usize) -> Option<()> {
        let floor = self.floor;
        let next = floor.next(state.pose.cell(), way);
        if !floor.is_open(next) {
            (state.drill > 0 && self.inside[next as usize]).then_some(())?;
            state.drilled |= 1 << (next % 64);
        }
        state.pose = Pose::new(next, state.pose.facing());
        Some(())
    }

    /// Wraps and collects where the worker stands.
    fn settle(&self, state: &mut State) {
        let wraps = self.wraps[usize::from(state.arms)][state.pose.index()];
        state.bare = std::array::from_fn(|word| state.bare[word] & !wraps[word]);
        for (number, &(booster, cell)) in self.floor.boosters.iter().enumerate() {
            if cell == state.pose.cell() && state.taken >> number & 1 == 0 {
                state.taken |= 1 << number;
                state.stock.get_mut(booster as usize).into_iter().for_each(|held| *held += 1);
            }
        }
    }
}

fn members(squares: Squares) -> impl Iterator<Item = usize> {
    (0..)
        .zip(squares)
        .flat_map(|(word, bits)| set_bits(bits).map(move |bit| 64 * word + bit as usize))
}
