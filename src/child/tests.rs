//! Real programs under real keepers. This executable is not `runner`, as in any use of the library.
//!
//! No test needs the machine to be fast: each waits for an event, or orders two measured times.

use std::path::Path;
use std::{fs, process, thread};

use rustix::process::{getpid, kill_process, test_kill_process};
use tempfile::TempDir;

use super::*;

const MIB: u64 = 1 << 20;
/// Only there to turn a hang into a failure.
const FOR_EVER: Duration = Duration::from_secs(120);
const SPAWNS: [Spawn; 2] = [Child::spawn, Child::spawn_quickly];

type Spawn = fn(&Launch) -> io::Result<Child>;
type Ending = fn(Child);

/// Leaves four processes that have got away in four ways, and their ids in `ids`.
const ESCAPES: &str = r#"
    stay='echo $$ >> ids; exec sleep 600'
    : > ids
    timeout 600 sh -c "$stay" &
    setsid sh -c "trap '' TERM; $stay" &
    (sh -c "$stay" &)
    (env -i setsid /bin/sh -c "$stay" <&- >&- 2>&- &)
    until [ "$(wc -l < ids)" = 4 ]; do sleep 0.01; done
    touch ready
"#;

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
    fn start(&self, script: &str) -> Child {
        let child = Child::spawn(&self.script(script)).unwrap();
        self.wait_for("ready");
        child
    }

    fn wait_for(&self, file: &str) {
        wait_until(|| self.0.path().join(file).exists());
    }

    fn ids(&self, file: &str) -> Vec<Pid> {
        let text = fs::read_to_string(self.0.path().join(file)).unwrap();
        text.lines().map(|line| Pid::from_raw(line.parse().unwrap()).unwrap()).collect()
    }

    /// How many of those in `ids` exist, if only as zombies.
    fn survivors(&self) -> usize {
        self.ids("ids").into_iter().filter(|&id| test_kill_process(id).is_ok()).count()
    }
}

fn command(program: &str, arguments: &[&str]) -> Launch {
    let arguments = arguments.iter().map(Into::into).collect();
    Launch { program: program.into(), arguments, ..Launch::default() }
}

fn finish(mut child: Child) -> Exit {
    child.poll(FOR_EVER).expect("the program ends")
}

fn run(launch: &Launch) -> Exit {
    finish(Child::spawn(launch).unwrap())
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
fn a_program_gets_its_words_folder_environment_and_input() {
    let scene = Scene::new();
    fs::write(scene.0.path().join("here"), "folder ").unwrap();
    let script = r#"cat here -; printf ' %s' "$0" "$ADDED" "$RUNNER_CHILD_KEEPER"; echo $PATH >&2"#;
    let mut launch = scene.script(&format!("{script}; exit 7"));
    launch.arguments.push(std::os::unix::ffi::OsStringExt::from_vec(b"a;\xff b".into()));
    launch.environment = vec![("ADDED".into(), "x=y".into())];
    // A relative input is ours, and not the program's folder's.
    launch.input = Some("rustfmt.toml".into());
    let exit = run(&launch);
    let input = fs::read("rustfmt.toml").unwrap();
    assert_eq!(exit.output, [b"folder ", &input[..], b" a;\xff b x=y "].concat());
    assert_eq!(exit.errors, format!("{}\n", env::var("PATH").unwrap()).as_bytes());
    assert_eq!(exit.cause, Cause::Exited(7));
    assert_eq!(run(&scene.script("cat; kill -USR1 $$")).cause, Cause::Signalled(libc::SIGUSR1));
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
        for spawn in SPAWNS {
            assert_eq!(spawn(&launch).err().map(|it| it.kind()), Some(kind), "{launch:?}");
        }
    }
}

#[test]
fn a_script_without_a_first_line_is_found_in_its_folder_and_run_by_the_shell() {
    let scene = Scene::new();
    run(&scene.script("echo 'echo ran' > script; chmod +x script"));
    let launch = Launch { folder: Some(scene.0.path().into()), ..command("./script", &[]) };
    for spawn in SPAWNS {
        assert_eq!(finish(spawn(&launch).unwrap()).output, b"ran\n");
    }
}

#[test]
fn the_whole_tree_is_gone_however_the_program_ends() {
    let endings: [(&str, Ending); 4] = [
        ("", |child| assert_eq!(finish(child).cause, Cause::Exited(0))),
        ("wait", |child| assert_eq!(child.stop().cause, Cause::Stopped)),
        ("wait", |child| assert_eq!(child.wait(|| true).cause, Cause::Stopped)),
        ("wait", drop),
    ];
    for (rest, end) in endings {
        let scene = Scene::new();
        end(scene.start(&format!("{ESCAPES}{rest}")));
        assert_eq!((scene.ids("ids").len(), scene.survivors()), (4, 0));
    }
    let scene = Scene::new();
    finish(Child::spawn_quickly(&scene.script(ESCAPES)).unwrap());
    assert_eq!((scene.ids("ids").len(), scene.survivors()), (4, 0));
}

#[test]
fn a_member_that_keeps_moving_to_a_new_process_is_caught() {
    let scene = Scene::new();
    let hop = "echo $$ >> ids; [ $(wc -l < ids) -lt 20 ] || touch ready; setsid sh hop &";
    fs::write(scene.0.path().join("hop"), hop).unwrap();
    drop(scene.start("sh hop; sleep 600"));
    assert_eq!(scene.survivors(), 0);
}

#[test]
fn other_trees_and_other_children_are_left_alone() {
    let mut bystander = process::Command::new("sleep").arg("600").spawn().unwrap();
    let (first, second, script) = (Scene::new(), Scene::new(), format!("{ESCAPES}wait"));
    let (ended, mut other) = (first.start(&script), second.start(&script));
    ended.stop();
    let is_spared = bystander.try_wait().unwrap().is_none();
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
    assert_eq!((first.survivors(), second.survivors(), is_spared), (0, 4, true));
    assert_eq!(other.poll(Duration::ZERO), None);
}

#[test]
fn sigterm_reaches_a_member_outside_the_group_and_spares_it_while_its_wrapper_dies() {
    let solver = "trap 'echo last words; exit' TERM; touch ready; sleep 600 & wait";
    // A busy machine may not run the solver within its tenth of a second, but not every time.
    wait_until(|| {
        let scene = Scene::new();
        scene.start(&format!("setsid sh -c \"{solver}\"; true")).stop().output == b"last words\n"
    });
}

#[test]
fn the_limit_and_the_clock_hold_while_the_caller_is_away() {
    let (limit, began) = (Duration::from_millis(50), Instant::now());
    let launch = Launch { time_limit: Some(limit), ..command("sleep", &["600"]) };
    let mut child = Child::spawn(&launch).unwrap();
    wait_until(|| has_ended(child.group.unwrap()));
    assert!(child.keeper.as_ref().unwrap().speaks_within(FOR_EVER));
    let at_most = began.elapsed();
    thread::sleep(Duration::from_millis(100));
    let exit = child.poll(Duration::ZERO).unwrap();
    assert_eq!(exit.cause, Cause::OverTime);
    assert!((limit..at_most).contains(&exit.usage.wall), "{:?} of {at_most:?}", exit.usage);
    assert_eq!(child.stop(), exit);
}

#[test]
fn a_chatty_program_does_not_wait_for_the_caller() {
    let scene = Scene::new();
    let exit = finish(scene.start("seq 300000; seq 300000 >&2; touch ready"));
    let all: String = (1..=300_000).map(|number| format!("{number}\n")).collect();
    assert!(exit.output == all.as_bytes());
    let errors = String::from_utf8(exit.errors).unwrap();
    let (head, rest) = errors.split_once('[').unwrap();
    let (left_out, tail) = rest.split_once(" bytes left out]\n").unwrap();
    assert!(all.starts_with(head) && head.ends_with('\n') && all.ends_with(&format!("\n{tail}")));
    assert!(head.len().abs_diff(16 << 10) < 8 && tail.len().abs_diff(64 << 10) < 8);
    assert_eq!(head.len() + left_out.parse::<usize>().unwrap() + tail.len(), all.len());
}

#[test]
fn output_may_reach_its_limit_but_not_pass_it() {
    let exit = run(&command("head", &["-c", "64M", "/dev/zero"]));
    assert_eq!((exit.cause, exit.output.len() as u64), (Cause::Exited(0), 64 * MIB));
    let exit = run(&command("yes", &[]));
    assert_eq!((exit.cause, exit.output.len() as u64), (Cause::TooMuchOutput, 64 * MIB));
}

#[test]
fn a_small_program_is_not_charged_the_callers_memory() {
    let ballast = std::hint::black_box(vec![1u8; 200 << 20]);
    // It prints its own peak, which starts afresh with each program, unlike the one from `wait4`.
    let exit = run(&command("sed", &["-n", r"s/^VmHWM:\s*\| kB//gp", "/proc/self/status"]));
    let own = String::from_utf8(exit.output).unwrap();
    let own = own.lines().filter_map(|line| line.parse::<u64>().ok()).max().unwrap() << 10;
    // The kernel's counts lag by some pages on each CPU.
    assert!(exit.usage.peak_bytes.abs_diff(own) < MIB / 2, "{:?} for {own}", exit.usage);
    drop(ballast);
}

#[test]
fn members_that_are_large_at_once_add_up_and_those_that_take_turns_do_not() {
    let scene = Scene::new();
    let run = |script: &str| run(&Launch { memory_limit: Some(70 * MIB), ..scene.script(script) });
    let fill = "dd if=/dev/zero bs=40M count=1";
    let together = run(&format!("{fill} | sleep 600 & setsid {fill} | sleep 600"));
    assert_eq!(together.cause, Cause::OverMemory);
    assert!((70 * MIB..88 * MIB).contains(&together.usage.peak_bytes), "{:?}", together.usage);
    let in_turn = run(&format!("for turn in 1 2 3; do {fill} of=/dev/null; done"));
    assert_eq!(in_turn.cause, Cause::Exited(0));
    assert!((40 * MIB..44 * MIB).contains(&in_turn.usage.peak_bytes), "{:?}", in_turn.usage);
    assert_eq!(run("exec dd if=/dev/zero bs=71M count=1 of=/dev/null").cause, Cause::OverMemory);
}

#[test]
fn memory_shared_through_fork_counts_once_until_it_is_written() {
    let python = |work: &str| {
        let script = format!(
            "import os, subprocess, time\ndata = bytearray(b'x') * (60 << 20)\n\
             for _ in range(100): subprocess.run('true')\n\
             for _ in range(3):\n  if not os.fork(): {work}; os._exit(0)\n\
             for _ in range(3): os.wait()"
        );
        run(&Launch { memory_limit: Some(110 * MIB), ..command("python3", &["-c", &script]) })
    };
    assert_eq!(python("time.sleep(0.3)").cause, Cause::Exited(0));
    assert_eq!(python("data[::4096] = bytes(15 << 10); time.sleep(600)").cause, Cause::OverMemory);
}

#[test]
fn the_cpu_time_of_a_member_that_nobody_waits_for_is_counted() {
    let scene = Scene::new();
    let burn = "import time\nwhile time.process_time() < 0.2: pass\nopen('ready', 'w')";
    let exit = scene.start(&format!("(setsid python3 -c \"{burn}\" &); sleep 600")).stop();
    assert!(exit.usage.cpu >= Duration::from_millis(190), "{:?}", exit.usage);
}

#[test]
fn a_pause_stops_every_member_and_is_not_counted() {
    let (scene, began) = (Scene::new(), Instant::now());
    let child = scene.start(&format!("{ESCAPES}wait"));
    let are_stopped =
        |wanted| wait_until(|| scene.ids("ids").iter().all(|&id| is_stopped(id) == wanted));
    let pause = Duration::from_millis(200);
    child.keeper.as_ref().unwrap().tell(&Order::Pause).unwrap();
    are_stopped(true);
    thread::sleep(2 * pause);
    child.keeper.as_ref().unwrap().tell(&Order::Resume).unwrap();
    are_stopped(false);
    assert!(child.stop().usage.wall + pause < began.elapsed());
}

#[test]
fn a_suspension_is_added_up_and_uses_none_of_the_time_limit() {
    let limit = Duration::from_millis(200);
    // Only a process of its own can be suspended, so the test runs itself.
    if env::var_os("SUSPEND_YOURSELF").is_some() {
        let launch = Launch { time_limit: Some(limit), ..command("sleep", &["600"]) };
        let (began, child) = (Instant::now(), Child::spawn(&launch).unwrap());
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
    let child = Child::spawn(&launch).unwrap();
    let id = child.group.unwrap();
    wait_until(|| is_stopped(id));
    thread::sleep(3 * limit);
    kill_process(id, Signal::CONT).unwrap();
    let output = String::from_utf8(finish(child).output).unwrap();
    assert!(output.contains("ok. 1 passed"), "{output}");
}

#[test]
fn a_keeper_that_is_killed_takes_its_programs_group_along() {
    let scene = Scene::new();
    let child = scene.start("echo $PPID > keeper; sleep 600 & echo $! > ids; touch ready; wait");
    let keeper = scene.ids("keeper")[0];
    assert_ne!(keeper, getpid());
    kill_process(keeper, Signal::KILL).unwrap();
    assert_eq!(finish(child).cause, Cause::Signalled(libc::SIGKILL));
    wait_until(|| has_ended(scene.ids("ids")[0]));
    assert!(!Path::new(&format!("/proc/{keeper}")).exists());
}

#[test]
fn a_keeper_on_a_thread_holds_the_process_group() {
    let scene = Scene::new();
    let launch = scene.script("echo said; sleep 600 & echo $! > ids; touch ready; wait");
    let keeper = Keeper::in_thread().unwrap();
    keeper.tell(&Order::Launch(launch.in_full(), Start::Exact)).unwrap();
    wire::receive_start(keeper.socket()).unwrap().unwrap();
    scene.wait_for("ready");
    keeper.tell(&Order::Stop).unwrap();
    let (exit, _) = wire::receive_exit(keeper.socket()).unwrap();
    assert_eq!((exit.cause, &exit.output[..]), (Cause::Stopped, &b"said\n"[..]));
    wait_until(|| has_ended(scene.ids("ids")[0]));
}

#[test]
fn a_scan_of_all_processes_finds_a_tree_without_the_kernels_lists() {
    let scene = Scene::new();
    let _child = scene.start(&format!("echo $PPID > keeper; {ESCAPES}wait"));
    let found = procfs::below_by_scan(scene.ids("keeper")[0]);
    assert!(scene.ids("ids").iter().all(|&id| found.iter().any(|member| member.id == id)));
    assert!(found.iter().all(|member| member.id != getpid()));
}
