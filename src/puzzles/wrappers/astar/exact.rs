//! A* over every action that the rules allow, with an admissible bound. It prunes only what cannot
//! beat the best answer, so a search that ends is a proof.

use indexmap::IndexMap;

use super::allowance::Allowance;
use super::bound::Bound;
use super::config::{Graph, Squares};
use crate::puzzles::wrappers::action::{Action, write_routes};
use crate::puzzles::wrappers::greedy;
use crate::puzzles::wrappers::map::Mine;
use crate::solve::{Answer, Score, SearchThread};

/// The search's memory cap.
const MAX_NODES: usize = 900_000;
/// This includes the spare capacity of growing tables.
const BYTES_PER_NODE: usize = 100;
/// Each new turn costs time in proportion to the bounding box.
const MAX_BOX: usize = 1 << 14;

/// Whether the task's best is proved optimal within this share of the thread's budget.
pub(super) fn prove(mine: &Mine, thread: &mut SearchThread, share: f64) -> bool {
    if mine.open.len() > MAX_BOX || mine.area() > Squares::BITS as usize {
        return false;
    }
    if thread.best().is_none() {
        greedy::solve(mine, thread);
    }
    let Some(Answer { score: Score::Cost(best), .. }) = thread.best() else { return false };
    // Walking round a spanning tree wraps everything, so no longer answer need be looked at.
    let limit = best.min(2 * mine.area() as u64) as u32;
    let units = (thread.budget.size() as f64 * share) as u64;
    let end = thread.budget.progress() + share;
    let memory = thread.budget.empty_lease();
    let mut allowance = Allowance { budget: &mut thread.budget, end, memory, allocated: 0 };
    let mut graph = Graph::new(mine, limit);
    let Some(bound) = Bound::new(mine, &mut graph, units / 3, &mut allowance) else { return false };
    let search = ExactSearch {
        graph,
        bound,
        nodes: IndexMap::new(),
        open: vec![Vec::new(); limit as usize],
    };
    match search.run(&mut allowance) {
        None => false,
        Some(Proof::NoneShorter) => true,
        Some(Proof::Shortest(steps, routes)) => {
            thread.offer(Score::Cost(steps), || write_routes(&routes));
            thread.best().is_some_and(|best| best.score == Score::Cost(steps))
        }
    }
}

enum Proof {
    Shortest(u64, Vec<Vec<Action>>),
    NoneShorter,
}

/// A search state. The unwrapped squares are stored as bytes, because a `u128` would add padding.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    config: u32,
    unwrapped: [u8; size_of::<Squares>()],
}

/// The shortest known way to a state.
#[derive(Clone, Copy)]
struct Arrival {
    parent: u32,
    /// The index of the edge from the parent's configuration.
    edge: u16,
    steps: u16,
}

struct ExactSearch<'a> {
    graph: Graph<'a>,
    bound: Bound,
    nodes: IndexMap<State, Arrival>,
    /// Nodes by steps plus bound, which must stay below the length of this list.
    open: Vec<Vec<u32>>,
}

impl ExactSearch<'_> {
    /// `None` if memory or the allowance runs out first.
    fn run(mut self, allowance: &mut Allowance) -> Option<Proof> {
        let unwrapped = self.graph.unwrapped_at_start();
        if unwrapped == 0 {
            return Some(Proof::Shortest(1, vec![vec![Action::Wait]]));
        }
        self.reach(0, unwrapped, Arrival { parent: 0, edge: 0, steps: 0 }, 0);
        for estimate in 0..self.open.len() {
            // The newest node is the deepest, and so the likeliest to end the search.
            while let Some(node) = self.open[estimate].pop() {
                let (state, arrival) = self.node(node);
                let unwrapped = Squares::from_le_bytes(state.unwrapped);
                if unwrapped == 0 {
                    return Some(Proof::Shortest(arrival.steps.into(), self.routes(node)));
                }
                if self.nodes.len() > MAX_NODES {
                    return None;
                }
                allowance.spend(1)?;
                self.graph.explore(state.config, allowance)?;
                let steps = arrival.steps + self.graph.cost(state.config) as u16;
                let known = self.nodes.len();
                for edge in 0..self.graph.edges(state.config).len() {
                    let turn = self.graph.edges(state.config)[edge];
                    let arrival = Arrival { parent: node, edge: edge as u16, steps };
                    self.reach(turn.to, unwrapped & !turn.wraps, arrival, estimate);
                }
                allowance.allocate((self.nodes.len() - known) * BYTES_PER_NODE)?;
            }
        }
        Some(Proof::NoneShorter)
    }

    /// Opens or reopens a state. Its estimate is raised to its parent's, which is also a lower
    /// bound.
    fn reach(&mut self, config: u32, unwrapped: Squares, arrival: Arrival, parent_estimate: usize) {
        let estimate = u32::from(arrival.steps) + self.bound.steps(&self.graph, config, unwrapped);
        let Some(list) = self.open.get_mut(parent_estimate.max(estimate as usize)) else { return };
        let entry = self.nodes.entry(State { config, unwrapped: unwrapped.to_le_bytes() });
        let node = entry.index() as u32;
        let known = entry.or_insert(Arrival { steps: u16::MAX, ..arrival });
        if arrival.steps < known.steps {
            *known = arrival;
            list.push(node);
        }
    }

    fn node(&self, node: u32) -> (State, Arrival) {
        let (state, arrival) =
            self.nodes.get_index(node as usize).expect("nodes are never removed");
        (*state, *arrival)
    }

    fn routes(&self, mut node: u32) -> Vec<Vec<Action>> {
        let mut routes = Vec::new();
        while node != 0 {
            let (_, Arrival { parent, edge, .. }) = self.node(node);
            let config = self.node(parent).0.config;
            let worker = self.graph.turn(config);
            routes.resize(routes.len().max(worker + 1), Vec::new());
            routes[worker].push(self.graph.edges(config)[edge as usize].action);
            node = parent;
        }
        routes.iter_mut().for_each(|route| route.reverse());
        routes
    }
}
