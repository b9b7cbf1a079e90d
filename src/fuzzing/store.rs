//! The store's own files, and those that the migration reads. A crash, a copy or an editor may
//! have damaged them.

use std::fs;

use super::Reader;
use super::files::as_side;
use super::scratch::Scratch;
use crate::base::Digest;
use crate::report::contest::{Contest, Request};
use crate::report::pages::{Site, write_report};
use crate::solve::{Cancel, Score};
use crate::store::{Entry, Kept, Standing};
use crate::tasks::reported_in;

const JOURNAL_FILE: &str = ".runner/runs/a.jsonl";
const JOURNAL: &str = r#"{"run":{"format":1,"id":"a","name":"x","started":"2026-01-01T00:00:00Z","seconds":5,"cores":2}}
{"attempt":{"task":"a.desc","start":null,"own":9,"kept":9,"limit":5,"seconds":1,"ending":"quick"}}
{"attempt":{"task":"a.desc","start":9,"own":7,"kept":7,"limit":4,"seconds":4,"ending":"limit"}}
{"attempt":{"task":"b.rect","own":"at least 12","kept":"13","failure":"x","repeat":"y","log":"z"}}
{"attempt":{"task":"c.desc","goal":"max","start":-2.5,"own":3,"kept":"impossible"}}
{"end":{"seconds":5.5,"cancelled":false}}
"#;

const SWEEP: &str = r#"{"run":{"format":1,"id":"a","started":"2026-01-01T00:00:00Z","solver":"x","repeats":2,"params":{"T":"1"}}}
{"attempt":{"task":"a.in","kind":"own","goal":"max","own":3,"kept":3,"round":0,"verdict":"accepted","solver_seconds":0.1,"data":{"L":"2"}}}
{"attempt":{"task":"a.in","kind":"own","goal":"max","own":0.5,"kept":3,"round":1,"verdict":"accepted","memory_mb":1.5}}
{"attempt":{"task":"b.in","kind":"own","goal":"max","round":0,"verdict":"invalid","failure":"x"}}
"#;

const TUNING: &str = r#"{"run":{"format":1,"id":"a","started":"2026-01-01T00:00:00Z","tuning":{"digest":"d","goal":"max","formula":"sum","runs":9,"parameters":[{"name":"T","default":"1","min":1,"max":9,"log":true,"whole":false},{"name":"M","default":"x","values":["x","2"]}]}}}
{"trial":{"task":"a.in","role":"search","round":0,"params":{"T":"2","M":"x"},"score":4,"verdict":"accepted","at":1}}
{"resumed":"2026-01-02T00:00:00Z"}
{"trial":{"task":"b.in","role":"search","round":1,"params":{"T":"9","M":"2.0"},"score":null,"verdict":"invalid","at":2}}
{"tuned":{"params":{"T":2},"runs":2,"race":{"pairs":1,"gain":0.1,"interval":[0,1],"confidence":0.9}}}
"#;

/// A pack, a list of sources and a solver's log.
const RUN_FILES: [&str; 3] = [
    r#"{"trial":{"task":"a.in","goal":"max","own":3},"log":2,"answer":2}
x
3
{"trial":{"task":"a.in","round":1,"failure":"x"},"log":0,"answer":null}
"#,
    r#"[{"path":"src/a.sh","digest":"0daf56d7f0c3aa6d10dc8d6e4c14d092","executable":false}]"#,
    "noise\n[DATA] L = 10\n",
];
/// Its digest is in the list above.
const SOURCE: &str = "echo answer $N; echo Score = $N >&2\n";

pub(super) fn readers() -> Vec<Reader> {
    vec![history_reader(), run_files_reader(), note_reader(), database_reader()]
}

/// Two tasks of a user's own kind, which a report need not draw.
fn own_contest() -> Scratch {
    let scratch = Scratch::new();
    let kind = "[kind.own]\ntasks = '*.in'\nsolver = 'x'\nscore = '(.+)'\ngoal = 'max'\n";
    for (file, text) in [("runner.toml", kind), ("a.in", "1"), ("b.in", "2")] {
        scratch.write(file, text);
    }
    scratch
}

/// A journal is compared with a table, and gets a report.
fn history_reader() -> Reader {
    let (scratch, compare) = (own_contest(), as_side(JOURNAL_FILE, |_| "last".into()));
    Reader::new("history", [JOURNAL, SWEEP, TUNING], move |bytes| {
        scratch.write(JOURNAL_FILE, bytes);
        let folder = scratch.tasks();
        let runs = folder.history().runs;
        let written = Site::claim(&scratch.path("site"), &folder).and_then(|site| {
            write_report(&Contest::read(Request::default().into(), folder, None)?, site)
        });
        written.expect("no journal stops a report");
        // No tuning can be compared.
        compare(bytes) || runs.iter().any(|run| run.start.tuning.is_some() && run.tuning().is_ok())
    })
}

/// The bytes take the place of each file that a run leaves beside its journal.
fn run_files_reader() -> Reader {
    let scratch = own_contest();
    let source_file = |bytes: &[u8]| format!(".runner/sources/{}", Digest::of([bytes]));
    Reader::new("run-files", RUN_FILES, move |bytes| {
        let list = format!(r#""sources":"{}","cores""#, Digest::of([bytes]));
        scratch.write(JOURNAL_FILE, JOURNAL.replace(r#""cores""#, &list));
        scratch.write(".runner/packs/a.pack", bytes);
        scratch.write(&source_file(SOURCE.as_bytes()), SOURCE);
        let list = scratch.write(&source_file(bytes), bytes);
        let run = scratch.tasks().history().runs.pop().expect("the journal is sound");
        fs::remove_file(list).expect("a scratch file");

        let outputs = run.outputs("a.in").expect("a torn pack is no error");
        for digest in
            outputs.iter().flat_map(|output| output.answer.into_iter().chain([output.log]))
        {
            assert!(run.content(digest).is_ok_and(|content| content.is_some()));
        }
        run.sources().is_ok() || !outputs.is_empty() || !reported_in(bytes).is_empty()
    })
}

/// A corridor, with the answer of four steps.
fn with_an_answer() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.desc", "(0,0),(6,0),(6,1),(0,1)#(0,0)##");
    scratch.write("a.sol", "DDDD");
    scratch
}

/// Whatever the store's files say, the kept answer stays valid and keeps its score.
fn is_proved(scratch: &Scratch) -> bool {
    let file = &scratch.tasks().tasks[0];
    match file.load(&file.open().expect("the task is sound")) {
        Ok(Kept::Valid(kept)) if kept.score == Score::Cost(4) => kept.standing == Standing::Proved,
        other => panic!("the store changed the answer: {other:?}"),
    }
}

fn note_reader() -> Reader {
    let scratch = with_an_answer();
    let task = scratch.tasks().tasks[0].open().expect("the task is sound");
    let (task, answer) = (crate::store::Judge::digest(&task), Digest::of([&b"DDDD"[..]]));
    let sample = format!(
        r#"{{"format":1,"task":"{task}","answer":"{answer}","revision":1,"score":"4","solved":true,"proved":true}}"#
    );
    Reader::new("notes", [sample], move |bytes| {
        scratch.write(".runner/notes/a.sol.json", bytes);
        is_proved(&scratch)
    })
}

fn database_reader() -> Reader {
    const DATABASE: &str = ".runner/store.db";
    let scratch = with_an_answer();
    {
        let file = &scratch.tasks().tasks[0];
        let task = file.open().expect("the task is sound");
        let entry = Entry::checked(&task, b"DDDD").expect("the answer is valid");
        file.store.allow_writing(Cancel::default(), drop);
        file.offer(&task, Entry { standing: Standing::Proved, ..entry }).expect("a scratch store");
    }
    let sample = fs::read(scratch.path(DATABASE)).expect("it was written");
    Reader::new("database", [sample], move |bytes| {
        scratch.write(DATABASE, bytes);
        scratch.tasks().history().unreadable.is_empty() && is_proved(&scratch)
    })
}
