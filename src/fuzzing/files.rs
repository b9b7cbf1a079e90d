//! Journals, tables, notes and `runner.toml`, each read from a real file as the commands read it.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Reader;
use super::puzzles::MINE;
use crate::base::{Digest, Error};
use crate::catalog::{Folder, Kinds, Selection};
use crate::report::compare::{Comparison, Pairing, Tally};
use crate::report::side::Side;
use crate::solve::{Cancel, Score};
use crate::store::{Entry, Judge, Kept, Refusal, Slot, Standing, Writer, folder_of};

const JOURNAL: &str = r#"{"run":{"format":1,"id":"a","name":"x","started":"2026-01-01T00:00:00Z","seconds":5,"cores":2}}
{"attempt":{"task":"a.desc","start":null,"own":9,"kept":9,"limit":5,"seconds":1,"ending":"quick"}}
{"attempt":{"task":"a.desc","start":9,"own":7,"kept":7,"limit":4,"seconds":4,"ending":"limit"}}
{"attempt":{"task":"b.rect","own":"at least 12","kept":"13","failure":"x","repeat":"y","log":"z"}}
{"attempt":{"task":"c.desc","goal":"max","start":-2.5,"own":3,"kept":"impossible"}}
{"end":{"seconds":5.5,"cancelled":false}}
"#;

const CONFIG: &str = r#"[kind.ahc]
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

[kind.ahc.params]
T0 = { default = 0.01, min = 0.001, max = 1.0, log = true }
MOVE = { default = "swap", values = ["swap", 2] }
"#;

const TABLES: [&str; 2] = [
    "task,time\na,5\nb.maze,impossible\nc.desc,1200\nstray,1\n",
    "Title\n\nScore; note; Task\n7,0;\"x;y\";'a.desc\nn/a;;c\n",
];

pub(super) fn readers() -> Vec<Reader> {
    let folder = scratch_folder();
    let config = move |bytes: &[u8]| Kinds::load(Some(&written(&folder, "a.toml", bytes))).is_ok();
    vec![
        side_reader("history", ".runner/runs/a.jsonl", &[JOURNAL], |_| "last".into()),
        side_reader("table", "a.csv", &TABLES, |path| path.to_string_lossy().into()),
        Reader::new("config", [CONFIG], config),
        note_reader(),
    ]
}

/// Saves the bytes as `file` in a task folder, and compares the side that they make with a table.
fn side_reader(
    name: &str,
    file: &'static str,
    samples: &[&str],
    side: fn(&Path) -> String,
) -> Reader {
    let scratch = scratch_folder();
    for (task, text) in [("a.desc", MINE), ("b.maze", "#S#\n#E#\n"), ("c.desc", MINE)] {
        written(&scratch, task, text.as_bytes());
    }
    let baseline = written(&scratch, "baseline.csv", TABLES[0].as_bytes());
    let selection = Selection { path: Some(scratch.path().into()), ..Selection::default() };
    let folder = Folder::find(&selection).expect("a scratch folder");
    Reader::new(name, samples.iter().copied(), move |bytes| {
        let names = [baseline.to_string_lossy().into(), side(&written(&scratch, file, bytes))];
        let Ok(sides) = Side::open_all(&names, &folder) else { return false };
        let comparison = Comparison::new(&folder, &sides).expect("the folder has tasks");
        let pairing = Pairing::new(&comparison.rows, [0, 1]);
        let Tally { tasks, wins, ties, losses, .. } = pairing.overall();
        assert!(wins + ties + losses <= tasks && pairing.losses().len() <= losses);
        black_box((pairing.groups(&[]), pairing.inequalities()));
        true
    })
}

fn scratch_folder() -> TempDir {
    TempDir::with_prefix("runner-fuzz-").expect("a scratch folder")
}

fn written(folder: &TempDir, file: &str, bytes: &[u8]) -> PathBuf {
    let path = folder.path().join(file);
    let write = fs::create_dir_all(folder_of(&path)).and_then(|()| fs::write(&path, bytes));
    write.expect("a scratch file");
    path
}

/// Whatever its note says, a kept answer stays valid and keeps its score.
fn note_reader() -> Reader {
    const NOTE: &str = ".runner/notes/a.sol.json";
    let folder = scratch_folder();
    let slot = Slot::new(folder.path().join("a.sol"));
    let answer = ByLength.check(b"answer").expect("any answer is valid");
    let proved = Entry { standing: Standing::Proved, ..answer };
    Writer::new(Cancel::default(), drop).offer(&slot, &ByLength, &proved).expect("a scratch store");
    let sample = fs::read(folder.path().join(NOTE)).expect("a proof has a note");
    Reader::new("notes", [sample], move |bytes| {
        written(&folder, NOTE, bytes);
        match slot.load(&ByLength) {
            Ok(Kept::Valid(kept)) if kept.score == proved.score => kept == proved,
            other => panic!("a note changed the answer: {other:?}"),
        }
    })
}

struct ByLength;

impl Judge for ByLength {
    fn check(&self, answer: &[u8]) -> Result<Entry, Refusal> {
        let score = Score::Cost(answer.len() as u64);
        Ok(Entry { score, bytes: answer.into(), standing: Standing::Judged })
    }

    fn digest(&self) -> Digest {
        Digest::of([&b"task"[..]])
    }

    fn revision(&self) -> Option<u32> {
        Some(1)
    }

    fn confirm_unchanged(&self) -> Result<(), Error> {
        Ok(())
    }
}
