//! How a job knows that home still wants it, and how long the night has left.
//!
//! Home rewrites one file of the spool every second. Nobody compares clocks: a beat holds the time
//! that is left, and a job stops when the beats have stopped changing.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::messages::{line_of, parse};
use super::spool::Spool;

pub(super) const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);
/// After this long without a message, home takes a job for lost, and a job takes home for gone.
pub(super) const LONGEST_SILENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Heartbeat {
    pub(super) count: u64,
    /// The time until the night's end, if the run is a night.
    pub(super) left: Option<Duration>,
}

impl Heartbeat {
    /// Overwrites the file in place, since it carries home's lock. All beats have one length.
    pub(super) fn write(self, spool: &Spool) {
        let text = format!("{:120}", String::from_utf8_lossy(&line_of(&self)));
        let file = OpenOptions::new().write(true).open(spool.heartbeat());
        // If this keeps failing, the jobs stop and are reported as lost.
        let _ = file.and_then(|mut file| file.write_all(text.as_bytes()));
    }
}

/// Follows the heartbeat for one job.
pub(super) struct Listener {
    spool: Spool,
    job: String,
    last: Option<Heartbeat>,
    last_seen: Instant,
}

pub(super) enum Poll {
    Heartbeat(Heartbeat),
    Nothing,
    /// The job has been withdrawn, or home has gone.
    Stop,
}

impl Listener {
    pub(super) fn new(spool: &Spool, job: &str) -> Self {
        let (spool, job) = (spool.clone(), job.into());
        Self { spool, job, last: None, last_seen: Instant::now() }
    }

    pub(super) fn poll(&mut self) -> Poll {
        if fs::File::open(self.spool.job(&self.job)).is_err() || self.spool.has_home_ended() {
            return Poll::Stop;
        }
        match fs::read(self.spool.heartbeat()).ok().and_then(|text| parse::<Heartbeat>(&text)) {
            Some(beat) if self.last != Some(beat) => {
                (self.last, self.last_seen) = (Some(beat), Instant::now());
                Poll::Heartbeat(beat)
            }
            _ if self.last_seen.elapsed() > LONGEST_SILENCE => Poll::Stop,
            _ => Poll::Nothing,
        }
    }
}
