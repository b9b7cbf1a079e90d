//! Walks an answer through the maze. "No route" is checked too, by a flood fill.

use super::map::{Maze, NO_ROUTE};
use crate::solve::{Rejection, Score};

/// Scores `answer`. Calls `on_step` with each letter and the square that it leads to, which may be
/// a wall. A letter that is not a move has no square.
pub(super) fn judge(
    maze: &Maze,
    answer: &str,
    mut on_step: impl FnMut(char, Option<usize>),
) -> Result<Score, Rejection> {
    let claim = answer.trim().trim_end_matches('.');
    if claim.eq_ignore_ascii_case(NO_ROUTE) || claim == "-1" {
        if goal_is_reachable(maze) {
            return Err(Rejection("the answer says \"no route\", but there is one".into()));
        }
        return Ok(Score::Impossible);
    }
    let (mut square, mut steps) = (maze.start, 0);
    for letter in answer.chars().filter(|letter| !letter.is_whitespace()) {
        steps += 1;
        let reject = |cause: &str| {
            let (x, y) = maze.place(square);
            Err(Rejection(format!("step {steps}, square ({x},{y}): {letter:?} {cause}")))
        };
        let next = match letter.to_ascii_uppercase() {
            'L' => Some(square - 1),
            'R' => Some(square + 1),
            'U' | 'G' => Some(square - maze.stride()),
            'D' => Some(square + maze.stride()),
            _ => None,
        };
        on_step(letter, next);
        let Some(next) = next else { return reject("is not a move; expected L, R, U or D") };
        if !maze.open[next] {
            let (x, y) = maze.place(next);
            let inside = (x as usize) < maze.width && (y as usize) < maze.height;
            return reject(if inside { "walks into a wall" } else { "leaves the maze" });
        }
        square = next;
    }
    if square != maze.goal {
        let ((x, y), (goal_x, goal_y)) = (maze.place(square), maze.place(maze.goal));
        return Err(Rejection(format!(
            "step {steps}, square ({x},{y}): the route ends, but the goal is at ({goal_x},{goal_y})"
        )));
    }
    Ok(Score::Cost(steps))
}

fn goal_is_reachable(maze: &Maze) -> bool {
    let mut unvisited = maze.open.clone();
    let mut queue = std::collections::VecDeque::from([maze.start]);
    while let Some(square) = queue.pop_front() {
        for next in [square - 1, square + 1, square - maze.stride(), square + maze.stride()] {
            if std::mem::take(&mut unvisited[next]) {
                queue.push_back(next);
            }
        }
    }
    !unvisited[maze.goal]
}
