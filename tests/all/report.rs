//! `runner report`: the data on its front page. `tests/pages/` opens the pages in a browser.

use serde_json::{Value, json};

use crate::common::Sandbox;

fn corridor(length: usize) -> String {
    format!("(0,0),({length},0),({length},1),(0,1)#(0,0)##")
}

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn every_state_of_an_answer_gets_a_row_and_faults_fail_the_command() {
    let sandbox = Sandbox::new();
    for name in ["good", "missing", "short"] {
        sandbox.write(&format!("tasks/{name}.desc"), corridor(6));
    }
    sandbox.write("tasks/broken.desc", "(0,0");
    sandbox.write("tasks/good.sol", "DDDD");
    sandbox.write("tasks/short.sol", "D");
    sandbox.write("theirs/good.sol", "ZDDDD");
    sandbox.write("theirs/missing.sol", "DDDD");
    sandbox.write("theirs/short.sol", "DD");
    let ran = sandbox.run("report --output site --against theirs --json").exits(1);
    let expected = json!({"type": "report", "page": "site/index.html", "tasks": 4, "replays": 3});
    let ran = ran.warns("theirs: 1 of its answers are invalid, such as short.desc");
    assert_eq!(ran.warns("short.sol").warns("broken.desc").json(), [expected]);

    let data = sandbox.report();
    assert_eq!(column(&data.rows(), "state"), json!(["error", "valid", "no answer", "invalid"]));
    assert_eq!(column(&data.rows(), "ratio"), json!([null, 1.25, 0.0, null]));
    assert_eq!(column(&data.overview()["failures"], "task"), json!(["broken.desc", "short.desc"]));
    for (failure, cause) in [(0, "error: "), (1, "invalid: ")] {
        let failures = &data.overview()["failures"];
        let command = failures[failure]["repeat"].as_str().unwrap();
        sandbox
            .run(command.strip_prefix("runner").unwrap())
            .exits(1)
            .prints(cause)
            .prints("0 of 1");
    }
    let row = &data.rows()[3];
    for file in ["replay", "thumbnail"].map(|field| row[field].as_str().unwrap()) {
        assert!(sandbox.exists(&format!("site/{file}")), "{file}");
    }
    assert!(!sandbox.exists("tasks/.runner"), "a report must leave the store alone");
}

#[test]
fn totals_follow_the_runs_and_forget_an_edited_task() {
    let sandbox = Sandbox::new();
    sandbox.write("tasks/a.desc", corridor(6));
    sandbox.write("tasks/b.desc", corridor(6));
    for (name, route) in [("first", "ZZZZDDDD"), ("second", "ZZDDDD"), ("worse", "ZZZDDDD")] {
        sandbox.run(&format!("--directory tasks --name {name} --solver 'echo {route}'")).exits(0);
    }
    sandbox.run("--directory tasks --only a.desc --name crash --solver false");
    sandbox.write("tasks/a.sol", "DDDD");
    sandbox.run("report --output site").exits(0).prints("site/index.html");
    let data = sandbox.report();
    let points = &data.history();
    assert_eq!(column(points, "cause"), json!(["run", "run", "run", "run", "arrival"]));
    assert_eq!(column(points, "total"), json!(["16", "12", "12", "12", "10"]));
    let gain = &data.rows()[1]["gains"][1];
    assert_eq!((&gain["step"], &gain["share"]), (&json!(1), &json!(-0.25)));
    assert_eq!(column(&data.overview()["failures"], "step"), json!([3]));

    sandbox.write("tasks/b.desc", corridor(5));
    sandbox.write("tasks/b.sol", "DDD");
    sandbox.run("report --output site").exits(0);
    let data = sandbox.report();
    assert_eq!(data.rows()[1]["gains"], json!([]));
    let totals = column(&data.history(), "total");
    assert_eq!(totals, json!(["3", "11", "9", "9", "9", "7"]));
}

#[test]
fn a_place_that_cannot_be_written_stops_the_command() {
    let sandbox = Sandbox::new();
    sandbox.write("tasks/a.desc", corridor(6));
    sandbox.write("site", "a file");
    sandbox.run("report --output site").exits(2).warns("site");
}

#[test]
fn a_merge_is_a_step_of_its_own_and_shards_are_one() {
    let sandbox = Sandbox::with_corridors(&["tasks/a.desc", "tasks/b.desc"]);
    for task in ["a", "b"] {
        sandbox.write(&format!("tasks/{task}.sol"), "ZZZZZZDDDD");
        sandbox.write(&format!("theirs/{task}.sol"), "ZDDDD");
    }
    for shard in ["1/2", "2/2"] {
        sandbox
            .run(&format!("--directory tasks --shard {shard} --solver 'echo ZZZZDDDD'"))
            .exits(0);
    }
    sandbox.run("merge theirs").exits(0);
    sandbox.run("--directory tasks --name idle --solver 'echo ZZDDDD'").exits(0);
    sandbox.run("report --output site").exits(0);
    let data = sandbox.report();
    let points = &data.history();
    assert_eq!(column(points, "cause"), json!(["start", "run", "arrival", "run"]));
    assert_eq!(column(points, "total"), json!(["20", "16", "10", "10"]));
    assert_eq!(column(points, "improved"), json!([0, 2, 2, 0]));
    assert_eq!(column(&data.rows()[0]["gains"], "arrived"), json!([false, true]));
    assert_eq!(column(&data.runs(), "step"), json!([1, 0]));
}

#[test]
fn the_last_run_gets_the_verdict_of_compare_and_its_worst_seeds_are_shown() {
    let tasks = ["10", "20", "30", "40", "50", "60", "70", "80"];
    let sandbox = Sandbox::with_heuristic_contest(&tasks, "goal = 'max'\npicture = 'out.svg'");
    sandbox.write("vis.sh", "read a < $1; echo \"<svg>$a</svg>\" > out.svg; echo Score = $a");
    sandbox.solve_with("cat", "--name old").exits(0);
    let script = "read n; if [ -e seen-$n ]; then n=$((n - 5)); else touch seen-$n; fi\n\
                  echo got $n >&2; echo $n";
    sandbox.solve_with(script, "--name new --repeat 2 --cores 1").exits(0);
    sandbox.run("report --output site").exits(0);
    let data = sandbox.report();
    let (versus, pair) = (&data.compare(None)["versus"], sandbox.run("compare old new --json"));
    assert_eq!(
        (&versus["verdict"], &versus["mean"]),
        (&json!("worse"), &pair.json_of("pair")[0]["mean"])
    );

    assert_eq!(data.worst()[0], "0.txt");
    let (trial, rows) = (data.view(&["trial", "0.txt", data.id(1), ""]), data.rows());
    assert_eq!(trial["log"]["text"], "got 5\n");
    let command = trial["log"]["command"].as_str().unwrap();
    sandbox.run(command.strip_prefix("runner").unwrap()).prints("got 5");
    let drawn = |it: &Value| sandbox.read(&format!("site/{}", it["picture"].as_str().unwrap()));
    let pictures = [&trial["links"], &rows[0], &rows[7]];
    assert_eq!(pictures.map(drawn), ["<svg>5</svg>\n", "<svg>10</svg>\n", "<svg>80</svg>\n"]);

    sandbox.run("report --output site --only 0.txt").exits(0);
    assert_eq!(sandbox.files_in("site/tasks").len(), 3, "two pictures and a script");
}

#[test]
fn a_replay_calls_a_count_unconfirmed_only_if_its_row_does() {
    let sandbox = Sandbox::new();
    let dominoes = format!("{}\n{}\n", "2 . ".repeat(8), ". 2 ".repeat(8)).repeat(4);
    sandbox.write("tasks/found.rect", &dominoes);
    sandbox.run("--directory tasks").exits(0);
    sandbox.write("tasks/claimed.rect", dominoes.repeat(2));
    sandbox.write("tasks/claimed.rect.sol", "Answers: 123456789");
    sandbox.run("check tasks/found.rect tasks/found.rect.sol").prints("unconfirmed");
    sandbox.run("report --output site").exits(0);
    let page = sandbox.report();
    assert_eq!(column(&page.rows(), "state"), json!(["unconfirmed", "proved"]));
    let is_doubted = |row: usize| page.replay(row).to_string().contains("Unconfirmed claim");
    assert_eq!([0, 1].map(is_doubted), [true, false]);
}

#[test]
fn without_tasks_nothing_is_written() {
    let sandbox = Sandbox::with_corridors(&["tasks/a.desc"]);
    sandbox.run("report --output site --only zzz").exits(2).warns("no task matches");
    assert!(!sandbox.exists("site"));
}

#[test]
fn a_tuning_is_no_run_and_its_scores_lose_their_tasks_level() {
    let keys = "goal = 'min'\n[kind.ahc.params]\nCOST = { default = 5, min = 1, max = 9 }";
    let sandbox = Sandbox::with_heuristic_contest(&["10", "100000"], keys);
    sandbox.solve_with("read n; echo $((n * (100 + COST)))", "--name plain").exits(0);
    sandbox.run("tune --runs 40").exits(0);
    sandbox.run("report --output site").exits(0);
    let data = sandbox.report();
    assert_eq!(data.compare(None)["choices"], json!([0]));
    let tuning = data.view(&["tuning", data.id(1)]);
    assert!(tuning["tuned"].is_object());
    for task in ["0.txt", "1.txt"] {
        let trials = tuning["trials"].as_array().unwrap().iter();
        let spot = |it: &Value| (it["setting"][0].as_f64().unwrap(), it["gain"].as_f64().unwrap());
        let mut spots: Vec<_> = trials.filter(|it| it["task"] == task).map(spot).collect();
        spots.sort_by(|one, other| one.0.total_cmp(&other.0));
        assert!(spots.iter().all(|(_, gain)| gain.abs() < 0.08), "{spots:?}");
        assert!(spots[0].1 > spots[spots.len() - 1].1, "a lower cost is a gain: {spots:?}");
    }

    sandbox.reconfigure("'min'", "'max'");
    sandbox.run("report --output site").exits(0);
    let turned = sandbox.report().view(&["tuning", data.id(1)]);
    assert_eq!(json!([turned["tuned"], turned["hadOtherGoal"]]), json!([null, true]));
    let gains = |view: &Value| column(&view["trials"], "gain").as_array().unwrap().clone();
    for (old, new) in gains(&tuning).iter().zip(gains(&turned)) {
        assert_eq!(old.as_f64().unwrap(), -new.as_f64().unwrap());
    }
    assert!(sandbox.run("history --json").json()[1]["tuned"].is_null());
    sandbox.run("tune --apply").exits(2).warns("another `goal`");
}
