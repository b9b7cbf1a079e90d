//! What is wrong with each task's files now, and what went wrong in the last run to try it.

use serde::Serialize;

use crate::report::contest::{Contest, KeptAnswer};
use crate::tasks::{KeptState, TaskFile};

#[derive(Default, Serialize)]
pub(super) struct Failure {
    task: String,
    cause: String,
    /// None for what is wrong with the files as they are now.
    step: Option<usize>,
    repeat: Option<String>,
    log: Option<String>,
}

pub(super) fn all(contest: &Contest) -> Vec<Failure> {
    let unreadable = contest.folder.unreadable.iter().map(ToString::to_string);
    let mut all: Vec<_> = unreadable.map(|cause| Failure { cause, ..Failure::default() }).collect();
    for (place, (file, state)) in contest.folder.tasks.iter().zip(&contest.tasks).enumerate() {
        let failure = |cause, repeat| Failure {
            task: file.name.clone(),
            cause,
            repeat,
            ..Failure::default()
        };
        let to_see = || Some(command_to_see(file, &contest.request.flags));
        all.extend(fault(file, &state.kept).map(|cause| failure(cause, to_see())));
        all.extend(state.kept.faults_with_purchases.iter().map(|it| failure(it.to_string(), None)));
        // A malformed task gives the same error in every run, and a corrected one has a new digest.
        let visit = |step| Some((step, contest.visit(step, place)?.1));
        let mut visits = (0..contest.steps.len()).rev().filter_map(visit);
        let last = visits.find(|(_, it)| it.digest.is_some() && it.digest == state.kept.digest);
        all.extend(last.and_then(|(step, visit)| {
            let (cause, repeat, log) = visit.failure()?.clone();
            Some(Failure { step: Some(step), log, ..failure(cause, repeat) })
        }));
    }
    all
}

/// The malformed tasks, and the kept answers that are invalid.
pub(crate) fn faults(contest: &Contest) -> Vec<String> {
    let is_fault = |failure: &Failure| failure.step.is_none() && !failure.task.is_empty();
    all(contest).into_iter().filter(is_fault).map(|failure| failure.cause).collect()
}

fn fault(file: &TaskFile, kept: &KeptAnswer) -> Option<String> {
    let reason = kept.reason.as_ref()?;
    Some(match kept.state {
        KeptState::Error => reason.clone(),
        _ => format!("{}: {reason}", file.slot.path().display()),
    })
}

/// Judges one task's kept answer again, and changes nothing.
fn command_to_see(file: &TaskFile, flags: &[String]) -> String {
    let glob = globset::escape(&file.name).replace('\\', "\\\\");
    let only =
        ["--only".into(), format!("{}{glob}", if glob.starts_with('-') { "./" } else { "" })];
    format!("runner scores {}", shell_words::join(flags.iter().chain(&only)))
}
