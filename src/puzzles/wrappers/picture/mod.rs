//! Draws a mine, and records what each worker does while the judge replays an answer.

mod partial;

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use self::partial::{PartialAnswer, Stop};
use super::action::{Action, parse_routes};
use super::judge::{self, Cause, Fault, Observer, Stock, Turn, Worker};
use super::map::{Booster, Mine, Point};
use crate::scene::colour::{self, SERIES};
use crate::scene::{
    Actor, Arrival, Colour, Description, Gauge, Mark, Pose, Role, Scene, Square, Style, StyleId,
    Time, Trail, counted,
};

const GOAL: &str = "Wrap every square of the mine in the fewest steps.";
const DRILLED: Colour = Colour::new(0x8A6B4A, 0x9A7550);
/// In the order of [`Booster::ALL`].
const BOOSTER_COLOURS: [Colour; 5] =
    [colour::YELLOW, colour::VERMILION, colour::GREEN, colour::VIOLET, colour::SKY];
const WORKER_GAUGES: [&str; 3] = ["Arms", "Wheels, steps left", "Drill, steps left"];

pub(super) fn scene(mine: &Mine, answer: Option<&str>) -> Scene {
    let mut recorder = Recorder::new(mine);
    let Some(answer) = answer else { return recorder.finish() };
    recorder.scene.records_waste = true;
    match parse_routes(answer) {
        Ok(routes) => {
            let result = judge::replay(mine, &routes, &mut recorder);
            recorder.conclude(result);
        }
        Err(error) => recorder.replay_partial(mine, &PartialAnswer::new(mine, answer, &error)),
    }
    recorder.finish()
}

fn booster_style(booster: Booster) -> Style {
    Style::disc(booster.name(), BOOSTER_COLOURS[booster as usize], booster.letter())
}

/// What an action does, and how the answer writes it.
fn describe(action: Action) -> String {
    let words = match action {
        Action::Right => "goes right",
        Action::Up => "goes up",
        Action::Left => "goes left",
        Action::Down => "goes down",
        Action::Clockwise => "turns clockwise",
        Action::Anticlockwise => "turns anticlockwise",
        Action::Wait => "waits",
        Action::Attach(_) => "attaches an arm",
        Action::Wheels => "starts wheels",
        Action::Drill => "starts a drill",
        Action::Beacon => "plants a beacon",
        Action::Teleport(_) => "teleports",
        Action::Clone => "makes a clone",
    };
    format!("{words}: {action}")
}

fn locate(scene: &Scene, point: Point) -> Square {
    scene.square(point.x as isize, point.y as isize)
}

struct Recorder {
    scene: Scene,
    unwrapped: StyleId,
    drilled: StyleId,
    /// The style of the squares wrapped in each colour.
    wrapped: [StyleId; SERIES.len()],
    /// The sprite for each worker and set of arms that has occurred.
    sprites: HashMap<(usize, Vec<Point>), u32>,
    /// The index in the scene of each action that has occurred.
    actions: HashMap<(Discriminant<Action>, Option<Point>), u32>,
    /// The badge of each booster on the map.
    badges: HashMap<Point, usize>,
    /// What the current turn has changed. Its time and worker are not known until it ends.
    changes: Vec<(Point, Change)>,
    left_to_wrap: Gauge,
    stock: [Gauge; Booster::ALL.len()],
    /// The extra boosters that a partial replay adds to the stock, which are not shown.
    extra_stock: Stock,
    /// Later turns are not recorded.
    last_step: u64,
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
        scene.description = Description::new("Wrappers", GOAL);
        let (wall, unwrapped) =
            (scene.style(Style::wall()), scene.style(Style::floor("unwrapped")));
        let squares = mine.open.chunks(scene.width).rev().flatten();
        scene.squares = squares.map(|&open| if open { unwrapped } else { wall }).collect();
        let drilled = scene.style(Style::square("drilled", DRILLED, '▒'));
        let wrapped = std::array::from_fn(|number| {
            let glyph = char::from(b"._:-'~,"[number]);
            scene.style(Style {
                role: Role::Progress,
                ..Style::square("wrapped", SERIES[number].tint(), glyph)
            })
        });
        let badges = add_badges(&mut scene, mine);
        let mut recorder = Self {
            scene,
            unwrapped,
            drilled,
            wrapped,
            sprites: HashMap::new(),
            actions: HashMap::new(),
            badges,
            changes: Vec::new(),
            left_to_wrap: Gauge::new("Left to wrap"),
            stock: Booster::ALL.map(|booster| {
                Gauge::new(format!("Stock of {} ({})", booster.name(), booster.letter()))
            }),
            extra_stock: Stock::default(),
            last_step: u64::MAX,
        };
        recorder.left_to_wrap.set(0, mine.area() as u32);
        recorder.record_stock(0, &judge::first_stock(mine));
        recorder.add_worker(0, mine.start);
        recorder
    }

    fn conclude(&mut self, result: Result<u64, Fault>) {
        match result {
            Ok(steps) => {
                self.scene.description.outcome =
                    format!("Wraps the mine in {}", counted(steps, "step"));
            }
            Err(Fault::Action { step, number, square, action, cause }) => {
                self.record_refusal(step, number, action);
                let faulty = if let Cause::Wall(wall) = cause { wall } else { square };
                self.scene.mark_fault(locate(&self.scene, faulty), locate(&self.scene, square));
            }
            Err(Fault::Unwrapped { first, .. }) => {
                self.mark_unwrapped();
                self.scene.named_square = Some(locate(&self.scene, first));
            }
        }
    }

    /// Ends the recording in the turn whose action the judge refused.
    fn record_refusal(&mut self, step: u64, number: usize, action: Action) {
        self.record_changes(step as Time, number);
        self.scene.refuse_action(number, describe(action));
    }

    fn replay_partial(&mut self, mine: &Mine, partial: &PartialAnswer) {
        mine.boosters.iter().for_each(|&(booster, _)| self.extra_stock[booster as usize] += 1);
        let worker = partial.broken + 1;
        self.scene.description.detail = match &partial.stop {
            Stop::Reached(step) => {
                self.last_step = *step;
                format!("Worker {worker} reaches this text after step {step}, at the ring.")
            }
            Stop::Fault(fault) => {
                format!("This text is in route {worker}. The replay stops before it: {fault}.")
            }
            Stop::NoWorker => format!("This text is in route {worker}, which no worker takes."),
        };
        judge::replay(&partial.mine, &partial.routes, self).ok();
        if let Stop::Fault(Fault::Action { step, number, action, .. }) = partial.stop {
            self.record_refusal(step, number, action);
        }
        if let Some(pose) = self.scene.actors.get(partial.broken).map(Actor::last_pose) {
            self.scene.mark_fault(pose.square, pose.square);
        }
    }

    fn add_worker(&mut self, time: Time, position: Point) {
        let (number, worker) = (self.scene.actors.len(), Worker::new(position));
        let pose = Pose::new(time, locate(&self.scene, position), self.sprite(number, &worker));
        let mut actor = Actor::new(SERIES[number % SERIES.len()], Trail::Thin, pose);
        actor.gauges = WORKER_GAUGES.map(Gauge::new).into();
        actor.gauges[0].set(time, worker.arms.len() as u32);
        self.scene.actors.push(actor);
    }

    fn sprite(&mut self, number: usize, worker: &Worker) -> u32 {
        *self.sprites.entry((number, worker.arms.clone())).or_insert_with(|| {
            // Styles repeat after this many workers, which keeps labels to two digits.
            let shown = number % (14 * SERIES.len());
            let name =
                if shown < SERIES.len() { format!("worker {}", shown + 1) } else { "".into() };
            let style = Style::disc(name, SERIES[shown % SERIES.len()], shown + 1);
            self.scene.add_sprite(style, worker.arms.iter().map(|arm| (arm.x, -arm.y)).collect())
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
                Change::Collected => {
                    self.scene.badges[self.badges[&point]].collected_at = Some(time)
                }
            }
        }
    }

    fn record_stock(&mut self, time: Time, stock: &Stock) {
        for ((gauge, held), extra_stock) in self.stock.iter_mut().zip(stock).zip(self.extra_stock) {
            gauge.set(time, held.saturating_sub(extra_stock));
        }
    }

    /// Returns the index of `action` in the scene. An action that uses a booster also adds a mark.
    fn record_action(&mut self, action: Action, number: usize, pose: Pose) -> u32 {
        let point = match action {
            Action::Attach(point) | Action::Teleport(point) => Some(point),
            _ => None,
        };
        if let Some(booster) = action.booster().or(point.map(|_| Booster::Teleport)) {
            let style = self.scene.style(booster_style(booster));
            let text = format!("worker {} {}", number + 1, describe(action));
            self.scene.marks.push(Mark { time: pose.time, square: pose.square, style, text });
        }
        let entry = self.actions.entry((discriminant(&action), point));
        *entry.or_insert_with(|| self.scene.add_action(describe(action)))
    }

    /// Whether the current turn has wrapped or collected anything. The judge collects a booster
    /// at the start of the turn after the step onto it, so that step is given the credit.
    fn credit_changes(&mut self, number: usize) -> bool {
        let last = self.scene.actors[number].poses.len() - 1;
        let mut has_gained = false;
        for (point, change) in &self.changes {
            let square = locate(&self.scene, *point);
            let before = &mut self.scene.actors[number].poses[last];
            match change {
                Change::Collected if square == before.square => before.wasted = false,
                Change::Collected | Change::Wrapped => has_gained = true,
                Change::Drilled => {}
            }
        }
        has_gained
    }

    fn mark_unwrapped(&mut self) {
        let squares = (0..).zip(self.scene.squares_at(self.scene.duration));
        self.scene.faults =
            squares.filter(|&(_, style)| style == self.unwrapped).map(|(at, _)| at).collect();
    }

    fn finish(mut self) -> Scene {
        for actor in &mut self.scene.actors {
            let mut waste = Gauge::new("Wasted steps");
            for pose in actor.poses.iter().filter(|pose| pose.wasted) {
                waste.set(pose.time, waste.latest() + 1);
            }
            actor.gauges.push(waste);
        }
        self.scene.gauges.push(self.left_to_wrap);
        self.scene.gauges.extend(self.stock);
        self.scene
    }
}

fn add_badges(scene: &mut Scene, mine: &Mine) -> HashMap<Point, usize> {
    let mut badges = HashMap::new();
    for booster in Booster::ALL {
        let style = booster_style(booster);
        for &(_, point) in mine.boosters.iter().filter(|(found, _)| *found == booster) {
            badges.insert(point, scene.badges.len());
            scene.add_badge(locate(scene, point), style.clone(), 0);
        }
    }
    for &point in &mine.spawn_points {
        scene.add_badge(
            locate(scene, point),
            Style::disc("spawn point", colour::FOREGROUND, 'X'),
            0,
        );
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
        if step > self.last_step {
            return self.changes.clear();
        }
        let (time, square) = (step as Time, locate(&self.scene, worker.position));
        let wasted =
            !self.credit_changes(number) && action.is_some_and(|action| action.booster().is_none());
        self.record_changes(time, number);
        self.record_stock(time, stock);
        let mut pose = Pose { time, square, wasted, ..self.scene.actors[number].last_pose() };
        pose.arrival = Arrival::Walked;
        pose.action = action.map_or(0, |action| self.record_action(action, number, pose));
        match action {
            Some(Action::Clockwise | Action::Anticlockwise | Action::Attach(_)) => {
                pose.sprite = self.sprite(number, worker);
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
        let values = [worker.arms.len() as u32, worker.wheels, worker.drill];
        actor.gauges.iter_mut().zip(values).for_each(|(gauge, value)| gauge.set(time, value));
    }
}
