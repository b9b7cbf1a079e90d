//! What a run's trials wrote: their standard error and their answers, in one file for each run.
//!
//! A record is a line of JSON, which gives two lengths, and then those bytes. Records are only
//! appended, so a kill can tear the last one at most, and a reader leaves that out. For each task
//! the pack holds the best trial, the first that failed, and each seed of `--repeat`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::disk::{Draft, with_folder};
use super::files::{folder_of, read_line};
use super::history::{Run, is_held};
use super::record::TrialRecord;
use crate::base::Error;
use crate::solve::Ranking;

/// How many runs keep their packs.
pub(crate) const RUNS_WITH_PACKS: usize = 20;
const MOST_BYTES_A_RUN: u64 = 256 << 20;
const MOST_BYTES_IN_ALL: u64 = 1 << 30;
const MOST_HEAD_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
struct Head {
    trial: TrialRecord,
    log: u64,
    answer: Option<u64>,
}

/// Why a trial is kept. A later record takes the place of one with the same task and role.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Seed(u64),
    Best,
    Failure,
}

impl Role {
    fn of(trial: &TrialRecord) -> Self {
        match trial.round.filter(|_| trial.params.is_empty()) {
            Some(round) => Role::Seed(round),
            None if trial.own.is_some() => Role::Best,
            None => Role::Failure,
        }
    }
}

/// One trial in a pack.
#[derive(Debug, Clone)]
pub(crate) struct Packed {
    /// Its record, as it was before its answer was saved.
    pub(crate) trial: TrialRecord,
    /// Where its head starts, and where its log does.
    start: u64,
    body: u64,
    log: u64,
    answer: Option<u64>,
}

impl Packed {
    fn end(&self) -> u64 {
        self.body.saturating_add(self.log).saturating_add(self.answer.unwrap_or(0))
    }
}

/// A run's pack, of which only the heads have been read. Threads may share it.
pub(crate) struct Pack {
    file: File,
    path: PathBuf,
    tasks: BTreeMap<String, BTreeMap<Role, Packed>>,
    /// The end of its last whole record.
    length: u64,
}

impl Pack {
    /// None if the run kept nothing, or if later runs have taken its room.
    pub(crate) fn of(run: &Run) -> Result<Option<Self>, Error> {
        let path = pack_beside(&run.file.path);
        let read = |file| Self::read(file, &path, |trial| run.file.vantage.rename(trial));
        match File::open(&path).and_then(read) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            pack => pack.map(Some).map_err(|cause| Error::in_file(&path, cause)),
        }
    }

    /// A task's seeds in their order, then its best trial, then its first failure. So the first
    /// is the one to show where there is room for one.
    pub(crate) fn trials(&self, task: &str) -> impl Iterator<Item = &Packed> {
        self.tasks.get(task).into_iter().flat_map(BTreeMap::values)
    }

    /// The trial's standard error.
    pub(crate) fn log(&self, trial: &Packed) -> Result<Vec<u8>, Error> {
        self.bytes(trial.body, trial.log).map_err(|cause| Error::in_file(&self.path, cause))
    }

    /// What it answered, valid or not. None if it wrote nothing, or if there was no room.
    pub(crate) fn answer(&self, trial: &Packed) -> Result<Option<Vec<u8>>, Error> {
        let read = |length| self.bytes(trial.body + trial.log, length);
        trial.answer.map(read).transpose().map_err(|cause| Error::in_file(&self.path, cause))
    }

    fn read(
        file: File,
        path: &Path,
        rename: impl Fn(TrialRecord) -> Option<TrialRecord>,
    ) -> io::Result<Self> {
        let size = file.metadata()?.len();
        let mut text = BufReader::with_capacity(2048, file.try_clone()?);
        let mut pack = Self { file, path: path.into(), tasks: BTreeMap::new(), length: 0 };
        while let Ok(Some(line)) = read_line(&mut text, MOST_HEAD_BYTES) {
            let Ok(Head { mut trial, log, answer }) = serde_json::from_slice(&line) else { break };
            trial.apply_goal();
            let (start, body) = (pack.length, pack.length + line.len() as u64);
            let packed = Packed { trial, start, body, log, answer };
            if packed.end() > size.min(MOST_BYTES_A_RUN) || !line.ends_with(b"\n") {
                break;
            }
            text.seek_relative((packed.end() - body) as i64)?;
            pack.length = packed.end();
            if let Some(trial) = rename(packed.trial) {
                pack.list(Packed { trial, ..packed });
            }
        }
        Ok(pack)
    }

    fn list(&mut self, packed: Packed) {
        let roles = self.tasks.entry(packed.trial.task.clone()).or_default();
        roles.insert(Role::of(&packed.trial), packed);
    }

    fn bytes(&self, from: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        self.file.read_exact_at(&mut bytes, from).map(|()| bytes)
    }

    fn wants(&self, trial: &TrialRecord) -> bool {
        let role = Role::of(trial);
        let Some(old) = self.tasks.get(&trial.task).and_then(|it| it.get(&role)) else {
            return true;
        };
        let scores = trial.own.as_ref().zip(old.trial.own.as_ref());
        old.trial.digest != trial.digest
            || scores.is_some_and(|(new, old)| new.against(old) == Ranking::Better)
    }

    /// Drops the records whose place was taken, if that frees enough to pay for the copy.
    fn compact(&mut self) -> io::Result<()> {
        let listed = || self.tasks.values().flat_map(BTreeMap::values);
        if listed().map(|it| it.end() - it.start).sum::<u64>() > self.length / 4 * 3 {
            return Ok(());
        }
        let (draft, mut length) = (Draft::new(folder_of(&self.path))?, 0);
        for packed in listed() {
            let record = self.bytes(packed.start, packed.end() - packed.start)?;
            draft.file().write_all_at(&record, length)?;
            length += record.len() as u64;
        }
        draft.rename_to(&self.path)?;
        Self::to_append_to(&self.path).map(|pack| *self = pack)
    }

    fn to_append_to(path: &Path) -> io::Result<Self> {
        let open =
            || File::options().read(true).write(true).create(true).truncate(false).open(path);
        let pack = Self::read(with_folder(path, open)?, path, Some)?;
        pack.file.set_len(pack.length).map(|()| pack)
    }
}

/// Writes the pack of the run in progress. It makes no file until there is something to keep.
pub(crate) struct PackWriter {
    path: PathBuf,
    pack: Option<Pack>,
    room: u64,
}

impl PackWriter {
    pub(crate) fn beside(journal: &Path) -> Self {
        Self { path: pack_beside(journal), pack: None, room: MOST_BYTES_A_RUN }
    }

    /// Keeps the trial, unless a better one of its role is kept. Short of room, the answer goes first.
    pub(crate) fn offer(
        &mut self,
        trial: &TrialRecord,
        log: &[u8],
        answer: Option<&[u8]>,
    ) -> Result<(), Error> {
        self.append(trial, log, answer).map_err(|cause| {
            Error::in_file(&self.path, cause)
                .with("`runner log` will lack some of this run's trials")
        })
    }

    fn append(&mut self, trial: &TrialRecord, log: &[u8], answer: Option<&[u8]>) -> io::Result<()> {
        let pack = match &mut self.pack {
            Some(pack) => pack,
            None => {
                make_room_for(&self.path);
                self.pack.insert(Pack::to_append_to(&self.path)?)
            }
        };
        if !pack.wants(trial) {
            return Ok(());
        }
        for kept in [answer, None] {
            let lengths = (log.len() as u64, kept.map(|it| it.len() as u64));
            let head = Head { trial: trial.clone(), log: lengths.0, answer: lengths.1 };
            let line = serde_json::to_string(&head)? + "\n";
            let record = [line.as_bytes(), log, kept.unwrap_or_default()].concat();
            let fits = |pack: &Pack| pack.length + record.len() as u64 <= self.room;
            if !fits(pack) {
                pack.compact()?;
            }
            if !fits(pack) {
                continue;
            }
            let (start, Head { trial, log, answer: length }) = (pack.length, head);
            pack.file
                .write_all_at(&record, start)
                .inspect_err(|_| drop(pack.file.set_len(start)))?;
            pack.length += record.len() as u64;
            pack.list(Packed {
                trial,
                start,
                body: start + line.len() as u64,
                log,
                answer: length,
            });
            if kept.is_some() == answer.is_some() {
                return Ok(());
            }
            break;
        }
        Err(io::Error::other(format!("it has reached the limit of {} MiB", self.room >> 20)))
    }
}

fn pack_beside(journal: &Path) -> PathBuf {
    let name = journal.file_name().unwrap_or_default();
    folder_of(journal).with_file_name("packs").join(name).with_extension("pack")
}

/// Removes the oldest packs, so that the new one fits the limits at its largest.
fn make_room_for(new: &Path) {
    let folder = folder_of(new);
    super::disk::sweep_drafts(folder);
    let packs = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let (path, file) = (entry.path(), entry.metadata().ok()?);
        let is_pack = path.extension().is_some_and(|it| it == "pack") && path != new;
        is_pack.then_some((file.modified().ok()?, file.len(), path))
    });
    let mut packs: Vec<_> = packs.collect();
    packs.sort();
    let mut bytes = MOST_BYTES_A_RUN;
    for (count, (_, length, path)) in (2..).zip(packs.iter().rev()) {
        bytes += length;
        let journal = folder.with_file_name("runs").join(path.file_name().unwrap_or_default());
        if (count > RUNS_WITH_PACKS || bytes > MOST_BYTES_IN_ALL)
            && !is_held(&journal.with_extension("jsonl"))
        {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::Score;

    fn trial(task: &str, cost: Option<u64>) -> TrialRecord {
        TrialRecord { task: task.into(), own: cost.map(Score::Cost), ..TrialRecord::default() }
    }

    fn logs(path: &Path, task: &str) -> Vec<String> {
        let pack = Pack::read(File::open(path).unwrap(), path, Some).unwrap();
        pack.trials(task).map(|it| String::from_utf8(pack.log(it).unwrap()).unwrap()).collect()
    }

    #[test]
    fn a_pack_cut_at_any_byte_gives_its_whole_records_and_can_be_continued() {
        let folder = tempfile::tempdir().unwrap();
        let journal = folder.path().join("runs/a.jsonl");
        let mut writer = PackWriter::beside(&journal);
        writer.offer(&trial("t", Some(9)), b"one", Some(b"9\n")).unwrap();
        let first = fs::read(&writer.path).unwrap().len();
        writer.offer(&trial("t", Some(7)), b"two", Some(b"7\n")).unwrap();
        let whole = fs::read(&writer.path).unwrap();
        for length in 0..whole.len() {
            fs::write(&writer.path, &whole[..length]).unwrap();
            let mut expected = Vec::from_iter((length >= first).then_some("one"));
            assert_eq!(logs(&writer.path, "t"), expected, "cut at {length}");
            PackWriter::beside(&journal).offer(&trial("t", None), b"crash", None).unwrap();
            expected.push("crash");
            assert_eq!(logs(&writer.path, "t"), expected, "cut at {length}");
        }
    }

    #[test]
    fn endless_gains_stay_within_the_room_and_the_best_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = PackWriter::beside(&folder.path().join("runs/a.jsonl"));
        writer.room = 5000;
        writer.offer(&trial("other", Some(1)), b"other", None).unwrap();
        for cost in (100..300).rev().chain([500]) {
            let log = cost.to_string();
            writer.offer(&trial("t", Some(cost)), log.as_bytes(), Some(&[b'x'; 300])).unwrap();
            assert!(fs::metadata(&writer.path).unwrap().len() <= writer.room);
        }
        assert!(writer.offer(&trial("huge", Some(1)), b"its log", Some(&[0; 5000])).is_err());
        for (task, log) in [("t", "100"), ("other", "other"), ("huge", "its log")] {
            assert_eq!(logs(&writer.path, task), [log]);
        }
    }
}
