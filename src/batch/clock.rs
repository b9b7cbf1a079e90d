//! The deadline of a night, and the local time zone in which `--until` is read.
//!
//! An unknown time zone is an error, so a night never ends at an hour that the user did not mean.

use std::env;
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::civil::Time;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NightEnd {
    /// `--hours`: measured on the monotonic clock, which nobody can set.
    After(Instant),
    /// `--until`: on the wall clock, so that it holds if the clock is set or the machine sleeps.
    At(Timestamp),
}

impl NightEnd {
    /// The next time that the local clock shows `text`, which is `HH:MM` or `HH:MM:SS`.
    pub(crate) fn until(text: &str) -> Result<Self, String> {
        let time = Time::strptime("%H:%M:%S", text).or_else(|_| Time::strptime("%H:%M", text));
        let time =
            time.map_err(|_| "expected a time of day on the 24-hour clock, such as 07:00")?;
        let now = Timestamp::now().to_zoned_datetime(local_zone()?);
        next_time(&now, time).map(NightEnd::At).map_err(|cause| cause.to_string())
    }

    pub(crate) fn remaining(self) -> Duration {
        self.remaining_with(Duration::ZERO)
    }

    /// The time left until `grace` after the end.
    pub(super) fn remaining_with(self, grace: Duration) -> Duration {
        match self {
            NightEnd::After(end) => (end + grace).saturating_duration_since(Instant::now()),
            NightEnd::At(end) => {
                let grace = grace.try_into().unwrap_or_default();
                let left = end.duration_since(Timestamp::now()).saturating_add(grace);
                left.try_into().unwrap_or_default()
            }
        }
    }
}

/// The zone in which `date` tells the time. One that is not known is an error, never UTC.
pub(crate) fn local_zone() -> Result<TimeZone, String> {
    TimeZone::try_system().or_else(|cause| match env::var_os("TZ") {
        Some(setting) => Err(format!(
            "TZ={} is no time zone that is known here; correct it, or use --hours",
            setting.display()
        )),
        // A system on which no zone was ever set, as in many containers, keeps UTC.
        None if !Path::new("/etc/localtime").exists() => Ok(TimeZone::UTC),
        None => Err(format!("/etc/localtime: {cause}; set TZ, or use --hours")),
    })
}

/// Seconds, to the microsecond, which keeps records short.
pub(super) fn rounded(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e6
}

/// The next time that the clock shows this time of day. If daylight saving repeats it, that is its
/// next occurrence. If daylight saving skips it, it is read as if the clocks had not changed.
fn next_time(now: &ZonedDateTime, time: Time) -> Result<Timestamp, jiff::Error> {
    let on =
        |date: jiff::civil::Date| now.time_zone().to_ambiguous_timestamp(date.to_datetime(time));
    let today = [on(now.date()).compatible()?, on(now.date()).later()?];
    match today.into_iter().find(|&moment| moment > now.timestamp()) {
        Some(moment) => Ok(moment),
        None => on(now.date().tomorrow()?).compatible(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_holds_across_midnight_and_clock_changes() {
        let central_europe = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        for (now, until, minutes) in [
            ("2026-01-10T06:00+01", "07:00", 60),
            ("2026-01-10T23:00+01", "07:00", 8 * 60),
            ("2026-01-10T07:00+01", "07:00", 24 * 60),
            ("2026-03-28T23:00+01", "07:00", 7 * 60),
            ("2026-03-28T23:00+01", "02:30", 3 * 60 + 30),
            ("2026-10-24T23:00+02", "07:00", 9 * 60),
            ("2026-10-25T02:45+02", "02:30", 45),
        ] {
            let now: Timestamp = now.parse().unwrap();
            let end =
                next_time(&now.to_zoned_datetime(central_europe.clone()), until.parse().unwrap());
            assert_eq!(end.unwrap().duration_since(now).as_mins(), minutes, "{now} to {until}");
        }
    }
}
