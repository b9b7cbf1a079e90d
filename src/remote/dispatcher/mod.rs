//! Packs waiting trials into jobs for the free slots, and follows each job to its end.
//!
//! A group of trials is in exactly one place: waiting here, in one open job, or answered. When a
//! job is lost, its unanswered groups wait again, and its inbox is no longer read. So no trial can
//! count twice.

mod open_job;
mod pending;
mod tally;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::mem;
use std::sync::atomic::{AtomicIsize, Ordering};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};

use self::open_job::{Ending, FollowedJob};
use self::pending::PendingGroup;
use self::tally::HostTally;
use super::bundle::BundledTasks;
use super::engine::{Engine, OpenJob};
use super::executor::{Group, MessageSink, NightClock, RemoteMessage};
use super::heartbeat::LONGEST_SILENCE;
use super::messages::{Job, TrialNumber};
use super::packing::{Pace, TrialSort};
use super::spool::Spool;
use crate::base::Error;
use crate::solve::Cancel;
use crate::store::HostStatus;

/// The pause between two reads of the inbox: at least this long, and at least this many times as
/// long as a read takes.
const POLL: (Duration, u32) = (Duration::from_millis(15), 3);
/// A job that is not full waits for more trials: until none has arrived for the first duration, but
/// no longer than the second.
const LINGER: (Duration, Duration) = (Duration::from_millis(80), Duration::from_millis(400));
/// How often a group may be lost while it runs before it counts as failed.
const MOST_LOSSES: u32 = 3;
/// Once they are stopped, jobs have this long to report, besides the solvers' `grace_seconds`.
const STOP_TIMEOUT: Duration = Duration::from_secs(10);

/// What a dispatcher is given.
pub(super) struct Setup {
    pub(super) engine: Box<dyn Engine>,
    pub(super) spool: Spool,
    pub(super) bundled: BundledTasks,
    pub(super) most_slots: usize,
    pub(super) longest_grace: Duration,
    pub(super) night: NightClock,
    pub(super) tell: MessageSink,
}

pub(super) struct Dispatcher {
    setup: Setup,
    pace: Pace,
    waiting: VecDeque<PendingGroup>,
    open: BTreeMap<String, FollowedJob>,
    /// How many slots were free at the last poll.
    free: usize,
    next_number: TrialNumber,
    /// These three describe the latest group: when it came, its trials' sort and limit, and how
    /// many more trials the planner had ready.
    arrived: Instant,
    latest: Option<(TrialSort, Duration)>,
    ahead: Option<usize>,
    stop: Cancel,
    stopped: Option<Instant>,
    tally: HostTally,
    /// The hosts' statuses as they were last reported.
    told: Vec<HostStatus>,
}

impl Dispatcher {
    pub(super) fn new(setup: Setup) -> Self {
        Self {
            pace: Pace::new(setup.engine.start_up()),
            setup,
            waiting: VecDeque::new(),
            open: BTreeMap::new(),
            free: 0,
            next_number: 0,
            arrived: Instant::now(),
            latest: None,
            ahead: None,
            stop: Cancel::default(),
            stopped: None,
            tally: HostTally::default(),
            told: Vec::new(),
        }
    }

    /// Runs until the channel closes. `room` gets the number of trials that the free slots want.
    pub(super) fn run(mut self, groups: &Receiver<Group>, room: &AtomicIsize) {
        loop {
            let began = Instant::now();
            self.follow_jobs();
            self.tell_hosts();
            let next_poll = Instant::now() + POLL.0.max(began.elapsed() * POLL.1);
            self.free = self.free_slots();
            loop {
                groups.try_iter().for_each(|group| self.receive(group));
                let waiting = self.waiting_trials();
                room.store(self.wanted(waiting) as isize - waiting as isize, Ordering::Relaxed);
                match groups.recv_deadline(next_poll) {
                    Ok(group) => self.receive(group),
                    Err(RecvTimeoutError::Timeout) => break,
                    Err(RecvTimeoutError::Disconnected) => return self.close(),
                }
                if Instant::now() >= next_poll {
                    break;
                }
            }
            match (self.stop.is_cancelled(), self.setup.engine.slots()) {
                (true, _) => self.begin_shutdown(),
                (false, Ok(_)) => self.submit(),
                (false, Err(cause)) => self.refuse_waiting(&cause),
            }
        }
    }

    fn receive(&mut self, group: Group) {
        let Group { trials, ahead, stop } = group;
        self.latest = trials.last().map(|it| (TrialSort::of(&it.spec), it.spec.limit));
        (self.arrived, self.ahead, self.stop) = (Instant::now(), ahead, stop);
        let group = PendingGroup::new(trials, &mut self.next_number, &self.setup.bundled);
        self.waiting.push_back(group);
    }

    fn slots(&self) -> usize {
        self.setup.engine.slots().unwrap_or(0).min(self.setup.most_slots)
    }

    /// How many jobs may be submitted. A job that is about to end counts as gone, so that the next
    /// is in the queue by then. This is not done under `--cores`, which it could exceed for a
    /// moment.
    fn free_slots(&self) -> usize {
        let is_ending = |job: &&FollowedJob| job.is_about_to_end(&self.pace);
        let has_no_bound = self.setup.most_slots == usize::MAX;
        let ending = self.open.values().filter(is_ending).filter(|_| has_no_bound).count();
        let running = self.open.values().filter(|job| job.waiting().is_none()).count();
        let most = running.saturating_add(self.setup.engine.most_waiting(running));
        self.slots().min(most).saturating_sub(self.open.len() - ending)
    }

    fn waiting_trials(&self) -> usize {
        self.waiting.iter().map(PendingGroup::len).sum()
    }

    /// How many trials of `seconds` each go into one job, while `waiting` trials wait.
    fn trials_per_job(&self, seconds: f64, waiting: usize) -> usize {
        let remaining = self.ahead.map(|ahead| ahead + waiting);
        self.pace.trials_per_job(seconds, self.slots(), (remaining, (self.setup.night)()))
    }

    /// How many trials the free slots could take. With no slot at all it is 1, so that one trial at
    /// a time fails with the reason.
    fn wanted(&self, waiting: usize) -> usize {
        let Some((sort, limit)) = self.latest.as_ref().filter(|_| self.slots() > 0) else {
            return 1;
        };
        let seconds = self.pace.expected(sort, *limit);
        self.free * self.trials_per_job(seconds, waiting)
    }

    fn submit(&mut self) {
        let (free, mut waiting) = (self.free, self.waiting_trials());
        let Some(first) = self.waiting.front().filter(|_| free > 0) else { return };
        let has_planner_paused = self.arrived.elapsed() >= LINGER.0;
        if waiting < self.wanted(waiting) && !has_planner_paused && first.since.elapsed() < LINGER.1
        {
            return;
        }
        let (mut packs, all) = (Vec::<Vec<PendingGroup>>::new(), waiting);
        while let Some(first) = self.waiting.front().filter(|_| packs.len() < free) {
            let mut most = self.trials_per_job(first.seconds_each(&self.pace), all);
            if has_planner_paused {
                // If there are too few trials to fill all jobs, spread them over the free slots.
                most = most.min(waiting.div_ceil(free - packs.len()));
            }
            let (mut pack, mut count) = (Vec::new(), 0);
            let (pace, slots) = (&self.pace, self.slots());
            // A long trial does not wait behind short ones.
            let is_short = |it: &PendingGroup| it.seconds_each(pace) < pace.job_seconds(slots);
            while let Some(group) =
                self.waiting.pop_front_if(|it| count == 0 || (count < most && is_short(it)))
            {
                count += group.len();
                pack.push(group);
            }
            waiting -= count;
            packs.push(pack);
        }
        let begin_within = Duration::from_secs_f64(1.5 * self.pace.job_seconds(self.slots()));
        let job = |pack: &Vec<PendingGroup>| Job {
            groups: pack.iter().map(PendingGroup::for_a_job).collect(),
            begin_within,
        };
        let names = self.setup.engine.submit(&packs.iter().map(job).collect::<Vec<_>>());
        let refused = packs.split_off(names.len());
        refused.into_iter().flatten().rev().for_each(|group| self.waiting.push_front(group));
        for (name, pack) in names.into_iter().zip(packs) {
            self.open.insert(name.clone(), FollowedJob::new(&self.setup.spool, name, pack));
        }
    }

    fn follow_jobs(&mut self) {
        let open = self.open.iter().map(|(name, job)| OpenJob { name, waiting: job.waiting() });
        // The engine is asked first, so that the last lines of a job that has ended are read.
        let mut ended: HashMap<_, _> =
            self.setup.engine.poll(&open.collect::<Vec<_>>()).into_iter().collect();
        let (mut endings, is_stopping) = (Vec::new(), self.stop.is_cancelled());
        for (name, job) in &mut self.open {
            let ending = job.read(&mut self.pace, &mut self.tally, is_stopping);
            let silence = || {
                let seconds = LONGEST_SILENCE.as_secs();
                job.is_silent().then(|| format!("it has been silent for {seconds} s"))
            };
            let ending = ending.or_else(|| ended.remove(name).or_else(silence).map(Ending::Lost));
            endings.extend(ending.map(|ending| (name.clone(), ending)));
        }
        endings.into_iter().for_each(|(name, ending)| self.end(&name, ending));
    }

    /// The job's unanswered groups wait again, or fail if they have been lost too often.
    fn end(&mut self, name: &str, ending: Ending) {
        let Some(job) = self.open.remove(name) else { return };
        let place = job.host().map(|host| format!(" on {host}")).unwrap_or_default();
        let groups = job.close(&ending, self.stop.is_cancelled());
        let cause = match ending {
            Ending::Lost(cause) if !groups.is_empty() && !self.stop.is_cancelled() => cause,
            _ => return groups.into_iter().rev().for_each(|it| self.waiting.push_front(it)),
        };
        let text = format!("a job{place} is lost, and its trials run again: {cause}");
        (self.setup.tell)(RemoteMessage::Warning(Error::failed(text)));
        for (position, mut group) in groups.into_iter().enumerate().rev() {
            // Only the job's first unanswered group can have been running.
            group.losses += u32::from(position == 0);
            match group.losses < MOST_LOSSES {
                true => self.waiting.push_front(group),
                false => {
                    group.fail(&format!("its job was lost {MOST_LOSSES} times: {cause}"), false)
                }
            }
        }
    }

    /// Fails the waiting trials, as no host can be reached. The run's own retries decide how long
    /// to wait for one.
    fn refuse_waiting(&mut self, cause: &str) {
        self.withdraw_jobs(|job| job.waiting().is_some());
        self.waiting.drain(..).for_each(|group| group.fail(cause, true));
    }

    /// The run has been stopped: running jobs report what they have, and nothing else starts.
    fn begin_shutdown(&mut self) {
        if self.stopped.is_none() {
            self.open.keys().for_each(|name| self.setup.spool.withdraw(name));
            self.setup.engine.cancel_waiting();
            // A job may have begun since its inbox was last read, and must not count as waiting.
            self.follow_jobs();
        }
        let since = self.stopped.get_or_insert_with(Instant::now).elapsed();
        let is_late = since > STOP_TIMEOUT + self.setup.longest_grace;
        self.withdraw_jobs(|job| is_late || job.waiting().is_some());
        self.waiting.drain(..).for_each(PendingGroup::cancel);
    }

    fn withdraw_jobs(&mut self, is_meant: impl Fn(&FollowedJob) -> bool) {
        let names = self.open.iter().filter(|(_, job)| is_meant(job)).map(|it| it.0.clone());
        names.collect::<Vec<_>>().iter().for_each(|name| self.end(name, Ending::Withdrawn));
    }

    /// Shuts down once all trials are answered. The open jobs have only their last line left to
    /// print.
    fn close(mut self) {
        self.withdraw_jobs(|_| true);
    }

    fn tell_hosts(&mut self) {
        if let Some((host, cause)) = self.tally.take_faulty() {
            self.setup.engine.exclude(&host, &cause);
            let text = format!("the host {host} gets no more trials: {cause}");
            (self.setup.tell)(RemoteMessage::Warning(Error::failed(text)));
        }
        let running = self.open.values().filter_map(|job| job.host().filter(|_| job.is_busy()));
        let hosts = self.tally.statuses(self.setup.engine.hosts(), running);
        if mem::replace(&mut self.told, hosts) != self.told {
            (self.setup.tell)(RemoteMessage::Hosts(self.told.clone()));
        }
    }
}
