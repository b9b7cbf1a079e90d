//! No command writes over a task, a better kept answer or a file that it did not make.

use crate::common::{CORRIDOR, Sandbox};

fn solved() -> Sandbox {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    sandbox.write("work/a.sol", "DDDD");
    sandbox
}

#[test]
fn a_file_that_the_user_names_is_replaced_unless_it_is_a_task_or_a_kept_answer() {
    for (command, output) in [
        ("solve work/a.desc --strategy greedy", "notes.txt"),
        ("show work/a.desc work/a.sol", "holiday.png"),
        ("show work/a.desc work/a.sol", "letter.html"),
        ("zip --directory work", "thesis.zip"),
    ] {
        let sandbox = solved();
        sandbox.write(output, "an old file");
        sandbox.run(&format!("{command} --output {output}")).exits(0);
        assert_ne!(std::fs::read(sandbox.path(output)).unwrap(), b"an old file");
        for kept in ["work/a.desc", "work/a.sol"] {
            let before = sandbox.read(kept);
            sandbox.run(&format!("{command} --output {kept}"));
            assert_eq!(sandbox.read(kept), before);
        }
    }
}

#[test]
fn solve_spares_the_task_and_a_better_answer() {
    let sandbox = Sandbox::with_contest("max");
    sandbox.offer("9").exits(0);
    sandbox.write("next", "3");
    sandbox.run("solve work/a.in --output work/a.in").exits(2);
    sandbox.run("solve work/a.in --output work/a.in.sol").warns("9");
    assert_eq!([sandbox.read("work/a.in"), sandbox.read("work/a.in.sol")], ["task", "9"]);
}

#[test]
fn solve_finds_a_missing_folder_before_it_searches() {
    let sandbox = Sandbox::with_contest("max");
    sandbox.write("runner.toml", sandbox.read("runner.toml").replace("cat next", "touch ran"));
    sandbox.run("solve work/a.in --output missing/a.out").exits(2).warns("missing/a.out");
    assert!(!sandbox.exists("ran"));
}

#[test]
fn a_report_does_not_go_among_the_tasks() {
    let sandbox = solved();
    sandbox.run("report --directory work --output work").exits(2);
    assert_eq!(sandbox.files_in("work"), ["work/a.desc", "work/a.sol"]);
}

#[test]
fn one_task_never_takes_the_place_of_its_namesake() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    sandbox.write("work/big/a.desc", "(0,0),(9,0),(9,9),(0,9)#(0,0)##");
    sandbox.run("--directory work --solutions out --strategy greedy").exits(0);
    sandbox.run("--problem-file work/big/a.desc --solutions out --strategy greedy").exits(0);
    sandbox.run("check work/a.desc out/a.sol").exits(0);
}

#[test]
fn a_tasks_name_is_no_shell_code_and_may_be_long() {
    let long = "n".repeat(245);
    for name in ["a;touch RAN;", "$(touch RAN)", "two words", &long] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("work/{name}.desc"), CORRIDOR);
        sandbox.write(&format!("work/{name}.sol"), "corrupt");
        sandbox.run("--directory work --solver 'sh -c \"test -s {task} && echo DDDD\"'").exits(0);
        assert_eq!(sandbox.read(&format!("work/{name}.sol")), "DDDD\n");
        assert!(!sandbox.exists("RAN"));
    }
}
