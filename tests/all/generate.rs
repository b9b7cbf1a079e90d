//! `runner generate --seeds`, and the key `generator`.

use crate::common::Sandbox;

/// As AtCoder's, it numbers its files by the line and not by the seed.
const BY_LINE: &str = "mkdir -p in; n=0; while read seed; do echo task $seed > in/$(printf %04d $n).txt; n=$((n + 1)); done < $1";

fn contest(keys: &str) -> Sandbox {
    Sandbox::with_heuristic_contest(&[], &format!("goal = 'max'\n{keys}"))
}

fn tasks(sandbox: &Sandbox, folder: &str) -> String {
    sandbox.files_in(folder).iter().map(|path| sandbox.read(path)).collect()
}

#[test]
fn only_missing_tasks_are_written_and_their_names_are_in_seed_order() {
    for generator in ["echo task {seed}", "sh gen.sh {seeds}"] {
        let sandbox = contest(&format!("generator = '{generator}'"));
        sandbox.write("gen.sh", BY_LINE);
        sandbox.write("in/0000.txt", "mine\n");
        sandbox.write("in/0002.txt", "also mine\n");
        sandbox.run("generate ahc --seeds 9999..10001").exits(0);
        sandbox.run("generate ahc --seeds ..4").exits(0).prints("2 written, 2 already there");
        sandbox.run("generate ahc --seeds 9999..10001").exits(0).prints("0 written");
        assert_eq!(
            tasks(&sandbox, "in"),
            "mine\ntask 1\nalso mine\ntask 3\ntask 9999\ntask 10000\n"
        );
        assert_eq!(sandbox.run("generate ahc --seed 7").exits(0).stdout, "task 7\n");
    }
}

#[test]
fn a_generator_that_fails_leaves_no_task() {
    for (generator, message) in [
        ("sh -c \"echo half {seed}; exit 3\"", "exited with code 3 for seed"),
        ("true {seed}", "printed no task"),
        ("sh -c \"mkdir -p in; cp {seeds} in/0.txt\"", "no numbered file each for seeds 0 to 1"),
        ("./absent {seed}", "cannot start"),
        ("echo", "line 9"),
    ] {
        let sandbox = contest(&format!("generator = '{generator}'"));
        sandbox.run("generate ahc --seeds 0..2").exits(2).warns(message);
        assert!(!sandbox.exists("in"), "{generator}");
    }
}

#[test]
fn without_a_generator_a_task_holds_its_seed() {
    let sandbox = contest("");
    sandbox.reconfigure("*.txt", "seed-*.in");
    sandbox.run("generate ahc --seeds 9..11").exits(0);
    assert_eq!(sandbox.read("in/seed-0009.in"), "9\n");
    sandbox.solve_with("cat", "").exits(0).prints("2 accepted");
    sandbox.run("generate ahc --seeds 9999..10001").exits(2).warns("out of order");
    sandbox.run("generate ahc --seeds 9999..10001 --directory more").exits(0);
    assert_eq!(tasks(&sandbox, "more"), "9999\n10000\n");
    sandbox.run("generate ahc --seeds 5..").exits(2).warns("expected an end");
}

#[test]
fn a_built_in_kind_writes_the_tasks_that_it_would_print() {
    let sandbox = Sandbox::new();
    sandbox.run("generate maze --seeds 3..5 --size 9 --directory new").exits(0);
    let printed = sandbox.run("generate maze --seed 4 --size 9").exits(0).stdout;
    assert_eq!(sandbox.read("new/0004.maze"), printed);
}
