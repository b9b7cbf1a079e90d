//! A board's clues, and the rectangles that the judge found in the answer.

use super::board::Board;
use super::judge::inspect;
use crate::scene::colour::SERIES;
use crate::scene::{CLOSED, OPEN, Scene, Square, Style};

pub(super) fn scene(board: &Board, answer: Option<&str>) -> Scene {
    let mut scene = Scene::new(board.width, board.height, "rectangle");
    scene.numbering.pattern = "row {y}, column {x}";
    scene.numbering.first = (1, 1);
    let index = |(x, y): (usize, usize)| y * board.width + x;
    let with_clue = |style: Style, (x, y)| match board.clue(x, y) {
        Some(area) => style.labelled(area),
        None => style,
    };
    let cells = board.whole().cells();
    scene.squares = cells.map(|cell| scene.style(with_clue(Style::floor(""), cell))).collect();

    let mut owners = vec![None; board.cells.len()];
    if let Some(inspection) = answer.map(|answer| inspect(board, answer)) {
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
                let style =
                    scene.style(with_clue(Style::ground("", SERIES[hue].tint(), ' '), cell));
                scene.paint(scene.duration, index(cell) as Square, style);
            }
            hues.push(hue);
        }
        scene.faults = inspection.offending.into_iter().map(|cell| index(cell) as Square).collect();
    }
    let sides = |cell| {
        let is_joined = |other: usize| owners[other] == owners[index(cell)];
        neighbours(board, cell)
            .map(|other| if other.is_some_and(is_joined) { OPEN } else { CLOSED })
    };
    scene.sides = board.whole().cells().map(sides).collect();
    scene
}

/// The index of the cell beyond each side of this one.
fn neighbours(board: &Board, (x, y): (usize, usize)) -> [Option<usize>; 4] {
    [(x, y.wrapping_sub(1)), (x, y + 1), (x + 1, y), (x.wrapping_sub(1), y)]
        .map(|(x, y)| (x < board.width && y < board.height).then(|| y * board.width + x))
}
