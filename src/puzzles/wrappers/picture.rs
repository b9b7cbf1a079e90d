//! A mine, and what each worker did to it as the judge replayed the answer.

use std::collections::HashMap;

use super::action::{Action, WrittenRoute, parse_routes};
use super::judge::{self, Cause, Fault, Observer, Stock, Turn, Worker};
use super::map::{Booster, Mine, Point};
use crate::scene::colour::{self, SERIES};
use crate::scene::{
    Actor, Arrival, Colour, Gauge, Pose, Role, Scene, Square, Style, StyleId, Time, Trail,
};

const DRILLED: Colour = Colour::new(0x8A6B4A, 0x9A7550);
/// In the order of [`Booster::ALL`].
const BOOSTER_COLOURS: [Colour; 5] =
    [colour::YELLOW, colour::VERMILION, colour::GREEN, colour::VIOLET, colour::SKY];
const WORKER_GAUGES: [&str; 4] = ["Arms", "Wheels", "Drill", "Wasted"];

pub(super) fn scene(mine: &Mine, answer: Option<&str>) -> Scene {
    let mut recorder = Recorder::new(mine);
    let Some(answer) = answer else { return recorder.finish() };
    recorder.scene.records_waste = true;
    let (routes, is_whole) = readable_routes(answer);
    match judge::replay(mine, &routes, &mut recorder) {
        Ok(_) => {}
        Err(Fault::Action { step, number, square, cause, .. }) => {
            recorder.record_changes(step as Time, number);
            let offending = match cause {
                Cause::Wall(wall) => wall,
                _ => square,
            };
            recorder.scene.faults.push(locate(&recorder.scene, offending));
        }
        Err(Fault::Unwrapped { .. }) if is_whole => recorder.mark_unwrapped(),
        Err(Fault::Unwrapped { .. }) => {}
    }
    let mut scene = recorder.finish();
    if !is_whole && scene.faults.is_empty() {
        let broken = &scene.actors[routes.len().min(scene.actors.len()) - 1];
        scene.faults.push(broken.last_pose().square);
    }
    scene
}

/// The routes up to the first thing that is no action, and whether that is all of them.
fn readable_routes(answer: &str) -> (Vec<WrittenRoute<'_>>, bool) {
    let error = match parse_routes(answer) {
        Ok(routes) => return (routes, true),
        Err(error) => error,
    };
    let line: usize = answer.split_inclusive('\n').take(error.line - 1).map(str::len).sum();
    let column: usize = answer[line..].chars().take(error.column - 1).map(char::len_utf8).sum();
    let before = &answer[..line + column];
    let before_last_point = &before[..before.rfind(['B', 'T']).unwrap_or(0)];
    let routes = parse_routes(before).or_else(|_| parse_routes(before_last_point));
    (routes.unwrap_or_else(|_| vec![WrittenRoute::default()]), false)
}

fn locate(scene: &Scene, point: Point) -> Square {
    scene.square(point.x as isize, point.y as isize)
}

struct Recorder {
    scene: Scene,
    bare: StyleId,
    drilled: StyleId,
    /// The style of the squares wrapped in each colour.
    wrapped: [StyleId; SERIES.len()],
    /// The figure for each worker and set of arms that has occurred.
    figures: HashMap<(usize, Vec<Point>), u32>,
    /// The badge of each booster on the map.
    badges: HashMap<Point, usize>,
    /// What the turn under way has changed. Its time and worker are not known until it ends.
    changes: Vec<(Point, Change)>,
    left_to_wrap: Gauge,
    stock: [Gauge; Booster::ALL.len()],
}

enum Change {
    Wrapped,
    Drilled,
    Collected,
}

impl Recorder {
    fn new(mine: &Mine) -> Self {
        let mut scene = Scene::new(mine.width as usize, mine.height as usize, "step");
        scene.numbering.upwards = true;
        let (wall, bare) = (scene.style(Style::wall()), scene.style(Style::floor("unwrapped")));
        let squares = mine.open.chunks(scene.width).rev().flatten();
        scene.squares = squares.map(|&open| if open { bare } else { wall }).collect();
        let drilled = scene.style(Style::ground("drilled", DRILLED, '▒'));
        let wrapped = std::array::from_fn(|number| {
            let glyph = char::from(b"._:-'~,"[number]);
            scene.style(Style {
                role: Role::Work,
                ..Style::ground("", SERIES[number].tint(), glyph)
            })
        });
        let badges = add_badges(&mut scene, mine);
        let mut recorder = Self {
            scene,
            bare,
            drilled,
            wrapped,
            figures: HashMap::new(),
            badges,
            changes: Vec::new(),
            left_to_wrap: Gauge::new("Left to wrap"),
            stock: Booster::ALL.map(|booster| {
                Gauge::new(format!("Stock of {} ({})", booster.name(), booster.letter()))
            }),
        };
        recorder.left_to_wrap.set(0, mine.area() as u32);
        let mut stock = Stock::default();
        mine.purchases.iter().for_each(|&booster| stock[booster as usize] += 1);
        recorder.record_stock(0, &stock);
        recorder.add_worker(0, mine.start);
        recorder
    }

    fn add_worker(&mut self, time: Time, position: Point) {
        let (number, worker) = (self.scene.actors.len(), Worker::new(position));
        let pose = Pose::new(time, locate(&self.scene, position), self.figure(number, &worker));
        let mut actor = Actor::new(SERIES[number % SERIES.len()], Trail::Faint, pose);
        actor.gauges = WORKER_GAUGES.map(Gauge::new).into();
        actor.gauges[0].set(time, worker.arms.len() as u32);
        self.scene.actors.push(actor);
    }

    fn figure(&mut self, number: usize, worker: &Worker) -> u32 {
        *self.figures.entry((number, worker.arms.clone())).or_insert_with(|| {
            // Beyond this many, workers share their looks: a legend could not tell them apart.
            let shown = number % (14 * SERIES.len());
            let name =
                if shown < SERIES.len() { format!("worker {}", shown + 1) } else { "".into() };
            let style = Style::disc(name, SERIES[shown % SERIES.len()], shown + 1);
            self.scene.add_figure(style, worker.arms.iter().map(|arm| (arm.x, -arm.y)).collect())
        })
    }

    fn record_changes(&mut self, time: Time, number: usize) {
        self.scene.duration = time;
        for (point, change) in self.changes.drain(..) {
            let square = locate(&self.scene, point);
            match change {
                Change::Wrapped => {
                    self.scene.paint(time, square, self.wrapped[number % SERIES.len()]);
                    self.left_to_wrap.set(time, self.left_to_wrap.latest() - 1);
                }
                Change::Drilled => self.scene.paint(time, square, self.drilled),
                Change::Collected => self.scene.badges[self.badges[&point]].spent = Some(time),
            }
        }
    }

    fn record_stock(&mut self, time: Time, stock: &Stock) {
        self.stock.iter_mut().zip(stock).for_each(|(gauge, &held)| gauge.set(time, held));
    }

    fn mark_unwrapped(&mut self) {
        let squares = (0..).zip(self.scene.squares_at(self.scene.duration));
        self.scene.faults =
            squares.filter(|&(_, style)| style == self.bare).map(|(at, _)| at).collect();
    }

    fn finish(mut self) -> Scene {
        self.scene.gauges.push(self.left_to_wrap);
        self.scene.gauges.extend(self.stock);
        self.scene
    }
}

fn add_badges(scene: &mut Scene, mine: &Mine) -> HashMap<Point, usize> {
    let mut badges = HashMap::new();
    for booster in Booster::ALL {
        let style =
            Style::disc(booster.name(), BOOSTER_COLOURS[booster as usize], booster.letter());
        for &(_, point) in mine.boosters.iter().filter(|(found, _)| *found == booster) {
            badges.insert(point, scene.badges.len());
            scene.add_badge(locate(scene, point), style.clone(), 0);
        }
    }
    for &point in &mine.spawn_points {
        scene.add_badge(locate(scene, point), Style::disc("spawn point", colour::INK, 'X'), 0);
    }
    badges
}

impl Observer for Recorder {
    fn wrapped(&mut self, square: Point) {
        self.changes.push((square, Change::Wrapped));
    }

    fn drilled(&mut self, square: Point) {
        self.changes.push((square, Change::Drilled));
    }

    fn collected(&mut self, _: Booster, square: Point) {
        self.changes.push((square, Change::Collected));
    }

    fn turn_ended(&mut self, &Turn { step, number, action, worker, stock }: &Turn) {
        let (time, square) = (step as Time, locate(&self.scene, worker.position));
        let wasted = self.changes.iter().all(|(_, change)| matches!(change, Change::Drilled))
            && action.is_some_and(|action| action.booster().is_none());
        self.record_changes(time, number);
        self.record_stock(time, stock);
        let mut pose = Pose { time, square, wasted, ..self.scene.actors[number].last_pose() };
        pose.arrival = Arrival::Walked;
        match action {
            Some(Action::Clockwise | Action::Anticlockwise | Action::Attach(_)) => {
                pose.figure = self.figure(number, worker);
            }
            Some(Action::Teleport(_)) => pose.arrival = Arrival::Jumped,
            Some(Action::Clone) => self.add_worker(time, worker.position),
            Some(Action::Beacon) => {
                self.scene.add_badge(square, Style::disc("beacon", colour::PINK, 'T'), time);
            }
            _ => {}
        }
        let actor = &mut self.scene.actors[number];
        actor.poses.extend(action.map(|_| pose));
        let waste = actor.gauges[3].latest() + u32::from(wasted);
        let values = [worker.arms.len() as u32, worker.wheels, worker.drill, waste];
        actor.gauges.iter_mut().zip(values).for_each(|(gauge, value)| gauge.set(time, value));
    }
}
