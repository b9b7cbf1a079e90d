//! A task's variant, and the slots that hold the answers to its other variants.
//!
//! A variant is a set of letters that changes what answers are valid: in ICFPC 2019, the boosters
//! that were bought. The user's own is in a `.buy` file. The best answer to `a.desc` with the
//! variant `CC` is `bought/CC/a.sol`, beside its `bought/CC/a.buy`.

use std::fs;
use std::path::{Path, PathBuf};

use super::layout::answer_name;
use crate::base::{Error, decode, read_if_present};
use crate::store::Slot;

const VARIANTS_FOLDER: &str = "bought";
const EMPTY_VARIANT: &str = "none";
/// A longer variant's folder is named by counts, as in `B2C400`.
const MOST_SPELLED_OUT: usize = 12;

/// A kept answer, with the smallest variant that makes it valid, and that variant's price.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Offer {
    pub(crate) purchases: String,
    pub(crate) price: u64,
    pub(crate) time: f64,
    pub(crate) slot: Slot,
}

/// The text of the `.buy` file beside the answer, or else beside the task.
pub(crate) fn of_task(task: &Path, answer: Option<&Path>) -> Result<String, Error> {
    let by_task = file_beside(task);
    let by_answer = answer.map_or(by_task.clone(), |answer| answer.with_extension("buy"));
    let read = |path| Ok(read_if_present(path)?.map(|bytes| decode(&bytes)));
    match (read(&by_answer)?, read(&by_task)?) {
        (Some(one), Some(other)) if sorted_letters(&one) != sorted_letters(&other) => {
            let cause = format!("differs from {}; remove one of them", by_task.display());
            Err(Error::in_file(&by_answer, cause))
        }
        (one, other) => Ok(one.or(other).unwrap_or_default()),
    }
}

/// Whether the user has fixed the task's variant with a file, even an empty one.
pub(crate) fn is_fixed(task: &Path, answer: &Path) -> bool {
    file_beside(task).exists() || answer.with_extension("buy").exists()
}

/// A variant in canonical form, so that equal variants are equal strings.
pub(crate) fn sorted_letters(variant: &str) -> String {
    let mut letters: Vec<_> = variant.chars().filter(|it| !it.is_whitespace()).collect();
    letters.sort_unstable();
    letters.into_iter().collect()
}

/// The path that the file `own` has for another variant, given as sorted letters.
pub(crate) fn path_for(own: &Path, variant: &str) -> PathBuf {
    let counted = |run: &[u8]| format!("{}{}", char::from(run[0]), run.len());
    let name = match variant.len() {
        0 => EMPTY_VARIANT.into(),
        1..=MOST_SPELLED_OUT => variant.into(),
        _ => variant.as_bytes().chunk_by(u8::eq).map(counted).collect::<String>(),
    };
    own.with_file_name(VARIANTS_FOLDER).join(name).join(own.file_name().unwrap_or_default())
}

/// The slots that hold an answer to another variant of the task, each with that variant.
pub(crate) fn slots_beside(own: &Slot) -> Result<Vec<(String, Slot)>, Error> {
    let folders = fs::read_dir(own.path().with_file_name(VARIANTS_FOLDER)).into_iter().flatten();
    let file = own.path().file_name().unwrap_or_default();
    let mut paths: Vec<_> = folders.flatten().map(|folder| folder.path().join(file)).collect();
    paths.retain(|path| path.is_file());
    paths.sort();
    let with_variant = |path: PathBuf| {
        let letters = read_if_present(&path.with_extension("buy"))?.unwrap_or_default();
        Ok((sorted_letters(&decode(&letters)), Slot::new(path)))
    };
    paths.into_iter().map(with_variant).collect()
}

/// Whether the path of an answer is that of another variant's slot.
pub(crate) fn is_variant_slot(answer: &Path) -> bool {
    answer.ancestors().nth(2).is_some_and(|above| above.ends_with(VARIANTS_FOLDER))
}

fn file_beside(task: &Path) -> PathBuf {
    task.with_file_name(answer_name(task.file_name().unwrap_or_default())).with_extension("buy")
}
