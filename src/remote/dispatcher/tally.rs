//! Counts each host's trials, and finds a host on which programs do not start.

use std::collections::BTreeMap;

use crate::store::HostStatus;
use crate::trial::TrialResult;

/// A host is faulty after this many trials in a row could not start on it, provided that they start
/// on another host.
const MOST_FAILED_STARTS: usize = 3;

#[derive(Default)]
pub(super) struct HostTally(BTreeMap<String, Counts>);

#[derive(Default)]
struct Counts {
    trials: usize,
    /// The causes since the last trial that did start.
    failed_starts: Vec<String>,
    is_excluded: bool,
}

impl HostTally {
    pub(super) fn add(&mut self, host: &str, result: &TrialResult) {
        let counts = self.0.entry(host.into()).or_default();
        counts.trials += 1;
        match result.failure.as_ref().filter(|_| result.could_not_start) {
            Some(_) if counts.failed_starts.len() == MOST_FAILED_STARTS => {}
            Some(cause) => counts.failed_starts.push(cause.clone()),
            None => counts.failed_starts.clear(),
        }
    }

    /// Each faulty host is given once, with the cause.
    pub(super) fn take_faulty(&mut self) -> Option<(String, String)> {
        let is_sound = |it: &Counts| it.failed_starts.is_empty() && !it.is_excluded;
        self.0.values().find(|it| is_sound(it))?;
        let is_faulty =
            |it: &Counts| it.failed_starts.len() == MOST_FAILED_STARTS && !it.is_excluded;
        let (host, counts) = self.0.iter_mut().find(|(_, it)| is_faulty(it))?;
        counts.is_excluded = true;
        Some((host.clone(), counts.failed_starts[0].clone()))
    }

    /// The `known` hosts and then the others. `running` has a host's name for each trial on it.
    pub(super) fn statuses<'a>(
        &'a self,
        mut known: Vec<HostStatus>,
        running: impl Iterator<Item = &'a str>,
    ) -> Vec<HostStatus> {
        let mut counts: BTreeMap<_, _> =
            self.0.iter().map(|(name, it)| (name.as_str(), (0, it.trials))).collect();
        running.for_each(|name| counts.entry(name).or_default().0 += 1);
        for host in &mut known {
            (host.running, host.trials) = counts.remove(host.name.as_str()).unwrap_or_default();
        }
        let other = |(name, (running, trials)): (&str, _)| HostStatus {
            name: name.into(),
            running,
            trials,
            ..HostStatus::default()
        };
        known.into_iter().chain(counts.into_iter().map(other)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_faulty_only_if_programs_start_on_another() {
        let (mut tally, failure) = (HostTally::default(), Some("no python3".to_owned()));
        let failed = TrialResult { failure, could_not_start: true, ..TrialResult::default() };
        (0..5).for_each(|_| tally.add("bad", &failed));
        assert_eq!(tally.take_faulty(), None);
        tally.add("good", &TrialResult::default());
        assert_eq!(tally.take_faulty(), Some(("bad".into(), "no python3".into())));
        assert_eq!(tally.take_faulty(), None);
    }
}
