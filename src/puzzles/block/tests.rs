use std::path::PathBuf;

use super::geometry::list;
use super::geometry::{Area, Point};
use super::mine::Mine;
use super::*;
use crate::solve::{Ending, SearchThread, try_strategy};

const PUZZLE: &str = "1,1,10,6,8,1,0,0,0,0,1#(0,0),(8,1)#(9,9),(5,5)";
const OUTLINE: &str = "(0,0),(9,0),(9,2),(2,2),(2,5),(0,5)";

fn read(text: &str) -> Result<Conditions, String> {
    Conditions::parse(&Input::new(text.as_bytes(), "")).map_err(|error| error.to_string())
}

/// The solver's answer, which the judge has accepted.
fn solved(conditions: &Conditions, work: u64) -> Option<String> {
    let (ending, answer) = try_strategy(conditions, solve::solve, None, 1, work);
    assert_eq!(ending == Ending::Proved, answer.is_some());
    answer.map(|answer| answer.text.to_string())
}

#[test]
fn white_space_between_tokens_changes_nothing() {
    let loose =
        format!("\u{FEFF}\n {}\r\n\r\n", PUZZLE.replace(',', ",\u{A0}").replace('#', "\n#"));
    assert_eq!(read(&loose), Ok(read(PUZZLE).unwrap()));
    assert!(Conditions::recognises(&Input::new(loose.as_bytes(), "")));
}

#[test]
fn other_texts_are_not_recognised() {
    for text in ["", "1,2,3,4,5,6,7\n", "3,4\n#S#\n", "1,2,3,4,5,6,7\n# note", "(0,0),(1,0)#(0,0)"]
    {
        assert!(!Conditions::recognises(&Input::new(text.as_bytes(), "")), "{text}");
    }
}

#[test]
fn a_malformed_file_gets_its_place_and_cause() {
    for (text, expected) in [
        ("", "line 1, column 1: expected the block's number (number 1 of 11), found the end"),
        ("1,1,10,4,8,0,0,0,0,0##", "column 21: expected ',' and the count of X (number 11 of 11)"),
        ("1,1,10,4,8,0,0,0,0,0,0,0##", "column 23: expected '#' after the 11 numbers, found ','"),
        ("1,1,10,4,8,0,-1,0,0,0,0##", "column 14: the count of F is negative"),
        ("1,1,0,4,8,0,0,0,0,0,0##", "column 5: the size is 0; expected 1 to 2048"),
        ("1,1,2049,4,8,0,0,0,0,0,0##", "column 5: the size is 2049; expected 1 to 2048"),
        ("1,1,10,4,99999999999,0,0,0,0,0,0##", "column 10: this number is past the limit"),
        ("1,1,10,4,8,0,0,0,0,0,0#(1,1)", "column 29: expected ',' or the '#' before the squares"),
        ("1,1,10,4,8,0,0,0,0,0,0#(1,1)#(2,", "column 33: expected a whole number for y"),
        ("1,1,10,4,8,0,0,0,0,0,0#(1,1),#", "column 30: expected a point such as (3,4), found '#'"),
        ("1,1,10,4,8,0,0,0,0,0,0##(1,1)(2,2)", "column 30: expected ',' or the end"),
        ("1,1,10,4,8,0,0,0,0,0,0#(0,99999991)#", "column 24: a square to include may have no"),
        (&format!("{PUZZLE}\n{PUZZLE}"), "line 2, column 1: a second puzzle begins here"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(expected), "{text}\n{error}");
    }
}

#[test]
fn a_puzzle_at_the_limit_of_the_coordinates_is_solved() {
    let conditions = read("1,1,10,6,8,1,0,0,0,0,1#(99999990,99999990)#(5,5)").unwrap();
    assert!(solved(&conditions, 2_000_000).is_some());
}

#[test]
fn contradictions_are_named_with_their_place() {
    let squares = |lists: &str| format!("1,1,10,4,40,0,0,0,0,0,0#{lists}");
    let diamond = "(1,0),(0,1),(2,1),(1,2)";
    for (text, column, cause) in [
        ("1,1,10,9,8,0,0,0,0,0,0##".into(), 8, "at least 9 vertices are asked for, and at most 8"),
        ("1,1,10,7,7,0,0,0,0,0,0##".into(), 8, "a mine has an even number, at least 4"),
        ("1,1,10,0,3,0,0,0,0,0,0##".into(), 8, "a mine has an even number, at least 4"),
        ("1,1,10,121,200,0,0,0,0,0,0##".into(), 8, "size 10 has only 121 grid points"),
        ("1,1,10,4,8,100,0,0,0,0,1##".into(), 12, "101 boosters do not fit on 10 x 10 squares"),
        ("1,1,10,4,4,0,0,0,0,0,0#(0,0),(2,2)#(1,1)".into(), 36, "4 vertices make a rectangle"),
        (squares("(1,1),(2,2)#(2,2)"), 37, "(2,2) is to be both included and excluded"),
        (squares("(1,-1)#"), 25, "a mine has no negative coordinate"),
        (squares("(1,1),(11,1)#"), 31, "the squares to include span 11, but the size is 10"),
        (squares(&format!("{diamond}#(1,1)")), 49, "squares to include enclose it"),
        (squares(&format!("(5,5),(1,1)#{diamond}")), 31, "cut off the included (1,1) from (5,5)"),
        (squares("(3,3),(4,4)#(3,4),(4,3)"), 43, "touch itself between the excluded (4,3) and"),
        (squares("(0,0)#(1,0),(0,1)"), 5, "needs an area of 20, but the excluded squares leave"),
    ] {
        let error = read(&text).unwrap_err();
        let start = format!("line 1, column {column}: the conditions contradict each other: ");
        assert!(error.starts_with(&start) && error.contains(cause), "{text}\n{error}");
    }
}

#[test]
fn the_judge_accepts_answers_at_the_limits() {
    let conditions = read(PUZZLE).unwrap();
    for answer in [
        format!("{OUTLINE}#(0,0)##B(0,0);X(8,1)\n"),
        "(0,0), (9,0), (9,2), (2,2), (2,3), (0,3) # (1,2) # # X(0,1); B(1,1)".into(),
        "(10,0),(10,9),(6,9),(6,1),(0,1),(0,0)#(0,0)##B(0,0);X(8,1)".into(),
    ] {
        assert_eq!(conditions.judge(&answer), Ok(SOLVED), "{answer}");
    }
}

#[test]
fn the_judge_names_each_broken_rule() {
    let conditions = read(PUZZLE).unwrap();
    let outline = |outline: &str| format!("{outline}#(0,0)##B(0,0);X(1,0)");
    let contents = |contents: &str| format!("{OUTLINE}#{contents}");
    for (answer, expected) in [
        (String::new(), "line 1, column 1: expected a point such as (3,4)"),
        (outline(&format!("{OUTLINE},(0,0)")), "the vertex (0,0) comes twice in a row"),
        (outline("(0,0),(9,0),(9,9)"), "from (9,9) to (0,0) is neither horizontal nor vertical"),
        (outline(&format!("{OUTLINE},(0,2)")), "no right angle at (0,2)"),
        (outline("(0,0),(9,0)"), "no right angle at (9,0)"),
        (outline(&OUTLINE.replace("(0,", "(-1,")), "(-1,0) has a negative coordinate"),
        (outline(&OUTLINE.replace("(9,", "(11,")), "the mine is 11 x 5; a side may be at most 10"),
        (outline(&OUTLINE.replace("(9,", "(8,")), "longer side is 8; expected at least 9"),
        (outline("(0,0),(4,0),(4,4),(9,4),(9,9),(4,9),(4,4),(0,4)"), "touches itself at (4,4)"),
        (outline("(0,0),(4,0),(4,9),(9,9),(9,4),(0,4)"), "touches itself at (4,4)"),
        (outline("(0,5),(2,5),(2,2),(9,2),(9,0),(0,0)"), "runs clockwise"),
        (outline("(0,0),(9,0),(9,3),(0,3)"), "has 4 vertices; expected 6 to 8"),
        (outline("(0,0),(9,0),(9,2),(1,2),(1,3),(0,3)"), "area is 19; expected at least 20"),
        (outline("(0,0),(9,0),(9,1),(5,1),(5,5),(0,5)"), "(8,1) is to be included, but is outside"),
        (outline("(0,0),(9,0),(9,2),(6,2),(6,6),(0,6)"), "(5,5) is to be excluded, but is inside"),
        (contents("(0,0)#(1,1),(2,1),(2,2),(1,2)#"), "column 43: the mine must have no obstacles"),
        (contents("(2,2)##B(0,0);X(1,0)"), "the start (2,2) is outside the mine"),
        (contents("(0,0)##B(9,0);X(1,0)"), "the booster B(9,0) is outside the mine"),
        (contents("(0,0)##B(1,0);X(1,0)"), "the square (1,0) has two boosters"),
        (contents("(0,0)##B(0,0);X(1,0);F(2,0)"), "has 1 of booster F; expected 0"),
        (contents("(0,0)##B(0,0);X(1,0);"), "expected a booster (one of BFLRCX), found the end"),
    ] {
        let rejection = conditions.judge(&answer).unwrap_err().0;
        assert!(rejection.contains(expected), "{answer}\n{rejection}");
        conditions.scene(Some(&answer));
    }
}

#[test]
fn the_picture_marks_every_misplaced_square_in_the_judges_coordinates() {
    let conditions = read("1,1,5,4,4,0,0,0,0,0,0#(11,21)#(10,20),(14,22),(15,20)").unwrap();
    let scene = conditions.scene(Some("(10,20),(15,20),(15,23),(10,23)#(10,20)##"));
    assert_eq!((scene.width, scene.height, scene.numbering.first), (6, 3, (10, 20)));
    assert_eq!((scene.faults, scene.named_square), (vec![12, 4], Some(12)));
}

#[test]
fn generated_puzzles_of_all_sizes_are_solved() {
    for size in (5..40).chain([100, 200, 410]) {
        let text = Conditions::generate(&mut Rng::new(size as u64), Some(size)).unwrap();
        assert!(solved(&read(&text).unwrap(), 200_000).is_some(), "{text}");
    }
    assert!(Conditions::generate(&mut Rng::new(0), Some(4)).is_err());
}

#[test]
fn unusual_conditions_are_solved() {
    for text in [
        "1,1,1,4,4,1,0,0,0,0,0##",
        "1,1,30,4,4,0,0,0,0,0,0#(9,9)#(3,3),(20,25),(12,2)",
        "1,1,30,6,6,0,0,0,0,0,0#(0,29),(29,0)#(15,15)",
        "1,1,30,500,500,0,0,0,0,0,0#(1,1)#(5,5)",
        "1,1,10,4,40,90,0,0,0,0,0#(1,1)#(5,5)",
        "1,1,20,8,40,1,1,1,1,1,1#(5000,70),(5019,89)#(5010,80),(-3,4),(0,0)",
        "1,1,2,4,4,0,0,0,0,0,0##(0,0),(0,1),(1,0),(1,1)",
    ] {
        assert!(solved(&read(text).unwrap(), 1_000_000).is_some(), "{text}");
    }
}

#[test]
fn the_solver_gives_up_on_conditions_without_an_answer() {
    // Six vertices make an L, which cannot hold all four corners of its box.
    let conditions = read("1,1,10,4,6,0,0,0,0,0,0#(0,0),(9,9),(0,9),(9,0)#(5,5)").unwrap();
    // Most of the work is charged in advance, to keep the test quick.
    let solve = |conditions: &Conditions, thread: &mut SearchThread| {
        thread.budget.spend(solve::GIVE_UP_WORK - 10_000);
        solve::solve(conditions, thread)
    };
    let (ending, answer) = try_strategy(&conditions, solve, None, 1, 2 * solve::GIVE_UP_WORK);
    assert!(ending == Ending::GaveUp && answer.is_none());
}

/// Conditions that a random mine meets, with each square listed at a chance of 1 in `odds`.
fn planted(rng: &mut Rng, size: usize, odds: usize) -> Conditions {
    let shape = generate::random_shape(rng, size);
    let [included, excluded] = [true, false].map(|inside| {
        let squares = shape.squares(inside).filter(|_| rng.one_in(odds));
        squares.map(|square| shape.grid().area.point(square)).collect()
    });
    let vertices = shape.vertices();
    let (min_vertices, max_vertices) = (vertices, vertices);
    Conditions { size, min_vertices, max_vertices, boosters: [0; 6], included, excluded }
}

#[test]
fn crowded_puzzles_with_an_exact_number_of_vertices_are_solved() {
    for seed in 0..60 {
        let mut rng = Rng::new(seed);
        let (size, odds) = (rng.between(8, 30), rng.between(1, 8));
        let conditions = planted(&mut rng, size, odds);
        assert!(contradiction::check(&conditions).is_ok(), "seed {seed}");
        assert!(solved(&conditions, 2_000_000).is_some(), "seed {seed}: {size}, 1 in {odds}");
    }
}

/// The outlines of all mines within 4 x 4 squares at the origin, found by walking every closed path.
fn all_outlines() -> Vec<Vec<Point>> {
    fn extend(path: &mut Vec<Point>, outlines: &mut Vec<Vec<Point>>) {
        let (first, last) = (path[0], path[path.len() - 1]);
        for next in [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(dx, dy)| last.plus(dx, dy)) {
            let is_on_grid = Area::square(Point::new(0, 0), 5).contains(next);
            if next == first && path.len() > 2 {
                let at = |index: usize| path[index % path.len()];
                let bends = |&i: &usize| at(i).x != at(i + 2).x && at(i).y != at(i + 2).y;
                outlines.push((0..path.len()).filter(bends).map(|i| at(i + 1)).collect());
            } else if is_on_grid && (next.y, next.x) > (first.y, first.x) && !path.contains(&next) {
                path.push(next);
                extend(path, outlines);
                path.pop();
            }
        }
    }
    let mut outlines = Vec::new();
    for first in (0..16).map(|index| Point::new(index % 4, index / 4)) {
        extend(&mut vec![first, first.plus(1, 0)], &mut outlines);
    }
    outlines
}

#[test]
fn small_puzzles_are_solved_exactly_when_brute_force_finds_a_mine() {
    let mines: Vec<Vec<Point>> = all_outlines();
    // The number of cycles in a grid of 5 x 5 points (OEIS A140517).
    assert_eq!(mines.len(), 9349);
    let (mut solvable, mut contradictory) = (0, 0);
    for seed in 0..200 {
        let mut rng = Rng::new(seed);
        // Including the square at the origin pins the mine to the window of the brute force.
        let mut squares: Vec<_> = (0..16).map(|index| Point::new(index % 4, index / 4)).collect();
        rng.shuffle(&mut squares[1..]);
        let (included, others) = squares.split_at(rng.between(1, 7));
        let excluded = &others[..rng.below(7)];
        let min = rng.between(4, 16);
        let (max, lists) = (min + rng.below(4), [included, excluded].map(list).join("#"));
        let text = format!("1,1,4,{min},{max},0,0,0,0,0,0#{lists}");
        let (included, excluded) = (included.to_vec(), excluded.to_vec());
        let (size, boosters) = (4, [0; 6]);
        let conditions =
            Conditions { size, min_vertices: min, max_vertices: max, boosters, included, excluded };
        let candidates = mines.iter().filter(|outline| (min..=max).contains(&outline.len()));
        let has_answer = candidates.cloned().any(|outline| {
            let mine = Mine { outline, start: Point::new(0, 0), boosters: Vec::new() };
            conditions.judge(&mine.to_string()).is_ok()
        });
        if read(&text).is_err() {
            assert!(!has_answer, "{text}");
            contradictory += 1;
        } else {
            assert_eq!(solved(&conditions, 20_000).is_some(), has_answer, "{text}");
            solvable += usize::from(has_answer);
        }
    }
    assert!(solvable > 50 && contradictory > 20, "{solvable}, {contradictory}");
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn the_organisers_puzzles_are_solved_and_their_answers_accepted() {
    let folder = PathBuf::from(std::env::var("RUNNER_SHARED").unwrap()).join("wrappers/blocks");
    let lines = std::fs::read_to_string(folder.join("conditions.txt")).unwrap();
    let mut answers = 0;
    for line in lines.lines() {
        let (conditions, block) = (read(line).unwrap(), line.split(',').next().unwrap());
        assert!(solved(&conditions, 200_000).is_some(), "block {block}");
        if let Ok(answer) = std::fs::read_to_string(folder.join(format!("answer-{block:0>3}.desc")))
        {
            assert_eq!(conditions.judge(&answer), Ok(SOLVED), "block {block}");
            answers += 1;
        }
    }
    assert_eq!((lines.lines().count(), answers), (85, 5));
}
