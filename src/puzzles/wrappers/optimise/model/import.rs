//! Converts a valid answer into a plan, so that a run can start from it.
//!
//! The optimiser's own answers lose nothing. Another program's may do what a plan cannot
//! express, such as drilling on wheels, reusing a tunnel, or giving workers different arm shapes.
//! Those parts are replaced by walks, which may leave squares uncovered for the repair.

use std::collections::HashMap;

use super::grid::{Grid, MAX_ARMS};
use super::paths::{FAR, Paths};
use super::plan::{Plan, Route};
use super::pose::{Cell, Pose};
use super::reach::Shape;
use super::schedule::Schedule;
use super::step::{Act, Mode, Step};
use crate::base::Rng;
use crate::puzzles::wrappers::action::{Action, parse_routes};
use crate::puzzles::wrappers::judge::{Observer, Turn, replay};
use crate::puzzles::wrappers::map::{Booster, Mine, Point};

struct Imported {
    steps: Route,
    arms: Vec<Point>,
}

struct Importer<'a, 'f> {
    grid: &'f Grid,
    paths: &'a mut Paths<'f>,
    rng: &'a mut Rng,
    workers: Vec<Imported>,
    /// The boosters that no step has collected yet.
    sites: HashMap<Cell, Booster>,
    /// Whether to stop at arms and clones that the answer collects in mid-dash. That is needed if
    /// the plan has to replace such a dash by a walk.
    stops_in_mid_dash: bool,
    /// The squares at which the current turn has to stop for that reason.
    passed: Vec<Cell>,
    has_failed: bool,
}

/// `None` if the answer is invalid, or needs what no plan can do.
pub(crate) fn import<'f>(
    mine: &Mine,
    grid: &'f Grid,
    answer: &str,
    paths: &mut Paths<'f>,
    rng: &mut Rng,
) -> Option<(Plan, Shape)> {
    let routes = parse_routes(answer).ok()?;
    let mut follow = |stops_in_mid_dash| {
        let sites = grid.boosters.iter().map(|&(booster, cell)| (cell, booster)).collect();
        let (workers, passed) = (Vec::new(), Vec::new());
        let mut importer = Importer {
            grid,
            paths,
            rng,
            workers,
            sites,
            stops_in_mid_dash,
            passed,
            has_failed: false,
        };
        importer.add_worker(grid.start);
        replay(mine, &routes, &mut importer).ok().filter(|_| !importer.has_failed)?;
        (0..importer.workers.len()).for_each(|worker| importer.end_boost(worker));
        let arms = importer
            .workers
            .iter()
            .map(|imported| &imported.arms)
            .max_by_key(|arms| arms.len())?
            .clone();
        let routes = importer.workers.into_iter().map(|imported| imported.steps).collect();
        Some((Plan { routes }, Shape(arms)))
    };
    let has_no_waits = |(plan, _): &(Plan, Shape)| {
        Schedule::of(plan, grid, 1).is_ok_and(|schedule| schedule.waited == 0)
    };
    follow(false).filter(has_no_waits).or_else(|| follow(true))
}

impl Observer for Importer<'_, '_> {
    fn collected(&mut self, booster: Booster, square: Point) {
        if self.stops_in_mid_dash && matches!(booster, Booster::Arm | Booster::Clone) {
            self.passed.push(self.grid.cell(square));
        }
    }

    fn turn_ended(&mut self, turn: &Turn) {
        let (worker, cell) = (turn.number, self.grid.cell(turn.worker.position));
        if self.has_failed {
            return;
        }
        while let Some(site) = self.passed.pop() {
            if self.sites.contains_key(&site) {
                self.walk_to(worker, site);
            }
        }
        match turn.action {
            None | Some(Action::Wait) => {}
            Some(Action::Anticlockwise) => self.push(worker, Act::Turn(1)),
            Some(Action::Clockwise) => self.push(worker, Act::Turn(3)),
            Some(Action::Wheels) => self.begin_boost(worker, Mode::Wheels),
            Some(Action::Drill) => self.begin_boost(worker, Mode::Drill),
            Some(Action::Attach(offset)) => self.attach(worker, offset),
            Some(Action::Clone) => self.spawn(worker, cell),
            Some(Action::Beacon | Action::Teleport(_)) if !self.grid.is_open(cell) => {}
            Some(Action::Beacon) => self.push(worker, Act::Beacon),
            Some(Action::Teleport(_)) => self.jump(worker, cell),
            Some(Action::Right | Action::Up | Action::Left | Action::Down) => {
                self.travel(worker, cell)
            }
        }
        let has_wheels = self.workers[worker].last().mode == Mode::Wheels;
        let time_left = if has_wheels { turn.worker.wheels } else { turn.worker.drill };
        if time_left == 0 {
            self.end_boost(worker);
        }
    }
}

impl Imported {
    fn last(&self) -> Step {
        self.steps[self.steps.len() - 1]
    }
}

impl Importer<'_, '_> {
    fn add_worker(&mut self, cell: Cell) {
        self.workers.push(Imported { steps: vec![Step::appear(cell)], arms: Vec::new() });
        self.collect(self.workers.len() - 1);
    }

    fn push(&mut self, worker: usize, act: Act) {
        let imported = &mut self.workers[worker];
        self.has_failed |= act.is_milestone() && imported.last().stage == u8::MAX;
        if !self.has_failed {
            imported.steps.push(imported.last().then(act, self.grid));
        }
    }

    fn collect(&mut self, worker: usize) {
        if let Some(booster) = self.sites.remove(&self.workers[worker].last().cell()) {
            self.push(worker, Act::Collect(booster));
        }
    }

    fn attach(&mut self, worker: usize, offset: Point) {
        let imported = &mut self.workers[worker];
        if imported.arms.len() < MAX_ARMS {
            imported.arms.push(offset.turned(4 - imported.last().pose.facing()));
            self.push(worker, Act::Attach);
        }
    }

    fn spawn(&mut self, worker: usize, cell: Cell) {
        let Ok(child) = u8::try_from(self.workers.len()) else {
            self.has_failed = true;
            return;
        };
        self.push(worker, Act::Spawn(child));
        self.add_worker(cell);
    }

    fn jump(&mut self, worker: usize, cell: Cell) {
        let imported = &mut self.workers[worker];
        let jump = imported.last().then(Act::Jump, self.grid);
        imported.steps.push(Step { pose: Pose::new(cell, jump.pose.facing()), ..jump });
    }

    /// Follows the real worker to `cell`: by the same move if the plan has one, or else on foot.
    fn travel(&mut self, worker: usize, cell: Cell) {
        let (grid, imported) = (self.grid, &self.workers[worker]);
        let here = imported.last();
        let act = (0..4).find_map(|way| {
            let next = grid.next(here.cell(), way.into());
            let beyond = grid.next(next, way.into());
            match here.mode {
                Mode::Drill => (next == cell).then_some(Act::Move(way)),
                _ if !grid.is_open(next) => None,
                Mode::Wheels if grid.is_open(beyond) => (beyond == cell).then_some(Act::Dash(way)),
                _ => (next == cell).then_some(Act::Move(way)),
            }
        });
        match act {
            Some(Act::Dash(way)) => {
                let passed = self.sites.remove(&grid.next(here.cell(), way.into()));
                self.push(worker, passed.map_or(Act::Dash(way), |it| Act::DashCollect(way, it)));
            }
            Some(act) => self.push(worker, act),
            None if grid.is_open(cell) => self.walk_to(worker, cell),
            None => self.end_boost(worker),
        }
        self.collect(worker);
    }

    fn walk_to(&mut self, worker: usize, cell: Cell) {
        self.end_boost(worker);
        let imported = &mut self.workers[worker];
        let goal = Pose::new(cell, imported.last().pose.facing());
        self.paths.walk(&mut imported.steps, goal, FAR, self.rng);
        self.collect(worker);
    }

    fn begin_boost(&mut self, worker: usize, mode: Mode) {
        self.end_boost(worker);
        self.push(worker, Act::BeginBoost(mode));
    }

    /// Ends the worker's boost, if any. A boost cannot end in rock, so trailing moves in rock are
    /// dropped.
    fn end_boost(&mut self, worker: usize) {
        let steps = &mut self.workers[worker].steps;
        if steps[steps.len() - 1].mode == Mode::Walk {
            return;
        }
        let in_rock = steps.iter().rev().take_while(|step| !self.grid.is_open(step.cell())).count();
        let dropped = steps.split_off(steps.len() - in_rock);
        self.push(worker, Act::EndBoost);
        for step in
            dropped.into_iter().filter(|step| matches!(step.act, Act::Turn(_) | Act::Attach))
        {
            self.push(worker, step.act);
        }
    }
}
