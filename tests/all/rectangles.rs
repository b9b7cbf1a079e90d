//! Rectangles through `solve`, `check` and `generate`, and against the reference boards.

use std::fs;

use crate::common::{Sandbox, in_repository, shared};

const TWO_WAYS: &str = "+--+--+\n| 2   |\n+  +  +\n|    2|\n+--+--+\n";

#[test]
fn a_generated_board_is_drawn_and_the_drawing_is_checked() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rect", sandbox.run("generate rectangles --seed 1").exits(0).stdout);
    let answer = sandbox.run("solve a.rect").exits(0).prints("One Answer:\n+--+").stdout;
    sandbox.write("right.sol", &answer);
    sandbox.run("check a.rect right.sol").exits(0).prints("ok 1\n");
    sandbox.write("wrong.sol", answer.replacen("\n+  +", "\n+--+", 1));
    sandbox
        .run("check a.rect wrong.sol")
        .exits(1)
        .prints("invalid: the ")
        .prints("rectangle at row");
    sandbox.run("generate rectangles --seed 1 --size 65").exits(2).warns("from 1 to 64");
}

#[test]
fn a_count_that_the_judge_cannot_verify_is_called_unconfirmed() {
    let sandbox = Sandbox::new();
    sandbox.write("unique.rect", sandbox.run("generate rectangles --seed 1 --size 64").stdout);
    // Dominoes fit this board in far more ways than the judge's search can count.
    sandbox.write("many.rect", format!("{}\n{}\n", "2 . ".repeat(8), ". 2 ".repeat(8)).repeat(8));
    sandbox.write("two.rect", TWO_WAYS);
    sandbox.write("odd.rect", "+--+--+\n| 3   |\n+--+--+\n");
    let solved = sandbox.run("solve unique.rect").exits(0).stdout;
    for (board, answer, verdict, is_unconfirmed) in [
        ("unique", "No Answer.", "ok 0", true),
        ("unique", &solved, "ok 1", true),
        ("unique", solved.trim_start_matches("One Answer:\n"), "ok at least 1", false),
        ("many", "Answers: 123456789", "ok 123456789", true),
        ("many", "Answers: at least 123456789", "ok at least 123456789", true),
        ("many", "Answers: at least 2", "ok at least 2", false),
        ("two", "Answers: 2", "ok 2", false),
        ("odd", "No Answer.", "ok 0", false),
    ] {
        sandbox.write("answer", answer);
        let note = "unconfirmed: the judge's short search neither confirms nor refutes the count\n";
        let expected = format!("{verdict}\n{}", if is_unconfirmed { note } else { "" });
        let run = |command: &str, flags: &str| {
            sandbox.run(&format!("{command} {board}.rect answer {flags}")).exits(0)
        };
        assert_eq!(run("check", "").stdout, expected);
        assert_eq!(run("check", "--json").json()[0]["unconfirmed"], is_unconfirmed, "{verdict}");
        let shown = run("show", "").prints(&expected).stdout;
        assert_eq!(shown.contains("unconfirmed"), is_unconfirmed, "{verdict}");
    }
    sandbox.write("answer", "Answers: 123456789");
    sandbox.run("show many.rect answer --size 100 --output a.png").prints("789\nunconfirmed: ");
}

#[test]
fn the_samples_have_their_known_outcomes() {
    for (name, outcome) in [
        ("small.rect", "One Answer:"),
        ("large.rect", "One Answer:"),
        ("tatham-id.txt", "One Answer:"),
        ("no-answer.rect", "No Answer."),
        ("dominoes.rect", "Answers: 53060477521960000\n"),
    ] {
        let board = fs::read(in_repository("tasks/rectangles").join(name)).unwrap();
        Sandbox::new().run_with_input("solve", board).exits(0).prints(outcome);
    }
}

#[test]
fn progtest_answers_in_czech_and_reads_strictly() {
    let sandbox = Sandbox::new();
    let counted = sandbox.run_with_input("solve --progtest", TWO_WAYS).exits(0);
    assert_eq!(counted.stdout, "Zadejte puzzle:\nCelkem reseni: 2\n");
    let from_windows = TWO_WAYS.replace('\n', "\r\n");
    let refused = sandbox.run_with_input("solve --progtest", &from_windows).exits(1);
    assert_eq!(refused.warns("line 1, column 8").stdout, "Zadejte puzzle:\nNespravny vstup.\n");
    sandbox.run_with_input("solve", from_windows).exits(0).prints("Answers: 2\n");
}

#[test]
fn a_board_past_the_contests_limits_is_solved_but_not_as_progtest() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rect", sandbox.run("generate rectangles --seed 1 --size 33").exits(0).stdout);
    sandbox.run("solve a.rect").exits(0).prints("One Answer:");
    sandbox.run("solve a.rect --progtest").exits(1).prints("Nespravny").warns("1 to 32 columns");
}

#[test]
fn dominoes_on_64_by_8_match_their_transfer_matrix() {
    let rows = ["2 - ".repeat(32), "- 2 ".repeat(32)].join("\n") + "\n";
    let ran = Sandbox::new().run_with_input("solve", rows.repeat(4));
    ran.exits(0).prints("Answers: 3558755147454469968963143382539157800328330578166912693941905\n");
}

#[test]
fn the_first_readers_proof_stands_only_where_it_read_the_task_rightly() {
    for (name, text, stands) in [
        ("a.rect", "2\t-\n-\t2\n", true),
        ("a.rect", "2\t\n\t2\n", false),
        ("a.maze", "S.#\n#.E\n", true),
        ("a.maze", "S . #\n# . E\n", false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(name, text);
        sandbox.run("--directory .").exits(0);
        sandbox.edit_store(".", "UPDATE judgements SET judge = 'built-in 1'");
        let again = sandbox.run("--directory .").exits(0);
        assert_eq!(again.stdout.contains("skipped as proved"), stands, "{text}");
    }
}

/// The rows of a table in the reference folder, with `\n` turned into line feeds.
fn table(name: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(shared("rectangles").join(name)).unwrap();
    let fields = |row: &str| row.split('\t').map(|field| field.replace("\\n", "\n")).collect();
    text.lines().skip(1).map(fields).collect()
}

fn reference_board(name: &str) -> Vec<u8> {
    fs::read(shared("rectangles").join(name)).unwrap()
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn progtest_matches_every_expected_output() {
    let (sandbox, rows) = (Sandbox::new(), table("expected.tsv"));
    assert!(rows.len() > 100);
    for row in rows {
        let [name, _, _, outcome, _, _, expected] = &row[..] else { panic!("{row:?}") };
        let solve = |flags: &str| {
            sandbox.run_with_input(&format!("solve --progtest {flags}"), reference_board(name))
        };
        if outcome == "unknown" {
            solve("--work 100000").exits(0).prints("Celkem reseni: at least ");
        } else {
            assert_eq!(
                &solve("").exits(i32::from(outcome == "invalid")).stdout,
                expected,
                "{name}"
            );
        }
    }
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn every_real_form_reads_as_its_frame_does() {
    let (sandbox, rows) = (Sandbox::new(), table("formats.tsv"));
    assert!(rows.len() > 10);
    for row in rows {
        let [_, frame, text] = &row[..] else { panic!("{row:?}") };
        let solved = sandbox.run_with_input("solve", text);
        if frame == "-" {
            solved.exits(1).warns("unknown areas");
        } else {
            let expected = sandbox.run_with_input("solve", reference_board(frame)).exits(0).stdout;
            assert_eq!(solved.exits(0).stdout, expected, "{text}");
        }
    }
}
