//! `--set`, sweeps, `--repeat` and `--where`.

use serde_json::json;

use crate::common::Sandbox;

const KEYS: &str = "goal = 'max'\ninvalid = 'Score = 0\\b'\nfeatures = 'N _ L'\n[kind.ahc.params]\n\
    STEP = { default = 10, min = 1, max = 99 }\nMOVE = { default = 'swap', values = ['swap', 'shift'] }\n\
    NOTE = 'none'";

fn contest() -> Sandbox {
    let sandbox = Sandbox::with_heuristic_contest(&["1 0 3", "2 0 10", "3 0 5"], KEYS);
    sandbox
        .write("solver.sh", "read n rest; [ $MOVE = shift ] && n=$((n * 3)); echo $((n * STEP))");
    sandbox
}

#[test]
fn parameters_reach_the_solver_as_text_and_are_recorded() {
    let sandbox = contest();
    sandbox.reconfigure(
        "'sh solver.sh'",
        r#""sh -c 'echo {NOTE} \"{NOTE}\" \"$NOTE\" {STEP} > seen; echo 1'""#,
    );
    let run = || sandbox.run("--only 0.txt --set 'NOTE=a;$(touch RAN)'");
    run().exits(2).warns(r#"write "$NOTE" in place of {NOTE}"#);
    sandbox.reconfigure(r#"{NOTE} \"{NOTE}\" "#, "");
    run().exits(0);
    assert_eq!(sandbox.read("seen"), "a;$(touch RAN) 10\n");
    assert!(!sandbox.exists("RAN"));
    let recorded = json!({"MOVE": "swap", "NOTE": "a;$(touch RAN)", "STEP": "10"});
    assert_eq!(sandbox.run("history --json").json()[0]["params"], recorded);
}

#[test]
fn lists_run_every_combination_and_are_ranked() {
    let sandbox = contest();
    let ranking =
        sandbox.run("--set STEP=2,5 --set MOVE=swap,shift --json").exits(0).json_of("ranking");
    let ranking: Vec<_> =
        ranking.iter().map(|it| json!([it["name"], it["totals"]["sum"]])).collect();
    let expected = [
        ("shift,STEP=5", 90.0),
        ("shift,STEP=2", 36.0),
        ("swap,STEP=5", 30.0),
        ("swap,STEP=2", 12.0),
    ];
    assert_eq!(ranking, expected.map(|(name, sum)| json!([format!("MOVE={name}"), sum])));
    assert_eq!(sandbox.read("best/2.txt.sol"), "45\n");
    sandbox.run("--set STEP=1,3 --name again").exits(0).prints("1  again,STEP=3  20.00%");
}

#[test]
fn each_repeat_has_its_own_seed_and_counts_for_itself() {
    let sandbox = contest();
    sandbox.reconfigure("solver.sh", "solver.sh {seed}");
    let script =
        "echo $1 >> seeds; case $(wc -l < seeds) in *1) echo 10;; *2) echo x;; *) echo 20; esac";
    let ran = sandbox.solve_with(script, "--only 0.txt --repeat 3 --cores 1 --json").exits(1);
    let totals = &ran.json_of("summary")[0]["totals"][0];
    assert_eq!(json!([totals["accepted"], totals["invalid"], totals["sum"]]), json!([2, 1, 10.0]));
    assert_eq!(sandbox.run("history --json").json()[0]["totals"][0], *totals);
    assert_eq!(sandbox.read("seeds").lines().collect::<std::collections::HashSet<_>>().len(), 3);
}

#[test]
fn where_picks_by_first_numbers_by_reported_data_and_by_a_built_in_kinds_counts() {
    let sandbox = contest();
    let picked = |flags: &str| -> Vec<_> {
        let rows = sandbox.run(&format!("{flags} --json")).exits(0).json_of("task");
        rows.iter().map(|row| row["task"].as_str().unwrap().to_owned()).collect()
    };
    assert_eq!(picked("--where 'L<=5' --where 'N>1'"), ["2.txt"]);
    sandbox.solve_with("read n rest; echo \"[DATA] odd = $((n % 2))\" >&2; echo 1", "").exits(0);
    assert_eq!(picked("scores --where odd=0"), ["1.txt"]);

    sandbox.write("mines/a.desc", "(0,0),(4,0),(4,2),(0,2)#(0,0)##F(1,1)");
    sandbox.write("mines/b.desc", "(0,0),(4,0),(4,3),(0,3)#(0,0)##");
    assert_eq!(picked("scores --directory mines --where 'squares<=8, boosters=1'"), ["a.desc"]);
}

#[test]
fn a_wrong_name_or_value_stops_all_and_gets_the_nearest_right_one() {
    let sandbox = contest();
    for (flags, cause) in [
        ("--set STPE=3", "--set STPE: no parameter has this name; did you mean `STEP`?"),
        ("--set STEP=2.5", "2.5 is no whole number from 1 to 99"),
        ("--set MOVE=swap,shfit", "did you mean `shift`?"),
        ("--where 'l<5'", "no task has a feature `l`; did you mean `L`?"),
        ("--where 'L=<5'", "such as L<=5"),
        ("--set STEP=1,2 --hours 1", "a night takes one value"),
    ] {
        sandbox.run(flags).exits(2).warns(cause);
    }
    for (good, bad, cause) in [
        (
            "features",
            "feature",
            "line 10, column 1: unknown field `feature`; did you mean `features`?",
        ),
        (
            "max = 99",
            "mxa = 99",
            "line 12, column 1: STEP: unknown field `mxa`; did you mean `max`?",
        ),
        ("min = 1,", "min = 100,", "line 12, column 1: STEP: the range is empty"),
        (
            "goal",
            "total = 'summ'\ngoal",
            "line 8, column 9: unknown variant `summ`; did you mean `sum`?",
        ),
        ("= 0\\b", "= (0", "line 9, column 11: not a regular expression"),
        ("solver.sh", "solver.sh < {task}", "line 5, column 10: no shell runs the command"),
        ("goal =", "goal =\u{A0}", "line 8, column 7: a no-break space"),
    ] {
        let sandbox = contest();
        sandbox.reconfigure(good, bad);
        sandbox.run("").exits(2).warns(cause);
        assert!(!sandbox.exists("best"));
    }
}
