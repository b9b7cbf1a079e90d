//! Journals, notes and `runner.toml`, each read from a real file as the commands read it.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Reader;
use crate::base::{Digest, Error};
use crate::batch::Kinds;
use crate::solve::Score;
use crate::store::{Entry, Judge, Kept, Refusal, Run, Slot, Standing};

const JOURNAL: &str = r#"{"run":{"format":1,"id":"a","name":"x","started":"2026-01-01T00:00:00Z","seconds":5,"cores":2}}
{"attempt":{"task":"a.desc","start":null,"own":9,"kept":9,"limit":5,"seconds":1,"ending":"quick"}}
{"attempt":{"task":"a.desc","start":9,"own":7,"kept":7,"limit":4,"seconds":4,"ending":"limit"}}
{"attempt":{"task":"b.rect","own":"at least 12","kept":"13","failure":"x","repeat":"y","log":"z"}}
{"attempt":{"task":"c.in","goal":"max","start":-2.5,"own":3,"kept":"impossible"}}
{"end":{"seconds":5.5,"cancelled":false}}
"#;

const CONFIG: &str = r#"[kind.ahc]
tasks = "**/[a-z]?*.{in,txt}"
solver = "./solve --seed {seed} 'a b' \"{seconds}\""
judge = "./judge {task} {answer}"  # a remark
score = 'Score = (\S+)'
goal = "max"
judge_seconds = 2.5
"#;

pub(super) fn readers() -> Vec<Reader> {
    vec![
        file_reader("history", "a.jsonl", [JOURNAL], |path| {
            Run::read(path).is_ok_and(|run| run.is_some_and(|run| !run.results().is_empty()))
        }),
        file_reader("config", "runner.toml", [CONFIG], |path| Kinds::load(Some(path)).is_ok()),
        note_reader(),
    ]
}

/// A reader that hands `read` the path of a scratch file with this name.
fn file_reader<const N: usize>(
    name: &str,
    file: &'static str,
    samples: [&str; N],
    read: fn(&Path) -> bool,
) -> Reader {
    let folder = scratch_folder();
    Reader::new(name, samples, move |bytes| read(&written(&folder, file, bytes)))
}

fn scratch_folder() -> TempDir {
    TempDir::with_prefix("runner-fuzz-").expect("a scratch folder")
}

fn written(folder: &TempDir, file: &str, bytes: &[u8]) -> PathBuf {
    let path = folder.path().join(file);
    fs::write(&path, bytes).expect("a scratch file");
    path
}

/// Whatever its note says, a kept answer stays valid and keeps its score.
fn note_reader() -> Reader {
    const NOTE: &str = ".runner/notes/a.sol.json";
    let folder = scratch_folder();
    let slot = Slot::new(folder.path().join("a.sol"));
    let answer = ByLength.check(b"answer").expect("any answer is valid");
    let proved = Entry { standing: Standing::Proved, ..answer };
    slot.offer(&ByLength, &proved).expect("a scratch store");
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
