//! Turns any valid answer into a plan, so that a run can start from it.
//!
//! The optimiser's own answers come back as they were. Another program's may do what a plan cannot
//! say, such as drilling on wheels, reusing a tunnel, or giving workers arms of different shapes.
//! Those parts are walked instead, and the gaps that this leaves are mended like any others.

use std::collections::HashMap;

use super::{
    Act, Cell, FAR, Floor, MAX_ARMS, Mode, Paths, Plan, Pose, Route, Schedule, Shape, Step,
};
use crate::base::Rng;
use crate::puzzles::wrappers::action::{Action, parse_routes};
use crate::puzzles::wrappers::judge::{Observer, Turn, replay};
use crate::puzzles::wrappers::map::{Booster, Mine, Point};

struct Trail {
    steps: Route,
    arms: Vec<Point>,
}

struct Importer<'a, 'f> {
    floor: &'f Floor,
    paths: &'a mut Paths<'f>,
    rng: &'a mut Rng,
    trails: Vec<Trail>,
    /// The boosters that no step has collected yet.
    sites: HashMap<Cell, Booster>,
    /// If the answer relies on an arm or a clone that it took in a dash which the plan has to
    /// walk, that walk has to pass it.
    stops_in_mid_dash: bool,
    /// The squares at which the present turn has to stop for that.
    passed: Vec<Cell>,
    is_hopeless: bool,
}

/// `None` if the answer is invalid, or needs what no plan can do.
pub(crate) fn import<'f>(
    mine: &Mine,
    floor: &'f Floor,
    answer: &str,
    paths: &mut Paths<'f>,
    rng: &mut Rng,
) -> Option<(Plan, Shape)> {
    let routes = parse_routes(answer).ok()?;
    let mut follow = |stops_in_mid_dash| {
        let sites = floor.boosters.iter().map(|&(booster, cell)| (cell, booster)).collect();
        let (trails, passed) = (Vec::new(), Vec::new());
        let mut importer = Importer {
            floor,
            paths,
            rng,
            trails,
            sites,
            stops_in_mid_dash,
            passed,
            is_hopeless: false,
        };
        importer.add_worker(floor.start);
        replay(mine, &routes, &mut importer).ok().filter(|_| !importer.is_hopeless)?;
        (0..importer.trails.len()).for_each(|worker| importer.end_boost(worker));
        let arms =
            importer.trails.iter().map(|trail| &trail.arms).max_by_key(|arms| arms.len())?.clone();
        let routes = importer.trails.into_iter().map(|trail| trail.steps).collect();
        Some((Plan { routes }, Shape(arms)))
    };
    let is_smooth = |(plan, _): &(Plan, Shape)| {
        Schedule::of(plan, floor, 1).is_ok_and(|schedule| schedule.waited == 0)
    };
    follow(false).filter(is_smooth).or_else(|| follow(true))
}

impl Observer for Importer<'_, '_> {
    fn collected(&mut self, booster: Booster, square: Point) {
        if self.stops_in_mid_dash && matches!(booster, Booster::Arm | Booster::Clone) {
            self.passed.push(self.floor.cell(square));
        }
    }

    fn turn_ended(&mut self, turn: &Turn) {
        let (worker, cell) = (turn.number, self.floor.cell(turn.worker.position));
        if self.is_hopeless {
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
            Some(Action::Beacon | Action::Teleport(_)) if !self.floor.is_open(cell) => {}
            Some(Action::Beacon) => self.push(worker, Act::Beacon),
            Some(Action::Teleport(_)) => self.jump(worker, cell),
            Some(Action::Right | Action::Up | Action::Left | Action::Down) => {
                self.travel(worker, cell)
            }
        }
        let has_wheels = self.trails[worker].last().mode == Mode::Wheels;
        let time_left = if has_wheels { turn.worker.wheels } else { turn.worker.drill };
        if time_left == 0 {
            self.end_boost(worker);
        }
    }
}

impl Trail {
    fn last(&self) -> Step {
        self.steps[self.steps.len() - 1]
    }
}

impl Importer<'_, '_> {
    fn add_worker(&mut self, cell: Cell) {
        self.trails.push(Trail { steps: vec![Step::appear(cell)], arms: Vec::new() });
        self.collect(self.trails.len() - 1);
    }

    fn push(&mut self, worker: usize, act: Act) {
        let trail = &mut self.trails[worker];
        self.is_hopeless |= act.is_milestone() && trail.last().stage == u8::MAX;
        if !self.is_hopeless {
            trail.steps.push(trail.last().then(act, self.floor));
        }
    }

    fn collect(&mut self, worker: usize) {
        if let Some(booster) = self.sites.remove(&self.trails[worker].last().cell()) {
            self.push(worker, Act::Collect(booster));
        }
    }

    fn attach(&mut self, worker: usize, offset: Point) {
        let trail = &mut self.trails[worker];
        if trail.arms.len() < MAX_ARMS {
            trail.arms.push(offset.turned(4 - trail.last().pose.facing()));
            self.push(worker, Act::Attach);
        }
    }

    fn spawn(&mut self, worker: usize, cell: Cell) {
        let Ok(child) = u8::try_from(self.trails.len()) else {
            self.is_hopeless = true;
            return;
        };
        self.push(worker, Act::Spawn(child));
        self.add_worker(cell);
    }

    fn jump(&mut self, worker: usize, cell: Cell) {
        let trail = &mut self.trails[worker];
        let jump = trail.last().then(Act::Jump, self.floor);
        trail.steps.push(Step { pose: Pose::new(cell, jump.pose.facing()), ..jump });
    }

    /// Follows the real worker to `cell`: by the same move if the plan has one, or else on foot.
    fn travel(&mut self, worker: usize, cell: Cell) {
        let (floor, trail) = (self.floor, &self.trails[worker]);
        let here = trail.last();
        let act = (0..4).find_map(|way| {
            let next = floor.next(here.cell(), way.into());
            let beyond = floor.next(next, way.into());
            match here.mode {
                Mode::Drill => (next == cell).then_some(Act::Move(way)),
                _ if !floor.is_open(next) => None,
                Mode::Wheels if floor.is_open(beyond) => (beyond == cell).then_some(Act::Dash(way)),
                _ => (next == cell).then_some(Act::Move(way)),
            }
        });
        match act {
            Some(Act::Dash(way)) => {
                let passed = self.sites.remove(&floor.next(here.cell(), way.into()));
                self.push(worker, passed.map_or(Act::Dash(way), |it| Act::Snatch(way, it)));
            }
            Some(act) => self.push(worker, act),
            None if floor.is_open(cell) => self.walk_to(worker, cell),
            None => self.end_boost(worker),
        }
        self.collect(worker);
    }

    fn walk_to(&mut self, worker: usize, cell: Cell) {
        self.end_boost(worker);
        let trail = &mut self.trails[worker];
        let goal = Pose::new(cell, trail.last().pose.facing());
        self.paths.walk(&mut trail.steps, goal, FAR, self.rng);
        self.collect(worker);
    }

    fn begin_boost(&mut self, worker: usize, mode: Mode) {
        self.end_boost(worker);
        self.push(worker, Act::Begin(mode));
    }

    /// A boost cannot end in rock, so the last moves into it are taken back.
    fn end_boost(&mut self, worker: usize) {
        let steps = &mut self.trails[worker].steps;
        if steps[steps.len() - 1].mode == Mode::Walk {
            return;
        }
        let in_rock =
            steps.iter().rev().take_while(|step| !self.floor.is_open(step.cell())).count();
        let undone = steps.split_off(steps.len() - in_rock);
        self.push(worker, Act::Lapse);
        for step in undone.into_iter().filter(|step| matches!(step.act, Act::Turn(_) | Act::Attach))
        {
            self.push(worker, step.act);
        }
    }
}
