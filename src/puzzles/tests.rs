//! Tests across all kinds: a picture agrees with the judge's message, and its colours are distinct.

use std::sync::Arc;

use super::{KINDS, Task};
use crate::base::Rng;
use crate::scene::{Role, Scene, Square};
use crate::solve::Input;

const MINE: &str = "(0,0),(6,0),(6,3),(0,3)#(0,1)#(4,1),(5,1),(5,2),(4,2)#C(1,1);X(2,1)";
const MAZE: &str = "#####\n#S E#\n#####";
const DUNGEON: &str = r#"{"x5","x1"} {"0x","9x"} {"19","1x"} {"x2","30"} 1 0"#;
const BOARD: &str = "+--+--+--+\n| 1  2   |\n+--+--+--+\n";

fn parse(text: &str) -> Arc<dyn Task> {
    let input = Input::new(text.as_bytes(), "");
    let kind = KINDS.iter().find(|kind| (kind.recognises)(&input)).unwrap();
    (kind.parse)(&input).unwrap()
}

fn generate(kind: &str) -> String {
    let kind = KINDS.iter().find(|known| known.name == kind).unwrap();
    (kind.generate)(&mut Rng::new(1), None).unwrap()
}

/// The name that the replay gives to `square`.
fn name_of(scene: &Scene, square: Square) -> String {
    let ((x, row), numbering) = (scene.position(square), scene.numbering);
    let y = if numbering.upwards { scene.height - 1 - row } else { row };
    let pattern = numbering.top.filter(|_| row == 0).unwrap_or(numbering.pattern);
    let (x, y) = (numbering.first.0 + x as i32, numbering.first.1 + y as i32);
    pattern.replace("{x}", &x.to_string()).replace("{y}", &y.to_string())
}

#[test]
fn the_ring_is_on_the_square_that_the_message_names() {
    let troll = generate("troll");
    for (task, answer) in [
        (MINE, "DDDD"),
        (MINE, "WW"),
        (MINE, "D"),
        (MAZE, "RU"),
        (MAZE, "R?"),
        (MAZE, "R"),
        (DUNGEON, "7\nU"),
        (DUNGEON, "7\nE"),
        (DUNGEON, "7\nEUW"),
        (DUNGEON, "7\nEUUU"),
        (BOARD, "+--+--+--+\n| 1| 1| 1|\n+--+--+--+\n"),
        (BOARD, "One Answer:\n+--+--+--+\n| 1|    2|\n+--+--+--+\n"),
        (BOARD, "+--+--+--+\n| 1| 2|  |\n+--+--+--+\n"),
        ("1,1,5,4,4,0,0,0,0,0,0#(11,21)#(14,22)", "(10,20),(15,20),(15,23),(10,23)#(10,20)##"),
        (&troll, "LLUU"),
    ] {
        let task = parse(task);
        let (message, scene) = (task.judge(answer).unwrap_err().0, task.scene(Some(answer)));
        let name = name_of(&scene, scene.named_square.expect(&message));
        assert!(message.contains(&name) && !scene.faults.is_empty(), "{name} for: {message}");
    }
}

#[test]
fn a_recording_ends_with_the_refused_action_at_the_time_in_the_message() {
    for (task, answer, actor, action, time) in [
        (MINE, "DDDD", 0, "goes right: D", 4),
        (MINE, "DDCZZZ#DD", 1, "goes right: D", 5),
        // The rule is broken before the unreadable text is reached.
        (MINE, "DDDD?", 0, "goes right: D", 4),
        (MAZE, "Ru", 0, "goes up: U", 2),
        (MAZE, "R?", 0, "'?'", 2),
        (DUNGEON, "7\nU", 0, "goes up: U", 0),
        (DUNGEON, "7\nEUW", 0, "goes west: W", 4),
    ] {
        let scene = parse(task).scene(Some(answer));
        let refused = scene.refused.expect(answer);
        assert_eq!((refused.actor, &*refused.text, scene.duration), (actor, action, time));
    }
    for (task, answer) in [(MINE, "D"), (MAZE, "R"), (MAZE, "RR"), (DUNGEON, "6\nEUU")] {
        assert!(parse(task).scene(Some(answer)).refused.is_none(), "{answer}");
    }
}

#[test]
fn the_trolls_refused_actions_are_counted_and_marked_but_take_no_turn() {
    let task = parse(&generate("troll"));
    let scene = task.scene(Some("XXX"));
    let refusals = scene.gauges.iter().find(|gauge| gauge.name == "Refused actions").unwrap();
    assert_eq!((scene.duration, refusals.latest()), (0, 3));
    let marks: Vec<_> = scene.marks.iter().map(|mark| &mark.text).collect();
    assert_eq!(marks, ["✗ drops a block (refused)"]);
    assert_eq!(scene.refused.unwrap().text, "drops a block");

    let mut scenes = ["XL", "XU", "XR", "XD"].iter().map(|answer| task.scene(Some(answer)));
    let moved = scenes.find(|scene| scene.duration == 1).unwrap();
    assert!(moved.refused.is_none());
}

#[test]
fn squares_with_different_names_have_different_colours_in_both_themes() {
    const MIN_CHANNEL_DIFFERENCE: u8 = 24;
    let troll = generate("troll");
    for (task, answer) in [(MINE, "D"), (MAZE, "R"), (DUNGEON, "7\nEUU"), (&troll, "LLUURRRDDD")] {
        let scene = parse(task).scene(Some(answer));
        let styles = scene.legend().into_iter().map(|id| scene.style_of(id));
        // A label tells a square apart by itself.
        let plain: Vec<_> =
            styles.filter(|style| style.role != Role::Disc && style.label.is_empty()).collect();
        for (index, one) in plain.iter().enumerate() {
            for other in &plain[..index] {
                let (first, second) = (one.colour, other.colour);
                for (a, b) in [(first.light, second.light), (first.dark, second.dark)] {
                    let differs = (0..3).any(|at| a[at].abs_diff(b[at]) >= MIN_CHANNEL_DIFFERENCE);
                    assert!(differs, "{} is {a:?}, and {} is {b:?}", one.name, other.name);
                }
            }
        }
    }
}
