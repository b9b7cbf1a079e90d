//! Connects a command to its other machines, and saves the answers that a killed command's jobs
//! have left in the spool.

use std::sync::Arc;

use super::clock::NightEnd;
use super::options::Options;
use super::solvers::Solvers;
use super::state::{Event, Monitor};
use crate::base::Error;
use crate::remote::{self, Contents, RemoteExecutor, RemoteMessage};
use crate::solve::Cancel;
use crate::tasks::{Folder, Selection};

/// Makes the other machines ready. None if the trials run on this machine.
pub(super) fn connect(
    options: &Options,
    (folder, solvers): (&Folder, &Solvers),
    monitor: &Monitor,
) -> Result<Option<RemoteExecutor>, Error> {
    let Some(remote) = options.remote.as_ref().filter(|_| !folder.tasks.is_empty()) else {
        return Ok(None);
    };
    if remote.builds && options.rerun.as_ref().is_some_and(|it| it.start.sources.is_none()) {
        return Err(Error::cannot_start(
            "--remote-build: the run to race against has no sources to build; list them in the key `sources`",
        ));
    }
    let (programs, memory_budget) = (solvers.programs(), options.effort.memory_budget);
    let (contents, monitor) = (Contents { folder, programs, memory_budget }, monitor.clone());
    let tell = Arc::new(move |message| match message {
        RemoteMessage::Hosts(hosts) => monitor.apply(Event::Hosts(hosts)),
        RemoteMessage::Warning(warning) => monitor.apply(Event::Warning(warning)),
    });
    let (say, night) =
        (|text: &str| options.build.tell.iter().for_each(|it| it(text)), options.night);
    let night = move || night.map(NightEnd::remaining);
    remote::connect((remote, &contents), (&options.build.cancel, &say), night, tell).map(Some)
}

pub(super) fn recover_answers(folder: &Folder) {
    let count = remote::recover(folder);
    if count > 0 {
        folder.store.warn(Error::failed(format_args!(
            "better answers from jobs that were cut off have been saved: {count}"
        )));
    }
}

/// Finds the tasks for a command that only reads. If a killed run has left answers from other
/// machines, they are saved first.
pub(crate) fn find_after_recovery(selection: &Selection, warn: fn(Error)) -> Result<Folder, Error> {
    let folder = Folder::find(selection)?;
    if !remote::has_leftovers(&folder) {
        return Ok(folder);
    }
    folder.store.allow_writing(Cancel::default(), warn);
    recover_answers(&folder);
    drop(folder);
    Folder::find(selection)
}
