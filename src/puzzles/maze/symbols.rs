//! Mazes that are written with other symbols than the usual ones.
//!
//! Other walls and marks are translated to the usual symbols, so one reader serves them all.
//! Walls that are drawn as lines are only recognised, so that the error can name the cause.

use super::rows::{self, Square};

/// Other pairs of start and goal, in the order in which they are tried.
const OTHER_MARKS: [(char, char); 11] = [
    ('A', 'B'),
    ('S', 'F'),
    ('S', 'T'),
    ('S', 'D'),
    ('S', 'X'),
    ('S', 'Z'),
    ('s', 'e'),
    ('s', 'g'),
    ('s', 't'),
    ('s', 'f'),
    ('s', 'x'),
];
/// Other symbols for a wall. Digits are left out, because 0 and 1 are used both ways round.
const OTHER_WALLS: [char; 10] = ['*', 'X', 'x', '%', '@', 'W', '▓', '▒', '░', '⬛'];
/// With fewer rows, a text is more likely a note with headings than a maze.
const MIN_ROWS: usize = 3;

/// A text whose symbols were replaced by the usual ones. Every character keeps its byte offset.
pub(super) struct Translation {
    pub(super) text: String,
    has_other_walls: bool,
}

impl Translation {
    /// Whether a `.txt` file with this translation is meant as a maze, even as a broken one.
    pub(super) fn looks_like_maze(&self) -> bool {
        let rows = || self.text.lines().filter(|line| rows::is_row(line));
        let count = |wanted| rows().flat_map(rows::squares).filter(|&it| it == wanted).count();
        // Notes often have a heading in a frame of asterisks, so other walls need more evidence.
        let has_one_of_each = || count(Square::Start) == 1 && count(Square::Goal) == 1;
        rows().count() >= MIN_ROWS
            && count(Square::Wall) > 0
            && (!self.has_other_walls || has_one_of_each())
    }
}

/// The translations to try when the usual symbols make no maze, the likeliest first.
pub(super) fn translations(text: &str) -> impl Iterator<Item = Translation> {
    let with_other_walls = translate_walls(text).into_iter().flat_map(|text| {
        let marks = translate_marks(text.clone());
        std::iter::once(text).chain(marks).map(|text| Translation { text, has_other_walls: true })
    });
    let with_usual_walls = text.contains(['■', '█', '#', '.']).then(|| text.to_owned());
    let with_usual_walls = with_usual_walls.into_iter().flat_map(translate_marks);
    with_other_walls
        .chain(with_usual_walls.map(|text| Translation { text, has_other_walls: false }))
}

/// Translates the commonest of the other walls, unless the rows have usual walls too. Beside those
/// it is a typing error or a mark.
fn translate_walls(text: &str) -> Option<String> {
    let counts = OTHER_WALLS.map(|wall| (text.matches(wall).count(), wall));
    let (_, wall) = counts.into_iter().max().filter(|&(count, _)| count > 0)?;
    let translated = text.replace(wall, if wall.is_ascii() { "#" } else { "■" });
    let rows = || original_rows(text, &translated);
    let has_usual_walls = rows().flat_map(rows::squares).any(|square| square == Square::Wall);
    (!has_usual_walls && rows().any(|row| row.contains(wall))).then_some(translated)
}

/// The text with `S` and `E` for its marks, for each pair of other marks that its rows hold.
fn translate_marks(text: String) -> impl Iterator<Item = String> {
    OTHER_MARKS.into_iter().filter_map(move |(start, goal)| {
        if !text.contains(start) || !text.contains(goal) {
            return None;
        }
        let translated = text.replace(start, "S").replace(goal, "E");
        let holds = |mark| {
            let count = original_rows(&text, &translated).flat_map(|row| row.matches(mark)).count();
            // A letter that can also be a wall is taken for a mark only if it stands alone.
            count == 1 || (count > 1 && !OTHER_WALLS.contains(&mark))
        };
        let has_usual_goal = original_rows(&text, &translated)
            .flat_map(rows::squares)
            .any(|square| square == Square::Goal);
        (holds(goal) && holds(start) && !has_usual_goal).then_some(translated)
    })
}

/// The lines of `text` that are rows once they are `translated`.
fn original_rows<'a>(text: &'a str, translated: &'a str) -> impl Iterator<Item = &'a str> {
    let lines = text.lines().zip(translated.lines());
    lines.filter(|(_, translated)| rows::is_row(translated)).map(|(original, _)| original)
}

/// The first line of a maze whose walls are `+`, `-` and `|`, or box-drawing characters.
pub(super) fn drawn_in_lines(text: &str) -> Option<&str> {
    let is_stroke = |letter| matches!(letter, '+' | '-' | '|' | '_' | '─'..='╿');
    let is_mark = |letter| {
        Square::of(letter).is_mark() || OTHER_MARKS.iter().any(|&(a, b)| letter == a || letter == b)
    };
    let is_drawn = |line: &&str| {
        line.contains(is_stroke)
            && line
                .chars()
                .all(|it| is_stroke(it) || is_mark(it) || it.is_whitespace() || it == '.')
    };
    let drawn = || text.lines().filter(is_drawn);
    let marks = drawn().flat_map(str::chars).filter(|&letter| is_mark(letter));
    (marks.count() == 2 && drawn().count() >= MIN_ROWS).then(|| drawn().next())?
}
