//! A* under the Manhattan distance.

use super::map::{Maze, NO_ROUTE};
use crate::search::{Graph, Outcome, shortest_route};
use crate::solve::{Ending, Score, SearchThread};

const LETTERS: [char; 4] = ['L', 'U', 'R', 'D'];

/// The maze as a graph whose nodes are squares.
struct MazeGraph<'a> {
    maze: &'a Maze,
    /// What each of [`LETTERS`] adds to a square.
    steps: [isize; 4],
    goal_column: u32,
    goal_row: u32,
}

impl Graph for MazeGraph<'_> {
    fn node_count(&self) -> usize {
        self.maze.open.len()
    }

    fn is_goal(&self, square: usize) -> bool {
        square == self.maze.goal
    }

    fn estimate(&self, square: usize) -> u32 {
        let (square, stride) = (square as u32, self.maze.stride() as u32);
        (square % stride).abs_diff(self.goal_column) + (square / stride).abs_diff(self.goal_row)
    }

    fn expand(&self, square: usize, cost: u32, mut reach: impl FnMut(u8, usize, u32)) {
        for (exit, step) in (0..).zip(self.steps) {
            let next = square.wrapping_add_signed(step);
            if self.maze.open[next] {
                reach(exit, next, cost + 1);
            }
        }
    }

    fn retreat(&self, square: usize, exit: u8) -> usize {
        square.wrapping_add_signed(-self.steps[usize::from(exit)])
    }
}

pub(super) fn astar(maze: &Maze, thread: &mut SearchThread) -> Ending {
    let stride = maze.stride();
    let graph = MazeGraph {
        maze,
        steps: [-1, -(stride as isize), 1, stride as isize],
        goal_column: (maze.goal % stride) as u32,
        goal_row: (maze.goal / stride) as u32,
    };
    match shortest_route(&graph, maze.start, &mut thread.budget) {
        Outcome::Found { cost, exits } => thread.offer(Score::Cost(cost.into()), || {
            exits.iter().map(|&exit| LETTERS[usize::from(exit)]).collect()
        }),
        Outcome::Unreachable => thread.offer(Score::Impossible, || NO_ROUTE.to_owned()),
        Outcome::Stopped => return Ending::Stopped,
    }
    Ending::Proved
}
