//! Makes the hosts ready, and finds out before any trial whether they can run the command.

use std::fs::{self, File};
use std::sync::Arc;
use std::time::Duration;
use std::{env, thread};

use crossbeam_channel::bounded;

use super::bundle::Contents;
use super::dispatcher::{Dispatcher, Setup};
use super::engine::Engine;
use super::executor::{MessageSink, NightClock, RemoteExecutor};
use super::heartbeat::{HEARTBEAT_INTERVAL, Heartbeat};
use super::options::{EngineChoice, RemoteOptions};
use super::slurm::Slurm;
use super::spool::Spool;
use super::ssh::Parallel;
use crate::base::{Error, fault};
use crate::solve::Cancel;
use crate::tasks::longest_grace;

/// Fails, with what to install, unless this machine has the engine's programs.
pub(crate) fn confirm_engine(options: &RemoteOptions) -> Result<(), Error> {
    match options.engine {
        EngineChoice::Parallel { .. } => Parallel::confirm_installed(),
        EngineChoice::Slurm(_) => Slurm::confirm_installed(),
    }
}

/// Sends the bundle, starts the engine and checks the hosts. `say` is told what is being waited
/// for, and `cancel` ends the wait. `night` gives the time that the night has left, if the run is
/// one.
pub(crate) fn connect(
    (options, contents): (&RemoteOptions, &Contents),
    (cancel, say): (&Cancel, &dyn Fn(&str)),
    night: impl Fn() -> Option<Duration> + Send + Sync + 'static,
    tell: MessageSink,
) -> Result<RemoteExecutor, Error> {
    let (spool, lock) = Spool::create(contents.folder.store.private_folder())?;
    let night: NightClock = Arc::new(night);
    let is_over = || cancel.is_cancelled() || night().is_some_and(|left| left.is_zero());
    // Read the versions before the bundle is packed, so that a judge which changes meanwhile counts
    // as changed.
    let judge_versions = contents.judge_versions();
    let start = || {
        let bundled = contents.pack(&spool.path("bundle.zip"), options.builds)?;
        // Hosts get a copy of this executable, so that installing another version during the night
        // changes nothing.
        let copied = env::current_exe().and_then(|it| fs::copy(it, spool.path("runner")));
        copied.map_err(|cause| fault(&spool.path("runner"), cause).before_start())?;
        let engine: Box<dyn Engine> = match &options.engine {
            EngineChoice::Parallel { hosts, ssh } => {
                say("Sending the programs and the tasks to the hosts");
                let login = (ssh.as_str(), options.runner.as_deref());
                Box::new(Parallel::start(&spool, hosts, login, &is_over, tell.clone())?)
            }
            EngineChoice::Slurm(sbatch) => {
                say("Waiting for Slurm to start a first job");
                Box::new(Slurm::start(&spool, sbatch, options, &is_over, tell.clone())?)
            }
        };
        Ok(Setup {
            engine,
            spool: spool.clone(),
            bundled,
            most_slots: options.most_slots.unwrap_or(usize::MAX),
            longest_grace: longest_grace(contents.kinds()),
            night: night.clone(),
            tell: tell.clone(),
        })
    };
    let setup = start().inspect_err(|_: &Error| drop(fs::remove_dir_all(spool.folder())))?;
    let mut executor = run(setup, lock)?;
    executor.judge_versions = judge_versions;
    Ok(executor)
}

/// Starts the heartbeat and the dispatcher. Home's `lock` on the spool is held until they end.
pub(super) fn run(setup: Setup, lock: File) -> Result<RemoteExecutor, Error> {
    let slots = setup.engine.slots().unwrap_or(1).min(setup.most_slots);
    RemoteExecutor::start(slots, move |groups, room| {
        let (spool, night) = (&setup.spool.clone(), &setup.night.clone());
        let beat = |count| Heartbeat { count, left: night() }.write(spool);
        beat(0);
        thread::scope(|scope| {
            let (_is_running, ended) = bounded::<()>(0);
            // The heartbeat has a thread of its own, since an engine's commands may be slow.
            let is_due = move |_: &u64| {
                ended.recv_timeout(HEARTBEAT_INTERVAL).is_err_and(|it| it.is_timeout())
            };
            scope.spawn(move || (1..).take_while(is_due).for_each(beat));
            Dispatcher::new(setup).run(&groups, room);
        });
        if spool.inboxes().is_empty() {
            let _ = fs::remove_dir_all(spool.folder());
        }
        drop(lock);
    })
}
