//! Tasks, answers and purchases, and the lines that `runner play` reads.

use std::sync::Arc;

use super::Reader;
use crate::base::{ParseError, Rng, decode};
use crate::puzzles::troll::Player;
use crate::puzzles::{KINDS, Kind, Task};
use crate::solve::{Answer, Budget, Cancel, Ending, Incumbent, Input, Ranking, SearchThread};

/// Larger tasks are read but not solved, which would starve the fuzzer.
const SOLVED_AREA: usize = 400;
const SOLVING_WORK: u64 = 500;

pub(super) const MINE: &str =
    "(0,0),(6,0),(6,3),(0,3)#(0,0)#(2,1),(3,1),(3,2),(2,2)#B(0,1);F(1,0);X(0,0)";
/// Uses every booster, so it needs [`PURCHASES`].
const ROUTES: &str = "CWB(1,2)LSDRFDDT(1,0)#WWDDDDDSSAAWQEZ";
const PURCHASES: &str = "CLR";

/// The forms that no generator writes.
const TYPED_TASKS: &[(&str, &[u8])] = &[
    ("wrappers", MINE.as_bytes()),
    ("block", b"1, 1, 4, 4, 8, 1, 0, 0, 0, 0, 0\n#(11,21), (13,22)\n#(12,22), (-1,0)\n"),
    ("block", b"0,0,3,4,4,0,0,0,0,0,0##"),
    ("maze", b"*****\n*S *X\n*    \n*****\n     \n"),
    ("maze", b"Title\n#S###\n#...#\n###E#\n"),
    ("maze", b"\xFE\x01\xFE\r\n\xFE \xFE\r\n\xFE\x03\xFE\r\n"),
    ("maze", b"<html><!-- a --><pre>#&#9786;#<br>#&nbsp;#<br/>#&hearts;#</pre></html>"),
    ("maze", b"#S#\n###\n#E#\n"),
    ("maze", b"# # # #\n\n# S . #\n\n# # . #\n\n# E . #\n\n# # # #\n"),
    ("maze", b"2 3\n  A.#\n\n  #.B\n\n  ...\n"),
    (
        "dungeon",
        b"vector<string> goWest = {\"x\"}; // a\nup_grid[1] = (\"3\"), /* b */ \"down\": [\"x\"]\nList.of(\"x\") # east\nx: i32 = 0, y = 0",
    ),
    (
        "dungeon",
        b"up = [\"x5\"]\ndown = {\"0x\"}, east = {\"19\"}, west = {\"x2\"}, 0, 0\nReturns: -1",
    ),
    ("rectangles", b"3x2:a2b4a"),
    ("rectangles", b"https://puzz.link/p?shikaku/3/2/g2h4g"),
    ("rectangles", b"2 2\n2 .\n. 2\n"),
    ("rectangles", b"https://example.org/rect.html#2e0.5a:2b2"),
    ("rectangles", b"https://puzz.link/p?shikaku_edit/v:/3/2/2i4"),
    ("rectangles", b"2\t2\t2\n\t\t\n"),
    ("rectangles", b"Title\n2\n3\n2 _ _\n\n_ 4 _\n"),
    ("rectangles", b",,,\n,2,-,-\n,-,4,-\n,,,\n"),
    ("rectangles", b"pzprv3\nshikaku\n2\n2\n2 . \n. 2 \n0 \n0 \n0 0 \n"),
];

pub(super) fn readers() -> Vec<Reader> {
    let mut readers = Vec::new();
    for kind in KINDS {
        let name = format!("{}-task", kind.name);
        readers.push(Reader::new(name, sample_tasks(kind), |bytes| check_task(kind, bytes)));
        readers.push(answer_reader(kind));
    }
    readers.push(Reader::new("purchases", [PURCHASES], check_purchases));
    let side = r#"{"type":2,"level":1}"#;
    let cell =
        format!(r#"{{"type":2,"level":1,"left":{side},"up":{side},"right":{side},"down":{side}}}"#);
    let lowered = cell.replacen(r#"2,"level":1"#, r#"0,"level":0"#, 1);
    readers.push(Reader::new("play", [format!("{cell}\n{lowered}\n")], check_play));
    readers
}

fn sample_tasks(kind: &Kind) -> Vec<Vec<u8>> {
    // The smallest sizes that the kind allows, so that a mutation is likely to matter.
    let generated = (4..20).filter_map(|size| (kind.generate)(&mut Rng::new(1), Some(size)).ok());
    let typed = TYPED_TASKS.iter().filter(|(name, _)| *name == kind.name);
    typed.map(|(_, text)| text.to_vec()).chain(generated.take(2).map(String::into_bytes)).collect()
}

/// A refusal points into the text. An accepted task gets no invalid answer from any strategy.
fn check_task(kind: &Kind, bytes: &[u8]) -> bool {
    let input = Input::new(bytes, "");
    (kind.recognises)(&input);
    let task = (kind.parse)(&input).inspect_err(|fault| assert_placed(fault, bytes));
    assert!(task.is_err() || (kind.revision)(&input) > 0);
    if let Ok(task) = &task
        && task.size().0 * task.size().1 <= SOLVED_AREA
    {
        let (answer, _) = solve(task.as_ref());
        task.scene(answer.as_ref().map(|answer| &*answer.text));
    }
    task.is_ok()
}

fn assert_placed(fault: &ParseError, bytes: &[u8]) {
    assert!((1..=bytes.len() + 2).contains(&fault.line) && fault.column >= 1, "{fault}");
    assert!(fault.cause.len() < 1000, "a message quotes too much: {fault}");
}

/// The best answer for a little work, and whether it is proved.
fn solve(task: &dyn Task) -> (Option<Answer>, bool) {
    let incumbent = Incumbent::new(None, |_| {});
    let judge = |answer: &str| task.judge(answer);
    let proved = task.passes("auto").iter().any(|pass| {
        let budget = Budget::of_work(SOLVING_WORK, Cancel::default());
        (pass.run)(&mut SearchThread::new(budget, 1, &incumbent, &judge)) == Ending::Proved
    });
    assert_eq!(incumbent.fault(), None);
    (incumbent.found(), proved)
}

/// Judges and draws the bytes on each sample task. No valid answer beats or contradicts a proof.
fn answer_reader(kind: &Kind) -> Reader {
    let parse = |bytes: &Vec<u8>| (kind.parse)(&Input::new(bytes, PURCHASES)).expect("a sample");
    let tasks: Vec<Arc<dyn Task>> = sample_tasks(kind).iter().map(parse).collect();
    let solved: Vec<_> = tasks.iter().map(|task| solve(task.as_ref())).collect();
    let answers = solved.iter().filter_map(|(answer, _)| Some(answer.as_ref()?.text.to_string()));
    let typed = (kind.name == "wrappers").then(|| ROUTES.to_owned());
    let samples: Vec<String> = answers.chain(typed).collect();
    Reader::new(format!("{}-answer", kind.name), samples, move |bytes| {
        let (text, mut valid) = (decode(bytes), false);
        for (task, solved) in tasks.iter().zip(&solved) {
            task.scene(Some(&text));
            let Ok(score) = task.judge(&text) else { continue };
            if let (Some(best), true) = solved {
                assert_eq!(score.against(&best.score), Ranking::NotBetter);
            }
            valid = true;
        }
        valid
    })
}

fn check_purchases(bytes: &[u8]) -> bool {
    let wrappers = KINDS.iter().find(|kind| kind.name == "wrappers").expect("a built-in kind");
    let task = (wrappers.parse)(&Input::new(MINE.as_bytes(), &decode(bytes)));
    task.inspect_err(|fault| assert_placed(fault, bytes))
        .is_ok_and(|task| task.judge(ROUTES).is_ok())
}

fn check_play(bytes: &[u8]) -> bool {
    let mut player = Player::new();
    decode(bytes).lines().all(|line| player.reply(line).is_ok())
}
