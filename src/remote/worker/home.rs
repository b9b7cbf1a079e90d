//! A worker's contact with home: it sends lines and signs of life, and sets `stop` once home is
//! silent or the night is over.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, thread};

use parking_lot::Mutex;

use crate::remote::heartbeat::{Heartbeat, LONGEST_SILENCE};
use crate::remote::messages::{Line, line_of};
use crate::solve::Cancel;

const TICK: Duration = Duration::from_millis(100);
/// How often a job reports that it is alive. It also sends a running trial's answer no more often,
/// since home must judge each.
const REPORT_EVERY: Duration = Duration::from_secs(2);
/// Home stops the jobs at the night's end. If that message does not come, they stop this much
/// later.
const NIGHT_GRACE: Duration = Duration::from_secs(2);

type Output = Box<dyn Fn(&[u8]) -> io::Result<()> + Send>;

pub(super) struct Home {
    output: Mutex<Output>,
    pub(super) stop: Cancel,
    /// When the last beat came, and when the night ends by it.
    last_seen: Mutex<(Instant, Option<Instant>)>,
    /// The running trial's latest answer, if that has not been sent.
    unsent: Mutex<Option<Line>>,
}

impl Home {
    /// Output blocks while a link is cut, so watching and reporting each have a thread.
    pub(super) fn new(
        output: impl Fn(&[u8]) -> io::Result<()> + Send + 'static,
        stop: Cancel,
    ) -> Arc<Self> {
        let (last_seen, unsent) = (Mutex::new((Instant::now(), None)), Mutex::default());
        let home = Arc::new(Self { output: Mutex::new(Box::new(output)), stop, last_seen, unsent });
        let (watching, reporting) = (home.clone(), home.clone());
        thread::spawn(move || {
            while !watching.is_gone() {
                thread::sleep(TICK);
            }
            watching.stop.cancel();
        });
        thread::spawn(move || {
            loop {
                thread::sleep(REPORT_EVERY);
                reporting.write(|unsent| line_of(&unsent.unwrap_or(Line::Alive)));
            }
        });
        home
    }

    pub(super) fn on_heartbeat(&self, beat: Heartbeat) {
        let now = Instant::now();
        *self.last_seen.lock() = (now, beat.left.map(|left| now + left));
    }

    /// An answer that has not been sent yet is dropped, as the trial's result has a better one.
    pub(super) fn send(&self, line: &Line) {
        self.write(|_| line_of(line));
    }

    /// Queues an answer for the next report, in place of any that is still queued. Never blocks.
    pub(super) fn send_soon(&self, line: Line) {
        *self.unsent.lock() = Some(line);
    }

    pub(super) fn night_left(&self) -> Option<Duration> {
        self.last_seen.lock().1.map(|end| end.saturating_duration_since(Instant::now()))
    }

    fn write(&self, text: impl FnOnce(Option<Line>) -> Vec<u8>) {
        let output = self.output.lock();
        let unsent = self.unsent.lock().take();
        if output(&text(unsent)).is_err() {
            self.stop.cancel();
        }
    }

    fn is_gone(&self) -> bool {
        let (last, end) = *self.last_seen.lock();
        last.elapsed() > LONGEST_SILENCE
            || end.is_some_and(|end| Instant::now() > end + NIGHT_GRACE)
    }
}
