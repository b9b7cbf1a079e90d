//! Solvers' trees when the runner is killed, and under a terminal's Ctrl-C and Ctrl-Z.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};

use crate::common::{Ran, Running, Sandbox, wait_for};

const RUN: &str = "--directory work --solver 'sh solver.sh'";

/// Writes down the ids of the supervisor, the runner, itself and a child in another session. It answers when
/// it finds the file `go`, and has a worse answer ready before that.
const SOLVER: &str = r#"
    trap 'touch interrupted' INT
    trap 'touch terminated; exit' TERM
    setsid sleep 600 &
    echo $PPID $(cut -d ' ' -f 4 /proc/$PPID/stat) $$ $! > draft
    printf DDDD
    mv draft ids
    until [ -e go ]; do sleep 0.02; done
"#;

struct Family {
    supervisor: Pid,
    runner: Pid,
    solver: Pid,
    stray: Pid,
}

impl Family {
    fn once_started(sandbox: &Sandbox) -> Self {
        wait_for(|| sandbox.exists("ids"));
        let text = sandbox.read("ids");
        let mut ids = text.split_whitespace().map(|id| Pid::from_raw(id.parse().unwrap()).unwrap());
        let [supervisor, runner, solver, stray] = [(); 4].map(|()| ids.next().unwrap());
        Self { supervisor, runner, solver, stray }
    }

    fn wait_until_gone(&self) {
        let all = [self.supervisor, self.runner, self.solver, self.stray];
        wait_for(|| all.iter().all(|&id| matches!(state(id), None | Some('Z'))));
    }

    /// The solver is left out: a shell that has just used `vfork` waits in a state of its own.
    fn wait_until_stopped(&self) {
        wait_for(|| [self.runner, self.stray].map(state) == [Some('T'); 2]);
    }
}

fn state(id: Pid) -> Option<char> {
    fs::read_to_string(format!("/proc/{id}/stat")).ok()?.rsplit_once(") ")?.1.chars().next()
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    sandbox.write("solver.sh", SOLVER);
    sandbox
}

/// A terminal in which Bash runs a script, with the binary as `$0`.
struct Terminal {
    keys: File,
    shell: Running,
}

impl Terminal {
    fn open(sandbox: &Sandbox, script: &str) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let keys = File::from(openpt(flags).unwrap());
        unlockpt(&keys).unwrap();
        let device = ioctl_tiocgptpeer(&keys, flags).unwrap();
        let mut shell = Command::new("setsid");
        shell.args(["--ctty", "env", "--default-signal", "bash", "-c", script]);
        shell.arg(env!("CARGO_BIN_EXE_runner")).current_dir(sandbox.path(""));
        shell.stdin(device.try_clone().unwrap()).stderr(device).stdout(Stdio::piped());
        let mut screen = keys.try_clone().unwrap();
        thread::spawn(move || io::copy(&mut screen, &mut io::sink()));
        Self { keys, shell: Running::start(&mut shell) }
    }

    fn press(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }
}

const CTRL_C: &str = "\x03";
const CTRL_Z: &str = "\x1a";

#[test]
fn the_tree_ends_when_the_runner_or_its_whole_group_is_killed() {
    for kill in [kill_process, kill_process_group] {
        let sandbox = sandbox();
        let _run = Running::start(sandbox.command(RUN).process_group(0));
        let family = Family::once_started(&sandbox);
        kill(family.runner, Signal::KILL).unwrap();
        family.wait_until_gone();
    }
}

#[test]
fn a_typed_ctrl_c_saves_spares_the_solver_and_ends_the_shells_loop() {
    let sandbox = sandbox();
    let script = format!("for turn in 1 2; do \"$0\" {RUN}; touch go; done");
    let mut terminal = Terminal::open(&sandbox, &script);
    let family = Family::once_started(&sandbox);
    terminal.press(CTRL_C);
    assert_eq!(terminal.shell.finish().prints("1 new").code, None);
    assert_eq!(sandbox.read("work/a.sol").trim(), "DDDD");
    assert!(!sandbox.exists("go") && !sandbox.exists("interrupted"));
    family.wait_until_gone();
}

#[test]
fn sigint_from_a_program_gives_an_exit_code_even_in_a_terminal() {
    // What a solver sends to its parent is meant for the runner.
    for target in [|family: Family| family.runner, |family: Family| family.supervisor] {
        let sandbox = sandbox();
        let terminal = Terminal::open(&sandbox, &format!("exec \"$0\" {RUN}"));
        kill_process(target(Family::once_started(&sandbox)), Signal::INT).unwrap();
        terminal.shell.finish().exits(130).prints("1 new");
    }
}

#[test]
fn a_program_that_asks_at_the_terminal_gets_an_error_and_does_not_hang() {
    let sandbox = sandbox();
    sandbox.write("solver.sh", "(read reply < /dev/tty) || echo DDDD");
    let terminal = Terminal::open(&sandbox, &format!("exec \"$0\" {RUN}"));
    terminal.shell.finish().exits(0).prints("1 new");
}

/// Bash with job control, which brings the run back when it reads a line.
fn suspended(sandbox: &Sandbox) -> (Terminal, Family) {
    let mut terminal = Terminal::open(sandbox, &format!("set -m; \"$0\" {RUN}; read; fg"));
    let family = Family::once_started(sandbox);
    terminal.press(CTRL_Z);
    family.wait_until_stopped();
    (terminal, family)
}

#[test]
fn ctrl_z_stops_the_tree_and_fg_resumes_it() {
    let sandbox = sandbox();
    let (mut terminal, family) = suspended(&sandbox);
    sandbox.write("go", "");
    thread::sleep(Duration::from_millis(200));
    assert!(matches!(state(family.solver), Some('T' | 'D')));
    terminal.press("\n");
    terminal.shell.finish().exits(0).prints("1 new");
    assert!(!sandbox.exists("terminated"));
}

#[test]
fn a_suspended_tree_ends_when_the_runner_is_killed() {
    let sandbox = sandbox();
    let (_terminal, family) = suspended(&sandbox);
    kill_process(family.runner, Signal::KILL).unwrap();
    family.wait_until_gone();
}

#[test]
fn trials_share_a_few_supervisors_and_leave_no_descriptor_behind() {
    let tasks: Vec<_> = (0..60).map(|number| format!("work/{number}.desc")).collect();
    let sandbox = Sandbox::with_corridors(&Vec::from_iter(tasks.iter().map(String::as_str)));
    sandbox.write("solver.sh", "setsid sleep 600 & echo $PPID >> supervisors; echo DDDD");
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit -n 48; exec \"$0\" {RUN} --cores 2")]);
    shell.arg(env!("CARGO_BIN_EXE_runner")).current_dir(sandbox.path(""));
    Ran::from(shell.output().unwrap()).exits(0).prints("60 new");
    let supervisors = sandbox.read("supervisors");
    let supervisors: HashSet<_> = supervisors.lines().map(|id| id.parse().unwrap()).collect();
    assert!(supervisors.len() <= 4, "{supervisors:?}");
    assert!(supervisors.into_iter().all(|id| state(Pid::from_raw(id).unwrap()).is_none()));
}
