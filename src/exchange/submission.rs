//! Writes the contest's zip: each task's best valid answer and its `.buy` file, with no folders.
//!
//! Answers are judged and packed a few megabytes at a time, so memory does not grow with them.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

use crate::base::{Error, folded, folder_of, spelled};
use crate::solve::Score;
use crate::store::Judge;
use crate::tasks::{Folder, KeptState, OutputFile, StoredAnswer, TaskFile};

/// The most bytes of answers that are in memory at once, unless a single one is larger.
const BATCH_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Packed,
    Missing,
    Invalid,
    Error,
}

/// What the archive holds for one task.
#[derive(Serialize)]
#[serde(tag = "type", rename = "task")]
pub(crate) struct Item {
    pub(crate) task: String,
    pub(crate) status: Status,
    /// None for a packed answer whose score is not on record.
    pub(crate) score: Option<Score>,
    pub(crate) reason: Option<String>,
    /// Whether it comes from the store's archive or another file, because the task's `.sol` is
    /// worse.
    #[serde(skip)]
    pub(crate) is_from_archive: bool,
}

pub(crate) type Member = (String, Arc<[u8]>);

/// Writes the archive whole or not at all, and returns an item for each task. The same answers
/// always give the same bytes. Without any valid answer, nothing is written.
pub(crate) fn write(folder: &Folder, path: &Path) -> Result<Vec<Item>, Error> {
    fs::create_dir_all(folder_of(path)).map_err(|it| Error::in_file(path, it).before_start())?;
    let inputs: Vec<_> = folder.tasks.iter().map(|task| task.path.as_path()).collect();
    let mut items = Vec::new();
    let mut is_empty = false;
    let written = OutputFile::claim(path, &folder.kinds, &inputs)?.write_with(|file| {
        items = pack(folder, file)?;
        is_empty = items.iter().all(|item| item.status != Status::Packed);
        if is_empty { Err(io::ErrorKind::InvalidData.into()) } else { Ok(()) }
    });
    items.sort_by(|one, other| one.task.cmp(&other.task));
    if is_empty { Ok(items) } else { written.map(|()| items) }
}

fn pack(folder: &Folder, file: &mut File) -> io::Result<Vec<Item>> {
    let options = SimpleFileOptions::DEFAULT.last_modified_time(DateTime::DEFAULT);
    let mut tasks: Vec<_> = folder.tasks.iter().collect();
    tasks.sort_by_cached_key(|task| folded(&member_name(task)));
    let (mut zip, mut items, mut owners) = (ZipWriter::new(file), Vec::new(), HashMap::new());
    let mut rest = &tasks[..];
    while !rest.is_empty() {
        let batch = rest.split_off(..batch_length(rest)).expect("a batch is part of the rest");
        for (item, members) in batch.par_iter().map(|task| judge(task)).collect::<Vec<_>>() {
            for (name, content) in members {
                if let Some(other) = owners.insert(folded(&name), item.task.clone()) {
                    let cause = format!("{other} and {} would both be packed as {name}", item.task);
                    return Err(io::Error::other(
                        Error::cannot_start(cause).with("choose one with --only"),
                    ));
                }
                zip.start_file(name, options.unix_permissions(0o644))?;
                zip.write_all(&content)?;
            }
            items.push(item);
        }
    }
    zip.finish()?;
    Ok(items)
}

/// How many of `tasks` go into the next batch; at least 1.
fn batch_length(tasks: &[&TaskFile]) -> usize {
    let mut bytes = 0;
    let fits = |task: &&&TaskFile| {
        bytes += fs::metadata(task.slot.path()).map_or(0, |file| file.len());
        bytes <= BATCH_BYTES
    };
    tasks.iter().take(256).take_while(fits).count().max(1)
}

/// A task's best answer and its variant, under their names in the contest.
pub(crate) fn judge(file: &TaskFile) -> (Item, Vec<Member>) {
    let StoredAnswer { state, task, entry, unscored, reason } = StoredAnswer::of(file);
    let (score, bytes) = entry.map(|entry| (entry.score, entry.bytes)).unzip();
    let (bytes, mut members) = (bytes.or(unscored), Vec::new());
    let status = match state {
        _ if bytes.is_some() => Status::Packed,
        KeptState::Missing => Status::Missing,
        KeptState::Invalid => Status::Invalid,
        _ => Status::Error,
    };
    let mut is_from_archive = false;
    if let Some((task, bytes)) = task.zip(bytes) {
        let slot = file.chosen.as_ref().map_or(&file.slot, |chosen| &chosen.slot);
        let in_file = slot.read().ok().flatten().map(|it| task.cleaned(it.into()));
        is_from_archive = in_file.as_ref() != Some(&bytes);
        if !task.variant.is_empty() {
            let name = file_name(&file.slot.path().with_extension("buy"));
            members.push((name, task.variant.as_bytes().into()));
        }
        members.push((member_name(file), bytes));
    }
    (Item { task: file.name.clone(), status, score, reason, is_from_archive }, members)
}

fn member_name(file: &TaskFile) -> String {
    file.submitted_name().unwrap_or_else(|| file_name(file.slot.path()))
}

fn file_name(path: &Path) -> String {
    spelled(path.file_name().unwrap_or_default().as_encoded_bytes())
}
