//! Whatever happens to a run, every kept answer stays valid and none gets worse.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::process::{Signal, geteuid};

use crate::common::{CORRIDOR, Ran, Running, Sandbox, wait_for};

/// Leaves a better answer in its file, and then works on for ever.
const ENDLESS: &str = "--solver 'sh -c \"echo DDDD > $0; touch begun; exec sleep 600\" {answer}'";

fn with_a_kept_answer() -> Sandbox {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    sandbox.write("work/a.sol", "DDDDZZ");
    sandbox
}

/// The binary, run by a shell after `prelude`.
fn after(prelude: &str, sandbox: &Sandbox, arguments: &str) -> Command {
    let runner = sandbox.command(arguments);
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{prelude}; exec \"$@\""), "sh"]);
    shell.arg(runner.get_program()).args(runner.get_args()).current_dir(sandbox.path(""));
    shell.stdout(Stdio::piped()).stderr(Stdio::piped());
    shell
}

#[test]
fn each_signal_saves_and_exits_with_its_own_code() {
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let sandbox = with_a_kept_answer();
        sandbox.write("work/b.desc", CORRIDOR);
        sandbox.write("work/b.sol", "DDDDZZ");
        let run = sandbox.start(&format!("--directory work --cores 1 {ENDLESS}"));
        wait_for(|| sandbox.exists("begun"));
        run.signal(signal);
        run.finish().exits(code).prints("1 improved").prints("1 not reached");
        assert_eq!([sandbox.read("work/a.sol"), sandbox.read("work/b.sol")], ["DDDD\n", "DDDDZZ"]);
    }
}

#[test]
fn a_closed_terminal_saves_and_stops_unless_the_run_is_under_nohup() {
    for (prelude, code) in [("exec env --default-signal=HUP \"$@\"", 129), ("trap '' HUP", 143)] {
        let sandbox = with_a_kept_answer();
        let run =
            Running::start(&mut after(prelude, &sandbox, &format!("--directory work {ENDLESS}")));
        wait_for(|| sandbox.exists("begun"));
        run.signal(Signal::HUP);
        if code == 143 {
            run.signal(Signal::TERM);
        }
        run.finish().exits(code);
        assert_eq!(sandbox.read("work/a.sol"), "DDDD\n");
    }
}

#[test]
fn a_closed_pipe_does_not_stop_the_run() {
    for style in ["", "--json"] {
        let sandbox = with_a_kept_answer();
        let (_, closed) = io::pipe().unwrap();
        let mut command =
            sandbox.command(&format!("--directory work --solver 'echo DDDD' {style}"));
        let status = command.stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap();
        assert_eq!((status.code(), &*sandbox.read("work/a.sol")), (Some(0), "DDDD\n"));
    }
}

#[test]
fn what_a_kill_leaves_behind_does_not_hinder_the_next_run() {
    let sandbox = with_a_kept_answer();
    let run = sandbox.start_held("--directory work", "DDDDZ");
    run.signal(Signal::KILL);
    assert_eq!(run.finish().code, None);
    assert_eq!(sandbox.read("work/a.sol"), "DDDDZZ");
    sandbox.run("history --directory work").exits(0).prints("unfinished");
    sandbox.write("work/.runner-draft-left", "DD");
    sandbox.run("--directory work --solver 'echo DDDD'").exits(0).prints("6 -> 4");
}

#[test]
fn a_write_that_fails_halfway_leaves_the_old_answer_whole() {
    let sandbox = with_a_kept_answer();
    sandbox.write("long", format!("DDDD{}", " ".repeat(100_000)));
    let ran = after("ulimit -f 16", &sandbox, "--directory work --solver 'cat long'").output();
    Ran::from(ran.unwrap()).exits(1).warns("work/a.sol: cannot save");
    assert_eq!(sandbox.read("work/a.sol"), "DDDDZZ");
    assert!(sandbox.files_in("work").iter().all(|file| !file.contains("-draft-")));
}

#[test]
fn a_run_that_can_save_nothing_gives_up() {
    let sandbox = Sandbox::new();
    (0..20).for_each(|task| sandbox.write(&format!("work/{task}.desc"), CORRIDOR));
    sandbox.write("long", format!("DDDD{}", " ".repeat(100_000)));
    let ran =
        after("ulimit -f 64", &sandbox, "--directory work --hours 1 --solver 'cat long'").output();
    Ran::from(ran.unwrap()).exits(1).warns("saving keeps failing");
}

#[test]
fn a_read_only_folder_is_refused_before_any_solving() {
    let sandbox = with_a_kept_answer();
    let set_mode =
        |path, mode| fs::set_permissions(sandbox.path(path), Permissions::from_mode(mode));
    // Root may write anywhere, so it runs as nobody, who may not see the build folder.
    let copied =
        Command::new("cp").arg(env!("CARGO_BIN_EXE_runner")).arg(sandbox.path("runner")).status();
    assert!(copied.unwrap().success());
    let run = |arguments: &str| {
        let mut command = Command::new(sandbox.path("runner"));
        if geteuid().is_root() {
            command.uid(65534).gid(65534);
        }
        Ran::from(
            command.args(arguments.split(' ')).current_dir(sandbox.path("")).output().unwrap(),
        )
    };
    set_mode("", 0o777).and(set_mode("work", 0o555)).unwrap();
    run("--directory work").exits(2).warns("cannot write to work").warns("--solutions");
    run("scores --directory work").exits(0).prints("total 6");
    run("--directory work --solutions out --strategy astar").exits(0).prints("6 -> 4");
    set_mode("work", 0o755).unwrap();
    assert_eq!(sandbox.files_in("work"), ["work/a.desc", "work/a.sol"]);
}

#[test]
fn an_answer_to_a_task_that_was_edited_meanwhile_is_not_saved() {
    for (file, edit) in [("work/a.desc", CORRIDOR.replace('6', "7")), ("work/a.buy", "F".into())] {
        let sandbox = with_a_kept_answer();
        let run = sandbox.start_held("--directory work", "DDDD");
        sandbox.write(file, edit);
        sandbox.write("go", "");
        run.finish().exits(1).warns("a.desc: changed while it was being solved");
        assert_eq!(sandbox.read("work/a.sol"), "DDDDZZ");
    }
}
