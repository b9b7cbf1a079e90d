//! Imports format 1's notes, claims and earlier answers into the archive.

use std::path::Path;

use rusqlite::{Result, params};
use serde::Deserialize;

use super::files::{Skipped, files_in, read, verify};
use crate::base::{Digest, decode, spelled};
use crate::solve::{Goal, Score};
use crate::store::database::{Change, Judgement, Session, TaskKey};
use crate::store::judge::{Scoring, Standing};
use crate::store::records::score_from_json;

const LARGEST_NOTE: u64 = 64 << 20;

/// `notes/NAME.json`: what was known of the kept answer.
#[derive(Deserialize)]
struct Note {
    format: u32,
    task: String,
    answer: Digest,
    /// None for a user-defined kind.
    revision: Option<u32>,
    score: String,
    solved: bool,
    proved: bool,
}

pub(super) fn import(session: &Session, private: &Path, skipped: &mut Skipped) -> Result<()> {
    for folder in files_in(&private.join("claims")) {
        for file in files_in(&folder) {
            import_claim(session, &name_of(&folder), &file, skipped)?;
        }
    }
    for file in files_in(&private.join("notes")) {
        match read_note(&file)? {
            Ok((note, score)) => import_note(session, private, &file, note, score)?,
            Err(cause) => skipped.add(&file, cause),
        }
    }
    for folder in files_in(&private.join("earlier")) {
        let slot = private.with_file_name(folder.file_name().unwrap_or_default());
        import_earlier(session, &folder, slot.exists(), skipped)?;
    }
    // In format 1, an answer in `aside/NAME.N` was never put back automatically.
    for file in files_in(&private.join("aside")) {
        let key = TaskKey::any_version(&name_of(&file.with_extension("")));
        read(&file)?.map_or(Ok(()), |bytes| archive(session, key, &bytes, true, 0))?;
    }
    Ok(())
}

/// `claims/NAME/TASK-ANSWER` holds a score.
fn import_claim(session: &Session, name: &str, file: &Path, skipped: &mut Skipped) -> Result<()> {
    let file_name = name_of(file);
    let digests = file_name.split_once('-').and_then(|(task, it)| Some((task, it.parse().ok()?)));
    let score = parse_score(&decode(&read(file)?.unwrap_or_default()), None);
    let Some(((task, answer), score)) = digests.zip(score) else {
        skipped.add(file, "it is not a claim with a score");
        return Ok(());
    };
    let key = TaskKey { task: task.into(), name: name.into() };
    record(session, key, answer, None, Judgement::Scored(score, Standing::Judged))
}

/// The inner error says why the file is not a note.
fn read_note(file: &Path) -> Result<Result<(Note, Score), String>> {
    if file.metadata().is_ok_and(|it| it.len() > LARGEST_NOTE) {
        return Ok(Err("it is too large for a note".into()));
    }
    let note = serde_json::from_slice::<Note>(&read(file)?.unwrap_or_default());
    Ok(note.map_err(|cause| cause.to_string()).and_then(|note| {
        let score = parse_score(&note.score, note.revision).filter(|_| note.format == 1);
        Ok((note, score.ok_or("it is not a note of format 1 with a score")?))
    }))
}

fn import_note(
    session: &Session,
    private: &Path,
    file: &Path,
    note: Note,
    score: Score,
) -> Result<()> {
    let slot = private.with_file_name(file.file_stem().unwrap_or_default());
    let key = TaskKey { task: note.task, name: name_of(&slot) };
    let standing = match (note.solved, note.proved) {
        (_, true) => Standing::Proved,
        (true, false) => Standing::Solved,
        (false, false) => Standing::Judged,
    };
    let mut answer = note.answer;
    if let Ok(Some(bytes)) = read(&slot) {
        // A built-in kind's note was also about the answer with other line ends.
        let is_same = |bytes: &[u8]| Digest::of([bytes]) == note.answer;
        if is_same(&bytes) || (note.revision.is_some() && is_same(decode(&bytes).as_bytes())) {
            answer = Digest::of([&bytes[..]]);
            archive(session, key.clone(), &bytes, false, 0)?;
        }
    }
    record(session, key, answer, note.revision, Judgement::Scored(score, standing))
}

/// `earlier/NAME/MILLISECONDS-REASON-TASK-ANSWER`. TASK is the version under which the answer was
/// replaced, which need not be the one that it answers.
fn import_earlier(
    session: &Session,
    folder: &Path,
    has_kept_answer: bool,
    skipped: &mut Skipped,
) -> Result<()> {
    let parse = |name: String| {
        let [time, reason, _, _] = name.split('-').collect::<Vec<_>>().try_into().ok()?;
        Some((time.parse::<i64>().ok()?.checked_mul(1000)?, reason.to_owned()))
    };
    let mut files = Vec::new();
    for file in files_in(folder) {
        match parse(name_of(&file)) {
            Some((time, reason)) => files.push((time, reason, file)),
            None => skipped.add(&file, "it is not named like an earlier answer"),
        }
    }
    let last_restore = files.iter().filter(|it| it.1 == "withdrawn").map(|it| it.0).max();
    for (time, reason, file) in files {
        // In format 1, the next run did not undo a deletion or a `restore`, so those answers are
        // withdrawn.
        let is_withdrawn = reason != "waiting" && (!has_kept_answer || Some(time) <= last_restore);
        let key = TaskKey::any_version(&name_of(folder));
        read(&file)?.map_or(Ok(()), |bytes| archive(session, key, &bytes, is_withdrawn, time))?;
    }
    Ok(())
}

/// Archives an answer. The later row wins, so that a repeated import undoes nothing.
fn archive(
    session: &Session,
    key: TaskKey,
    bytes: &[u8],
    is_withdrawn: bool,
    time: i64,
) -> Result<()> {
    session.put_content(bytes)?;
    let sql = "INSERT INTO answers VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
        SET withdrawn = excluded.withdrawn, changed = excluded.changed WHERE excluded.changed > changed";
    let answer = verify(session, bytes)?;
    session.execute(sql, params![key.task, key.name, answer, is_withdrawn, time]).map(drop)
}

/// A score of a user-defined kind is imported as a claim. A kind that has a judge asks it again.
fn record(
    session: &Session,
    key: TaskKey,
    answer: Digest,
    revision: Option<u32>,
    judgement: Judgement,
) -> Result<()> {
    let version = revision.map_or(Scoring::CLAIM.into(), Scoring::built_in_version);
    session.apply(&Change::Judgement { key, answer, version, judgement })
}

fn parse_score(score: &str, revision: Option<u32>) -> Option<Score> {
    // A judgement holds no goal, so any will do.
    score_from_json(score.into(), revision.is_none().then_some(Goal::Min))
}

fn name_of(path: &Path) -> String {
    spelled(path.file_name().unwrap_or_default().as_encoded_bytes())
}
