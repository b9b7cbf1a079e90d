use super::parse::{parse, recognises, revision};
use super::*;
use crate::solve::{Ending, try_strategy};

const FRAME: &str = "\
+--+--+--+
| 2      |
+  +  +  +
|    4   |
+--+--+--+
";

const DRAWING: &str = "\
+--+--+--+
| 2|     |
+  +  +  +
|  | 4   |
+--+--+--+
";

fn verdict(task: &str, answer: &str) -> String {
    match parse(task).unwrap().judge(answer) {
        Ok(score) => format!("ok {score}"),
        Err(rejection) => rejection.0,
    }
}

#[test]
fn every_form_gives_the_same_board() {
    let expected = Board { width: 3, height: 2, cells: vec![2, 0, 0, 0, 4, 0] };
    for text in [
        FRAME,
        &format!("Puzzle 7\n\n{}\n\n", FRAME.replace('\n', "  \n\n")),
        &format!("3x2:2c4a\n{FRAME}"),
        &FRAME.replace(" 2", "2 ").replace(' ', "\u{A0}"),
        &FRAME.lines().flat_map(|line| ["    ", line, "\n"]).collect::<String>(),
        "3x2:2c4a",
        "Sunday's\nhttps://example.org/rect.html#3x2:2c4a\n",
        "https://puzz.link/p?shikaku/3/2/2i4g",
        "http://pzv.jp/p.html?type=player&shikaku/3/2/2i4g/",
        "2 - -\n- 4 -",
        "3 2\n2 0 0\n0 4 0\n",
        "Shikaku 3 x 2\n2 3\n2\t.\t.\n.\t4\t.\n",
        "3,2,\n2,,\n,4,\n",
        "2\n3\n2 - -\n- 4 -",
        "No. 7\n3 x 2\n2 _ _\n_ 4 _",
        "3x2\n\n2 ·  ·\n\n·  4 ·\n\x1A",
        "Puzzle 7\n3 2\n2 - -\n- 4 -",
        "2\t\t\n\t4\t\n",
        "2\t \t \n \t4\t \n",
        "\t\t\t\n\t2\t-\t-\n\t-\t4\t-\t\n",
        "2 - -\t\n\t\n- 4 -\n",
        "2 - -\n- 4 -\nhttps://puzz.link/p?shikaku/3/2/2i4g",
        "pzprv3\nshikaku\n2\n3\n2 . . \n. 4 . \n1 0 \n0 0 \n0 0 0 \n",
        "https://puzz.link/p?shikaku_edit/3/2/2i4g",
        "https://puzz.link/p?shikaku_play/v:/3/2/2i4",
        "3x2a:2c4a",
        "https://example.org/js/rect.html#3x2e0.5a%3A2c4a",
        "Sunday;;;\n;;;\n2;;;\n;4;;\n;;;\n",
    ] {
        assert_eq!(parse(text).as_ref(), Ok(&expected), "{text}");
        assert!(recognises(text), "{text}");
    }
}

#[test]
fn long_clues_and_neighbouring_ones_are_told_apart() {
    assert_eq!(parse("4x1:12_3_45a").unwrap().cells, [12, 3, 45, 0]);
    assert_eq!(parse("shikaku/4/1/c3-2dg").unwrap().cells, [12, 3, 45, 0]);
}

#[test]
fn two_numbers_on_top_are_a_row_only_if_the_clues_then_add_up() {
    assert_eq!(parse("2 2\n- -\n2 -").unwrap().cells, [2, 2, 0, 0, 2, 0]);
    assert_eq!(parse("2 2\n2 -\n2 -").unwrap().cells, [2, 0, 2, 0]);
}

#[test]
fn a_broken_board_is_recognised_and_its_fault_is_placed() {
    for (text, expected) in [
        (&*FRAME.replace(" 4", " 0"), "line 4, column 6: expected a blank or a clue from 1 to 99"),
        (&FRAME.replace(" 4", "+4"), "line 4, column 5: expected a blank or a clue"),
        (&FRAME.replace("4   |", "4  |"), "line 4, column 9: expected a cell two characters wide"),
        (&FRAME.replace("4   |", "4      |"), "line 4, column 10: expected the frame's '|'"),
        (&FRAME.replace("+  +  +  +", "+  +     +"), "line 3, column 7: expected a corner"),
        (&FRAME[..33], "line 3, column 11: expected the frame to go on"),
        (
            &FRAME[..33].replace("+  +  +  +", "+--+  +--+"),
            "line 3, column 5: expected the frame's",
        ),
        (&FRAME.repeat(2), "line 6, column 1: expected nothing below the frame"),
        (DRAWING, "line 2, column 4: expected a space between the cells"),
        (&("+--".repeat(65) + "+"), "line 1, column 1: expected 1 to 64 columns"),
        ("3x2:2c4", "line 1, column 8: expected 6 cells for 3 x 2, found 5"),
        ("3x2:2c4z", "line 1, column 8: expected 6 cells for 3 x 2, found more"),
        ("3x2:2c100a", "line 1, column 7: expected a blank or a clue"),
        ("3x99999999999999999999:a", "line 1, column 3: expected 1 to 64 rows"),
        ("shikaku/3/2/2i.g", "line 1, column 15: expected a clue, found '.'"),
        ("shikaku/3/2/2i-é", "line 1, column 15: expected a blank or a clue"),
        ("2 - -\n- 4\n- - 3", "line 2, column 4: expected 3 cells"),
        ("2 NaN -\n- 4 -\n- - 3", "line 1, column 3: expected a blank or a clue"),
        ("3 3\n2 - -\n- 4 -", "line 1, column 1: expected 3 x 3 cells, found 3 x 2"),
        ("3\n3\n2 - -\n- 4 -", "line 1, column 1: expected 3 x 3 cells, found 3 x 2"),
        ("2 - -\n- 4 -\n\n- 3 -\n3 - -", "line 4, column 1: expected one board in a file"),
        ("2,-,-\n-,4,-\n,,\n-,3,-\n3,-,-", "line 4, column 1: expected one board in a file"),
        ("2 - -\n- 5 -\n\n- 3 -\n3 - -", "line 4, column 1: expected one board in a file"),
        ("2 - -\n- 4 -\n\n2 -\n- 2", "line 4, column 1: expected one board in a file"),
        (&format!("2:2b2\n{FRAME}"), "line 2, column 1: expected one board in a file"),
        ("2 -\n- 2\n3x2:2c4a", "line 3, column 1: expected one board in a file"),
        ("shikaku/3/2/2i", "line 1, column 15: expected 6 cells for 3 x 2, found 4"),
        ("3x2#12345", "line 1, column 5: expected a game ID, found a random seed"),
        ("pzprv3\nshikaku\n1\n2\n- .", "line 5, column 1: expected a clue, found '-'"),
        ("pzprv3\nshikaku\n2\n2\n2 .", "line 5, column 4: expected 2 rows of clues"),
    ] {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}\n{text}");
        assert!(recognises(text), "{text}");
    }
}

#[test]
fn another_puzzle_is_named() {
    for (text, name) in [
        ("https://example.org/js/range.html#3x2:2c4a", "range"),
        ("https://example.org/js/loopy.html#3x2t0:2c3a", "loopy"),
        ("https://puzz.link/p?nurikabe/3/2/2i4g", "nurikabe"),
        ("pzprv3\nfillomino\n2\n2\n2 .\n. 2", "fillomino"),
    ] {
        assert!(recognises(text), "{text}");
        assert!(parse(text).unwrap_err().cause.ends_with(&format!("puzzle {name:?}")), "{text}");
    }
}

#[test]
fn no_row_is_lost() {
    for (text, cells) in [
        ("\t\n2\t2\n", &[0, 0, 2, 2][..]),
        ("2\t2\n\t\n1\t1\n", &[2, 2, 0, 0, 1, 1]),
        ("3,3\n,\n,\n,\n", &[3, 3, 0, 0, 0, 0]),
        ("_ _ 3\n1 1 1", &[0, 0, 3, 1, 1, 1]),
        ("3,,\n1,1,1", &[3, 0, 0, 1, 1, 1]),
        ("2 2\n\n- -\n1 1", &[2, 2, 0, 0, 1, 1]),
        ("2:2b2", &[2, 0, 0, 2]),
    ] {
        assert_eq!(parse(text).map(|board| board.cells).as_deref(), Ok(cells), "{text}");
    }
    for (text, expected) in [
        ("3 x x\n1 1 1", "line 1, column 3: expected a blank or a clue"),
        ("? ? ?\n2 2 2", "line 1, column 1: expected a blank or a clue"),
        ("None None 3\n1 1 1", "line 1, column 1: expected a blank or a clue"),
        ("3 ?\n1 1 1", "line 1, column 3: expected a blank or a clue"),
        ("2..\n004", "line 1, column 1: expected a blank or a clue"),
        ("2x\t2\t2\n\t\t\n", "line 1, column 1: expected a blank or a clue"),
        ("a\tb\n\t\t\t\n", "line 1, column 1: expected a frame"),
        ("or 2\t\t\t3\n1\t1\t1\t\n", "line 1, column 1: expected a blank or a clue"),
        ("NaN 2\n1 1", "line 1, column 1: expected a blank or a clue"),
        (",3,2\n,,\n,,1\n,,", "line 1, column 1: cannot tell the board's blanks"),
        ("20\n02\n11\n11\n11", "line 3, column 1: expected spaces, tabs or commas"),
        ("2\t2\t2\n\n1\t1\t1", "line 3, column 1: expected one board in a file"),
        (",,\n2,2,2\n,,", "line 1, column 1: cannot tell the board's blanks"),
        (&("title\n".repeat(999) + "1 1\n1 1\n1 1"), "line 1001, column 1: expected at most"),
    ] {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}\n{text}");
    }
}

#[test]
fn only_grids_that_were_once_misread_have_a_new_revision() {
    for text in [FRAME, "3x2:2c4a", "Title\n3 2\n2 - -\n- 4 -", "2,,,\n,4,,\n,,,", "3\t-\n-\t2"] {
        assert_eq!(revision(text), 1, "{text}");
    }
    for text in ["2\t2\n\t\n", "3 _ _\n1 1 1", ",2,-\n,-,2", "3,3\n,\n,\n,", "2\n1\n2\n-"] {
        assert_eq!(revision(text), 2, "{text}");
    }
}

#[test]
fn notes_are_not_boards() {
    for text in [
        "",
        "Buy milk\n- 2 litres\n",
        "+------+-----+\n| task | 120 |\n+------+-----+\n",
        "See https://puzz.link/p?shikaku/3/2/2i4g for a small one.",
        "scores\n12 40 7\n13 38 9\n",
        "7\n",
        "Lunch\n12:30\n",
        "+--+--+\n|S    |\n+--+  +\n|E    |\n+--+--+\n",
        "3 4\nS . . .\n. . . .\n. . # E\n",
        &format!("One Answer:\n{DRAWING}"),
    ] {
        assert!(!recognises(text), "{text}");
    }
}

#[test]
fn a_drawing_claims_to_be_the_only_one_by_its_heading() {
    assert_eq!(verdict(FRAME, &format!("One Answer:\n{DRAWING}")), "ok 1");
    assert_eq!(verdict(FRAME, DRAWING), "ok at least 1");
}

#[test]
fn a_wrong_drawing_is_told_its_rectangle_and_rule() {
    for (rows, expected) in [
        (
            ["| 2      |", "+  +  +  +", "|    4   |"],
            "the 3 x 2 rectangle at row 1, column 1 holds 2 clues",
        ),
        (
            ["| 2      |", "+--+--+--+", "|    4   |"],
            "the 3 x 1 rectangle at row 1, column 1 has area 3, but its clue is 2",
        ),
        (
            ["| 2   |  |", "+--+--+--+", "|    4   |"],
            "the 1 x 1 rectangle at row 1, column 3 holds no clue",
        ),
        (
            ["| 2   |  |", "+--+--+  +", "|    4   |"],
            "the region at row 1, column 3 is not a rectangle",
        ),
        (
            ["| 2|     |", "+  +--+  +", "|  | 4   |"],
            "the 2 x 2 rectangle at row 1, column 2 has a stray border",
        ),
        (
            ["| 2| 4   |", "+  +  +  +", "|  |     |"],
            "row 1, column 2: the drawing has 4 where the board has a blank",
        ),
        (["| 2|     |", "+  +- +  +", "|  | 4   |"], "line 3, column 6: expected a second '-'"),
    ] {
        let message = verdict(FRAME, &format!("+--+--+--+\n{}\n+--+--+--+", rows.join("\n")));
        assert!(message.starts_with(expected), "{message}");
    }
    assert_eq!(verdict(FRAME, "+--+\n| 1|\n+--+"), "the drawing is 1 x 1, but the board is 3 x 2");
}

#[test]
fn counts_that_a_short_search_refutes_are_invalid() {
    let two = "2 -\n- 2";
    assert_eq!(verdict(two, "Answers: 2"), "ok 2");
    assert_eq!(verdict(two, "Answers: at least 1"), "ok at least 1");
    assert_eq!(verdict(two, "Answers: 3"), "the number of answers is 2, not 3");
    assert_eq!(verdict(two, "Answers: at least 3"), "the number of answers is 2, not at least 3");
    assert_eq!(verdict(two, "No Answer."), "the number of answers is 2, not 0");
    assert_eq!(verdict("3 -\n- 2", "No Answer."), "ok 0");
    for malformed in ["", "Answers:", "Answers: 1", "Answers: 2_0", "Answers: 2\n2", "One Answer:"]
    {
        assert!(verdict(two, malformed).starts_with("line "), "{malformed}");
    }
}

#[test]
fn a_count_that_is_cut_off_says_at_least() {
    let rows = ["2 - ".repeat(10), "- 2 ".repeat(10)].join("\n") + "\n";
    let board = parse(&rows.repeat(10)).unwrap();
    let (ending, answer) = try_strategy(&board, solve::exact, None, 0, 20_000);
    assert_eq!(ending, Ending::Stopped);
    assert!(answer.unwrap().text.starts_with("Answers: at least "));
    assert!(board.judge("Answers: 5").unwrap_err().0.contains("is at least"));
}

#[test]
fn progtest_keeps_its_contests_limits() {
    for (width, height, cause) in [
        (33, 1, Some("32 columns")),
        (1, 33, Some("32 rows")),
        (29, 7, Some("200 clues")),
        (20, 10, None),
    ] {
        let frame = answer::draw(&Board { width, height, cells: vec![1; width * height] }, &[]);
        assert!(parse(&frame).is_ok());
        let refusal = progtest::check_input(frame.as_bytes()).err();
        assert_eq!(refusal.is_some(), cause.is_some());
        assert!(refusal.zip(cause).is_none_or(|(refusal, cause)| refusal.cause.contains(cause)));
    }
}

#[test]
fn progtest_accepts_only_the_printed_form() {
    assert_eq!(progtest::check_input(FRAME.as_bytes()), Ok(()));
    for loose in [
        &FRAME.replace('\n', "\r\n"),
        &FRAME.replace(" 2", "2 "),
        &format!("{FRAME}\n"),
        "3x2:2c4a",
    ] {
        assert!(progtest::check_input(loose.as_bytes()).is_err(), "{loose}");
    }
}
