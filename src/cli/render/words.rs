//! Counts and times as people read them.

use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use crate::batch::local_zone;

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A length of time in its two largest units.
pub(crate) fn span(time: Duration) -> String {
    let pair = |count: u64, large: &str, small: &str| match count % 60 {
        0 => format!("{} {large}", count / 60),
        rest => format!("{} {large} {rest} {small}", count / 60),
    };
    match time.as_secs_f64().round() as u64 {
        0..10 => format!("{} s", (time.as_secs_f64() * 100.0).round() / 100.0),
        seconds @ 10..60 => format!("{seconds} s"),
        seconds @ 60..3600 => pair(seconds, "min", "s"),
        seconds => pair((seconds + 30) / 60, "h", "min"),
    }
}

/// As [`span`], for recorded seconds.
pub(crate) fn span_of(seconds: f64) -> String {
    span(Duration::try_from_secs_f64(seconds).unwrap_or_default())
}

pub(crate) fn in_local_zone(time: Timestamp) -> ZonedDateTime {
    time.to_zoned_datetime(local_zone().unwrap_or(TimeZone::UTC))
}

/// To the minute.
pub(crate) fn local_time(time: Timestamp) -> String {
    in_local_zone(time).strftime("%Y-%m-%d %H:%M").to_string()
}

/// A measured number to six digits, or with all of its whole part.
pub(crate) fn rounded(number: f64) -> String {
    match number.abs() >= 1e5 {
        true => format!("{number:.0}"),
        false => format!("{number:.5e}").parse().unwrap_or(number).to_string(),
    }
}
