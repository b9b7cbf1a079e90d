//! Boards on one line: Tatham IDs (`3x2:a2b4a`) and puzz.link URLs (`…?shikaku/3/2/g2h4g`).

use super::Line;
use crate::base::ParseError;
use crate::puzzles::rectangles::board::{Board, Cells, check_side};

/// Reads the cells at the start of a code, and gives their length in bytes.
type Decoder = fn(&str, &mut Cells) -> Result<usize, String>;

struct Id<'a> {
    width: &'a str,
    height: &'a str,
    code: &'a str,
    decode: Decoder,
}

impl<'a> Id<'a> {
    fn on(line: &Line<'a>) -> Option<Self> {
        let text = line.text.trim_start();
        let id = if let Some((_, path)) = text.split_once("shikaku/") {
            let (width, rest) = path.split_once('/')?;
            let (height, code) = rest.split_once('/')?;
            Self { width, height, code: code.trim_end_matches('/'), decode: decode_puzz_link }
        } else {
            // Tatham's web pages link to a board by putting its ID after a '#'.
            let (size, code) = text.rsplit('#').next()?.split_once(':')?;
            let (width, height) = size.split_once('x')?;
            Self { width, height, code: code.trim_start(), decode: decode_tatham }
        };
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
        let is_code = !id.code.is_empty() && !id.code.contains(char::is_whitespace);
        (is_number(id.width) && is_number(id.height) && is_code).then_some(id)
    }
}

/// The line with the ID. One above a frame or a grid is only its title.
pub(super) fn find(lines: &[Line]) -> Option<usize> {
    let index = lines.iter().position(|line| Id::on(line).is_some())?;
    let rest = &lines[index + 1..];
    (!super::frame::recognises(rest) && !super::numbers::recognises(rest)).then_some(index)
}

/// A note that mentions a link in passing is no board.
pub(super) fn recognises(lines: &[Line]) -> bool {
    let stands_alone = |line: &&Line| !line.text.trim_start().contains(char::is_whitespace);
    lines.last().filter(stands_alone).and_then(Id::on).is_some()
}

pub(super) fn read(lines: &[Line]) -> Result<Board, ParseError> {
    let line = lines[0];
    let id = Id::on(&line).expect("the lines start where an ID was found");
    let side = |digits: &str, name| {
        check_side(digits.parse().unwrap_or(usize::MAX), name)
            .map_err(|cause| line.fault(line.offset_of(digits), cause))
    };
    let (width, height) = (side(id.width, "columns")?, side(id.height, "rows")?);
    let expected = format!("expected {} cells for {width} x {height}", width * height);

    let mut cells = Cells::default();
    let mut code = id.code;
    while !code.is_empty() {
        let fault = |cause| line.fault(line.offset_of(code), cause);
        let length = (id.decode)(code, &mut cells).map_err(fault)?;
        if cells.len() > width * height {
            return Err(fault(format!("{expected}, found more")));
        }
        code = &code[length..];
    }
    if cells.len() < width * height {
        return Err(line.cut_short(format!("{expected}, found {}", cells.len())));
    }
    match lines.get(1) {
        Some(extra) => Err(extra.fault(0, "expected one board in a file, and nothing below it")),
        None => Ok(cells.into_board(width)),
    }
}

fn decode_tatham(code: &str, cells: &mut Cells) -> Result<usize, String> {
    let digits = code.bytes().take_while(u8::is_ascii_digit).count();
    match code.as_bytes()[0] {
        b'0'..=b'9' => cells.add_clue(&code[..digits], 10)?,
        run @ b'a'..=b'z' => cells.add_blanks(usize::from(run - b'a') + 1),
        b'_' => {}
        _ => return Err("expected a clue, a letter from 'a' to 'z' or '_'".into()),
    }
    Ok(digits.max(1))
}

fn decode_puzz_link(code: &str, cells: &mut Cells) -> Result<usize, String> {
    match code.as_bytes()[0] {
        b'0'..=b'9' | b'a'..=b'f' => cells.add_clue(&code[..1], 16)?,
        run @ b'g'..=b'z' => cells.add_blanks(usize::from(run - b'g') + 1),
        b'-' => {
            cells.add_clue(code.get(1..3).ok_or("expected two hex digits after '-'")?, 16)?;
            return Ok(3);
        }
        b'.' => return Err("expected a clue, found '.': unknown areas are not supported".into()),
        _ => return Err("expected a hex digit, a letter from 'g' to 'z' or '-'".into()),
    }
    Ok(1)
}
