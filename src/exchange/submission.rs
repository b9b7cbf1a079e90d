//! The contest's archive: each valid kept answer and its purchases, with no folders.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipArchive, ZipWriter};

use crate::base::{Error, folded, spelled};
use crate::solve::Score;
use crate::store::folder_of;
use crate::tasks::{Folder, KeptState, OpenTask, Output, Product, StoredAnswer, TaskFile};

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
    pub(crate) score: Option<Score>,
    pub(crate) reason: Option<String>,
    #[serde(skip)]
    members: Vec<(String, Arc<[u8]>)>,
}

/// Replays every kept answer.
pub(crate) fn gather(folder: &Folder) -> Vec<Item> {
    folder.map(item)
}

fn item(file: &TaskFile) -> Item {
    let left_out = |status, reason| Item {
        task: file.name.clone(),
        status,
        score: None,
        reason,
        members: Vec::new(),
    };
    match StoredAnswer::of(file) {
        StoredAnswer { entry: Some(entry), task: Some(OpenTask { purchases, .. }), .. } => {
            let name =
                |path: &Path| spelled(path.file_name().unwrap_or_default().as_encoded_bytes());
            let mut members = vec![(
                file.submitted_name().unwrap_or_else(|| name(file.slot.path())),
                entry.bytes,
            )];
            if !purchases.is_empty() {
                members.push((
                    name(&file.slot.path().with_extension("buy")),
                    purchases.as_bytes().into(),
                ));
            }
            Item { score: Some(entry.score), members, ..left_out(Status::Packed, None) }
        }
        StoredAnswer { state: KeptState::Missing, .. } => left_out(Status::Missing, None),
        StoredAnswer { state: KeptState::Invalid, reason, .. } => left_out(Status::Invalid, reason),
        StoredAnswer { reason, .. } => left_out(Status::Error, reason),
    }
}

/// Writes the archive whole or not at all. The same answers always give the same bytes.
pub(crate) fn write(items: &[Item], output: &Output) -> Result<(), Error> {
    let mut members = BTreeMap::new();
    for item in items {
        for (name, content) in &item.members {
            if let Some((other, _, _)) = members.insert(folded(name), (item, name, content)) {
                let (one, other) = (&other.task, &item.task);
                return Err(Error::cannot_start(format_args!(
                    "{one} and {other} would both be packed as {name}; choose one with --only"
                )));
            }
        }
    }
    let pack = || {
        let options = SimpleFileOptions::DEFAULT.last_modified_time(DateTime::DEFAULT);
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (_, name, content) in members.values() {
            zip.start_file(name, options.unix_permissions(0o644))?;
            zip.write_all(content)?;
        }
        io::Result::Ok(zip.finish()?.into_inner())
    };
    output.write(&pack().map_err(Error::failed)?)
}

/// Makes the archive's folder, and fails now if the archive could not or must not be written.
pub(crate) fn claim(path: &Path) -> Result<Output<'static>, Error> {
    fs::create_dir_all(folder_of(path)).map_err(|it| Error::in_file(path, it).before_start())?;
    Output::claim(path, Product { name: "a zip that runner made", is_expendable: &is_own }, &[])
}

/// Other programs give their members a real date.
fn is_own(bytes: &[u8]) -> bool {
    ZipArchive::new(Cursor::new(bytes)).is_ok_and(|mut zip| {
        (0..zip.len()).all(|index| {
            zip.by_index_raw(index).is_ok_and(|member| {
                member.last_modified() == Some(DateTime::DEFAULT)
                    && member.unix_mode() == Some(0o100_644)
            })
        })
    })
}
