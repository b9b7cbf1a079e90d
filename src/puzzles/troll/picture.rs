//! The stacks as the judge's engine changed them, with fog over what the troll has not seen.

use super::game::Game;
use super::judge::replay;
use super::map::{Map, Square};
use super::rules::{GOLD_LEVEL, SIDE};
use super::senses::Tile;
use crate::scene::{Actor, Colour, Gauge, Pose, Scene, Style, Time, Trail, colour};

const FOG: Colour = Colour::new(0x8E96A3, 0x14181E);
const LOWEST_STACK: Colour = Colour::new(0xF3D9A8, 0x8A6A3C);
const HIGHEST_STACK: Colour = Colour::new(0x7A3B0A, 0xFFE2B8);

pub(super) fn scene(map: &Map, answer: Option<&str>) -> Scene {
    let mut scene = Scene::new(SIDE, SIDE, "turn");
    // Without an answer there is no game, and so no fog.
    let mut seen = [answer.is_none(); SIDE * SIDE];
    let tiles = Square::all().map(|square| map.board[square]);
    scene.squares = tiles.map(|tile| scene.style(style(tile, answer.is_none()))).collect();
    let mut shown = scene.squares.clone();
    let figures = [("troll", colour::BLUE, "@"), ("carrying a block", colour::GREEN, "&")].map(
        |(name, colour, label)| scene.add_figure(Style::disc(name, colour, label), Vec::new()),
    );
    let start = Pose::new(0, index(map.start) as u32, figures[0]);
    let mut troll = Actor::new(colour::SKY, Trail::Faint, start);
    let mut gauges = ["Level", "Blocks in hand", "Squares seen"].map(Gauge::new);

    let verdict = replay(map, answer.unwrap_or_default(), |game: &Game| {
        let (time, here) = (game.turns() as Time, game.troll());
        for square in here.neighbours().into_iter().chain([here]) {
            seen[index(square)] = true;
            let style = scene.style(style(game.board()[square], true));
            if std::mem::replace(&mut shown[index(square)], style) != style {
                scene.paint(time, index(square) as u32, style);
            }
        }
        let carrying = game.is_carrying();
        troll.poses.push(Pose::new(time, index(here) as u32, figures[usize::from(carrying)]));
        let squares_seen = seen.iter().filter(|&&seen| seen).count() as u32;
        let values = [game.board()[here].level(), carrying.into(), squares_seen];
        gauges.iter_mut().zip(values).for_each(|(gauge, value)| gauge.set(time, value));
        scene.duration = time;
    });
    if answer.is_some() {
        scene.faults.extend(verdict.is_err().then_some(troll.last_pose().square));
        scene.gauges = gauges.into();
    }
    scene.actors.push(troll);
    scene
}

fn index(square: Square) -> usize {
    square.y * SIDE + square.x
}

fn style(tile: Tile, is_seen: bool) -> Style {
    let clear = match tile {
        Tile::Wall => Style::wall(),
        Tile::Gold => Style::ground("gold", colour::YELLOW, ' ').labelled('G'),
        Tile::Stack(0) => Style::floor("seen"),
        Tile::Stack(height) => {
            let share = (height.min(GOLD_LEVEL) - 1) as f32 / (GOLD_LEVEL - 1) as f32;
            let colour = LOWEST_STACK.towards(HIGHEST_STACK, share);
            Style::ground("stack and its height", colour, ' ').labelled(height)
        }
    };
    if is_seen {
        return clear;
    }
    let (name, glyph) = match tile {
        Tile::Stack(0) => ("not seen", '░'),
        Tile::Wall => ("", '▓'),
        _ => ("", '░'),
    };
    Style { name: name.into(), colour: clear.colour.towards(FOG, 0.55), glyph, ..clear }
}
