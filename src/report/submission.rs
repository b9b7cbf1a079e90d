//! The contest's archive: each valid kept answer and its purchases, with no folders.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

use crate::base::{Error, folded, spelled};
use crate::batch::{Folder, TaskFile};
use crate::solve::Score;
use crate::store::{Kept, write_whole};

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
    match file.open().and_then(|task| Ok((file.slot.load(&task)?, task.purchases))) {
        Ok((Kept::Valid(entry), purchases)) => {
            let name =
                |path: &Path| spelled(path.file_name().unwrap_or_default().as_encoded_bytes());
            let mut members = vec![(name(file.slot.path()), entry.bytes)];
            if !purchases.is_empty() {
                members.push((
                    name(&file.slot.path().with_extension("buy")),
                    purchases.as_bytes().into(),
                ));
            }
            Item { score: Some(entry.score), members, ..left_out(Status::Packed, None) }
        }
        Ok((Kept::Missing, _)) => left_out(Status::Missing, None),
        Ok((Kept::Invalid(reason), _)) => left_out(Status::Invalid, Some(reason)),
        Err(error) => left_out(Status::Error, Some(error.to_string())),
    }
}

/// Writes the archive whole or not at all. The same answers always give the same bytes.
pub(crate) fn write(items: &[Item], output: &Path) -> Result<(), Error> {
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
    let write = || {
        refuse_other_file(output)?;
        let options = SimpleFileOptions::DEFAULT.last_modified_time(DateTime::DEFAULT);
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (_, name, content) in members.values() {
            zip.start_file(name, options.unix_permissions(0o644))?;
            zip.write_all(content)?;
        }
        write_whole(output, zip.finish()?.get_ref())
    };
    write().map_err(|cause| Error::in_file(output, cause).before_start())
}

/// A slip of the shell's completion must not overwrite a task or an answer.
fn refuse_other_file(output: &Path) -> io::Result<()> {
    let mut head = Vec::new();
    if output.is_file() {
        File::open(output)?.take(2).read_to_end(&mut head)?;
    }
    let is_named_zip = output.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip"));
    if output.exists() && !(output.is_file() && (is_named_zip || b"PK".starts_with(&head))) {
        return Err(io::Error::other("it exists and is not a zip, so it is left as it is"));
    }
    Ok(())
}
