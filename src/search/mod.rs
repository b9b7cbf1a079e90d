//! Shortest paths in a graph with densely numbered nodes, under a [`Budget`].
//!
//! This is A* with a circular bucket queue (Dial's algorithm) in place of a heap. Edge costs are
//! small, so the estimates of all open nodes lie close together. Time and memory are linear in the
//! graph.

pub(crate) mod knapsack;

use crate::solve::Budget;

/// One edge must raise cost plus estimate by less than this.
const BUCKETS: usize = 16;
/// Five bytes for the tables, and two for the queue and the path.
const BYTES_PER_NODE: u64 = 7;
const NODES_PER_WORK_UNIT: u32 = 64;

/// A graph on the nodes `0..node_count()`, whose exits are numbered at each node.
pub(crate) trait Graph {
    fn node_count(&self) -> usize;

    fn is_goal(&self, node: usize) -> bool;

    /// A consistent lower bound on the cost from `node` to a goal. With 0 this is Dijkstra's search.
    fn estimate(&self, _node: usize) -> u32 {
        0
    }

    /// Calls `reach(exit, next node, total cost)` for each way on from `node`, reached at `cost`.
    /// A lower `cost` must never close an exit.
    fn expand(&self, node: usize, cost: u32, reach: impl FnMut(u8, usize, u32));

    /// The node whose `exit` leads to `node`.
    fn retreat(&self, node: usize, exit: u8) -> usize;
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// A cheapest route, as the exits to take from the start.
    Found {
        cost: u32,
        exits: Vec<u8>,
    },
    Unreachable,
    /// The budget ran out or had no memory for the graph, so nothing is known.
    Stopped,
}

pub(crate) fn shortest_route(graph: &impl Graph, start: usize, budget: &mut Budget) -> Outcome {
    let Some(_lease) = budget.wait_for_memory(BYTES_PER_NODE * graph.node_count() as u64) else {
        return Outcome::Stopped;
    };
    // Costs are stored inverted, so that zeroed pages mean "not reached" and stay untouched.
    let mut inverted_cost = vec![0_u32; graph.node_count()];
    let mut entered_by = vec![0_u8; graph.node_count()];
    let mut buckets: [Vec<u32>; BUCKETS] = Default::default();
    let mut bound = graph.estimate(start);
    inverted_cost[start] = !0;
    buckets[bound as usize % BUCKETS].push(start as u32);
    let (mut waiting, mut expanded) = (1_usize, 0_u32);
    while waiting > 0 {
        let Some(node) = buckets[bound as usize % BUCKETS].pop().map(|node| node as usize) else {
            bound += 1;
            continue;
        };
        waiting -= 1;
        let cost = !inverted_cost[node];
        if cost + graph.estimate(node) < bound {
            continue; // It was queued again at a lower cost, and has been expanded since.
        }
        if graph.is_goal(node) {
            return Outcome::Found { cost, exits: trace_back(graph, &entered_by, start, node) };
        }
        expanded += 1;
        if expanded.is_multiple_of(NODES_PER_WORK_UNIT) && !budget.spend(1) {
            return Outcome::Stopped;
        }
        graph.expand(node, cost, |exit, next, cost| {
            if cost < !inverted_cost[next] {
                inverted_cost[next] = !cost;
                entered_by[next] = exit;
                let total = cost + graph.estimate(next);
                debug_assert!((bound..bound + BUCKETS as u32).contains(&total));
                buckets[total as usize % BUCKETS].push(next as u32);
                waiting += 1;
            }
        });
    }
    Outcome::Unreachable
}

fn trace_back(graph: &impl Graph, entered_by: &[u8], start: usize, goal: usize) -> Vec<u8> {
    let mut exits = Vec::new();
    let mut node = goal;
    while node != start {
        exits.push(entered_by[node]);
        node = graph.retreat(node, entered_by[node]);
    }
    exits.reverse();
    exits
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::{Cancel, MemoryPool};

    /// A line on which exit 0 goes one node on for 4, and exit 1 goes two nodes on for 7.
    struct Line(usize);

    impl Graph for Line {
        fn node_count(&self) -> usize {
            self.0 + 2
        }

        fn is_goal(&self, node: usize) -> bool {
            node == self.0
        }

        fn expand(&self, node: usize, cost: u32, mut reach: impl FnMut(u8, usize, u32)) {
            if node < self.0 {
                reach(0, node + 1, cost + 4);
                reach(1, node + 2, cost + 7);
            }
        }

        fn retreat(&self, node: usize, exit: u8) -> usize {
            node - 1 - usize::from(exit)
        }
    }

    fn search(length: usize, start: usize, work: u64) -> Outcome {
        shortest_route(&Line(length), start, &mut Budget::of_work(work, Cancel::default()))
    }

    #[test]
    fn the_cheapest_route_wins() {
        assert_eq!(search(6, 0, 100), Outcome::Found { cost: 21, exits: vec![1, 1, 1] });
        assert_eq!(search(6, 7, 100), Outcome::Unreachable);
    }

    #[test]
    fn running_out_of_work_is_not_unreachable() {
        assert_eq!(search(100_000, 0, 1), Outcome::Stopped);
    }

    #[test]
    fn lack_of_memory_is_not_unreachable() {
        let pool = MemoryPool::new(1000, 1);
        let mut budget = Budget::of_work(u64::MAX, Cancel::default()).with_memory(pool);
        assert_eq!(shortest_route(&Line(6), 7, &mut budget), Outcome::Unreachable);
        assert_eq!(budget.unmet_need(), None);
        assert_eq!(shortest_route(&Line(998), 999, &mut budget), Outcome::Stopped);
        assert_eq!(budget.unmet_need(), Some(7000));
    }
}
