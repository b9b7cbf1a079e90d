use std::path::PathBuf;

use super::map::Room;
use super::*;
use crate::solve::{Ending, try_strategy};

const GRIDS: [&str; 4] = [r#""x5","x1""#, r#""0x","9x""#, r#""19","1x""#, r#""x2","30""#];

/// Two levels of two rooms, left from the bottom west room by E, U, U at time 7.
fn small() -> String {
    GRIDS.map(|grid| format!("{{{grid}}}\n")).concat() + "1\n0\n"
}

fn read(text: &str) -> Result<Dungeon, String> {
    Dungeon::parse(&Input::new(text.as_bytes(), "")).map_err(|error| error.to_string())
}

fn solved(dungeon: &Dungeon) -> Score {
    let (ending, answer) = try_strategy(dungeon, solve::dijkstra, None, 0, u64::MAX);
    assert_eq!(ending, Ending::Proved);
    answer.unwrap().score
}

#[test]
fn every_pasted_form_reads_as_the_clean_dungeon() {
    let [up, down, east, west] = GRIDS;
    for text in [
        format!("Example 0) {{hard}}\n\n{}Returns: 7\nGo east, then up 2 levels.", small()),
        small().replace(',', ",\r\n \u{A0}").replace('x', "X"),
        small().replace('"', "'").replace('{', "[").replace('}', "]"),
        small().replace('"', "”"),
        format!("exitTime({{{up}}}, {{{down}}}, {{{east}}}, new String[]{{{west},}}, 1, 0);"),
        format!("west = {{{west}}}\nup = {{{up}}}\ndown = {{{down}}}\neast = {{{east}}}\n")
            + "startEasting = 0\nstartLevel = 1",
        GRIDS.map(|grid| format!("const std::vector<std::string> a1 = {{{grid}}};\n")).concat()
            + "int a4 = 1;\nint a5 = 0;",
        GRIDS.map(|grid| format!("let a: [&str; 2] = [ // rows\n{grid} /* 2 */];\n")).concat()
            + "let a: u8 = 1; let b: u8 = 0;",
        GRIDS.map(|grid| format!("List<String> a = List.of({grid});\n")).concat() + "1, 0",
        format!(
            r#"{{"east": [{east}], "up": [{up}], "west": [{west}], "down": [{down}], "x": 0, "y": 1}}"#
        ),
        format!(
            "[{down}]  # down\n[{up}]  # up\n[{west}]  # west\n[{east}]  # east\n0  # column\n1"
        ),
        format!("Down:\n{{{down}}}\nUp:\n{{{up}}}\nEast:\n{{{east}}}\nWest:\n{{{west}}}\n1 0"),
        format!("The way west\n{}", small()),
    ] {
        assert!(parse::recognises(&text), "{text}");
        assert_eq!(read(&text), Ok(read(&small()).unwrap()), "{text}");
    }
}

#[test]
fn names_that_were_once_overlooked_are_honoured_under_a_new_revision() {
    let [up, down, east, west] = GRIDS;
    for text in [
        format!(
            "upGrid={{{up}}} downGrid={{{down}}} west_grid={{{west}}} east_grid={{{east}}} 1 0"
        ),
        small().replace("1\n0\n", "col_start = 0, row_start = 1"),
        small().replace("1\n0\n", "arg0 = 1, arg1 = 0"),
    ] {
        assert_eq!(read(&text), Ok(read(&small()).unwrap()), "{text}");
        assert_eq!(parse::revision(&text), 2, "{text}");
    }
    assert_eq!(parse::revision(&small().replace("1\n0\n", "startEasting = 0, startLevel = 1")), 1);
}

#[test]
fn a_fault_is_named_with_its_place() {
    for (from, to, expected) in [
        ("\"9x\"", "\"9\"", "line 2, column 9: this row has 1 rooms; expected 2"),
        (",\"9x\"", "", "line 2, column 6: the down grid has 1 rows; expected 2"),
        ("19", "1?", "line 3, column 4: found '?'; expected a digit or x"),
        ("{\"x2\",\"30\"}\n", "", "line 4, column 1: found '1'; expected the west grid"),
        ("\n1\n", "\n2\n", "line 5, column 1: found 2; expected the start's level, from 0 to 1"),
        ("\n0\n", "\n-1\n", "line 6, column 1: found -1; expected the start's column"),
        ("\n0\n", "\nReturns: 1", "line 6, column 10: found the result; expected the start's"),
        ("\n0\n", "\n0\n{\"1\"}", "line 7, column 1: a second dungeon"),
        ("{\"19", "westGrid = {\"19", "line 3, column 12: this grid is labelled west, but"),
        ("{\"19", "up = {\"19", "line 3, column 6: a second up grid"),
        ("x5", &"x".repeat(3001), "line 1, column 3003: this row has 3001 rooms; the limit"),
    ] {
        let text = small().replace(from, to);
        assert!(parse::recognises(&text), "{text}");
        let error = read(&text).unwrap_err();
        assert!(error.starts_with(expected), "{text}\n{error}");
    }
}

#[test]
fn a_start_before_or_among_the_grids_is_named_as_the_cause() {
    let start = r#""startEasting": 0, "startLevel": 0,"#;
    let (first, last) = (r#""down": ["x"], "east": ["x"],"#, r#""up": ["1"], "west": ["x"]"#);
    for text in [format!("{{{start} {first} {last}}}"), format!("{{{first} {start} {last}}}")] {
        let error = read(&text).unwrap_err();
        assert!(error.ends_with("the start must come after all four grids"), "{text}\n{error}");
    }
}

#[test]
fn notes_are_passed_over() {
    for text in ["", "{\"1\": \"done\"}", "Notes\nA row looks like {\"0x4\"}.", "[\"1\", \"2\"]"] {
        assert!(!parse::recognises(text), "{text}");
    }
}

#[test]
fn the_judge_scores_routes_and_names_faults() {
    let dungeon = read(&small()).unwrap();
    assert_eq!(dungeon.judge("7\nEUU\n"), Ok(Score::Cost(7)));
    for (answer, expected) in [
        ("6\nEUU", "the route takes 7, but the answer says 6"),
        ("7", "step 0, time 0, level 1, column 0: the route ends below the surface"),
        ("7\nU", "step 1, time 0, level 1, column 0: 'U' has no passage"),
        ("7\nW", "step 1, time 0, level 1, column 0: 'W' is a dead end at the dungeon's edge"),
        (
            "7\nEUW",
            "step 3, time 2, level 0, column 1: 'W' arrives at time 4 in a room that is full from 4",
        ),
        ("7\nEUUU", "step 4, time 7, surface, column 1: the route goes on past the surface"),
        ("-1", "the answer is -1, but there is a way out"),
        ("EUU", "expected the time on one line and the route on the next, or -1 alone"),
    ] {
        assert_eq!(dungeon.judge(answer), Err(Rejection(expected.into())));
    }
}

/// Tries every route that repeats no room, with `grace` added to each level's flooding time.
fn brute_force(
    dungeon: &Dungeon,
    route: &mut Vec<(i32, i32)>,
    time: i32,
    grace: i32,
) -> Option<i32> {
    let (levels, width) = (dungeon.levels as i32, dungeon.width as i32);
    let (level, column) = route[route.len() - 1];
    let onward =
        [(level - 1, column), (level + 1, column), (level, column + 1), (level, column - 1)];
    let escapes = onward.into_iter().zip(&dungeon.passages).filter_map(|(next, grid)| {
        let time = time + char::from(grid[(level * width + column) as usize]).to_digit(10)? as i32;
        if next.0 < 0 {
            return Some(time);
        }
        let is_room = next.0 < levels && (0..width).contains(&next.1);
        if !is_room || route.contains(&next) || time >= (levels - next.0) * width + grace {
            return None;
        }
        route.push(next);
        let escape = brute_force(dungeon, route, time, grace);
        route.pop();
        escape
    });
    escapes.min()
}

#[test]
fn dijkstra_matches_brute_force_with_free_passages_and_narrow_escapes() {
    let mut decided_at_the_moment_of_flooding = 0;
    for seed in 0..3000 {
        let mut rng = Rng::new(seed);
        let (levels, width) = (rng.between(1, 4), rng.between(1, 4));
        let passages = std::array::from_fn(|_| {
            (0..levels * width).map(|_| b"00012349xx"[rng.below(10)]).collect()
        });
        let start = Room { level: rng.below(levels), column: rng.below(width) };
        let dungeon = Dungeon { levels, width, passages, start };
        let mut route = vec![(start.level as i32, start.column as i32)];
        let earliest = brute_force(&dungeon, &mut route, 0, 0);
        let expected = earliest.map_or(Score::Impossible, |time| Score::Cost(time as u64));
        assert_eq!(solved(&dungeon), expected, "seed {seed}: {dungeon:?}");
        assert_eq!(dungeon.judge("-1").is_ok(), earliest.is_none(), "seed {seed}");
        if earliest != brute_force(&dungeon, &mut route, 0, 1) {
            decided_at_the_moment_of_flooding += 1;
        }
    }
    assert!(decided_at_the_moment_of_flooding > 100, "{decided_at_the_moment_of_flooding}");
}

#[test]
fn generated_dungeons_have_a_way_out_at_any_size() {
    for (seed, side) in (0..).zip((1..30).chain([400])) {
        let dungeon = read(&Dungeon::generate(&mut Rng::new(seed), Some(side)).unwrap()).unwrap();
        assert_eq!(dungeon.size(), (side, side));
        assert!(matches!(solved(&dungeon), Score::Cost(_)), "seed {seed}");
    }
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn the_reference_cases_get_their_known_answers() {
    let path = PathBuf::from(std::env::var("RUNNER_SHARED").unwrap()).join("dungeon/cases.txt");
    let cases = std::fs::read_to_string(path).unwrap();
    let cases: Vec<&str> = cases.trim().split("\n\n").collect();
    assert!(cases.len() > 200);
    for case in cases {
        let (_, result) = case.rsplit_once("returns ").unwrap();
        assert!(parse::recognises(case), "{case}");
        let expected = result.parse().map_or(Score::Impossible, Score::Cost);
        assert_eq!(solved(&read(case).unwrap()), expected, "{case}");
    }
}
