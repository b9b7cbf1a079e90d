//! `runner init`, on stand-ins for each convention of the contests' tools.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use crate::common::Sandbox;

/// Sets `reply` to what the solver makes of the task, and passes it on.
const ASKS: &str = "reply=$(\"$1\" | head -n 1); echo \"$reply\"";
/// Sets `score` to the reply, or to 0 if that is no number.
const SCORES: &str = "case $reply in *[!0-9]* | '') score=0;; *) score=$reply; esac";

fn write_program(sandbox: &Sandbox, path: &str, script: &str) {
    sandbox.write(path, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(sandbox.path(path), Permissions::from_mode(0o755)).unwrap();
}

/// A solver that repeats its task is right on the first, and wrong on the second.
fn with_tools(programs: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, script) in programs {
        write_program(&sandbox, &format!("tools/{name}"), script);
    }
    sandbox.write("tools/in/0000.txt", "70\n");
    sandbox.write("tools/in/0001.txt", "x\n");
    sandbox
}

fn verdicts(sandbox: &Sandbox) -> Vec<String> {
    let mut tasks = sandbox.run("--json --seconds 60").json_of("task");
    tasks.sort_by_key(|it| it["task"].to_string());
    tasks.iter().map(|it| format!("{} {}", it["verdict"].as_str().unwrap(), it["own"])).collect()
}

#[test]
fn each_convention_is_learned_with_a_solver_and_without() {
    let reads = format!("read reply < $2; {SCORES}");
    let vis = &format!("{reads}; echo Score = $score; echo picture > vis.svg");
    let bare = &format!(
        "read reply < $2; [ \"$reply\" != '?!' ] || exit 101; {SCORES}; echo odd >&2; echo $score"
    );
    let cost = &format!(
        "{reads}; [ $score != 0 ] || {{ echo too short; score=3; }}; echo Total Cost = $score"
    );
    let chatty = &format!("{reads}; echo Turns = 9; echo Score = $score");
    let tester = &format!("{ASKS}; {SCORES}; echo Score = $score >&2; echo Turns = 9 >&2");
    let takes_the_task = &format!("[ $# = 2 ] || exit 0; exec < $1; shift; {tester}");
    let silent = &format!("{ASKS}; {SCORES}; [ $score = 0 ] || echo Total Cost = $score >&2");
    let conventions: [(&[(&str, &str)], &str); 9] = [
        (&[("vis", vis)], "\npicture = \"vis.svg\""),
        (&[("vis", bare)], "\njudge ="),
        (&[("vis", cost)], "\njudge ="),
        (&[("vis", chatty)], "\njudge ="),
        (&[("tester", vis)], "# tester ="),
        (&[("tester", tester)], "# judge ="),
        (&[("tester", tester), ("vis", "echo picture > vis.html")], "# judge ="),
        (&[("tester", takes_the_task), ("vis", vis)], "\njudge ="),
        (&[("tester", silent), ("vis", cost)], "\njudge ="),
    ];
    for (programs, line) in conventions {
        for has_solver in [true, false] {
            let sandbox = with_tools(programs);
            let solver = || write_program(&sandbox, "a.out", "echo Score = 0 >&2; cat");
            has_solver.then(solver);
            let said = sandbox.run("init atcoder --goal min").exits(0).prints("Check `seconds`");
            assert_eq!(said.stdout.contains("the solver scores 70"), has_solver, "{said:?}");
            solver();
            let config = sandbox.read("runner.toml");
            assert!(config.contains(line), "no {line} in:\n{config}");
            let config = config.replace("\nbuild", "\n# build").replace("\nsources", "\n# sources");
            sandbox.write("runner.toml", &config);
            assert_eq!(
                verdicts(&sandbox),
                ["accepted 70", "invalid null"],
                "{programs:?}\n{config}"
            );
        }
    }
}

#[test]
fn a_judge_that_differs_from_the_tester_is_not_used() {
    let tester = format!("{ASKS}; {SCORES}; echo Score = $score >&2");
    let sandbox = with_tools(&[("tester", &tester), ("vis", "echo Score = 5")]);
    write_program(&sandbox, "a.out", "cat");
    sandbox.run("init atcoder").exits(0).prints("Only the tester");
    assert_eq!(verdicts(&sandbox), ["accepted 70", "invalid null"]);
}

#[test]
fn tools_in_a_zip_are_unpacked_and_make_the_tasks_for_pahcers_range() {
    let sandbox = Sandbox::new();
    let mut zip = zip::ZipWriter::new(File::create(sandbox.path("x1y2.zip")).unwrap());
    let generator = "mkdir -p in; while read s; do echo 1$s > in/000$s.txt; done < $1";
    for (name, script) in [("gen", generator), ("vis", "echo Score = $(head -n 1 $2)")] {
        let options = zip::write::SimpleFileOptions::default().unix_permissions(0o755);
        zip.start_file(format!("my tools/{name}"), options).unwrap();
        writeln!(zip, "#!/bin/sh\n{script}").unwrap();
    }
    zip.finish().unwrap();
    let pahcer = "[problem]\r\nobjective = 'Min'\r\n[test]\r\nstart_seed = 1\r\nend_seed = 3\r\nthreads = 1\r\n";
    sandbox.write("pahcer_config.toml", pahcer);
    write_program(&sandbox, "a.out", "cat");
    sandbox.run("init atcoder").exits(0).prints("Unpacked x1y2.zip").prints("Made 3 tasks");
    let config = sandbox.read("runner.toml");
    assert!(config.contains("\ngoal = \"min\"") && config.contains("\ncores = 1"), "{config}");
    assert_eq!(verdicts(&sandbox), ["accepted 11", "accepted 12"]);
    sandbox.run("generate ahc --seeds 0..5").exits(0).prints("2 written");
    assert_eq!(sandbox.read("my tools/in/0004.txt"), "14\n");
}

#[test]
fn a_pahcer_value_that_cannot_be_used_is_named_and_not_guessed() {
    let sandbox = Sandbox::new();
    let pahcer =
        "[problem]\nobjective = 'Min.'\n[test]\nstart_seed = '5'\nend_seed = 9\nthreads = 3";
    sandbox.write("pahcer_config.toml", pahcer);
    let ran = sandbox.run("init atcoder").exits(0).prints("From pahcer_config.toml: 3 cores.");
    ran.prints("objective = \"Min.\" is ignored").prints("start_seed = \"5\" is ignored");
    assert!(!sandbox.read("runner.toml").contains("\nrange ="));
}

#[test]
fn a_marathons_tester_gets_seeds_and_tells_the_goal() {
    let sandbox = Sandbox::new();
    let mut jar = zip::ZipWriter::new(File::create(sandbox.path("tester.jar")).unwrap());
    for (name, text) in [
        ("META-INF/MANIFEST.MF", "Main-Class: RoadsTester\r\n"),
        ("RoadsTester.java", "protected boolean isMaximize() {\r\n return false;\r\n}"),
    ] {
        jar.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(text.as_bytes()).unwrap();
    }
    jar.finish().unwrap();
    // It is called as `java -jar tester.jar -novis -exec CMD -seed N`.
    let java = "reply=$(echo $7 | $5 | head -n 1); case $reply in 0001) echo Score = 1.5E7;; \
                0002) echo Score = 0.0;; *) echo Cannot parse; echo Score = -1.0; esac";
    write_program(&sandbox, ".bin/java", java);
    write_program(&sandbox, "a.out", "cat");
    let path = format!("{}:{}", sandbox.path(".bin").display(), std::env::var("PATH").unwrap());
    let run = |arguments| -> crate::common::Ran {
        sandbox.command(arguments).env("PATH", &path).output().unwrap().into()
    };
    run("init topcoder").exits(0).prints("On seed 1 the solver scores 1.5E7");
    assert!(sandbox.read("runner.toml").contains("\ngoal = \"min\""));
    assert_eq!(sandbox.files_in("seeds").len(), 100);
    run("--range 0..3").exits(1).prints("2 accepted, 1 invalid").prints("sum 15000000");
}

#[test]
fn init_chooses_the_solver_and_never_overwrites() {
    let reader = "fn parse_input(f: &str) { input! { from f, N: usize, eps: f64, G: [usize; N], \
        K: usize } } fn main() { svg::save(\"out.svg\", &doc); }";
    let package =
        "[package]\nname = 'mine'\nedition = '2021'\n[[bin]]\nname = 'stats'\npath = 'stats.rs'";
    let folders: [(&[(&str, &str)], &str); 8] = [
        (&[("my solver.cpp", ""), ("plot.py", "")], "-o a.out 'my solver.cpp'"),
        (
            &[
                ("main.cpp", "#include \"lib/a.h\""),
                ("lib/a.h", "#include \"../b.h\""),
                ("b.h", ""),
            ],
            "[\"main.cpp\", \"lib/a.h\", \"lib/../b.h\"]",
        ),
        (&[("a.rs", "mod grid;"), ("grid/mod.rs", "")], "[\"a.rs\", \"grid/mod.rs\"]"),
        (&[("A/main.py", "import lib.x"), ("A/lib/x.py", "")], "[\"A/*.py\", \"A/lib/**/*.py\"]"),
        (&[("Cargo.toml", package), ("stats.rs", ""), ("src/main.rs", "")], "target/release/mine"),
        (&[("tools/main.py", "")], "-o a.out main.cpp"),
        (&[("tools/src/lib.rs", reader)], "\nfeatures = \"N eps\""),
        (&[("tools/src/lib.rs", reader)], "\npicture = \"out.svg\""),
    ];
    for (files, line) in folders {
        let sandbox = with_tools(&[]);
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox.run("init atcoder").exits(0).prints("are assumed");
        let config = sandbox.read("runner.toml");
        assert!(config.contains(line), "no {line} in:\n{config}");
        sandbox.run("init atcoder --interactive").exits(2).warns("left as it is");
        assert_eq!(sandbox.read("runner.toml"), config);
        // What is commented out must be right too.
        let keys = ["over_time", "on_failure", "range", "cores", "tester", "T0"];
        let config = keys.iter().fold(config, |it, key| it.replace(&format!("# {key}"), key));
        sandbox.write("runner.toml", config);
        sandbox.run("history").exits(0);
    }
    let sandbox = Sandbox::new();
    sandbox.run("init atcoder --source notes.txt").exits(2).warns("expected a source file");
    sandbox.run("init topcoder --tools absent").exits(2).warns("no such file");
    assert!(!sandbox.exists("runner.toml"));
}
