//! Imports format 1's journals, packs and sources as runs, outputs and files.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use jiff::Timestamp;
use rusqlite::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::files::{Skipped, files_in, read, verify};
use crate::base::{Digest, MAX_FILE_BYTES, read_line};
use crate::store::database::{Session, failure};
use crate::store::records::{
    Ending, RunEnd, RunStart, SourceFile, Sources, TrialRecord, Tuned, TuningTrial, Verdict,
};

/// A line of `runs/ID.jsonl`.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Run(Box<RunStart>),
    Attempt(Box<TrialRecord>),
    End(RunEnd),
    Trial(Box<TuningTrial>),
    Resumed(#[expect(dead_code, reason = "only its place among the lines matters")] Timestamp),
    Tuned(Box<Tuned>),
}

/// In `packs/ID.pack`, a line of JSON that is followed by a log and an answer of these lengths.
#[derive(Deserialize)]
struct PackedTrial {
    trial: TrialRecord,
    log: u64,
    answer: Option<u64>,
}

/// An entry of a list in `sources/`.
#[derive(Deserialize)]
struct ListedSource {
    path: String,
    digest: Digest,
    executable: bool,
}

/// For each file in `logs/`, the last trial that wrote it, with its run.
type LatestLogs = HashMap<String, (String, TrialRecord)>;

pub(super) fn import(session: &Session, skipped: &mut Skipped) -> Result<()> {
    let mut logs = LatestLogs::new();
    for journal in files_in(&session.folder.join("runs")) {
        let Some(start) = check_journal(&journal, skipped) else { continue };
        import_journal(session, &journal, &start, &mut logs)?;
        let name = journal.file_name().unwrap_or_default();
        let pack = session.folder.join("packs").join(name).with_extension("pack");
        import_pack(session, &start, &pack, skipped)?;
        start.sources.iter().try_for_each(|list| import_sources(session, list, skipped))?;
    }
    // The first release had no packs, and kept only each task's latest log.
    for (name, (run, trial)) in logs {
        let sql = "SELECT count(*) FROM outputs WHERE run = ? AND task = ?";
        if session.number(sql, [&run, &trial.task])? == 0
            && let Ok(Some(log)) = read(&session.folder.join("logs").join(name))
        {
            session.insert_output((&run, 0), &trial, &log, None)?;
        }
    }
    Ok(())
}

/// Reads a journal to its end, and reports its first damaged line. Returns its run, unless the
/// whole journal has to be left out.
fn check_journal(journal: &Path, skipped: &mut Skipped) -> Option<RunStart> {
    let mut check = || {
        if !journal.is_file() || journal.extension().is_none_or(|it| it != "jsonl") {
            return Ok(None);
        }
        let (mut text, mut start, mut number) = (BufReader::new(File::open(journal)?), None, 0);
        while let Some(line) = read_line(&mut text, MAX_FILE_BYTES)? {
            number += 1;
            match parse(&line) {
                Ok(Line::Run(run)) if start.is_none() => start = Some(*run),
                Ok(Line::Run(_)) => skipped.add(journal, format!("line {number}: a second run")),
                Err(cause) if !is_cut_off(&cause) => {
                    skipped.add(
                        journal,
                        format!("line {number} is damaged at column {}", cause.column()),
                    );
                }
                _ => {}
            }
        }
        io::Result::Ok(start.filter(|start| start.format <= 1))
    };
    match check() {
        Ok(Some(start)) => return Some(start),
        Ok(None) => skipped.add(journal, "it is not a journal of format 1"),
        Err(cause) => skipped.add(journal, cause),
    }
    None
}

fn parse<T: DeserializeOwned>(line: &[u8]) -> serde_json::Result<T> {
    let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
    serde_json::from_slice(line.trim_ascii_end())
}

/// Whether a line is sound up to its early end, as a kill leaves it. That is no damage.
fn is_cut_off(cause: &serde_json::Error) -> bool {
    cause.is_eof()
}

fn import_journal(
    session: &Session,
    journal: &Path,
    start: &RunStart,
    logs: &mut LatestLogs,
) -> Result<()> {
    let mut text = BufReader::new(File::open(journal).map_err(failure)?);
    session.insert_run(start)?;
    let (run, began) = (start.id.as_str(), start.started.as_microsecond());
    // A tuning's trials were timed from when it last carried on.
    let (mut number, mut earlier_seconds, mut seconds) = (0, 0.0, 0.0_f64);
    while let Some(line) = read_line(&mut text, MAX_FILE_BYTES).map_err(failure)? {
        match parse(&line) {
            Ok(Line::Attempt(trial)) => {
                let trial = upgraded(*trial, start);
                session.insert_trial((run, number), &trial, began + number)?;
                if let Some((_, name)) = trial.log.as_ref().and_then(|log| log.rsplit_once('/')) {
                    logs.insert(name.into(), (run.into(), trial));
                }
                number += 1;
            }
            Ok(Line::Trial(mut trial)) => {
                trial.at += earlier_seconds;
                seconds = seconds.max(trial.at);
                session.insert_tuning_trial((run, number), &trial)?;
                number += 1;
            }
            Ok(Line::Resumed(_)) => {
                earlier_seconds = seconds;
                session.end_run(run, None)?;
            }
            Ok(Line::End(end)) => session.end_run(run, Some(&end))?,
            Ok(Line::Tuned(tuned)) => session.end_tuning(run, &tuned)?,
            Ok(Line::Run(_)) | Err(_) => {}
        }
    }
    let sql = "SELECT (SELECT count(*) FROM trials WHERE run = ?1)
        + (SELECT count(*) FROM tuning_trials WHERE run = ?1)";
    match session.number(sql, [run])? >= number {
        true => Ok(()),
        false => Err(failure(format_args!("{} was not imported whole", journal.display()))),
    }
}

/// Fills in what the first release did not record, and what has changed its meaning.
fn upgraded(mut trial: TrialRecord, run: &RunStart) -> TrialRecord {
    let is_outside = run.solver.is_some() || trial.goal.is_some();
    if is_outside && trial.takes_best.is_none() {
        trial.takes_best = Some(run.solver.as_ref().is_none_or(|it| it.contains("{best}")));
        let is_tried = trial.failure.is_some() || trial.is_whole();
        let verdict = match (&trial.own, &trial.failure) {
            (Some(_), _) => Verdict::Accepted,
            (None, Some(cause)) if cause.contains("invalid answer") => Verdict::Invalid,
            _ if trial.ending == Ending::Limit => Verdict::OverTime,
            _ => Verdict::Crashed,
        };
        trial.verdict =
            trial.verdict.or((is_tried && trial.ending != Ending::Skipped).then_some(verdict));
    }
    trial.late_score_counts = trial.verdict == Some(Verdict::OverTime) && trial.own.is_some();
    trial
}

/// A kill may have torn the last record, which is left out.
fn import_pack(
    session: &Session,
    run: &RunStart,
    pack: &Path,
    skipped: &mut Skipped,
) -> Result<()> {
    if !pack.is_file() {
        return Ok(());
    }
    let mut text = BufReader::new(File::open(pack).map_err(failure)?);
    for number in 0.. {
        let head = read_line(&mut text, MAX_FILE_BYTES).map_err(serde_json::Error::io);
        let packed: PackedTrial = match head.and_then(|it| parse(&it.unwrap_or_default())) {
            Ok(packed) => packed,
            Err(cause) if is_cut_off(&cause) => break,
            Err(_) => {
                skipped.add(pack, format!("record {} is damaged", number + 1));
                break;
            }
        };
        let mut take = |length: u64| {
            let mut bytes = Vec::new();
            (&mut text)
                .take(length.min(MAX_FILE_BYTES))
                .read_to_end(&mut bytes)
                .map_err(failure)?;
            Result::<_>::Ok((bytes.len() as u64 == length).then_some(bytes))
        };
        let (Some(log), Some(answer)) = (take(packed.log)?, take(packed.answer.unwrap_or(0))?)
        else {
            break;
        };
        let answer = packed.answer.map(|_| &answer[..]);
        session.insert_output((&run.id, number), &upgraded(packed.trial, run), &log, answer)?;
        answer.into_iter().chain([&log[..]]).try_for_each(|it| verify(session, it).map(drop))?;
    }
    Ok(())
}

/// A list whose files format 1 had pruned is left out.
fn import_sources(session: &Session, list: &str, skipped: &mut Skipped) -> Result<()> {
    let stored = |name: Digest| session.folder.join("sources").join(name.to_string());
    let mut listed: Vec<ListedSource> = Vec::new();
    if let Ok(file) = list.parse().map(stored)
        && let Some(bytes) = read(&file)?
    {
        listed = serde_json::from_slice(&bytes)
            .inspect_err(|cause| skipped.add(&file, cause))
            .unwrap_or_default();
    }
    let mut files = Sources::new();
    for ListedSource { path, digest, executable } in listed {
        let Some(bytes) = read(&stored(digest))? else { return Ok(()) };
        files.insert(path, SourceFile { bytes, is_executable: executable });
    }
    session.insert_files(list, &files)?;
    files.values().try_for_each(|file| verify(session, &file.bytes).map(drop))
}
