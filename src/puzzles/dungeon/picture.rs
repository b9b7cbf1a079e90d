//! A dungeon under a row of sky, with the route that the judge walked and the rising water.

use super::judge::{self, Place};
use super::map::{DIRECTIONS, DOWN, Dungeon, EAST, Room, UP, WEST};
use crate::scene::{
    Actor, CLOSED, Colour, Description, ENTRY_ONLY, Gauge, Mark, OPEN, Pose, Scene, Sides, Style,
    Trail, colour,
};
use crate::solve::Score;

const GOAL: &str = "Reach the surface as early as possible, while water rises from below.";
const SIDE_NAMES: [&str; 3] = ["no passage", "one-way passage", "time to leave by that side"];
const WATER: Colour = Colour::new(0x9CCFF0, 0x1F5F94);

pub(super) fn scene(dungeon: &Dungeon, answer: Option<&str>) -> Scene {
    let mut scene = Scene::new(dungeon.width, dungeon.levels + 1, "time");
    scene.numbering.pattern = "level {y}, column {x}";
    scene.numbering.first = (0, -1);
    scene.numbering.top = Some("surface, column {x}");
    scene.description = Description { side_names: SIDE_NAMES, ..Description::new("Dungeon", GOAL) };
    let surface = scene.style(Style::square("surface", colour::GREEN.tint(), '"'));
    scene.squares = vec![scene.style(Style::floor("dry room")); dungeon.width * scene.height];
    scene.squares[..dungeon.width].fill(surface);
    let ceiling = |column| sides(dungeon, Room { level: 0, column })[UP];
    let sky = |column| [OPEN, if ceiling(column) == CLOSED { CLOSED } else { OPEN }, OPEN, OPEN];
    scene.sides = (0..dungeon.width).map(sky).collect();
    for level in 0..dungeon.levels {
        scene.sides.extend((0..dungeon.width).map(|column| sides(dungeon, Room { level, column })));
    }
    let locate = |place| match place {
        Place::Room(room) => ((room.level + 1) * dungeon.width + room.column) as u32,
        Place::Surface { column } => column as u32,
    };
    let start = locate(Place::Room(dungeon.start));
    scene.add_badge(start, Style::disc("start", colour::YELLOW, 'S'), 0);
    let Some(answer) = answer else { return scene };

    let sprite = scene.add_sprite(Style::disc("route", colour::VERMILION, '@'), Vec::new());
    let mut walker = Actor::new(colour::VERMILION, Trail::Thick, Pose::new(0, start, sprite));
    scene.actions = DIRECTIONS.map(|(name, letter)| format!("goes {name}: {letter}")).into();
    let mut steps = Gauge::new("Steps taken");
    // The judge's message names the room that the refused step leaves.
    let mut named = None;
    let verdict = judge::judge(dungeon, answer, |step| {
        if step.is_refused {
            let known = step.direction.map(|direction| scene.actions[direction].clone());
            scene.refuse_action(0, known.unwrap_or_else(|| format!("{:?}", step.letter)));
            named = Some(walker.last_pose().square);
        }
        if let (Some(direction), Some((place, time))) = (step.direction, step.arrival) {
            let pose = Pose::new(time, locate(place), sprite);
            walker.poses.push(Pose { action: direction as u32, ..pose });
            steps.set(time, steps.latest() + 1);
        }
    });
    let last = walker.last_pose();
    scene.duration = if verdict == Ok(Score::Impossible) { dungeon.full_at(0) } else { last.time };
    scene.gauges.extend((steps.latest() > 0).then_some(steps));
    match verdict {
        Ok(Score::Cost(time)) => scene.description.outcome = format!("Escapes at time {time}"),
        Ok(_) => {
            scene.description.outcome = "Impossible: there is no escape".into();
            scene.description.detail = why_trapped(dungeon).into();
        }
        Err(_) => scene.mark_fault(last.square, named.unwrap_or(last.square)),
    }
    scene.actors.push(walker);
    flood(dungeon, &mut scene);
    scene
}

fn why_trapped(dungeon: &Dungeon) -> &'static str {
    let mut visited = vec![false; dungeon.levels * dungeon.width];
    let mut pending = vec![Place::Room(dungeon.start)];
    while let Some(place) = pending.pop() {
        let Place::Room(room) = place else {
            return "Passages lead to the surface, but the water cuts off every route.";
        };
        if !std::mem::replace(&mut visited[room.level * dungeon.width + room.column], true) {
            let ways = (0..4).flat_map(|direction| judge::follow(dungeon, room, direction));
            pending.extend(ways.map(|(next, _)| next));
        }
    }
    "No passages lead from the start to the surface, even without the water."
}

fn sides(dungeon: &Dungeon, room: Room) -> Sides {
    let Room { level, column } = room;
    let beyond = [
        (level.wrapping_sub(1), column, DOWN),
        (level + 1, column, UP),
        (level, column + 1, WEST),
        (level, column.wrapping_sub(1), EAST),
    ];
    // A task's grids come in the order of a square's sides.
    std::array::from_fn(|direction| {
        let (level, column, back) = beyond[direction];
        let is_room = level < dungeon.levels && column < dungeon.width;
        match judge::follow(dungeon, room, direction) {
            Ok((_, delay)) => b'0' + delay as u8,
            Err(_) if is_room && dungeon.passage(Room { level, column }, back).is_some() => {
                ENTRY_ONLY
            }
            Err(_) => CLOSED,
        }
    })
}

fn flood(dungeon: &Dungeon, scene: &mut Scene) {
    let water = scene.style(Style::square("water", WATER, '~'));
    let mut flooded = Gauge::new("Levels under water");
    for level in (0..dungeon.levels).rev() {
        let time = dungeon.full_at(level);
        if time > scene.duration {
            break;
        }
        flooded.set(time, flooded.latest() + 1);
        let square = ((level + 1) * dungeon.width) as u32;
        scene.marks.push(Mark {
            time,
            square,
            style: water,
            text: format!("level {level} floods"),
        });
        for column in 0..dungeon.width {
            scene.paint(time, ((level + 1) * dungeon.width + column) as u32, water);
        }
    }
    scene.gauges.push(flooded);
}
