//! Brings in the history of another store. Journals only grow, so they merge by copying.

use std::fs;
use std::path::Path;

use super::disk::write_whole;
use super::files::read_if_present;
use super::layout::journals_in;
use crate::base::Error;

/// Copies the journals of one answer folder to another. The list has an entry for each that was
/// new there, had grown, or could not be copied.
pub(crate) fn import_journals(from: &Path, to: &Path) -> Vec<Result<(), Error>> {
    let entries = fs::read_dir(journals_in(from)).into_iter().flatten().flatten();
    let journals = entries.filter(|entry| entry.path().extension().is_some_and(|it| it == "jsonl"));
    let copies =
        journals.map(|entry| copy(&entry.path(), &journals_in(to).join(entry.file_name())));
    copies.filter_map(Result::transpose).collect()
}

/// `None` if the copy would add nothing.
fn copy(from: &Path, to: &Path) -> Result<Option<()>, Error> {
    // Ours is read last: if both are one journal that is still growing, ours is not the shorter.
    let theirs = read_if_present(from)?.unwrap_or_default();
    let ours = read_if_present(to)?.unwrap_or_default();
    if ours.starts_with(&theirs) {
        return Ok(None);
    }
    if !theirs.starts_with(&ours) {
        return Err(Error::in_file(
            from,
            format_args!("not copied: differs from {}", to.display()),
        ));
    }
    write_whole(to, &theirs).map(Some).map_err(|cause| Error::in_file(to, cause))
}
