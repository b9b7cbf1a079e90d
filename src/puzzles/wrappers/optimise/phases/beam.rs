//! Beam search over the contest's own actions, for small mines.
//!
//! On such mines wheels run for most of the route, and the best answers drill on wheels, which a
//! plan cannot express. States are ranked by the weight of their uncovered squares. Squares that
//! few poses can cover start with a high weight, and a failed search raises the weights of those
//! that it missed.

use std::collections::HashSet;

use super::optimiser::Optimiser;
use crate::puzzles::wrappers::action::{Action, write_routes};
use crate::puzzles::wrappers::judge::{DRILL_TIME, WHEELS_TIME};
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{Grid, Pose, Reach, Shape, set_bits};
use crate::puzzles::wrappers::optimise::timer::{Timer, remaining};
use crate::puzzles::wrappers::optimise::tuning::TUNING;
use crate::solve::Score;

const WORDS: usize = 6;
const MAX_BOOSTERS: usize = 16;
/// The most cells, rock included, for which a table of what each pose wraps is cheap.
const MAX_CELLS: usize = 1 << 13;

type Squares = [u64; WORDS];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    uncovered: Squares,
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
    /// The weight of the uncovered squares, less a bonus for the boosters held.
    cost: f32,
    /// The index of its parent in the previous layer, and the action taken.
    origin: (u32, Action),
}

struct Beam<'a> {
    grid: &'a Grid,
    shape: Shape,
    /// What each pose wraps, for each number of arms.
    wraps: Vec<Vec<Squares>>,
    inside: Vec<bool>,
    weights: Vec<f32>,
    /// The most states kept after each action.
    width: usize,
}

impl Optimiser<'_> {
    /// Runs beam searches for a share of the remaining budget, if they suit the mine.
    pub(crate) fn beam_search(&mut self) {
        let grid = self.empty_coverage.grid;
        let best = self.shared.elite.best().map(|best| best.schedule.time() as usize);
        let is_short = |&time: &usize| time <= TUNING.beam.longest_time;
        let Some(time) = best.filter(is_short).filter(|_| suits(grid)) else { return };
        let allowance = remaining(&self.context.budget) as f32 * TUNING.beam.share;
        let timer = self.context.timer(allowance as u64);
        let affordable = (allowance / time as f32 / TUNING.beam.work_per_state) as usize;
        let width = affordable.clamp(1, TUNING.beam.width);
        while timer.progress(&self.context.budget).is_some() && self.context.spend() {
            self.context.work += 1;
            if let Some(route) = best_route(grid, time, width, timer, &mut self.context) {
                self.thread.offer(Score::Cost(route.len() as u64), || write_routes(&[route]));
            }
        }
    }
}

/// Whether the beam search applies to this mine. It handles only one worker.
pub(crate) fn suits(grid: &Grid) -> bool {
    let boosters = || grid.boosters.iter().map(|site| &site.0).chain(&grid.purchases);
    grid.squares.len() <= 64 * WORDS
        && grid.open.len() <= MAX_CELLS
        && boosters().count() <= MAX_BOOSTERS
        && boosters().any(|&booster| booster == Booster::Wheels)
        && boosters().all(|&booster| booster != Booster::Clone)
}

/// The shortest route from a series of searches with one arm shape, on a grid that [`suits`]. The
/// series ends early with the `timer`. The first length limit is a little above `time`, because near
/// misses give the most useful weights.
pub(crate) fn best_route(
    grid: &Grid,
    time: usize,
    width: usize,
    timer: Timer,
    context: &mut Context,
) -> Option<Vec<Action>> {
    let shape = Shape::random(grid.count(Booster::Arm), &mut context.rng);
    let mut beam = Beam::new(grid, Reach::new(grid, shape), width);
    let mut best: Option<Vec<Action>> = None;
    for _ in 0..TUNING.beam.searches {
        let limit = best.as_ref().map_or(time + time / 8, |route| route.len() - 1);
        best = beam.search(limit, context).or(best);
        if timer.progress(&context.budget).is_none() {
            break;
        }
    }
    best
}

impl<'a> Beam<'a> {
    fn new(grid: &'a Grid, reach: Reach, width: usize) -> Self {
        let mut inside = vec![false; grid.open.len()];
        grid.inside().for_each(|cell| inside[cell as usize] = true);
        let mut wraps = vec![vec![Squares::default(); 4 * inside.len()]; reach.shape.0.len() + 1];
        let mut weights = vec![0.0; grid.squares.len()];
        for (arms, table) in (0..).zip(&mut wraps) {
            for (number, &square) in grid.squares.iter().enumerate() {
                let poses = (0..4).flat_map(|facing| reach.poses_covering(square, facing, arms));
                let mut ways = 0;
                for (pose, _) in poses.filter(|&(_, wraps)| wraps) {
                    table[pose.index()][number / 64] |= 1 << (number % 64);
                    ways += usize::from(grid.is_open(pose.cell()));
                }
                weights[number] =
                    (f32::from(4 * (arms + 4)) / ways as f32).powf(TUNING.beam.difficulty_power);
            }
        }
        Self { grid, shape: reach.shape, wraps, inside, weights, width }
    }

    /// Searches for a route of at most `limit` actions. On failure, raises the weights of the
    /// squares that the best state left uncovered.
    fn search(&mut self, limit: usize, context: &mut Context) -> Option<Vec<Action>> {
        // The value of a step of wheels differs between mines, so each search draws it at random.
        let bonus = context.rng.unit() * self.weights.iter().sum::<f32>() / limit.max(1) as f32;
        let mut layer = vec![self.first_state()];
        let mut origins: Vec<Vec<(u32, Action)>> = Vec::new();
        for time in 0..limit {
            let mut nodes = self.expand(&layer, bonus, limit - time);
            if let Some(done) = nodes.iter().find(|node| node.state.uncovered == Squares::default())
            {
                let earlier = origins.iter().rev().scan(done.origin.0, |number, layer| {
                    let (parent, action) = layer[*number as usize];
                    *number = parent;
                    Some(action)
                });
                let mut route: Vec<Action> = [done.origin.1].into_iter().chain(earlier).collect();
                route.reverse();
                return Some(route);
            }
            context.work += 1 + nodes.len() as u64 / 10;
            context.spend().then_some(())?;
            self.select(&mut nodes);
            layer = nodes.iter().map(|node| node.state).collect();
            origins.push(nodes.iter().map(|node| node.origin).collect());
        }
        members(layer.first()?.uncovered)
            .for_each(|number| self.weights[number] *= TUNING.beam.miss_factor);
        None
    }

    fn first_state(&self) -> State {
        let grid = self.grid;
        let mut uncovered = Squares::default();
        (0..grid.squares.len()).for_each(|number| uncovered[number / 64] |= 1 << (number % 64));
        let stock = [Booster::Arm, Booster::Wheels, Booster::Drill]
            .map(|booster| grid.bought(booster) as u8);
        let mut state = State {
            uncovered,
            pose: Pose::new(grid.start, 0),
            arms: 0,
            wheels: 0,
            drill: 0,
            stock,
            taken: 0,
            drilled: 0,
        };
        self.wrap_and_collect(&mut state);
        state
    }

    /// Every state that one action leads to, with `left` steps to go.
    fn expand(&self, layer: &[State], bonus: f32, left: usize) -> Vec<Node> {
        let weigh =
            |squares: Squares| members(squares).map(|number| self.weights[number]).sum::<f32>();
        let mut nodes = Vec::with_capacity(7 * layer.len());
        for (parent, before) in (0..).zip(layer) {
            let weight_before = weigh(before.uncovered);
            for (action, state) in (0..9).filter_map(|choice| self.act(*before, choice)) {
                let wrapped =
                    std::array::from_fn(|word| before.uncovered[word] & !state.uncovered[word]);
                let [arms, wheels, _] = state.stock.map(u32::from);
                let fast = (u32::from(state.wheels) + wheels * WHEELS_TIME).min(left as u32);
                let in_hand =
                    fast as f32 + 0.25 * ((arms + u32::from(state.arms)) * left as u32) as f32;
                nodes.push(Node {
                    state,
                    cost: weight_before - weigh(wrapped) - bonus * in_hand,
                    origin: (parent, action),
                });
            }
        }
        nodes
    }

    /// Keeps the cheapest distinct nodes, with a limit per pose to keep the beam diverse.
    fn select(&self, nodes: &mut Vec<Node>) {
        let mut order: Vec<(f32, usize)> = nodes.iter().map(|node| node.cost).zip(0..).collect();
        order.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        let (mut states_at, mut seen) = (vec![0; 4 * self.inside.len()], HashSet::new());
        let per_pose = (self.width / TUNING.beam.least_poses).max(TUNING.beam.least_per_pose);
        let kept = order.iter().map(|&(_, number)| nodes[number]).filter(|node| {
            let crowd = &mut states_at[node.state.pose.index()];
            let is_kept = *crowd < per_pose && seen.insert(node.state);
            *crowd += usize::from(is_kept);
            is_kept
        });
        *nodes = kept.take(self.width).collect();
    }

    /// Applies action number `choice`: four moves, two turns, then attach, wheels and drill. `None`
    /// if it is illegal.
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
        self.wrap_and_collect(&mut state);
        Some((action, state))
    }

    fn travel(&self, state: &mut State, way: usize) -> Option<()> {
        self.enter(state, way)?;
        if state.wheels > 0 {
            self.wrap_and_collect(state);
            let beyond = self.grid.next(state.pose.cell(), way);
            if self.enter(state, way).is_none() && state.drilled >> (beyond % 64) & 1 == 1 {
                return None;
            }
        }
        Some(())
    }

    fn enter(&self, state: &mut State, way: usize) -> Option<()> {
        let grid = self.grid;
        let next = grid.next(state.pose.cell(), way);
        if !grid.is_open(next) {
            (state.drill > 0 && self.inside[next as usize]).then_some(())?;
            state.drilled |= 1 << (next % 64);
        }
        state.pose = Pose::new(next, state.pose.facing());
        Some(())
    }

    /// Wraps and collects where the worker stands.
    fn wrap_and_collect(&self, state: &mut State) {
        let wraps = self.wraps[usize::from(state.arms)][state.pose.index()];
        state.uncovered = std::array::from_fn(|word| state.uncovered[word] & !wraps[word]);
        for (number, &(booster, cell)) in self.grid.boosters.iter().enumerate() {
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
