//! The engine for a cluster: each round of jobs is one Slurm array. The nodes use the spool where
//! it lies, so it must be on a shared disk.

mod cluster;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};
use std::{slice, thread};

use self::cluster::{Cluster, command};
use super::bundle::Unpacked;
use super::engine::{Engine, OpenJob};
use super::executor::{MessageSink, RemoteMessage};
use super::heartbeat::Heartbeat;
use super::messages::{Job, Line, VERSION};
use super::options::RemoteOptions;
use super::spool::Spool;
use crate::base::{Error, fault};

/// The array whose one job checks a node.
pub(super) const CHECK: &str = "check";
/// The states of a job that has ended. Any other, also one that is new to us, is live.
const ENDED: [&str; 10] = [
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "REVOKED",
    "TIMEOUT",
];
/// The pauses between two `squeue`s grow with the run's age, within these bounds.
const QUERY_EVERY: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(30));
const SUBMIT_EVERY: Duration = Duration::from_millis(200);
/// How long to wait after Slurm refuses even a single job, and how long until larger arrays are
/// tried again.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(2);
const FORGET_REFUSAL: Duration = Duration::from_secs(300);
/// Slurm's default `MaxArraySize` allows this many.
const LARGEST_ARRAY: usize = 1000;
/// On a busy cluster, more waiting jobs than running ones would only grow stale.
const LEAST_WAITING: usize = 64;

pub(super) struct Slurm {
    spool: Spool,
    options: Vec<String>,
    runner: String,
    /// The nodes that get no more jobs.
    excluded: Vec<String>,
    slots: usize,
    /// By our name for each array that has an open job: its id and its cluster.
    arrays: BTreeMap<String, (String, Option<String>)>,
    count: u64,
    /// The size to which arrays were cut after a refusal, and when.
    largest: Option<(usize, Instant)>,
    /// Why the last job was refused.
    refusal: Option<String>,
    began: Instant,
    next_submit: Instant,
    next_query: Instant,
    tell: MessageSink,
}

impl Slurm {
    pub(super) fn confirm_installed() -> Result<(), Error> {
        match ["sbatch", "squeue", "scancel", "sinfo"].iter().find(|it| which::which(it).is_err()) {
            Some(tool) => Err(Error::cannot_start(format_args!(
                "--slurm needs {tool}; run this on a login node, or install the package `slurm-client`"
            ))),
            None => Ok(()),
        }
    }

    /// Fails unless a first job has found that its node can run the command.
    pub(super) fn start(
        spool: &Spool,
        sbatch: &[String],
        options: &RemoteOptions,
        is_over: &dyn Fn() -> bool,
        tell: MessageSink,
    ) -> Result<Self, Error> {
        let unpacked = Unpacked::create(&spool.path("bundle.zip"), spool.folder());
        unpacked.map_err(|cause| fault(spool.folder(), cause).before_start())?;
        let (now, cluster) = (Instant::now(), Cluster { options: sbatch });
        let mut slurm = Self {
            spool: spool.clone(),
            options: cluster.memory_option().into_iter().chain(sbatch.iter().cloned()).collect(),
            runner: options.runner.clone().unwrap_or("./runner".into()),
            slots: options.most_slots.unwrap_or_else(|| cluster.idle_slots()),
            arrays: BTreeMap::new(),
            excluded: Vec::new(),
            count: 0,
            largest: None,
            refusal: None,
            began: now,
            next_submit: now,
            next_query: now + QUERY_EVERY.0,
            tell,
        };
        slurm.check_a_node(is_over).map_err(Error::cannot_start)?;
        Ok(slurm)
    }

    fn check_a_node(&mut self, is_over: &dyn Fn() -> bool) -> Result<(), String> {
        let job = Job { groups: Vec::new(), begin_within: Duration::ZERO };
        while let Err(cause) = self.submit_array(CHECK, slice::from_ref(&job)) {
            if !is_queue_full(&cause) || is_over() {
                return Err(format!("Slurm refuses the job: {cause}"));
            }
            thread::sleep(PAUSE_AFTER_REFUSAL);
        }
        let (name, mut offset) = (&format!("{CHECK}-0"), 0);
        for count in 0.. {
            Heartbeat { count, left: None }.write(&self.spool);
            let ended = self.poll(&[OpenJob { name, waiting: None }]).pop();
            for line in self.spool.read_inbox(name, &mut offset) {
                let Line::Checked(check) = line else { continue };
                self.spool.forget(name);
                return match (&*check.version, &check.faults[..]) {
                    (VERSION, []) => Ok(()),
                    (VERSION, faults) => Err(format!("on Slurm's nodes: {}", faults.join("; "))),
                    (version, _) => {
                        Err(format!("the nodes have runner {version}; install {VERSION}"))
                    }
                };
            }
            match ended {
                Some((_, cause)) if self.spool.log(name).exists() => {
                    let advice = "if the nodes have another system, pass --remote-runner";
                    return Err(format!("the first job failed: {cause}; {advice}"));
                }
                Some((_, cause)) => {
                    return Err(format!(
                        "the first job left no output ({cause}); the nodes must share {}, so choose \
                         a folder on a shared disk with --solutions",
                        self.spool.folder().display()
                    ));
                }
                None if is_over() => break,
                None => thread::sleep(Duration::from_millis(50)),
            }
        }
        Err("stopped before Slurm started a job".into())
    }

    /// Submits one array. Slurm's own requeueing is off, since it covers only some losses and takes
    /// minutes. The dispatcher retries instead.
    fn submit_array(&mut self, array: &str, jobs: &[Job]) -> Result<Vec<String>, String> {
        let names: Vec<_> = (0..jobs.len()).map(|index| format!("{array}-{index}")).collect();
        let script = format!("exec {} remote node {array}", shell_words::quote(&self.runner));
        let usual = ["--parsable", "--job-name=runner", "--no-requeue", "--ntasks=1"];
        let own = [
            format!("--array=0-{}", jobs.len() - 1),
            format!("--chdir={}", self.spool.folder().display()),
            format!("--output=logs/{array}-%a"),
            format!("--wrap={script}"),
        ];
        let mut own = own.to_vec();
        if !self.excluded.is_empty() {
            let users = Cluster { options: &self.options }.option("-x", "exclude");
            own.push(format!(
                "--exclude={}",
                Vec::from_iter(users.into_iter().chain(self.excluded.clone())).join(",")
            ));
        }
        let arguments = [&usual.map(String::from)[..], &self.options, &own].concat();
        let written =
            names.iter().zip(jobs).try_for_each(|(name, it)| self.spool.write_job(name, it));
        let reply =
            written.map_err(|it| it.to_string()).and_then(|()| command("sbatch", &arguments));
        let reply = reply.inspect_err(|_| names.iter().for_each(|name| self.spool.forget(name)))?;
        let mut parts = reply.lines().next_back().unwrap_or_default().split(';').map(String::from);
        self.arrays.insert(array.into(), (parts.next().unwrap_or_default(), parts.next()));
        Ok(names)
    }

    /// Runs `squeue` or `scancel` on our arrays, once for each cluster. Returns its arrays' names
    /// with each reply.
    fn for_each_cluster(
        &self,
        run: impl Fn(Vec<String>, &[&str]) -> Result<String, String>,
    ) -> Vec<(Vec<&str>, Result<String, String>)> {
        let mut clusters = BTreeMap::<_, (Vec<&str>, Vec<&str>)>::new();
        for (array, (id, cluster)) in &self.arrays {
            clusters.entry(cluster).or_default().extend([(array.as_str(), id.as_str())]);
        }
        let flag = |cluster: &Option<String>| {
            Vec::from_iter(cluster.iter().map(|it| format!("--clusters={it}")))
        };
        clusters.into_iter().map(|(it, (arrays, ids))| (arrays, run(flag(it), &ids))).collect()
    }

    fn cancel(&self, filter: Option<&str>) {
        self.for_each_cluster(|mut arguments, ids| {
            arguments.extend(filter.iter().chain(ids).map(|word| word.to_string()));
            command("scancel", &arguments)
        });
    }
}

impl Engine for Slurm {
    fn slots(&self) -> Result<usize, String> {
        // With jobs in the queue, any refusal is taken to mean that it is full.
        let is_stuck = self.arrays.is_empty() && Instant::now() < self.next_submit;
        match self.refusal.as_ref().filter(|cause| is_stuck && !is_queue_full(cause)) {
            Some(cause) => Err(format!("Slurm refuses the job: {cause}")),
            None => Ok(self.slots),
        }
    }

    fn start_up(&self) -> Duration {
        Duration::from_secs(2)
    }

    /// An array that is refused is halved, as it may pass `MaxArraySize`, `max_array_tasks` or
    /// `MaxSubmitJobs`, and not all of those can be asked for.
    fn submit(&mut self, jobs: &[Job]) -> Vec<String> {
        let mut names = Vec::new();
        self.largest.take_if(|(_, since)| since.elapsed() > FORGET_REFUSAL);
        if Instant::now() < self.next_submit {
            return names;
        }
        self.next_submit = Instant::now() + SUBMIT_EVERY;
        let mut size = self.largest.map_or(LARGEST_ARRAY, |(size, _)| size);
        while names.len() < jobs.len() {
            let part = &jobs[names.len()..jobs.len().min(names.len() + size)];
            self.count += 1;
            match self.submit_array(&self.count.to_string(), part) {
                Ok(more) => {
                    self.largest =
                        self.largest.or((size < LARGEST_ARRAY).then(|| (size, Instant::now())));
                    names.extend(more);
                    self.refusal = None;
                }
                Err(_) if part.len() > 1 => size = part.len() / 2,
                Err(cause) => {
                    if self.refusal.replace(cause.clone()).is_none() && self.arrays.is_empty() {
                        let text = format!("Slurm refuses a job, which is tried again: {cause}");
                        (self.tell)(RemoteMessage::Warning(Error::failed(text)));
                    }
                    self.next_submit = Instant::now() + PAUSE_AFTER_REFUSAL;
                    break;
                }
            }
        }
        names
    }

    /// Naming a job shows it in a hidden partition too.
    fn poll(&mut self, open: &[OpenJob]) -> Vec<(String, String)> {
        let array_of = |name: &str| name.rsplit_once('-').unwrap_or_default().0.to_owned();
        let needed: BTreeSet<_> = open.iter().map(|job| array_of(job.name)).collect();
        self.arrays.retain(|array, _| needed.contains(array));
        if Instant::now() < self.next_query {
            return Vec::new();
        }
        let replies = self.for_each_cluster(|mut arguments, ids| {
            arguments.push(format!("--jobs={}", ids.join(",")));
            arguments.extend(
                ["--states=all", "--array", "--noheader", "--format=%F %K %T"].map(String::from),
            );
            command("squeue", &arguments)
        });
        let mut ended = Vec::new();
        for (arrays, reply) in replies {
            let reply = match reply {
                Err(cause) if cause.contains("Invalid job id") => String::new(),
                // If the controller does not answer, the jobs may still be running.
                Err(_) => continue,
                Ok(reply) => reply,
            };
            for job in open.iter().filter(|job| arrays.contains(&&*array_of(job.name))) {
                let (array, index) = job.name.rsplit_once('-').unwrap_or_default();
                let state = state_in(&reply, &self.arrays[array].0, index);
                if state.is_none_or(|state| ENDED.contains(&state)) {
                    let (state, said) =
                        (state.unwrap_or("gone"), self.spool.last_message(job.name));
                    ended.push((job.name.into(), format!("Slurm has it as {state}{said}")));
                }
            }
        }
        self.next_query =
            Instant::now() + (self.began.elapsed() / 30).clamp(QUERY_EVERY.0, QUERY_EVERY.1);
        ended
    }

    fn exclude(&mut self, host: &str, _: &str) {
        self.excluded.push(host.into());
    }

    fn cancel_waiting(&mut self) {
        self.cancel(Some("--state=PENDING"));
    }

    fn most_waiting(&self, running: usize) -> usize {
        running.max(LEAST_WAITING)
    }
}

impl Drop for Slurm {
    fn drop(&mut self) {
        self.cancel(None);
    }
}

/// As in `AssocMaxSubmitJobLimit` and `QOSMaxSubmitJobPerUserLimit`.
fn is_queue_full(refusal: &str) -> bool {
    refusal.contains("MaxSubmit")
}

/// One job's state in a reply of `squeue`. A line without a plain index stands for several jobs.
fn state_in<'a>(reply: &'a str, id: &str, index: &str) -> Option<&'a str> {
    let lines =
        reply.lines().filter_map(|line| line.strip_prefix(id)?.strip_prefix(' ')?.split_once(' '));
    let states = lines.filter(|(own, _)| *own == index || own.parse::<u64>().is_err());
    states.max_by_key(|(own, _)| *own == index).map(|(_, state)| state.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_is_found_by_its_array_and_index() {
        let reply =
            "CLUSTER: other\n7 0 COMPLETED\n7 1 STOPPED\n71 2 RUNNING\n8 3-9 PENDING\n8 2 FAILED\n";
        let states = [("7", "0"), ("7", "1"), ("7", "2"), ("8", "5"), ("8", "2")];
        assert_eq!(
            states.map(|(id, index)| state_in(reply, id, index)),
            [Some("COMPLETED"), Some("STOPPED"), None, Some("PENDING"), Some("FAILED")]
        );
    }
}
