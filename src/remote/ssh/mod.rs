//! The engine for hosts with ssh: GNU parallel.
//!
//! One `parallel` runs for the whole command, and reads a line for each job. It chooses a host with
//! a free slot, and another if the login fails. It logs in through the `relay`, so that a job and
//! its results travel on that one connection. Each `host` has one more, which holds its folder.

mod host;
mod link;
mod relay;

use std::fs::{self, File};
use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use self::host::{Host, State};
pub(crate) use self::relay::relay;
use super::engine::{Engine, OpenJob, detached};
use super::executor::{MessageSink, RemoteMessage};
use super::messages::Job;
use super::spool::Spool;
use crate::base::{Error, fault};
use crate::config::HostList;
use crate::store::HostStatus;

/// `parallel` reads as many lines as a host has slots before it starts a job, and retries only
/// while lines come. So while a job waits, it gets lines that it skips, a few at a time.
const IDLE_LINES: usize = 4;
const IDLE_AFTER: Duration = Duration::from_millis(500);
const IDLE_EVERY: Duration = Duration::from_millis(100);
/// A job that has not started by then counts as lost.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// Between two logins to one host. By default sshd refuses more than ten that are under way.
const LOGIN_DELAY: &str = "0.03";
/// `parallel` takes a skipped line for a failed job, so that gets one try.
const TRIES: &str = "{= $_ = $_ eq 'idle' ? 1 : 1000 =}";
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);
const LOG: &str = "parallel";

pub(super) struct Parallel {
    spool: Spool,
    hosts: Vec<Host>,
    process: Child,
    /// The lines that it has been given. It names each job by the number of its line.
    lines: u64,
    last_line: Instant,
    /// When a job last ran, or none waited.
    last_busy: Instant,
    /// The idle lines that it needs after the next jobs, in order to count the slots.
    padding: usize,
    /// The list of hosts that it has, and that file's time.
    logins: (String, SystemTime),
    /// Why it takes no jobs.
    fault: Option<String>,
    tell: MessageSink,
}

impl Parallel {
    pub(super) fn confirm_installed() -> Result<(), Error> {
        let version = Command::new("parallel").arg("--version").stdin(Stdio::null()).output();
        match version.is_ok_and(|it| it.stdout.starts_with(b"GNU parallel")) {
            true => Ok(()),
            false => Err(Error::cannot_start(
                "--hosts needs GNU parallel on this machine; install the package `parallel`",
            )),
        }
    }

    /// Fails unless every host is ready. `login` is the ssh command, and the hosts' own `runner`.
    pub(super) fn start(
        spool: &Spool,
        list: &HostList,
        login: (&str, Option<&str>),
        is_over: &dyn Fn() -> bool,
        tell: MessageSink,
    ) -> Result<Self, Error> {
        // Raise the limit on open files, since each host and each running job takes a few.
        let files = getrlimit(Resource::Nofile);
        let wanted = files.maximum.unwrap_or(u64::MAX).min(10_240).max(files.current.unwrap_or(0));
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..files });
        let host = |(number, host)| Host::start(spool, (number, host), login, tell.clone());
        let hosts: Vec<_> = list.0.iter().enumerate().map(host).collect();
        while hosts.iter().any(|host| host.state() == State::Starting) {
            if is_over() {
                return Err(Error::cannot_start("stopped before the hosts were ready"));
            }
            thread::sleep(Duration::from_millis(10));
        }
        let faults: Vec<_> = hosts.iter().filter_map(Host::fault).collect();
        if !faults.is_empty() {
            return Err(Error::cannot_start(faults.join("; ")));
        }
        let logins = (logins_of(&hosts), SystemTime::now());
        let spawn = || {
            fs::write(spool.path("logins"), &logins.0)?;
            detached("parallel")
                .args(["--plain", "--will-cite", "--ungroup", "--retries", TRIES])
                .args(["--sshloginfile", "./logins", "--sshdelay", LOGIN_DELAY])
                .args(["--ssh", "./runner remote relay", "job {= $_ eq 'idle' and skip() =}"])
                .env("PARALLEL_SHELL", "/bin/sh")
                .current_dir(spool.folder())
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(File::create(spool.log(LOG))?)
                .spawn()
        };
        Ok(Self {
            process: spawn().map_err(|cause| fault("parallel".as_ref(), cause).before_start())?,
            spool: spool.clone(),
            padding: hosts.len() + hosts.iter().filter_map(Host::slots).max().unwrap_or(0),
            hosts,
            lines: 0,
            last_line: Instant::now(),
            last_busy: Instant::now(),
            logins,
            fault: None,
            tell,
        })
    }

    fn feed(&mut self, line: &str, count: usize) {
        // If it has ended, `poll` finds out.
        let text = format!("{line}\n").repeat(count);
        let _ = self.process.stdin.as_mut().map(|input| input.write_all(text.as_bytes()));
        (self.lines, self.last_line) = (self.lines + count as u64, Instant::now());
    }

    /// `parallel` reads the file again when its time has moved on by more than a second.
    fn update_logins(&mut self) {
        let logins = logins_of(&self.hosts);
        if logins != self.logins.0 && !logins.is_empty() {
            let time = SystemTime::now().max(self.logins.1) + Duration::from_secs(3);
            let (next, file) = (self.spool.path("logins.next"), self.spool.path("logins"));
            let written = fs::write(&next, &logins)
                .and_then(|()| File::options().write(true).open(&next)?.set_modified(time));
            if written.and_then(|()| fs::rename(next, file)).is_ok() {
                self.logins = (logins, time);
            }
        }
    }
}

impl Engine for Parallel {
    fn slots(&self) -> Result<usize, String> {
        match (&self.fault, self.hosts.iter().filter_map(Host::slots).sum()) {
            (Some(fault), _) => Err(fault.clone()),
            (None, 0) => {
                let cause = self.hosts.iter().find_map(Host::fault).unwrap_or_default();
                Err(format!("no host is left: {cause}"))
            }
            (None, slots) => Ok(slots),
        }
    }

    fn start_up(&self) -> Duration {
        Duration::from_millis(500)
    }

    fn submit(&mut self, jobs: &[Job]) -> Vec<String> {
        let mut names = Vec::new();
        for job in jobs {
            let name = (self.lines + 1).to_string();
            if let Err(error) = self.spool.write_job(&name, job) {
                (self.tell)(RemoteMessage::Warning(error.with("trying again")));
                thread::sleep(Duration::from_secs(1));
                break;
            }
            self.feed("job", 1);
            names.push(name);
        }
        let padding = std::mem::take(&mut self.padding).saturating_sub(names.len());
        self.feed("idle", padding);
        names
    }

    fn poll(&mut self, open: &[OpenJob]) -> Vec<(String, String)> {
        self.update_logins();
        if self.fault.is_none() && self.process.try_wait().is_ok_and(|exit| exit.is_some()) {
            self.fault = Some(format!("GNU parallel has ended{}", self.spool.last_message(LOG)));
        }
        let is_read = |input| rustix::io::ioctl_fionread(input).is_ok_and(|unread| unread == 0);
        if open.iter().any(|job| job.waiting.is_some_and(|time| time > IDLE_AFTER))
            && self.last_line.elapsed() > IDLE_EVERY
            && self.process.stdin.as_ref().is_some_and(is_read)
        {
            self.feed("idle", IDLE_LINES);
        }
        if open.is_empty() || open.iter().any(|job| job.waiting.is_none()) {
            self.last_busy = Instant::now();
        }
        // While others run, a job without a failed login is only waiting for a slot.
        let is_stuck =
            |name| self.last_busy.elapsed() > LONGEST_WAIT || self.spool.log(name).exists();
        let late = open.iter().filter(|job| job.waiting > Some(LONGEST_WAIT) && is_stuck(job.name));
        let cause = |name| format!("it did not start{}", self.spool.last_message(name));
        late.map(|job| (job.name.into(), cause(job.name))).collect()
    }

    fn exclude(&mut self, name: &str, cause: &str) {
        self.hosts
            .iter_mut()
            .filter(|host| host.status().name == name)
            .for_each(|it| it.exclude(cause));
    }

    fn hosts(&self) -> Vec<HostStatus> {
        self.hosts.iter().map(Host::status).collect()
    }
}

impl Drop for Parallel {
    /// Closing `parallel`'s input makes it exit after its last job. The hosts are then released.
    fn drop(&mut self) {
        self.process.stdin = None;
        self.hosts.iter().for_each(Host::release);
        let deadline = Instant::now() + CLOSE_TIMEOUT;
        while self.process.try_wait().is_ok_and(|exit| exit.is_none()) && Instant::now() < deadline
        {
            thread::sleep(Duration::from_millis(10));
        }
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// `parallel` knows a host by its number alone, so no name needs quoting.
fn logins_of(hosts: &[Host]) -> String {
    hosts.iter().filter_map(|host| Some(format!("{}/{}\n", host.slots()?, host.alias()))).collect()
}
