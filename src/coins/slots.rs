//! Moves answers between the slots of a task's sets of purchases.
//!
//! A task's own slot holds the best answer for the user's purchases. When those change, what the
//! slot held goes to the slot for the purchases that it needs. An answer that needs fewer
//! purchases than a slot has may also fill that slot.

use super::letters::{fewest, is_among};
use crate::base::Error;
use crate::solve::price;
use crate::store::{Entry, Judge, Kept, Slot};
use crate::tasks::variant::{self, Offer, sorted_letters};
use crate::tasks::{OpenTask, TaskFile};

/// As [`TaskFile::settle`], and with the answers for fewer purchases. A command calls this before
/// it offers an answer.
pub(crate) fn settle(file: &TaskFile, task: &OpenTask) -> Result<Kept, Error> {
    if task.has_users_variant() {
        file.confirm_slot_is_its_own(task)?;
    }
    if !file.kind.has_variants() {
        return file.settle(task);
    }
    if task.has_users_variant() {
        copy_to_the_slot_it_needs(file, task)?;
    }
    let mut kept = file.settle(task)?;
    for (purchases, slot) in variant::slots_beside(&file.slot)? {
        if slot != file.slot_for(task) && is_among(&purchases, &task.variant) {
            file.store.settle(&slot, &task.with_variant(&purchases)?)?;
            kept = file.adopt(task, &slot, kept)?;
        }
    }
    Ok(kept)
}

/// Whether the answer is still valid with fewer purchases than `task` has.
pub(crate) fn leaves_a_purchase_unused(task: &OpenTask, answer: &Entry) -> bool {
    needed(task, &task.variant, &answer.bytes) != task.variant
}

/// The kept answers that beat every cheaper one, and the errors for any bad ones in `bought/`. A
/// task whose purchases the user has fixed has only the answer for those.
pub(crate) fn kept_offers(
    file: &TaskFile,
    task: &OpenTask,
    is_fixed: bool,
) -> (Vec<Offer>, Vec<Error>) {
    let (mut offers, mut faults) = (Vec::new(), Vec::new());
    // An error in the task's own slot is ignored here, since the caller reports it on reading the
    // slot.
    offers.extend(offer_in(file, &file.slot, task).ok().flatten());
    let others = if is_fixed { Ok(Vec::new()) } else { variant::slots_beside(&file.slot) };
    for (purchases, slot) in others.map_err(|error| faults.push(error)).unwrap_or_default() {
        let offer = task.with_variant(&purchases).and_then(|it| offer_in(file, &slot, &it));
        offers.extend(offer.map_err(|error| faults.push(error)).ok().flatten());
    }
    offers.sort_by(|a, b| a.price.cmp(&b.price).then(a.time.total_cmp(&b.time)));
    offers.dedup_by(|dearer, cheaper| dearer.time >= cheaper.time);
    (offers, faults)
}

fn offer_in(file: &TaskFile, slot: &Slot, task: &OpenTask) -> Result<Option<Offer>, Error> {
    let entry = match file.store.load(slot, task)? {
        Kept::Valid(entry) => entry,
        Kept::Missing | Kept::Unscored(_) => return Ok(None),
        Kept::Invalid(reason) => {
            return Err(Error::in_file(slot.path(), format_args!("invalid: {reason}")));
        }
    };
    let purchases = match task.has_users_variant() {
        true => task.variant.clone(),
        false => needed(task, &task.variant, &entry.bytes),
    };
    let (price, slot) = (price(file.kind.items(), &purchases), slot.clone());
    Ok(entry.score.value().map(|time| Offer { purchases, price, time, slot }))
}

fn copy_to_the_slot_it_needs(file: &TaskFile, task: &OpenTask) -> Result<(), Error> {
    let Some(answer) = file.slot.read()? else { return Ok(()) };
    let is_still_valid = task.check(&answer).is_ok();
    let enough = match is_still_valid {
        true => task.variant.clone(),
        false => sorted_letters(&file.kind.variant_enough_for(&answer)),
    };
    let needed = needed(task, &enough, &answer);
    if needed != task.variant
        && let Ok(bought) = task.with_variant(&needed)
        && let Ok(entry) = Entry::checked(&bought, &answer)
        && file.offer(&bought, entry)?.replaced
        && !is_still_valid
    {
        let slot = file.slot_for(&bought);
        let text = format!("the answer for other purchases is kept in {}", slot.path().display());
        file.store.warn(Error::in_file(file.slot.path(), text));
    }
    Ok(())
}

/// The fewest of the purchases `enough` with which the answer is valid.
fn needed(task: &OpenTask, enough: &str, answer: &[u8]) -> String {
    fewest(enough, |letters| task.with_variant(letters).is_ok_and(|it| it.check(answer).is_ok()))
}
