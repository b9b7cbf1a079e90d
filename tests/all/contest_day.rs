//! `status` and `answer_name`, on stand-ins for a contest's tools.

use std::fs;

use rustix::process::Signal;

use crate::common::{Sandbox, wait_for};

#[test]
fn status_tells_of_a_live_run_and_not_of_a_killed_one() {
    let sandbox =
        Sandbox::with_heuristic_contest(&["5", "x", "wait"], "goal = 'max'\ninvalid = 'Wrong'");
    sandbox.write("solver.sh", "read n; [ $n != wait ] || sleep 600; echo $n");
    sandbox.run("status").exits(0).prints("No run is live.");
    let run = sandbox.start("--cores 1 --name busy");
    let status = || sandbox.run("status --json").exits(0).json().pop().unwrap_or_default();
    wait_for(|| status()["trials"] == 2 && status()["working"][0]["task"] == "2.txt");
    assert!(status()["expected_end"].is_string());
    let told = sandbox.run("status").exits(0).prints("busy: started").prints("working on 2.txt");
    let told = told.prints("2 of 3 tasks: 1 new, 0 improved, 1 failed");
    told.prints("gain on 0.txt: - -> 5").prints("Wrong: x");
    run.signal(Signal::KILL);
    run.finish();
    wait_for(|| sandbox.run("status --json").exits(0).stdout.is_empty());
}

#[test]
fn a_status_that_cannot_be_written_costs_the_run_nothing() {
    let sandbox = Sandbox::with_heuristic_contest(&["5"], "goal = 'max'");
    sandbox.write("best/.runner/status", "not a folder");
    assert!(!sandbox.solve_with("cat", "").exits(0).stderr.contains("warning"));
}

#[test]
fn answers_are_packed_under_the_contests_names_and_found_again() {
    let keys = "goal = 'max'\nanswer_name = 'out_{stem}.txt'";
    let sandbox = Sandbox::with_heuristic_contest(&["5", "6"], keys);
    sandbox.solve_with("cat", "").exits(0);
    sandbox.run("zip --output a.zip").exits(0);
    let zip = zip::ZipArchive::new(fs::File::open(sandbox.path("a.zip")).unwrap()).unwrap();
    assert!(["out_0.txt", "out_1.txt"].iter().all(|name| zip.index_for_name(name).is_some()));
    sandbox.run("merge a.zip --solutions other").exits(0);
    assert_eq!(sandbox.read("other/1.txt.sol"), "6\n");
    sandbox.write("theirs/out_0.txt", "8\n");
    sandbox.write("theirs/notes.txt", "9\n");
    assert!(!sandbox.run("merge theirs").exits(0).stderr.contains("notes"));
    assert_eq!(sandbox.read("best/0.txt.sol"), "8\n");

    sandbox.reconfigure("out_{stem}.txt", "output.txt");
    sandbox.run("zip --output b.zip").exits(2).warns("would both be packed as output.txt");
    sandbox.reconfigure("output.txt", "{stme}.out");
    sandbox.run("zip --output b.zip").exits(2).warns("line 9").warns("did you mean `{stem}`?");
    sandbox.reconfigure("{stme}", "../{stem}");
    sandbox.run("zip --output b.zip").exits(2).warns("without a folder");
}

#[test]
fn a_compiled_judge_is_spared_most_kept_answers_until_its_verdicts_change() {
    let sandbox = Sandbox::with_heuristic_contest(&["5"; 60], "goal = 'max'");
    // As far as its command shows, this judge is one compiled program.
    std::os::unix::fs::symlink("/bin/sh", sandbox.path("judge")).unwrap();
    sandbox.reconfigure("sh vis.sh", "./judge -c \". ./rules\" -");
    let run = |solver: &str, rules: &str| {
        sandbox.write("rules", format!("echo x >> calls; read a < $1; echo Score = {rules}"));
        sandbox.write("calls", "");
        sandbox.solve_with(solver, "--seed 1 --cores 2").exits(0);
        sandbox.read("calls").lines().count()
    };
    assert_eq!(run("echo 7", "$a"), 60);
    assert!((76..90).contains(&run("echo 6", "$a")));
    // Each task has the kept answer judged, and the archived one, which the solver then repeats.
    assert!((120..130).contains(&run("echo 6", "$((10 - a))")));
    assert!((0..60).all(|task| sandbox.read(&format!("best/{task}.txt.sol")) == "6\n"));
}
