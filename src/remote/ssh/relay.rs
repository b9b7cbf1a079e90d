//! What GNU parallel runs at home in place of ssh: it carries one job to the host that `parallel`
//! has chosen, and the job's lines into the inbox.
//!
//! It outlives a killed run, so that the last answers of the job still reach the spool.

use std::time::Duration;
use std::{env, fs, thread};

use super::host::Address;
use super::link::{Link, Received};
use crate::remote::heartbeat::{Listener, Poll};
use crate::remote::messages::{Line, line_of, parse};
use crate::remote::spool::{Spool, mark_in_use};

const TICK: Duration = Duration::from_millis(100);
/// Keeps `parallel` from retrying in a tight loop.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(500);

/// Runs in the spool. Returns false if the job has not begun, and should be tried on another host.
pub(crate) fn relay(alias: &str) -> bool {
    let (spool, name) = (Spool::at("."), env::var("PARALLEL_SEQ").unwrap_or_default());
    let _in_use = mark_in_use(spool.folder());
    let Ok(job) = fs::read(spool.job(&name)) else { return true };
    let Err(cause) = forward_job(&spool, (&name, job), alias) else { return true };
    let _ = fs::write(spool.log(&name), cause);
    thread::sleep(PAUSE_AFTER_FAILURE);
    false
}

fn forward_job(spool: &Spool, (name, job): (&str, Vec<u8>), alias: &str) -> Result<(), String> {
    let address = fs::read(spool.path(alias)).ok().and_then(|text| parse::<Address>(&text));
    let mut listener = Listener::new(spool, name);
    let beat = match listener.poll() {
        Poll::Heartbeat(beat) => beat,
        Poll::Nothing => return Err("the heartbeat cannot be read".into()),
        Poll::Stop => return Ok(()),
    };
    let Address { login, folder, site } = address.ok_or("its host is lost")?;
    let command = format!("{folder}/runner remote job {folder}");
    let mut link = Link::open(&login, &command).map_err(|cause| cause.to_string())?;
    [line_of(&site), job, line_of(&beat)].into_iter().for_each(|line| link.send(line));
    let (mut has_begun, mut has_ended) = (false, false);
    let cause = loop {
        match listener.poll() {
            Poll::Heartbeat(beat) => link.send(line_of(&beat)),
            Poll::Nothing => {}
            // The end of its input stops the job.
            Poll::Stop => link.close_input(),
        }
        match link.receive(TICK) {
            Received::Line(mut line) => {
                // The lines in between may be large, and are read only at home.
                has_begun = has_begun || matches!(Line::read(&line), Some(Line::Began { .. }));
                has_ended |= line.starts_with(br#"{"Ended""#);
                line.push(b'\n');
                if has_begun && let Err(cause) = spool.append(name, &line) {
                    break format!("{}: {cause}", spool.inbox(name).display());
                } else if has_ended {
                    return Ok(());
                }
            }
            Received::Nothing if !spool.path(alias).exists() => break "its host is lost".into(),
            Received::Nothing => {}
            Received::Ended(cause) => break cause,
        }
    };
    if !has_begun {
        return Err(cause);
    }
    // After a full disk, the last line may be unfinished.
    let _ =
        spool.append(name, &[&b"\n"[..], &line_of(&Line::Ended { fault: Some(cause) })].concat());
    Ok(())
}
