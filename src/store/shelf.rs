//! The slots for other purchases than the user's own.
//!
//! The best answer to `a.desc` with two clones is `bought/CC/a.sol`, with its `bought/CC/a.buy`.
//! Both are plain files outside `.runner`, and the slot is as safe as any other.

use std::fs;
use std::path::Path;

use super::disk;
use super::entry::{Entry, Judge};
use super::files::read_if_present;
use super::slot::Slot;
use super::writer::{Offered, Writer, cannot_save};
use crate::base::{Error, decode};

const SHELVES: &str = "bought";
const NOTHING: &str = "none";
/// Longer purchases are named by counts, as in `B2C400`.
const MOST_SPELLED_OUT: usize = 12;

impl Slot {
    /// The slot of the same task for these purchases, given as sorted letters.
    pub(crate) fn shelf(&self, purchases: &str) -> Slot {
        let counted = |run: &[u8]| format!("{}{}", char::from(run[0]), run.len());
        let name = match purchases.len() {
            0 => NOTHING.into(),
            1..=MOST_SPELLED_OUT => purchases.into(),
            _ => purchases.as_bytes().chunk_by(u8::eq).map(counted).collect::<String>(),
        };
        let file = self.path().file_name().unwrap_or_default();
        Slot::new(self.path().with_file_name(SHELVES).join(name).join(file))
    }

    /// The shelves that hold an answer to this task, each with the text of its `.buy` file.
    pub(crate) fn shelves(&self) -> Result<Vec<(String, Slot)>, Error> {
        let folders = fs::read_dir(self.path().with_file_name(SHELVES)).into_iter().flatten();
        let file = self.path().file_name().unwrap_or_default();
        let mut paths: Vec<_> = folders.flatten().map(|folder| folder.path().join(file)).collect();
        paths.retain(|path| path.is_file());
        paths.sort();
        let with_purchases = |path: std::path::PathBuf| {
            let purchases = read_if_present(&path.with_extension("buy"))?.unwrap_or_default();
            Ok((decode(&purchases), Slot::new(path)))
        };
        paths.into_iter().map(with_purchases).collect()
    }
}

impl Writer {
    /// Offers an answer to the shelf of `slot` for these purchases, which are the judge's.
    pub(crate) fn shelve(
        &self,
        slot: &Slot,
        purchases: &str,
        judge: &dyn Judge,
        new: &Entry,
    ) -> Result<Offered, Error> {
        let shelf = slot.shelf(purchases);
        // The purchases come first, so that no answer is ever there without them.
        let buy = shelf.path().with_extension("buy");
        if read_if_present(&buy)?.as_deref() != Some(purchases.as_bytes()) {
            let written = disk::write_whole(&buy, purchases.as_bytes());
            written.map_err(|cause| cannot_save(&shelf, cause))?;
        }
        self.offer(&shelf, judge, new)
    }
}

/// Whether the path of an answer is that of a shelf.
pub(crate) fn is_on_a_shelf(answer: &Path) -> bool {
    answer.ancestors().nth(2).is_some_and(|above| above.ends_with(SHELVES))
}
