//! Other letters for the start and the goal, and walls that are drawn as lines.

use super::rows::{self, Square};

/// Tried in order where the usual marks make no maze.
const PAIRS: [(char, char); 7] =
    [('A', 'B'), ('S', 'F'), ('S', 'T'), ('S', 'D'), ('s', 'e'), ('s', 'g'), ('s', 't')];
/// Fewer rows with two such letters are more likely headings in a note.
const TELLING_ROWS: usize = 3;

/// The text with a pair of other marks turned into `S` and `E`, for each pair that its rows hold.
/// Every character keeps its offset.
pub(super) fn respelled(text: &str) -> impl Iterator<Item = String> {
    let has_squares = text.contains(['■', '█', '#', '.']);
    let present = PAIRS
        .into_iter()
        .filter(move |&(a, b)| has_squares && text.contains(a) && text.contains(b));
    present.filter_map(|(start, goal)| {
        let respelled = text.replace(start, "S").replace(goal, "E");
        let rows = || text.lines().zip(respelled.lines()).filter(|(_, line)| rows::is_row(line));
        let holds = |mark| rows().any(|(written, _)| written.contains(mark));
        (holds(goal) && holds(start)).then_some(respelled)
    })
}

/// Whether a respelled text has rows enough to be a maze.
pub(super) fn is_telling(text: &str) -> bool {
    let rows = || text.lines().filter(|line| rows::is_row(line));
    rows().count() >= TELLING_ROWS
        && rows().any(|row| rows::squares(row).any(|it| it == Square::Wall))
}

/// The first line of a maze whose walls are `+`, `-` and `|`, or box-drawing characters.
pub(super) fn drawn_in_lines(text: &str) -> Option<&str> {
    let is_stroke = |letter| matches!(letter, '+' | '-' | '|' | '_' | '─'..='╿');
    let is_mark = |letter| {
        Square::of(letter).is_mark() || PAIRS.iter().any(|&(a, b)| letter == a || letter == b)
    };
    let is_drawn = |line: &&str| {
        line.contains(is_stroke)
            && line
                .chars()
                .all(|it| is_stroke(it) || is_mark(it) || it.is_whitespace() || it == '.')
    };
    let drawn = || text.lines().filter(is_drawn);
    let marks = drawn().flat_map(str::chars).filter(|&letter| is_mark(letter));
    (marks.count() == 2 && drawn().count() >= TELLING_ROWS).then(|| drawn().next())?
}
