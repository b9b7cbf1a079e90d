//! Tables, zips, `runner.toml` and expressions, each read as the commands read it.

use std::hint::black_box;
use std::io::{Cursor, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::Reader;
use super::puzzles::MINE;
use super::scratch::Scratch;
use crate::base::{Expression, decode};
use crate::report::compare::SideBySide;
use crate::report::side::Side;
use crate::results::{Comparison, Scoreboard};
use crate::solve::Goal;
use crate::tasks::{Condition, Kinds};

const CONFIG: &str = r#"directory = "in"
solutions = "out"
range = "0..100"
cores = 8
hosts = ["alpha", "8/me@beta,:"]
files = ["data", "lib/*.so"]

[kind.ahc]
build = "make -j2 && true"
sources = ["src/**/*.rs", "Makefile"]
tasks = "**/[a-z]?*.{in,txt}"
solver = "./solve --seed {seed} 'a b' \"{seconds}\""
judge = "./judge {task} {answer}"  # a remark
score = 'Score = (\S+)'
goal = "max"
judge_seconds = 2.5
invalid = 'Score = 0\b'
total = "rank"
seconds = 2
over_time = "fail"
memory_mb = 1024
features = "N _ M"
picture = "vis.html"
answer_name = "{stem}.out"

[kind.ahc.params]
T0 = { default = 0.01, min = 0.001, max = 1.0, log = true }
T1 = { default = "0.3 * max(N / 100, 1e-2) ^ -0.7", min = 0.01, max = 9.0 }
MOVE = { default = "swap", values = ["swap", 2] }

[kind.poses]
tasks = "*.json"
tester = "java -jar tester.jar -exec {solver} -seed {stem}"
generator = "./gen {seed}"
score = 'dislikes: (?<score>\d+)'
goal = "min"
on_failure = "run"
features = "N"
target = "N - 1"
reference = "best-known.csv:UB"
points = "1000 * log(N) * sqrt((best + 1) / (score + 1))"
on_best = "./submit {stem} {answer} {score}"
progress = '^o (\d+)'
proved = 'OPTIMUM FOUND'
grace_seconds = 2
margin_seconds = 0.5
exit_codes = [0, 10, 30]

[kind.poses.solvers.anneal]
command = "./sa -t {seconds} {task_path} {best}"
seconds = 60
needs_best = true
params = { BEAM = { default = 10, min = 1, max = 9000 } }

[kind.poses.task."d_*"]
seconds = 600
params = { BEAM = 5000 }

[kind.wrappers.solvers.mine]
command = "./mine {seed}"
"#;

const TABLES: [&str; 4] = [
    "task,time\na,5\nb.maze,impossible\nc.desc,1200\nstray,1\n",
    "Title\n\nScore; note; Task\n7,0;\"x;y\";'a.desc\nn/a;;c\n",
    "case,time,score,status\na,0,1,Wrong Answer\nc,9.0,2,odd\n,9,3,\nTotal:,9,3,\nMax,9,2,\n",
    "a, 14, Ok\n3, 0, Failed\n",
];

const EXPRESSIONS: [&str; 2] =
    ["-0.3 * (N / 100) ^ -.7e0", "min(log(T), sqrt(max(N, 2)), exp(1)) - -1"];

/// An expression has the same value in brackets, and the other sign behind a minus.
fn expression(bytes: &[u8]) -> bool {
    let value =
        |text: &str| Some(text.parse::<Expression>().ok()?.value(|name| Some(name.len() as f64)));
    let text = decode(bytes);
    black_box(text.parse::<Condition>().is_ok());
    let Some(plain) = value(&text) else { return false };
    if let Some(negated) = value(&format!("-({text})")) {
        assert_eq!(negated, plain.map(|value| -value));
    }
    true
}

pub(super) fn readers() -> Vec<Reader> {
    let scratch = Scratch::new();
    let config = move |bytes: &[u8]| Kinds::load(Some(&scratch.write("a.toml", bytes))).is_ok();
    let path = |path: &Path| path.to_string_lossy().into();
    let zips = [CompressionMethod::Stored, CompressionMethod::Deflated].map(zipped);
    vec![
        Reader::new("table", TABLES, as_side("a.csv", path)),
        Reader::new("zip", zips, as_side("a.zip", path)),
        Reader::new("config", [CONFIG], config),
        Reader::new("expression", EXPRESSIONS, expression),
    ]
}

fn zipped(method: CompressionMethod) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let members = [("x/a.sol", "FWDDD"), ("x/a.buy", "F"), ("B.maze.sol", "D"), ("é.sol", "")];
    for (name, text) in members {
        let options = SimpleFileOptions::default().compression_method(method);
        zip.start_file(name, options).expect("a plain name");
        zip.write_all(text.as_bytes()).expect("memory takes any bytes");
    }
    zip.finish().expect("memory takes any bytes").into_inner()
}

/// Saves the bytes as `file` in a task folder, and compares the side that they make with a table.
pub(super) fn as_side(file: &'static str, side: fn(&Path) -> String) -> impl Fn(&[u8]) -> bool {
    let scratch = Scratch::new();
    for (task, text) in [("a.desc", MINE), ("b.maze", "#S#\n#E#\n"), ("c.desc", MINE)] {
        scratch.write(task, text);
    }
    let baseline = scratch.write("baseline.csv", TABLES[0]);
    move |bytes| {
        let names = [baseline.to_string_lossy().into(), side(&scratch.write(file, bytes))];
        let folder = scratch.tasks();
        let scoreboard = Scoreboard::new(&folder);
        let sides = names.map(|name: String| Side::open_on(&scoreboard, &name, Goal::Min));
        let [Ok(baseline), Ok(side)] = sides else { return false };
        let all = SideBySide::new(&scoreboard, &[baseline, side], Goal::Min);
        let all = all.expect("the folder has tasks");
        let pairing = all.pairing(1);
        let Comparison { tasks, wins, ties, losses, .. } = pairing.overall();
        assert!(wins + ties + losses <= tasks && pairing.losses().len() <= losses);
        black_box((pairing.groups(&[]), pairing.inequalities()));
        true
    }
}
