//! `runner export best`: writes the kept answers under the names that the contest wants.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::zip;
use crate::base::{Error, folded, folder_of};
use crate::exchange::submission::{self, Item};
use crate::tasks::names::path_inside;
use crate::tasks::{Folder, OutputFile};

/// Returns an item for each task, and has warned of those that are left out. The answers keep their
/// tasks' subfolders.
pub(super) fn write(folder: &Folder, into: &Path) -> Result<Vec<Item>, Error> {
    folder.store.prefer_archive();
    let (mut items, mut owners) = (Vec::new(), HashMap::new());
    for file in &folder.tasks {
        let (item, members) = submission::judge(file);
        for (name, content) in members {
            let path = into.join(path_inside(file).with_file_name(name));
            if let Some(other) = owners.insert(folded(&path.to_string_lossy()), &file.name) {
                let cause = format!("it would hold the answers to both {other} and {}", file.name);
                return Err(Error::in_file(&path, cause).with("choose one with --only"));
            }
            fs::create_dir_all(folder_of(&path))
                .map_err(|it| Error::in_file(&path, it).before_start())?;
            if fs::read(&path).is_ok_and(|old| old == *content) {
                continue;
            }
            OutputFile::claim(&path, &folder.kinds, &[&file.path])?.write(&content)?;
        }
        items.push(item);
    }
    items.iter().for_each(zip::warn_of);
    Ok(items)
}
