//! The stacks as the judge's engine changed them, with fog over what the troll has not seen.

use super::game::Game;
use super::judge::{Event, replay};
use super::map::{Map, Square};
use super::rules::{BLOCKS_NEEDED, GOLD_LEVEL, SIDE, STEPS};
use super::senses::{Action, Tile};
use crate::scene::{
    Actor, Colour, Description, Gauge, Mark, Pose, Scene, Style, Time, Trail, colour, counted,
};
use crate::solve::Score;

const GOAL: &str = "Find the gold on its tower, and stack blocks into a staircase up to it, \
                    in the fewest turns.";
const FOG: Colour = Colour::new(0x8E96A3, 0x14181E);
/// In the dark theme the fog is nearly the colour of a wall, so a wall in it needs its own hue.
const WALL_IN_FOG: Colour = Colour::new(0x68707D, 0x4B3A6B);
/// In the order of [`Action::ALL`].
const ACTIONS: [&str; 6] =
    ["goes left", "goes up", "goes right", "goes down", "picks up a block", "drops a block"];
/// The replay lists a limited number of marks, and refusals must leave room for the gold's.
const MAX_REFUSAL_MARKS: usize = 1000;
const LOWEST_STACK: Colour = Colour::new(0xF3D9A8, 0x8A6A3C);
const HIGHEST_STACK: Colour = Colour::new(0x7A3B0A, 0xFFE2B8);

pub(super) fn scene(map: &Map, answer: Option<&str>) -> Scene {
    let mut scene = Scene::new(SIDE, SIDE, "turn");
    scene.description = Description::new("Troll", GOAL);
    let verdict = answer.map(|answer| replay(map, answer, |_, _| {}));
    // Where no game is played, there is no fog.
    let is_clear = matches!(verdict, None | Some(Ok(Score::Impossible)));
    let mut seen = [is_clear; SIDE * SIDE];
    let tiles = Square::all().map(|square| map.board[square]);
    scene.squares = tiles.map(|tile| scene.style(style(tile, is_clear))).collect();
    let mut shown = scene.squares.clone();
    let sprites = [("troll", colour::BLUE, "@"), ("carrying a block", colour::GREEN, "&")].map(
        |(name, colour, label)| scene.add_sprite(Style::disc(name, colour, label), Vec::new()),
    );
    let start = Pose::new(0, index(map.start) as u32, sprites[0]);
    let mut troll = Actor::new(colour::SKY, Trail::Thin, start);
    let mut gauges = ["Level", "Blocks in hand", "Squares seen"].map(Gauge::new);

    scene.actions = ACTIONS.map(String::from).into();

    let mut refusals = Gauge::new("Refused actions");
    let watch = |game: &Game, event: Event| {
        let (time, here) = (game.turns() as Time, game.troll());
        if let Event::Refused(action) = event {
            let text = ACTIONS[action_index(action)];
            refusals.set(time, refusals.latest() + 1);
            mark_refusal(&mut scene, troll.last_pose(), text);
            return scene.refuse_action(0, text);
        }
        // The game goes on after a refused action, so only a final one ends the recording.
        scene.refused = None;
        for square in here.neighbours().into_iter().chain([here]) {
            let style = scene.style(style(game.board()[square], true));
            if !std::mem::replace(&mut seen[index(square)], true) && square == map.gold {
                let text = "the troll sees the gold".into();
                scene.marks.push(Mark { time, square: index(square) as u32, style, text });
            }
            if std::mem::replace(&mut shown[index(square)], style) != style {
                scene.paint(time, index(square) as u32, style);
            }
        }
        let carrying = game.is_carrying();
        let pose = Pose::new(time, index(here) as u32, sprites[usize::from(carrying)]);
        if let Event::Played(action) = event {
            troll.poses.push(Pose { action: action_index(action) as u32, ..pose });
        }
        let squares_seen = seen.iter().filter(|&&seen| seen).count() as u32;
        let values = [game.board()[here].level(), carrying.into(), squares_seen];
        gauges.iter_mut().zip(values).for_each(|(gauge, value)| gauge.set(time, value));
        scene.duration = time;
    };
    replay(map, answer.unwrap_or_default(), watch).ok();
    match verdict {
        Some(Ok(Score::Cost(turns))) => {
            scene.description.outcome = format!("Reaches the gold in {}", counted(turns, "turn"));
        }
        Some(Ok(_)) => {
            scene.description.outcome = "Impossible: the gold cannot be reached".into();
            scene.description.detail = why_impossible(map);
        }
        Some(Err(_)) => scene.mark_fault(troll.last_pose().square, troll.last_pose().square),
        None => {}
    }
    if !is_clear {
        scene.gauges = gauges.into();
        scene.gauges.extend((refusals.latest() > 0).then_some(refusals));
    }
    scene.actors.push(troll);
    scene
}

fn action_index(action: Action) -> usize {
    Action::ALL.iter().position(|&known| known == action).expect("every action is listed")
}

/// Adds a mark for the first refused action after a turn.
fn mark_refusal(scene: &mut Scene, pose: Pose, text: &str) {
    let style = scene.style(Style::disc("", colour::FAULT, ""));
    let is_marked =
        scene.marks.last().is_some_and(|last| (last.time, last.style) == (pose.time, style));
    if !is_marked && scene.marks.len() < MAX_REFUSAL_MARKS {
        let text = format!("✗ {text} (refused)");
        scene.marks.push(Mark { time: pose.time, square: pose.square, style, text });
    }
}

/// Explains why the map cannot be won. This is recomputed, because the judge does not check the
/// reason that an answer gives.
fn why_impossible(map: &Map) -> String {
    let region = map.board.region(map.start);
    let blocks = region.iter().filter(|&&square| map.board[square] == Tile::BLOCK).count();
    if blocks < BLOCKS_NEEDED {
        format!("The troll can reach only {blocks} of the {BLOCKS_NEEDED} blocks that it needs.")
    } else if !map.gold.neighbours().iter().any(|square| region.contains(square)) {
        "Walls separate the troll from the gold.".into()
    } else {
        format!("There is no room beside the gold for a staircase of {STEPS} steps.")
    }
}

fn index(square: Square) -> usize {
    square.y * SIDE + square.x
}

fn style(tile: Tile, is_seen: bool) -> Style {
    let clear = match tile {
        Tile::Wall => Style::wall(),
        Tile::Gold => Style::square("gold", colour::YELLOW, ' ').labelled('G'),
        Tile::Stack(0) => Style::floor("ground"),
        Tile::Stack(height) => {
            let share = (height.min(GOLD_LEVEL) - 1) as f32 / (GOLD_LEVEL - 1) as f32;
            let colour = LOWEST_STACK.mixed_with(HIGHEST_STACK, share);
            Style::square("stack and its height", colour, ' ').labelled(height)
        }
    };
    if is_seen {
        return clear;
    }
    let (name, glyph) = match tile {
        Tile::Stack(0) => ("ground, not seen", '░'),
        Tile::Wall => ("wall, not seen", '▓'),
        Tile::Gold => ("gold, not seen", '░'),
        Tile::Stack(_) => ("block, not seen", '░'),
    };
    let colour = if tile == Tile::Wall { WALL_IN_FOG } else { clear.colour.mixed_with(FOG, 0.55) };
    Style { name: name.into(), colour, glyph, ..clear }
}
