//! Caches the contest's data for the server. It is read again only when a page asks for it and
//! something has changed.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use crate::base::Error;
use crate::report::contest::{Contest, Request};
use crate::tasks::{Folder, Selection};

/// Checking every task's files is slow, so the pause before the next check is this many times as
/// long as the last one took.
const PAUSE_PER_SCAN: u32 = 300;

pub(super) struct Latest {
    selection: Selection,
    /// Held while the contest is read again. [`Latest::version`] does not take it, so polls never
    /// wait for a reading.
    reading: Mutex<()>,
    state: Mutex<State>,
}

#[derive(Clone)]
struct State {
    contest: Arc<Contest>,
    /// Increases by one each time that the contest is read.
    version: u64,
    is_outdated: bool,
    next_scan: Instant,
}

impl Latest {
    pub(super) fn read(
        selection: Selection,
        folder: Folder,
        request: Arc<Request>,
    ) -> Result<Self, Error> {
        folder.store.trust_judgements();
        let state = State::of(Contest::read(request, folder, None)?, 1);
        Ok(Self { selection, reading: Mutex::default(), state: state.into() })
    }

    /// The contest as it was last read, with its version.
    pub(super) fn known(&self) -> (Arc<Contest>, u64) {
        let state = self.state.lock();
        (state.contest.clone(), state.version)
    }

    /// The contest as it is now, with its version.
    pub(super) fn fresh(&self) -> Result<(Arc<Contest>, u64), Error> {
        let _reading = self.reading.lock();
        let State { contest, version, is_outdated, .. } = self.state.lock().clone();
        if !is_outdated && !contest.has_changed() && !contest.has_edits() {
            return Ok((contest, version));
        }
        let folder = Folder::find(&self.selection)?;
        folder.store.trust_judgements();
        let read = Contest::read(contest.request.clone(), folder, Some(&contest))?;
        let state = State::of(read, version + 1);
        *self.state.lock() = state.clone();
        Ok((state.contest, state.version))
    }

    /// The version that [`Latest::fresh`] would give. It is cheap enough to be asked every second.
    pub(super) fn version(&self) -> u64 {
        let state = &mut *self.state.lock();
        state.is_outdated = state.is_outdated || state.contest.has_changed();
        let began = Instant::now();
        if !state.is_outdated && began >= state.next_scan {
            state.is_outdated = state.contest.has_edits();
            state.next_scan = began + began.elapsed() * PAUSE_PER_SCAN;
        }
        state.version + u64::from(state.is_outdated)
    }
}

impl State {
    fn of(contest: Contest, version: u64) -> Self {
        Self { contest: contest.into(), version, is_outdated: false, next_scan: Instant::now() }
    }
}
