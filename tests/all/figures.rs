//! Figures that must hold after the mistakes and changes of a real contest: another goal or judge,
//! zeros and negative scores, failures, kills and lost answers.

use std::fs;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::common::{Sandbox, wait_for};
use crate::report_data::Report;

/// Eight tasks that hold their number and `M`, and a judge that takes any number for its score.
fn contest(keys: &str) -> Sandbox {
    let tasks = ["1 1", "2 2", "3 1", "4 2", "5 1", "6 2", "7 1", "8 2"];
    let keys = format!("features = 'N M'\ninvalid = 'Wrong'\n{keys}");
    let sandbox = Sandbox::with_heuristic_contest(&tasks, &keys);
    sandbox.reconfigure(r"(\d+)", r"(\S+)");
    sandbox
        .write("vis.sh", "read a < $1; case $a in *[0-9]) echo Score = $a;; *) echo Wrong; esac");
    sandbox
}

fn solve(sandbox: &Sandbox, name: &str, script: &str) {
    sandbox.solve_with(&format!("read n m; {script}"), &format!("--name {name}"));
}

#[track_caller]
fn pair(sandbox: &Sandbox, sides: &str) -> Value {
    sandbox.run(&format!("compare {sides} --json")).exits(0).json_of("pair").remove(0)
}

fn report(sandbox: &Sandbox) -> Report<'_> {
    sandbox.run("report --output site");
    sandbox.report()
}

/// The plot of the kept answers: each point's cause, total, and new and improved answers.
fn points(page: &Report) -> Value {
    let point = |it: &Value| json!([it["cause"], it["total"], it["new"], it["improved"]]);
    page.history().as_array().unwrap().iter().map(point).collect()
}

fn last(values: &Value) -> &Value {
    values.as_array().unwrap().last().unwrap()
}

#[test]
fn a_corrected_goal_turns_earlier_verdicts_round() {
    let sandbox = contest("goal = 'max'");
    solve(&sandbox, "low", "echo 100");
    solve(&sandbox, "high", "echo 200");
    sandbox.reconfigure("'max'", "'min'");
    sandbox.run("compare low high").prints("high is worse than low").prints("high 50.00%");
}

#[test]
fn answers_are_judged_again_by_a_changed_judge_or_the_comparison_is_refused() {
    let sandbox = contest("goal = 'max'");
    solve(&sandbox, "one", "if [ $n = 1 ]; then echo 99x; else echo 100; fi");
    sandbox.write("vis.sh", "read a < $1; echo Score = $((${a%x} * 10))");
    solve(&sandbox, "two", "echo 50");
    let found = pair(&sandbox, "one two");
    assert_eq!(json!([found["verdict"], found["totals"][0]["sum"]]), json!(["worse", 7990.0]));
    assert_eq!(sandbox.run("history --json").json()[0]["totals"][0]["sum"], 7990.0);

    (0..20).for_each(|_| drop(sandbox.run("--only 0")));
    let refused = sandbox.run("compare one two").exits(2);
    refused.warns("one was scored by another version of the judge").warns("no longer stored");
    sandbox.run("history").exits(0).prints("by another judge");
}

#[test]
fn a_valid_zero_has_one_share_everywhere_and_is_among_the_worst() {
    let sandbox = contest("goal = 'max'");
    solve(&sandbox, "one", "echo 100");
    solve(&sandbox, "two", "echo $((n > 2 ? 100 : 0))");
    let page = report(&sandbox);
    let run = &page.runs()[0];
    assert_eq!([&run["total"]["total"], &run["versus"]["totals"][1]["total"]], ["0.75"; 2]);
    assert_eq!(page.worst()[..2], ["0.txt", "1.txt"]);
    for command in ["history", "compare one two", "scores --run two"] {
        sandbox.run(command).prints("75.00%");
    }
}

#[test]
fn a_setting_that_fails_ranks_below_negative_scores_under_every_formula() {
    for formula in ["sum", "relative", "rank"] {
        let sandbox = contest(&format!("goal = 'max'\ntotal = '{formula}'\nparams.V = 1"));
        let ran = sandbox.solve_with("echo $V", "--only 0 --set V=none,-50,-7,3 --json");
        let names: Vec<_> = ran.json_of("ranking").iter().map(|it| it["name"].clone()).collect();
        assert_eq!(names, ["V=3", "V=-7", "V=-50", "V=none"], "{formula}");
    }
}

#[test]
fn kinds_that_all_use_sum_have_a_grand_total_and_keep_their_parameters_apart() {
    let sandbox = Sandbox::new();
    let kind = |(name, weight): (&str, u64)| {
        sandbox.write(&format!("in/{name}.t"), name);
        format!(
            "[kind.{name}]\ntasks = '{name}.t'\nsolver = 'echo {{W}}'\njudge = 'cat {{answer}}'\n\
             score = '(\\d+)'\ngoal = 'max'\ntotal = 'sum'\nparams.W = '{weight}'\n"
        )
    };
    let kinds = [("a", 11), ("b", u64::MAX)].map(kind).concat();
    sandbox.write("runner.toml", format!("directory = 'in'\n{kinds}"));
    let total = "18446744073709551626";
    sandbox.run("--name one").exits(0).prints(&format!("all kinds: sum {total}"));
    sandbox.run("--set W=500,600 --name two").exits(0).prints("The settings on all kinds");
    sandbox
        .run("scores")
        .prints("all kinds: 2 of 2 answered, 0 proved, total 18446744073709552215");
    for command in ["history", "history --json", "compare one last"] {
        sandbox.run(command).prints(total);
    }
    assert_eq!(sandbox.run("history --json").json()[0]["params"]["a.W"], "11");
    assert_eq!(pair(&sandbox, "one last")["formula"], "sum");
}

#[test]
fn thousands_in_a_judges_score_are_read_whatever_the_pattern_takes() {
    for pattern in [r"(\S+)", r"(\d+)", "([0-9,]+)"] {
        let sandbox = contest("goal = 'max'");
        sandbox.reconfigure(r"(\S+)", pattern);
        sandbox.write("answer", "5,724,900\n");
        sandbox.run("check in/0.txt answer").exits(0).prints("ok 5724900\n");
    }
}

#[test]
fn minus_one_in_a_table_is_a_failure_unless_other_scores_are_negative() {
    let sandbox = Sandbox::new();
    sandbox.write("old.csv", "task,score\na,100\nb,100\n");
    sandbox.write("new.csv", "task,score\na,-1.0\nb,101\n");
    sandbox
        .run("compare old.csv new.csv")
        .prints("1 failed")
        .warns("line 2: -1 counts as a failure");
    sandbox.write("new.csv", "task,score\na,-1.0\nb,-2\n");
    assert_eq!(pair(&sandbox, "old.csv new.csv")["wins"], 2);
}

#[test]
fn a_task_has_the_same_names_in_every_command() {
    let sandbox = Sandbox::with_corridors(&["tasks/big/prob-007.desc", "tasks/prob-070.desc"]);
    sandbox.write("route", "DDDD");
    for name in ["7", "prob-007", "PROB-007.desc", "big/prob-007.sol", "tasks/big/prob-007.desc"] {
        let ran =
            sandbox.run(&format!("--directory tasks --only {name} --solver 'echo DDDD' --json"));
        assert_eq!(ran.exits(0).json_of("summary")[0]["tasks"], 1, "{name}");
        for command in [
            "history {}",
            "log last {}",
            "restore {}",
            "check {} route",
            "show {}",
            "solve {} --work 9",
        ] {
            sandbox.run(&command.replace("{}", name)).exits(0);
        }
    }
    sandbox.run("scores --only 'prob-0?0'").exits(0).prints("0 of 1 answered");
    sandbox.run("scores --only small/prob-007").exits(2);
    sandbox.run("history small/prob-007").exits(2);
}

#[test]
fn an_answer_that_a_live_or_killed_run_saved_is_credited_to_it() {
    let sandbox = contest("goal = 'max'");
    solve(&sandbox, "first", "echo 5");
    sandbox.write("slow.sh", "echo 9 > $1; sleep 600");
    let running = sandbox.start("--only 0 --name slow --solver 'sh slow.sh {answer}'");
    wait_for(|| sandbox.run("history --json").json().last().unwrap()["improved"] == 1);
    let shown = || {
        let page = report(&sandbox);
        let gain = last(&page.rows()[0]["gains"]).clone();
        json!([gain["step"], gain["arrived"], gain["to"], page.header["steps"][1]["state"]])
    };
    assert_eq!(shown(), json!([1, false, "9", "running"]));
    running.signal(Signal::KILL);
    running.finish();
    assert_eq!(shown(), json!([1, false, "9", "unfinished"]));
}

#[test]
fn lost_answers_are_shown_and_later_gains_count_from_there() {
    let sandbox = contest("goal = 'min'");
    solve(&sandbox, "good", "echo 10");
    (0..8).for_each(|task| fs::remove_file(sandbox.path(&format!("best/{task}.txt.sol"))).unwrap());
    solve(&sandbox, "poor", "echo 30");
    solve(&sandbox, "again", "echo 20");
    sandbox.write("best/0.txt.sol", "spoilt");
    fs::remove_file(sandbox.path("best/1.txt.sol")).unwrap();
    let page = report(&sandbox);
    let points = points(&page);
    let expected = json!([
        ["run", "80", 8, 0],
        ["loss", "0", 8, 0],
        ["run", "240", 8, 0],
        ["run", "160", 0, 8],
        ["loss", "120", 2, 0]
    ]);
    assert_eq!((points, &page.overview()["kept"][0]["total"]), (expected, &json!("120")));
    assert_eq!(last(&page.rows()[7]["gains"])["from"], "30");
    sandbox.run("history 7").prints("the kept answer was lost");
}

#[test]
fn a_deletion_shows_before_a_tie_or_a_merge_and_a_teammate_s_tie_is_none() {
    let (sandbox, theirs) = (contest("goal = 'min'"), contest("goal = 'min'"));
    solve(&sandbox, "mine", "echo 10");
    solve(&theirs, "theirs", "echo 10");
    sandbox.run(&format!("merge {}", theirs.path("best").display())).exits(0);
    fs::remove_file(sandbox.path("best/0.txt.sol")).unwrap();
    solve(&sandbox, "tie", "echo 10");
    sandbox.run("history 0").prints("the kept answer was lost");
    // A run's length includes its preparation, which on a busy machine may outlast the next pause.
    sandbox.edit_store("best", "UPDATE runs SET ending = json_set(ending, '$.seconds', 0)");
    fs::remove_file(sandbox.path("best/1.txt.sol")).unwrap();
    sandbox.write("better/1.txt.sol", "7");
    sandbox.run("merge better").exits(0).prints("1 new");
    let expected = json!([
        ["run", "80", 8, 0],
        ["run", "80", 8, 0],
        ["loss", "70", 1, 0],
        ["run", "80", 1, 0],
        ["loss", "70", 1, 0],
        ["arrival", "77", 1, 0]
    ]);
    assert_eq!(points(&report(&sandbox)), expected);
}

#[test]
fn a_sweep_is_one_point_and_a_task_opens_with_its_winner() {
    let sandbox = contest("goal = 'max'\nparams.V = 10");
    solve(&sandbox, "first", "echo $V");
    sandbox.run("--set V=20,30,none").exits(1);
    let page = report(&sandbox);
    assert_eq!(points(&page), json!([["run", "80", 8, 0], ["run", "240", 0, 8]]));
    let sweep = &page.history()[1];
    let shown = ["type", "runs", "change", "failed"].map(|field| &sweep[field]);
    assert_eq!(json!(shown), json!(["sweep", 3, "160", 0]));
    assert_eq!(page.view(&["task", "3.txt"])["opening"], 2);
    assert_eq!(
        page.overview()["latest"][0]["counts"],
        json!({"new": 0, "improved": 8, "failed": 0})
    );
}

#[test]
fn a_verdict_has_the_warnings_of_compare_and_a_run_does_not_count_edited_tasks() {
    let sandbox = contest("goal = 'max'");
    solve(&sandbox, "short", "echo 10");
    sandbox.run("--name long --minutes 9").exits(0);
    sandbox.write("in/0.txt", "9 9");
    let (page, warnings) = (report(&sandbox), &pair(&sandbox, "short long")["warnings"]);
    assert!(warnings[0].as_str().unwrap().starts_with("unequal budgets on 7 of 7"), "{warnings}");
    for versus in [&page.overview()["headline"]["runs"][0]["versus"], &page.compare(None)["versus"]]
    {
        assert_eq!(versus["warnings"], *warnings);
    }
    assert_eq!(page.header["steps"][1]["part"], json!([7, 8]));
    sandbox.run("history").prints("on 7 tasks");
}

#[test]
fn a_baseline_has_tasks_in_common_with_its_run() {
    let sandbox = contest("goal = 'max'");
    solve(&sandbox, "all", "echo 10");
    for range in ["0..3", "3..6", "4..7"] {
        sandbox.run(&format!("--range {range}")).exits(0);
    }
    let runs = report(&sandbox).runs();
    assert_eq!([0, 1, 2].map(|at| &runs[at]["versus"]["against"]), [2, 0, 0]);
}

#[test]
fn a_changed_judge_has_a_point_and_a_missing_one_loses_no_answer() {
    let sandbox = contest("goal = 'max'");
    solve(&sandbox, "first", "echo 10");
    sandbox.write("vis.sh", "read a < $1; echo Score = 1$a");
    assert_eq!(points(&report(&sandbox)), json!([["run", "80", 8, 0], ["judge", "880", 0, 8]]));
    fs::remove_file(sandbox.path("vis.sh")).unwrap();
    sandbox.run("report --output site").exits(1).warns("the judge of ahc cannot start");
    let page = sandbox.report();
    assert!(page.header["notices"][0].as_str().unwrap().ends_with("vis.sh: no such file"));
    assert_eq!(points(&page), json!([["run", "80", 8, 0]]));
}

#[test]
fn a_race_under_another_goal_has_no_verdict() {
    let sandbox = contest("goal = 'max'");
    sandbox.solve_with("echo 10", "--name old").exits(0);
    sandbox.solve_with("echo 20", "race --name new");
    let shown = || {
        let item = &report(&sandbox).overview()["headline"];
        json!([item["type"], item["race"]["verdict"], item["hadOtherGoal"]])
    };
    assert_eq!(shown(), json!(["race", "better", false]));
    sandbox.reconfigure("'max'", "'min'");
    assert_eq!(shown(), json!(["race", null, true]));
}

#[test]
fn failures_choose_the_charts_feature_and_a_card_shows_only_its_own_data() {
    let sandbox = contest("goal = 'max'");
    solve(&sandbox, "old", "echo '[DATA] steps = 7' >&2; echo 100");
    solve(&sandbox, "new", "[ $m = 1 ] && echo 104");
    let page = report(&sandbox);
    let first = &page.compare(None)["features"][0];
    let rows = sandbox.run("compare old new --by M --json").json_of("group");
    assert_eq!(first["name"], "M");
    for (group, row) in first["groups"].as_array().unwrap().iter().zip(rows) {
        assert_eq!(1.0 + group["gain"].as_f64().unwrap(), row["mean"]["ratio"]);
    }
    assert_eq!(page.worst()[0], "1.txt");
    assert_eq!(page.view(&["trial", "1.txt", page.id(1), ""])["data"], json!({}));
}

#[test]
fn a_task_that_gains_and_fails_has_one_status() {
    let sandbox = contest("goal = 'max'");
    solve(&sandbox, "first", "echo 5");
    let ran = sandbox.solve_with("echo 9; exit 3", "--only 0 --json");
    let (history, page) = (sandbox.run("history --json").json(), report(&sandbox));
    for line in [&ran.json_of("summary")[0], &history[1], last(&page.history())] {
        assert_eq!([&line["improved"], &line["failed"]], [0, 1]);
    }
}

#[test]
fn purchases_count_from_when_they_were_made_and_faults_among_them_fail_the_report() {
    let sandbox = Sandbox::with_corridors(&["tasks/a.desc"]);
    sandbox.run("--directory tasks --solver 'echo ZZZZZZDDDD'").exits(0);
    sandbox.write("rich/a.sol", "FDDD");
    sandbox.write("rich/a.buy", "F");
    sandbox.run("merge rich").exits(0);
    sandbox.write("rival.csv", "task,time\na,9\n");
    sandbox.run("report --output site --coins 300 --against rival.csv").exits(0);
    let page = sandbox.report();
    let points = &page.history();
    assert_eq!([&points[0]["total"], &points[1]["total"], &points[1]["change"]], ["10", "4", "-6"]);
    assert_eq!(page.rows()[0]["rival"], "9");

    sandbox.write("tasks/bought/F/a.sol", "F");
    sandbox.run("report --output site").exits(1).warns("bought/F/a.sol");
    assert_eq!(sandbox.report().overview()["failures"][0]["task"], "a.desc");
    sandbox.run("scores --coins 300").exits(1);
}

#[test]
fn a_share_is_of_the_best_score_in_the_history_when_the_files_are_gone() {
    let sandbox = contest("goal = 'min'");
    solve(&sandbox, "good", "echo 10");
    (0..8).for_each(|task| fs::remove_file(sandbox.path(&format!("best/{task}.txt.sol"))).unwrap());
    solve(&sandbox, "poor", "echo 40");
    sandbox.run("scores --run poor").prints("25.00% of the best");
    sandbox.run("").exits(0).prints("25.00% of the best");
}
