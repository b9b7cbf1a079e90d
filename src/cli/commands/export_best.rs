//! `runner export best`: writes the kept answers under the names that the contest wants.
//!
//! It never replaces a file that holds a better answer, or writes two tasks' answers to one path.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::zip;
use crate::base::{Error, folded, folder_of, read_if_present};
use crate::cli::render::output;
use crate::exchange::submission::{self, Item};
use crate::solve::{Ranking, Score};
use crate::store::Judged;
use crate::tasks::names::path_inside;
use crate::tasks::{Folder, OutputFile, TaskFile};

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
            let old = read_if_present(&path).ok().flatten();
            if old.as_ref().is_some_and(|old| **old == *content) {
                continue;
            } else if let Some(score) = old.and_then(|old| better_score(file, &item, &old)) {
                let cause = format!("it scores {score}, which beats the kept answer, and stays");
                output::warn(Error::in_file(&path, cause).with("`runner merge` takes it in"));
                continue;
            }
            OutputFile::claim(&path, &folder.kinds, &[&file.path])?.write(&content)?;
        }
        items.push(item);
    }
    items.iter().for_each(zip::warn_of);
    Ok(items)
}

/// The score of a file that is about to be replaced, if it is a better answer than the `item`'s.
fn better_score(file: &TaskFile, item: &Item, bytes: &[u8]) -> Option<Score> {
    let (task, kept) = (file.open().ok()?, item.score.as_ref()?);
    let score = Judged::by(&task, bytes).entry()?.score.clone();
    (score.against(kept) == Ranking::Better).then_some(score)
}
