//! puzz.link's saved file: `pzprv3`, the puzzle's name, the rows, the columns, the clues, and then
//! the borders that the player has drawn.

use super::ids::another_puzzle;
use super::line::{Line, ONE_BOARD};
use crate::base::ParseError;
use crate::puzzles::rectangles::board::{Board, Cells, check_side};

fn is_heading(line: &Line) -> bool {
    line.text.trim_start().starts_with("pzprv3")
}

pub(super) fn recognises(lines: &[Line]) -> bool {
    lines.iter().any(|line| is_heading(line) && !line.text.trim_start().contains(' '))
}

pub(super) fn read(lines: &[Line]) -> Result<Board, ParseError> {
    let mut rest = lines.iter().skip_while(|line| !is_heading(line)).skip(1);
    let last = lines[lines.len() - 1];
    let mut next =
        |what: &str| rest.next().ok_or_else(|| last.error_at_end(format!("expected {what}")));
    let name = next("the puzzle's name")?;
    if name.text.trim_start() != "shikaku" {
        return Err(name.error_at(0, another_puzzle(name.text.trim_start())));
    }
    let mut side = |name| {
        let line = next(&format!("the number of {name}"))?;
        check_side(line.text.trim_start().parse().unwrap_or(0), name)
            .map_err(|it| line.error_at(0, it))
    };
    let (height, width) = (side("rows")?, side("columns")?);
    let mut cells = Cells::default();
    for row in 1..=height {
        let line = next(&format!("{height} rows of clues"))?;
        for field in line.text.split_whitespace().take(width + 1) {
            let added = match field {
                "." => {
                    cells.add_blanks(1);
                    Ok(())
                }
                "-" => Err("expected a clue, found '-': unknown areas are not supported".into()),
                digits => cells.add_clue(digits, 10),
            };
            added.map_err(|cause| line.error_at(line.offset_of(field), cause))?;
        }
        if cells.len() != row * width {
            return Err(line.error_at_end(format!("expected {width} cells")));
        }
    }
    match rest.find(|line| is_heading(line)) {
        Some(second) => Err(second.error_at(0, ONE_BOARD)),
        None => Ok(cells.into_board(width)),
    }
}
