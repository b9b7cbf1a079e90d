//! `runner play`, driven by an engine of the test's own.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::common::Sandbox;

const MOVES: [(&str, isize); 4] = [("left", -1), ("up", -18), ("right", 1), ("down", 18)];

/// A game that trusts every action to be legal; the judge checks that afterwards.
struct Engine {
    marks: Vec<u8>,
    levels: Vec<u32>,
    troll: usize,
}

impl Engine {
    fn new(task: &str) -> Self {
        let marks: Vec<u8> = task.lines().skip(1).flat_map(str::bytes).collect();
        let levels = marks.iter().map(|&mark| u32::from(mark == b'o')).collect();
        Self { troll: marks.iter().position(|&mark| mark == b'@').unwrap(), marks, levels }
    }

    fn cell(&self, at: usize) -> Value {
        match (self.marks[at], self.levels[at]) {
            (b'#', _) => json!({"type": 1, "level": 0}),
            (b'G', _) => json!({"type": 3, "level": 8}),
            (_, level) => json!({"type": 2 * level.min(1), "level": level}),
        }
    }

    fn sight(&self) -> Value {
        let mut sight = self.cell(self.troll);
        for (word, offset) in MOVES {
            sight[word] = self.cell(self.troll.wrapping_add_signed(offset));
        }
        sight
    }

    fn act(&mut self, action: &str) {
        match MOVES.iter().find(|(word, _)| *word == action) {
            Some(&(_, offset)) => self.troll = self.troll.wrapping_add_signed(offset),
            None if action == "drop" => self.levels[self.troll] += 1,
            None => self.levels[self.troll] -= 1,
        }
    }
}

#[test]
fn one_process_wins_game_after_game_just_as_solve_does() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command("play").stdin(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut replies = BufReader::new(child.stdout.take().unwrap()).lines();
    for seed in 1..=2 {
        let task = sandbox.run(&format!("generate troll --seed {seed}")).exits(0).stdout;
        let mut engine = Engine::new(&task);
        let mut actions = Vec::new();
        while engine.marks[engine.troll] != b'G' {
            write!(input, "{}\r\n", engine.sight()).unwrap();
            actions.push(replies.next().unwrap().unwrap());
            engine.act(&actions[actions.len() - 1]);
        }
        sandbox.write("a.troll", task);
        sandbox.write("a.sol", actions.join("\n"));
        sandbox.run("check a.troll a.sol").exits(0).prints(&format!("ok {}\n", actions.len()));
        assert_eq!(sandbox.run("solve a.troll").stdout.trim().len(), actions.len());
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

/// Bare ground, with tiles of this type all around.
fn surrounded_by(kind: u8) -> String {
    let side = json!({"type": kind, "level": 0});
    json!({"type": 0, "level": 0, "left": side, "up": side, "right": side, "down": side})
        .to_string()
}

#[test]
fn a_troll_that_is_walled_in_stops_and_says_so() {
    let ran = Sandbox::new().run_with_input("play", surrounded_by(1));
    assert_eq!(ran.exits(0).warns("cannot be won: the gold cannot be reached").stdout, "");
}

#[test]
fn a_line_that_no_engine_could_send_is_refused_with_its_number() {
    let open = surrounded_by(0) + "\n";
    for (input, cause) in [
        (format!("{open}\n{{\"type\":0}}"), "line 3: column 10: missing field `level`"),
        (surrounded_by(7), "line 1: left has type 7 and level 0"),
        (format!("{open}{}", surrounded_by(1)), "line 2: this is not what"),
        (open.repeat(500), "the board is larger than the rules allow"),
        (" ".repeat(100_000), "line 1: a line is longer than the limit of 64 KiB"),
    ] {
        Sandbox::new().run_with_input("play", input).exits(1).warns(cause);
    }
}
