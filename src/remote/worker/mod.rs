//! What runs on a host, as the hidden command `runner remote`. It never opens a store.
//!
//! Over ssh a job gets its trials and the heartbeat on standard input, and prints its lines. Under
//! Slurm it uses the spool's files.

mod check;
mod home;
mod job;
mod memory;

use std::fs::{self, File};
use std::io::{self, BufRead, Read};
use std::path::Path;
use std::time::Duration;
use std::{env, thread};

use crossbeam_channel::bounded;
use serde::de::DeserializeOwned;

use self::check::check;
use self::home::Home;
use self::job::run_job;
use self::memory::HostMemory;
use super::bundle::Unpacked;
use super::heartbeat::{Heartbeat, Listener, Poll};
use super::messages::{HostCheck, Job, Line, Site, VERSION, parse};
use super::slurm::CHECK;
use super::spool::{Spool, is_in_use, mark_in_use};
use crate::solve::Cancel;

const TICK: Duration = Duration::from_millis(100);
/// How often a node checks the spool. All the nodes share it, so this is not more frequent.
const LISTEN_EVERY: Duration = Duration::from_millis(500);

/// Sends a line home.
type Print = fn(&[u8]) -> io::Result<()>;

/// Takes the bundle into `folder` and checks it. Returns when home and all its jobs have gone.
pub(crate) fn serve_as_host(folder: &Path, print: Print, stop: Cancel) -> io::Result<()> {
    let home = Home::new(print, stop);
    home.send(&Line::Hello { version: VERSION.into() });
    let (zip, (received, arrival)) = (folder.join("bundle.zip"), bounded(1));
    let (mut file, listening) = (File::create(&zip)?, home.clone());
    // On a thread of its own, so that a link which is cut meanwhile does not keep the folder.
    thread::spawn(move || {
        let _ = received.send(receive_bundle(&mut file, &listening));
        listen_to_input(&listening);
    });
    loop {
        match arrival.recv_timeout(TICK) {
            Ok(received) => break received?,
            Err(_) if home.stop.is_cancelled() => return Ok(()),
            Err(_) => {}
        }
    }
    let checked = match Unpacked::create(&zip, folder) {
        Ok(bundle) => check(&bundle, &home.stop),
        Err(cause) => {
            HostCheck { faults: vec![format!("cannot unpack: {cause}")], ..HostCheck::default() }
        }
    };
    fs::remove_file(zip)?;
    home.send(&Line::Checked(checked));
    while !home.stop.is_cancelled() || is_in_use(folder) {
        thread::sleep(TICK / 5);
    }
    Ok(())
}

/// Receives the bundle's length, and then its bytes. Each piece also counts as a heartbeat.
fn receive_bundle(file: &mut File, home: &Home) -> io::Result<()> {
    let mut rest = io::stdin().take(read_message()?);
    while io::copy(&mut (&mut rest).take(64 << 10), file)? > 0 {
        home.on_heartbeat(Heartbeat::default());
    }
    Ok(())
}

/// Runs one job over ssh.
pub(crate) fn serve_job(folder: &Path, print: Print, stop: Cancel) -> io::Result<()> {
    let (_in_use, bundle) = (mark_in_use(folder), Unpacked::open(folder)?);
    let (site, job, beat): (Site, Job, Heartbeat) =
        (read_message()?, read_message()?, read_message()?);
    let home = Home::new(print, stop);
    home.on_heartbeat(beat);
    let listening = home.clone();
    thread::spawn(move || listen_to_input(&listening));
    let memory = HostMemory::new(&bundle, &site, None);
    run_job(&bundle, (&site, &memory), job, &home);
    Ok(())
}

/// Runs one job of a Slurm array. The current folder is the spool.
pub(crate) fn serve_as_node(array: &str, stop: Cancel) -> io::Result<()> {
    let number = |name| env::var(name).ok()?.parse::<u64>().ok();
    let (spool, index) = (Spool::at(env::current_dir()?), number("SLURM_ARRAY_TASK_ID"));
    let name = format!("{array}-{}", index.unwrap_or(0));
    let _in_use = mark_in_use(spool.folder());
    let Some(job) = spool.read_job(&name) else { return Ok(()) };
    let (bundle, mut listener) = (Unpacked::open(spool.folder())?, Listener::new(&spool, &name));
    let home = Home::new(move |line| spool.append(&name, line), stop);
    let listening = home.clone();
    let mut poll = move || match listener.poll() {
        Poll::Heartbeat(beat) => listening.on_heartbeat(beat),
        Poll::Nothing => {}
        Poll::Stop => listening.stop.cancel(),
    };
    poll();
    thread::spawn(move || {
        loop {
            thread::sleep(LISTEN_EVERY);
            poll();
        }
    });
    if array == CHECK {
        home.send(&Line::Checked(check(&bundle, &home.stop)));
        return Ok(());
    }
    let own_name = || rustix::system::uname().nodename().to_string_lossy().into_owned();
    let host = env::var("SLURMD_NODENAME").unwrap_or_else(|_| own_name());
    let per_cpu =
        number("SLURM_MEM_PER_CPU").map(|it| it * number("SLURM_CPUS_ON_NODE").unwrap_or(1));
    // A node whose memory is not configured has 1 MB.
    let granted = number("SLURM_MEM_PER_NODE").or(per_cpu).filter(|it| *it > 1);
    // SAFETY: `sysconf` only reads a setting.
    let cpus = usize::try_from(unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }).unwrap_or(1);
    let site = Site { host, slots: cpus };
    let memory = HostMemory::new(&bundle, &site, granted.map(|megabytes| megabytes << 20));
    run_job(&bundle, (&site, &memory), job, &home);
    Ok(())
}

fn read_message<T: DeserializeOwned>() -> io::Result<T> {
    let mut line = Vec::new();
    io::stdin().lock().read_until(b'\n', &mut line)?;
    parse(&line).ok_or_else(|| io::Error::other("expected a message from runner"))
}

/// The end of standard input is the request to stop.
fn listen_to_input(home: &Home) {
    while let Ok(beat) = read_message() {
        home.on_heartbeat(beat);
    }
    home.stop.cancel();
}
