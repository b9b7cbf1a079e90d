//! Counts by sweeping a frontier across a part, merging the partial tilings that end alike.
//!
//! This suits boards with a great many tilings. The cost depends hugely on the heading and is hard
//! to foresee, so the headings race: each goes on until its layer passes a size, which then doubles.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::rc::Rc;

use num_bigint::BigUint;

use super::cover::Cover;
use super::layer::{Halt, Layer, first_layer};
use super::room::{Room, Space};
use super::route::{HEADINGS, Route};
use super::tally::Allowance;
use crate::solve::Budget;

const FIRST_HURDLE: usize = 32 << 10;
/// From this size on, only the leading straight sweep and the leading diagonal one go on.
const FINAL_HURDLE: usize = 256 << 10;
/// From this size on, a sweep runs alone. The straight one is first: its layers peak lower.
const SOLO_HURDLE: usize = 64 << 20;
/// The most that a state of a narrow sweep takes, with those that it begets.
const BYTES_PER_STATE: usize = 200;

struct Sweep {
    route: Rc<Route>,
    /// `None` once a step has been abandoned.
    layer: Option<Box<dyn Layer>>,
    taken: usize,
}

impl Sweep {
    fn new(route: &Rc<Route>) -> Self {
        Self { route: Rc::clone(route), layer: Some(first_layer(route.width)), taken: 0 }
    }

    fn bytes_held(&self) -> usize {
        self.layer.as_ref().map_or(0, |layer| layer.bytes_held())
    }

    fn is_below(&self, hurdle: usize) -> bool {
        self.layer.as_ref().is_some_and(|layer| layer.bytes_used() < hurdle)
    }

    /// Takes one step, and gives the count if that was the last.
    fn step(&mut self, room: Space, budget: &mut Budget) -> Result<Option<BigUint>, Halt> {
        let layer = self.layer.take().ok_or(Halt::OutOfRoom)?;
        let layer =
            self.layer.insert(layer.advance(&self.route.steps[self.taken], room, budget)?);
        self.taken += 1;
        Ok((self.taken == self.route.steps.len()).then(|| layer.total()))
    }
}

pub(super) struct Race {
    routes: Vec<Rc<Route>>,
    running: Vec<Sweep>,
    /// Routes that fell behind. They start again, one at a time, if the leaders run out of room.
    reserves: VecDeque<Rc<Route>>,
    /// The size of layer, in bytes, at which a sweep waits for the others.
    hurdle: usize,
    /// For all sweeps together.
    room: Room,
}

impl Race {
    pub(super) fn new<const WORDS: usize>(cover: &Cover<WORDS>, budget: &Budget) -> Self {
        let room = Room::new(budget);
        let plan = |heading| Rc::new(Route::new(&cover.rectangles, &cover.distinct, heading));
        let routes = HEADINGS.map(plan).to_vec();
        let running = routes.iter().map(Sweep::new).collect();
        Self { routes, running, reserves: VecDeque::new(), hurdle: FIRST_HURDLE, room }
    }

    /// Goes on from where the last turn ended, and gives the exact count if a sweep finishes.
    pub(super) fn run(&mut self, allowance: &mut Allowance) -> Option<BigUint> {
        while allowance.spend(0) {
            if self.running.is_empty() {
                self.running.push(Sweep::new(&self.reserves.pop_front()?));
            }
            let Some(index) = self.running.iter().position(|sweep| sweep.is_below(self.hurdle))
            else {
                self.raise_hurdle();
                continue;
            };
            let room = self.room.beside(self.bytes_held() - self.running[index].bytes_held());
            match self.running[index].step(room, allowance.budget) {
                Ok(None) => {}
                Ok(count) => return count,
                Err(_) => drop(self.running.remove(index)),
            }
        }
        None
    }

    fn bytes_held(&self) -> usize {
        self.running.iter().map(Sweep::bytes_held).sum()
    }

    fn raise_hurdle(&mut self) {
        self.running.sort_by_key(|sweep| (sweep.route.heading.is_diagonal(), Reverse(sweep.taken)));
        if self.hurdle >= FINAL_HURDLE {
            self.running.dedup_by(|behind, ahead| {
                let is_alike =
                    behind.route.heading.is_diagonal() == ahead.route.heading.is_diagonal();
                self.reserves.extend(is_alike.then(|| Rc::clone(&behind.route)));
                is_alike
            });
        }
        if self.hurdle >= SOLO_HURDLE {
            self.running.drain(1..).for_each(|sweep| self.reserves.push_front(sweep.route));
        }
        self.hurdle *= 2;
    }

    /// A lower bound for about `units` of work, from sweeps that keep only their likeliest states.
    pub(super) fn lower_bound(&mut self, units: u64, budget: &mut Budget) -> BigUint {
        let mut room = self.room.beside(self.bytes_held());
        // A state takes up to 1/64 of a unit a step.
        let affordable = (units as usize).saturating_mul(64) / self.routes[0].steps.len();
        let mut beam = affordable.min(room.limit() / BYTES_PER_STATE);
        while beam > 0 && !room.claim(beam * BYTES_PER_STATE) {
            beam /= 2;
        }
        let scout = |route| (narrow_sweep(route, beam / 16, room.beside(0), budget), route);
        let scouted = self.routes.iter().map(Rc::as_ref).map(scout);
        let (scouted, route) = scouted.max_by(|a, b| a.0.cmp(&b.0)).expect("there are headings");
        scouted.max(narrow_sweep(route, beam, room, budget))
    }
}

/// Counts the tilings that stay within the `beam` most counted states at each step.
pub(super) fn narrow_sweep(
    route: &Route,
    beam: usize,
    mut room: Space,
    budget: &mut Budget,
) -> BigUint {
    let last = route.steps.iter().try_fold(first_layer(route.width), |mut layer, step| {
        layer.trim(beam, budget);
        layer.advance(step, room.beside(0), budget)
    });
    last.map_or(BigUint::ZERO, |layer| layer.total())
}
