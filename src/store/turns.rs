//! What planning needs from the past: whose turn it is.
//!
//! It is folded from the journals, and cached in `.runner/turns.json` with how far each was read.
//! So a run starts in a time that does not grow with the history. Of journals that the cache has
//! not seen, only the newest few megabytes are read.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Seek, SeekFrom};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::disk;
use super::files::{MAX_FILE_BYTES, read_if_present, read_line};
use super::history::JournalFile;
use super::record::{Ending, Line, TrialRecord};

const FORMAT: u32 = 1;
/// How much unread journal a run reads before it starts: so much, and more for each task.
const BACKLOG_BYTES: u64 = 4 << 20;
const BACKLOG_BYTES_PER_TASK: u64 = 1 << 10;
/// Opening a journal takes as long as reading this much.
const BYTES_PER_FILE: u64 = 4 << 10;
/// In place of an offset: the journal has ended, or was too old to be worth reading.
const DONE: u64 = u64::MAX;

/// The past of one task, as it was when it was last attempted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub(crate) digest: String,
    /// Orders tasks by their latest attempt that was not cut short; 0 for none.
    pub(crate) reached: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Turns {
    format: u32,
    /// The latest [`Turn::reached`].
    clock: u64,
    /// The offset up to which each journal has been read, by its name.
    read: BTreeMap<String, u64>,
    pub(crate) tasks: BTreeMap<String, Turn>,
}

impl Turns {
    /// Brings the cache at `path` up to date. Whatever cannot be read or written is done without.
    pub(super) fn update(path: &Path, mut journals: Vec<JournalFile>, tasks: usize) -> Self {
        let cached = read_if_present(path).ok().flatten();
        let cached = cached.and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        let mut turns = cached.filter(|turns| turns.format == FORMAT).unwrap_or_default();
        turns.format = FORMAT;
        // Names begin with the time.
        journals.sort_by_cached_key(|journal| std::cmp::Reverse(name(journal)));
        let mut allowance = BACKLOG_BYTES + BACKLOG_BYTES_PER_TASK * tasks as u64;
        let (mut unread, known) = (Vec::new(), turns.read.len());
        for journal in &journals {
            let offset = turns.read.entry(name(journal)).or_default();
            if *offset == DONE || allowance == 0 {
                *offset = DONE;
                continue;
            }
            let length = fs::metadata(&journal.path).map_or(0, |file| file.len());
            if length > *offset
                && let Ok(Some(start)) = journal.start()
            {
                *offset = (*offset).max(length.saturating_sub(allowance));
                allowance = allowance.saturating_sub(BYTES_PER_FILE + length - *offset);
                unread.push((start.started, journal));
            }
        }
        let has_changed = !unread.is_empty() || turns.read.len() > known;
        unread.sort_by_key(|&(started, _)| started);
        unread.into_iter().for_each(|(_, journal)| drop(turns.read_on(journal)));
        if has_changed && let Ok(text) = serde_json::to_vec(&turns) {
            let _ = disk::write_whole(path, &text);
        }
        turns
    }

    fn read_on(&mut self, journal: &JournalFile) -> io::Result<()> {
        let mut offset = self.read[&name(journal)];
        let mut text = BufReader::new(File::open(&journal.path)?);
        text.seek(SeekFrom::Start(offset))?;
        // A line without its end may still be being written.
        while let Some(line) =
            read_line(&mut text, MAX_FILE_BYTES)?.filter(|it| it.ends_with(b"\n"))
        {
            offset = offset.saturating_add(line.len() as u64);
            match Line::parse(&line) {
                Some(Line::Attempt(it)) => {
                    journal.vantage.rename(*it).map_or((), |it| self.add(it))
                }
                Some(Line::End(_)) => offset = DONE,
                _ => {}
            }
        }
        self.read.insert(name(journal), offset);
        Ok(())
    }

    fn add(&mut self, attempt: TrialRecord) {
        if attempt.ending == Ending::Quick {
            return;
        }
        let turn = self.tasks.entry(attempt.task).or_default();
        if !attempt.digest.is_empty() && turn.digest != attempt.digest {
            *turn = Turn { digest: attempt.digest, reached: 0 };
        }
        if attempt.ending != Ending::Cancelled {
            self.clock = self.clock.saturating_add(1);
            turn.reached = self.clock;
        }
    }
}

fn name(journal: &JournalFile) -> String {
    journal.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
