//! A competitor's night and morning, from the first run to the submission.

use std::fs::File;
use std::io::read_to_string;

use rustix::process::Signal;
use zip::ZipArchive;

use crate::common::{Sandbox, wait_for};

/// Takes one wasted step off the kept route. It crashes on `c`, so `a` and `b` get the time.
const POLISHER: &str = r#"
case $1 in *c.desc) echo 'c is cursed' >&2; exit 3;; esac
sed 's/Z//' "$2"
"#;

#[test]
fn run_overnight_read_the_summary_merge_a_teammate_and_submit() {
    let sandbox = Sandbox::with_corridors(&["tasks/a.desc", "tasks/big/b.desc", "tasks/c.desc"]);
    sandbox.write("tasks/big/b.desc", sandbox.read("tasks/a.desc") + "\n");
    sandbox.write("solutions/.keep", "");
    sandbox
        .run("--directory tasks --name evening --solver 'echo DDDDZZZZ'")
        .exits(0)
        .prints("3 new");

    sandbox.write("polish.sh", POLISHER);
    let night = sandbox
        .start("--directory tasks --name night --hours 7 --solver 'sh polish.sh {task} {best}'");
    wait_for(|| {
        ["a", "big/b"].iter().all(|it| sandbox.read(&format!("solutions/{it}.sol")) == "DDDD\n")
    });
    night.signal(Signal::INT);
    let morning = night.finish().exits(130).prints("2 improved, 0 unchanged, 1 failed");
    // Each map weighs 2585, of which a route twice as long earns 1293.
    let morning = morning.prints("Points gained: 2584").prints("8 -> 4 (50.00%)");
    morning.prints("c is cursed").prints("repeat: runner --problem-file tasks/c.desc --solver");

    sandbox.run("history").exits(0).prints("evening").prints("night");
    let story = sandbox.run("history big/b.desc --json").exits(0).json();
    let bests: Vec<_> =
        story.iter().map(|line| (line["name"].as_str(), line["kept"].as_u64())).collect();
    assert_eq!(bests, [(Some("evening"), Some(8)), (Some("night"), Some(4))]);
    sandbox.run("compare evening night").prints("c.desc").warns("unequal budgets");

    sandbox.run("--directory tasks --solutions theirs --solver 'echo DDDDZ'").exits(0);
    sandbox.run("zip --solutions theirs --output theirs.zip").exits(0);
    sandbox.run("merge theirs.zip").exits(0).prints("1 improved, 2 unchanged");
    sandbox.run("scores").exits(0).prints("3 of 3 answered, 0 proved, total 13");

    sandbox.run("zip --output submission.zip").exits(0);
    let mut zip = ZipArchive::new(File::open(sandbox.path("submission.zip")).unwrap()).unwrap();
    let routes =
        ["a.sol", "b.sol", "c.sol"].map(|name| read_to_string(zip.by_name(name).unwrap()).unwrap());
    assert_eq!(routes.each_ref().map(|route| route.trim()), ["DDDD", "DDDD", "DDDDZ"]);
    assert_eq!(zip.len(), 3);
}
