//! A program's part of the run's memory budget.
//!
//! A program with a memory limit starts only once that much is free, and keeps it to its end.
//! One without is measured while it runs. If the budget cannot hold it beside its neighbours, it
//! is stopped, and runs again with more set aside for it.

use std::thread;
use std::time::{Duration, Instant};

use crate::solve::{Cancel, Lease, MemoryPool};

const WAIT_STEP: Duration = Duration::from_millis(10);
/// The pause between two measurements: at least this long, and at least this many times as long as
/// the last one took.
const MEASURING_PAUSE: (Duration, u32) = (Duration::from_millis(100), 100);

pub(super) struct Reservation<'a> {
    pool: &'a MemoryPool,
    _reserved: Lease,
    bytes: u64,
    /// What the program holds beyond `bytes`.
    extra: Option<Lease>,
    next_measurement: Instant,
}

impl<'a> Reservation<'a> {
    /// Waits until `bytes` are free, or the whole budget if that is less. None if stopped first.
    pub(super) fn wait_for(pool: &'a MemoryPool, bytes: u64, stop: &Cancel) -> Option<Self> {
        loop {
            if let Some(_reserved) = pool.lease(bytes.min(pool.bytes())) {
                let next_measurement = Instant::now() + MEASURING_PAUSE.0;
                return Some(Self { pool, _reserved, bytes, extra: None, next_measurement });
            } else if stop.is_cancelled() {
                return None;
            }
            thread::sleep(WAIT_STEP);
        }
    }

    /// Measures the program now and then, and grows the reservation to match. If the other trials
    /// leave too little, it fails with the amount to reserve for the next try.
    pub(super) fn cover(&mut self, measure: impl FnOnce() -> Option<u64>) -> Result<(), u64> {
        let now = Instant::now();
        let is_due = now >= self.next_measurement && self.bytes < self.pool.bytes();
        let Some(held) = is_due.then(measure).flatten() else { return Ok(()) };
        self.next_measurement = now + MEASURING_PAUSE.0.max(now.elapsed() * MEASURING_PAUSE.1);
        self.extra = None;
        self.extra = self.pool.lease(held.saturating_sub(self.bytes));
        if self.extra.is_some() { Ok(()) } else { Err(held.saturating_mul(2)) }
    }
}
