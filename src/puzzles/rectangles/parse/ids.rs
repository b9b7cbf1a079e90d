//! Boards on one line: Tatham IDs (`3x2:a2b4a`) and puzz.link URLs (`…?shikaku/3/2/g2h4g`).

use super::line::{Line, ONE_BOARD};
use crate::base::ParseError;
use crate::puzzles::rectangles::board::{Board, Cells, check_side};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Tatham,
    /// Tatham's, with a seed for his generator in place of the cells.
    Seed,
    PuzzLink,
}

struct Id<'a> {
    /// What a link calls its puzzle, if that is not this one.
    other_puzzle: Option<&'a str>,
    width: &'a str,
    height: &'a str,
    code: &'a str,
    dialect: Dialect,
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

impl<'a> Id<'a> {
    fn on(line: &Line<'a>) -> Option<Self> {
        let text = line.text.trim();
        let id = Self::puzz_link(text).or_else(|| Self::tatham(text))?;
        (!id.code.contains(char::is_whitespace)).then_some(id)
    }

    /// `NAME[_MODE]/[OPTION/]WIDTH/HEIGHT/CODE`, where an option is such as `v:`.
    fn puzz_link(text: &'a str) -> Option<Self> {
        let start = text.find("shikaku/").or_else(|| text.find("shikaku_")).or_else(|| {
            let (site, query) = text.split_once('?')?;
            let name = query[..query.find('/')?].rfind('&').map_or(0, |at| at + 1);
            (site.contains("puzz.link") || site.contains("pz")).then_some(site.len() + 1 + name)
        })?;
        let (name, mut rest) = text[start..].split_once('/')?;
        while let Some((_, after)) = rest.split_once('/').filter(|(part, _)| !is_number(part)) {
            rest = after;
        }
        let (width, rest) = rest.split_once('/')?;
        let (height, code) = rest.split_once('/').unwrap_or((rest, &rest[rest.len()..]));
        let other_puzzle = name.split('_').next().filter(|&name| name != "shikaku");
        let code = code.trim_end_matches('/');
        is_number(height).then_some(Self {
            other_puzzle,
            width,
            height,
            code,
            dialect: Dialect::PuzzLink,
        })
    }

    /// `[PAGE#]WIDTH[xHEIGHT][eEXPANSION][a]:CODE`. The letters steer only the generator.
    fn tatham(text: &'a str) -> Option<Self> {
        let (page, id) = match text.split_once(".html#") {
            Some((path, id)) => (path.rsplit('/').next(), id),
            None => (
                None,
                text.split_once('#').filter(|(_, id)| id.contains(':')).map_or(text, |it| it.1),
            ),
        };
        let marks = [
            (":", Dialect::Tatham),
            ("%3A", Dialect::Tatham),
            ("#", Dialect::Seed),
            ("%23", Dialect::Seed),
        ];
        let ((parameters, code), dialect) =
            marks.into_iter().find_map(|(mark, dialect)| Some((id.split_once(mark)?, dialect)))?;
        let (width, rest) = split_digits(parameters);
        let (height, options) = rest.strip_prefix('x').map_or((width, rest), split_digits);
        let other_puzzle = page.filter(|page| !page.contains("rect") && !page.contains("shikaku"));
        let expansion = options.strip_suffix('a').unwrap_or(options);
        let is_rectangles = expansion.is_empty()
            || expansion.strip_prefix('e').is_some_and(|factor| factor.parse::<f64>().is_ok());
        let id = Self { other_puzzle, width, height, code: code.trim_start(), dialect };
        // A time of day has the same form as a square's ID.
        let is_meant = page.is_some() || rest.starts_with('x') || id.fills_a_square();
        let is_whole = is_number(width) && is_number(height) && !id.code.is_empty();
        (is_whole && (is_rectangles || other_puzzle.is_some()) && is_meant).then_some(id)
    }

    fn fills_a_square(&self) -> bool {
        let line = Line { number: 1, text: self.code };
        let side = self.width.parse().ok().and_then(|side| check_side(side, "rows").ok());
        side.is_some_and(|side| {
            self.cells(line, side, side).is_ok_and(|board| side > 1 || board.adds_up())
        })
    }

    fn cells(&self, line: Line, width: usize, height: usize) -> Result<Board, ParseError> {
        let expected = format!("expected {} cells for {width} x {height}", width * height);
        let (mut cells, mut code) = (Cells::default(), self.code);
        while !code.is_empty() {
            let offset = line.offset_of(code);
            let error_at = |cause| line.error_at(offset, cause);
            let length = match self.dialect {
                Dialect::Tatham => decode_tatham(code, &mut cells),
                Dialect::PuzzLink => decode_puzz_link(code, &mut cells),
                Dialect::Seed => Err("expected a game ID, found a random seed".into()),
            };
            code = &code[length.map_err(error_at)?..];
            if cells.len() > width * height {
                return Err(error_at(format!("{expected}, found more")));
            }
        }
        let found = cells.len();
        cells.add_blanks(width * height - found);
        let board = cells.into_board(width);
        // puzz.link may leave out the last blanks. A link that has lost its end lacks clues too.
        if found == width * height || self.dialect == Dialect::PuzzLink && board.adds_up() {
            return Ok(board);
        }
        Err(line.error_at_end(format!("{expected}, found {found}")))
    }
}

pub(super) fn another_puzzle(name: &str) -> String {
    format!("expected rectangles (shikaku), found the puzzle {:?}", format!("{name:.30}"))
}

/// The line with the ID. One above a frame or a grid is only its title.
pub(super) fn find(lines: &[Line]) -> Option<usize> {
    let index = lines.iter().position(|line| Id::on(line).is_some())?;
    let rest = &lines[index + 1..];
    (!super::frame::recognises(rest) && !super::numbers::recognises(rest)).then_some(index)
}

/// Whether the last line is only an ID. A note that merely mentions a link is not a board.
pub(super) fn recognises(lines: &[Line]) -> bool {
    let stands_alone = |line: &&Line| !line.text.trim_start().contains(char::is_whitespace);
    lines.last().filter(stands_alone).and_then(Id::on).is_some()
}

pub(super) fn read(lines: &[Line]) -> Result<Board, ParseError> {
    let line = lines[0];
    let id = Id::on(&line).expect("the lines start where an ID was found");
    if let Some(name) = id.other_puzzle {
        return Err(line.error_at(line.offset_of(name), another_puzzle(name)));
    }
    let side = |digits: &str, name| {
        check_side(digits.parse().unwrap_or(usize::MAX), name)
            .map_err(|cause| line.error_at(line.offset_of(digits), cause))
    };
    let (width, height) = (side(id.width, "columns")?, side(id.height, "rows")?);
    let board = id.cells(line, width, height)?;
    match lines.get(1) {
        Some(extra) => Err(extra.error_at(0, ONE_BOARD)),
        None => Ok(board),
    }
}

/// Reads the cells at the start of a code, and gives their length in bytes.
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
