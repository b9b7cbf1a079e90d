//! Rows and columns of nothing but spaces around a maze that has no outer wall.
//!
//! They may be floor, or stray white space. They are dropped if the shortest route is as long
//! either way, and otherwise the maze is refused. So a score never depends on which was meant.

use super::map::Maze;
use super::rows::{Fault, is_blank, length_of};

/// The number of blank rows or columns on each side.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Margin {
    top: usize,
    bottom: usize,
    left: usize,
    right: usize,
}

impl Margin {
    /// The margin of `rows`, which have no trailing spaces and stand for `width` squares each.
    pub(super) fn of(rows: &[&str], width: usize) -> Self {
        let filled = || rows.iter().filter(|row| !is_blank(row));
        let indentation = |row: &&str| row.chars().take_while(|it| it.is_whitespace()).count();
        Self {
            top: rows.iter().take_while(|row| is_blank(row)).count(),
            bottom: rows.iter().rev().take_while(|row| is_blank(row)).count(),
            left: filled().map(indentation).min().unwrap_or(0),
            right: width - filled().map(|row| length_of(row)).max().unwrap_or(width),
        }
    }

    /// `maze`, which was read from `rows`, without this margin.
    pub(super) fn remove<'a>(self, maze: Maze, rows: &[&'a str]) -> Result<Maze, Fault<'a>> {
        if self == Self::default() {
            return Ok(maze);
        }
        let cropped = self.crop(&maze);
        if distance(&cropped) == distance(&maze) {
            return Ok(cropped);
        }
        let place = match self {
            Self { bottom: 1.., .. } => rows[rows.len() - self.bottom],
            Self { top: 0, left: 0, .. } => &rows[0][rows[0].len()..],
            _ => rows[0],
        };
        let cause = "cannot tell whether the spaces around the maze are floor, and the route \
                     depends on it; remove them, or write floor as dots";
        Err(Fault::new(place, cause))
    }

    fn crop(self, maze: &Maze) -> Maze {
        let width = maze.width - self.left - self.right;
        let height = maze.height - self.top - self.bottom;
        let moved = |square: usize| {
            (square / maze.stride() - self.top) * (width + 2) + square % maze.stride() - self.left
        };
        let mut open = vec![false; (width + 2) * (height + 2)];
        for y in 1..=height {
            let first = (y + self.top) * maze.stride() + self.left + 1;
            open[moved(first)..][..width].copy_from_slice(&maze.open[first..][..width]);
        }
        Maze { width, height, open, start: moved(maze.start), goal: moved(maze.goal) }
    }
}

/// The length of the shortest route, by breadth-first search; `None` if there is no route.
fn distance(maze: &Maze) -> Option<usize> {
    let mut unvisited = maze.open.clone();
    let mut queue = std::collections::VecDeque::from([(maze.start, 0)]);
    while let Some((square, steps)) = queue.pop_front() {
        if square == maze.goal {
            return Some(steps);
        }
        for next in [square - 1, square + 1, square - maze.stride(), square + maze.stride()] {
            if std::mem::take(&mut unvisited[next]) {
                queue.push_back((next, steps + 1));
            }
        }
    }
    None
}
