//! Real programs under real supervisors, in each mode: Linux's, macOS's and a library host's.
//!
//! No test needs the machine to be fast: each waits for an event, or orders two measured times.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, io, process, thread};

use rustix::process::{Pid, Resource, Signal, getpid, getrlimit, kill_process};
use tempfile::TempDir;

use super::pool::Supervisor;
use super::protocol::{Reply, Request};
use super::spawn::Mode;
use super::*;

const MIB: u64 = 1 << 20;
/// Only there to turn a hang into a failure.
const FOR_EVER: Duration = Duration::from_secs(120);
const MODES: [Mode; 3] = [Mode::Subreaper, Mode::Process, Mode::Thread];

type Ending = fn(Child);

/// Starts four processes that leave its group, its session or their parent, and lists them in `ids`.
const ESCAPES: &str = r#"
    stay='echo $$ >> ids; exec sleep 600'
    : > ids
    timeout 600 sh -c "$stay" &
    (timeout 600 sh -c "$stay" &)
    (sh -c "$stay" &)
    setsid sh -c "trap '' TERM; $stay" &
    until [ "$(wc -l < ids)" = 4 ]; do sleep 0.01; done
    touch ready
"#;

/// This executable's `main` is the test harness, so a supervisor process is this test, run alone.
#[test]
fn a_supervisor_process_starts_and_reports_its_mode() {
    if let Ok(mode) = env::var("SUPERVISE_AS") {
        supervisor::run_as_process(mode == "Subreaper" && platform::adopt_orphans());
    }
    let tracker = |mode| start_supervisor(mode).tracker(getpid());
    assert!(matches!(tracker(Mode::Subreaper), tree::Tracker::Descendants(_)));
    assert!(matches!(tracker(Mode::Process), tree::Tracker::Sessions(_)));
    assert!(Supervisor::start_process(&mut process::Command::new("false")).unwrap().is_none());
}

fn start_supervisor(mode: Mode) -> Supervisor {
    if mode == Mode::Thread {
        return Supervisor::start_thread().unwrap();
    }
    let mut command = process::Command::new(env::current_exe().unwrap());
    command.args(["--test-threads=1", "a_supervisor_process_starts_and_reports_its_mode"]);
    Supervisor::start_process(command.env("SUPERVISE_AS", format!("{mode:?}"))).unwrap().unwrap()
}

/// `Child::spawn`, under a new supervisor of the given mode.
fn spawn(mode: Mode, launch: &Launch) -> io::Result<Child> {
    let supervisor = start_supervisor(mode);
    supervisor.send(&Request::launch(launch))?;
    Child::once_started(supervisor)
}

/// The folder in which scripts run.
struct Scene(TempDir);

impl Scene {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn script(&self, script: &str) -> Launch {
        Launch { folder: Some(self.0.path().into()), ..command("sh", &["-c", script]) }
    }

    /// Returns once the script has made the file `ready`.
    fn start(&self, mode: Mode, script: &str) -> Child {
        self.start_launch(mode, &self.script(script))
    }

    fn start_launch(&self, mode: Mode, launch: &Launch) -> Child {
        let child = spawn(mode, launch).unwrap();
        wait_until(|| self.0.path().join("ready").exists());
        child
    }

    fn ids(&self, file: &str) -> Vec<Pid> {
        let text = fs::read_to_string(self.0.path().join(file)).unwrap();
        text.lines().map(|line| Pid::from_raw(line.parse().unwrap()).unwrap()).collect()
    }

    /// How many of those in `ids` still run.
    fn survivors(&self) -> usize {
        self.ids("ids").into_iter().filter(|&id| !has_ended(id)).count()
    }
}

fn command(program: &str, arguments: &[&str]) -> Launch {
    let arguments = arguments.iter().map(Into::into).collect();
    Launch { program: program.into(), arguments, measure_memory: true, ..Launch::default() }
}

fn finish(mut child: Child) -> Exit {
    child.poll(FOR_EVER).expect("the program ends")
}

fn run(mode: Mode, launch: &Launch) -> Exit {
    finish(spawn(mode, launch).unwrap())
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < FOR_EVER, "waited in vain");
        thread::sleep(Duration::from_millis(5));
    }
}

fn is_stopped(id: Pid) -> bool {
    fs::read_to_string(format!("/proc/{id}/stat")).unwrap().contains(") T ")
}

/// Whether it is gone, or waits for a parent that is not ours to reap it.
fn has_ended(id: Pid) -> bool {
    fs::read_to_string(format!("/proc/{id}/stat")).map_or(true, |status| status.contains(") Z "))
}

#[test]
fn a_program_gets_its_arguments_folder_environment_and_input() {
    let scene = Scene::new();
    let folder = scene.0.path().join(OsStr::from_bytes(b"caf\xe9"));
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("here"), "folder ").unwrap();
    let script = r#"cat here -; printf ' %s' "$0" "$ADDED"; echo $PATH >&2; exit 7"#;
    let mut launch = Launch { folder: Some(folder), ..scene.script(script) };
    launch.arguments.push(OsStr::from_bytes(b"a;\xff b").into());
    launch.environment = vec![("ADDED".into(), "x=y".into())];
    // A relative input is in our working directory, not in the program's.
    launch.input = Some("rustfmt.toml".into());
    let input = fs::read("rustfmt.toml").unwrap();
    for mode in MODES {
        let exit = run(mode, &launch);
        assert_eq!(exit.output, [b"folder ", &input[..], b" a;\xff b x=y"].concat());
        assert_eq!(exit.errors, format!("{}\n", env::var("PATH").unwrap()).as_bytes());
        assert_eq!(exit.cause, Cause::Exited(7));
        let signalled = run(mode, &scene.script("cat; kill -PIPE $$"));
        assert_eq!(signalled.cause, Cause::Signalled(libc::SIGPIPE));
    }
}

#[test]
fn a_launch_that_cannot_start_fails_as_the_standard_library_does() {
    let missing = Some(PathBuf::from("/no/such/place"));
    for (launch, kind) in [
        (command("no-such-program", &[]), io::ErrorKind::NotFound),
        (command("./Cargo.toml", &[]), io::ErrorKind::PermissionDenied),
        (command("echo", &["a\0b"]), io::ErrorKind::InvalidInput),
        (Launch { folder: missing.clone(), ..command("true", &[]) }, io::ErrorKind::NotFound),
        (Launch { input: missing, ..command("true", &[]) }, io::ErrorKind::NotFound),
    ] {
        for (mode, measure_memory) in MODES.into_iter().flat_map(|it| [(it, true), (it, false)]) {
            let launch = Launch { measure_memory, ..launch.clone() };
            assert_eq!(spawn(mode, &launch).err().map(|it| it.kind()), Some(kind), "{launch:?}");
        }
    }
}

#[test]
fn a_script_without_a_first_line_is_found_by_its_folder_or_path_and_run_by_the_shell() {
    let scene = Scene::new();
    run(Mode::Subreaper, &scene.script("echo 'echo ran' > script; chmod +x script"));
    let by_folder = Launch {
        folder: Some(scene.0.path().into()),
        measure_memory: false,
        ..command("./script", &[])
    };
    let environment = vec![("PATH".into(), scene.0.path().into())];
    let by_path = Launch { environment, ..command("script", &[]) };
    for mode in MODES {
        assert_eq!(run(mode, &by_folder).output, b"ran\n");
        assert_eq!(run(mode, &by_path).output, b"ran\n");
    }
}

#[test]
fn the_whole_tree_is_gone_however_the_program_is_ended() {
    let endings: [Ending; 3] = [
        |child| assert_eq!(child.stop().cause, Cause::Stopped),
        |child| assert_eq!(child.wait(|| true).cause, Cause::Stopped),
        drop,
    ];
    for (mode, end) in MODES.into_iter().flat_map(|mode| endings.map(|end| (mode, end))) {
        let scene = Scene::new();
        end(scene.start(mode, &format!("{ESCAPES}wait")));
        assert_eq!((scene.ids("ids").len(), scene.survivors()), (4, 0), "{mode:?}");
    }
}

#[test]
fn what_a_program_leaves_behind_is_killed() {
    for mode in MODES {
        let scene = Scene::new();
        // Only a subreaper is sure to find an orphan in a new session.
        let prefix = if mode == Mode::Subreaper { "env -i setsid" } else { "" };
        let exit = finish(scene.start(mode, &ESCAPES.replace("setsid", prefix)));
        assert_eq!(exit.cause, Cause::Exited(0));
        assert_eq!((scene.ids("ids").len(), scene.survivors()), (4, 0), "{mode:?}");
    }
}

#[test]
fn the_tree_is_killed_when_the_callers_socket_closes() {
    for mode in MODES {
        let scene = Scene::new();
        drop(scene.start(mode, &format!("{ESCAPES}wait")).supervisor.take());
        wait_until(|| scene.survivors() == 0);
    }
}

#[test]
fn a_process_that_keeps_forking_into_a_new_session_is_caught() {
    let scene = Scene::new();
    let hop = "echo $$ >> ids; [ $(wc -l < ids) -lt 20 ] || touch ready; setsid sh hop &";
    fs::write(scene.0.path().join("hop"), hop).unwrap();
    drop(scene.start(Mode::Subreaper, "sh hop; sleep 600"));
    assert_eq!(scene.survivors(), 0);
}

#[test]
fn other_trees_and_other_children_are_left_alone() {
    for mode in MODES {
        let mut bystander = process::Command::new("sleep").arg("600").spawn().unwrap();
        let (first, second, script) = (Scene::new(), Scene::new(), format!("{ESCAPES}wait"));
        let (ended, mut other) = (first.start(mode, &script), second.start(mode, &script));
        ended.stop();
        let is_spared = bystander.try_wait().unwrap().is_none();
        bystander.kill().and_then(|()| bystander.wait()).unwrap();
        assert_eq!((first.survivors(), second.survivors(), is_spared), (0, 4, true), "{mode:?}");
        assert_eq!(other.poll(Duration::ZERO), None);
    }
}

#[test]
fn a_solver_outside_the_group_gets_sigterm_and_its_grace_period_after_its_wrapper_dies() {
    // The sleep is longer than the default grace period.
    let solver =
        "trap 'sleep 0.2; echo answer; exit' TERM; touch ready; while :; do sleep 0.01; done";
    for mode in MODES {
        let scene = Scene::new();
        let script = format!("setsid sh -c \"{solver}\"; true");
        let launch = Launch { grace: Some(FOR_EVER), ..scene.script(&script) };
        assert_eq!(scene.start_launch(mode, &launch).stop().output, b"answer\n", "{mode:?}");
    }
}

#[test]
fn the_time_limit_holds_while_the_caller_is_busy() {
    for mode in MODES {
        let (limit, began) = (Duration::from_millis(50), Instant::now());
        let launch = Launch { time_limit: Some(limit), ..command("sleep", &["600"]) };
        let mut child = spawn(mode, &launch).unwrap();
        wait_until(|| has_ended(child.id.unwrap()));
        let exit = child.poll(FOR_EVER).unwrap();
        assert_eq!(exit.cause, Cause::OverTime);
        assert!((limit..began.elapsed()).contains(&exit.usage.wall), "{:?}", exit.usage);
        assert_eq!(child.stop(), exit);
    }
}

#[test]
fn a_program_with_much_output_does_not_wait_for_the_caller() {
    let scene = Scene::new();
    let exit = finish(scene.start(Mode::Subreaper, "seq 300000; seq 300000 >&2; touch ready"));
    let all: String = (1..=300_000).map(|number| format!("{number}\n")).collect();
    assert!(exit.output == all.as_bytes() && exit.errors == abridge(all.as_bytes()));
    let errors = String::from_utf8(exit.errors).unwrap();
    let (head, rest) = errors.split_once('[').unwrap();
    let (left_out, tail) = rest.split_once(" bytes left out]\n").unwrap();
    assert!(all.starts_with(head) && head.ends_with('\n') && all.ends_with(&format!("\n{tail}")));
    assert!(head.len().abs_diff(16 << 10) < 8 && tail.len().abs_diff(64 << 10) < 8);
    assert_eq!(head.len() + left_out.parse::<usize>().unwrap() + tail.len(), all.len());
}

#[test]
fn output_may_reach_its_limit_but_not_pass_it() {
    let exit = run(Mode::Subreaper, &command("head", &["-c", "64M", "/dev/zero"]));
    assert_eq!((exit.cause, exit.output.len() as u64), (Cause::Exited(0), 64 * MIB));
    let exit = run(Mode::Subreaper, &command("yes", &[]));
    assert_eq!((exit.cause, exit.output.len() as u64), (Cause::TooMuchOutput, 64 * MIB));
}

#[test]
fn standard_error_is_echoed_whole_while_the_program_runs() {
    let scene = Scene::new();
    let script = "seq 100000 >&2; until [ -e go ]; do sleep 0.01; done; echo end >&2";
    let child =
        spawn(Mode::Subreaper, &Launch { echo_errors: true, ..scene.script(script) }).unwrap();
    let all: String = (1..=100_000).map(|number| format!("{number}\n")).collect();
    let mut echoed = Vec::new();
    let last = loop {
        match child.supervisor.as_ref().unwrap().receive(FOR_EVER).unwrap().unwrap() {
            Reply::Echo(bytes) => echoed.extend(bytes),
            last => break last,
        }
        if echoed == all.as_bytes() {
            fs::write(scene.0.path().join("go"), "").unwrap();
        }
    };
    let mut child = child;
    child.supervisor = None;
    assert!(echoed == format!("{all}end\n").as_bytes());
    assert!(matches!(last, Reply::Ended { exit, .. } if exit.errors == abridge(&echoed)));
}

#[test]
fn an_echo_that_nobody_reads_does_not_delay_the_time_limit() {
    let time_limit = Some(Duration::from_millis(200));
    let launch = Launch { echo_errors: true, time_limit, ..command("sh", &["-c", "exec yes >&2"]) };
    let mut child = spawn(Mode::Subreaper, &launch).unwrap();
    wait_until(|| has_ended(child.id.unwrap()));
    child.supervisor = None;
}

#[test]
fn the_stack_limit_is_set_for_one_launch_and_leaves_room_for_threads() {
    if lacks_python() {
        return;
    }
    let own = getrlimit(Resource::Stack);
    let in_kib =
        |bytes: Option<u64>| bytes.map_or("unlimited\n".into(), |it| format!("{}\n", it >> 10));
    let threads = "import threading\nbarrier = threading.Barrier(65)\n\
                   for _ in range(64): threading.Thread(target=barrier.wait, daemon=True).start()\n\
                   barrier.wait()";
    for mode in MODES {
        let supervisor = start_supervisor(mode);
        let wanted = platform::usable_stack(48 * MIB).map(|it| it.min(own.maximum.unwrap_or(it)));
        for (stack_limit, expected) in
            [(Some(48 * MIB), wanted.or(own.current)), (None, own.current)]
        {
            for measure_memory in [true, false] {
                let launch =
                    Launch { stack_limit, measure_memory, ..command("sh", &["-c", "ulimit -s"]) };
                assert_eq!(run_under(&supervisor, &launch).output, in_kib(expected).as_bytes());
            }
        }
        let launch = Launch { stack_limit: Some(1 << 50), ..command("python3", &["-c", threads]) };
        assert_eq!(run_under(&supervisor, &launch).cause, Cause::Exited(0));
    }
}

/// A few tests need a program with threads, forks or a CPU clock. They are skipped without Python,
/// so that `cargo test` needs only Rust and a C compiler.
fn lacks_python() -> bool {
    which::which("python3").inspect_err(|_| eprintln!("skipped: python3 is not installed")).is_err()
}

/// Runs a program without returning its supervisor to the pool.
fn run_under(supervisor: &Supervisor, launch: &Launch) -> Exit {
    supervisor.send(&Request::launch(launch)).unwrap();
    loop {
        match supervisor.receive(FOR_EVER).unwrap().unwrap() {
            Reply::Started(_) => {}
            Reply::Ended { exit, .. } => return exit,
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn a_small_program_is_charged_neither_the_callers_memory_nor_earlier_output() {
    let ballast = std::hint::black_box(vec![1u8; 200 << 20]);
    for mode in [Mode::Subreaper, Mode::Thread] {
        let supervisor = start_supervisor(mode);
        run_under(&supervisor, &command("head", &["-c", "20M", "/dev/zero"]));
        for measure_memory in [true, false] {
            let exit = run_under(&supervisor, &Launch { measure_memory, ..command("true", &[]) });
            assert!((1..12 * MIB).contains(&exit.usage.peak_bytes), "{mode:?}: {:?}", exit.usage);
        }
    }
    drop(ballast);
}

#[test]
fn a_peak_above_the_supervisors_own_is_exact_however_the_program_starts() {
    let fill = command("dd", &["if=/dev/zero", "of=/dev/null", "bs=60M", "count=1"]);
    for measure_memory in [true, false] {
        let exit = run(Mode::Subreaper, &Launch { measure_memory, ..fill.clone() });
        assert!((60 * MIB..64 * MIB).contains(&exit.usage.peak_bytes), "{:?}", exit.usage);
    }
}

#[test]
fn processes_that_are_large_at_once_add_up_and_those_that_take_turns_do_not() {
    let scene = Scene::new();
    let run = |mode, script: &str| {
        run(mode, &Launch { memory_limit: Some(70 * MIB), ..scene.script(script) })
    };
    let fill = "dd if=/dev/zero bs=40M count=1";
    for mode in MODES {
        let together = run(mode, &format!("{fill} | sleep 600 & setsid {fill} | sleep 600"));
        assert_eq!(together.cause, Cause::OverMemory);
        assert!((70 * MIB..88 * MIB).contains(&together.usage.peak_bytes), "{:?}", together.usage);
    }
    for mode in [Mode::Subreaper, Mode::Process] {
        let in_turn = run(mode, &format!("for turn in 1 2 3; do {fill} of=/dev/null; done"));
        assert_eq!(in_turn.cause, Cause::Exited(0));
        assert!((40 * MIB..44 * MIB).contains(&in_turn.usage.peak_bytes), "{:?}", in_turn.usage);
        let brief = run(mode, "exec dd if=/dev/zero bs=71M count=1 of=/dev/null");
        assert_eq!(brief.cause, Cause::OverMemory);
    }
}

#[test]
fn the_caller_can_ask_what_a_tree_holds() {
    for mode in MODES {
        let script = "dd if=/dev/zero bs=20M count=1 | (head -c 1; touch ready; sleep 600)";
        let scene = Scene::new();
        let child = scene.start(mode, script);
        wait_until(|| child.resident_bytes().is_some_and(|it| (20 * MIB..26 * MIB).contains(&it)));
    }
}

#[test]
fn memory_shared_through_fork_counts_once_until_it_is_written() {
    if lacks_python() {
        return;
    }
    let python = |work: &str| {
        let script = format!(
            "import os, subprocess, time\ndata = bytearray(b'x') * (60 << 20)\n\
             for _ in range(100): subprocess.run('true')\n\
             for _ in range(3):\n  if not os.fork(): {work}; os._exit(0)\n\
             for _ in range(3): os.wait()"
        );
        let launch =
            Launch { memory_limit: Some(110 * MIB), ..command("python3", &["-c", &script]) };
        run(Mode::Subreaper, &launch)
    };
    assert_eq!(python("time.sleep(0.3)").cause, Cause::Exited(0));
    assert_eq!(python("data[::4096] = bytes(15 << 10); time.sleep(600)").cause, Cause::OverMemory);
}

#[test]
fn the_cpu_time_of_an_orphan_is_counted() {
    if lacks_python() {
        return;
    }
    let scene = Scene::new();
    let burn = "import time\nwhile time.process_time() < 0.2: pass\nopen('ready', 'w')";
    let exit = scene
        .start(Mode::Subreaper, &format!("(setsid python3 -c \"{burn}\" &); sleep 600"))
        .stop();
    assert!(exit.usage.cpu >= Duration::from_millis(190), "{:?}", exit.usage);
}

#[test]
fn a_pause_stops_every_process_and_is_not_counted() {
    for mode in MODES {
        let (scene, began) = (Scene::new(), Instant::now());
        let child = scene.start(mode, &format!("{ESCAPES}wait"));
        let are_stopped =
            |wanted| wait_until(|| scene.ids("ids").iter().all(|&id| is_stopped(id) == wanted));
        let pause = Duration::from_millis(100);
        child.supervisor.as_ref().unwrap().send(&Request::Pause).unwrap();
        are_stopped(true);
        thread::sleep(2 * pause);
        child.supervisor.as_ref().unwrap().send(&Request::Resume).unwrap();
        are_stopped(false);
        assert!(child.stop().usage.wall + pause < began.elapsed());
    }
}

#[test]
fn a_suspension_is_added_up_and_uses_none_of_the_time_limit() {
    let limit = Duration::from_millis(200);
    // Only a process of its own can be suspended, so the test runs itself.
    if env::var_os("SUSPEND_YOURSELF").is_some() {
        let launch = Launch { time_limit: Some(limit), ..command("sleep", &["600"]) };
        let (began, child) = (Instant::now(), spawn(Mode::Subreaper, &launch).unwrap());
        suspend();
        let exit = finish(child);
        assert_eq!(exit.cause, Cause::OverTime);
        assert!(exit.usage.wall >= limit, "{:?}", exit.usage);
        assert!(time_suspended() >= 3 * limit && time_suspended() < began.elapsed());
        return;
    }
    let name = thread::current().name().unwrap().to_owned();
    let mut launch = command("", &["--exact", &name]);
    launch.program = env::current_exe().unwrap().into();
    launch.environment = vec![("SUSPEND_YOURSELF".into(), "1".into())];
    let child = spawn(Mode::Subreaper, &launch).unwrap();
    let id = child.id.unwrap();
    wait_until(|| is_stopped(id));
    thread::sleep(3 * limit);
    kill_process(id, Signal::CONT).unwrap();
    let output = String::from_utf8(finish(child).output).unwrap();
    assert!(output.contains("ok. 1 passed"), "{output}");
}

#[test]
fn the_programs_group_is_killed_when_its_supervisor_is() {
    let scene = Scene::new();
    let script = "echo $PPID > supervisor; sleep 600 & echo $! > ids; touch ready; wait";
    let child = scene.start(Mode::Subreaper, script);
    let supervisor = scene.ids("supervisor")[0];
    assert_ne!(supervisor, getpid());
    kill_process(supervisor, Signal::KILL).unwrap();
    assert_eq!(finish(child).cause, Cause::Signalled(libc::SIGKILL));
    wait_until(|| scene.survivors() == 0);
    assert!(!Path::new(&format!("/proc/{supervisor}")).exists());
}
