//! The squares to include and to exclude, on the mine that the judge read from the answer.

use super::conditions::{BOOSTERS, Conditions};
use super::geometry::{Area, Point};
use super::judge::{Inspection, inspect};
use crate::scene::{Description, Scene, Style, colour, counted};

const GOAL: &str = "Draw a mine of the given size, vertices and boosters, \
                    with every + inside it and every - outside.";
/// The picture grows by at most this many squares on each side to show what lies off the mine.
const MAX_MARGIN: i32 = 100;
/// The colour of each of [`BOOSTERS`].
const BOOSTER_COLOURS: [colour::Colour; 6] =
    [colour::YELLOW, colour::ORANGE, colour::SKY, colour::VIOLET, colour::PINK, colour::MUTED];

pub(super) fn scene(conditions: &Conditions, answer: Option<&str>) -> Scene {
    let inspection = answer.map(|answer| inspect(conditions, answer)).unwrap_or_default();
    let frame = frame(conditions, &inspection);
    let mut scene = Scene::new(frame.width(), frame.height(), "step");
    scene.numbering.first = (frame.start.x, frame.start.y);
    scene.numbering.upwards = true;
    scene.description = Description::new("Block puzzle", GOAL);
    scene.description.detail = describe(conditions);
    paint_mine(&mut scene, frame, &inspection);

    let locate = |scene: &Scene, square: Point| {
        let Point { x, y } = square.plus(-frame.start.x, -frame.start.y);
        frame.contains(square).then(|| scene.square(x as isize, y as isize))
    };
    for (point, style) in badges(conditions, &inspection) {
        if let Some(square) = locate(&scene, point) {
            scene.add_badge(square, style, 0);
        }
    }
    if let Some(fault) = &inspection.fault {
        scene.faults = fault.squares.iter().filter_map(|&it| locate(&scene, it)).collect();
        scene.named_square = fault.squares.first().and_then(|&square| locate(&scene, square));
    } else if let Some(mine) = &inspection.mine {
        let vertices = mine.outline.len();
        scene.description.outcome = format!("Meets the conditions with {vertices} vertices");
    }
    scene
}

/// The squares to draw: the mine, or else the window, and the listed and faulty squares near it.
fn frame(conditions: &Conditions, inspection: &Inspection) -> Area {
    let bounds = inspection.interior.as_ref().map(|interior| interior.bounds);
    let core = bounds.unwrap_or_else(|| conditions.lowest_window());
    let faulty = inspection.fault.iter().flat_map(|fault| &fault.squares);
    let squares = conditions.included.iter().chain(&conditions.excluded).chain(faulty).copied();
    let (window, limit) = (conditions.lowest_window(), core.padded(MAX_MARGIN));
    // A mine that is far too small is shown within the whole window.
    let is_in_window = window.contains(core.start);
    let is_near =
        |&square: &Point| limit.contains(square) || is_in_window && window.contains(square);
    squares.filter(is_near).fold(core, Area::including)
}

fn paint_mine(scene: &mut Scene, frame: Area, inspection: &Inspection) {
    let Some(interior) = &inspection.interior else {
        scene.squares = vec![scene.style(Style::floor("")); frame.square_count()];
        return;
    };
    let styles = [Style::wall(), Style::floor("mine")].map(|style| scene.style(style));
    for y in (frame.start.y..frame.end.y).rev() {
        let row = (frame.start.x..frame.end.x).map(|x| interior.contains(Point::new(x, y)));
        scene.squares.extend(row.map(|inside| styles[usize::from(inside)]));
    }
}

/// The discs to draw, with the listed squares last so that nothing hides them.
fn badges(conditions: &Conditions, inspection: &Inspection) -> Vec<(Point, Style)> {
    let mut badges = Vec::new();
    if let Some(mine) = &inspection.mine {
        // An answer may list any number of boosters, but no more than this can be valid.
        for &(booster, square) in mine.boosters.iter().take(conditions.size * conditions.size) {
            let (letter, name) = BOOSTERS[booster];
            badges.push((square, Style::disc(name, BOOSTER_COLOURS[booster], letter)));
        }
        badges.push((mine.start, Style::disc("start", colour::BLUE, 'S')));
    }
    let include = Style::disc("to include", colour::GREEN, '+');
    let exclude = Style::disc("to exclude", colour::VERMILION, '-');
    badges.extend(conditions.included.iter().map(|&square| (square, include.clone())));
    badges.extend(conditions.excluded.iter().map(|&square| (square, exclude.clone())));
    badges
}

/// The conditions that the picture cannot show.
fn describe(conditions: &Conditions) -> String {
    let Conditions { size, min_vertices, max_vertices, .. } = conditions;
    format!(
        "Asked for: a longer side of {} to {size}, an area of at least {}, \
         {min_vertices} to {max_vertices} vertices and {}.",
        conditions.min_extent(),
        conditions.min_area(),
        counted(conditions.booster_count() as u64, "booster"),
    )
}
