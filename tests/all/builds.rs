//! Building the solver, saving its sources, and rebuilding it during a run.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use rustix::process::Signal;
use serde_json::Value;

use crate::common::{Ran, Sandbox, wait_for};

const BUILD: &str = "build = 'echo x >> builds && cp main.txt solver.sh'";
/// Lets the test rebuild the solver during the first trial.
const PAUSE: &str = "touch began; until [ -e go ]; do sleep 0.02; done";

fn contest(keys: &str) -> Sandbox {
    Sandbox::with_heuristic_contest(&["1", "2", "3"], &format!("goal = 'max'\n{keys}"))
}

fn program(sandbox: &Sandbox, path: &str, script: &str) {
    sandbox.write(path, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(sandbox.path(path), Permissions::from_mode(0o755)).unwrap();
}

/// A run during whose first trial `rebuild` happens, and each attempt's score and `program`.
fn disturbed(sandbox: &Sandbox, flags: &str, rebuild: impl Fn()) -> (Ran, Vec<(u64, Value)>) {
    let run = sandbox.start(&format!("--cores 1 {flags}"));
    wait_for(|| sandbox.exists("began"));
    rebuild();
    sandbox.write("go", "");
    let ran = run.finish().exits(0);
    let attempts = sandbox.records("best", "trial").into_iter();
    (ran, attempts.map(|it| (it["own"].as_u64().unwrap(), it["program"].clone())).collect())
}

#[test]
fn a_run_a_sweep_and_solve_each_build_once() {
    let sandbox = contest(&format!("{BUILD}\n[kind.ahc.params]\nT = {{ default = 1 }}"));
    sandbox.write("main.txt", "echo $T");
    sandbox.run("").exits(0).warns("Building: echo x");
    sandbox.run("--set T=2,3,4").exits(0);
    sandbox.run("solve in/0.txt").exits(0).prints("1");
    sandbox.run("scores").exits(0);
    assert_eq!(sandbox.read("builds").lines().count(), 3);
}

#[test]
fn a_failed_build_shows_its_output_and_starts_nothing() {
    let sandbox = contest("build = \"echo 'main.cpp:3: oops' >&2; echo '  here' >&2; exit 7\"");
    sandbox.run("").exits(2).warns("\nmain.cpp:3: oops\n  here\n").warns("exited with code 7");
    assert!(!sandbox.exists("best"));
}

#[test]
fn a_build_can_be_stopped() {
    let sandbox = contest("build = 'touch began; sleep 600'");
    let run = sandbox.start("");
    wait_for(|| sandbox.exists("began"));
    run.signal(Signal::TERM);
    run.finish().exits(143);
}

#[test]
fn each_run_gives_back_the_sources_that_it_was_built_from() {
    let sandbox = contest(&format!("{BUILD}\nsources = ['main.txt', 'lib/**/*.h']"));
    sandbox.write("lib/deep/a.h", "header");
    sandbox.write("lib/a.o", "object");
    for (name, text) in [("old", "echo 5"), ("new", "echo 6"), ("again", "echo 6")] {
        sandbox.write("main.txt", text);
        sandbox.run(&format!("--name {name}")).exits(0);
    }
    // One header and two programs, in two lists.
    assert_eq!(sandbox.count("best", "SELECT count(DISTINCT content) FROM files"), 3);
    assert_eq!(sandbox.count("best", "SELECT count(DISTINCT list) FROM files"), 2);
    sandbox.run("source old --output out").exits(0).prints("out/lib/deep/a.h: 6 bytes");
    assert_eq!(sandbox.read("out/main.txt"), "echo 5");
    assert!(!sandbox.exists("out/lib/a.o"));
    sandbox.run("source last --output out").exits(0);
    assert_eq!(sandbox.read("out/main.txt"), "echo 6");

    fs::remove_dir_all(sandbox.path("lib")).unwrap();
    sandbox.run("source old --output .").exits(2).warns("main.txt: it is a source file");
    assert_eq!((sandbox.read("main.txt"), sandbox.exists("lib")), ("echo 6".into(), false));
    sandbox.run("").exits(2).warns("line 10").warns("lib/**/*.h matches no file");
}

#[test]
fn a_source_that_is_edited_during_the_build_is_built_again() {
    let keys = "build = 'cp main.txt solver.sh; echo echo 8 > main.txt'\nsources = ['main.txt']";
    let sandbox = contest(keys);
    sandbox.write("main.txt", "echo 7\n");
    sandbox.run("").exits(0).warns("Building again");
    sandbox.run("source last --output out").exits(0);
    assert_eq!([sandbox.read("out/main.txt"), sandbox.read("best/0.txt.sol")], ["echo 8\n", "8\n"]);
}

#[test]
fn a_run_keeps_its_program_wherever_the_command_names_it() {
    for solver in ["./a.out", "tools/tester ./a.out", "sh a.out", "./link"] {
        let sandbox = contest("");
        sandbox.reconfigure("sh solver.sh", solver);
        program(&sandbox, "tools/tester", "\"$@\"");
        program(&sandbox, "a.out", &format!("{PAUSE}; echo 5"));
        symlink("a.out", sandbox.path("link")).unwrap();
        let (ran, attempts) = disturbed(&sandbox, "", || program(&sandbox, "a.out", "echo 9"));
        assert_eq!(attempts, vec![(5, Value::Null); 3], "{solver}");
        assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    }
}

#[test]
fn a_sweep_and_a_night_outlive_their_program() {
    for flags in ["--set T=1,2", "--hours 0.0005"] {
        let sandbox = contest("[kind.ahc.params]\nT = { default = 1 }");
        sandbox.reconfigure("sh solver.sh", "./a.out");
        program(&sandbox, "a.out", &format!("{PAUSE}; echo 5"));
        let (ran, _) =
            disturbed(&sandbox, flags, || fs::remove_file(sandbox.path("a.out")).unwrap());
        assert!(!ran.stderr.contains("cannot start"), "{}", ran.stderr);
    }
}

#[test]
fn a_script_among_the_sources_keeps_its_modules_and_writes_to_the_users_files() {
    let sandbox = contest("sources = ['code/**/*.py']");
    sandbox.reconfigure("sh solver.sh", "sh code/solve.py trace.txt");
    let script = "here=$(dirname $0); . $here/parts/value.py; echo $value$(cat $here/../digit); \
        echo x >> $1; echo x >> $here/old";
    sandbox.write("code/solve.py", format!("{PAUSE}; {script}"));
    for (file, text) in
        [("code/parts/value.py", "value=5"), ("digit", "1"), ("trace.txt", ""), ("code/old", "")]
    {
        sandbox.write(file, text);
    }
    let (_, attempts) = disturbed(&sandbox, "", || sandbox.write("code/parts/value.py", "value=9"));
    assert_eq!(attempts, vec![(51, Value::Null); 3]);
    for file in ["trace.txt", "code/old"] {
        assert_eq!(sandbox.read(file), "x\nx\nx\n", "{file}");
    }
    assert_eq!(sandbox.read("code/parts/value.py"), "value=9");
}

#[test]
fn a_program_behind_a_script_is_recorded_as_two_versions() {
    let sandbox = contest("");
    sandbox.write("solver.sh", format!("./a.out; {PAUSE}"));
    program(&sandbox, "a.out", "echo 5");
    let (ran, attempts) = disturbed(&sandbox, "", || program(&sandbox, "a.out", "echo 99"));
    ran.warns("a.out: it has changed during the run");
    let later = attempts[1].1.clone();
    assert!(later.is_string() && later != sandbox.records("best", "run")[0]["program"]);
    assert_eq!(attempts, [(5, Value::Null), (99, later.clone()), (99, later)]);
}
