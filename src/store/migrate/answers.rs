//! Imports format 1's notes, claims and earlier answers into the archive.

use std::path::Path;

use rusqlite::{Result, params};
use serde::Deserialize;

use super::files::{files_in, read, verify};
use crate::base::{Digest, decode, spelled};
use crate::solve::Goal;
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

pub(super) fn import(session: &Session, private: &Path) -> Result<()> {
    for folder in files_in(&private.join("claims")) {
        for file in files_in(&folder) {
            import_claim(session, &name_of(&folder), &file)?;
        }
    }
    files_in(&private.join("notes")).iter().try_for_each(|it| import_note(session, private, it))?;
    for folder in files_in(&private.join("earlier")) {
        let slot = private.with_file_name(folder.file_name().unwrap_or_default());
        import_earlier(session, &folder, slot.exists())?;
    }
    // In format 1, an answer in `aside/NAME.N` was never put back automatically.
    for file in files_in(&private.join("aside")) {
        let key = TaskKey::any_version(&name_of(&file.with_extension("")));
        read(&file)?.map_or(Ok(()), |bytes| archive(session, key, &bytes, true, 0))?;
    }
    Ok(())
}

/// `claims/NAME/TASK-ANSWER` holds a score.
fn import_claim(session: &Session, name: &str, file: &Path) -> Result<()> {
    let file_name = name_of(file);
    let Some((task, Ok(answer))) = file_name.split_once('-').map(|(task, it)| (task, it.parse()))
    else {
        return Ok(());
    };
    let key = TaskKey { task: task.into(), name: name.into() };
    let score = decode(&read(file)?.unwrap_or_default());
    record(session, key, answer, None, (&score, Standing::Judged))
}

fn import_note(session: &Session, private: &Path, file: &Path) -> Result<()> {
    // A note that was too large to read had no effect in format 1 either.
    let is_sound = file.metadata().is_ok_and(|it| it.len() <= LARGEST_NOTE);
    let bytes = if is_sound { read(file)? } else { None };
    let note = bytes.and_then(|bytes| serde_json::from_slice::<Note>(&bytes).ok());
    let Some(note) = note.filter(|note| note.format == 1) else { return Ok(()) };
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
    record(session, key, answer, note.revision, (&note.score, standing))
}

/// `earlier/NAME/MILLISECONDS-REASON-TASK-ANSWER`. TASK is the version under which the answer was
/// replaced, which need not be the one that it answers.
fn import_earlier(session: &Session, folder: &Path, has_kept_answer: bool) -> Result<()> {
    let parse = |file: std::path::PathBuf| {
        let name = name_of(&file);
        let [time, reason, _, _] = name.split('-').collect::<Vec<_>>().try_into().ok()?;
        Some((time.parse::<i64>().ok()?.checked_mul(1000)?, reason.to_owned(), file))
    };
    let files: Vec<_> = files_in(folder).into_iter().filter_map(parse).collect();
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
    (score, standing): (&str, Standing),
) -> Result<()> {
    let version = revision.map_or(Scoring::CLAIM.into(), Scoring::built_in_version);
    // A judgement holds no goal, so any will do.
    let goal = revision.is_none().then_some(Goal::Min);
    let Some(score) = score_from_json(score.into(), goal) else { return Ok(()) };
    let judgement = Judgement::Scored(score, standing);
    session.apply(&Change::Judgement { key, answer, version, judgement })
}

fn name_of(path: &Path) -> String {
    spelled(path.file_name().unwrap_or_default().as_encoded_bytes())
}
