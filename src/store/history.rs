//! Reads the journals back, a line at a time, so that memory does not grow with the past.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use super::files::{MAX_FILE_BYTES, read_line};
use super::record::{FORMAT, Line, RunEnd, RunStart, TrialRecord};
use super::tuning::Tuned;
use super::tuning_log::TuningLog;
use crate::base::Error;

/// Where a run's task folder lies from the reader's, with the path between them and a final `/`.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Vantage {
    Same,
    Below(String),
    Above(String),
}

impl Vantage {
    /// The attempt with its task named as the reader names it; None if the task lies elsewhere.
    pub(super) fn rename(&self, mut attempt: TrialRecord) -> Option<TrialRecord> {
        match self {
            Vantage::Same => {}
            Vantage::Below(path) => attempt.task.insert_str(0, path),
            Vantage::Above(path) => attempt.task = attempt.task.strip_prefix(path)?.into(),
        }
        Some(attempt)
    }
}

/// A journal that has been listed but not opened.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct JournalFile {
    pub(super) path: PathBuf,
    pub(super) vantage: Vantage,
}

impl JournalFile {
    pub(super) fn all_in(folder: &Path, vantage: &Vantage) -> Result<Vec<Self>, Error> {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries.flatten(),
            Err(it) if matches!(it.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Vec::new());
            }
            Err(cause) => return Err(Error::in_file(folder, cause)),
        };
        let is_file = |entry: &fs::DirEntry| {
            entry.file_type().is_ok_and(|it| it.is_file()) || entry.path().is_file()
        };
        let paths = entries.filter(is_file).map(|entry| entry.path());
        let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "jsonl"));
        Ok(paths.map(|path| Self { path, vantage: vantage.clone() }).collect())
    }

    /// Its first line; None if not even that was written.
    pub(super) fn start(&self) -> io::Result<Option<RunStart>> {
        let mut text = BufReader::new(File::open(&self.path)?);
        while let Some(line) = read_line(&mut text, MAX_FILE_BYTES)? {
            match Line::parse(&line) {
                Some(Line::Run(start)) if start.format > FORMAT => {
                    return Err(io::Error::other("written by a later version of runner"));
                }
                Some(Line::Run(start)) => return Ok(Some(*start)),
                _ => {}
            }
        }
        Ok(None)
    }
}

/// One recorded run. Its attempts stay on disk until they are asked for.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Run {
    pub(crate) start: RunStart,
    pub(super) file: JournalFile,
}

/// What a run did.
#[derive(Debug, Default)]
pub(crate) struct Results {
    /// Each task's attempts as one, by the task's name. See [`TrialRecord::followed_by`].
    pub(crate) tasks: BTreeMap<String, TrialRecord>,
    pub(crate) end: Option<RunEnd>,
    pub(crate) tuned: Option<Tuned>,
}

impl Run {
    pub(crate) fn label(&self) -> &str {
        self.start.label()
    }

    /// Whether its process is still at work on this machine.
    pub(crate) fn is_live(&self) -> bool {
        is_held(&self.file.path)
    }

    pub(crate) fn results(&self) -> Result<Results, Error> {
        self.results_among(|_| true)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.file.path
    }

    /// Its trials and its outcome, if it is a tuning. Tasks are named as the run named them.
    pub(crate) fn tuning(&self) -> Result<TuningLog, Error> {
        let read = || {
            let (mut text, mut log) =
                (BufReader::new(File::open(self.path())?), TuningLog::default());
            while let Some(line) = read_line(&mut text, MAX_FILE_BYTES)? {
                Line::parse(&line).into_iter().for_each(|line| log.add(line));
            }
            io::Result::Ok(log)
        };
        read().map_err(|cause| Error::in_file(self.path(), cause))
    }

    /// The same as an entry of [`Run::results`], without parsing the other tasks' lines.
    pub(crate) fn result_for(&self, task: &str) -> Result<Option<TrialRecord>, Error> {
        // Letters and digits are spelled alike by every writer of JSON.
        let file_name = task.rsplit('/').next().unwrap_or(task);
        let words = file_name.split(|letter: char| !letter.is_ascii_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let pattern = regex::bytes::Regex::new(&words.join(".*")).map_err(Error::failed)?;
        Ok(self.results_among(|line| pattern.is_match(line))?.tasks.remove(task))
    }

    fn results_among(&self, is_wanted: impl Fn(&[u8]) -> bool) -> Result<Results, Error> {
        let path = &self.file.path;
        let read = || fold(BufReader::new(File::open(path)?), &self.file.vantage, is_wanted);
        read().map_err(|cause| Error::in_file(path, cause))
    }

    /// A run on a folder above may have had nothing to do with this one.
    fn concerns_the_reader(&self) -> io::Result<bool> {
        if !matches!(self.file.vantage, Vantage::Above(_)) {
            return Ok(true);
        }
        let mut text = BufReader::new(File::open(&self.file.path)?);
        while let Some(line) = read_line(&mut text, MAX_FILE_BYTES)? {
            if let Some(Line::Attempt(attempt)) = Line::parse(&line)
                && self.file.vantage.rename(*attempt).is_some()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Whether a live run holds the journal at `path`.
pub(super) fn is_held(path: &Path) -> bool {
    let file = File::open(path);
    file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Skips lines that are torn or unknown.
fn fold(
    mut text: impl BufRead,
    vantage: &Vantage,
    is_wanted: impl Fn(&[u8]) -> bool,
) -> io::Result<Results> {
    let mut results = Results::default();
    while let Some(line) = read_line(&mut text, MAX_FILE_BYTES)? {
        match is_wanted(&line).then(|| Line::parse(&line)).flatten() {
            Some(Line::Attempt(attempt)) => {
                let Some(attempt) = vantage.rename(*attempt) else { continue };
                match results.tasks.get_mut(&attempt.task) {
                    Some(so_far) => so_far.followed_by(attempt),
                    None => drop(results.tasks.insert(attempt.task.clone(), attempt)),
                }
            }
            Some(Line::End(end)) => results.end = Some(end),
            Some(Line::Resumed(_)) => results.end = None,
            Some(Line::Tuned(tuned)) => results.tuned = Some(*tuned),
            Some(Line::Run(_) | Line::Trial(_)) | None => {}
        }
    }
    Ok(results)
}

/// The runs that touched a task folder.
#[derive(Debug, Default)]
pub(crate) struct History {
    /// Oldest first.
    pub(crate) runs: Vec<Run>,
    /// Journals that could not be read, to be shown as warnings.
    pub(crate) unreadable: Vec<Error>,
}

impl History {
    pub(super) fn of(files: Vec<JournalFile>, mut unreadable: Vec<Error>) -> Self {
        let mut runs = Vec::new();
        for file in files {
            let open = || {
                let Some(start) = file.start()? else { return Ok(None) };
                let run = Run { start, file: file.clone() };
                io::Result::Ok(run.concerns_the_reader()?.then_some(run))
            };
            match open() {
                Ok(run) => runs.extend(run),
                Err(cause) => unreadable.push(Error::in_file(&file.path, cause)),
            }
        }
        runs.sort_by(|a, b| (a.start.started, &a.start.id).cmp(&(b.start.started, &b.start.id)));
        Self { runs, unreadable }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::Score;

    const TEXT: &str = r#"{"run":{"format":1,"id":"a","started":"2026-01-01T00:00:00Z","new":1}}
{"attempt":{"task":"t","start":null,"own":9,"kept":9,"limit":5,"seconds":1,"ending":"quick"}}
{"weather":{}}
{"attempt":{"task":"t","start":9,"own":7,"kept":7,"limit":4,"seconds":4,"ending":"limit"}}
"#;

    fn total(text: &str) -> Option<TrialRecord> {
        fold(text.as_bytes(), &Vantage::Same, |_| true).unwrap().tasks.remove("t")
    }

    #[test]
    fn a_journal_cut_at_any_byte_gives_its_whole_lines() {
        for length in 0..TEXT.len() {
            let text = &TEXT[..length];
            let whole = text.lines().filter(|line| line.contains("ending") && line.ends_with("}}"));
            let seconds = [None, Some(1.0), Some(5.0)][whole.count()];
            assert_eq!(total(text).map(|total| total.seconds), seconds, "{text}");
        }
    }

    #[test]
    fn attempts_on_one_task_add_up() {
        let result = total(TEXT).unwrap();
        assert_eq!((&result.start, &result.own), (&None, &Some(Score::Cost(7))));
        assert_eq!((result.limit, result.seconds), (Some(5.0), 5.0));
    }

    #[test]
    fn a_later_format_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let later = TEXT.replace(r#""format":1"#, r#""format":2"#);
        fs::write(folder.path().join("a.jsonl"), later).unwrap();
        let files = JournalFile::all_in(folder.path(), &Vantage::Same).unwrap();
        let history = History::of(files, Vec::new());
        assert_eq!((history.runs.len(), history.unreadable.len()), (0, 1));
    }
}
