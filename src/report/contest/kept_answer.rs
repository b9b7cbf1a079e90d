//! What the pages show of one task and its kept answer, cached until one of their files changes.
//!
//! The files' stamps are taken before they are read, so an edit during the reading is noticed
//! later.

use jiff::Timestamp;

use crate::base::{Digest, Error, Stamp};
use crate::report::side::Side;
use crate::results::{Holders, Observation, Scoreboard, SideResult, Task};
use crate::solve::Score;
use crate::store::{Judge, Slot};
use crate::tasks::{Features, KeptState, StoredAnswer, TaskFile, variant};

pub(crate) struct KeptAnswer {
    stamps: Vec<Option<Stamp>>,
    pub(crate) state: KeptState,
    pub(crate) score: Option<Score>,
    /// The digest of the answer's file, valid or not.
    pub(crate) answer: Option<Digest>,
    /// Why it is invalid, or what is wrong with the task.
    pub(crate) reason: Option<String>,
    /// The width and height of a built-in kind's board.
    pub(crate) size: Option<(usize, usize)>,
    /// The purchases that it is shown with: the user's, or those of a purse.
    pub(crate) purchases: String,
    /// The task with the user's purchases, and its digest; None if it is malformed.
    pub(super) task: Option<Task>,
    pub(crate) digest: Option<Digest>,
    pub(crate) features: Features,
    /// A digest of everything that a picture depends on, except the answer.
    pub(crate) version: Digest,
    pub(super) judge: Option<Digest>,
    /// As [`Store::withdrawn`](crate::store::Store::withdrawn) gives them.
    pub(super) withdrawn: Vec<(Timestamp, Score)>,
    /// If a purse has bought something: the name and digest under which runs record that variant.
    pub(super) bought: Option<(String, Digest)>,
    /// As [`Holders::read`] gives it.
    pub(crate) holder: (Option<String>, Option<Digest>),
    /// What the side of `--against` has.
    pub(crate) rival: Option<SideResult>,
    /// What is wrong with its answers for other purchases than the user's.
    pub(crate) faults_with_purchases: Vec<Error>,
}

impl KeptAnswer {
    pub(super) fn read(file: &TaskFile, scoreboard: &Scoreboard, against: Option<&Side>) -> Self {
        // Taken first, so that a file that changes meanwhile is read again.
        let stamps = stamps(file);
        let StoredAnswer { state, task: shown, entry, reason, .. } = StoredAnswer::of(file);
        let (shown, score) = (shown.as_ref(), entry.map(|entry| entry.score));
        let (task, features) = match shown.filter(|task| task.has_users_variant()) {
            Some(open) => Some((scoreboard.task(file, open, score.clone()), open.features())),
            None => scoreboard.open(file).ok().map(|(task, open)| (task, open.features())),
        }
        .unzip();
        let version =
            shown.map(|it| format!("{}{}", it.digest(), it.version())).unwrap_or_default();
        let picture = file.kind.settings().picture.as_ref();
        let picture = picture.map(|it| it.file.as_os_str().as_encoded_bytes());
        Self {
            stamps,
            state,
            score,
            answer: Self::slot(file).read().ok().flatten().map(|bytes| Digest::of([&bytes[..]])),
            reason,
            size: shown.and_then(|task| Some(task.puzzle()?.size())),
            purchases: shown.map(|task| task.variant.clone()).unwrap_or_default(),
            digest: task.as_ref().and_then(|task| task.digest.parse().ok()),
            task,
            features: features.unwrap_or_default(),
            version: Digest::of([version.as_bytes(), picture.unwrap_or_default()]),
            judge: shown.map(|task| Observation::judge_named(&task.version())),
            withdrawn: (shown.filter(|task| task.has_users_variant()))
                .map(|task| file.store.withdrawn(&file.slot, task))
                .unwrap_or_default(),
            bought: (shown.filter(|task| !task.has_users_variant()))
                .map(|task| (file.name_with(Some(&task.variant)), task.digest())),
            holder: Holders::read(file),
            rival: against.zip(shown).map(|(side, task)| side.result(file, task)),
            faults_with_purchases: (shown.filter(|_| file.kind.has_variants()))
                .map(|task| crate::coins::kept_offers(file, task, false).1)
                .unwrap_or_default(),
        }
    }

    /// The slot of the answer that the pages show.
    pub(crate) fn slot(file: &TaskFile) -> &Slot {
        file.chosen.as_ref().map_or(&file.slot, |chosen| &chosen.slot)
    }

    pub(super) fn is_current(&self, file: &TaskFile) -> bool {
        self.stamps == stamps(file)
    }
}

fn stamps(file: &TaskFile) -> Vec<Option<Stamp>> {
    let mut stamps = vec![Stamp::of(&file.path), Stamp::of(KeptAnswer::slot(file).path())];
    if file.kind.has_variants() {
        let others = variant::slots_beside(&file.slot).unwrap_or_default();
        let slots = others.iter().map(|(_, slot)| slot).chain([&file.slot]);
        stamps.extend(slots.map(|slot| Stamp::of(slot.path())));
        stamps
            .extend([&file.path, file.slot.path()].map(|it| Stamp::of(&it.with_extension("buy"))));
    }
    stamps
}
