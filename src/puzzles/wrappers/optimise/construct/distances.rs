//! Walking distances between the points of a tour: neighbour lists, and a cache for other pairs.

use std::ops::{ControlFlow, Range};

use crate::puzzles::wrappers::map::Point;
use crate::puzzles::wrappers::optimise::model::{Coordinates, Grid, Paths, Pose};
use crate::solve::Budget;

pub(super) const NEIGHBOURS: usize = 8;
const NO_POINT: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct CacheEntry {
    pair: (u32, u32),
    at_least: u32,
    is_exact: bool,
}

pub(super) struct Distances {
    pub(super) poses: Vec<Pose>,
    squares: Vec<Point>,
    coordinates: Vec<Coordinates>,
    /// For each cell the first point on it, and for each point the next on its cell.
    first_on: Vec<u32>,
    next_on: Vec<u32>,
    /// Each point's nearest others, with the steps to them.
    pub(super) neighbours: Vec<[(u32, u32); NEIGHBOURS]>,
    /// The number of leading points that have an event. They can be visited in any facing.
    event_points: usize,
    cache: Vec<CacheEntry>,
}

impl Distances {
    /// The `hidden` points are left out of all neighbour lists. They share a square, and would fill
    /// the lists of the points near it.
    pub(super) fn new(
        grid: &Grid,
        poses: Vec<Pose>,
        event_points: usize,
        hidden: Range<usize>,
        paths: &mut Paths,
        budget: &mut Budget,
    ) -> Option<Self> {
        let mut first_on = vec![NO_POINT; grid.open.len()];
        let chain = |(point, pose): (u32, &Pose)| {
            if hidden.contains(&(point as usize)) {
                return NO_POINT;
            }
            std::mem::replace(&mut first_on[pose.cell() as usize], point)
        };
        let next_on = (0..).zip(&poses).map(chain).collect();
        let squares = poses.iter().map(|pose| grid.point(pose.cell())).collect();
        let coordinates = poses.iter().map(|pose| paths.coordinates(pose.cell())).collect();
        let cache =
            vec![CacheEntry::default(); (poses.len() * 32).next_power_of_two().min(1 << 20)];
        let mut distances = Self {
            poses,
            squares,
            coordinates,
            first_on,
            next_on,
            neighbours: Vec::new(),
            event_points,
            cache,
        };
        let mut found = Vec::new();
        for point in 0..distances.poses.len() as u32 {
            found.clear();
            paths.breadth_first(&[distances.poses[point as usize].cell()], |cell, moves| {
                let others = distances.points_on(cell).filter(|&other| other != point);
                found.extend(others.map(|other| (other, moves + distances.turns(point, other))));
                if found.len() >= NEIGHBOURS {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            found.sort_by_key(|&(_, steps)| steps);
            let nearest =
                |rank: usize| found.get(rank).or(found.last()).copied().unwrap_or((point, 0));
            distances.neighbours.push(std::array::from_fn(nearest));
            budget.spend(paths.take_work()).then_some(())?;
        }
        Some(distances)
    }

    pub(super) fn points_on(&self, cell: u32) -> impl Iterator<Item = u32> {
        let point = |point: u32| (point != NO_POINT).then_some(point);
        std::iter::successors(point(self.first_on[cell as usize]), move |&on| {
            point(self.next_on[on as usize])
        })
    }

    /// The turns charged between two points. It is at most one, since a waypoint's squares can
    /// often be covered from other facings too.
    #[inline]
    fn turns(&self, one: u32, other: u32) -> u32 {
        let has_event = (one.min(other) as usize) < self.event_points;
        if has_event {
            0
        } else {
            self.poses[one as usize].turns_to(self.poses[other as usize]).min(1)
        }
    }

    /// The steps from one point to another if no rock were in the way.
    #[inline]
    pub(super) fn direct(&self, one: u32, other: u32) -> u32 {
        self.squares[one as usize].distance(self.squares[other as usize]) + self.turns(one, other)
    }

    /// A lower bound on the steps on foot from one point to another.
    #[inline]
    pub(super) fn lower_bound(&self, one: u32, other: u32) -> u32 {
        let moves = self.coordinates[one as usize].lower_bound(&self.coordinates[other as usize]);
        moves + self.turns(one, other)
    }

    /// The steps from one point to another, if they are within `limit`.
    pub(super) fn within(
        &mut self,
        one: u32,
        other: u32,
        limit: u32,
        paths: &mut Paths,
    ) -> Option<u32> {
        (self.lower_bound(one, other) <= limit).then_some(())?;
        let turns = self.turns(one, other);
        let limit = limit - turns;
        let pair = (one.min(other), one.max(other));
        let hash =
            (u64::from(pair.0) << 32 | u64::from(pair.1)).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
        let slot = hash as usize & (self.cache.len() - 1);
        let entry = &mut self.cache[slot];
        if entry.pair != pair || !entry.is_exact && entry.at_least <= limit {
            // Searching a little further avoids a new search when the limit rises slightly.
            let [from, to] = [one, other].map(|point| self.poses[point as usize].cell());
            let moves = paths.path_length(from, to, limit + 6);
            *entry = CacheEntry {
                pair,
                at_least: moves.unwrap_or(limit + 7),
                is_exact: moves.is_some(),
            };
        }
        (entry.at_least <= limit).then_some(entry.at_least + turns)
    }
}
