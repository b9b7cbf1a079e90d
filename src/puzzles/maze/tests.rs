use std::path::PathBuf;

use super::*;
use crate::solve::{Answer, Ending, try_strategy};

const SMALL: &str = "■☺■■■\n■   ■\n■ ■ ■\n■■■♥■\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<Maze, String> {
    Maze::parse(&Input::new(bytes.as_ref(), "")).map_err(|error| error.to_string())
}

fn is_recognised(bytes: impl AsRef<[u8]>) -> bool {
    Maze::recognises(&Input::new(bytes.as_ref(), ""))
}

fn solved(maze: &Maze) -> Answer {
    let (ending, answer) = try_strategy(maze, solve::astar, None, 0, u64::MAX);
    assert_eq!(ending, Ending::Proved);
    answer.unwrap()
}

#[test]
fn every_form_reads_as_the_clean_maze() {
    let typed = SMALL.replace('■', "#").replace('☺', "S");
    let page = SMALL
        .replace(' ', "&nbsp;")
        .replace('\n', "<br>\n  ")
        .replace('♥', "<font color=red>&#x2665;</font>");
    let texts = [
        SMALL.replace('■', "█"),
        typed.replace('♥', "E"),
        typed.replace('♥', "G").replace(' ', "."),
        format!("\u{FEFF}{}", SMALL.replace(' ', "\u{A0}").replace('\n', "\r\n")),
        SMALL.replace('\n', " \t\n\n"),
        SMALL.replace('♥', "♥\u{FE0F}"),
        format!("# Maze 1: from ☺ to ♥\n\n    {}\nGood luck.", SMALL.replace('\n', "\n    ")),
        format!("<title>###</title><script>a<b\n'■■■'</script><!-- > ■■ --><p>Go!</p>{page}"),
        typed.replace('S', "A").replace('♥', "B"),
        format!("Maze A to B\n{}", typed.replace('S', "s").replace('♥', "e")),
        format!("# Stars\n{}", SMALL.replace('■', "*")),
        SMALL.replace('■', "▓"),
        typed.replace('♥', "X"),
        typed.replace('#', "X").replace('S', "A").replace('♥', "B"),
        format!("********\n{}********", typed.replace('♥', "F")),
        format!("     \n{SMALL}     \n"),
        spaced(SMALL, " "),
        spaced(&typed.replace(' ', "."), "  "),
        format!("<p title='a > ■■■■■'>{}", page.replace('■', "&num;")),
        format!("<html><PRE>\n{SMALL}</PRE>"),
    ];
    let dos =
        b"\xFE\x01\xFE\xFE\xFE\r\n\xFE   \xFE\r\n\xFE \xFE \xFE\r\n\xFE\xFE\xFE\x03\xFE\r\n\x1A";
    for bytes in texts.iter().map(String::as_bytes).chain([&dos[..]]) {
        assert!(is_recognised(bytes), "{}", decode_lossy(bytes));
        assert_eq!(read(bytes), Ok(read(SMALL).unwrap()), "{}", decode_lossy(bytes));
    }
}

fn spaced(text: &str, space: &str) -> String {
    let square = |letter| if letter == '\n' { "\n".into() } else { format!("{letter}{space}") };
    text.chars().map(square).collect()
}

fn revision(text: &str) -> u32 {
    Maze::revision(&Input::new(text.as_bytes(), ""))
}

#[test]
fn white_space_is_no_way_round_a_wall_and_such_mazes_have_a_new_revision() {
    let (dotted, blank) = ("...\nS#.\n##E\n", "S# \n # \n  E\n");
    for (text, clean) in [
        (spaced(dotted, " "), dotted),
        (format!("  {}", dotted.replace('\n', "\n  ")), dotted),
        (dotted.replace('\n', " \n"), dotted),
        (dotted.replace('\n', "\n\n"), dotted),
        (blank.replace('\n', "\n\n"), blank),
    ] {
        assert_eq!(read(&text), Ok(read(clean).unwrap()), "{text}");
        assert_eq!((revision(&text), revision(clean)), (2, 1), "{text}");
    }
    assert_eq!(revision(&SMALL.replace('\n', " \n\n")), 1);
    assert_eq!(read("S #\n# E").unwrap().size(), (3, 2));
}

#[test]
fn a_second_grid_or_level_is_refused() {
    for (text, line) in [
        ("2 2 3\nS.#\n#..\n\n##.\n.E.\n\n0 0 0", 4),
        ("...\n...\n\nS#.\n.#E", 3),
        ("S #\n#  \n\n## \n E \n###", 3),
        ("S #\n#\n\n##\n E", 3),
        ("###\n#S#\n###\n\n###\n#.#\n#E#\n###", 4),
        ("####\n#S.#\n\n#.E#\n####", 3),
        ("S . #\n# . .\n\n# # .\n. E .", 3),
        ("S.\n\n.E", 2),
        ("S \n\n E", 2),
        ("S\n \nE", 2),
        ("S #\n\n#  \n# E", 2),
        ("S #\n#\n\n##\n E\n##", 3),
        ("####\n#S.#\n\n#..#\n#.E#\n####", 3),
        ("###\n#S#\n# #\n   \n#E#\n###", 4),
        ("# #\n#S#\n###\n   \n###\n#E#", 4),
        ("S..\n\n...\n\n\n..E", 4),
        ("#####\n S  #\n#####\n     \n###  \n E#  \n###  ", 4),
    ] {
        let expected = format!("line {line}, column 1: this blank line starts a second grid");
        assert!(read(text).is_err_and(|error| error.starts_with(&expected)), "{text}");
    }
}

#[test]
fn grids_in_separate_blocks_of_a_page_are_not_joined() {
    for page in [
        "<pre>#####\n#S..#\n###.#</pre>\n<pre>###.#\n#E..#\n#####</pre>",
        "<p>S.<br>..</p><p>..<br>.E</p>",
        "<table><tr><td>S.<tr><td>..</table><table><tr><td>..<tr><td>.E</table>",
        "<div>S.</div><hr><div>.E</div>",
    ] {
        assert!(read(page).is_err_and(|error| error.contains("starts a second grid")), "{page}");
    }
    for page in ["<p>S..</p><p>##.</p><p>E..</p>", "<div>S..</div><div>##.</div><div>E..</div>"] {
        assert_eq!(read(page), Ok(read("S..\n##.\nE..").unwrap()), "{page}");
    }
}

#[test]
fn a_full_row_of_spaces_in_an_open_maze_is_floor() {
    assert_eq!(read("S#  \n # #\n    \n## E"), Ok(read("S#..\n.#.#\n....\n##.E").unwrap()));
}

#[test]
fn spaces_around_an_open_maze_never_change_its_score() {
    let with_margins = |rows: [&str; 3]| {
        let (text, blank) = (rows.join("\n"), " ".repeat(rows[0].len()));
        let [left, right] = [rows.map(|row| format!(" {row}")), rows.map(|row| format!("{row} "))];
        [format!("{blank}\n{text}"), format!("{text}\n{blank}"), left.join("\n"), right.join("\n")]
    };
    for text in with_margins(["S #", "#  ", "# E"]) {
        assert_eq!(read(&text), Ok(read("S.#\n#..\n#.E").unwrap()), "{text}");
    }
    let [above, below, _, _] = with_margins([" # ", "S#E", " # "]);
    let [_, _, left, right] = with_margins([" S ", "###", " E "]);
    for (text, place) in [(above, "1, column 1"), (below, "4, column 1")]
        .into_iter()
        .chain([(left, "1, column 1"), (right, "1, column 3")])
    {
        let expected = format!("line {place}: cannot tell whether the spaces around the maze");
        assert!(read(&text).is_err_and(|error| error.starts_with(&expected)), "{text}");
    }
}

fn decode_lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[test]
fn trimmed_line_ends_are_floor() {
    for full in ["#####\n#S   \n### #\n#E   \n#####", "S#  \n # #\n   #\n## E"] {
        let trimmed: Vec<&str> = full.lines().map(str::trim_end).collect();
        assert_eq!(read(trimmed.join("\n")), Ok(read(full).unwrap()), "{full}");
    }
}

#[test]
fn a_fault_is_named_with_its_place() {
    for (text, expected) in [
        ("#####\n#S #\n#  E#\n#####", "line 2, column 5: this row has 4 squares; expected 5"),
        ("#####\n#S   #\n#  E#\n#####", "line 2, column 6: this row has 6 squares; expected 5"),
        ("#####\n#S E#\n###", "line 3, column 4: this row has 3 squares; expected 5"),
        ("Title\n#####\n#S  #\n#####", "line 2, column 1: the maze that begins here has no goal"),
        ("#####\n#  E#\n#####", "line 1, column 1: the maze that begins here has no start"),
        ("#####\n#SSE#\n#####", "line 2, column 3: a second start"),
        ("#####\n#S?E#\n#####", "line 2, column 3: found '?'"),
        ("■■■■■\n■S■E■\n■■□■■\n■■■■■", "line 3, column 3: found '□'"),
        ("#####\n#S X#\n#  E#\n#####", "line 2, column 4: found 'X'"),
        ("*****\n*S?E*\n*****", "line 2, column 3: found '?'"),
        ("#####\n#S*E#\n#*  #\n#####", "line 2, column 3: found '*'"),
        ("S..\n#.\n..E", "line 2, column 3: this row has 2 squares; expected 3"),
        ("XXXX\n#S.#\n#.E#", "line 1, column 1: found 'X'"),
        ("S#E.\n.#..\n.~~.", "line 3, column 2: found '~'"),
        ("S #\n\n# #\n\n##E", "line 2, column 1: cannot tell whether the blank lines"),
        ("# # # #\n# S ? #\n# . E #\n# # # #", "line 2, column 5: found '?'"),
        ("# # # #\n# S. #\n# . E #\n# # # #", "line 2, column 4: this square is out of line"),
        ("+--+--+\n|S   E|\n+--+--+", "line 1, column 1: this maze is drawn in lines"),
        ("┌───┐\n│A B│\n└───┘", "line 1, column 1: this maze is drawn in lines"),
        ("<p>\n#####<br>#S&nbsp;?#<br>###E#", "line 2, column 18: found '?'"),
    ] {
        assert!(is_recognised(text), "{text}");
        let error = read(text).unwrap_err();
        assert!(error.starts_with(expected), "{text}\n{error}");
    }
}

#[test]
fn an_oversized_maze_is_refused() {
    let text = format!("S{}E\n{}", " ".repeat(10_000), "#\n".repeat(10_000));
    assert!(read(text).unwrap_err().contains("the limit is 50000000 squares"));
}

#[test]
fn notes_and_other_puzzles_are_passed_over() {
    for text in [
        "",
        "# Notes\n\nGo from ☺ to ♥.\n\n## SEE ALSO\n...\n",
        "#########\n#       #\n# NOTES #\n#       #\n#########\n",
        "********************\n***** SETTINGS *****\n********************\n",
        "## A\n\nOne way.\n\n## B\n\nAnother.\n",
        "| A | B |\n|---|---|\n| 1 | 2 |\n",
        "troll 1\n######\n#.G..#\n#.@.o#\n######\n",
        "<html><body>Results<br>none</body></html>",
    ] {
        assert!(!is_recognised(text), "{text}");
    }
}

#[test]
fn the_judge_scores_routes_and_names_faults() {
    let maze = read(SMALL).unwrap();
    assert_eq!(maze.judge("DRRDD\n"), Ok(Score::Cost(5)));
    assert_eq!(maze.judge("DDG RRDD"), Ok(Score::Cost(7)));
    for (answer, expected) in [
        ("U", "step 1, square (1,0): 'U' leaves the maze"),
        ("DRD", "step 3, square (2,1): 'D' walks into a wall"),
        ("DX", "step 2, square (1,1): 'X' is not a move; expected L, R, U or D"),
        ("DR", "step 2, square (2,1): the route ends, but the goal is at (3,3)"),
        ("no route", "the answer says \"no route\", but there is one"),
    ] {
        assert_eq!(maze.judge(answer), Err(Rejection(expected.into())));
    }
}

/// The distance by repeated relaxation, on the letters themselves.
fn brute_force(letters: &[u8], width: usize) -> Score {
    let mut distance: Vec<u64> = letters.iter().map(|&c| if c == b'S' { 0 } else { 999 }).collect();
    for _ in letters {
        for (from, to) in (0..letters.len()).flat_map(|a| (0..letters.len()).map(move |b| (a, b))) {
            let apart = (from % width).abs_diff(to % width) + (from / width).abs_diff(to / width);
            if apart == 1 && letters[to] != b'#' {
                distance[to] = distance[to].min(distance[from] + 1);
            }
        }
    }
    let steps = distance[letters.iter().position(|&letter| letter == b'E').unwrap()];
    if steps < 999 { Score::Cost(steps) } else { Score::Impossible }
}

#[test]
fn astar_matches_brute_force_on_random_grids() {
    let mut ambiguous = 0;
    for seed in 0..500 {
        let mut rng = Rng::new(seed);
        let (width, height) = (rng.between(3, 7), rng.between(2, 6));
        let mut letters: Vec<u8> = (0..width * height).map(|_| b"#  "[rng.below(3)]).collect();
        letters[..2].copy_from_slice(b"SE");
        rng.shuffle(&mut letters);
        let text = letters.chunks(width).collect::<Vec<_>>().join(&b'\n');
        let (text, expected) = (decode_lossy(&text), brute_force(&letters, width));
        assert_eq!(solved(&read(text.replace(' ', ".")).unwrap()).score, expected, "{text}");
        match read(&text) {
            Ok(maze) => assert_eq!(solved(&maze).score, expected, "{text}"),
            Err(error) => {
                assert!(error.contains("as dots"), "{text}\n{error}");
                ambiguous += 1;
            }
        }
    }
    assert!(ambiguous < 25, "{ambiguous}");
}

#[test]
fn generated_mazes_have_a_route() {
    for (seed, size) in (0..20).zip([None, Some(5), Some(30)].into_iter().cycle()) {
        let maze = read(Maze::generate(&mut Rng::new(seed), size).unwrap()).unwrap();
        assert_eq!(maze.size(), size.map_or((81, 41), |side| (side | 1, side | 1)));
        assert!(matches!(solved(&maze).score, Score::Cost(_)), "seed {seed}");
    }
    assert!(Maze::generate(&mut Rng::new(0), Some(4)).is_err());
}

#[test]
fn a_2001_square_snake_is_solved() {
    let (wall, corridor) = ("#".repeat(1999), " ".repeat(1999));
    let rows = (0..2001).map(|y| match y {
        0 => format!("#S{wall}\n"),
        2000 => format!("#E{wall}\n"),
        _ if y % 2 == 1 => format!("#{corridor}#\n"),
        _ if y % 4 == 2 => format!("{wall} #\n"),
        _ => format!("# {wall}\n"),
    });
    let maze = read(rows.collect::<String>()).unwrap();
    assert_eq!(solved(&maze).score, Score::Cost(1000 * 1998 + 2000));
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn the_reference_mazes_get_their_known_answers() {
    let folder = PathBuf::from(std::env::var("RUNNER_SHARED").unwrap()).join("maze");
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    assert!(table.lines().count() > 9);
    for line in table.lines().skip(1) {
        let fields: Vec<&str> = line.split('\t').collect();
        let bytes = std::fs::read(folder.join(fields[0])).unwrap();
        assert!(is_recognised(&bytes), "{}", fields[0]);
        let answer = solved(&read(&bytes).unwrap());
        let expected = fields[5].parse().map_or(Score::Impossible, Score::Cost);
        assert_eq!(answer.score, expected, "{}", fields[0]);
        assert!(fields[7] == "-" || *answer.text == *fields[7], "{}", fields[0]);
    }
}
