//! A board's clues, and the rectangles that the judge found in the answer.

use std::mem::replace;

use super::board::Board;
use super::judge::inspect;
use crate::scene::colour::SERIES;
use crate::scene::{CLOSED, Description, OPEN, Scene, Square, Style};
use crate::solve::{Count, Score};

const GOAL: &str = "Cut the board into rectangles that each hold one clue, equal to their area, \
                    and count the ways to do so.";

pub(super) fn scene(board: &Board, answer: Option<&str>) -> Scene {
    let mut scene = Scene::new(board.width, board.height, "rectangle");
    scene.numbering.pattern = "row {y}, column {x}";
    scene.numbering.first = (1, 1);
    scene.description =
        Description { side_names: ["border", "", ""], ..Description::new("Rectangles", GOAL) };
    let index = |(x, y): (usize, usize)| y * board.width + x;
    let with_clue = |style: Style, (x, y)| match board.clue(x, y) {
        Some(area) => Style { name: "clue: its rectangle's area".into(), ..style.labelled(area) },
        None => style,
    };
    let cells = board.whole().cells();
    scene.squares = cells.map(|cell| scene.style(with_clue(Style::floor(""), cell))).collect();

    let mut owners = vec![None; board.cells.len()];
    if let Some(answer) = answer {
        let inspection = inspect(board, answer);
        let mut hues = Vec::new();
        for rectangle in inspection.rectangles {
            let around = rectangle.cells().flat_map(|cell| neighbours(board, cell)).flatten();
            let taken: Vec<usize> =
                around.filter_map(|at| owners[at]).map(|owner| hues[owner]).collect();
            let mut in_turn = (0..SERIES.len()).map(|hue| (hue + hues.len()) % SERIES.len());
            let hue = in_turn.find(|hue| !taken.contains(hue)).unwrap_or(0);
            scene.duration += 1;
            for cell in rectangle.cells() {
                owners[index(cell)] = Some(hues.len());
                let style = scene
                    .style(with_clue(Style::square("rectangle", SERIES[hue].tint(), ' '), cell));
                scene.paint(scene.duration, index(cell) as Square, style);
            }
            hues.push(hue);
        }
        scene.description.why_unconfirmed = inspection.why_unconfirmed;
        scene.faults = inspection.offending.into_iter().map(|cell| index(cell) as Square).collect();
        scene.named_square = scene.faults.first().copied();
        if let Ok(Score::Count(count)) = &inspection.verdict {
            describe_count(board, count, &mut scene);
        }
    }
    let from = |owner: &Option<usize>| owner.map_or(scene.duration, |owner| owner as u32 + 1);
    scene.sides_from = owners.iter().map(from).collect();
    let sides = |cell| {
        let is_joined = |other: usize| owners[other] == owners[index(cell)];
        neighbours(board, cell)
            .map(|other| if other.is_some_and(is_joined) { OPEN } else { CLOSED })
    };
    scene.sides = board.whole().cells().map(sides).collect();
    scene
}

fn describe_count(board: &Board, count: &Count, scene: &mut Scene) {
    let (bound, ways) = match count {
        Count::Exact(ways) => ("Exactly", ways),
        Count::AtLeast(ways) => ("At least", ways),
    };
    let is_impossible = matches!(count, Count::Exact(ways) if ways.bits() == 0);
    scene.description.outcome = match ways.bits() {
        _ if is_impossible => "Impossible: no way to cut this board".into(),
        1 => format!("{bound} 1 way to cut this board"),
        _ => format!("{bound} {ways} ways to cut this board"),
    };
    let (clues, area) = (board.clues_in(board.whole()).sum::<usize>(), board.whole().area());
    let has_drawing = scene.duration > 0;
    if clues != area {
        scene.description.detail =
            format!("The clues add up to {clues}, but the board's area is {area}.");
    } else if is_impossible {
        scene.description.detail = "The clues add up, but their rectangles cannot all fit.".into();
    } else if !has_drawing {
        scene.description.detail = "The answer is a count, so it draws no rectangles.".into();
    }
    let description = &mut scene.description;
    if let Some(reason) = description.why_unconfirmed {
        let claim = description.outcome.trim_start_matches("Impossible: ").to_lowercase();
        let checked = if has_drawing { "drawing is valid" } else { "answer is well formed" };
        description.if_trusted = Some((
            replace(&mut description.outcome, format!("Unconfirmed claim: {claim}")),
            replace(&mut description.detail, format!("The {checked}, but {reason}.")),
        ));
    }
}

/// The index of the cell beyond each side of this one.
fn neighbours(board: &Board, (x, y): (usize, usize)) -> [Option<usize>; 4] {
    [(x, y.wrapping_sub(1)), (x, y + 1), (x + 1, y), (x.wrapping_sub(1), y)]
        .map(|(x, y)| (x < board.width && y < board.height).then(|| y * board.width + x))
}
