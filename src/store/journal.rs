//! The record of runs: a file of JSON lines for each, so that runs never share one.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files::{MAX_FILE_BYTES, read_line, with_folder};
use super::{Attempt, RunEnd, RunStart};
use crate::base::Error;
use crate::solve::Ranking;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Run(RunStart),
    Attempt(Attempt),
    End(RunEnd),
}

/// The journal of the run in progress.
pub(crate) struct Journal {
    file: File,
    path: PathBuf,
    /// A write failed, perhaps halfway, so the next line must not run on from it.
    torn: bool,
}

impl Journal {
    pub(crate) fn create(folder: &Path, start: RunStart) -> Result<Self, Error> {
        let path = folder.join(format!("{}.jsonl", start.id));
        let file = with_folder(&path, || File::create_new(&path));
        let file = file.map_err(|cause| Error::in_file(&path, cause))?;
        let mut journal = Self { file, path, torn: false };
        journal.append(&Line::Run(RunStart { format: FORMAT, ..start }))?;
        Ok(journal)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn record(&mut self, attempt: Attempt) -> Result<(), Error> {
        self.append(&Line::Attempt(attempt))
    }

    pub(crate) fn finish(mut self, end: RunEnd) -> Result<(), Error> {
        self.append(&Line::End(end))?;
        self.file.sync_all().map_err(|cause| Error::in_file(&self.path, cause))
    }

    fn append(&mut self, line: &Line) -> Result<(), Error> {
        let json = serde_json::to_string(line).map_err(Error::failed)?;
        let text = format!("{}{json}\n", if self.torn { "\n" } else { "" });
        let written = self.file.write_all(text.as_bytes());
        self.torn = written.is_err();
        written.map_err(|cause| Error::in_file(&self.path, cause))
    }
}

/// One journal, read back.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Run {
    pub(crate) path: PathBuf,
    pub(crate) start: RunStart,
    pub(crate) attempts: Vec<Attempt>,
    pub(crate) end: Option<RunEnd>,
}

impl Run {
    /// Skips lines that are torn or unknown. None if not even the first line was written.
    pub(crate) fn read(path: &Path) -> Result<Option<Self>, Error> {
        let read = || Self::parse(path, BufReader::new(File::open(path)?));
        read().map_err(|cause| Error::in_file(path, cause))
    }

    fn parse(path: &Path, mut text: impl BufRead) -> io::Result<Option<Self>> {
        let mut run: Option<Self> = None;
        while let Some(line) = read_line(&mut text, MAX_FILE_BYTES)? {
            let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line);
            match (serde_json::from_slice(line), &mut run) {
                (Ok(Line::Run(start)), None) if start.format > FORMAT => {
                    return Err(io::Error::other("written by a later version of runner"));
                }
                (Ok(Line::Run(start)), None) => {
                    run = Some(Self { path: path.into(), start, attempts: Vec::new(), end: None });
                }
                (Ok(Line::Attempt(mut attempt)), Some(run)) => {
                    attempt.apply_goal();
                    run.attempts.push(attempt);
                }
                (Ok(Line::End(end)), Some(run)) => run.end = Some(end),
                _ => {}
            }
        }
        Ok(run)
    }

    /// Its `--name`, or else its id.
    pub(crate) fn label(&self) -> &str {
        self.start.name.as_deref().unwrap_or(&self.start.id)
    }

    /// Each task's attempts as one, by task name. See [`Attempt::followed_by`].
    pub(crate) fn results(&self) -> BTreeMap<&str, Attempt> {
        let mut results = BTreeMap::new();
        for attempt in &self.attempts {
            results
                .entry(attempt.task.as_str())
                .and_modify(|so_far: &mut Attempt| so_far.followed_by(attempt.clone()))
                .or_insert_with(|| attempt.clone());
        }
        results
    }
}

impl Attempt {
    /// Adds a later attempt on the same task: the first start, the best own score, the total time
    /// and the last of all else. A failure stays on record.
    pub(crate) fn followed_by(&mut self, later: Attempt) {
        let earlier = std::mem::replace(self, later);
        self.start = earlier.start;
        self.own = match (earlier.own, self.own.take()) {
            (Some(old), Some(new)) if new.against(&old) == Ranking::Better => Some(new),
            (old, new) => old.or(new),
        };
        self.kept = self.kept.take().or(earlier.kept);
        // What a quick pass leaves of its limit is the main attempt's limit.
        let was_quick = earlier.ending == super::Conclusion::Quick;
        let allowed = if was_quick { Some(earlier.seconds) } else { earlier.limit };
        self.limit = self.limit.map(|limit| limit + allowed.unwrap_or(0.0));
        self.seconds += earlier.seconds;
        if self.failure.is_none() && earlier.failure.is_some() {
            (self.failure, self.repeat, self.log) = (earlier.failure, earlier.repeat, earlier.log);
        }
    }
}

/// Where a run's task folder lies from the reader's, with the path between them and a final `/`.
pub(super) enum Vantage {
    Same,
    Below(String),
    Above(String),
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
    pub(super) fn read(&mut self, folder: &Path, vantage: Vantage, latest: usize) {
        let mut paths: Vec<_> = match fs::read_dir(folder) {
            Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return;
            }
            Err(cause) => return self.unreadable.push(Error::in_file(folder, cause)),
        };
        paths.retain(|path| path.extension().is_some_and(|it| it == "jsonl") && path.is_file());
        paths.sort();
        for path in paths.iter().rev().take(latest) {
            match Run::read(path) {
                Ok(run) => self.runs.extend(run.and_then(|run| vantage.rename(run))),
                Err(error) => self.unreadable.push(error),
            }
        }
    }
}

impl Vantage {
    /// The run with its tasks named as the reader names them; None if it has none of those.
    fn rename(&self, mut run: Run) -> Option<Run> {
        match self {
            Vantage::Same => {}
            Vantage::Below(path) => {
                run.attempts.iter_mut().for_each(|attempt| attempt.task.insert_str(0, path));
            }
            Vantage::Above(path) => {
                run.attempts.retain(|attempt| attempt.task.starts_with(path));
                run.attempts.iter_mut().for_each(|it| it.task.replace_range(..path.len(), ""));
                run.attempts.first()?;
            }
        }
        Some(run)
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

    fn parse(text: &str) -> io::Result<Option<Run>> {
        Run::parse(Path::new("a.jsonl"), text.as_bytes())
    }

    #[test]
    fn a_journal_cut_at_any_byte_gives_its_whole_lines() {
        for length in 0..TEXT.len() {
            let text = &TEXT[..length];
            let whole = text.lines().filter(|line| line.contains("ending") && line.ends_with("}}"));
            let attempts = parse(text).unwrap().map_or(0, |run| run.attempts.len());
            assert_eq!(attempts, whole.count(), "{text}");
        }
    }

    #[test]
    fn attempts_on_one_task_add_up() {
        let run = parse(TEXT).unwrap().unwrap();
        let result = &run.results()["t"];
        assert_eq!((&result.start, &result.own), (&None, &Some(Score::Cost(7))));
        assert_eq!((result.limit, result.seconds), (Some(5.0), 5.0));
    }

    #[test]
    fn a_later_format_is_refused() {
        assert!(parse(&TEXT.replace(r#""format":1"#, r#""format":2"#)).is_err());
    }
}
