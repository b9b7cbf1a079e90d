//! Shortest paths over the open squares, with reused buffers.

use std::ops::ControlFlow;

use super::grid::Grid;
use super::landmarks::{self, Coordinates};
use super::pose::{Cell, Pose};
use super::step::{Act, Mode, Step};
use crate::base::Rng;

/// Longer than any walk.
pub(crate) const FAR: u32 = u32::MAX / 4;

#[derive(Clone, Copy, Default)]
struct Label {
    search: u32,
    distance: u32,
}

#[derive(Clone)]
pub(crate) struct Paths<'a> {
    grid: &'a Grid,
    coordinates: Vec<Coordinates>,
    labels: Vec<Label>,
    search: u32,
    queues: [Vec<Cell>; 2],
    /// Cells visited since [`Paths::take_work`].
    visited: u64,
}

impl<'a> Paths<'a> {
    pub(crate) fn new(grid: &'a Grid) -> Self {
        let labels = vec![Label::default(); grid.open.len()];
        let coordinates = landmarks::coordinates(grid);
        Self { grid, coordinates, labels, search: 0, queues: Default::default(), visited: 0 }
    }

    /// An open square's coordinates, for lower bounds on its distance to others.
    pub(crate) fn coordinates(&self, cell: Cell) -> Coordinates {
        self.coordinates[cell as usize]
    }

    /// The units of work done since the last call.
    pub(crate) fn take_work(&mut self) -> u64 {
        let work = self.visited / 128;
        self.visited %= 128;
        work
    }

    /// Visits the open squares in order of distance from the nearest source, until `visit` breaks.
    pub(crate) fn breadth_first<T>(
        &mut self,
        sources: &[Cell],
        mut visit: impl FnMut(Cell, u32) -> ControlFlow<T>,
    ) -> Option<T> {
        self.begin(sources);
        let mut head = 0;
        while let Some(&cell) = self.queues[0].get(head) {
            head += 1;
            self.visited += 1;
            let distance = self.labels[cell as usize].distance;
            if let ControlFlow::Break(found) = visit(cell, distance) {
                return Some(found);
            }
            for way in 0..4 {
                let next = self.grid.next(cell, way);
                if self.grid.is_open(next) && self.distance(next) == FAR {
                    self.label(next, distance + 1);
                    self.queues[0].push(next);
                }
            }
        }
        None
    }

    /// The length of the shortest path between two squares, if it is at most `limit`.
    ///
    /// This is A* with the landmark bound. A move raises the estimate by 0 or 2, so two stacks
    /// replace the heap.
    pub(crate) fn path_length(&mut self, from: Cell, to: Cell, limit: u32) -> Option<u32> {
        self.begin(&[to]);
        let target = self.coordinates(from);
        let mut estimate = self.coordinates(to).lower_bound(&target);
        while estimate <= limit && !self.queues[0].is_empty() {
            while let Some(cell) = self.queues[0].pop() {
                let distance = self.labels[cell as usize].distance;
                if cell == from {
                    return Some(distance);
                }
                self.visited += 1;
                let bound = (estimate - distance) as i16;
                for way in 0..4 {
                    let next = self.grid.next(cell, way);
                    if self.grid.is_open(next) && distance + 1 < self.distance(next) {
                        self.label(next, distance + 1);
                        let nears = self.coordinates[next as usize].is_closer_than(&target, bound);
                        self.queues[usize::from(!nears)].push(next);
                    }
                }
            }
            self.queues.swap(0, 1);
            estimate += 2;
        }
        None
    }

    /// Extends `route` by a shortest walk to `to`, unless that takes more than `limit` moves.
    pub(crate) fn walk(
        &mut self,
        route: &mut Vec<Step>,
        to: Pose,
        limit: u32,
        rng: &mut Rng,
    ) -> bool {
        let from = *route.last().expect("a route has a start");
        let Some(length) = self.path_length(from.cell(), to.cell(), limit) else { return false };
        let turn_after = rng.below(length as usize + 1);
        let mut way = rng.below(4);
        for moved in 0..=length {
            if moved as usize == turn_after {
                turn_to(route, to, self.grid, rng);
            }
            let here = *route.last().expect("a route has a start");
            let left = self.distance(here.cell());
            // Keeping the direction gives long straight runs, which cover more and suit wheels.
            let nearer = |way: &usize| self.distance(self.grid.next(here.cell(), *way)) < left;
            let Some(next) = (way..way + 4).find(nearer) else { continue };
            way = next & 3;
            route.push(here.then(Act::Move(way as u8), self.grid));
        }
        true
    }

    /// How far the last search found `cell` to be from its source.
    #[inline]
    pub(crate) fn distance(&self, cell: Cell) -> u32 {
        let label = self.labels[cell as usize];
        if label.search == self.search { label.distance } else { FAR }
    }

    fn begin(&mut self, sources: &[Cell]) {
        if self.search == u32::MAX {
            self.labels.fill(Label::default());
            self.search = 0;
        }
        self.search += 1;
        self.queues.iter_mut().for_each(Vec::clear);
        self.queues[0].extend(sources);
        sources.iter().for_each(|&source| self.label(source, 0));
    }

    #[inline]
    fn label(&mut self, cell: Cell, distance: u32) {
        self.labels[cell as usize] = Label { search: self.search, distance };
    }
}

/// Extends `route` by the turns that give it the facing of `to`.
pub(crate) fn turn_to(route: &mut Vec<Step>, to: Pose, grid: &Grid, rng: &mut Rng) {
    let mut here = *route.last().expect("a route has a start");
    let quarters = match (to.facing() + 4 - here.pose.facing()) & 3 {
        2 => 1 + 2 * rng.below(2),
        quarters => quarters,
    };
    while here.pose.facing() != to.facing() {
        here = here.then(Act::Turn(quarters as u8), grid);
        route.push(here);
    }
}

/// Extends `route` by a boost that drills straight to `to`, along one axis and then the other.
pub(crate) fn tunnel(route: &mut Vec<Step>, to: Pose, grid: &Grid, rng: &mut Rng) {
    let here = *route.last().expect("a route has a start");
    let way = grid.point(to.cell()) - grid.point(here.cell());
    let mut runs = [(if way.x < 0 { 2 } else { 0 }, way.x), (if way.y < 0 { 3 } else { 1 }, way.y)];
    rng.shuffle(&mut runs);
    let moves =
        runs.into_iter().flat_map(|(way, squares)| (0..squares.abs()).map(move |_| Act::Move(way)));
    extend(route, [Act::BeginBoost(Mode::Drill)].into_iter().chain(moves), grid);
    turn_to(route, to, grid, rng);
    extend(route, [Act::EndBoost], grid);
}

/// Appends a step to `route` for each of `acts`.
pub(crate) fn extend(route: &mut Vec<Step>, acts: impl IntoIterator<Item = Act>, grid: &Grid) {
    for act in acts {
        route.push(route[route.len() - 1].then(act, grid));
    }
}
