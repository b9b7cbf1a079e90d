//! A* over every action that the rules allow, with an admissible bound. It prunes only what cannot
//! beat the best answer, so a search that ends is a proof.

use indexmap::IndexMap;

use super::Allowance;
use super::bound::Bound;
use super::situation::{Graph, Squares};
use crate::puzzles::wrappers::action::{Action, write_routes};
use crate::puzzles::wrappers::{Mine, greedy};
use crate::solve::{Answer, Score, SearchThread};

/// The search's memory cap.
const MAX_NODES: usize = 900_000;
/// With the room that growing tables keep spare.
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
    let search =
        Search { graph, bound, nodes: IndexMap::new(), open: vec![Vec::new(); limit as usize] };
    match search.run(&mut allowance) {
        None => false,
        Some(Outcome::NoneShorter) => true,
        Some(Outcome::Shortest(steps, routes)) => {
            thread.offer(Score::Cost(steps), || write_routes(&routes));
            thread.best().is_some_and(|best| best.score == Score::Cost(steps))
        }
    }
}

enum Outcome {
    Shortest(u64, Vec<Vec<Action>>),
    NoneShorter,
}

/// The bare squares are kept as bytes, whose alignment wastes no room.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    situation: u32,
    bare: [u8; size_of::<Squares>()],
}

/// The shortest known way to a state.
#[derive(Clone, Copy)]
struct Arrival {
    parent: u32,
    /// The turn's place among the edges of the parent's situation.
    edge: u16,
    steps: u16,
}

struct Search<'a> {
    graph: Graph<'a>,
    bound: Bound,
    nodes: IndexMap<State, Arrival>,
    /// Nodes by steps plus bound, which must stay below the length of this list.
    open: Vec<Vec<u32>>,
}

impl Search<'_> {
    /// `None` if memory or the allowance runs out first.
    fn run(mut self, allowance: &mut Allowance) -> Option<Outcome> {
        let bare = self.graph.bare_at_start();
        if bare == 0 {
            return Some(Outcome::Shortest(1, vec![vec![Action::Wait]]));
        }
        self.reach(0, bare, Arrival { parent: 0, edge: 0, steps: 0 }, 0);
        for estimate in 0..self.open.len() {
            // The newest node is the deepest, and so the likeliest to end the search.
            while let Some(node) = self.open[estimate].pop() {
                let (state, arrival) = self.node(node);
                let bare = Squares::from_le_bytes(state.bare);
                if bare == 0 {
                    return Some(Outcome::Shortest(arrival.steps.into(), self.routes(node)));
                }
                if self.nodes.len() > MAX_NODES {
                    return None;
                }
                allowance.spend(1)?;
                self.graph.explore(state.situation, allowance)?;
                let steps = arrival.steps + self.graph.cost(state.situation) as u16;
                let known = self.nodes.len();
                for edge in 0..self.graph.edges(state.situation).len() {
                    let turn = self.graph.edges(state.situation)[edge];
                    let arrival = Arrival { parent: node, edge: edge as u16, steps };
                    self.reach(turn.to, bare & !turn.wraps, arrival, estimate);
                }
                allowance.allocate((self.nodes.len() - known) * BYTES_PER_NODE)?;
            }
        }
        Some(Outcome::NoneShorter)
    }

    /// Opens a state, again if need be. Its parent's estimate is a bound for it too.
    fn reach(&mut self, situation: u32, bare: Squares, arrival: Arrival, parent_estimate: usize) {
        let estimate = u32::from(arrival.steps) + self.bound.steps(&self.graph, situation, bare);
        let Some(list) = self.open.get_mut(parent_estimate.max(estimate as usize)) else { return };
        let entry = self.nodes.entry(State { situation, bare: bare.to_le_bytes() });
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
            let situation = self.node(parent).0.situation;
            let worker = self.graph.turn(situation);
            routes.resize(routes.len().max(worker + 1), Vec::new());
            routes[worker].push(self.graph.edges(situation)[edge as usize].action);
            node = parent;
        }
        routes.iter_mut().for_each(|route| route.reverse());
        routes
    }
}
