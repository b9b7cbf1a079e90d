use std::path::PathBuf;

use super::brain::{Brain, Halt, Lack};
use super::game::Game;
use super::generate::generate;
use super::judge::judge;
use super::judge::replay;
use super::map::Board;
use super::map::Square;
use super::parse::{parse, recognises};
use super::senses::Action;
use super::senses::Tile;
use super::solve::{play, play_blind};
use super::*;
use crate::solve::{Ending, try_strategy};

/// A map with these rows in its top left corner, and walls everywhere else.
fn drawn(rows: &[&str]) -> Map {
    let row = |y: usize| rows.get(y.wrapping_sub(1)).copied().unwrap_or_default();
    parse(&(0..SIDE).map(|y| format!("#{:#<17}\n", row(y))).collect::<String>()).unwrap()
}

fn sample() -> Map {
    generate(&mut Rng::new(1))
}

fn count(map: &Map, tile: Tile) -> usize {
    Square::all().filter(|&square| map.board[square] == tile).count()
}

fn rejection(map: &Map, answer: &str) -> String {
    judge(map, answer).unwrap_err().0
}

#[test]
fn a_map_as_people_save_it_reads_as_the_clean_one() {
    let clean = sample().to_string();
    for text in [
        format!("troll 7\n{clean}"),
        format!("# My map\nfrom Tuesday\n\n{clean}\n\nhard one"),
        format!("##########\ntroll 7\n{clean}"),
        clean.replace('\n', "  \n\n\t"),
        format!("{}\x1A", clean.trim_end()),
    ] {
        assert!(recognises(&text), "{text}");
        assert_eq!(parse(&text), Ok(sample()), "{text}");
    }
}

#[test]
fn a_broken_map_is_recognised_and_its_fault_is_placed() {
    let clean = format!("troll 1\n{}", drawn(&["@o.G"]));
    for (text, expected) in [
        (clean.replace("@o.", "@o"), "line 3, column 18: expected a row of 18 cells, found 17"),
        (clean.replace("@o.", "@0."), "line 3, column 3: expected one of # . o G @, found '0'"),
        (clean.replace("#@", "@."), "line 3, column 1: expected the outer wall '#', found '@'"),
        (clean.replace("@o.", "@o@"), "line 3, column 4: expected one '@', found a second"),
        (clean.replace('G', "."), "line 2, column 1: expected the gold 'G' in this map"),
        (clean.replace('@', "."), "line 2, column 1: expected a start '@' in this map"),
        (clean[..clean.len() - 19].into(), "line 19, column 1: expected 18 rows, found 17"),
        (clean.repeat(2), "line 21, column 1: expected the end after 18 rows"),
    ] {
        assert!(recognises(&text), "{text}");
        let fault = parse(&text).unwrap_err().to_string();
        assert!(fault.starts_with(expected), "{fault}");
    }
}

#[test]
fn notes_and_mazes_are_not_taken_for_maps() {
    assert!(!recognises("troll ideas\ngo for the gold @ noon\n"));
    assert!(!recognises(&format!("#S######\n{}######G#\n", "#......#\n".repeat(16))));
}

#[test]
fn generated_maps_follow_the_rules_and_survive_their_text() {
    for seed in 0..200 {
        let map = generate(&mut Rng::new(seed));
        assert!((49..=50).contains(&count(&map, Tile::BLOCK)), "{map}");
        assert!((3..=14).contains(&map.gold.x) && (3..=14).contains(&map.gold.y), "{map}");
        let near = |at: &Square| at.x.abs_diff(map.gold.x).max(at.y.abs_diff(map.gold.y)) <= 2;
        assert!(Square::all().filter(near).all(|at| map.board[at] != Tile::Wall), "{map}");
        assert!(map.board.region(map.gold).contains(&map.start), "{map}");
        assert_eq!(parse(&map.to_string()), Ok(map));
    }
}

#[test]
fn illegal_actions_change_nothing_and_cost_nothing() {
    let map = drawn(&["@oo.G"]);
    // A wall, nothing to take, nothing to drop; then full hands, and a drop of two levels.
    let state = rejection(&map, "L P X R P R P X R L");
    assert!(
        state.starts_with("after turn 4 the troll is at (3,1) on level 2 with empty"),
        "{state}"
    );
}

#[test]
fn an_answer_may_use_letters_or_words_and_must_end_on_the_gold() {
    let (map, letters) = (sample(), play(&sample()).unwrap());
    let word = |letter| Action::ALL.iter().find(|action| action.letter() == letter).unwrap().word();
    let words: Vec<&str> = letters.chars().map(word).collect();
    assert_eq!(judge(&map, &words.join("\n")), Ok(Score::Cost(letters.len() as u64)));
    assert!(rejection(&map, &letters[..letters.len() - 1]).contains("on level 7"));
    assert!(rejection(&map, &format!("{letters}L")).contains("after the game was won"));
    assert_eq!(
        rejection(&map, "L\nUQ"),
        "line 2, column 2: expected one of L U R D P X, found 'Q'"
    );
    assert!(rejection(&map, "impossible").starts_with("not shown to be impossible"));
}

#[test]
fn the_brain_wins_generated_maps_in_few_turns() {
    let turns = |seed| {
        let map = generate(&mut Rng::new(seed));
        let actions = play(&map).unwrap_or_else(|halt| panic!("{halt}:\n{map}"));
        assert_eq!(judge(&map, &actions), Ok(Score::Cost(actions.len() as u64)), "{map}");
        actions.len()
    };
    let mean = (0..40).map(turns).sum::<usize>() / 40;
    assert!(mean <= 350, "{mean}");
}

#[test]
fn neither_seed_nor_budget_changes_the_game() {
    let answer = |seed, work| try_strategy(&sample(), play_blind, None, seed, work).1.unwrap();
    assert_eq!(answer(1, 1), answer(2, 1_000_000));
}

#[test]
fn exactly_enough_blocks_win_and_one_fewer_is_proved_impossible() {
    let rows = ["G.......", "........", "oooooooo", "oooooooo", "oooooo.@"];
    assert!(play(&drawn(&rows)).is_ok());
    let short = drawn(&[&rows[..4], &["ooooo..@"]].concat());
    let (ending, answer) = try_strategy(&short, play_blind, None, 0, 1);
    let answer = answer.unwrap();
    assert_eq!((ending, answer.score), (Ending::Proved, Score::Impossible));
    assert_eq!(&*answer.text, "impossible: only 21 of the 22 blocks needed can be reached\n");
}

#[test]
fn the_brain_says_when_the_gold_is_walled_in() {
    assert_eq!(
        play(&drawn(&["@oooooooooooo#G", "ooooooooooooo"])),
        Err(Halt::Unwinnable(Lack::Gold))
    );
}

/// Any number of walls and blocks, and the gold anywhere, as people might draw them.
fn irregular(rng: &mut Rng) -> Map {
    let mut inside: Vec<Square> = Square::all().filter(|square| !square.is_on_border()).collect();
    rng.shuffle(&mut inside);
    let (walls, blocks) = (rng.below(100), rng.between(15, 100));
    let mut board = Board::empty();
    inside.drain(..walls).for_each(|square| board[square] = Tile::Wall);
    inside.drain(..blocks).for_each(|square| board[square] = Tile::BLOCK);
    board[inside[0]] = Tile::Gold;
    Map { board, gold: inside[0], start: inside[1] }
}

#[test]
fn on_irregular_maps_the_brain_plays_legally_and_wins_unless_the_judge_agrees_that_none_can() {
    for seed in 0..100 {
        let map = irregular(&mut Rng::new(seed));
        let (mut game, mut brain) = (Game::new(&map), Brain::new());
        while !game.is_won()
            && let Ok(action) = brain.turn(&game.sight())
        {
            assert!(game.act(action), "seed {seed}:\n{map}");
        }
        assert_eq!(game.is_won(), judge(&map, "impossible").is_err(), "seed {seed}:\n{map}");
    }
}

fn shared(file: &str) -> String {
    let folder = PathBuf::from(std::env::var_os("RUNNER_SHARED").expect("RUNNER_SHARED is set"));
    std::fs::read_to_string(folder.join("troll").join(file)).expect(file)
}

fn shared_maps() -> Vec<Map> {
    let maps: Vec<Map> =
        shared("maps.txt").trim().split("\n\n").map(|text| parse(text).unwrap()).collect();
    assert_eq!(maps.len(), 600);
    maps
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn the_engine_agrees_with_the_original() {
    let (maps, replays) = (shared_maps(), shared("replays.tsv"));
    assert_eq!(replays.lines().skip(1).count(), 60);
    for line in replays.lines().skip(1) {
        let fields: Vec<&str> = line.split('\t').collect();
        let (map, actions) = (&maps[fields[0].parse::<usize>().unwrap() - 1], fields[2]);
        let mut game = Game::new(map);
        let verdict = replay(map, actions, |state, _| game = state.clone());
        let yes_or_no = |truth| if truth { "yes" } else { "no" };
        let (won, carrying) = (yes_or_no(verdict.is_ok()), yes_or_no(game.is_carrying()));
        let (turns, Square { x, y }) = (game.turns(), game.troll());
        let (level, illegal) = (game.board()[game.troll()].level(), actions.len() as u64 - turns);
        let ours = format!("{won} {turns} {x} {y} {level} {carrying} {illegal}");
        assert_eq!(ours, fields[3..].join(" "), "{line}");
    }
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn the_brain_wins_all_reference_maps_in_340_turns_on_average() {
    let turns = |map: &Map| match judge(map, &play(map).unwrap()) {
        Ok(Score::Cost(turns)) => turns,
        other => panic!("{other:?}:\n{map}"),
    };
    let total: u64 = shared_maps().iter().map(turns).sum();
    assert!(total <= 340 * 600, "{total}");
}
