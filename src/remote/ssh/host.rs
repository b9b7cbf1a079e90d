//! One ssh host: sends it the program and the bundle, and keeps that login open.
//!
//! The host's folder lasts exactly as long as the login. When that ends, however it does, the
//! host's own shell removes the folder. A host that is lost is set up again every few seconds.

use std::env;
use std::fs::{self, File};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::link::{Link, Login, Received};
use crate::base::Error;
use crate::config::NamedHost;
use crate::remote::executor::{MessageSink, RemoteMessage};
use crate::remote::heartbeat::{HEARTBEAT_INTERVAL, Heartbeat};
use crate::remote::messages::{Line, Site, VERSION, line_of};
use crate::remote::spool::Spool;
use crate::solve::Cancel;
use crate::store::HostStatus;

const TICK: Duration = Duration::from_millis(50);
const RETRY_EVERY: Duration = Duration::from_secs(5);
/// How long a host may take to remove its folder before home stops waiting for that.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(5);
const OTHER_SYSTEM: &str =
    "if it has another system, install runner there and pass --remote-runner";

#[derive(Debug, Clone, PartialEq)]
pub(super) enum State {
    Starting,
    Ready { slots: usize },
    Lost(String),
}

/// What the relay needs to know of a host that is ready. It is in the spool under the host's alias.
#[derive(Serialize, Deserialize)]
pub(super) struct Address {
    pub(super) login: Login,
    /// The folder in which the ssh command is started.
    pub(super) folder: String,
    pub(super) site: Site,
}

pub(super) struct Host {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
    /// Why it gets no more jobs.
    excluded: Option<String>,
}

struct Shared {
    named: NamedHost,
    alias: String,
    login: Login,
    runner: Option<String>,
    spool: Spool,
    state: Mutex<State>,
    released: Cancel,
    tell: MessageSink,
}

impl Host {
    pub(super) fn start(
        spool: &Spool,
        (number, named): (usize, &NamedHost),
        (ssh, runner): (&str, Option<&str>),
        tell: MessageSink,
    ) -> Self {
        let ssh = (!named.is_this_machine()).then(|| ssh.to_owned());
        let folder = ssh.as_ref().and_then(|_| env::current_dir().ok());
        let folder = folder.unwrap_or_else(|| spool.folder().into()).into();
        let shared = Arc::new(Shared {
            named: named.clone(),
            alias: format!("host-{number}"),
            runner: runner.filter(|_| ssh.is_some()).map(String::from),
            login: Login { ssh, host: named.name.clone(), folder },
            spool: spool.clone(),
            state: Mutex::new(State::Starting),
            released: Cancel::default(),
            tell,
        });
        let own = shared.clone();
        Self { shared, thread: Some(thread::spawn(move || own.keep_ready())), excluded: None }
    }

    pub(super) fn alias(&self) -> &str {
        &self.shared.alias
    }

    pub(super) fn state(&self) -> State {
        self.excluded.clone().map_or_else(|| self.shared.state.lock().clone(), State::Lost)
    }

    /// Its running jobs go on.
    pub(super) fn exclude(&mut self, cause: &str) {
        self.excluded = Some(cause.into());
    }

    pub(super) fn slots(&self) -> Option<usize> {
        if let State::Ready { slots } = self.state() { Some(slots) } else { None }
    }

    pub(super) fn fault(&self) -> Option<String> {
        self.status().lost.map(|cause| format!("the host {}: {cause}", self.shared.named.name))
    }

    pub(super) fn status(&self) -> HostStatus {
        let lost = if let State::Lost(cause) = self.state() { Some(cause) } else { None };
        let name = self.shared.named.name.clone();
        HostStatus { name, slots: self.slots(), lost, ..HostStatus::default() }
    }

    /// Has it remove its folder, without waiting for that.
    pub(super) fn release(&self) {
        self.shared.released.cancel();
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.release();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Shared {
    fn keep_ready(&self) {
        for attempt in 0.. {
            let folder = format!(".runner-{}-{}-{attempt}", self.spool.id(), self.alias);
            let Err(cause) = self.hold(&folder) else { return };
            let _ = fs::remove_file(self.spool.path(&self.alias));
            if let State::Ready { .. } = self.set(State::Lost(cause.clone())) {
                self.warn(format!("is lost, and is tried again every few seconds: {cause}"));
            }
            let retry = Instant::now() + RETRY_EVERY;
            while Instant::now() < retry {
                if self.released.is_cancelled() {
                    return;
                }
                thread::sleep(TICK);
            }
        }
    }

    /// Sets the host up, and returns once it is released. Fails with the cause if it is lost first.
    fn hold(&self, folder: &str) -> Result<(), String> {
        let open = |name| {
            let file = File::open(self.spool.path(name));
            file.and_then(|it| Ok((it.metadata()?.len(), it))).map_err(|it| format!("{name}: {it}"))
        };
        // The script goes in on standard input, so the login shell has only one word to read.
        let mut link = Link::open(&self.login, "sh").map_err(|cause| cause.to_string())?;
        link.send(self.script(folder, open("runner")?.0).into());
        let mut advice = "check that ssh logs in to it without a question or a password";
        let (mut beaten, mut released) = (None::<Instant>, None);
        loop {
            if self.released.is_cancelled() {
                link.close_input();
                // Only a host that has replied has a folder to remove.
                let since = released.get_or_insert_with(Instant::now).elapsed();
                if since > RELEASE_TIMEOUT || (beaten.is_none() && since > HEARTBEAT_INTERVAL) {
                    return Ok(());
                }
            } else if beaten.is_some_and(|last| last.elapsed() > HEARTBEAT_INTERVAL) {
                link.send(line_of(&Heartbeat::default()));
                beaten = Some(Instant::now());
            }
            let line = match link.receive(TICK) {
                Received::Line(line) => Line::read(&line),
                Received::Nothing => None,
                Received::Ended(_) if released.is_some() => return Ok(()),
                Received::Ended(cause) if advice.is_empty() => return Err(cause),
                Received::Ended(cause) => return Err(format!("{cause}; {advice}")),
            };
            match line {
                Some(Line::Ready) if self.runner.is_some() => advice = "check --remote-runner",
                Some(Line::Ready) => {
                    link.send_from(open("runner")?.1);
                    advice = OTHER_SYSTEM;
                }
                Some(Line::Hello { version }) if version != VERSION => {
                    return Err(format!(
                        "its runner is version {version}; install {VERSION} there"
                    ));
                }
                Some(Line::Hello { .. }) => {
                    let (bytes, bundle) = open("bundle.zip")?;
                    link.send(line_of(&bytes));
                    link.send_from(bundle);
                    (advice, beaten) = ("", Some(Instant::now()));
                }
                Some(Line::Checked(check)) if check.faults.is_empty() => {
                    self.publish(folder, self.named.slots.unwrap_or(check.cores))?;
                }
                Some(Line::Checked(check)) => {
                    link.close_input();
                    while !matches!(link.receive(TICK), Received::Ended(_)) {}
                    return Err(check.faults.join("; "));
                }
                _ => {}
            }
        }
    }

    /// One line, so that the shell has read all of it before the program's bytes come.
    fn script(&self, folder: &str, bytes: u64) -> String {
        let install = match self.runner.as_deref().map(shell_words::quote) {
            Some(own) => format!(
                "r={own} && case $r in /*) ;; */*) r=$PWD/${{r#\\~/}} ;; *) r=$(command -v \"$r\" || \
                 echo \"$PWD/$r\") ;; esac && \"$r\" --version >/dev/null && ln -s \"$r\" $d/runner"
            ),
            None => format!("head -c {bytes} >$d/runner && chmod +x $d/runner"),
        };
        format!(
            "d={folder}; trap 'rm -rf $d' EXIT; trap 'exit 1' HUP INT TERM PIPE; \
             mkdir -m 700 $d && echo && echo '\"Ready\"' && {install} && $d/runner remote host $d; exit\n"
        )
    }

    fn publish(&self, folder: &str, slots: usize) -> Result<(), String> {
        let site = Site { host: self.named.name.clone(), slots };
        let address = Address { login: self.login.clone(), folder: folder.into(), site };
        fs::write(self.spool.path(&self.alias), line_of(&address)).map_err(|it| it.to_string())?;
        if let State::Lost(_) = self.set(State::Ready { slots }) {
            self.warn("is back".into());
        }
        Ok(())
    }

    /// Sets the state, and returns the previous one.
    fn set(&self, state: State) -> State {
        std::mem::replace(&mut self.state.lock(), state)
    }

    fn warn(&self, text: String) {
        let text = format!("the host {} {text}", self.named.name);
        (self.tell)(RemoteMessage::Warning(Error::failed(text)));
    }
}
